//! Turns a word into what the chart reads: a number for each symbol, or with a lexer for each lexeme.

use std::ops::Range;

use super::automaton::Automaton;
use super::chart::Chart;
use super::lookahead::Next;
use crate::Symbol;
use crate::grammar::alphabet::Alphabet;
use crate::lexer::{Lexeme, Lexer, Scanner, Token};
use crate::symbol::as_char;

/// Codes below this are looked up directly.
const SMALL_CODES: u32 = 256;

/// Reads a word symbol by symbol.
#[derive(Clone, Debug)]
pub(super) struct Symbols {
    /// The codes at which a range of some terminal begins or has ended.
    borders: Vec<u32>,
    /// For the small codes, how many borders they have passed.
    small: Vec<u32>,
    /// For each stretch between borders.
    known: Vec<Option<Next>>,
}

impl Symbols {
    pub(super) fn new(automaton: &Automaton) -> Self {
        let mut borders: Vec<u32> =
            automaton.terminals.iter().flatten().flat_map(|&(first, last)| [first, last + 1]).collect();
        borders.sort_unstable();
        borders.dedup();
        let small = (0..SMALL_CODES).map(|code| borders.partition_point(|&border| border <= code) as u32).collect();
        Self { known: vec![None; borders.len() + 1], borders, small }
    }

    pub(super) fn read<T: Symbol>(
        &mut self,
        word: &[T],
        alphabet: &Alphabet<T>,
        Chart { sets, input, .. }: &mut Chart,
    ) {
        input.extend(word.iter().map(|symbol| {
            let code = alphabet.code(symbol);
            let stretch = match self.small.get(code as usize) {
                Some(&stretch) => stretch as usize,
                None => self.borders.partition_point(|&border| border <= code),
            };
            *self.known[stretch].get_or_insert_with(|| sets.lookahead.next(&sets.automaton, &[code]))
        }));
    }
}

/// Reads a text through a lexer.
#[derive(Clone, Debug)]
pub(super) struct Lexemes {
    scanner: Scanner,
    text: String,
    /// Their spans are in bytes.
    lexemes: Vec<Lexeme>,
    /// Where the text has no token, in bytes.
    failure: Option<usize>,
    /// For each of the scanner's readings.
    known: Vec<Option<Next>>,
}

impl Lexemes {
    pub(super) fn new(lexer: &Lexer) -> Self {
        Self { scanner: lexer.scanner(), text: String::new(), lexemes: Vec::new(), failure: None, known: Vec::new() }
    }

    pub(super) fn lexer(&self) -> &Lexer {
        self.scanner.lexer()
    }

    /// What is no token becomes a last symbol that no terminal matches.
    pub(super) fn read<T: Symbol>(&mut self, word: &[T], Chart { sets, input, .. }: &mut Chart) {
        self.text.clear();
        self.text.extend(word.iter().filter_map(as_char));
        self.lexemes.clear();
        let scanned = self.scanner.scan(&self.text, false, |lexeme| self.lexemes.push(lexeme));
        self.failure = scanned.err().map(|error| error.position);
        input.extend(self.lexemes.iter().map(|lexeme| {
            let reading = lexeme.reading.0 as usize;
            self.known.resize(self.known.len().max(reading + 1), None);
            *self.known[reading].get_or_insert_with(|| {
                let codes = Vec::from_iter(self.scanner.kinds(lexeme).iter().map(|token| token.0));
                sets.lookahead.next(&sets.automaton, &codes)
            })
        }));
        input.extend(self.failure.map(|_| sets.lookahead.next(&sets.automaton, &[])));
    }

    /// Whether the last lexeme is a line break that the text need not have.
    pub(super) fn ends_with_line_break(&self) -> bool {
        self.failure.is_none() && self.lexemes.last().is_some_and(|last| last.token == Token::NEWLINE)
    }

    /// The first kind of each lexeme, with its span in characters. A line break lies where its line's tokens end.
    pub(super) fn tokens(&self) -> Vec<(Token, Range<u32>)> {
        let is_ascii = self.text.is_ascii();
        let (mut bytes, mut characters, mut end) = (0, 0, 0);
        let mut convert = |offset: usize| {
            characters += if is_ascii { offset - bytes } else { self.text[bytes..offset].chars().count() } as u32;
            bytes = offset;
            characters
        };
        let placed = |Lexeme { token, span, .. }: &Lexeme| {
            let span = if *token == Token::NEWLINE { end..end } else { convert(span.start)..convert(span.end) };
            end = span.end;
            (*token, span)
        };
        self.lexemes.iter().map(placed).collect()
    }

    /// Where the text has no token, in characters.
    pub(super) fn failure(&self) -> Option<usize> {
        self.failure.map(|offset| self.text[..offset].chars().count())
    }
}
