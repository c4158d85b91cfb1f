use std::io::{self, PipeReader, PipeWriter};
use std::os::fd::{AsRawFd, RawFd};
use std::sync::{Arc, OnceLock};

use crate::Limit;
use crate::oracle::shared::Shared;

/// Ends a [`Program`](super::Program)'s queries from another thread, such as one that handles Ctrl-C.
#[derive(Clone, Debug)]
pub struct Stopper {
    reason: Arc<OnceLock<Limit>>,
    /// Closing the writer wakes every thread that polls the reader.
    reader: Arc<PipeReader>,
    writer: Shared<Option<PipeWriter>>,
}

impl Stopper {
    pub(super) fn new() -> io::Result<Self> {
        let (reader, writer) = io::pipe()?;
        Ok(Self { reason: Arc::default(), reader: Arc::new(reader), writer: Shared::new(Some(writer)) })
    }

    /// Kills the queries in flight. They, and all later ones, fail with `reason`, which makes a run end with the
    /// grammar so far. The first reason stands.
    pub fn stop(&self, reason: Limit) {
        self.reason.get_or_init(|| reason);
        self.writer.lock().take();
    }

    /// Why the program was stopped, if it was.
    pub fn reason(&self) -> Option<Limit> {
        self.reason.get().cloned()
    }

    pub(super) fn check(&self) -> Result<(), Limit> {
        self.reason().map_or(Ok(()), Err)
    }

    /// Becomes readable on a stop.
    pub(super) fn descriptor(&self) -> RawFd {
        self.reader.as_raw_fd()
    }
}
