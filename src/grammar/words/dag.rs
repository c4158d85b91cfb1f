//! Sets of words of one length, as minimal acyclic automata that share their parts.

use hashbrown::HashMap;
use smallvec::SmallVec;

use crate::symbol::Interner;

/// A set in a [`Dag`]. Equal sets have equal ids.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Set(u32);

impl Set {
    pub(super) const NOTHING: Self = Self(u32::MAX);
    pub(super) const EMPTY_WORD: Self = Self(0);
}

/// The words that begin with a code in `first..=last` and go on with a word of `rest`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Edge<R = Set> {
    first: u32,
    last: u32,
    rest: R,
}

impl Edge {
    fn width(self) -> u64 {
        u64::from(self.last - self.first) + 1
    }
}

type Edges<R = Set> = SmallVec<[Edge<R>; 2]>;

/// A set to compute.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Operation {
    /// Of two sets of the same length.
    Union(Set, Set),
    Concatenation(Set, Set),
    /// This many of the least words.
    Least(Set, u64),
}

#[derive(Clone, Debug)]
pub(super) struct Dag {
    sets: Interner<Edges>,
    /// The number of words in each set, saturating.
    counts: Vec<u64>,
    results: HashMap<Operation, Set>,
}

impl Dag {
    pub(super) fn new() -> Self {
        let mut sets = Interner::default();
        sets.intern(&Edges::new());
        Self { sets, counts: vec![1], results: HashMap::new() }
    }

    /// The words of one symbol from these ranges.
    pub(super) fn symbols(&mut self, codes: &[(u32, u32)]) -> Set {
        self.intern(codes.iter().map(|&(first, last)| Edge { first, last, rest: Set::EMPTY_WORD }).collect())
    }

    pub(super) fn count(&self, set: Set) -> u64 {
        self.counts.get(set.0 as usize).copied().unwrap_or(0)
    }

    /// The word at this place in ascending order.
    pub(super) fn word(&self, mut set: Set, mut rank: u64) -> Vec<u32> {
        let mut word = Vec::new();
        while set != Set::EMPTY_WORD {
            for edge in self.edges(set) {
                let each = self.count(edge.rest);
                if rank / each < edge.width() {
                    word.push(edge.first + (rank / each) as u32);
                    (set, rank) = (edge.rest, rank % each);
                    break;
                }
                rank -= each * edge.width();
            }
        }
        word
    }

    pub(super) fn compute(&mut self, goal: Operation) -> Set {
        let mut open = SmallVec::<[Operation; 16]>::new();
        loop {
            let operation = open.last().copied().unwrap_or(goal);
            if let Some(set) = self.known(operation) {
                if open.pop().is_none() {
                    return set;
                }
                continue;
            }
            let (mut edges, waiting) = (Edges::new(), open.len());
            for Edge { first, last, rest } in self.plan(operation) {
                match self.known(rest) {
                    Some(rest) => edges.push(Edge { first, last, rest }),
                    None => open.push(rest),
                }
            }
            if open.len() == waiting {
                let set = self.intern(edges);
                self.results.insert(operation, set);
            }
        }
    }

    fn known(&self, operation: Operation) -> Option<Set> {
        use Operation::{Concatenation, Least, Union};
        match operation {
            Union(set, Set::NOTHING) | Union(Set::NOTHING, set) => Some(set),
            Union(left, right) if left == right => Some(left),
            Concatenation(set, Set::EMPTY_WORD) | Concatenation(Set::EMPTY_WORD, set) => Some(set),
            Least(set, count) if self.count(set) <= count => Some(set),
            _ => self.results.get(&operation).copied(),
        }
    }

    /// The edges of the result, each with the operation that gives its rest.
    fn plan(&self, operation: Operation) -> Edges<Operation> {
        let mut plan = Edges::new();
        let mut add = |first, last, rest| plan.push(Edge { first, last, rest });
        match operation {
            Operation::Concatenation(left, right) => {
                for edge in self.edges(left) {
                    add(edge.first, edge.last, Operation::Concatenation(edge.rest, right));
                }
            }
            Operation::Union(left, right) => {
                let (mut sides, mut first) = ([self.edges(left), self.edges(right)], 0);
                while let Some(next) = sides.iter().filter_map(|side| side.first()).map(|edge| edge.first).min() {
                    first = next.max(first);
                    let (mut last, mut rests) = (u32::MAX, [Set::NOTHING; 2]);
                    for (side, rest) in sides.iter().zip(&mut rests) {
                        match side.first() {
                            Some(edge) if edge.first <= first => (last, *rest) = (last.min(edge.last), edge.rest),
                            Some(edge) => last = last.min(edge.first - 1),
                            None => {}
                        }
                    }
                    add(first, last, Operation::Union(rests[0], rests[1]));
                    sides = sides.map(|side| &side[usize::from(side.first().is_some_and(|edge| edge.last == last))..]);
                    first = last + 1;
                }
            }
            Operation::Least(set, mut count) => {
                for edge in self.edges(set) {
                    let each = self.count(edge.rest);
                    let whole = (count / each).min(edge.width());
                    count -= whole * each;
                    let partial = edge.first + whole as u32;
                    if whole > 0 {
                        add(edge.first, partial - 1, Operation::Least(edge.rest, each));
                    }
                    if whole < edge.width() {
                        if count > 0 {
                            add(partial, partial, Operation::Least(edge.rest, count));
                        }
                        break;
                    }
                }
            }
        }
        plan
    }

    fn edges(&self, set: Set) -> &[Edge] {
        &self.sets.values()[set.0 as usize]
    }

    fn intern(&mut self, mut edges: Edges) -> Set {
        edges.dedup_by(|next, edge| {
            let joins = edge.rest == next.rest && edge.last + 1 == next.first;
            if joins {
                edge.last = next.last;
            }
            joins
        });
        let id = self.sets.intern(&edges);
        if id as usize == self.counts.len() {
            let counts = edges.iter().map(|edge| self.count(edge.rest).saturating_mul(edge.width()));
            self.counts.push(counts.fold(0, u64::saturating_add));
        }
        Set(id)
    }
}
