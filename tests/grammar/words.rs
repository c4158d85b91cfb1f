use std::collections::BTreeSet;

use cfglearn::grammar::Item;
use cfglearn::{Grammar, Presentation, presentation};

use crate::model::{BOUND, Random, check, language, languages};
use crate::{bnf, chars, texts};

#[test]
fn enumeration_trimming_and_shortest_words_agree_with_the_definition() {
    fn property(Random(grammar): Random) {
        let expected = language(&grammar);
        assert_eq!(Vec::from_iter(grammar.words_up_to(BOUND)), expected);
        assert_eq!(Vec::from_iter(grammar.words().take(expected.len())), expected);
        assert_eq!(Vec::from_iter(grammar.trimmed().words_up_to(BOUND)), expected);
        for (id, words) in grammar.nonterminals().zip(languages(&grammar)) {
            let shortest = grammar.shortest_word(id).filter(|word| word.len() <= BOUND);
            assert_eq!(shortest.as_ref().map(Vec::len), words.iter().map(Vec::len).min());
            assert!(shortest.is_none_or(|word| words.contains(&word)));
        }
    }
    check(800, property as fn(Random));
}

#[test]
fn enumeration_goes_on_past_the_words_that_it_first_kept() {
    let words = Vec::from_iter(bnf("s ::= s s | [ab] | ''").words_up_to(16));
    assert_eq!(words.len(), (1 << 17) - 1);
    assert!(words.is_sorted_by(|left, right| (left.len(), left) < (right.len(), right)));
}

#[test]
fn enumeration_is_lazy() {
    assert_eq!(texts(bnf("s ::= [^a] [^a] [^a] [^a] [^a]").words().take(2)), ["\0\0\0\0\0", "\0\0\0\0\x01"]);
    let mirrors = (0..30).map(|level| {
        let bodies = ('a'..='z').map(|letter| format!("'{letter}' p{} '{letter}'", level + 1));
        format!("p{level} ::= {}\n", Vec::from_iter(bodies).join(" | "))
    });
    let palindromes = bnf(&(String::from_iter(mirrors) + "p30 ::= ''"));
    assert_eq!(texts(palindromes.words().skip(1).take(1)), [format!("{0}bb{0}", "a".repeat(29))]);
}

#[test]
fn classes_skip_the_surrogates() {
    let grammar = bnf(r"s ::= [\uD7FF-\uE000]");
    assert_eq!(texts(grammar.words()), ["\u{D7FF}", "\u{E000}"]);
    assert_eq!(BTreeSet::from_iter(grammar.sampler(0).take(50)).len(), 2);
}

#[test]
fn a_finite_language_ends_even_with_a_very_long_word() {
    let long = "ab".repeat(50_000);
    assert_eq!(texts(bnf(&format!("s ::= s | '{long}' | ''")).words()), ["", &long]);
}

#[test]
fn a_word_that_would_fill_the_memory_is_never_built() {
    let doubling = String::from_iter((0..80).map(|level| format!("d{level} ::= d{0} d{0}\n", level + 1)));
    let grammar = bnf(&(doubling + "d80 ::= 'a'"));
    assert!(!grammar.is_empty());
    assert_eq!((grammar.words().next(), grammar.sampler(0).next()), (None, None));
    assert_eq!(grammar.shortest_word(grammar.start()), None);
}

#[test]
fn samples_are_words_and_depend_on_the_seed_alone() {
    fn property(Random(grammar): Random, seed: u64) {
        let samples = Vec::from_iter(grammar.sampler(seed).take(3));
        assert_eq!(samples.is_empty(), grammar.is_empty());
        assert_eq!(samples, Vec::from_iter(presentation::sampled(&grammar, seed).take(3)));
        assert!(samples.iter().all(|word| grammar.accepts(word)));
    }
    check(200, property as fn(Random, u64));
}

#[test]
fn a_forced_rule_is_used() {
    fn property(Random(mut grammar): Random, head: usize) {
        let head = grammar.nonterminals().nth(head % grammar.nonterminals().len()).unwrap();
        grammar.add_rule(head, [Item::Terminal('!')]);
        let useful = grammar.trimmed().rules().any(|(_, body)| body == [Item::Terminal('!')]);
        let sample = grammar.sampler(0).sample_through(head, grammar.bodies(head).len() - 1);
        assert_eq!(sample.is_some(), useful);
        assert!(sample.is_none_or(|word| word.contains(&'!') && grammar.accepts(&word)));
    }
    check(400, property as fn(Random, usize));
}

#[test]
fn lengths_are_log_uniform_and_ranges_equally_likely() {
    let endless = format!("s ::= '' {}", "| s [0a-z]".repeat(5000));
    let words = Vec::from_iter(bnf(&endless).sampler(3).take(2000));
    let short = words.iter().filter(|word| word.len() < 32).count();
    assert!((900..1150).contains(&short), "{short}");
    assert_eq!(words.iter().map(Vec::len).max().map(|longest| longest.div_ceil(8)), Some(32));
    let symbols = words.concat();
    let digits = symbols.iter().filter(|&&symbol| symbol == '0').count();
    assert!((48..52).contains(&(100 * digits / symbols.len())));
}

#[test]
fn presentations_give_their_examples_in_order() {
    let examples = ["a", "bb"].map(str::chars);
    let mut list = presentation::list(examples.clone());
    assert_eq!([(); 3].map(|()| list.next_example().unwrap()), [Some(chars("a")), Some(chars("bb")), None]);
    assert_eq!(texts(presentation::repeating(examples).take(3)), ["a", "bb", "a"]);
    assert_eq!(presentation::repeating(Vec::<Vec<u8>>::new()).next(), None);
    assert_eq!(texts(presentation::shortlex(&bnf("s ::= 'a' s 'b' | ''")).take(3)), ["", "ab", "aabb"]);
}

#[test]
fn mapped_terminals_are_enumerated_in_their_own_order() {
    let grammar: Grammar<i8> = bnf("s ::= [1-2] | '3' '1'").map_terminals(|&digit| b'0' as i8 - digit as i8);
    assert_eq!(Vec::from_iter(grammar.words()), [vec![-2], vec![-1], vec![-3, -1]]);
}
