//! The oracle's flags, the wrappers that they ask for, and the checks that every command makes.

mod advice;
mod command;
mod findings;
mod journal;
mod layer;

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::thread;
use std::time::Duration;

use cfglearn::oracle::{Cache, Command, Counted, CrashFolder, Encoding, Parallel, Program, Rechecked, Worker, vet};
use cfglearn::{Answer, Error, Limit, MembershipOracle};

pub use self::findings::tell_rejections;
use self::journal::JournalFile;
use self::layer::Layer;
use crate::failure::{Failure, Result};
use crate::{output, seconds, signals, terminal};

pub const DEFAULT_CRASHES: &str = "cfglearn-crashes";

#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Oracle")]
pub struct OracleFlags {
    /// The program that accepts an input by exiting with 0. {} stands for a file with the input; without it, the
    /// input goes to standard input. No shell runs it
    #[arg(long = "oracle", value_name = "COMMAND")]
    pub command: Option<String>,
    /// Keep the program alive, and send it queries in the worker protocol
    #[arg(long)]
    pub worker: bool,
    /// A fixed time after which a query has no answer [default: 10, and less for a quick program that has hung]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Duration>,
    /// The time that a worker may take to start [default: 20]
    #[arg(long, value_name = "SECONDS", value_parser = seconds, requires = "worker")]
    startup_timeout: Option<Duration>,
    /// An exit status that rejects, though it looks like a crash, as 101 does after a Rust panic; repeatable
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..), conflicts_with = "worker")]
    reject_status: Vec<u8>,
    /// Skip the checks that the oracle answers, rejects something and accepts something
    #[arg(long)]
    pub trust_oracle: bool,
    /// How many queries run at once [default: the cores]
    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=4096))]
    jobs: Option<u16>,
    /// The extension of the file that {} stands for [default: that of the inputs]
    #[arg(long, value_name = "EXT")]
    extension: Option<String>,
    /// Append each answer to this file, and take the answers that it has. It stays after the run
    #[arg(long, value_name = "FILE")]
    pub journal: Option<PathBuf>,
    /// Ask again what got no answer in the journal
    #[arg(long, requires = "journal")]
    retry_unanswered: bool,
    /// Where to keep the inputs that crash or hang the oracle
    #[arg(long, value_name = "FOLDER", default_value = DEFAULT_CRASHES)]
    pub crashes: PathBuf,
    #[arg(skip)]
    pub keeps_outputs: bool,
}

/// What a command asks of its oracle, beyond the flags.
#[derive(Clone, Copy)]
pub struct Terms<'a> {
    /// That of the inputs.
    pub extension: &'a str,
    pub encoding: Encoding,
    pub max_queries: u64,
    /// The file beside which the answers are kept until the run finishes, unless `--journal` names a place.
    pub journal_beside: Option<&'a Path>,
    /// Whether the command has something to write after an interrupt, and so must be waited for.
    pub saves_on_interrupt: bool,
}

type Checked = Rechecked<Parallel<CrashFolder<Layer>>, char>;

/// The program with all its wrappers, and a handle on each that has something to tell.
pub struct Oracle<'a> {
    pub asked: Cache<Counted<Checked>>,
    pub program: Program,
    pub crash_folder: CrashFolder<Layer>,
    pub journal: Option<JournalFile>,
    pub rechecked: Checked,
    /// The program with no wrapper.
    pub bare: Layer,
    flags: &'a OracleFlags,
    terms: Terms<'a>,
}

impl OracleFlags {
    /// Reserves the journal's file, which must come before any input is read.
    pub fn claim_journal(&self) -> Result<()> {
        self.journal.as_deref().map_or(Ok(()), output::claim)
    }

    /// For the commands that have no long run of one program to resume.
    pub fn refuse_journal(&self) -> Result<()> {
        self.journal.as_ref().map_or(Ok(()), |_| Err(Failure::input("only `learn` and `score` take --journal")))
    }

    /// Builds the oracle, and has Ctrl-C stop it.
    pub fn open<'a>(&'a self, terms: Terms<'a>) -> Result<Oracle<'a>> {
        let program = Program::parse(self.command_line())
            .map_err(Failure::input)?
            .reject_statuses(self.reject_status.iter().copied())
            .extension(self.extension.as_deref().unwrap_or(terms.extension).trim_start_matches('.'))
            .encoding(terms.encoding)
            .max_queries(terms.max_queries);
        let program = self.timeout.into_iter().fold(program, Program::timeout);
        let program = if self.keeps_outputs { program.keep_outputs() } else { program };
        if self.worker && self.command_line().split_whitespace().any(|word| word == "{}") {
            return Err(Failure::input("a worker gets its queries on standard input, so its command takes no {}"));
        }
        command::files(self.command_line()).iter().try_for_each(|file| output::check_input(file))?;
        // Most runs have no crash, so they need no right to make the default folder.
        if self.crashes.exists() || self.crashes != Path::new(DEFAULT_CRASHES) {
            output::check_folder(&self.crashes)?;
        }
        let most = program.most_jobs();
        if self.jobs.is_some_and(|jobs| usize::from(jobs) > most) {
            terminal::warn(format!("the limit on open files has room for {most} jobs; for more, raise ulimit -Hn"));
        }
        let stopper = program.stopper();
        let saves = terms.saves_on_interrupt;
        signals::on_interrupt(move || {
            stopper.stop(Limit::Interrupted);
            if !saves {
                signals::exit_soon();
            }
        })?;

        let startup_timeout = self.startup_timeout.unwrap_or(Worker::DEFAULT_STARTUP_TIMEOUT);
        let bare = match self.worker {
            true => Layer::new(Worker::new(program.clone()).startup_timeout(startup_timeout)),
            false => Layer::new(Command::new(program.clone())),
        };
        let journal = match &self.journal {
            Some(path) => Some(self.named_journal(path, &bare, &program, terms)?),
            None => self.default_journal(&bare, &program, terms),
        };
        Ok(self.wrap(bare, program, journal, terms)?)
    }

    fn wrap<'a>(
        &'a self,
        bare: Layer,
        program: Program,
        journal: Option<JournalFile>,
        terms: Terms<'a>,
    ) -> cfglearn::Result<Oracle<'a>> {
        let kept = journal.as_ref().map_or_else(|| bare.clone(), |file| Layer::new(file.answers.clone()));
        let crash_folder = CrashFolder::new(kept, &program, &self.crashes);
        let rechecked = Rechecked::new(Parallel::cloned(crash_folder.clone(), self.jobs(&program))?);
        let asked = Cache::new(Counted::new(rechecked.clone()));
        Ok(Oracle { asked, program, crash_folder, journal, rechecked, bare, flags: self, terms })
    }

    fn vet(&self, oracle: &mut dyn MembershipOracle<char>, examples: &[Vec<char>]) -> cfglearn::Result<()> {
        if self.trust_oracle { Ok(()) } else { unless_limit(vet(oracle, examples)) }
    }

    fn jobs(&self, program: &Program) -> usize {
        let cores = || thread::available_parallelism().map_or(1, NonZeroUsize::get);
        self.jobs.map_or_else(cores, usize::from).min(program.most_jobs())
    }

    fn command_line(&self) -> &str {
        self.command.as_deref().unwrap_or_default()
    }
}

impl Oracle<'_> {
    /// Does a command's work between the checks on the oracle, and does it anew if the journal proves outdated.
    pub fn checked<R>(
        &mut self,
        examples: &[Vec<char>],
        mut work: impl FnMut(&mut Self) -> cfglearn::Result<R>,
    ) -> cfglearn::Result<R> {
        loop {
            let vetted = self.flags.vet(&mut self.asked, examples).inspect_err(|_| self.disown_answers());
            let result = vetted.and_then(|()| work(self)).and_then(|done| self.recheck().map(|()| done));
            if !self.is_outdated() {
                return result;
            }
            self.start_over(examples)?;
        }
    }

    /// Whether answers have been served that the oracle may no longer give.
    pub fn is_outdated(&self) -> bool {
        self.journal.as_ref().is_some_and(|file| file.answers.is_outdated())
    }

    /// Keeps the answers of an oracle that is plainly broken out of the journal, where they would outlast its repair.
    pub fn disown_answers(&self) {
        if let Some(Err(error)) = self.journal.as_ref().map(|file| file.answers.roll_back()) {
            terminal::warn(error);
        }
    }

    /// The workers that start with the run. Each takes a query to greet.
    pub fn workers(&self) -> usize {
        if self.flags.worker { self.flags.jobs(&self.program) } else { 0 }
    }

    /// The word that a crash's bytes were made from.
    pub fn word(&self, input: &[u8]) -> Vec<char> {
        self.terms.encoding.decode(input).unwrap_or_default()
    }

    fn recheck(&mut self) -> cfglearn::Result<()> {
        unless_limit(self.rechecked.recheck())?;
        if self.rechecked.fell_silent() {
            if self.flags.journal.is_some() {
                terminal::hint("once the oracle works again, pass --retry-unanswered");
            }
            return Err(Error::oracle("it has stopped answering, even on inputs that it answered before"));
        }
        Ok(())
    }

    fn start_over(&mut self, examples: &[Vec<char>]) -> cfglearn::Result<()> {
        let journal = match &self.journal {
            Some(file) if file.is_default => {
                // Hours of answers must not be thrown away for an oracle that is only broken for now.
                self.flags.vet(&mut self.bare, examples)?;
                accepts_some(&mut self.bare, examples)?;
                terminal::say("the oracle's answers have changed since the unfinished run, so this one starts anew");
                file.answers.clear().map_err(Error::oracle)?;
                self.journal.take()
            }
            named => {
                self.disown_answers();
                let path = named.as_ref().map(|file| file.path.display().to_string()).unwrap_or_default();
                terminal::warn(format!("{path} is not used, because the oracle's answers have changed; delete it"));
                self.flags.default_journal(&self.bare, &self.program, self.terms)
            }
        };
        *self = self.flags.wrap(self.bare.clone(), self.program.clone(), journal, self.terms)?;
        Ok(())
    }
}

/// Fails if the oracle rejects each of the examples.
pub fn accepts_some(oracle: &mut dyn MembershipOracle<char>, examples: &[Vec<char>]) -> cfglearn::Result<()> {
    for example in examples {
        if oracle.ask(example)? != Answer::No {
            return Ok(());
        }
    }
    examples.first().map_or(Ok(()), |first| {
        Err(Error::AllExamplesRejected { count: examples.len(), message: oracle.explain(first) })
    })
}

/// A check on the oracle gives way to a limit, which the run itself reports.
fn unless_limit(result: cfglearn::Result<()>) -> cfglearn::Result<()> {
    match result {
        Err(Error::Limit(_)) => Ok(()),
        result => result,
    }
}
