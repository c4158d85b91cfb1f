//! What can go wrong while learning.

use std::time::Duration;

/// The result of anything that may ask an oracle.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a learner or an oracle could not go on. A learner that returns one stays usable.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A limit was reached. [`Runner`](crate::Runner) turns this into a [`StopReason`](crate::StopReason).
    #[error(transparent)]
    Limit(#[from] Limit),
    /// The oracle is broken, as opposed to giving no answer on one input.
    #[error("the oracle failed: {0}")]
    Oracle(#[source] Box<dyn std::error::Error + Send + Sync>),
    /// The presentation could not give its next example.
    #[error("the examples could not be read: {0}")]
    Presentation(#[source] Box<dyn std::error::Error + Send + Sync>),
    /// The oracle gave no answer, and the algorithm needs every answer.
    #[error("the oracle gave no answer on {word}, and this learner needs every answer")]
    Unanswered {
        /// The input, as printed.
        word: String,
    },
    /// The oracle rejects a word that was given as an example.
    #[error("the oracle rejects the example {example}{}", aside(message))]
    RejectedExample {
        /// The example, as printed.
        example: String,
        /// The oracle's own message.
        message: Option<String>,
    },
    /// The oracle rejects every example.
    #[error("the oracle rejects {}{}", all(*count), aside(message))]
    AllExamplesRejected {
        /// How many examples there were.
        count: usize,
        /// The oracle's own message on the first.
        message: Option<String>,
    },
    /// An example has a symbol outside the alphabet that the learner was given.
    #[error("the symbol {symbol} at position {position} of an example is not in the alphabet")]
    ForeignSymbol {
        /// The symbol, as printed.
        symbol: String,
        /// Its place in the example, counted from zero.
        position: usize,
    },
    /// A parameter that must be positive is zero.
    #[error("the parameter `{name}` must be at least 1")]
    ZeroParameter {
        /// The parameter's name.
        name: &'static str,
    },
    /// An example is longer than [`Limits::example_length`](crate::Limits::example_length).
    #[error("example {index} has {length} symbols, and the limit is {limit}")]
    ExampleTooLong {
        /// The example's place in the presentation, counted from zero.
        index: usize,
        /// Its length.
        length: usize,
        /// The greatest length allowed.
        limit: usize,
    },
}

impl Error {
    /// Wraps the cause of an oracle's failure: any error, or a message.
    pub fn oracle(cause: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Self {
        Self::Oracle(cause.into())
    }

    /// Whether the same work would fail again, however many queries and however much time it got.
    pub(crate) fn is_lasting(&self) -> bool {
        matches!(self, Self::Limit(Limit::Size { .. }) | Self::Unanswered { .. })
    }
}

/// Passes on a parameter that must not be zero.
pub(crate) fn positive(name: &'static str, value: usize) -> Result<usize> {
    if value == 0 { Err(Error::ZeroParameter { name }) } else { Ok(value) }
}

fn all(count: usize) -> String {
    if count == 1 { "the only example".into() } else { format!("all {count} examples") }
}

fn aside(message: &Option<String>) -> String {
    message.as_ref().map(|message| format!(": {message}")).unwrap_or_default()
}

/// A limit that ended a run.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Limit {
    /// This many examples were taken, and there are more.
    #[error("the limit of {0} examples was reached")]
    Examples(usize),
    /// This many queries were asked, and another was needed.
    #[error("the limit of {0} queries was reached")]
    Queries(u64),
    /// This much time has passed.
    #[error("the time limit of {0:?} was reached")]
    Time(Duration),
    /// The process holds more than this many bytes.
    #[error("the memory limit of {} MB was reached", .0 / 1_000_000)]
    Memory(u64),
    /// The hypothesis, or something that it is built from, would grow too large.
    #[error("the {what} would grow to {size}, past the size limit of {limit}")]
    Size {
        /// What grew.
        what: &'static str,
        /// The size that it would reach, at least.
        size: u64,
        /// The greatest size allowed.
        limit: u64,
    },
    /// The observer asked the run to stop.
    #[error("the run was interrupted")]
    Interrupted,
}
