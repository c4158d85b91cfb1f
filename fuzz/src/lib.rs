//! What must hold of any grammar that a reader returns.

use cfglearn::Grammar;

/// Printing the grammar, and saving it, give text that reads back to a grammar with the same sentences.
pub fn check(grammar: &Grammar<char>) {
    let printed = Grammar::from_bnf(&grammar.to_string()).expect("printed BNF reads back");
    let saved = grammar.to_json().ok().map(|json| Grammar::from_json(&json).expect("a saved file reads back"));
    assert_eq!(saved.is_none(), grammar.is_empty());
    for copy in saved.iter().chain([&printed]) {
        for (from, to) in [(grammar, copy), (copy, grammar)] {
            if let Some(word) = from.sampler(0).sample_of_length(6).filter(|word| word.len() <= 40) {
                assert!(to.accepts(&word), "{word:?} is lost between\n{from}\nand\n{to}");
            }
        }
    }
}
