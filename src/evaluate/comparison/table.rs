//! The rows of a comparison, and their forms as text.

use std::fmt;
use std::time::Duration;

use super::Row;
use crate::evaluate::printable::printable;
use crate::evaluate::score::rounded;

/// The rows of a [`Comparison`](super::Comparison). `Display` gives the table for a terminal.
///
/// There and in Markdown, "examples" and "queries" count until the hypothesis last changed, the size is that of the
/// simplified grammar, and the presentation and the seed are left out if all rows agree on them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Table {
    rows: Vec<Row>,
}

impl FromIterator<Row> for Table {
    fn from_iter<I: IntoIterator<Item = Row>>(rows: I) -> Self {
        Self { rows: rows.into_iter().collect() }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Text,
    Number,
    /// Shown only if it varies.
    Condition,
}

type Cell = fn(&Row) -> String;

const COLUMNS: [(&str, Kind, Cell); 15] = [
    ("language", Kind::Text, |row| row.language.clone()),
    ("presentation", Kind::Condition, |row| row.presentation.clone()),
    ("seed", Kind::Condition, |row| row.seed.to_string()),
    ("learner", Kind::Text, |row| row.learner.clone()),
    ("examples", Kind::Number, |row| row.last_change.examples.to_string()),
    ("queries", Kind::Number, |row| row.last_change.queries.to_string()),
    ("all queries", Kind::Number, |row| row.queries.to_string()),
    ("precision", Kind::Number, |row| rounded(row.last_change.precision, 2)),
    ("recall", Kind::Number, |row| rounded(row.last_change.recall, 2)),
    ("nonterminals", Kind::Number, |row| row.last_change.nonterminals.to_string()),
    ("rules", Kind::Number, |row| row.last_change.rules.to_string()),
    ("learner ms", Kind::Number, |row| milliseconds(row.learner_time)),
    ("oracle ms", Kind::Number, |row| milliseconds(row.oracle_time)),
    ("against the target", Kind::Text, Row::verdict),
    ("ending", Kind::Text, |row| row.ending.to_string()),
];

fn milliseconds(time: Duration) -> String {
    format!("{:.1}", time.as_secs_f64() * 1e3)
}

impl Table {
    /// One row for each run.
    pub fn rows(&self) -> &[Row] {
        &self.rows
    }

    /// The table in GitHub's Markdown.
    pub fn to_markdown(&self) -> String {
        let mut columns = self.columns(markdown_text);
        for (kind, cells) in &mut columns {
            let dashes = "-".repeat(cells[0].chars().count() - 1);
            cells.insert(1, dashes + if *kind == Kind::Number { ":" } else { "-" });
        }
        (0..self.rows.len() + 2).map(|index| format!("| {} |\n", line(&columns, index, " | "))).collect()
    }

    /// An array with an object for each [`Row`], curves included. Times are in seconds.
    #[cfg(feature = "json")]
    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(&self.rows).expect("rows have only string keys") + "\n"
    }

    /// A record for each [`Row`], without the curves. Text that a spreadsheet would take for a formula gets a `'`
    /// in front.
    #[cfg(feature = "report")]
    pub fn to_csv(&self) -> String {
        const FIELDS: [(&str, Cell); 20] = [
            ("language", |row| row.language.clone()),
            ("presentation", |row| row.presentation.clone()),
            ("seed", |row| row.seed.to_string()),
            ("learner", |row| row.learner.clone()),
            ("ending", |row| row.ending.to_string()),
            ("examples", |row| row.examples.to_string()),
            ("queries", |row| row.queries.to_string()),
            ("examples_to_last_change", |row| row.last_change.examples.to_string()),
            ("queries_to_last_change", |row| row.last_change.queries.to_string()),
            ("precision", |row| row.last_change.precision.to_string()),
            ("recall", |row| row.last_change.recall.to_string()),
            ("f1", |row| row.last_change.f1.to_string()),
            ("nonterminals", |row| row.last_change.nonterminals.to_string()),
            ("rules", |row| row.last_change.rules.to_string()),
            ("learner_rules", |row| row.last_change.learner_rules.to_string()),
            ("extra", |row| row.extra.clone().unwrap_or_default()),
            ("missing", |row| row.missing.clone().unwrap_or_default()),
            ("checked_length", |row| row.checked_length.to_string()),
            ("learner_seconds", |row| row.learner_time.as_secs_f64().to_string()),
            ("oracle_seconds", |row| row.oracle_time.as_secs_f64().to_string()),
        ];
        let inert = |text: String| {
            let text = printable(&text);
            if text.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{text}") } else { text }
        };
        let records = self.rows.iter().map(|row| FIELDS.map(|(_, cell)| inert(cell(row))));
        let mut writer = csv::Writer::from_writer(Vec::new());
        for record in std::iter::once(FIELDS.map(|(name, _)| name.to_owned())).chain(records) {
            writer.write_record(record).expect("writing to memory does not fail");
        }
        String::from_utf8_lossy(&writer.into_inner().expect("writing to memory does not fail")).into_owned()
    }

    /// Each column to show: its heading and its cells, padded to one width.
    fn columns(&self, escape: fn(&str) -> String) -> Vec<(Kind, Vec<String>)> {
        let mut columns = Vec::new();
        for (heading, kind, cell) in COLUMNS {
            let mut cells = vec![heading.to_owned()];
            cells
                .extend(self.rows.iter().map(cell).map(|text| if kind == Kind::Number { text } else { escape(&text) }));
            if kind == Kind::Condition && cells[1..].windows(2).all(|pair| pair[0] == pair[1]) {
                continue;
            }
            let width = cells.iter().map(|cell| cell.chars().count()).max().unwrap_or(0);
            for cell in &mut cells {
                let padding = " ".repeat(width - cell.chars().count());
                cell.insert_str(if kind == Kind::Number { 0 } else { cell.len() }, &padding);
            }
            columns.push((kind, cells));
        }
        columns
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let columns = self.columns(printable);
        (0..=self.rows.len()).try_for_each(|index| writeln!(f, "{}", line(&columns, index, "  ").trim_end()))
    }
}

fn line(columns: &[(Kind, Vec<String>)], index: usize, separator: &str) -> String {
    columns.iter().map(|(_, cells)| cells[index].as_str()).collect::<Vec<_>>().join(separator)
}

fn markdown_text(text: &str) -> String {
    let mut escaped = String::new();
    for character in printable(text).chars() {
        // `:`, `.` and `@` would make links of addresses.
        if r"\`*_[]<>|&~$#!:.@".contains(character) {
            escaped.push('\\');
        }
        escaped.push(character);
    }
    escaped
}
