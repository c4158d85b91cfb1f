//! Where a word leaves a grammar.

use std::any::Any;
use std::fmt;

use crate::Symbol;
use crate::grammar::{Item, spelling};

/// A message lists at most this many expected terminals.
const MOST_LISTED: usize = 16;

/// Says where a word leaves the grammar, and what could have come there.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ParseError<T> {
    /// The length of the longest prefix that begins some word of the grammar.
    pub position: usize,
    /// For text, the line and column of that position, counted from one.
    pub line_and_column: Option<(usize, usize)>,
    /// The symbol at that position, or `None` at the end.
    pub found: Option<T>,
    /// The terminals and classes that could have come there, in order.
    pub expected: Vec<Item<T>>,
    /// Whether the word could have ended there.
    pub could_end: bool,
}

impl<T: Symbol> ParseError<T> {
    pub(super) fn new(word: Vec<T>, position: usize, expected: Vec<Item<T>>, could_end: bool) -> Self {
        let line_and_column = (&word as &dyn Any).downcast_ref::<Vec<char>>().map(|text| {
            let lines = text[..position].split(|&character| character == '\n');
            lines.fold((0, 1), |(line, _), characters| (line + 1, characters.len() + 1))
        });
        Self { position, line_and_column, found: word.get(position).cloned(), expected, could_end }
    }
}

impl<T: Symbol> fmt::Display for ParseError<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const END: &str = "the end of the input";
        match self.line_and_column {
            Some((line, column)) => write!(f, "line {line}, column {column}: ")?,
            None => write!(f, "position {}: ", self.position)?,
        }
        let mut expected: Vec<String> = self.expected.iter().take(MOST_LISTED).filter_map(spelling::terminal).collect();
        if self.expected.len() > MOST_LISTED {
            expected.push(format!("one of {} more", self.expected.len() - MOST_LISTED));
        }
        expected.extend(self.could_end.then(|| END.to_owned()));
        match expected.split_last() {
            None => return f.write_str("the grammar derives no word at all"),
            Some((only, [])) => write!(f, "expected {only}")?,
            Some((last, others)) => write!(f, "expected {} or {last}", others.join(", "))?,
        }
        write!(
            f,
            ", found {}",
            self.found.as_ref().map_or(END.to_owned(), |found| spelling::literal(std::slice::from_ref(found)))
        )
    }
}

impl<T: Symbol> std::error::Error for ParseError<T> {}
