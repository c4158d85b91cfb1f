//! Grammars and presentations, as their users see them.

mod expressions;
mod file;
mod lexed;
mod lexed_notation;
mod lowering;
mod model;
mod mutating;
mod notation;
mod parsing;
mod preference;
mod samples;
mod simplifying;
mod words;

use cfglearn::Grammar;

/// Grammars with lexers, as they are printed.
const LANGUAGES: [&str; 5] = [LUA, PYTHON, TOML, XML, INI];
const LUA: &str = include_str!("languages/lua.bnf");
const PYTHON: &str = include_str!("languages/python.bnf");
const TOML: &str = include_str!("languages/toml.bnf");
const XML: &str = include_str!("languages/xml.bnf");
const INI: &str = include_str!("languages/ini.bnf");

fn bnf(text: &str) -> Grammar<char> {
    Grammar::from_bnf(text).unwrap_or_else(|error| panic!("{error} in\n{text}"))
}

fn chars(text: &str) -> Vec<char> {
    text.chars().collect()
}

fn texts(words: impl Iterator<Item = Vec<char>>) -> Vec<String> {
    words.map(String::from_iter).collect()
}
