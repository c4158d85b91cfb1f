//! How literals, classes and names are written in BNF.

use std::any::Any;
use std::fmt;

use super::bnf::is_bare;
use super::{Class, Item};
use crate::Symbol;
use crate::lexer::{Definition, Lexer, Token};
use crate::symbol::as_text;

/// A run of terminals: characters as one literal, strings as one each, and other symbols as they debug.
pub(super) fn literal<T: Symbol>(symbols: &[T]) -> String {
    let token = |symbol: &T| match (symbol as &dyn Any).downcast_ref::<String>() {
        Some(token) => quoted(token),
        None => format!("{symbol:?}"),
    };
    as_text(symbols).map_or_else(|| symbols.iter().map(token).collect::<Vec<_>>().join(" "), |text| quoted(&text))
}

/// A token by its name, or a literal that has none by its text.
pub(super) fn token(lexer: &Definition, token: Token) -> String {
    let is_bare = lexer.kind(token).is_some_and(|kind| kind.name.is_empty());
    if is_bare { quoted(lexer.name(token)) } else { lexer.name(token).to_owned() }
}

/// A token with the text that it has in some place.
pub(super) fn lexeme<T: Symbol>(lexer: &Definition, token: Token, text: &[T]) -> String {
    match lexer.kind(token) {
        None => lexer.name(token).to_owned(),
        Some(kind) if kind.name.is_empty() => literal(text),
        Some(kind) => [&kind.name, " ", &literal(text)].concat(),
    }
}

/// A terminal, class or token; `None` for a nonterminal.
pub(super) fn terminal<T: Symbol>(item: &Item<T>, lexer: Option<&Lexer>) -> Option<String> {
    match item {
        Item::Token(own) => lexer.map(|lexer| token(lexer, *own)),
        Item::Terminal(symbol) => Some(literal(std::slice::from_ref(symbol))),
        Item::Class(class) => (class as &dyn Any).downcast_ref::<Class<char>>().map(Class::to_string),
        Item::Nonterminal(_) => None,
    }
}

pub(super) fn name(name: &str) -> String {
    if is_bare(name) { name.to_owned() } else { format!("<{}>", escaped(name.chars(), ">")) }
}

pub(super) fn quoted(text: &str) -> String {
    let quote = if text.contains('"') && !text.contains('\'') { "'" } else { "\"" };
    format!("{quote}{}{quote}", escaped(text.chars(), quote))
}

fn escaped(characters: impl IntoIterator<Item = char>, special: &str) -> String {
    let mut text = String::new();
    for character in characters {
        match character {
            _ if special.contains(character) => text.extend(['\\', character]),
            '"' | '\'' => text.push(character),
            _ => text.extend(character.escape_debug()),
        }
    }
    text
}

/// As in BNF: `[0-9a-f]`, or `[^"\\]` where that is shorter.
impl fmt::Display for Class<char> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const SPECIAL: &str = "[]^-";
        let range = |&(first, last): &(char, char)| match (first..=last).nth(2) {
            Some(_) => format!("{}-{}", escaped([first], SPECIAL), escaped([last], SPECIAL)),
            None => escaped(first..=last, SPECIAL),
        };
        let [plain, negated] =
            [self, &self.complement()].map(|class| String::from_iter(class.ranges().iter().map(range)));
        if negated.len() + 1 < plain.len() { write!(f, "[^{negated}]") } else { write!(f, "[{plain}]") }
    }
}
