//! Breaks long definitions up as a manual does: a rule for each construct, and a line for each of its forms.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::rules::Rules;
use super::terms::{Kind, Term, Terms};

/// So many leaves fill about a line.
pub(super) const LINE: usize = 11;

/// One form of a rule has no more leaves than this, and its groups nest no deeper.
const LONGEST: usize = 16;
const DEEPEST: usize = 7;

/// What stands around a long choice is repeated for each alternative if it has no more leaves than this.
const LARGEST_FRAME: usize = 3;

/// A term of no more leaves than this is as easy to read as a name.
const SMALL: usize = 3;

/// A choice with so many alternatives that begin with keywords is a list of constructs.
const LEAST_CONSTRUCTS: usize = 3;

impl Rules {
    pub(super) fn lay_out(&mut self) {
        self.move_brackets();
        let mut rule = 0;
        while let Some(&term) = self.definitions.get(rule).filter(|_| self.budget.left() > 0) {
            let term = self.with_named_groups(term);
            self.definitions[rule] = term;
            if self.terms.leaves(term) > LINE || self.terms.depth(term) > DEEPEST {
                let term = self.with_named_constructs(term);
                let forms = Vec::from_iter(self.forms(term).into_iter().map(|form| self.shortened(form)));
                self.definitions[rule] = self.terms.listed(forms);
            }
            rule += 1;
        }
    }

    /// A rule that is only ever all that some brackets hold takes them in, since they say what it is.
    fn move_brackets(&mut self) {
        let (mut groups, users) = (BTreeMap::<_, usize>::new(), self.users());
        for term in Vec::from_iter(self.definitions.iter().flat_map(|&term| self.subterms(term))) {
            for three in self.terms.factors(term).windows(3) {
                let inside =
                    if self.terms.kind(three[1]) == Kind::Optional { self.terms.parts(three[1])[0] } else { three[1] };
                if let Kind::Rule(rule @ 1..) = self.terms.kind(inside) {
                    *groups.entry((rule, self.terms.sequence(three.to_vec()))).or_default() += 1;
                }
            }
        }
        for ((rule, group), count) in groups {
            if count == users[rule].len() && self.terms.is_group(group) && self.budget.left() > 0 {
                let (whole, reference) = (self.put_in_place(group).0, self.terms.rule(rule));
                self.definitions[whole] = self.replaced(group, reference, self.definitions[rule], &mut 0);
            }
        }
    }

    /// The term with a rule for each alternative that is a list or a choice in brackets.
    fn with_named_groups(&mut self, term: Term) -> Term {
        let is_choice = self.terms.kind(term) == Kind::Choice;
        let mut parts = self.terms.parts(term).to_vec();
        for part in &mut parts {
            let is_plain = self.terms.depth(*part) < 2 || self.terms.leaves(*part) <= SMALL + 1;
            *part = if is_choice && self.terms.is_group(*part) && !is_plain {
                self.name(*part)
            } else {
                self.with_named_groups(*part)
            };
        }
        if is_choice { self.terms.listed(parts) } else { self.terms.rebuilt(term, parts) }
    }

    fn with_named_constructs(&mut self, term: Term) -> Term {
        let is_construct = |&part: &Term| {
            self.terms.leaves(part) > SMALL
                && self.terms.is_among(self.terms.factors(part)[0], &self.terms.style.keywords)
        };
        // What stands before a terminator is named in its turn.
        let is_long = |part| {
            self.terms.leaves(part) > LINE && !matches!(*self.terms.parts(part), [_, last] if self.is_tokens(last))
        };
        let mut parts = self.terms.parts(term).to_vec();
        if self.terms.kind(term) != Kind::Choice
            || parts.iter().copied().filter(is_construct).count() < LEAST_CONSTRUCTS
        {
            return term;
        }
        let named =
            Vec::from_iter((0..parts.len()).filter(|&index| is_construct(&parts[index]) || is_long(parts[index])));
        named.into_iter().for_each(|index| parts[index] = self.name(parts[index]));
        // Names and tokens fill lines together.
        parts.sort_by_key(|&part| self.terms.leaves(part) > 1);
        self.terms.listed(parts)
    }

    /// Whether it is a token, or a choice of them, or a rule that is.
    pub(super) fn is_tokens(&self, term: Term) -> bool {
        self.terms.is_tokens(if let Kind::Rule(rule) = self.terms.kind(term) { self.definitions[rule] } else { term })
    }

    /// The alternatives of a term, with the long choices multiplied out that have little around them.
    fn forms(&mut self, term: Term) -> Vec<Term> {
        let (mut open, mut forms) = (vec![term], Vec::new());
        while let Some(term) = open.pop() {
            let (mut factors, leaves) = (self.terms.factors(term), self.terms.leaves(term));
            let is_body = |&place: &usize| {
                let alternatives = self.terms.alternatives(factors[place]);
                let frame = || factors[..place].iter().chain(&factors[place + 1..]).copied();
                // Before a terminator, the alternatives are a kind of thing, such as simple statements.
                let is_terminated = place == 0 && frame().all(|factor| self.is_tokens(factor));
                self.terms.leaves(factors[place]) > alternatives.len() + 1
                    && alternatives.iter().filter(|&&part| part != Terms::EMPTY).count() > 1
                    && leaves > if place == 0 { LINE / 2 } else { LINE }
                    && frame().map(|factor| self.terms.leaves(factor)).sum::<usize>() <= LARGEST_FRAME
                    && frame()
                        .filter(|&factor| !self.is_tokens(factor))
                        .all(|factor| Some(&factor) == factors.last() && self.terms.depth(factor) == 0)
                    && !is_terminated
            };
            match (0..factors.len()).find(is_body) {
                _ if self.terms.kind(term) == Kind::Choice => open.extend(self.terms.parts(term).iter().rev()),
                Some(place) => {
                    let is_word = |&part: &Term| part != Terms::EMPTY && self.terms.depth(part) == 0;
                    let (words, others): (Vec<_>, Vec<_>) =
                        self.terms.alternatives(factors[place]).into_iter().partition(is_word);
                    let words = (!words.is_empty()).then(|| self.terms.listed(words));
                    for alternative in others.into_iter().chain(words).rev() {
                        factors[place] = alternative;
                        open.push(self.terms.sequence(factors.clone()));
                    }
                }
                None => forms.push(term),
            }
        }
        forms
    }

    /// The form with rules in place of its longest factors, until it can be read at a glance.
    fn shortened(&mut self, form: Term) -> Term {
        let mut factors = self.terms.factors(form);
        let mut places = Vec::from_iter(0..factors.len());
        places.sort_by_key(|&place| Reverse(self.terms.leaves(factors[place])));
        let mut total: usize = factors.iter().map(|&factor| self.terms.leaves(factor)).sum();
        for place in places {
            let leaves = self.terms.leaves(factors[place]);
            if leaves > LINE || leaves > SMALL && total > LONGEST || self.terms.depth(factors[place]) >= DEEPEST {
                factors[place] = self.with_named_core(factors[place]);
                total -= leaves - self.terms.leaves(factors[place]);
            }
        }
        self.terms.sequence(factors)
    }

    /// A name for the term. A separator or terminator stays outside, where it shows what kind of list this is.
    fn with_named_core(&mut self, term: Term) -> Term {
        let mut parts = self.terms.parts(term).to_vec();
        let core = match (self.terms.kind(term), &parts[..]) {
            (Kind::Optional | Kind::Star | Kind::Plus, _) => 0,
            (Kind::Sequence, &[mark, _]) if self.terms.depth(mark) == 0 && self.is_tokens(mark) => 1,
            (Kind::Sequence, &[_, mark]) if self.terms.depth(mark) == 0 && self.is_tokens(mark) => 0,
            _ => return self.name(term),
        };
        parts[core] = self.with_named_core(parts[core]);
        self.terms.rebuilt(term, parts)
    }
}
