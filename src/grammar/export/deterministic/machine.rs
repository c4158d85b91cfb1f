//! All the automata of a network as one set of states, so that they can share those that do the same.

use std::collections::BTreeSet;
use std::hash::Hash;
use std::rc::Rc;

use hashbrown::HashMap;

use super::network::Network;
use crate::grammar::groups::Groups;
use crate::lexer::regular::{Dfa, TooLarge};
use crate::symbol::Interner;

/// No machine has more steps.
const MOST_STEPS: usize = 2_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Group {
    pub(super) opener: u32,
    pub(super) closer: u32,
    /// The first state between them.
    pub(super) inside: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Letter {
    Terminal(u32),
    Group(Group),
    /// Any word of a state.
    Phrase(u32),
}

impl Letter {
    /// With another number for the state that it mentions.
    pub(super) fn renamed(self, name: impl FnOnce(u32) -> u32) -> Self {
        match self {
            Self::Terminal(_) => self,
            Self::Group(group) => Self::Group(Group { inside: name(group.inside), ..group }),
            Self::Phrase(first) => Self::Phrase(name(first)),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct State {
    /// In order.
    pub(super) steps: Vec<(Letter, u32)>,
    pub(super) accepts: bool,
}

impl State {
    pub(super) fn new(steps: impl IntoIterator<Item = (Letter, u32)>, accepts: bool) -> Self {
        let mut steps = Vec::from_iter(steps);
        steps.sort_unstable();
        steps.dedup();
        Self { steps, accepts }
    }

    pub(super) fn step(&self, letter: Letter) -> Option<u32> {
        Some(self.steps[self.steps.binary_search_by_key(&letter, |&(own, _)| own).ok()?].1)
    }

    /// With other numbers for the states that it mentions.
    pub(super) fn renamed(&self, mut name: impl FnMut(u32) -> u32) -> Self {
        Self::new(self.steps.iter().map(|&(letter, to)| (letter.renamed(&mut name), name(to))), self.accepts)
    }
}

/// The nonterminals of the source that a state is a part of.
pub(super) type Owners = Rc<BTreeSet<u32>>;

/// The text begins in state 0.
#[derive(Clone, Debug, Default)]
pub(super) struct Machine {
    pub(super) states: Vec<State>,
    /// By state.
    pub(super) owners: Vec<Owners>,
    /// Nonterminals of the source, each with the state that has its words.
    pub(super) phrases: Vec<(u32, u32)>,
}

impl Machine {
    pub(super) fn new(network: &Network) -> Result<Self, TooLarge> {
        // The automata are numbered as the groups, and then as the nonterminals.
        let groups = network.groups.iter().map(|group| (&group.inside, group.owner));
        let automata: Vec<(&Dfa, u32)> = groups.chain(network.phrases.iter().zip(0..)).collect();
        let phrases = (0..).zip(&network.phrases).filter(|(_, phrases)| !phrases.is_empty());
        let phrases = phrases.map(|(id, _)| (id, (network.groups.len() + id as usize, 0)));
        Self::explore((network.groups.len() - 1, 0), phrases, |&(index, state), keys| {
            let (automaton, owner) = automata[index];
            let steps = automaton.steps(state).map(|(letter, to)| {
                let group = letter.checked_sub(network.letters).and_then(|inner| {
                    let (opener, closer) = network.groups[inner].brackets?;
                    Some(Group { opener: opener as u32, closer: closer as u32, inside: keys.intern(&(inner, 0)) })
                });
                (group.map_or(Letter::Terminal(letter as u32), Letter::Group), keys.intern(&(index, to)))
            });
            (State::new(steps, automaton.accepts(state)), Rc::new([owner].into()))
        })
    }

    /// A state for each key that `expand` comes to. It gives the state of a key, and its owners.
    pub(super) fn explore<K: Clone + Eq + Hash>(
        start: K,
        phrases: impl IntoIterator<Item = (u32, K)>,
        mut expand: impl FnMut(&K, &mut Interner<K>) -> (State, Owners),
    ) -> Result<Self, TooLarge> {
        let (mut keys, mut machine, mut steps) = (Interner::default(), Self::default(), 0);
        keys.intern(&start);
        machine.phrases.extend(phrases.into_iter().map(|(id, key)| (id, keys.intern(&key))));
        while let Some(key) = keys.values().get(machine.states.len()).cloned() {
            let (state, owners) = expand(&key, &mut keys);
            steps += state.steps.len();
            machine.states.push(state);
            machine.owners.push(owners);
            if steps > MOST_STEPS {
                return Err(TooLarge);
            }
        }
        Ok(machine)
    }

    pub(super) fn state(&self, state: u32) -> &State {
        &self.states[state as usize]
    }

    /// With one state for all that take the same steps, by Moore's algorithm.
    pub(super) fn minimal(&self) -> Result<Self, TooLarge> {
        let (mut blocks, mut count) = (vec![0; self.states.len()], 0);
        loop {
            let mut firsts = HashMap::new();
            let finer = (0..).zip(&self.states).map(|(index, state)| {
                *firsts.entry((blocks[index as usize], state.renamed(|to| blocks[to as usize]))).or_insert(index)
            });
            blocks = finer.collect();
            if std::mem::replace(&mut count, firsts.len()) == count {
                break;
            }
        }
        let members = Groups::new(blocks.len(), blocks.iter().copied().zip(0..));
        let phrases = self.phrases.iter().map(|&(id, state)| (id, blocks[state as usize]));
        Self::explore(0, phrases, |&state, keys| {
            (self.state(state).renamed(|to| keys.intern(&blocks[to as usize])), self.owners_of(&members[state]))
        })
    }

    pub(super) fn owners_of<'s>(&self, states: impl IntoIterator<Item = &'s u32>) -> Owners {
        Rc::new(states.into_iter().flat_map(|&state| self.owners[state as usize].iter().copied()).collect())
    }

    /// The states that `next` leads to from one, which comes first.
    pub(super) fn reached<I: IntoIterator<Item = u32>>(&self, from: u32, next: impl Fn(Letter, u32) -> I) -> Vec<u32> {
        let (mut found, mut done) = (Interner::default(), 0);
        found.intern(&from);
        while let Some(&state) = found.values().get(done) {
            for to in self.state(state).steps.iter().flat_map(|&(letter, to)| next(letter, to)) {
                found.intern(&to);
            }
            done += 1;
        }
        found.values().to_vec()
    }

    /// The states that the text needs.
    pub(super) fn needed(&self) -> Vec<u32> {
        self.reached(0, |letter, to| match letter {
            Letter::Terminal(_) => [to, to],
            Letter::Group(Group { inside: first, .. }) | Letter::Phrase(first) => [first, to],
        })
    }
}
