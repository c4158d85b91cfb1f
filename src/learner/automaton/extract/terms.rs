//! Terms over tokens, with choices that say each common beginning and end only once.

use crate::grammar::NonterminalId;
use crate::grammar::ebnf::Formula::{Choice, Nonterminal, Optional, Plus, Sequence, Star, Terminal};
use crate::grammar::ebnf::algebra::{Term, optional, plus, sequence, single, star};
use crate::learner::Token;
use crate::symbol::Interner;

pub(super) fn terminal(token: Token) -> Term {
    Terminal(smallvec::smallvec![(token.0, token.0)])
}

pub(super) fn reference(rule: usize) -> Term {
    Nonterminal(NonterminalId(rule as u32))
}

/// The choice, with the factors that several alternatives begin or end with taken out, the most leaves first.
pub(super) fn choice(terms: impl IntoIterator<Item = Term>) -> Term {
    let mut distinct = Interner::default();
    terms.into_iter().flat_map(Term::into_alternatives).for_each(|term| _ = distinct.intern(&term));
    let mut alternatives = distinct.values().to_vec();
    while let Some((end, shared)) = best_factor(&alternatives) {
        let rest = |term: &Term| split(term, end).filter(|(factor, _)| *factor == shared).map(|(_, rest)| rest);
        let place = alternatives.iter().position(|term| rest(term).is_some()).unwrap_or(0);
        let rests = choice(Vec::from_iter(alternatives.iter().filter_map(rest)));
        alternatives.retain(|term| rest(term).is_none());
        alternatives.insert(place, sequence(if end == End::First { [shared, rests] } else { [rests, shared] }));
    }
    // Beside a repetition, its operand says nothing more.
    let repeated =
        Vec::from_iter(alternatives.iter().filter(|term| matches!(term, Star(_))).map(|term| term.parts()[0].clone()));
    alternatives.retain(|term| !repeated.contains(term));
    let may_be_empty = alternatives.len() > 1 && alternatives.contains(&Term::EMPTY);
    alternatives.retain(|term| !may_be_empty || *term != Term::EMPTY);
    if may_be_empty { optional(single(alternatives, Choice)) } else { single(alternatives, Choice) }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum End {
    First,
    Last,
}

/// The factor at one end of a term, and the rest.
fn split(term: &Term, end: End) -> Option<(Term, Term)> {
    let (factor, rest) = if end == End::First { term.factors().split_first()? } else { term.factors().split_last()? };
    let (factor, more) = match factor {
        Plus(operand) if operand.factors().len() == 1 => (Term::clone(operand), Star(operand.clone())),
        _ => (factor.clone(), Term::EMPTY),
    };
    let rest = Sequence(rest.to_vec());
    Some((factor, sequence(if end == End::First { [more, rest] } else { [rest, more] })))
}

fn best_factor(alternatives: &[Term]) -> Option<(End, Term)> {
    let (mut factors, mut counts) = (Interner::default(), Vec::new());
    for end in [End::First, End::Last] {
        for (factor, _) in alternatives.iter().filter_map(|term| split(term, end)) {
            let id = factors.intern(&(end, factor)) as usize;
            counts.resize(counts.len().max(id + 1), 0);
            counts[id] += 1;
        }
    }
    // A reader tells alternatives apart by how they begin, so a common beginning goes first.
    let shared = factors.values().iter().zip(counts).filter(|(_, count)| *count > 1).rev();
    shared
        .max_by_key(|((end, factor), count)| (*end == End::First, (count - 1) * factor.leaves()))
        .map(|(best, _)| best.clone())
}

/// The term with other parts, and tidy.
pub(super) fn rebuilt(term: &Term, parts: impl IntoIterator<Item = Term>) -> Term {
    match term {
        Terminal(_) | Nonterminal(_) => term.clone(),
        Sequence(_) => sequence(parts),
        Choice(_) => choice(parts),
        Optional(_) => optional(sequence(parts)),
        Star(_) => star(sequence(parts)),
        Plus(_) => plus(sequence(parts)),
    }
}
