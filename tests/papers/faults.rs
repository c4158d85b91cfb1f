//! Bad input, failing oracles and limits: each gives a typed error, and the learner goes on afterwards.

use std::ops::ControlFlow;

use cfglearn::grammar::Parser;
use cfglearn::learner::papers::{Clark, Dual, Leiss, Primal};
use cfglearn::{Answer, Error, Grammar, Limit, Limits, MembershipOracle, Result, Runner, StopReason, Teacher};

use crate::model::{Kind, Word};
use crate::{CLARK, KINDS, LEISS, target, teach, word, words};

fn dyck() -> Parser<char> {
    target("dyck").parser()
}

fn examples() -> Vec<Word> {
    words(&["ab", "aabb", "abab", "", "aababb"])
}

/// The hypothesis of a run in which nothing goes wrong.
fn undisturbed(kind: Kind) -> Grammar<char> {
    let mut learner = kind.learner("ab");
    teach(&mut *learner, &mut dyck(), &examples()).unwrap();
    learner.hypothesis().clone()
}

#[test]
fn a_zero_parameter_is_named() {
    let errors = [
        (Clark::new(['a']).bounded(0).err(), "f"),
        (Leiss::new(['a']).bounded(0).err(), "f"),
        (Dual::<char>::new(0, 1).err(), "r"),
        (Dual::<char>::new(1, 0).err(), "k"),
        (Primal::<char>::new(0, 1).err(), "r"),
        (Primal::<char>::new(1, 0).err(), "k"),
    ];
    for (error, expected) in errors {
        assert!(matches!(error, Some(Error::ZeroParameter { name }) if name == expected));
    }
}

#[test]
fn a_bad_example_is_dropped_and_the_rest_stay_due() {
    for kind in KINDS {
        let mut learner = kind.learner("ab");
        let mut mixed = examples();
        mixed.insert(2, word("ba"));
        let error = teach(&mut *learner, &mut dyck(), &mixed).unwrap_err();
        assert!(matches!(&error, Error::RejectedExample { example, .. } if example == "\"ba\""), "{error}");
        teach(&mut *learner, &mut dyck(), &[]).unwrap();
        assert_eq!(*learner.hypothesis(), undisturbed(kind));
    }
    for kind in [CLARK, LEISS] {
        let mut learner = kind.learner("ab");
        let error = teach(&mut *learner, &mut dyck(), &words(&["axb"])).unwrap_err();
        assert!(matches!(&error, Error::ForeignSymbol { symbol, position: 1 } if symbol == "'x'"), "{error}");
        teach(&mut *learner, &mut dyck(), &examples()).unwrap();
        assert_eq!(*learner.hypothesis(), undisturbed(kind));
    }
}

/// The Dyck language from an oracle that may be wide, and may break at one query.
struct Fickle {
    parser: Parser<char>,
    width: usize,
    queries: usize,
    batches: usize,
    breaks_at: Option<usize>,
}

impl Fickle {
    fn new(width: usize, breaks_at: Option<usize>) -> Self {
        Self { parser: dyck(), width, queries: 0, batches: 0, breaks_at }
    }
}

impl MembershipOracle<char> for Fickle {
    fn ask(&mut self, word: &[char]) -> Result<Answer> {
        Ok(self.ask_batch(&[word])?[0])
    }

    fn ask_batch(&mut self, words: &[&[char]]) -> Result<Vec<Answer>> {
        self.queries += words.len();
        self.batches += 1;
        match self.breaks_at.take_if(|at| *at < self.queries) {
            Some(_) => Err(Error::oracle("out of order")),
            None => self.parser.ask_batch(words),
        }
    }

    fn width(&self) -> usize {
        self.width
    }
}

#[test]
fn a_failure_of_the_oracle_at_any_point_changes_nothing_in_the_end() {
    for kind in KINDS {
        let expected = undisturbed(kind);
        for at in (0..70).step_by(3) {
            let (mut learner, mut oracle) = (kind.learner("ab"), Fickle::new(1, Some(at)));
            assert!(matches!(teach(&mut *learner, &mut oracle, &examples()), Err(Error::Oracle(_))), "{kind:?}, {at}");
            teach(&mut *learner, &mut oracle, &[]).unwrap();
            assert_eq!(*learner.hypothesis(), expected, "{kind:?}, {at}");
        }
    }
}

#[test]
fn small_budgets_add_up_to_the_same_hypothesis() {
    for (kind, width) in KINDS.into_iter().flat_map(|kind| [(kind, 1), (kind, 8)]) {
        let (mut learner, mut oracle, mut new) = (kind.learner("ab"), Fickle::new(width, None), examples());
        let rounds = (0..2000).position(|_| {
            let mut teacher = Teacher::new(&mut oracle, Limits { queries: 5, ..Limits::default() });
            !matches!(learner.learn(&std::mem::take(&mut new), &mut teacher), Err(Error::Limit(Limit::Queries(5))))
        });
        assert!(rounds > Some(10), "{kind:?}");
        assert_eq!(*learner.hypothesis(), undisturbed(kind));
    }
}

#[test]
fn a_wide_oracle_gets_batches() {
    for kind in KINDS {
        let (mut learner, mut oracle) = (kind.learner("ab"), Fickle::new(16, None));
        teach(&mut *learner, &mut oracle, &examples()).unwrap();
        assert_eq!(*learner.hypothesis(), undisturbed(kind));
        assert!(oracle.batches * 3 < oracle.queries * 2, "{kind:?}: {} in {}", oracle.queries, oracle.batches);
    }
}

#[test]
fn a_larger_size_limit_finishes_what_a_small_one_cut_short() {
    for kind in KINDS {
        let (mut learner, mut oracle, mut new) = (kind.learner("ab"), dyck(), examples());
        let rounds = (1..).position(|round: u64| {
            let mut teacher = Teacher::new(&mut oracle, Limits { size: round * round, ..Limits::default() });
            !matches!(learner.learn(&std::mem::take(&mut new), &mut teacher), Err(Error::Limit(Limit::Size { .. })))
        });
        assert!(rounds > Some(5), "{kind:?}");
        assert_eq!(*learner.hypothesis(), undisturbed(kind));
    }
}

#[test]
fn an_example_that_is_too_large_gives_way_to_later_ones() {
    let nested = |depth| [vec!['a'; depth], vec!['b'; depth]].concat();
    let cases = [(nested(1000), Limits::default().size, "substrings"), (nested(20), 12_000, "would grow")];
    for (kind, (example, size, what)) in KINDS.into_iter().flat_map(|kind| cases.clone().map(|case| (kind, case))) {
        let (mut learner, mut oracle) = (kind.learner("ab"), dyck());
        let mut teacher = Teacher::new(&mut oracle, Limits { size, ..Limits::default() });
        let error = learner.learn(&[example], &mut teacher).unwrap_err();
        assert!(matches!(error, Error::Limit(Limit::Size { .. })) && error.to_string().contains(what), "{error}");
        learner.learn(&examples(), &mut teacher).unwrap();
        assert_eq!(*learner.hypothesis(), undisturbed(kind));
    }
}

#[test]
fn an_unanswered_query_is_shown() {
    for kind in KINDS {
        let (mut learner, mut parser) = (kind.learner("abc"), dyck());
        let mut oracle = |word: &[char]| if word == ['c'; 2] { Answer::Unknown } else { parser.accepts(word).into() };
        let error = teach(&mut *learner, &mut oracle, &words(&["cc"])).unwrap_err();
        assert!(matches!(&error, Error::Unanswered { word } if word == "\"cc\""), "{error}");
        teach(&mut *learner, &mut dyck(), &examples()).unwrap_err();
        teach(&mut *learner, &mut dyck(), &[]).unwrap();
        assert!(learner.hypothesis().accepts(&word("aaabbb")));
    }
}

#[test]
fn huge_parameters_meet_a_limit_or_do_no_harm() {
    let limits = Limits { size: 20_000, ..Limits::default() };
    let run = |kind: Kind| {
        Runner::new()
            .limits(limits)
            .run(&mut *kind.learner("ab"), &mut dyck(), words(&["ab"]).into_iter())
            .unwrap()
            .stop
    };
    let most = usize::MAX;
    for kind in [Kind::Dual { r: most, k: 1 }, Kind::Primal { r: most, k: 1 }] {
        assert!(matches!(run(kind), StopReason::Limit(Limit::Size { .. })));
    }
    for kind in [Kind::Dual { r: 1, k: most }, Kind::Primal { r: 1, k: most }, Kind::Clark { f: Some(most) }] {
        assert_eq!(run(kind), StopReason::Finished);
    }
}

#[test]
fn an_observer_can_stop_work_that_asks_nothing() {
    // On one letter, almost every query repeats an earlier one.
    let (mut calls_without_query, mut queries) = (0, 0);
    let mut runner = Runner::new().observer(|progress| {
        calls_without_query = if progress.queries == queries { calls_without_query + 1 } else { 0 };
        queries = progress.queries;
        if calls_without_query > 5 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    let mut oracle = |word: &[char]| word.len() == 60;
    let report = runner.run(&mut Dual::new(2, 2).unwrap(), &mut oracle, std::iter::once(vec!['a'; 60])).unwrap();
    assert_eq!(report.stop, StopReason::Limit(Limit::Interrupted));
}
