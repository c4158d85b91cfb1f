//! The `grammar.json` of tree-sitter. Its lexer takes the tokens that the parser can use, which stands in for modes.

use super::regex::regex;
use super::rules::nonterminal;
use super::spelling::{Escapes, names};
use super::tokens::{Tokenized, symbol};
use super::{Export, ExportError, Options};
use crate::grammar::{Class, Grammar, Item, NonterminalId};
use crate::lexer::{Pattern, Role, Token};

pub(super) fn write(mut tokenized: Tokenized) -> Result<Export, ExportError> {
    if !tokenized.lexer.indentation.modes.is_empty() {
        return Err(ExportError::Unsupported("tree-sitter reads indentation only with a scanner written in C"));
    }
    let [touch, newline] = [Token::TOUCH, Token::NEWLINE].map(|marker| Item::Terminal(symbol(marker.index())));
    // Entries with the same texts are one token, since there are no modes to tell them apart.
    let entries = &tokenized.table.entries;
    let first_alike = |own: char| {
        let first = Tokenized::entry(own).and_then(|own| {
            entries.iter().position(|other| other.language == entries[own].language && !other.is_trivia())
        });
        first.map_or(own, Tokenized::entry_symbol)
    };
    let mut merged = tokenized.grammar.plain().map_items(|item| match item.class() {
        Some(class) => Class::from_iter(class.iter().map(first_alike)).into_item(),
        None => item.clone(),
    });
    merged.nonterminals.iter_mut().flat_map(|own| &mut own.bodies).for_each(|body| body.retain(|item| *item != touch));
    tokenized.grammar = merged;
    let tokenized = tokenized.with(Options { deterministic: true, ..Options::default() })?;
    let grammar = &tokenized.grammar;

    let mut names = names(grammar, &["source"]);
    grammar.nonterminals().filter(|&id| grammar.is_state(id)).for_each(|id| names[id.index()].insert(0, '_'));
    let has_newline = |item: &Item<char>| {
        item.class().zip(newline.class()).is_some_and(|(own, marker)| !own.within(marker).is_empty())
    };
    // Only the start symbol may derive the empty word, so a state that does is optional wherever it is used.
    let nullable = grammar.nullable();
    let ends_line = |body: &Vec<Item<char>>| matches!(&body[..], [first, Item::Nonterminal(rest)] if has_newline(first) && nullable[rest.index()]);
    let may_end = |id: NonterminalId| {
        let bundles =
            grammar.bodies(id).iter().filter_map(|body| nonterminal(body.first().filter(|_| body.len() == 1)?));
        let mut bodies = bundles.chain([id]).flat_map(|own| grammar.bodies(own));
        nullable[id.index()] || tokenized.lexer.ends_last_line && bodies.any(ends_line)
    };
    let item = |item: &Item<char>| match *item {
        Item::Nonterminal(id) => {
            let own = has_text(grammar, id).then(|| reference(&names[id.index()]));
            node("CHOICE", own.into_iter().chain(may_end(id).then(|| r#"{"type":"BLANK"}"#.to_owned())))
        }
        _ => node("CHOICE", item.class().unwrap_or_default().iter().map(|own| reference(tokenized.name(own)))),
    };
    let mut rules = Vec::new();
    for id in grammar.nonterminals().filter(|&id| has_text(grammar, id)) {
        let bodies = grammar.bodies(id).iter().filter(|body| !body.is_empty());
        let body = |body: &Vec<Item<char>>| match body[..] {
            [Item::Nonterminal(bundle)] if id != grammar.start() => reference(&names[bundle.index()]),
            _ => node("SEQ", body.iter().map(item)),
        };
        rules.push((&*names[id.index()], node("CHOICE", bodies.map(body))));
    }

    let (mut extras, mut line_breaks) = (Vec::new(), Vec::new());
    for index in tokenized.needed() {
        let (entry, name) = (&tokenized.table.entries[index], tokenized.entry_name(index));
        let own = token(&tokenized.written(index)?);
        if entry.role == Role::Trivia {
            line_breaks.push(tokenized.pattern(&entry.language.holding('\n', &tokenized.table.regular.cells)?)?);
        }
        // White space needs no node.
        let is_blank = |text: String| text.trim().is_empty();
        if entry.is_trivia() && tokenized.written(index)?.shortest().is_some_and(is_blank) {
            extras.push(own);
        } else {
            extras.extend(entry.is_trivia().then(|| reference(name)));
            rules.push((name, own));
        }
    }
    extras.extend(tokenized.lexer.skips_byte_order_mark.then(|| token(&"\u{FEFF}".into())));
    if grammar.rules().any(|(_, body)| body.iter().any(has_newline)) {
        let line_break =
            Some(Pattern::choice(line_breaks)).filter(|own| *own != Pattern::NOTHING).unwrap_or("\n".into());
        let content = format!(r#"{{"type":"PREC","value":1,"content":{}}}"#, token(&line_break));
        rules.push(("NEWLINE", format!(r#"{{"type":"TOKEN","content":{content}}}"#)));
    }
    let rules = Vec::from_iter(rules.iter().map(|(name, rule)| format!("\"{name}\":{rule}"))).join(",\n");
    let text = format!("{{\"name\":\"learned\",\n\"rules\":{{\n{rules}}},\n\"extras\":[{}]}}\n", extras.join(","));
    Ok(Export { is_loose: true, ..tokenized.export(text) })
}

fn has_text(grammar: &Grammar<char>, id: NonterminalId) -> bool {
    grammar.bodies(id).iter().any(|body| !body.is_empty())
}

fn reference(name: &str) -> String {
    format!(r#"{{"type":"SYMBOL","name":"{name}"}}"#)
}

fn token(pattern: &Pattern) -> String {
    let (kind, value) =
        if let Pattern::Text(text) = pattern { ("STRING", text.clone()) } else { ("PATTERN", regex(pattern)) };
    format!(r#"{{"type":"{kind}","value":{}}}"#, Escapes::Json.literal(&value))
}

/// A single member stands for itself.
fn node(kind: &str, members: impl Iterator<Item = String>) -> String {
    match &Vec::from_iter(members)[..] {
        [only] => only.clone(),
        members => format!(r#"{{"type":"{kind}","members":[{}]}}"#, members.join(",")),
    }
}
