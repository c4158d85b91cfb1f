use std::collections::BTreeSet;

use cfglearn::evaluate::{difference, score};
use cfglearn::{Answer, Error, Grammar, MembershipOracle, Result};

use crate::{bnf, language, word};

#[test]
fn the_target_itself_scores_one() {
    let mut dyck = language("dyck").grammar().clone();
    let tests: Vec<_> = dyck.words().take(50).collect();
    let score = score(&dyck.clone(), &mut dyck, &tests, 1).unwrap();
    assert_eq!([score.precision, score.rule_precision, score.recall, score.f1], [1.0; 4]);
    assert_eq!((score.nonterminals, score.rules), (1, 2));
    assert!(score.rejected.is_empty() && score.missed.is_empty());
}

#[test]
fn precision_counts_distinct_answered_sentences() {
    // "a" is drawn most often, and still counts once.
    let grammar = bnf(r#"S ::= "a" | T
        T ::= "b" | "c" | "d" | "e""#);
    let mut oracle = |word: &[char]| match word {
        ['a'] => Answer::Yes,
        ['e'] => Answer::Unknown,
        _ => Answer::No,
    };
    let score = score(&grammar, &mut oracle, &["a", "b", "c", "xy"].map(word), 0).unwrap();
    assert_eq!((score.precision, score.recall, score.f1, score.unanswered), (0.25, 0.75, 0.375, 1));
    assert_eq!(score.rejected, ["b", "c", "d"].map(word));
    assert_eq!(score.missed, [word("xy")]);
}

#[test]
fn rule_precision_finds_a_rule_that_free_draws_miss() {
    let chain: String = (0..30).map(|level| format!("N{level} ::= \"a\" | N{}\n", level + 1)).collect();
    let grammar = bnf(&format!("{chain}N30 ::= \"bad\""));
    let score = score(&grammar, &mut |word: &[char]| word == ['a'], &[], 0).unwrap();
    assert_eq!((score.precision, score.rule_precision), (1.0, 0.5));
    assert_eq!(score.rejected, [word("bad")]);
}

#[test]
fn nothing_to_measure_scores_zero() {
    let score = score(&Grammar::default(), &mut |_: &[char]| true, &[], 0).unwrap();
    assert_eq!([score.precision, score.rule_precision, score.recall, score.f1], [0.0; 4]);
}

#[test]
fn the_oracle_gets_each_sentence_once_and_in_batches() {
    struct Batches(Vec<Vec<char>>);
    impl MembershipOracle<char> for Batches {
        fn ask(&mut self, _: &[char]) -> Result<Answer> {
            Err(Error::oracle("a single query"))
        }

        fn ask_batch(&mut self, words: &[&[char]]) -> Result<Vec<Answer>> {
            self.0.extend(words.iter().map(|word| word.to_vec()));
            Ok(vec![Answer::No; words.len()])
        }
    }
    let asked = |seed| {
        let mut oracle = Batches(Vec::new());
        assert_eq!(score(language("equal_ab").grammar(), &mut oracle, &[], seed).unwrap().rejected.len(), 10);
        oracle.0
    };
    let words = asked(0);
    assert_eq!(words.iter().collect::<BTreeSet<_>>().len(), words.len());
    assert!((500..=2_000).contains(&words.len()));
    assert_eq!(words, asked(0));
    assert_ne!(words, asked(1));
}

#[test]
fn a_failing_oracle_is_an_error() {
    let dyck = language("dyck");
    let mut oracle = cfglearn::oracle::Budget::new(dyck.grammar().parser(), 3);
    assert!(matches!(score(dyck.grammar(), &mut oracle, &[], 0), Err(Error::Limit(_))));
}

#[test]
fn difference_gives_the_shortest_wrong_word_of_each_side() {
    let found = difference(language("astar_bstar").grammar(), language("dyck").grammar(), 8);
    assert_eq!(found.to_string(), r#"extra "a", missing "abab""#);
}

#[test]
fn difference_looks_no_further_than_its_bound() {
    let (nested, dyck) = (language("anbn"), language("dyck"));
    assert_eq!(difference(nested.grammar(), dyck.grammar(), 3).to_string(), "no difference found up to length 3");
    assert!(difference(nested.grammar(), dyck.grammar(), 4).is_found());
}

#[test]
fn difference_says_how_far_it_got_on_a_large_alphabet() {
    let letters = bnf("S ::= [a-z]*");
    assert_eq!(difference(&letters, &letters, 20).to_string(), "no difference found up to length 3");
}

#[test]
fn only_a_perfect_share_prints_as_one() {
    let mut score = score(&bnf(r#"S ::= "a""#), &mut |_: &[char]| true, &[], 0).unwrap();
    (score.rule_precision, score.recall) = (0.9999, 0.4996);
    assert!(score.to_string().starts_with("precision 1.000, rule precision 0.999, recall 0.500"), "{score}");
}

#[test]
fn recall_counts_a_repeated_test_once() {
    let tests = ["", "", "ab", "", "ab", "aabb", "abab", "aabb"].map(word);
    let score = score(&bnf(r#"S ::= "" | "ab""#), &mut language("dyck").grammar().parser(), &tests, 0).unwrap();
    assert_eq!((score.recall, score.missed_indices), (0.5, vec![5, 6, 7]));
}

#[test]
fn precision_is_measured_on_long_distinct_sentences() {
    let plain = r#"S ::= ([a-z] [a-z] " " S)?"#;
    let lexed = r#"S ::= (WORD S)? %tokens WORD ::= [a-z]+  SPACE ::= " "+ %skip SPACE"#;
    for grammar in [plain, lexed].map(bnf) {
        let mut lengths = Vec::new();
        let mut oracle = |word: &[char]| {
            lengths.push(String::from_iter(word).split_whitespace().count());
            lengths.last() < Some(&32)
        };
        let score = score(&grammar, &mut oracle, &[], 0).unwrap();
        assert!((0.3..0.6).contains(&score.precision), "{score}");
        assert!(lengths.len() > 1_900 && lengths.iter().filter(|&&length| length < 8).count() < lengths.len() / 5);
    }
}
