//! The symbols that a grammar uses.

use std::collections::BTreeSet;

use crate::grammar::Item;
use crate::{Grammar, Symbol};

/// Every terminal and every member of a class, in order.
pub(super) fn alphabet<T: Symbol>(grammar: &Grammar<T>) -> Vec<T> {
    let grammar = grammar.without_lexer();
    let items: BTreeSet<_> = grammar.rules().flat_map(|(_, body)| body).collect();
    let mut symbols = BTreeSet::new();
    for item in items {
        match item {
            Item::Nonterminal(_) | Item::Token(_) => {}
            Item::Terminal(symbol) => symbols.extend([symbol.clone()]),
            Item::Class(class) => symbols.extend(class.iter()),
        }
    }
    symbols.into_iter().collect()
}
