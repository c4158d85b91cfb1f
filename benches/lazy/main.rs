//! Benchmarks: lazy.

fn main() {}
