//! What kind of thing a token is, and the word for it.

use crate::lexer::{Lexer, Token};
use crate::text::chars::BRACKETS;

/// The marks that can stand in a name.
const MARKS: [(&str, &str); 32] = [
    (",", "comma"),
    (";", "semicolon"),
    (":", "colon"),
    (".", "dot"),
    ("*", "star"),
    ("**", "double_star"),
    ("...", "ellipsis"),
    ("=", "equals"),
    ("@", "at"),
    ("#", "hash"),
    ("$", "dollar"),
    ("%", "percent"),
    ("&", "ampersand"),
    ("|", "bar"),
    ("/", "slash"),
    ("\\", "backslash"),
    ("-", "minus"),
    ("+", "plus"),
    ("!", "bang"),
    ("?", "question"),
    ("~", "tilde"),
    ("^", "caret"),
    ("<", "angle"),
    ("->", "arrow"),
    ("=>", "arrow"),
    ("<-", "arrow"),
    ("::", "double_colon"),
    ("(", "parentheses"),
    ("[", "brackets"),
    ("{", "braces"),
    ("==", "comparison"),
    (":=", "binding"),
];

/// Marks that join names or parts of a construct more often than they compute.
const PUNCTUATION: [&str; 6] = [".", ":", "=", "::", "...", ":="];

#[derive(Clone, Copy)]
pub(super) struct Words<'l>(pub(super) &'l Lexer);

impl<'l> Words<'l> {
    pub(super) fn text(self, token: Token) -> Option<&'l str> {
        self.0.kind(token)?.text().map(str::trim)
    }

    pub(super) fn is(self, token: Token, texts: &[&str]) -> bool {
        self.text(token).is_some_and(|text| texts.contains(&text))
    }

    pub(super) fn keyword(self, token: Token) -> Option<String> {
        self.text(token).filter(|text| super::is_keyword(text)).map(str::to_ascii_lowercase)
    }

    /// The name of a token with many texts, without what tells it from others of its family.
    pub(super) fn class(self, token: Token) -> Option<String> {
        let kind = self.0.kind(token).filter(|kind| kind.text().is_none())?;
        Some(kind.name.trim_end_matches(|last: char| last.is_ascii_digit() || last == '_').to_ascii_lowercase())
    }

    pub(super) fn is_name(self, token: Token) -> bool {
        self.class(token).is_some_and(|class| class == "name")
    }

    /// Whether it is a number or a string.
    pub(super) fn is_literal(self, token: Token) -> bool {
        self.class(token).is_some_and(|class| ["number", "integer", "string"].iter().any(|kind| class.ends_with(kind)))
    }

    pub(super) fn is_sign(self, token: Token) -> bool {
        let is_mark = |mark: char| mark.is_ascii_punctuation() && !"()[]{},;\"'`".contains(mark);
        self.text(token).is_some_and(|text| !text.is_empty() && text.chars().all(is_mark))
    }

    pub(super) fn is_operator(self, token: Token) -> bool {
        self.is_sign(token) && !self.is(token, &PUNCTUATION)
    }

    /// Whether it is white space, or says that there is none.
    pub(super) fn is_gap(self, token: Token) -> bool {
        token == Token::TOUCH || self.is(token, &[""]) && !self.is_terminator(token)
    }

    pub(super) fn is_terminator(self, token: Token) -> bool {
        let is_break = |kind: &crate::lexer::Kind| kind.name == "LINE_BREAK" || kind.text() == Some("\n");
        token == Token::NEWLINE || self.is(token, &[";"]) || self.0.kind(token).is_some_and(is_break)
    }

    pub(super) fn is_opener(self, token: Token) -> bool {
        token == Token::INDENT
            || self.is(token, &BRACKETS.map(|(open, _)| open))
            || self.0.nests.iter().any(|nest| nest.open == token)
    }

    pub(super) fn is_closer(self, token: Token) -> bool {
        let closes = |nest: &crate::lexer::Nest| nest.close.contains(&token);
        token == Token::DEDENT || self.is(token, &BRACKETS.map(|(_, close)| close)) || self.0.nests.iter().any(closes)
    }

    pub(super) fn word(self, token: Token) -> Option<String> {
        let mark = || MARKS.iter().find(|(mark, _)| self.is(token, &[mark])).map(|(_, name)| (*name).to_owned());
        self.keyword(token).or_else(mark).or_else(|| self.class(token))
    }
}
