//! Refute: make the network lose rejected sentences. Each is traced to a fault, which is mended as the stage demands.

use std::collections::BTreeSet;

use hashbrown::HashSet;

use super::blame::Call;
use super::cut::LIGHT;
use super::engine::{Engine, Oracle, Stage};
use super::network::{Edge, Word};
use crate::learner::asker::{all, both, filter, pause};

/// How often a sentence is traced anew, if the network still or again derives it.
const MOST_PASSES: usize = 12;

/// How often the same short sentence is mended.
const MOST_MENDS: usize = 6;

impl Engine {
    /// Mends the faults of the sentences, and keeps the examples covered.
    pub(super) async fn refute(&mut self, mut sentences: Vec<Word>, oracle: &Oracle<'_>) {
        for _ in 0..MOST_PASSES {
            oracle.begin("blame");
            sentences.extend(oracle.take_surprises());
            let mut seen = HashSet::new();
            sentences.retain(|sentence| {
                seen.insert(sentence.clone())
                    && self
                        .derivation(sentence)
                        .is_some_and(|steps| steps.iter().all(|step| !self.postponed.hides(step.edge)))
            });
            if sentences.is_empty() {
                return;
            }
            let faults: Vec<_> = all(sentences.iter().map(|sentence| self.blame(sentence, oracle)))
                .await
                .into_iter()
                .flatten()
                .collect();
            self.rejected.extend(faults.iter().map(|fault| fault.sentence.clone()));
            sentences.clear();
            oracle.begin("split");
            let mut suspects = Vec::new();
            let former = (self.stage != Stage::Growing).then(|| self.clone());
            let mut faults = faults.into_iter();
            while let Some(fault) = faults.next() {
                let calls = [&fault].into_iter().chain(faults.as_slice()).flat_map(|fault| &fault.calls).take(8);
                oracle.expect(calls.map(|call| {
                    let place = self.place(call.edge.from, &call.suffix);
                    both(self.is_member(call.callee, &call.member, oracle), oracle.ask(place.wrap(&call.member)))
                }));
                let (sentence, cuts) = (fault.sentence.clone(), self.banned.len());
                let is_open = fault.edges().all(|edge| self.network.has(edge));
                if is_open && !self.is_stubborn(&sentence) {
                    match self.stage {
                        Stage::Growing => suspects.extend(self.mend(fault, oracle).await),
                        Stage::Narrowing { .. } => self.narrow(fault, oracle).await,
                    }
                }
                *self.mends.entry(sentence.clone()).or_default() += usize::from(self.banned.len() > cuts);
                sentences.extend((!is_open || self.banned.len() > cuts).then_some(sentence));
            }
            suspects.retain(|&(edge, _)| self.weight(edge) <= LIGHT);
            for (edge, _) in filter(suspects, async |(_, sentence)| oracle.rejects(sentence.clone()).await).await {
                self.cut(edge);
            }
            if let Some(former) = former {
                self.reconsider(former, oracle).await;
            }
            self.cover(oracle).await;
            pause().await;
        }
    }

    /// Refutes the sentences until none is derived, or that leads nowhere.
    pub(crate) async fn exclude(&mut self, sentences: &BTreeSet<Word>, oracle: &Oracle<'_>) {
        for _ in 0..MOST_PASSES {
            let derived =
                Vec::from_iter(sentences.iter().filter(|sentence| self.derivation(sentence).is_some()).cloned());
            if derived.is_empty() {
                return;
            }
            self.least_demand = 1;
            self.mends.clear();
            self.refute(derived, oracle).await;
        }
    }

    /// Whether a sentence has come back so often that to mend it again would only add states.
    fn is_stubborn(&self, sentence: &Word) -> bool {
        self.mends.get(sentence).is_some_and(|&mends| mends >= MOST_MENDS)
    }

    /// The outermost call that has read a true member of its callee, if its own place refuses that.
    pub(super) async fn misplaced(&self, calls: Vec<Call>, oracle: &Oracle<'_>) -> Option<Call> {
        for call in calls {
            if self.is_member(call.callee, &call.member, oracle).await {
                return oracle
                    .rejects(self.place(call.edge.from, &call.suffix).wrap(&call.member))
                    .await
                    .then_some(call);
            }
        }
        None
    }

    /// A count that grows with each mend.
    pub(super) fn mend_count(&self) -> usize {
        self.banned.len() + self.postponed.len()
    }

    pub(super) fn ban(&mut self, edge: Edge) {
        log::debug!("cut {}", self.describe(edge));
        self.cut(edge);
        self.banned.insert(edge);
    }
}
