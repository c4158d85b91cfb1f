//! Of many sentences that could be asked about, those most likely to be rejected.

use hashbrown::HashSet;

use crate::learner::lazy::working::{Derivation, Model};
use crate::learner::lazy::{Engine, Token};

/// Hands out sentences so that each adds the most runs of tokens that no accepted word, and none before it, has.
pub struct Suspects {
    pool: Vec<Suspect>,
    covered: HashSet<u64>,
}

pub struct Suspect {
    pub derivation: Derivation,
    pub word: Vec<Token>,
    /// The weight of the runs that it adds. An unseen pair of tokens weighs 1.
    pub doubt: f32,
    runs: Vec<(u64, f32)>,
}

impl Suspects {
    pub fn new(engine: &Engine, model: &Model, derivations: Vec<Derivation>) -> Self {
        let mut seen = HashSet::new();
        let spelled = derivations.into_iter().map(|derivation| (model.spell(&derivation), derivation));
        let distinct =
            spelled.filter(|(word, _)| word.len() <= engine.answers.longest_sample() && seen.insert(word.clone()));
        let suspect = |(word, derivation): (Vec<Token>, Derivation)| {
            let runs = engine.neighbours.doubts(&word);
            Suspect { derivation, word, doubt: runs.iter().map(|(_, weight)| weight).sum(), runs }
        };
        Self { pool: distinct.map(suspect).collect(), covered: HashSet::new() }
    }

    /// The next sentence that is `wanted`. With no doubt left, they come in the order given.
    pub fn next(&mut self, mut wanted: impl FnMut(&Suspect) -> bool) -> Option<Suspect> {
        loop {
            // Long sentences hold more, but a fault in one costs more to find.
            let worth = |suspect: &Suspect| suspect.doubt / (suspect.word.len() as f32 + 10.0);
            let best =
                (0..self.pool.len()).rev().max_by(|&a, &b| worth(&self.pool[a]).total_cmp(&worth(&self.pool[b])))?;
            let suspect = &mut self.pool[best];
            let before = suspect.runs.len();
            suspect.runs.retain(|(run, _)| !self.covered.contains(run));
            if suspect.runs.len() < before {
                suspect.doubt = suspect.runs.iter().map(|(_, weight)| weight).sum();
                continue;
            }
            let suspect = self.pool.remove(best);
            if wanted(&suspect) {
                self.covered.extend(suspect.runs.iter().map(|(run, _)| run));
                return Some(suspect);
            }
        }
    }
}
