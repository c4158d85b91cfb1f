//! Ctrl-C, SIGTERM and SIGHUP.

use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use crate::failure::{Failure, Result, Status};

/// Some tools signal a process and then its group, which is no second request.
const ECHO: Duration = Duration::from_secs(1);

static FIRST: OnceLock<Instant> = OnceLock::new();
static STOPS: Mutex<Vec<Box<dyn Fn() + Send>>> = Mutex::new(Vec::new());

/// The time since the first signal, if one has come.
pub fn since_interrupt() -> Option<Duration> {
    FIRST.get().map(Instant::elapsed)
}

/// Calls `stop` on the first signal, after those that were given before. A later one ends the process at once.
pub fn on_interrupt(stop: impl Fn() + Send + 'static) -> Result<()> {
    let stops = || STOPS.lock().unwrap_or_else(PoisonError::into_inner);
    stops().push(Box::new(stop));
    if stops().len() > 1 {
        return Ok(());
    }
    let handler = move || {
        if FIRST.get_or_init(Instant::now).elapsed() > ECHO {
            std::process::exit(Status::Interrupted as i32);
        }
        stops().iter().for_each(|stop| stop());
    };
    // SAFETY: ignoring a signal runs no code of ours.
    let ignore_hang_ups = || unsafe { libc::signal(libc::SIGHUP, libc::SIG_IGN) };
    let under_nohup = ignore_hang_ups() == libc::SIG_IGN;
    ctrlc::set_handler(handler).map_err(|error| Failure::new(Status::RunFailed, error))?;
    if under_nohup {
        ignore_hang_ups();
    }
    Ok(())
}

/// Ends the process after a moment, in case it is deep in work that looks for no stop.
pub fn exit_soon() {
    std::thread::sleep(ECHO);
    std::process::exit(Status::Interrupted as i32);
}
