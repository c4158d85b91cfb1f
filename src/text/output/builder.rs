//! A grammar of characters under construction, with groups, repetition and patterns.

use hashbrown::{HashMap, HashSet};

use super::names::FALLBACK;
use crate::Grammar;
use crate::grammar::{Evidence, Item, NonterminalId};
use crate::text::pattern::Pattern;

/// The most items of a body that is written in place.
const SHORT: usize = 8;

pub(super) type Body = Vec<Item<char>>;

#[derive(Clone, Debug, Default)]
pub(super) struct Rule {
    /// `None` for a helper, which is printed in place.
    pub(super) name: Option<String>,
    pub(super) bodies: Vec<Body>,
    pub(super) evidence: Option<Evidence<char>>,
    /// Whether it describes a token or a gap. Those are printed last.
    lexical: bool,
}

/// The first nonterminal is the start symbol.
#[derive(Debug, Default)]
pub(super) struct Builder {
    pub(super) rules: Vec<Rule>,
    named: HashMap<(String, Pattern), NonterminalId>,
    /// What stands for an opening name and for a closing one.
    pub(super) agreeing: [Option<NonterminalId>; 2],
}

impl Builder {
    pub(super) fn add(&mut self, name: Option<&str>, bodies: Vec<Body>) -> NonterminalId {
        self.rules.push(Rule { name: name.map(str::to_owned), bodies, ..Rule::default() });
        NonterminalId(self.rules.len() as u32 - 1)
    }

    pub(super) fn add_lexical(&mut self, name: &str, bodies: Vec<Body>) -> NonterminalId {
        let id = self.add(Some(name), bodies);
        self.rules[id.index()].lexical = true;
        id
    }

    /// Any one of the bodies.
    pub(super) fn group(&mut self, mut bodies: Vec<Body>) -> Body {
        if bodies.len() == 1 { bodies.swap_remove(0) } else { vec![Item::Nonterminal(self.add(None, bodies))] }
    }

    pub(super) fn optional(&mut self, mut bodies: Vec<Body>) -> Body {
        bodies.push(Vec::new());
        self.group(bodies)
    }

    /// `first`, and then any number of `more`.
    pub(super) fn repeat(&mut self, first: Body, more: Body) -> Body {
        let itself = Item::Nonterminal(NonterminalId(self.rules.len() as u32));
        self.group(vec![first, [vec![itself], more].concat()])
    }

    /// The nonterminal with this name for a pattern.
    pub(super) fn token(&mut self, name: &str, pattern: &Pattern) -> Item<char> {
        let key = (name.to_owned(), pattern.clone());
        if !self.named.contains_key(&key) {
            let bodies = self.alternatives(pattern);
            let id = self.add_lexical(name, bodies);
            self.named.insert(key.clone(), id);
        }
        Item::Nonterminal(self.named[&key])
    }

    fn alternatives(&mut self, pattern: &Pattern) -> Vec<Body> {
        match pattern {
            Pattern::Choice(parts) => parts.iter().map(|part| self.lower(part)).collect(),
            _ => vec![self.lower(pattern)],
        }
    }

    pub(super) fn lower(&mut self, pattern: &Pattern) -> Body {
        match pattern {
            Pattern::Text(text) => text.chars().map(Item::Terminal).collect(),
            Pattern::Set(chars) => match *chars.class().ranges() {
                [(first, last)] if first == last => vec![Item::Terminal(first)],
                _ => vec![Item::Class(chars.class().clone())],
            },
            Pattern::Sequence(parts) => parts.iter().flat_map(|part| self.lower(part)).collect(),
            Pattern::Named(name, part) => vec![self.token(name, part)],
            Pattern::Choice(_) => {
                let bodies = self.alternatives(pattern);
                self.group(bodies)
            }
            Pattern::Repeat(part) => {
                let part = self.lower(part);
                self.repeat(part.clone(), part)
            }
            Pattern::Optional(part) => match &**part {
                Pattern::Repeat(part) => {
                    let part = self.lower(part);
                    self.repeat(Vec::new(), part)
                }
                part => {
                    let bodies = self.alternatives(part);
                    self.optional(bodies)
                }
            },
        }
    }

    /// Writes in place each rule of the structure that has one body and is not worth a name.
    fn inline(&mut self) {
        for index in 0..self.rules.len() {
            let itself = Item::Nonterminal(NonterminalId(index as u32));
            self.rules[index].bodies.retain(|body| *body != [itself.clone()]);
            let rule = &self.rules[index];
            let [body] = &rule.bodies[..] else { continue };
            if index == 0 || rule.lexical || body.contains(&itself) {
                continue;
            }
            let uses = |rule: &Rule| rule.bodies.iter().flatten().filter(|item| **item == itself).count();
            let users: Vec<_> = self.rules.iter().map(uses).filter(|&uses| uses > 0).collect();
            let trivial = matches!(body[..], [Item::Nonterminal(_)])
                || body.len() <= SHORT && body.iter().all(|item| matches!(item, Item::Terminal(_)));
            let nameless = rule.name.as_deref() == Some(FALLBACK);
            if trivial || body.len() <= SHORT && (users == [1] || nameless && users.len() == 1) {
                let body = body.clone();
                for other in
                    self.rules.iter_mut().flat_map(|rule| &mut rule.bodies).filter(|other| other.contains(&itself))
                {
                    *other = other
                        .iter()
                        .flat_map(|item| if *item == itself { body.clone() } else { vec![item.clone()] })
                        .collect();
                }
                self.rules[index].bodies.clear();
            }
        }
    }

    /// The useful rules in reading order, with names that differ.
    pub(super) fn finish(mut self) -> Grammar<char> {
        self.inline();
        let mut order = vec![0];
        let mut owners = HashMap::<usize, usize>::from([(0, 0)]);
        let mut next = 0;
        while let Some(&head) = order.get(next) {
            next += 1;
            for item in self.rules[head].bodies.iter().flatten() {
                if let Item::Nonterminal(id) = item
                    && !owners.contains_key(&id.index())
                {
                    let owner = if self.rules[id.index()].name.is_some() { id.index() } else { owners[&head] };
                    owners.insert(id.index(), owner);
                    order.push(id.index());
                }
            }
        }
        order.sort_by_key(|index| (self.rules[*index].name.is_none(), self.rules[owners[index]].lexical));
        let mut grammar = Grammar::new("");
        let mut ids = HashMap::new();
        let mut taken = HashSet::new();
        let mut helpers = HashMap::<usize, usize>::new();
        for &index in &order {
            let name = match &self.rules[index].name {
                Some(name) => (1..)
                    .map(|count| if count == 1 { name.clone() } else { format!("{name}{count}") })
                    .find(|name| taken.insert(name.clone())),
                None => {
                    let count = helpers.entry(owners[&index]).or_default();
                    *count += 1;
                    Some(format!("{}_{count}", grammar.name(ids[&owners[&index]])))
                }
            };
            let id = if index == 0 { grammar.start() } else { grammar.add_nonterminal("") };
            grammar.set_name(id, name.unwrap_or_default());
            ids.insert(index, id);
        }
        for (index, rule) in self.rules.into_iter().enumerate() {
            let Some(&head) = ids.get(&index) else { continue };
            let moved =
                |item| if let Item::Nonterminal(id) = item { Item::Nonterminal(ids[&id.index()]) } else { item };
            rule.bodies.into_iter().for_each(|body| grammar.add_rule(head, body.into_iter().map(moved)));
            rule.evidence.into_iter().for_each(|evidence| grammar.set_evidence(head, evidence));
        }
        grammar.trimmed()
    }
}
