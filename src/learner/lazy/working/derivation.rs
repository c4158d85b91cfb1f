//! Derivations, and the ways to make them: shortest, non-empty or random, in a short or a random context.

use std::ops::Range;

use fastrand::Rng;

use super::{Model, Nt, Rule, RuleId, Slot, Sym};
use crate::grammar::Context;
use crate::learner::lazy::Token;

/// The rules of a derivation tree, each before those below it.
pub type Derivation = Vec<RuleId>;

/// What to derive from a nonterminal.
pub enum Fill<'a> {
    /// Its shortest word.
    Least,
    /// Its shortest word that is not empty.
    Solid,
    /// A random word, with about this many free choices.
    Random(&'a mut Rng, u32),
}

impl Model {
    pub fn grow(&self, nt: Nt, fill: &mut Fill<'_>, out: &mut Derivation) {
        match fill {
            Fill::Least | Fill::Random(_, 0) => self.grow_rule(self.least_rule(nt), &mut Fill::Least, out),
            Fill::Solid => {
                let (id, solid_child) = self.solid_rule(nt).unwrap_or((self.least_rule(nt), None));
                out.push(id);
                for (position, child) in self.rule(id).children() {
                    let solid = solid_child == Some(position as u32);
                    self.grow(child, &mut if solid { Fill::Solid } else { Fill::Least }, out);
                }
            }
            Fill::Random(rng, choices) => {
                let options = self.rules_of(nt);
                let mut id = options[rng.usize(..options.len())];
                // A second try keeps a large budget from ending at once.
                if *choices > 2 && self.rule(id).children().next().is_none() {
                    id = options[rng.usize(..options.len())];
                }
                let free = self.rule(id).unit().is_some() && rng.u8(..4) > 0;
                self.grow_rule(id, &mut Fill::Random(rng, *choices - u32::from(!free)), out);
            }
        }
    }

    /// The rule with its children filled.
    pub fn applied(&self, id: RuleId, fill: &mut Fill<'_>) -> Derivation {
        let mut derivation = Vec::new();
        self.grow_rule(id, fill, &mut derivation);
        derivation
    }

    fn grow_rule(&self, id: RuleId, fill: &mut Fill<'_>, out: &mut Derivation) {
        out.push(id);
        let count = self.rule(id).children().count() as u32;
        for (_, child) in self.rule(id).children() {
            match fill {
                Fill::Random(rng, choices) => {
                    let share = (*choices + rng.u32(..count)) / count;
                    self.grow(child, &mut Fill::Random(rng, share), out);
                }
                _ => self.grow(child, fill, out),
            }
        }
    }

    /// Follows a path of [`alternatives`](Self::alternatives), and fills the children of its last rule.
    pub fn grow_alternative(&self, path: &[RuleId], fill: &mut Fill<'_>, out: &mut Derivation) {
        if let Some((&last, units)) = path.split_last() {
            out.extend(units);
            self.grow_rule(last, fill, out);
        }
    }

    /// Puts a derivation into the slots of `path`, innermost first.
    pub fn wrap(&self, inner: Derivation, path: &[Slot], siblings: &mut Fill<'_>) -> Derivation {
        path.iter().fold(inner, |inner, &slot| self.put(&inner, slot, siblings))
    }

    /// Like [`wrap`](Self::wrap), and puts the result into its shortest context.
    pub fn embed(&self, inner: Derivation, path: &[Slot], siblings: &mut Fill<'_>) -> Derivation {
        let mut inner = self.wrap(inner, path, siblings);
        while let Some(slot) = self.parent(self.rule(inner[0]).head) {
            inner = self.put(&inner, slot, &mut Fill::Least);
        }
        inner
    }

    fn put(&self, inner: &[RuleId], slot: Slot, siblings: &mut Fill<'_>) -> Derivation {
        let mut out = vec![slot.rule];
        for (position, child) in self.rule(slot.rule).children() {
            if position == slot.position as usize {
                out.extend(inner);
            } else {
                self.grow(child, siblings, &mut out);
            }
        }
        out
    }

    /// Extends a path for [`embed`](Self::embed) that starts at `bottom` by up to `steps` random sites.
    pub fn climb(&self, bottom: Nt, path: &mut Vec<Slot>, steps: usize, rng: &mut Rng) {
        let goal = path.len() + steps;
        while path.len() < goal {
            let top = path.last().map_or(bottom, |slot| self.rule(slot.rule).head);
            let Some(&slot) = rng.choice(self.uses(top)) else { break };
            path.push(slot);
        }
    }

    /// The word of a derivation. One that is cut short gives the word up to the first node that is missing.
    pub fn spell(&self, derivation: &[RuleId]) -> Vec<Token> {
        let mut word = Vec::new();
        let mut rules = derivation.iter();
        let mut open: Vec<_> = rules.next().map(|&id| self.rule(id).body.iter()).into_iter().collect();
        while let Some(body) = open.last_mut() {
            match body.next() {
                Some(&Sym::Token(token)) => word.push(token),
                Some(Sym::Nt(_)) => match rules.next() {
                    Some(&id) => open.push(self.rule(id).body.iter()),
                    None => break,
                },
                None => drop(open.pop()),
            }
        }
        word
    }

    /// The part of the derivation that is the node at `root` and all below it.
    pub fn subtree(&self, derivation: &[RuleId], root: usize) -> Range<usize> {
        let (mut end, mut open) = (root, 1);
        while open > 0 {
            open = open + self.rule(derivation[end]).children().count() - 1;
            end += 1;
        }
        root..end
    }

    /// A word that the symbols derive.
    pub fn word_of(&self, form: &[Sym], fill: &mut Fill<'_>) -> Vec<Token> {
        let mut word = Vec::new();
        for &sym in form {
            match sym {
                Sym::Token(token) => word.push(token),
                Sym::Nt(nt) => {
                    let mut derivation = Vec::new();
                    self.grow(nt, fill, &mut derivation);
                    word.extend(self.spell(&derivation));
                }
            }
        }
        word
    }

    pub fn shortest(&self, form: &[Sym]) -> Vec<Token> {
        self.word_of(form, &mut Fill::Least)
    }

    /// A short word for each of the nonterminal's [`alternatives`](Self::alternatives), shortest first.
    pub fn specimens(&self, nt: Nt) -> &[Vec<Token>] {
        let cells = self.specimens.get_or_init(|| self.rules.nonterminals().map(|_| Default::default()).collect());
        cells[nt.index()].get_or_init(|| {
            let mut words = vec![self.shortest(&[Sym::Nt(nt)])];
            for path in self.alternatives(nt) {
                let mut derivation = Vec::new();
                self.grow_alternative(&path, &mut Fill::Solid, &mut derivation);
                words.push(self.spell(&derivation));
            }
            words.sort_by(|a, b| (a.len(), a).cmp(&(b.len(), b)));
            words.dedup();
            words
        })
    }

    /// The shortest context of `body[span]` in the rule, with the rest of the body filled as told.
    pub fn context_in(&self, rule: &Rule, span: Range<usize>, siblings: &mut Fill<'_>) -> Context<Token> {
        let Context { mut left, right } = self.context(rule.head);
        left.extend(self.word_of(&rule.body[..span.start], siblings));
        Context { left, right: [self.word_of(&rule.body[span.end..], siblings), right].concat() }
    }

    /// The nonterminal's shortest context.
    pub fn context(&self, nt: Nt) -> Context<Token> {
        match self.parent(nt) {
            Some(slot) => self.context_in(self.rule(slot.rule), slot.span(), &mut Fill::Least),
            None => Context { left: Vec::new(), right: Vec::new() },
        }
    }

    /// One derivation of a sentence.
    pub fn derivation(&self, word: &[Token]) -> Option<Derivation> {
        self.deriver()(word)
    }

    /// The same for many sentences.
    pub fn deriver(&self) -> impl FnMut(&[Token]) -> Option<Derivation> {
        let (grammar, ids) = self.rules.to_grammar();
        let mut nonterminals: Vec<_> = self.rules.nonterminals().collect();
        nonterminals.sort_by_key(|nt| ids[nt.index()]);
        let mut parser = grammar.parser();
        move |word| {
            let mut derivation = Vec::new();
            for node in parser.parse(word).ok()?.nodes() {
                let nt = nonterminals[node.nonterminal().index()];
                if node.span().is_empty() {
                    self.grow(nt, &mut Fill::Least, &mut derivation);
                } else {
                    derivation.push(self.rules_of(nt)[node.body_index()]);
                }
            }
            Some(derivation)
        }
    }
}
