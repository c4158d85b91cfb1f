//! Guess: make up sentences that the examples never showed, and learn those that the oracle accepts.

use std::cmp::Reverse;

use hashbrown::{HashMap, HashSet};

use super::variations::{Variation, variations};
use crate::learner::lazy::Token;
use crate::learner::lazy::knowledge::Odds;
use crate::learner::lazy::session::Session;
use crate::{Answer, Result};

/// An accepted guess that takes more than this to explain is a quirk of the parser, and is not learned.
const DEAREST_GUESS: f32 = 5.0;
/// Guessing may ask this much for each lesson that the examples gave, within these bounds.
const QUERIES_PER_LESSON: usize = 60;
const QUERIES: [usize; 2] = [200, 8_000];

/// A rare construct is worth this many right guesses. More would only follow the quirks around it.
const MOST_RARE_LESSONS: usize = 6;

#[derive(Clone, Debug, Default)]
pub struct Guessing {
    odds: Odds,
    /// How many guesses were right, and how many of those had each rare token.
    right: usize,
    rare: HashMap<Token, usize>,
    /// The answers that guesses and their lessons have taken.
    spent: usize,
    /// The accepted guesses that have had their turn.
    tried: HashSet<Vec<Token>>,
}

impl Session<'_> {
    /// Says whether any guess was right.
    pub fn guess(&mut self) -> Result<bool> {
        // Longer odds are worth it where more is left to show: after many lessons, or very few examples.
        let taught = self.lessons.len().saturating_sub(self.guessing.right);
        let least_chance =
            (20.0 / (taught as f32).powi(2)).clamp(0.001, if self.habits.is_thin() { 0.01 } else { 0.04 });
        // A language that no grammar fits would reward guesses without end.
        let is_over = |session: &Self| {
            session.guessing.right >= 20 + taught
                || session.guessing.spent >= (QUERIES_PER_LESSON * taught).clamp(QUERIES[0], QUERIES[1])
        };
        if is_over(self) {
            return Ok(false);
        }
        let mut guesses = variations(self, &self.guessing.odds, least_chance);
        guesses
            .sort_by_cached_key(|guess| (Reverse(self.guessing.odds.chance(&guess.clues).to_bits()), guess.word.len()));
        let before = self.guessing.right;
        for (index, guess) in guesses.iter().enumerate() {
            self.judge.checkpoint()?;

            if is_over(self) {
                break;
            } else if self.is_worth_asking(guess, least_chance) {
                if self.would_wait_for(&guess.word) {
                    let next = guesses[index + 1..]
                        .iter()
                        .filter(|guess| self.is_worth_asking(guess, least_chance))
                        .take(self.judge.width());
                    self.expect_only(next.map(|guess| guess.word.clone()).collect());
                }
                let asked = self.answers.count();
                self.try_guess(guess)?;
                self.guessing.spent += self.answers.count().saturating_sub(asked);
            }
        }
        Ok(self.guessing.right > before)
    }

    fn is_worth_asking(&self, Variation { word, clues, .. }: &Variation, least_chance: f32) -> bool {
        self.guessing.odds.chance(clues) >= least_chance
            && self.answers.get(word).is_none_or(|answer| answer == Answer::Yes && !self.guessing.tried.contains(word))
            && !word.iter().any(|token| self.guessing.rare.get(token).is_some_and(|&right| right >= MOST_RARE_LESSONS))
            && !self.derives(word)
    }

    fn try_guess(&mut self, Variation { word, clues, may_be_accident }: &Variation) -> Result<()> {
        self.judge.begin("guess");
        let answer = self.ask(word)?;
        self.guessing.tried.extend((answer == Answer::Yes).then(|| word.clone()));
        let right = answer == Answer::Yes
            && !(*may_be_accident && self.is_accident(word, 0..word.len(), |_| false)?)
            && self.widen_if_cheap(word, DEAREST_GUESS)?;
        if answer != Answer::Unknown {
            self.guessing.odds.update(clues, right);
        }
        if right {
            self.guessing.right += 1;
            let rare: HashSet<_> = word.iter().copied().filter(|&token| self.habits.is_rare(token)).collect();
            rare.into_iter().for_each(|token| *self.guessing.rare.entry(token).or_default() += 1);
            self.finish_lesson(word.clone())?;
        }
        self.mend()
    }
}
