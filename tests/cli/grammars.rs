//! The commands that take a grammar.

use std::fs::{self, File};
use std::process::Stdio;

use cfglearn::Grammar;
use cfglearn::grammar::export::Format;

use crate::{LISTS, Outcome, Project, WORKER};

#[test]
fn a_grammar_is_read_from_bnf_or_json_as_people_save_them() {
    let project = Project::new();
    let grammar = Grammar::from_bnf(LISTS).unwrap();
    for text in [LISTS.to_owned(), grammar.to_json().unwrap()] {
        project.write("clean", &text);
        project.write("saved", format!("\u{feff}\r\n{}", text.replace('\n', "\r\n\r\n")));
        assert_eq!(project.run("show saved").exits(0).text(), project.run("show clean").text());
        project.run("parse -q saved examples").exits(0);
    }
    assert_eq!(project.run("show lists.bnf").text(), format!("{grammar}\n"));
}

#[test]
fn a_bad_grammar_is_named_with_its_place() {
    let project = Project::new();
    project.write("bad.bnf", "a ::= \"x\"\nb ::= \"y");
    project.write("bad.json", "{\"format\": 2}");
    project.run("show bad.bnf").exits(2).says("bad.bnf: line 2, column 7");
    project.run("sample bad.json").exits(2).says("bad.json: the grammar file has format 2");
}

#[test]
fn samples_are_seeded_and_in_the_language() {
    let project = Project::new();
    let samples = project.run("sample lists.bnf -n 30 --seed 1").exits(0);
    assert_eq!(samples.text().lines().count(), 30);
    assert_eq!(project.run("sample lists.bnf -n 30 --seed 1 --null").text(), samples.text().replace('\n', "\0"));
    assert_ne!(project.run("sample lists.bnf -n 30 --seed 2").text(), samples.text());
    project.write("samples", samples.text());
    project.run("parse -q --lines lists.bnf samples").exits(0);

    project.write("break.bnf", r#"break ::= "a\nb""#);
    assert_eq!(project.run("sample break.bnf -n 1 --json").text(), "\"a\\nb\"\n");
}

#[test]
fn samples_in_a_folder_overwrite_nothing() {
    let project = Project::new();
    project.write("corpus/000002", "[a]");
    project.run("sample lists.bnf -n 3 --out corpus").exits(0);
    assert_eq!((fs::read_dir(project.path("corpus")).unwrap().count(), &*project.read("corpus/000002")), (4, "[a]"));
    project.run("parse -q lists.bnf corpus").exits(0);
}

#[test]
fn a_closed_pipe_is_no_error() {
    let project = Project::new();
    let learn = format!("learn {WORKER} examples");
    for arguments in ["sample lists.bnf -n 99999999999", "show lists.bnf", "parse lists.bnf examples", &learn] {
        let mut child = project.command(arguments).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        drop(child.stdout.take());
        Outcome::from(child.wait_with_output().unwrap()).exits(0);
    }
    project.has_learned_lists();
}

#[test]
fn parse_shows_a_tree_or_where_the_input_leaves() {
    let project = Project::new();
    let tree = project.command("parse lists.bnf").stdin(File::open(project.path("examples/1.list")).unwrap()).output();
    assert!(Outcome::from(tree.unwrap()).exits(0).text().starts_with("list"));
    project.write("bad", "[a,]");
    project.run("parse lists.bnf bad examples").exits(1).says("bad: line 1, column 4: expected");
}

#[test]
fn score_prints_what_it_can_measure() {
    let project = Project::new();
    project.write("flat.bnf", r#"list ::= "[]" | "[a,b]" | "[a,]" | "[,]""#);
    let figures = |arguments: &str| {
        let scored = project.run(&format!("score flat.bnf --json {arguments}")).exits(0);
        let figures: serde_json::Value = serde_json::from_slice(&scored.stdout).unwrap();
        ["precision", "recall", "f1"].map(|name| figures[name].as_f64())
    };
    assert_eq!(figures(&format!("examples {WORKER}")), [Some(0.5); 3]);
    assert_eq!(figures(WORKER), [Some(0.5), None, None]);
    assert_eq!(figures("examples"), [None, Some(0.5), None]);
    project.run(&format!("score flat.bnf examples {WORKER}")).says("\"[,]\"").says("examples/2.list");
}

#[test]
fn export_prints_what_the_library_writes() {
    let project = Project::new();
    for &format in Format::ALL {
        let exported = project.run(&format!("export --format {format} lists.bnf")).exits(0);
        assert_eq!(exported.text(), Grammar::from_bnf(LISTS).unwrap().export(format).unwrap());
    }
    project.run("export --format yacc lists.bnf").exits(2).says("lark");
}

#[test]
fn compare_takes_known_languages_and_the_users_files() {
    let project = Project::new();
    let compare = "compare lists.bnf --language dyck --learner lazy --learner leiss:f=1 --examples 3";
    let table = project.run(&format!("{compare} --format csv")).exits(0);
    assert_eq!(table.text().lines().count(), 5);
    assert!(table.text().contains("lists.bnf") && table.text().contains("dyck"));
    project.run(&format!("{compare} --format svg --out curves.svg")).exits(0);
    assert!(project.read("curves.svg").contains("<svg"));
    project.run("compare --language klingon").exits(2).says("dyck");
}
