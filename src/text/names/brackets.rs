//! Names for rules that are enclosed in brackets.

use super::Namer;
use super::facts::{Term, Tokens, Use, is_repetition, rule, subterms, token};
use super::phrases::ends_as_operand;
use crate::grammar::NonterminalId;
use crate::lexer::Token;

/// So many uses of a rule speak for all.
const USES: usize = 8;

impl Namer<'_> {
    /// The bracket that each form of a rule begins with, if it ends with the partner.
    pub(super) fn opener(&self, id: NonterminalId) -> Option<Token> {
        let opener = |form: &Vec<&Term>| {
            let [first, inside @ .., last] = &form[..] else { return None };
            let mut depths = inside.iter().filter_map(|term| token(term)).scan(0, |depth, token| {
                *depth += i32::from(self.words.is_opener(token)) - i32::from(self.words.is_closer(token));
                Some(*depth)
            });
            let is_closed = self.words.is_closer(token(last)?) && depths.all(|depth| depth >= 0);
            token(first).filter(|&open| is_closed && self.words.is_opener(open))
        };
        let openers = Vec::from_iter(self.facts.forms(id).iter().map(opener));
        openers.first().copied().flatten().filter(|&first| openers.iter().all(|&other| other == Some(first)))
    }

    /// The tokens that can come first within a rule's brackets, and those that are not within further ones.
    pub(super) fn inside(&self, id: NonterminalId) -> (Tokens, Tokens) {
        let inside = |form: Vec<&Term>| Term::sequence(form[1..form.len() - 1].iter().copied().cloned());
        let outline = self.facts.outline(&Term::choice(self.facts.forms(id).into_iter().map(inside)));
        (outline.first, outline.surface)
    }

    /// The terms of a rule, with those of its parts that have no brackets and are no phrases.
    fn nearby(&self, id: NonterminalId) -> Vec<&Term> {
        let own = subterms(&self.facts.terms[&id]);
        let is_plain = |part: &NonterminalId| {
            self.opener(*part).is_none()
                && !self.phrases.expressions.contains(part)
                && !self.phrases.statements.contains(part)
        };
        let parts = Vec::from_iter(own.iter().filter_map(|term| rule(term)).filter(is_plain));
        own.into_iter().chain(parts.iter().flat_map(|part| subterms(&self.facts.terms[part]))).collect()
    }

    /// Whether most of a rule's uses come after such a term, also by way of a parent that begins with it.
    fn follows(&self, id: NonterminalId, is_wanted: &dyn Fn(&Term) -> bool, depth: usize) -> bool {
        let follows = |place: &&Use| match place.before {
            Some(before) => is_wanted(before),
            None => depth > 0 && place.parent != id && self.follows(place.parent, is_wanted, depth - 1),
        };
        let uses = self.facts.uses(id).iter().take(USES);
        2 * uses.clone().filter(follows).count() > uses.count()
    }

    pub(super) fn bracket_role(&self, id: NonterminalId) -> Option<String> {
        let (facts, opener) = (self.facts, self.opener(id)?);
        let (nearby, (first, _)) = (self.nearby(id), self.inside(id));
        let has = |texts: &[&str]| nearby.iter().any(|term| facts.is(term, texts));
        let holds = |wanted: &dyn Fn(NonterminalId) -> bool| nearby.iter().any(|term| rule(term).is_some_and(wanted));
        let is_list = has(&[",", ";"]) && nearby.iter().any(|term| is_repetition(term) || rule(term) == Some(id));
        let is_suffix = self.follows(id, &|before| ends_as_operand(facts, before), 2);
        let has_literals = first.iter().any(|&token| self.words.is_literal(token));
        let has_words = first.iter().any(|&token| self.words.class(token).or(self.words.keyword(token)).is_some());
        let is_in_values = self.is_reached_from(id, &|parent| {
            self.phrases.operands.contains(&parent) || self.phrases.expressions.contains(&parent)
        });
        let is_line = facts
            .uses(id)
            .iter()
            .all(|place| place.before.is_none() && place.after.is_some_and(|after| facts.is_terminator(after)));
        let role = match self.words.text(opener) {
            _ if opener == Token::INDENT => "block",
            _ if facts.uses(id).iter().any(|place| self.role_of(place.parent) == "template") => "interpolation",
            Some("{") if holds(&|part| self.phrases.statements.contains(&part)) => "block",
            Some("(") if is_suffix && is_list && (has_literals || !has_words) => "arguments",
            Some("(")
                if is_list && has_words && !has_literals && self.follows(id, &|before| self.is_declared(before), 1) =>
            {
                "parameters"
            }
            Some("(") if is_list => "parenthesized_list",
            Some("(") => "parenthesized",
            Some("[") if is_suffix && is_in_values && has_literals => "subscript",
            Some("[") if is_line && id != self.start && !is_list => "section_header",
            Some("[") if has(&[","]) && !is_suffix && has_literals => "array",
            Some("[") if is_list => "bracketed_list",
            Some("[") => "bracketed",
            Some("{") if self.only_holds(id, "pair") && !is_suffix => "mapping",
            Some("{") if is_list => "braced_list",
            Some("{") => "braced",
            Some(text) if text.ends_with(['"', '\'', '`']) => "template",
            _ => return None,
        };
        // One thing alone in brackets says more than the brackets do.
        let inner = match &facts.forms(id)[..] {
            [form] if form.len() == 3 && ["parenthesized", "bracketed", "braced"].contains(&role) => {
                self.called(form[1])
            }
            _ => None,
        };
        Some(inner.map_or(role.to_owned(), |inner| format!("{role}_{inner}")))
    }

    /// Whether all the rules that a rule mentions have this role, and there is one.
    fn only_holds(&self, id: NonterminalId, role: &str) -> bool {
        let parts = Vec::from_iter(subterms(&self.facts.terms[&id]).into_iter().filter_map(rule));
        !parts.is_empty() && parts.into_iter().all(|part| self.role_of(part).trim_end_matches("_list") == role)
    }

    /// Whether a term is a name or a keyword, such as parameters follow.
    fn is_declared(&self, term: &Term) -> bool {
        let is_name =
            |token| self.words.class(token).is_some() || self.words.is(token, &["function", "func", "fn", "fun"]);
        self.facts.outline(term).last.into_iter().any(is_name)
    }

    /// Whether such a rule uses this one, or uses one that does.
    fn is_reached_from(&self, id: NonterminalId, is_wanted: &dyn Fn(NonterminalId) -> bool) -> bool {
        let parents = |id| self.facts.uses(id).iter().take(USES).map(|place| place.parent);
        parents(id).any(|parent| {
            is_wanted(parent) || parents(parent).any(|other| is_wanted(other) || parents(other).any(is_wanted))
        })
    }
}
