//! Format 2: rules with lists and options, a lexer, counts and examples.

use hashbrown::HashMap;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::lexer::StoredLexer;
use super::{FileError, Ordered, lines, named_grammar, object};
use crate::grammar::expression::Form;
use crate::grammar::lexed::source::{Leaf, Source};
use crate::grammar::lexed::{self, label};
use crate::grammar::{Class, Expression, Grammar, Item, NonterminalId};
use crate::lexer::Definition;

#[derive(Deserialize)]
struct Contents {
    start: String,
    rules: Ordered<Rule>,
    lexer: Option<StoredLexer>,
    #[serde(default)]
    counts: HashMapOf<Vec<u64>>,
    #[serde(default)]
    examples: HashMapOf<String>,
}

type HashMapOf<V> = std::collections::HashMap<String, V>;

#[derive(Deserialize)]
#[serde(untagged, expecting = "a rule is a list of alternatives, and each a list of names, texts and operators")]
enum Rule {
    Plain(Vec<Symbols>),
    Defined { choice: Vec<Symbols> },
}

/// A sequence.
pub(super) type Symbols = Vec<Symbol>;

#[derive(Clone, PartialEq, Deserialize, Serialize)]
#[serde(untagged, expecting = "a symbol is a name, or has one key: text, chars, choice, optional, star or plus")]
pub(super) enum Symbol {
    Name(String),
    Keyed(Keyed),
}

#[derive(Clone, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Keyed {
    Text(String),
    Chars(Vec<(char, char)>),
    Choice(Vec<Symbols>),
    Optional(Symbols),
    Star(Symbols),
    Plus(Symbols),
}

/// `owner` is the name of the rule or token that has the symbols.
pub(super) fn source(symbols: &[Symbol], owner: &str) -> Result<Source<()>, FileError> {
    let leaf = |leaf| Source::terminal((leaf, ()));
    let part = |symbol: &Symbol| {
        Ok(match symbol {
            Symbol::Name(name) => leaf(Leaf::Name(name.clone())),
            Symbol::Keyed(Keyed::Text(text)) => leaf(Leaf::Text(text.clone())),
            Symbol::Keyed(Keyed::Chars(ranges)) => leaf(Leaf::Class(super::class(ranges, owner)?)),
            Symbol::Keyed(Keyed::Choice(alternatives)) => choice(alternatives, owner)?,
            Symbol::Keyed(Keyed::Optional(operand)) => source(operand, owner)?.optional(),
            Symbol::Keyed(Keyed::Star(operand)) => source(operand, owner)?.star(),
            Symbol::Keyed(Keyed::Plus(operand)) => source(operand, owner)?.plus(),
        })
    };
    symbols.iter().map(part).collect::<Result<_, _>>().map(Source::Sequence)
}

fn choice(alternatives: &[Symbols], owner: &str) -> Result<Source<()>, FileError> {
    alternatives.iter().map(|symbols| source(symbols, owner)).collect::<Result<_, _>>().map(Source::Choice)
}

pub(super) fn read(text: &str) -> Result<Grammar<char>, FileError> {
    let Contents { start, rules: Ordered(rules), lexer, counts, examples } = super::parse(text)?;
    let (mut grammar, ids) = named_grammar(&start, rules.iter().map(|(name, _)| &**name))?;
    let (lexer, tokens) = lexer.map(StoredLexer::read).transpose()?.unzip();
    let tokens: HashMap<_, _> = tokens.unwrap_or_default();
    for (name, rule) in &rules {
        let mut resolve = |leaf: &Leaf, _: &()| match (leaf, &lexer) {
            (Leaf::Name(name), _) => match (ids.get(&**name), tokens.get(name).zip(lexer.as_ref())) {
                (Some(&id), None) => Ok(id.into()),
                (None, Some((&token, lexer))) if lexed::is_terminal(lexer, token) => Ok(Item::Token(token).into()),
                (Some(_), Some(_)) => Err(FileError::DuplicateRule(name.clone())),
                (None, Some(_)) => Err(FileError::BadLexer(format!("the rules use {name:?}, which is skipped"))),
                (None, None) => Err(FileError::UnknownRule(name.clone())),
            },
            (_, Some(_)) => Err(FileError::BadLexer(format!("the rule {name:?} has characters in place of tokens"))),
            (Leaf::Text(text), None) => Ok(Expression::sequence(text.chars().map(Expression::terminal))),
            (Leaf::Class(class), None) => Ok(Item::Class(class.clone()).into()),
        };
        let (Rule::Plain(alternatives) | Rule::Defined { choice: alternatives }) = rule;
        let (head, first_helper) = (ids[&**name], grammar.nonterminals.len());
        grammar.define(head, choice(alternatives, name)?.resolve(&mut resolve)?);
        if matches!(rule, Rule::Plain(_)) && grammar.nonterminals.len() == first_helper {
            grammar.nonterminals[head.index()].form = Form::Plain;
        }
        grammar.nonterminals[head.index()].example = examples.get(name).map(|example| example.chars().collect());
        let members = grammar.with_helpers(head);
        let wanted: usize = members.iter().map(|&id| grammar.bodies(id).len()).sum();
        let mut counts = counts.get(name).filter(|counts| counts.len() == wanted).into_iter().flatten().copied();
        for nonterminal in members.into_iter().map(NonterminalId::index) {
            let nonterminal = &mut grammar.nonterminals[nonterminal];
            nonterminal.counts = counts.by_ref().take(nonterminal.bodies.len()).collect();
        }
    }
    lexer.inspect(|lexer| grammar.set_whole_lexer(lexer));
    Ok(grammar)
}

/// The keys that follow `start`, apart from the evidence.
pub(super) fn write(grammar: &Grammar<char>, names: &[String]) -> Vec<Option<String>> {
    let writer = Writer { lexer: grammar.lexer().map(|lexer| &**lexer), names };
    let entries = |value: &dyn Fn(NonterminalId) -> Option<String>| {
        Vec::from_iter(grammar.named().filter_map(|id| Some((&*names[id.index()], value(id)?))))
    };
    let rule = |id| {
        let alternatives = grammar.expression(id).into_alternatives();
        let alternatives = lines(alternatives.iter().map(|own| json!(writer.symbols(own)).to_string()), 3);
        Some(if grammar.form(id) == Form::Plain {
            format!("[{alternatives}]")
        } else {
            format!("{{\"choice\": [{alternatives}]}}")
        })
    };
    let counts = |id| {
        // A helper that trimming has left with one body is not read back, so the numbers would not fit.
        let fits = |&member: &NonterminalId| member == id || grammar.bodies(member).len() > 1;
        let counts =
            grammar.with_helpers(id).into_iter().map(|member| grammar.counts(member).filter(|_| fits(&member)));
        Some(json!(counts.collect::<Option<Vec<_>>>()?.concat()).to_string())
    };
    let example = |id| Some(Value::String(grammar.example(id)?.iter().collect()).to_string());
    vec![
        object("rules", entries(&rule), 2),
        grammar.lexer().map(|lexer| super::lexer::write(lexer)),
        object("counts", entries(&counts), 2),
        object("examples", entries(&example), 2),
    ]
}

struct Writer<'g> {
    lexer: Option<&'g Definition>,
    names: &'g [String],
}

impl Writer<'_> {
    fn symbols(&self, expression: &Expression<char>) -> Symbols {
        let factors =
            if let Expression::Sequence(parts) = expression { parts } else { std::slice::from_ref(expression) };
        let character =
            |part: &_| if let Expression::Item(Item::Terminal(character)) = part { Some(*character) } else { None };
        let runs = factors.chunk_by(|left, right| character(left).and(character(right)).is_some());
        let symbol = |run: &[Expression<char>]| {
            Symbol::Keyed(match &run[0] {
                Expression::Item(Item::Nonterminal(id)) => return Symbol::Name(self.names[id.index()].clone()),
                Expression::Item(Item::Token(token)) => {
                    return Symbol::Name(self.lexer.map(|lexer| label(lexer, *token)).unwrap_or_default());
                }
                Expression::Item(Item::Terminal(_)) => Keyed::Text(run.iter().filter_map(character).collect()),
                Expression::Item(Item::Class(class)) => Keyed::Chars(Class::ranges(class).to_vec()),
                Expression::Sequence(_) => Keyed::Choice(vec![self.symbols(&run[0])]),
                Expression::Choice(parts) => Keyed::Choice(parts.iter().map(|part| self.symbols(part)).collect()),
                Expression::Optional(operand) => Keyed::Optional(self.symbols(operand)),
                Expression::Star(operand) => Keyed::Star(self.symbols(operand)),
                Expression::Plus(operand) => Keyed::Plus(self.symbols(operand)),
            })
        };
        runs.map(symbol).collect()
    }
}
