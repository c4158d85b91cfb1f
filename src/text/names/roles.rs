//! The name that a rule's shape and its uses suggest.

use std::collections::BTreeSet;

use super::Namer;
use super::facts::{Term, Tokens, Use, alternatives, is_optional, is_repetition, rule, subterms, token};
use super::phrases::{is_listed, is_whole};
use crate::grammar::{Expression, NonterminalId};
use crate::lexer::Token;

/// What the elements of some lists are called.
const ELEMENTS: [(&str, &str); 8] = [
    ("arguments", "argument"),
    ("parameters", "parameter"),
    ("subscript", "index"),
    ("array", "element"),
    ("mapping", "entry"),
    ("braced_list", "field"),
    ("item_list", "item"),
    ("start", "item"),
];

/// What manuals call the expressions that have only these operators.
const LEVELS: [(&str, &[&str]); 5] = [
    ("sum", &["+", "-"]),
    ("product", &["*", "/", "%"]),
    ("comparison", &["<", ">", "<=", ">=", "==", "!="]),
    ("conjunction", &["&", "&&", "and"]),
    ("disjunction", &["|", "||", "or"]),
];

impl Namer<'_> {
    pub(super) fn role(&self, id: NonterminalId) -> Option<String> {
        if id == self.start && self.facts.uses(id).is_empty() {
            return Some("start".to_owned());
        }
        let ways = [
            Self::key_role,
            Self::token_role,
            Self::string_role,
            Self::bracket_role,
            Self::keyword_role,
            Self::list_role,
            Self::assignment_role,
            Self::phrase_role,
            Self::shape_role,
            Self::place_role,
            Self::spelled_role,
        ];
        ways.into_iter().find_map(|way| way(self, id))
    }

    /// What stands before the mark of a pair.
    fn key_role(&self, id: NonterminalId) -> Option<String> {
        let is_key = |place: &Use| self.role_of(place.parent) == "pair" && place.before.is_none();
        let is_plain = !self.phrases.expressions.contains(&id)
            && self.facts.of(id).surface.iter().all(|&token| !self.words.is_opener(token));
        let is_value = |place: &Use| {
            place.after.is_none() && place.before.is_some_and(|before| self.facts.is(before, &["=", ":"]))
        };
        (is_plain && self.facts.uses(id).iter().any(is_key) && !self.facts.uses(id).iter().any(is_value))
            .then(|| "key".to_owned())
    }

    fn is_statement_form(&self, id: NonterminalId) -> bool {
        let (facts, phrases) = (self.facts, &self.phrases);
        // What ends with a keyword of its own is complete, whatever may follow it.
        let is_closed = facts.of(id).last.iter().all(|&token| self.words.keyword(token).is_some())
            && !phrases.operands.contains(&id);
        let is_form = |place: &Use| {
            let is_in_statement =
                phrases.statements.contains(&place.parent) || self.role_of(place.parent).ends_with("_statement");
            let may_end = place.before.is_none() && place.after.is_some_and(|after| facts.outline(after).may_be_empty);
            is_in_statement && (is_whole(facts, place) || is_closed && may_end) || is_closed && is_listed(facts, place)
        };
        facts.uses(id).iter().any(is_form)
    }

    /// A rule that begins with one of two keywords at most.
    fn keyword_role(&self, id: NonterminalId) -> Option<String> {
        let own = self.facts.of(id);
        let keywords: Vec<_> = own.first.iter().map(|&token| self.words.keyword(token)).collect::<Option<_>>()?;
        let is_list = self.facts.forms(id).iter().any(|form| {
            form.first().is_some_and(|first| rule(first).is_some())
                && form.last().is_some_and(|last| is_repetition(last))
        });
        let role = match keywords.len() {
            _ if is_list || self.phrases.statements.contains(&id) => return None,
            0 | 3.. => return None,
            _ if self.is_statement_form(id) => "statement",
            _ if self.phrases.operands.contains(&id) => "expression",
            _ => "clause",
        };
        Some(format!("{}_{role}", keywords.join("_or_")))
    }

    /// A rule that only repeats one thing, with or without a separator.
    fn list_role(&self, id: NonterminalId) -> Option<String> {
        let terms = subterms(&self.facts.terms[&id]);
        let is_filler = |term: &Term| {
            self.facts.is_separator(term)
                || rule(term) == Some(id)
                || token(term).is_some_and(|token| self.words.is_gap(token))
        };
        let elements =
            BTreeSet::from_iter(terms.iter().filter(|term| matches!(term, Expression::Item(_)) && !is_filler(term)));
        let repeats = terms.iter().any(|term| is_repetition(term) || rule(term) == Some(id));
        let element = elements.first().filter(|_| repeats && elements.len() == 1)?;
        Some(self.called(element).unwrap_or_else(|| "item".to_owned()) + "_list")
    }

    /// `(target "=")* value`
    fn assignment_role(&self, id: NonterminalId) -> Option<String> {
        let [form] = &self.facts.forms(id)[..] else { return None };
        let targets = form.first().filter(|&&first| is_repetition(first) && form.len() == 2)?;
        matches!(self.facts.factors(&targets.parts()[0])[..], [_, mark] if self.facts.is(mark, &["="]))
            .then(|| "assignment".to_owned())
    }

    fn phrase_role(&self, id: NonterminalId) -> Option<String> {
        let (facts, phrases) = (self.facts, &self.phrases);
        let parents = || facts.uses(id).iter().map(|place| place.parent).filter(|&parent| parent != id);
        let is_terminated =
            |place: &Use| phrases.statements.contains(&place.parent) && place.after.is_some() && is_whole(facts, place);
        let role = match () {
            _ if phrases.expressions.contains(&id) => self.level(id).unwrap_or("expression"),
            _ if phrases.statements.contains(&id) && id != self.start && facts.uses(id).iter().all(is_terminated) => {
                "simple_statement"
            }
            _ if phrases.statements.contains(&id) => "statement",
            _ if phrases.types.contains(&id) => "type",
            _ if !phrases.operands.contains(&id) => return None,
            _ if facts.of(id).first.iter().all(|&token| self.words.class(token).is_none())
                && facts.forms(id).len() == 1 =>
            {
                return None;
            }
            _ if parents().any(|parent| phrases.expressions.contains(&parent)) => "operand",
            _ if parents().any(|parent| self.role_of(parent) == "operand") => "primary",
            _ => "atom",
        };
        Some(role.to_owned())
    }

    /// The usual name of an expression that has only one kind of operator, if there are other expressions.
    fn level(&self, id: NonterminalId) -> Option<&'static str> {
        let terms = subterms(&self.facts.terms[&id]).into_iter().filter(|term| matches!(term, Expression::Item(_)));
        let tokens = terms.filter_map(|term| self.facts.tokens(term)).flatten();
        let is_telling = |&token: &Token| {
            self.words.is_sign(token) || self.words.keyword(token).is_some() || self.words.is(token, &[","])
        };
        let operators = Vec::from_iter(tokens.filter(is_telling));
        let is_level = |(_, texts): &&(&str, &[&str])| operators.iter().all(|&token| self.words.is(token, texts));
        LEVELS
            .iter()
            .find(is_level)
            .filter(|_| !operators.is_empty() && self.phrases.expressions.len() > 1)
            .map(|(name, _)| *name)
    }

    /// A rule with a telling mark in it.
    fn shape_role(&self, id: NonterminalId) -> Option<String> {
        let (facts, own) = (self.facts, self.facts.of(id));
        let forms = facts.forms(id);
        let has_middle = |texts: &[&str]| {
            forms
                .iter()
                .all(|form| matches!(&form[..], [_, middle @ .., _] if middle.iter().any(|term| facts.is(term, texts))))
        };
        let begins =
            |texts: &[&str]| !own.first.is_empty() && own.first.iter().all(|&token| self.words.is(token, texts));
        let is_tag = |token| self.words.class(token).is_some_and(|class| class == "end_tag");
        let is_name = |tokens: &Tokens| tokens.iter().any(|&token| self.words.is_name(token));
        let is_suffix = facts.uses(id).iter().any(|place| place.list.is_some())
            && own.first.iter().any(|&token| self.words.is(token, &["."]))
            && !is_name(&own.first);
        let role = match &forms.first()?[..] {
            _ if self.is_statement_form(id) && has_middle(&["=", ":="]) => "assignment",
            _ if begins(&["<"])
                && subterms(&facts.terms[&id]).into_iter().filter_map(token).any(is_tag)
                && own.last.iter().all(|&token| self.words.is(token, &[">", "/>"])) =>
            {
                "element"
            }
            [first, _, _] if forms.len() == 1 && !is_optional(first) && has_middle(&["=", ":", "=>"]) => "pair",
            [first, rest]
                if forms.len() == 1
                    && is_repetition(rest)
                    && token(first).is_some()
                    && matches!(facts.factors(&rest.parts()[0])[..], [mark, last] if last == *first && facts.is(mark, &[".", "::"])) =>
            {
                "qualified_name"
            }
            [first, .., last]
                if forms.len() == 1
                    && (facts.is(first, &["["]) || self.called(first).is_some_and(|name| name == "section_header"))
                    && is_repetition(last)
                    && own.last.iter().all(|&token| self.words.is_terminator(token)) =>
            {
                "section"
            }
            _ if begins(&[":"]) && own.last.iter().all(|&token| token == Token::DEDENT) => "block",
            _ if self.is_statement_form(id)
                && own.first.len() == 1
                && is_name(&own.first)
                && own.surface.iter().any(|&token| self.words.is(token, &["="])) =>
            {
                if own.last.iter().any(|&token| self.words.is(token, &[")"])) {
                    "assignment_or_call"
                } else {
                    "assignment"
                }
            }
            _ if is_suffix && own.first.iter().filter(|&&token| self.words.is_operator(token)).count() > 1 => {
                "operation"
            }
            _ if is_suffix && begins(&[".", "["]) && forms.len() > 1 => "selector",
            _ if is_suffix && forms.len() > 1 => "suffix",
            _ => return None,
        };
        Some(role.to_owned())
    }

    /// A rule that has its meaning from the one that uses it.
    fn place_role(&self, id: NonterminalId) -> Option<String> {
        let (facts, own) = (self.facts, self.facts.of(id));
        let uses = facts.uses(id);
        let element = |place: &Use| {
            let parent = self.role_of(place.parent);
            // The list may have a rule of its own within the brackets.
            let known =
                |role: &str| ELEMENTS.iter().find(|(list, _)| *list == role).map(|(_, element)| (*element).to_owned());
            let outer = facts.uses(place.parent).first().filter(|_| parent.ends_with("_list"));
            outer.and_then(|outer| known(self.role_of(outer.parent))).or_else(|| known(parent))
        };
        let is_element =
            uses.iter().any(|place| place.list.is_some()) && 2 * uses.iter().filter_map(element).count() >= uses.len();
        let element = uses.iter().find_map(element).filter(|_| is_element);
        let classes = own.first.iter().filter(|&&token| self.words.class(token).is_some()).count();
        let is_value = alternatives(&facts.terms[&id]).len() > 2
            && classes > 1
            && own.surface.iter().all(|&token| !self.words.is_sign(token) && !self.words.is(token, &[",", ";"]));
        let lists = subterms(&facts.terms[&id]).into_iter().filter(|&term| is_repetition(term));
        let has_lines = lists.flat_map(|list| facts.outline(list).surface).any(|token| self.words.is_terminator(token));
        let is_line = !has_lines
            && own.last.iter().all(|&token| self.words.is_terminator(token))
            && element.as_deref() == Some("item");
        match () {
            _ if is_value => Some("value".to_owned()),
            _ if self.is_statement_form(id) && own.first.len() == 1 => {
                Some(self.words.word(*own.first.first()?)? + "_statement")
            }
            _ if is_line && !own.surface.iter().any(|&token| self.words.is(token, &[";"])) => Some("line".to_owned()),
            _ if id == self.start
                && element.is_none()
                && facts.forms(id).len() > 1
                && uses.iter().all(|place| place.before.is_some()) =>
            {
                Some("term".to_owned())
            }
            _ => element,
        }
    }

    /// A short rule that begins with a mark, by its first two parts.
    fn spelled_role(&self, id: NonterminalId) -> Option<String> {
        let [form] = &self.facts.forms(id)[..] else { return None };
        let [mark, next, rest @ ..] = &form[..] else { return None };
        let mark = token(mark).filter(|&mark| self.words.is_sign(mark) && rest.iter().all(|term| is_optional(term)))?;
        let next = self.called(next).filter(|next| !next.contains('_') || next.ends_with("_list"))?;
        Some(format!("{}_{next}", self.words.word(mark)?))
    }
}
