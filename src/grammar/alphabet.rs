//! Numbers for symbols, in the symbols' own order.

use std::any::TypeId;

use hashbrown::HashSet;

use super::{Class, Grammar, Item};
use crate::Symbol;
use crate::lexer::Token;
use crate::symbol::{as_char, from_char};

/// The first and last code of each range of a terminal or class, in order.
pub(crate) type Codes = smallvec::SmallVec<[(u32, u32); 2]>;

const FIRST_SURROGATE: u32 = 0xD800;
const SURROGATES: u32 = 0x800;

/// The ranges in order, with those that touch or overlap joined.
pub(super) fn union<'a>(ranges: impl IntoIterator<Item = &'a (u32, u32)>) -> Codes {
    let mut codes: Codes = ranges.into_iter().copied().collect();
    codes.sort_unstable();
    codes.dedup_by(|next, range| {
        let joins = next.0 <= range.1 + 1;
        if joins {
            range.1 = range.1.max(next.1);
        }
        joins
    });
    codes
}

/// Whether the symbols are characters.
pub(super) fn is_text<T: Symbol>() -> bool {
    TypeId::of::<T>() == TypeId::of::<char>()
}

/// Gives each symbol a code. Characters are numbered without gaps, and other symbols by their rank in one grammar.
/// In a grammar with a lexer, the codes are the numbers of the tokens.
#[derive(Clone, Debug)]
pub(super) struct Alphabet<T> {
    /// Empty for characters.
    sorted: Vec<T>,
    is_lexed: bool,
}

impl<T: Symbol> Alphabet<T> {
    pub(super) fn of(grammar: &Grammar<T>) -> Self {
        if is_text::<T>() {
            return Self { sorted: Vec::new(), is_lexed: grammar.lexer.is_some() };
        }
        let symbols: HashSet<&T> = grammar
            .rules()
            .flat_map(|(_, body)| body)
            .filter_map(|item| if let Item::Terminal(symbol) = item { Some(symbol) } else { None })
            .collect();
        let mut sorted: Vec<T> = symbols.into_iter().cloned().collect();
        sorted.sort_unstable();
        Self { sorted, is_lexed: false }
    }

    /// Whether the terminals are characters, which form classes and words.
    pub(super) fn is_text(&self) -> bool {
        is_text::<T>() && !self.is_lexed
    }

    /// A symbol that the grammar lacks gets a code that no terminal has.
    pub(super) fn code(&self, symbol: &T) -> u32 {
        match as_char(symbol).map(u32::from) {
            Some(scalar) if scalar < FIRST_SURROGATE => scalar,
            Some(scalar) => scalar - SURROGATES,
            None => self.sorted.binary_search(symbol).unwrap_or(self.sorted.len()) as u32,
        }
    }

    pub(super) fn symbol(&self, code: u32) -> T {
        let character = char::from_u32(if code < FIRST_SURROGATE { code } else { code + SURROGATES });
        character.and_then(from_char).unwrap_or_else(|| self.sorted[code as usize].clone())
    }

    pub(super) fn word(&self, codes: &[u32]) -> Vec<T> {
        codes.iter().map(|&code| self.symbol(code)).collect()
    }

    /// The terminal or class with these codes.
    pub(super) fn item(&self, codes: &[(u32, u32)]) -> Item<T> {
        match *codes {
            [(token, _)] if self.is_lexed => Item::Token(Token(token)),
            [(first, last)] if first == last => Item::Terminal(self.symbol(first)),
            _ => Item::Class(Class::from_sorted(
                codes.iter().map(|&(first, last)| (self.symbol(first), self.symbol(last))).collect(),
            )),
        }
    }
}
