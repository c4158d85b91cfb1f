//! Budgets, signals, and oracles that misbehave.

use std::fs;
use std::process::{Child, Command, Stdio};

use crate::processes::{assert_all_end, eventually, signal};
use crate::{COMMAND, Outcome, Project, WORKER};

/// Makes the parser hang from its `count`th input on, for as long as the file `hang` exists.
pub fn hang_from(project: &Project, count: usize) {
    project.write("hang", "");
    let hangs = format!("os.path.exists('hang') and len(open('asked').readlines()) >= {count}");
    project.parser_that(&format!("while {hangs}: open('hanging', 'w'); import time; time.sleep(0.05)"));
}

pub fn start_until_it_hangs(project: &Project, command: &mut Command) -> Child {
    let child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    eventually(|| project.path("hanging").exists());
    child
}

#[test]
fn the_budget_covers_every_input_that_the_oracle_gets() {
    for (oracle, budget) in [(COMMAND, 1), (COMMAND, 20), (WORKER, 3), (WORKER, 20), (WORKER, 45)] {
        let project = Project::new();
        project.write("examples/saved.list", "[a]\n");
        let learned = project.run(&format!("learn {oracle} examples -j 4 --report report.html --max-queries {budget}"));
        learned.exits(0).says(&format!("stopped early: the limit of {budget} queries was reached"));
        assert!(project.asked().len() <= budget);
        project.run("parse -q grammar.json examples/3.list").exits(0);
    }
}

#[test]
fn the_reports_precision_is_counted_apart_and_stays_within_the_budget() {
    let learn = format!("learn {WORKER} examples -j 1");
    let plain = Project::new();
    let stderr = plain.run(&learn).exits(0).stderr;
    let queries = stderr.split_once(" queries").unwrap().0.rsplit(' ').next().unwrap();
    let (sent, project) = (plain.asked().len(), Project::new());

    let learned = project.run(&format!("{learn} --report report.html --max-queries {}", sent + 100)).exits(0);
    let scored = project.asked().len() - sent;
    assert!((1..=100).contains(&scored), "{scored}");
    learned.says(&format!("with {queries} queries")).says(&format!("got {sent} inputs, and {scored} more"));
    let page = project.read("report.html");
    assert!(page.contains("<dt>precision</dt>") && page.contains(&format!("<dt>queries</dt><dd>{queries}</dd>")));
}

#[test]
fn the_time_limit_cuts_a_hanging_query_short() {
    let project = Project::new();
    hang_from(&project, 12);
    let learned = project.run(&format!("learn {WORKER} examples --timeout 600 --max-time 1"));
    learned.exits(0).says("stopped early: the time limit of 1s was reached");
    project.run("parse -q grammar.json examples").exits(0);
}

#[test]
fn a_signal_ends_a_hanging_run_with_the_grammar_so_far_and_nothing_else() {
    for (name, oracle) in [("INT", COMMAND), ("TERM", WORKER)] {
        let project = Project::new();
        hang_from(&project, 12);
        let mut learn = project.command(&format!("learn {oracle} examples -j 2 --timeout 600 --journal journal"));
        let child = start_until_it_hangs(&project, &mut learn);
        assert!(signal(&child.id().to_string(), name));
        Outcome::from(child.wait_with_output().unwrap()).exits(130).says("stopped early: the run was interrupted");

        project.run("parse -q grammar.json examples").exits(0);
        assert_all_end(&project.path("ids"));
        assert_eq!(fs::read_dir(project.path("tmp")).unwrap().count(), 1);
        assert!(!project.read("journal").contains("unknown") && !project.path("cfglearn-crashes").exists());
    }
}

#[test]
fn under_nohup_a_run_survives_a_hang_up() {
    let project = Project::new();
    hang_from(&project, 12);
    let mut learn = project.shell(&format!("trap '' HUP; exec \"$0\" learn {WORKER} examples --timeout 600"));
    let child = start_until_it_hangs(&project, &mut learn);
    assert!(signal(&child.id().to_string(), "HUP"));
    fs::remove_file(project.path("hang")).unwrap();
    Outcome::from(child.wait_with_output().unwrap()).exits(0);
}

#[test]
fn inputs_that_crash_the_oracle_are_kept_and_reported_also_after_a_resume() {
    let project = Project::new();
    project.write("examples/bug.list", "~");
    project.parser_that(r#"if data.startswith(b"~"): os.kill(os.getpid(), 9)"#);
    for _ in 0..2 {
        let learned = project.run(&format!("learn {WORKER} examples --crashes bugs --journal journal --report page"));
        learned.exits(0).says("got no answer").says("kept in bugs").says("signal: 9");
        let kept = Vec::from_iter(fs::read_dir(project.path("bugs")).unwrap().map(|entry| entry.unwrap().path()));
        assert!(!kept.is_empty() && kept.iter().all(|file| fs::read(file).unwrap().starts_with(b"~")));
        assert!(project.read("page").contains("signal: 9"));
    }

    project.parser_that("");
    let retried = project.run(&format!("learn {WORKER} examples --journal journal --retry-unanswered")).exits(0);
    assert!(!retried.stderr.contains("no answer"), "{}", retried.stderr);
}

#[test]
fn an_oracle_that_changes_its_answers_is_reported_with_the_input() {
    let project = Project::new();
    project.parser_that(r#"if data == b"[]" and open("asked").read().count("b'[]'") > 1: return False"#);
    project.run(&format!("learn {WORKER} examples")).exits(0).says("changed its answer").says("\n    \"[]\"");
}

#[test]
fn an_oracle_that_fails_for_good_leaves_the_grammar_so_far() {
    let project = Project::new();
    project.parser_that("if len(open('asked').readlines()) > 30: sys.exit('the connection is lost')");
    project.run(&format!("learn {WORKER} examples")).exits(3).says("the connection is lost").says("grammar so far");
    project.run("parse -q grammar.json examples").exits(0);
}

#[test]
fn the_time_limit_ends_a_run_whose_examples_never_come() {
    let project = Project::new();
    let mut learn = project.command(&format!("learn {WORKER} - --max-time 0.1"));
    let mut child = learn.stdin(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let _open = child.stdin.take();
    Outcome::from(child.wait_with_output().unwrap()).exits(3).says("the time limit of 100ms").says("no grammar");
}

#[test]
fn a_signal_ends_a_run_whose_grammar_no_one_reads() {
    let project = Project::new();
    // Spelled out, it is more than a pipe holds.
    project.write("long", String::from_iter((0..40_000).map(|number| format!("{number},"))));
    hang_from(&project, 1);
    let mut learn = project.command(&format!("learn {WORKER} long --timeout 600"));
    let mut child = start_until_it_hangs(&project, &mut learn);
    let _unread = child.stdout.take();
    assert!(signal(&child.id().to_string(), "INT"));
    let ended = Outcome::from(child.wait_with_output().unwrap()).exits(130);
    ended.says("no time left to").says("print the grammar").says("wrote the grammar so far");
    project.run("parse -q grammar.json long").exits(0);
    assert_all_end(&project.path("ids"));
}

#[test]
fn a_signal_during_the_reports_precision_keeps_the_finished_grammar() {
    let project = Project::new();
    project.parser_that("while os.path.exists('grammar.json'): open('hanging', 'w'); import time; time.sleep(0.05)");
    let mut learn = project.command(&format!("learn {WORKER} examples --timeout 600 --report report.html"));
    let child = start_until_it_hangs(&project, &mut learn);
    assert!(signal(&child.id().to_string(), "INT"));
    let ended = Outcome::from(child.wait_with_output().unwrap()).exits(130);
    ended.says("the report shows no precision").says("wrote the grammar to");
    project.has_learned_lists();
}

#[test]
fn the_memory_limit_ends_a_run_with_the_grammar_so_far() {
    let project = Project::new();
    let learned = project.run(&format!("learn {WORKER} examples --max-memory 1")).exits(0);
    learned.says("stopped early: the memory limit of 1 MB was reached").says("raise --max-memory");
    project.run("parse -q grammar.json examples").exits(0);
}
