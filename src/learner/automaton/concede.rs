//! Concede: take out the edges whose faults cost more precision than their examples are worth in recall.
//!
//! This is the last resort, for faults that narrowing has no room for and those that no grammar can mend. The examples
//! that need such an edge are spelled out.

use std::collections::BTreeMap;

use super::audit::{FINE, Round, TYPICAL_LENGTH};
use super::blame::Fault;
use super::engine::{Engine, Oracle};
use super::network::Edge;
use crate::learner::asker::{all, pause};

/// The most audits.
const MOST_ROUNDS: usize = 16;

/// So many faults show which edges are often to blame.
const FAULTS: usize = 96;

/// An edge is worth so much of an example beyond those that need it, since one of the next as many may need it. A mere
/// guess is worth less.
const UNSEEN_USES: f64 = 0.4;
const GUESSED_USES: f64 = 0.1;

/// An edge is rare if at most one in so many examples takes it.
const RARE: usize = 200;

impl Engine {
    pub(super) async fn concede(&mut self, oracle: &Oracle<'_>) {
        for _ in 0..MOST_ROUNDS {
            let Round { rejected, is_conclusive } = self.audit(FINE, FAULTS, oracle).await;
            if is_conclusive {
                return self.rejected.extend(rejected);
            }
            oracle.begin("blame");
            let faults = all(rejected.iter().map(|sentence| self.blame(sentence, oracle))).await;
            let faults = Vec::from_iter(faults.into_iter().flatten());
            self.rejected.extend(faults.iter().map(|fault| fault.sentence.clone()));
            // What one of the faults costs in precision, counted in examples.
            let rate = TYPICAL_LENGTH / self.fault_distance as f64;
            let price = self.given_count() as f64 * rate * (-rate).exp().max(0.5) / rejected.len().max(1) as f64;
            if !self.cut_cheapest(faults, price).await {
                return;
            }
        }
    }

    /// Cuts edges for as long as one ends more faults, at this price each, than it loses examples. Says whether it cut any.
    async fn cut_cheapest(&mut self, faults: Vec<Fault>, price: f64) -> bool {
        let mut faults = Vec::from_iter(faults.iter().map(|fault| Vec::from_iter(fault.edges())));
        let count = faults.len();
        loop {
            let mut gains = BTreeMap::<Edge, f64>::new();
            for &edge in faults.iter().flatten() {
                let unseen = if self.is_guess(edge) { GUESSED_USES } else { UNSEEN_USES };
                *gains.entry(edge).or_insert_with(|| -(self.given_uses(edge) as f64 + unseen)) += price;
            }
            let best = gains.into_iter().filter(|&(_, gain)| gain > 0.0).max_by(|a, b| a.1.total_cmp(&b.1));
            let Some((edge, _)) = best else { return faults.len() < count };
            faults.retain(|edges| !edges.contains(&edge));
            self.sacrifice(edge).await;
        }
    }

    /// The edge of a fault that the fewest examples take, if those are few.
    pub(super) fn rarest(&self, fault: &Fault) -> Option<Edge> {
        let edge = fault.edges().min_by_key(|&edge| (self.given_uses(edge), self.weight(edge)))?;
        (RARE * self.given_uses(edge) <= self.given_count()).then_some(edge)
    }

    /// Cuts an edge, and gives up the examples that cannot do without it.
    pub(super) async fn sacrifice(&mut self, edge: Edge) {
        log::debug!("conceded {} with {} uses", self.describe(edge), self.given_uses(edge));
        let users = Vec::from_iter(self.users(edge));
        self.ban(edge);
        self.network.refresh();
        for example in users {
            pause().await;
            self.settle(example, self.edges_for(example).ok());
        }
    }

    pub(super) fn given_count(&self) -> usize {
        self.examples.iter().map(|example| example.copies).sum()
    }

    /// How many of the user's examples take an edge.
    fn given_uses(&self, edge: Edge) -> usize {
        self.users(edge).map(|example| self.examples[example].copies).sum()
    }
}
