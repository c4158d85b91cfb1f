//! The order of the steps.

use super::Token;
use super::session::Session;
use super::working::Chart;
use crate::Result;

/// The examples are gone through once for each of these. A lesson that would cost more waits for a richer grammar.
const COST_STAGES: [f32; 5] = [2.3, 3.3, 4.3, 5.3, f32::MAX];
/// A stage ends when this many examples have had to wait.
const MOST_WAITING: usize = 8;
/// A lost lesson is learned again only if it is this cheap. If an example needs it, it comes back anyway.
const DEAREST_LOST_LESSON: f32 = 4.0;
/// Polishing reads every rule, so it waits for one more change for each this many rules.
const RULES_PER_POLISH: usize = 25;
/// Repairs and guesses have limits of their own. This one ends any other back and forth.
const MOST_ROUNDS: usize = 800;

impl Session<'_> {
    pub fn run(&mut self) -> Result<()> {
        // The examples that no short word explains. They are tried once more, when all else is done.
        let (mut hard, mut retried) = (Vec::new(), false);
        for round in 1.. {
            let repairs = self.history.repairs;
            self.mend()?;
            self.cover_examples(&mut hard)?;
            if self.settled && !std::mem::replace(&mut retried, true) && !hard.is_empty() {
                hard.clear();
                self.cover_examples(&mut hard)?;
            }
            if self.settled || round >= MOST_ROUNDS {
                break;
            }
            // What added nothing to a smaller grammar may add something now.
            self.unpolished += usize::from(!std::mem::take(&mut self.history.pointless).is_empty());
            self.polish()?;
            // A repair may have cost an example, which then comes first.
            let held = |session: &Self| session.history.repairs == repairs && session.faults.is_empty();
            if held(self) && !self.guess()? && held(self) {
                if self.may_repair() {
                    self.audit()?;
                }
                if held(self) {
                    self.gather_evidence()?;
                    self.mend()?;
                    self.settled = held(self);
                }
            }
        }
        Ok(())
    }

    fn cover_examples(&mut self, hard: &mut Vec<usize>) -> Result<()> {
        let mut open: Vec<usize> = (0..self.examples.len()).filter(|index| !hard.contains(index)).collect();
        for dearest in COST_STAGES {
            let mut waiting = Vec::new();
            for index in open {
                if waiting.len() >= MOST_WAITING && dearest < f32::MAX || !self.cover(index, dearest)? {
                    waiting.push(index);
                }
            }
            open = waiting;
        }
        hard.extend(open);
        Ok(())
    }

    /// Widens the grammar until it derives the example. Says whether each lesson was short and cheap enough.
    fn cover(&mut self, example: usize, dearest: f32) -> Result<bool> {
        let mut pending = vec![self.examples[example].clone()];
        while let Some(word) = pending.last() {
            self.judge.checkpoint()?;
            if let Some(lesson) = self.lost.pop() {
                if !self.derives(&lesson) && self.widen_if_cheap(&lesson, DEAREST_LOST_LESSON)? {
                    self.lessons.retain(|other| *other != lesson);
                    self.finish_lesson(lesson)?;
                }
                self.mend()?;
            } else if self.derives(word) {
                pending.pop();
            } else {
                let lesson = self.reduce(&mut pending)?;
                if lesson.len() > Chart::LONGEST || !self.lessons.is_empty() && self.hope_for(&lesson) > dearest {
                    return Ok(false);
                }
                self.judge.check_size(self.model.rules.size() + lesson.len() + 1)?;
                self.widen(&lesson, pending.last().unwrap_or(&lesson))?;
                self.finish_lesson(lesson)?;
            }
        }
        Ok(true)
    }

    pub fn finish_lesson(&mut self, lesson: Vec<Token>) -> Result<()> {
        self.lessons.push(lesson);
        self.unpolished += 1;
        if self.unpolished * RULES_PER_POLISH >= self.model.rules.list.len() {
            self.polish()?;
        }
        self.mend()
    }

    fn polish(&mut self) -> Result<()> {
        if self.unpolished > 0 {
            self.factor();
            self.fold_all()?;
            if self.factor() {
                self.fold_all()?;
            }
            self.prune()?;
            self.spot_check()?;
            self.unpolished = 0;
        }
        Ok(())
    }

    /// Says whether that changed the rules.
    fn factor(&mut self) -> bool {
        let factored = self.model.factored(&self.hints.separators);
        let changed = factored.rules != self.model.rules;
        if changed {
            self.adopt(factored);
        }
        changed
    }

    /// Repairs the known faults.
    pub fn mend(&mut self) -> Result<()> {
        while let Some(fault) = self.faults.last().cloned() {
            let before = self.model.clone();
            self.repair(&fault)?;
            let is_lost = |lesson: &&Vec<Token>| !self.model.accepts(lesson) && before.accepts(lesson);
            let lost: Vec<_> = self.lessons.iter().rev().filter(is_lost).cloned().collect();
            self.lost.extend(lost);
            self.faults.pop();
            self.unpolished += 1;
        }
        Ok(())
    }
}
