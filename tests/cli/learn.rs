//! `learn` when all is well.

use std::fs;
use std::os::unix::fs::{FileTypeExt, symlink};

use crate::processes::assert_all_end;
use crate::{BINARY, EXAMPLES, Project, WORKER};

#[test]
fn a_command_that_takes_a_file_gives_a_grammar_and_leaves_nothing_behind() {
    let project = Project::new();
    let oracle = format!("case {{}} in *.list) exec \"{BINARY}\" parse -q lists.bnf {{}};; esac; exit 1");
    project.write("examples/.DS_Store", b"\xff");
    let learned = project.command("learn examples --oracle").arg(shell_words::join(["sh", "-c", &oracle])).output();
    let learned = crate::Outcome::from(learned.unwrap()).exits(0).says("from 4 examples");
    project.has_learned_lists();
    project.write("printed.bnf", &learned.stdout);
    project.run("parse -q printed.bnf examples").exits(0);
    assert_eq!(fs::read_dir(project.path("tmp")).unwrap().count(), 1);
    assert!(!project.path("cfglearn-crashes").exists());
}

#[test]
fn the_decisions_are_printed_only_on_request() {
    let project = Project::new();
    let quiet = project.run(&format!("learn {WORKER} examples")).exits(0);
    let verbose = project.run(&format!("learn {WORKER} examples --verbose")).exits(0).says("examples are read");
    assert!(!quiet.stderr.contains("examples are read"));
    assert_eq!(quiet.stdout, verbose.stdout);
}

#[test]
fn the_grammar_is_the_same_for_any_number_of_jobs() {
    let project = Project::new();
    for learner in ["text", "lazy"] {
        let grammars = [1, 2, 8].map(|jobs| {
            project.run(&format!("learn {WORKER} examples --learner {learner} --jobs {jobs}")).exits(0);
            project.read("grammar.json")
        });
        assert!(grammars.iter().all(|grammar| *grammar == grammars[0]), "{grammars:#?}");
        project.has_learned_lists();
    }
    assert_all_end(&project.path("ids"));
}

#[test]
fn line_lists_read_the_same_as_people_save_them() {
    let project = Project::new();
    let lists =
        [EXAMPLES.join("\r"), format!("\u{feff}{}\r\n", EXAMPLES.join("\r\n")), EXAMPLES.join("\n\n \t\n") + "\n\n"];
    let expected = project.run(&format!("learn {WORKER} examples")).exits(0).stdout;
    for list in lists {
        project.write("list.txt", list);
        assert_eq!(
            project.run(&format!("learn {WORKER} --lines list.txt")).exits(0).says("4 examples").stdout,
            expected
        );
    }
}

#[test]
fn a_binary_format_is_learned_sampled_and_parsed_as_bytes() {
    let project = Project::new();
    project.parser_that(r#"data = data.translate(bytes.maketrans(b"[]\xff\0", b"\xff\0[]"))"#);
    for (number, example) in EXAMPLES.iter().enumerate() {
        let swap = |byte| match byte {
            b'[' => 0xff,
            b']' => 0,
            other => other,
        };
        project.write(&format!("binary/{number}"), Vec::from_iter(example.bytes().map(swap)));
    }
    project.run(&format!("learn {WORKER} binary")).exits(2).says("binary/0: not UTF-8").says("--bytes");
    project.run(&format!("learn {WORKER} binary --bytes")).exits(0);
    assert!(project.run("sample -n 1 grammar.json").stdout.starts_with(b"\xff"));
    project.write("unseen", b"\xff\xff\xffb\0,a\0\0");
    project.run("parse grammar.json unseen").exits(0);
    assert!(
        project.run(&format!("score grammar.json binary {WORKER}")).exits(0).text().contains("f1             1.000")
    );
}

#[test]
fn the_report_names_what_was_left_out_as_text() {
    let project = Project::new();
    project.write("examples/<i>.list", "<script>");
    project.run(&format!("learn {WORKER} examples --report report.html")).exits(0).says("wrote the report");
    let page = project.read("report.html");
    assert!(page.contains("&lt;i&gt;.list") && page.contains("precision") && !page.contains("<script>"));
}

#[test]
fn a_learner_of_the_papers_gives_a_short_grammar_and_its_lattice() {
    let project = Project::new();
    project.parser_that(r#"return data == b"a" * (len(data) // 2) + b"b" * (len(data) // 2)"#);
    project.write("list", "ab\naabb\naaabbb\n");
    let learned = project.run(&format!("learn {WORKER} --lines list --learner leiss --report report.html")).exits(0);
    assert!(learned.text().len() < 200, "{}", learned.text());
    project.write("unseen", "aaaaabbbbb");
    project.run("parse grammar.json unseen").exits(0);
    assert!(project.read("report.html").contains("id=\"lattice\""));
}

#[test]
fn links_and_pipes_are_written_through_and_not_replaced() {
    let project = Project::new();
    project.write("grammar.json", "");
    symlink("grammar.json", project.path("link")).unwrap();
    project.run(&format!("learn {WORKER} examples --out link")).exits(0);
    project.has_learned_lists();

    let pipe = project.path("pipe");
    assert!(std::process::Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    let reader = std::thread::spawn(move || fs::read_to_string(pipe).unwrap());
    project.run(&format!("learn {WORKER} examples --out pipe")).exits(0);
    assert!(project.path("pipe").metadata().unwrap().file_type().is_fifo());
    assert_eq!(reader.join().unwrap(), project.read("grammar.json"));
}

#[test]
fn a_file_of_words_adds_what_no_example_has() {
    let project = Project::new();
    project.parser_that(r#"data = data.replace(b"nil", b"a")"#);
    project.write("examples/words.txt", "null\nnil\n");
    let learned = project.run(&format!("learn {WORKER} examples --words-from examples/words.txt"));
    learned.exits(0).says("from 4 examples").says("new places for 1 word: nil").says("held out in turn");
    project.write("new.list", "[a,[nil]]");
    project.run("parse -q grammar.json new.list").exits(0);
    project.run(&format!("learn {WORKER} examples --words-from missing.txt")).exits(2).says("missing.txt");
    project
        .run(&format!("learn {WORKER} examples --words-from lists.bnf --learner lazy"))
        .exits(2)
        .says("--learner text");
}

#[test]
fn a_grammar_to_start_from_keeps_its_names_and_its_file() {
    let project = Project::new();
    project.write("flat.bnf", "row ::= \"[\" (cell (\",\" cell)*)? \"]\"\ncell ::= \"a\"\n");
    let learned = project.run(&format!("learn {WORKER} examples --from flat.bnf")).exits(0);
    assert!(learned.text().starts_with("row ") && learned.text().contains("\ncell ::="), "{}", learned.text());
    project.has_learned_lists();
    project.run(&format!("learn {WORKER} examples --from grammar.json")).exits(2).says("grammar.json");
    project.write("empty.bnf", "never ::= never");
    project.run(&format!("learn {WORKER} examples --from empty.bnf")).exits(2).says("derives no text");
}
