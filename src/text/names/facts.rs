//! What each rule can begin with, end with and hold, and where it is used.

use std::collections::{BTreeMap, BTreeSet};

use super::words::Words;
use crate::grammar::{Expression, Item, NonterminalId};
use crate::lexer::Token;

pub(super) type Term = Expression<Token>;
pub(super) type Tokens = BTreeSet<Token>;

/// Facts travel through so many rules. A name needs no more.
const ROUNDS: usize = 12;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Outline {
    pub(super) first: Tokens,
    pub(super) last: Tokens,
    /// The tokens outside all brackets, and the openers of those.
    pub(super) surface: Tokens,
    pub(super) may_be_empty: bool,
}

/// A place where a rule is mentioned. Gaps count as nothing.
#[derive(Clone, Copy)]
pub(super) struct Use<'t> {
    pub(super) parent: NonterminalId,
    /// Its nearest neighbours in the parent.
    pub(super) before: Option<&'t Term>,
    pub(super) after: Option<&'t Term>,
    /// The list that it is an element of, with or without a separator.
    pub(super) list: Option<&'t Term>,
}

pub(super) struct Facts<'t> {
    pub(super) words: Words<'t>,
    pub(super) terms: &'t BTreeMap<NonterminalId, Term>,
    /// The keywords that end a rule which another begins, as `end` does.
    closing_words: Tokens,
    outlines: BTreeMap<NonterminalId, Outline>,
    uses: BTreeMap<NonterminalId, Vec<Use<'t>>>,
}

pub(super) fn token(term: &Term) -> Option<Token> {
    if let Expression::Item(Item::Terminal(token)) = term { Some(*token) } else { None }
}

pub(super) fn rule(term: &Term) -> Option<NonterminalId> {
    if let Expression::Item(Item::Nonterminal(id)) = term { Some(*id) } else { None }
}

pub(super) fn alternatives(term: &Term) -> &[Term] {
    if let Expression::Choice(parts) = term { parts } else { std::slice::from_ref(term) }
}

/// The term and all terms in it.
pub(super) fn subterms(term: &Term) -> Vec<&Term> {
    [term].into_iter().chain(term.parts().iter().flat_map(subterms)).collect()
}

pub(super) fn is_repetition(term: &Term) -> bool {
    matches!(term, Expression::Star(_) | Expression::Plus(_))
}

pub(super) fn is_optional(term: &Term) -> bool {
    matches!(term, Expression::Star(_) | Expression::Optional(_))
}

/// The term without its `?`, `*` or `+`.
pub(super) fn unquantified(term: &Term) -> &Term {
    if is_optional(term) || is_repetition(term) { &term.parts()[0] } else { term }
}

impl<'t> Facts<'t> {
    pub(super) fn new(terms: &'t BTreeMap<NonterminalId, Term>, words: Words<'t>) -> Self {
        let outlines = terms.keys().map(|&id| (id, Outline::default())).collect();
        let mut facts = Self { words, terms, closing_words: Tokens::new(), outlines, uses: BTreeMap::new() };
        let closing_word = |form: Vec<&Term>| match form[..] {
            [first, _, .., last] if facts.is_keyword(first) && facts.is_keyword(last) => token(last),
            _ => None,
        };
        facts.closing_words = terms.keys().flat_map(|&id| facts.forms(id)).filter_map(closing_word).collect();
        for _ in 0..ROUNDS {
            let mut is_stable = true;
            for (&id, term) in terms.iter().rev() {
                let outline = facts.outline(term);
                is_stable &= facts.outlines[&id] == outline;
                facts.outlines.insert(id, outline);
            }
            if is_stable {
                break;
            }
        }
        for (&parent, term) in terms {
            facts.note_uses(term, Use { parent, before: None, after: None, list: None });
        }
        facts
    }

    pub(super) fn of(&self, id: NonterminalId) -> &Outline {
        &self.outlines[&id]
    }

    pub(super) fn uses(&self, id: NonterminalId) -> &[Use<'t>] {
        self.uses.get(&id).map_or(&[], Vec::as_slice)
    }

    /// The factors of a term, but for gaps.
    pub(super) fn factors<'f>(&self, term: &'f Term) -> Vec<&'f Term> {
        let parts = if let Expression::Sequence(parts) = term { parts } else { std::slice::from_ref(term) };
        let is_gap = |part: &Term| {
            let part = if is_optional(part) { &part.parts()[0] } else { part };
            token(part).is_some_and(|token| self.words.is_gap(token))
        };
        parts.iter().filter(|part| !is_gap(part)).collect()
    }

    /// The alternatives of a rule, as their factors.
    pub(super) fn forms(&self, id: NonterminalId) -> Vec<Vec<&'t Term>> {
        alternatives(&self.terms[&id]).iter().map(|form| self.factors(form)).collect()
    }

    pub(super) fn outline(&self, term: &Term) -> Outline {
        let mut whole = Outline::default();
        match term {
            Expression::Item(Item::Nonterminal(id)) => return self.outlines[id].clone(),
            Expression::Item(_) => {
                let own = Tokens::from_iter(token(term));
                return Outline { first: own.clone(), last: own.clone(), surface: own, may_be_empty: false };
            }
            Expression::Sequence(_) => {
                let mut depth = 0_usize;
                whole.may_be_empty = true;
                let factors = self.factors(term);
                let opens = factors.iter().position(|factor| self.is_keyword(factor));
                let closes = factors
                    .iter()
                    .rposition(|factor| token(factor).is_some_and(|own| self.closing_words.contains(&own)));
                for (place, factor) in factors.into_iter().enumerate() {
                    let is_enclosed =
                        opens.is_some_and(|opens| opens < place) && closes.is_some_and(|closes| place <= closes);
                    let own = self.outline(factor);
                    whole.first.extend(own.first.into_iter().filter(|_| whole.may_be_empty));
                    whole.last.retain(|_| own.may_be_empty);
                    whole.last.extend(own.last);
                    whole.surface.extend(own.surface.into_iter().filter(|_| depth == 0 && !is_enclosed));
                    whole.may_be_empty &= own.may_be_empty;
                    depth += usize::from(token(factor).is_some_and(|token| self.words.is_opener(token)));
                    depth = depth
                        .saturating_sub(usize::from(token(factor).is_some_and(|token| self.words.is_closer(token))));
                }
            }
            _ => {
                whole.may_be_empty = is_optional(term);
                for own in term.parts().iter().map(|part| self.outline(part)) {
                    whole.first.extend(own.first);
                    whole.last.extend(own.last);
                    whole.surface.extend(own.surface);
                    whole.may_be_empty |= own.may_be_empty;
                }
            }
        }
        whole
    }

    /// The tokens that the term is a choice of, if it is one.
    pub(super) fn tokens(&self, term: &Term) -> Option<Vec<Token>> {
        let (mut open, mut seen, mut tokens) = (vec![term], BTreeSet::new(), Vec::new());
        while let Some(term) = open.pop() {
            match (term, rule(term)) {
                (_, Some(id)) => open.extend(seen.insert(id).then(|| &self.terms[&id])),
                (Expression::Choice(parts), _) => open.extend(parts.iter().rev()),
                _ => tokens.push(token(term)?),
            }
        }
        Some(tokens).filter(|tokens| !tokens.is_empty())
    }

    /// Whether it is one of these texts, or a choice of them.
    pub(super) fn is(&self, term: &Term, texts: &[&str]) -> bool {
        self.tokens(term).is_some_and(|tokens| tokens.into_iter().all(|token| self.words.is(token, texts)))
    }

    pub(super) fn is_keyword(&self, term: &Term) -> bool {
        token(term).is_some_and(|token| self.words.keyword(token).is_some())
    }

    pub(super) fn is_terminator(&self, term: &Term) -> bool {
        let tokens = self.tokens(unquantified(term));
        tokens.is_some_and(|tokens| tokens.into_iter().all(|token| self.words.is_terminator(token)))
    }

    pub(super) fn is_separator(&self, term: &Term) -> bool {
        self.is_terminator(term) || self.is(term, &[",", ";"])
    }

    fn note_uses(&mut self, term: &'t Term, place: Use<'t>) {
        match term {
            Expression::Item(_) => rule(term).into_iter().for_each(|id| self.uses.entry(id).or_default().push(place)),
            Expression::Sequence(_) => {
                let factors = self.factors(term);
                let is_element = factors.iter().filter(|factor| !self.is_separator(factor)).count() == 1;
                for (index, factor) in factors.iter().enumerate() {
                    let before = index.checked_sub(1).map(|index| factors[index]).or(place.before);
                    let after = factors.get(index + 1).copied().or(place.after);
                    self.note_uses(factor, Use { before, after, list: place.list.filter(|_| is_element), ..place });
                }
            }
            _ => {
                let list = is_repetition(term).then_some(term).or(place.list);
                term.parts().iter().for_each(|part| self.note_uses(part, Use { list, ..place }));
            }
        }
    }
}
