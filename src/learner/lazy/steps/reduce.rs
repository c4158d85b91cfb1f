//! Reduce: shorten an example until it shows just one thing that the grammar lacks.

use std::collections::{BinaryHeap, VecDeque};

use hashbrown::HashSet;

use super::cuts::{Cuts, SHORT};

use crate::learner::lazy::knowledge::{Clue, Clues, Odds};
use crate::learner::lazy::session::Session;
use crate::learner::lazy::working::Model;
use crate::learner::lazy::{Token, knob};
use crate::oracle::Fingerprint;
use crate::{Answer, Result};

/// How many samples of cuts a long word gets before it is left as it is.
const ROUNDS_ON_A_LONG_WORD: usize = 12;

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
                None if word.len() > SHORT && round < ROUNDS_ON_A_LONG_WORD => round += 1,
                // A word that takes many new tokens to explain is likely to show more than one thing.
                None if round == 0 && self.hope_for(&word) > knob("HARD", 3.0) => round = knob("HARDER", 10.0) as usize,
                None => return Ok(word),
            }
        }
    }

    /// A shorter word that the oracle accepts and the grammar does not derive.
    fn shorten(&mut self, word: &[Token], round: usize) -> Result<Option<Vec<Token>>> {
        self.judge.checkpoint()?;
        let model = self.model_for(word).clone();
        let mut rng = self.rng.fork();
        let cuts = Cuts::new(self, &model, word, round % 2 == 1, &mut rng);
        // The longer the word, the more a shorter one is worth.
        let least_chance = knob("LEAST", 0.08) * (8.0 / word.len() as f32).min(1.0) / (1 + round) as f32;
        let mut ranked = Ranked::new(&cuts, &model, &self.reduction_odds, word.len(), least_chance);
        let mut patience = 8 + word.len().min(SHORT);
        while let Some((shorter, clues)) = ranked.pop() {
            let answer = match self.answers.get(&shorter) {
                Some(answer) => answer,
                None if patience == 0 => break,
                None if self.reduction_odds.chance(&clues) < least_chance => continue,
                None => {
                    patience -= 1;
                    let ahead = knob("AHEAD0", 1.0) + knob("AHEAD", 1.0) / self.reduction_odds.chance(&clues);
                    let answer =
                        self.ask_before(&shorter, (0..ahead as usize).map_while(|index| ranked.peek(index)))?;
                    if answer != Answer::Unknown {
                        self.reduction_odds.update(&clues, answer == Answer::Yes);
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

/// The results of the cuts that the grammar does not derive, the most promising first. It parses only those on top.
struct Ranked<'a> {
    cuts: &'a Cuts<'a>,
    model: &'a Model,
    length: usize,
    /// For each cut, its chance if the grammar fails on it where it failed before, and if somewhere new.
    chances: Vec<[f32; 2]>,
    least_chance: f32,
    /// The promise as bits, the cut, and whether it is known to fail somewhere new.
    heap: BinaryHeap<(u32, std::cmp::Reverse<usize>, bool)>,
    seen: HashSet<Fingerprint>,
    ready: VecDeque<(Vec<Token>, Clues)>,
    /// The tokens left to parse.
    effort: usize,
}

impl<'a> Ranked<'a> {
    fn new(cuts: &'a Cuts<'a>, model: &'a Model, odds: &Odds, length: usize, least_chance: f32) -> Self {
        let chances = cuts.all.iter().map(|cut| odds.chances(&cut.clues, Clue::NewlyWrong)).collect();
        let (heap, seen, ready) = Default::default();
        let mut ranked =
            Self { cuts, model, length, chances, least_chance, heap, seen, ready, effort: 20_000 + 30 * length };
        (0..cuts.all.len()).for_each(|index| ranked.enter(index, false));
        ranked
    }

    fn enter(&mut self, index: usize, newly_wrong: bool) {
        let chance = self.chances[index][usize::from(newly_wrong)];
        let gain = ((self.length + 1) as f32 / (self.cuts.all[index].length + 1) as f32).ln() + 0.05;
        if chance >= self.least_chance {
            self.heap.push(((chance.powf(knob("POW", 1.0)) * gain).to_bits(), std::cmp::Reverse(index), newly_wrong));
        }
    }

    fn prepare(&mut self) -> Option<()> {
        loop {
            let (_, std::cmp::Reverse(index), newly_wrong) = self.heap.pop()?;
            let cut = &self.cuts.all[index];
            let word = self.cuts.apply(cut);
            if !newly_wrong {
                if self.effort < word.len() || self.seen.contains(&Fingerprint::of(&word)) {
                    continue;
                }
                let failure = self.model.failure(&word);
                self.effort -= failure.unwrap_or(word.len());
                if failure.is_none_or(|failure| !self.cuts.causes(cut, failure)) {
                    self.seen.insert(Fingerprint::of(&word));
                }
                let Some(failure) = failure else { continue };
                if self.cuts.causes(cut, failure) {
                    if knob("STRICT", 1.0) == 0.0 {
                        self.enter(index, true);
                    }
                    continue;
                }
            }
            let mut clues = cut.clues.clone();
            clues.add_if(newly_wrong, Clue::NewlyWrong);
            self.ready.push_back((word, clues));
            return Some(());
        }
    }

    fn pop(&mut self) -> Option<(Vec<Token>, Clues)> {
        if self.ready.is_empty() {
            self.prepare()?;
        }
        self.ready.pop_front()
    }

    fn peek(&mut self, index: usize) -> Option<Vec<Token>> {
        while self.ready.len() <= index {
            self.prepare()?;
        }
        Some(self.ready[index].0.clone())
    }
}
