//! Two oracles, asked as one.

use std::time::{Duration, Instant};

use hashbrown::HashMap;

use crate::evaluate::Verdict;
use crate::oracle::Fingerprint;
use crate::{Answer, Error, MembershipOracle, Result, Symbol};

pub(super) struct Pair<'a, 'b, T> {
    first: &'a mut dyn MembershipOracle<T>,
    second: &'b mut dyn MembershipOracle<T>,
    compares_outputs: bool,
    /// For each oracle, its verdicts on what shrinking has tried. Most shrinking passes through the same small words.
    known: [HashMap<Fingerprint, Verdict>; 2],
    times: [Duration; 2],
}

impl<'a, 'b, T: Symbol> Pair<'a, 'b, T> {
    pub(super) fn new(
        first: &'a mut dyn MembershipOracle<T>,
        second: &'b mut dyn MembershipOracle<T>,
        compares_outputs: bool,
    ) -> Self {
        Self { first, second, compares_outputs, known: Default::default(), times: Default::default() }
    }

    pub(super) fn disagree(&self, [first, second]: &[Verdict; 2]) -> bool {
        let has_outputs = self.compares_outputs && first.answer == Answer::Yes;
        first.answer != second.answer || has_outputs && first.message != second.message
    }

    pub(super) fn ask_batch(&mut self, words: &[&[T]]) -> Result<Vec<[Verdict; 2]>> {
        let (first, second) = (self.ask_side(0, words)?, self.ask_side(1, words)?);
        Ok(first.into_iter().zip(second).map(<[Verdict; 2]>::from).collect())
    }

    /// The verdicts, if the oracles disagree on the word as they did in `model`.
    ///
    /// A crash must have a like message, and if `is_strict` a rejection too.
    pub(super) fn like(&mut self, word: &[T], model: &[Verdict; 2], is_strict: bool) -> Result<Option<[Verdict; 2]>> {
        let key = Fingerprint::of(word);
        // The quicker oracle may spare the other its query.
        for side in if self.times[0] <= self.times[1] { [0, 1] } else { [1, 0] } {
            if !self.known[side].contains_key(&key) {
                let verdicts = self.ask_side(side, &[word])?;
                self.known[side].extend(verdicts.into_iter().map(|verdict| (key, verdict)));
            }
            let (found, wanted) = (&self.known[side][&key], &model[side]);
            let minds_message = is_strict || wanted.answer == Answer::Unknown;
            if found.answer != wanted.answer || minds_message && found.kind() != wanted.kind() {
                return Ok(None);
            }
        }
        Ok(Some([0, 1].map(|side| self.known[side][&key].clone())).filter(|verdicts| self.disagree(verdicts)))
    }

    fn ask_side(&mut self, side: usize, words: &[&[T]]) -> Result<Vec<Verdict>> {
        let started = Instant::now();
        let verdicts = if side == 0 { verdicts(self.first, words) } else { verdicts(self.second, words) };
        self.times[side] += started.elapsed();
        verdicts
    }
}

fn verdicts<T>(oracle: &mut dyn MembershipOracle<T>, words: &[&[T]]) -> Result<Vec<Verdict>> {
    let answers = oracle.ask_batch(words)?;
    if answers.len() != words.len() {
        return Err(Error::oracle(format!("{} answers to {} words", answers.len(), words.len())));
    }
    Ok(answers.into_iter().zip(words).map(|(answer, word)| Verdict::explained(answer, oracle, word)).collect())
}
