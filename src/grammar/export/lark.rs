//! Lark over tokens: a grammar for its own lexer, or a Python module that brings ours along.

use super::ebnf::Syntax;
use super::regex::regex;
use super::runtime;
use super::spelling::Escapes;
use super::tokens::Tokenized;
use super::{Export, ExportError};
use crate::grammar::{Class, Item};
use crate::lexer::Pattern;
use crate::lexer::regular::{Cells, Dfa};

const MODULE: &str = include_str!("templates/lark.py");

/// The lexer must have no state. Lark takes the first terminal that matches, so each says where another would win.
pub(super) fn grammar(tokenized: &Tokenized) -> Result<Export, ExportError> {
    let (contest, mut text, mut literals) = (tokenized.table.contest()?, String::from("\n"), Vec::new());
    literals.resize(tokenized.table.entries.len(), None);
    let written = |language: &Dfa| tokenized.pattern(language).map(|pattern| regex(&pattern));
    for index in tokenized.needed() {
        let (entry, name, mut guards) = (&tokenized.table.entries[index], tokenized.entry_name(index), String::new());
        for (rival, longer) in contest.rivals(index)? {
            let unless = if longer.is_empty() { String::new() } else { format!("(?!{})", written(&longer)?) };
            guards += &format!("(?!{}{unless})", written(&rival)?);
        }
        match tokenized.pattern(&entry.language)? {
            Pattern::Text(own) if guards.is_empty() && !entry.is_trivia() => {
                literals[index] = Some(Escapes::Python.literal(&own))
            }
            pattern => text += &format!("{name}: /{guards}{}/\n", regex(&pattern)),
        }
        text.extend(entry.is_trivia().then(|| format!("%ignore {name}\n")));
    }
    text.extend(tokenized.lexer.skips_byte_order_mark.then_some("%ignore /(?<![\\s\\S])\\uFEFF/\n"));
    let literal = |symbol| literals[Tokenized::entry(symbol)?].clone();
    Ok(tokenized.export(
        rules(tokenized, |symbol| literal(symbol).unwrap_or_else(|| tokenized.name(symbol).to_owned())) + &text,
    ))
}

pub(super) fn module(tokenized: &Tokenized) -> Result<Export, ExportError> {
    let mut grammar = rules(tokenized, |symbol| tokenized.name(symbol).to_owned());
    let used = Class::from_iter(tokenized.grammar.classes());
    grammar.extend(used.iter().map(|symbol| format!("%declare {}\n", tokenized.name(symbol))));
    let mut terminals = String::new();
    for (index, entry) in tokenized.table.entries.iter().enumerate() {
        let regex = Escapes::Python.literal(&regex(&tokenized.pattern(&entry.language)?));
        terminals += &format!("    (\"{}\", {regex}),\n", tokenized.entry_name(index));
    }
    let tables = runtime::tables(tokenized, ['[', ']']).map(|(name, _, value)| format!("{name} = {value}\n")).concat();
    let parser = if tokenized.is_deterministic { "lalr" } else { "earley" };
    let data =
        format!("PARSER = \"{parser}\"\nGRAMMAR = \"\"\"\n{grammar}\"\"\"\nTERMINALS = [\n{terminals}]\n{tables}");
    Ok(tokenized.export(MODULE.replacen("# TABLES\n", &data, 1)))
}

fn rules(tokenized: &Tokenized, terminal: impl Fn(char) -> String) -> String {
    let rules = tokenized.rules();
    let (mut names, is_wrapped) = rules.names(&["start"]);
    names
        .iter_mut()
        .zip(&rules.is_hidden)
        .filter(|(_, is_hidden)| **is_hidden)
        .for_each(|(name, _)| name.insert(0, '_'));
    // Tokens that no rule tells apart share a rule. No token has two, so an LR parser never has to choose.
    let cells = Cells::of(&rules.grammar.classes());
    let members = |cell: usize| Vec::from_iter(cells.class(cell).iter().map(&terminal));
    let cell =
        |cell: usize| if cells.class(cell).len() == 1 { members(cell).concat() } else { format!("_tokens__{cell}") };
    let item = |item: &Item<char>| match item {
        Item::Nonterminal(id) => names[id.index()].clone(),
        _ => match &Vec::from_iter(cells.within(&item.class().unwrap_or_default()).into_iter().map(cell))[..] {
            [only] => only.clone(),
            several => format!("({})", several.join(" | ")),
        },
    };
    let items = |items: &[Item<char>]| items.iter().map(item).collect();
    let syntax = Syntax { items: &items, empty: "", line_break: "\n    | ", nullable: rules.grammar.nullable() };
    let mut text = if is_wrapped { format!("start: {}\n", names[0]) } else { String::new() };
    for (id, expression) in &rules.definitions {
        text += &format!("{}: {}\n", names[id.index()], syntax.write(expression));
    }
    let used = cells.within(&Class::from_iter(rules.grammar.classes()));
    for own in used.into_iter().filter(|&own| cells.class(own).len() > 1) {
        text += &format!("{}: {}\n", cell(own), members(own).join(" | "));
    }
    text
}
