//! A grammar as a person would write it: with `*`, `+`, `?` and groups in place of the plain rules that they stand for.

pub(crate) mod algebra;

use self::algebra::{Algebra, DEEPEST_PART, Term, sequence};
use super::alphabet::Alphabet;
use super::expression::Form;
use super::flat::{Atom, Flat};
use super::{Class, Expression, Grammar, Item, NonterminalId, spelling};
use crate::Symbol;
use crate::lexer::Lexer;

/// Each round writes out helpers that do not use each other.
const INLINING_ROUNDS: usize = 8;
/// A nonterminal with a name of its own and more leaves than this keeps its own definition.
const LARGEST_INLINED: usize = 12;
/// So does a numbered one that has more leaves than this and several uses.
const LARGEST_REPEATED: usize = 6;
/// So many literal tokens of one character each, in order, are shown as a class.
const SMALLEST_TOKEN_CLASS: usize = 8;

/// The right side of a definition, as it is shown. It is never nested so deeply that recursion over it is unsafe.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Formula<L = String> {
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

impl<L> Formula<L> {
    pub(crate) fn parts(&self) -> &[Self] {
        match self {
            Self::Terminal(_) | Self::Nonterminal(_) => &[],
            Self::Sequence(parts) | Self::Choice(parts) => parts,
            Self::Optional(part) | Self::Star(part) | Self::Plus(part) => std::slice::from_ref(part),
        }
    }

    pub(crate) fn depth(&self) -> usize {
        self.parts().iter().map(|part| part.depth() + 1).max().unwrap_or(0)
    }

    pub(crate) fn leaves(&self) -> usize {
        self.parts().iter().map(Self::leaves).sum::<usize>().max(1)
    }

    pub(crate) fn mentions(&self) -> Vec<usize> {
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
    pub(crate) definitions: Vec<(NonterminalId, Formula)>,
}

impl<T: Symbol> Grammar<T> {
    pub(crate) fn ebnf(&self) -> Ebnf {
        let (flat, alphabet) = Flat::of(self);
        let standing = |id| match self.form(id) {
            Form::Plain if is_numbered(self.name(id)) => Standing::Numbered,
            Form::Plain => Standing::Named,
            _ => Standing::Given,
        };
        let standings = Vec::from_iter(self.nonterminals().map(standing));
        let terms = recover(&flat, &standings, Algebra { is_text: alphabet.is_text() });
        let speller = Speller { lexer: self.lexer(), is_text: alphabet.is_text() };
        let definitions = self.nonterminals().zip(terms).filter_map(|(id, term)| {
            let expression = match term {
                None => (self.form(id) == Form::Defined).then(|| self.expression(id))?,
                Some(Term::Optional(inner)) if matches!(&*inner, Term::Choice(parts) if !parts.is_empty()) => {
                    Expression::choice([Expression::Sequence(Vec::new()), expression(&inner, &alphabet)])
                }
                Some(term) => expression(&term, &alphabet),
            };
            Some((id, speller.spell(&expression)))
        });
        Ebnf { names: self.rule_names(), definitions: definitions.collect() }
    }
}

/// What recovery may do with a nonterminal.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Standing {
    Named,
    Numbered,
    /// Nothing: it is part of an expression.
    Given,
}

/// Whether the name is like `list_2`, and so tells the reader nothing of its own.
fn is_numbered(name: &str) -> bool {
    name.rsplit_once('_').is_some_and(|(_, number)| number.parse::<usize>().is_ok())
}

fn recover(flat: &Flat, standings: &[Standing], algebra: Algebra) -> Vec<Option<Term>> {
    let nonterminal = |index: usize| Term::Nonterminal(NonterminalId(index as u32));
    let is_given = |id: usize| standings[id] == Standing::Given;
    let (mut alternatives, mut is_fixed) = (vec![Vec::new(); standings.len()], vec![false; standings.len()]);
    for rule in 0..flat.rules.len() as u32 {
        if is_given(flat.head(rule) as usize) {
            flat.callees(rule).for_each(|id| is_fixed[id as usize] = true);
            continue;
        }
        alternatives[flat.head(rule) as usize].push(sequence(flat.body(rule).iter().map(|atom| match *atom {
            Atom::Terminal(id) => Term::Terminal(flat.terminals[id as usize].clone()),
            Atom::Nonterminal(id) => nonterminal(id as usize),
        })));
    }
    let define = |(head, alternatives)| (!is_given(head)).then(|| algebra.definition(nonterminal(head), alternatives));
    let mut terms: Vec<Option<Term>> = alternatives.into_iter().enumerate().map(define).collect();
    for _ in 0..INLINING_ROUNDS {
        let mentions: Vec<Vec<usize>> =
            terms.iter().map(|term| term.as_ref().map_or(Vec::new(), Term::mentions)).collect();
        let mut uses = vec![0; terms.len()];
        mentions.iter().flatten().for_each(|&id| uses[id] += 1);
        let (mut helpers, mut must_stay) = (vec![None; terms.len()], is_fixed.clone());
        for id in (1..terms.len()).rev() {
            let is_free = !must_stay[id] && mentions[id].iter().all(|&other| other != id && helpers[other].is_none());
            helpers[id] =
                terms[id].take_if(|term| is_free && is_helper(term, uses[id], standings[id] == Standing::Numbered));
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

fn expression<T: Symbol>(term: &Term, alphabet: &Alphabet<T>) -> Expression<T> {
    let parts = term.parts().iter().map(|part| expression(part, alphabet));
    match term {
        Term::Terminal(codes) => alphabet.item(codes).into(),
        Term::Nonterminal(id) => (*id).into(),
        Term::Sequence(_) => Expression::Sequence(parts.collect()),
        Term::Choice(_) => Expression::Choice(parts.collect()),
        Term::Optional(_) => Expression::sequence(parts).optional(),
        Term::Star(_) => Expression::sequence(parts).star(),
        Term::Plus(_) => Expression::sequence(parts).plus(),
    }
}

struct Speller<'l> {
    lexer: Option<&'l Lexer>,
    is_text: bool,
}

impl Speller<'_> {
    fn spell<T: Symbol>(&self, expression: &Expression<T>) -> Formula {
        let part = |part| Box::new(self.spell(part));
        match expression {
            Expression::Item(Item::Nonterminal(id)) => Formula::Nonterminal(*id),
            Expression::Item(item) => {
                spelling::terminal(item, self.lexer).map_or(Formula::Choice(Vec::new()), Formula::Terminal)
            }
            Expression::Sequence(parts) => self.sequence(parts),
            Expression::Choice(parts) => self.choice(parts),
            Expression::Optional(inner) => Formula::Optional(part(inner)),
            Expression::Star(inner) => Formula::Star(part(inner)),
            Expression::Plus(inner) => Formula::Plus(part(inner)),
        }
    }

    fn sequence<T: Symbol>(&self, parts: &[Expression<T>]) -> Formula {
        let symbol = |part: &Expression<T>| match part {
            Expression::Item(Item::Terminal(symbol)) if self.is_text => Some(symbol.clone()),
            _ => None,
        };
        let runs = parts.chunk_by(|left, right| symbol(left).and(symbol(right)).is_some()).map(|run| match run {
            [only] => self.spell(only),
            _ => Formula::Terminal(spelling::literal(&Vec::from_iter(run.iter().filter_map(symbol)))),
        });
        algebra::single(runs.collect(), Formula::Sequence)
    }

    fn choice<T: Symbol>(&self, parts: &[Expression<T>]) -> Formula {
        let character = |part: &Expression<T>| match part {
            Expression::Item(Item::Token(token)) => {
                self.lexer?.kind(*token).filter(|kind| kind.name.is_empty())?.text()?.parse::<char>().ok()
            }
            _ => None,
        };
        let ascends =
            |left: &_, right: &_| character(left).zip(character(right)).is_some_and(|(left, right)| left < right);
        let runs = parts.chunk_by(ascends).flat_map(|run| match run.len() {
            SMALLEST_TOKEN_CLASS..=super::bnf::LARGEST_TOKEN_CLASS => {
                vec![Formula::Terminal(Class::from_iter(run.iter().filter_map(character)).to_string())]
            }
            _ => run.iter().map(|part| self.spell(part)).collect(),
        });
        algebra::single(runs.collect(), Formula::Choice)
    }
}
