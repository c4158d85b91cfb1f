//! ANTLR 4. It lexes before it parses, so without a lexer each character is one token.

use std::cell::RefCell;

use super::ebnf::{Rules, Syntax};
use super::regex::lexer_rule;
use super::spelling::{Escapes, utf16_escape};
use super::tokens::Tokenized;
use super::{Export, ExportError, runtime};
use crate::grammar::{Grammar, Item, Omission};
use crate::lexer::regular::Verdict;
use crate::symbol::Interner;

const HEADER: &str = "// Save as Learned.g4, and parse with the rule `start`.\ngrammar Learned;\n\n";
/// Without this token, the lexer would drop a foreign character and the parser would accept the rest.
const FOOTER: &str = "OTHER : . ;\n";
const MEMBERS: &str = include_str!("templates/lexer.java");

pub(super) fn over_characters(grammar: Grammar<char>) -> Result<String, ExportError> {
    let grammar = grammar.for_top_down()?.with_short_bodies().with_disjoint_classes();
    let tokens = RefCell::new(Interner::default());
    let mut text = HEADER.to_owned()
        + &rules(&Rules::with_loops(grammar, None), |item| match item.class().unwrap_or_default().into_item() {
            Item::Class(class) => format!("CHARS_{}", tokens.borrow_mut().intern(&class)),
            _ => Escapes::Antlr.literal(&String::from_iter(item.class().unwrap_or_default().iter())),
        });
    for (index, class) in tokens.borrow().values().iter().enumerate() {
        text += &format!("CHARS_{index} : {} ;\n", Escapes::Antlr.class(class, utf16_escape));
    }
    Ok(text + FOOTER)
}

pub(super) fn over_tokens(mut tokenized: Tokenized) -> Result<Export, ExportError> {
    // A token becomes a constant. The suffix keeps it clear of the macros and constants of every target language.
    let name =
        |symbol| format!("{}{}", tokenized.name(symbol), if Tokenized::entry(symbol).is_some() { "_" } else { "" });
    let mut text = HEADER.to_owned();
    if !tokenized.is_stateless {
        let declaration = |(name, dimensions, value): (&str, usize, String)| {
            let element = if value.contains('"') { "String" } else { "int" };
            format!("private static final {element}{} {name} = {value};\n", "[]".repeat(dimensions))
        };
        let mut tables = runtime::tables(&tokenized, ['{', '}']).map(declaration).concat();
        let first = if tokenized.table.entries.is_empty() {
            "OTHER".to_owned()
        } else {
            format!("{}_", tokenized.entry_name(0))
        };
        tables += &format!("private static final int FIRST_TYPE = {first};\n");
        text += "tokens { TOUCH, NEWLINE, INDENT, DEDENT }\n\n// The lexer has a state, so this grammar is for the Java target.\n";
        text += &format!("@lexer::members {{\n{}}}\n\n", MEMBERS.replacen("// TABLES\n", &tables, 1));
    }
    let parsed = Rules::top_down(tokenized.grammar.clone())?;
    text += &rules(&parsed, |item| match &Vec::from_iter(item.class().unwrap_or_default().iter().map(name))[..] {
        [only] => only.clone(),
        several => format!("({})", several.join(" | ")),
    });
    for (index, entry) in tokenized.table.entries.iter().enumerate() {
        let is_barred = !tokenized.is_stateless && tokenized.table.rows.iter().any(|row| row[index] == Verdict::Barred);
        let predicate = if is_barred { format!("{{mayCome({index})}}? ") } else { String::new() };
        let command = if tokenized.is_stateless && entry.is_trivia() { " -> skip" } else { "" };
        let rule = lexer_rule(&tokenized.written(index)?);
        text += &format!("{}_ : {predicate}{rule}{command} ;\n", tokenized.entry_name(index));
    }
    if tokenized.is_stateless && tokenized.lexer.skips_byte_order_mark {
        tokenized.omissions.insert(Omission::ByteOrderMark);
    }
    Ok(tokenized.export(text + FOOTER))
}

fn rules(rules: &Rules, terminal: impl Fn(&Item<char>) -> String) -> String {
    let (names, is_wrapped) = rules.names(&["start"]);
    let item = |item: &Item<char>| match item {
        // A rule becomes a method. The suffix keeps it clear of the keywords and methods of every target language.
        Item::Nonterminal(id) => format!("{}_", names[id.index()]),
        _ => terminal(item),
    };
    let items = |items: &[Item<char>]| items.iter().map(item).collect();
    let syntax = Syntax { items: &items, empty: "", line_break: "\n    | ", nullable: rules.grammar.nullable() };
    let mut text = if is_wrapped { format!("start : {}_ EOF ;\n", names[0]) } else { String::new() };
    for (id, expression) in &rules.definitions {
        text += &match syntax.write(expression) {
            whole if *id == rules.grammar.start() && !is_wrapped => format!("start : ( {whole} ) EOF ;\n"),
            definition => format!("{} : {definition} ;\n", item(&Item::Nonterminal(*id))),
        };
    }
    text + "\n"
}
