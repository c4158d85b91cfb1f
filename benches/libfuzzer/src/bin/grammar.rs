//! The same, with the mutator of the grammar file that `GRAMMAR` names.
#![no_main]

use std::cell::RefCell;
use std::{env, fs};

use cfglearn::{Grammar, grammar::Mutator};
use libfuzzer_sys::{fuzz_mutator, fuzz_target, fuzzer_mutate};

fuzz_target!(|text: &str| drop(toml::de::DeTable::parse(text)));

thread_local! {
    static MUTATOR: RefCell<Mutator<char>> =
        Grammar::from_json(&fs::read_to_string(env::var("GRAMMAR").unwrap()).unwrap()).unwrap().mutator().into();
}
fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    MUTATOR.with_borrow_mut(|mutator| mutator.mutate_bytes(data, size, max_size, seed, fuzzer_mutate))
});
