//! Small changes to a grammar's rules that keep its language.

use std::collections::BTreeSet;

use hashbrown::HashSet;

use crate::grammar::flat::Flat;
use crate::grammar::{Class, Grammar, Item, Nonterminal, NonterminalId};
use crate::symbol::Interner;

pub(super) type Body = Vec<Item<char>>;

pub(super) fn nonterminal(item: &Item<char>) -> Option<NonterminalId> {
    if let Item::Nonterminal(id) = item { Some(*id) } else { None }
}

impl Item<char> {
    /// The characters of a terminal or a class.
    pub(super) fn class(&self) -> Option<Class<char>> {
        match self {
            Self::Terminal(character) => Some((*character).into()),
            Self::Class(class) => Some(class.clone()),
            Self::Nonterminal(_) | Self::Token(_) => None,
        }
    }
}

impl Class<char> {
    /// A terminal if the class has one member.
    pub(in crate::grammar) fn into_item(self) -> Item<char> {
        match *self.ranges() {
            [(first, last)] if first == last => Item::Terminal(first),
            _ => Item::Class(self),
        }
    }
}

impl Grammar<char> {
    /// The distinct terminals and classes, as classes.
    pub(super) fn classes(&self) -> Vec<Class<char>> {
        let classes = self.rules().flat_map(|(_, body)| body).filter_map(Item::class);
        BTreeSet::from_iter(classes).into_iter().collect()
    }

    /// Cuts long bodies into parts, since a rule becomes a method and Java limits the size of those.
    pub(super) fn with_short_bodies(mut self) -> Self {
        const LONGEST: usize = 200;
        for head in self.nonterminals() {
            for mut body in self.take_bodies(head) {
                while body.len() > LONGEST {
                    let part =
                        |part: &[Item<char>]| Item::Nonterminal(self.add_helper(head, "part", vec![part.to_vec()]));
                    body = body.chunks(LONGEST).map(part).collect();
                }
                self.add_rule(head, body);
            }
        }
        self
    }

    /// The bodies that are one character become one class, for which llama.cpp keeps one stack.
    pub(super) fn with_characters_joined(mut self) -> Self {
        let class = |body: &Body| if let [only] = &body[..] { only.class() } else { None };
        for Nonterminal { bodies, .. } in &mut self.nonterminals {
            let classes = Vec::from_iter(bodies.iter().filter_map(class));
            if classes.len() > 1 {
                bodies.retain(|body| class(body).is_none());
                bodies.insert(0, vec![Class::from_iter(classes).into_item()]);
            }
        }
        self
    }

    /// The start symbol gets one body, which is one nonterminal.
    pub(super) fn with_single_start(mut self) -> Self {
        let start = self.start();
        if !matches!(self.bodies(start), [body] if matches!(body[..], [Item::Nonterminal(_)])) {
            let bodies = self.take_bodies(start);
            let inner = self.add_helper(start, "text", bodies);
            self.add_rule(start, [Item::Nonterminal(inner)]);
        }
        self
    }

    pub(super) fn take_bodies(&mut self, head: NonterminalId) -> Vec<Body> {
        std::mem::take(&mut self.nonterminals[head.index()].bodies)
    }

    /// Adds a nonterminal that is named after its role in the rules of `owner`.
    pub(super) fn add_helper(&mut self, owner: NonterminalId, role: &str, bodies: Vec<Body>) -> NonterminalId {
        let owner = self.name(owner);
        // The helper of a helper of a helper must not have an ever longer name.
        let helper =
            self.add_nonterminal(format!("{}_{role}", owner.strip_suffix(&format!("_{role}")).unwrap_or(owner)));
        self.nonterminals[helper.index()].bodies = bodies;
        helper
    }

    /// One body that is cheap to copy, with the words of all these.
    pub(super) fn short_body(&mut self, owner: NonterminalId, role: &str, mut bodies: Vec<Body>) -> Body {
        const LONGEST: usize = 6;
        match &bodies[..] {
            [only] if only.len() <= LONGEST => bodies.remove(0),
            _ => vec![Item::Nonterminal(self.add_helper(owner, role, bodies))],
        }
    }

    /// Drops repeated and useless rules.
    pub(super) fn tidy(&mut self) {
        for nonterminal in &mut self.nonterminals {
            let mut seen = HashSet::new();
            nonterminal.bodies.retain(|body| seen.insert(body.clone()));
        }
        *self = self.trimmed();
    }

    /// Puts each nonterminal soon after its first use, under a start symbol that no rule mentions.
    pub(super) fn arranged(mut self) -> Self {
        let mut order = Flat::of(&self).0.reachable();
        let start = Item::Nonterminal(self.start());
        if self.rules().any(|(_, body)| body.contains(&start)) {
            order.insert(0, self.add_helper(self.start(), "start", vec![vec![start]]).0);
        }
        self.rebuilt(&order, |id| self.nonterminals[id as usize].bodies.clone())
    }

    /// Joins bodies that agree up to a nonterminal. A top-down parser would read it once for each of them, which
    /// takes exponential time where it nests. No body may be repeated.
    pub(super) fn with_prefixes_factored(mut self) -> Self {
        let mut open: Vec<_> = self.nonterminals().collect();
        while let Some(head) = open.pop() {
            let (mut prefixes, mut groups) = (Interner::default(), Vec::<Vec<Body>>::new());
            for body in self.take_bodies(head) {
                let end = body.iter().position(|item| nonterminal(item).is_some()).map_or(body.len(), |at| at + 1);
                let group = prefixes.intern(&body[..end].to_vec()) as usize;
                groups.resize(prefixes.values().len(), Vec::new());
                groups[group].push(body);
            }
            for mut group in groups {
                let mut body = group[0].clone();
                if group.len() > 1 {
                    let shared = |&at: &usize| group.iter().all(|other| other.get(at) == Some(&body[at]));
                    let last = (0..body.len()).take_while(shared).filter(|&at| nonterminal(&body[at]).is_some()).last();
                    body.truncate(last.map_or(0, |at| at + 1));
                    for other in &mut group {
                        other.drain(..body.len());
                    }
                    let rest = self.add_helper(head, "then", group);
                    open.push(rest);
                    body.push(Item::Nonterminal(rest));
                }
                self.add_rule(head, body);
            }
        }
        self
    }
}
