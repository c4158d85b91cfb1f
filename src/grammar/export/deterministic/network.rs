//! A finite automaton for the whole text and for the inside of each bracket group. A whole group is one letter.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};

use hashbrown::{HashMap, HashSet};

use super::brackets::Brackets;
use crate::grammar::components::components;
use crate::grammar::flat::{Atom, Flat};
use crate::lexer::regular::{Dfa, TooLarge};

const MOST_NODES: usize = 200_000;
/// The subset construction can take exponential time, so it gets this many steps for each node.
const STEPS_PER_NODE: usize = 10_000;
/// Recursive rules are unrolled at most so often, and to so many states, in the hope that they stop growing.
const MOST_ROUNDS: usize = 6;
const MOST_STATES: usize = 200;

/// The node at the end of every phrase.
const END: u32 = 0;

/// A place in the rules, with the places that come next.
#[derive(Clone, Debug)]
enum Node {
    End,
    Split(Vec<u32>),
    Letter(usize, u32),
    /// A phrase of a balanced nonterminal.
    Call(u32, u32),
}

pub(super) struct Group {
    /// Its opener and its closer. The whole text has none.
    pub(super) brackets: Option<(usize, usize)>,
    pub(super) inside: Dfa,
    /// The nonterminal in whose rule it opens.
    pub(super) owner: u32,
}

pub(super) struct Network {
    /// The letter of a group is this plus its index.
    pub(super) letters: usize,
    /// The whole text comes last.
    pub(super) groups: Vec<Group>,
    /// For each nonterminal that is called, its phrases.
    pub(super) phrases: Vec<Dfa>,
    pub(super) is_exact: bool,
    /// The number of places in the rules.
    pub(super) size: usize,
}

impl Network {
    /// The rules must have no left recursion.
    pub(super) fn new(flat: &Flat, brackets: &Brackets) -> Result<Self, TooLarge> {
        let (mut nodes, owners) = nodes(flat, brackets)?;
        let letters = brackets.weights.len();
        let (mut spans, mut replaced) = (Vec::new(), Vec::new());
        for (index, node) in nodes.iter().enumerate() {
            if let &Node::Letter(opener, first) = node
                && brackets.weights[opener] > 0
            {
                let known = spans.len();
                let ends = ends(&nodes, &brackets.weights, first);
                spans.extend(ends.into_iter().map(|end| (opener, first, end, owners[index])));
                replaced.push((index, known..spans.len()));
            }
        }
        let first_new = nodes.len();
        nodes.extend(
            spans.iter().enumerate().map(|(group, &(_, _, (_, after), _))| Node::Letter(letters + group, after)),
        );
        for (index, groups) in replaced {
            nodes[index] = Node::Split(groups.map(|group| (first_new + group) as u32).collect());
        }

        let phrases = vec![Dfa::default(); flat.shortest.len()];
        let mut solver = Solver {
            budget: Cell::new(STEPS_PER_NODE * nodes.len().min(10_000)),
            nodes,
            weights: &brackets.weights,
            width: letters + spans.len(),
            phrases,
        };
        let is_exact = solver.solve()?;
        let mut groups = Vec::new();
        for (opener, first, end, owner) in spans {
            groups.push(Group { brackets: Some((opener, end.0)), inside: solver.automaton(first, Some(end))?, owner });
        }
        groups.push(Group { brackets: None, inside: solver.automaton(start(0), None)?, owner: 0 });
        solver
            .spend()
            .then_some(Self { letters, groups, phrases: solver.phrases, is_exact, size: first_new })
            .ok_or(TooLarge)
    }
}

/// The node at which a balanced nonterminal begins.
fn start(id: u32) -> u32 {
    id + 1
}

/// The nodes, each with the nonterminal of its rule. Unbalanced nonterminals are written out where they are used.
fn nodes(flat: &Flat, brackets: &Brackets) -> Result<(Vec<Node>, Vec<u32>), TooLarge> {
    let mut nodes = Vec::from_iter([Node::End].into_iter().chain(flat.nonterminals().map(|_| Node::Split(Vec::new()))));
    let (mut owners, mut copies) = (vec![0; nodes.len()], HashMap::new());
    let balanced = flat.nonterminals().filter(|&id| brackets.is_balanced[id as usize]);
    let mut open = Vec::from_iter(balanced.map(|id| (id, END, start(id))));
    while let Some((head, after, entry)) = open.pop() {
        let mut firsts = Vec::new();
        for &rule in &flat.productive[head] {
            firsts.push(flat.body(rule).iter().rev().fold(after, |next, &atom| {
                let new = nodes.len() as u32;
                nodes.push(match atom {
                    Atom::Terminal(letter) => Node::Letter(letter as usize, next),
                    Atom::Nonterminal(id) if !brackets.is_balanced[id as usize] => {
                        let copy = *copies.entry((id, next)).or_insert(new);
                        if copy != new {
                            return copy;
                        }
                        open.push((id, next, new));
                        Node::Split(Vec::new())
                    }
                    Atom::Nonterminal(id) if next == END => return start(id),
                    Atom::Nonterminal(id) => Node::Call(id, next),
                });
                new
            }));
        }
        nodes[entry as usize] = Node::Split(firsts);
        owners.resize(nodes.len(), head);
        if nodes.len() > MOST_NODES {
            return Err(TooLarge);
        }
    }
    Ok((nodes, owners))
}

/// A closer, with the node after it.
type End = (usize, u32);

/// The ways to close the group whose inside begins at a node.
fn ends(nodes: &[Node], weights: &[i64], first: u32) -> BTreeSet<End> {
    let (mut ends, mut seen, mut open) = (BTreeSet::new(), HashSet::new(), vec![(first, 0)]);
    while let Some((node, depth)) = open.pop() {
        match nodes[node as usize] {
            _ if !seen.insert(node) => {}
            Node::End => {}
            Node::Split(ref nexts) => open.extend(nexts.iter().map(|&next| (next, depth))),
            Node::Letter(letter, next) if depth + weights[letter] < 0 => ends.extend([(letter, next)]),
            Node::Letter(letter, next) => open.push((next, depth + weights[letter])),
            Node::Call(_, next) => open.push((next, depth)),
        }
    }
    ends
}

struct Solver<'s> {
    nodes: Vec<Node>,
    weights: &'s [i64],
    width: usize,
    /// For each nonterminal that is called, the phrases that are known so far.
    phrases: Vec<Dfa>,
    budget: Cell<usize>,
}

/// A node, and if that is a call, the state of the callee's automaton.
type Place = (u32, u32);

impl Solver<'_> {
    /// Takes a step from the budget, if it has one.
    fn spend(&self) -> bool {
        self.budget.replace(self.budget.get().saturating_sub(1)) > 0
    }

    /// Finds the phrases of the nonterminals, or more than those. Says whether they are exact.
    fn solve(&mut self) -> Result<bool, TooLarge> {
        let count = self.phrases.len();
        let mut callees = vec![None; count];
        for node in &self.nodes {
            if let &Node::Call(id, _) = node {
                callees[id as usize].get_or_insert_with(|| self.callees(id));
            }
        }
        let ranks = components(count, |id| callees[id].iter().flatten().copied());
        let mut cycles = BTreeMap::<usize, Vec<usize>>::new();
        (0..count)
            .rev()
            .filter(|&id| callees[id].is_some())
            .for_each(|id| cycles.entry(ranks[id]).or_default().push(id));
        let mut is_exact = true;
        for members in cycles.values() {
            let id = members[0];
            if members.len() == 1 && callees[id].as_ref().is_some_and(|own| !own.contains(&id)) {
                self.phrases[id] = self.automaton(start(id as u32), None)?;
                continue;
            }
            let without_jumps = self.nodes.clone();
            let has_settled = self.unroll(members)?;
            self.nodes = without_jumps;
            if !has_settled {
                self.widen(members)?;
                is_exact = false;
            }
        }
        Ok(is_exact)
    }

    /// Says whether the phrases of mutually recursive nonterminals have stopped growing.
    fn unroll(&mut self, members: &[usize]) -> Result<bool, TooLarge> {
        let is_recursive = |node: &Node| matches!(*node, Node::Call(id, _) if members.contains(&(id as usize)));
        let mut calls = Vec::from_iter((0..self.nodes.len()).filter(|&node| is_recursive(&self.nodes[node])));
        for _ in 0..members.len() + MOST_ROUNDS {
            calls.retain(|&call| !self.add_jump(call));
            let mut has_grown = false;
            for &id in members {
                let more = self.automaton(start(id as u32), None)?;
                if more != self.phrases[id] && !self.phrases[id].is_empty() && more.states().len() > MOST_STATES {
                    return Ok(false);
                }
                has_grown |= std::mem::replace(&mut self.phrases[id], more) != self.phrases[id];
            }
            if !has_grown {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// If nothing need follow a call, lets the callee also end the phrase, and says so. That adds no word, but finds
    /// the loop in `a ::= "-" a b*` at once, where each round would add only one more `-`.
    fn add_jump(&mut self, call: usize) -> bool {
        let Node::Call(id, next) = self.nodes[call] else { return false };
        let may_end = self.closure(vec![(next, 0)]).contains(&(END, 0));
        if may_end {
            self.nodes.push(Node::Call(id, next));
            self.nodes[call] = Node::Split(vec![self.nodes.len() as u32 - 1, start(id)]);
        }
        may_end
    }

    /// Lets a phrase of these nonterminals return to any of their calls of it, as by Mohri and Nederhof.
    fn widen(&mut self, members: &[usize]) -> Result<(), TooLarge> {
        // For a moment, the phrases of each member are a letter of their own.
        let width = self.width;
        self.width += members.len();
        for (letter, &id) in (width..).zip(members) {
            let step = |&is_read: &bool, own| (!is_read && own == letter).then_some(true);
            self.phrases[id] = Dfa::build(self.width, false, step, |&is_read| is_read)?;
        }
        let rules = members.iter().map(|&id| self.automaton(start(id as u32), None)).collect::<Result<Vec<_>, _>>()?;
        self.width = width;
        let places = Vec::from_iter(
            rules.iter().enumerate().flat_map(|(member, own)| own.states().map(move |state| (member, state))),
        );
        let step = |&(member, state): &(usize, u32), letter| Some((member, rules[member].step(state, letter)?));
        let returns = Vec::from_iter(
            (width..width + members.len())
                .map(|letter| Vec::from_iter(places.iter().filter_map(|place| step(place, letter)))),
        );
        let closure = |mut open: Vec<(usize, u32)>| {
            let mut found = BTreeSet::new();
            while let Some(place @ (member, state)) = open.pop().filter(|_| self.spend()) {
                if found.insert(place) {
                    open.extend(
                        (0..members.len())
                            .filter(|callee| step(&place, width + callee).is_some())
                            .map(|callee| (callee, 0)),
                    );
                    open.extend(returns[member].iter().filter(|_| rules[member].accepts(state)));
                }
            }
            found
        };
        let mut widened = Vec::new();
        for (own, rule) in rules.iter().enumerate() {
            let next = |places: &BTreeSet<_>, letter| {
                Some(closure(places.iter().filter_map(|place| step(place, letter)).collect()))
                    .filter(|next| !next.is_empty())
            };
            let accepts =
                |places: &BTreeSet<_>| places.iter().any(|&(member, state)| member == own && rule.accepts(state));
            widened.push(Dfa::build(width, closure(vec![(own, 0)]), next, accepts)?);
        }
        members.iter().zip(widened).for_each(|(&id, phrases)| self.phrases[id] = phrases);
        Ok(())
    }

    /// The nonterminals that are called outside of brackets.
    fn callees(&self, id: u32) -> BTreeSet<usize> {
        let (mut callees, mut seen, mut open) = (BTreeSet::new(), HashSet::new(), vec![start(id)]);
        while let Some(node) = open.pop() {
            match self.nodes[node as usize] {
                _ if !seen.insert(node) => {}
                Node::End => {}
                Node::Split(ref nexts) => open.extend(nexts),
                Node::Letter(_, next) => open.push(next),
                Node::Call(callee, next) => {
                    callees.insert(callee as usize);
                    open.push(next);
                }
            }
        }
        callees
    }

    /// The words that lead from a node to a closer, or without one to the end of the phrase.
    fn automaton(&self, first: u32, end: Option<End>) -> Result<Dfa, TooLarge> {
        let step = |places: &Vec<Place>, letter: usize| {
            let nexts = places.iter().filter_map(|&(node, state)| match self.nodes[node as usize] {
                Node::Letter(own, next) if own == letter && self.weights.get(own) != Some(&-1) => Some((next, 0)),
                Node::Call(id, _) => Some((node, self.phrases[id as usize].step(state, letter)?)),
                _ => None,
            });
            Some(self.closure(nexts.collect())).filter(|places| !places.is_empty())
        };
        let is_last = |&(node, _): &Place| match self.nodes[node as usize] {
            Node::Letter(letter, next) => end == Some((letter, next)),
            _ => node == END && end.is_none(),
        };
        Dfa::build(self.width, self.closure(vec![(first, 0)]), step, |places| places.iter().any(is_last))
    }

    /// The places that follow without a letter, in order and without the splits.
    fn closure(&self, mut open: Vec<Place>) -> Vec<Place> {
        let mut places = BTreeSet::new();
        while let Some(place @ (node, state)) = open.pop().filter(|_| self.spend()) {
            match self.nodes[node as usize] {
                _ if !places.insert(place) => {}
                Node::Split(ref nexts) => open.extend(nexts.iter().map(|&next| (next, 0))),
                Node::Call(id, next) if self.phrases[id as usize].accepts(state) => open.push((next, 0)),
                _ => {}
            }
        }
        let can_go_on = |&(node, state): &Place| match self.nodes[node as usize] {
            Node::Split(_) => false,
            Node::Call(id, _) => self.phrases[id as usize].steps(state).next().is_some(),
            _ => true,
        };
        places.into_iter().filter(can_go_on).collect()
    }
}
