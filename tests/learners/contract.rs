//! The suite that every `Learner` must pass. To add a learner, add a line to `learners!` at the end.

use std::time::Duration;

use cfglearn::evaluate::{difference, languages};
use cfglearn::learner::automaton::Automaton;
use cfglearn::learner::lazy::Lazy;
use cfglearn::learner::on_demand::{LazyDual, LazyPrimal};
use cfglearn::learner::papers::{Clark, Dual, Leiss, Primal, Yoshinaka};
use cfglearn::text::TextLearner;
use cfglearn::{Answer, Error, Grammar, Learner, Limit, Limits, MembershipOracle, Result, Runner, StopReason, Teacher};

use crate::{Spy, words};

type Boxed = Box<dyn Learner<char> + Send + Sync>;
type Make = fn() -> Boxed;

fn is_dyck(word: &[char]) -> bool {
    let step = |depth: usize, letter: &char| match letter {
        'a' => Some(depth + 1),
        'b' => depth.checked_sub(1),
        _ => None,
    };
    word.iter().try_fold(0, step) == Some(0)
}

/// Enough for every learner to find the Dyck language.
fn examples() -> Vec<Vec<char>> {
    words(["", "ab", "aabb", "abab", "aaabbb", "aababb"])
}

fn teach_within(
    limits: Limits,
    learner: &mut Boxed,
    oracle: &mut dyn MembershipOracle<char>,
    examples: &[Vec<char>],
) -> Result<bool> {
    learner.learn(examples, &mut Teacher::new(oracle, limits))
}

fn teach(learner: &mut Boxed, examples: &[Vec<char>]) -> Result<bool> {
    teach_within(Limits::default(), learner, &mut is_dyck, examples)
}

#[track_caller]
fn assert_dyck(learner: &Boxed, when: &str) {
    let found = difference(learner.hypothesis(), languages::dyck().grammar(), 10);
    assert!(!found.is_found(), "{when}: {found}\n{}", learner.hypothesis().simplified());
}

/// Points throughout an undisturbed run, as numbers of queries.
fn interruptions(make: Make) -> impl Iterator<Item = usize> {
    let mut oracle = Spy::new(is_dyck);
    teach_within(Limits::default(), &mut make(), &mut oracle, &examples()).unwrap();
    let total = oracle.asked().len();
    (0..total).step_by(total.div_ceil(12)).chain([total - 1])
}

fn is_valid_from_construction(make: Make) {
    let mut learner = make();
    assert!(!learner.name().is_empty() && !learner.hypothesis().to_string().is_empty());
    assert_eq!(learner.caveats(), Default::default());
    teach(&mut learner, &[]).unwrap();
    teach(&mut learner, &examples()).unwrap();
    assert_dyck(&learner, "after a call with no examples");
}

fn learns_from_examples_one_at_a_time(make: Make) {
    let mut learner = make();
    for example in examples() {
        teach(&mut learner, &[example]).unwrap();
    }
    assert_dyck(&learner, "one at a time");
}

fn runs_in_the_loop(make: Make) {
    let (mut learner, mut oracle) = (make(), Spy::new(is_dyck));
    let report = Runner::new().run(&mut *learner, &mut oracle, examples().into_iter()).unwrap();
    assert_dyck(&learner, "in the loop");
    assert_eq!((&report.grammar, &report.stop), (learner.hypothesis(), &StopReason::Finished));
    assert_eq!(report.queries.total, oracle.asked().len() as u64);
    assert_eq!(report.queries.by_step.iter().map(|(_, queries)| queries).sum::<u64>(), report.queries.total);
    assert_eq!(report.caveats, Default::default());
}

fn is_deterministic(make: Make) {
    let run = || {
        let (mut learner, mut oracle) = (make(), Spy::new(is_dyck));
        teach_within(Limits::default(), &mut learner, &mut oracle, &examples()).unwrap();
        (learner.hypothesis().clone(), oracle.batches)
    };
    assert!(run() == run());
}

fn learns_as_well_from_a_wide_oracle(make: Make) {
    let mut learner = make();
    teach_within(Limits::default(), &mut learner, &mut Spy { width: 8, ..Spy::new(is_dyck) }, &examples()).unwrap();
    assert_dyck(&learner, "with a wide oracle");
}

/// Calls `check` after each example of several languages, with the hypothesis before and what `learn` said.
fn after_each_step(make: Make, check: impl Fn(&Grammar<char>, &Grammar<char>, bool, &Grammar<char>, String)) {
    for name in ["eps_a", "aaa_aba", "astar_bstar", "anbn", "palindromes"] {
        let target = languages::by_name(name).unwrap().grammar().clone();
        let (mut learner, mut oracle) = (make(), target.parser());
        let mut teacher = Teacher::new(&mut oracle, Limits::default());
        let examples: Vec<_> = target.words_up_to(4).take(5).collect();
        for example in examples.iter().chain(&examples) {
            let before = learner.hypothesis().clone();
            let changed = learner.learn(std::slice::from_ref(example), &mut teacher).unwrap();
            check(&before, learner.hypothesis(), changed, &target, format!("{name} after {example:?}"));
        }
    }
}

fn says_whether_the_hypothesis_changed(make: Make) {
    // A change to the evidence alone may count or not.
    after_each_step(make, |before, after, changed, _, when| {
        assert!(if changed { before != after } else { before.rules().eq(after.rules()) }, "{when}: said {changed}");
    });
}

fn gives_evidence_that_holds(make: Make) {
    after_each_step(make, |_, hypothesis, _, target, when| {
        let mut parser = target.parser();
        for evidence in hypothesis.nonterminals().filter_map(|id| hypothesis.evidence(id)) {
            let words = evidence.contexts.iter().flat_map(|context| evidence.strings.iter().map(|s| context.wrap(s)));
            assert_eq!({ words }.find(|word| !parser.accepts(word)), None, "{when}");
        }
    });
    let mut learner = make();
    teach(&mut learner, &examples()).unwrap();
    let mut all = learner.hypothesis().nonterminals().filter_map(|id| learner.hypothesis().evidence(id));
    assert!(all.any(|evidence| !evidence.contexts.is_empty() && !evidence.strings.is_empty()), "no evidence at all");
}

fn does_nothing_when_nothing_is_due(make: Make) {
    let (mut learner, mut oracle) = (make(), Spy::new(is_dyck));
    teach(&mut learner, &examples()).unwrap();
    let before = learner.hypothesis().clone();
    assert!(!teach_within(Limits::default(), &mut learner, &mut oracle, &[]).unwrap());
    assert!(&before == learner.hypothesis() && oracle.asked().is_empty());
}

fn refuses_a_rejected_example_and_goes_on(make: Make) {
    let mut learner = make();
    teach(&mut learner, &examples()[..2]).unwrap();
    let error = teach(&mut learner, &words(["abba"])).unwrap_err();
    assert!(matches!(&error, Error::RejectedExample { example, .. } if example == "\"abba\""), "{error}");
    teach(&mut learner, &examples()[2..]).unwrap();
    assert_dyck(&learner, "after a rejected example");
}

fn passes_on_a_failure_of_the_oracle_and_goes_on(make: Make) {
    for breaks_after in interruptions(make) {
        let (mut learner, mut oracle) = (make(), Spy { breaks_after, ..Spy::new(is_dyck) });
        let result = teach_within(Limits::default(), &mut learner, &mut oracle, &examples());
        assert!(matches!(result, Err(Error::Oracle(_))), "after {breaks_after} queries: {result:?}");
        teach(&mut learner, &examples()).unwrap();
        assert_dyck(&learner, &format!("after a failure at query {breaks_after}"));
    }
}

fn takes_no_answer_for_neither_yes_nor_no(make: Make) {
    let mut oracle = |word: &[char]| if word.len() == 8 { Answer::Unknown } else { is_dyck(word).into() };
    let mut learner = make();
    match teach_within(Limits::default(), &mut learner, &mut oracle, &examples()) {
        Err(Error::Unanswered { word }) => {
            assert_eq!(word.trim_matches('"').chars().count(), 8);
            teach(&mut learner, &examples()).unwrap();
        }
        result => assert!(result.unwrap()),
    }
    assert_dyck(&learner, "after unanswered queries");
}

fn resumes_after_a_budget(make: Make) {
    for queries in interruptions(make).filter(|&queries| queries >= examples().len()) {
        let (mut learner, mut oracle) = (make(), Spy::new(is_dyck));
        let mut teacher = Teacher::new(&mut oracle, Limits { queries: queries as u64, ..Limits::default() });
        // As the run loop does. A learner need not keep an example that it could not check.
        teacher.ask_all(&examples()).unwrap();
        let result = learner.learn(&examples(), &mut teacher);
        assert!(matches!(result, Err(Error::Limit(Limit::Queries(_)))), "with {queries} queries: {result:?}");
        teach(&mut learner, &[]).unwrap();
        assert_dyck(&learner, &format!("after a budget of {queries}"));
        assert_eq!(learner.caveats(), Default::default());
    }
}

fn stops_at_the_limits_of_time_and_size_and_goes_on(make: Make) {
    for limits in [Limits { time: Duration::ZERO, ..Limits::default() }, Limits { size: 2, ..Limits::default() }] {
        let mut learner = make();
        let result = teach_within(limits, &mut learner, &mut is_dyck, &examples());
        assert!(matches!(result, Err(Error::Limit(Limit::Time(_) | Limit::Size { .. }))), "{limits:?}: {result:?}");
        teach(&mut learner, &examples()).unwrap();
        assert_dyck(&learner, &format!("after {limits:?}"));
    }
}

fn ends_on_a_long_example(make: Make) {
    let long = words([&format!("{}{}", "aab".repeat(100), "b".repeat(100))]);
    let mut runner = Runner::new().limits(Limits { queries: 5_000, size: 200_000, ..Limits::default() });
    let report = runner.run(&mut *make(), &mut is_dyck, long.clone().into_iter()).unwrap();
    assert!(report.stop != StopReason::Finished || report.grammar.accepts(&long[0]));
}

macro_rules! learners {
    ($($name:ident: $learner:expr,)*) => {$(
        learners! {
            $name: $learner;
            is_valid_from_construction
            learns_from_examples_one_at_a_time
            runs_in_the_loop
            is_deterministic
            learns_as_well_from_a_wide_oracle
            says_whether_the_hypothesis_changed
            gives_evidence_that_holds
            does_nothing_when_nothing_is_due
            refuses_a_rejected_example_and_goes_on
            passes_on_a_failure_of_the_oracle_and_goes_on
            takes_no_answer_for_neither_yes_nor_no
            resumes_after_a_budget
            stops_at_the_limits_of_time_and_size_and_goes_on
            ends_on_a_long_example
        }
    )*};
    ($name:ident: $learner:expr; $($test:ident)*) => {
        mod $name {$(
            #[test]
            fn $test() {
                super::$test(|| Box::new({ use super::*; $learner }));
            }
        )*}
    };
}

learners! {
    clark: Clark::new(['a', 'b']),
    leiss: Leiss::new(['a', 'b']),
    bounded_leiss: Leiss::new(['a', 'b']).bounded(2).unwrap(),
    dual: Dual::new(2, 1).unwrap(),
    primal: Primal::new(2, 1).unwrap(),
    yoshinaka: Yoshinaka::new(['a', 'b']),
    lazy_dual: LazyDual::new(1).unwrap(),
    lazy_primal: LazyPrimal::new(2).unwrap(),
    lazy: Lazy::new(),
    automaton: Automaton::new(),
    automaton_with_brackets: Automaton::new().brackets(['a'], ['b']),
    text: TextLearner::new(),
}
