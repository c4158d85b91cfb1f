//! What the examples show without a query: their constituents, and the places in which those stand.
//!
//! What stands alone between brackets is a constituent.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use hashbrown::{HashMap, HashSet};

use super::level::{Corpus, Level};
use crate::learner::Token;
use crate::learner::asker::pause;
use crate::learner::automaton::engine::Hints;
use crate::learner::automaton::nesting::{Mark, Marked};

/// The most items of a constituent, and the most constituents.
const LONGEST: usize = 8;
const MOST: usize = 1000;

pub(super) struct Constituent<'c> {
    pub(super) items: &'c [Marked],
    /// Its shortest text.
    pub(super) text: &'c [Token],
}

/// The opener of a level, and the items on both sides of a span.
pub(super) type Place = [Option<Marked>; 3];

/// For each constituent that a place has, the first example that shows it there.
pub(super) type Usage<'c> = BTreeMap<usize, (&'c Level, Range<usize>)>;

/// Where constituents are taken from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Source {
    /// All that stands in a pair of brackets.
    Levels,
    /// That, and what follows a terminator up to the next.
    Lines,
}

/// The short constituents that are no lists, those of the most examples first.
pub(super) fn constituents<'c>(corpus: &'c Corpus<'_>, hints: &Hints, source: Source) -> Vec<Constituent<'c>> {
    let (mut found, mut ids, mut seen) = (Vec::<(usize, Constituent)>::new(), HashMap::new(), HashSet::new());
    let ends_line = |item: Marked| source == Source::Lines && hints.terminators.contains(&item.token());
    let spans = corpus.levels.iter().flat_map(|level| {
        let joints = Vec::from_iter((1..=level.items.len()).filter(|&at| ends_line(level.items[at - 1])));
        let lines = Vec::from_iter(joints.windows(2).map(|pair| pair[0]..pair[1]).filter(|span| span.len() > 1));
        lines.into_iter().chain(std::iter::once(0..level.items.len())).map(move |span| (level, span))
    });
    for (level, span) in spans.filter(|(_, span)| (1..=LONGEST).contains(&span.len())) {
        let (items, text) = (&level.items[span.clone()], corpus.text(level, span));
        let is_list =
            items[..items.len() - 1].iter().any(|&item| hints.separators.contains(&item.token()) || ends_line(item));
        if !is_list && seen.insert((level.example, items)) {
            let id = *ids.entry(items).or_insert_with(|| {
                found.push((0, Constituent { items, text }));
                found.len() - 1
            });
            found[id].0 += 1;
            found[id].1.text = std::cmp::min_by_key(found[id].1.text, text, |text| text.len());
        }
    }
    found.sort_by_key(|(count, _)| Reverse(*count));
    found.into_iter().take(MOST).map(|(_, constituent)| constituent).collect()
}

/// The commonest tokens that are no brackets, the rarest first.
pub(super) fn nonsense(corpus: &Corpus<'_>, touch: Option<Token>) -> Vec<Token> {
    let mut counts = BTreeMap::<_, usize>::new();
    let plain = corpus.levels.iter().flat_map(|level| &level.items).filter(|item| item.mark() == Mark::Plain);
    plain
        .map(|item| item.token())
        .filter(|&token| Some(token) != touch)
        .for_each(|token| *counts.entry(token).or_default() += 1);
    let mut tokens = Vec::from_iter(counts.keys().copied());
    tokens.sort_by_key(|token| counts[token]);
    tokens.split_off(tokens.len().saturating_sub(2 * LONGEST))
}

/// The constituents that stand in each place.
pub(super) async fn usages<'c>(corpus: &'c Corpus<'_>, constituents: &[Constituent<'c>]) -> Vec<(Place, Usage<'c>)> {
    let mut ids: HashMap<_, _> =
        constituents.iter().enumerate().map(|(id, constituent)| (constituent.items, Some(id))).collect();
    for Constituent { items, .. } in constituents {
        (1..items.len()).for_each(|length| drop(ids.try_insert(&items[..length], None)));
    }
    let (mut usages, mut seen) = (BTreeMap::<Place, Usage>::new(), HashSet::new());
    for levels in corpus.levels.chunks(1024) {
        pause().await;
        for level in levels.iter().filter(|level| seen.insert((level.opener, &level.items))) {
            for start in 0..level.items.len() {
                let ends =
                    (start + 1..=level.items.len()).map_while(|end| Some((end, ids.get(&level.items[start..end])?)));
                for (end, id) in ends.filter_map(|(end, id)| Some((end, (*id)?))) {
                    let usage =
                        usages.entry([level.opener, level.item(start.wrapping_sub(1)), level.item(end)]).or_default();
                    usage.entry(id).or_insert((level, start..end));
                }
            }
        }
    }
    usages.into_iter().collect()
}
