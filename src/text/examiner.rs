//! The text layer's way to the oracle. Every answer is kept, so that work can be done again without a query.

use std::collections::BTreeSet;

use hashbrown::HashMap;

use crate::learner::asker::{Respondent, Status};
use crate::oracle::Fingerprint;
use crate::{Answer, Result, Teacher};

/// The shortest rejected texts are kept, up to this many bytes in all. The caveats come from parsing them.
const MOST_REJECTED_BYTES: usize = 1 << 19;

/// What the oracle has said, to any teacher.
#[derive(Clone, Debug, Default)]
pub(super) struct Memory {
    answers: HashMap<Fingerprint, Answer>,
    rejected: BTreeSet<(usize, String)>,
    rejected_bytes: usize,
}

impl Memory {
    pub(super) fn len(&self) -> usize {
        self.answers.len()
    }

    /// Takes an example for accepted.
    pub(super) fn trust(&mut self, text: &str) {
        self.answers.insert(Fingerprint::of(text), Answer::Yes);
    }

    /// The rejected texts that are kept, the shortest first.
    pub(super) fn rejected(&self) -> impl Iterator<Item = &str> {
        self.rejected.iter().map(|(_, text)| &**text)
    }

    fn record(&mut self, text: &str, answer: Answer) {
        if self.answers.insert(Fingerprint::of(text), answer).is_none() && answer == Answer::No {
            self.rejected.insert((text.len(), text.to_owned()));
            self.rejected_bytes += text.len();
            while self.rejected_bytes > MOST_REJECTED_BYTES {
                self.rejected_bytes -= self.rejected.pop_last().map_or(self.rejected_bytes, |(length, _)| length);
            }
        }
    }
}

pub(super) struct Examiner<'e, 'o> {
    pub(super) teacher: &'e mut Teacher<'o, char>,
    memory: &'e mut Memory,
}

impl<'e, 'o> Examiner<'e, 'o> {
    pub(super) fn new(teacher: &'e mut Teacher<'o, char>, memory: &'e mut Memory) -> Self {
        Self { teacher, memory }
    }

    /// A respondent that has only the answers so far, and no limits.
    pub(super) fn halted(&self) -> impl Respondent<String> {
        &*self.memory
    }

    pub(super) fn known(&self, text: &str) -> Option<Answer> {
        self.memory.answers.get(&Fingerprint::of(text)).copied()
    }

    /// Gets the answers that are not known yet, as one batch. Those that came before an error are kept.
    pub(super) fn fetch<'t>(&mut self, texts: impl IntoIterator<Item = &'t String>) -> Result<()> {
        let open: Vec<_> = texts.into_iter().filter(|text| self.known(text).is_none()).collect();
        let words: Vec<_> = open.iter().map(|text| Vec::from_iter(text.chars())).collect();
        let outcome = if words.is_empty() { self.teacher.checkpoint() } else { self.teacher.ask_all(&words).map(drop) };
        for (text, word) in open.into_iter().zip(&words) {
            if let Some(answer) = self.teacher.known(word) {
                log::trace!("{} {answer:?} {text:?}", self.teacher.progress().step);
                self.memory.record(text, answer);
            }
        }
        outcome
    }

    pub(super) fn report(&mut self, status: Status) -> Result<()> {
        status.tell(self.teacher)
    }
}

impl Respondent<String> for Examiner<'_, '_> {
    fn answer(&mut self, status: Status, queries: &[String], answers: &mut Vec<Answer>) -> Result<()> {
        self.report(status)?;
        let outcome = self.fetch(queries);
        answers.extend(queries.iter().map_while(|text| self.known(text)));
        outcome
    }
}

impl Respondent<String> for &Memory {
    fn answer(&mut self, _: Status, queries: &[String], answers: &mut Vec<Answer>) -> Result<()> {
        let known = |text: &String| self.answers.get(&Fingerprint::of(&**text)).copied();
        answers.extend(queries.iter().map(|text| known(text).unwrap_or(Answer::Unknown)));
        Ok(())
    }
}
