//! The automaton learner, on the user's own symbols.

use std::iter::empty;

use cfglearn::equivalence::KnownGrammar;
use cfglearn::evaluate::{Language, languages};
use cfglearn::grammar::Item::{Nonterminal, Terminal};
use cfglearn::learner::automaton::Automaton;
use cfglearn::{Grammar, Learner, Limits, Runner, StopReason, Symbol, Teacher};
use fastrand::Rng;

use crate::words;

fn judge<T: Symbol>(target: &Grammar<T>) -> KnownGrammar<T> {
    KnownGrammar::new(target.clone()).max_length(10).max_words(3_000).samples(200)
}

/// A random visibly pushdown language. What stands inside a bracket is a regular language over two letters and further
/// groups, and one kind of bracket may hold different languages in different places.
fn visibly_pushdown(rng: &mut Rng) -> Grammar<char> {
    let mut grammar = Grammar::default();
    let groups = Vec::from_iter((0..rng.usize(1..=3)).map(|index| grammar.add_nonterminal(format!("group{index}"))));
    let labels = Vec::from_iter(groups.iter().copied().map(Nonterminal).chain(['a', 'b'].map(Terminal)));
    for (index, head) in [grammar.start()].into_iter().chain(groups).enumerate() {
        let states =
            Vec::from_iter((0..rng.usize(1..=3)).map(|state| grammar.add_nonterminal(format!("q{index}{state}"))));
        let (open, close) = [('(', ')'), ('[', ']')][rng.usize(..2)];
        let body = [Terminal(open), Nonterminal(states[0]), Terminal(close)];
        grammar.add_rule(head, body[if index == 0 { 1..2 } else { 0..3 }].iter().cloned());
        for (place, &state) in states.iter().enumerate() {
            for label in &labels {
                if let Some(&next) = states.get(rng.usize(..2 * states.len())) {
                    grammar.add_rule(state, [label.clone(), Nonterminal(next)]);
                }
            }
            if place + 1 == states.len() || rng.bool() {
                grammar.add_rule(state, []);
            }
        }
    }
    grammar.trimmed()
}

#[test]
fn counterexamples_identify_random_visibly_pushdown_languages() {
    for seed in 0..60 {
        let target = visibly_pushdown(&mut Rng::with_seed(seed));
        let mut learner = Automaton::new().seed(seed).brackets(['('], [')']).brackets(['['], [']']);
        let mut runner = Runner::new().limits(Limits { queries: 100_000, ..Limits::default() });
        let outcome = runner
            .run_with_equivalence(&mut learner, &mut target.parser(), empty(), &mut judge(&target).samples(500))
            .unwrap();
        assert!(outcome.passed, "with seed {seed}:\n{target}");
    }
}

#[test]
fn languages_on_tokens_are_learned_from_samples() {
    fn check<T: Symbol>(language: &Language<T>) {
        let target = language.grammar();
        let report =
            Runner::new().run(&mut Automaton::new(), &mut target.parser(), target.sampler(1).take(200)).unwrap();
        assert_eq!(
            (report.stop, judge(target).check(&report.grammar)),
            (StopReason::Finished, None),
            "{}",
            language.name()
        );
    }
    check(&languages::json());
    check(&languages::arithmetic());
    check(&languages::statements());
}

#[test]
fn several_openers_with_one_closer_are_found() {
    // As `function … end` and `if … then … end`.
    let target = Grammar::from_bnf(r#"block ::= ("x" | "f" block "e" | "i" "x" "t" block "e")*"#).unwrap();
    let examples = words(["", "x", "fxe", "ixtxe", "fixtfxeeex", "ixtfeixtxxee", "ffeixtee"]);
    let report = Runner::new().run(&mut Automaton::new(), &mut target.parser(), examples.into_iter()).unwrap();
    assert_eq!(judge(&target).check(&report.grammar), None, "{}", report.grammar);
}

#[test]
fn a_counterexample_is_no_longer_derived() {
    // No sample is long enough to show the bound.
    let long = vec!['a'; 1_200];
    let mut oracle = |word: &[char]| word.iter().all(|&letter| letter == 'a') && word != long;
    let (mut learner, mut teacher) = (Automaton::new(), Teacher::new(&mut oracle, Limits::default()));
    learner.learn(&words(["", "a", "aaa"]), &mut teacher).unwrap();
    assert!(!learner.refute(&['a'], &mut teacher).unwrap() && !learner.refute(&['b'], &mut teacher).unwrap());
    assert!(learner.hypothesis().accepts(&long));
    assert!(learner.refute(&long, &mut teacher).unwrap());
    assert!(!learner.hypothesis().accepts(&long) && learner.hypothesis().accepts(&['a'; 3]));
}

#[test]
fn the_grammar_derives_every_example_whenever_the_run_ends() {
    let target = languages::statements().grammar().clone();
    let examples = Vec::from_iter(target.sampler(2).take(30));
    for queries in (30..3_000).step_by(170) {
        let mut runner = Runner::new().limits(Limits { queries, ..Limits::default() });
        let report = runner.run(&mut Automaton::new(), &mut target.parser(), examples.clone().into_iter()).unwrap();
        assert!(examples.iter().all(|example| report.grammar.accepts(example)), "with {queries} queries");
    }
}
