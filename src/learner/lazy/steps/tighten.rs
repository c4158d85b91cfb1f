//! Tighten: take out the faults that spoil the most sentences, as long as that is worth the harm. It loses no example.

use hashbrown::HashSet;

use super::restrict::Stakes;
use super::trials::typical;
use crate::learner::lazy::Token;
use crate::learner::lazy::session::Session;
use crate::{Answer, Result};

/// A round draws so many sentences, and one more for each rule.
const SAMPLES: usize = 100;
const MOST_ROUNDS: usize = 12;
/// The last round is one that takes out no more than this share of its sentences.
const NEGLIGIBLE: f32 = 0.005;
/// The harm that it is worth to be rid of all the sentences of a round.
const WHOLE_ROUND: f32 = 400.0;
/// How many of a round's rejected sentences help to choose a ban.
const COMPARED: usize = 24;
/// How many smaller sentences in a row may be accepted before a fault counts as shrunk.
const PATIENCE: usize = 8;

impl Session<'_> {
    pub fn tighten(&mut self) -> Result<()> {
        for _ in 0..MOST_ROUNDS {
            self.judge.begin("audit");
            let (model, mut rng) = (self.model.clone(), self.rng.fork());
            let mut words = typical(&model, SAMPLES + model.rules.list.len(), &mut rng);
            words.retain(|word| word.len() <= self.answers.longest_sample());
            words.sort_by_key(Vec::len);
            let rejected = self.those_answered(Answer::No, &words)?;
            let removed = self.remove_cheap(rejected, WHOLE_ROUND / words.len() as f32)?;
            if removed as f32 <= NEGLIGIBLE * words.len() as f32 {
                break;
            }
        }
        Ok(())
    }

    /// Says how many of the rejected sentences are no longer derived. Being rid of each is worth so much.
    fn remove_cheap(&mut self, mut rejected: Vec<Vec<Token>>, worth: f32) -> Result<usize> {
        let (count, mut tried) = (rejected.len(), HashSet::new());
        while let Some(word) = rejected.iter().find(|word| !tried.contains(*word)) {
            self.judge.begin("repair");
            let model = self.model.clone();
            let culprit = self.shrink(&model, model.derivation(word).unwrap_or_default(), PATIENCE)?;
            let culprit = model.spell(&culprit);
            let is_new = tried.insert(culprit.clone());
            tried.insert(word.clone());
            let stakes = Stakes {
                rejected: &rejected[..rejected.len().min(COMPARED)],
                example: f32::INFINITY,
                age: 0.0,
                most_growth: usize::MAX,
                most_harm: 2.0 * worth,
                worth: worth * (rejected.len() as f32 / COMPARED as f32).max(1.0),
            };
            if is_new
                && let Some((narrow, harm)) = self.restricted(&culprit, &stakes)?
                && harm < worth * rejected.iter().filter(|word| !narrow.accepts(word)).count() as f32
            {
                self.answers.mark_fault(&culprit);
                rejected.retain(|word| narrow.accepts(word));
                self.adopt(narrow);
            }
        }
        Ok(count - rejected.len())
    }
}
