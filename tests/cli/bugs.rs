//! `diff`, `shrink` and `dictionary`.

use serde_json::{Value, json};

use crate::long_runs::{hang_from, start_until_it_hangs};
use crate::processes::{assert_all_end, signal};
use crate::{Outcome, Project, WORKER};

const AGAINST: &str = "--against-worker --against 'python3 -S other.py worker'";

/// A project whose `other.py` is the parser with a fault.
fn with_other(fault: &str) -> Project {
    let project = Project::new();
    project.parser_that(fault);
    project.write("other.py", project.read("parser.py"));
    project.parser_that("");
    project
}

#[test]
fn diff_shows_a_small_case_with_both_messages() {
    let project = with_other("data = data.replace(b'a,]', b'a]')");
    let diff = format!("diff lists.bnf {WORKER} {AGAINST} -n 2000");
    let found = project.run(&diff).exits(1).says("of 2000 inputs");
    assert!(found.text().starts_with("\"[a,]\"\n    oracle  rejects: not a list\n    against accepts\n"));

    let found = project.run(&format!("{diff} --json --max-cases 1")).exits(1);
    let [no, yes] = [json!({"answer": "no", "message": "not a list"}), json!({"answer": "yes", "message": null})];
    let case = json!({"input": "[a,]", "oracle": no, "against": yes, "derived": false, "variants": []});
    assert_eq!(serde_json::from_slice::<Value>(&found.stdout).unwrap(), json!([case]));

    assert_eq!(with_other("").run(&format!("{diff} --json")).exits(0).text(), "[]\n");
}

#[test]
fn diff_compares_all_of_long_outputs() {
    let project = Project::new();
    let echo = |filter| format!("\"sh -c 'seq 500; tr {filter}; seq 500; echo $$ >&2'\"");
    let diff = format!("diff lists.bnf --oracle {} --trust-oracle -n 8", echo("a a"));
    project.run(&format!("{diff} --outputs --against {}", echo("a a"))).exits(0);
    project.run(&format!("{diff} --against {}", echo("b a"))).exits(0);
    let found = project.run(&format!("{diff} --outputs --against {}", echo("b a"))).exits(1);
    assert!(found.text().contains("\"[b]\"\n") && found.text().contains("(hash "), "{}", found.text());
}

#[test]
fn diff_names_the_program_that_is_unfit() {
    let project = Project::new();
    for against in ["true", "false", "no-such-parser"] {
        project.run(&format!("diff lists.bnf {WORKER} --against {against}")).exits(3).says("the program of --against");
    }
    project.run("diff lists.bnf --against true").exits(2).says("--oracle");
    project.run(&format!("diff lists.bnf {WORKER} --against true --journal j")).exits(2).says("--journal");
}

#[test]
fn a_signal_ends_both_programs_of_a_diff() {
    let project = Project::new();
    hang_from(&project, 300);
    project.write("other.py", project.read("parser.py"));
    let mut diff = project.command(&format!("diff lists.bnf {WORKER} {AGAINST} --timeout 600 --json"));
    let child = start_until_it_hangs(&project, &mut diff);
    assert!(signal(&child.id().to_string(), "INT"));
    assert_eq!(Outcome::from(child.wait_with_output().unwrap()).exits(130).says("stopped early").text(), "[]\n");
    assert_all_end(&project.path("ids"));
}

#[test]
fn shrink_keeps_the_crash_that_it_was_given() {
    let project = Project::new();
    project.parser_that("assert b';' not in data or b'[[' not in data, 'deep'; assert b';' not in data, 'flat'");
    project.write("crash", "[a,[b,b],[[a;b],a],b]");
    let shrunk = project.run(&format!("shrink lists.bnf crash {WORKER}")).exits(0).says("AssertionError: deep");
    assert_eq!(shrunk.says("21 characters to 3").text(), "[[;");
    assert!(!project.path("cfglearn-crashes").exists());
    project.run(&format!("shrink lists.bnf examples/1.list {WORKER}")).exits(2).says("the program accepts it");
}

#[test]
fn a_dictionary_has_the_fixed_texts_as_bytes() {
    let project = Project::new();
    let long = "y".repeat(65);
    project.write("words.bnf", format!("s ::= 'é' N | 'if' | '{long}'\n%tokens\nN ::= '0x' [0-9]+ [+\\\\]"));
    let entries = |flag| project.run(&format!("dictionary words.bnf {flag}")).exits(0).text().replace('\n', " ");
    assert_eq!(entries(""), r#""+" "0x" "\x5c" "if" "\xc3\xa9" "#);
    assert!(entries("--bytes").ends_with(r#" "\xe9" "#));
}
