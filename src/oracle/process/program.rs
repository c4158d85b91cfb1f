use std::collections::VecDeque;
use std::time::Duration;
use std::{fmt, io};

use super::{Encoding, Stopper, Verdict};
use crate::oracle::Fingerprint;
use crate::oracle::shared::Shared;
use crate::{Answer, Error, Limit};

/// More than the default limit on examples, so that each rejected example can be explained.
const KEPT_MESSAGES: usize = 1 << 14;

/// A command line and the terms on which it runs, for a [`Command`](super::Command) or a [`Worker`](super::Worker).
///
/// Clones share the count of queries and the [`Stopper`].
#[derive(Clone, Debug)]
pub struct Program {
    /// Never empty.
    pub(super) words: Vec<String>,
    pub(super) timeout: Duration,
    pub(super) encoding: Encoding,
    pub(super) stopper: Stopper,
    extension: String,
    max_queries: u64,
    ledger: Shared<Ledger>,
}

#[derive(Debug, Default)]
struct Ledger {
    queries: u64,
    messages: VecDeque<(Fingerprint, String)>,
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
    /// The time that a query may take, unless [`timeout`](Self::timeout) says otherwise.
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

    /// Sets the time after which a query has no answer, and the program's whole process group is killed.
    #[must_use]
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.timeout = timeout;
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

    /// Keeps a verdict's message, so that explaining it takes no second run.
    pub(super) fn remember(&self, input: &[u8], (answer, message): Verdict) -> Answer {
        if answer != Answer::Yes && !message.is_empty() {
            let entry = (Fingerprint::of(input), message);
            let messages = &mut self.ledger.lock().messages;
            messages.truncate(KEPT_MESSAGES - 1);
            messages.push_front(entry);
        }
        answer
    }

    pub(super) fn message(&self, input: &[u8]) -> Option<String> {
        let key = Fingerprint::of(input);
        self.ledger.lock().messages.iter().find(|(other, _)| *other == key).map(|(_, message)| message.clone())
    }
}

/// The command line, quoted as [`Program::parse`] reads it.
impl fmt::Display for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&shell_words::join(&self.words))
    }
}
