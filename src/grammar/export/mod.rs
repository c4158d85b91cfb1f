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

use super::lower::Style;
use super::{Grammar, Lowered, Omission};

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
    /// Format 1 of the grammar file: the [lowered](Grammar::lowered) rules.
    #[cfg(feature = "json")]
    Json1,
}

impl Format {
    /// Every format.
    pub const ALL: &'static [Self] = &[
        Self::Bnf,
        Self::Lark,
        Self::Antlr,
        Self::Gbnf,
        Self::Nautilus,
        Self::FuzzingBook,
        Self::Fandango,
        #[cfg(feature = "json")]
        Self::Json1,
    ];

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
            #[cfg(feature = "json")]
            Self::Json1 => "json1",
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
    /// A grammar of bytes has a literal with this character.
    #[error("the grammar describes bytes, but has the character {0:?}, which is past U+00FF")]
    NotAByte(char),
}

/// Settings for [`Grammar::export_with`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// Each character, from U+0000 to U+00FF, stands for a byte.
    pub bytes: bool,
    /// Keep as much of the language as rules over characters can have, however slow that makes the consumer.
    pub exact: bool,
}

/// An exported grammar, and what it lacks.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Export {
    /// The text of the file.
    pub text: String,
    /// The kinds of words that it may lack.
    pub omissions: Vec<Omission>,
}

fn format_names() -> String {
    Format::ALL.iter().map(|format| format.name()).collect::<Vec<_>>().join(", ")
}

impl Grammar<char> {
    /// The text of a file in this format. [`export_with`](Self::export_with) also says whether it lacks some words.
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
        self.export_with(format, Options::default()).map(|export| export.text)
    }

    /// Exports with settings, and says what the result lacks.
    ///
    /// # Errors
    /// As for [`export`](Self::export), and if a grammar of bytes has a literal past U+00FF.
    pub fn export_with(&self, format: Format, options: Options) -> Result<Export, ExportError> {
        if self.is_empty() {
            return Err(ExportError::EmptyLanguage);
        }
        let style = match format {
            Format::Bnf => return Ok(Export { text: format!("{}\n", self.trimmed()), omissions: Vec::new() }),
            Format::Gbnf if !options.exact => Style::BOUNDED,
            Format::Nautilus | Format::FuzzingBook | Format::Fandango if !options.exact => Style::SPARSE,
            _ => Style::FULL,
        };
        let Lowered { grammar, omissions } = self.lowered_as(style);
        if omissions.contains(&Omission::Everything) {
            return Err(ExportError::TooLarge { limit: MOST_RULES });
        } else if grammar.is_empty() {
            return Err(ExportError::EmptyLanguage);
        }
        let grammar = grammar.trimmed();
        let text = match format {
            Format::Bnf => format!("{grammar}\n"),
            Format::Lark => notation::lark(grammar.without_cycles()),
            Format::Antlr => antlr::write(grammar.for_top_down()?),
            Format::Gbnf => notation::gbnf(grammar.for_top_down()?),
            Format::Nautilus => json::nautilus(grammar.without_cycles())?,
            Format::FuzzingBook => json::fuzzing_book(grammar.without_cycles())?,
            Format::Fandango => notation::fandango(grammar.without_cycles()),
            #[cfg(feature = "json")]
            Format::Json1 => super::file::write_plain(&grammar, options.bytes).map_err(|error| match error {
                super::FileError::NotAByte(character) => ExportError::NotAByte(character),
                _ => ExportError::EmptyLanguage,
            })?,
        };
        Ok(Export { text, omissions })
    }

    fn for_top_down(self) -> Result<Self, ExportError> {
        Ok(self.without_left_recursion()?.with_prefixes_factored())
    }
}
