//! Recognising and parsing with any context-free grammar.

mod automaton;
mod chart;
mod crowd;
mod derivation;
mod error;
mod input;
mod lookahead;
mod rounds;
mod sets;
#[cfg(test)]
mod tests;
mod tree;

pub use error::ParseError;
pub use tree::{Node, Tree};

use std::collections::BTreeSet;
use std::fmt;
use std::sync::Arc;

use self::automaton::Automaton;
use self::chart::Chart;
use self::derivation::Deriver;
use self::input::{Lexemes, Symbols};
use self::lookahead::{Lookahead, Next};
use self::rounds::Rounds;
use self::sets::Sets;
use self::tree::{Builder, Labels};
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
/// For a word of n symbols or tokens: O(n) time with an LR grammar, O(n²) with an unambiguous one, and O(n³) at worst.
/// The ambiguity of lists within lists costs only O(n). Memory is O(n²) at worst.
#[derive(Clone)]
pub struct Parser<T> {
    alphabet: Alphabet<T>,
    labels: Arc<Labels>,
    reader: Reader,
    chart: Chart,
    rounds: Rounds,
}

#[derive(Clone)]
enum Reader {
    Symbols(Symbols),
    Lexemes(Box<Lexemes>),
}

impl<T: Symbol> Grammar<T> {
    /// A parser for the grammar as it is now.
    ///
    /// # Complexity
    /// O(g log g) for a grammar of size g, and up to O(g) more for each step that a word is the first to take.
    pub fn parser(&self) -> Parser<T> {
        let (flat, alphabet) = Flat::of(self);
        let automaton = Automaton::new(&flat);
        let reader = match &self.lexer {
            Some(lexer) => Reader::Lexemes(Box::new(Lexemes::new(lexer))),
            None => Reader::Symbols(Symbols::new(&automaton)),
        };
        let chart = Chart::new(Sets::new(Arc::new(automaton), Lookahead::default()));
        Parser { alphabet, labels: Arc::new(Labels::of(self)), reader, chart, rounds: Rounds::default() }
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
    ///
    /// A lexer reads the word as if it were a whole text, except that only the start symbol must take the line break
    /// at its end.
    pub fn accepts_from(&mut self, nonterminal: NonterminalId, word: &[T]) -> bool {
        self.read(word);
        let Err(position) = self.chart.run(nonterminal.0, |_, _| {}) else { return true };
        let may_end_early = matches!(&self.reader, Reader::Lexemes(lexemes) if lexemes.ends_with_line_break());
        let last = self.chart.input.len().saturating_sub(2);
        nonterminal.0 != 0 && may_end_early && position >= last && self.chart.outlook(nonterminal.0, last, Next::END).0
    }

    /// A derivation of the word.
    ///
    /// Of several, it is the one in which each phrase takes the first alternative that fits it, and the items of that
    /// alternative take from left to right as much as they can. So do the elements of a [defined](Grammar::define)
    /// list. Whatever their order, a rule that begins with its own nonterminal is put above one that ends with it.
    ///
    /// # Errors
    /// If the grammar does not derive the word.
    pub fn parse(&mut self, word: &[T]) -> Result<Tree<T>, ParseError<T>> {
        self.parse_counting(word, |_, _| {})
    }

    /// `count` is told the nonterminal of each phrase, a helper's too, and the index of the body unless it is empty.
    pub(super) fn parse_counting(
        &mut self,
        word: &[T],
        count: impl FnMut(u32, Option<u32>),
    ) -> Result<Tree<T>, ParseError<T>> {
        self.read(word);
        self.rounds.reset(self.chart.input.len());
        let outcome = self.chart.run(0, |position, items| self.rounds.keep(position, items));
        outcome.map_err(|position| self.error(word, position))?;
        let automaton = Arc::clone(&self.chart.sets.automaton);
        let tokens = if let Reader::Lexemes(lexemes) = &self.reader { lexemes.tokens() } else { Vec::new() };
        let mut builder = Builder::new(&self.labels, &automaton, tokens, count);
        Deriver::new(&mut self.chart, &mut self.rounds, &automaton, &self.labels.is_list).derive(&mut builder);
        Ok(builder.finish(word))
    }

    fn read(&mut self, word: &[T]) {
        self.chart.input.clear();
        match &mut self.reader {
            Reader::Symbols(symbols) => symbols.read(word, &self.alphabet, &mut self.chart),
            Reader::Lexemes(lexemes) => lexemes.read(word, &mut self.chart),
        }
        self.chart.input.push(Next::END);
    }

    fn error(&mut self, word: &[T], position: usize) -> ParseError<T> {
        let (could_end, states) = self.chart.outlook(0, position, Next::ANYTHING);
        let automaton = &self.chart.sets.automaton;
        let terminal = |&state: &u32| match automaton.state(state).from? {
            (_, Atom::Terminal(terminal)) => Some(&automaton.terminals[terminal as usize]),
            (_, Atom::Nonterminal(_)) => None,
        };
        let terminals: BTreeSet<_> = self.chart.sets.members(states).iter().filter_map(terminal).collect();
        let expected = terminals.into_iter().map(|codes| self.alphabet.item(codes)).collect();
        match &self.reader {
            Reader::Symbols(_) => ParseError::new(word, position, expected, could_end),
            Reader::Lexemes(lexemes) => {
                let found = lexemes.tokens().get(position).cloned();
                let start = found.as_ref().map(|(_, span)| span.start as usize).or(lexemes.failure());
                ParseError::new(word, start.unwrap_or(word.len()), expected, could_end).at_token(
                    lexemes.lexer(),
                    word,
                    found,
                )
            }
        }
    }
}

impl<T> fmt::Debug for Parser<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Parser").field("nonterminals", &self.labels.is_list.len()).finish_non_exhaustive()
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
