//! Lays a grammar out as BNF text.

use std::fmt;

use super::ebnf::{Ebnf, Expression};
use super::{Grammar, spelling};
use crate::Symbol;

const LINE_WIDTH: usize = 100;
/// Longer names do not push the other definitions to the right.
const WIDEST_ALIGNED_NAME: usize = 20;

/// Prints BNF with `*`, `+`, `?`, groups and classes, recovered from the plain rules.
///
/// For characters, and for tokens that are strings other than the empty one, the text reads back to the same language.
///
/// ```
/// let grammar = cfglearn::Grammar::from_bnf(r#"list ::= item | list "," item  item ::= "a" | "b" | "c""#)?;
/// assert_eq!(grammar.to_string(), "list ::= item (\",\" item)*\nitem ::= [a-c]");
/// # Ok::<(), cfglearn::grammar::BnfError>(())
/// ```
impl<T: Symbol> fmt::Display for Grammar<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&layout(&self.ebnf()))
    }
}

fn layout(ebnf: &Ebnf) -> String {
    let names: Vec<String> = ebnf.names.iter().map(|name| spelling::name(name)).collect();
    let widths = ebnf.definitions.iter().map(|(id, _)| width(&names[id.index()]));
    let name_width = widths.filter(|&width| width <= WIDEST_ALIGNED_NAME).max().unwrap_or(0);
    let define = |(id, expression): &(super::NonterminalId, Expression)| {
        let mut page = Page { names: &names, text: String::new(), column: 0, wraps: true };
        page.write(&format!("{:name_width$} ::= ", names[id.index()]));
        match expression {
            Expression::Optional(inner) if matches!(&**inner, Expression::Choice(parts) if !parts.is_empty()) => {
                page.choice(&[&[Expression::Sequence(Vec::new())], alternatives(inner)].concat());
            }
            _ => page.choice(alternatives(expression)),
        }
        page.text
    };
    ebnf.definitions.iter().map(define).collect::<Vec<_>>().join("\n")
}

fn width(text: &str) -> usize {
    text.chars().count()
}

fn alternatives(expression: &Expression) -> &[Expression] {
    match expression {
        Expression::Choice(parts) if !parts.is_empty() => parts,
        _ => std::slice::from_ref(expression),
    }
}

struct Page<'a> {
    names: &'a [String],
    text: String,
    column: usize,
    wraps: bool,
}

impl<'a> Page<'a> {
    fn write(&mut self, text: &str) {
        self.text.push_str(text);
        self.column += width(text);
    }

    /// Goes to this column of a new line, or else writes a space.
    fn separate(&mut self, breaks: bool, indent: usize) {
        if breaks {
            self.text.push('\n');
            self.column = 0;
        }
        self.write(&" ".repeat(if breaks { indent } else { 1 }));
    }

    /// Whether what `write` writes, and this many more characters, would pass the end of the line.
    fn overflows(&self, more: usize, write: impl FnOnce(&mut Page<'a>)) -> bool {
        self.wraps && {
            let mut line = Page { names: self.names, text: String::new(), column: self.column + more, wraps: false };
            write(&mut line);
            line.column > LINE_WIDTH
        }
    }

    /// Alternatives that do not fit on one line get one each, unless they are all single words.
    fn choice(&mut self, parts: &[Expression]) {
        let indent = self.column.saturating_sub(2);
        let is_word = |part: &Expression| matches!(part, Expression::Terminal(_) | Expression::Nonterminal(_));
        let one_a_line = !parts.iter().all(is_word) && self.overflows(0, |line| line.choice(parts));
        for (index, part) in parts.iter().enumerate() {
            if index > 0 {
                self.separate(one_a_line || self.overflows(3, |line| line.sequence(part)), indent);
                self.write("| ");
            }
            self.sequence(part);
        }
    }

    fn sequence(&mut self, expression: &Expression) {
        let indent = self.column + 2;
        match expression {
            Expression::Sequence(parts) if !parts.is_empty() => {
                for (index, part) in parts.iter().enumerate() {
                    if index > 0 {
                        self.separate(self.column > indent + 8 && self.overflows(1, |line| line.factor(part)), indent);
                    }
                    self.factor(part);
                }
            }
            _ => self.factor(expression),
        }
    }

    fn factor(&mut self, expression: &Expression) {
        let (inner, operator) = match expression {
            Expression::Terminal(text) => return self.write(text),
            Expression::Nonterminal(id) => return self.write(&self.names[id.index()]),
            Expression::Sequence(parts) if parts.is_empty() => return self.write("\"\""),
            Expression::Choice(parts) if parts.is_empty() => return self.write("[]"),
            Expression::Sequence(_) | Expression::Choice(_) => {
                self.write("(");
                self.choice(alternatives(expression));
                return self.write(")");
            }
            Expression::Optional(inner) => (inner, "?"),
            Expression::Star(inner) => (inner, "*"),
            Expression::Plus(inner) => (inner, "+"),
        };
        self.factor(inner);
        self.write(operator);
    }
}
