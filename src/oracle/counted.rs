use std::time::{Duration, Instant};

use super::{Answer, MembershipOracle, forward_to};
use crate::Result;

/// Counts and times the queries that the oracle it wraps has answered.
#[derive(Clone, Debug)]
pub struct Counted<O> {
    inner: O,
    queries: u64,
    unanswered: u64,
    time: Duration,
}

impl<O> Counted<O> {
    /// Wraps an oracle.
    pub fn new(inner: O) -> Self {
        Self { inner, queries: 0, unanswered: 0, time: Duration::ZERO }
    }

    /// The number of queries.
    pub fn queries(&self) -> u64 {
        self.queries
    }

    /// The number of queries that got [`Answer::Unknown`].
    pub fn unanswered(&self) -> u64 {
        self.unanswered
    }

    /// The time spent waiting for the oracle.
    pub fn time(&self) -> Duration {
        self.time
    }

    /// The wrapped oracle.
    pub fn inner(&self) -> &O {
        &self.inner
    }

    fn record<A: AsRef<[Answer]>>(&mut self, ask: impl FnOnce(&mut O) -> Result<A>) -> Result<A> {
        let started = Instant::now();
        let result = ask(&mut self.inner);
        self.time += started.elapsed();
        for &answer in result.iter().flat_map(AsRef::as_ref) {
            self.queries += 1;
            self.unanswered += u64::from(answer == Answer::Unknown);
        }
        result
    }
}

impl<T, O: MembershipOracle<T>> MembershipOracle<T> for Counted<O> {
    fn ask(&mut self, word: &[T]) -> Result<Answer> {
        self.record(|inner| Ok([inner.ask(word)?])).map(|[answer]| answer)
    }

    fn ask_batch(&mut self, words: &[&[T]]) -> Result<Vec<Answer>> {
        self.record(|inner| inner.ask_batch(words))
    }

    forward_to!(self => self.inner);
}
