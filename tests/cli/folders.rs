//! `learn` on folders that hold more than examples.

use std::collections::BTreeSet;
use std::os::unix::fs::symlink;

use crate::{Project, WORKER};

#[test]
fn files_of_other_kinds_are_skipped_and_summed_up() {
    let project = Project::new();
    for number in 0..9 {
        project.write(&format!("examples/cache/{number}.bin"), b"\xff\0");
        project.write(&format!("examples/notes.{number}"), format!("note {number}"));
    }
    project.write("examples/latin.list", b"[\xe9]");
    project.write("examples/long.list", "a".repeat((1 << 20) + 1));
    project.write("examples/wrong.list", "[a,");
    symlink("nowhere", project.path("examples/dead")).unwrap();
    let learned = project.run(&format!("learn {WORKER} examples")).exits(0).says("from 4 examples");
    let learned = learned.says("skipped 12 files").says("latin.list: not UTF-8").says("long.list: too long");
    learned.says("--bytes").says("wrong.list is left out").says("also rejects 4 more files");
    project.has_learned_lists();
}

#[test]
fn a_file_that_is_named_or_alone_is_never_skipped() {
    let project = Project::new();
    project.write("other/latin", b"[\xe9]");
    project.write("other/empty", "");
    for examples in ["examples other/latin", "other"] {
        project.run(&format!("learn {WORKER} {examples}")).exits(2).says("other/latin: not UTF-8");
    }
}

#[test]
fn excluded_files_and_folders_are_not_read() {
    let project = Project::new();
    project.write("examples/deep/vendor/x.list", "vendored");
    project.write("examples/y.list", "vendored");
    project.run(&format!("learn {WORKER} examples --exclude vendor --exclude y.list")).exits(0).says("from 4 examples");
    assert!(!project.asked().contains(&"b'vendored'".to_owned()));
    project.run(&format!("learn {WORKER} examples --exclude examples")).exits(2).says("every example is excluded");
}

#[test]
fn a_folder_past_the_limit_gives_a_sample_that_the_seed_picks() {
    let project = Project::new();
    for number in 0..10_001 {
        project.write(&format!("many/{number}"), "[a]");
    }
    let learned = project.run(&format!("learn {WORKER} many examples/3.list")).exits(0);
    learned.says("a sample of 1000 from the 10001 files").says("from 1001 examples");

    let grammar = |seed| {
        let learn = format!("learn {WORKER} examples --sample 1 --seed {seed} --max-queries 1 --no-journal");
        project.run(&learn).exits(0).says("a sample of 1 from the 4 files").stdout
    };
    assert_eq!(grammar(0), grammar(0));
    assert!(BTreeSet::from_iter((0..8).map(grammar)).len() > 1);
}
