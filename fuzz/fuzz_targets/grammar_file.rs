#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(grammar) = cfglearn::Grammar::from_json(text) {
        cfglearn_fuzz::check(&grammar);
    }
});
