//! Wraps definitions and declarations at the end of the line.

use crate::grammar::ebnf::Formula;

const LINE_WIDTH: usize = 100;
/// Longer names do not push the other definitions to the right.
const WIDEST_ALIGNED_NAME: usize = 20;
/// So many alternatives in a row that are single words share lines.
const SHORTEST_FILLED_ROW: usize = 5;

/// One text for each definition, with their signs lined up. `names` are those of the nonterminals, as they are spelled.
pub(super) fn definitions<'d>(
    definitions: impl Iterator<Item = (&'d str, &'d Formula)> + Clone,
    names: &[String],
) -> impl Iterator<Item = String> {
    let widths = definitions.clone().map(|(name, _)| width(name));
    let name_width = widths.filter(|&width| width <= WIDEST_ALIGNED_NAME).max().unwrap_or(0);
    definitions.map(move |(name, formula)| {
        let mut page = Page { names, text: String::new(), column: 0, wraps: true };
        page.write(&format!("{name:name_width$} ::= "));
        page.choice(alternatives(formula));
        page.text
    })
}

/// The words with spaces between them, and further lines indented.
pub(super) fn paragraph(words: impl IntoIterator<Item = String>) -> String {
    let mut page = Page { names: &[], text: String::new(), column: 0, wraps: true };
    for word in words {
        if page.column > 0 {
            page.separate(page.column + 1 + width(&word) > LINE_WIDTH, 4);
        }
        page.write(&word);
    }
    page.text
}

/// The formula on one line.
pub(super) fn line(formula: &Formula) -> String {
    let mut page = Page { names: &[], text: String::new(), column: 0, wraps: false };
    page.choice(alternatives(formula));
    page.text
}

fn width(text: &str) -> usize {
    text.chars().count()
}

fn alternatives(expression: &Formula) -> &[Formula] {
    match expression {
        Formula::Choice(parts) if !parts.is_empty() => parts,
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

    /// Alternatives that do not fit on one line get one each, but for long rows of single words.
    fn choice(&mut self, parts: &[Formula]) {
        let indent = self.column.saturating_sub(2);
        let is_word = |part: &Formula| matches!(part, Formula::Terminal(_) | Formula::Nonterminal(_));
        let is_long = !parts.iter().all(is_word) && self.overflows(0, |line| line.choice(parts));
        let rows = parts.chunk_by(|one, other| is_word(one) && is_word(other));
        let places = rows.flat_map(|row| (0..row.len()).map(|place| place == 0 || row.len() < SHORTEST_FILLED_ROW));
        for (index, (part, begins_line)) in parts.iter().zip(places).enumerate() {
            if index > 0 {
                self.separate(is_long && begins_line || self.overflows(3, |line| line.sequence(part)), indent);
                self.write("| ");
            }
            self.sequence(part);
        }
    }

    fn sequence(&mut self, expression: &Formula) {
        let indent = self.column + 2;
        match expression {
            Formula::Sequence(parts) if !parts.is_empty() => {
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

    fn factor(&mut self, expression: &Formula) {
        let (inner, operator) = match expression {
            Formula::Terminal(text) => return self.write(text),
            Formula::Nonterminal(id) => return self.write(&self.names[id.index()]),
            Formula::Sequence(parts) if parts.is_empty() => return self.write("\"\""),
            Formula::Choice(parts) if parts.is_empty() => return self.write("[]"),
            Formula::Sequence(_) | Formula::Choice(_) => {
                self.write("(");
                self.choice(alternatives(expression));
                return self.write(")");
            }
            Formula::Optional(inner) => (inner, "?"),
            Formula::Star(inner) => (inner, "*"),
            Formula::Plus(inner) => (inner, "+"),
        };
        self.factor(inner);
        self.write(operator);
    }
}
