//! A grammar as arrays of integers, on which the algorithms run whatever the symbol type.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use super::alphabet::{Alphabet, Codes};
use super::groups::Groups;
use super::{Grammar, Item};
use crate::Symbol;
use crate::symbol::Interner;

/// No longer word is ever built. Thirty rules are enough to describe one that fills the memory.
pub(super) const LONGEST_WORD: u64 = 1 << 24;

/// An [`Item`] as a number. A terminal is an index into [`Flat::terminals`], and may be a class.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Atom {
    Terminal(u32),
    Nonterminal(u32),
}

impl Atom {
    pub(super) fn nonterminal(self) -> Option<u32> {
        if let Self::Nonterminal(id) = self { Some(id) } else { None }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Rule {
    pub(super) head: u32,
    /// The rule's place in [`Grammar::bodies`].
    pub(super) index: u32,
    atoms: Range<u32>,
}

/// How a nonterminal derives a shortest word. Following these rules always ends.
#[derive(Clone, Copy, Debug)]
pub(super) struct Shortest {
    pub(super) length: u64,
    pub(super) rule: u32,
}

#[derive(Clone, Debug)]
pub(super) struct Flat {
    atoms: Vec<Atom>,
    pub(super) rules: Vec<Rule>,
    pub(super) terminals: Vec<Codes>,
    /// For each nonterminal; `None` if it derives nothing.
    pub(super) shortest: Vec<Option<Shortest>>,
    /// For each nonterminal, those of its rules that derive something.
    pub(super) productive: Groups<u32>,
}

impl Flat {
    pub(super) fn of<T: Symbol>(grammar: &Grammar<T>) -> (Self, Alphabet<T>) {
        let alphabet = Alphabet::of(grammar);
        let mut terminals = Interner::<Codes>::default();
        let (mut atoms, mut rules) = (Vec::new(), Vec::with_capacity(grammar.rule_count()));
        let range = |first, last| (alphabet.code(first), alphabet.code(last));
        for head in grammar.nonterminals() {
            for (index, body) in grammar.bodies(head).iter().enumerate() {
                if body.iter().any(|item| grammar.matches_nothing(item)) {
                    continue;
                }
                let start = atoms.len() as u32;
                atoms.extend(body.iter().map(|item| {
                    let codes = match item {
                        Item::Nonterminal(id) => return Atom::Nonterminal(id.0),
                        Item::Terminal(symbol) => Codes::from_slice(&[range(symbol, symbol)]),
                        Item::Token(token) => Codes::from_slice(&[(token.0, token.0)]),
                        Item::Class(class) => class.ranges().iter().map(|(first, last)| range(first, last)).collect(),
                    };
                    Atom::Terminal(terminals.intern(&codes))
                }));
                rules.push(Rule { head: head.0, index: index as u32, atoms: start..atoms.len() as u32 });
            }
        }
        (Self::new(grammar.nonterminals().len(), atoms, rules, terminals.values().to_vec()), alphabet)
    }

    /// The grammar with these bodies for each nonterminal. It knows nothing of what its terminals are.
    pub(super) fn of_bodies(bodies: &[Vec<Vec<Atom>>]) -> Self {
        let (mut atoms, mut rules) = (Vec::new(), Vec::new());
        for (head, bodies) in (0..).zip(bodies) {
            for (index, body) in (0..).zip(bodies) {
                let start = atoms.len() as u32;
                atoms.extend_from_slice(body);
                rules.push(Rule { head, index, atoms: start..atoms.len() as u32 });
            }
        }
        Self::new(bodies.len(), atoms, rules, Vec::new())
    }

    /// Finds the shortest words by Knuth's generalisation of Dijkstra's algorithm.
    fn new(count: usize, atoms: Vec<Atom>, rules: Vec<Rule>, terminals: Vec<Codes>) -> Self {
        let mut flat = Self { atoms, rules, terminals, shortest: vec![None; count], productive: Groups::new(0, []) };
        let all = 0..flat.rules.len() as u32;
        let uses = Groups::new(count, all.clone().flat_map(|rule| flat.callees(rule).map(move |id| (id, rule))));
        let mut unknown: Vec<usize> = all.clone().map(|rule| flat.callees(rule).count()).collect();
        let entry = |flat: &Self, rule| Reverse((flat.length(flat.body(rule)), rule));
        let mut queue: BinaryHeap<_> =
            all.clone().filter(|&rule| unknown[rule as usize] == 0).map(|rule| entry(&flat, rule)).collect();
        while let Some(Reverse((length, rule))) = queue.pop() {
            let head = flat.head(rule);
            if flat.shortest[head as usize].is_some() {
                continue;
            }
            flat.shortest[head as usize] = Some(Shortest { length, rule });
            for &user in &uses[head] {
                unknown[user as usize] -= 1;
                if unknown[user as usize] == 0 && flat.shortest[flat.head(user) as usize].is_none() {
                    queue.push(entry(&flat, user));
                }
            }
        }
        flat.productive =
            Groups::new(count, all.filter(|&rule| unknown[rule as usize] == 0).map(|rule| (flat.head(rule), rule)));
        flat
    }

    pub(super) fn nonterminals(&self) -> Range<u32> {
        0..self.shortest.len() as u32
    }

    pub(super) fn head(&self, rule: u32) -> u32 {
        self.rules[rule as usize].head
    }

    pub(super) fn body(&self, rule: u32) -> &[Atom] {
        let atoms = &self.rules[rule as usize].atoms;
        &self.atoms[atoms.start as usize..atoms.end as usize]
    }

    /// The nonterminals in a rule's body.
    pub(super) fn callees(&self, rule: u32) -> impl Iterator<Item = u32> {
        self.body(rule).iter().filter_map(|atom| atom.nonterminal())
    }

    /// The length of the shortest word that the atoms derive, or `u64::MAX` if there is none.
    pub(super) fn length(&self, atoms: &[Atom]) -> u64 {
        let length = |atom: &Atom| match *atom {
            Atom::Terminal(_) => 1,
            Atom::Nonterminal(id) => self.shortest[id as usize].map_or(u64::MAX, |shortest| shortest.length),
        };
        atoms.iter().map(length).fold(0, u64::saturating_add)
    }

    pub(super) fn is_nullable(&self, atom: Atom) -> bool {
        self.length(&[atom]) == 0
    }

    /// The nonterminals that productive rules lead to from the start symbol, breadth first.
    pub(super) fn reachable(&self) -> Vec<u32> {
        let mut seen = vec![false; self.shortest.len()];
        seen[0] = true;
        let (mut order, mut next) = (vec![0], 0);
        while let Some(&head) = order.get(next) {
            let callees = self.productive[head].iter().flat_map(|&rule| self.callees(rule));
            order.extend(callees.filter(|&id| !std::mem::replace(&mut seen[id as usize], true)));
            next += 1;
        }
        order
    }

    /// The reachable nonterminals in the grammar's order.
    pub(super) fn useful(&self) -> Vec<u32> {
        let mut useful = self.reachable();
        useful.sort_unstable();
        useful
    }

    /// Appends a shortest word of a productive atom. `pick` chooses from a class.
    pub(super) fn spell(&self, atom: Atom, word: &mut Vec<u32>, mut pick: impl FnMut(&Codes) -> u32) {
        let mut open = smallvec::SmallVec::<[Atom; 32]>::from_slice(&[atom]);
        while let Some(atom) = open.pop() {
            match atom {
                Atom::Terminal(id) => word.push(pick(&self.terminals[id as usize])),
                Atom::Nonterminal(id) => {
                    if let Some(shortest) = self.shortest[id as usize].filter(|shortest| shortest.length > 0) {
                        open.extend(self.body(shortest.rule).iter().rev().copied());
                    }
                }
            }
        }
    }
}
