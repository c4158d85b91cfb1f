//! Scores, known languages, comparisons and the finite context and kernel properties.

mod comparison;
mod diff;
mod languages;
mod outputs;
mod properties;
mod score;
mod shrink;
mod summary;
mod targets;

use cfglearn::Grammar;
use cfglearn::evaluate::{Language, languages as known};

fn bnf(text: &str) -> Grammar<char> {
    Grammar::from_bnf(text).unwrap()
}

fn word(text: &str) -> Vec<char> {
    text.chars().collect()
}

fn language(name: &str) -> Language<char> {
    known::by_name(name).unwrap()
}
