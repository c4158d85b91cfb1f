//! Shrinking, and the findings that it serves.

use std::ops::ControlFlow;

use cfglearn::evaluate::{misses, rejections, score, shrink, shrink_failure};
use cfglearn::oracle::{Budget, Counted};
use cfglearn::{Answer, Grammar, Limit, MembershipOracle};

use crate::{bnf, word};

const LISTS: &str = r#"list ::= "[" (item ("," item)*)? "]"
item ::= list | [a-zA-Z_] [a-zA-Z0-9_]* | [0-9]+"#;

/// The result, and the number of candidates.
fn shrunk(grammar: &Grammar<char>, text: &str, holds: impl Fn(&str) -> bool) -> (String, usize) {
    let (mut parser, mut calls) = (grammar.parser(), 0);
    let result = shrink(grammar, &word(text), |candidate| {
        assert!(parser.accepts(candidate));
        calls += 1;
        ControlFlow::Continue(holds(&String::from_iter(candidate)))
    });
    (String::from_iter(result), calls)
}

#[test]
fn any_sentence_shrinks_to_the_least_with_the_property() {
    let grammar = bnf(LISTS);
    let has_property = |text: &str| text.contains("],");
    let sentences = grammar.sampler(1).map(String::from_iter).filter(|text| has_property(text));
    for sentence in sentences.take(50) {
        assert_eq!(shrunk(&grammar, &sentence, has_property).0, "[[],a]", "{sentence}");
    }
}

#[test]
fn a_long_list_takes_few_candidates() {
    let text = format!("[{}007{}]", "qQ7q_qbq,".repeat(500), ",[zz,9]".repeat(500));
    let (result, calls) = shrunk(&bnf(LISTS), &text, |text| text.contains("00"));
    assert!(result == "[00]" && calls < 100, "{result} after {calls}");
}

#[test]
fn names_that_must_match_or_differ_become_plain() {
    let grammar = bnf(r#"tag ::= "<" [a-zA-Z0-9_]+ "></" [a-zA-Z0-9_]+ ">""#);
    let matches = |text: &str| text[1..text.len() - 1].split_once("></").is_some_and(|(open, close)| open == close);
    assert_eq!(shrunk(&grammar, "<qQ7q_qbq></qQ7q_qbq>", matches).0, "<a></a>");
    assert_eq!(shrunk(&grammar, "<qQ7q></zZ>", |text| !matches(text)).0, "<a></b>");
}

#[test]
fn a_break_or_a_foreign_word_changes_nothing() {
    assert_eq!(shrink(&bnf(LISTS), &word("[x,y]"), |_| ControlFlow::Break(())), word("[x,y]"));
    assert_eq!(shrunk(&bnf(LISTS), "[x,y", |_| true), ("[x,y".to_owned(), 0));
}

#[test]
fn words_of_other_symbols_shrink_too() {
    let grammar = bnf(r#"S ::= "" | "(" S ")" S"#).map_terminals(|&bracket| bracket as u8);
    let is_nested = |word: &[u8]| ControlFlow::Continue(word.windows(2).any(|pair| pair == b"(("));
    assert_eq!(shrink(&grammar, b"()(()((())))()", is_nested), b"(())");
}

#[test]
fn each_fault_of_a_grammar_is_shown_once_with_its_message() {
    let loose = bnf(&LISTS.replace(r#")? "]""#, r#")? "]" | "[" item ",]" | "[" item ";" item "]""#));
    let mut oracle = Counted::new(bnf(LISTS).parser());
    let rejected = score(&loose, &mut oracle, &[], 0).unwrap().all_rejected;
    let before = oracle.queries();
    let found = rejections(&loose, &mut oracle, &rejected);
    assert!(rejected.len() > 100 && oracle.queries() - before <= 800);
    assert!(found.len() <= 4, "{found:?}");
    for fault in [word("[a,]"), word("[a;a]")] {
        assert_eq!(found.iter().find(|found| found.word == fault).unwrap().message, oracle.explain(&fault));
    }

    let unshrunk = rejections(&loose, &mut Budget::new(bnf(LISTS).parser(), 0), &rejected);
    assert!(!unshrunk.is_empty() && unshrunk.iter().all(|found| rejected.contains(&found.word)));
}

#[test]
fn misses_are_grouped_by_how_they_fail() {
    let groups = misses(&bnf(LISTS), &["[a", "[a,]", "[a]", "[[b,c,]]"].map(word));
    let places = groups.iter().map(|group| Vec::from_iter(group.iter().map(|miss| (miss.index, miss.error.position))));
    assert_eq!(Vec::from_iter(places), [vec![(1, 3), (3, 6)], vec![(0, 2)]]);
}

#[test]
fn a_failure_shrinks_whether_or_not_the_grammar_derives_it() {
    let grammar = bnf(LISTS);
    let failure = |text: &str, most| {
        // It gets to the bug only if the brackets match.
        let crashes = |word: &[char]| {
            let text = String::from_iter(word);
            let is_balanced = text.matches('[').count() == text.matches(']').count();
            if is_balanced && text.contains("[0") { Answer::Unknown } else { is_balanced.into() }
        };
        shrink_failure(&grammar, &mut Budget::new(crashes, most), &word(text)).unwrap()
    };
    let long = |fault: &str| format!("[{}[[q,[0{fault},x],z]]{}]", "[qq,[b]],".repeat(200), ",[zz,9]".repeat(200));
    for text in [long(""), long(",,"), long("!?,!?,!?,!?")] {
        let shrunk = failure(&text, 1_000).unwrap();
        assert_eq!((shrunk.word, shrunk.verdict.answer, shrunk.stop), (word("[0]"), Answer::Unknown, None));
    }
    assert_eq!(failure(&long(""), 3).unwrap().stop, Some(Limit::Queries(3)));
    assert_eq!(failure("[a]", 1), None);
}
