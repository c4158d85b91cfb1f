//! A grammar as a person would write it: with `*`, `+`, `?` and groups in place of the plain rules that they stand for.

mod algebra;

use self::algebra::{Algebra, DEEPEST_PART, Term, sequence};
use super::alphabet::{Alphabet, is_text};
use super::flat::{Atom, Flat};
use super::{Grammar, NonterminalId, spelling};
use crate::Symbol;

/// Each round writes out helpers that do not use each other.
const INLINING_ROUNDS: usize = 8;
/// A nonterminal with a name of its own and more leaves than this keeps its own definition.
const LARGEST_INLINED: usize = 12;
/// So does a numbered one that has more leaves than this and several uses.
const LARGEST_REPEATED: usize = 6;

/// The right side of a definition. It is never nested so deeply that recursion over it is unsafe.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Expression<L = String> {
    /// A literal or class, as BNF spells it.
    Terminal(L),
    Nonterminal(NonterminalId),
    /// With no parts, the empty word.
    Sequence(Vec<Self>),
    /// With no parts, no word at all.
    Choice(Vec<Self>),
    Optional(Box<Self>),
    Star(Box<Self>),
    Plus(Box<Self>),
}

impl<L> Expression<L> {
    fn parts(&self) -> &[Self] {
        match self {
            Self::Terminal(_) | Self::Nonterminal(_) => &[],
            Self::Sequence(parts) | Self::Choice(parts) => parts,
            Self::Optional(part) | Self::Star(part) | Self::Plus(part) => std::slice::from_ref(part),
        }
    }

    fn depth(&self) -> usize {
        self.parts().iter().map(|part| part.depth() + 1).max().unwrap_or(0)
    }

    fn leaves(&self) -> usize {
        self.parts().iter().map(Self::leaves).sum::<usize>().max(1)
    }

    fn mentions(&self) -> Vec<usize> {
        match self {
            Self::Nonterminal(id) => vec![id.index()],
            _ => self.parts().iter().flat_map(Self::mentions).collect(),
        }
    }
}

/// The definitions to show, the start symbol's first. Helpers that were written out where they are used have none.
#[derive(Clone, Debug)]
pub(crate) struct Ebnf {
    /// A distinct name for every nonterminal of the grammar, by index.
    pub(crate) names: Vec<String>,
    pub(crate) definitions: Vec<(NonterminalId, Expression)>,
}

impl<T: Symbol> Grammar<T> {
    pub(crate) fn ebnf(&self) -> Ebnf {
        let (flat, alphabet) = Flat::of(self);
        let names = self.unique_names(str::to_owned, &[]);
        let is_numbered: Vec<bool> = self.nonterminals().map(|id| is_numbered(self.name(id))).collect();
        let terms = recover(&flat, &is_numbered, Algebra { is_text: is_text::<T>() });
        let definitions = self.nonterminals().zip(terms).filter_map(|(id, term)| Some((id, spell(&term?, &alphabet))));
        Ebnf { names, definitions: definitions.collect() }
    }
}

/// Whether the name is like `list_2`, and so tells the reader nothing of its own.
fn is_numbered(name: &str) -> bool {
    name.rsplit_once('_').is_some_and(|(_, number)| number.parse::<usize>().is_ok())
}

fn recover(flat: &Flat, is_numbered: &[bool], algebra: Algebra) -> Vec<Option<Term>> {
    let nonterminal = |index: usize| Term::Nonterminal(NonterminalId(index as u32));
    let mut alternatives = vec![Vec::new(); is_numbered.len()];
    for rule in 0..flat.rules.len() as u32 {
        alternatives[flat.head(rule) as usize].push(sequence(flat.body(rule).iter().map(|atom| match *atom {
            Atom::Terminal(id) => Term::Terminal(flat.terminals[id as usize].clone()),
            Atom::Nonterminal(id) => nonterminal(id as usize),
        })));
    }
    let define = |(head, alternatives)| Some(algebra.definition(nonterminal(head), alternatives));
    let mut terms: Vec<Option<Term>> = alternatives.into_iter().enumerate().map(define).collect();
    for _ in 0..INLINING_ROUNDS {
        let mentions: Vec<Vec<usize>> =
            terms.iter().map(|term| term.as_ref().map_or(Vec::new(), Term::mentions)).collect();
        let mut uses = vec![0; terms.len()];
        mentions.iter().flatten().for_each(|&id| uses[id] += 1);
        let (mut helpers, mut must_stay) = (vec![None; terms.len()], vec![false; terms.len()]);
        for id in (1..terms.len()).rev() {
            let is_free = !must_stay[id] && mentions[id].iter().all(|&other| other != id && helpers[other].is_none());
            helpers[id] = terms[id].take_if(|term| is_free && is_helper(term, uses[id], is_numbered[id]));
            if helpers[id].is_some() {
                mentions[id].iter().for_each(|&other| must_stay[other] = true);
            }
        }
        if helpers.iter().all(Option::is_none) {
            break;
        }
        for (head, term) in terms.iter_mut().enumerate() {
            if mentions[head].iter().any(|&id| helpers[id].is_some()) {
                *term = term.take().and_then(|term| define((head, vec![algebra.substitute(&term, &helpers)])));
            }
        }
    }
    terms
}

/// Whether a nonterminal says no more than its definition does. One like `digits ::= [0-9]+` says more.
fn is_helper(term: &Term, uses: usize, is_numbered: bool) -> bool {
    let is_operator = matches!(term, Term::Optional(_) | Term::Star(_) | Term::Plus(_));
    match uses {
        _ if term.depth() > DEEPEST_PART => false,
        0 => false,
        1 => is_numbered || is_operator && !term.mentions().is_empty() && term.leaves() <= LARGEST_INLINED,
        _ => is_numbered && term.leaves() <= LARGEST_REPEATED,
    }
}

fn spell<T: Symbol>(term: &Term, alphabet: &Alphabet<T>) -> Expression {
    let part = |part: &Term| Box::new(spell(part, alphabet));
    match term {
        Term::Terminal(codes) => Expression::Terminal(spelling::terminal(&alphabet.item(codes)).unwrap_or_default()),
        Term::Nonterminal(id) => Expression::Nonterminal(*id),
        Term::Choice(parts) => Expression::Choice(parts.iter().map(|term| spell(term, alphabet)).collect()),
        Term::Optional(inner) => Expression::Optional(part(inner)),
        Term::Star(inner) => Expression::Star(part(inner)),
        Term::Plus(inner) => Expression::Plus(part(inner)),
        Term::Sequence(parts) => {
            let runs = parts.chunk_by(|left, right| is_text::<T>() && left.code().and(right.code()).is_some());
            let mut parts: Vec<_> = runs
                .map(|run| match run {
                    [only] => spell(only, alphabet),
                    _ => {
                        let codes: Vec<u32> = run.iter().filter_map(Term::code).collect();
                        Expression::Terminal(spelling::literal(&alphabet.word(&codes)))
                    }
                })
                .collect();
            if parts.len() == 1 { parts.remove(0) } else { Expression::Sequence(parts) }
        }
    }
}
