//! Splits BNF text into tokens.

use super::{BnfError, BnfErrorKind};
use crate::grammar::Class;

const EMPTY_WORD: [&str; 2] = ["ε", "ϵ"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Token {
    Name(String),
    Literal(String),
    Class(Class<char>),
    Defines,
    Empty,
    /// One of `| ( ) * + ? ; ~ { }`, or a point for `...`.
    Sign(char),
    /// The word after a `%`.
    Keyword(String),
    End,
}

/// A line and a column, counted from one.
#[derive(Clone, Copy, Debug)]
pub(super) struct Place(usize, usize);

impl Place {
    pub(super) fn is_below(self, other: Self) -> bool {
        self.0 > other.0
    }

    pub(super) fn error(self, kind: BnfErrorKind) -> BnfError {
        BnfError { line: self.0, column: self.1, kind }
    }
}

/// The tokens, the last of which is [`Token::End`].
pub(super) fn tokens(text: &str) -> Result<Vec<(Token, Place)>, BnfError> {
    let mut lexer = Lexer { rest: text.trim_start_matches('\u{feff}'), place: Place(1, 1) };
    let mut tokens = Vec::new();
    loop {
        lexer.take_while(|character| character.is_whitespace() || character == '\u{feff}');
        if lexer.eat("#") || lexer.eat("//") {
            lexer.take_while(|character| !is_line_break(character));
            continue;
        }
        let place = lexer.place;
        if lexer.rest.is_empty() {
            tokens.push((Token::End, place));
            return Ok(tokens);
        }
        tokens.push((lexer.token()?, place));
    }
}

/// Whether a name can be written without angle brackets.
pub(in crate::grammar) fn is_bare(name: &str) -> bool {
    !name.is_empty() && bare_name(name) == name && !EMPTY_WORD.contains(&name)
}

/// The name that the text begins with, which may be empty.
fn bare_name(text: &str) -> &str {
    let ends = |&(offset, character): &(usize, char)| match character {
        '-' => offset == 0 || !text[offset + 1..].starts_with(char::is_alphanumeric),
        _ => !character.is_alphanumeric() && character != '_',
    };
    &text[..text.char_indices().find(ends).map_or(text.len(), |(offset, _)| offset)]
}

fn is_line_break(character: char) -> bool {
    matches!(character, '\n' | '\r')
}

struct Lexer<'a> {
    rest: &'a str,
    place: Place,
}

impl<'a> Lexer<'a> {
    fn take(&mut self, bytes: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(bytes);
        for (offset, character) in taken.char_indices() {
            let Place(line, column) = self.place;
            let breaks = is_line_break(character) && !self.rest[offset..].starts_with("\r\n");
            self.place = if breaks { Place(line + 1, 1) } else { Place(line, column + 1) };
        }
        self.rest = rest;
        taken
    }

    fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        self.take(self.rest.find(|character| !wanted(character)).unwrap_or(self.rest.len()))
    }

    fn eat(&mut self, text: &str) -> bool {
        self.rest.starts_with(text) && !self.take(text.len()).is_empty()
    }

    /// The next character of something that was opened at `start` and must be closed on the same line.
    fn within(&mut self, start: Place, closer: char) -> Result<char, BnfError> {
        let character = self.rest.chars().next().filter(|&character| !is_line_break(character));
        let character = character.ok_or_else(|| start.error(BnfErrorKind::Unclosed(closer)))?;
        self.take(character.len_utf8());
        Ok(character)
    }

    fn token(&mut self) -> Result<Token, BnfError> {
        let start = self.place;
        if ["::=", ":=", "-->", "->", "=>", "→", "=", ":"].iter().any(|sign| self.eat(sign)) {
            return Ok(Token::Defines);
        }
        match self.take(bare_name(self.rest).len()) {
            "" => {}
            name if EMPTY_WORD.contains(&name) => return Ok(Token::Empty),
            name => return Ok(Token::Name(name.to_owned())),
        }
        match self.within(start, ' ')? {
            sign @ ('|' | '(' | ')' | '*' | '+' | '?' | ';' | '~' | '{' | '}') => Ok(Token::Sign(sign)),
            '.' if self.eat("..") => Ok(Token::Sign('.')),
            '%' if !bare_name(self.rest).is_empty() => {
                Ok(Token::Keyword(self.take(bare_name(self.rest).len()).to_owned()))
            }
            quote @ ('"' | '\'') => self.enclosed(start, quote).map(Token::Literal),
            '<' => self.enclosed(start, '>').map(|name| Token::Name(name.trim().to_owned())),
            '[' => self.class(start).map(Token::Class),
            other => Err(start.error(BnfErrorKind::UnexpectedCharacter(other))),
        }
    }

    fn enclosed(&mut self, start: Place, closer: char) -> Result<String, BnfError> {
        let mut text = String::new();
        while !self.eat(closer.encode_utf8(&mut [0; 4])) {
            text.push(self.character(start, closer)?);
        }
        Ok(text)
    }

    fn class(&mut self, start: Place) -> Result<Class<char>, BnfError> {
        let negated = self.eat("^");
        let mut ranges = Vec::new();
        while !self.eat("]") {
            let place = self.place;
            let first = self.character(start, ']')?;
            let last = if !self.rest.starts_with("-]") && self.eat("-") { self.character(start, ']')? } else { first };
            if last < first {
                return Err(place.error(BnfErrorKind::BackwardRange(first, last)));
            }
            ranges.push(first..=last);
        }
        let class = Class::new(ranges);
        Ok(if negated { class.complement() } else { class })
    }

    /// A character of a literal or class, which may be an escape.
    fn character(&mut self, start: Place, closer: char) -> Result<char, BnfError> {
        let place = self.place;
        let character = self.within(start, closer)?;
        if character != '\\' {
            return Ok(character);
        }
        let escaped = match self.within(start, closer)? {
            'n' => Some('\n'),
            'r' => Some('\r'),
            't' => Some('\t'),
            '0' => Some('\0'),
            'x' => self.hexadecimal(2),
            'u' if self.eat("{") => {
                self.rest.find('}').and_then(|digits| self.hexadecimal(digits)).filter(|_| self.eat("}"))
            }
            'u' => self.hexadecimal(4),
            other => Some(other).filter(|other| other.is_ascii_punctuation() || *other == ' '),
        };
        escaped.ok_or_else(|| place.error(BnfErrorKind::BadEscape))
    }

    fn hexadecimal(&mut self, digits: usize) -> Option<char> {
        self.rest.get(..digits).filter(|digits| digits.bytes().all(|digit| digit.is_ascii_hexdigit()))?;
        char::from_u32(u32::from_str_radix(self.take(digits), 16).ok()?)
    }
}
