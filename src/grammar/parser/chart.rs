//! Earley's algorithm, with all the states that share an origin as one item, as by Aycock and Horspool.
//!
//! A round takes the origins from the latest to the earliest, since a completion only leads to earlier ones. Where a
//! long round comes to an agenda that an earlier round had, it copies the rest. That does the work of Leo's items.

use hashbrown::HashMap;

use super::lookahead::Next;
use super::sets::{ClosureId, Set, Sets};
use crate::work;

/// A round looks for an earlier agenda only after this many origins, and only while its own has no more entries.
const SHORT_ROUND: usize = 8;

/// The states with one origin that can go on at a position.
#[derive(Clone, Copy, Debug)]
pub(super) struct Item {
    pub(super) origin: u32,
    pub(super) closure: ClosureId,
}

#[derive(Clone, Copy, Debug)]
struct Column {
    /// Where its items end. They begin where those of the column before end, with the latest origin.
    end: usize,
    predicted: Set,
    started: Set,
}

/// Origins with the states that are yet to be followed, the earliest first.
type Agenda = Vec<(u32, Set)>;

#[derive(Clone, Debug)]
pub(super) struct Chart {
    pub(super) sets: Sets,
    /// The word, and then the end.
    pub(super) input: Vec<Next>,
    columns: Vec<Column>,
    items: Vec<Item>,
    agenda: Agenda,
    /// For an agenda, the position of a round that had it, and where the items begin that it led to.
    shortcuts: HashMap<(Next, Agenda), (usize, usize)>,
}

impl Chart {
    pub(super) fn new(sets: Sets) -> Self {
        let (input, columns, items, agenda, shortcuts) = Default::default();
        Self { sets, input, columns, items, agenda, shortcuts }
    }

    /// Parses the input, and fails with the length of its longest prefix that some word of the root has.
    pub(super) fn run(&mut self, root: u32) -> Result<(), usize> {
        self.sets.drop_if_large();
        self.columns.clear();
        self.items.clear();
        if !self.shortcuts.is_empty() {
            self.shortcuts = HashMap::new();
        }
        let predicted = self.sets.predict(vec![root]);
        self.columns.push(Column { end: 0, predicted, started: self.sets.start(predicted, self.input[0]) });
        let length = self.input.len() - 1;
        for position in 1..=length {
            if !self.begin_round(position) {
                return Err(position - 1);
            } else if position < length {
                self.round(position);
            }
        }
        if self.outlook(root, length, Next::END).0 { Ok(()) } else { Err(length) }
    }

    /// Whether the root can end at a position that was reached, and the states after the next symbol.
    pub(super) fn outlook(&mut self, root: u32, position: usize, next: Next) -> (bool, Set) {
        if position == 0 {
            let is_nullable = self.sets.automaton.root(root).empty_body.is_some();
            return (is_nullable, self.sets.start(self.columns[0].predicted, next));
        }
        self.begin_round(position);
        let (mut ends, mut states) = (false, Set::EMPTY);
        while let Some(Item { origin, closure }) = self.step(0, next, |_, _| {}) {
            let closure = *self.sets.closure(closure);
            ends |= origin == 0 && self.sets.has(closure.completed, root);
            states = [closure.scanned, closure.started].into_iter().fold(states, |all, set| self.sets.union(all, set));
        }
        (ends, states)
    }

    #[inline]
    fn items_of(&self, position: usize) -> std::ops::Range<usize> {
        position.checked_sub(1).map_or(0, |before| self.columns[before].end)..self.columns[position].end
    }

    /// Fills the agenda with the states after the symbol before this position. Says whether there are any.
    #[inline]
    pub(super) fn begin_round(&mut self, position: usize) -> bool {
        self.agenda.clear();
        for item in self.items[self.items_of(position - 1)].iter().rev() {
            let scanned = self.sets.closure(item.closure).scanned;
            if scanned != Set::EMPTY {
                self.agenda.push((item.origin, scanned));
            }
        }
        let started = self.columns[position - 1].started;
        if started != Set::EMPTY {
            self.agenda.push((position as u32 - 1, started));
        }
        !self.agenda.is_empty()
    }

    #[inline]
    fn round(&mut self, position: usize) {
        let (next, first, mut steps) = (self.input[position], self.items.len(), 0);
        while let Some(item) = self.step(0, next, |_, _| {}) {
            let closure = self.sets.closure(item.closure);
            if closure.waiting != Set::EMPTY || closure.scanned != Set::EMPTY {
                self.items.push(item);
            }
            steps += 1;
            if steps >= SHORT_ROUND && (1..=SHORT_ROUND).contains(&self.agenda.len()) {
                self.take_shortcut(position, next);
            }
        }
        let mut column = Column { end: self.items.len(), predicted: Set::EMPTY, started: Set::EMPTY };
        for item in &self.items[first..] {
            let closure = *self.sets.closure(item.closure);
            column.predicted = self.sets.union(column.predicted, closure.predicted);
            column.started = self.sets.union(column.started, closure.started);
        }
        self.columns.push(column);
    }

    #[cold]
    fn take_shortcut(&mut self, position: usize, next: Next) {
        let (earlier, start) =
            *self.shortcuts.entry((next, self.agenda.clone())).or_insert((position, self.items.len()));
        if earlier < position {
            self.items.extend_from_within(start..self.columns[earlier].end);
            self.agenda.clear();
        }
    }

    /// Follows the latest origin of the agenda, unless it is before `floor`.
    ///
    /// `advanced` is told the origin and the waiting states of each item that its completions move on.
    #[inline]
    pub(super) fn step(&mut self, floor: u32, next: Next, mut advanced: impl FnMut(u32, Set)) -> Option<Item> {
        let (origin, states) = self.agenda.pop_if(|(origin, _)| *origin >= floor)?;
        let closure = self.sets.close(self.columns[origin as usize].predicted, states, next);
        let completed = self.sets.closure(closure).completed;
        work::count(1);
        if completed != Set::EMPTY {
            let mut place = self.agenda.len();
            for waiter in &self.items[self.items_of(origin as usize)] {
                work::count(1);
                let waiting = self.sets.closure(waiter.closure).waiting;
                let states = if waiting == Set::EMPTY { waiting } else { self.sets.advance(waiting, completed) };
                if states == Set::EMPTY {
                    continue;
                }
                advanced(waiter.origin, waiting);
                if place > 0 && self.agenda[place - 1].0 > waiter.origin {
                    place = self.agenda[..place].partition_point(|&(origin, _)| origin <= waiter.origin);
                }
                match place.checked_sub(1).filter(|&known| self.agenda[known].0 == waiter.origin) {
                    Some(known) => {
                        self.agenda[known].1 = self.sets.union(self.agenda[known].1, states);
                        place = known;
                    }
                    None => self.agenda.insert(place, (waiter.origin, states)),
                }
            }
        }
        Some(Item { origin, closure })
    }
}
