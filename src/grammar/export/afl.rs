//! AFL++'s Grammar-Mutator: JSON in which each body is a list of strings. It compiles them to C and to ANTLR.

use super::spelling::{Escapes, names};
use super::{ExportError, MOST_RULES};
use crate::grammar::{Class, Grammar, Item, Omission};

/// Its C code counts each character as one byte, and its ANTLR grammar has them raw.
fn writable() -> Class<char> {
    Class::from('\u{1}'..='\u{7f}')
}

/// Leaves out the words with other characters, and notes it if there are any.
pub(super) fn within_ascii(grammar: &Grammar<char>, omissions: &mut Vec<Omission>) -> Grammar<char> {
    let (writable, mut has_lost) = (writable(), false);
    let clipped = grammar.map_items(|item| {
        let kept = match item {
            Item::Terminal(character) if !writable.has(*character) => Item::Class(Class::default()),
            Item::Class(class) => Item::Class(class.within(&writable)),
            _ => item.clone(),
        };
        has_lost |= kept != *item;
        kept
    });
    omissions.extend(has_lost.then_some(Omission::BeyondAscii));
    clipped.trimmed()
}

/// Each character is a string of its own. A longer one would be a token to ANTLR, also where it is part of a name.
pub(super) fn write(grammar: Grammar<char>) -> Result<String, ExportError> {
    let grammar = grammar.with_classes_apart(256, None).arranged();
    if grammar.rules().map(|(_, body)| if let [Item::Class(class)] = body { class.len() } else { 1 }).sum::<usize>()
        > MOST_RULES
    {
        return Err(ExportError::TooLarge { limit: MOST_RULES });
    }
    let names = names(&grammar, &["start"]);
    let character = |character: char| Escapes::Json.literal(&character.to_string());
    let strings = |body: &Vec<Item<char>>| match &body[..] {
        [Item::Class(class)] => Vec::from_iter(class.iter().map(character)),
        _ => {
            let items = body.iter().filter_map(|item| match item {
                Item::Nonterminal(id) => Some(format!("\"<{}>\"", names[id.index()])),
                Item::Terminal(own) => Some(character(*own)),
                _ => None,
            });
            vec![Vec::from_iter(items).join(",")]
        }
    };
    let entries = grammar.nonterminals().map(|head| {
        let bodies = Vec::from_iter(grammar.bodies(head).iter().flat_map(strings));
        format!("\"<{}>\": [[{}]]", names[head.index()], bodies.join("], ["))
    });
    Ok(format!("{{\n{}\n}}\n", Vec::from_iter(entries).join(",\n")))
}
