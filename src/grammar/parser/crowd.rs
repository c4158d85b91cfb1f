//! Thins out the items of a position where many have the same future.
//!
//! In a list of lists, as in `(word+)*`, an inner list may have begun anywhere. It then has an item for each origin, and
//! parsing takes cubic time. But the same states wait for it at all those origins, so one item does for all. The
//! earliest and the latest are kept: they give the first or the last phrase the most text, and show the ambiguity.

use hashbrown::HashMap;

use super::chart::{Columns, Item};
use super::sets::Sets;
use crate::symbol::Interner;
use crate::work;

/// A position with no more items is left alone.
const FEW: usize = 12;
/// After a crowd has been thinned in vain, the bar sinks by one in so many positions.
const CALMING: usize = 16;
/// A crowd that has grown so large has shown that its items differ.
const HOPELESS: usize = 512;

/// Numbers what can follow a phrase of some root that began at some position.
type Future = u32;

/// One way to go on: once a phrase of `callee` has ended, a rule is in `state`, and its own phrase has that `future`.
/// At the start of the word, where the parse itself may be the caller, the state is the callee's own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Return {
    callee: u32,
    state: u32,
    future: Future,
}

#[derive(Clone, Debug)]
pub(super) struct Crowds {
    pub(super) few: usize,
    /// The next position with more items is thinned. It rises while that does not help.
    bar: usize,
    futures: Interner<Vec<Return>>,
    /// By origin and [group](super::automaton::Root::group).
    known: HashMap<(u32, u32), Future>,
}

impl Crowds {
    pub(super) fn new() -> Self {
        Self { few: FEW, bar: FEW, futures: Interner::default(), known: HashMap::new() }
    }

    /// Must be called before another word is parsed.
    pub(super) fn forget(&mut self) {
        self.bar = self.few;
        if !self.known.is_empty() {
            (self.futures, self.known) = Default::default();
        }
    }

    /// Thins the items after the last column if they are many, and says whether any were dropped.
    #[inline]
    pub(super) fn thin(&mut self, position: usize, columns: &mut Columns, sets: &mut Sets) -> bool {
        let count = columns.newest().len();
        if count <= self.bar || count > HOPELESS {
            self.bar -= usize::from(self.bar > self.few.max(2 * count) && position.is_multiple_of(CALMING));
            return false;
        }
        let mut needed = self.needed(columns, sets).into_iter();
        columns.retain_newest(|| needed.next().unwrap_or(true));
        self.bar = self.few.max(columns.newest().len() * 3 / 2);
        columns.newest().len() < count
    }

    /// For each of the newest items, whether it is the first or the last to have some state with some future.
    #[cold]
    fn needed(&mut self, columns: &Columns, sets: &mut Sets) -> Vec<bool> {
        let mut holders = HashMap::<_, [usize; 2]>::new();
        for (index, &Item { origin, closure }) in columns.newest().iter().enumerate() {
            let closure = *sets.closure(closure);
            for (is_waiting, states) in [(true, closure.waiting), (false, closure.scanned)] {
                for place in 0..sets.members(states).len() {
                    work::count(1);
                    let state = sets.members(states)[place];
                    let future = self.future((origin, sets.automaton.group_of(state)), columns, sets);
                    holders.entry((is_waiting, state, future)).or_insert([index; 2])[1] = index;
                }
            }
        }
        let mut needed = vec![false; columns.newest().len()];
        holders.into_values().flatten().for_each(|index| needed[index] = true);
        needed
    }

    /// Works out the futures of the phrases around this one first, without recursion.
    fn future(&mut self, phrase: (u32, u32), columns: &Columns, sets: &mut Sets) -> Future {
        if let Some(&known) = self.known.get(&phrase) {
            return known;
        }
        let (mut open, mut returns) = (vec![phrase], Vec::new());
        while let Some(&own @ (origin, group)) = open.last() {
            let depth = open.len();
            if self.known.contains_key(&own) {
                open.pop();
                continue;
            }
            returns.clear();
            let waiters = columns.items(origin as usize).iter().map(Some);
            for waiter in waiters.chain([None]) {
                let states = match waiter {
                    Some(waiter) => sets.after_calls(sets.closure(waiter.closure).waiting, group),
                    None => sets.after_first_calls(columns.predicted(origin as usize), group),
                };
                for &state in sets.members(states) {
                    work::count(1);
                    let outer = (waiter.map_or(origin, |waiter| waiter.origin), sets.automaton.group_of(state));
                    match self.known.get(&outer) {
                        Some(&future) => self.add_returns(state, future, sets, &mut returns),
                        None => open.push(outer),
                    }
                }
            }
            if origin == 0 {
                returns.extend(sets.automaton.groups[group].iter().map(|&root| Return {
                    callee: root,
                    state: root,
                    future: 0,
                }));
            }
            if open.len() == depth {
                returns.sort_unstable();
                returns.dedup();
                self.known.insert(own, self.futures.intern(&returns));
            }
        }
        self.known[&phrase]
    }

    /// A call that ends its rule returns where that rule does, so that right recursion of any depth has one future.
    fn add_returns(&self, state: u32, future: Future, sets: &Sets, returns: &mut Vec<Return>) {
        let (automaton, place) = (&sets.automaton, sets.automaton.state(state));
        let Some(callee) = place.from.and_then(|(_, atom)| atom.nonterminal()) else { return };
        let outer = &self.futures.values()[future as usize];
        let is_last = automaton.edges[state].is_empty() && !automaton.root(place.root).is_left_recursive;
        if is_last && outer.len() <= HOPELESS {
            returns.extend(outer.iter().map(|&outer| Return { callee, ..outer }));
        } else {
            returns.push(Return { callee, state, future });
        }
    }
}
