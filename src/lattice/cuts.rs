//! The ways to cut an example into a string and a context.

use super::inquiry::Inquiry;
use super::words::Letter;
use crate::Result;

/// Refuses an example whose substrings alone are too many to spell out.
pub(crate) fn check_length(length: usize, inquiry: &Inquiry<'_>) -> Result<()> {
    let letters = length.saturating_mul(length + 1).saturating_mul(length + 2) / 6;
    inquiry.check_size("number of symbols in the substrings of an example", letters)
}

/// `Sub(w)`, with repeats and the shortest first.
pub(crate) fn substrings(word: &[Letter]) -> impl Iterator<Item = &[Letter]> {
    std::iter::once(&word[..0]).chain((1..=word.len()).flat_map(|length| word.windows(length)))
}

/// `Con(w)`, the shortest first.
pub(crate) fn surroundings(word: &[Letter]) -> impl Iterator<Item = (&[Letter], &[Letter])> {
    (0..=word.len())
        .flat_map(move |total| (0..=total).map(move |left| (&word[..left], &word[word.len() + left - total..])))
}
