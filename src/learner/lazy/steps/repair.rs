//! Repair: narrow the grammar until it no longer derives a rejected sentence, losing as little as can be.
//!
//! An example that is lost on the way is learned again, and the rejection keeps the same fault from coming back.

use super::fold::Fold;
use super::narrow::{exposed, narrowed};
use crate::learner::lazy::engine::HANDY;
use crate::learner::lazy::session::Session;
use crate::learner::lazy::working::{Fill, Model, RuleId, Rules, Slot};
use crate::learner::lazy::{Engine, Token};
use crate::{Answer, Result};

/// The repairs of a run: so many, and one for each so many rules.
const REPAIRS: usize = 45;
const RULES_PER_REPAIR: usize = 4;
/// Then come this many more, which may lose no lesson. Learning one again is what brings new faults.
pub const GENTLE_REPAIRS: usize = 60;
/// A short fault spoils much of what the grammar generates. Up to each of these lengths, so many further repairs are
/// made, whatever they lose.
const GLARING: [(usize, usize); 3] = [(7, 135), (5, 200), (3, 400)];
/// How many sentences like the fault are asked about.
const KIN: usize = 8;
// The harm of a ban is counted in lost lessons. A new nonterminal does as much, and so much more is done by losing one
// of the latest accepted words, by sparing all the fault's kin, and by the logarithm of the banned rule's age.
const WITNESSES: usize = 300;
const LOST_WITNESS: f32 = 0.2;
const SPARED_KIN: f32 = 6.0;
const AGE: f32 = 0.5;

/// Forbids a rule below one slot, or everywhere.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Ban {
    below: Option<Slot>,
    rule: RuleId,
}

impl Engine {
    pub(super) fn may_repair(&self, fault: &[Token]) -> bool {
        self.repairs_left() > 0 || self.is_glaring(fault)
    }

    fn is_glaring(&self, fault: &[Token]) -> bool {
        GLARING
            .iter()
            .any(|&(longest, further)| fault.len() <= longest && self.history.repairs < self.repair_limit() + further)
    }

    fn repair_limit(&self) -> usize {
        REPAIRS + GENTLE_REPAIRS + self.model.rules.list.len() / RULES_PER_REPAIR
    }

    /// A language that no grammar fits would ask for repairs without end.
    pub(super) fn repairs_left(&self) -> usize {
        self.repair_limit().saturating_sub(self.history.repairs)
    }
}

impl Session<'_> {
    pub fn repair(&mut self, fault: &[Token]) -> Result<()> {
        if !self.derives(fault) {
            self.answers.mark_fault(fault);
            return Ok(());
        }
        if !self.may_repair(fault) {
            self.answers.excuse(fault);
            return Ok(());
        }
        self.answers.mark_fault(fault);
        let kin = self.kin(fault)?;
        self.history.repairs += 1;
        // An ambiguous sentence has another derivation after each ban. Only bans everywhere are sure to end that.
        for round in 0.. {
            self.judge.checkpoint()?;
            let model = self.model.clone();
            let Some(derivation) = model.derivation(fault) else { break };
            let mut bans = self.bans(&model, &derivation);
            bans.retain(|ban| round < 4 || ban.below.is_none());
            let Some((ban, rules)) = self.mildest(&model, bans, &kin) else {
                self.answers.excuse(fault);
                break;
            };
            self.adopt(rules.tidy_deeply(|_| ban.below.is_some()));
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
        for (index, word) in variants.iter().enumerate() {
            if self.ask_before(word, variants[index + 1..].iter().cloned())? == Answer::No {
                kin.push(word.clone());
            }
        }
        Ok(kin)
    }

    fn mildest(&self, model: &Model, bans: Vec<Ban>, kin: &[Vec<Token>]) -> Option<(Ban, Rules)> {
        let lessons: Vec<_> = self.lessons.iter().filter(|word| model.accepts(word)).collect();
        let lost_lesson =
            if self.repairs_left() < GENTLE_REPAIRS && !self.is_glaring(&kin[0]) { f32::INFINITY } else { 1.0 };
        let mut best: Option<(f32, Ban, Rules)> = None;
        for ban in bans {
            let Some(rules) = self.banned(model, ban) else { continue };
            let narrowed = Model::new(rules);
            let age = [ban.rule]
                .into_iter()
                .chain(ban.below.map(|slot| slot.rule))
                .map(|id| self.history.age(model, id))
                .min();
            let spared = kin.iter().filter(|word| narrowed.accepts(word)).count();
            let mut harm = (narrowed.nonterminal_count() - model.nonterminal_count()) as f32
                + SPARED_KIN * spared as f32 / kin.len() as f32
                + AGE * (age.unwrap_or(0) as f32).ln_1p();
            let others = self.answers.accepted_with(model.rule(ban.rule), HANDY).take(WITNESSES);
            let witnesses =
                lessons.iter().map(|&word| (word, lost_lesson)).chain(others.map(|word| (word, LOST_WITNESS)));
            let bound = best.as_ref().map_or(f32::MAX, |(harm, ..)| *harm);
            for (word, weight) in witnesses {
                if harm >= bound {
                    break;
                }
                harm += if !narrowed.accepts(word) && model.accepts(word) { weight } else { 0.0 };
            }
            if harm < bound {
                best = Some((harm, ban, narrowed.rules));
            }
        }
        best.map(|(_, ban, rules)| (ban, rules))
    }

    /// Each rule of the derivation: everywhere, and below each slot that no brackets part it from.
    fn bans(&self, model: &Model, derivation: &[RuleId]) -> Vec<Ban> {
        let mut bans = Vec::new();
        let mut open: Vec<Vec<Slot>> = vec![Vec::new()];
        for &rule in derivation {
            let Some(path) = open.pop() else { break };
            bans.extend(path.iter().rev().take(5).copied().map(Some).chain([None]).map(|below| Ban { below, rule }));
            let exposed = exposed(&self.brackets, model.rule(rule));
            for child in model.rule(rule).children().rev() {
                let above = if exposed.contains(&child) { &path[..] } else { &[] };
                open.push([above, &[Slot { rule, position: child.0 as u32 }]].concat());
            }
        }
        bans.sort();
        bans.dedup();
        bans.truncate(200);
        bans
    }

    fn banned(&self, model: &Model, ban: Ban) -> Option<Rules> {
        let Some(slot) = ban.below else {
            let mut rules = model.rules.clone();
            rules.list.remove(ban.rule.index());
            return Some(rules);
        };
        let nt = model.rule(slot.rule).body[slot.position as usize].nt()?;
        narrowed(
            model,
            &|id| exposed(&self.brackets, model.rule(id)),
            slot.rule,
            &Fold { span: slot.span(), nt },
            ban.rule,
        )
        .map(|(rules, _)| rules)
    }
}
