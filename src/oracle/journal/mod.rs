//! Answers kept on disk.

pub(super) mod format;

use std::fs::File;
use std::io::{self, BufReader, Seek, Write};
use std::path::Path;

use format::{Contents, Key, Record};
use hashbrown::HashSet;
use serde::Serialize;

use super::shared::Shared;
use super::{Answer, MembershipOracle};
use crate::{Error, Result};

/// Appends each answer to a file as it arrives, and serves the answers of earlier runs.
///
/// A run that was killed at any moment loses only the queries in flight. Clones share the file. It asks one word at a
/// time, so it goes inside a [`Parallel`](super::Parallel), where it records each answer without waiting for the batch.
/// A word that is asked twice in one run reaches the oracle twice, as [`Rechecked`](super::Rechecked) needs.
///
/// ```
/// use cfglearn::oracle::{Answer, Journal, MembershipOracle};
///
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("answers");
/// Journal::open(|word: &[char]| word.len() == 1, &path, "my parser 1.0")?.ask(&['a'])?;
///
/// let mut resumed = Journal::open(|_: &[char]| -> bool { unreachable!() }, &path, "my parser 1.0")?;
/// assert_eq!(resumed.ask(&['a'])?, Answer::Yes);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Journal<O> {
    inner: O,
    log: Shared<Log>,
}

#[derive(Debug)]
struct Log {
    file: File,
    oracle: String,
    contents: Contents,
    /// The words that this run has recorded.
    fresh: HashSet<Key>,
    served: u64,
}

/// Why a journal cannot be used. The file is left as it was.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum JournalError {
    /// The file is something else.
    #[error("the file is not a journal")]
    NotAJournal,
    /// The file has a format that this version of the crate does not know.
    #[error("the journal has format {0}, and only format {known} can be read", known = format::VERSION)]
    Version(String),
    /// The answers are another oracle's.
    #[error("the journal was made with another oracle: {recorded}")]
    OtherOracle {
        /// The oracle that the file names.
        recorded: String,
    },
    /// A record other than the last is not as it was written.
    #[error("line {line} of the journal is damaged")]
    Damaged {
        /// The line, counted from one.
        line: u64,
    },
    /// The file could not be read or written. From a query, this comes inside [`Error::Oracle`].
    #[error("cannot read or write the journal: {0}")]
    Io(#[from] io::Error),
}

impl<O> Journal<O> {
    /// Opens or makes the journal at `path`, and drops a torn last record.
    ///
    /// `oracle` names what gives the answers, such as a command line or a parser's version.
    ///
    /// # Errors
    /// If the file is not a journal, is damaged, or was made under another name.
    pub fn open(inner: O, path: impl AsRef<Path>, oracle: &str) -> Result<Self, JournalError> {
        let file = File::options().read(true).append(true).create(true).open(path)?;
        if !file.metadata()?.is_file() {
            return Err(JournalError::NotAJournal);
        }
        let contents = Contents::read(BufReader::new(&file))?;
        if let Some(recorded) = contents.oracle.clone().filter(|recorded| recorded != oracle) {
            return Err(JournalError::OtherOracle { recorded });
        }
        file.set_len(contents.length)?;
        let log = Log { file, oracle: oracle.to_owned(), contents, fresh: HashSet::new(), served: 0 };
        Ok(Self { inner, log: Shared::new(log) })
    }

    /// Asks again the words that got no answer in earlier runs, as is due after a longer time-out.
    #[must_use]
    pub fn retry_unanswered(self) -> Self {
        self.log.lock().contents.answers.retain(|_, answer| *answer != Answer::Unknown);
        self
    }

    /// The number of queries that were answered from the journal.
    pub fn served(&self) -> u64 {
        self.log.lock().served
    }

    /// Takes back all that was recorded since [`open`](Self::open), for when the oracle turns out to be broken.
    ///
    /// # Errors
    /// If the file cannot be cut or read.
    pub fn roll_back(&self) -> Result<(), JournalError> {
        let log = &mut *self.log.lock();
        log.file.set_len(log.contents.length)?;
        log.file.rewind()?;
        log.fresh.clear();
        log.contents = Contents::read(BufReader::new(&log.file))?;
        Ok(())
    }
}

impl Log {
    fn serve(&mut self, key: Key) -> Option<Answer> {
        self.contents.answers.get(&key).copied().filter(|_| !self.fresh.contains(&key)).inspect(|_| self.served += 1)
    }

    /// Writes a record in one call, with no buffer that a killed process would lose.
    fn append(&mut self, record: Record) -> Result<(), JournalError> {
        if self.contents.oracle.is_none() {
            let oracle = Record::Oracle(self.oracle.clone());
            self.file.write_all((format::first_line() + &oracle.to_line()?).as_bytes())?;
            self.contents.add(oracle);
        }
        self.file.write_all(record.to_line()?.as_bytes())?;
        self.contents.add(record);
        Ok(())
    }
}

impl<T: Serialize, O: MembershipOracle<T>> MembershipOracle<T> for Journal<O> {
    fn ask(&mut self, word: &[T]) -> Result<Answer> {
        let key = Key::of(word).map_err(Error::oracle)?;
        if let Some(answer) = self.log.lock().serve(key) {
            return Ok(answer);
        }
        let answer = self.inner.ask(word)?;
        let mut log = self.log.lock();
        if log.fresh.insert(key) {
            log.append(Record::answer(key, answer)).map_err(Error::oracle)?;
        }
        Ok(answer)
    }

    fn explain(&mut self, word: &[T]) -> Option<String> {
        let key = Key::of(word).ok()?;
        if let Some(message) = self.log.lock().contents.messages.get(&key) {
            return Some(message.clone());
        }
        let message = self.inner.explain(word)?;
        // If the file cannot be written, the next query says so.
        let _ = self.log.lock().append(Record::Message(key, message.clone()));
        Some(message)
    }
}
