//! Which terms get a rule of their own, and the order of the rules.

use std::collections::{BTreeMap, BTreeSet};

use hashbrown::{HashMap, HashSet};

use super::express::Expresser;
use super::language::{Budget, Language, Letter};
use super::modules::simplified;
use super::terms::{Kind, Style, Term, Terms};
use crate::Grammar;
use crate::grammar::{Evidence, Expression, NonterminalId};
use crate::learner::Token;

/// What a further rule costs a reader, in leaves.
pub(super) const RULE_COST: usize = 5;

/// A rule is not written out in another if they have more leaves than this together.
const LARGEST: usize = 400;

/// The work that each of the four steps may do, in moves and terms looked at.
pub(super) const WORK: usize = 12_000_000;

/// The definitions by number. The first ones are those of the modules, and the very first is the start.
pub(super) struct Rules {
    pub(super) terms: Terms,
    pub(super) definitions: Vec<Term>,
    /// The rules that are units of the language, and so need to save less: modules, and the elements of lists.
    pub(super) units: BTreeSet<usize>,
    pub(super) budget: Budget,
}

impl Rules {
    /// Rules for the language of the first module. Those from `helpers` on are no units of the language.
    pub(super) fn of(modules: Vec<Language>, helpers: usize, style: Style, work: usize) -> Self {
        let (helpers, modules) = (helpers..modules.len(), simplified(modules, &Budget::new(work)));
        let (mut terms, mut definitions) = (Terms::new(style), vec![Terms::NOTHING; modules.len()]);
        let mut expresser = Expresser::new(&mut terms, &mut definitions);
        let states: usize = modules.iter().map(|module| module.rows().len()).sum();
        for (rule, module) in modules.iter().enumerate().filter(|(_, module)| !module.is_empty()) {
            expresser.define(rule, module, work.saturating_mul(module.rows().len()) / states);
        }
        let mut rules = Self {
            terms,
            definitions,
            units: (0..modules.len()).filter(|rule| !helpers.contains(rule)).collect(),
            budget: Budget::new(work),
        };
        rules.forget_unused();
        rules.name_repeated_terms();
        rules.inline();
        rules.name_elements();
        while rules.share() {
            rules.inline();
        }
        rules.budget = Budget::new(work);
        rules.lay_out();
        rules
    }

    /// How many leaves a rule would save for a term that has so many uses.
    pub(super) fn gain(&self, term: Term, uses: usize) -> usize {
        let leaves = match self.terms.leaves(term) {
            // A set needs brackets too.
            leaves if self.terms.kind(term) == Kind::Choice => leaves + 1,
            // A token and one thing more say it better than a name.
            2 if self.subterms(term).any(|part| matches!(self.terms.kind(part), Kind::Token(_))) => 0,
            1 => 0,
            leaves => leaves,
        };
        (uses * leaves).saturating_sub(uses + leaves + RULE_COST)
    }

    /// A reference to a rule with this definition. An operator stays outside, where it shows what may be left out.
    pub(super) fn name(&mut self, term: Term) -> Term {
        if let operator @ (Kind::Optional | Kind::Star | Kind::Plus) = self.terms.kind(term) {
            let operand = self.name(self.terms.parts(term)[0]);
            return self.terms.apply(operator, operand);
        }
        if self.terms.parts(term).is_empty() {
            return term;
        }
        let rule = self.defined_as(term).unwrap_or(self.definitions.len());
        if rule == self.definitions.len() {
            self.definitions.push(term);
            self.terms.style.weights.insert(Letter::Rule(rule as u32), self.terms.weight(term));
        }
        self.terms.rule(rule)
    }

    /// The start is never referred to, so that examples can be spelled out in it.
    pub(super) fn defined_as(&self, term: Term) -> Option<usize> {
        self.budget.spend(self.definitions.len() / 32);
        (1..self.definitions.len()).find(|&rule| self.definitions[rule] == term)
    }

    /// Forgets the rules of the ways that were tried and not taken.
    fn forget_unused(&mut self) {
        let (mut open, mut seen) = (vec![self.definitions[0]], HashSet::new());
        let mut kept = vec![Terms::NOTHING; self.definitions.len()];
        kept[0] = self.definitions[0];
        while let Some(term) = open.pop() {
            match self.terms.kind(term) {
                _ if !seen.insert(term) => {}
                Kind::Rule(rule) => {
                    kept[rule] = self.definitions[rule];
                    open.push(kept[rule]);
                }
                _ => open.extend(self.terms.parts(term)),
            }
        }
        self.definitions = kept;
    }

    /// Names the terms that come often enough, the outermost first. From here on a definition is a small tree.
    fn name_repeated_terms(&mut self) {
        let mut open = BTreeMap::<Term, usize>::new();
        self.definitions.iter().for_each(|&term| *open.entry(term).or_default() += 1);
        let mut inner = Vec::new();
        while let Some((term, uses)) = open.pop_last() {
            let is_group = matches!(self.terms.kind(term), Kind::Sequence | Kind::Choice);
            let is_named = is_group && self.gain(term, uses) > 0;
            self.terms
                .parts(term)
                .iter()
                .for_each(|&part| *open.entry(part).or_default() += if is_named { 1 } else { uses });
            inner.push((term, is_named));
        }
        let mut owners = HashMap::new();
        self.definitions.iter().enumerate().skip(1).rev().for_each(|(rule, &term)| _ = owners.insert(term, rule));
        let (mut written, old) = (HashMap::new(), self.definitions.clone());
        for (term, is_named) in inner.into_iter().rev() {
            let parts = self.terms.parts(term).iter().map(|part| written[part]).collect();
            let mut new = self.terms.rebuilt(term, parts);
            if let Some(&owner) = owners.get(&term) {
                self.definitions[owner] = new;
                new = if is_named { self.terms.rule(owner) } else { new };
            } else if is_named {
                new = self.name(new);
            }
            written.insert(term, new);
        }
        for (rule, term) in old.iter().enumerate().filter(|(rule, term)| owners.get(*term) != Some(rule)) {
            self.definitions[rule] = written[term];
        }
    }

    /// A term and all that is in it, in the order in which it is written.
    pub(super) fn subterms(&self, term: Term) -> impl Iterator<Item = Term> {
        let mut open = vec![term];
        std::iter::from_fn(move || open.pop().inspect(|&term| open.extend(self.terms.parts(term).iter().rev())))
    }

    fn mentions(&self, term: Term) -> impl Iterator<Item = usize> {
        self.subterms(term)
            .filter_map(|term| if let Kind::Rule(rule) = self.terms.kind(term) { Some(rule) } else { None })
    }

    /// For each rule, those that mention it, with repeats. Only the rules that the start needs count.
    pub(super) fn users(&self) -> Vec<Vec<usize>> {
        let (mut users, mut open) = (vec![Vec::new(); self.definitions.len()], vec![0]);
        while let Some(rule) = open.pop() {
            for other in self.mentions(self.definitions[rule]) {
                open.extend((other != 0 && users[other].is_empty()).then_some(other));
                users[other].push(rule);
            }
        }
        users
    }

    /// Whether a unit of the language is large or common enough for a rule.
    fn is_worth_a_name(&self, term: Term, uses: usize) -> bool {
        let leaves = self.terms.leaves(term);
        if uses == 1 { self.terms.is_group(term) && leaves > 3 } else { leaves > 2 }
    }

    /// Writes out the rules that save nothing, and forgets those that have no use.
    fn inline(&mut self) {
        let mut users = self.users();
        for rule in (1..self.definitions.len()).rev() {
            let (term, own) = (self.definitions[rule], users[rule].clone());
            let (uses, leaves) = (own.len(), self.terms.leaves(term));
            let saves = self.gain(term, uses) > 0 || self.units.contains(&rule) && self.is_worth_a_name(term, uses);
            let reference = self.terms.rule(rule);
            let is_alias = matches!(own[..], [user] if self.definitions[user] == reference);
            let fits = |&user: &usize| user != rule && self.terms.leaves(self.definitions[user]) + leaves <= LARGEST;
            if uses == 0 {
                self.definitions[rule] = Terms::NOTHING;
            } else if (is_alias || !saves) && own.iter().all(fits) && self.budget.spend(uses * leaves) {
                // Tidying may merge mentions, so a count may be too high until the next time, and is never too low.
                for other in Vec::from_iter(self.mentions(term)) {
                    self.budget.spend(users[other].len());
                    users[other].retain(|&user| user != rule);
                }
                self.mentions(term).for_each(|other| users[other].extend(&own));
                self.definitions[rule] = Terms::NOTHING;
                for user in BTreeSet::from_iter(own) {
                    self.definitions[user] = self.replaced(self.definitions[user], reference, term, &mut 0);
                }
            }
        }
    }

    /// The rules that the start needs, as a reader meets them. One that has a single user comes right after that.
    fn order(&self) -> Vec<usize> {
        let users = self.users();
        let (mut order, mut open) = (Vec::new(), std::collections::VecDeque::from([0]));
        let mut is_met = Vec::from_iter((0..users.len()).map(|rule| rule == 0));
        while let Some(rule) = open.pop_front() {
            order.push(rule);
            let new =
                self.mentions(self.definitions[rule]).filter(|&other| !std::mem::replace(&mut is_met[other], true));
            let (own, shared): (Vec<_>, Vec<_>) = new.partition(|&other| users[other].iter().all(|&user| user == rule));
            own.into_iter().rev().for_each(|other| open.push_front(other));
            open.extend(shared);
        }
        order
    }

    /// The grammar, with the evidence that a rule's number has.
    pub(super) fn into_grammar(self, evidence: impl Fn(usize) -> Option<Evidence<Token>>) -> Grammar<Token> {
        let (order, mut grammar) = (self.order(), Grammar::default());
        let mut ids = vec![grammar.start(); self.definitions.len()];
        for (place, &rule) in order.iter().enumerate().skip(1) {
            ids[rule] = grammar.add_nonterminal(format!("rule{place}"));
        }
        for rule in order {
            grammar.define(ids[rule], self.expression(self.definitions[rule], &ids));
            evidence(rule).into_iter().for_each(|evidence| grammar.set_evidence(ids[rule], evidence));
        }
        grammar
    }

    fn expression(&self, term: Term, ids: &[NonterminalId]) -> Expression<Token> {
        let parts = self.terms.parts(term).iter().map(|&part| self.expression(part, ids));
        match self.terms.kind(term) {
            Kind::Token(token) => Expression::terminal(token),
            Kind::Rule(rule) => ids[rule].into(),
            Kind::Sequence => Expression::sequence(parts),
            Kind::Choice => Expression::choice(parts),
            Kind::Optional => Expression::sequence(parts).optional(),
            Kind::Star => Expression::sequence(parts).star(),
            Kind::Plus => Expression::sequence(parts).plus(),
        }
    }
}
