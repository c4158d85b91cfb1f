//! Rules for the runs of factors and the sets of alternatives that several places have.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::layout::LINE;
use super::rules::Rules;
use super::terms::{Kind, Term, Terms};

/// After so many parts the rest are counted anew.
const PARTS_A_ROUND: usize = 16;

/// A term costs about so many moves to look at.
const TERM_WORK: usize = 4;

impl Rules {
    /// Gives a rule to what a list has to say twice, before its first separator or after its last.
    pub(super) fn name_elements(&mut self) {
        let is_mark =
            |rules: &Self, term| rules.is_tokens(term) && !rules.terms.is_among(term, &rules.terms.style.keywords);
        let mut elements = BTreeSet::new();
        for term in Vec::from_iter(self.definitions.iter().flat_map(|&term| self.subterms(term))) {
            let factors = self.terms.factors(term);
            for (place, &list) in factors.iter().enumerate() {
                let repeated = self.terms.parts(list).first().filter(|_| self.terms.kind(list) == Kind::Star);
                let repeated = repeated.map(|&turn| self.terms.factors(turn)).unwrap_or_default();
                match &repeated[..] {
                    [separator, element @ ..] if is_mark(self, *separator) && factors[..place].ends_with(element) => {
                        elements.insert(self.terms.sequence(element.to_vec()));
                    }
                    [element @ .., separator] if is_mark(self, *separator) => {
                        let element = self.terms.sequence(element.to_vec());
                        let last = self.terms.apply(Kind::Optional, element);
                        elements.extend((factors.get(place + 1) == Some(&last)).then_some(element));
                    }
                    _ => {}
                }
            }
        }
        // The outer ones come first, while their parts are as they were.
        for element in elements.into_iter().rev() {
            let is_group = matches!(self.terms.kind(element), Kind::Sequence | Kind::Choice);
            if is_group && self.terms.leaves(element) > 2 && self.budget.left() > 0 {
                let (rule, _) = self.put_in_place(element);
                self.units.insert(rule);
            }
        }
    }

    /// Gives rules to some of the parts that save the most. Says whether there was one.
    pub(super) fn share(&mut self) -> bool {
        let parts = self.repeated_parts();
        let promised = parts.get(PARTS_A_ROUND).map_or(0, |&(gain, _)| gain / 2);
        parts.into_iter().take(PARTS_A_ROUND).filter(|&(_, part)| self.share_part(part, promised)).count() > 0
    }

    /// The runs and sets that would save leaves as rules, with their gains, the best first.
    fn repeated_parts(&mut self) -> Vec<(usize, Term)> {
        let (mut runs, mut choices) = (BTreeMap::<&[Term], usize>::new(), BTreeMap::<BTreeSet<Term>, usize>::new());
        for term in self.definitions.iter().flat_map(|&term| self.subterms(term)) {
            let parts = self.terms.parts(term);
            match self.terms.kind(term) {
                _ if !self.budget.spend(TERM_WORK * (1 + parts.len() * parts.len().min(LINE))) => return Vec::new(),
                Kind::Sequence => {
                    let all = (2..=parts.len().min(LINE)).flat_map(|length| parts.windows(length));
                    all.filter(|run| self.is_unit(run, parts)).for_each(|run| *runs.entry(run).or_default() += 1);
                }
                Kind::Choice => *choices.entry(parts.iter().copied().collect()).or_default() += 1,
                _ => {}
            }
        }
        let mut holders = BTreeMap::<Term, Vec<_>>::new();
        choices
            .iter()
            .for_each(|choice| choice.0.iter().for_each(|&part| holders.entry(part).or_default().push(choice)));
        let mut sets = BTreeSet::new();
        for one in choices.keys() {
            let others = BTreeSet::from_iter(one.iter().flat_map(|part| &holders[part]).map(|(other, _)| *other));
            if self.budget.spend(others.len() * one.len()) {
                sets.extend(
                    others
                        .into_iter()
                        .filter(|&other| other <= one)
                        .map(|other| one & other)
                        .filter(|set| set.len() > 1),
                );
            }
        }
        let sets = sets.into_iter().filter_map(|set| {
            let holders = set.iter().map(|part| &holders[part]).min_by_key(|holders| holders.len())?;
            self.budget.spend(holders.len() * 2).then_some(())?;
            let uses = holders.iter().filter(|(choice, _)| set.is_subset(choice)).map(|(_, count)| **count).sum();
            Some((Kind::Choice, Vec::from_iter(set), uses))
        });
        let runs =
            runs.into_iter().filter(|(_, uses)| *uses > 1).map(|(run, uses)| (Kind::Sequence, run.to_vec(), uses));
        let repeated = Vec::from_iter(runs.chain(sets).filter(|(.., uses)| *uses > 1));
        let mut found = Vec::from_iter(repeated.into_iter().map_while(|(kind, parts, uses)| {
            let part = if kind == Kind::Choice { self.terms.choice(parts) } else { self.terms.sequence(parts) };
            self.budget.spend(TERM_WORK * self.terms.leaves(part)).then(|| (self.saving(part, uses), part))
        }));
        found.retain(|&(gain, part)| gain > 0 && matches!(self.terms.kind(part), Kind::Sequence | Kind::Choice));
        found.sort_by_key(|&(gain, _)| Reverse(gain));
        found
    }

    /// The leaves saved by a part that is written so many times. A rule that is there already costs nothing.
    fn saving(&self, part: Term, uses: usize) -> usize {
        let leaves = self.terms.leaves(part);
        match self.defined_as(part) {
            Some(_) => (uses - 1) * (leaves - 1),
            None => self.gain(part, uses),
        }
    }

    /// Whether a run could be a thing of its own: it parts no brackets and no list, and has no loose separator.
    fn is_unit(&self, run: &[Term], whole: &[Term]) -> bool {
        let continues = |term: Term| {
            let mut first = term;
            while let (Kind::Sequence | Kind::Optional | Kind::Star | Kind::Plus, [part, ..]) =
                (self.terms.kind(first), self.terms.parts(first))
            {
                first = *part;
            }
            self.terms.is_separator(first)
        };
        !continues(run[0])
            && !self.terms.is_separator(run[run.len() - 1])
            && (run.len() == whole.len() || self.terms.balanced(run).last() == Some(run.len()))
    }

    /// Gives a part a rule, unless better ones have taken so many of its places that it saves less than this.
    fn share_part(&mut self, part: Term, least: usize) -> bool {
        let (before, (_, uses)) = (self.definitions.clone(), self.put_in_place(part));
        let after = std::mem::replace(&mut self.definitions, before);
        let saves = uses > 1 && self.saving(part, uses) > least.min(self.terms.leaves(part));
        if saves {
            self.definitions = after;
        }
        saves
    }

    /// Refers to a rule wherever a part is written. Gives the rule, and how often the part was written.
    pub(super) fn put_in_place(&mut self, part: Term) -> (usize, usize) {
        let count = self.definitions.len();
        let (rule, reference) = (self.defined_as(part).unwrap_or(count), self.name(part));
        let mut uses = usize::from(rule < count);
        for other in (0..count).filter(|&other| other != rule) {
            self.definitions[other] = self.replaced(self.definitions[other], part, reference, &mut uses);
        }
        (rule, uses)
    }

    /// The term with a substitute for each occurrence of a part, also among other factors or alternatives.
    pub(super) fn replaced(&mut self, term: Term, part: Term, substitute: Term, count: &mut usize) -> Term {
        self.budget.spend(1);
        if term == part {
            *count += 1;
            return substitute;
        }
        if self.terms.parts(term).is_empty() || self.terms.leaves(term) < self.terms.leaves(part) {
            return term;
        }
        let (own, shared) = (self.terms.parts(term).to_vec(), self.terms.parts(part).to_vec());
        let (kinds, mut parts, mut rest) = ([term, part].map(|term| self.terms.kind(term)), Vec::new(), &own[..]);
        let has_set = kinds == [Kind::Choice; 2] && shared.iter().all(|member| own.contains(member));
        *count += usize::from(has_set);
        while let [first, after @ ..] = rest {
            let run = rest.strip_prefix(&shared[..]).filter(|_| kinds == [Kind::Sequence; 2] && part != Terms::EMPTY);
            *count += usize::from(run.is_some());
            let is_replaced = run.is_some() || has_set && shared.contains(first);
            parts.push(if is_replaced { substitute } else { self.replaced(*first, part, substitute, count) });
            rest = run.unwrap_or(after);
        }
        self.terms.rebuilt(term, parts)
    }
}
