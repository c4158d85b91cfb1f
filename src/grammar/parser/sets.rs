//! Sets of states, and the steps between them. Each step is worked out once, as in an LR automaton that is built
//! lazily, so the time for a symbol does not grow with the grammar.

use std::hash::BuildHasher;
use std::sync::Arc;

use hashbrown::{DefaultHashBuilder, HashMap, HashTable};

use super::automaton::Automaton;
use super::lookahead::{Lookahead, Next};
use crate::grammar::flat::Atom;

/// Between two words the sets are dropped if they have this many members, so that they cannot fill the memory.
const MOST_MEMBERS: usize = 1 << 24;

/// Numbers a set of states or of roots.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Set(u32);

impl Set {
    pub(super) const EMPTY: Self = Self(0);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct ClosureId(u32);

/// What follows at one position from the states with one origin, given the roots predicted there and the next symbol.
#[derive(Clone, Copy, Debug)]
pub(super) struct Closure {
    /// The roots that have derived the text since the origin.
    pub(super) completed: Set,
    /// The states that wait for a root which can begin with the symbol.
    pub(super) waiting: Set,
    /// Those roots, with their left corners.
    pub(super) predicted: Set,
    /// The states after the symbol.
    pub(super) scanned: Set,
    /// The states after the symbol in the rules of the predicted roots.
    pub(super) started: Set,
}

/// What a tree needs to know of a closure.
#[derive(Clone, Debug)]
pub(super) struct Details {
    /// Sorted.
    pub(super) states: Vec<u32>,
    /// By root, and then in the order of the bodies.
    endings: Vec<Ending>,
}

/// A state in which a rule has ended.
#[derive(Clone, Copy, Debug)]
pub(super) struct Ending {
    pub(super) root: u32,
    pub(super) state: u32,
    /// The root has a derivation in which any child with the same span has a lower rank.
    pub(super) rank: u32,
}

impl Details {
    #[inline]
    pub(super) fn endings(&self, root: u32) -> &[Ending] {
        let from = &self.endings[self.endings.partition_point(|ending| ending.root < root)..];
        &from[..from.iter().take_while(|ending| ending.root == root).count()]
    }
}

#[derive(Clone, Debug)]
pub(super) struct Sets {
    pub(super) automaton: Arc<Automaton>,
    pub(super) lookahead: Lookahead,
    store: Store,
    closures: Vec<Closure>,
    /// For each closure, what it was made from, and its details once a tree has needed them.
    sources: Vec<((Set, Set, Next), Option<Details>)>,
    closure_ids: HashMap<(Set, Set, Next), ClosureId>,
    advanced: HashMap<(Set, Set), Set>,
    /// The roots of each group, once they have been asked for.
    groups: Vec<Option<Set>>,
    first_calls: HashMap<(Set, u32), Set>,
    unions: HashMap<(Set, Set), Set>,
    predictions: HashMap<Set, Set>,
    starts: HashMap<(Set, Next), Set>,
    /// For each state, the last search that has reached it.
    marks: Vec<u64>,
    search: u64,
}

impl Sets {
    pub(super) fn new(automaton: Arc<Automaton>, lookahead: Lookahead) -> Self {
        let (closures, sources, closure_ids, advanced, first_calls, unions, predictions, starts) = Default::default();
        let groups = vec![None; automaton.roots.len()];
        let (store, marks, search) = (Store::new(), vec![0; automaton.states.len()], 0);
        Self {
            automaton,
            lookahead,
            store,
            closures,
            sources,
            closure_ids,
            advanced,
            groups,
            first_calls,
            unions,
            predictions,
            starts,
            marks,
            search,
        }
    }

    pub(super) fn drop_if_large(&mut self) {
        if self.store.members.len() + 16 * self.closures.len() + 4 * (self.advanced.len() + self.first_calls.len())
            > MOST_MEMBERS
        {
            *self = Self::new(Arc::clone(&self.automaton), std::mem::take(&mut self.lookahead));
        }
    }

    /// The members, in order.
    #[inline]
    pub(super) fn members(&self, set: Set) -> &[u32] {
        self.store.members(set)
    }

    #[inline]
    pub(super) fn has(&self, set: Set, member: u32) -> bool {
        self.members(set).binary_search(&member).is_ok()
    }

    #[inline]
    pub(super) fn closure(&self, id: ClosureId) -> &Closure {
        &self.closures[id.0 as usize]
    }

    #[inline]
    pub(super) fn union(&mut self, left: Set, right: Set) -> Set {
        let (low, high) = (left.min(right), left.max(right));
        if low == Set::EMPTY || low == high {
            return high;
        }
        let store = &mut self.store;
        *self
            .unions
            .entry((low, high))
            .or_insert_with(|| store.intern([store.members(low), store.members(high)].concat()))
    }

    /// The states that the waiting ones reach by one of the completed roots.
    #[inline]
    pub(super) fn advance(&mut self, waiting: Set, completed: Set) -> Set {
        *self.advanced.entry((waiting, completed)).or_insert_with(|| {
            let roots = self.store.members(completed);
            let edges = self.store.members(waiting).iter().flat_map(|&state| &self.automaton.edges[state]);
            let taken =
                edges.filter(|(atom, _)| atom.nonterminal().is_some_and(|root| roots.binary_search(&root).is_ok()));
            self.store.intern(taken.map(|&(_, to)| to).collect())
        })
    }

    /// The states that the waiting ones reach by a root of the group.
    #[inline]
    pub(super) fn after_calls(&mut self, waiting: Set, group: u32) -> Set {
        if waiting == Set::EMPTY {
            return waiting;
        }
        let roots = *self.groups[group as usize]
            .get_or_insert_with(|| self.store.intern(self.automaton.groups[group].to_vec()));
        self.advance(waiting, roots)
    }

    /// The states that a root of the group leads to at the beginning of the predicted rules of other groups.
    #[inline]
    pub(super) fn after_first_calls(&mut self, predicted: Set, group: u32) -> Set {
        *self.first_calls.entry((predicted, group)).or_insert_with(|| {
            let (automaton, roots) = (&*self.automaton, self.store.members(predicted));
            let states = automaton.groups[group].iter().flat_map(|&root| &automaton.after_root[root]).copied();
            let is_predicted = |&state: &u32| roots.binary_search(&automaton.state(state).root).is_ok();
            self.store.intern(states.filter(|&state| automaton.group_of(state) != group).filter(is_predicted).collect())
        })
    }

    /// The roots with all their left corners.
    pub(super) fn predict(&mut self, roots: Vec<u32>) -> Set {
        let called = self.store.intern(roots);
        *self.predictions.entry(called).or_insert_with(|| {
            self.search += 1;
            let mut is_new =
                |root: &u32| std::mem::replace(&mut self.marks[*root as usize], self.search) != self.search;
            let (mut roots, mut done) =
                (Vec::from_iter(self.store.members(called).iter().copied().filter(&mut is_new)), 0);
            while let Some(&root) = roots.get(done) {
                roots.extend(self.automaton.left_corners[root].iter().copied().filter(&mut is_new));
                done += 1;
            }
            self.store.intern(roots)
        })
    }

    /// The states that the symbol leads to in the rules of the predicted roots.
    #[inline]
    pub(super) fn start(&mut self, predicted: Set, next: Next) -> Set {
        *self.starts.entry((predicted, next)).or_insert_with(|| {
            let (automaton, roots) = (&*self.automaton, self.store.members(predicted));
            let terminals = self.lookahead.table(automaton, next).matching.ones();
            let states = terminals.flat_map(|terminal| &automaton.after_terminal[terminal as u32]).copied();
            self.store
                .intern(states.filter(|&state| roots.binary_search(&automaton.state(state).root).is_ok()).collect())
        })
    }

    #[inline]
    pub(super) fn close(&mut self, predicted: Set, states: Set, next: Next) -> ClosureId {
        match self.closure_ids.get(&(predicted, states, next)) {
            Some(&known) => known,
            None => self.add_closure((predicted, states, next)),
        }
    }

    #[cold]
    fn add_closure(&mut self, source @ (_, _, next): (Set, Set, Next)) -> ClosureId {
        let (states, completed) = self.follow(source);
        let table = self.lookahead.table(&self.automaton, next);
        let [mut waiting, mut called, mut scanned] = [const { Vec::new() }; 3];
        for state in states.into_iter().filter(|&state| table.beginning[state as usize]) {
            for &(atom, to) in &self.automaton.edges[state] {
                match atom {
                    Atom::Terminal(terminal) if table.matching[terminal as usize] => scanned.push(to),
                    Atom::Nonterminal(root) if table.beginning[root as usize] => {
                        waiting.push(state);
                        called.push(root);
                    }
                    _ => {}
                }
            }
        }
        let [completed, waiting, scanned] = [completed, waiting, scanned].map(|members| self.store.intern(members));
        let predicted = self.predict(called);
        let started = if predicted == Set::EMPTY { predicted } else { self.start(predicted, next) };
        let id = ClosureId(self.closures.len() as u32);
        self.closures.push(Closure { completed, waiting, predicted, scanned, started });
        self.sources.push((source, None));
        self.closure_ids.insert(source, id);
        id
    }

    /// The viable states that follow by empty words and by completions, and the roots in the order of completion.
    fn follow(&mut self, (predicted, states, next): (Set, Set, Next)) -> (Vec<u32>, Vec<u32>) {
        self.search += 1;
        let (automaton, predicted) = (&*self.automaton, self.store.members(predicted));
        let table = self.lookahead.table(automaton, next);
        // No edge leads to a root, so its mark can say that it is complete.
        let mut is_new = |state: u32| std::mem::replace(&mut self.marks[state as usize], self.search) != self.search;
        let is_viable = |state: &u32| table.is_viable(automaton, *state);
        let mut found =
            Vec::from_iter(self.store.members(states).iter().copied().filter(is_viable).filter(|&s| is_new(s)));
        let (mut completed, mut done) = (Vec::new(), 0);
        while let Some(&state) = found.get(done) {
            found.extend(automaton.skips[state].iter().copied().filter(is_viable).filter(|&to| is_new(to)));
            let place = automaton.state(state);
            if place.body.is_some() && table.followed[place.root as usize] && is_new(place.root) {
                completed.push(place.root);
                let users = automaton.after_root[place.root].iter().copied().filter(is_viable);
                found.extend(
                    users.filter(|&to| predicted.binary_search(&automaton.state(to).root).is_ok() && is_new(to)),
                );
            }
            done += 1;
        }
        (found, completed)
    }

    /// Works out the details of a closure, which [`details`](Self::details) then gives.
    #[inline]
    pub(super) fn prepare_details(&mut self, id: ClosureId) {
        if let (source, None) = self.sources[id.0 as usize] {
            let (mut states, completed) = self.follow(source);
            let ranks: HashMap<u32, u32> = completed.into_iter().zip(0..).collect();
            let ending = |&state: &u32| {
                let place = self.automaton.state(state);
                place.body.and(ranks.get(&place.root)).map(|&rank| Ending { root: place.root, state, rank })
            };
            let mut endings: Vec<_> = states.iter().filter_map(ending).collect();
            endings.sort_unstable_by_key(|ending| (ending.root, self.automaton.state(ending.state).body));
            states.sort_unstable();
            self.sources[id.0 as usize].1 = Some(Details { states, endings });
        }
    }

    #[inline]
    pub(super) fn details(&self, id: ClosureId) -> &Details {
        static NONE: Details = Details { states: Vec::new(), endings: Vec::new() };
        self.sources[id.0 as usize].1.as_ref().unwrap_or(&NONE)
    }
}

/// The members of all sets, in one array.
#[derive(Clone, Debug)]
struct Store {
    members: Vec<u32>,
    /// Where each set begins, and where the last ends.
    starts: Vec<usize>,
    ids: HashTable<(u64, Set)>,
    hasher: DefaultHashBuilder,
}

impl Store {
    fn new() -> Self {
        Self { members: Vec::new(), starts: vec![0, 0], ids: HashTable::new(), hasher: DefaultHashBuilder::default() }
    }

    #[inline]
    fn members(&self, set: Set) -> &[u32] {
        &self.members[self.starts[set.0 as usize]..self.starts[set.0 as usize + 1]]
    }

    fn intern(&mut self, mut members: Vec<u32>) -> Set {
        if members.is_empty() {
            return Set::EMPTY;
        }
        members.sort_unstable();
        members.dedup();
        let hash = self.hasher.hash_one(&members);
        if let Some(&(_, known)) = self.ids.find(hash, |&(_, set)| self.members(set) == members) {
            return known;
        }
        let set = Set(self.starts.len() as u32 - 1);
        self.members.extend(members);
        self.starts.push(self.members.len());
        self.ids.insert_unique(hash, (hash, set), |&(hash, _)| hash);
        set
    }
}
