//! `cfglearn learn`.

mod deadline;
mod files;
mod learners;
mod priors;
mod selection;
mod summary;

use std::mem::ManuallyDrop;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use cfglearn::evaluate::{self, Rejection};
use cfglearn::grammar::GrammarFile;
use cfglearn::report::Page;
use cfglearn::{Error, Grammar, Learner, Limit, Limits, Report, Runner, StopReason};

use self::deadline::Deadline;
use self::learners::{Choice, Chosen};
use self::priors::Priors;
use crate::examples::{Examples, Layout};
use crate::failure::{Failure, Result, Status};
use crate::oracle::{Oracle, OracleFlags, Terms};
use crate::output::Output;
use crate::{seconds, signals, terminal};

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
    /// Skip the files and folders of this name; repeatable
    #[arg(long, value_name = "NAME", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    exclude: Vec<String>,
    /// Take only so many files from folders, picked by the seed [default: all, or 1000 if all are too many]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=10_000), conflicts_with = "lines")]
    sample: Option<u16>,
    /// Where to write the grammar file [default: grammar.json]
    #[arg(short, long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Also write a page about the run. Its precision takes about 2,000 more queries
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    /// text, or one that works on characters: lazy, clark, leiss, dual or primal, with parameters as in dual:r=1,k=2
    #[arg(long, value_name = "NAME", default_value = "text")]
    learner: Choice,
    #[command(flatten)]
    priors: Priors,
    /// Never give the oracle more inputs than this
    #[arg(long, value_name = "N", default_value_t = Limits::default().queries)]
    max_queries: u64,
    /// Stop after this time [default: a day]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    max_time: Option<Duration>,
    /// Stop when this process holds so many megabytes [default: half of the free memory]
    #[arg(long, value_name = "MB", value_parser = clap::value_parser!(u32).range(1..))]
    max_memory: Option<u32>,
    /// The same seed gives the same grammar
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Keep no answers for a later run [default: they are kept beside the grammar file until the run finishes]
    #[arg(long, conflicts_with = "journal")]
    no_journal: bool,
    /// Print each decision of the learner to standard error
    #[arg(long)]
    verbose: bool,
    #[command(flatten)]
    oracle: OracleFlags,
}

impl Learn {
    pub fn run(self) -> Result {
        if self.verbose {
            terminal::show_log();
        }
        let deadline = Deadline::after(self.max_time());
        let too_early =
            |limit| Err(Failure::from(Error::from(limit)).hint("learning had not begun, so there is no grammar"));
        let outputs = self.outputs()?;
        let examples = deadline.within(|| self.read_examples(&self.example_files(&outputs)?), too_early)?;
        let text = deadline.within(|| self.priors.learner(self.learner, self.layout.bytes), too_early)?;
        let chosen = self.learner.build(&examples.words, &text, self.seed)?;
        let terms = Terms {
            extension: &examples.extension,
            encoding: self.layout.encoding(),
            max_queries: self.max_queries,
            journal_beside: (!self.no_journal).then(|| outputs.grammar.file().unwrap_or(Path::new("cfglearn"))),
            saves_on_interrupt: true,
        };
        let mut oracle = deadline.within(|| self.oracle.open(terms), too_early)?;
        deadline.stop_in_time(oracle.program.stopper());
        // Freeing what a learner holds piece by piece can take seconds.
        let mut chosen = ManuallyDrop::new(chosen);

        let learned = oracle.checked(&examples.words, |oracle| {
            let learned = self.learn(chosen.learner(), oracle, &examples);
            if oracle.is_outdated() {
                *chosen = self.learner.build(&examples.words, &text, self.seed)?;
            }
            learned
        });
        let mut report = match learned {
            Ok(report) => report,
            Err(error @ Error::AllExamplesRejected { .. }) => {
                summary::all_rejected(&mut oracle, &examples);
                oracle.disown_answers();
                return Err(oracle.diagnose(error));
            }
            Err(error) => {
                oracle.tell_findings();
                let (hypothesis, failure) = (chosen.learner().hypothesis(), oracle.diagnose(error));
                let save = |grammar| self.save(grammar, &outputs.grammar, false).into_iter().for_each(terminal::say);
                let as_it_is = |_| {
                    save(hypothesis);
                    Err(failure.clone())
                };
                save(&deadline.within(|| self.learner.readable(hypothesis), as_it_is));
                return Err(failure);
            }
        };
        let has_ended = !matches!(report.stop, StopReason::Limit(_));
        let is_sound = has_ended && oracle.rechecked.changed().is_empty();
        if let Choice::OnCharacters(_) = self.learner {
            let as_it_is = |limit| {
                let saved = self.save(&report.grammar, &outputs.grammar, false);
                cut_short(&report, limit, "simplify and print the grammar", &saved)
            };
            report.grammar = deadline.within(|| self.learner.readable(&report.grammar), as_it_is);
        }
        // Hours may be in the grammar, so it is saved first, and printed even if it cannot be saved.
        let saved = self.save(&report.grammar, &outputs.grammar, is_sound);
        if let Some(journal) = oracle.journal.as_mut().filter(|_| has_ended && saved.is_ok()) {
            journal.finish();
        }

        let (sent, task) = (oracle.program.queries(), Mutex::new("print the grammar"));
        let begin = |next| *task.lock().unwrap_or_else(PoisonError::into_inner) = next;
        let assess = || {
            let printed = if report.grammar.is_empty() { Ok(()) } else { terminal::print(&report.grammar) };
            begin(if outputs.page.is_some() { "write the report" } else { "list the grammar's faults" });
            summary::examples(&report, &mut oracle, &examples);
            let mended = oracle.program.queries() - sent;
            let rejections = oracle.shrunk(&report.grammar, &report.caveats.derived_rejections);
            summary::derived_rejections(&report, &rejections);
            let page = outputs.page.as_ref().map(|_| {
                let mut report = report.clone();
                report.caveats.derived_rejections = words(rejections);
                self.page(&report, &chosen, &mut oracle, &examples)
            });
            (printed, page, oracle.program.queries() - sent - mended)
        };
        let without = |limit| cut_short(&report, limit, &task.lock().unwrap_or_else(PoisonError::into_inner), &saved);
        let (printed, page, measured) = deadline.within(assess, without);
        let paged = page.zip(outputs.page.as_ref()).map(|(page, file)| write("the report", &page, file, is_sound));
        oracle.tell_findings();
        if let Chosen::Text(learner) = &*chosen {
            summary::words(learner.placed_words(), self.priors.has_words() && has_ended);
        }
        summary::outcome(&report);
        summary::held_out(&report);
        summary::inputs(&oracle, measured);

        let status = conclude(&report, &saved)?;
        paged.transpose()?.into_iter().for_each(terminal::say);
        printed.map(|()| status)
    }

    fn max_time(&self) -> Duration {
        self.max_time.unwrap_or(Limits::default().time)
    }

    fn learn(
        &self,
        learner: &mut dyn Learner<char>,
        oracle: &mut Oracle,
        examples: &Examples,
    ) -> cfglearn::Result<Report<char>> {
        let stopper = oracle.program.stopper();
        let spinner = terminal::spinner("trying the examples");
        let mut next_redraw = Duration::ZERO;
        let memory = self.max_memory.map(|megabytes| u64::from(megabytes) * 1_000_000);
        let mut report = Runner::new()
            .limits(Limits { queries: self.queries_left(oracle), time: self.max_time(), memory, ..Limits::default() })
            .leave_out_rejected()
            .observer(|progress| {
                if progress.elapsed >= next_redraw {
                    next_redraw = progress.elapsed + terminal::REDRAW;
                    spinner.set_message(progress.to_string());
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
        Ok(report)
    }

    /// The budget, less what has been asked and a reserve for the checks on the oracle.
    ///
    /// Answers from the journal count as asked, so that a resumed run stops where the whole run would have.
    fn queries_left(&self, oracle: &Oracle) -> u64 {
        let greetings = (oracle.workers() as u64).min(self.max_queries / 8);
        let reserve = oracle.rechecked.overhead(self.max_queries) + greetings;
        self.max_queries.saturating_sub(oracle.asked.inner().queries() + reserve)
    }

    fn save(&self, grammar: &Grammar<char>, out: &Output<'_>, is_sound: bool) -> Result<String> {
        let json = GrammarFile { grammar: grammar.clone(), bytes: self.layout.bytes }.to_json();
        let json = json.map_err(|error| Failure::new(Status::RunFailed, format!("no grammar was written: {error}")))?;
        write(if is_sound { "the grammar" } else { "the grammar so far" }, &json, out, is_sound)
    }

    fn page(&self, report: &Report<char>, chosen: &Chosen, oracle: &mut Oracle, examples: &Examples) -> String {
        let samples = REPORT_SAMPLES.min(self.queries_left(oracle) / 2) as usize;
        let spinner = terminal::spinner("measuring precision");
        let mut score = match oracle.program.stopper().reason() {
            Some(limit) => Err(limit.into()),
            None if samples == 0 => Err(Limit::Queries(self.max_queries).into()),
            None => evaluate::score_with_samples(&report.grammar, &mut oracle.asked, &[], self.seed, samples),
        };
        drop(spinner);
        if let Ok(score) = &mut score {
            score.rejected = words(oracle.shrunk(&report.grammar, &score.all_rejected));
        }

        let mut page = Page::new(report).example_names(&examples.names);
        match &score {
            Ok(score) => page = page.score(score),
            Err(error) => terminal::warn(format!("the report shows no precision: {error}")),
        }
        if let Some((lattice, concepts)) = chosen.lattice() {
            page = page.lattice(&lattice, &concepts);
        }
        for crash in oracle.crash_folder.groups().into_iter().flatten() {
            let file = crash.file.ok().map(|file| file.display().to_string());
            let note = Vec::from_iter(file.into_iter().chain(crash.cause)).join(": ");
            page = page.crash(&String::from_iter(oracle.word(&crash.input)), note);
        }
        let changed = oracle.rechecked.changed();
        changed.iter().fold(page, |page, word| page.changed_answer(&String::from_iter(word))).to_string()
    }
}

/// The last words of a command that a limit has caught in work after the learning.
fn cut_short(report: &Report<char>, limit: Limit, task: &str, saved: &Result<String>) -> Result {
    terminal::warn(format!("there was no time left to {task}: {limit}"));
    summary::outcome(report);
    conclude(report, saved)
}

/// Says where the grammar is.
fn conclude(report: &Report<char>, saved: &Result<String>) -> Result {
    let is_interrupted = signals::since_interrupt().is_some();
    if is_interrupted && report.grammar.is_empty() {
        return Err(Failure::new(Status::Interrupted, "there is no grammar yet, so none was written"));
    }
    terminal::say(saved.clone()?);
    Ok(if is_interrupted { Status::Interrupted } else { Status::Done })
}

/// Writes a result, and says where. Only a run that finished, with an oracle that held steady, replaces an earlier one.
fn write(what: &str, contents: &str, output: &Output<'_>, is_sound: bool) -> Result<String> {
    let aside = if is_sound { output.write(contents).map(|()| None)? } else { output.write_unfinished(contents)? };
    Ok(match aside {
        None => format!("wrote {what} to {}", output.path().display()),
        Some(aside) => format!("wrote {what} to {}, and left {} as it was", aside.display(), output.path().display()),
    })
}

fn words(rejections: Vec<Rejection<char>>) -> Vec<Vec<char>> {
    rejections.into_iter().map(|rejection| rejection.word).collect()
}
