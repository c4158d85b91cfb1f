//! Watching the processes that an oracle starts. They write their ids to a file, one a line.

use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};
use std::{fs, thread};

/// Waits for something that other processes do.
#[track_caller]
pub fn eventually(mut condition: impl FnMut() -> bool) {
    let started = Instant::now();
    while !condition() {
        assert!(started.elapsed() < Duration::from_secs(50), "it did not happen");
        thread::sleep(Duration::from_millis(10));
    }
}

/// The lines of a file that may not exist yet.
pub fn lines(file: &Path) -> Vec<String> {
    fs::read_to_string(file).unwrap_or_default().lines().map(String::from).collect()
}

#[track_caller]
pub fn assert_all_end(ids: &Path) {
    let ids = lines(ids);
    assert!(!ids.is_empty());
    eventually(|| ids.iter().all(|id| is_zombie(id) || !signal(id, "0")));
}

/// Sends a signal, and says whether the process was there.
pub fn signal(id: &str, name: &str) -> bool {
    Command::new("sh").args(["-c", &format!("kill -{name} {id}")]).output().unwrap().status.success()
}

/// In a container with no init process, nothing reaps an orphan.
fn is_zombie(id: &str) -> bool {
    fs::read_to_string(format!("/proc/{id}/stat")).is_ok_and(|status| status.contains(") Z "))
}
