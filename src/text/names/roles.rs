//! The name that a rule's shape and its uses suggest.

use std::collections::BTreeSet;

use super::{Namer, Place, Term, alternatives, factors, is_repetition, rule, subterms, token};
use crate::grammar::{Expression, NonterminalId};
use crate::lexer::Token;

impl Namer<'_> {
    pub(super) fn name(&self, id: NonterminalId, is_start: bool) -> String {
        let term = &self.terms[&id];
        let own = self
            .choice_name(id)
            .or_else(|| self.bracket_name(id))
            .or_else(|| self.list_name(id))
            .or_else(|| self.phrase_name(id));
        if is_start && !self.parents.contains_key(&id) {
            return "start".to_owned();
        }
        own.or_else(|| self.keyword_name(id)).or_else(|| self.shape_name(id)).unwrap_or_else(|| {
            let first = || self.beginnings(term).first().and_then(|&token| self.word(token));
            let named = subterms(term)
                .into_iter()
                .filter_map(token)
                .filter(|&token| self.class(token).is_none())
                .find_map(|token| self.word(token));
            let parent =
                self.uses(id).next().map(|(name, _)| name.trim_end_matches("_statement").trim_end_matches("_clause"));
            let role = if self.uses(id).all(|(_, place)| place == Place::Suffix) { "suffix" } else { "part" };
            // A parent that is named after a part would lend a name that grows with each pass.
            let is_own = |name: &&str| {
                !name.is_empty() && !["part", "suffix", "list", "item", "start"].iter().any(|word| name.contains(word))
            };
            let stem = named.or_else(|| parent.filter(is_own).map(str::to_owned));
            let stem = stem.or_else(|| first().filter(|_| alternatives(term).len() == 1));
            stem.map_or("item".to_owned(), |stem| format!("{stem}_{role}"))
        })
    }

    /// The name of a choice of tokens.
    fn choice_name(&self, id: NonterminalId) -> Option<String> {
        let term = &self.terms[&id];
        let terms = self.tokens_of(term).filter(|terms| !terms.is_empty())?;
        let tokens = || terms.iter().copied().filter_map(token);
        let has = |texts: &[&str]| terms.iter().any(|term| self.is(term, texts));
        let family = |token| self.class(token).and_then(|name| name.rsplit('_').next().map(str::to_owned));
        let families = BTreeSet::from_iter(tokens().map(family));
        let name = match families.first() {
            Some(Some(family)) if families.len() == 1 => return Some(family.clone()),
            _ if self.is_terminator(term) => "terminator",
            _ if families.len() > 1 => "literal",
            _ if !self.is_operator(term) && tokens().all(|token| self.keyword(token).is_some()) => "keyword",
            _ if !self.is_operator(term) => "symbol",
            _ if has(&["==", "<", "<=", "!="]) && !has(&["+", "*", "&&", "and"]) => "comparison_operator",
            _ if tokens().filter(|&token| self.text(token).is_some_and(|text| text.ends_with('='))).count() * 3
                > 2 * terms.len() =>
            {
                "assignment_operator"
            }
            _ if self.uses(id).all(|(_, place)| place == Place::First) && !has(&["/"]) => "prefix_operator",
            _ => "operator",
        };
        Some(name.to_owned())
    }

    fn bracket_name(&self, id: NonterminalId) -> Option<String> {
        let opener = self.opener(id)?;
        let inside = subterms(&self.terms[&id]);
        let has = |texts: &[&str]| inside.iter().any(|term| self.is(term, texts));
        let is_suffix =
            2 * self.uses(id).filter(|(name, place)| *place == Place::Suffix || name.ends_with("suffix")).count()
                > self.uses(id).count();
        let is_list = self.contents(id).iter().any(|&token| self.text(token) == Some(","))
            && (has(&[","]) || self.mentions(id, "_list") || self.mentions(id, "_part"));
        let is_called = || {
            self.uses(id)
                .any(|(name, _)| ["expression", "suffix", "operand", "value"].iter().any(|part| name.ends_with(part)))
        };
        let first = factors(&self.terms[&id]).get(1).map(|inside| self.beginnings(inside)).unwrap_or_default();
        let name = match self.text(opener) {
            _ if opener == Token::INDENT || self.mentions(id, "statement") && self.text(opener) == Some("{") => "block",
            Some("(") if is_suffix && is_called() && first.len() > 6 => "arguments",
            Some("(") if is_list && first.len() <= 6 && is_suffix => "parameters",
            Some("(") if is_list => "parenthesized_list",
            Some("(") => "parenthesized",
            Some("[") if is_suffix && is_called() => "subscript",
            Some("[") if is_list => "array",
            Some("[") => "bracketed",
            Some("{") if is_list && (has(&[":"]) || self.mentions(id, "pair")) => "mapping",
            Some("{") => "braced",
            Some(text) if text.ends_with(['"', '\'', '`']) => "template",
            _ if self.keyword(opener).is_some() => return None,
            _ => "element",
        };
        Some(name.to_owned())
    }

    /// The name of a rule that only repeats one thing, with or without a separator.
    fn list_name(&self, id: NonterminalId) -> Option<String> {
        let term = &self.terms[&id];
        let is_filler = |term: &Term| self.is(term, &[","]) || self.is_terminator(term) || rule(term) == Some(id);
        let items = subterms(term).into_iter().filter(|term| matches!(term, Expression::Item(_)));
        let repeats = subterms(term).into_iter().any(|term| is_repetition(term) || rule(term) == Some(id));
        let elements = BTreeSet::from_iter(items.filter(|term| !is_filler(term)));
        let element = elements.first().filter(|_| repeats && elements.len() == 1)?;
        self.called(element).map(|name| name + "_list")
    }

    /// The name of a rule with many ways to begin: an expression or a statement.
    fn phrase_name(&self, id: NonterminalId) -> Option<String> {
        let (term, contents) = (&self.terms[&id], self.contents(id));
        let first = self.beginnings(term);
        let keywords = first.iter().filter(|&&token| self.keyword(token).is_some()).count();
        let commands = alternatives(term).iter().filter(|term| match factors(term) {
            [first, _, ..] if token(first).is_some_and(|token| self.keyword(token).is_some()) => true,
            [.., last] => {
                self.is_terminator(last)
                    || rule(last)
                        .is_some_and(|last| self.names.get(&last).is_some_and(|name| name.ends_with("statement")))
            }
            [] => false,
        });
        let is_repeated = self.terms.values().flat_map(subterms).any(|term| {
            is_repetition(term) && alternatives(&term.parts()[0]).iter().any(|part| rule(part) == Some(id))
        });
        let is_suffix = self.uses(id).next().is_some()
            && self.uses(id).all(|(_, place)| place == Place::Suffix)
            && first.iter().all(|&token| self.class(token).is_none() || first.len() > 2)
            && keywords < 2;
        let is_statement = |name: &str| name == "statement";
        let is_infix = |term: &Term| match (term, factors(term)) {
            (Expression::Star(operand) | Expression::Plus(operand), _) => alternatives(operand).iter().any(|step| {
                factors(step).len() > 1
                    && factors(step)
                        .iter()
                        .any(|factor| self.is_operator(factor) && !self.is(factor, &[".", ":", "=", "::"]))
            }),
            (_, [left, middle, right]) => {
                self.is_operator(middle)
                    && !self.is(middle, &[".", ":", "="])
                    && [left, right].iter().any(|side| rule(side) == Some(id))
            }
            _ => false,
        };
        let has_operands = first.iter().any(|&token| self.class(token).is_some());
        let name = match subterms(term) {
            _ if is_suffix && is_repeated && alternatives(term).len() > 1 => "suffix",
            _ if keywords > 1
                && (is_repeated && keywords > 2 || 2 * commands.count() > alternatives(term).len().max(2))
                && !is_suffix
                && !self.uses(id).any(|(name, _)| name.ends_with("expression")) =>
            {
                "statement"
            }
            _ if keywords > 2 && self.uses(id).any(|(name, place)| is_statement(name) && place == Place::Whole) => {
                if contents.contains(&Token::INDENT) {
                    "compound_statement"
                } else {
                    "simple_statement"
                }
            }
            terms if has_operands && first.len() > 1 && terms.iter().any(|term| is_infix(term)) => "expression",
            _ if has_operands
                && first.len() > 3
                && self.uses(id).any(|(name, _)| name == "expression" || name == "operand")
                && !is_suffix =>
            {
                if alternatives(term).len() > 2 && self.uses(id).any(|(name, _)| name == "expression")
                    || self.mentions(id, "suffix")
                {
                    "operand"
                } else {
                    "expression"
                }
            }
            _ if has_operands
                && alternatives(term).len() > 1
                && self.mentions(id, "expression")
                && alternatives(term).iter().any(|term| self.called(term).is_some_and(|name| name == "expression")) =>
            {
                "item"
            }
            _ if has_operands && alternatives(term).len() > 2 && first.len() > 2 => "value",
            _ => return None,
        };
        Some(name.to_owned())
    }

    /// The name of a rule that begins with one of a few keywords.
    fn keyword_name(&self, id: NonterminalId) -> Option<String> {
        let first = self.beginnings(&self.terms[&id]);
        let keywords: Vec<_> = first.iter().map(|&token| self.keyword(token)).collect::<Option<_>>()?;
        let is_in = |ending: &str| self.uses(id).any(|(name, place)| name.ends_with(ending) && place == Place::Whole);
        let role = match keywords.len() {
            0 | 4.. => return None,
            _ if is_in("statement") || is_in("start") => "statement",
            _ if is_in("expression") || is_in("operand") => "expression",
            _ => "clause",
        };
        Some(format!("{}_{role}", keywords.join("_or_")))
    }

    /// The name of a rule with a telling mark in its middle.
    fn shape_name(&self, id: NonterminalId) -> Option<String> {
        let term = &self.terms[&id];
        let has = |texts: &[&str]| {
            let is_middle =
                |term: &Term| self.tokens_of(term).is_some_and(|terms| terms.iter().any(|term| self.is(term, texts)));
            alternatives(term)
                .iter()
                .all(|term| matches!(factors(term), [_, rest @ .., _] if rest.iter().any(is_middle)))
        };
        let is_statement = self.uses(id).any(|(name, place)| name.ends_with("statement") && place == Place::Whole);
        let name = match factors(term) {
            _ if is_statement && has(&["=", ":="]) => "assignment",
            [_, _, _] | [_, _, _, _] if has(&["=", ":", "=>"]) => "pair",
            [first, rest]
                if is_repetition(rest)
                    && subterms(rest).iter().any(|term| self.is(term, &[".", "::"]))
                    && token(first).is_some() =>
            {
                "qualified_name"
            }
            [first, ..] if is_statement => {
                return self
                    .beginnings(first)
                    .first()
                    .and_then(|&token| self.word(token))
                    .map(|word| word + "_statement");
            }
            [first, .., last]
                if is_repetition(last) && rule(first).is_some_and(|first| self.opener(first).is_some())
                    || self.is(first, &["["]) && is_repetition(last) =>
            {
                "section"
            }
            _ => return None,
        };
        Some(name.to_owned())
    }
}
