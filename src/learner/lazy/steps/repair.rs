//! Repair: narrow the grammar until it no longer derives a rejected sentence, losing as little as can be.
//!
//! An example that is lost on the way is learned again, and the rejection keeps the same fault from coming back.

use super::narrow::{exposed, narrowed};
use crate::Result;
use crate::learner::lazy::session::Session;
use crate::learner::lazy::working::{Fill, Model, RuleId, Rules, Slot, Sym};
use crate::learner::lazy::{Engine, Token, knob};

/// How many accepted words weigh each repair.
const WITNESSES: usize = 300;

/// Forbids a rule below one slot, or everywhere.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Ban {
    below: Option<Slot>,
    rule: RuleId,
}

impl Engine {
    /// A language that no grammar fits would ask for repairs without end.
    pub(super) fn may_repair(&self) -> bool {
        self.repairs < knob("REPAIRS", 60.0) as usize + self.model.rules.list.len() / knob("RDIV", 4.0) as usize
    }
}

impl Session<'_> {
    pub fn repair(&mut self, fault: &[Token]) -> Result<()> {
        if !self.derives(fault) {
            self.answers.mark_fault(fault);
            return Ok(());
        }
        if !self.may_repair() {
            self.answers.excuse(fault);
            return Ok(());
        }
        self.answers.mark_fault(fault);
        let kin = self.kin(fault)?;
        // An ambiguous sentence has a derivation to ban after each ban.
        for round in 0.. {
            self.judge.checkpoint()?;
            let model = self.model.clone();
            let Some(derivation) = model.derivation(fault) else { break };
            let mut bans = self.bans(&model, &derivation);
            bans.retain(|ban| round < 4 && knob("PATHS", 1.0) > 0.0 || ban.below.is_none());
            let Some((ban, rules)) = self.mildest(&model, bans, &kin) else { break };
            if knob("V", 0.0) > 0.0 {
                let show = |id| {
                    let r = model.rule(id);
                    format!("N{} -> {}", r.head.0, super::super::engine::show_form(&r.body))
                };
                eprintln!(
                    "   ban {} under {:?}",
                    show(ban.rule),
                    ban.below.iter().map(|s| format!("{} @{}", show(s.rule), s.position)).collect::<Vec<_>>()
                );
            }
            self.adopt(rules.tidy_deeply(|_| ban.below.is_some()));
            self.repairs += usize::from(round == 0);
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
            let mut variant = derivation[..subtree.start].to_vec();
            model.grow_rule(other, &mut Fill::Solid, &mut variant);
            variant.extend(&derivation[subtree.end..]);
            variants.push(model.spell(&variant));
        }
        variants.truncate(knob("KIN", 8.0) as usize);
        for (index, word) in variants.iter().enumerate() {
            if self.ask_before(word, variants[index + 1..].iter().cloned())? == crate::Answer::No {
                kin.push(word.clone());
            }
        }
        Ok(kin)
    }

    fn mildest(&self, model: &Model, bans: Vec<Ban>, kin: &[Vec<Token>]) -> Option<(Ban, Rules)> {
        let lessons: Vec<_> = self.lessons.iter().filter(|word| model.accepts(word)).collect();
        let mut best: Option<(f32, Ban, Rules)> = None;
        for ban in bans {
            let Some(rules) = self.banned(model, ban) else { continue };
            let narrowed = Model::new(rules);
            let age = |id: RuleId| (1.0 + (self.born.len() - self.born.get(&model.key(id)).unwrap_or(&0)) as f32).ln();
            let mut harm = knob("AGE", 0.5) * age(ban.rule).min(ban.below.map_or(f32::MAX, |slot| age(slot.rule)));
            harm += knob("HOP", 1.0) * (narrowed.nonterminal_count() - model.nonterminal_count()) as f32;
            let spared = kin.iter().filter(|word| narrowed.accepts(word)).count();
            harm += knob("STILL", 6.0) * spared as f32 / kin.len() as f32;
            let relevant = |judged: &&crate::learner::lazy::knowledge::Judged| {
                judged.word.len() <= 48 && judged.may_use(model.rule(ban.rule))
            };
            let others = self.answers.accepted.iter().rev().filter(relevant).take(WITNESSES);
            let witnesses =
                lessons.iter().map(|word| (*word, 1.0)).chain(others.map(|judged| (&judged.word, knob("WIT", 0.2))));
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
        narrowed(model, &self.brackets, slot.rule, slot.span(), nt, ban.rule).map(|(rules, _)| rules)
    }
}
