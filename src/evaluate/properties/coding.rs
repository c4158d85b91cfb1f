//! Numbers for a grammar's symbols. Symbols that the grammar treats alike share one, so a wide class costs little.

use std::collections::{BTreeMap, BTreeSet};

use super::distribution::{HOLE, Piece, sides};
use crate::evaluate::alphabet::alphabet;
use crate::grammar::{Class, Context, Item};
use crate::{Grammar, Symbol};

/// The symbol itself if it is a terminal, and whether each class has it.
type Role<T> = (Option<T>, Vec<bool>);

pub(super) struct Coding<T> {
    terminals: BTreeSet<T>,
    classes: Vec<Class<T>>,
    codes: BTreeMap<Role<T>, u32>,
    /// The least symbol with each code.
    symbols: Vec<T>,
}

impl<T: Symbol> Coding<T> {
    /// The coded grammar keeps the nonterminals' ids, and has a further nonterminal for each class.
    pub(super) fn of(grammar: &Grammar<T>) -> (Self, Grammar<u32>) {
        let (mut terminals, mut classes) = (BTreeSet::new(), BTreeSet::new());
        for item in grammar.rules().flat_map(|(_, body)| body) {
            match item {
                Item::Nonterminal(_) | Item::Token(_) => {}
                Item::Terminal(symbol) => terminals.extend([symbol.clone()]),
                Item::Class(class) => classes.extend([class.clone()]),
            }
        }
        let mut coding = Self { terminals, classes: Vec::from_iter(classes), codes: BTreeMap::new(), symbols: vec![] };
        for symbol in alphabet(grammar) {
            coding.admit(&symbol);
        }

        let mut coded = Grammar::default();
        for _ in grammar.nonterminals().skip(1) {
            coded.add_nonterminal("");
        }
        let mut class_ids = BTreeMap::new();
        for class in &coding.classes {
            let id = coded.add_nonterminal("");
            class_ids.insert(class, id);
            for (code, _) in (0..).zip(&coding.symbols).filter(|(_, symbol)| class.contains(symbol)) {
                coded.add_rule(id, [Item::Terminal(code)]);
            }
        }
        for (head, body) in grammar.rules() {
            let code = |item: &Item<T>| match item {
                Item::Nonterminal(id) => Item::Nonterminal(*id),
                Item::Token(token) => Item::Token(*token),
                Item::Terminal(symbol) => Item::Terminal(coding.code(symbol)),
                Item::Class(class) => Item::Nonterminal(class_ids[class]),
            };
            coded.add_rule(head, body.iter().map(code));
        }
        (coding, coded)
    }

    fn role(&self, symbol: &T) -> Role<T> {
        (self.terminals.get(symbol).cloned(), self.classes.iter().map(|class| class.contains(symbol)).collect())
    }

    fn code(&self, symbol: &T) -> u32 {
        self.codes[&self.role(symbol)]
    }

    /// The symbol's code, which is new if no symbol so far had its role.
    fn admit(&mut self, symbol: &T) -> u32 {
        *self.codes.entry(self.role(symbol)).or_insert_with(|| {
            self.symbols.push(symbol.clone());
            self.symbols.len() as u32 - 1
        })
    }

    pub(super) fn code_string(&mut self, string: &[T]) -> Piece {
        string.iter().map(|symbol| self.admit(symbol)).collect()
    }

    pub(super) fn code_context(&mut self, context: &Context<T>) -> Piece {
        [self.code_string(&context.left), self.code_string(&context.right)].join(&HOLE)
    }

    pub(super) fn string(&self, piece: &[u32]) -> Vec<T> {
        piece.iter().map(|&code| self.symbols[code as usize].clone()).collect()
    }

    pub(super) fn context(&self, piece: &[u32]) -> Context<T> {
        let (left, right) = sides(piece).unwrap_or_default();
        Context { left: self.string(left), right: self.string(right) }
    }
}
