#![no_main]

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    for word in cfglearn::text::words_in(file) {
        assert!((1..=32).contains(&word.len()) && !word.contains(char::is_whitespace));
    }
});
