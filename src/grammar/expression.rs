//! Rules with lists, options and groups. They are stored as plain rules, with a helper nonterminal for each of those.

use super::{Grammar, Item, NonterminalId};
use crate::Symbol;

/// Helpers nest no deeper, so that recursion over a stored expression is safe.
const DEEPEST: usize = 32;

/// The right side of a rule in EBNF, for [`Grammar::define`].
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Expression<T> {
    /// A nonterminal, a terminal, a class or a token.
    Item(Item<T>),
    /// The parts in order. With none, the empty word.
    Sequence(Vec<Self>),
    /// Any one of the parts. With none, no word at all.
    Choice(Vec<Self>),
    /// The part, or the empty word.
    Optional(Box<Self>),
    /// The part, any number of times.
    Star(Box<Self>),
    /// The part, once or more.
    Plus(Box<Self>),
}

impl<T> From<Item<T>> for Expression<T> {
    fn from(item: Item<T>) -> Self {
        Self::Item(item)
    }
}

impl<T> From<NonterminalId> for Expression<T> {
    fn from(id: NonterminalId) -> Self {
        Self::Item(Item::Nonterminal(id))
    }
}

impl<T> Expression<T> {
    /// This symbol.
    pub fn terminal(symbol: T) -> Self {
        Self::Item(Item::Terminal(symbol))
    }

    /// The parts in order. A sequence among them is spliced in, and a single part stands for itself.
    pub fn sequence(parts: impl IntoIterator<Item = Self>) -> Self {
        let mut parts: Vec<_> = parts.into_iter().flat_map(Self::into_factors).collect();
        if parts.len() == 1 { parts.swap_remove(0) } else { Self::Sequence(parts) }
    }

    /// Any one of the parts. A choice among them is spliced in, and a single part stands for itself.
    pub fn choice(parts: impl IntoIterator<Item = Self>) -> Self {
        let mut parts: Vec<_> = parts.into_iter().flat_map(Self::into_alternatives).collect();
        if parts.len() == 1 { parts.swap_remove(0) } else { Self::Choice(parts) }
    }

    /// `self?`
    #[must_use]
    pub fn optional(self) -> Self {
        Self::Optional(Box::new(self))
    }

    /// `self*`
    #[must_use]
    pub fn star(self) -> Self {
        Self::Star(Box::new(self))
    }

    /// `self+`
    #[must_use]
    pub fn plus(self) -> Self {
        Self::Plus(Box::new(self))
    }

    /// `self (separator self)*`
    #[must_use]
    pub fn separated_by(self, separator: Self) -> Self
    where
        T: Clone,
    {
        Self::sequence([self.clone(), Self::sequence([separator, self]).star()])
    }

    /// The expressions that this one is made of.
    pub fn parts(&self) -> &[Self] {
        match self {
            Self::Item(_) => &[],
            Self::Sequence(parts) | Self::Choice(parts) => parts,
            Self::Optional(part) | Self::Star(part) | Self::Plus(part) => std::slice::from_ref(part),
        }
    }

    /// The same expression made of other parts.
    pub(crate) fn with_parts(&self, parts: impl Iterator<Item = Self>) -> Self
    where
        T: Clone,
    {
        match self {
            Self::Item(_) => self.clone(),
            Self::Sequence(_) => Self::sequence(parts),
            Self::Choice(_) => Self::choice(parts),
            Self::Optional(_) => Self::sequence(parts).optional(),
            Self::Star(_) => Self::sequence(parts).star(),
            Self::Plus(_) => Self::sequence(parts).plus(),
        }
    }

    pub(super) fn into_factors(self) -> Vec<Self> {
        match self {
            Self::Sequence(parts) => parts.into_iter().flat_map(Self::into_factors).collect(),
            Self::Choice(mut parts) if parts.len() == 1 => parts.swap_remove(0).into_factors(),
            _ => vec![self],
        }
    }

    pub(super) fn into_alternatives(self) -> Vec<Self> {
        match self {
            Self::Choice(parts) => parts.into_iter().flat_map(Self::into_alternatives).collect(),
            Self::Sequence(mut parts) if parts.len() == 1 => parts.swap_remove(0).into_alternatives(),
            _ => vec![self],
        }
    }
}

/// How the bodies of a nonterminal are to be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Form {
    /// Plain rules, from which printing recovers lists and options.
    Plain,
    /// The alternatives of an expression.
    Defined,
    /// The alternatives of a choice within an expression.
    Group,
    /// `"" | operand`
    Optional,
    /// `"" | itself operand`
    Star,
    /// `operand | itself operand`
    Plus,
}

impl Form {
    pub(super) fn is_helper(self) -> bool {
        !matches!(self, Self::Plain | Self::Defined)
    }

    pub(super) fn is_list(self) -> bool {
        matches!(self, Self::Star | Self::Plus)
    }
}

impl<T: Symbol> Grammar<T> {
    /// Replaces the rules of `head` with an expression, which is printed and saved as it is given.
    ///
    /// [`bodies`](Self::bodies) stay plain: one for each alternative, with a new [helper](Self::is_helper) for each
    /// list, option and group. A part that is nested over 32 deep becomes a rule of its own.
    ///
    /// ```
    /// use cfglearn::{Grammar, grammar::Expression};
    ///
    /// let mut grammar = Grammar::new("list");
    /// let [open, comma, close] = ['[', ',', ']'].map(Expression::terminal);
    /// let items = Expression::from(grammar.start()).separated_by(comma);
    /// grammar.define(grammar.start(), Expression::sequence([open, items.optional(), close]));
    /// assert_eq!(grammar.to_string(), r#"list ::= "[" (list ("," list)*)? "]""#);
    /// ```
    pub fn define(&mut self, head: NonterminalId, expression: Expression<T>) {
        self.make_mentions_plain(&expression);
        self.with_helpers(head).into_iter().for_each(|old| self.nonterminals[old.index()].clear());
        let mut definer = Definer { name: self.name(head).to_owned(), first: self.nonterminals.len(), grammar: self };
        let bodies = definer.bodies(expression, 0);
        let helpers = (definer.first as u32..self.nonterminals.len() as u32).map(NonterminalId);
        let nonterminal = &mut self.nonterminals[head.index()];
        (nonterminal.bodies, nonterminal.form) = (bodies, Form::Defined);
        helpers.chain([head]).for_each(|id| self.make_tokens(id));
    }

    /// The rules of a nonterminal as one expression, with its helpers written out.
    pub fn expression(&self, id: NonterminalId) -> Expression<T> {
        let sequence = |body: &[Item<T>]| {
            Expression::sequence(body.iter().map(|item| match *item {
                Item::Nonterminal(id) if self.is_helper(id) => self.expression(id),
                _ => item.clone().into(),
            }))
        };
        // Trimming leaves an operator only its empty body, if the operand derives nothing.
        match (self.form(id), self.bodies(id)) {
            (Form::Optional, [_, operand]) => sequence(operand).optional(),
            (Form::Star, [_, longer]) => sequence(&longer[1..]).star(),
            (Form::Plus, [operand, _]) => sequence(operand).plus(),
            (_, bodies) => Expression::choice(bodies.iter().map(|body| sequence(body))),
        }
    }

    /// Whether the nonterminal stands for a list, an option or a group. Trees, printing and reports hide those.
    pub fn is_helper(&self, id: NonterminalId) -> bool {
        self.form(id).is_helper()
    }

    /// The nonterminals that are no helpers.
    pub(crate) fn named(&self) -> impl Iterator<Item = NonterminalId> {
        self.nonterminals().filter(|&id| !self.is_helper(id))
    }

    /// The nonterminal and its helpers, in the order in which they begin in its expression.
    pub(super) fn with_helpers(&self, id: NonterminalId) -> Vec<NonterminalId> {
        let bodies = self.bodies(id).iter().take(if self.form(id) == Form::Plus { 1 } else { usize::MAX });
        let helpers = bodies.flatten().filter_map(|item| match *item {
            Item::Nonterminal(other) if other != id && self.is_helper(other) => Some(other),
            _ => None,
        });
        [id].into_iter().chain(helpers.flat_map(|helper| self.with_helpers(helper))).collect()
    }

    /// A helper has one use. One that gets another, or a further rule, becomes a plain nonterminal.
    pub(super) fn make_plain(&mut self, item: &Item<T>) {
        if let Item::Nonterminal(id) = *item
            && self.nonterminals.get(id.index()).is_some_and(|nonterminal| nonterminal.form.is_helper())
        {
            self.with_helpers(id).into_iter().for_each(|member| self.nonterminals[member.index()].form = Form::Plain);
        }
    }

    fn make_mentions_plain(&mut self, expression: &Expression<T>) {
        match expression {
            Expression::Item(item) => self.make_plain(item),
            _ => expression.parts().iter().for_each(|part| self.make_mentions_plain(part)),
        }
    }

    pub(super) fn form(&self, id: NonterminalId) -> Form {
        self.nonterminals[id.index()].form
    }
}

struct Definer<'g, T> {
    grammar: &'g mut Grammar<T>,
    name: String,
    /// The index of the first helper.
    first: usize,
}

impl<T: Symbol> Definer<'_, T> {
    fn bodies(&mut self, expression: Expression<T>, depth: usize) -> Vec<Vec<Item<T>>> {
        expression.into_alternatives().into_iter().map(|alternative| self.body(alternative, depth)).collect()
    }

    fn body(&mut self, expression: Expression<T>, depth: usize) -> Vec<Item<T>> {
        expression.into_factors().into_iter().map(|factor| self.item(factor, depth)).collect()
    }

    fn item(&mut self, expression: Expression<T>, depth: usize) -> Item<T> {
        if let Expression::Item(item) = expression {
            return item;
        }
        let number = self.grammar.nonterminals.len() - self.first + 1;
        let id = self.grammar.add_nonterminal(format!("{}_{number}", self.name));
        let longer = |operand: &[Item<T>]| [&[Item::Nonterminal(id)], operand].concat();
        let (form, bodies) = match expression {
            _ if depth == DEEPEST => (Form::Defined, self.bodies(expression, 0)),
            Expression::Optional(operand) => (Form::Optional, vec![Vec::new(), self.body(*operand, depth + 1)]),
            Expression::Star(operand) => (Form::Star, vec![Vec::new(), longer(&self.body(*operand, depth + 1))]),
            Expression::Plus(operand) => {
                let operand = self.body(*operand, depth + 1);
                (Form::Plus, vec![operand.clone(), longer(&operand)])
            }
            _ => (Form::Group, self.bodies(expression, depth + 1)),
        };
        let helper = &mut self.grammar.nonterminals[id.index()];
        (helper.form, helper.bodies) = (form, bodies);
        Item::Nonterminal(id)
    }
}
