//! One running program: its pipes, its time-out and its end.

use std::env;
use std::ffi::OsString;
use std::io::{self, ErrorKind, PipeReader, Write};
use std::os::fd::{AsRawFd, RawFd};
use std::os::unix::process::ExitStatusExt;
use std::process::{self, ChildStderr, ChildStdin, ChildStdout, ExitStatus, Stdio};
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use super::fault::{self, Fault};
use super::guard::Guard;
use super::output::Output;
use super::{ProgramError, Stopper};
use crate::Result;
use crate::oracle::message::headline;

/// What a pipe holds, so that one read takes all that a finished program left there.
const PIPE_CAPACITY: usize = 1 << 16;
/// The longest single wait. What one takes beyond twice this is a stall of ours, and counts toward no time-out.
const LAP: Duration = Duration::from_millis(100);
/// How long a stop may lag behind a signal that was sent to us and to the program at once.
const SIGNAL_LAG: Duration = Duration::from_millis(100);

/// What to wait for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Until {
    /// The program's end. Its standard input is closed after the input.
    Exit,
    /// A line on standard output.
    Line,
}

/// How an exchange ended. After any but `Line`, the program and its process group are gone.
#[derive(Debug)]
pub(super) enum Outcome {
    Line(Vec<u8>),
    Exited(ExitStatus),
    TimedOut(Duration),
}

/// What a program wrote in one exchange.
#[derive(Debug)]
pub(super) struct Said {
    /// Its standard error, or else its standard output.
    pub(super) message: Option<String>,
    pub(super) fault: Option<Fault>,
}

impl Said {
    /// Says why an exchange gave no answer. The first line has the cause.
    pub(super) fn describe(self, outcome: &Outcome) -> String {
        let end = match *outcome {
            Outcome::TimedOut(timeout) => format!("timed out after {timeout:?}"),
            Outcome::Exited(status) => match fault::signal(status).filter(|_| status.code().is_some()) {
                Some(signal) => format!("ended with {status}, which stands for {}", ExitStatus::from_raw(signal)),
                None => format!("ended with {status}"),
            },
            Outcome::Line(_) => "replied".to_owned(),
        };
        let Some(message) = self.message else { return end };
        match (self.fault.as_ref().map_or(headline(&message), |fault| &fault.headline), outcome) {
            // Where a program was when its time ran out is chance.
            (_, Outcome::TimedOut(_)) if self.fault.is_none() => format!("{end}\n{message}"),
            (cause, _) if cause == message => format!("{end}: {cause}"),
            (cause, _) => format!("{end}: {cause}\n{message}"),
        }
    }
}

/// A program in a process group of its own, which is killed on drop.
#[derive(Debug)]
pub(super) struct Child {
    process: process::Child,
    guard: Arc<Guard>,
    stdin: Option<ChildStdin>,
    stdout: Output<ChildStdout>,
    stderr: Output<ChildStderr>,
    /// Closes when the program has ended. Its outputs cannot tell: it may close them early, or pass them on.
    ended: PipeReader,
    waiter: Option<JoinHandle<()>>,
    status: Option<ExitStatus>,
    buffer: Vec<u8>,
}

impl Child {
    pub(super) fn start(words: &[String], guard: &Arc<Guard>) -> Result<Self, ProgramError> {
        let (ended, alive) = io::pipe()?;
        let mut command = process::Command::new(&words[0]);
        command.args(&words[1..]).env(ASAN_OPTIONS, asan_options());
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut process =
            guard.spawn(&mut command).map_err(|cause| ProgramError::Start { program: words[0].clone(), cause })?;
        let id = process.id();
        let mut child = Self {
            stdin: process.stdin.take(),
            stdout: Output::new(process.stdout.take()),
            stderr: Output::new(process.stderr.take()),
            process,
            guard: Arc::clone(guard),
            ended,
            waiter: None,
            status: None,
            buffer: vec![0; PIPE_CAPACITY],
        };
        child.waiter = Some(thread::Builder::new().spawn(move || {
            wait_without_reaping(id);
            drop(alive);
        })?);
        set_nonblocking(descriptor(&child.stdin))?;
        Ok(child)
    }

    /// Writes the input while it drains both outputs, so that neither side can block the other.
    pub(super) fn exchange(
        &mut self,
        mut input: &[u8],
        until: Until,
        timeout: Duration,
        stopper: &Stopper,
    ) -> Result<Outcome> {
        let (mut left, mut lap_start) = (timeout, Instant::now());
        self.stderr.take();
        loop {
            input = self.write(input);
            if input.is_empty() && until == Until::Exit {
                self.close_input();
            }
            let replied = until == Until::Line && self.stdout.has_line;
            if replied && input.is_empty() {
                return Ok(Outcome::Line(self.stdout.take().0));
            }
            let now = Instant::now();
            left = left.saturating_sub((now - lap_start).min(2 * LAP));
            lap_start = now;
            let watched = [
                (descriptor(&self.stdout.pipe), libc::POLLIN),
                (descriptor(&self.stderr.pipe), libc::POLLIN),
                (self.ended.as_raw_fd(), libc::POLLIN),
                (stopper.descriptor(), libc::POLLIN),
                (if input.is_empty() { CLOSED } else { descriptor(&self.stdin) }, libc::POLLOUT),
            ];
            let [stdout, stderr, ended, ..] = poll(watched, left.min(LAP)).map_err(ProgramError::from)?;
            stopper.check()?;
            // The program may have written and ended after its pipes were looked at.
            let [stdout, stderr] = match ended {
                true => poll([watched[0], watched[1]], Duration::ZERO).map_err(ProgramError::from)?,
                false => [stdout, stderr],
            };
            if stdout {
                self.stdout.read(&mut self.buffer);
            }
            if stderr {
                self.stderr.read(&mut self.buffer);
            }
            if until == Until::Line && self.stdout.has_line && (ended || input.is_empty()) {
                return Ok(Outcome::Line(self.stdout.take().0));
            } else if ended {
                return self.exit(stopper).map(Outcome::Exited);
            } else if left.is_zero() {
                self.kill().map_err(ProgramError::from)?;
                return Ok(Outcome::TimedOut(timeout));
            }
        }
    }

    pub(super) fn close_input(&mut self) {
        self.stdin = None;
    }

    /// Stands for all of the standard output so far.
    pub(super) fn output(&self) -> String {
        self.stdout.digest()
    }

    /// What the program wrote in the last exchange, apart from a reply.
    pub(super) fn said(&mut self) -> Said {
        let ((stderr, fault), (stdout, fault_in_stdout)) = (self.stderr.take(), self.stdout.take());
        let text = [stderr.trim_ascii(), stdout.trim_ascii()].into_iter().find(|output| !output.is_empty());
        // A program that succeeds may be printing its input.
        let has_failed = self.status.is_some_and(|status| !status.success());
        Said {
            message: text.map(|text| String::from_utf8_lossy(text).into_owned()),
            fault: fault.or(fault_in_stdout.filter(|_| has_failed)),
        }
    }

    /// Writes what the pipe takes now, and returns the rest. A program need not read its input.
    fn write<'a>(&mut self, input: &'a [u8]) -> &'a [u8] {
        match self.stdin.as_mut().filter(|_| !input.is_empty()).map(|stdin| stdin.write(input)) {
            Some(Ok(written)) => &input[written..],
            Some(Err(error)) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => input,
            _ => &[],
        }
    }

    fn exit(&mut self, stopper: &Stopper) -> Result<ExitStatus> {
        let status = self.kill().map_err(ProgramError::from)?;
        // A service manager signals all our processes at once. That is a stop, and no crash.
        if matches!(fault::signal(status), Some(libc::SIGINT | libc::SIGTERM | libc::SIGHUP)) {
            poll([(stopper.descriptor(), libc::POLLIN)], SIGNAL_LAG).map_err(ProgramError::from)?;
            stopper.check()?;
        }
        Ok(status)
    }

    /// Ends the process group, and reaps the program.
    fn kill(&mut self) -> io::Result<ExitStatus> {
        if let Some(status) = self.status {
            return Ok(status);
        }
        // SAFETY: takes no pointer. The program is not reaped yet, so the id is still that of its group.
        unsafe { libc::killpg(self.process.id() as libc::pid_t, libc::SIGKILL) };
        // The program itself may have left the group.
        self.process.kill()?;
        if let Some(waiter) = self.waiter.take() {
            let _ = waiter.join();
        }
        self.guard.release(self.process.id());
        self.process.wait().inspect(|&status| self.status = Some(status))
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        let _ = self.kill();
    }
}

const ASAN_OPTIONS: &str = "ASAN_OPTIONS";

/// Turns off the search for leaks, which would replace the exit status that holds the answer. The user's options win.
fn asan_options() -> OsString {
    let mut options = OsString::from("detect_leaks=0:");
    options.extend(env::var_os(ASAN_OPTIONS));
    options
}

/// A descriptor that `poll` skips.
const CLOSED: RawFd = -1;

fn descriptor(pipe: &Option<impl AsRawFd>) -> RawFd {
    pipe.as_ref().map_or(CLOSED, AsRawFd::as_raw_fd)
}

/// Waits until a descriptor is ready, a signal comes or the time is up, and says which are ready.
fn poll<const N: usize>(watched: [(RawFd, libc::c_short); N], timeout: Duration) -> io::Result<[bool; N]> {
    let mut entries = watched.map(|(fd, events)| libc::pollfd { fd, events, revents: 0 });
    let milliseconds = timeout.as_nanos().div_ceil(1_000_000).try_into().unwrap_or(libc::c_int::MAX);
    // SAFETY: the pointer is to `N` initialised entries.
    if unsafe { libc::poll(entries.as_mut_ptr(), N as libc::nfds_t, milliseconds) } < 0 {
        let error = io::Error::last_os_error();
        if error.kind() != ErrorKind::Interrupted {
            return Err(error);
        }
    }
    Ok(entries.map(|entry| entry.revents != 0))
}

fn set_nonblocking(pipe: RawFd) -> io::Result<()> {
    // SAFETY: takes no pointer.
    match unsafe { libc::fcntl(pipe, libc::F_SETFL, libc::O_NONBLOCK) } {
        -1 => Err(io::Error::last_os_error()),
        _ => Ok(()),
    }
}

/// Waits for a process to end, and leaves its id reserved, so that its group can still be killed safely.
fn wait_without_reaping(id: u32) {
    let mut info = std::mem::MaybeUninit::<libc::siginfo_t>::zeroed();
    // SAFETY: the pointer is to space for one `siginfo_t`.
    while unsafe { libc::waitid(libc::P_PID, id as libc::id_t, info.as_mut_ptr(), libc::WEXITED | libc::WNOWAIT) } < 0
        && io::Error::last_os_error().kind() == ErrorKind::Interrupted
    {}
}
