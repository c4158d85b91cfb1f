//! Earley's algorithm, with all the states that share an origin as one item, as by Aycock and Horspool.
//!
//! A round takes the origins from the latest to the earliest, since a completion only leads to earlier ones. Where a
//! long round comes to an agenda that an earlier round had, it copies the rest. That does the work of Leo's items.

use hashbrown::HashMap;

use super::crowd::Crowds;
use super::lookahead::Next;
use super::rounds;
use super::sets::{ClosureId, Set, Sets};
use crate::work;

/// A round looks for an earlier agenda only after this many origins, and only while its own has half as many entries.
const SHORT_ROUND: usize = 16;
/// Nor does it look while that has more entries than this.
const WIDEST_SHORTCUT: usize = 64;

/// The states with one origin that can go on at a position.
#[derive(Clone, Copy, Debug)]
pub(super) struct Item {
    pub(super) origin: u32,
    pub(super) closure: ClosureId,
}

impl Item {
    /// The item with this origin, among items that begin with the latest.
    #[inline]
    pub(super) fn find(items: &[Self], origin: u32) -> Option<&Self> {
        match items.len() {
            ..=SHORT_ROUND => items.iter().find(|item| item.origin == origin),
            _ => items.binary_search_by(|item| origin.cmp(&item.origin)).ok().map(|index| &items[index]),
        }
    }
}

#[derive(Clone, Copy, Debug)]
struct Column {
    /// Where its items end. They begin where those of the column before end, with the latest origin.
    end: usize,
    predicted: Set,
    started: Set,
    /// Whether some items of its round were dropped.
    is_thinned: bool,
}

/// The items of all positions so far.
#[derive(Clone, Debug, Default)]
pub(super) struct Columns {
    heads: Vec<Column>,
    items: Vec<Item>,
}

impl Columns {
    #[inline]
    pub(super) fn items(&self, position: usize) -> &[Item] {
        &self.items[position.checked_sub(1).map_or(0, |before| self.heads[before].end)..self.heads[position].end]
    }

    #[inline]
    pub(super) fn predicted(&self, position: usize) -> Set {
        self.heads[position].predicted
    }

    /// The items of the round that is under way.
    #[inline]
    pub(super) fn newest(&self) -> &[Item] {
        &self.items[self.heads.last().map_or(0, |last| last.end)..]
    }

    /// Asks about each of those in order.
    pub(super) fn retain_newest(&mut self, mut stays: impl FnMut() -> bool) {
        self.items.extract_if(self.items.len() - self.newest().len().., |_| !stays()).for_each(drop);
    }
}

/// Origins with the states that are yet to be followed, the earliest first.
type Agenda = Vec<(u32, Set)>;

#[derive(Clone, Debug)]
pub(super) struct Chart {
    pub(super) sets: Sets,
    /// The word, and then the end.
    pub(super) input: Vec<Next>,
    pub(super) columns: Columns,
    pub(super) crowds: Crowds,
    agenda: Agenda,
    /// All the items of the latest round, also those that cannot go on.
    steps: Vec<Item>,
    /// For an agenda, the position of a round that had it, and where the items begin that it led to.
    shortcuts: HashMap<(Next, Agenda), (usize, usize)>,
}

impl Chart {
    pub(super) fn new(sets: Sets) -> Self {
        let (input, columns, agenda, steps, shortcuts) = Default::default();
        Self { sets, input, columns, crowds: Crowds::new(), agenda, steps, shortcuts }
    }

    /// Parses the input, and fails with the length of its longest prefix that some word of the root has.
    ///
    /// `keep` is given the position and all the items of each short round.
    pub(super) fn run(&mut self, root: u32, mut keep: impl FnMut(usize, &[Item])) -> Result<(), usize> {
        self.sets.drop_if_large();
        self.columns.heads.clear();
        self.columns.items.clear();
        self.crowds.forget();
        if !self.shortcuts.is_empty() {
            self.shortcuts = HashMap::new();
        }
        let predicted = self.sets.predict(vec![root]);
        let started = self.sets.start(predicted, self.input[0]);
        self.columns.heads.push(Column { end: 0, predicted, started, is_thinned: false });
        let length = self.input.len() - 1;
        for position in 1..=length {
            if !self.begin_round(position) {
                return Err(position - 1);
            } else if position < length && self.round(position) && self.steps.len() <= rounds::SHORT {
                keep(position, &self.steps);
            }
        }
        if self.outlook(root, length, Next::END).0 { Ok(()) } else { Err(length) }
    }

    /// Whether the root can end at a position that was reached, and the states after the next symbol.
    pub(super) fn outlook(&mut self, root: u32, position: usize, next: Next) -> (bool, Set) {
        if position == 0 {
            let is_nullable = self.sets.automaton.root(root).empty_body.is_some();
            return (is_nullable, self.sets.start(self.columns.heads[0].predicted, next));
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

    /// Fills the agenda with the states after the symbol before this position. Says whether there are any.
    #[inline]
    pub(super) fn begin_round(&mut self, position: usize) -> bool {
        self.agenda.clear();
        for item in self.columns.items(position - 1).iter().rev() {
            let scanned = self.sets.closure(item.closure).scanned;
            if scanned != Set::EMPTY {
                self.agenda.push((item.origin, scanned));
            }
        }
        let started = self.columns.heads[position - 1].started;
        if started != Set::EMPTY {
            self.agenda.push((position as u32 - 1, started));
        }
        !self.agenda.is_empty()
    }

    /// Makes the column of a position. Says whether it took every step, and no shortcut.
    #[inline]
    fn round(&mut self, position: usize) -> bool {
        let (next, mut is_whole) = (self.input[position], true);
        self.steps.clear();
        while let Some(item) = self.step(0, next, |_, _| {}) {
            let closure = self.sets.closure(item.closure);
            if closure.waiting != Set::EMPTY || closure.scanned != Set::EMPTY {
                self.columns.items.push(item);
            }
            self.steps.push(item);
            let widest = (self.steps.len() / 2).min(WIDEST_SHORTCUT);
            if self.steps.len() >= SHORT_ROUND && (1..=widest).contains(&self.agenda.len()) {
                is_whole = !self.take_shortcut(position, next);
            }
        }
        let is_thinned = self.crowds.thin(position, &mut self.columns, &mut self.sets);
        let mut column =
            Column { end: self.columns.items.len(), predicted: Set::EMPTY, started: Set::EMPTY, is_thinned };
        for item in self.columns.newest() {
            let closure = *self.sets.closure(item.closure);
            column.predicted = self.sets.union(column.predicted, closure.predicted);
            column.started = self.sets.union(column.started, closure.started);
        }
        self.columns.heads.push(column);
        is_whole
    }

    /// Says whether there was one.
    #[cold]
    fn take_shortcut(&mut self, position: usize, next: Next) -> bool {
        let (Columns { heads, items }, key) = (&mut self.columns, (next, self.agenda.clone()));
        let shortcut = self.shortcuts.entry(key).or_insert((position, items.len()));
        let Some(earlier) = heads.get(shortcut.0).filter(|earlier| !earlier.is_thinned) else {
            *shortcut = (position, items.len());
            return false;
        };
        items.extend_from_within(shortcut.1..earlier.end);
        self.agenda.clear();
        true
    }

    /// Follows the latest origin of the agenda, unless it is before `floor`.
    ///
    /// `advanced` is told the origin and the waiting states of each item that its completions move on.
    #[inline]
    pub(super) fn step(&mut self, floor: u32, next: Next, mut advanced: impl FnMut(u32, Set)) -> Option<Item> {
        let (origin, states) = self.agenda.pop_if(|(origin, _)| *origin >= floor)?;
        let closure = self.sets.close(self.columns.predicted(origin as usize), states, next);
        let completed = self.sets.closure(closure).completed;
        work::count(1);
        if completed != Set::EMPTY {
            let mut place = self.agenda.len();
            for waiter in self.columns.items(origin as usize) {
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
