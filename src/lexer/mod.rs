//! The lexer: an immutable value that cuts text into tokens and prints tokens as text. It asks no oracle.
//!
//! It has one law. If a [`Printer`] gives a text for some tokens, a [`Scanner`] reads that text as those tokens.
//!
//! ```
//! use cfglearn::lexer::{Definition, Kind, Lexer, Pattern};
//!
//! let mut definition = Definition::default();
//! let name = definition.add(Kind::pattern("NAME", Pattern::from_regex("[a-z]+")?));
//! let not = definition.add(Kind::literal("not"));
//! definition.add(Kind::pattern("space", Pattern::from_regex(" +")?).trivia());
//! let lexer = Lexer::new(definition)?;
//!
//! let lexemes = lexer.scanner().lex("not  nothing")?;
//! assert_eq!(Vec::from_iter(lexemes.iter().map(|lexeme| lexeme.token)), [not, name]);
//! assert_eq!(lexer.printer().plain(&[name, not]).as_deref(), Some("a not"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # How a text is read
//!
//! At each place the longest match wins, among the [`Kind`]s that the [`Mode`] and the token before allow. A lexeme
//! can be of several kinds, as `7` is an integer and a number, and a parser takes whichever it needs.
//!
//! Trivia is skipped. Where the gap between two tokens matters, the lexer says so with a token that covers no text:
//! [`Token::TOUCH`], [`Token::NEWLINE`], [`Token::INDENT`] or [`Token::DEDENT`].

mod definition;
mod fence;
mod matcher;
mod pattern;
mod printer;
mod reader;
pub(crate) mod regular;
mod scanner;
#[cfg(test)]
mod tests;

pub use definition::{Definition, Form, Indentation, Joint, Kind, Mode, ModeId, Nest, Role, Token, Tokens};
pub use fence::{Extent, Fence};
pub(crate) use matcher::Matcher;
pub use pattern::Pattern;
pub(crate) use pattern::choose;
pub use printer::Printer;
pub(crate) use printer::Spelling;
pub(crate) use reader::Stack;
pub use scanner::{LexError, Lexeme, Scanner};

use std::ops::Deref;
use std::sync::Arc;

/// A [`Definition`] that has been checked. It is cheap to clone.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Lexer(Arc<Definition>);

/// Why a [`Definition`] or a [`Pattern`] is of no use.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum DefinitionError {
    /// A regular expression is malformed, or has an anchor or a lazy repetition.
    #[error("bad regular expression: {0}")]
    Regex(String),
    /// The kind of this name matches the empty text, so the lexer would not get on.
    #[error("the token {0:?} matches the empty text")]
    EmptyToken(String),
    /// A token or mode comes from another definition.
    #[error("the lexer refers to a token or mode that it does not define")]
    Undefined,
    /// The patterns are nested too deeply, or their automaton would take too much memory.
    #[error("the lexer's patterns are too large")]
    TooLarge,
}

impl Lexer {
    /// Checks a definition.
    ///
    /// # Errors
    /// If a kind matches the empty text, a token or mode is undefined, or the patterns are huge.
    pub fn new(definition: Definition) -> Result<Self, DefinitionError> {
        definition.check()?;
        Ok(Self(Arc::new(definition)))
    }

    /// A definition that was made from a checked one, by steps that keep it valid.
    pub(crate) fn unchecked(definition: Definition) -> Self {
        Self(Arc::new(definition))
    }

    /// Something that reads texts. It keeps the automata that it builds, so use one for many texts.
    pub fn scanner(&self) -> Scanner {
        Scanner::new(self.clone())
    }

    /// Something that prints tokens. It keeps the automata that it builds, so use one for many sentences.
    pub fn printer(&self) -> Printer {
        Printer::new(self.clone())
    }
}

impl Deref for Lexer {
    type Target = Definition;

    fn deref(&self) -> &Definition {
        &self.0
    }
}
