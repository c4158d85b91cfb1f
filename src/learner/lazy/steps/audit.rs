//! Audit: look for a sentence of the grammar that the oracle rejects.

use super::suspects::Suspects;
use super::trials::draws;
use crate::Result;
use crate::learner::lazy::session::Session;
use crate::learner::lazy::working::{Derivation, Fill, Model};

/// The stretch of accepted samples that ends an audit: so many, and so many for each rule and each earlier repair.
const SAMPLES: usize = 25;
const SAMPLES_PER_RULE: usize = 3;
const SAMPLES_PER_REPAIR: usize = 25;
const MOST_REPAIRS_COUNTED: usize = 20;
/// So many of the rejections that have stood in the way of a rule are checked.
const DOUBTED: usize = 8;
/// How many smaller sentences in a row may be accepted before a fault counts as shrunk.
const PATIENCE: usize = 12;

impl Session<'_> {
    /// Checks every rejection so far, and then a stretch of samples that grows with the grammar and its record.
    pub fn audit(&mut self) -> Result<()> {
        self.judge.begin("audit");
        self.engine.answers.telling().take(DOUBTED).for_each(|word| self.judge.suspect(word));
        let model = self.model.clone();
        let mut derived: Vec<_> =
            self.answers.rejected.iter().map(|judged| &judged.word).filter(|word| self.derives(word)).collect();
        derived.sort_by_key(|word| word.len());
        // One repair often removes many of them.
        let derivations: Vec<_> = derived.into_iter().take(5).filter_map(|word| model.derivation(word)).collect();
        for derivation in derivations {
            self.report(&model, derivation)?;
        }
        if self.faults.is_empty() {
            self.check_shortest()?;
        }
        let rules = model.rules.list.len();
        let samples =
            SAMPLES + SAMPLES_PER_RULE * rules + SAMPLES_PER_REPAIR * self.history.repairs.min(MOST_REPAIRS_COUNTED);
        let batch = 20 + rules / 4;
        for _ in 0..samples.div_ceil(batch) {
            if self.faults.is_empty() {
                self.sample(batch)?;
            }
        }
        Ok(())
    }

    /// Asks about the shortest sentence through each rule, as these make up much of what a grammar generates.
    fn check_shortest(&mut self) -> Result<()> {
        let model = self.model.clone();
        let sentence = |(id, _)| model.spell(&model.embed(model.applied(id, &mut Fill::Least), &[], &mut Fill::Least));
        let mut words: Vec<_> = model.all().map(sentence).collect();
        words.sort_by_key(Vec::len);
        let rejected = self.first_rejected(&words)?;
        self.faults.extend(rejected.map(|index| words.swap_remove(index)));
        Ok(())
    }

    /// A sample or two, so that a fault is found before much is built on it.
    pub fn spot_check(&mut self) -> Result<()> {
        self.judge.begin("audit");
        self.sample(1 + self.model.rules.list.len() / 25)
    }

    /// Draws sentences through each rule in turn, and asks about the most doubtful.
    fn sample(&mut self, count: usize) -> Result<()> {
        let (model, mut rng) = (self.model.clone(), self.rng.fork());
        let pool = draws(&model, 4 * count + 10, &mut rng);
        let mut suspects = Suspects::new(self, &model, pool);
        let samples = std::iter::from_fn(|| suspects.next(|suspect| self.answers.get(&suspect.word).is_none()));
        let (mut derivations, words): (Vec<_>, Vec<_>) =
            samples.take(count).map(|suspect| (suspect.derivation, suspect.word)).unzip();
        match self.first_rejected(&words)? {
            Some(index) => self.report(&model, derivations.swap_remove(index)),
            None => Ok(()),
        }
    }

    fn report(&mut self, model: &Model, derivation: Derivation) -> Result<()> {
        let culprit = self.shrink(model, derivation, PATIENCE)?;
        self.faults.push(model.spell(&culprit));
        Ok(())
    }
}
