//! What each state can do, given the next symbol. The tables are filled as the input asks for them.

use std::ops::Range;

use fixedbitset::FixedBitSet;

use super::automaton::Automaton;
use crate::grammar::flat::Atom;

/// The tables are dropped when they hold this many entries, so that a large alphabet cannot fill the memory.
const MOST_ENTRIES: usize = 1 << 24;

/// Codes below this are looked up directly.
const SMALL_CODES: u32 = 256;

/// What comes next in the input.
#[derive(Clone, Copy, Debug)]
pub(super) enum Next {
    Code(u32),
    End,
    /// Any symbol or the end, to learn what was expected.
    Anything,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Action {
    /// Read the next symbol and go to this state.
    Scan(u32),
    /// Derive a word that is not empty from `root`, and then go to the state.
    Call { root: u32, then: u32 },
    /// Step over a nonterminal that derives the empty word, to this state.
    Skip(u32),
    /// A rule ends here.
    Complete,
}

/// The tables for all symbols. Symbols that no range tells apart share one.
#[derive(Clone, Debug)]
pub(super) struct Lookahead {
    /// The codes at which a range begins or has ended.
    borders: Vec<u32>,
    small: Vec<u32>,
    tables: Vec<Option<Box<Table>>>,
    entries: usize,
}

impl Lookahead {
    pub(super) fn new(automaton: &Automaton) -> Self {
        let mut borders: Vec<u32> =
            automaton.terminals.iter().flatten().flat_map(|&(first, last)| [first, last + 1]).collect();
        borders.sort_unstable();
        borders.dedup();
        let small = (0..SMALL_CODES).map(|code| borders.partition_point(|&border| border <= code) as u32).collect();
        Self { tables: vec![None; borders.len() + 3], borders, small, entries: 0 }
    }

    pub(super) fn table(&mut self, automaton: &Automaton, next: Next) -> &mut Table {
        let index = match next {
            Next::Code(code) if code < SMALL_CODES => self.small[code as usize] as usize,
            Next::Code(code) => self.borders.partition_point(|&border| border <= code),
            Next::End => self.borders.len() + 1,
            Next::Anything => self.borders.len() + 2,
        };
        if self.tables[index].is_none() {
            if self.entries > MOST_ENTRIES {
                self.tables.fill(None);
                self.entries = 0;
            }
            self.entries += automaton.states.len();
        }
        self.tables[index].get_or_insert_with(|| Box::new(Table::new(automaton, next)))
    }
}

/// The table for one next symbol.
#[derive(Clone, Debug)]
pub(super) struct Table {
    /// The terminals that match the symbol.
    matching: FixedBitSet,
    /// The states that can begin with it.
    beginning: FixedBitSet,
    /// The roots that it can follow.
    followed: FixedBitSet,
    /// For each state, its range of `actions`, or zeros if that is not yet known.
    ranges: Vec<(u32, u32)>,
    actions: Vec<Action>,
}

impl Table {
    fn new(automaton: &Automaton, next: Next) -> Self {
        let mut matching = FixedBitSet::with_capacity(automaton.terminals.len());
        matching.extend((0..automaton.terminals.len()).filter(|&terminal| match next {
            Next::Code(code) => automaton.terminals[terminal].iter().any(|range| (range.0..=range.1).contains(&code)),
            Next::End => false,
            Next::Anything => true,
        }));
        let scanners = matching.ones().flat_map(|terminal| &automaton.scanners[terminal as u32]);
        let beginning = automaton.same_beginning.reach(scanners.copied());
        let followed = match next {
            Next::Code(_) => automaton.endings.reach(beginning.ones().filter_map(|state| automaton.preceding[state])),
            Next::End | Next::Anything => automaton.endings.reach(0..automaton.nonterminals.len() as u32),
        };
        // The first action is a filler, so that no known range is all zeros.
        Self {
            matching,
            beginning,
            followed,
            ranges: vec![(0, 0); automaton.states.len()],
            actions: vec![Action::Complete],
        }
    }

    /// Whether a parse in this state can go on.
    #[inline]
    pub(super) fn is_viable(&self, automaton: &Automaton, state: u32) -> bool {
        let state = state as usize;
        self.beginning[state] || automaton.may_end[state] && self.followed[automaton.states[state].root as usize]
    }

    /// The indices of the state's actions.
    #[inline]
    pub(super) fn actions(&mut self, automaton: &Automaton, state: u32) -> Range<u32> {
        if self.ranges[state as usize].1 == 0 {
            self.fill(automaton, state);
        }
        let (start, end) = self.ranges[state as usize];
        start..end
    }

    #[inline]
    pub(super) fn action(&self, index: u32) -> Action {
        self.actions[index as usize]
    }

    #[cold]
    fn fill(&mut self, automaton: &Automaton, state: u32) {
        let start = self.actions.len() as u32;
        for &(atom, then) in &automaton.edges[state] {
            match atom {
                Atom::Terminal(terminal) if self.matching[terminal as usize] => self.actions.push(Action::Scan(then)),
                Atom::Terminal(_) => {}
                Atom::Nonterminal(root) => {
                    if self.beginning[root as usize] {
                        self.actions.push(Action::Call { root, then });
                    }
                    if automaton.empty_bodies[root as usize].is_some() && self.is_viable(automaton, then) {
                        self.actions.push(Action::Skip(then));
                    }
                }
            }
        }
        let place = automaton.states[state as usize];
        if place.body.is_some() && self.followed[place.root as usize] {
            self.actions.push(Action::Complete);
        }
        self.ranges[state as usize] = (start, self.actions.len() as u32);
    }
}
