//! GBNF, in the part of its syntax that llama.cpp, xgrammar and llguidance all read alike.

use super::ExportError;
use super::ebnf::{Rules, Syntax};
use super::spelling::{Piece, pieces};
use crate::grammar::{Class, Expression, Grammar, Item, NonterminalId};
use crate::lexer::Lexer;

/// `lexer` is the one that the rules were lowered with.
pub(super) fn write(
    grammar: Grammar<char>,
    lexer: Option<&Lexer>,
    has_bounded_gaps: bool,
) -> Result<String, ExportError> {
    let grammar = grammar.for_top_down()?;
    let rules = Rules::with_loops(
        if has_bounded_gaps { grammar.with_spaces_before_words().with_characters_joined() } else { grammar },
        lexer,
    );
    let (names, _) = rules.names(&["root", "start", "true", "false"]);
    let names = Vec::from_iter(names.iter().map(|name| name.replace('_', "-")));
    let piece = |piece| match piece {
        Piece::Nonterminal(id) => names[id.index()].clone(),
        Piece::Text(text) => format!("\"{}\"", escaped(text.chars().map(|own| (own, false)), "")),
        Piece::Class(own) => class(&own),
    };
    let items = |items: &[Item<char>]| pieces(items).map(piece).collect();
    let syntax = Syntax { items: &items, empty: "\"\"", line_break: " |\n    ", nullable: rules.grammar.nullable() };
    let line = |(id, expression): &(NonterminalId, _)| {
        format!("{} ::= {}\n", names[id.index()], syntax.write(&with_class_loops(expression)))
    };
    Ok(rules.definitions.iter().map(line).collect())
}

/// `([a-z] | x)*` as `[a-z]* (x [a-z]*)*`, which xgrammar follows a hundred times as fast.
fn with_class_loops(expression: &Expression<char>) -> Expression<char> {
    let whole = expression.with_parts(expression.parts().iter().map(with_class_loops));
    let Expression::Star(part) = &whole else { return whole };
    let Expression::Choice(parts) = &**part else { return whole };
    let Some(index) = parts.iter().position(|part| matches!(part, Expression::Item(Item::Class(_)))) else {
        return whole;
    };
    let mut others = parts.clone();
    let run = others.remove(index).star();
    Expression::sequence([run.clone(), Expression::sequence([Expression::choice(others), run]).star()])
}

fn class(class: &Class<char>) -> String {
    let others = class.complement();
    let (sign, listed) = if class.has(char::MAX) && !others.is_empty() { ("^", &others) } else { ("", class) };
    let ends = listed.scalar_ranges().flat_map(|range| {
        let (first, last) = range.into_inner();
        [(first, first != last)].into_iter().chain((first != last).then_some((last, false)))
    });
    format!("[{sign}{}]", escaped(ends, "[]^-&~\""))
}

/// Each character comes with whether a range begins at it.
fn escaped(characters: impl Iterator<Item = (char, bool)>, special: &str) -> String {
    let (mut text, mut is_after_code) = (String::new(), false);
    for (character, begins_range) in characters {
        let code = u32::from(character);
        // xgrammar reads a code for as long as there are digits, and llguidance drops the zeros before a long one.
        let is_plain = !(special.contains(character) || is_after_code && character.is_ascii_hexdigit());
        let spelled = match character {
            '"' | '\\' | '\t' | '\n' | '\r' if is_plain => character.escape_default().to_string(),
            ' '..='~' if is_plain => character.to_string(),
            ..='\u{FF}' => format!("\\x{code:02X}"),
            '\u{1000}'..='\u{FFFF}' => format!("\\u{code:04X}"),
            _ => character.to_string(),
        };
        is_after_code = spelled.starts_with("\\x") && !begins_range;
        text += &spelled;
        text.extend(begins_range.then_some('-'));
    }
    text
}
