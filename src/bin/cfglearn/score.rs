//! `cfglearn score`.

use std::path::PathBuf;

use cfglearn::grammar::GrammarFile;
use cfglearn::{Answer, evaluate};
use serde_json::json;

use crate::examples::{self, Examples, Layout};
use crate::failure::{Result, Status};
use crate::grammars::{self, MOST_INPUTS};
use crate::oracle::OracleFlags;
use crate::terminal::{self, quoted};

#[derive(Debug, clap::Args)]
pub struct Score {
    /// A grammar file or a BNF file
    grammar: PathBuf,
    /// Files or folders of valid inputs, for recall. For precision, pass --oracle
    #[arg(required_unless_present = "command")]
    tests: Vec<PathBuf>,
    #[command(flatten)]
    layout: Layout,
    /// How many sentences to draw for each kind of precision
    #[arg(long, value_name = "N", default_value_t = 1_000, value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    samples: u32,
    /// The same seed draws the same sentences
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Print the figures as a JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    oracle: OracleFlags,
}

impl Score {
    pub fn run(mut self) -> Result {
        let GrammarFile { grammar, bytes } = grammars::load(&self.grammar)?;
        self.layout.bytes |= bytes;
        let tests = Examples::read(&examples::files(&self.tests, |_| false)?, self.layout, MOST_INPUTS)?;
        let score = match &self.oracle.command {
            Some(command) => {
                let mut oracle = self.oracle.open(command, &tests.extension, self.layout.encoding(), u64::MAX)?;
                let spinner = terminal::spinner("scoring");
                let samples = self.samples as usize;
                let score = evaluate::score_with_samples(&grammar, &mut oracle.asked, &tests.words, self.seed, samples);
                drop(spinner);
                oracle.tell_findings();
                score.map_err(|error| self.oracle.diagnose(error))?
            }
            None => evaluate::score(&grammar, &mut |_: &[char]| Answer::Unknown, &tests.words, self.seed)?,
        };

        let (asked, tested) = (self.oracle.command.is_some(), !tests.words.is_empty());
        let shares = [
            ("precision", asked, score.precision),
            ("rule_precision", asked, score.rule_precision),
            ("recall", tested, score.recall),
            ("f1", asked && tested, score.f1),
        ];
        let shares = shares.into_iter().filter(|&(_, measured, _)| measured).map(|(name, _, share)| (name, share));
        let counts = [("nonterminals", score.nonterminals), ("rules", score.rules)];
        if self.json {
            let figures =
                shares.map(|(name, share)| (name, json!(share))).chain(counts.map(|(name, n)| (name, json!(n))));
            terminal::print(serde_json::Value::from_iter(figures))?;
        } else {
            // Rounding down keeps 1.000 for a perfect score.
            let shares = shares.map(|(name, share)| format!("{name:<15}{:.3}\n", (share * 1e3 + 1e-6).floor() / 1e3));
            terminal::print(String::from_iter(
                shares.chain(counts.map(|(name, count)| format!("{name:<15}{count}\n"))),
            ))?;
        }

        let rejected = score.rejected.iter().take(terminal::LISTED).map(|word| quoted(word));
        terminal::warn_of("the shortest drawn sentences that the oracle rejects", rejected);
        let missed = score.missed.iter().take(terminal::LISTED).map(|missed| {
            let name = tests.words.iter().position(|word| word == missed).map_or("", |index| &tests.names[index]);
            format!("{name}: {}", quoted(missed))
        });
        terminal::warn_of("the shortest tests that the grammar misses", missed);
        Ok(Status::Done)
    }
}
