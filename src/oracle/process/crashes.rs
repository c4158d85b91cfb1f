use std::collections::BTreeMap;
use std::path::PathBuf;
use std::{fs, io};

use siphasher::sip::SipHasher13;

use super::Program;
use crate::oracle::shared::Shared;
use crate::{Answer, MembershipOracle, Result};

/// The most inputs that one run keeps. An oracle that fails on everything must not fill the disk.
const MOST_CRASHES: usize = 1_000;

/// Keeps the inputs that got no answer, up to 1,000, as files in a folder. Most are bugs found.
///
/// The folder is made when the first comes, and a file's name is a hash of its bytes. Clones share their findings.
/// It asks one word at a time, so it goes inside a [`Parallel`](crate::oracle::Parallel).
#[derive(Clone, Debug)]
pub struct CrashFolder<O> {
    inner: O,
    folder: PathBuf,
    program: Program,
    crashes: Shared<BTreeMap<(usize, Vec<u8>), Crash>>,
}

/// An input that crashed or hung an oracle.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Crash {
    /// The bytes that the oracle got.
    pub input: Vec<u8>,
    /// How the oracle ended, and what it wrote.
    pub cause: Option<String>,
    /// The file that holds the input, or why it could not be written. That does not end a run.
    pub file: Result<PathBuf, io::ErrorKind>,
}

impl<O> CrashFolder<O> {
    /// Wraps an oracle that runs `program`, whose encoding and extension the files get.
    pub fn new(inner: O, program: &Program, folder: impl Into<PathBuf>) -> Self {
        Self { inner, folder: folder.into(), program: program.clone(), crashes: Shared::default() }
    }

    /// The inputs so far, the shortest first.
    pub fn crashes(&self) -> Vec<Crash> {
        self.crashes.lock().values().cloned().collect()
    }

    fn ask_and_keep<T>(&mut self, word: &[T], bytes: impl FnOnce() -> Option<Vec<u8>>) -> Result<Answer>
    where
        O: MembershipOracle<T>,
    {
        let answer = self.inner.ask(word)?;
        if answer == Answer::Unknown
            && let Some(input) = bytes()
        {
            let cause = self.inner.explain(word);
            let mut crashes = self.crashes.lock();
            if crashes.len() < MOST_CRASHES {
                let file = self.write(&input).map_err(|error| error.kind());
                crashes.insert((input.len(), input.clone()), Crash { input, cause, file });
            }
        }
        Ok(answer)
    }

    fn write(&self, input: &[u8]) -> io::Result<PathBuf> {
        let file = self.folder.join(self.program.file_name(&format!("{:016x}", SipHasher13::new().hash(input))));
        fs::create_dir_all(&self.folder)?;
        fs::write(&file, input)?;
        Ok(file)
    }
}

impl<O: MembershipOracle<u8>> MembershipOracle<u8> for CrashFolder<O> {
    fn ask(&mut self, word: &[u8]) -> Result<Answer> {
        self.ask_and_keep(word, || Some(word.to_vec()))
    }

    fn explain(&mut self, word: &[u8]) -> Option<String> {
        self.inner.explain(word)
    }
}

impl<O: MembershipOracle<char>> MembershipOracle<char> for CrashFolder<O> {
    fn ask(&mut self, word: &[char]) -> Result<Answer> {
        let encoding = self.program.encoding;
        self.ask_and_keep(word, || encoding.encode(word))
    }

    fn explain(&mut self, word: &[char]) -> Option<String> {
        self.inner.explain(word)
    }
}
