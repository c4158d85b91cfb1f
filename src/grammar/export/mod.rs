//! Grammars in the formats of parser generators, fuzzers and language-model runtimes.
//!
//! ```
//! use cfglearn::Grammar;
//! use cfglearn::grammar::export::Format;
//!
//! let sums = Grammar::from_bnf(r#"sum ::= sum "+" [0-9] | [0-9]"#)?;
//! assert_eq!(sums.export(Format::Gbnf)?, "root ::= [0-9] sum-rest\nsum-rest ::= \"\" | \"+\" [0-9] sum-rest\n");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod antlr;
mod characters;
mod json;
mod notation;
mod recursion;
mod rules;
mod spelling;
#[cfg(test)]
mod tests;

use std::fmt;
use std::str::FromStr;

use super::Grammar;

/// No export adds more rules than this.
const MOST_RULES: usize = 2_000_000;

/// A format for [`Grammar::export`]. Each describes the exact text, white space included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// The notation that [`Grammar::from_bnf`] reads.
    Bnf,
    /// For Lark's default parser, Earley.
    Lark,
    /// For ANTLR 4 and Grammarinator. The file must be called `Learned.g4`, and the start rule is `start`.
    Antlr,
    /// For llama.cpp and the other readers of GBNF.
    Gbnf,
    /// JSON for LibAFL's `NautilusContext::from_file`.
    Nautilus,
    /// JSON for the fuzzers and parsers of The Fuzzing Book.
    FuzzingBook,
    /// A `.fan` file for Fandango.
    Fandango,
}

impl Format {
    /// Every format.
    pub const ALL: &'static [Self] =
        &[Self::Bnf, Self::Lark, Self::Antlr, Self::Gbnf, Self::Nautilus, Self::FuzzingBook, Self::Fandango];

    /// The name that [`FromStr`] reads and [`Display`](fmt::Display) writes.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Bnf => "bnf",
            Self::Lark => "lark",
            Self::Antlr => "antlr",
            Self::Gbnf => "gbnf",
            Self::Nautilus => "nautilus",
            Self::FuzzingBook => "fuzzingbook",
            Self::Fandango => "fandango",
        }
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Format {
    type Err = ExportError;

    fn from_str(name: &str) -> Result<Self, ExportError> {
        let found = Self::ALL.iter().find(|format| format.name().eq_ignore_ascii_case(name));
        found.copied().ok_or_else(|| ExportError::UnknownFormat { name: name.to_owned() })
    }
}

/// Why a grammar could not be exported.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ExportError {
    /// No [`Format`] has this name.
    #[error("there is no format {name:?}; the formats are {}", format_names())]
    UnknownFormat {
        /// The name that was given.
        name: String,
    },
    /// The grammar derives no word.
    #[error("the grammar derives no word, so there is nothing to export")]
    EmptyLanguage,
    /// The format needs left recursion removed or classes spelled out, and that takes too many rules.
    #[error("in this format the grammar would have more than {limit} rules")]
    TooLarge {
        /// The most rules allowed.
        limit: usize,
    },
}

fn format_names() -> String {
    Format::ALL.iter().map(|format| format.name()).collect::<Vec<_>>().join(", ")
}

impl Grammar<char> {
    /// The text of a file in this format, with exactly the same language.
    ///
    /// Useless rules are dropped. For other tools, cycles go too, names are adapted, and the text is ASCII. ANTLR and
    /// GBNF get no left recursion. Nautilus and The Fuzzing Book get a rule for each character of a class.
    ///
    /// # Errors
    /// If the language is empty, or the result would have over two million rules.
    ///
    /// # Complexity
    /// The text is linear in the grammar and its spelled-out classes, except that removing left recursion is
    /// quadratic in the largest group of mutually left-recursive nonterminals.
    pub fn export(&self, format: Format) -> Result<String, ExportError> {
        if self.is_empty() {
            return Err(ExportError::EmptyLanguage);
        }
        let grammar = if format == Format::Bnf { self.trimmed() } else { self.lowered().grammar.trimmed() };
        Ok(match format {
            Format::Bnf => format!("{grammar}\n"),
            Format::Lark => notation::lark(grammar.without_cycles()),
            Format::Antlr => antlr::write(grammar.for_top_down()?),
            Format::Gbnf => notation::gbnf(grammar.for_top_down()?),
            Format::Nautilus => json::nautilus(grammar.without_cycles())?,
            Format::FuzzingBook => json::fuzzing_book(grammar.without_cycles())?,
            Format::Fandango => notation::fandango(grammar.without_cycles()),
        })
    }

    fn for_top_down(self) -> Result<Self, ExportError> {
        Ok(self.without_left_recursion()?.with_prefixes_factored())
    }
}
