//! How good a grammar is, and which learner makes the best one.
//!
//! | To find out | Use |
//! |---|---|
//! | a grammar's precision and recall, given an oracle | [`score()`] |
//! | the shortest words on which two grammars disagree | [`difference()`] |
//! | how learners do on [known languages](languages) or your own | [`Comparison`] |
//! | whether the dual or the primal learner suits a grammar | [`Properties`] |

mod alphabet;
mod built_in;
mod comparison;
mod difference;
pub mod languages;
#[cfg(feature = "report")]
pub(crate) mod plot;
mod printable;
mod properties;
mod score;

pub use built_in::{BuiltIn, NameError};
#[cfg(feature = "report")]
pub use comparison::Axis;
pub use comparison::{Comparison, Ending, Order, Point, Row, Table};
pub use difference::{Difference, difference};
pub use languages::Language;
pub use properties::{Flaw, NoWitness, Properties, Refutation, Sets, Strength, TooLong};
pub use score::{Score, score, score_with_samples};
