//! Samples that cover a grammar, and near misses.

use std::collections::BTreeSet;

use cfglearn::Grammar;

use crate::model::{Random, check};
use crate::{LANGUAGES, LUA, TOML, bnf, chars, texts};

const JSON: &str = include_str!("json.bnf");

fn grammars() -> impl Iterator<Item = Grammar<char>> {
    LANGUAGES.into_iter().chain([JSON]).map(bnf)
}

#[test]
fn samples_are_distinct_words_and_near_misses_are_none() {
    fn property(Random(grammar): Random, seed: u64) {
        let samples = Vec::from_iter(grammar.samples(seed).length(6).take(3));
        assert_eq!(samples.is_empty(), grammar.is_empty());
        assert_eq!(BTreeSet::from_iter(&samples).len(), samples.len());
        assert!(samples.iter().all(|word| grammar.accepts(word)));
        assert!(grammar.samples(seed).length(6).near_misses().take(3).all(|word| !grammar.accepts(&word)));
    }
    check(60, property as fn(Random, u64));

    for grammar in grammars() {
        let mut parser = grammar.parser();
        for samples in [grammar.samples(1), grammar.samples(1).few_names(), grammar.samples(1).natural()] {
            let words = BTreeSet::from_iter(samples.clone().take(40));
            assert!(words.len() == 40 && words.iter().all(|word| parser.accepts(word)));
            assert_eq!(words, samples.clone().take(40).collect());
            let misses = BTreeSet::from_iter(samples.near_misses().take(40));
            assert!(misses.len() == 40 && !misses.iter().any(|word| parser.accepts(word)));
        }
    }
}

#[test]
fn a_small_language_is_given_once_and_a_thin_one_goes_on() {
    assert_eq!(bnf("s ::= [a-e] [a-e] | ''").samples(0).count(), 26);
    assert_eq!(bnf("s ::= 'a'*").samples(0).take(400).count(), 400);
    assert_eq!(bnf("s ::= [^]*").samples(0).length(5).near_misses().next(), None);
    assert_eq!(bnf("s ::= NAME+ NAME %tokens NAME ::= [a-z]+").samples(0).next(), None);
}

#[test]
fn rare_rules_come_first_and_then_their_pairs() {
    // Each level is reached half as often as the one above.
    let levels = String::from_iter((0..20).map(|level| format!("l{level} ::= '<{level}>' | l{}\n", level + 1)));
    let grammar =
        bnf(&format!("s ::= [a-z] l0 | [A-Z] l0\n{levels} l20 ::= 'x' leaf | 'y' leaf\n leaf ::= '1' | '2' | '3'"));
    let samples = texts(grammar.samples(0).take(100));
    assert!((0..20).all(|level| samples[..25].iter().any(|text| text.ends_with(&format!("<{level}>")))), "{samples:?}");
    for pair in ["x1", "x2", "x3", "y1", "y2", "y3"] {
        assert!(samples.iter().any(|text| text.ends_with(pair)), "{pair} is not in {samples:?}");
    }
}

#[test]
fn a_few_samples_use_every_rule_of_a_real_language() {
    let mut grammar = bnf(LUA);
    let samples = Vec::from_iter(grammar.samples(0).take(60));
    grammar.record_usage(samples);
    for id in grammar.nonterminals() {
        assert!(!grammar.counts(id).unwrap().contains(&0), "{}", grammar.name(id));
    }
}

#[test]
fn a_length_is_kept_and_not_by_padding() {
    for (grammar, length) in grammars().flat_map(|grammar| [(grammar.clone(), 60), (grammar, 1_000)]) {
        for text in texts(grammar.samples(0).length(length).take(10)) {
            assert!((length..=length + length / 4).contains(&text.chars().count()), "{length}: {text}");
            assert!(text.split_whitespace().map(str::len).sum::<usize>() > length / 4, "{text:?}");
        }
    }
}

#[test]
fn a_length_is_kept_where_most_long_sentences_have_no_text() {
    // Nothing can part two names.
    let items =
        "item ::= NAME NAME | ".to_owned() + &String::from_iter((0..18).map(|n| format!("'<' NAME '>{n};' | ")));
    let grammar = bnf(&format!("s ::= item+\n{items} '-'\n%tokens\nNAME ::= [a-z]+"));
    for text in texts(grammar.samples(0).length(300).take(20)) {
        assert!((300..=375).contains(&text.len()), "{}", text.len());
    }
}

#[test]
fn natural_samples_follow_the_corpus() {
    let mut grammar = bnf("s ::= letter+  letter ::= 'a' | 'b' | 'c'");
    grammar.record_usage([chars("aaaabaaaaa")]);
    let text = texts(grammar.samples(0).natural().take(100)).concat();
    assert!(!text.contains('c') && (7..13).contains(&(100 * text.matches('b').count() / text.len())), "{text}");

    let mut grammar = bnf(LUA);
    grammar.record_usage([chars("print(total)")]);
    let text = texts(grammar.samples(0).natural().take(5)).concat();
    assert!(
        text.split(|found: char| !found.is_alphanumeric()).all(|name| ["", "print", "total"].contains(&name)),
        "{text}"
    );
}

#[test]
fn few_names_recur() {
    let grammar = bnf(TOML);
    let mut parser = grammar.parser();
    for word in grammar.samples(0).few_names().length(300).take(10) {
        let tree = parser.parse(&word).unwrap();
        let keys = tree.root().tokens().filter(|(token, _)| grammar.lexer().unwrap().name(*token) == "KEY");
        assert!(BTreeSet::from_iter(keys.map(|(_, span)| &word[span])).len() <= 3);
    }
}

#[test]
fn near_misses_have_the_faults_that_people_make() {
    let misses = texts(bnf(JSON).samples(0).length(8).near_misses().take(3_000));
    for fault in [",]", ",,", "[+", "[.", "00"] {
        assert!(misses.iter().any(|text| text.contains(fault)), "{fault}");
    }
    assert!(misses.iter().any(|text| ["tru]", "fals]", "nul]"].iter().any(|cut| text.contains(cut))));
    let has_bad_escape = |text: &String| text.split('\\').nth(1).is_some_and(|rest| rest.starts_with(char::is_numeric));
    assert!(misses.iter().any(has_bad_escape));
}

#[test]
fn near_misses_keep_to_the_symbols_of_a_grammar_of_bytes_or_tokens() {
    let grammar = bnf(r"s ::= '(' s* ')' | [\x80-\xff]");
    assert!(grammar.samples(0).near_misses().take(300).flatten().all(|symbol| symbol <= '\u{ff}'));
    let grammar = Grammar::from_bnf_tokens("s ::= 'begin' s* 'end'").unwrap();
    let symbols = BTreeSet::from_iter(grammar.samples(0).near_misses().take(30).flatten());
    assert_eq!(Vec::from_iter(symbols), ["begin", "end"]);
}
