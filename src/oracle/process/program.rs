use std::sync::Arc;
use std::time::Duration;
use std::{fmt, io, mem};

use hashbrown::HashMap;

use super::guard::Guard;
use super::pace::Pace;
use super::seats::Seats;
use super::{Encoding, Stopper, Verdict};
use crate::oracle::Fingerprint;
use crate::oracle::shared::Shared;
use crate::{Answer, Error, Limit};

/// More than the default limit on examples, so that each rejected example can be explained.
const KEPT_MESSAGES: usize = 1 << 14;

/// A command line and the terms on which it runs, for a [`Command`](super::Command) or a [`Worker`](super::Worker).
///
/// Clones share the count of queries, the adaptive time-out and the [`Stopper`].
///
/// The first query starts one `/bin/sh` beside the program. If this process is killed, that shell kills the program and
/// removes its temporary files. Two settings of this process may change: an ignored SIGCHLD gets its default action,
/// and the soft limit on open files rises as far as the programs that run at once need.
#[derive(Clone, Debug)]
pub struct Program {
    /// Never empty.
    pub(super) words: Vec<String>,
    pub(super) timeout: Duration,
    adapts: bool,
    pub(super) reject_statuses: Vec<u8>,
    pub(super) keeps_outputs: bool,
    pub(super) guard: Arc<Guard>,
    pub(super) seats: Arc<Seats>,
    pub(super) encoding: Encoding,
    pub(super) stopper: Stopper,
    extension: String,
    max_queries: u64,
    ledger: Shared<Ledger>,
}

#[derive(Debug, Default)]
struct Ledger {
    queries: u64,
    pace: Pace,
    messages: HashMap<Fingerprint, String>,
    /// The messages before those, which go when those are full.
    older_messages: HashMap<Fingerprint, String>,
}

/// Why a program cannot serve as an oracle. From a query, it comes inside [`Error::Oracle`].
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ProgramError {
    /// The command line has no words.
    #[error("the oracle command is empty")]
    Empty,
    /// The command line ends inside quotes.
    #[error("the oracle command lacks a closing quote")]
    OpenQuote,
    /// The program could not be started.
    #[error("cannot run `{program}`: {cause}")]
    Start {
        /// The first word of the command line.
        program: String,
        /// The system's reason.
        cause: io::Error,
    },
    /// The program, such as a shell, exited with 126 or 127: it could not run a command of its own.
    #[error("it cannot run a command: it {cause}")]
    CannotRun {
        /// How it ended, and what it wrote.
        cause: String,
    },
    /// A worker gave no first reply.
    #[error("the worker gave no first reply: {cause}")]
    NoFirstReply {
        /// How it ended, and what it wrote.
        cause: String,
    },
    /// A worker wrote something that is not a reply.
    #[error("the worker wrote {output:?} where one line with `yes`, `no` or `unknown` was due")]
    Protocol {
        /// What it wrote.
        output: String,
    },
    /// The system refused a pipe, a thread or a temporary file.
    #[error("cannot set up a pipe or a temporary file: {0}")]
    System(#[from] io::Error),
}

impl From<ProgramError> for Error {
    fn from(cause: ProgramError) -> Self {
        Self::oracle(cause)
    }
}

impl Program {
    /// The longest time that a query may take by default: see [`adaptive_timeout`](Self::adaptive_timeout).
    pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);

    /// Takes the program and its arguments.
    ///
    /// # Errors
    /// If there are no words.
    pub fn new(words: impl IntoIterator<Item = impl Into<String>>) -> Result<Self, ProgramError> {
        let words: Vec<String> = words.into_iter().map(Into::into).collect();
        if words.is_empty() {
            return Err(ProgramError::Empty);
        }
        Ok(Self {
            words,
            timeout: Self::DEFAULT_TIMEOUT,
            adapts: true,
            reject_statuses: Vec::new(),
            keeps_outputs: false,
            guard: Arc::new(Guard::new()),
            seats: Arc::new(Seats::new()),
            encoding: Encoding::default(),
            stopper: Stopper::new()?,
            extension: String::new(),
            max_queries: u64::MAX,
            ledger: Shared::default(),
        })
    }

    /// Splits a command line into words by the shell's rules for quotes. No shell runs it, and nothing is expanded.
    ///
    /// # Errors
    /// If it is empty or lacks a closing quote.
    pub fn parse(command_line: &str) -> Result<Self, ProgramError> {
        Self::new(shell_words::split(command_line).map_err(|_| ProgramError::OpenQuote)?)
    }

    /// Sets a fixed time after which a query has no answer, and the program's whole process group is killed.
    #[must_use]
    pub fn timeout(mut self, timeout: Duration) -> Self {
        (self.timeout, self.adapts) = (timeout, false);
        self
    }

    /// Has the time-out follow the answers, up to `longest`. This is the default, with ten seconds.
    ///
    /// Until the program has hung, each query gets `longest`. From then on it gets five times the slowest answer, at
    /// least half a second, and more for an input longer than any that was answered. The 8th hang, the 64th and so on
    /// are waited out again, in case they are slow answers.
    #[must_use]
    pub fn adaptive_timeout(mut self, longest: Duration) -> Self {
        (self.timeout, self.adapts) = (longest, true);
        self
    }

    /// Has a [`Command`](super::Command) take these exit statuses as rejections, as for a parser that rejects by a
    /// panic. A sanitizer's report is still a crash.
    #[must_use]
    pub fn reject_statuses(mut self, statuses: impl IntoIterator<Item = u8>) -> Self {
        self.reject_statuses = statuses.into_iter().collect();
        self
    }

    /// Has [`explain`](crate::MembershipOracle::explain) give the output on a recent input that was accepted.
    ///
    /// That is a command's standard output without the white space at its ends, or what follows a worker's `yes`. Of
    /// a command's long output, it is the two ends and a hash of the whole.
    #[must_use]
    pub fn keep_outputs(mut self) -> Self {
        self.keeps_outputs = true;
        self
    }

    /// Sets how words of `char` become bytes. Default: UTF-8.
    #[must_use]
    pub fn encoding(mut self, encoding: Encoding) -> Self {
        self.encoding = encoding;
        self
    }

    /// Sets the extension, without the dot, of files that hold an input.
    ///
    /// Only letters, digits and `._+-` are kept, since the path may be pasted into a script.
    #[must_use]
    pub fn extension(mut self, extension: &str) -> Self {
        self.extension = extension.chars().filter(|&c| c.is_alphanumeric() || "._+-".contains(c)).collect();
        self
    }

    /// Limits the inputs that the program gets, for whatever reason. A further one fails with [`Limit::Queries`].
    #[must_use]
    pub fn max_queries(mut self, limit: u64) -> Self {
        self.max_queries = limit;
        self
    }

    /// The number of inputs that the program has got.
    pub fn queries(&self) -> u64 {
        self.ledger.lock().queries
    }

    /// The number of inputs on which the program has timed out.
    pub fn hangs(&self) -> u64 {
        self.ledger.lock().pace.hangs
    }

    /// How many queries can run at once within the hard limit on open files. Further ones wait their turn.
    pub fn most_jobs(&self) -> usize {
        self.seats.capacity
    }

    /// A handle that ends the queries from another thread.
    pub fn stopper(&self) -> Stopper {
        self.stopper.clone()
    }

    pub(super) fn file_name(&self, stem: &str) -> String {
        if self.extension.is_empty() { stem.to_owned() } else { format!("{stem}.{}", self.extension) }
    }

    /// Counts a query that is about to be sent.
    pub(super) fn spend(&self) -> Result<(), Limit> {
        self.stopper.check()?;
        let mut ledger = self.ledger.lock();
        if ledger.queries >= self.max_queries {
            return Err(Limit::Queries(self.max_queries));
        }
        ledger.queries += 1;
        Ok(())
    }

    /// The time-out for an input of this length.
    pub(super) fn time_for(&self, length: usize) -> Duration {
        if self.adapts { self.ledger.lock().pace.timeout(length, self.timeout) } else { self.timeout }
    }

    pub(super) fn count_answer(&self, length: usize, time: Duration) {
        self.ledger.lock().pace.answered(length, time);
    }

    pub(super) fn count_hang(&self) {
        self.ledger.lock().pace.hangs += 1;
    }

    /// Keeps a verdict's message, so that explaining it takes no second run.
    pub(super) fn remember(&self, input: &[u8], (answer, message): Verdict) -> Answer {
        if (answer != Answer::Yes || self.keeps_outputs) && !message.is_empty() {
            let key = Fingerprint::of(input);
            let ledger = &mut *self.ledger.lock();
            if ledger.messages.len() == KEPT_MESSAGES {
                ledger.older_messages = mem::take(&mut ledger.messages);
            }
            ledger.messages.insert(key, message);
        }
        answer
    }

    pub(super) fn message(&self, input: &[u8]) -> Option<String> {
        let key = Fingerprint::of(input);
        let ledger = self.ledger.lock();
        ledger.messages.get(&key).or_else(|| ledger.older_messages.get(&key)).cloned()
    }
}

/// The command line, quoted as [`Program::parse`] reads it.
impl fmt::Display for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&shell_words::join(&self.words))
    }
}
