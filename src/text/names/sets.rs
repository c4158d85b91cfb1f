//! Names for rules that are choices of tokens.

use std::collections::BTreeSet;

use super::Namer;
use super::facts::Use;
use super::phrases::ends_as_operand;
use crate::grammar::NonterminalId;
use crate::lexer::Token;

impl Namer<'_> {
    pub(super) fn token_role(&self, id: NonterminalId) -> Option<String> {
        let (facts, words) = (self.facts, self.words);
        let tokens = facts.tokens(&facts.terms[&id]).filter(|_| !self.phrases.operands.contains(&id))?;
        let family = |&token: &Token| words.class(token).and_then(|name| name.rsplit('_').next().map(str::to_owned));
        let families = Vec::from_iter(BTreeSet::from_iter(tokens.iter().map(family)));
        let named = Vec::from_iter(tokens.iter().filter_map(|&token| words.word(token)));
        let signs = tokens.iter().filter(|&&token| words.is_sign(token)).count();
        Some(match &families[..] {
            _ if facts.is_terminator(&facts.terms[&id]) => "terminator".to_owned(),
            [Some(family)] => family.clone(),
            _ if tokens.len() == 2 && named.len() == 2 => named.join("_or_"),
            _ if 2 * signs < tokens.len() => self.word_role(id, &tokens).to_owned(),
            _ => self.operator_role(id, &tokens).to_owned(),
        })
    }

    /// A set with few signs.
    fn word_role(&self, id: NonterminalId, tokens: &[Token]) -> &'static str {
        let (facts, words) = (self.facts, self.words);
        let is_only_in = |role| facts.uses(id).iter().all(|place| self.role_of(place.parent) == role);
        let are_all =
            |is_wanted: fn(&str) -> bool| tokens.iter().all(|&token| words.text(token).is_some_and(is_wanted));
        let is_called = |place: &Use| {
            place.after.is_some_and(|after| facts.outline(after).first.iter().all(|&token| words.is(token, &["("])))
        };
        match () {
            _ if is_only_in("key") => "simple_key",
            _ if is_only_in("pair") => "value",
            _ if tokens.iter().any(|&token| words.is_literal(token)) => "atom",
            _ if tokens.iter().any(|&token| words.class(token).is_some()) => "token",
            _ if are_all(|text| text.starts_with('[') && text.ends_with(']')) => "section_header",
            _ if facts.uses(id).iter().all(is_called) => "function_name",
            _ if are_all(|text| text.starts_with(char::is_alphabetic)) => "keyword",
            _ => "symbol",
        }
    }

    fn operator_role(&self, id: NonterminalId, tokens: &[Token]) -> &'static str {
        let (facts, words) = (self.facts, self.words);
        let has = |texts: &[&str]| tokens.iter().any(|&token| words.is(token, texts));
        let assigning = tokens.iter().filter(|&&token| words.text(token).is_some_and(|text| text.ends_with('=')));
        let is_prefix =
            |place: &Use| place.before.map_or(place.after.is_some(), |before| !ends_as_operand(facts, before));
        match () {
            _ if has(&["==", "<", "<=", "!="]) && !has(&["+", "*", "&&", "and", "&", "|"]) => "comparison_operator",
            _ if 3 * assigning.count() > 2 * tokens.len() => "assignment_operator",
            _ if facts.uses(id).iter().all(is_prefix) && !has(&["/"]) && has(&["-", "!"]) => "prefix_operator",
            _ => "operator",
        }
    }

    /// A choice of strings, of which some have parts.
    pub(super) fn string_role(&self, id: NonterminalId) -> Option<String> {
        let is_string = |&token: &Token| {
            self.words.class(token).is_some_and(|class| class.ends_with("string"))
                || self.words.text(token).is_some_and(|text| text.ends_with(['"', '\'']))
        };
        let own = self.facts.of(id);
        (own.first.len() > 1 && own.surface.iter().all(is_string)).then(|| "string".to_owned())
    }
}
