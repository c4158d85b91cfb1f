//! Rules with the consumer's own repetitions, options and groups.

use std::cmp::Reverse;

use super::ExportError;
use super::recursion::Recursion;
use super::spelling::{choice, identifiers, names};
use crate::grammar::components::components;
use crate::grammar::lower::GAP;
use crate::grammar::{Expression, Grammar, Item, NonterminalId};
use crate::lexer::Lexer;
use crate::symbol::Interner;

/// A numbered rule that is used once is written out in place if it has no more leaves than this.
const LARGEST_INLINED: usize = 16;
/// And it is nested no deeper, since Grammarinator makes blocks of Python of it, of which 20 may nest.
const DEEPEST_INLINED: usize = 3;
/// A phrase of several tokens that leads to no recursion is written out up to this many leaves.
const LARGEST_PHRASE: usize = 400;
/// Lark writes out every way through a rule's options and groups. A rule with more keeps its helpers.
const MOST_WAYS: usize = 128;

pub(super) struct Rules {
    pub(super) grammar: Grammar<char>,
    /// The start symbol's comes first.
    pub(super) definitions: Vec<(NonterminalId, Expression<char>)>,
    /// By nonterminal, whether trees should leave it out.
    pub(super) is_hidden: Vec<bool>,
}

impl Rules {
    /// A definition for each nonterminal, with its bodies as they are.
    pub(super) fn plain(grammar: Grammar<char>, is_hidden: impl Fn(NonterminalId) -> bool) -> Self {
        let definitions = grammar.nonterminals().map(|id| (id, alternatives(grammar.bodies(id)))).collect();
        Self { is_hidden: grammar.nonterminals().map(is_hidden).collect(), definitions, grammar }
    }

    /// The expressions as they were given, unless they have a cycle.
    pub(super) fn bottom_up(grammar: Grammar<char>) -> Self {
        if grammar.recursive_groups(Recursion::Cycle).iter().any(Option::is_some) {
            return Self::plain(grammar.plain().without_cycles(), |_| false);
        }
        let mut definitions = Vec::new();
        for id in grammar.named() {
            match Some(grammar.expression(id)).filter(|expression| ways(expression) <= MOST_WAYS) {
                Some(expression) => definitions.push((id, expression)),
                None => definitions
                    .extend(grammar.with_helpers(id).into_iter().map(|id| (id, alternatives(grammar.bodies(id))))),
            }
        }
        Self { is_hidden: grammar.nonterminals().map(|id| grammar.is_helper(id)).collect(), definitions, grammar }
    }

    /// The expressions as they were given, unless they are left-recursive or repeat what may be empty.
    pub(super) fn top_down(grammar: Grammar<char>) -> Result<Self, ExportError> {
        let mut turned = grammar.plain();
        for id in grammar.nonterminals().filter(|&id| grammar.form(id).is_list()) {
            let longer = turned.nonterminals[id.index()].bodies.get_mut(1);
            longer.into_iter().for_each(|body| body.rotate_left(1));
        }
        if turned.recursive_groups(Recursion::Left).iter().any(Option::is_some) {
            return Ok(Self::with_loops(grammar.plain().for_top_down()?, None));
        }
        let definitions = grammar.named().map(|id| (id, grammar.expression(id))).collect();
        Ok(Self { is_hidden: vec![false; grammar.nonterminals.len()], definitions, grammar })
    }

    /// Right recursion becomes a loop, and small helpers are written out in place. No rule may be left-recursive.
    ///
    /// llguidance takes each rule that leads to no recursion for one token, and never gives back what a token has read.
    /// So where the rules come from a lexer, its tokens and gaps keep their rules, and no other rule is of that kind.
    pub(super) fn with_loops(grammar: Grammar<char>, lexer: Option<&Lexer>) -> Self {
        let grammar = grammar.arranged();
        let stems = Vec::from_iter(lexer.iter().flat_map(|lexer| &lexer.kinds).map(|kind| &*kind.name).chain([GAP]));
        let is_lexical = Vec::from_iter(grammar.nonterminals().map(|id| {
            let has_stem = |stem: &&str| {
                grammar.name(id).strip_prefix(stem).is_some_and(|rest| rest.is_empty() || rest.starts_with('_'))
            };
            lexer.is_none() || stems.iter().filter(|stem| !stem.is_empty()).any(has_stem)
        }));
        let mut expressions =
            Vec::from_iter(grammar.nonterminals().map(|id| looped(id, alternatives(grammar.bodies(id)))));
        let mut uses = vec![0; expressions.len()];
        expressions.iter().flat_map(mentions).for_each(|id| uses[id.index()] += 1);
        let ranks =
            components(expressions.len(), |id| mentions(&expressions[id]).into_iter().map(NonterminalId::index));
        let mut order = Vec::from_iter(grammar.nonterminals());
        order.sort_by_key(|id| (ranks[id.index()], Reverse(*id)));
        let (mut is_inlined, mut is_regular) = (vec![false; order.len()], vec![false; order.len()]);
        for id in order {
            let index = id.index();
            let inlined = |part: usize| {
                (is_inlined[part] && (is_lexical[index] || !is_lexical[part])).then(|| &expressions[part])
            };
            let own = looped(id, substituted(&expressions[index], &inlined));
            is_regular[index] = mentions(&own).iter().all(|part| is_regular[part.index()]);
            let is_operator = matches!(own, Expression::Star(_) | Expression::Optional(_));
            let is_numbered = grammar.name(id).ends_with(|last: char| last.is_ascii_digit());
            let most_leaves = match uses[index] {
                _ if is_regular[index] && !is_lexical[index] && !is_one_token(&own) => LARGEST_PHRASE,
                1 if (is_operator || is_numbered) && depth(&own) <= DEEPEST_INLINED => LARGEST_INLINED,
                _ => usize::from(is_operator && is_numbered),
            };
            is_inlined[index] = leaves(&own) <= most_leaves && !mentions(&own).contains(&id);
            expressions[index] = own;
        }
        let mut is_needed = vec![false; expressions.len()];
        let mut open = vec![grammar.start()];
        while let Some(id) = open.pop() {
            if !std::mem::replace(&mut is_needed[id.index()], true) {
                open.extend(mentions(&expressions[id.index()]));
            }
        }
        let definitions = grammar.nonterminals().zip(expressions).filter(|(id, _)| is_needed[id.index()]).collect();
        Self { is_hidden: vec![false; is_needed.len()], definitions, grammar }
    }

    /// A name for each nonterminal, and whether a rule mentions the start symbol. If none does, it gets `reserved[0]`.
    pub(super) fn names(&self, reserved: &[&str]) -> (Vec<String>, bool) {
        let start = self.grammar.start();
        let is_mentioned = self.definitions.iter().any(|(_, expression)| mentions(expression).contains(&start));
        (if is_mentioned { identifiers(&self.grammar, reserved) } else { names(&self.grammar, reserved) }, is_mentioned)
    }
}

fn alternatives(bodies: &[Vec<Item<char>>]) -> Expression<char> {
    Expression::choice(bodies.iter().map(|body| Expression::sequence(body.iter().cloned().map(Expression::Item))))
}

/// `a ::= x a | y b | z b` as `x* (y | z) b`.
fn looped(id: NonterminalId, expression: Expression<char>) -> Expression<char> {
    let (mut is_optional, whole) = match expression {
        Expression::Optional(part) => (true, *part),
        other => (false, other),
    };
    let (mut tails, mut beginnings) = (Interner::default(), Vec::<Vec<Expression<char>>>::new());
    for mut factors in whole.into_alternatives().into_iter().map(Expression::into_factors) {
        is_optional |= factors.is_empty();
        let is_tail = factors.len() > 1 && matches!(factors.last(), Some(Expression::Item(Item::Nonterminal(_))));
        let tail = factors.split_off(if is_tail { factors.len() - 1 } else { 0 });
        if !tail.is_empty() {
            let group = tails.intern(&(is_tail, Expression::sequence(tail))) as usize;
            beginnings.resize(tails.values().len(), Vec::new());
            beginnings[group].extend(is_tail.then(|| Expression::sequence(factors)));
        }
    }
    let (mut repeated, mut last) = (None, Vec::new());
    for ((is_tail, tail), beginnings) in tails.values().iter().cloned().zip(beginnings) {
        match is_tail.then(|| Expression::choice(beginnings)) {
            Some(element) if tail == id.into() => repeated = Some(element.star()),
            beginning => last.push(Expression::sequence(beginning.into_iter().chain([tail]))),
        }
    }
    let last = (!last.is_empty())
        .then(|| Expression::choice(last))
        .map(|last| if is_optional { last.optional() } else { last });
    Expression::sequence(repeated.into_iter().chain(last))
}

fn mentions(expression: &Expression<char>) -> Vec<NonterminalId> {
    match *expression {
        Expression::Item(Item::Nonterminal(id)) => vec![id],
        _ => expression.parts().iter().flat_map(mentions).collect(),
    }
}

/// Whether each alternative is one item or one literal.
fn is_one_token(expression: &Expression<char>) -> bool {
    match expression {
        Expression::Item(_) => true,
        Expression::Choice(parts) => parts.iter().all(is_one_token),
        Expression::Sequence(parts) => parts.iter().all(|part| matches!(part, Expression::Item(Item::Terminal(_)))),
        _ => false,
    }
}

fn depth(expression: &Expression<char>) -> usize {
    let own = !matches!(expression, Expression::Item(_) | Expression::Sequence(_));
    usize::from(own) + expression.parts().iter().map(depth).max().unwrap_or(0)
}

fn leaves(expression: &Expression<char>) -> usize {
    expression.parts().iter().map(leaves).sum::<usize>().max(1)
}

fn ways(expression: &Expression<char>) -> usize {
    let parts = expression.parts().iter().map(ways);
    match expression {
        Expression::Item(Item::Class(class)) => class.len(),
        Expression::Item(_) | Expression::Sequence(_) | Expression::Plus(_) => parts.fold(1, usize::saturating_mul),
        Expression::Choice(_) => parts.fold(0, usize::saturating_add),
        Expression::Optional(_) | Expression::Star(_) => parts.fold(1, usize::saturating_add),
    }
}

fn substituted<'e>(
    expression: &Expression<char>,
    inlined: &impl Fn(usize) -> Option<&'e Expression<char>>,
) -> Expression<char> {
    match expression {
        Expression::Item(Item::Nonterminal(id)) => inlined(id.index()).unwrap_or(expression).clone(),
        _ => expression.with_parts(expression.parts().iter().map(|part| substituted(part, inlined))),
    }
}

/// How a format writes the right side of a rule. All have `|`, parentheses and postfix operators.
pub(super) struct Syntax<'s> {
    /// Spells a nonterminal, a class or a run of terminals, as the parts of a sequence.
    pub(super) items: &'s dyn Fn(&[Item<char>]) -> Vec<String>,
    pub(super) empty: &'static str,
    pub(super) line_break: &'static str,
    /// By nonterminal.
    pub(super) nullable: Vec<bool>,
}

impl Syntax<'_> {
    pub(super) fn write(&self, expression: &Expression<char>) -> String {
        choice(&self.alternatives(expression), self.line_break)
    }

    fn alternatives(&self, expression: &Expression<char>) -> Vec<String> {
        let sequence =
            |part| Some(self.factors(part).join(" ")).filter(|text| !text.is_empty()).unwrap_or(self.empty.to_owned());
        match expression {
            Expression::Choice(parts) => parts.iter().map(sequence).collect(),
            _ => vec![sequence(expression)],
        }
    }

    fn factors(&self, expression: &Expression<char>) -> Vec<String> {
        let terminal = |part: &Expression<char>| match part {
            Expression::Item(item @ Item::Terminal(_)) => Some(item.clone()),
            _ => None,
        };
        let postfix = |part, operator| match &self.factors(part)[..] {
            [only] if matches!(part, Expression::Item(_) | Expression::Choice(_)) => vec![format!("{only}{operator}")],
            factors => vec![format!("({}){operator}", factors.join(" "))],
        };
        match expression {
            Expression::Item(item) => (self.items)(std::slice::from_ref(item)),
            Expression::Sequence(parts) => {
                let runs = parts.chunk_by(|left, right| terminal(left).and(terminal(right)).is_some());
                let run = |run: &[Expression<char>]| match run {
                    [only] => self.factors(only),
                    _ => (self.items)(&Vec::from_iter(run.iter().filter_map(terminal))),
                };
                runs.flat_map(run).collect()
            }
            Expression::Choice(_) => vec![format!("({})", self.alternatives(expression).join(" | "))],
            Expression::Optional(part) if self.is_nullable(part) => self.factors(part),
            Expression::Optional(part) => postfix(part, '?'),
            Expression::Star(part) => postfix(part, '*'),
            Expression::Plus(part) => postfix(part, '+'),
        }
    }

    fn is_nullable(&self, expression: &Expression<char>) -> bool {
        match expression {
            Expression::Item(item) => matches!(item, Item::Nonterminal(id) if self.nullable[id.index()]),
            Expression::Optional(_) | Expression::Star(_) => true,
            Expression::Choice(parts) => parts.iter().any(|part| self.is_nullable(part)),
            Expression::Sequence(_) | Expression::Plus(_) => {
                expression.parts().iter().all(|part| self.is_nullable(part))
            }
        }
    }
}
