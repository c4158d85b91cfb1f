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

/// The short contents of levels that are no lists, those of the most examples first.
pub(super) fn constituents<'c>(corpus: &'c Corpus<'_>, separators: &[Token]) -> Vec<Constituent<'c>> {
    let (mut found, mut ids, mut seen) = (Vec::<(usize, Constituent)>::new(), HashMap::new(), HashSet::new());
    for level in corpus.levels.iter().filter(|level| (1..=LONGEST).contains(&level.items.len())) {
        let (items, text) = (&level.items[..], corpus.text(level, 0..level.items.len()));
        let is_list = items[..items.len() - 1].iter().any(|item| separators.contains(&item.token()));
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
