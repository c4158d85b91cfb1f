//! Rules for a parser that works from the top down. A machine has a copy of an expression's states for each place where
//! one can stand. Here those copies become calls again, wherever the next letter tells whether the phrase goes on.

use std::cmp::Reverse;

use hashbrown::{HashMap, HashSet};

use super::Rules;
use super::machine::{Group, Letter, Machine, Owners, State};
use crate::grammar::flat::Atom;
use crate::lexer::regular::TooLarge;
use crate::symbol::Interner;

/// A phrase with fewer states is not worth a call.
const FEWEST_STATES: usize = 4;
/// A phrase with up to so many can be called in the middle too, after a beginning that it shares with something else.
const MOST_ENTRIES: usize = 100;
/// A phrase is called if that saves one step in so many.
const LEAST_GAIN: usize = 25;
/// The search ends after so many steps and pairs of states, and the copies that are left stay.
const MOST_WORK: usize = 50_000_000;

impl Machine {
    /// The same language with calls. The machine must have at most one step for each letter.
    pub(super) fn with_calls(mut self) -> Result<Self, TooLarge> {
        let (mut work, mut called) = (0, Called::default());
        // What a phrase saves only falls as others are called, so most need not be tried again.
        let mut gains = Vec::from_iter((0..self.phrases.len()).map(|phrase| (usize::MAX, Reverse(phrase))));
        while let Some((_, Reverse(phrase))) = gains.pop().filter(|_| work < MOST_WORK) {
            let entries = self.entries(self.phrases[phrase].1);
            if entries.is_empty() {
                continue;
            }
            let (size, new) = (self.size(), self.calling(&entries, &called, &mut work)?);
            let gain = (size.saturating_sub(new.0.size()), Reverse(phrase));
            if gains.last().is_some_and(|&other| other > gain) {
                gains.insert(gains.partition_point(|&other| other < gain), gain);
            } else if gain.0 * LEAST_GAIN > size {
                (self, called) = new;
            } else {
                break;
            }
        }
        self.minimal()
    }

    fn size(&self) -> usize {
        self.needed().iter().map(|&state| self.state(state).steps.len()).sum()
    }

    /// The states of a phrase, without those inside its groups.
    fn level(&self, first: u32) -> Vec<u32> {
        self.reached(first, |_, to| [to])
    }

    /// The states of a phrase at which a call may begin, those with most steps first.
    fn entries(&self, first: u32) -> Vec<u32> {
        let own = self.level(first);
        let is_entry = |&&state: &&u32| match state == first {
            true => own.len() >= FEWEST_STATES,
            false => own.len() <= MOST_ENTRIES && self.level(state).len() >= FEWEST_STATES.max(own.len() / 2),
        };
        let mut entries = Vec::from_iter(own.iter().filter(is_entry).copied());
        entries.sort_by_key(|&entry| Reverse(self.state(entry).steps.len()));
        entries
    }

    /// The machine in which each state that begins like one of the entries calls it.
    fn calling(&self, entries: &[u32], called: &Called, work: &mut usize) -> Result<(Self, Called), TooLarge> {
        let (mut now_called, mut rest_owners) = (Called::default(), HashMap::<State, Owners>::new());
        let phrases = self.phrases.iter().map(|&(id, state)| (id, Key::Old(state)));
        let machine = Self::explore(Key::Old(0), phrases, |key, keys| {
            let (state, owners) = match *key {
                Key::Old(state) | Key::Called(state) => (self.state(state), self.owners[state as usize].clone()),
                Key::Rest(ref rest) => (rest, rest_owners[rest].clone()),
            };
            *work += state.steps.len();
            let is_new = matches!(key, Key::Called(_));
            let is_called = is_new || matches!(key, Key::Old(state) if called.contains(state));
            now_called.extend(keys.id(key).filter(|_| is_called));
            let mut calls = entries.iter().filter_map(|&entry| Some((entry, self.rest(state, entry, work)?)));
            let (mut steps, mut accepts, mut call) = (state.steps.clone(), state.accepts, None);
            if !is_called && let Some((entry, rest)) = calls.next() {
                // A phrase that may be empty stands for the rest's steps too.
                let first = self.state(entry);
                steps.retain(|&(letter, _)| !first.accepts && first.step(letter).is_none());
                accepts &= !first.accepts;
                rest_owners.entry(rest.clone()).or_insert_with(|| owners.clone());
                call = Some((Letter::Phrase(keys.intern(&Key::Called(entry))), keys.intern(&Key::Rest(rest))));
            }
            let next = if is_new { Key::Called } else { Key::Old };
            let step = |(letter, to): (Letter, u32)| {
                (letter.renamed(|inner| keys.intern(&Key::Old(inner))), keys.intern(&next(to)))
            };
            (State::new(steps.into_iter().map(step).chain(call), accepts), owners)
        })?;
        Ok((machine, now_called))
    }

    /// What follows, if the words of a state that begin like those of `entry` are all these and then the same rest.
    fn rest(&self, state: &State, entry: u32, work: &mut usize) -> Option<State> {
        let (mut rest, mut seen, mut open) = (None, HashSet::new(), vec![(self.state(entry), state)]);
        let mut is_first = true;
        while let Some((inner, outer)) = open.pop() {
            *work += 1;
            for &(letter, to) in &inner.steps {
                let pair = (to, outer.step(letter)?);
                open.extend(seen.insert(pair).then(|| (self.state(pair.0), self.state(pair.1))));
            }
            let others = outer.steps.iter().copied().filter(|&(letter, _)| inner.step(letter).is_none());
            let others = State::new(others, outer.accepts);
            let fits = match inner.accepts {
                true => *rest.get_or_insert_with(|| others.clone()) == others,
                false => is_first || others == State::default(),
            };
            fits.then_some(())?;
            is_first = false;
        }
        rest
    }

    /// A nonterminal for each state and each group.
    pub(super) fn rules(&self) -> Rules {
        let mut groups = Interner::default();
        let mut body = |&(letter, to): &(Letter, u32)| {
            let first = match letter {
                Letter::Terminal(terminal) => Atom::Terminal(terminal),
                Letter::Group(group) => Atom::Nonterminal(self.states.len() as u32 + groups.intern(&group)),
                Letter::Phrase(first) => Atom::Nonterminal(first),
            };
            Vec::from_iter([first].into_iter().chain(self.atom(to)))
        };
        let bodies = |state: &State| state.steps.iter().map(&mut body).chain(state.accepts.then(Vec::new)).collect();
        let mut rules = Rules { bodies: self.states.iter().map(bodies).collect(), owners: self.owners.clone() };
        for &Group { opener, closer, inside } in groups.values() {
            let body = [Atom::Terminal(opener)].into_iter().chain(self.atom(inside)).chain([Atom::Terminal(closer)]);
            rules.bodies.push(vec![body.collect()]);
            rules.owners.push(self.owners[inside as usize].clone());
        }
        rules
    }

    /// Nothing, if the state has only the empty word.
    fn atom(&self, state: u32) -> Option<Atom> {
        (!self.state(state).steps.is_empty() || !self.state(state).accepts).then_some(Atom::Nonterminal(state))
    }
}

/// The states of the phrases that are called. They call no others: a call within an expression would have to guess
/// how an operand ends, since that decides which gap the next token needs.
type Called = HashSet<u32>;

/// What a state of the machine with calls stands for.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Key {
    Old(u32),
    /// The same as the old state, within the phrase that is called.
    Called(u32),
    /// What follows a call.
    Rest(State),
}
