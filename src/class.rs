//! Sets of characters as ranges.

use std::ops::RangeInclusive;

use crate::Symbol;
use crate::symbol::{as_char, from_char};

/// A set of symbols that fills one place in a rule, such as `[0-9a-f]`. Only classes of `char` can be made.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Class<T> {
    /// Sorted, with a gap between neighbours.
    ranges: Vec<(T, T)>,
}

impl Class<char> {
    /// The union of the ranges.
    pub fn new(ranges: impl IntoIterator<Item = RangeInclusive<char>>) -> Self {
        let mut sorted: Vec<_> =
            ranges.into_iter().filter(|range| !range.is_empty()).map(RangeInclusive::into_inner).collect();
        sorted.sort_unstable();
        let mut ranges: Vec<(char, char)> = Vec::new();
        for (first, last) in sorted {
            match ranges.last_mut() {
                Some((_, end)) if (*end..first).nth(1).is_none() => *end = last.max(*end),
                _ => ranges.push((first, last)),
            }
        }
        Self { ranges }
    }

    /// The characters that are not in the class.
    #[must_use]
    pub fn complement(&self) -> Self {
        let mut gaps = Vec::new();
        let mut next = Some('\0');
        for &(first, last) in &self.ranges {
            gaps.extend(next.and_then(|next| Some(next..=(next..first).next_back()?)));
            next = (last..=char::MAX).nth(1);
        }
        gaps.extend(next.map(|next| next..=char::MAX));
        Self::new(gaps)
    }

    pub(crate) fn with(&self, other: impl Into<Self>) -> Self {
        Self::new(self.characters().chain(other.into().characters()))
    }

    pub(crate) fn without(&self, other: impl Into<Self>) -> Self {
        self.complement().with(other).complement()
    }

    pub(crate) fn within(&self, other: impl Into<Self>) -> Self {
        self.without(other.into().complement())
    }

    pub(crate) fn has(&self, character: char) -> bool {
        self.contains(&character)
    }
}

impl Default for Class<char> {
    fn default() -> Self {
        Self::new([])
    }
}

impl From<char> for Class<char> {
    fn from(character: char) -> Self {
        Self::new([character..=character])
    }
}

impl From<RangeInclusive<char>> for Class<char> {
    fn from(range: RangeInclusive<char>) -> Self {
        Self::new([range])
    }
}

/// The characters of the text.
impl From<&str> for Class<char> {
    fn from(characters: &str) -> Self {
        characters.chars().collect()
    }
}

impl From<&Self> for Class<char> {
    fn from(class: &Self) -> Self {
        class.clone()
    }
}

impl<C: Into<Class<char>>> FromIterator<C> for Class<char> {
    fn from_iter<I: IntoIterator<Item = C>>(parts: I) -> Self {
        Self::new(parts.into_iter().flat_map(|part| part.into().ranges).map(|(first, last)| first..=last))
    }
}

impl<T: Symbol> Class<T> {
    pub(crate) fn from_sorted(ranges: Vec<(T, T)>) -> Self {
        Self { ranges }
    }

    /// The first and last symbol of each range, in order.
    pub fn ranges(&self) -> &[(T, T)] {
        &self.ranges
    }

    /// Whether the symbol is in the class.
    pub fn contains(&self, symbol: &T) -> bool {
        let index = self.ranges.partition_point(|(_, last)| last < symbol);
        self.ranges.get(index).is_some_and(|(first, _)| first <= symbol)
    }

    /// The number of symbols.
    pub fn len(&self) -> usize {
        self.characters().map(Iterator::count).sum()
    }

    /// Whether the class has no symbol.
    pub fn is_empty(&self) -> bool {
        self.ranges.is_empty()
    }

    /// The symbol at this place in ascending order.
    pub fn get(&self, mut index: usize) -> Option<T> {
        for mut range in self.characters() {
            let count = range.clone().count();
            if let Some(found) = range.nth(index) {
                return from_char(found);
            }
            index -= count;
        }
        None
    }

    /// The symbols, in ascending order.
    pub fn iter(&self) -> impl Iterator<Item = T> {
        self.characters().flatten().filter_map(from_char)
    }

    pub(crate) fn as_chars(&self) -> Class<char> {
        Class::new(self.characters())
    }

    fn characters(&self) -> impl Iterator<Item = RangeInclusive<char>> {
        self.ranges.iter().filter_map(|(first, last)| Some(as_char(first)?..=as_char(last)?))
    }
}
