//! Names for rules, from their keywords, their marks and the places where they are used.
//!
//! A rule gets the name of a *role*, such as `expression`, only if it has the marks of one. Any other is named after
//! what it holds or where it stands, which says less and cannot be wrong.

mod brackets;
mod distinct;
mod facts;
mod phrases;
mod roles;
mod sets;
#[cfg(test)]
mod tests;
mod words;

use std::collections::BTreeMap;

use self::facts::{Facts, Term, rule, token};
use self::phrases::Phrases;
use self::words::Words;
use crate::Grammar;
use crate::grammar::NonterminalId;
use crate::lexer::{Lexer, Token};

/// A name may be made from that of a part or of the parent, so all are given so many times.
const PASSES: usize = 3;

/// Nobody reads more rules than this, and naming them would hold up a run that has been told to stop.
const MOST_RULES: usize = 3_000;

/// Gives each rule a name of its own.
pub(super) fn name_rules(grammar: &mut Grammar<Token>, lexer: &Lexer) {
    if grammar.named().count() > MOST_RULES {
        return;
    }
    let terms = BTreeMap::from_iter(grammar.named().map(|id| (id, grammar.expression(id))));
    let facts = Facts::new(&terms, Words(lexer));
    let phrases = Phrases::new(&facts, grammar.start());
    let mut namer =
        Namer { facts: &facts, words: facts.words, phrases, start: grammar.start(), roles: BTreeMap::new() };
    for &id in (0..PASSES).flat_map(|_| terms.keys()) {
        namer.roles.extend(namer.role(id).map(|role| (id, role)));
    }
    namer.distinct_names().into_iter().for_each(|(id, name)| grammar.set_name(id, name));
}

/// Whether a literal is a word that could name a construct.
pub(super) fn is_keyword(text: &str) -> bool {
    text.len() > 1 && text.chars().all(|letter| letter.is_ascii_alphabetic() || letter == '_')
}

struct Namer<'n> {
    facts: &'n Facts<'n>,
    words: Words<'n>,
    phrases: Phrases,
    start: NonterminalId,
    /// The names so far. Several rules may have one.
    roles: BTreeMap<NonterminalId, String>,
}

impl Namer<'_> {
    /// The role of a rule, or nothing.
    fn role_of(&self, id: NonterminalId) -> &str {
        self.roles.get(&id).map_or("", String::as_str)
    }

    /// A word for a token or a rule.
    fn called(&self, term: &Term) -> Option<String> {
        token(term).and_then(|token| self.words.word(token)).or_else(|| self.roles.get(&rule(term)?).cloned())
    }
}
