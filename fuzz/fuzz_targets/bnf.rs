#![no_main]

use cfglearn::Grammar;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let _ = Grammar::from_bnf_tokens(text);
    if let Ok(grammar) = Grammar::from_bnf(text) {
        cfglearn_fuzz::check(&grammar);
    }
});
