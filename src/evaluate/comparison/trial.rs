//! Runs a learner under the conditions that all learners share, and scores each of its hypotheses.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use super::{Build, Ending, Point, Row};
use crate::evaluate::alphabet::alphabet;
use crate::evaluate::{Language, difference, score_with_samples};
use crate::grammar::Parser;
use crate::oracle::Counted;
use crate::symbol::show_briefly;
use crate::{Grammar, Learner, Limits, MembershipOracle, Result, Runner, StopReason, Symbol, Teacher};

#[derive(Clone, Copy)]
pub(super) struct Settings {
    pub(super) limits: Limits,
    pub(super) max_length: usize,
    pub(super) samples: usize,
}

/// A language with its examples and tests.
pub(super) struct Trial<'a, T> {
    language: &'a Language<T>,
    presentation: String,
    seed: u64,
    settings: Settings,
    alphabet: Vec<T>,
    examples: Vec<Vec<T>>,
    tests: Vec<Vec<T>>,
    target: Parser<T>,
}

impl<'a, T: Symbol> Trial<'a, T> {
    pub(super) fn new(
        language: &'a Language<T>,
        presentation: String,
        examples: Vec<Vec<T>>,
        seed: u64,
        settings: Settings,
    ) -> Self {
        let grammar = language.grammar();
        // The seed itself would draw the sampled examples again.
        let tests: BTreeSet<_> = grammar.sampler(!seed).take(settings.samples).collect();
        let (alphabet, tests) = (alphabet(grammar), tests.into_iter().collect());
        Self { language, presentation, seed, settings, alphabet, examples, tests, target: grammar.parser() }
    }

    pub(super) fn run(&mut self, name: &str, build: &Build<'_, T>) -> Row {
        let mut history = History { examples: 0, hypotheses: Vec::new(), overhead: Duration::ZERO };
        let mut oracle = Counted::new(&mut self.target as &mut dyn MembershipOracle<T>);
        let started = Instant::now();
        let outcome = build(&self.alphabet, self.seed).and_then(|mut learner| {
            history.record(learner.hypothesis(), 0);
            let mut recorder = Recorder { learner: &mut *learner, history: &mut history };
            Runner::new().limits(self.settings.limits).run(&mut recorder, &mut oracle, self.examples.iter().cloned())
        });
        let (queries, oracle_time) = (oracle.queries(), oracle.time());
        let learner_time = started.elapsed().saturating_sub(oracle_time + history.overhead);

        let mut simplified = Grammar::default();
        let mut last_change = Point::default();
        let mut curve = Vec::new();
        for (examples, queries, hypothesis) in history.hypotheses {
            let before = std::mem::replace(&mut simplified, hypothesis.simplified());
            if !before.rules().eq(simplified.rules()) {
                last_change = self.score(&simplified);
            }
            last_change = Point { examples, queries, learner_rules: hypothesis.rule_count(), ..last_change };
            curve.push(last_change);
        }
        let found = difference(&simplified, self.language.grammar(), self.settings.max_length);
        Row {
            language: self.language.name().to_owned(),
            presentation: self.presentation.clone(),
            seed: self.seed,
            learner: name.to_owned(),
            ending: match outcome.map(|report| report.stop) {
                Ok(StopReason::Finished) => Ending::Finished,
                Ok(StopReason::Limit(limit)) => Ending::Limit(limit.to_string()),
                Err(error) => Ending::Error(error.to_string()),
            },
            examples: history.examples,
            queries,
            last_change,
            extra: found.extra.as_deref().map(show_briefly),
            missing: found.missing.as_deref().map(show_briefly),
            checked_length: found.checked_length,
            learner_time,
            oracle_time,
            curve,
        }
    }

    fn score(&mut self, grammar: &Grammar<T>) -> Point {
        let score = score_with_samples(grammar, &mut self.target, &self.tests, self.seed, self.settings.samples)
            .expect("a parser answers every word");
        let (precision, recall, f1) = (score.precision, score.recall, score.f1);
        Point { precision, recall, f1, nonterminals: score.nonterminals, rules: score.rules, ..Point::default() }
    }
}

/// The hypotheses are scored after the run, so that scoring does not use up the learner's time.
struct History<T> {
    examples: usize,
    /// Each with the examples and the queries until then.
    hypotheses: Vec<(usize, u64, Grammar<T>)>,
    /// The time that recording took.
    overhead: Duration,
}

impl<T: Symbol> History<T> {
    fn record(&mut self, hypothesis: &Grammar<T>, queries: u64) {
        let started = Instant::now();
        if self.hypotheses.last().is_none_or(|(_, _, last)| !last.rules().eq(hypothesis.rules())) {
            self.hypotheses.push((self.examples, queries, hypothesis.clone()));
        }
        self.overhead += started.elapsed();
    }
}

/// Takes examples one at a time, whatever the learner prefers, and does not rely on its word for what changed.
struct Recorder<'a, T> {
    learner: &'a mut dyn Learner<T>,
    history: &'a mut History<T>,
}

impl<T: Symbol> Learner<T> for Recorder<'_, T> {
    fn name(&self) -> String {
        self.learner.name()
    }

    fn learn(&mut self, examples: &[Vec<T>], teacher: &mut Teacher<'_, T>) -> Result<bool> {
        let changed = self.learner.learn(examples, teacher);
        self.history.examples += examples.len();
        self.history.record(self.learner.hypothesis(), teacher.queries());
        changed
    }

    fn hypothesis(&self) -> &Grammar<T> {
        self.learner.hypothesis()
    }
}
