//! Regular expressions that are stored once each, and the laws that keep them tidy.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use hashbrown::HashMap;

use super::language::Letter;
use crate::learner::Token;
use crate::symbol::Interner;

/// Alternatives that begin with tokens of their own share their last token if there are so many.
pub(super) const LEAST_TERMINATED: usize = 4;

/// A term's parts have lower numbers than it has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Term(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Kind {
    Token(Token),
    Rule(usize),
    Sequence,
    Choice,
    Optional,
    Star,
    Plus,
}

/// What is known of the tokens and modules. It decides only how things are put.
#[derive(Clone, Debug, Default)]
pub(super) struct Style {
    /// How often the examples use each letter.
    pub(super) weights: HashMap<Letter, u64>,
    pub(super) separators: BTreeSet<Token>,
    pub(super) keywords: BTreeSet<Token>,
    pub(super) openers: BTreeSet<Token>,
    pub(super) closers: BTreeSet<Token>,
}

#[derive(Clone, Copy)]
struct Measures {
    leaves: usize,
    depth: usize,
    /// About how often the examples use it.
    weight: u64,
}

pub(super) struct Terms {
    pub(super) style: Style,
    nodes: Interner<(Kind, Vec<Term>)>,
    measures: Vec<Measures>,
    /// The choices that have been factored.
    choices: HashMap<Vec<Term>, Term>,
}

impl Terms {
    pub(super) const EMPTY: Term = Term(0);
    pub(super) const NOTHING: Term = Term(1);

    pub(super) fn new(style: Style) -> Self {
        let mut terms = Self { style, nodes: Interner::default(), measures: Vec::new(), choices: HashMap::new() };
        [Kind::Sequence, Kind::Choice].into_iter().for_each(|kind| _ = terms.node(kind, Vec::new()));
        terms
    }

    pub(super) fn kind(&self, term: Term) -> Kind {
        self.nodes.values()[term.0 as usize].0
    }

    pub(super) fn parts(&self, term: Term) -> &[Term] {
        &self.nodes.values()[term.0 as usize].1
    }

    /// The tokens and rules that it has when it is written out.
    pub(super) fn leaves(&self, term: Term) -> usize {
        self.measures[term.0 as usize].leaves
    }

    pub(super) fn depth(&self, term: Term) -> usize {
        self.measures[term.0 as usize].depth
    }

    pub(super) fn weight(&self, term: Term) -> u64 {
        self.measures[term.0 as usize].weight
    }

    pub(super) fn factors(&self, term: Term) -> Vec<Term> {
        if self.kind(term) == Kind::Sequence { self.parts(term).to_vec() } else { vec![term] }
    }

    pub(super) fn alternatives(&self, term: Term) -> Vec<Term> {
        match self.kind(term) {
            Kind::Choice => self.parts(term).to_vec(),
            Kind::Optional => [vec![Self::EMPTY], self.alternatives(self.parts(term)[0])].concat(),
            _ => vec![term],
        }
    }

    /// Whether it is a token or a choice of tokens.
    pub(super) fn is_tokens(&self, term: Term) -> bool {
        self.alternatives(term).iter().all(|&part| matches!(self.kind(part), Kind::Token(_)))
    }

    pub(super) fn is_separator(&self, term: Term) -> bool {
        self.is_among(term, &self.style.separators)
    }

    /// Whether it is one of these tokens, or a choice of them.
    pub(super) fn is_among(&self, term: Term, tokens: &BTreeSet<Token>) -> bool {
        self.alternatives(term).iter().all(|&part| matches!(self.kind(part), Kind::Token(own) if tokens.contains(&own)))
    }

    /// The lengths of the beginnings of some factors that have as many closing brackets as opening ones.
    pub(super) fn balanced(&self, factors: &[Term]) -> impl Iterator<Item = usize> {
        let count = |factor, brackets| i32::from(self.is_among(factor, brackets));
        let depths = factors.iter().scan(0, move |depth, &factor| {
            *depth += count(factor, &self.style.openers) - count(factor, &self.style.closers);
            Some(*depth)
        });
        depths.zip(1..).filter(|(depth, _)| *depth == 0).map(|(_, length)| length)
    }

    /// Whether it begins with a bracket and ends with the partner.
    pub(super) fn is_group(&self, term: Term) -> bool {
        let parts = self.parts(term);
        self.kind(term) == Kind::Sequence
            && self.balanced(parts).next() == Some(parts.len())
            && self.is_among(parts[0], &self.style.openers)
    }

    fn node(&mut self, kind: Kind, parts: Vec<Term>) -> Term {
        let node = (kind, parts);
        let term = Term(self.nodes.intern(&node));
        if term.0 as usize == self.measures.len() {
            let parts = || node.1.iter().map(|part| self.measures[part.0 as usize]);
            let of_letter = |letter| self.style.weights.get(&letter).copied().unwrap_or(0);
            let is_needed = |part: &&Term| !matches!(self.kind(**part), Kind::Optional | Kind::Star);
            let weight = match kind {
                Kind::Token(token) => of_letter(Letter::Token(token)),
                Kind::Rule(rule) => of_letter(Letter::Rule(rule as u32)),
                Kind::Sequence => node.1.iter().filter(is_needed).map(|&part| self.weight(part)).min().unwrap_or(0),
                _ => parts().map(|part| part.weight).fold(0, u64::saturating_add),
            };
            // Far beyond any length that is printed, and safe to multiply.
            let leaves = parts().map(|part| part.leaves).sum::<usize>().clamp(1, 1 << 12);
            self.measures.push(Measures {
                leaves,
                depth: parts().map(|part| part.depth + 1).max().unwrap_or(0),
                weight,
            });
        }
        term
    }

    pub(super) fn letter(&mut self, letter: Letter) -> Term {
        match letter {
            Letter::End => Self::EMPTY,
            Letter::Token(token) => self.node(Kind::Token(token), Vec::new()),
            Letter::Rule(rule) => self.rule(rule as usize),
        }
    }

    pub(super) fn rule(&mut self, rule: usize) -> Term {
        self.node(Kind::Rule(rule), Vec::new())
    }

    /// A term of the same kind as another, with these parts.
    pub(super) fn rebuilt(&mut self, term: Term, parts: Vec<Term>) -> Term {
        match self.kind(term) {
            _ if parts == self.parts(term) => term,
            Kind::Sequence => self.sequence(parts),
            Kind::Choice => self.choice(parts),
            operator => self.apply(operator, parts[0]),
        }
    }

    /// The term under `?`, `*` or `+`.
    pub(super) fn apply(&mut self, operator: Kind, term: Term) -> Term {
        match self.kind(term) {
            _ if term == Self::NOTHING && operator != Kind::Plus => Self::EMPTY,
            own if own == operator || self.parts(term).is_empty() && matches!(own, Kind::Sequence | Kind::Choice) => {
                term
            }
            Kind::Optional | Kind::Star | Kind::Plus => self.apply(Kind::Star, self.parts(term)[0]),
            Kind::Sequence if operator == Kind::Optional && self.is_nullable(term) => term,
            _ => self.node(operator, vec![term]),
        }
    }

    fn is_nullable(&self, term: Term) -> bool {
        self.factors(term).iter().all(|&part| matches!(self.kind(part), Kind::Optional | Kind::Star))
    }

    pub(super) fn sequence(&mut self, terms: impl IntoIterator<Item = Term>) -> Term {
        let factors = Vec::from_iter(terms.into_iter().flat_map(|term| self.factors(term)));
        if factors.contains(&Self::NOTHING) {
            return Self::NOTHING;
        }
        let (mut done, mut rest) = (Vec::new(), &factors[..]);
        while let [term, after @ ..] = rest {
            rest = after;
            if let Some(last) = done.last_mut()
                && self.parts(*last).len() == 1
                && self.parts(*last) == self.parts(*term)
                && [*last, *term].iter().any(|&own| self.kind(own) == Kind::Star)
            {
                // Beside `x*`, only `x+` says more.
                let is_needed = [*last, *term].iter().any(|&own| self.kind(own) == Kind::Plus);
                *last = self.apply(if is_needed { Kind::Plus } else { Kind::Star }, self.parts(*term)[0]);
                continue;
            }
            if self.kind(*term) != Kind::Star {
                done.push(*term);
                continue;
            }
            let operand = self.parts(*term)[0];
            let repeated = self.factors(operand);
            let shared = repeated.iter().zip(rest).take_while(|(one, other)| one == other).count();
            let (item, separator) = repeated.split_at(shared);
            if done.ends_with(&repeated) {
                done.truncate(done.len() - repeated.len());
                done.push(self.apply(Kind::Plus, operand));
            } else if separator.is_empty() {
                rest = &rest[shared..];
                done.push(self.apply(Kind::Plus, operand));
            } else if shared > 0 && !done.ends_with(separator) && !self.is_separator(item[0]) {
                // `(item separator)* item` is `item (separator item)*`.
                rest = &rest[shared..];
                done.extend(item);
                let turned = self.sequence([separator, item].concat());
                done.push(self.apply(Kind::Star, turned));
            } else {
                done.push(*term);
            }
        }
        if let [only] = done[..] { only } else { self.node(Kind::Sequence, done) }
    }

    /// The choice, with the most used alternative first, and common beginnings and ends taken out.
    pub(super) fn choice(&mut self, terms: impl IntoIterator<Item = Term>) -> Term {
        let mut given = Vec::from_iter(terms.into_iter().flat_map(|term| self.alternatives(term)));
        given.sort_unstable();
        given.dedup();
        if let Some(&known) = self.choices.get(&given) {
            return known;
        }
        let mut alternatives = Vec::from_iter(given.iter().copied().filter(|&term| term != Self::EMPTY));
        alternatives = self.joined_groups(alternatives);
        for is_at_end in [false, true] {
            alternatives = self.factored(alternatives, is_at_end);
        }
        alternatives.sort_unstable_by_key(|&term| (Reverse(self.weight(term)), term));
        alternatives.dedup();
        let choice = self.listed(alternatives);
        let choice = if given.first() == Some(&Self::EMPTY) { self.apply(Kind::Optional, choice) } else { choice };
        self.choices.insert(given, choice);
        choice
    }

    /// The choice of these alternatives as they are.
    pub(super) fn listed(&mut self, alternatives: Vec<Term>) -> Term {
        if let [only] = alternatives[..] { only } else { self.node(Kind::Choice, alternatives) }
    }

    /// Joins the alternatives that are in the same brackets.
    fn joined_groups(&mut self, alternatives: Vec<Term>) -> Vec<Term> {
        let (mut done, mut insides) = (Vec::new(), BTreeMap::<_, Vec<_>>::new());
        for term in alternatives {
            match self.parts(term) {
                [open, inside @ .., close] if self.is_group(term) => {
                    insides.entry((*open, *close)).or_default().push(inside.to_vec())
                }
                _ => done.push(term),
            }
        }
        for ((open, close), insides) in insides {
            let insides = Vec::from_iter(insides.into_iter().map(|inside| self.sequence(inside)));
            let inside = if let [only] = insides[..] { only } else { self.choice(insides) };
            done.push(self.sequence([open, inside, close]));
        }
        done
    }

    /// Joins the alternatives that have the same factor at one end.
    fn factored(&mut self, alternatives: Vec<Term>, is_at_end: bool) -> Vec<Term> {
        let turned = |factors: &[Term]| {
            if is_at_end { Vec::from_iter(factors.iter().rev().copied()) } else { factors.to_vec() }
        };
        let mut rows = Vec::from_iter(alternatives.iter().map(|&term| (turned(&self.factors(term)), term)));
        rows.sort_unstable();
        let mut done = Vec::new();
        for group in rows.chunk_by(|one, other| one.0.first() == other.0.first()) {
            let (joined, apart): (Vec<_>, Vec<_>) =
                group.iter().partition(|row| !is_at_end || self.shares_end(&row.0, group));
            done.extend(apart.iter().map(|row| row.1));
            match joined[..] {
                [] => {}
                [only] => done.push(only.1),
                [first, .., last] => {
                    let common = first.0.iter().zip(&last.0).take_while(|(one, other)| one == other).count();
                    let Some(shared) = self.balanced(&first.0[..common]).last() else {
                        done.extend(joined.iter().map(|row| row.1));
                        continue;
                    };
                    let rests = Vec::from_iter(joined.iter().map(|row| self.sequence(turned(&row.0[shared..]))));
                    let rest = self.choice(rests);
                    done.push(self.sequence(turned(&[&first.0[..shared], &[rest]].concat())));
                }
            }
        }
        done
    }

    /// Whether an alternative, given backwards, is joined with others that end alike. A reader tells constructs apart
    /// by their first tokens, so these stay whole unless many have one terminator.
    fn shares_end(&self, backwards: &[Term], group: &[(Vec<Term>, Term)]) -> bool {
        let is_terminated = group.len() >= LEAST_TERMINATED && self.is_tokens(backwards[0]);
        let is_optional_prefix = group.len() == 2 && group[1].0.starts_with(&group[0].0);
        is_terminated || is_optional_prefix || backwards.len() <= 2 || !self.is_tokens(backwards[backwards.len() - 1])
    }
}
