//! Reduce: shorten an example until it shows just one thing that the grammar lacks.

use std::cmp::Reverse;
use std::collections::VecDeque;

use hashbrown::HashSet;

use super::cuts::{Cuts, SHORT};
use crate::learner::lazy::Token;
use crate::learner::lazy::session::Session;
use crate::oracle::Fingerprint;
use crate::{Answer, Result};

/// A cut of a short word is asked about if it has this chance. Longer words and later rounds lower the bar.
const LEAST_CHANCE: f32 = 0.08;
/// How many samples of cuts a long word gets before it is left as it is.
const LAST_ROUND: usize = 12;
/// A word that costs more than this to explain is likely to show more than one thing, and gets a last round too.
const DEAR: f32 = 3.0;

impl Session<'_> {
    /// Reduces the last of the pending words. The long words on the way join them: they are quicker to come back to.
    pub fn reduce(&mut self, pending: &mut Vec<Vec<Token>>) -> Result<Vec<Token>> {
        self.judge.begin("reduce");
        let mut word = pending.last().cloned().unwrap_or_default();
        let mut round = 0;
        loop {
            match self.shorten(&word, round)? {
                Some(shorter) => {
                    if shorter.len() > SHORT && pending.last().is_some_and(|last| shorter.len() * 3 < last.len() * 2) {
                        pending.push(shorter.clone());
                    }
                    (word, round) = (shorter, 0);
                }
                None if round == LAST_ROUND => return Ok(word),
                None if word.len() > SHORT => round += 1,
                None if self.hope_for(&word) > DEAR => round = LAST_ROUND,
                None => return Ok(word),
            }
        }
    }

    /// A simpler word that the oracle accepts and the grammar does not derive.
    fn shorten(&mut self, word: &[Token], round: usize) -> Result<Option<Vec<Token>>> {
        self.judge.checkpoint()?;
        let (model, mut rng) = (self.model_for(word).clone(), self.rng.fork());
        let cuts = Cuts::new(self, &model, word, (round % 2 == 1).then_some(&mut rng));
        let least_chance = LEAST_CHANCE * (8.0 / word.len() as f32).min(1.0) / (1 + round) as f32;
        let mut ranked = cuts.all(self, &mut rng);
        ranked.retain(|cut| self.reduction_odds.chance(&cut.clues) >= least_chance);
        ranked.sort_by_cached_key(|cut| {
            let gain = ((word.len() + 1) as f32 / (cut.length + 1) as f32).ln() + 0.05;
            Reverse((self.reduction_odds.chance(&cut.clues) * gain).to_bits())
        });

        // Only the cuts that come up are parsed, and only so many tokens in all.
        let (mut seen, mut effort) = (HashSet::new(), 20_000 + 30 * word.len());
        let mut candidates = ranked.iter().filter_map(|cut| {
            let shorter = (cut.length <= effort).then(|| cuts.apply(cut))?;
            let fingerprint = Some(Fingerprint::of(&shorter)).filter(|fingerprint| !seen.contains(fingerprint))?;
            let failure = model.failure(&shorter);
            effort -= failure.unwrap_or(shorter.len());
            // Another cut may give the same word faithfully.
            let settles = failure.is_none_or(|failure| cuts.is_faithful(cut, failure)) && seen.insert(fingerprint);
            (settles && failure.is_some()).then_some((shorter, &cut.clues))
        });
        let mut ahead = VecDeque::new();
        let mut patience = 8 + word.len().min(SHORT);
        while let Some((shorter, clues)) = ahead.pop_front().or_else(|| candidates.next()) {
            let chance = self.reduction_odds.chance(clues);
            let answer = match self.answers.get(&shorter) {
                Some(answer) => answer,
                None if patience == 0 => break,
                None if chance < least_chance => continue,
                None => {
                    patience -= 1;
                    // About as many as it takes for one to be accepted.
                    let wanted = (1 + (2.0 / chance) as usize).min(self.judge.width() - 1);
                    ahead.extend(candidates.by_ref().take(wanted.saturating_sub(ahead.len())));
                    let answer = self.ask_before(&shorter, ahead.iter().map(|(word, _)| word.clone()))?;
                    if answer != Answer::Unknown {
                        self.reduction_odds.update(clues, answer == Answer::Yes);
                    }
                    answer
                }
            };
            if answer == Answer::Yes {
                return Ok(Some(shorter));
            }
        }
        Ok(None)
    }
}
