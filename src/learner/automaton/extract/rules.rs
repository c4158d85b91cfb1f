//! Which terms get a rule of their own: those that come several times, and the parts of those that are too long.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::terms::{choice, rebuilt, reference};
use crate::Grammar;
use crate::grammar::ebnf::Formula::{Choice, Nonterminal, Optional, Plus, Sequence, Star, Terminal};
use crate::grammar::ebnf::algebra::Term;
use crate::grammar::{Evidence, Expression, NonterminalId};
use crate::learner::Token;
use crate::symbol::Interner;

/// What a further rule costs a reader, in leaves.
const RULE_COST: usize = 4;

/// So many leaves fill about a line, and an alternative with half of them can stand alone.
const LINE: usize = 14;

/// Groups nest no deeper than this.
const DEEPEST: usize = 5;

/// Sharing looks at all terms so many times, and takes so many of the best parts each time.
const ROUNDS: usize = 12;
const PARTS_A_ROUND: usize = 30;

/// The definitions by number. The first ones are those of the modules.
pub(super) struct Rules {
    terms: Vec<Term>,
    modules: usize,
}

impl Rules {
    pub(super) fn new(modules: usize) -> Self {
        Self { terms: vec![Choice(Vec::new()); modules], modules }
    }

    pub(super) fn set(&mut self, rule: usize, term: Term) {
        self.terms[rule] = term;
    }

    /// A reference to a rule with this definition. An operator stays outside, where it shows what may be left out.
    pub(super) fn name(&mut self, term: Term) -> Term {
        if let Optional(operand) | Star(operand) | Plus(operand) = &term {
            return rebuilt(&term, [self.name(Term::clone(operand))]);
        }
        reference(self.find(|own| *own == term).unwrap_or_else(|| self.add(term)))
    }

    pub(super) fn add(&mut self, term: Term) -> usize {
        self.terms.push(term);
        self.terms.len() - 1
    }

    /// A rule with such a definition. The start is never referred to, so that examples can be spelled out in it.
    fn find(&self, is_wanted: impl Fn(&Term) -> bool) -> Option<usize> {
        (1..self.terms.len()).find(|&rule| is_wanted(&self.terms[rule]))
    }

    pub(super) fn shaped(mut self) -> Self {
        self.inline();
        for _ in 0..ROUNDS {
            let parts = self.repeated_parts();
            if parts.is_empty() {
                break;
            }
            parts.into_iter().take(PARTS_A_ROUND).for_each(|part| self.share(&part));
            self.inline();
        }
        let mut rule = 0;
        while let Some(term) = self.terms.get(rule).cloned() {
            self.terms[rule] = self.shortened(term);
            rule += 1;
        }
        self
    }

    /// The rules that the first one needs, in the order in which a reader meets them.
    fn order(&self) -> Vec<usize> {
        let (mut order, mut next) = (Interner::default(), 0);
        order.intern(&0);
        while let Some(&rule) = order.values().get(next) {
            self.terms[rule].mentions().into_iter().for_each(|other: usize| _ = order.intern(&other));
            next += 1;
        }
        order.values().to_vec()
    }

    /// Writes out the rules that save nothing, and forgets those that have no use.
    fn inline(&mut self) {
        let order = self.order();
        let mut users = vec![Vec::new(); self.terms.len()];
        order
            .iter()
            .for_each(|&rule| self.terms[rule].mentions().into_iter().for_each(|other| users[other].push(rule)));
        for rule in 1..self.terms.len() {
            let (uses, leaves) = (users[rule].len(), self.terms[rule].leaves());
            let saves = if rule < self.modules {
                leaves > 1 && uses > 1 || uses == 1 && leaves > RULE_COST
            } else {
                gain(uses, leaves) > 0
            };
            if uses == 0 || !saves && !users[rule].contains(&rule) {
                let (term, own) =
                    (std::mem::replace(&mut self.terms[rule], Choice(Vec::new())), std::mem::take(&mut users[rule]));
                for other in term.mentions() {
                    users[other].retain(|&user| user != rule);
                }
                term.mentions().into_iter().for_each(|other| users[other].extend(&own));
                for user in BTreeSet::from_iter(own) {
                    self.terms[user] = replaced(&self.terms[user], &reference(rule), &term, &mut 0);
                }
            }
        }
    }

    /// The runs of factors and the sets of alternatives that would save leaves as rules, the best first.
    fn repeated_parts(&self) -> Vec<Term> {
        let (mut open, mut parts, mut counts) = (Vec::from_iter(&self.terms), Interner::default(), Vec::new());
        let (mut alternatives, mut choices) = (Interner::default(), Vec::new());
        while let Some(term) = open.pop() {
            open.extend(term.parts());
            match term {
                Sequence(factors) => {
                    for run in (2..=factors.len().min(LINE)).flat_map(|length| factors.windows(length)) {
                        let id = parts.intern(&run) as usize;
                        counts.resize(counts.len().max(id + 1), 0);
                        counts[id] += 1;
                    }
                }
                Choice(terms) => choices.push(BTreeSet::from_iter(terms.iter().map(|term| alternatives.intern(&term)))),
                _ => {}
            }
        }
        let runs = parts
            .values()
            .iter()
            .zip(counts)
            .filter(|(_, count)| *count > 1)
            .map(|(run, count)| (count, Sequence(run.to_vec())));
        let pairs =
            choices.iter().enumerate().flat_map(|(index, one)| choices[..index].iter().map(move |other| one & other));
        let sets = BTreeSet::from_iter(pairs.filter(|shared| shared.len() > 1)).into_iter().map(|shared| {
            let terms = shared.iter().map(|&id| alternatives.values()[id as usize].clone());
            (choices.iter().filter(|choice| shared.is_subset(choice)).count(), Choice(terms.collect()))
        });
        let mut found = Vec::from_iter(
            runs.chain(sets).map(|(count, part)| (gain(count, part.leaves()), part)).filter(|(gain, _)| *gain > 0),
        );
        found.sort_by_key(|(gain, _)| Reverse(*gain));
        found.into_iter().map(|(_, part)| part).collect()
    }

    /// Gives a part a rule, unless better ones have taken too many of its places.
    fn share(&mut self, part: &Term) {
        let is_whole = |term: &Term| {
            term.parts().len() == part.parts().len() && replaced(term, part, &Term::EMPTY, &mut 0) == Term::EMPTY
        };
        let rule = self.find(is_whole).unwrap_or(self.terms.len());
        let mut uses = 0;
        let replace = |(index, term): (usize, &Term)| {
            if index == rule { term.clone() } else { replaced(term, part, &reference(rule), &mut uses) }
        };
        let terms = self.terms.iter().enumerate().map(replace).collect();
        if rule < self.terms.len() {
            self.terms = terms;
        } else if gain(uses, part.leaves()) > 0 {
            self.terms = terms;
            self.terms.push(part.clone());
        }
    }

    /// The term with rules in place of its longest parts, until it can be read at a glance.
    fn shortened(&mut self, term: Term) -> Term {
        let is_long = |term: &Term| term.leaves() > LINE || term.depth() > DEEPEST;
        let mut parts = term.parts().to_vec();
        match term {
            _ if !is_long(&term) => return term,
            Choice(_) => parts
                .iter_mut()
                .filter(|part| 2 * part.leaves() > LINE || part.depth() >= DEEPEST)
                .for_each(|part| *part = self.name(part.clone())),
            Sequence(_) => {
                let mut groups = Vec::from_iter((0..parts.len()).filter(|&index| parts[index].leaves() > RULE_COST));
                groups.sort_by_key(|&index| Reverse(parts[index].leaves()));
                for index in groups {
                    if is_long(&Sequence(parts.clone())) {
                        parts[index] = self.name(parts[index].clone());
                    }
                }
            }
            _ => return self.name(term),
        }
        rebuilt(&term, parts)
    }

    /// The grammar, with the evidence that a rule's number has.
    pub(super) fn into_grammar(self, evidence: impl Fn(usize) -> Option<Evidence<Token>>) -> Grammar<Token> {
        let (order, mut grammar) = (self.order(), Grammar::default());
        let mut ids = vec![grammar.start(); self.terms.len()];
        order
            .iter()
            .enumerate()
            .skip(1)
            .for_each(|(place, &rule)| ids[rule] = grammar.add_nonterminal(format!("rule{place}")));
        for rule in order {
            grammar.define(ids[rule], expression(&self.terms[rule], &ids));
            evidence(rule).into_iter().for_each(|evidence| grammar.set_evidence(ids[rule], evidence));
        }
        grammar
    }
}

/// How many leaves a rule saves that has so many leaves and uses.
fn gain(uses: usize, leaves: usize) -> usize {
    (uses * leaves).saturating_sub(uses + leaves + RULE_COST)
}

/// The term with a substitute for each occurrence of a part, also among other factors or alternatives.
fn replaced(term: &Term, part: &Term, substitute: &Term, count: &mut usize) -> Term {
    if term == part {
        *count += 1;
        return substitute.clone();
    }
    let (before, mut parts, mut rest) = (*count, Vec::new(), term.parts());
    match (term, part) {
        (Choice(own), Choice(shared)) if shared.iter().all(|term| own.contains(term)) => {
            *count += 1;
            let others = own.iter().map(|term| {
                if shared.contains(term) { substitute.clone() } else { replaced(term, part, substitute, count) }
            });
            return choice(Vec::from_iter(others));
        }
        _ => {}
    }
    while let [first, after @ ..] = rest {
        let run = rest.strip_prefix(part.parts()).filter(|_| matches!((term, part), (Sequence(_), Sequence(_))));
        *count += usize::from(run.is_some());
        parts.push(if run.is_some() { substitute.clone() } else { replaced(first, part, substitute, count) });
        rest = run.unwrap_or(after);
    }
    if *count == before { term.clone() } else { rebuilt(term, parts) }
}

fn expression(term: &Term, ids: &[NonterminalId]) -> Expression<Token> {
    let parts = term.parts().iter().map(|part| expression(part, ids));
    match term {
        Terminal(codes) => Expression::terminal(Token(codes[0].0)),
        Nonterminal(rule) => ids[rule.index()].into(),
        Sequence(_) => Expression::sequence(parts),
        Choice(_) => Expression::choice(parts),
        Optional(_) => Expression::sequence(parts).optional(),
        Star(_) => Expression::sequence(parts).star(),
        Plus(_) => Expression::sequence(parts).plus(),
    }
}
