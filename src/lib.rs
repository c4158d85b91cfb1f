//! Learn a context-free grammar from a few examples and a yes/no oracle.

mod error;
pub mod evaluate;
pub mod grammar;
pub mod lattice;
pub mod learner;
pub mod oracle;
pub mod presentation;
#[cfg(feature = "report")]
pub mod report;
pub mod run;
mod symbol;
pub mod text;

pub use error::{Error, Limit, Result};
pub use grammar::Grammar;
pub use lattice::RelativizedLattice;
pub use learner::{Learner, Teacher};
pub use oracle::{Answer, MembershipOracle};
pub use presentation::Presentation;
pub use run::{Limits, Report, Runner, StopReason, learn};
pub use symbol::Symbol;
