//! How a command ends.

use std::fmt::Display;
use std::path::Path;

use cfglearn::{Error, Limit};

use crate::terminal;

pub type Result<T = Status> = std::result::Result<T, Failure>;

/// The exit status.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Done = 0,
    /// An input that the grammar does not derive, or on which two parsers disagree.
    Found = 1,
    BadInput = 2,
    RunFailed = 3,
    Interrupted = 130,
}

impl Status {
    pub const HELP: &str = "Exit status: 0 done, also at a limit; 1 `parse` rejects an input, or `diff` has a \
        case; 2 bad arguments or files; 3 the oracle failed, or no grammar came of it; 130 interrupted.";
}

/// An error, and what the user might do about it.
#[derive(Clone, Debug)]
pub struct Failure {
    status: Status,
    message: String,
    hints: Vec<String>,
}

impl Failure {
    pub fn new(status: Status, message: impl Display) -> Self {
        Self { status, message: message.to_string(), hints: Vec::new() }
    }

    pub fn input(message: impl Display) -> Self {
        Self::new(Status::BadInput, message)
    }

    pub fn file(path: impl AsRef<Path>, cause: impl Display) -> Self {
        Self::input(format!("{}: {cause}", path.as_ref().display()))
    }

    pub fn hint(self, hint: impl Into<String>) -> Self {
        self.hints([hint.into()])
    }

    pub fn hints(mut self, hints: impl IntoIterator<Item = String>) -> Self {
        self.hints.extend(hints);
        self
    }

    pub fn message(&self) -> &str {
        &self.message
    }

    pub fn tell_hints(&self) {
        self.hints.iter().for_each(terminal::hint);
    }

    pub fn tell(self) -> Status {
        terminal::say(format!("error: {}", self.message));
        self.tell_hints();
        self.status
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let status = match error {
            Error::Limit(Limit::Interrupted) => Status::Interrupted,
            Error::ZeroParameter { .. } => Status::BadInput,
            _ => Status::RunFailed,
        };
        Self::new(status, error)
    }
}
