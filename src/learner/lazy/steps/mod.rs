//! The steps of the lazy learner, one to a module. [`schedule`](super::schedule) puts them in order.
//!
//! A lesson goes through [`reduce`], [`explain`] and [`widen`]. The grammar is polished by [`fold`], [`sink`], [`narrow`]
//! and [`prune`], extended by [`guess`], and kept sound by [`verify`], [`audit`] and [`repair`]. The rest serve these.

mod accident;
mod audit;
mod bans;
mod cuts;
mod explain;
mod fold;
mod guess;
mod narrow;
mod pointless;
mod prune;
mod reduce;
mod repair;
mod restrict;
mod shrink;
mod sink;
mod suspects;
mod trials;
mod variations;
mod verify;
mod widen;

pub(super) use guess::Guessing;
