//! The crate's learners, by name.

use std::fmt;
use std::str::FromStr;

use crate::learner::automaton::Automaton;
use crate::learner::lazy::Lazy;
use crate::learner::on_demand::{LazyDual, LazyPrimal};
use crate::learner::papers::{Clark, Dual, Leiss, Primal, Yoshinaka};
use crate::learner::substitutable::Substitutable;
use crate::{Learner, Result, Symbol};

const PARAMETERS: &str = "clark, leiss and yoshinaka take f; dual and primal r and k; lazy-dual and lazy-primal k; \
    substitutable k and l";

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
    /// [`Automaton`], which finds its brackets.
    Automaton,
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
    /// [`Yoshinaka`].
    Yoshinaka {
        /// The most contexts in a nonterminal.
        f: Option<usize>,
    },
    /// [`LazyDual`].
    LazyDual {
        /// The most contexts in a nonterminal.
        k: usize,
    },
    /// [`LazyPrimal`].
    LazyPrimal {
        /// The most strings in a nonterminal.
        k: usize,
    },
    /// [`Substitutable`].
    Substitutable {
        /// The symbols that two strings must begin with alike.
        k: usize,
        /// The symbols that they must end with alike.
        l: usize,
    },
}

impl BuiltIn {
    /// Each learner, with no bound `f`, with `r = 2` and with the least `k` and `l`.
    pub const ALL: [Self; 10] = [
        Self::Lazy,
        Self::Clark { f: None },
        Self::Leiss { f: None },
        Self::Dual { r: 2, k: 1 },
        Self::Primal { r: 2, k: 1 },
        Self::Yoshinaka { f: None },
        Self::LazyDual { k: 1 },
        Self::LazyPrimal { k: 1 },
        Self::Substitutable { k: 0, l: 0 },
        Self::Automaton,
    ];

    /// A new learner. Only those with a bound `f` use the alphabet, and only the lazy ones and the automaton use the seed.
    ///
    /// # Errors
    /// [`Error::ZeroParameter`](crate::Error::ZeroParameter).
    pub fn build<T: Symbol>(self, alphabet: &[T], seed: u64) -> Result<Box<dyn Learner<T> + Send + Sync>> {
        let alphabet = alphabet.iter().cloned();
        Ok(match self {
            Self::Lazy => Box::new(Lazy::new().seed(seed)),
            Self::Automaton => Box::new(Automaton::new().seed(seed)),
            Self::Clark { f: None } => Box::new(Clark::new(alphabet)),
            Self::Clark { f: Some(f) } => Box::new(Clark::new(alphabet).bounded(f)?),
            Self::Leiss { f: None } => Box::new(Leiss::new(alphabet)),
            Self::Leiss { f: Some(f) } => Box::new(Leiss::new(alphabet).bounded(f)?),
            Self::Dual { r, k } => Box::new(Dual::new(r, k)?),
            Self::Primal { r, k } => Box::new(Primal::new(r, k)?),
            Self::Yoshinaka { f } => Box::new(f.into_iter().try_fold(Yoshinaka::new(alphabet), Yoshinaka::bounded)?),
            Self::LazyDual { k } => Box::new(LazyDual::new(k)?.seed(seed)),
            Self::LazyPrimal { k } => Box::new(LazyPrimal::new(k)?.seed(seed)),
            Self::Substitutable { k, l } => Box::new(Substitutable::new(k, l)),
        })
    }

    fn family(self) -> &'static str {
        match self {
            Self::Lazy => "lazy",
            Self::Automaton => "automaton",
            Self::Clark { .. } => "clark",
            Self::Leiss { .. } => "leiss",
            Self::Dual { .. } => "dual",
            Self::Primal { .. } => "primal",
            Self::Yoshinaka { .. } => "yoshinaka",
            Self::LazyDual { .. } => "lazy-dual",
            Self::LazyPrimal { .. } => "lazy-primal",
            Self::Substitutable { .. } => "substitutable",
        }
    }
}

impl fmt::Display for BuiltIn {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.family())?;
        match self {
            Self::Lazy | Self::Automaton | Self::Substitutable { k: 0, l: 0 } => Ok(()),
            Self::Clark { f } | Self::Leiss { f } | Self::Yoshinaka { f } => {
                f.map_or(Ok(()), |f| write!(out, "(f={f})"))
            }
            Self::Dual { r, k } | Self::Primal { r, k } => write!(out, "(r={r}, k={k})"),
            Self::LazyDual { k } | Self::LazyPrimal { k } => write!(out, "(k={k})"),
            Self::Substitutable { k, l } => write!(out, "(k={k}, l={l})"),
        }
    }
}

impl FromStr for BuiltIn {
    type Err = NameError;

    fn from_str(text: &str) -> Result<Self, NameError> {
        let mut parts = text.split([':', ',', '(', ')']).map(str::trim).filter(|part| !part.is_empty());
        let family = parts.next().unwrap_or_default();
        let mut learner = Self::ALL
            .into_iter()
            .find(|learner| learner.family() == family)
            .ok_or_else(|| NameError::new(family, format!("a learner: {}", Self::ALL.map(Self::family).join(", "))))?;
        for part in parts {
            let (name, value) = part.split_once('=').unwrap_or((part, ""));
            let (parameter, least) = match (&mut learner, name.trim()) {
                (Self::Clark { f } | Self::Leiss { f } | Self::Yoshinaka { f }, "f") => (f.insert(0), 1),
                (Self::Dual { r, .. } | Self::Primal { r, .. }, "r") => (r, 1),
                (
                    Self::Dual { k, .. } | Self::Primal { k, .. } | Self::LazyDual { k } | Self::LazyPrimal { k },
                    "k",
                ) => (k, 1),
                (Self::Substitutable { k, .. }, "k") => (k, 0),
                (Self::Substitutable { l, .. }, "l") => (l, 0),
                _ => return Err(NameError::new(name, format!("a parameter of this learner: {PARAMETERS}"))),
            };
            *parameter = (value.trim().parse().ok().filter(|&value| value >= least)).ok_or_else(|| {
                NameError::new(part, format!("a parameter with a whole number from {least}, such as k=2"))
            })?;
        }
        Ok(learner)
    }
}

/// Text that names no [`BuiltIn`] learner, or no [`Order`](super::Order).
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{found:?} is not {expected}")]
pub struct NameError {
    found: String,
    expected: String,
}

impl NameError {
    pub(super) fn new(found: &str, expected: impl Into<String>) -> Self {
        Self { found: found.to_owned(), expected: expected.into() }
    }
}
