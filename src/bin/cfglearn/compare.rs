//! `cfglearn compare`.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use cfglearn::Symbol;
use cfglearn::evaluate::{Axis, BuiltIn, Comparison, Language, Order, Table, languages};

use crate::failure::{Result, Status};
use crate::output::Output;
use crate::{grammars, seconds, signals, terminal};

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

type Languages<T> = Vec<Language<T>>;

#[derive(Debug, clap::Args)]
pub struct Compare {
    /// BNF files or grammar files of languages to learn
    grammars: Vec<PathBuf>,
    /// A known language, such as dyck, json or random7; repeatable [default, without files: a few small ones]
    #[arg(long, value_name = "NAME", value_parser = known_language)]
    language: Vec<Known>,
    /// lazy, automaton, lazy-dual, lazy-primal, clark, leiss, yoshinaka, dual, primal or substitutable, with parameters as in
    /// dual:r=1,k=2; repeatable [default: all]
    #[arg(long, value_name = "NAME")]
    learner: Vec<BuiltIn>,
    /// The order of the examples: shortlex, shuffled or sampled; repeatable [default: shortlex]
    #[arg(long, value_name = "NAME")]
    order: Vec<Order>,
    /// How many seeds to run each pairing with
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u64).range(1..=10_000))]
    seeds: u64,
    /// How many examples each run gets
    #[arg(long, value_name = "N")]
    examples: Option<usize>,
    /// Look for differences from the language up to this length
    #[arg(long, value_name = "N")]
    max_length: Option<usize>,
    /// The most queries of each run
    #[arg(long, value_name = "N")]
    max_queries: Option<u64>,
    /// The longest time of each run
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    max_time: Option<Duration>,
    /// What to print. svg draws learning curves by queries, and svg-examples by examples
    #[arg(long, value_name = "NAME", default_value = "table")]
    format: Format,
    /// List every run. Without this, a table of several seeds gives medians, quartiles and successes
    #[arg(long)]
    runs: bool,
    /// Write to this file, not to standard output
    #[arg(short, long, value_name = "FILE")]
    out: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Format {
    Table,
    Markdown,
    Latex,
    Csv,
    SummaryCsv,
    Json,
    Svg,
    SvgExamples,
}

#[derive(Clone, Debug)]
enum Known {
    OnCharacters(Language<char>),
    OnTokens(Language<String>),
}

fn known_language(name: &str) -> std::result::Result<Known, String> {
    let (formal, on_tokens) = (languages::formal(), languages::on_tokens());
    let tokens = on_tokens.iter().find(|language| language.name() == name).cloned().map(Known::OnTokens);
    tokens.or_else(|| languages::by_name(name).map(Known::OnCharacters)).ok_or_else(|| {
        let names: Vec<_> = formal.iter().map(Language::name).chain(on_tokens.iter().map(Language::name)).collect();
        format!("the known languages are {}, and random0, random1 and so on", names.join(", "))
    })
}

impl Compare {
    pub fn run(self) -> Result {
        let out = self.out.as_deref().map(Output::check).transpose()?;
        let (on_characters, on_tokens) = self.languages()?;
        let (on_characters, on_tokens) = (self.comparison(on_characters), self.comparison(on_tokens));
        signals::on_interrupt(|| INTERRUPTED.store(true, Ordering::Relaxed))?;
        let spinner = terminal::spinner("comparing");
        let mut rows = on_characters.rows().chain(on_tokens.rows()).zip(1..).map(|(row, done)| {
            spinner.set_message(format!("{} done", terminal::counted(done, "run")));
            row
        });
        let table: Table = std::iter::from_fn(|| if interrupted() { None } else { rows.next() }).collect();
        spinner.finish_and_clear();

        let sums_up = self.seeds > 1 && !self.runs;
        let text = match self.format {
            Format::Table if sums_up => table.summary().to_string(),
            Format::Markdown if sums_up => table.summary().to_markdown(),
            Format::Latex if sums_up => table.summary().to_latex(),
            Format::Table => table.to_string(),
            Format::Markdown => table.to_markdown(),
            Format::Latex => table.to_latex(),
            Format::Csv => table.to_csv(),
            Format::SummaryCsv => table.summary().to_csv(),
            Format::Json => table.to_json(),
            Format::Svg => table.to_svg(Axis::Queries),
            Format::SvgExamples => table.to_svg(Axis::Examples),
        };
        out.map_or_else(|| terminal::print(&text), |out| out.write(&text))?;
        if interrupted() {
            terminal::say("stopped early: the comparison was interrupted");
            return Ok(Status::Interrupted);
        }
        Ok(Status::Done)
    }

    fn languages(&self) -> Result<(Languages<char>, Languages<String>)> {
        if self.language.is_empty() && self.grammars.is_empty() {
            return Ok((languages::small(), Vec::new()));
        }
        let (mut on_characters, mut on_tokens) = (Vec::new(), Vec::new());
        for known in self.language.iter().cloned() {
            match known {
                Known::OnCharacters(language) => on_characters.push(language),
                Known::OnTokens(language) => on_tokens.push(language),
            }
        }
        for path in &self.grammars {
            on_characters.push(Language::new(path.display().to_string(), grammars::load(path)?.grammar));
        }
        Ok((on_characters, on_tokens))
    }

    fn comparison<T: Symbol>(&self, languages: Languages<T>) -> Comparison<'static, T> {
        let mut limits = Comparison::<T>::default_limits();
        limits.queries = self.max_queries.unwrap_or(limits.queries);
        limits.time = self.max_time.unwrap_or(limits.time);
        let mut comparison = Comparison::new()
            .built_in(if self.learner.is_empty() { BuiltIn::ALL.to_vec() } else { self.learner.clone() })
            .languages(languages)
            .seeds(0..self.seeds)
            .limits(limits);
        comparison = self.order.iter().copied().fold(comparison, Comparison::order);
        comparison = self.examples.into_iter().fold(comparison, Comparison::examples);
        self.max_length.into_iter().fold(comparison, Comparison::max_length)
    }
}

fn interrupted() -> bool {
    INTERRUPTED.load(Ordering::Relaxed)
}
