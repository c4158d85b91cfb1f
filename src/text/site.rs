//! Places in an accepted text at which other strings are tried.

use std::ops::Range;

use super::chars::{DIGITS, LOWER, UPPER, is_wordy, sibling};
use crate::learner::asker::{Asker, all, failing, filter};

/// The oracle, for texts.
pub(super) type Probe<'a> = Asker<'a, String>;

/// A text with a hole, or with two that take the same filler.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Site {
    pub(super) before: String,
    /// The text between the holes, if there are two.
    pub(super) between: Option<String>,
    pub(super) after: String,
}

impl Site {
    pub(super) fn at(text: &str, hole: Range<usize>) -> Self {
        Self { before: text[..hole.start].to_owned(), between: None, after: text[hole.end..].to_owned() }
    }

    pub(super) fn twice(text: &str, [first, second]: [Range<usize>; 2]) -> Self {
        Self { between: Some(text[first.end..second.start].to_owned()), ..Self::at(text, first.start..second.end) }
    }

    pub(super) fn fill(&self, filler: &str) -> String {
        match &self.between {
            Some(between) => [&self.before, filler, between, filler, &self.after].concat(),
            None => [&self.before, filler, &self.after].concat(),
        }
    }

    /// The same site, with the hole between `before` and `after`.
    pub(super) fn inside(&self, before: &str, after: &str) -> Self {
        let between = self.between.as_ref().map(|between| [after, between, before].concat());
        Self { before: [&self.before, before].concat(), between, after: [after, &self.after].concat() }
    }

    pub(super) async fn takes(&self, probe: &Probe<'_>, filler: &str) -> bool {
        probe.accepts(self.fill(filler)).await
    }

    /// Whether the site takes another word of this shape. One that the text has already may fail as a duplicate.
    pub(super) async fn takes_another(&self, probe: &Probe<'_>, word: &str) -> bool {
        let is_used = |other: &str| {
            [&self.before, &self.after].iter().any(|part| part.split(|mark| !is_wordy(mark)).any(|own| own == other))
        };
        let first = sibling(word);
        if self.takes(probe, &first).await {
            return true;
        }
        let stem = first.strip_suffix(is_wordy).filter(|_| is_used(&first));
        let kind = [DIGITS, LOWER, UPPER].into_iter().find(|kind| first.ends_with(|last| kind.contains(last)));
        let mut others = stem
            .zip(kind)
            .into_iter()
            .flat_map(|(stem, kind)| kind.chars().rev().map(move |last| format!("{stem}{last}")));
        match others.find(|other| other != word && !is_used(other)) {
            Some(fresh) => self.takes(probe, &fresh).await,
            None => false,
        }
    }

    /// For each filler, whether the site takes it.
    pub(super) async fn verdicts<const N: usize>(&self, probe: &Probe<'_>, fillers: [&str; N]) -> [bool; N] {
        let verdicts = all(fillers.map(|filler| self.takes(probe, filler))).await;
        std::array::from_fn(|index| verdicts[index])
    }

    /// The items whose fillers the site takes, at one query each.
    pub(super) async fn filter<T>(
        &self,
        probe: &Probe<'_>,
        items: impl IntoIterator<Item = T>,
        filler: impl Fn(&T) -> String,
    ) -> Vec<T> {
        filter(items, async |item| self.takes(probe, &filler(item)).await).await
    }

    /// The items that the site takes, at one query for a group that passes as a whole.
    pub(super) async fn sift<T: Clone + PartialEq>(
        &self,
        probe: &Probe<'_>,
        groups: Vec<Vec<T>>,
        filler: impl Fn(&[T]) -> String,
    ) -> Vec<T> {
        let failed = failing(groups.clone(), async |group| self.takes(probe, &filler(group)).await).await;
        groups.into_iter().flatten().filter(|item| !failed.contains(item)).collect()
    }
}

/// What stands just before and after a place, for the log.
pub(super) fn excerpt(text: &str, at: usize) -> [&str; 2] {
    const SHOWN: usize = 30;
    let (before, after) = text.split_at(at);
    let start = before.char_indices().nth_back(SHOWN).map_or(0, |(start, _)| start);
    [&before[start..], &after[..after.char_indices().nth(SHOWN).map_or(after.len(), |(end, _)| end)]]
}

/// A change to a text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Edit {
    pub(super) span: Range<usize>,
    pub(super) text: String,
}

impl Edit {
    pub(super) fn new(span: Range<usize>, text: impl Into<String>) -> Self {
        Self { span, text: text.into() }
    }

    pub(super) fn applied_to(&self, text: &str) -> String {
        edited(text, [self])
    }
}

/// The text with the edits, in any order. One that overlaps an earlier one is left out.
pub(super) fn edited<'e>(text: &str, edits: impl IntoIterator<Item = &'e Edit>) -> String {
    let mut edits: Vec<_> = edits.into_iter().collect();
    edits.sort_by_key(|edit| (edit.span.start, edit.span.end));
    let (mut result, mut at) = (String::with_capacity(text.len()), 0);
    for edit in edits {
        if let Some(kept) = text.get(at..edit.span.start) {
            result.extend([kept, &edit.text]);
            at = edit.span.end;
        }
    }
    result + &text[at..]
}
