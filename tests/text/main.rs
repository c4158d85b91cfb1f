//! The text learner, on formats of each kind and under each kind of strain.

mod formats;
mod lexing;
mod priors;
mod promises;
mod quirks;
mod readable;
mod real;
mod unreliable;

use std::hash::{DefaultHasher, Hash, Hasher};

use cfglearn::text::learn_text;
use cfglearn::{Grammar, Report};

fn chars(text: &str) -> Vec<char> {
    text.chars().collect()
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

fn is_json(text: &str) -> bool {
    serde_json::from_str::<serde_json::Value>(text).is_ok()
}

/// The files of a folder in `benches/real`.
fn files(folder: &str) -> Vec<String> {
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/real").join(folder);
    let mut texts: Vec<_> =
        folder.read_dir().unwrap().map(|entry| std::fs::read_to_string(entry.unwrap().path()).unwrap()).collect();
    texts.sort();
    texts
}

/// The share of the grammar's samples that are accepted.
fn precision(grammar: &Grammar<char>, mut accepts: impl FnMut(&str) -> bool) -> f64 {
    grammar.sampler(1).take(300).filter(|word| accepts(&String::from_iter(word))).count() as f64 / 300.0
}

#[track_caller]
fn assert_derives(grammar: &Grammar<char>, texts: &[impl AsRef<str>]) {
    let mut parser = grammar.parser();
    for text in texts.iter().map(AsRef::as_ref) {
        assert!(parser.accepts(&chars(text)), "{text:?} is not derived by\n{grammar}");
    }
}

/// Learns, and checks that the grammar derives the examples and agrees with the oracle on `others`.
#[track_caller]
fn learn_like(examples: &[impl AsRef<str>], mut accepts: impl FnMut(&str) -> bool, others: &[&str]) -> Report<char> {
    let report = learn_text(examples, &mut accepts).unwrap();
    let grammar = &report.grammar;
    assert!(report.left_out.is_empty(), "{:?}", report.left_out);
    assert_derives(grammar, examples);
    for other in others {
        assert_eq!(grammar.accepts(&chars(other)), accepts(other), "{other:?} in\n{grammar}");
    }
    report
}

/// The same, and checks that the grammar is precise.
#[track_caller]
fn check(examples: &[impl AsRef<str>], mut accepts: impl FnMut(&str) -> bool, others: &[&str]) -> Report<char> {
    let report = learn_like(examples, &mut accepts, others);
    let wrong =
        Vec::from_iter(report.grammar.sampler(1).take(300).map(String::from_iter).filter(|text| !accepts(text)));
    assert!(wrong.len() < 10, "{:?} is derived by\n{}", wrong.first(), report.grammar);
    report
}

/// The oracle for a grammar in BNF.
fn language(bnf: &str) -> impl FnMut(&str) -> bool + use<> {
    let mut parser = Grammar::from_bnf(bnf).unwrap().parser();
    move |text| parser.accepts(&chars(text))
}
