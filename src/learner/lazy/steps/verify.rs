//! Verify: ask about sentences that only a new rule allows, varying all that is above and below the rule at once.

use super::suspects::{Suspect, Suspects};
use super::trials::{trials, unmasking_trials};
use crate::Result;
use crate::learner::lazy::session::Session;
use crate::learner::lazy::working::{Derivation, Fill, Model, Rule, RuleId};
use crate::learner::lazy::{Engine, Token};

/// A rule gets the least number of tests, and up to the most while they join tokens that were never seen together.
const LEAST_TESTS: usize = 6;
const MOST_TESTS: usize = 14;
/// How many turns of [`trials`] the tests are picked from.
const TURNS: usize = 48;
/// A counterexample is shrunk with less patience than a fault, since it mostly only has to refute.
const PATIENCE: usize = 4;

impl Session<'_> {
    /// A rejected sentence of `new`, which is `old` with the rule, if one can be found.
    ///
    /// If the current grammar derives it as well, it joins the faults.
    pub fn verify(&mut self, old: &Model, new: &Model, rule: &Rule) -> Result<Option<Vec<Token>>> {
        let Some(id) = new.find(rule) else { return Ok(None) };
        self.judge.begin("verify");
        let mut tests = self.tests(old, new, id);
        let mut words: Vec<_> = tests.iter().map(|test| new.spell(test)).collect();
        while let Some(index) = self.first_rejected(&words)? {
            words.remove(index);
            let culprit = self.shrink(new, tests.remove(index), PATIENCE)?;
            let word = new.spell(&culprit);
            if self.derives(&word) {
                if !self.may_repair() {
                    continue;
                }
                self.faults.push(word.clone());
            }
            let plain = new.embed(new.applied(id, &mut Fill::Least), &[], &mut Fill::Least);
            culprit.iter().filter(|part| !plain.contains(part)).for_each(|&part| self.history.add_blame(new, part));
            self.answers.mark_telling(&word);
            return Ok(Some(word));
        }
        self.history.verified.insert(new.key(id));
        Ok(None)
    }
}

impl Engine {
    fn tests(&self, old: &Model, new: &Model, id: RuleId) -> Vec<Derivation> {
        // After a repair the same rules come by again.
        let least = if self.history.verified.contains(&new.key(id)) { 0 } else { LEAST_TESTS };
        let mut suspects = Suspects::new(self, new, trials(new, &self.history, id, TURNS, self.rng.get_seed()));
        let mut tests = unmasking_trials(old, new, id);
        while tests.len() < MOST_TESTS {
            let is_test =
                |suspect: &Suspect| (tests.len() < least || suspect.doubt >= 1.0) && !old.accepts(&suspect.word);
            let Some(test) = suspects.next(is_test) else { break };
            tests.push(test.derivation);
        }
        tests
    }
}
