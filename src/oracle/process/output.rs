//! What a program writes, in bounded memory.

use std::hash::Hasher;
use std::io::{ErrorKind, Read};

use siphasher::sip::SipHasher13;

use super::fault::{Fault, Scanner};

/// How many bytes are kept from each end of an output. Compilers put the cause first, and stack traces last.
const KEPT_OUTPUT: usize = 400;

/// The two ends of what a program wrote to one pipe, and any report of a bug in it.
#[derive(Debug)]
pub(super) struct Output<R> {
    pub(super) pipe: Option<R>,
    pub(super) has_line: bool,
    kept: Vec<u8>,
    /// Of all the bytes, kept or not.
    hasher: SipHasher13,
    is_cut: bool,
    scanner: Scanner,
}

impl<R: Read> Output<R> {
    pub(super) fn new(pipe: Option<R>) -> Self {
        let (has_line, kept, hasher, is_cut, scanner) = Default::default();
        Self { pipe, has_line, kept, hasher, is_cut, scanner }
    }

    /// Reads once from a pipe that is ready.
    pub(super) fn read(&mut self, buffer: &mut [u8]) {
        match self.pipe.as_mut().map(|pipe| pipe.read(buffer)) {
            Some(Ok(length @ 1..)) => {
                self.has_line |= buffer[..length].contains(&b'\n');
                self.scanner.feed(&buffer[..length]);
                self.hasher.write(&buffer[..length]);
                self.kept.extend(&buffer[..length]);
                if self.kept.len() > 2 * KEPT_OUTPUT {
                    self.is_cut = true;
                    self.kept.splice(KEPT_OUTPUT..self.kept.len() - KEPT_OUTPUT, *b" ... ");
                }
            }
            Some(Err(error)) if error.kind() == ErrorKind::Interrupted => {}
            _ => self.pipe = None,
        }
    }

    /// A text that differs if the bytes do, apart from white space at their ends.
    pub(super) fn digest(&self) -> String {
        match str::from_utf8(self.kept.trim_ascii()) {
            Ok(text) if !self.is_cut => text.to_owned(),
            _ => format!("{} (hash {:016x})", String::from_utf8_lossy(self.kept.trim_ascii()), self.hasher.finish()),
        }
    }

    pub(super) fn take(&mut self) -> (Vec<u8>, Option<Fault>) {
        (self.has_line, self.hasher, self.is_cut) = Default::default();
        (std::mem::take(&mut self.kept), self.scanner.finish())
    }
}
