//! Audit: look for a sentence of the grammar that the oracle rejects.

use super::suspects::Suspects;
use crate::Result;
use crate::learner::lazy::knob;
use crate::learner::lazy::session::Session;
use crate::learner::lazy::working::{Derivation, Fill, Model, RuleId};

impl Session<'_> {
    /// Checks every rejection so far, and then a stretch of samples that grows with the grammar and its record.
    pub fn audit(&mut self) -> Result<()> {
        if !self.may_repair() {
            return Ok(());
        }
        let mut derived: Vec<_> = self
            .answers
            .rejected
            .iter()
            .filter(|judged| self.derives(&judged.word))
            .map(|judged| judged.word.clone())
            .collect();
        self.judge.begin("audit");
        derived.sort_by_key(Vec::len);
        for word in derived.iter().take(5) {
            let model = self.model.clone();
            let derivation = model.derivation(word).unwrap_or_default();
            self.report(&model, derivation)?;
        }
        if self.faults.is_empty() {
            let samples = knob("AUDIT0", 25.0) as usize
                + knob("AUDIT1", 3.0) as usize * self.model.rules.list.len()
                + knob("AUDIT2", 25.0) as usize * self.repairs.min(20);
            let batch = 20 + self.model.rules.list.len() / 4;
            for _ in 0..samples.div_ceil(batch) {
                if self.faults.is_empty() {
                    self.sample(batch)?;
                }
            }
        }
        Ok(())
    }

    /// A sample or two, so that a fault is found before much is built on it.
    pub fn spot_check(&mut self) -> Result<()> {
        self.judge.begin("audit");
        self.sample(knob("SPOT", 1.0) as usize + self.model.rules.list.len() / 25)
    }

    /// Draws a sentence through each rule in turn.
    fn sample(&mut self, count: usize) -> Result<()> {
        let (model, mut rng) = (self.model.clone(), self.rng.fork());
        let mut rules: Vec<RuleId> = model.all().map(|(id, _)| id).collect();
        rng.shuffle(&mut rules);
        let mut pool = Vec::new();
        for &id in rules.iter().cycle().take(knob("APOOL", 4.0) as usize * count + 10) {
            let (mut inner, mut path) = (Vec::new(), Vec::new());
            let choices = 2 << rng.u32(..5);
            model.grow_rule(id, &mut Fill::Random(&mut rng, choices), &mut inner);
            model.climb(model.rule(id).head, &mut path, rng.usize(..8), &mut rng);
            pool.push(model.embed(inner, &path, &mut Fill::Random(&mut rng, choices / 4 + 1)));
        }
        let mut suspects = Suspects::new(&model, &self.neighbours, pool, self.longest_sample);
        let samples = std::iter::from_fn(|| {
            suspects
                .next(|suspect| self.answers.get(&suspect.word).is_none() && !self.answers.has_scoped(&suspect.word))
        });
        let (mut derivations, words): (Vec<_>, Vec<_>) =
            samples.take(count).map(|suspect| (suspect.derivation, suspect.word)).unzip();
        match self.first_rejected(&words)? {
            Some(index) => self.report(&model, derivations.swap_remove(index)),
            None => Ok(()),
        }
    }

    fn report(&mut self, model: &Model, derivation: Derivation) -> Result<()> {
        let culprit = self.shrink(model, derivation, knob("ASHRINK", 12.0) as usize)?;
        if !self.blames_scope(model, &culprit)? {
            self.faults.push(model.spell(&culprit));
        }
        Ok(())
    }
}
