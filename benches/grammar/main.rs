//! Benchmarks: grammar.

fn main() {}
