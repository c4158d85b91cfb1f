//! The symbols that a learner sees. One may stand for several tokens in a row, and for others that behave like it.

use std::collections::BTreeMap;

use hashbrown::HashMap;

use crate::Grammar;
use crate::grammar::Item;
use crate::learner::Token;
use crate::learner::automaton::Word;
use crate::lexer::{self, Kind, Lexer};
use crate::symbol::Interner;

#[derive(Clone, Debug)]
pub(super) struct Shorthand {
    pub(super) lexer: Lexer,
    /// By symbol, its tokens. Each token of the lexer is the symbol of its own number.
    phrases: Interner<Word>,
    /// For each member of a group, the one that stands for the group.
    pub(super) heads: BTreeMap<Token, Token>,
}

impl Shorthand {
    pub(super) fn new(lexer: &Lexer) -> Self {
        let mut phrases = Interner::default();
        for token in 0..=lexer.tokens().last().map_or(0, |(last, _)| last.0) {
            phrases.intern(&vec![Token(token)]);
        }
        Self { lexer: lexer.clone(), phrases, heads: BTreeMap::new() }
    }

    pub(super) fn symbols(&self) -> impl Iterator<Item = Token> + use<> {
        (0..self.phrases.values().len() as u32).map(Token)
    }

    /// The symbol for these tokens.
    pub(super) fn symbol(&mut self, phrase: Word) -> Token {
        Token(self.phrases.intern(&phrase))
    }

    pub(super) fn phrase(&self, symbol: Token) -> &[Token] {
        &self.phrases.values()[symbol.0 as usize]
    }

    /// The tokens of some symbols.
    pub(super) fn tokens(&self, symbols: &[Token]) -> Word {
        symbols.iter().flat_map(|&symbol| self.phrase(symbol)).copied().collect()
    }

    /// Some tokens in the longest symbols that there are.
    pub(super) fn symbols_of(&self, mut tokens: &[Token]) -> Word {
        let next = || {
            let longest = self
                .symbols()
                .filter(|&symbol| tokens.starts_with(self.phrase(symbol)))
                .max_by_key(|&symbol| self.phrase(symbol).len())?;
            tokens = &tokens[self.phrase(longest).len()..];
            Some(longest)
        };
        std::iter::from_fn(next).collect()
    }

    pub(super) fn kind(&self, token: Token) -> Option<&Kind> {
        self.lexer.kind(lexer::Token(token.0))
    }

    /// The text of a symbol whose tokens are all literals.
    pub(super) fn text(&self, symbol: Token) -> Option<String> {
        self.phrase(symbol).iter().map(|&token| self.kind(token)?.text()).collect()
    }

    pub(super) fn head(&self, symbol: Token) -> Token {
        self.heads.get(&symbol).copied().unwrap_or(symbol)
    }

    /// The members of each group of two or more, by its head.
    pub(super) fn groups(&self) -> BTreeMap<Token, Vec<Token>> {
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        self.heads.iter().for_each(|(&member, &head)| groups.entry(head).or_default().push(member));
        groups.retain(|_, members| members.len() > 1);
        groups
    }

    /// The grammar with each group in place of its head, and tokens in place of symbols.
    pub(super) fn expand(&self, short: &Grammar<Token>) -> Grammar<lexer::Token> {
        let mut grammar = Grammar::new(short.name(short.start()));
        for id in short.nonterminals().skip(1) {
            grammar.add_nonterminal(short.name(id));
        }
        let groups = self.groups();
        let spelled =
            |symbol| Vec::from_iter(self.phrase(symbol).iter().map(|token| Item::Terminal(lexer::Token(token.0))));
        let ids: BTreeMap<_, _> = groups.keys().map(|&head| (head, grammar.add_nonterminal(""))).collect();
        for (head, members) in &groups {
            members.iter().for_each(|&member| grammar.add_rule(ids[head], spelled(member)));
        }
        let mut uses = HashMap::<_, usize>::new();
        short.rules().flat_map(|(_, body)| body).for_each(|item| *uses.entry(item).or_default() += 1);
        let items = |item: &Item<Token>| match *item {
            Item::Nonterminal(id) => vec![Item::Nonterminal(id)],
            Item::Terminal(symbol) => {
                ids.get(&symbol).map_or_else(|| spelled(symbol), |&id| vec![Item::Nonterminal(id)])
            }
            Item::Class(_) | Item::Token(_) => unreachable!("the learners write only terminals and nonterminals"),
        };
        for (id, body) in short.rules() {
            match body {
                [item @ Item::Terminal(head)] if groups.contains_key(head) && uses[item] == 1 => {
                    groups[head].iter().for_each(|&member| grammar.add_rule(id, spelled(member)));
                }
                _ => grammar.add_rule(id, body.iter().flat_map(items)),
            }
        }
        grammar.trimmed()
    }
}
