//! A grammar that has no lexer, as one whose tokens are single characters, and back.

use hashbrown::HashMap;

use crate::Grammar;
use crate::grammar::{Class, Expression, Item, NonterminalId};
use crate::lexer::{Definition, Form, Kind, Lexer, Pattern, Role, Token};

/// The alphabet gets tokens too, since a place may need one member of a class.
pub(super) fn over_tokens(grammar: &Grammar<char>, alphabet: impl Iterator<Item = char>) -> (Grammar<Token>, Lexer) {
    let (mut definition, mut tokens) = (Definition::default(), HashMap::new());
    let mut token = |item: &Item<char>| {
        let kind = || match item {
            Item::Terminal(character) => Kind { role: Role::Soft, ..Kind::literal(*character) },
            Item::Class(class) => Kind::pattern("CHARACTER", Pattern::set(class)),
            _ => Kind::pattern("CHARACTER", Pattern::NOTHING),
        };
        Expression::terminal(*tokens.entry(item.clone()).or_insert_with(|| definition.add(kind())))
    };
    let rules = translated(grammar, &mut token);
    alphabet.for_each(|character| drop(token(&Item::Terminal(character))));
    (rules, Lexer::unchecked(definition))
}

/// Plain rules over the characters that their tokens stand for.
pub(in crate::text) fn over_characters(rules: &Grammar<Token>, lexer: &Lexer) -> Grammar<char> {
    translated(rules, &mut |item| {
        let kind = if let Item::Terminal(token) = item { lexer.kind(*token) } else { None };
        match kind.map(|kind| &kind.form) {
            Some(Form::Literal(text) | Form::Whole(text)) => {
                Expression::sequence(text.chars().map(Expression::terminal))
            }
            Some(Form::Pattern(Pattern::Text(text))) => Expression::sequence(text.chars().map(Expression::terminal)),
            Some(Form::Pattern(Pattern::Set(class))) => Item::Class(class.clone()).into(),
            _ => Item::Class(Class::default()).into(),
        }
    })
    .plain()
}

fn translated<T: crate::Symbol, U: crate::Symbol>(
    grammar: &Grammar<T>,
    terminal: &mut dyn FnMut(&Item<T>) -> Expression<U>,
) -> Grammar<U> {
    let mut new = Grammar::new(grammar.name(grammar.start()));
    let mut ids = HashMap::from([(grammar.start(), new.start())]);
    ids.extend(grammar.named().skip(1).map(|id| (id, new.add_nonterminal(grammar.name(id)))));
    grammar.named().for_each(|id| new.define(ids[&id], term(&grammar.expression(id), &ids, terminal)));
    new
}

fn term<T, U>(
    old: &Expression<T>,
    ids: &HashMap<NonterminalId, NonterminalId>,
    terminal: &mut dyn FnMut(&Item<T>) -> Expression<U>,
) -> Expression<U> {
    let parts = Vec::from_iter(old.parts().iter().map(|part| term(part, ids, terminal)));
    match old {
        Expression::Item(Item::Nonterminal(id)) => ids[id].into(),
        Expression::Item(item) => terminal(item),
        Expression::Sequence(_) => Expression::sequence(parts),
        Expression::Choice(_) => Expression::choice(parts),
        Expression::Optional(_) => Expression::sequence(parts).optional(),
        Expression::Star(_) => Expression::sequence(parts).star(),
        Expression::Plus(_) => Expression::sequence(parts).plus(),
    }
}
