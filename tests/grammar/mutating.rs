//! The mutator, and the words that bytes choose.

use std::collections::BTreeSet;

use crate::model::{Random, check};
use crate::{LANGUAGES, bnf, chars};

#[test]
fn bytes_alone_decide_a_word_of_the_grammar() {
    fn property(Random(grammar): Random, bytes: Vec<u8>) {
        let bytes = &bytes[..bytes.len().min(4)];
        let word = grammar.sampler(0).sample_from_bytes(bytes);
        assert_eq!(word.as_ref().map(|word| grammar.accepts(word)), (!grammar.is_empty()).then_some(true));
        assert_eq!(word, grammar.sampler(1).sample_from_bytes(bytes));
    }
    check(100, property as fn(Random, Vec<u8>));

    let mut rng = fastrand::Rng::with_seed(0);
    for grammar in LANGUAGES.map(bnf) {
        let (mut sampler, mut parser) = (grammar.sampler(0), grammar.parser());
        let data = (0..200).map(|length| Vec::from_iter((0..length).map(|_| rng.u8(..))));
        let words = BTreeSet::from_iter(data.filter_map(|bytes| sampler.sample_from_bytes(&bytes)));
        assert!(words.len() > 50 && words.iter().all(|word| parser.accepts(word)), "{} of {grammar}", words.len());
    }
}

#[test]
fn bytes_reach_each_of_very_many_rules() {
    let rules = Vec::from_iter((0..300).map(|number| format!("'{number}'")));
    let mut sampler = bnf(&format!("s ::= {}", rules.join(" | "))).sampler(0);
    let words = (0..300u16).filter_map(|number| sampler.sample_from_bytes(&number.to_be_bytes()));
    assert_eq!(BTreeSet::from_iter(words).len(), 300);
}

#[test]
fn most_mutants_are_sentences_and_some_are_not() {
    for grammar in LANGUAGES.map(bnf) {
        let (mut mutator, mut parser, mut sentences) = (grammar.mutator(), grammar.parser(), 0);
        for (seed, word) in (0..200).zip(grammar.samples(0).length(80).take(20).cycle()) {
            let mutant = mutator.mutate(&word, seed).unwrap();
            assert_ne!(mutant, word);
            sentences += usize::from(parser.accepts(&mutant));
        }
        assert!((130..195).contains(&sentences), "{sentences} of {grammar}");
    }
    fn property(Random(grammar): Random, seed: u64) {
        let word = grammar.sampler(seed).sample_of_length(6).unwrap_or_default();
        assert_eq!(grammar.mutator().mutate(&word, seed), grammar.mutator().mutate(&word, seed));
    }
    check(100, property as fn(Random, u64));
}

#[test]
fn a_block_is_redrawn_at_its_depth_and_the_rest_is_kept() {
    let grammar = bnf(include_str!("languages/python.bnf"));
    let (mut mutator, mut parser) = (grammar.mutator(), grammar.parser());
    let word = chars("def first():\n    if second:\n        third\n");
    let mutants = (0..2_000).filter_map(|seed| mutator.mutate(&word, seed)).filter(|mutant| parser.accepts(mutant));
    let has_new_block = |text: &String| {
        text.contains("first") && text.contains("second") && !text.contains("third") && text.contains("while")
    };
    assert!(mutants.map(String::from_iter).any(|text| has_new_block(&text)));
}

#[test]
fn a_fuzzers_buffer_is_never_overrun_and_its_own_mutator_gets_the_rest() {
    let grammar = bnf(r"s ::= '(' s* ')' | [\xe0-\xff]");
    for (mut mutator, input, is_read) in [
        (grammar.mutator(), "(é)".as_bytes(), true),
        (grammar.mutator(), b"(\xe9)", false),
        (grammar.mutator().over_bytes(), b"(\xe9)", true),
    ] {
        let sizes = Vec::from_iter((0..100).map(|seed| {
            let mut data = [input, &[0; 8]].concat();
            let size = mutator.mutate_bytes(&mut data, input.len(), 6, seed, |_, _, _| usize::MAX);
            assert_eq!(data[6..], [0; 8][..input.len() + 2]);
            size
        }));
        assert!(sizes.iter().skip(1).step_by(2).all(|&size| size == usize::MAX));
        assert_eq!(sizes.iter().filter(|&&size| size <= 6).count() > 10, is_read);
    }
}
