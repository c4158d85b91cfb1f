use std::time::Duration;

/// Where a run stops. Every limit is on by default.
///
/// ```
/// let limits = cfglearn::Limits { queries: 5_000, ..Default::default() };
/// # assert_eq!(limits.examples, 10_000);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// The most examples to take. Default: 10,000.
    pub examples: usize,
    /// The longest example, in symbols. A longer one is an error. Default: 2²⁰.
    pub example_length: usize,
    /// The most distinct words to send to the oracle. Default: 5 million.
    pub queries: u64,
    /// The longest time, the oracle's included. Default: 24 hours.
    pub time: Duration,
    /// The most resident memory of the whole process, in bytes. It is read every 10 ms, so leave some room.
    ///
    /// Default: `None`, which stands for what the process holds when the run begins, and half of what is then free on
    /// the machine, in its container, and under `ulimit -v` and `-d`. For no limit, use `Some(u64::MAX)`.
    pub memory: Option<u64>,
    /// The greatest size of a hypothesis or of anything it is built from: rules, concepts, table cells, stored
    /// symbols. Default: 5 million.
    pub size: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            examples: 10_000,
            example_length: 1 << 20,
            queries: 5_000_000,
            time: Duration::from_secs(24 * 60 * 60),
            memory: None,
            size: 5_000_000,
        }
    }
}
