//! A grammar for a tool that has a lexer of its own: rules over the entries of a [`Table`].

use std::collections::BTreeSet;

use super::deterministic::{Deterministic, Direction};
use super::ebnf::Rules;
use super::spelling::token_name;
use super::{Export, ExportError, Options};
use crate::grammar::{Class, Grammar, Item, Omission};
use crate::lexer::regular::{Dfa, Table, TooLarge};
use crate::lexer::{Form, Lexer, Pattern, Token};

/// No pattern that is made from an automaton has more parts.
const MOST_PARTS: usize = 20_000;
/// The character that stands for the first marker or token. No surrogate comes after it.
const FIRST_SYMBOL: u32 = 0x1_0000;
/// The symbols of the markers come before those of the entries.
const MARKERS: [&str; 5] = ["OTHER", "TOUCH", "NEWLINE", "INDENT", "DEDENT"];

/// Terminals are characters that stand for numbers, so that all passes over rules work on them.
pub(super) fn symbol(number: usize) -> char {
    char::from_u32(FIRST_SYMBOL + number as u32).unwrap_or(char::MAX)
}

pub(super) fn number(symbol: char) -> usize {
    (u32::from(symbol) - FIRST_SYMBOL) as usize
}

pub(super) struct Tokenized<'l> {
    pub(super) lexer: &'l Lexer,
    pub(super) table: Table,
    /// It has no lexer. Its terminals are [symbols](symbol).
    pub(super) grammar: Grammar<char>,
    pub(super) is_stateless: bool,
    pub(super) is_deterministic: bool,
    is_loose: bool,
    pub(super) omissions: BTreeSet<Omission>,
    /// By the number of a symbol.
    names: Vec<String>,
}

impl<'l> Tokenized<'l> {
    pub(super) fn new(source: &Grammar<char>, lexer: &'l Lexer) -> Result<Self, ExportError> {
        let mut table = Table::new(lexer)?;
        let is_stateless = table.drop_state(lexer, &source.used_tokens())?;
        let grammar = source.map_items(|item| match *item {
            Item::Token(token) if token.is_marker() => Item::Terminal(symbol(token.index())),
            Item::Token(token) => {
                let entries = table.entries.iter().enumerate().filter(|(_, entry)| entry.kinds.contains(&token));
                Class::from_iter(entries.map(|(index, _)| Self::entry_symbol(index))).into_item()
            }
            _ => item.clone(),
        });
        if grammar.is_empty() {
            return Err(ExportError::EmptyLanguage);
        }
        let omissions = lexer.kinds.iter().filter_map(|kind| match kind.form {
            Form::Fence(_) => Some(Omission::Fences),
            Form::Whole(_) => Some(Omission::WholeTexts),
            _ => None,
        });
        let (names, omissions) = (names(lexer, &table), omissions.collect());
        Ok(Self {
            lexer,
            table,
            grammar: grammar.trimmed(),
            is_stateless,
            is_deterministic: false,
            is_loose: false,
            omissions,
            names,
        })
    }

    pub(super) fn with(mut self, options: Options) -> Result<Self, ExportError> {
        if options.deterministic {
            let Deterministic { grammar, is_exact } =
                self.grammar.deterministic(Direction::BottomUp, true).map_err(|_| ExportError::NotDeterministic)?;
            self.is_loose = !is_exact;
            (self.grammar, self.is_deterministic) = (grammar, true);
        }
        Ok(self)
    }

    pub(super) fn entry_name(&self, entry: usize) -> &str {
        &self.names[MARKERS.len() + entry]
    }

    pub(super) fn name(&self, symbol: char) -> &str {
        &self.names[number(symbol)]
    }

    pub(super) fn entry_symbol(entry: usize) -> char {
        symbol(MARKERS.len() + entry)
    }

    /// The index of the entry, unless the symbol is a marker.
    pub(super) fn entry(symbol: char) -> Option<usize> {
        number(symbol).checked_sub(MARKERS.len())
    }

    /// The indices of the entries that the rules use, and of the trivia.
    pub(super) fn needed(&self) -> BTreeSet<usize> {
        let used = Class::from_iter(self.grammar.classes());
        let trivia = (0..self.table.entries.len()).filter(|&entry| self.table.entries[entry].is_trivia());
        used.iter().filter_map(Self::entry).chain(trivia).collect()
    }

    /// A pattern for which a greedy matcher finds the longest match.
    pub(super) fn pattern(&self, language: &Dfa) -> Result<Pattern, TooLarge> {
        language.pattern(&self.table.regular.cells, MOST_PARTS).ok_or(TooLarge)
    }

    /// The pattern of an entry, as it was written if possible. It is for a matcher that tries every way.
    pub(super) fn written(&self, entry: usize) -> Result<Pattern, TooLarge> {
        let entry = &self.table.entries[entry];
        entry.written.clone().map_or_else(|| self.pattern(&entry.language), Ok)
    }

    /// The rules for a parser that works from the bottom up.
    pub(super) fn rules(&self) -> Rules {
        match self.is_deterministic {
            true => Rules::plain(self.grammar.clone(), |id| self.grammar.is_state(id)),
            false => Rules::bottom_up(self.grammar.clone()),
        }
    }

    pub(super) fn export(&self, text: String) -> Export {
        Export { text, omissions: self.omissions.iter().copied().collect(), has_tokens: true, is_loose: self.is_loose }
    }
}

fn names(lexer: &Lexer, table: &Table) -> Vec<String> {
    let mut names = Vec::from(MARKERS.map(str::to_owned));
    let mut taken = BTreeSet::from_iter(names.iter().cloned());
    for entry in &table.entries {
        let words = Vec::from_iter(entry.kinds.iter().take(2).map(|&token: &Token| token_name(lexer.name(token))));
        let stem = if words.is_empty() { "INVALID".to_owned() } else { words.join("_OR_") };
        let numbered = (2..).map(|number| format!("{stem}_{number}"));
        names.extend([stem.clone()].into_iter().chain(numbered).find(|name| taken.insert(name.clone())));
    }
    names
}

impl Grammar<char> {
    /// The same language and lexer with [deterministic](Self::deterministic) rules for a parser that works from the top
    /// down, if those are few enough.
    pub(super) fn with_deterministic_rules(&self, may_widen: bool) -> Option<Deterministic> {
        let as_symbol = |item: &Item<char>| {
            if let Item::Token(token) = item { Item::Terminal(symbol(token.index())) } else { item.clone() }
        };
        let Deterministic { grammar, is_exact } =
            self.map_items(as_symbol).deterministic(Direction::TopDown, may_widen).ok()?;
        let mut grammar = grammar.map_terminals(|&own| number(own) as u32).map_items(|item| match *item {
            Item::Nonterminal(id) => Item::Nonterminal(id),
            Item::Terminal(token) => Item::Token(Token(token)),
            _ => Item::Class(Class::default()),
        });
        grammar.lexer.clone_from(&self.lexer);
        Some(Deterministic { grammar, is_exact })
    }
}
