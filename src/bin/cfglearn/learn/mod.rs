//! `cfglearn learn`.

mod files;
mod learners;
mod summary;

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::thread;
use std::time::Duration;

use cfglearn::evaluate;
use cfglearn::grammar::GrammarFile;
use cfglearn::oracle::vet;
use cfglearn::report::Page;
use cfglearn::{Error, Grammar, Learner, Limit, Limits, Report, Runner, StopReason};

use self::learners::{Choice, Chosen};
use crate::examples::{Examples, Layout};
use crate::failure::{Failure, Result, Status};
use crate::oracle::{Oracle, OracleFlags};
use crate::output::Output;
use crate::{seconds, terminal};

/// How many sentences are drawn for each kind of precision in the report.
const REPORT_SAMPLES: u64 = 1_000;

#[derive(Debug, clap::Args)]
#[command(mut_arg("command", |oracle| oracle.required(true)))]
pub struct Learn {
    /// Files or folders, one example a file, taken byte for byte; - is standard input
    #[arg(required = true)]
    examples: Vec<PathBuf>,
    #[command(flatten)]
    layout: Layout,
    /// Where to write the grammar file [default: grammar.json]
    #[arg(short, long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Also write a page about the run. Its precision takes about 2,000 more queries
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    /// text, or one that works on characters: lazy, clark, leiss, dual or primal, with parameters as in dual:r=1,k=2
    #[arg(long, value_name = "NAME", default_value = "text")]
    learner: Choice,
    /// Never give the oracle more inputs than this
    #[arg(long, value_name = "N", default_value_t = Limits::default().queries)]
    max_queries: u64,
    /// Stop after this time [default: a day]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    max_time: Option<Duration>,
    /// The same seed gives the same grammar
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Skip the check that the oracle answers, and does not accept everything
    #[arg(long)]
    trust_oracle: bool,
    #[command(flatten)]
    oracle: OracleFlags,
}

impl Learn {
    pub fn run(self) -> Result {
        let out = Output::check(self.out_path())?;
        let page = self.report.as_deref().map(Output::check).transpose()?;
        let examples = Examples::read(&self.example_files()?, self.layout, Limits::default().examples)?;
        let mut chosen = self.learner.build(&examples.words, self.seed)?;
        let command = self.oracle.command.as_deref().unwrap_or_default();
        let mut oracle = self.oracle.open(command, &examples.extension, self.layout.encoding(), self.max_queries)?;

        let mut report = match self.learn(chosen.learner(), &mut oracle, &examples) {
            Ok(report) => report,
            Err(error @ Error::AllExamplesRejected { .. }) => {
                summary::all_rejected(&mut oracle, &examples);
                oracle.disown_answers();
                return Err(Failure::from(error).hints(self.oracle.misuse_hints()));
            }
            Err(error) => {
                oracle.tell_findings();
                if self.save(&self.learner.readable(chosen.learner().hypothesis()), &out).is_ok() {
                    terminal::say(format!("wrote the grammar so far to {}", self.out_path().display()));
                }
                return Err(self.oracle.diagnose(error));
            }
        };
        report.grammar = self.learner.readable(&report.grammar);
        // Hours may be in the grammar, so it is printed even if it cannot be saved, and the other way round.
        let saved = self.save(&report.grammar, &out);
        let printed = if report.grammar.is_empty() { Ok(()) } else { terminal::print(&report.grammar) };
        let sent = oracle.program.queries();
        let paged = page.map_or(Ok(()), |page| page.write(&self.page(&report, &chosen, &mut oracle, &examples)));
        let scored = oracle.program.queries() - sent;
        summary::tell(&report, &mut oracle, &examples, scored);

        let interrupted = oracle.program.stopper().reason() == Some(Limit::Interrupted);
        if interrupted && report.grammar.is_empty() {
            return Err(Failure::new(Status::Interrupted, "there is no grammar yet, so none was written"));
        }
        saved?;
        terminal::say(format!("wrote the grammar to {}", self.out_path().display()));
        paged?;
        self.report.iter().for_each(|page| terminal::say(format!("wrote the report to {}", page.display())));
        printed.map(|()| if interrupted { Status::Interrupted } else { Status::Done })
    }

    fn learn(
        &self,
        learner: &mut dyn Learner<char>,
        oracle: &mut Oracle,
        examples: &Examples,
    ) -> cfglearn::Result<Report<char>> {
        let time = self.max_time.unwrap_or(Limits::default().time);
        let stopper = oracle.program.stopper();
        // The runner looks at the clock between queries. This also ends one that hangs.
        thread::spawn({
            let stopper = stopper.clone();
            move || {
                thread::sleep(time);
                stopper.stop(Limit::Time(time));
            }
        });

        let spinner = terminal::spinner("trying the oracle");
        if !self.trust_oracle {
            unless_limit(vet(&mut oracle.asked, &examples.words)).inspect_err(|_| oracle.disown_answers())?;
        }
        let mut next_redraw = Duration::ZERO;
        let mut report = Runner::new()
            .limits(Limits { queries: self.queries_left(oracle), time, ..Limits::default() })
            .leave_out_rejected()
            .observer(|progress| {
                if progress.elapsed >= next_redraw {
                    next_redraw = progress.elapsed + terminal::REDRAW;
                    spinner.set_message(format!("{} queries, step: {}", progress.queries, progress.step));
                }
                stopper.reason().map_or(ControlFlow::Continue(()), |_| ControlFlow::Break(()))
            })
            .run(learner, &mut oracle.asked, examples.words.iter().cloned())?;

        // The user knows the limits by the flags, not by how they were passed on.
        match &mut report.stop {
            StopReason::Limit(Limit::Queries(limit)) => *limit = self.max_queries,
            StopReason::Limit(limit @ Limit::Interrupted) => *limit = stopper.reason().unwrap_or(Limit::Interrupted),
            _ => {}
        }
        if let Err(error) = unless_limit(oracle.rechecked.recheck()) {
            spinner.suspend(|| terminal::warn(error));
        }
        Ok(report)
    }

    /// The budget, less what has been asked and a reserve for the checks on the oracle.
    ///
    /// Answers from the journal count as asked, so that a resumed run stops where the whole run would have.
    fn queries_left(&self, oracle: &Oracle) -> u64 {
        let greetings = (oracle.workers as u64).min(self.max_queries / 8);
        let reserve = oracle.rechecked.overhead(self.max_queries) + greetings;
        self.max_queries.saturating_sub(oracle.asked.inner().queries() + reserve)
    }

    fn save(&self, grammar: &Grammar<char>, out: &Output<'_>) -> Result<()> {
        let json = GrammarFile { grammar: grammar.clone(), bytes: self.layout.bytes }.to_json();
        out.write(&json.map_err(|error| Failure::new(Status::RunFailed, format!("no grammar was written: {error}")))?)
    }

    fn page(&self, report: &Report<char>, chosen: &Chosen, oracle: &mut Oracle, examples: &Examples) -> String {
        let samples = REPORT_SAMPLES.min(self.queries_left(oracle) / 2) as usize;
        let spinner = terminal::spinner("measuring precision");
        let score = match samples {
            0 => Err(Limit::Queries(self.max_queries).into()),
            _ => evaluate::score_with_samples(&report.grammar, &mut oracle.asked, &[], self.seed, samples),
        };
        drop(spinner);

        let mut page = Page::new(report).example_names(&examples.names);
        match &score {
            Ok(score) => page = page.score(score),
            Err(error) => terminal::warn(format!("the report shows no precision: {error}")),
        }
        if let Some((lattice, concepts)) = chosen.lattice() {
            page = page.lattice(&lattice, &concepts);
        }
        for crash in oracle.crash_folder.crashes() {
            let file = crash.file.ok().map(|file| file.display().to_string());
            let note = Vec::from_iter(file.into_iter().chain(crash.cause)).join(": ");
            page = page.crash(&String::from_iter(oracle.word(&crash.input)), note);
        }
        let changed = oracle.rechecked.changed();
        changed.iter().fold(page, |page, word| page.changed_answer(&String::from_iter(word))).to_string()
    }
}

/// A check on the oracle gives way to a limit, which the run itself reports.
fn unless_limit(result: cfglearn::Result<()>) -> cfglearn::Result<()> {
    match result {
        Err(Error::Limit(_)) => Ok(()),
        result => result,
    }
}
