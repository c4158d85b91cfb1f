//! What the oracle has said, and how far that is believed.

use std::collections::BTreeSet;

use hashbrown::HashMap;

use super::trust::Trust;
use super::twins::Trials;
use crate::learner::asker::{Respondent, Status};
use crate::oracle::Fingerprint;
use crate::{Answer, Result};

/// The answers to any teacher.
#[derive(Clone, Debug, Default)]
pub(in crate::text) struct Memory {
    verdicts: HashMap<Fingerprint, Verdict>,
    /// The caveats come from parsing these.
    rejected: Shortest,
    /// Edits are tried on these.
    pub(super) examples: Shortest,
    pub(super) trials: Trials,
    pub(super) trust: Trust,
}

#[derive(Clone, Copy, Debug)]
struct Verdict {
    answer: Answer,
    /// Whether a twin has had its say, or none will.
    is_final: bool,
}

impl Memory {
    pub(in crate::text) fn len(&self) -> usize {
        self.verdicts.len()
    }

    /// Takes an example for accepted.
    pub(in crate::text) fn trust(&mut self, text: &str) {
        self.settle(text, Answer::Yes);
        self.examples.insert(text);
    }

    /// The rejected texts that are kept, the shortest first.
    pub(in crate::text) fn rejected(&self) -> impl Iterator<Item = &str> {
        self.rejected.iter()
    }

    /// Whether a false no has come to light since the last call. All that was learned before may rest on others.
    pub(in crate::text) fn take_upset(&mut self) -> bool {
        std::mem::take(&mut self.trust.is_upset)
    }

    /// The answer so far, which a twin may yet change.
    pub(super) fn heard(&self, text: &str) -> Option<Answer> {
        self.verdicts.get(&Fingerprint::of(text)).map(|verdict| verdict.answer)
    }

    /// The answer, unless it needs a second opinion.
    pub(super) fn known(&self, text: &str) -> Option<Answer> {
        let Verdict { answer, is_final } = *self.verdicts.get(&Fingerprint::of(text))?;
        (is_final || self.trust.believes(answer)).then_some(answer)
    }

    /// Notes the oracle's own answer, and says whether it is new.
    pub(super) fn record(&mut self, text: &str, answer: Answer) -> bool {
        let is_new = self.verdicts.try_insert(Fingerprint::of(text), Verdict { answer, is_final: false }).is_ok();
        if is_new && answer == Answer::No {
            self.rejected.insert(text);
        }
        is_new
    }

    pub(super) fn settle(&mut self, text: &str, answer: Answer) {
        self.verdicts.insert(Fingerprint::of(text), Verdict { answer, is_final: true });
    }
}

impl Respondent<String> for &Memory {
    fn answer(&mut self, _: Status, queries: &[String], answers: &mut Vec<Answer>) -> Result<()> {
        answers.extend(queries.iter().map(|text| self.heard(text).unwrap_or(Answer::Unknown)));
        Ok(())
    }
}

/// The shortest of some texts, up to a number of bytes in all.
#[derive(Clone, Debug, Default)]
pub(super) struct Shortest {
    texts: BTreeSet<(usize, String)>,
    bytes: usize,
}

impl Shortest {
    const MOST_BYTES: usize = 1 << 19;

    fn insert(&mut self, text: &str) {
        if self.texts.insert((text.len(), text.to_owned())) {
            self.bytes += text.len();
        }
        while self.bytes > Self::MOST_BYTES {
            self.bytes -= self.texts.pop_last().map_or(self.bytes, |(length, _)| length);
        }
    }

    pub(super) fn iter(&self) -> impl ExactSizeIterator<Item = &str> {
        self.texts.iter().map(|(_, text)| &**text)
    }
}
