//! Exports, read back by our own readers and by their real consumers.

mod consumers;
mod formats;
mod grammars;
