//! The steps of the lazy learner, one to a module. [`engine`](super::engine) puts them in order.

mod audit;
mod cuts;
mod explain;
mod fold;
mod guess;
mod narrow;
mod prune;
mod reduce;
mod repair;
mod scoped;
mod shrink;
mod suspects;
mod variations;
mod verify;
mod widen;
