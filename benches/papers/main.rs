//! Benchmarks: papers.

fn main() {}
