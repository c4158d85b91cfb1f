//! Builds expressions in their most readable form. Every step is a law of regular expressions.

use hashbrown::HashSet;

use super::Formula::{self, Choice, Nonterminal, Optional, Plus, Sequence, Star, Terminal};
use crate::grammar::alphabet::{Codes, union};

pub(crate) type Term = Formula<Codes>;

/// Pairs of alternatives are compared only if there are at most this many.
const MOST_COMPARED: usize = 200;
const MERGING_PASSES: usize = 4;
/// A part that is nested deeper than this is not put into a further group.
pub(super) const DEEPEST_PART: usize = 6;

impl Term {
    pub(crate) const EMPTY: Self = Sequence(Vec::new());

    /// The term as a sequence.
    pub(crate) fn factors(&self) -> &[Self] {
        if let Sequence(factors) = self { factors } else { std::slice::from_ref(self) }
    }

    /// The term as a choice.
    pub(crate) fn into_alternatives(self) -> Vec<Self> {
        match self {
            Choice(alternatives) => alternatives,
            Optional(term) => [vec![Self::EMPTY], term.into_alternatives()].concat(),
            term => vec![term],
        }
    }

    /// The code of a terminal that is not a class.
    pub(super) fn code(&self) -> Option<u32> {
        if let Terminal(codes) = self { (codes[0].0 == codes[codes.len() - 1].1).then(|| codes[0].0) } else { None }
    }

    fn is_keyword_or_choice_of_them(&self) -> bool {
        matches!(self, Terminal(_) | Sequence(_) | Choice(_))
            && self.parts().iter().all(Self::is_keyword_or_choice_of_them)
    }
}

pub(crate) fn optional(term: Term) -> Term {
    with_operator(term, Optional)
}

pub(crate) fn plus(term: Term) -> Term {
    with_operator(term, Plus)
}

/// Twice the same operator is once, and two different ones make a star.
fn with_operator(term: Term, operator: fn(Box<Term>) -> Term) -> Term {
    match &term {
        Optional(inner) | Plus(inner) if operator(inner.clone()) == term => term,
        Optional(inner) | Plus(inner) | Star(inner) => Star(inner.clone()),
        _ if term == Term::EMPTY => term,
        _ => operator(Box::new(term)),
    }
}

pub(crate) fn star(term: Term) -> Term {
    optional(plus(term))
}

pub(crate) fn sequence(terms: impl IntoIterator<Item = Term>) -> Term {
    let mut rest: Vec<Term> = Vec::new();
    for term in terms {
        if let Sequence(factors) = term { rest.extend(factors) } else { rest.push(term) }
    }
    let (mut done, mut rest) = (Vec::with_capacity(rest.len()), &rest[..]);
    while let [term, after @ ..] = rest {
        rest = after;
        let Star(inner) = term else {
            done.push(term.clone());
            continue;
        };
        let repeated = inner.factors();
        if done.ends_with(repeated) {
            done.truncate(done.len() - repeated.len());
            done.push(Plus(inner.clone()));
        } else if let Some(after) = rest.strip_prefix(repeated) {
            rest = after;
            done.push(Plus(inner.clone()));
        } else if done.last() != Some(term) {
            // `(item sep)* item` is `item (sep item)*`.
            let shared =
                if rest.first().is_some_and(|next| next.code().is_none()) { common(repeated, rest) } else { 0 };
            let (item, separator) = repeated.split_at(shared);
            rest = &rest[shared..];
            done.extend_from_slice(item);
            done.push(Star(Box::new(single([separator, item].concat(), Sequence))));
        }
    }
    single(done, Sequence)
}

pub(crate) fn single<L>(mut terms: Vec<Formula<L>>, several: fn(Vec<Formula<L>>) -> Formula<L>) -> Formula<L> {
    if terms.len() == 1 { terms.remove(0) } else { several(terms) }
}

fn common<'a>(left: impl IntoIterator<Item = &'a Term>, right: impl IntoIterator<Item = &'a Term>) -> usize {
    left.into_iter().zip(right).take_while(|(left, right)| left == right).count()
}

/// The laws that depend on whether terminals are characters, which form classes and words.
#[derive(Clone, Copy)]
pub(super) struct Algebra {
    pub(super) is_text: bool,
}

impl Algebra {
    pub(super) fn choice(self, terms: impl IntoIterator<Item = Term>) -> Term {
        let mut alternatives: Vec<Term> = terms.into_iter().flat_map(Term::into_alternatives).collect();
        let may_be_empty = alternatives.contains(&Term::EMPTY);
        let mut seen = HashSet::<Term>::from([Term::EMPTY]);
        alternatives.retain(|term| seen.insert(term.clone()));
        if may_be_empty && alternatives.is_empty() {
            return Term::EMPTY;
        }
        if self.is_text {
            gather_class(&mut alternatives);
        }
        for _ in 0..MERGING_PASSES {
            if alternatives.len() > MOST_COMPARED || !self.merge_pairs(&mut alternatives) {
                break;
            }
        }
        let choice = single(alternatives, Choice);
        if may_be_empty { optional(choice) } else { choice }
    }

    /// Merges each alternative with the later one that differs least from it. Says whether any was merged.
    fn merge_pairs(self, alternatives: &mut Vec<Term>) -> bool {
        let (before, mut first) = (alternatives.len(), 0);
        while first < alternatives.len() {
            let differences = (first + 1..alternatives.len()).filter_map(|second| {
                let difference = self.difference(alternatives[first].factors(), alternatives[second].factors())?;
                Some((second, difference))
            });
            let Some((second, difference @ Difference { prefix, middles, suffix })) =
                differences.min_by_key(|(_, difference)| difference.optional_length().unwrap_or(usize::MAX))
            else {
                first += 1;
                continue;
            };
            let may_grow = !difference.is_optional();
            let middle = self.choice(middles.map(|middle| sequence(middle.to_vec())));
            alternatives[first] = sequence([prefix, &[middle], suffix].concat());
            alternatives.remove(second);
            first += usize::from(!may_grow);
        }
        alternatives.len() < before
    }

    /// How two alternatives differ, if it is by an optional part or by a keyword.
    fn difference<'a>(self, left: &'a [Term], right: &'a [Term]) -> Option<Difference<'a>> {
        let between_literals = self.difference_between(left, right, |_| true)?;
        let is_infix = !between_literals.prefix.is_empty() && !between_literals.suffix.is_empty();
        let keyword = Some(between_literals).filter(|difference| self.is_worthwhile(difference));
        let optional = || {
            self.difference_between(left, right, |code| char::from_u32(code).is_some_and(char::is_alphanumeric))
                .filter(|difference| difference.is_optional() && self.is_worthwhile(difference))
        };
        if is_infix { keyword.or_else(optional) } else { optional().or(keyword) }
    }

    /// What is left when the common ends are cut off, but never between two characters that are both `tight`.
    fn difference_between<'a>(
        self,
        left: &'a [Term],
        right: &'a [Term],
        tight: fn(u32) -> bool,
    ) -> Option<Difference<'a>> {
        let mut prefix = common(left, right);
        let mut suffix = common(left[prefix..].iter().rev(), right[prefix..].iter().rev());
        if prefix + suffix == 0 {
            return None;
        }
        let splits = |terms: &[Term], place: usize| {
            let pair = terms.get(place.wrapping_sub(1)..=place).filter(|_| self.is_text);
            pair.is_some_and(|pair| pair.iter().all(|term| term.code().is_some_and(tight)))
        };
        while [left, right].iter().any(|terms| splits(terms, prefix)) && prefix > 0 {
            prefix -= 1;
        }
        while [left, right].iter().any(|terms| splits(terms, terms.len() - suffix)) && suffix > 0 {
            suffix -= 1;
        }
        let middles = [left, right].map(|terms| &terms[prefix..terms.len() - suffix]);
        Some(Difference { prefix: &left[..prefix], middles, suffix: &left[left.len() - suffix..] })
    }

    fn is_worthwhile(self, difference: &Difference<'_>) -> bool {
        let Difference { prefix, middles, suffix } = *difference;
        let differing = || middles.into_iter().flatten();
        let reads_better = if difference.is_optional() {
            !self.is_text || differing().chain(prefix).chain(suffix).any(|term| term.code().is_none())
        } else {
            prefix.len() + suffix.len() >= 2 && differing().all(Term::is_keyword_or_choice_of_them)
        };
        reads_better && differing().all(|term| term.depth() < DEEPEST_PART)
    }

    /// What the alternatives of `head` come to, with repetition in place of left or right recursion where that helps.
    pub(super) fn definition(self, head: Term, alternatives: Vec<Term>) -> Term {
        let plain = alternatives.iter().cloned().flat_map(Term::into_alternatives);
        let plain: Vec<_> = plain.flat_map(|term| unfold_recursion(&head, term)).filter(|term| *term != head).collect();
        self.repetition(&head, &plain).unwrap_or_else(|| self.choice(alternatives))
    }

    /// Arden's rule: the least solution of `x = x a | b` is `b a*`.
    fn repetition(self, head: &Term, alternatives: &[Term]) -> Option<Term> {
        let (mut bases, mut after, mut before, mut doubles) = (Vec::new(), Vec::new(), Vec::new(), false);
        for term in alternatives {
            match term.factors() {
                [first, last] if first == head && last == head => doubles = true,
                [first, .., last] if first == head && last == head => return None,
                [first, rest @ ..] if first == head => after.push(sequence(rest.to_vec())),
                [rest @ .., last] if last == head => before.push(sequence(rest.to_vec())),
                _ => bases.push(term.clone()),
            }
        }
        let kinds = [doubles, !after.is_empty(), !before.is_empty()];
        if bases.is_empty() || kinds.into_iter().filter(|&kind| kind).count() != 1 {
            return None;
        }
        let (base, step) = (self.choice(bases), self.choice(after.into_iter().chain(before)));
        let is_simple = match &base {
            Choice(terms) => terms.len() <= 3 && terms.iter().all(|term| term.factors().len() == 1),
            _ => true,
        };
        match kinds {
            _ if base.depth().max(step.depth()) > DEEPEST_PART => None,
            [true, ..] => Some(plus(base)),
            _ if base == step => Some(plus(step)),
            _ if base == optional(step.clone()) => Some(star(step)),
            _ if !is_simple => None,
            [_, true, _] => Some(sequence([base, star(step)])),
            _ => Some(sequence([star(step), base])),
        }
    }

    /// The term with other terms in place of some nonterminals.
    pub(super) fn substitute(self, term: &Term, replacements: &[Option<Term>]) -> Term {
        let mut parts = term.parts().iter().map(|part| self.substitute(part, replacements));
        match term {
            Nonterminal(id) => replacements[id.index()].as_ref().unwrap_or(term).clone(),
            Terminal(_) => term.clone(),
            Choice(_) => self.choice(parts),
            Sequence(_) => sequence(parts),
            Optional(_) => optional(sequence(&mut parts)),
            Star(_) => star(sequence(&mut parts)),
            Plus(_) => plus(sequence(&mut parts)),
        }
    }
}

/// Two alternatives, as `prefix middle suffix`.
#[derive(Clone, Copy)]
struct Difference<'a> {
    prefix: &'a [Term],
    middles: [&'a [Term]; 2],
    suffix: &'a [Term],
}

impl Difference<'_> {
    fn is_optional(&self) -> bool {
        self.optional_length().is_some()
    }

    fn optional_length(&self) -> Option<usize> {
        if let [[], part] | [part, []] = self.middles { Some(part.len()) } else { None }
    }
}

/// Spells out an optional part that hides a recursion at the edge, as in `item ("," list)?`.
fn unfold_recursion(head: &Term, term: Term) -> Vec<Term> {
    match term.factors() {
        [rest @ .., Optional(end)] if end.factors().last() == Some(head) => {
            vec![sequence(rest.to_vec()), sequence([rest, end.factors()].concat())]
        }
        [Optional(start), rest @ ..] if start.factors().first() == Some(head) => {
            vec![sequence(rest.to_vec()), sequence([start.factors(), rest].concat())]
        }
        _ => vec![term],
    }
}

/// Joins the alternatives of one character, unless they are just two plain ones.
fn gather_class(alternatives: &mut Vec<Term>) {
    let is_single = |term: &Term| matches!(term, Terminal(_));
    let singles: Vec<&Term> = alternatives.iter().filter(|term| is_single(term)).collect();
    if singles.len() > 2 || singles.iter().any(|term| term.code().is_none()) {
        let class = union(singles.iter().flat_map(|term| if let Terminal(codes) = term { &codes[..] } else { &[] }));
        let place = alternatives.iter().take_while(|term| !is_single(term)).count();
        alternatives.retain(|term| !is_single(term));
        alternatives.insert(place, Terminal(class));
    }
}
