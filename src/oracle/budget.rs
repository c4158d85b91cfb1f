use super::{Answer, MembershipOracle, forward_to};
use crate::{Limit, Result};

/// Passes on a fixed number of queries, and then fails with [`Limit::Queries`].
///
/// A batch that does not fit is refused whole.
#[derive(Clone, Debug)]
pub struct Budget<O> {
    inner: O,
    limit: u64,
    spent: u64,
}

impl<O> Budget<O> {
    /// Allows `limit` queries to an oracle.
    pub fn new(inner: O, limit: u64) -> Self {
        Self { inner, limit, spent: 0 }
    }

    /// The number of queries left.
    pub fn remaining(&self) -> u64 {
        self.limit - self.spent
    }

    /// The wrapped oracle.
    pub fn inner(&self) -> &O {
        &self.inner
    }

    fn spend(&mut self, queries: u64) -> Result<(), Limit> {
        if queries > self.remaining() {
            return Err(Limit::Queries(self.limit));
        }
        self.spent += queries;
        Ok(())
    }
}

impl<T, O: MembershipOracle<T>> MembershipOracle<T> for Budget<O> {
    fn ask(&mut self, word: &[T]) -> Result<Answer> {
        self.spend(1)?;
        self.inner.ask(word)
    }

    fn ask_batch(&mut self, words: &[&[T]]) -> Result<Vec<Answer>> {
        self.spend(words.len() as u64)?;
        self.inner.ask_batch(words)
    }

    forward_to!(self => self.inner);
}
