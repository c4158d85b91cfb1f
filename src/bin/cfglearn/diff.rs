//! `cfglearn diff`.

use std::path::PathBuf;

use cfglearn::evaluate::{self, Disagreement, Disagreements, Verdict};
use cfglearn::grammar::GrammarFile;
use cfglearn::{Answer, Limit};
use serde_json::{Value, json};

use crate::failure::{Failure, Result, Status};
use crate::oracle::{Oracle, OracleFlags, Terms, accepts_some};
use crate::terminal::{self, counted, quoted};
use crate::{examples, grammars};

/// How many drawn sentences stand in for examples in the checks on the oracles.
const STAND_INS: usize = 50;
/// The flags that name the two programs, without their dashes.
const SIDES: [&str; 2] = ["oracle", "against"];

#[derive(Debug, clap::Args)]
#[command(mut_arg("command", |flag| flag.required(true)))]
#[command(mut_arg("journal", |flag| flag.hide(true)), mut_arg("retry_unanswered", |flag| flag.hide(true)))]
pub struct Diff {
    /// A grammar file or a BNF file
    grammar: PathBuf,
    /// The other program, given as for --oracle
    #[arg(long, value_name = "COMMAND")]
    against: String,
    /// Keep the other program alive, as --worker does the first
    #[arg(long)]
    against_worker: bool,
    /// Where both accept, their outputs must be the same too
    #[arg(long)]
    outputs: bool,
    /// How many inputs to try. About half are near misses
    #[arg(short = 'n', long, value_name = "N", default_value_t = evaluate::Diff::<char>::DEFAULT_INPUTS as u32)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    count: u32,
    /// The most cases to print
    #[arg(long, value_name = "N", default_value_t = 40, value_parser = clap::value_parser!(u32).range(1..))]
    max_cases: u32,
    /// The same seed tries the same inputs
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Print the cases as a JSON array
    #[arg(long)]
    json: bool,
    /// Send each character as one byte; a grammar learned with --bytes says so itself
    #[arg(long)]
    bytes: bool,
    #[command(flatten)]
    oracle: OracleFlags,
}

impl Diff {
    pub fn run(mut self) -> Result {
        self.oracle.refuse_journal()?;
        let GrammarFile { grammar, bytes } = grammars::load(&self.grammar)?;
        let stand_ins = Vec::from_iter(grammar.samples(self.seed).take(STAND_INS));
        if stand_ins.is_empty() {
            return Err(Failure::file(&self.grammar, "the grammar gives no sentence"));
        }
        self.oracle.keeps_outputs = self.outputs;
        let mut against = self.oracle.clone();
        (against.command, against.worker) = (Some(self.against.clone()), self.against_worker);
        let encoding = examples::encoding(bytes || self.bytes);
        let terms =
            Terms { extension: "", encoding, max_queries: u64::MAX, journal_beside: None, saves_on_interrupt: true };
        let [mut first, mut second] = [self.oracle.open(terms)?, against.open(terms)?];
        self.check(&mut first, SIDES[0], &stand_ins)?;
        self.check(&mut second, SIDES[1], &stand_ins)?;

        let diff = evaluate::Diff::new(&grammar).inputs(self.count as usize).seed(self.seed);
        let diff = if self.outputs { diff.compare_outputs() } else { diff };
        let spinner = terminal::spinner("comparing");
        let found = diff.run(&mut first.asked, &mut second.asked);
        drop(spinner);
        first.tell_findings();
        second.tell_findings();
        let found = found?;
        self.print(&found)?;
        Ok(match found.stop {
            Some(Limit::Interrupted) => Status::Interrupted,
            _ if found.cases.is_empty() => Status::Done,
            _ => Status::Found,
        })
    }

    /// A program that is called wrongly would disagree on everything.
    fn check(&self, oracle: &mut Oracle, side: &str, stand_ins: &[Vec<char>]) -> Result<()> {
        let stand_ins = if self.oracle.trust_oracle { &[] } else { stand_ins };
        let checked = oracle.checked(stand_ins, |oracle| accepts_some(&mut oracle.asked, stand_ins));
        checked.map_err(|error| oracle.diagnose(error).hint(format!("this is the program of --{side}")))
    }

    fn print(&self, Disagreements { cases, inputs, disagreeing, stop, .. }: &Disagreements<char>) -> Result<()> {
        let shown = &cases[..cases.len().min(self.max_cases as usize)];
        if self.json {
            terminal::print(Value::from_iter(shown.iter().map(as_json)))?;
        } else if !shown.is_empty() {
            terminal::print(Vec::from_iter(shown.iter().map(as_text)).join("\n"))?;
        }
        if let Some(limit) = stop {
            terminal::say(format!("stopped early: {limit}"));
        }
        let (inputs, count) = (counted(*inputs, "input"), counted(cases.len(), "case"));
        terminal::say(format!("the programs disagree on {disagreeing} of {inputs}, which come to {count}"));
        if shown.len() < cases.len() {
            terminal::hint(format!("for the other {}, raise --max-cases", cases.len() - shown.len()));
        }
        Ok(())
    }
}

fn as_text(Disagreement { word, verdicts, variants, .. }: &Disagreement<char>) -> String {
    let mut text = format!("{}\n", quoted(word));
    for (side, verdict) in SIDES.iter().zip(verdicts) {
        text += &format!("    {side:<8}{}\n", terminal::verdict(verdict));
    }
    if !variants.is_empty() {
        text += &format!("    {:<8}{}\n", "also", Vec::from_iter(variants.iter().map(|word| quoted(word))).join(", "));
    }
    text
}

fn as_json(Disagreement { word, verdicts, is_derived, variants, .. }: &Disagreement<char>) -> Value {
    let [oracle, against] = verdicts.each_ref().map(|Verdict { answer, message, .. }| {
        let answer = match answer {
            Answer::Yes => "yes",
            Answer::No => "no",
            Answer::Unknown => "unknown",
        };
        json!({"answer": answer, "message": message})
    });
    let (input, variants) = (String::from_iter(word), Vec::from_iter(variants.iter().map(String::from_iter)));
    json!({"input": input, "oracle": oracle, "against": against, "derived": is_derived, "variants": variants})
}
