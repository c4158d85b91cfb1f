//! Three short tutorials. This module has no code, and exists only in the documentation.

#[doc = include_str!("learn_from_your_parser.md")]
pub mod learn_from_your_parser {}

#[doc = include_str!("write_an_oracle.md")]
pub mod write_an_oracle {}

#[doc = include_str!("write_a_learner.md")]
pub mod write_a_learner {}
