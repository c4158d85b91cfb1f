//! Context-free grammars over any symbol type.

mod alike;
mod alphabet;
mod bnf;
pub(crate) mod components;
mod dictionary;
mod display;
pub(crate) mod ebnf;
pub mod export;
mod expression;
#[cfg(feature = "json")]
mod file;
mod flat;
mod groups;
mod lexed;
mod lower;
pub(crate) mod names;
#[cfg(feature = "report")]
pub(crate) mod neighbours;
mod parser;
mod sampler;
mod simplify;
mod spelling;
mod transform;
mod usage;
mod words;

pub use crate::class::Class;
pub use bnf::{BnfError, BnfErrorKind};
pub use expression::Expression;
#[cfg(feature = "json")]
pub use file::{FileError, GrammarFile};
pub use lower::{Lowered, Omission};
pub use parser::{Node, ParseError, Parser, Tree};
pub(crate) use sampler::Edit;
pub use sampler::{Mutator, NearMisses, Sampler, Samples};
pub use words::Words;

use self::expression::Form;
use crate::Symbol;
use crate::lexer::{Lexer, Token};

/// Names a nonterminal of one [`Grammar`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NonterminalId(pub(crate) u32);

impl NonterminalId {
    /// The nonterminal's place in [`Grammar::nonterminals`].
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// One element of a rule's body.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Item<T> {
    /// Any word that the nonterminal derives.
    Nonterminal(NonterminalId),
    /// This symbol.
    Terminal(T),
    /// Any one symbol of the class.
    Class(Class<T>),
    /// Any member of this token of the grammar's [lexer](Grammar::lexer). Without a lexer it matches nothing.
    Token(Token),
}

/// A word with a hole in it: the pair `(left, right)` of the papers.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Context<T> {
    /// What stands before the hole.
    pub left: Vec<T>,
    /// What stands after the hole.
    pub right: Vec<T>,
}

impl<T: Clone> Context<T> {
    /// The word with `filler` in the hole.
    pub fn wrap(&self, filler: &[T]) -> Vec<T> {
        [&self.left, filler, &self.right].concat()
    }
}

/// What a learned nonterminal stands for: the oracle accepted each of the strings in each of the contexts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Evidence<T> {
    /// Contexts of the nonterminal.
    pub contexts: Vec<Context<T>>,
    /// Strings of the nonterminal.
    pub strings: Vec<Vec<T>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Nonterminal<T> {
    name: String,
    bodies: Vec<Vec<Item<T>>>,
    form: Form,
    evidence: Option<Evidence<T>>,
    /// One for each body, or none at all.
    counts: Vec<u64>,
    example: Option<Vec<T>>,
}

impl<T> Nonterminal<T> {
    fn new(name: String) -> Self {
        Self { name, bodies: Vec::new(), form: Form::Plain, evidence: None, counts: Vec::new(), example: None }
    }

    fn clear(&mut self) {
        (self.bodies, self.counts) = Default::default();
    }
}

/// A context-free grammar with terminals of type `T`. Empty rules, unit rules and cycles are allowed.
///
/// A `Grammar<char>` may have a [lexer](Self::lexer). Its words are still exact texts, but its rules are over
/// [tokens](Item::Token).
///
/// Methods that take a [`NonterminalId`] panic if it comes from another grammar and is out of range.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Grammar<T> {
    /// The start symbol comes first.
    nonterminals: Vec<Nonterminal<T>>,
    /// With one, `T` is `char`, and the rules have no terminals and no classes but empty ones.
    lexer: Option<Lexer>,
}

impl<T: Symbol> Default for Grammar<T> {
    fn default() -> Self {
        Self::new("start")
    }
}

impl<T: Symbol> Grammar<T> {
    /// A grammar with a start symbol of this name and no rules. Its language is empty.
    pub fn new(start: impl Into<String>) -> Self {
        let mut grammar = Self { nonterminals: Vec::new(), lexer: None };
        grammar.add_nonterminal(start);
        grammar
    }

    /// Adds a nonterminal without rules. Names need not differ: whatever prints a grammar tells them apart.
    pub fn add_nonterminal(&mut self, name: impl Into<String>) -> NonterminalId {
        self.nonterminals.push(Nonterminal::new(name.into()));
        NonterminalId(self.nonterminals.len() as u32 - 1)
    }

    /// Adds the rule `head -> body`.
    ///
    /// In a grammar with a lexer, a run of terminals stands for a literal token and a class for a token of one
    /// character. The lexer gains those that it lacks, and its tokens may get other numbers.
    pub fn add_rule(&mut self, head: NonterminalId, body: impl IntoIterator<Item = Item<T>>) {
        let body = Vec::from_iter(body);
        body.iter().chain([&Item::Nonterminal(head)]).for_each(|item| self.make_plain(item));
        let nonterminal = &mut self.nonterminals[head.index()];
        nonterminal.bodies.push(body);
        nonterminal.counts.extend((!nonterminal.counts.is_empty()).then_some(0));
        self.make_tokens(head);
    }

    /// The start symbol.
    pub fn start(&self) -> NonterminalId {
        NonterminalId(0)
    }

    /// All nonterminals, the start symbol first.
    pub fn nonterminals(&self) -> impl ExactSizeIterator<Item = NonterminalId> + Clone + use<T> {
        (0..self.nonterminals.len() as u32).map(NonterminalId)
    }

    /// The bodies of a nonterminal's rules.
    pub fn bodies(&self, head: NonterminalId) -> &[Vec<Item<T>>] {
        &self.nonterminals[head.index()].bodies
    }

    /// Every rule, as its head and its body.
    ///
    /// With a [lexer](Self::lexer) these are rules over tokens, which say nothing of gaps. For rules over characters,
    /// walk the [`lowered`](Self::lowered) grammar.
    pub fn rules(&self) -> impl Iterator<Item = (NonterminalId, &[Item<T>])> {
        self.nonterminals().flat_map(move |head| self.bodies(head).iter().map(move |body| (head, &body[..])))
    }

    /// The number of rules.
    pub fn rule_count(&self) -> usize {
        self.nonterminals.iter().map(|nonterminal| nonterminal.bodies.len()).sum()
    }

    /// A nonterminal's name.
    pub fn name(&self, id: NonterminalId) -> &str {
        &self.nonterminals[id.index()].name
    }

    /// Renames a nonterminal.
    pub fn set_name(&mut self, id: NonterminalId, name: impl Into<String>) {
        self.nonterminals[id.index()].name = name.into();
    }

    /// The contexts and strings behind a nonterminal, if a learner made it.
    pub fn evidence(&self, id: NonterminalId) -> Option<&Evidence<T>> {
        self.nonterminals[id.index()].evidence.as_ref()
    }

    /// Records the contexts and strings behind a nonterminal.
    pub fn set_evidence(&mut self, id: NonterminalId, evidence: Evidence<T>) {
        self.nonterminals[id.index()].evidence = Some(evidence);
    }
}
