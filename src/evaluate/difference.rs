//! The shortest words on which two grammars disagree.

use std::fmt;

use crate::symbol::show_briefly;
use crate::{Grammar, Symbol};

/// How many words of each grammar are tried. Large alphabets reach this long before the length bound.
const MOST_WORDS: usize = 100_000;

/// What [`difference`] found. Finding nothing does not prove two languages equal.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Difference<T> {
    /// The first word in shortlex order that only the hypothesis derives.
    pub extra: Option<Vec<T>>,
    /// The first word in shortlex order that only the target derives.
    pub missing: Option<Vec<T>>,
    /// A side on which nothing was found has no wrong word of this length or less. It is the bound that was asked
    /// for, unless there were too many words to reach that.
    pub checked_length: usize,
}

impl<T> Difference<T> {
    /// Whether a wrong word was found on either side.
    pub fn is_found(&self) -> bool {
        self.extra.is_some() || self.missing.is_some()
    }
}

impl<T: Symbol> fmt::Display for Difference<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [extra, missing] = [&self.extra, &self.missing].map(|word| word.as_deref().map(show_briefly));
        f.write_str(&verdict(extra.as_deref(), missing.as_deref(), self.checked_length))
    }
}

pub(super) fn verdict(extra: Option<&str>, missing: Option<&str>, checked_length: usize) -> String {
    match (extra, missing) {
        (None, None) => format!("no difference found up to length {checked_length}"),
        (Some(extra), None) => format!("extra {extra}"),
        (None, Some(missing)) => format!("missing {missing}"),
        (Some(extra), Some(missing)) => format!("extra {extra}, missing {missing}"),
    }
}

/// Compares two grammars on the words of at most `max_length` symbols, and on at most 100,000 words of each.
///
/// ```
/// use cfglearn::Grammar;
/// use cfglearn::evaluate::{difference, languages};
///
/// let nested = Grammar::from_bnf(r#"S ::= "" | "a" S "b""#)?;
/// let found = difference(&nested, languages::dyck().grammar(), 10);
/// assert_eq!(found.to_string(), r#"missing "abab""#);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Complexity
/// One parse for each word tried.
pub fn difference<T: Symbol>(hypothesis: &Grammar<T>, target: &Grammar<T>, max_length: usize) -> Difference<T> {
    let mut checked_length = max_length;
    let mut first_only_in = |grammar: &Grammar<T>, other: &Grammar<T>| {
        let mut parser = other.parser();
        for (index, word) in grammar.words_up_to(max_length).enumerate() {
            if index == MOST_WORDS {
                checked_length = checked_length.min(word.len() - 1);
                break;
            }
            if !parser.accepts(&word) {
                return Some(word);
            }
        }
        None
    };
    let (extra, missing) = (first_only_in(hypothesis, target), first_only_in(target, hypothesis));
    Difference { extra, missing, checked_length }
}
