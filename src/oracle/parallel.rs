use std::sync::atomic::{AtomicUsize, Ordering};
use std::{panic, thread};

use super::{Answer, MembershipOracle};
use crate::Result;
use crate::error::positive;

/// Spreads each batch over several oracles for one language, each on a thread of its own.
///
/// The answers come back in the order of the words. Starting a thread costs more than a fast closure does, so this
/// is for oracles that take a millisecond or so.
///
/// ```
/// use cfglearn::oracle::{Answer, MembershipOracle, Parallel};
///
/// let mut oracle = Parallel::cloned(|word: &[u8]| word.len() == 2, 4)?;
/// assert_eq!(oracle.ask_batch(&[b"ab", b"abc"])?, [Answer::Yes, Answer::No]);
/// # Ok::<(), cfglearn::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Parallel<O> {
    oracles: Vec<O>,
}

impl<O> Parallel<O> {
    /// Uses each of these oracles.
    ///
    /// # Errors
    /// [`Error::ZeroParameter`](crate::Error::ZeroParameter) if there are none.
    pub fn new(oracles: impl IntoIterator<Item = O>) -> Result<Self> {
        let oracles: Vec<O> = oracles.into_iter().collect();
        positive("jobs", oracles.len())?;
        Ok(Self { oracles })
    }

    /// Uses `jobs` clones of one oracle.
    ///
    /// # Errors
    /// [`Error::ZeroParameter`](crate::Error::ZeroParameter) if `jobs` is zero.
    pub fn cloned(oracle: O, jobs: usize) -> Result<Self>
    where
        O: Clone,
    {
        Self::new(std::iter::repeat_n(oracle, jobs))
    }
}

impl<T: Sync, O: MembershipOracle<T> + Send> MembershipOracle<T> for Parallel<O> {
    fn ask(&mut self, word: &[T]) -> Result<Answer> {
        self.oracles[0].ask(word)
    }

    fn ask_batch(&mut self, words: &[&[T]]) -> Result<Vec<Answer>> {
        // Each oracle takes the next word when it is free, so one slow word holds up no other.
        let next = AtomicUsize::new(0);
        let work = |oracle: &mut O| {
            let mut results = Vec::new();
            loop {
                let index = next.fetch_add(1, Ordering::Relaxed);
                let Some(word) = words.get(index) else { return results };
                let result = oracle.ask(word);
                if result.is_err() {
                    next.store(words.len(), Ordering::Relaxed);
                }
                results.push((index, result));
            }
        };
        let (first, others) = self.oracles.split_at_mut(1);
        let mut results = thread::scope(|scope| {
            // If the system has no thread to spare, the others do that share.
            let threads: Vec<_> = others
                .iter_mut()
                .take(words.len().saturating_sub(1))
                .filter_map(|oracle| thread::Builder::new().spawn_scoped(scope, || work(oracle)).ok())
                .collect();
            let mut results = work(&mut first[0]);
            for thread in threads {
                results.extend(thread.join().unwrap_or_else(|cause| panic::resume_unwind(cause)));
            }
            results
        });
        results.sort_unstable_by_key(|&(index, _)| index);
        results.into_iter().map(|(_, result)| result).collect()
    }

    fn width(&self) -> usize {
        self.oracles.len()
    }

    fn explain(&mut self, word: &[T]) -> Option<String> {
        self.oracles.iter_mut().find_map(|oracle| oracle.explain(word))
    }
}
