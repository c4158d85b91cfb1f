//! How good a grammar is, and which learner makes the best one.

mod alphabet;
mod difference;
pub mod languages;
mod properties;
mod score;

pub use difference::{Difference, difference};
pub use languages::Language;
pub use properties::{Flaw, NoWitness, Properties, Refutation, Sets, Strength};
pub use score::{Score, score, score_with_samples};
