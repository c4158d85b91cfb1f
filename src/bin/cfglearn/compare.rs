//! `cfglearn compare`.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use cfglearn::evaluate::{Axis, BuiltIn, Comparison, Language, Order, Table, languages};

use crate::failure::{Result, Status};
use crate::output::Output;
use crate::{grammars, seconds, signals, terminal};

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

#[derive(Debug, clap::Args)]
pub struct Compare {
    /// BNF files or grammar files of languages to learn
    grammars: Vec<PathBuf>,
    /// A known language, such as dyck or random7; repeatable [default, without files: a few small ones]
    #[arg(long, value_name = "NAME", value_parser = known_language)]
    language: Vec<Language<char>>,
    /// lazy, clark, leiss, dual or primal, with parameters as in dual:r=1,k=2; repeatable [default: all]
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
    /// Write to this file, not to standard output
    #[arg(short, long, value_name = "FILE")]
    out: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Format {
    Table,
    Markdown,
    Csv,
    Json,
    Svg,
    SvgExamples,
}

fn known_language(name: &str) -> std::result::Result<Language<char>, String> {
    languages::by_name(name).ok_or_else(|| {
        let names: Vec<String> = languages::formal().iter().map(|language| language.name().to_owned()).collect();
        format!("the known languages are {}, and random0, random1 and so on", names.join(", "))
    })
}

impl Compare {
    pub fn run(self) -> Result {
        let out = self.out.as_deref().map(Output::check).transpose()?;
        let comparison = self.comparison()?;
        signals::on_interrupt(|| INTERRUPTED.store(true, Ordering::Relaxed))?;
        let spinner = terminal::spinner("comparing");
        let mut rows = comparison.rows().zip(1..).map(|(row, done)| {
            spinner.set_message(format!("{} done", terminal::counted(done, "run")));
            row
        });
        let table: Table = std::iter::from_fn(|| if interrupted() { None } else { rows.next() }).collect();
        spinner.finish_and_clear();

        let text = match self.format {
            Format::Table => table.to_string(),
            Format::Markdown => table.to_markdown(),
            Format::Csv => table.to_csv(),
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

    fn comparison(&self) -> Result<Comparison<'static, char>> {
        let mut targets = self.language.clone();
        for path in &self.grammars {
            targets.push(Language::new(path.display().to_string(), grammars::load(path)?.grammar));
        }
        let mut limits = Comparison::<char>::default_limits();
        limits.queries = self.max_queries.unwrap_or(limits.queries);
        limits.time = self.max_time.unwrap_or(limits.time);
        let mut comparison = Comparison::new()
            .built_in(if self.learner.is_empty() { BuiltIn::ALL.to_vec() } else { self.learner.clone() })
            .languages(if targets.is_empty() { languages::small() } else { targets })
            .seeds(0..self.seeds)
            .limits(limits);
        comparison = self.order.iter().copied().fold(comparison, Comparison::order);
        comparison = self.examples.into_iter().fold(comparison, Comparison::examples);
        Ok(self.max_length.into_iter().fold(comparison, Comparison::max_length))
    }
}

fn interrupted() -> bool {
    INTERRUPTED.load(Ordering::Relaxed)
}
