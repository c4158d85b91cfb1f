//! Keeps the process within [`Limits::memory`](super::Limits::memory).

use std::time::Duration;

use memory_stats::{MemoryStats, memory_stats};
use sysinfo::{MemoryRefreshKind, System};

use crate::Limit;

/// The time between two readings, which take system calls. A program can fill some tens of megabytes in it.
const INTERVAL: Duration = Duration::from_millis(10);

#[derive(Debug)]
pub(crate) struct MemoryWatch {
    limit: Option<u64>,
    next_reading: Duration,
}

impl MemoryWatch {
    pub(crate) fn new(limit: Option<u64>) -> Self {
        // A short run never pays for finding the default.
        Self { limit, next_reading: if limit.is_some() { Duration::ZERO } else { INTERVAL } }
    }

    /// Once it has failed, it fails until memory is given back.
    #[inline]
    pub(crate) fn check(&mut self, elapsed: Duration) -> Result<(), Limit> {
        if elapsed < self.next_reading { Ok(()) } else { self.judge(elapsed, memory_stats(), free_bytes) }
    }

    #[cold]
    fn judge(&mut self, elapsed: Duration, usage: Option<MemoryStats>, free: fn(u64) -> u64) -> Result<(), Limit> {
        if let Some(usage) = usage {
            let resident = usage.physical_mem as u64;
            // The other half is for a table that doubles, for the oracle, and for writing the grammar.
            let limit = *self.limit.get_or_insert_with(|| resident + free(usage.virtual_mem as u64) / 2);
            if resident > limit {
                return Err(Limit::Memory(limit));
            }
        }
        self.next_reading = elapsed + INTERVAL;
        Ok(())
    }
}

/// How much more the machine, the container and the limits of the process allow, beside what it has `mapped`.
fn free_bytes(mapped: u64) -> u64 {
    let mut system = System::new();
    system.refresh_memory_specifics(MemoryRefreshKind::nothing().with_ram());
    let is_known = system.total_memory() > 0;
    let machine = is_known.then(|| system.available_memory());
    // A container's own figure for what is free takes the file cache as used.
    let container = machine.and_then(|_| system.cgroup_limits()).map(|it| it.total_memory.saturating_sub(it.rss));
    let process = address_space().map(|limit| limit.saturating_sub(mapped));
    // Zero is also what a system says that has no figure.
    [machine, container, process].into_iter().flatten().filter(|&free| free > 0).min().unwrap_or(u64::MAX)
}

/// The lesser of `ulimit -v` and `ulimit -d`.
#[cfg(unix)]
fn address_space() -> Option<u64> {
    let soft_limit = |resource| {
        let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: libc::RLIM_INFINITY };
        // SAFETY: the pointer is to one `rlimit`.
        unsafe { libc::getrlimit(resource, &mut limit) };
        limit.rlim_cur
    };
    let limit = soft_limit(libc::RLIMIT_AS).min(soft_limit(libc::RLIMIT_DATA));
    #[allow(clippy::unnecessary_cast, reason = "the type differs between systems")]
    (limit != libc::RLIM_INFINITY).then_some(limit as u64)
}

#[cfg(not(unix))]
fn address_space() -> Option<u64> {
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    fn using(bytes: usize) -> Option<MemoryStats> {
        Some(MemoryStats { physical_mem: bytes, virtual_mem: bytes })
    }

    #[test]
    fn the_default_is_what_the_process_has_and_half_of_what_is_free() {
        let mut watch = MemoryWatch::new(None);
        let outcomes = [900, 950, 951, 950].map(|bytes| watch.judge(INTERVAL, using(bytes), |mapped| 1_000 - mapped));
        assert_eq!(outcomes, [Ok(()), Ok(()), Err(Limit::Memory(950)), Ok(())]);
    }

    #[test]
    fn memory_is_read_only_now_and_then_until_it_is_too_much() {
        let mut watch = MemoryWatch::new(Some(1));
        assert_eq!(watch.judge(Duration::ZERO, using(1), free_bytes), Ok(()));
        assert_eq!(watch.check(INTERVAL / 2), Ok(()));
        assert_eq!([watch.check(INTERVAL), watch.check(INTERVAL)], [Err(Limit::Memory(1)), Err(Limit::Memory(1))]);
    }
}
