//! Prune: drop a rule when the others derive the lessons and all that can be sampled through it. It asks nothing.

use crate::Result;
use crate::learner::lazy::knob;
use crate::learner::lazy::session::Session;
use crate::learner::lazy::working::{Fill, Model, RuleId};

impl Session<'_> {
    pub fn prune(&mut self) -> Result<()> {
        let before = self.model.clone();
        let mut rules: Vec<_> = before.rules.list.iter().collect();
        rules.sort_by_key(|rule| std::cmp::Reverse(rule.body.len()));
        for rule in rules {
            self.judge.checkpoint()?;
            let model = self.model.clone();
            if let Some(id) = model.find(rule).filter(|_| model.is_useful(rule.head))
                && let Some(pruned) = self.without(&model, id)
            {
                self.adopt(pruned);
            }
        }
        let tidied = self.model.rules.clone().tidy();
        self.adopt(tidied);
        Ok(())
    }

    fn without(&mut self, model: &Model, id: RuleId) -> Option<Model> {
        let rule = model.rule(id);
        let mut rules = model.rules.clone();
        rules.list.remove(id.index());
        let pruned = Model::new(rules);
        if !pruned.is_productive(&[crate::learner::lazy::working::Sym::Nt(rule.head)]) {
            return None;
        }
        let sites = model.sites(rule.head);
        let mut rng = self.rng.fork();
        for turn in 0..2 * sites.len() + knob("PRUNE", 60.0) as usize {
            let mut path = sites.get(turn % sites.len().max(1)).cloned().unwrap_or_default();
            let mut inner = Vec::new();
            let derivation = if turn < sites.len() {
                model.grow_rule(id, &mut Fill::Solid, &mut inner);
                model.embed(inner, &path, &mut Fill::Least)
            } else {
                model.grow_rule(id, &mut Fill::Random(&mut rng, 1 + turn as u32 % 7), &mut inner);
                model.climb(rule.head, &mut path, turn % 3, &mut rng);
                model.embed(inner, &path, &mut Fill::Random(&mut rng, turn as u32 % 2))
            };
            let word = model.spell(&derivation);
            if word.len() <= 60 && !pruned.accepts(&word) {
                return None;
            }
        }
        let judged =
            self.answers.accepted.iter().rev().filter(|judged| judged.word.len() <= 24 && judged.may_use(rule));
        let mut needed = self.lessons.iter().rev().chain(judged.take(300).map(|judged| &judged.word));
        needed.all(|word| pruned.accepts(word) || !model.accepts(word)).then_some(pruned)
    }
}
