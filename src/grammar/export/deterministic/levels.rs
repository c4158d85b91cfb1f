//! The subset construction: all groups that one opener may begin are followed at once, until the closer tells which fit.

use std::collections::{BTreeMap, BTreeSet};

use super::Rules;
use super::joining::{Simulation, maximal};
use super::machine::{Group, Letter, Machine, Owners};
use crate::grammar::flat::Atom;
use crate::lexer::regular::TooLarge;
use crate::symbol::Interner;

/// The automaton has at most so many states, and so many for each place in the rules.
const MOST_STATES: usize = 20_000;
const MOST_GROWTH: usize = 10;

/// What an automaton remembers of a group after its closer.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Memory {
    /// Which of the groups that might have come it was.
    Exact,
    /// Only the closer. The text may go on as after any group that might have come, which needs fewer states.
    Closer,
}

/// What tells a group from the others that its opener may begin: its closer, and a number. The whole text has none.
type Tag = Option<(u32, u32)>;
/// Groups, each with a state of the machine.
type Threads = BTreeSet<(Tag, u32)>;
/// The numbers of some ways in which a level can end.
type Exits = BTreeSet<u32>;

#[derive(Default)]
struct State {
    steps: Vec<(u32, u32)>,
    calls: Vec<Call>,
    /// The exits right here, and those that can be reached.
    own: Exits,
    reached: Exits,
}

struct Call {
    opener: u32,
    /// The first state inside.
    inside: u32,
    tags: Vec<(Group, Tag)>,
    /// For each of its exits, the state after the group.
    returns: BTreeMap<u32, u32>,
}

/// What a nonterminal of the result stands for.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Phrase {
    Start,
    /// What leads from a state to one of the exits.
    Rest(u32, Exits),
    /// An opener, the nonterminal for the inside, and a closer.
    Group(u32, u32, u32),
}

pub(super) struct Levels<'n> {
    machine: &'n Machine,
    order: Simulation<'n>,
    memory: Memory,
    most_states: usize,
    threads: Interner<Threads>,
    states: Vec<State>,
    /// A closer or the end of the text, with the groups that fit what came before it.
    exits: Interner<(Option<u32>, BTreeSet<Tag>)>,
}

impl<'n> Levels<'n> {
    /// The machine's rules had so many `places`.
    pub(super) fn new(machine: &'n Machine, places: usize, memory: Memory) -> Result<Self, TooLarge> {
        let most_states = (MOST_GROWTH * places).min(MOST_STATES);
        let mut levels = Self {
            machine,
            order: Simulation::new(machine),
            memory,
            most_states,
            threads: Interner::default(),
            states: Vec::new(),
            exits: Interner::default(),
        };
        levels.threads.intern(&Threads::from([(None, 0)]));
        let (most, mut has_changed) = (levels.most_states, true);
        while std::mem::take(&mut has_changed) {
            while let Some(threads) = levels.threads.values().get(levels.states.len()).cloned() {
                let state = levels.state(&threads);
                levels.states.push(state);
                if levels.states.len() > most {
                    return Err(TooLarge);
                }
            }
            for state in (0..levels.states.len()).rev() {
                has_changed |= levels.spread(state);
            }
        }
        Ok(levels)
    }

    fn state(&mut self, threads: &Threads) -> State {
        let (mut steps, mut calls) = (BTreeMap::<u32, Threads>::new(), BTreeMap::<u32, BTreeSet<Group>>::new());
        let mut exits = BTreeMap::<Option<u32>, BTreeSet<Tag>>::new();
        for &(tag, state) in threads {
            for &(letter, to) in &self.machine.state(state).steps {
                match letter {
                    Letter::Terminal(letter) => steps.entry(letter).or_default().insert((tag, to)),
                    Letter::Group(group) => calls.entry(group.opener).or_default().insert(group),
                    Letter::Phrase(_) => unreachable!("calls are made only for parsers that work from the top down"),
                };
            }
            if self.machine.state(state).accepts {
                exits.entry(tag.map(|(closer, _)| closer)).or_default().insert(tag);
            }
        }
        let own = Exits::from_iter(exits.into_iter().map(|exit| self.exits.intern(&exit)));
        let steps = steps.into_iter().map(|(letter, to)| (letter, self.number(to))).collect();
        let call = |(opener, groups): (u32, BTreeSet<Group>)| {
            let numbered = (0..).zip(groups).map(|(number, group)| match self.memory {
                Memory::Exact => (group, Some((group.closer, number))),
                Memory::Closer => (group, Some((group.closer, 0))),
            });
            let tags = Vec::from_iter(numbered);
            let inside = self.number(tags.iter().map(|&(group, tag)| (tag, group.inside)).collect());
            Call { opener, inside, tags, returns: BTreeMap::new() }
        };
        State { steps, calls: calls.into_iter().map(call).collect(), reached: own.clone(), own }
    }

    /// The number of a state. It needs no thread that does only what another of the same group does.
    fn number(&mut self, threads: Threads) -> u32 {
        let threads = maximal(threads, |&(tag, state), &(own, other)| tag == own && self.order.holds(state, other));
        self.threads.intern(&Threads::from_iter(threads))
    }

    /// Follows the exits that have been found since the last time, and says whether there were any.
    fn spread(&mut self, index: usize) -> bool {
        let mut has_changed = false;
        for call in 0..self.states[index].calls.len() {
            let Call { inside, returns, .. } = &self.states[index].calls[call];
            let new = self.states[*inside as usize].reached.iter().filter(|exit| !returns.contains_key(exit));
            for exit in Vec::from_iter(new.copied()) {
                let (fit, tags) = (&self.exits.values()[exit as usize].1, &self.states[index].calls[call].tags);
                let groups = tags.iter().filter(|(_, tag)| fit.contains(tag));
                let after = self.threads.values()[index].iter().flat_map(|&(tag, state)| {
                    let state = self.machine.state(state);
                    groups.clone().filter_map(move |&(group, _)| Some((tag, state.step(Letter::Group(group))?)))
                });
                let after = self.number(after.collect());
                self.states[index].calls[call].returns.insert(exit, after);
                has_changed = true;
            }
        }
        let State { steps, calls, reached, .. } = &self.states[index];
        let nexts = steps.iter().map(|(_, to)| to).chain(calls.iter().flat_map(|call| call.returns.values()));
        let further =
            nexts.filter_map(|&to| self.states.get(to as usize)).flat_map(|to| to.reached.difference(reached));
        let further = Vec::from_iter(further.copied());
        self.states[index].reached.extend(&further);
        has_changed || !further.is_empty()
    }

    /// For each state, the first that does the same, by Moore's algorithm.
    fn blocks(&self) -> Vec<u32> {
        let (mut blocks, mut count) = (vec![0; self.states.len()], 0);
        loop {
            let block = |state: u32| blocks[state as usize];
            let mut firsts = hashbrown::HashMap::new();
            let finer = Vec::from_iter((0..).zip(&self.states).map(|(index, State { steps, calls, own, .. })| {
                let steps = Vec::from_iter(steps.iter().map(|&(letter, to)| (letter, block(to))));
                let call = |call: &Call| {
                    (
                        call.opener,
                        block(call.inside),
                        Vec::from_iter(call.returns.iter().map(|(&exit, &to)| (exit, block(to)))),
                    )
                };
                *firsts.entry((block(index), own, steps, Vec::from_iter(calls.iter().map(call)))).or_insert(index)
            }));
            if std::mem::replace(&mut count, firsts.len()) == count {
                return finer;
            }
            blocks = finer;
        }
    }

    pub(super) fn rules(&self) -> Result<Rules, TooLarge> {
        let (most, blocks, mut phrases) = (self.most_states, self.blocks(), Interner::default());
        let (mut all_bodies, mut owners) = (Vec::new(), Vec::new());
        let rest = |phrases: &mut Interner<Phrase>, state: u32, exits: &Exits| {
            let exits = &self.states[state as usize].reached & exits;
            (!exits.is_empty()).then(|| phrases.intern(&Phrase::Rest(blocks[state as usize], exits)))
        };
        phrases.intern(&Phrase::Start);
        while let Some(phrase) = phrases.values().get(all_bodies.len()).cloned() {
            let [terminal, nonterminal] = [Atom::Terminal, Atom::Nonterminal];
            let (mut bodies, mut owner) = (Vec::new(), Owners::default());
            match phrase {
                Phrase::Start => {
                    bodies.extend(rest(&mut phrases, 0, &self.states[0].reached).map(|id| vec![nonterminal(id)]))
                }
                Phrase::Group(opener, inside, closer) => {
                    bodies.push(vec![terminal(opener), nonterminal(inside), terminal(closer)]);
                    owner = self.owner(&phrases.values()[inside as usize]);
                }
                Phrase::Rest(state, ref exits) => {
                    let State { steps, calls, own, .. } = &self.states[state as usize];
                    bodies.extend((!own.is_disjoint(exits)).then(Vec::new));
                    for &(letter, to) in steps {
                        bodies.extend(rest(&mut phrases, to, exits).map(|id| vec![terminal(letter), nonterminal(id)]));
                    }
                    for Call { opener, inside, returns, .. } in calls {
                        let mut ways = BTreeMap::<(Option<u32>, u32), Exits>::new();
                        for (&exit, &to) in returns {
                            ways.entry((self.exits.values()[exit as usize].0, blocks[to as usize]))
                                .or_default()
                                .insert(exit);
                        }
                        for ((closer, to), inner_exits) in ways {
                            if let Some((closer, after)) = closer.zip(rest(&mut phrases, to, exits))
                                && let Some(inside) = rest(&mut phrases, *inside, &inner_exits)
                            {
                                let group = phrases.intern(&Phrase::Group(*opener, inside, closer));
                                bodies.push(vec![nonterminal(group), nonterminal(after)]);
                            }
                        }
                    }
                    owner = self.owner(&phrase);
                }
            }
            all_bodies.push(bodies);
            owners.push(owner);
            if all_bodies.len() > most {
                return Err(TooLarge);
            }
        }
        Ok(Rules { bodies: all_bodies, owners })
    }

    fn owner(&self, phrase: &Phrase) -> Owners {
        let Phrase::Rest(state, _) = *phrase else { return Owners::default() };
        self.machine.owners_of(self.threads.values()[state as usize].iter().map(|(_, state)| state))
    }
}
