//! Rules as a plain list.

use std::hash::{BuildHasher, BuildHasherDefault, Hash};

use siphasher::sip::SipHasher13;
use smallvec::SmallVec;

use super::RuleId;
use crate::Grammar;
use crate::grammar::{Item, NonterminalId};
use crate::learner::lazy::Token;

/// A nonterminal. Its number changes when the rules are tidied, but its label does not.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Nt(pub u32);

impl Nt {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Sym {
    Token(Token),
    Nt(Nt),
}

impl Sym {
    pub fn nt(self) -> Option<Nt> {
        match self {
            Self::Nt(nt) => Some(nt),
            Self::Token(_) => None,
        }
    }

    pub fn token(self) -> Option<Token> {
        match self {
            Self::Token(token) => Some(token),
            Self::Nt(_) => None,
        }
    }
}

pub type Body = SmallVec<[Sym; 5]>;

pub fn literal(word: &[Token]) -> Body {
    word.iter().copied().map(Sym::Token).collect()
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Rule {
    pub head: Nt,
    pub body: Body,
}

impl Rule {
    /// The nonterminal that is the whole body.
    pub fn unit(&self) -> Option<Nt> {
        match self.body[..] {
            [only] => only.nt(),
            _ => None,
        }
    }

    /// Whether the body begins or ends with the head.
    pub fn recurs_at_edge(&self) -> bool {
        [self.body.first(), self.body.last()].contains(&Some(&Sym::Nt(self.head)))
    }

    /// The nonterminals of the body, with their positions.
    pub fn children(&self) -> impl DoubleEndedIterator<Item = (usize, Nt)> + '_ {
        self.body.iter().enumerate().filter_map(|(position, sym)| Some((position, sym.nt()?)))
    }

    /// The rule with `with` in the place of `body[span]`.
    pub fn replaced(&self, span: std::ops::Range<usize>, with: &[Sym]) -> Self {
        let body = self.body[..span.start].iter().chain(with).chain(&self.body[span.end..]).copied().collect();
        Self { head: self.head, body }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rules {
    pub start: Nt,
    /// What identifies each nonterminal from one grammar to the next.
    pub labels: Vec<u64>,
    pub list: Vec<Rule>,
}

impl Default for Rules {
    fn default() -> Self {
        Self { start: Nt(0), labels: vec![0], list: Vec::new() }
    }
}

impl Rules {
    pub fn nonterminals(&self) -> impl DoubleEndedIterator<Item = Nt> + ExactSizeIterator + use<> {
        (0..self.labels.len() as u32).map(Nt)
    }

    /// A new nonterminal, labelled after what made it.
    pub fn fresh(&mut self, origin: impl Hash) -> Nt {
        let mut label = BuildHasherDefault::<SipHasher13>::default().hash_one(origin);
        while self.labels.contains(&label) {
            label = label.wrapping_add(1);
        }
        self.labels.push(label);
        Nt(self.labels.len() as u32 - 1)
    }

    pub fn add(&mut self, head: Nt, body: &[Sym]) {
        self.list.push(Rule { head, body: body.into() });
    }

    pub fn without(&self, id: RuleId) -> Self {
        let mut rules = self.clone();
        rules.list.remove(id.index());
        rules
    }

    /// Puts a new start symbol above the old one.
    pub fn wrap_start(&mut self, origin: impl Hash) -> Nt {
        let start = self.fresh(origin);
        self.add(start, &[Sym::Nt(self.start)]);
        self.start = start;
        start
    }

    /// What identifies a rule from one grammar to the next.
    pub fn key(&self, rule: &Rule) -> u64 {
        rule.body.iter().fold(self.labels[rule.head.index()], |key, sym| {
            let part = match *sym {
                Sym::Token(token) => u64::from(token.0) + 1,
                Sym::Nt(nt) => !self.labels[nt.index()],
            };
            (key.rotate_left(23) ^ part).wrapping_mul(0x9E37_79B9_7F4A_7C15).wrapping_add(key >> 29)
        })
    }

    /// The number of symbols and rules.
    pub fn size(&self) -> usize {
        self.list.iter().map(|rule| rule.body.len() + 1).sum()
    }

    /// The same rules as a public grammar, and the id there of each nonterminal.
    pub fn to_grammar(&self) -> (Grammar<Token>, Vec<NonterminalId>) {
        let mut grammar = Grammar::new("start");
        let mut id_of = |nt: Nt| match grammar.nonterminals().len() {
            _ if nt == self.start => grammar.start(),
            number => grammar.add_nonterminal(format!("n{number}")),
        };
        let ids: Vec<_> = self.nonterminals().map(&mut id_of).collect();
        for rule in &self.list {
            let item = |sym: &Sym| match *sym {
                Sym::Token(token) => Item::Terminal(token),
                Sym::Nt(nt) => Item::Nonterminal(ids[nt.index()]),
            };
            grammar.add_rule(ids[rule.head.index()], rule.body.iter().map(item));
        }
        (grammar, ids)
    }
}
