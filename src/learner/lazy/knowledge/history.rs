//! What has happened to each rule, by its [key](crate::learner::lazy::working::Rules::key).

use std::sync::Arc;

use hashbrown::{HashMap, HashSet};

use crate::learner::lazy::Token;
use crate::learner::lazy::working::{Model, RuleId};

/// Why a fold was not taken.
#[derive(Clone, Debug)]
pub struct Failure {
    pub witness: Arc<[Token]>,
    /// The number of repairs by then. After a further one, the witness may no longer apply.
    pub repairs: usize,
}

#[derive(Clone, Debug, Default)]
pub struct History {
    /// The folds that failed, by the rule that they would have made.
    pub failed: HashMap<u64, Failure>,
    /// The folds that would add nothing of their own.
    pub pointless: HashSet<u64>,
    pub verified: HashSet<u64>,
    pub repairs: usize,
    /// How often each rule had a part in refuting a move.
    blame: HashMap<u64, u32>,
    /// The order in which the rules first appeared.
    born: HashMap<u64, usize>,
}

impl History {
    pub fn note(&mut self, model: &Model) {
        for (id, _) in model.all() {
            let next = self.born.len();
            self.born.entry(model.key(id)).or_insert(next);
        }
    }

    /// How many rules have appeared since this one.
    pub fn age(&self, model: &Model, id: RuleId) -> usize {
        self.born.len() - self.born.get(&model.key(id)).unwrap_or(&0)
    }

    pub fn add_blame(&mut self, model: &Model, id: RuleId) {
        *self.blame.entry(model.key(id)).or_default() += 1;
    }

    pub fn blame(&self, model: &Model, rule: Option<RuleId>) -> u32 {
        rule.and_then(|id| self.blame.get(&model.key(id))).copied().unwrap_or(0)
    }
}
