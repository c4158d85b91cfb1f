//! The lemmas and the theorem of `docs/proof.md`, as properties of random languages.

use fastrand::Rng;
use quickcheck::{Gen, QuickCheck, TestResult};

use super::engine::Engine;
use super::label::Label;
use super::rules::{Hypothesis, Id, Part, Rule, START, Word};
use super::search::{Level, Search};
use crate::equivalence::KnownGrammar;
use crate::evaluate::{Properties, Strength, languages};
use crate::grammar::Item;
use crate::lattice::family::Side;
use crate::lattice::inquiry::Inquiry;
use crate::lattice::words::Letter;
use crate::{Error, Grammar, Limit, Limits, Teacher};

const LETTERS: [Letter; 4] = [0, 1, 2, 3];

/// Checks a property on a seed, a side, a `k` of 1 or 2, and with or without guesses.
fn check(cases: u64, property: fn(u64, bool, bool, bool) -> TestResult) {
    let mut checker = QuickCheck::new().rng(Gen::from_size_and_seed(100, 1));
    checker = checker.tests(cases).min_tests_passed(cases);
    checker.quickcheck(property);
}

/// Three nonterminals with two or three rules each, over three letters.
fn random_grammar(seed: u64) -> Grammar<Letter> {
    let (mut rng, mut grammar) = (Rng::with_seed(seed), Grammar::default());
    let ids = [grammar.start(), grammar.add_nonterminal("A"), grammar.add_nonterminal("B")];
    for head in ids {
        for _ in 0..rng.u8(2..=3) {
            let length = rng.u8(..4);
            let item = |_| match rng.u32(..9) {
                index @ 0..3 => Item::Nonterminal(ids[index as usize]),
                letter => Item::Terminal(letter % 3),
            };
            grammar.add_rule(head, (0..length).map(item));
        }
    }
    grammar.trimmed()
}

fn engine(is_dual: bool, is_wide: bool, guesses: bool) -> Engine {
    let mut engine = Engine::new(if is_dual { Side::Contexts } else { Side::Strings }, 1 + usize::from(is_wide));
    engine.guesses = guesses;
    engine
}

fn with_inquiry<R>(target: &Grammar<Letter>, work: impl FnOnce(&mut Inquiry<'_>) -> R) -> R {
    let limits = Limits { size: 1 << 30, ..Limits::default() };
    work(&mut Inquiry::new(&mut Teacher::new(&mut target.parser(), limits), &LETTERS))
}

/// Gives the first words in shortlex order, over and over if they are few. Checks Lemma 4 after each.
fn teach(engine: &mut Engine, target: &Grammar<Letter>, count: usize) {
    let words: Vec<Word> = target.words_up_to(14).take(count).collect();
    with_inquiry(target, |inquiry| {
        for (index, example) in words.iter().cycle().take(count).enumerate() {
            engine.add_example(example.clone());
            while engine.step(inquiry).unwrap() {}
            assert!(words.iter().take(index + 1).all(|word| engine.hypothesis.derives(word)));
            assert_well_formed(engine);
        }
    });
}

/// What the proof takes for granted of a hypothesis, whatever was guessed.
fn assert_well_formed(Engine { hypothesis, labels, permit, .. }: &Engine) {
    let rules = hypothesis.rules();
    assert_eq!(Hypothesis::trimmed(rules.to_vec()).rules(), rules);
    assert!(!rules.iter().any(|rule| permit.refuted.contains(rule)));
    for id in rules.iter().flat_map(Rule::children) {
        assert!(id != START && (1..=labels.k).contains(&(labels.kernel(id).len() + labels.contexts(id).len())));
    }
}

/// The target's rules on the labels that the property checker finds. `None` if it finds none, or the language is finite.
fn valid_rules(target: &Grammar<Letter>, engine: &mut Engine) -> Option<Vec<Rule>> {
    target.words().nth(40)?;
    let (mut properties, k) = (Properties::of(target, 3).ok()?, engine.labels.k);
    fn sorted<P: Ord>(mut pieces: Vec<P>) -> Vec<P> {
        pieces.sort();
        pieces
    }
    let labels: Vec<_> = match engine.labels.side {
        Side::Strings => {
            properties.find_kernels(Strength::VeryWeak, k).ok()?.into_values().map(sorted).map(Label::Kernel).collect()
        }
        Side::Contexts => properties
            .find_contexts(Strength::VeryWeak, k)
            .ok()?
            .into_values()
            .map(sorted)
            .map(Label::Contexts)
            .collect(),
    };
    // A start symbol that only lists others has no label.
    let unlabelled = target.nonterminals().len() - labels.len();
    let ids: Vec<Id> =
        [START].repeat(unlabelled).into_iter().chain(labels.iter().map(|it| engine.labels.intern(it))).collect();
    let part = |item: &Item<Letter>| match *item {
        Item::Nonterminal(name) => Part::Nonterminal(ids[name.index()]),
        Item::Terminal(letter) => Part::Letter(letter),
        Item::Class(_) | Item::Token(_) => unreachable!("these grammars have only letters"),
    };
    let rules =
        target.rules().map(|(head, body)| Rule { head: ids[head.index()], body: body.iter().map(part).collect() });
    Some(rules.chain([Rule { head: START, body: vec![Part::Nonterminal(ids[0])] }]).collect())
}

#[test]
fn lemma_2_blame_finds_a_rule_with_a_witness_against_it() {
    check(300, |seed, is_dual, is_wide, guesses| {
        // The words of one random grammar are judged by another.
        let (target, mut engine) = (random_grammar(seed), engine(is_dual, is_wide, guesses));
        let other = random_grammar(!seed);
        teach(&mut engine, &other, 5);
        let Some(word) = engine.hypothesis.grammar().words().take(50).filter(|word| !target.accepts(word)).last()
        else {
            return TestResult::discard();
        };
        let steps = engine.hypothesis.derivation(&word).unwrap();
        let (rules, labels) = (engine.hypothesis.rules(), &engine.labels);
        let rejection = super::blame::Rejection { word: &word, steps: &steps, rules, labels };
        let witness = with_inquiry(&target, |inquiry| rejection.blame(inquiry)).unwrap();

        let (rule, context) = (&witness.rule, &witness.context);
        let takes_head = match labels.get(rule.head) {
            Label::Kernel(kernel) => kernel.iter().all(|string| target.accepts(&context.wrap(string))),
            _ => labels.contexts(rule.head).contains(context),
        };
        let belongs = |(id, string): (Id, &Word)| match labels.get(id) {
            Label::Kernel(kernel) => kernel.contains(string),
            _ => labels.contexts(id).iter().all(|context| target.accepts(&context.wrap(string))),
        };
        let is_rejected = !target.accepts(&context.wrap(&rule.fill(&witness.strings)));
        TestResult::from_bool(
            rules.contains(rule) && takes_head && rule.children().zip(&witness.strings).all(belongs) && is_rejected,
        )
    });
}

#[test]
fn lemma_3_the_search_finds_a_derivation_if_valid_rules_have_one() {
    check(24, |seed, is_dual, is_wide, guesses| {
        let (target, mut engine) = (random_grammar(seed), engine(is_dual, is_wide, guesses));
        let Some(valid) = valid_rules(&target, &mut engine) else { return TestResult::discard() };
        teach(&mut engine, &target, 12);
        let (refuted, witnesses) = (&engine.permit.refuted, &engine.witnesses[..]);
        assert!(!valid.iter().any(|rule| refuted.contains(rule)));
        // The level is the least that has the target's rules, so longer words cannot just be spelled out.
        let nonterminals = &Hypothesis::new(valid.clone()).nonterminals();
        let level = Level(if valid.iter().any(|rule| rule.children().count() > 2) { 12 } else { 2 });
        for word in target.words().skip(5).step_by(7).take(5).filter(|word| word.len() < 12) {
            let search =
                Search { word: &word, level, nonterminals, labels: &engine.labels, current: &[], refuted, witnesses };
            let rules = with_inquiry(&target, |inquiry| search.run(inquiry)).unwrap().expect("a derivation");
            assert!(!rules.iter().any(|rule| refuted.contains(rule)) && Hypothesis::new(rules).derives(&word));
        }
        TestResult::passed()
    });
}

#[test]
fn lemma_5_each_label_of_the_examples_is_in_all_late_levels() {
    check(24, |seed, is_dual, is_wide, _| {
        let (target, mut engine) = (random_grammar(seed), engine(is_dual, is_wide, false));
        let Some(valid) = valid_rules(&target, &mut engine) else { return TestResult::discard() };
        let examples: Vec<_> = target.words().take(400).collect();
        // Three letters make 142 contexts of up to three, and fewer strings.
        let pool =
            with_inquiry(&target, |inquiry| Level(70).labels(examples.iter(), &mut engine.labels, inquiry)).unwrap();
        TestResult::from_bool(Hypothesis::new(valid).nonterminals().iter().all(|id| pool.contains(id)))
    });
}

fn converges(target: &Grammar<Letter>, engine: &mut Engine) -> TestResult {
    teach(engine, target, 150);
    let settled = engine.hypothesis.rules().to_vec();
    teach(engine, target, 200);
    let judge = KnownGrammar::new(target.clone()).max_length(14).max_words(2_000).samples(0);
    match judge.check(engine.hypothesis.grammar()) {
        None if engine.hypothesis.rules() == settled => TestResult::passed(),
        wrong => TestResult::error(format!("{wrong:?} with {:?}, for\n{target}", engine.statistics)),
    }
}

#[test]
fn the_theorem_holds_of_random_grammars_in_the_class() {
    check(40, |seed, is_dual, is_wide, guesses| {
        // The search alone is slow with sets of two.
        let (target, mut engine) = (random_grammar(seed), engine(is_dual, is_wide && guesses, guesses));
        match valid_rules(&target, &mut engine) {
            Some(_) => converges(&target, &mut engine),
            None => TestResult::discard(),
        }
    });
}

#[test]
fn the_theorem_holds_in_any_order_and_with_steps_cut_short() {
    check(16, |seed, is_dual, is_wide, _| {
        let (target, mut engine) = (random_grammar(seed), engine(is_dual, is_wide, true));
        if valid_rules(&target, &mut engine).is_none() {
            return TestResult::discard();
        }
        let (mut words, mut rng) = (Vec::from_iter(target.words_up_to(14).take(100)), Rng::with_seed(seed));
        rng.shuffle(&mut words);
        let mut oracle = target.parser();
        for example in &words {
            engine.add_example(example.clone());
            // Each try has a new cache, and a greater budget than the last.
            let mut queries = rng.u64(1..8);
            loop {
                let mut teacher = Teacher::new(&mut oracle, Limits { queries, ..Limits::default() });
                match engine.step(&mut Inquiry::new(&mut teacher, &LETTERS)) {
                    Ok(false) => break,
                    Ok(true) => {}
                    Err(Error::Limit(Limit::Queries(_))) => queries *= 4,
                    Err(error) => return TestResult::error(error.to_string()),
                }
                assert_well_formed(&engine);
            }
        }
        converges(&target, &mut engine)
    });
}

#[test]
fn the_search_takes_over_from_guesses_that_are_too_large() {
    for (name, is_dual) in [("prop2i", false), ("ambn_unequal", true), ("dyck", false), ("palindromes", true)] {
        let target = languages::by_name(name).unwrap().grammar().map_terminals(|&letter| letter as u32 - 'a' as u32);
        let mut engine = engine(is_dual, false, true);
        engine.permit.allowance = 0;
        assert!(!converges(&target, &mut engine).is_failure() && engine.statistics.searched > 0, "{name}");
    }
}
