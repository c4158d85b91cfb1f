//! Repair: narrow the grammar until it no longer derives a rejected sentence, losing as little as can be.
//!
//! An example that is lost on the way is learned again, and the rejection keeps the same fault from coming back.

use crate::learner::lazy::engine::HANDY;
use crate::learner::lazy::knowledge::Judged;
use crate::learner::lazy::session::Session;
use crate::learner::lazy::working::{Fill, Model};
use crate::learner::lazy::{Engine, Token};
use crate::{Answer, Result};

/// How many sentences like the fault are asked about.
const KIN: usize = 8;
/// So many accepted words outweigh a rejection that nothing confirms.
const VOTES: usize = 3;

impl Engine {
    pub(crate) fn may_repair(&self) -> bool {
        self.history.repairs < self.most_repairs
    }

    /// Whether a repair would take out several accepted words, and no rejected one but the fault.
    fn is_outvoted(&self, fault: &[Token], narrow: &Model) -> bool {
        let taken = |judged: &[Judged], count: usize| {
            let words = judged.iter().map(|judged| &judged.word).filter(|word| word.len() <= HANDY && *word != fault);
            words.filter(|word| !narrow.accepts(word) && self.model.accepts(word)).take(count).count() == count
        };
        taken(&self.answers.accepted, VOTES) && !taken(&self.answers.rejected, 1)
    }
}

impl Session<'_> {
    pub fn repair(&mut self, fault: &[Token]) -> Result<()> {
        if !self.derives(fault) {
            self.answers.mark_fault(fault);
            return Ok(());
        }
        let is_confirmed = self.judge.confirm(fault)?;
        if self.may_repair() {
            let rejected = self.kin(fault)?;
            if let Some(narrow) = self.restricted(fault, &rejected)? {
                if !is_confirmed && self.is_outvoted(fault, &narrow) {
                    self.answers.dismiss(fault);
                    return Ok(());
                }
                self.answers.mark_fault(fault);
                self.adopt(narrow);
            }
            self.history.repairs += 1;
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
