//! Holds the command to its time limit and to Ctrl-C, also in work that looks for neither.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};
use std::{process, thread};

use cfglearn::Limit;
use cfglearn::oracle::Stopper;

use crate::failure::{Failure, Result};
use crate::signals;

/// How long work may go on after a stop. With [`LEAST`] for each later piece, that is within two seconds.
const GRACE: Duration = Duration::from_millis(1_200);
/// The same as a share of the time limit, if that is more. It is within 5%.
const GRACE_SHARE: f64 = 0.03;
/// The time that a piece of work gets, however late it begins.
const LEAST: Duration = Duration::from_millis(300);
const POLL: Duration = Duration::from_millis(20);

#[derive(Clone, Copy, Debug)]
pub struct Deadline {
    started: Instant,
    pub time: Duration,
}

impl Deadline {
    /// The clock starts now.
    pub fn after(time: Duration) -> Self {
        Self { started: Instant::now(), time }
    }

    /// Stops the oracle when the time is up, and with it a query that hangs.
    pub fn stop_in_time(self, stopper: Stopper) {
        thread::spawn(move || {
            thread::sleep(self.time.saturating_sub(self.started.elapsed()));
            stopper.stop(Limit::Time(self.time));
        });
    }

    /// Does work that the user can do without. If it outlasts a stop, the process ends with what `instead` returns.
    pub fn within<R>(self, work: impl FnOnce() -> R, instead: impl FnOnce(Limit) -> Result + Send) -> R {
        let (working, ended) = mpsc::channel::<()>();
        let watch = move || {
            let mut wait = LEAST;
            while ended.recv_timeout(wait) == Err(RecvTimeoutError::Timeout) {
                if let Some(limit) = self.overdue(self.started.elapsed(), signals::since_interrupt()) {
                    process::exit(instead(limit).unwrap_or_else(Failure::tell) as i32);
                }
                wait = POLL;
            }
        };
        thread::scope(|scope| {
            // If the system has no thread to spare, the work goes unwatched.
            let _ = thread::Builder::new().spawn_scoped(scope, watch);
            let _working = working;
            work()
        })
    }

    fn overdue(self, elapsed: Duration, since_interrupt: Option<Duration>) -> Option<Limit> {
        let is_late = elapsed.saturating_sub(self.time) > GRACE.max(self.time.mul_f64(GRACE_SHARE));
        match since_interrupt {
            Some(since) if since > GRACE || is_late => Some(Limit::Interrupted),
            _ => is_late.then_some(Limit::Time(self.time)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn work_is_overdue_within_two_seconds_or_five_percent() {
        let seconds = Duration::from_secs_f64;
        let later_pieces = 2 * LEAST;
        for (time, promised) in [(1.0, 2.0), (40.0, 2.0), (1_000.0, 50.0)] {
            let deadline = Deadline::after(seconds(time));
            assert_eq!(deadline.overdue(seconds(time + 1.0), None), None);
            let last = seconds(time + promised) - later_pieces;
            assert_eq!(deadline.overdue(last, None), Some(Limit::Time(seconds(time))));
            assert_eq!(deadline.overdue(seconds(1.0), Some(seconds(1.0))), None);
            assert_eq!(deadline.overdue(seconds(1.5), Some(seconds(2.0) - later_pieces)), Some(Limit::Interrupted));
        }
    }
}
