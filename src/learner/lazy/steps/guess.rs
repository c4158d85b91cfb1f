//! Guess: make up sentences that the examples never showed, and learn those that the oracle accepts.

use std::cmp::Reverse;

use super::variations::{Variation, variations};
use crate::learner::lazy::session::Session;
use crate::learner::lazy::{Token, knob};
use crate::{Answer, Result};

impl Session<'_> {
    /// Says whether any guess was right.
    pub fn guess(&mut self) -> Result<bool> {
        // A language that took many lessons has more left to show, and is worth longer odds.
        let taught = self.lessons.len().saturating_sub(self.guessed);
        let least_chance = (knob("GUESS", 20.0) / (taught * taught) as f32).clamp(knob("GMIN", 0.001), 0.1);
        // A language that no grammar fits would reward guesses without end.
        let most_guesses = ((20 + taught) * knob("GUESSES", 1.0) as usize).min(1000);
        let model = self.model.clone();
        let mut guesses = variations(self, &model, least_chance);
        guesses.sort_by_cached_key(|guess| (Reverse(self.guess_odds.chance(&guess.clues).to_bits()), guess.word.len()));
        let before = self.guessed;
        if self.guessing_ends == 0 {
            self.guessing_ends = self.answers.count() + (knob("GSHARE", 80.0) as usize * taught).max(200);
        }
        for (index, Variation { word, clues }) in guesses.iter().enumerate() {
            if self.guessed >= most_guesses || self.answers.count() >= self.guessing_ends {
                break;
            }
            if self.guess_odds.chance(clues) < least_chance || self.answers.get(word).is_some() || self.derives(word) {
                continue;
            }
            self.judge.begin("guess");
            let (model, odds) = (self.model.clone(), self.guess_odds.clone_if(self.judge.width() > 1));
            let upcoming = guesses[index + 1..]
                .iter()
                .filter(|next| odds.chance(&next.clues) >= least_chance && !model.accepts(&next.word));
            let answer = self.ask_before(word, upcoming.map(|next| next.word.clone()))?;
            // An accepted guess that fits no simple rule is an accident of the parser, and more like it are not wanted.
            let right = answer == Answer::Yes
                && (knob("ACCIDENT", 1.0) == 0.0 || !self.is_accident_in(word, 0..word.len())?)
                && self.try_to_widen(word, knob("GATT", 3.0) as usize, knob("GCOST", 5.0))?;
            if answer != Answer::Unknown {
                self.guess_odds.update(clues, right);
            }
            if right {
                if knob("V", 0.0) > 0.0 {
                    eprintln!("GUESSED {clues:?} {}", super::super::engine::show(word));
                }
                self.guessed += 1;
                self.finish_lesson(word.clone())?;
            }
            self.mend()?;
        }
        Ok(self.guessed > before)
    }

    /// Whether a token in an unusual place may have been taken for a name, as a lenient parser does with keywords.
    pub fn is_accident_in(&mut self, word: &[Token], span: std::ops::Range<usize>) -> Result<bool> {
        let Some(name) = self.habits.operand() else { return Ok(false) };
        for (at, token) in word.iter().enumerate().take(span.end + 1).skip(span.start.saturating_sub(1)) {
            let usual = self.habits.may_meet(word[..at].last(), Some(token))
                && self.habits.may_meet(Some(token), word.get(at + 1));
            if !usual
                && !self.habits.is_operand(*token)
                && self.takes_name(word, at, name)?
                && !self.is_like_a_name(*token, name)?
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn is_like_a_name(&mut self, token: Token, name: Token) -> Result<bool> {
        let first_use = self
            .examples
            .iter()
            .find_map(|example| Some((example.clone(), example.iter().position(|&other| other == token)?)));
        first_use.map_or(Ok(false), |(example, at)| self.takes_name(&example, at, name))
    }

    fn takes_name(&mut self, word: &[Token], at: usize, name: Token) -> Result<bool> {
        Ok(self.ask(&[&word[..at], &[name], &word[at + 1..]].concat())? == Answer::Yes)
    }
}
