//! Patterns as regular expressions, in the syntax that Python and Rust share, and as ANTLR's lexer rules.

use super::spelling::Escapes;
use crate::lexer::Pattern;

struct Dialect {
    escapes: Escapes,
    text: fn(&str) -> String,
    /// What opens a group, and what stands between the parts of a sequence and of a choice.
    marks: [&'static str; 3],
}

pub(super) fn regex(pattern: &Pattern) -> String {
    let text = |text: &str| {
        let mut regex = String::new();
        for character in text.chars() {
            regex.extend("\\.+*?()|[]{}^$/\"'".contains(character).then_some('\\'));
            Escapes::Python.push(&mut regex, character);
        }
        regex
    };
    Dialect { escapes: Escapes::Python, text, marks: ["(?:", "", "|"] }.part(pattern)
}

pub(super) fn lexer_rule(pattern: &Pattern) -> String {
    Dialect { escapes: Escapes::Antlr, text: |text| Escapes::Antlr.literal(text), marks: ["(", " ", " | "] }
        .part(pattern)
}

impl Dialect {
    /// The pattern as it can stand in a sequence.
    fn part(&self, pattern: &Pattern) -> String {
        let [open, then, or] = self.marks;
        let parts = || Vec::from_iter(pattern.parts().iter().map(|part| self.part(part)));
        match pattern {
            Pattern::Text(text) => (self.text)(text),
            Pattern::Set(class) => self.escapes.short_class(class),
            Pattern::Sequence(_) | Pattern::Named(..) => parts().join(then),
            Pattern::Choice(_) => format!("{open}{})", parts().join(or)),
            Pattern::Optional(part) => match &**part {
                Pattern::Repeat(inner) => self.operand(inner) + "*",
                _ => self.operand(part) + "?",
            },
            Pattern::Repeat(part) => self.operand(part) + "+",
        }
    }

    fn operand(&self, pattern: &Pattern) -> String {
        match pattern {
            Pattern::Named(_, part) => self.operand(part),
            Pattern::Set(_) | Pattern::Choice(_) => self.part(pattern),
            Pattern::Text(text) if text.chars().count() == 1 => self.part(pattern),
            _ => format!("{}{})", self.marks[0], self.part(pattern)),
        }
    }
}
