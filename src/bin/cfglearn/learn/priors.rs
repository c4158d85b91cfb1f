//! What the user knows beforehand: a grammar to start from, and words to try.

use std::io::Read;
use std::path::{Path, PathBuf};

use cfglearn::text::{TextLearner, words_in};

use super::learners::Choice;
use crate::examples;
use crate::failure::{Failure, Result};
use crate::grammars;
use crate::terminal;

/// The most bytes of a file of words. A parser's binary may be large.
const MOST_BYTES: u64 = 1 << 29;

#[derive(Debug, clap::Args)]
pub struct Priors {
    /// Keep the rules and names of this grammar file or BNF file, and add what the examples need
    #[arg(long, value_name = "GRAMMAR")]
    from: Option<PathBuf>,
    /// Try the keywords and marks of this word list, AFL dictionary, or parser's source or binary; repeatable
    #[arg(long, value_name = "FILE")]
    words_from: Vec<PathBuf>,
}

impl Priors {
    /// A text learner that knows them.
    pub fn learner(&self, choice: Choice, bytes: bool) -> Result<TextLearner> {
        if !matches!(choice, Choice::Text) && (self.from.is_some() || !self.words_from.is_empty()) {
            return Err(Failure::input("--from and --words-from work only with --learner text"));
        }
        let mut learner = TextLearner::new();
        if let Some(path) = &self.from {
            let file = grammars::load(path)?;
            if file.bytes && !bytes {
                return Err(Failure::file(path, "this grammar describes bytes").hint("pass --bytes"));
            } else if file.grammar.is_empty() {
                return Err(Failure::file(path, "this grammar derives no text, so there is nothing to start from"));
            }
            learner = learner.starting_from(file.grammar);
        }
        self.words_from.iter().try_fold(learner, |learner, path| Ok(learner.words(words(path)?)))
    }

    pub fn has_words(&self) -> bool {
        !self.words_from.is_empty()
    }

    /// Whether a file is one of these, and so no example.
    pub fn has_file(&self, canonical: &Path) -> bool {
        self.from.iter().chain(&self.words_from).any(|own| own.canonicalize().is_ok_and(|own| own == canonical))
    }
}

fn words(path: &Path) -> Result<Vec<String>> {
    let mut bytes = Vec::new();
    let read = examples::open(path)?.take(MOST_BYTES + 1).read_to_end(&mut bytes);
    if read.map_err(|error| Failure::file(path, error))? as u64 > MOST_BYTES {
        return Err(Failure::file(path, format!("too long: the limit is {MOST_BYTES} bytes a file of words")));
    }
    let words = words_in(&bytes);
    if words.is_empty() {
        terminal::warn(format!("{} has no words or marks", path.display()));
    }
    Ok(words)
}
