//! An oracle's answer together with its message.

use crate::oracle::message::{gist, headline};
use crate::{Answer, MembershipOracle, Result};

/// What an oracle says of a word, in full.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Verdict {
    /// The answer.
    pub answer: Answer,
    /// For a yes, all that the oracle [explains](MembershipOracle::explain). Otherwise the line that names the cause.
    pub message: Option<String>,
}

impl Verdict {
    pub(super) fn of<T>(oracle: &mut dyn MembershipOracle<T>, word: &[T]) -> Result<Self> {
        oracle.ask(word).map(|answer| Self::explained(answer, oracle, word))
    }

    pub(super) fn explained<T>(answer: Answer, oracle: &mut dyn MembershipOracle<T>, word: &[T]) -> Self {
        let message = oracle.explain(word).map(|message| match answer {
            Answer::Yes => message,
            Answer::No => headline(&message).to_owned(),
            Answer::Unknown => message.lines().next().unwrap_or_default().to_owned(),
        });
        Self { answer, message }
    }

    /// What like verdicts share.
    pub(super) fn kind(&self) -> (Answer, Option<String>) {
        (self.answer, self.message.as_deref().filter(|_| self.answer != Answer::Yes).map(gist))
    }
}
