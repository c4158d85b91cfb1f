//! Repair: narrow the grammar until it no longer derives a rejected sentence, losing as little as can be.
//!
//! An example that is lost on the way is learned again, and the rejection keeps the same fault from coming back.

use crate::Result;
use crate::learner::lazy::session::Session;
use crate::learner::lazy::working::{Model, RuleId, Rules, Slot, Sym};
use crate::learner::lazy::{Engine, Token, knob};

/// How many accepted words weigh each repair.
const WITNESSES: usize = 300;

/// Forbids a rule where it is reached through these slots, outermost first. With no slots, everywhere.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Ban {
    path: Vec<Slot>,
    rule: RuleId,
}

impl Engine {
    /// A language that no grammar fits would ask for repairs without end.
    pub(super) fn may_repair(&self) -> bool {
        self.repairs < knob("REPAIRS", 60.0) as usize + self.model.rules.list.len() / 2
    }
}

impl Session<'_> {
    pub fn repair(&mut self, fault: &[Token]) -> Result<()> {
        if !self.may_repair() {
            self.answers.excuse(fault);
            return Ok(());
        }
        self.answers.mark_fault(fault);
        // An ambiguous sentence has a derivation to ban after each ban.
        for round in 0.. {
            self.judge.checkpoint()?;
            let model = self.model.clone();
            let Some(derivation) = model.derivation(fault) else { break };
            let mut bans = bans(&model, &derivation);
            bans.retain(|ban| round < 4 || ban.path.is_empty());
            let Some(ban) = self.mildest(&model, bans, fault) else { break };
            if knob("V", 0.0) > 0.0 {
                let show = |id| {
                    let r = model.rule(id);
                    format!("N{} -> {}", r.head.0, super::super::engine::show_form(&r.body))
                };
                eprintln!(
                    "   ban {} under {:?}",
                    show(ban.rule),
                    ban.path.iter().map(|s| format!("{} @{}", show(s.rule), s.position)).collect::<Vec<_>>()
                );
            }
            self.adopt(apply(&model, &ban).tidy());
            self.repairs += usize::from(round == 0);
        }
        Ok(())
    }

    fn mildest(&self, model: &Model, bans: Vec<Ban>, fault: &[Token]) -> Option<Ban> {
        let lessons: Vec<_> = self.lessons.iter().filter(|word| model.accepts(word)).collect();
        let mut best: Option<(f32, Ban)> = None;
        for ban in bans {
            let narrowed = Model::new(apply(model, &ban));
            let hops = ban.path.iter().filter(|slot| model.rule(slot.rule).unit().is_none()).count();
            let mut harm =
                knob("HOP", 0.6) * (hops * hops) as f32 + 0.05 * ban.path.len() as f32 - 0.00001 * ban.rule.0 as f32;
            harm += if narrowed.accepts(fault) { knob("STILL", 1.0) } else { 0.0 };
            let relevant = |judged: &&crate::learner::lazy::knowledge::Judged| {
                judged.word.len() <= 48 && judged.may_use(model.rule(ban.rule))
            };
            let others = self.answers.accepted.iter().rev().filter(relevant).take(WITNESSES);
            let witnesses =
                lessons.iter().map(|word| (*word, 1.0)).chain(others.map(|judged| (&judged.word, knob("WIT", 0.2))));
            let bound = best.as_ref().map_or(f32::MAX, |(harm, _)| *harm);
            for (word, weight) in witnesses {
                if harm >= bound {
                    break;
                }
                harm += if !narrowed.accepts(word) && model.accepts(word) { weight } else { 0.0 };
            }
            if harm < bound {
                best = Some((harm, ban));
            }
        }
        best.map(|(_, ban)| ban)
    }
}

/// Each rule of the derivation, under each short stretch of the path that leads to it.
fn bans(model: &Model, derivation: &[RuleId]) -> Vec<Ban> {
    let mut bans = Vec::new();
    let mut open: Vec<Vec<Slot>> = vec![Vec::new()];
    for &rule in derivation {
        let Some(path) = open.pop() else { break };
        let mut hops = 0;
        for from in (0..=path.len()).rev() {
            hops += usize::from(path.get(from).is_some_and(|slot| model.rule(slot.rule).unit().is_none()));
            if hops > knob("HOPS", 0.0) as usize {
                break;
            }
            bans.push(Ban { path: path[from..].to_vec(), rule });
        }
        let below = |(position, _)| [&path[..], &[Slot { rule, position: position as u32 }]].concat();
        open.extend(model.rule(rule).children().rev().map(below));
    }
    bans.sort_by(|a, b| (a.path.len(), a).cmp(&(b.path.len(), b)));
    bans.dedup();
    bans.truncate(200);
    bans
}

fn apply(model: &Model, ban: &Ban) -> Rules {
    let mut rules = model.rules.clone();
    let Some(outermost) = ban.path.first() else {
        rules.list.remove(ban.rule.index());
        return rules;
    };
    // From the inside out, each nonterminal on the path gets a narrower copy.
    let mut banned = ban.rule;
    let mut instead = None;
    for slot in ban.path.iter().rev() {
        let head = model.rule(banned).head;
        let narrow = rules.fresh((model.key(banned), model.key(slot.rule), slot.position));
        let rules_below = model.rules_of(head).iter().filter(|&&id| id != banned).map(|&id| model.rule(id).clone());
        for rule in rules_below.chain(instead.take()) {
            rules.add(narrow, &rule.body);
        }
        rules.add(head, &[Sym::Nt(narrow)]);
        instead = Some(model.rule(slot.rule).replaced(slot.span(), &[Sym::Nt(narrow)]));
        banned = slot.rule;
    }
    // Every copy of the outermost rule is narrowed, or the fault would live on in one.
    let old = model.rule(outermost.rule);
    if let Some(new) = instead {
        let fresh = model.nonterminal_count();
        for rule in rules
            .list
            .iter_mut()
            .filter(|rule| rule.body == old.body && (rule.head == old.head || rule.head.index() >= fresh))
        {
            rule.body = new.body.clone();
        }
    }
    rules
}
