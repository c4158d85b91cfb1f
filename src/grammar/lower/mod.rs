//! From a grammar with a lexer to plain rules over characters.

use super::{Grammar, Item};
use crate::Symbol;
use crate::symbol::from_text;

/// A grammar without a lexer, and what it leaves out.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Lowered<T> {
    /// It derives no word that the original does not.
    pub grammar: Grammar<T>,
    /// The kinds of words that it may lack. With none, the language is the same.
    pub omissions: Vec<Omission>,
}

/// Words that a [`Lowered`] grammar lacks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Omission {
    /// All but the plain texts of the first hundred sentences.
    LongSentences,
}

impl<T: Symbol> Grammar<T> {
    /// The grammar without its lexer.
    pub fn lowered(&self) -> Lowered<T> {
        let Some((lexer, rules)) = self.lexer().zip(self.over_tokens()) else {
            return Lowered { grammar: self.clone(), omissions: Vec::new() };
        };
        let (mut grammar, mut printer) = (Self::new(self.name(self.start())), lexer.printer());
        for text in rules.words().take(100).filter_map(|tokens| printer.plain(&tokens)) {
            grammar.add_rule(grammar.start(), from_text(&text).into_iter().map(Item::Terminal));
        }
        Lowered { grammar, omissions: vec![Omission::LongSentences] }
    }
}
