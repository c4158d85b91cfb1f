//! Where examples come from.

use crate::Result;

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
