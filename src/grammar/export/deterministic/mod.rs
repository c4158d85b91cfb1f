//! Rules that a parser can follow with one token of lookahead, for tools that cannot bear ambiguity.
//!
//! Most languages nest only within brackets, and are regular between them. Such a language has a deterministic visibly
//! pushdown automaton (Alur and Madhusudan 2004), whatever its rules look like. The result has a nonterminal for each
//! state of that automaton, and one for each kind of bracket group. Where there is no such automaton or it is huge, one
//! that accepts a little more takes its place.
//!
//! The passes are `brackets`, `network`, `machine` and `joining`, and then `levels` and `bundles` for a parser that works
//! from the bottom up, or `phrases` for one that works from the top down.

mod brackets;
mod bundles;
mod joining;
mod levels;
mod machine;
mod network;
mod phrases;

use self::levels::{Levels, Memory};
use self::machine::{Machine, Owners};
use self::network::Network;
use crate::grammar::alike::merge_alike;
use crate::grammar::flat::{Atom, Flat};
use crate::grammar::{Class, Grammar, Item, NonterminalId};
use crate::lexer::regular::{Cells, TooLarge};
use crate::symbol::Interner;

/// The tools take minutes to load more.
const MOST_RULES: usize = 20_000;
const MOST_LETTERS: usize = 500;

/// How the consumer's parser works.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Direction {
    /// Each body of a state is empty, or a state that may follow a terminal or a group. Each word has one tree.
    BottomUp,
    /// A body may also begin with a phrase that many states share. The next token decides each step, but for an opener
    /// whose groups differ in what may follow them.
    TopDown,
}

/// The bodies and the owners of each nonterminal.
struct Rules {
    bodies: Vec<Vec<Vec<Atom>>>,
    owners: Vec<Owners>,
}

impl Rules {
    /// The opener and the closer, if the nonterminal is a group.
    fn brackets(&self, id: u32) -> Option<(usize, usize)> {
        let [body] = &self.bodies[id as usize][..] else { return None };
        let [Atom::Terminal(opener), .., Atom::Terminal(closer)] = body[..] else { return None };
        Some((opener as usize, closer as usize))
    }

    /// The nonterminal of the source to name one after: one that has such a group, or else the smallest.
    fn namesake(&self, id: u32, network: &Network) -> Option<u32> {
        let (owners, brackets) = (self.owners[id as usize].iter().copied(), self.brackets(id));
        let has_group = |owner| network.groups.iter().any(|group| (group.owner, group.brackets) == (owner, brackets));
        let size = |owner: u32| Some(network.phrases[owner as usize].states().len()).filter(|&size| size > 0);
        owners.min_by_key(|&owner| (brackets.is_some() && !has_group(owner), size(owner).unwrap_or(usize::MAX)))
    }
}

pub(super) struct Deterministic {
    pub(super) grammar: Grammar<char>,
    /// Whether it has the same language. If not, it has a larger one.
    pub(super) is_exact: bool,
}

impl Grammar<char> {
    /// Whether a nonterminal of a deterministic grammar is a state, and so means nothing in a tree.
    pub(super) fn is_state(&self, id: NonterminalId) -> bool {
        let is_group =
            matches!(self.bodies(id), [body] if matches!(body[..], [_, _, Item::Terminal(_) | Item::Class(_)]));
        id != self.start() && !is_group
    }

    /// The grammar must have no lexer.
    pub(super) fn deterministic(&self, direction: Direction, may_widen: bool) -> Result<Deterministic, TooLarge> {
        let source = self.plain().without_left_recursion().map_err(|_| TooLarge)?;
        let cells = Cells::of(&source.classes());
        if source.rule_count() > MOST_RULES || cells.count() > MOST_LETTERS {
            return Err(TooLarge);
        }
        let flat = over_cells(&source, &cells);
        let network = Network::new(&flat, &brackets::find(&flat, cells.count()))?;
        if !may_widen && !network.is_exact {
            return Err(TooLarge);
        }
        let machine = Machine::new(&network)?.joined()?;
        let attempt = |memory| {
            let mut rules = match direction {
                Direction::BottomUp => Levels::new(&machine, network.size, memory).ok()?.rules().ok()?,
                Direction::TopDown => machine.clone().with_calls().ok()?.rules(),
            };
            merge_alike(&mut rules.bodies, |id| id);
            if direction == Direction::BottomUp {
                rules.bundle();
            }
            let order = Flat::of_bodies(&rules.bodies).reachable();
            let count: usize = order.iter().map(|&id| rules.bodies[id as usize].len()).sum();
            (count <= MOST_RULES).then_some((memory, rules, order))
        };
        let widened = || (may_widen && direction == Direction::BottomUp).then(|| attempt(Memory::Closer)).flatten();
        let (memory, rules, order) = attempt(Memory::Exact).or_else(widened).ok_or(TooLarge)?;
        let (is_exact, bodies) = (network.is_exact && memory == Memory::Exact, &rules.bodies);

        let mut grammar = Self::new(self.name(self.start()));
        let mut ids = vec![grammar.start(); bodies.len()];
        for &id in &order[1..] {
            let owner = rules.namesake(id, &network).and_then(|owner| source.nonterminals.get(owner as usize));
            let owner = owner.map_or("group", |owner| &owner.name);
            let stem = self
                .named()
                .map(|id| self.name(id))
                .filter(|name| owner.starts_with(name))
                .max_by_key(|name| name.len());
            let is_group = rules.brackets(id).is_some();
            let name = stem.unwrap_or(owner);
            ids[id as usize] = grammar.add_nonterminal(if is_group { name.to_owned() } else { format!("{name}_{id}") });
        }
        for &id in &order {
            // Bodies that differ only in their first terminal are joined.
            let (mut tails, mut firsts) = (Interner::default(), Vec::<Vec<&Class<char>>>::new());
            for body in &bodies[id as usize] {
                let first =
                    body.first().and_then(|&atom| if let Atom::Terminal(cell) = atom { Some(cell) } else { None });
                let tail = tails.intern(&(first.is_some(), &body[usize::from(first.is_some())..])) as usize;
                firsts.resize(tails.values().len(), Vec::new());
                firsts[tail].extend(first.map(|cell| cells.class(cell as usize)));
            }
            let item = |atom: &Atom| match *atom {
                Atom::Terminal(cell) => cells.class(cell as usize).clone().into_item(),
                Atom::Nonterminal(id) => Item::Nonterminal(ids[id as usize]),
            };
            for ((has_first, tail), first) in tails.values().iter().zip(firsts) {
                let first = has_first.then(|| Class::from_iter(first).into_item());
                grammar.add_rule(ids[id as usize], first.into_iter().chain(tail.iter().map(item)));
            }
        }
        Ok(Deterministic { grammar, is_exact })
    }
}

/// The rules with cells as their terminals. A class of several cells becomes a further nonterminal.
fn over_cells(grammar: &Grammar<char>, cells: &Cells) -> Flat {
    let mut unions = Interner::default();
    let mut atom = |item: &Item<char>| {
        let Item::Nonterminal(id) = item else {
            return match &Vec::from_iter(cells.within(&item.class().unwrap_or_default()))[..] {
                &[cell] => Atom::Terminal(cell as u32),
                several => Atom::Nonterminal(grammar.nonterminals.len() as u32 + unions.intern(&several.to_vec())),
            };
        };
        Atom::Nonterminal(id.0)
    };
    let mut own = |id| grammar.bodies(id).iter().map(|body| body.iter().map(&mut atom).collect()).collect();
    let mut bodies: Vec<Vec<Vec<Atom>>> = grammar.nonterminals().map(&mut own).collect();
    bodies.extend(
        unions.values().iter().map(|union| union.iter().map(|&cell| vec![Atom::Terminal(cell as u32)]).collect()),
    );
    Flat::of_bodies(&bodies)
}
