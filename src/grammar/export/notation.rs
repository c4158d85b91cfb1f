//! Lark over characters, and Fandango: BNF with different punctuation.

use super::rules::Body;
use super::spelling::{Escapes, Piece, byte_escape, choice, names, pieces, utf16_escape};
use crate::grammar::{Class, Grammar};

pub(super) fn lark(grammar: Grammar<char>) -> String {
    let notation = Notation {
        reserved: &["start"],
        name: str::to_owned,
        defines: ": ",
        line_break: "\n    | ",
        empty: "",
        text: |text| Escapes::Python.literal(text),
        // Lark undoes `\u` escapes before the regular expression sees them.
        class: |class| format!("/{}/", Escapes::Python.class(class, |special| format!("\\{special}"))),
    };
    notation.write(&grammar.arranged())
}

pub(super) fn fandango(grammar: Grammar<char>, bytes: bool) -> String {
    // Fandango lists a class anew for each character that it draws from it.
    const LARGEST_CLASS: usize = 1 << 16;
    let notation = Notation {
        reserved: &[
            "start",
            "all_with_type",
            "and",
            "as",
            "assert",
            "async",
            "await",
            "break",
            "case",
            "class",
            "continue",
            "def",
            "del",
            "elif",
            "else",
            "except",
            "exists",
            "finally",
            "for",
            "forall",
            "from",
            "global",
            "if",
            "import",
            "in",
            "include",
            "is",
            "lambda",
            "match",
            "maximizing",
            "minimizing",
            "nonlocal",
            "not",
            "or",
            "pass",
            "raise",
            "return",
            "setting",
            "try",
            "type",
            "where",
            "while",
            "with",
            "yield",
        ],
        name: |name| format!("<{name}>"),
        defines: " ::= ",
        line_break: " \\\n    | ",
        empty: "\"\"",
        text: |text| Escapes::Python.literal(text),
        class: |class| format!("r\"{}\"", Escapes::Python.class(class, utf16_escape)),
    };
    let notation = match bytes {
        true => Notation {
            empty: "b\"\"",
            text: |text| format!("b{}", Escapes::Bytes.literal(text)),
            class: |class| format!("rb\"{}\"", Escapes::Bytes.class(class, byte_escape)),
            ..notation
        },
        false => notation,
    };
    notation.write(&grammar.with_classes_apart(LARGEST_CLASS, None).arranged())
}

struct Notation {
    /// The start symbol's name, and then the keywords.
    reserved: &'static [&'static str],
    name: fn(&str) -> String,
    defines: &'static str,
    line_break: &'static str,
    empty: &'static str,
    text: fn(&str) -> String,
    class: fn(&Class<char>) -> String,
}

impl Notation {
    fn write(&self, grammar: &Grammar<char>) -> String {
        let names: Vec<_> = names(grammar, self.reserved).iter().map(|name| (self.name)(name)).collect();
        let piece = |piece: Piece| match piece {
            Piece::Nonterminal(id) => names[id.index()].clone(),
            Piece::Text(text) => (self.text)(&text),
            Piece::Class(class) => (self.class)(&class),
        };
        let mut text = String::new();
        for head in grammar.nonterminals() {
            let alternative = |body: &Body| match body[..] {
                [] => self.empty.to_owned(),
                _ => pieces(body).map(piece).collect::<Vec<_>>().join(" "),
            };
            let alternatives: Vec<_> = grammar.bodies(head).iter().map(alternative).collect();
            text.extend([&names[head.index()], self.defines, &choice(&alternatives, self.line_break), "\n"]);
        }
        text
    }
}
