//! The crate's learners, by name.

use std::fmt;
use std::str::FromStr;

use crate::learner::lazy::Lazy;
use crate::learner::papers::{Clark, Dual, Leiss, Primal};
use crate::{Learner, Result, Symbol};

/// One of the crate's learners on symbols, with its parameters.
///
/// It is written `lazy`, `leiss(f=2)` or `dual(r=1, k=2)`. The form `dual:r=1,k=2` needs no quotes in a shell.
/// What is left out is as in [`ALL`](Self::ALL).
///
/// ```
/// use cfglearn::evaluate::BuiltIn;
///
/// assert_eq!("dual:k=2".parse(), Ok(BuiltIn::Dual { r: 2, k: 2 }));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum BuiltIn {
    /// [`Lazy`].
    Lazy,
    /// [`Clark`].
    Clark {
        /// The most contexts that generate a nonterminal.
        f: Option<usize>,
    },
    /// [`Leiss`].
    Leiss {
        /// The most contexts that generate a nonterminal.
        f: Option<usize>,
    },
    /// [`Dual`].
    Dual {
        /// The most nonterminals in a rule's body.
        r: usize,
        /// The most contexts in a nonterminal.
        k: usize,
    },
    /// [`Primal`].
    Primal {
        /// The most nonterminals in a rule's body.
        r: usize,
        /// The most strings in a nonterminal.
        k: usize,
    },
}

impl BuiltIn {
    /// Each learner, with no bound `f`, with `r = 2` and with `k = 1`.
    pub const ALL: [Self; 5] = [
        Self::Lazy,
        Self::Clark { f: None },
        Self::Leiss { f: None },
        Self::Dual { r: 2, k: 1 },
        Self::Primal { r: 2, k: 1 },
    ];

    /// A new learner. Only Clark's and Leiß's use the alphabet, and only the lazy one uses the seed.
    ///
    /// # Errors
    /// [`Error::ZeroParameter`](crate::Error::ZeroParameter).
    pub fn build<T: Symbol>(self, alphabet: &[T], seed: u64) -> Result<Box<dyn Learner<T> + Send + Sync>> {
        let alphabet = alphabet.iter().cloned();
        Ok(match self {
            Self::Lazy => Box::new(Lazy::new().seed(seed)),
            Self::Clark { f: None } => Box::new(Clark::new(alphabet)),
            Self::Clark { f: Some(f) } => Box::new(Clark::new(alphabet).bounded(f)?),
            Self::Leiss { f: None } => Box::new(Leiss::new(alphabet)),
            Self::Leiss { f: Some(f) } => Box::new(Leiss::new(alphabet).bounded(f)?),
            Self::Dual { r, k } => Box::new(Dual::new(r, k)?),
            Self::Primal { r, k } => Box::new(Primal::new(r, k)?),
        })
    }

    fn family(self) -> &'static str {
        match self {
            Self::Lazy => "lazy",
            Self::Clark { .. } => "clark",
            Self::Leiss { .. } => "leiss",
            Self::Dual { .. } => "dual",
            Self::Primal { .. } => "primal",
        }
    }
}

impl fmt::Display for BuiltIn {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.family())?;
        match self {
            Self::Lazy | Self::Clark { f: None } | Self::Leiss { f: None } => Ok(()),
            Self::Clark { f: Some(f) } | Self::Leiss { f: Some(f) } => write!(out, "(f={f})"),
            Self::Dual { r, k } | Self::Primal { r, k } => write!(out, "(r={r}, k={k})"),
        }
    }
}

impl FromStr for BuiltIn {
    type Err = NameError;

    fn from_str(text: &str) -> Result<Self, NameError> {
        let mut parts = text.split([':', ',', '(', ')']).map(str::trim).filter(|part| !part.is_empty());
        let family = parts.next().unwrap_or_default();
        let mut learner = (Self::ALL.into_iter().find(|learner| learner.family() == family))
            .ok_or_else(|| NameError::new(family, "a learner: lazy, clark, leiss, dual or primal"))?;
        for part in parts {
            let (name, value) = part.split_once('=').unwrap_or((part, ""));
            let parameter = match (&mut learner, name.trim()) {
                (Self::Clark { f } | Self::Leiss { f }, "f") => f.insert(0),
                (Self::Dual { r, .. } | Self::Primal { r, .. }, "r") => r,
                (Self::Dual { k, .. } | Self::Primal { k, .. }, "k") => k,
                _ => {
                    let expected = "a parameter of this learner: clark and leiss take f, dual and primal take r and k";
                    return Err(NameError::new(name, expected));
                }
            };
            *parameter = (value.trim().parse().ok().filter(|&value| value > 0))
                .ok_or_else(|| NameError::new(part, "a parameter with a whole number from 1, such as k=2"))?;
        }
        Ok(learner)
    }
}

/// Text that names no [`BuiltIn`] learner, or no [`Order`](super::Order).
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{found:?} is not {expected}")]
pub struct NameError {
    found: String,
    expected: &'static str,
}

impl NameError {
    pub(super) fn new(found: &str, expected: &'static str) -> Self {
        Self { found: found.to_owned(), expected }
    }
}
