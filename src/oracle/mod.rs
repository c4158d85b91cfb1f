//! Who says whether a word is in the language.
//!
//! A closure or a grammar is an oracle, and with the feature `process`, on Unix, so is any program: see `Command` and
//! `Worker`. The other types wrap an oracle. For a long run they nest in this order, from the outside in:
//! [`Rechecked`], [`Parallel`], `CrashFolder`, `Journal` (feature `journal`).

mod budget;
mod cache;
mod counted;
#[cfg(feature = "journal")]
mod journal;
pub(crate) mod message;
mod parallel;
#[cfg(all(feature = "process", unix))]
mod process;
mod rechecked;
mod shared;
mod vet;

pub use budget::Budget;
pub use cache::Cache;
pub(crate) use cache::Fingerprint;
pub use counted::Counted;
#[cfg(feature = "journal")]
pub use journal::{Journal, JournalError};
pub use parallel::Parallel;
#[cfg(all(feature = "process", unix))]
pub use process::{Command, Crash, CrashFolder, Encoding, Program, ProgramError, Stopper, Worker};
pub use rechecked::Rechecked;
pub use vet::{Unfit, vet};

/// The readers of journals, workers' replies and programs' messages, on bytes, for fuzzing. No part of the API.
#[cfg(all(feature = "journal", feature = "process", unix))]
#[doc(hidden)]
pub mod readers {
    pub fn journal(bytes: &[u8]) -> Result<(), super::JournalError> {
        super::journal::format::Contents::read(bytes).map(drop)
    }

    pub fn message(bytes: &[u8]) -> String {
        super::process::fault::Scanner::default().feed(bytes);
        super::message::gist(super::message::headline(&String::from_utf8_lossy(bytes)))
    }

    pub fn reply(bytes: &[u8]) -> Result<(super::Answer, String), super::ProgramError> {
        super::process::worker::parse_reply(bytes)
    }
}

use crate::Result;

/// What an oracle says of one word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Answer {
    /// The word is in the language.
    Yes,
    /// The word is not in the language.
    No,
    /// No answer: a time-out or a crash on this one word. It counts as neither yes nor no.
    Unknown,
}

impl From<bool> for Answer {
    fn from(accepted: bool) -> Self {
        if accepted { Self::Yes } else { Self::No }
    }
}

/// Decides membership in the language to learn.
///
/// A closure from `&[T]` to `bool` or [`Answer`] is one, and so is a [`Grammar`](crate::Grammar).
pub trait MembershipOracle<T> {
    /// Whether the word is in the language.
    ///
    /// # Errors
    /// An error means that the oracle is broken, and ends the run: see [`Error::oracle`](crate::Error::oracle).
    /// For trouble with this word alone, return [`Answer::Unknown`].
    fn ask(&mut self, word: &[T]) -> Result<Answer>;

    /// One answer for each word, in order. Override it, and [`width`](Self::width), to answer several at once.
    ///
    /// # Errors
    /// As for [`ask`](Self::ask).
    fn ask_batch(&mut self, words: &[&[T]]) -> Result<Vec<Answer>> {
        words.iter().map(|word| self.ask(word)).collect()
    }

    /// How many words the oracle answers in the time of one. Above 1, learners ask ahead of need to fill batches.
    fn width(&self) -> usize {
        1
    }

    /// The oracle's own message on a word that it rejected, such as a parser's error.
    ///
    /// On a word that it accepted, it may give its output, for a [`Diff`](crate::evaluate::Diff) to compare.
    fn explain(&mut self, _word: &[T]) -> Option<String> {
        None
    }
}

impl<T, A: Into<Answer>, F: FnMut(&[T]) -> A> MembershipOracle<T> for F {
    fn ask(&mut self, word: &[T]) -> Result<Answer> {
        Ok(self(word).into())
    }
}

/// Implements `width` and `explain` by passing them to the oracle that a wrapper holds.
macro_rules! forward_to {
    ($this:ident => $inner:expr) => {
        fn width(&$this) -> usize {
            $inner.width()
        }

        fn explain(&mut $this, word: &[T]) -> Option<String> {
            $inner.explain(word)
        }
    };
}
pub(crate) use forward_to;

macro_rules! pointer_is_oracle {
    ($($pointer:ty),*) => {$(
        impl<T> MembershipOracle<T> for $pointer {
            fn ask(&mut self, word: &[T]) -> Result<Answer> {
                (**self).ask(word)
            }

            fn ask_batch(&mut self, words: &[&[T]]) -> Result<Vec<Answer>> {
                (**self).ask_batch(words)
            }

            forward_to!(self => **self);
        }
    )*};
}
pointer_is_oracle!(
    &mut (dyn MembershipOracle<T> + '_),
    Box<dyn MembershipOracle<T> + '_>,
    Box<dyn MembershipOracle<T> + Send + '_>
);
