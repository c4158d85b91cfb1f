//! The lazy learner: its three promises, and the kinds of language that it must get right.

mod languages;
mod promises;

use cfglearn::Grammar;

fn grammar(bnf: &str) -> Grammar<String> {
    Grammar::from_bnf_tokens(bnf).expect("the test's grammar is well formed")
}

fn tokens(sentence: &str) -> Vec<String> {
    sentence.split_whitespace().map(str::to_owned).collect()
}
