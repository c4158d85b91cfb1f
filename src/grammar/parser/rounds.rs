//! What the rounds of a chart did, which a tree needs to know. The chart itself keeps only the items that can go on.

use std::ops::Range;

use super::chart::{Chart, Item};
use super::sets::{ClosureId, Set};
use crate::work;

/// A round with no more items is searched from end to end. It is kept when the chart is made, and others are replayed.
pub(super) const SHORT: usize = 32;
/// A long round gets an index if its completions move on no more items than this each. That bounds its memory.
const LINKS_PER_ITEM: usize = 4;

/// At some position, a completion that has moved on the waiting states of an item.
#[derive(Clone, Copy, Debug)]
struct Link {
    /// The origin of the item.
    origin: u32,
    waiting: Set,
    completion: Item,
}

/// The round at one position, down to the origin `floor`.
#[derive(Clone, Debug)]
struct Round {
    items: Range<usize>,
    /// The index of its links, if it has any.
    index: Option<u32>,
    floor: u32,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Rounds {
    rounds: Vec<Round>,
    /// Within a round, the latest origin comes first.
    items: Vec<Item>,
    /// Each is sorted by origin.
    indices: Vec<Box<[Link]>>,
}

impl Rounds {
    /// Forgets all, for an input with so many positions.
    pub(super) fn reset(&mut self, positions: usize) {
        self.rounds.clear();
        self.rounds.resize(positions, Round { items: 0..0, index: None, floor: u32::MAX });
        self.items.clear();
        self.indices.clear();
    }

    #[cfg(test)]
    pub(super) fn size(&self) -> usize {
        self.items.len() + self.indices.iter().map(|links| links.len()).sum::<usize>()
    }

    /// Keeps a whole round.
    #[inline]
    pub(super) fn keep(&mut self, position: usize, items: &[Item]) {
        self.rounds[position] =
            Round { items: self.items.len()..self.items.len() + items.len(), index: None, floor: 0 };
        self.items.extend_from_slice(items);
    }

    /// The closure of an origin at a position, with its details ready.
    #[inline]
    pub(super) fn closure(&mut self, chart: &mut Chart, position: u32, origin: u32) -> Option<ClosureId> {
        if self.rounds[position as usize].floor > origin {
            self.replay(chart, position as usize, origin);
        }
        let closure = Item::find(&self.items[self.rounds[position as usize].items.clone()], origin)?.closure;
        chart.sets.prepare_details(closure);
        Some(closure)
    }

    /// Gives each position inside the span at which `state`, with the span's start as its origin, has waited for a
    /// phrase of `callee` that ends with the span. The [`closure`](Self::closure) of the span must have been asked for.
    #[inline]
    pub(super) fn splits(&self, chart: &Chart, span: Range<u32>, state: u32, callee: u32, mut found: impl FnMut(u32)) {
        let (round, sets) = (&self.rounds[span.end as usize], &chart.sets);
        let completes = |item: &Item| {
            work::count(1);
            sets.has(sets.closure(item.closure).completed, callee)
        };
        if let Some(links) = round.index.map(|index| &self.indices[index as usize]) {
            let own = links[links.partition_point(|link| link.origin < span.start)..].iter();
            own.take_while(|link| link.origin == span.start)
                .filter(|link| completes(&link.completion) && sets.has(link.waiting, state))
                .for_each(|link| found(link.completion.origin));
            return;
        }
        for item in self.items[round.items.clone()].iter().take_while(|item| item.origin > span.start) {
            if completes(item)
                && let Some(waiter) = Item::find(chart.columns.items(item.origin as usize), span.start)
                && sets.has(sets.closure(waiter.closure).waiting, state)
            {
                found(item.origin);
            }
        }
    }

    /// Outer phrases are asked about first, so a round is replayed once, and no further than the tree needs.
    fn replay(&mut self, chart: &mut Chart, position: usize, floor: u32) {
        let (first, next) = (self.items.len(), chart.input[position]);
        let (mut advanced, mut links) = (Vec::new(), Some(Vec::new()));
        chart.begin_round(position);
        while let Some(completion) = chart.step(floor, next, |origin, waiting| advanced.push((origin, waiting))) {
            self.items.push(completion);
            let most = LINKS_PER_ITEM * (self.items.len() - first + SHORT);
            let own = advanced.drain(..).filter(|&(origin, _)| origin >= floor);
            if let Some(links) = &mut links {
                links.extend(own.map(|(origin, waiting)| Link { origin, waiting, completion }));
            }
            links.take_if(|links| links.len() > most);
        }
        let index = links.filter(|_| self.items.len() - first > SHORT).map(|mut links| {
            links.sort_unstable_by_key(|link| link.origin);
            self.indices.push(links.into());
            self.indices.len() as u32 - 1
        });
        self.rounds[position] = Round { items: first..self.items.len(), index, floor };
    }
}
