//! Holds the lazy learner to its targets on symbols.
//!
//! `cargo bench --bench lazy -- [FILTER]... [--sets N] [--set N] [--grammars N] [--quick] [--show]`
//!
//! A filter picks the cases whose name contains it: `small/dyck`, `lemma/`, `tokens/json`, `long/`, `random/007`.
//! `--set` runs one example set alone. `--quick` scores on a fifth of the samples, with 3 sets and 20 random grammars.
//! `--show` prints each run's grammar and wrong words.

mod cases;
mod measure;
mod summary;

use std::ops::Range;
use std::process::ExitCode;

use cfglearn::evaluate::languages;
use cfglearn::learner::lazy::Lazy;
use cfglearn::{Learner, Symbol};

use cases::Case;
use measure::{Outcome, measure};

/// The learner under test.
fn learner<T: Symbol>() -> impl Learner<T> {
    Lazy::new()
}

struct Options {
    filters: Vec<String>,
    sets: Range<u64>,
    grammars: u64,
    samples: usize,
    show: bool,
}

impl Options {
    fn parse(arguments: &[String]) -> Result<Self, String> {
        let quick = arguments.iter().any(|argument| argument == "--quick");
        let (sets, grammars, samples) = if quick { (0..3, 20, 200) } else { (0..10, 200, 1_000) };
        let mut options = Self { filters: Vec::new(), sets, grammars, samples, show: false };
        let mut arguments = arguments.iter();
        while let Some(argument) = arguments.next() {
            let mut number = |least: u64| {
                let number = arguments.next().and_then(|text| text.parse().ok()).filter(|number| *number >= least);
                number.ok_or(format!("{argument} takes a number from {least}"))
            };
            match argument.as_str() {
                "--sets" => options.sets = 0..number(1)?,
                "--set" => options.sets = number(0).map(|set| set..set + 1)?,
                "--grammars" => options.grammars = number(0)?,
                "--show" => options.show = true,
                "--quick" | "--bench" => {}
                unknown if unknown.starts_with('-') => return Err(format!("unknown option {unknown}")),
                filter => options.filters.push(filter.to_owned()),
            }
        }
        Ok(options)
    }

    /// Runs the chosen cases, prints a line for each, and returns their outcomes by case and then by set.
    fn run<T: Symbol>(&self, cases: impl IntoIterator<Item = Case<T>>) -> Vec<Vec<Outcome>> {
        let chosen = |case: &Case<T>| self.filters.is_empty() || self.filters.iter().any(|f| case.name.contains(f));
        let run_sets = |case: Case<T>| {
            let outcomes: Vec<_> = self.sets.clone().map(|set| measure(&case, set, self)).collect();
            summary::print_case(&case, &outcomes);
            outcomes
        };
        cases.into_iter().filter(chosen).map(run_sets).collect()
    }
}

fn main() -> ExitCode {
    let options = match Options::parse(&std::env::args().skip(1).collect::<Vec<_>>()) {
        Ok(options) => options,
        Err(message) => {
            eprintln!("{message}");
            return ExitCode::from(2);
        }
    };
    summary::print_header();
    let rows = [
        ("small", options.run(languages::small().into_iter().map(cases::small))),
        ("lemma", options.run([languages::lemma_8(), languages::lemma_12()].map(cases::lemma))),
        ("tokens", options.run(cases::tokens())),
        ("long", options.run(cases::long())),
    ];
    let random = options.run((0..options.grammars).map(cases::random));
    println!();
    for (name, row) in rows.iter().filter(|(_, row)| !row.is_empty()) {
        summary::print_row(name, row);
    }
    if !random.is_empty() {
        summary::print_random_row(&random);
    }
    ExitCode::SUCCESS
}
