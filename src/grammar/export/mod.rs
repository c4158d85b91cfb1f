//! Grammars in the formats of parser generators, fuzzers and language-model runtimes.
//!
//! ```
//! use cfglearn::Grammar;
//! use cfglearn::grammar::export::Format;
//!
//! let sums = Grammar::from_bnf(r#"sum ::= sum "+" [0-9] | [0-9]"#)?;
//! assert_eq!(sums.export(Format::Gbnf)?, "root ::= [0-9] (\"+\" [0-9])*\n");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod afl;
mod antlr;
mod characters;
mod deterministic;
mod ebnf;
mod gbnf;
mod json;
mod lark;
mod notation;
mod recursion;
mod regex;
mod rules;
mod runtime;
mod spaces;
mod spelling;
#[cfg(test)]
mod tests;
mod tokens;
mod tree_sitter;

use std::fmt;
use std::str::FromStr;

use self::tokens::Tokenized;
use super::lower::Style;
use super::{Grammar, Lowered, Omission};
use crate::lexer::regular::TooLarge;

/// No export adds more rules than this.
const MOST_RULES: usize = 2_000_000;

/// A format for [`Grammar::export`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// The notation that [`Grammar::from_bnf`] reads.
    Bnf,
    /// For Lark. It is over tokens if the grammar's lexer has no state, and else over characters.
    Lark,
    /// For ANTLR 4. The file must be called `Learned.g4`, and the start rule is `start`.
    Antlr,
    /// For llama.cpp and the other readers of GBNF.
    Gbnf,
    /// JSON for LibAFL's `NautilusContext::from_file`.
    Nautilus,
    /// JSON for the fuzzers and parsers of The Fuzzing Book.
    FuzzingBook,
    /// A `.fan` file for Fandango.
    Fandango,
    /// A Python module for Lark that has the grammar's lexer, with its modes and its indentation.
    LarkPython,
    /// ANTLR's notation over characters, for Grammarinator.
    Grammarinator,
    /// The `grammar.json` of tree-sitter. It needs a grammar with a lexer.
    TreeSitter,
    /// JSON for AFL++'s Grammar-Mutator. It has only the words that are ASCII.
    GrammarMutator,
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
        Self::LarkPython,
        Self::Grammarinator,
        Self::TreeSitter,
        Self::GrammarMutator,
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
            Self::LarkPython => "lark-python",
            Self::Grammarinator => "grammarinator",
            Self::TreeSitter => "tree-sitter",
            Self::GrammarMutator => "grammar-mutator",
            #[cfg(feature = "json")]
            Self::Json1 => "json1",
        }
    }

    /// Whether it takes only a grammar that has a [lexer](Grammar::lexer).
    pub const fn needs_lexer(self) -> bool {
        matches!(self, Self::LarkPython | Self::TreeSitter)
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
    /// [Deterministic](Options::deterministic) rules would be too many.
    #[error("the grammar is too large or too ambiguous to be made deterministic")]
    NotDeterministic,
    /// The format cannot hold this grammar, for this reason.
    #[error("{0}")]
    Unsupported(&'static str),
}

impl From<TooLarge> for ExportError {
    fn from(_: TooLarge) -> Self {
        Self::Unsupported("the lexer's patterns are too large for this format")
    }
}

/// Settings for [`Grammar::export_with`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// Each character, from U+0000 to U+00FF, stands for a byte.
    pub bytes: bool,
    /// Keep as much of the language as rules over characters can have, however slow that makes the consumer.
    pub exact: bool,
    /// For Lark, rewrite the rules so that one token of lookahead decides each step, as an LALR parser needs. Trees then
    /// have nodes only for bracket groups. GBNF gets such rules anyway if they keep the language, and with this also if
    /// they accept more. It has no effect without a lexer, or together with `exact`.
    pub deterministic: bool,
}

/// An exported grammar, and what it lacks.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Export {
    /// The text of the file.
    pub text: String,
    /// The kinds of words that it may lack.
    pub omissions: Vec<Omission>,
    /// Whether its rules are over tokens, and not over characters.
    pub has_tokens: bool,
    /// Whether it may have words that the grammar lacks. Only [deterministic](Options::deterministic) rules may, and
    /// those for tree-sitter.
    pub is_loose: bool,
}

impl Export {
    fn over_characters(text: String, omissions: Vec<Omission>) -> Self {
        Self { text, omissions, has_tokens: false, is_loose: false }
    }
}

fn format_names() -> String {
    Format::ALL.iter().map(|format| format.name()).collect::<Vec<_>>().join(", ")
}

impl Grammar<char> {
    /// The text of a file in this format. [`export_with`](Self::export_with) also says whether it lacks some words.
    ///
    /// Useless rules are dropped. For other tools, cycles go too, and names are adapted. ANTLR and
    /// GBNF get no left recursion. The fuzzers get ASCII and a few other characters of a large class.
    ///
    /// # Errors
    /// If the language is empty, the result would have over two million rules, or the format cannot hold the grammar.
    ///
    /// # Complexity
    /// Without a lexer, the text is linear in the grammar and its spelled-out classes, except that removing left recursion is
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
        let tokenized = self.lexer().filter(|_| !options.exact).map(|lexer| move || Tokenized::new(self, lexer));
        match (format, tokenized) {
            (Format::Bnf, _) => Ok(Export::over_characters(format!("{}\n", self.trimmed()), Vec::new())),
            (Format::Lark, Some(tokenized)) => match tokenized()? {
                tokenized if tokenized.is_stateless => lark::grammar(&tokenized.with(options)?),
                _ => self.export_lowered(format, options),
            },
            (Format::Antlr, Some(tokenized)) => antlr::over_tokens(tokenized()?),
            (Format::LarkPython, Some(tokenized)) => lark::module(&tokenized()?.with(options)?),
            (Format::TreeSitter, Some(tokenized)) => tree_sitter::write(tokenized()?),
            _ => self.export_lowered(format, options),
        }
    }

    fn export_lowered(&self, format: Format, options: Options) -> Result<Export, ExportError> {
        let generates = matches!(
            format,
            Format::Nautilus | Format::FuzzingBook | Format::Fandango | Format::Grammarinator | Format::GrammarMutator
        );
        let style = match format {
            _ if format.needs_lexer() => {
                return Err(ExportError::Unsupported(
                    "this format is over tokens: it needs a lexer, and cannot be exact",
                ));
            }
            Format::Gbnf if !options.exact => Style::BOUNDED,
            _ if generates && !options.exact => Style::SPARSE,
            _ => Style::FULL,
        };
        // A decoder follows every reading of the text at once, and builds no tree.
        let rewrites = style == Style::BOUNDED && self.lexer.is_some();
        let rewritten = rewrites.then(|| self.with_deterministic_rules(options.deterministic)).flatten();
        let Lowered { mut grammar, mut omissions } = match &rewritten {
            Some(rewritten) => rewritten.grammar.lowered_as(style.compact()),
            None if rewrites && options.deterministic => return Err(ExportError::NotDeterministic),
            None => self.lowered_as(style),
        };
        if format == Format::GrammarMutator {
            grammar = afl::within_ascii(&grammar, &mut omissions);
        }
        if omissions.contains(&Omission::Everything) {
            return Err(ExportError::TooLarge { limit: MOST_RULES });
        } else if grammar.is_empty() {
            return Err(ExportError::EmptyLanguage);
        }
        grammar = if options.bytes { grammar.plain().of_bytes()? } else { grammar.plain() }.trimmed();
        let has_classes = format == Format::Grammarinator;
        omissions.extend(
            (style == Style::SPARSE && !has_classes && grammar.narrow_classes()).then_some(Omission::Characters),
        );
        let text = match format {
            Format::Lark => notation::lark(grammar.without_cycles()),
            Format::Gbnf => gbnf::write(grammar, self.lexer(), rewrites)?,
            Format::Nautilus => json::nautilus(grammar.without_cycles())?,
            Format::FuzzingBook => json::fuzzing_book(grammar.without_cycles())?,
            Format::Fandango => notation::fandango(grammar.without_cycles(), options.bytes),
            Format::GrammarMutator => afl::write(grammar.for_top_down()?)?,
            #[cfg(feature = "json")]
            Format::Json1 => super::file::write(&grammar, options.bytes).map_err(|_| ExportError::EmptyLanguage)?,
            _ => antlr::over_characters(grammar)?,
        };
        Ok(Export { is_loose: rewritten.is_some_and(|own| !own.is_exact), ..Export::over_characters(text, omissions) })
    }

    fn for_top_down(self) -> Result<Self, ExportError> {
        Ok(self.without_left_recursion()?.with_prefixes_factored())
    }
}
