//! One module as an automaton whose edges carry terms, and its way to a single term.

use std::collections::{BTreeMap, BTreeSet};

use fixedbitset::FixedBitSet;

use super::super::network::StateId;
use super::rules::Rules;
use super::terms::{choice, reference};
use crate::grammar::ebnf::algebra::{Term, sequence, star};
use crate::symbol::Interner;

const START: usize = 0;
const EXIT: usize = 1;

/// Simulation takes time and space quadratic in the states, so a larger module goes without.
const MOST_COMPARED: usize = 600;

/// A term of more leaves than this becomes a rule before it is copied, so that copies of copies stay small.
const LARGEST_COPY: usize = 12;

/// A state stays if its elimination would add more arrows than this.
const MOST_NEW_ARROWS: usize = 2;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Arrow {
    from: usize,
    label: usize,
    to: usize,
}

pub(super) struct Diagram {
    states: usize,
    labels: Vec<Term>,
    arrows: Vec<Arrow>,
}

impl Diagram {
    pub(super) fn new(start: StateId, exit: StateId, edges: impl Iterator<Item = (StateId, Term, StateId)>) -> Self {
        let (mut states, mut labels) = (Interner::default(), Interner::default());
        let mut number = |state| states.intern(&state) as usize;
        debug_assert_ne!(start, exit);
        [start, exit].into_iter().for_each(|state| _ = number(state));
        let arrow =
            |(from, term, to)| Arrow { from: number(from), label: labels.intern(&term) as usize, to: number(to) };
        let arrows = edges.map(arrow).collect();
        Self { states: states.values().len(), labels: labels.values().to_vec(), arrows }
    }

    /// The same language with fewer states and arrows, by simulation in both directions.
    pub(super) fn reduced(mut self) -> Self {
        let mut size = usize::MAX;
        while self.states <= MOST_COMPARED && self.arrows.len() < std::mem::replace(&mut size, self.arrows.len()) {
            for _ in 0..2 {
                self.drop_simulated();
                self.reverse();
            }
        }
        self
    }

    fn reverse(&mut self) {
        let swapped = |state: usize| if state <= EXIT { EXIT - state } else { state };
        for arrow in &mut self.arrows {
            (arrow.from, arrow.to) = (swapped(arrow.to), swapped(arrow.from));
        }
    }

    /// Merges the states that simulate each other, and drops each arrow that has a brother to a greater state.
    fn drop_simulated(&mut self) {
        let above = self.simulation();
        let first = |state: usize| above[state].ones().find(|&other| above[other][state]).unwrap_or(state);
        let firsts = Vec::from_iter((0..self.states).map(first));
        let mut seen = hashbrown::HashSet::new();
        let merged = self.arrows.iter().map(|arrow| Arrow { from: firsts[arrow.from], to: firsts[arrow.to], ..*arrow });
        self.arrows = merged.filter(|&arrow| seen.insert(arrow)).collect();
        let has_brother =
            |arrow: &Arrow| above[arrow.to].ones().any(|to| to != arrow.to && seen.contains(&Arrow { to, ..*arrow }));
        self.arrows.retain(|arrow| !has_brother(arrow));
        let (mut is_reached, mut open) = (FixedBitSet::with_capacity(self.states), vec![START]);
        while let Some(state) = open.pop() {
            if !is_reached.put(state) {
                open.extend(self.arrows.iter().filter(|arrow| arrow.from == state).map(|arrow| arrow.to));
            }
        }
        self.arrows.retain(|arrow| is_reached[arrow.from]);
    }

    /// For each state, those that can follow its every move. The two ends are compared with no other.
    fn simulation(&self) -> Vec<FixedBitSet> {
        let candidates = |state: usize| {
            let mut others = FixedBitSet::with_capacity(self.states);
            others.insert_range(if state <= EXIT { state..state + 1 } else { EXIT + 1..self.states });
            others
        };
        let mut above = Vec::from_iter((0..self.states).map(candidates));
        let mut by_label = vec![Vec::new(); self.labels.len()];
        self.arrows.iter().for_each(|arrow| by_label[arrow.label].push(arrow));
        loop {
            let mut is_stable = true;
            for arrow in &self.arrows {
                let mut followers = FixedBitSet::with_capacity(self.states);
                followers.extend(
                    by_label[arrow.label].iter().filter(|other| above[arrow.to][other.to]).map(|other| other.from),
                );
                is_stable &= above[arrow.from].is_subset(&followers);
                above[arrow.from].intersect_with(&followers);
            }
            if is_stable {
                return above;
            }
        }
    }

    /// Eliminates the states, first those that cause the least copying.
    pub(super) fn into_term(self, rules: &mut Rules) -> Term {
        let mut bundles = BTreeMap::<_, Vec<_>>::new();
        self.arrows.iter().for_each(|arrow| {
            bundles.entry((arrow.from, arrow.to)).or_default().push(self.labels[arrow.label].clone())
        });
        let mut terms: BTreeMap<_, _> = bundles.into_iter().map(|(ends, terms)| (ends, choice(terms))).collect();
        let mut inner =
            BTreeSet::from_iter(terms.keys().flat_map(|&(from, to)| [from, to]).filter(|&state| state > EXIT));
        while let Some(state) = cheapest(&terms, &inner, self.states) {
            inner.remove(&state);
            let turns = terms.remove(&(state, state)).map_or(Term::EMPTY, star);
            let before = Vec::from_iter(
                terms.iter().filter(|(ends, _)| ends.1 == state).map(|(&ends, term)| (ends, term.clone())),
            );
            let after = Vec::from_iter(
                terms.range((state, START)..(state + 1, START)).map(|(&ends, term)| (ends, term.clone())),
            );
            terms.retain(|ends, _| ends.0 != state && ends.1 != state);
            let mut small = |term: &Term, copies: usize| {
                if copies > 1 && term.leaves() > LARGEST_COPY { rules.name(term.clone()) } else { term.clone() }
            };
            let turns = small(&turns, before.len() * after.len());
            let lasts = Vec::from_iter(after.iter().map(|((_, to), term)| (*to, small(term, before.len()))));
            for ((from, _), first) in &before {
                let first = small(first, after.len());
                for (to, last) in &lasts {
                    let path = sequence([first.clone(), turns.clone(), last.clone()]);
                    let term = choice(terms.remove(&(*from, *to)).into_iter().chain([path]));
                    terms.insert((*from, *to), term);
                }
            }
        }
        // Each state that is left becomes a rule for the rest of the module.
        let names = BTreeMap::from_iter(inner.into_iter().map(|state| (state, rules.add(Term::EMPTY))));
        let rest = |state: usize| {
            let ways = terms.range((state, EXIT)..(state + 1, START)).filter(|((_, to), _)| *to != state);
            let ways = ways.map(|((_, to), term)| {
                sequence([term.clone(), names.get(to).map_or(Term::EMPTY, |&rule| reference(rule))])
            });
            sequence([terms.get(&(state, state)).cloned().map_or(Term::EMPTY, star), choice(ways)])
        };
        names.iter().for_each(|(&state, &rule)| rules.set(rule, rest(state)));
        rest(START)
    }
}

/// The state whose elimination adds the fewest leaves, of those that do not tangle the diagram.
fn cheapest(terms: &BTreeMap<(usize, usize), Term>, inner: &BTreeSet<usize>, states: usize) -> Option<usize> {
    // By state, the number and the leaves of the terms that lead in, lead out, and loop.
    let mut sides = vec![[(0_usize, 0); 3]; states];
    for (&(from, to), term) in terms {
        let leaves = if *term == Term::EMPTY { 0 } else { term.leaves().min(LARGEST_COPY) };
        for &(state, side) in if from == to { vec![(from, 2)] } else { vec![(to, 0), (from, 1)] }.iter() {
            sides[state][side] = (sides[state][side].0 + 1, sides[state][side].1 + leaves);
        }
    }
    let is_simple = |&state: &usize| {
        sides[state][0].0 * sides[state][1].0 <= sides[state][0].0 + sides[state][1].0 + MOST_NEW_ARROWS
    };
    inner.iter().copied().filter(is_simple).min_by_key(|&state| {
        let [(ins, before), (outs, after), (_, turns)] = sides[state];
        let growth =
            before * outs.saturating_sub(1) + after * ins.saturating_sub(1) + turns * (ins * outs).saturating_sub(1);
        (growth, std::cmp::Reverse(state))
    })
}
