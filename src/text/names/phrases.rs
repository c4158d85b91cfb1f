//! Which rules are expressions, their operands, and statements.

use std::collections::BTreeSet;

use super::facts::{Facts, Term, Tokens, Use, alternatives, is_optional, is_repetition, rule, subterms, unquantified};
use crate::grammar::NonterminalId;

/// Statements begin with at least so many different keywords.
const LEAST_KEYWORDS: usize = 2;

/// So many operators are more than the prefixes of an operand.
const MANY_OPERATORS: usize = 6;

/// A rule is compared with so many of the statements.
const MODELS: usize = 8;

#[derive(Default)]
pub(super) struct Phrases {
    pub(super) expressions: BTreeSet<NonterminalId>,
    /// What stands between the operators of an expression, and the rules that this is a choice of or begins with.
    pub(super) operands: BTreeSet<NonterminalId>,
    pub(super) types: BTreeSet<NonterminalId>,
    pub(super) statements: BTreeSet<NonterminalId>,
}

impl Phrases {
    pub(super) fn new(facts: &Facts, start: NonterminalId) -> Self {
        let mut phrases = Self::default();
        phrases.find_expressions(facts);
        phrases.find_operands(facts);
        phrases.find_statements(facts, start);
        phrases
    }

    fn find_expressions(&mut self, facts: &Facts) {
        let ids = || facts.terms.keys().copied();
        self.expressions.extend(ids().filter(|&id| is_expression(facts, id)));
        // Where expressions have numbers and strings, what has none is something else.
        let has_literals = |id: &NonterminalId| facts.of(*id).first.iter().any(|&token| facts.words.is_literal(token));
        if self.expressions.iter().any(has_literals) {
            self.expressions.retain(has_literals);
            self.types.extend(ids().filter(|id| !has_literals(id) && is_type(facts, *id)));
        }
        for id in ids().rev().chain(ids()) {
            if self.extends_expression(facts, id) {
                self.expressions.insert(id);
            }
        }
    }

    /// Whether a rule adds only optional affixes to an expression, and the forms of one keyword such as `lambda`.
    fn extends_expression(&self, facts: &Facts, id: NonterminalId) -> bool {
        let is_prefix = |term: &&Term| is_optional(term) && !has_operand_first(facts, term);
        let is_suffix = |term: &&Term| {
            let own = facts.outline(term);
            is_optional(term)
                && own
                    .first
                    .iter()
                    .all(|&token| facts.words.is_operator(token) || facts.words.is(token, &["(", "[", "."]))
                && !own
                    .surface
                    .iter()
                    .any(|&token| facts.words.is_terminator(token) || facts.words.is(token, &[",", "="]))
        };
        let is_wrapper = |form: &Vec<&Term>| {
            let core = form.iter().position(|term| rule(term).is_some_and(|own| self.expressions.contains(&own)));
            core.is_some_and(|core| form[..core].iter().all(is_prefix) && form[core + 1..].iter().all(is_suffix))
        };
        let (wrappers, others): (Vec<_>, Vec<_>) = facts.forms(id).into_iter().partition(is_wrapper);
        let firsts = BTreeSet::from_iter(others.iter().map(|form| form.first().copied()));
        // One statement with a keyword, beside those that are expressions, has the same form.
        let is_inner =
            |place: &Use| place.before.is_some() && place.after.is_some_and(|after| !facts.is_terminator(after));
        !wrappers.is_empty()
            && match Vec::from_iter(firsts)[..] {
                [] => true,
                [Some(first)] => facts.is_keyword(first) && facts.uses(id).iter().any(is_inner),
                _ => false,
            }
    }

    fn find_operands(&mut self, facts: &Facts) {
        let mut open = Vec::from_iter(self.expressions.iter().copied());
        while let Some(id) = open.pop() {
            let cores =
                facts.forms(id).into_iter().filter_map(|form| form.into_iter().find(|factor| !is_optional(factor)));
            for core in cores.flat_map(alternatives).filter_map(rule) {
                let is_other = self.expressions.contains(&core) || self.types.contains(&core);
                let is_set = facts.tokens(&facts.terms[&core]).is_some() && !self.expressions.contains(&id);
                open.extend((!is_other && !is_set && self.operands.insert(core)).then_some(core));
            }
        }
    }

    /// Statements are choices of constructs that begin with keywords, and follow each other.
    fn find_statements(&mut self, facts: &Facts, start: NonterminalId) {
        let words = facts.words;
        let of_operands = Tokens::from_iter(self.expressions.iter().flat_map(|&id| &facts.of(id).first).copied());
        let own_first = |id| facts.of(id).first.difference(&of_operands).copied();
        let keywords = |id| Tokens::from_iter(own_first(id).filter(|&token| words.keyword(token).is_some()));
        let is_choice = |id: &NonterminalId| {
            !self.expressions.contains(id)
                && !self.operands.contains(id)
                && facts.forms(*id).len() > 1
                && keywords(*id).difference(&facts.of(*id).last).count() >= LEAST_KEYWORDS
                && keywords(*id).len() > own_first(*id).filter(|&token| words.is_sign(token)).count()
        };
        let choices = Vec::from_iter(facts.terms.keys().copied().filter(is_choice));
        for &id in choices.iter().chain(&choices) {
            let is_placed = |place: &Use| {
                let is_in_statement = place.parent == start || self.statements.contains(&place.parent);
                let follows_operand = place.before.is_some_and(|before| ends_as_operand(facts, before));
                is_in_statement && is_whole(facts, place)
                    || (is_listed(facts, place) || place.after.is_some_and(|after| facts.is_terminator(after)))
                        && (!follows_operand || keywords(id).len() > 2 * LEAST_KEYWORDS)
            };
            if id == start || facts.uses(id).iter().any(is_placed) {
                self.statements.insert(id);
            }
        }
        // A variant of a statement may stand anywhere.
        let models = Vec::from_iter(self.statements.iter().copied().take(MODELS));
        let is_variant = |&id: &NonterminalId| {
            let is_near = |&model: &NonterminalId| {
                facts.of(id).first.is_subset(&facts.of(model).first)
                    && 3 * keywords(id).len() >= 2 * keywords(model).len()
            };
            models.iter().any(is_near)
        };
        self.statements.extend(choices.into_iter().filter(is_variant));
    }
}

fn is_expression(facts: &Facts, id: NonterminalId) -> bool {
    let (words, forms, surface) = (facts.words, facts.forms(id), &facts.of(id).surface);
    let is_command = |form: &Vec<&Term>| matches!(form[..], [_, .., last] if facts.is_terminator(last));
    let computes = surface.iter().filter(|&&token| words.is_operator(token)).count() >= MANY_OPERATORS
        && !surface.iter().any(|&token| words.is_terminator(token) || words.is(token, &[",", "=", ":=", "++"]))
        && ends_as_operand(facts, &id.into());
    let is_plainly_infix =
        !forms.iter().any(|form| has_punctuation(facts, form)) && forms.iter().any(|form| is_infix(facts, id, form));
    has_operand_first(facts, &id.into()) && !forms.iter().any(is_command) && (computes || is_plainly_infix)
}

/// Whether a use is an element of a list that has no commas.
pub(super) fn is_listed(facts: &Facts, place: &Use) -> bool {
    place.list.is_some_and(|list| !subterms(list).iter().any(|term| facts.is(term, &[","])))
}

/// Whether a rule is a name or is built by keywords and marks, and often follows a name, as the type of a declaration does.
fn is_type(facts: &Facts, id: NonterminalId) -> bool {
    let (own, words) = (facts.of(id), facts.words);
    let is_declared = |place: &&Use| {
        place.before.is_some_and(|before| {
            facts.is(before, &[":", "->"]) || facts.outline(before).last.iter().any(|&token| words.is_name(token))
        })
    };
    [&own.first, &own.last].iter().all(|tokens| tokens.iter().any(|&token| words.is_name(token)))
        && own.first.len() > 3
        && own.first.iter().any(|&token| words.keyword(token).is_some())
        && !own
            .surface
            .iter()
            .any(|&token| words.is_terminator(token) || words.is_literal(token) || words.is(token, &[",", "="]))
        && facts.tokens(&facts.terms[&id]).is_none()
        && facts.uses(id).iter().filter(is_declared).count() > 3
}

/// Whether a use is an alternative of its parent, but for a terminator.
pub(super) fn is_whole(facts: &Facts, place: &Use) -> bool {
    place.before.is_none() && place.after.is_none_or(|after| facts.is_terminator(after))
}

/// Whether a term can end with a name, a literal or a closing bracket.
pub(super) fn ends_as_operand(facts: &Facts, term: &Term) -> bool {
    let is_end = |token| facts.words.class(token).is_some() || facts.words.is(token, &[")", "]"]);
    !facts.is_terminator(term) && facts.outline(term).last.into_iter().any(is_end)
}

fn has_operand_first(facts: &Facts, term: &Term) -> bool {
    let own = facts.outline(term);
    // Where the examples have few names, each is a literal.
    let is_word = |token| facts.words.text(token).is_some_and(|text| text.starts_with(char::is_alphanumeric));
    // A mere choice of words is one of operators, also where it is optional or repeated.
    let is_operator = facts.tokens(unquantified(term)).is_some();
    let is_alone = |token| is_word(token) && own.last.contains(&token) && !is_operator;
    own.first.iter().any(|&token| facts.words.class(token).is_some() || is_alone(token))
}

/// Whether a form has, outside brackets, what parts expressions from each other.
fn has_punctuation(facts: &Facts, form: &[&Term]) -> bool {
    let outside = form.iter().take_while(|factor| !facts.is(factor, &["(", "[", "{"]));
    outside.flat_map(|factor| subterms(factor)).any(|term| facts.is_separator(term) || facts.is(term, &[":="]))
}

/// Whether a form is operands with operators between them, any number of times.
fn is_infix(facts: &Facts, id: NonterminalId, form: &[&Term]) -> bool {
    let has_operator = |tokens: &BTreeSet<_>| tokens.iter().any(|&token| facts.words.is_operator(token));
    let is_step = |step: &Term| {
        let (factors, own) = (facts.factors(step), facts.outline(step));
        let is_operator =
            |factor: &&Term| facts.tokens(factor).is_some_and(|tokens| has_operator(&tokens.into_iter().collect()));
        let assigns = own.first.iter().any(|&token| facts.words.is(token, &["=", ",", "++"]));
        // A rule for the step begins with many operators, where one for an operand has few prefixes.
        let operators = own.first.iter().filter(|&&token| facts.words.is_operator(token)).count();
        factors.len() > 1
            && factors.iter().any(is_operator)
            && factors.iter().any(|factor| has_operand_first(facts, factor))
            || operators > 1 && !assigns && !has_operand_first(facts, step) && ends_as_operand(facts, step)
    };
    let is_recursive = |term: &Term| subterms(term).into_iter().any(|part| rule(part) == Some(id));
    let has_steps = |(place, factor): (usize, &&Term)| {
        (is_repetition(factor)
            || is_optional(factor) && (is_recursive(factor) || place == 1 && rule(form[0]).is_some()))
            && alternatives(&factor.parts()[0]).iter().any(is_step)
    };
    let joins_itself = |three: &[&Term]| {
        rule(three[0]) == Some(id)
            && three[0] == three[2]
            && facts.tokens(three[1]).is_some_and(|tokens| has_operator(&tokens.into_iter().collect()))
    };
    let is_construct = form.first().is_some_and(|first| facts.is_keyword(first));
    form.len() > 1 && !is_construct && form.iter().enumerate().any(has_steps) || form.windows(3).any(joins_itself)
}
