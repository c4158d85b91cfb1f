//! How good a grammar is, and which learner makes the best one.
//!
//! | To find out | Use |
//! |---|---|
//! | a grammar's precision and recall, given an oracle | [`score()`] |
//! | what is wrong with it, in small cases | [`rejections`], [`misses`], [`shrink()`] |
//! | where two parsers disagree | [`Diff`] |
//! | the smallest input that still crashes a parser | [`shrink_failure`] |
//! | the shortest words on which two grammars disagree | [`difference()`] |
//! | how learners do on [known languages](languages) or your own, or on any [oracle](Target) | [`Comparison`] |
//! | whether the dual or the primal learner suits a grammar | [`Properties`] |

mod alphabet;
mod built_in;
mod comparison;
mod diff;
mod difference;
mod draws;
mod findings;
pub mod languages;
#[cfg(feature = "report")]
pub(crate) mod plot;
mod printable;
mod properties;
mod score;
mod shrink;
mod verdict;

pub use built_in::{BuiltIn, NameError};
#[cfg(feature = "report")]
pub use comparison::Axis;
pub use comparison::{Comparison, Ending, Group, Order, Point, Row, Spread, Summary, Table, Target};
pub use diff::{Diff, Disagreement, Disagreements};
pub use difference::{Difference, difference};
pub use findings::{Miss, Rejection, misses, rejections};
pub use languages::Language;
pub use properties::{Flaw, NoWitness, Properties, Refutation, Sets, Strength, TooLong, with_kernel_rules};
pub use score::{Score, score, score_with_samples};
pub use shrink::{Shrunk, shrink, shrink_failure};
pub use verdict::Verdict;
