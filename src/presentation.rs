//! Where examples come from.

use std::iter::Cycle;
use std::vec::IntoIter;

use crate::grammar::{Sampler, Words};
use crate::{Grammar, Result, Symbol};

/// A source of examples: words of the language, in an order, perhaps with repeats and perhaps without end.
///
/// Any iterator over words is one.
pub trait Presentation<T> {
    /// The next example, or `None` at the end.
    ///
    /// # Errors
    /// [`Error::Presentation`](crate::Error::Presentation) if the source fails.
    fn next_example(&mut self) -> Result<Option<Vec<T>>>;
}

impl<T, I: Iterator<Item = Vec<T>>> Presentation<T> for I {
    fn next_example(&mut self) -> Result<Option<Vec<T>>> {
        Ok(self.next())
    }
}

/// These examples, once each and in order.
///
/// ```
/// let examples = cfglearn::presentation::list(["ab", "aabb"].map(str::chars));
/// assert_eq!(examples.last(), Some(vec!['a', 'a', 'b', 'b']));
/// ```
pub fn list<T>(examples: impl IntoIterator<Item = impl IntoIterator<Item = T>>) -> IntoIter<Vec<T>> {
    examples.into_iter().map(Vec::from_iter).collect::<Vec<_>>().into_iter()
}

/// These examples over and over, as the papers present a finite language. A run ends at its limit of examples.
pub fn repeating<T: Clone>(examples: impl IntoIterator<Item = impl IntoIterator<Item = T>>) -> Cycle<IntoIter<Vec<T>>> {
    list(examples).cycle()
}

/// Every word of the grammar once, in shortlex order: see [`Grammar::words`].
pub fn shortlex<T: Symbol>(grammar: &Grammar<T>) -> Words<T> {
    grammar.words()
}

/// Random words of the grammar, without end: see [`Sampler`].
pub fn sampled<T: Symbol>(grammar: &Grammar<T>, seed: u64) -> Sampler<T> {
    grammar.sampler(seed)
}
