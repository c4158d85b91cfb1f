//! Leaves a parser few guesses at an opener: groups that lead to the same state become one, and a group goes if another
//! does all that it does. Learned rules have many near copies of a group, each of which would be a guess.

use std::collections::{BTreeMap, BTreeSet};

use hashbrown::HashMap;

use super::machine::{Group, Letter, Machine, State};
use crate::lexer::regular::TooLarge;

/// Joining groups shows more states to be alike, which may let more be joined.
const MOST_ROUNDS: usize = 6;
/// Further pairs of states count as unlike.
const MOST_PAIRS: usize = 500_000;

impl Machine {
    /// The same language, with at most one step for each letter. No step may be on a phrase.
    pub(super) fn joined(&self) -> Result<Self, TooLarge> {
        let mut machine = self.minimal()?;
        for _ in 0..MOST_ROUNDS {
            let (before, next) = (machine.states.len(), machine.joined_once()?);
            machine = next.minimal()?;
            if [before, next.states.len()] == [machine.states.len(); 2] {
                return Ok(machine);
            }
        }
        machine.joined_once()
    }

    /// The subset construction.
    fn joined_once(&self) -> Result<Self, TooLarge> {
        let mut order = Simulation::new(self);
        let phrases = self.phrases.iter().map(|&(id, state)| (id, vec![state]));
        Self::explore(vec![0], phrases, |states, keys| {
            let mut targets = BTreeMap::<Letter, BTreeSet<u32>>::new();
            for &(letter, to) in states.iter().flat_map(|&state| &self.state(state).steps) {
                targets.entry(letter).or_default().insert(to);
            }
            let (mut steps, mut groups) = (Vec::new(), Vec::new());
            for (letter, targets) in targets {
                match (letter, order.greatest(targets)) {
                    (Letter::Group(group), targets) => groups.push((group, targets)),
                    (_, targets) => steps.push((letter, keys.intern(&targets))),
                }
            }
            let groups = maximal(groups, |(group, targets), (other, others)| {
                (group.opener, group.closer) == (other.opener, other.closer)
                    && order.holds(group.inside, other.inside)
                    && targets.iter().all(|&to| others.iter().any(|&other| order.holds(to, other)))
            });
            let mut insides = BTreeMap::<_, BTreeSet<u32>>::new();
            for (Group { opener, closer, inside }, targets) in groups {
                insides.entry((opener, closer, targets)).or_default().insert(inside);
            }
            for ((opener, closer, targets), insides) in insides {
                let inside = keys.intern(&order.greatest(insides));
                steps.push((Letter::Group(Group { opener, closer, inside }), keys.intern(&targets)));
            }
            let accepts = states.iter().any(|&state| self.state(state).accepts);
            (State::new(steps, accepts), self.owners_of(states))
        })
    }
}

/// The items that are within no other, in order. Of equals the first stays.
pub(super) fn maximal<T>(items: impl IntoIterator<Item = T>, mut is_within: impl FnMut(&T, &T) -> bool) -> Vec<T> {
    let mut kept = Vec::new();
    for item in items {
        if !kept.iter().any(|other| is_within(&item, other)) {
            kept.retain(|other| !is_within(other, &item));
            kept.push(item);
        }
    }
    kept
}

type Pair = (u32, u32);

/// Whether the second state of a pair can follow each step of the first, and so has all its words.
pub(super) struct Simulation<'m> {
    machine: &'m Machine,
    /// A pair holds until it is refuted. Until then it has the pairs that rely on it.
    pairs: HashMap<Pair, Option<Vec<Pair>>>,
    open: Vec<Pair>,
}

impl<'m> Simulation<'m> {
    pub(super) fn new(machine: &'m Machine) -> Self {
        Self { machine, pairs: HashMap::new(), open: Vec::new() }
    }

    fn greatest(&mut self, states: BTreeSet<u32>) -> Vec<u32> {
        maximal(states, |&state, &other| self.holds(state, other))
    }

    pub(super) fn holds(&mut self, state: u32, other: u32) -> bool {
        self.assume((state, other), None);
        while let Some(pair) = self.open.pop() {
            if self.pairs[&pair].is_some() && !self.follows(pair) {
                self.open.extend(self.pairs.insert(pair, None).flatten().unwrap_or_default());
            }
        }
        self.assume((state, other), None)
    }

    fn assume(&mut self, pair: Pair, user: Option<Pair>) -> bool {
        if pair.0 != pair.1 && self.pairs.len() < MOST_PAIRS && self.pairs.try_insert(pair, Some(Vec::new())).is_ok() {
            self.open.push(pair);
        }
        pair.0 == pair.1 || self.pairs.get_mut(&pair).and_then(Option::as_mut).map(|users| users.extend(user)).is_some()
    }

    fn follows(&mut self, pair: Pair) -> bool {
        let [state, other] = [pair.0, pair.1].map(|state| self.machine.state(state));
        let kind = |letter: Letter| letter.renamed(|_| 0);
        let alike = |letter| {
            let from = other.steps.partition_point(|&(own, _)| kind(own) < kind(letter));
            other.steps[from..].iter().take_while(move |&&(own, _)| kind(own) == kind(letter))
        };
        let is_followed = |&(letter, to): &(Letter, u32)| {
            alike(letter).any(|&(own, next)| {
                let has_inside = match (letter, own) {
                    (Letter::Group(group), Letter::Group(own)) => self.assume((group.inside, own.inside), Some(pair)),
                    _ => true,
                };
                has_inside && self.assume((to, next), Some(pair))
            })
        };
        (other.accepts || !state.accepts)
            && state.steps.iter().all(|&(letter, _)| alike(letter).next().is_some())
            && state.steps.iter().all(is_followed)
    }
}
