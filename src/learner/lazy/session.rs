//! The engine joined to an oracle, for the length of one call.

use std::ops::{Deref, DerefMut};

use super::{Engine, Token};
use crate::{Answer, Result};

/// The oracle, as the engine sees it.
pub(crate) trait Judge {
    fn ask(&mut self, word: &[Token]) -> Result<Answer>;
    /// The oracle's own answer, if it would cost no query. For a word not yet asked, it decides only what is prefetched.
    fn known(&mut self, word: &[Token]) -> Option<Answer>;
    /// Asks these together, so that `ask` finds them answered.
    fn prefetch(&mut self, words: &[Vec<Token>]) -> Result<()>;
    /// Hears that the rejection of this word has stood in the way of a rule.
    fn suspect(&mut self, _word: &[Token]) {}
    /// Whether a rejection on which much depends can be relied on. It may check that, and fail if the oracle was wrong.
    fn confirm(&mut self, _word: &[Token]) -> Result<bool> {
        Ok(true)
    }
    /// How many words are answered in the time of one.
    fn width(&self) -> usize;
    /// Names the step that the next queries belong to.
    fn begin(&mut self, step: &'static str);
    /// Fails if the run must end.
    fn checkpoint(&mut self) -> Result<()>;
    /// Fails if the grammar may not have this many symbols.
    fn check_size(&mut self, size: usize) -> Result<()>;
}

/// Each step is a method of this.
pub(super) struct Session<'a> {
    pub engine: &'a mut Engine,
    pub judge: &'a mut dyn Judge,
    /// Words that are likely to be asked soon, the next one last. They fill up the batches of a parallel oracle.
    expected: Vec<Vec<Token>>,
}

impl Deref for Session<'_> {
    type Target = Engine;

    fn deref(&self) -> &Engine {
        self.engine
    }
}

impl DerefMut for Session<'_> {
    fn deref_mut(&mut self) -> &mut Engine {
        self.engine
    }
}

impl<'a> Session<'a> {
    pub fn new(engine: &'a mut Engine, judge: &'a mut dyn Judge) -> Self {
        Self { engine, judge, expected: Vec::new() }
    }

    pub fn ask(&mut self, word: &[Token]) -> Result<Answer> {
        self.ask_before(word, [])
    }

    /// Asks about `word`. A parallel oracle also gets the words that are likely to be asked next.
    ///
    /// Their answers stay with the judge until they are asked for, so the grammar does not depend on the width.
    pub fn ask_before(&mut self, word: &[Token], upcoming: impl IntoIterator<Item = Vec<Token>>) -> Result<Answer> {
        if let Some(answer) = self.answers.get(word) {
            return Ok(answer);
        }
        if self.would_wait_for(word) {
            self.prefetch(word, &mut upcoming.into_iter().fuse())?;
        }
        let answer = self.judge.ask(word)?;
        let answered = answer != Answer::Unknown || self.judge.known(word).is_some_and(|own| own != Answer::Unknown);
        self.answers.note_patience(word, answered);
        self.answers.record(word, answer);
        match answer {
            Answer::Yes => self.note(word),
            Answer::No => self.neighbours.note_rejected(word),
            Answer::Unknown => {}
        }
        Ok(answer)
    }

    /// Whether asking about the word would take a round of a parallel oracle.
    pub fn would_wait_for(&mut self, word: &[Token]) -> bool {
        self.is_parallel() && self.is_open(word)
    }

    pub fn is_parallel(&self) -> bool {
        self.judge.width() > 1
    }

    /// Notes words that are likely to be asked, in this order, before those noted earlier.
    pub fn expect(&mut self, words: Vec<Vec<Token>>) {
        self.expected.extend(words.into_iter().rev());
    }

    /// The same, and forgets those noted earlier.
    pub fn expect_only(&mut self, words: Vec<Vec<Token>>) {
        self.expected.clear();
        self.expect(words);
    }

    fn prefetch(&mut self, word: &[Token], upcoming: &mut dyn Iterator<Item = Vec<Token>>) -> Result<()> {
        let mut batch = vec![word.to_vec()];
        while batch.len() < self.judge.width() {
            let Some(next) = upcoming.next().or_else(|| self.expected.pop()) else { break };
            if self.is_open(&next) && !batch.contains(&next) {
                batch.push(next);
            }
        }
        self.judge.prefetch(&batch)
    }

    fn is_open(&mut self, word: &[Token]) -> bool {
        self.answers.get(word).is_none() && self.judge.known(word).is_none()
    }

    /// The words that get this answer.
    pub fn those_answered(&mut self, wanted: Answer, words: &[Vec<Token>]) -> Result<Vec<Vec<Token>>> {
        let mut found = Vec::new();
        for (index, word) in words.iter().enumerate() {
            if self.ask_before(word, words[index + 1..].iter().cloned())? == wanted {
                found.push(word.clone());
            }
        }
        Ok(found)
    }

    /// The first of the words that the oracle rejects.
    pub fn first_rejected(&mut self, words: &[Vec<Token>]) -> Result<Option<usize>> {
        if let Some(known) = words.iter().position(|word| self.answers.get(word) == Some(Answer::No)) {
            return Ok(Some(known));
        }
        for (index, word) in words.iter().enumerate() {
            if self.ask_before(word, words[index + 1..].iter().cloned())? == Answer::No {
                return Ok(Some(index));
            }
        }
        Ok(None)
    }
}
