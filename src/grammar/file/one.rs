//! Format 1: plain rules over characters.

use serde::Deserialize;
use serde_json::{Value, json};

use super::{FileError, Ordered, class, lines, named_grammar, object};
use crate::grammar::{Grammar, Item};

#[derive(Deserialize)]
struct Contents {
    start: String,
    rules: Ordered<Vec<Vec<StoredSymbol>>>,
}

#[derive(Deserialize)]
#[serde(expecting = "a symbol, such as {\"text\": \"a\"}")]
struct StoredSymbol {
    rule: Option<String>,
    text: Option<String>,
    chars: Option<Vec<(char, char)>>,
}

pub(super) fn read(text: &str) -> Result<Grammar<char>, FileError> {
    let Contents { start, rules: Ordered(rules) } = super::parse(text)?;
    let (mut grammar, ids) = named_grammar(&start, rules.iter().map(|(name, _)| &**name))?;
    let id = |name: &str| ids.get(name).copied().ok_or_else(|| FileError::UnknownRule(name.to_owned()));
    for (name, alternatives) in &rules {
        for symbols in alternatives {
            let mut body = Vec::new();
            for StoredSymbol { rule, text, chars } in symbols {
                match (rule, text, chars) {
                    (Some(rule), None, None) => body.push(Item::Nonterminal(id(rule)?)),
                    (None, Some(text), None) => body.extend(text.chars().map(Item::Terminal)),
                    (None, None, Some(ranges)) => body.push(Item::Class(class(ranges, name)?)),
                    _ => return Err(FileError::BadSymbol(name.clone())),
                }
            }
            grammar.add_rule(id(name)?, body);
        }
    }
    Ok(grammar)
}

/// The keys that follow `start`, apart from the evidence.
pub(super) fn write(grammar: &Grammar<char>, names: &[String]) -> Vec<Option<String>> {
    let rules = grammar.nonterminals().map(|id| {
        let alternatives = grammar.bodies(id).iter().map(|body| symbols(body, names).to_string());
        (&names[id.index()], format!("[{}]", lines(alternatives, 3)))
    });
    vec![object("rules", rules, 2)]
}

fn symbols(body: &[Item<char>], names: &[String]) -> Value {
    let character = |item: &Item<char>| if let Item::Terminal(character) = item { Some(*character) } else { None };
    let runs = body.chunk_by(|left, right| character(left).and(character(right)).is_some());
    runs.map(|run| match &run[0] {
        Item::Nonterminal(id) => json!({"rule": names[id.index()]}),
        Item::Class(class) => json!({"chars": class.ranges()}),
        Item::Terminal(_) | Item::Token(_) => json!({"text": String::from_iter(run.iter().filter_map(character))}),
    })
    .collect()
}
