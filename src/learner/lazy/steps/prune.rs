//! Prune: drop a rule when the others derive the lessons and all that can be sampled through it. It asks nothing.

use crate::Result;
use crate::learner::lazy::engine::HANDY;
use crate::learner::lazy::session::Session;
use crate::learner::lazy::working::{Fill, Model, RuleId, Sym};

/// How many random sentences through a rule, and how many short accepted words, the other rules must derive.
const SAMPLES: usize = 60;
const WITNESSES: usize = 300;

impl Session<'_> {
    pub fn prune(&mut self) -> Result<()> {
        let before = self.model.clone();
        let mut rules: Vec<_> = before.rules.list.iter().collect();
        rules.sort_by_key(|rule| std::cmp::Reverse(rule.body.len()));
        for rule in rules {
            self.judge.checkpoint()?;
            let model = self.model.clone();
            if let Some(id) = model.find(rule).filter(|_| model.is_useful(rule.head))
                && let Some(pruned) = self.pruned(&model, id)
            {
                self.adopt(pruned);
            }
        }
        let tidied = self.model.rules.clone().tidy();
        self.adopt(tidied);
        Ok(())
    }

    fn pruned(&mut self, model: &Model, id: RuleId) -> Option<Model> {
        let rule = model.rule(id);
        let pruned = Model::new(model.rules.without(id));
        if !pruned.is_productive(&[Sym::Nt(rule.head)]) {
            return None;
        }
        let sites = model.sites(rule.head);
        let mut rng = self.rng.fork();
        for turn in 0..2 * sites.len() + SAMPLES {
            let mut path = sites.get(turn % sites.len().max(1)).cloned().unwrap_or_default();
            let derivation = if turn < sites.len() {
                model.embed(model.applied(id, &mut Fill::Solid), &path, &mut Fill::Least)
            } else {
                let inner = model.applied(id, &mut Fill::Random(&mut rng, 1 + turn as u32 % 7));
                model.climb(rule.head, &mut path, turn % 3, &mut rng);
                model.embed(inner, &path, &mut Fill::Random(&mut rng, turn as u32 % 2))
            };
            let word = model.spell(&derivation);
            if word.len() <= HANDY && !pruned.accepts(&word) {
                return None;
            }
        }
        let mut needed = self.lessons.iter().rev().chain(self.answers.accepted_with(rule, HANDY / 2).take(WITNESSES));
        needed.all(|word| pruned.accepts(word) || !model.accepts(word)).then_some(pruned)
    }
}
