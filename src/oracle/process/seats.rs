//! Keeps the programs that run at once within the limit on open files.

use std::fs;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

/// The most descriptors that one program takes, which is while it starts.
const FILES_PER_SEAT: libc::rlim_t = 10;
/// Descriptors left for the rest of the process.
const SPARE_FILES: libc::rlim_t = 16;

#[derive(Debug)]
pub(super) struct Seats {
    /// The descriptors that are not ours to use.
    reserved: libc::rlim_t,
    pub(super) capacity: usize,
    state: Mutex<State>,
    freed: Condvar,
}

#[derive(Debug)]
struct State {
    taken: usize,
    waiting: usize,
    /// The seats that the soft limit has room for.
    allowed: usize,
}

/// The right to run one program. It is given back on drop.
pub(super) struct Seat<'a>(&'a Seats);

impl Seats {
    pub(super) fn new() -> Self {
        let reserved = SPARE_FILES + fs::read_dir("/dev/fd").map_or(0, Iterator::count) as libc::rlim_t;
        let seats = |files: libc::rlim_t| (files.saturating_sub(reserved) / FILES_PER_SEAT).min(1 << 20) as usize;
        let limit = file_limit();
        let state = Mutex::new(State { taken: 0, waiting: 0, allowed: seats(limit.rlim_cur) });
        Self { reserved, capacity: seats(limit.rlim_max).max(1), state, freed: Condvar::new() }
    }

    /// Waits for a free seat.
    ///
    /// The soft limit rises only while no seat is taken. A call that is opening a file goes by the limit that it found
    /// at its start, so it would fail if others filled the new room meanwhile.
    pub(super) fn take(&self) -> Seat<'_> {
        let wanted = |state: &State| (state.taken + state.waiting).min(self.capacity);
        let must_wait =
            |state: &mut State| state.taken == self.capacity || state.taken > 0 && wanted(state) > state.allowed;
        let mut state = self.state();
        state.waiting += 1;
        state = self.freed.wait_while(state, must_wait).unwrap_or_else(PoisonError::into_inner);
        if wanted(&state) > state.allowed {
            state.allowed = wanted(&state);
            allow_files(self.reserved + FILES_PER_SEAT * state.allowed as libc::rlim_t);
        }
        state.waiting -= 1;
        state.taken += 1;
        Seat(self)
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Seat<'_> {
    fn drop(&mut self) {
        let mut state = self.0.state();
        state.taken -= 1;
        // Waking is a system call, even with no one to wake.
        if state.waiting > 0 {
            self.0.freed.notify_all();
        }
    }
}

fn file_limit() -> libc::rlimit {
    let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: libc::RLIM_INFINITY };
    // SAFETY: the pointer is to one `rlimit`.
    unsafe { libc::getrlimit(libc::RLIMIT_NOFILE, &mut limit) };
    limit
}

/// Raises the soft limit no further than needed, since the programs inherit it.
fn allow_files(count: libc::rlim_t) {
    let limit = file_limit();
    if limit.rlim_cur < count {
        // SAFETY: the pointer is to one `rlimit`.
        unsafe { libc::setrlimit(libc::RLIMIT_NOFILE, &libc::rlimit { rlim_cur: count.min(limit.rlim_max), ..limit }) };
    }
}

#[cfg(test)]
mod tests {
    use std::thread;

    use super::*;

    #[test]
    fn the_soft_limit_rises_only_while_no_seat_is_taken() {
        let seats = Seats::new();
        seats.state().allowed = 1;
        let first = seats.take();
        thread::scope(|scope| {
            let others = [(); 2].map(|()| scope.spawn(|| seats.take()));
            let arrived = |state: MutexGuard<'_, State>| state.taken + state.waiting;
            while arrived(seats.state()) < 3 {
                thread::yield_now();
            }
            assert_eq!(seats.state().taken, 1);
            drop(first);
            let _both = others.map(|other| other.join().unwrap());
            assert_eq!(seats.state().allowed, 2);
        });
    }
}
