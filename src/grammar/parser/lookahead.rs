//! Which states can go on, given the next symbol. The tables are filled as the input asks for them.

use fixedbitset::FixedBitSet;

use super::automaton::Automaton;
use crate::grammar::flat::Atom;
use crate::symbol::Interner;

/// Numbers what comes next in the input. Symbols that match the same terminals share a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Next(u32);

impl Next {
    pub(super) const END: Self = Self(0);
    /// Any symbol or the end, to learn what was expected.
    pub(super) const ANYTHING: Self = Self(1);
    const FIRST_SYMBOL: u32 = 2;
}

#[derive(Clone, Debug, Default)]
pub(super) struct Lookahead {
    /// The terminals that each symbol matches.
    matches: Interner<Vec<u32>>,
    tables: Vec<Option<Table>>,
}

impl Lookahead {
    /// The number of a symbol that has all these codes at once.
    pub(super) fn next(&mut self, automaton: &Automaton, codes: &[u32]) -> Next {
        let matches = |&terminal: &u32| {
            let mut ranges = automaton.terminals[terminal as usize].iter();
            ranges.any(|&(first, last)| codes.iter().any(|code| (first..=last).contains(code)))
        };
        Next(Next::FIRST_SYMBOL + self.matches.intern(&(0..automaton.terminals.len() as u32).filter(matches).collect()))
    }

    pub(super) fn table(&mut self, automaton: &Automaton, next: Next) -> &Table {
        self.tables.resize(self.tables.len().max(next.0 as usize + 1), None);
        self.tables[next.0 as usize].get_or_insert_with(|| {
            let mut matching = FixedBitSet::with_capacity(automaton.terminals.len());
            match next {
                Next::END => {}
                Next::ANYTHING => matching.insert_range(..),
                Next(symbol) => {
                    let terminals = &self.matches.values()[(symbol - Next::FIRST_SYMBOL) as usize];
                    matching.extend(terminals.iter().map(|&terminal| terminal as usize));
                }
            }
            Table::new(automaton, matching, next.0 < Next::FIRST_SYMBOL)
        })
    }
}

/// The table for one next symbol.
#[derive(Clone, Debug)]
pub(super) struct Table {
    /// The terminals that match the symbol.
    pub(super) matching: FixedBitSet,
    /// The states that can begin with it.
    pub(super) beginning: FixedBitSet,
    /// The roots that it can follow.
    pub(super) followed: FixedBitSet,
}

impl Table {
    fn new(automaton: &Automaton, matching: FixedBitSet, may_be_end: bool) -> Self {
        let scanners = matching.ones().flat_map(|terminal| &automaton.scanners[terminal as u32]);
        let beginning = automaton.same_beginning.reach(scanners.copied());
        let followed = if may_be_end {
            automaton.endings.reach(0..automaton.roots.len() as u32)
        } else {
            let atoms = beginning.ones().filter_map(|state| automaton.states[state].from);
            automaton.endings.reach(atoms.filter_map(|(_, atom): (u32, Atom)| atom.nonterminal()))
        };
        Self { matching, beginning, followed }
    }

    /// Whether a parse in this state can go on.
    #[inline]
    pub(super) fn is_viable(&self, automaton: &Automaton, state: u32) -> bool {
        let state = state as usize;
        self.beginning[state] || automaton.may_end[state] && self.followed[automaton.states[state].root as usize]
    }
}
