//! Grammars and presentations, as their users see them.

mod file;
mod model;
mod notation;
mod parsing;
mod simplifying;
mod words;

use cfglearn::Grammar;

fn bnf(text: &str) -> Grammar<char> {
    Grammar::from_bnf(text).unwrap_or_else(|error| panic!("{error} in\n{text}"))
}

fn chars(text: &str) -> Vec<char> {
    text.chars().collect()
}

fn texts(words: impl Iterator<Item = Vec<char>>) -> Vec<String> {
    words.map(String::from_iter).collect()
}
