//! Nautilus and The Fuzzing Book: JSON in which each body is one string, and there are no classes.

use super::spelling::{Escapes, Piece, names, pieces};
use super::{ExportError, MOST_RULES};
use crate::grammar::{Grammar, Item};

pub(super) fn nautilus(grammar: Grammar<char>) -> Result<String, ExportError> {
    let template = Template {
        reserved: &["root", "start"],
        name: str::to_ascii_uppercase,
        reference: |name| format!("{{{name}}}"),
        text: |text| text.replace('{', "\\{").replace('}', "\\}"),
        lone: '\\',
    };
    let rules = template.rules(grammar)?;
    let pairs = rules.iter().flat_map(|(name, bodies)| bodies.iter().map(move |body| format!("[\"{name}\",{body}]")));
    Ok(format!("[\n{}\n]\n", pairs.collect::<Vec<_>>().join(",\n")))
}

pub(super) fn fuzzing_book(grammar: Grammar<char>) -> Result<String, ExportError> {
    let template = Template {
        reserved: &["start"],
        name: |name| format!("<{name}>"),
        reference: str::to_owned,
        text: str::to_owned,
        lone: '<',
    };
    // Its parsers take no other start rule.
    let rules = template.rules(grammar.arranged().with_single_start())?;
    let entries = rules.iter().map(|(name, bodies)| format!("\"{name}\": [{}]", bodies.join(", ")));
    Ok(format!("{{\n{}\n}}\n", entries.collect::<Vec<_>>().join(",\n")))
}

struct Template {
    /// The start symbol's name, and then the keywords.
    reserved: &'static [&'static str],
    name: fn(&str) -> String,
    reference: fn(&str) -> String,
    text: fn(&str) -> String,
    /// The character that has no escape, and is safe only as a whole body.
    lone: char,
}

impl Template {
    /// Each nonterminal's name, and its bodies as JSON strings.
    fn rules(&self, grammar: Grammar<char>) -> Result<Vec<(String, Vec<String>)>, ExportError> {
        const LARGEST_CLASS: usize = 256;
        let grammar = grammar.with_classes_apart(LARGEST_CLASS, Some(self.lone)).arranged();
        let spelled = |body: &[Item<char>]| if let [Item::Class(class)] = body { class.len() } else { 1 };
        if grammar.rules().map(|(_, body)| spelled(body)).sum::<usize>() > MOST_RULES {
            return Err(ExportError::TooLarge { limit: MOST_RULES });
        }
        let names: Vec<_> = names(&grammar, self.reserved).iter().map(|name| (self.name)(name)).collect();
        let bodies = |head| {
            let strings = grammar.bodies(head).iter().flat_map(|body| self.strings(body, &names));
            strings.map(|string| Escapes::Json.literal(&string)).collect()
        };
        Ok(grammar.nonterminals().map(|head| (names[head.index()].clone(), bodies(head))).collect())
    }

    /// One string for the body, or one for each character if it is a class.
    fn strings(&self, body: &[Item<char>], names: &[String]) -> Vec<String> {
        let mut string = String::new();
        for piece in pieces(body) {
            string += &match piece {
                Piece::Nonterminal(id) => (self.reference)(&names[id.index()]),
                Piece::Text(text) => (self.text)(&text),
                Piece::Class(class) => {
                    return class.scalar_ranges().flatten().map(|member| (self.text)(&member.to_string())).collect();
                }
            };
        }
        vec![string]
    }
}
