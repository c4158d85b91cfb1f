//! What a run tells its caller, during and after.

use std::fmt;
use std::time::Duration;

use crate::learner::{Caveats, HeldOut};
use crate::{Grammar, Limit};

/// The outcome of a run.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report<T> {
    /// The learner's name.
    pub learner: String,
    /// The last hypothesis.
    pub grammar: Grammar<T>,
    /// Why the run ended.
    pub stop: StopReason,
    /// The number of examples that the learner got.
    pub examples: usize,
    /// The examples that the oracle rejected.
    pub left_out: Vec<LeftOut<T>>,
    /// Where the grammar is known to fall short.
    pub caveats: Caveats<T>,
    /// How much a further example would add, if the learner estimates that.
    pub held_out: Option<HeldOut>,
    /// The queries.
    pub queries: QueryCounts,
    /// The time spent waiting for the oracle.
    pub oracle_time: Duration,
    /// The rest of the time.
    pub learner_time: Duration,
    /// A few hundred moments of the run, in order.
    pub timeline: Vec<Progress>,
}

/// Why a run ended.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum StopReason {
    /// The learner has taken all the examples.
    Finished,
    /// A limit was reached.
    Limit(Limit),
}

impl fmt::Display for StopReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Finished => f.write_str("all examples were taken"),
            Self::Limit(limit) => limit.fmt(f),
        }
    }
}

/// An example that the oracle rejected.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LeftOut<T> {
    /// Its place in the presentation, counted from zero.
    pub index: usize,
    /// The example.
    pub example: Vec<T>,
    /// The oracle's own message.
    pub message: Option<String>,
}

/// How many distinct words went to the oracle.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct QueryCounts {
    /// All of them.
    pub total: u64,
    /// Those that got no answer.
    pub unanswered: u64,
    /// The total, split by the learner's steps.
    pub by_step: Vec<(&'static str, u64)>,
}

/// One moment of a run. It displays as a line such as `audit: 812 of 1000 examples covered, precision 0.97, 5120 queries`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Progress {
    /// What the learner is doing.
    pub step: &'static str,
    /// The examples taken so far.
    pub examples: usize,
    /// How many of those were left out, because the oracle rejects them.
    pub left_out: usize,
    /// How many of the others the hypothesis derives, if the learner [says](crate::Teacher::report_covered).
    pub covered: Option<usize>,
    /// The learner's last [estimate](crate::Teacher::report_precision) of its precision, from 0 to 1.
    pub precision: Option<f64>,
    /// The queries so far.
    pub queries: u64,
    /// The time so far.
    pub elapsed: Duration,
}

// The teacher lets no NaN into the precision.
impl Eq for Progress {}

impl fmt::Display for Progress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: ", self.step)?;
        if let Some(covered) = self.covered {
            write!(f, "{covered} of {} examples covered, ", self.examples.saturating_sub(self.left_out))?;
        }
        if let Some(precision) = self.precision {
            // Rounding down keeps 1.00 for a perfect score.
            write!(f, "precision {:.2}, ", (precision * 100.0 + 1e-6).floor() / 100.0)?;
        }
        write!(f, "{} queries", self.queries)
    }
}

/// Keeps evenly spaced moments of a run whose length is not known.
#[derive(Default)]
pub(super) struct Timeline {
    kept: Vec<Progress>,
    stride: u64,
}

impl Timeline {
    const CAPACITY: usize = 512;

    pub(super) fn record(&mut self, progress: &Progress) {
        if self.kept.last().is_none_or(|kept| progress.queries > kept.queries + self.stride) {
            self.kept.push(*progress);
        }
        if self.kept.len() == Self::CAPACITY {
            self.kept = self.kept.iter().step_by(2).copied().collect();
            self.stride = 2 * self.stride + 1;
        }
    }

    pub(super) fn finish(mut self, end: Progress) -> Vec<Progress> {
        self.kept.push(end);
        self.kept
    }
}
