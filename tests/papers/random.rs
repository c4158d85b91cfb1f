//! Each learner against its naive model, on random small languages.

use std::hash::{Hash, Hasher};

use cfglearn::grammar::Item;
use cfglearn::{Grammar, Learner, Limits, Teacher};
use fastrand::Rng;
use siphasher::sip::SipHasher13;

use crate::model::{Kind, Manner, Word};
use crate::{CLARK, LEISS, language};

pub type Oracle = Box<dyn FnMut(&[char]) -> bool>;

/// By turns, the language of a small grammar and an arbitrary set of words, which has no structure to lean on.
pub fn random_language(rng: &mut Rng) -> Oracle {
    if rng.bool() {
        let (key, percent) = (rng.u64(..), rng.u64(20..90));
        return Box::new(move |word| {
            let mut hasher = SipHasher13::new_with_keys(key, 0);
            word.iter().for_each(|&letter| (letter as u8).hash(&mut hasher));
            hasher.finish() % 100 < percent
        });
    }
    let mut grammar = Grammar::default();
    let ids = [grammar.start(), grammar.add_nonterminal("A"), grammar.add_nonterminal("B")];
    for head in ids.into_iter().flat_map(|id| [id; 3]) {
        let length = rng.u8(..4);
        let item = |_| match rng.u8(..8) {
            index @ 0..3 => Item::Nonterminal(ids[index as usize]),
            other => Item::Terminal(if other < 6 { 'a' } else { 'b' }),
        };
        grammar.add_rule(head, (0..length).map(item));
    }
    let mut parser = grammar.parser();
    Box::new(move |word| parser.accepts(word))
}

pub fn random_word(rng: &mut Rng, longest: u8) -> Word {
    (0..rng.u8(..=longest)).map(|_| if rng.bool() { 'a' } else { 'b' }).collect()
}

/// Compares the languages after each example, and checks the evidence and the report of a change.
///
/// Only the first `short` examples are as short as `longest`, and so cheap for the model when they make it grow.
/// Longer ones follow as long as they are covered: they refute rules.
fn agrees_with_its_model(kind: Kind, short: usize, longest: u8, runs: u64) {
    let mut changes = 0;
    for seed in 0..runs {
        let mut rng = Rng::with_seed(seed);
        let mut oracle = random_language(&mut rng);
        let mut teacher = Teacher::new(&mut oracle, Limits::default());
        let (mut learner, mut model) = (kind.learner("ab"), kind.model("ab", Manner::ShortCircuit));
        let mut examples: Vec<Word> = Vec::new();
        for _ in 0..40 {
            let is_short = examples.len() < short;
            let example = random_word(&mut rng, if is_short { longest } else { longest + 2 });
            let is_cheap = || examples.iter().chain([&example]).all(|word| learner.hypothesis().accepts(word));
            if examples.len() == short + 2 || !teacher.decide(&example).unwrap() || !(is_short || is_cheap()) {
                continue;
            }
            examples.push(example);
            let place = format!("{kind:?}, seed {seed}, after {examples:?}");
            let before = learner.hypothesis().clone();
            let changed = learner.learn(&examples[examples.len() - 1..], &mut teacher).unwrap();
            model.learn(&examples[examples.len() - 1..], &mut teacher).unwrap();
            let grammar = learner.hypothesis();
            assert_eq!(language(grammar, 7), language(model.hypothesis(), 7), "{place}");
            assert_eq!(changed, *grammar != before, "{place}");
            changes += u64::from(changed);
            for evidence in grammar.nonterminals().map(|id| grammar.evidence(id).unwrap()) {
                for context in &evidence.contexts {
                    assert!(
                        evidence.strings.iter().all(|string| teacher.decide(&context.wrap(string)).unwrap()),
                        "{place}"
                    );
                }
            }
        }
    }
    assert!(changes > runs, "the runs are too dull to show anything");
}

#[test]
fn clark() {
    agrees_with_its_model(CLARK, 3, 2, 40);
    agrees_with_its_model(Kind::Clark { f: Some(1) }, 3, 3, 40);
}

#[test]
fn leiss() {
    agrees_with_its_model(LEISS, 6, 2, 60);
    agrees_with_its_model(Kind::Leiss { f: Some(1) }, 6, 3, 60);
    agrees_with_its_model(Kind::Leiss { f: Some(2) }, 6, 2, 40);
}

#[test]
fn dual() {
    for (r, k, short, longest, runs) in [(1, 1, 3, 4, 60), (1, 2, 2, 2, 40), (2, 1, 2, 2, 40), (2, 3, 2, 1, 10)] {
        agrees_with_its_model(Kind::Dual { r, k }, short, longest, runs);
    }
}

#[test]
fn primal() {
    for (r, k, short, longest, runs) in [(1, 1, 3, 4, 60), (1, 3, 3, 2, 40), (3, 1, 2, 2, 40), (2, 2, 2, 2, 30)] {
        agrees_with_its_model(Kind::Primal { r, k }, short, longest, runs);
    }
}
