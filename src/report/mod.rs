//! One self-contained HTML page about a run.

mod diagram;
mod html;
mod lattice;
mod queries;
mod rules;

use std::collections::BTreeSet;
use std::fmt;

use self::html::{Count, Text, Word, list, note, words};
use crate::evaluate::Score;
use crate::lattice::{Concept, RelativizedLattice};
use crate::{Report, StopReason};

/// A page with the grammar as railroad diagrams, its evidence, sample sentences, what went wrong, and the queries
/// over time. [`Display`](fmt::Display) writes the HTML, which has no scripts and loads nothing.
///
/// ```
/// use cfglearn::report::Page;
///
/// let examples = ["ab", "aabb"].map(str::chars);
/// let oracle = cfglearn::Grammar::from_bnf(r#"pairs ::= "a" pairs? "b""#)?;
/// let report = cfglearn::learn(examples, oracle)?;
/// let html = Page::new(&report).title("Pairs").to_string();
/// assert!(html.contains("<h1>Pairs</h1>"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Page<'a> {
    report: &'a Report<char>,
    title: String,
    score: Option<&'a Score<char>>,
    /// As HTML.
    lattice: String,
    example_names: Vec<String>,
    crashes: Vec<(Vec<char>, String)>,
    changed_answers: Vec<Vec<char>>,
}

struct Section {
    anchor: &'static str,
    heading: &'static str,
    body: String,
}

impl<'a> Page<'a> {
    /// A page about this run.
    pub fn new(report: &'a Report<char>) -> Self {
        Self {
            report,
            title: "Learned grammar".to_owned(),
            score: None,
            lattice: String::new(),
            example_names: Vec::new(),
            crashes: Vec::new(),
            changed_answers: Vec::new(),
        }
    }

    /// Sets the heading.
    pub fn title(mut self, title: impl Into<String>) -> Self {
        self.title = title.into();
        self
    }

    /// Shows the precision, the recall if there were tests, and the wrong words.
    pub fn score(mut self, score: &'a Score<char>) -> Self {
        self.score = Some(score);
        self
    }

    /// Draws these concepts of a lattice, if there are at most 64. Otherwise the page only says how many there are.
    pub fn lattice<O>(mut self, lattice: &RelativizedLattice<char, O>, concepts: &[Concept]) -> Self {
        self.lattice = lattice::draw(lattice, concepts);
        self
    }

    /// Names the examples, such as by their files, in the order of the presentation.
    pub fn example_names(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.example_names = names.into_iter().map(Into::into).collect();
        self
    }

    /// Adds an input that crashed or hung the oracle, with a note such as the cause and where the input is kept.
    pub fn crash(mut self, input: &str, note: impl Into<String>) -> Self {
        self.crashes.push((input.chars().collect(), note.into()));
        self
    }

    /// Adds an input on which the oracle changed its answer.
    pub fn changed_answer(mut self, input: &str) -> Self {
        self.changed_answers.push(input.chars().collect());
        self
    }

    fn figures(&self) -> String {
        let Report { grammar, examples, queries, oracle_time, learner_time, .. } = self.report;
        // Rounding down keeps 100% for a perfect score.
        let percent = |share: f64| format!("{:.1}%", (share * 1000.0 + 1e-6).floor() / 10.0);
        let count = |count: usize| Count(count as u64).to_string();
        let tested = self.score.filter(|score| score.recall > 0.0 || !score.missed.is_empty());
        let figures = [
            ("precision", self.score.map(|score| percent(score.precision))),
            ("rule precision", self.score.map(|score| percent(score.rule_precision))),
            ("recall", tested.map(|score| percent(score.recall))),
            ("examples", Some(count(*examples))),
            ("queries", Some(Count(queries.total).to_string())),
            ("nonterminals", Some(count(grammar.named().count()))),
            ("rules", Some(count(grammar.named().map(|id| grammar.bodies(id).len()).sum()))),
            ("time", Some(format!("{:.1?}", oracle_time.saturating_add(*learner_time)))),
        ];
        let tile =
            |(label, value): (&str, Option<String>)| Some(format!("<div><dt>{label}</dt><dd>{}</dd></div>", value?));
        figures.into_iter().filter_map(tile).collect()
    }

    fn samples(&self) -> String {
        const SHOWN: usize = 20;
        const DRAWN: usize = 500;
        let drawn: BTreeSet<_> = self.report.grammar.sampler(0).take(DRAWN).map(|word| (word.len(), word)).collect();
        let by_length: Vec<_> = drawn.into_iter().map(|(_, word)| word).collect();
        if by_length.is_empty() {
            return note("The grammar gives no sentence.");
        }
        let oddities = |word: &&Vec<char>| word.iter().filter(|character| !character.is_ascii_graphic()).count();
        let groups = by_length.chunks(by_length.len().div_ceil(SHOWN));
        let samples: Vec<_> = groups.filter_map(|group| group.iter().min_by_key(oddities).cloned()).collect();
        note(format!(
            "The most legible, for their length, of {DRAWN} random sentences. The oracle has not checked them."
        )) + &words(&samples)
    }

    /// Everything that is known to have gone wrong, by kind.
    fn findings(&self) -> String {
        let Report { left_out, caveats, stop, .. } = self.report;
        let noted = |word, text: &str| format!("{}{}", Word(word), note(Text(text)));
        let left_out = left_out.iter().map(|left_out| {
            let name = self.example_names.get(left_out.index).cloned();
            let name = name.unwrap_or_else(|| format!("example {}", left_out.index + 1));
            noted(&left_out.example, &left_out.message.iter().fold(name, |name, message| name + ": " + message))
        });
        let crashes = self.crashes.iter().map(|(input, note)| noted(input, note));
        let plain = |all: &[Vec<char>]| (all.len(), words(all));
        let (rejected, missed) = self.score.map(|score| (&score.rejected[..], &score.missed[..])).unwrap_or_default();
        let spelled_out = match stop {
            StopReason::Limit(_) => "Examples only spelled out, because a limit came first",
            _ => "Examples only spelled out, because the learner found no structure in them",
        };
        let kinds = [
            ("Inputs that crashed or hung the oracle", (crashes.len(), list("noted", crashes))),
            ("Inputs on which the oracle changed its answer", plain(&self.changed_answers)),
            ("Examples left out, because the oracle rejects them", (left_out.len(), list("noted", left_out))),
            (spelled_out, plain(&caveats.literal_examples)),
            ("Rejected queries that the grammar derives", plain(&caveats.derived_rejections)),
            ("The shortest drawn sentences that the oracle rejects", plain(rejected)),
            ("The shortest tests that the grammar misses", plain(missed)),
        ];
        let found = kinds.into_iter().filter(|(_, (count, _))| *count > 0);
        found
            .map(|(heading, (_, list))| format!("<article class=\"finding\"><h3>{heading}</h3>{list}</article>"))
            .collect()
    }

    fn sections(&self) -> Vec<Section> {
        let sections = [
            ("grammar", "Grammar", rules::cards(&self.report.grammar)),
            ("tokens", "Tokens", rules::tokens(&self.report.grammar)),
            ("samples", "Sample sentences", self.samples()),
            ("findings", "Findings", self.findings()),
            ("lattice", "Lattice", self.lattice.clone()),
            ("queries", "Queries", queries::describe(self.report)),
        ];
        let filled = sections.into_iter().filter(|(_, _, body)| !body.is_empty());
        filled.map(|(anchor, heading, body)| Section { anchor, heading, body }).collect()
    }
}

impl fmt::Display for Page<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sections = self.sections();
        let link = |Section { anchor, heading, .. }: &Section| format!("<a href=\"#{anchor}\">{heading}</a>");
        let section = |Section { anchor, heading, body }: &Section| {
            format!("<section id=\"{anchor}\"><h2>{heading}</h2>\n{body}</section>\n")
        };
        write!(
            f,
            include_str!("page.html"),
            title = Text(&self.title),
            style = include_str!("style.css"),
            learner = Text(&self.report.learner),
            stop_class = if self.report.stop == StopReason::Finished { "finished" } else { "stopped" },
            stop = Text(&self.report.stop.to_string()),
            figures = self.figures(),
            links = sections.iter().map(link).collect::<String>(),
            sections = sections.iter().map(section).collect::<String>(),
            version = env!("CARGO_PKG_VERSION"),
        )
    }
}
