//! Where a word leaves a grammar.

use std::fmt;
use std::ops::Range;

use crate::Symbol;
use crate::grammar::{Item, spelling};
use crate::lexer::{Lexer, Token};
use crate::symbol::as_char;

/// A message lists at most this many expected terminals.
const MOST_LISTED: usize = 16;
/// And it shows at most this many characters of a token.
const LONGEST_SHOWN: usize = 40;

/// Says where a word leaves the grammar, and what could have come there.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ParseError<T> {
    /// The length of the longest prefix that begins some word of the grammar. With a lexer, the place of the first
    /// token that does not fit, or of text that is no token.
    pub position: usize,
    /// For text, the line and column of that position, counted from one.
    pub line_and_column: Option<(usize, usize)>,
    /// The symbol at that position, or `None` at the end.
    pub found: Option<T>,
    /// With a lexer, the token at that position. It is `None` at the end, and where the text is no token.
    pub found_token: Option<Token>,
    /// The terminals and classes, or the tokens, that could have come there, in order.
    pub expected: Vec<Item<T>>,
    /// Whether the word could have ended there.
    pub could_end: bool,
    /// The lexer, and how the token that was found is shown.
    lexed: Option<Box<(Lexer, Option<String>)>>,
}

impl<T: Symbol> ParseError<T> {
    pub(super) fn new(word: &[T], position: usize, expected: Vec<Item<T>>, could_end: bool) -> Self {
        let line_and_column = crate::grammar::alphabet::is_text::<T>().then(|| {
            let lines = word[..position].split(|symbol| as_char(symbol) == Some('\n'));
            lines.fold((0, 1), |(line, _), characters| (line + 1, characters.len() + 1))
        });
        let found = word.get(position).cloned();
        Self { position, line_and_column, found, found_token: None, expected, could_end, lexed: None }
    }

    pub(super) fn at_token(self, lexer: &Lexer, word: &[T], found: Option<(Token, Range<u32>)>) -> Self {
        let shown = found.as_ref().map(|(token, span)| {
            let text = &word[span.start as usize..span.end as usize];
            let dots = if text.len() > LONGEST_SHOWN { "…" } else { "" };
            spelling::lexeme(lexer, *token, &text[..text.len().min(LONGEST_SHOWN)]) + dots
        });
        let stray =
            || Some(spelling::literal(std::slice::from_ref(self.found.as_ref()?)) + ", which begins no token here");
        let lexed = Some(Box::new((lexer.clone(), shown.or_else(stray))));
        Self { found_token: found.map(|(token, _)| token), lexed, ..self }
    }
}

impl<T: Symbol> fmt::Display for ParseError<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const END: &str = "the end of the input";
        match self.line_and_column {
            Some((line, column)) => write!(f, "line {line}, column {column}: ")?,
            None => write!(f, "position {}: ", self.position)?,
        }
        let (lexer, shown) = self.lexed.as_deref().map(|(lexer, shown)| (lexer, shown.clone())).unzip();
        let listed = self.expected.iter().take(MOST_LISTED);
        let mut expected: Vec<String> = listed.filter_map(|item| spelling::terminal(item, lexer)).collect();
        if self.expected.len() > MOST_LISTED {
            expected.push(format!("one of {} more", self.expected.len() - MOST_LISTED));
        }
        expected.extend(self.could_end.then(|| END.to_owned()));
        match expected.split_last() {
            None => return f.write_str("the grammar derives no word at all"),
            Some((only, [])) => write!(f, "expected {only}")?,
            Some((last, others)) => write!(f, "expected {} or {last}", others.join(", "))?,
        }
        let symbol = || self.found.as_ref().map(|found| spelling::literal(std::slice::from_ref(found)));
        write!(f, ", found {}", shown.unwrap_or_else(symbol).as_deref().unwrap_or(END))
    }
}

impl<T: Symbol> std::error::Error for ParseError<T> {}
