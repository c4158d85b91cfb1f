//! Rules over characters while they are being made, and the passes that make them few.

use std::collections::BTreeSet;

use hashbrown::{HashMap, HashSet};

use crate::grammar::alike::merge_alike;
use crate::grammar::flat::{Atom, Flat};
use crate::grammar::groups::Groups;
use crate::grammar::{Class, Grammar, Item, NonterminalId};
use crate::lexer::Pattern;
use crate::lexer::regular::{Cells, Dfa};
use crate::symbol::Interner;

/// A pattern is preferred to a rule for each state while it has at most so many parts for each state.
const PARTS_PER_STATE: usize = 6;

/// What a nonterminal stands for. Of those that are merged, the least gives its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Role {
    Named,
    Gap,
    /// A part of a rule or a pattern.
    Part,
}

/// Nonterminal 0 is the start symbol, and no rule mentions it. A terminal is the number of a class.
#[derive(Debug, Default)]
pub(super) struct Draft {
    pub(super) bodies: Vec<Vec<Vec<Atom>>>,
    /// The role, and the number of the name.
    labels: Vec<(Role, u32)>,
    names: Interner<String>,
    classes: Interner<Class<char>>,
}

impl Draft {
    pub(super) fn name(&mut self, name: &str) -> u32 {
        self.names.intern(&name.to_owned())
    }

    pub(super) fn add(&mut self, role: Role, name: u32, bodies: Vec<Vec<Atom>>) -> u32 {
        self.labels.push((role, name));
        self.bodies.push(bodies);
        self.bodies.len() as u32 - 1
    }

    pub(super) fn text(&mut self, text: &str) -> Vec<Atom> {
        text.chars().map(|character| Atom::Terminal(self.classes.intern(&character.into()))).collect()
    }

    /// A body with the words of a language that is not empty. One text stands for itself.
    /// `again` is a pattern of some of them that becomes a last alternative.
    pub(super) fn language(
        &mut self,
        language: &Dfa,
        again: Option<Pattern>,
        cells: &Cells,
        role: Role,
        name: &str,
    ) -> Vec<Atom> {
        let name = self.name(name);
        let mut bodies = match language.pattern(cells, PARTS_PER_STATE * language.states().len()) {
            Some(Pattern::Text(text)) if role != Role::Gap => return self.text(&text),
            Some(pattern) if pattern == Pattern::EMPTY => return Vec::new(),
            Some(pattern) => vec![self.pattern(&pattern, name)],
            None => {
                let first = self.bodies.len() as u32;
                for state in language.states() {
                    let edges = language.edges(state, cells).into_iter();
                    let steps = edges.map(|(class, to)| {
                        vec![Atom::Terminal(self.classes.intern(&class)), Atom::Nonterminal(first + to)]
                    });
                    let bodies = language.accepts(state).then(Vec::new).into_iter().chain(steps).collect();
                    self.add(Role::Part, name, bodies);
                }
                vec![vec![Atom::Nonterminal(first)]]
            }
        };
        if let Some(again) = again.map(|again| self.pattern(&again, name)) {
            bodies.push(vec![Atom::Nonterminal(self.add(role, name, vec![again]))]);
        }
        vec![Atom::Nonterminal(self.add(role, name, bodies))]
    }

    fn pattern(&mut self, pattern: &Pattern, name: u32) -> Vec<Atom> {
        let (repeated, is_optional) = match pattern {
            Pattern::Optional(part) if matches!(**part, Pattern::Repeat(_)) => (&**part, true),
            _ => (pattern, false),
        };
        let parts = Vec::from_iter(repeated.parts().iter().map(|part| self.pattern(part, name)));
        let bodies = match repeated {
            Pattern::Text(text) => return self.text(text),
            Pattern::Set(class) => return vec![Atom::Terminal(self.classes.intern(class))],
            Pattern::Sequence(_) | Pattern::Named(..) => return parts.concat(),
            Pattern::Choice(_) => parts,
            Pattern::Optional(_) => vec![Vec::new(), parts.concat()],
            Pattern::Repeat(_) => {
                let (once, itself) = (parts.concat(), Atom::Nonterminal(self.bodies.len() as u32));
                self.add(Role::Part, name, vec![Vec::new(), [&once[..], &[itself]].concat()]);
                return [if is_optional { &[][..] } else { &once }, &[itself]].concat();
            }
        };
        vec![Atom::Nonterminal(self.add(Role::Part, name, bodies))]
    }

    pub(super) fn finish(mut self) -> Grammar<char> {
        self.inline();
        self.hoist_gaps();
        for _ in 0..2 {
            merge_alike(&mut self.bodies, |id| self.labels[id].0);
            self.inline();
        }
        let order = Flat::of_bodies(&self.bodies).reachable();
        let ids: HashMap<u32, NonterminalId> = order.iter().copied().zip((0..).map(NonterminalId)).collect();
        let mut grammar = Grammar::new("");
        for _ in 1..order.len() {
            grammar.add_nonterminal("");
        }
        let mut counts = vec![0; self.names.values().len()];
        for &old in &order {
            let (role, name) = self.labels[old as usize];
            let (base, count) = (&self.names.values()[name as usize], &mut counts[name as usize]);
            *count += usize::from(role == Role::Part);
            grammar.set_name(ids[&old], if role == Role::Part { format!("{base}_{count}") } else { base.clone() });
            let item = |atom: &Atom| match *atom {
                Atom::Nonterminal(id) => Item::Nonterminal(ids[&id]),
                Atom::Terminal(class) => self.classes.values()[class as usize].clone().into_item(),
            };
            self.bodies[old as usize].iter().for_each(|body| grammar.add_rule(ids[&old], body.iter().map(item)));
        }
        grammar
    }

    /// Leaves the useless nonterminals no bodies, and drops the bodies that are repeated or change nothing.
    fn trim(&mut self) {
        let flat = Flat::of_bodies(&self.bodies);
        let mut bodies = vec![Vec::new(); self.bodies.len()];
        for head in flat.reachable() {
            let mut seen: HashSet<_> = HashSet::from([vec![Atom::Nonterminal(head)]]);
            let own = flat.productive[head].iter().map(|&rule| flat.body(rule).to_vec());
            bodies[head as usize].extend(own.filter(|body| seen.insert(body.clone())));
        }
        self.bodies = bodies;
    }

    /// Writes out the parts that have one body, where that costs nothing, and those that are a whole alternative.
    fn inline(&mut self) {
        self.trim();
        let mut uses = vec![0; self.bodies.len()];
        self.bodies
            .iter()
            .flatten()
            .flatten()
            .filter_map(|atom| atom.nonterminal())
            .for_each(|id| uses[id as usize] += 1);
        let is_part = |id: u32| self.labels[id as usize].0 == Role::Part;
        let only_body = |atom: Atom| match &self.bodies[atom.nonterminal()? as usize][..] {
            [body] if body.is_empty() => Some(body),
            [body] if is_part(atom.nonterminal()?) && (uses[atom.nonterminal()? as usize] == 1 || body.len() == 1) => {
                Some(body)
            }
            _ => None,
        };
        let written_out = |head: usize| {
            let (mut bodies, mut waiting) = (Vec::new(), Vec::from_iter(self.bodies[head].iter().rev()));
            let mut spliced = BTreeSet::from([head as u32]);
            while let Some(body) = waiting.pop() {
                let (mut flat, mut open) = (Vec::new(), Vec::from_iter(body.iter().rev().copied()));
                while let Some(atom) = open.pop() {
                    match only_body(atom) {
                        Some(inner) => open.extend(inner.iter().rev()),
                        None => flat.push(atom),
                    }
                }
                match flat[..] {
                    [Atom::Nonterminal(id)] if is_part(id) && uses[id as usize] == 1 && spliced.insert(id) => {
                        waiting.extend(self.bodies[id as usize].iter().rev());
                    }
                    _ => bodies.push(flat),
                }
            }
            bodies
        };
        let (mut bodies, mut open) = (vec![None; self.bodies.len()], vec![0]);
        while let Some(head) = open.pop() {
            if bodies[head].is_none() {
                let own: &mut Vec<Vec<Atom>> = bodies[head].insert(written_out(head));
                open.extend(own.iter().flatten().filter_map(|atom| atom.nonterminal()).map(|id| id as usize));
            }
        }
        self.bodies = bodies.into_iter().map(Option::unwrap_or_default).collect();
    }

    /// Where all words of a nonterminal begin with the same gap, puts that before its uses. Copies that differed
    /// only in that gap are then alike, and a parser reads the gap once for all alternatives.
    fn hoist_gaps(&mut self) {
        let count = self.bodies.len();
        let firsts =
            |head: usize| self.bodies[head].iter().map(|body| body.first().and_then(|atom| atom.nonterminal()));
        let users = (0..count).flat_map(|head| firsts(head).flatten().map(move |first| (first, head as u32)));
        let users = Groups::new(count, users);
        // First unknown, then one gap, then none.
        let mut leads = Vec::from_iter((0..count).map(|head| match self.labels[head].0 {
            Role::Gap => Some(Some(head as u32)),
            _ => (head == 0 || firsts(head).any(|first| first.is_none())).then_some(None),
        }));
        let mut open = Vec::from_iter((0..count).filter(|&head| leads[head].is_some()));
        while let Some(first) = open.pop() {
            for &user in users[first as u32].iter().filter(|&&user| self.labels[user as usize].0 != Role::Gap) {
                let own = leads[user as usize];
                leads[user as usize] = if own.is_none() || own == leads[first] { leads[first] } else { Some(None) };
                open.extend((leads[user as usize] != own).then_some(user as usize));
            }
        }
        let lead = |id: u32| leads[id as usize].flatten().filter(|&gap| gap != id).map(Atom::Nonterminal);
        for (head, bodies) in (0..).zip(&mut self.bodies) {
            for body in bodies {
                let atoms = body.iter().flat_map(|&atom| atom.nonterminal().and_then(lead).into_iter().chain([atom]));
                *body = atoms.skip(usize::from(lead(head).is_some())).collect();
            }
        }
    }
}
