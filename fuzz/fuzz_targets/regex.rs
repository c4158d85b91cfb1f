#![no_main]

use cfglearn::lexer::{Definition, Kind, Lexer, Pattern};

libfuzzer_sys::fuzz_target!(|regex: &str| {
    let Ok(pattern) = Pattern::from_regex(regex) else { return };
    let (shortest, mut definition) = (pattern.shortest(), Definition::default());
    let token = definition.add(Kind::pattern("TOKEN", pattern));
    if let Some((lexer, text)) = Lexer::new(definition).ok().zip(shortest) {
        assert!(lexer.scanner().reads(&text, &[token]));
    }
});
