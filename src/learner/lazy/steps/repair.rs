//! Repair: narrow the grammar until it no longer derives a rejected sentence, losing as little as can be.
//!
//! An example that is lost on the way is learned again, and the rejection keeps the same fault from coming back.

use super::restrict::Stakes;
use crate::learner::lazy::session::Session;
use crate::learner::lazy::working::Fill;
use crate::learner::lazy::{Engine, Token};
use crate::{Answer, Result};

/// After this many repairs, the language is taken to have more exceptions than are worth their rules.
const REPAIRS: usize = 12;
/// The same for a language of few tokens.
const SMALL_REPAIRS: usize = 45;
/// From then on a repair may add this many symbols and do this much harm. So much harm is done by losing an example.
const ROUGH_GROWTH: usize = 4;
const ROUGH_HARM: f32 = 4.0;
const ROUGH_EXAMPLE: f32 = 2.0;
/// Learning again what a repair has lost brings new faults, so only this many are looked into.
const MOST_FAULTS: usize = 200;
/// How many sentences like the fault are asked about.
const KIN: usize = 8;
/// The harm of touching a rule, times the logarithm of its age. The latest change is the likeliest cause.
const AGE: f32 = 0.5;

impl Engine {
    /// Whether only cheap repairs are made, and other faults are left to [`tighten`](super::tighten).
    pub(in crate::learner::lazy) fn is_rough(&self) -> bool {
        self.history.repairs >= if self.habits.is_small() { SMALL_REPAIRS } else { REPAIRS }
    }

    pub(super) fn is_given_up(&self, fault: &[Token]) -> bool {
        self.history.repairs + self.history.given_up.len() >= MOST_FAULTS || self.history.given_up.contains(fault)
    }
}

impl Session<'_> {
    pub fn repair(&mut self, fault: &[Token]) -> Result<()> {
        if !self.derives(fault) {
            self.answers.mark_fault(fault);
            return Ok(());
        }
        if self.is_given_up(fault) {
            return Ok(());
        }
        let rejected = &self.kin(fault)?;
        let (example, most_growth, most_harm) =
            if self.is_rough() { (ROUGH_EXAMPLE, ROUGH_GROWTH, ROUGH_HARM) } else { (0.0, usize::MAX, f32::MAX) };
        match self.restricted(fault, &Stakes { rejected, example, age: AGE, most_growth, most_harm, worth: 0.0 })? {
            Some((narrow, _)) => {
                self.history.repairs += 1;
                self.answers.mark_fault(fault);
                self.adopt(narrow);
            }
            None => drop(self.history.given_up.insert(fault.to_vec())),
        }
        Ok(())
    }

    /// The fault, and like sentences that are rejected too. A ban that spares those has missed the cause.
    fn kin(&mut self, fault: &[Token]) -> Result<Vec<Vec<Token>>> {
        self.judge.begin("repair");
        let (model, mut rng) = (self.model.clone(), self.rng.fork());
        let mut kin = vec![fault.to_vec()];
        let Some(derivation) = model.derivation(fault) else { return Ok(kin) };
        // One node at a time gets another rule, the lowest nodes first.
        let mut nodes: Vec<_> = (0..derivation.len()).map(|node| model.subtree(&derivation, node)).collect();
        nodes.sort_by_key(|subtree| subtree.len());
        let mut variants = Vec::new();
        for subtree in nodes {
            let old = derivation[subtree.start];
            let others: Vec<_> = model.rules_of(model.rule(old).head).iter().filter(|&&id| id != old).collect();
            let Some(&other) = rng.choice(others) else { continue };
            variants.push(
                model.spell(
                    &[
                        &derivation[..subtree.start],
                        &model.applied(other, &mut Fill::Solid),
                        &derivation[subtree.end..],
                    ]
                    .concat(),
                ),
            );
        }
        variants.truncate(KIN);
        kin.extend(self.those_answered(Answer::No, &variants)?);
        Ok(kin)
    }
}
