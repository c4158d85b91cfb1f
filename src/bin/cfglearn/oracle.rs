//! The oracle's flags, and the wrappers that they ask for.

use std::error::Error as _;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::thread;
use std::time::Duration;

use cfglearn::oracle::{
    Cache, Command, Counted, CrashFolder, Encoding, Journal, JournalError, Parallel, Program, ProgramError, Rechecked,
    Unfit, Worker,
};
use cfglearn::{Answer, Error, Limit, MembershipOracle};

use crate::failure::{Failure, Result};
use crate::terminal::{self, quoted};
use crate::{output, seconds, signals};

const DEFAULT_CRASHES: &str = "cfglearn-crashes";

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Oracle")]
pub struct OracleFlags {
    /// The program that accepts an input by exiting with 0. {} stands for a file with the input; without it, the
    /// input goes to standard input. No shell runs it
    #[arg(long = "oracle", value_name = "COMMAND")]
    pub command: Option<String>,
    /// Keep the program alive, and send it queries in the worker protocol
    #[arg(long)]
    worker: bool,
    /// The time after which a query has no answer [default: 10]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Duration>,
    /// The time that a worker may take to start [default: 20]
    #[arg(long, value_name = "SECONDS", value_parser = seconds, requires = "worker")]
    startup_timeout: Option<Duration>,
    /// How many queries run at once [default: the cores]
    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=4096))]
    jobs: Option<u16>,
    /// The extension of the file that {} stands for [default: that of the inputs]
    #[arg(long, value_name = "EXT")]
    extension: Option<String>,
    /// Append each answer to this file, and take the answers that it has
    #[arg(long, value_name = "FILE")]
    pub journal: Option<PathBuf>,
    /// Ask again what got no answer in the journal
    #[arg(long, requires = "journal")]
    retry_unanswered: bool,
    /// Where to keep the inputs that crash or hang the oracle
    #[arg(long, value_name = "FOLDER", default_value = DEFAULT_CRASHES)]
    pub crashes: PathBuf,
}

type Checked = Rechecked<Parallel<CrashFolder<Layer>>, char>;

/// The program with all its wrappers, and a handle on each that has something to tell.
pub struct Oracle {
    pub asked: Cache<Counted<Checked>>,
    pub program: Program,
    pub crash_folder: CrashFolder<Layer>,
    pub journal: Option<Journal<Layer>>,
    pub rechecked: Checked,
    pub encoding: Encoding,
    /// The workers that start with the run. Each takes a query to greet.
    pub workers: usize,
    crashes: PathBuf,
}

impl OracleFlags {
    /// Builds the oracle, and has Ctrl-C stop it.
    pub fn open(&self, command: &str, extension: &str, encoding: Encoding, max_queries: u64) -> Result<Oracle> {
        let program = Program::parse(command)
            .map_err(Failure::input)?
            .timeout(self.timeout.unwrap_or(Program::DEFAULT_TIMEOUT))
            .extension(self.extension.as_deref().unwrap_or(extension).trim_start_matches('.'))
            .encoding(encoding)
            .max_queries(max_queries);
        if self.worker && command.split_whitespace().any(|word| word == "{}") {
            return Err(Failure::input("a worker gets its queries on standard input, so its command takes no {}"));
        }
        // Most runs have no crash, so they need no right to make the default folder.
        if self.crashes.exists() || self.crashes != Path::new(DEFAULT_CRASHES) {
            output::check_folder(&self.crashes)?;
        }
        let startup_timeout = self.startup_timeout.unwrap_or(Worker::DEFAULT_STARTUP_TIMEOUT);
        let runs = match self.worker {
            true => Layer::new(Worker::new(program.clone()).startup_timeout(startup_timeout)),
            false => Layer::new(Command::new(program.clone())),
        };
        let journal = self.open_journal(runs.clone(), &program, encoding)?;
        let crash_folder = CrashFolder::new(journal.clone().map_or(runs, Layer::new), &program, &self.crashes);
        let jobs = self.jobs.map_or_else(|| thread::available_parallelism().map_or(1, NonZeroUsize::get), usize::from);
        let rechecked = Rechecked::new(Parallel::cloned(crash_folder.clone(), jobs)?);
        let asked = Cache::new(Counted::new(rechecked.clone()));

        let stopper = program.stopper();
        signals::on_interrupt(move || stopper.stop(Limit::Interrupted))?;
        let (workers, crashes) = (if self.worker { jobs } else { 0 }, self.crashes.clone());
        Ok(Oracle { asked, program, crash_folder, journal, rechecked, encoding, workers, crashes })
    }

    fn open_journal(&self, inner: Layer, program: &Program, encoding: Encoding) -> Result<Option<Journal<Layer>>> {
        let Some(path) = &self.journal else { return Ok(None) };
        let mode = if encoding == Encoding::Bytes { " (with --bytes)" } else { "" };
        let journal = Journal::open(inner, path, &format!("{program}{mode}")).map_err(|error| {
            let hint = match error {
                JournalError::Damaged { .. } => Some("delete that line to keep the other answers"),
                JournalError::Io(_) => None,
                _ => Some("name another file with --journal"),
            };
            Failure::file(path, error).hints(hint.map(String::from))
        })?;
        Ok(Some(if self.retry_unanswered { journal.retry_unanswered() } else { journal }))
    }

    /// An oracle's error, with the likely cures.
    pub fn diagnose(&self, error: Error) -> Failure {
        let cause = error.source();
        let (program, unfit) =
            (cause.and_then(|cause| cause.downcast_ref()), cause.and_then(|cause| cause.downcast_ref()));
        let mut hints = Vec::new();
        let hint = match (program, unfit) {
            (Some(ProgramError::Start { .. }), _) => {
                "the first word must be an executable on the PATH, or a path such as ./parser. No shell runs the \
                 command: for variables, ~ and pipes, use sh -c '...'"
            }
            (Some(ProgramError::NoFirstReply { .. }), _) => {
                "a worker must flush each reply, and read on. For one that is slow to start, raise --startup-timeout"
            }
            (Some(ProgramError::Protocol { .. }), _) => "a worker must write all but its replies to standard error",
            (_, Some(Unfit::AcceptsEverything)) => {
                hints = self.misuse_hints();
                "the program must exit with a status other than 0 on bad input, and a worker must reply no. If the \
                 language really is this lenient, pass --trust-oracle"
            }
            (_, Some(Unfit::Silent { .. })) => {
                "for a slow program, raise --timeout; for one that is slow to start, consider --worker"
            }
            _ => return error.into(),
        };
        Failure::from(error).hint(hint).hints(hints)
    }

    /// What in the command may make it give one answer to everything.
    pub fn misuse_hints(&self) -> Vec<String> {
        let command = self.command.as_deref().unwrap_or_default();
        let words = shell_words::split(command).unwrap_or_default();
        let is_shell_syntax = |word: &&String| word.starts_with(['|', '<', '>', '&', ';']) || word.starts_with("2>");
        let shell = words.iter().find(is_shell_syntax).map(|word| {
            format!("no shell runs the command, so `{word}` is an argument like any other; use sh -c '...'")
        });
        let stdin = (!self.worker && !command.contains("{}")).then(|| {
            "the command has no {}, so the input goes to its standard input; add {} to pass a file".to_owned()
        });
        shell.into_iter().chain(stdin).collect()
    }
}

impl Oracle {
    /// Keeps the answers of an oracle that is plainly broken out of the journal, where they would outlast its repair.
    pub fn disown_answers(&self) {
        if let Some(Err(error)) = self.journal.as_ref().map(Journal::roll_back) {
            terminal::warn(error);
        }
    }

    /// Tells of the inputs that got no answer, or two.
    pub fn tell_findings(&self) {
        let (unanswered, all) = (self.asked.inner().unanswered(), self.asked.inner().queries());
        let crashes = self.crash_folder.crashes();
        let entries = crashes.iter().map(|crash| {
            let place = match &crash.file {
                Ok(file) => file.display().to_string(),
                Err(error) => format!("{} (not saved: {error})", quoted(&self.word(&crash.input))),
            };
            let cause = crash.cause.as_deref().and_then(|cause| cause.lines().next());
            format!("{place}: {}", cause.unwrap_or("no answer"))
        });
        let folder = self.crashes.display();
        let heading = format!("{unanswered} of {all} queries got no answer, which is neither yes nor no");
        terminal::warn_of(
            format!("{heading}. The inputs that crashed or hung the oracle are kept in {folder}"),
            entries,
        );
        if unanswered > all / 20 {
            let retry = if self.journal.is_some() { " and pass --retry-unanswered" } else { "" };
            terminal::hint(format!("if the oracle is only slow, lower --jobs, or raise --timeout{retry}"));
        }
        terminal::warn_of(
            "the oracle changed its answer when it was asked again, so the results cannot be trusted. The inputs",
            self.rechecked.changed().iter().map(|word| quoted(word)),
        );
    }

    /// The word that a crash's bytes were made from.
    pub fn word(&self, input: &[u8]) -> Vec<char> {
        self.encoding.decode(input).unwrap_or_default()
    }
}

/// Any oracle that can be cloned for each job.
pub struct Layer(Box<dyn Cloneable>);

trait Cloneable: MembershipOracle<char> + Send {
    fn boxed(&self) -> Box<dyn Cloneable>;
}

impl<O: MembershipOracle<char> + Clone + Send + 'static> Cloneable for O {
    fn boxed(&self) -> Box<dyn Cloneable> {
        Box::new(self.clone())
    }
}

impl Layer {
    fn new(oracle: impl Cloneable + 'static) -> Self {
        Self(Box::new(oracle))
    }
}

impl Clone for Layer {
    fn clone(&self) -> Self {
        Self(self.0.boxed())
    }
}

impl MembershipOracle<char> for Layer {
    fn ask(&mut self, word: &[char]) -> cfglearn::Result<Answer> {
        self.0.ask(word)
    }

    fn explain(&mut self, word: &[char]) -> Option<String> {
        self.0.explain(word)
    }
}
