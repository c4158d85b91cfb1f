//! The `toml` crate under libFuzzer's own mutations.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| drop(toml::de::DeTable::parse(text)));
