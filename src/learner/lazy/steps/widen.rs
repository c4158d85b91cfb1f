//! Widen: make the grammar derive a lesson, by the cheapest explanation that holds.
//!
//! Explanations are compared after a query or two each. Only the winner is verified, and a counterexample reopens the
//! choice, which then costs little because the answers are kept.

use std::sync::Arc;

use super::explain::{Explanation, Place, cost, explain};
use super::fold::Care;
use crate::learner::lazy::session::Session;
use crate::learner::lazy::working::{Fill, Model, Rule, literal};
use crate::learner::lazy::{Token, knob};
use crate::{Answer, Result};

/// After this many refuted winners the lesson is taken as it stands.
const ATTEMPTS: usize = 12;

struct Proposal {
    model: Arc<Model>,
    rule: Rule,
    cost: f32,
}

impl Session<'_> {
    pub fn widen(&mut self, lesson: &[Token]) -> Result<()> {
        let old = self.model.clone();
        let explanations = explain(&old, &self.brackets, lesson);
        for _ in 0..ATTEMPTS {
            let Some(Proposal { model, rule, .. }) = self.propose(&old, &explanations)? else { break };
            if self.verify(&old, &model, &rule, None)? {
                if knob("V", 0.0) > 0.0 {
                    eprintln!("   + N{} -> {}", rule.head.0, super::super::engine::show_form(&rule.body));
                }
                self.adopt(model.rules.clone().tidy_deeply(|other| other.head == rule.head));
                return Ok(());
            }
            if !self.faults.is_empty() {
                return Ok(());
            }
        }
        let mut rules = old.rules.clone();
        let start = rules.wrap_start(lesson);
        rules.add(start, &literal(lesson));
        self.adopt(rules.tidy());
        Ok(())
    }

    fn propose(&mut self, old: &Model, explanations: &[Explanation]) -> Result<Option<Proposal>> {
        let mut best: Option<Proposal> = None;
        let (mut tried, mut held) = (0, 0);
        for explanation in explanations {
            if held >= knob("HELD", 4.0) as usize
                || best.as_ref().is_some_and(|best| best.cost <= explanation.hope + 0.001)
            {
                break;
            }
            tried += 1;
            if tried > knob("TRIED", 30.0) as usize && explanation.place != Place::Above {
                continue;
            }
            let (rules, rule) = explanation.apply(old);
            let model = Arc::new(Model::new(rules));
            self.judge.begin("widen");
            if self.answers.refute(old, &model, &rule) || !self.fits_elsewhere(old, &model, &rule)? {
                continue;
            }
            held += 1;
            let (model, rule) = self.fold(model, rule, Care::Light)?;
            let cost = explanation.overhead + cost(&rule);
            if best.as_ref().is_none_or(|best| cost < best.cost) {
                best = Some(Proposal { model, rule, cost });
            }
        }
        Ok(best)
    }

    /// Tries the new rule at the site of its head that has refuted most.
    fn fits_elsewhere(&mut self, old: &Model, new: &Model, rule: &Rule) -> Result<bool> {
        let Some(id) = new.find(rule) else { return Ok(true) };
        let mut sites = new.sites(rule.head);
        sites.sort_by_cached_key(|path| std::cmp::Reverse(self.blame_of(new, path.last().map(|slot| slot.rule))));
        let words = sites.iter().map(|path| new.spell(&new.embed(vec![id], path, &mut Fill::Solid)));
        let open: Vec<_> = words
            .filter(|word| self.answers.get(word) != Some(Answer::Yes) && !old.accepts(word))
            .take(knob("SITES", 1.0) as usize)
            .collect();
        let Some(index) = self.first_rejected(&open)? else { return Ok(true) };
        self.answers.mark_telling(&open[index]);
        Ok(false)
    }
}
