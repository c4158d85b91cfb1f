//! The commands that take a grammar.

use std::fs::{self, File};
use std::process::Stdio;

use cfglearn::Grammar;
use cfglearn::grammar::export::Format;
use serde_json::{Value, json};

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
    project.write("bad.json", "{\"format\": 3}");
    project.run("show bad.bnf").exits(2).says("bad.bnf: line 2, column 7");
    project.run("sample bad.json").exits(2).says("bad.json: the grammar file has format 3");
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
    for &format in Format::ALL.iter().filter(|format| !format.needs_lexer()) {
        let exported = project.run(&format!("export --format {format} lists.bnf")).exits(0);
        assert_eq!(exported.text(), Grammar::from_bnf(LISTS).unwrap().export(format).unwrap());
    }
    project.run("export --format yacc lists.bnf").exits(2).says("lark");
    project.run("export --format tree-sitter lists.bnf").exits(2).says("needs a lexer");
    project.write("blocks.bnf", include_str!("../grammar/languages/python.bnf"));
    project.run("export --format lark blocks.bnf").exits(0).says("indentation that is uneven").says("lark-python");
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

#[test]
fn parse_prints_json_with_byte_offsets_and_no_trivia_at_the_edges() {
    let project = Project::new();
    project.write("ini.bnf", include_str!("../grammar/languages/ini.bnf"));
    project.write("one", "\u{feff}# é\n[a]\r\n  b = é\n\n[c]\n");
    let node = |rule, start, end, children| json!({"rule": rule, "start": start, "end": end, "children": children});
    let first = node("section", 8, 21, vec![node("entry", 15, 21, vec![])]);
    let tree: Value = serde_json::from_slice(&project.run("parse --json ini.bnf one").exits(0).stdout).unwrap();
    assert_eq!(tree, node("file", 8, 26, vec![first, node("section", 23, 26, vec![])]));

    project.write("deep", "[".repeat(20_000) + &"]".repeat(20_000));
    let trees = project.run("parse --json lists.bnf deep one examples/0.list").exits(1);
    let lines = Vec::from_iter(trees.text().lines());
    assert!(lines.len() == 2 && lines.iter().any(|line| line.starts_with(r#"{"input":"deep","rule":"list""#)));
}

#[test]
fn every_command_takes_a_grammar_with_a_lexer() {
    let project = Project::new();
    let grammar = Grammar::from_bnf(&format!("{LISTS}%tokens\n%reserved \"ab\"")).unwrap();
    project.write("two.json", grammar.to_json().unwrap());
    assert!(project.read("two.json").contains("\"format\": 2"));
    assert_eq!(project.run("show two.json").exits(0).text(), format!("{grammar}\n"));
    project.write("samples", project.run("sample two.json").exits(0).text());
    project.run("parse --lines two.json samples").exits(0);
    assert!(
        project.run(&format!("score two.json examples --samples 50 {WORKER}")).text().contains("f1             1.000")
    );
    project.run("compare two.json --learner lazy --examples 3").exits(0);
    for format in Format::ALL {
        project.run(&format!("export --format {format} two.json")).exits(0);
    }
}

#[test]
fn sample_gives_each_kind_of_text() {
    let project = Project::new();
    let lines = |flags: &str| {
        let sampled = project.run(&format!("sample --json {flags}")).exits(0);
        Vec::from_iter(sampled.text().lines().map(|line| serde_json::from_str::<String>(line).unwrap()))
    };
    let mut grammar = Grammar::from_bnf(LISTS).unwrap();
    let word = |text: &str| Vec::from_iter(text.chars());
    assert!(lines("lists.bnf --length 200").iter().all(|text| (200..=250).contains(&text.len())));
    assert!(!lines("lists.bnf --near-misses --few-names").iter().any(|text| grammar.accepts(&word(text))));

    project.run("sample lists.bnf --natural").exits(2).says("no counts");
    grammar.record_usage([word("[b,[b]]")]);
    project.write("counted.json", grammar.to_json().unwrap());
    assert!(!lines("counted.json --natural").concat().contains('a'));

    project.write("two.bnf", "bit ::= [01]");
    assert_eq!((lines("two.bnf").len(), lines("two.bnf --independent").len()), (2, 10));
    project.run("sample two.bnf").says("only 2 distinct texts");
}
