//! Recognising and parsing with any context-free grammar.

mod automaton;
mod chart;
mod error;
mod lookahead;
mod tree;

pub use error::ParseError;
pub use tree::{Node, Tree};

use std::fmt;
use std::sync::Arc;

use self::automaton::Automaton;
use self::chart::Chart;
use self::lookahead::Lookahead;
use super::alphabet::Alphabet;
use super::flat::{Atom, Flat};
use super::{Grammar, NonterminalId};
use crate::{Answer, MembershipOracle, Result, Symbol};

/// Parses words with one grammar. It keeps its tables and buffers, so make one and use it for many words.
///
/// ```
/// let grammar = cfglearn::Grammar::from_bnf(r#"sum ::= sum "+" sum | [0-9]"#)?;
/// let mut parser = grammar.parser();
/// assert!(parser.accepts(&['1', '+', '2']));
/// assert_eq!(parser.parse(&['1', '+', '+']).unwrap_err().position, 2);
/// # Ok::<(), cfglearn::grammar::BnfError>(())
/// ```
///
/// # Complexity
/// For a word of n symbols: O(n) time with an LR grammar, O(n²) with an unambiguous one, and O(n³) at worst.
#[derive(Clone)]
pub struct Parser<T> {
    alphabet: Alphabet<T>,
    names: Arc<[String]>,
    automaton: Arc<Automaton>,
    lookahead: Lookahead,
    chart: Chart,
    codes: Vec<u32>,
}

impl<T: Symbol> Grammar<T> {
    /// A parser for the grammar as it is now.
    ///
    /// # Complexity
    /// O(g log g) for a grammar of size g, and O(g) more for each distinct symbol when it is first read.
    pub fn parser(&self) -> Parser<T> {
        let (flat, alphabet) = Flat::of(self);
        let automaton = Automaton::new(&flat);
        Parser {
            alphabet,
            names: self.nonterminals.iter().map(|nonterminal| nonterminal.name.clone()).collect(),
            lookahead: Lookahead::new(&automaton),
            chart: Chart::new(&automaton),
            automaton: Arc::new(automaton),
            codes: Vec::new(),
        }
    }

    /// Whether the grammar derives the word. For many words, a [`parser`](Self::parser) is much faster.
    pub fn accepts(&self, word: &[T]) -> bool {
        self.parser().accepts(word)
    }
}

impl<T: Symbol> Parser<T> {
    /// Whether the grammar derives the word.
    pub fn accepts(&mut self, word: &[T]) -> bool {
        self.accepts_from(NonterminalId(0), word)
    }

    /// Whether the nonterminal derives the word.
    pub fn accepts_from(&mut self, nonterminal: NonterminalId, word: &[T]) -> bool {
        self.run(nonterminal.0, word, false).is_ok()
    }

    /// A derivation of the word. Of several, it is always the same one.
    ///
    /// # Errors
    /// If the grammar does not derive the word.
    pub fn parse(&mut self, word: &[T]) -> Result<Tree<T>, ParseError<T>> {
        let outcome = self.run(0, word, true);
        let (automaton, word) = (&*self.automaton, word.to_vec());
        let Err(position) = outcome else {
            let entries = tree::entries(automaton, &mut self.chart, word.len() as u32);
            return Ok(Tree { entries, names: Arc::clone(&self.names), word });
        };
        self.chart.retry(automaton, &mut self.lookahead);
        let terminals = self.chart.scanned.iter().filter_map(|item| match automaton.states[item.state as usize].last {
            Some(Atom::Terminal(terminal)) => Some(&automaton.terminals[terminal as usize]),
            _ => None,
        });
        let terminals: std::collections::BTreeSet<_> = terminals.collect();
        let expected = terminals.into_iter().map(|codes| self.alphabet.item(codes)).collect();
        let could_end = self.chart.accepted.is_some() || position == 0 && automaton.empty_bodies[0].is_some();
        Err(ParseError::new(word, position, expected, could_end))
    }

    fn run(&mut self, root: u32, word: &[T], records: bool) -> Result<(), usize> {
        self.codes.clear();
        self.codes.extend(word.iter().map(|symbol| self.alphabet.code(symbol)));
        self.chart.run(&self.automaton, &mut self.lookahead, root, &self.codes, records)
    }
}

impl<T> fmt::Debug for Parser<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Parser").field("nonterminals", &self.names.len()).finish_non_exhaustive()
    }
}

impl<T: Symbol> MembershipOracle<T> for Parser<T> {
    fn ask(&mut self, word: &[T]) -> Result<Answer> {
        Ok(self.accepts(word).into())
    }

    fn explain(&mut self, word: &[T]) -> Option<String> {
        self.parse(word).err().map(|error| error.to_string())
    }
}

/// Sets up a parser for each call. For many queries, use a [`Parser`] as the oracle.
impl<T: Symbol> MembershipOracle<T> for Grammar<T> {
    fn ask(&mut self, word: &[T]) -> Result<Answer> {
        self.parser().ask(word)
    }

    fn ask_batch(&mut self, words: &[&[T]]) -> Result<Vec<Answer>> {
        self.parser().ask_batch(words)
    }

    fn explain(&mut self, word: &[T]) -> Option<String> {
        self.parser().explain(word)
    }
}
