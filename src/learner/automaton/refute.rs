//! Refute: make the network lose rejected sentences. Each is traced to a fault, which is mended as the stage demands.

use std::collections::BTreeSet;

use hashbrown::HashSet;

use super::blame::{Call, Fault};
use super::cut::LIGHT;
use super::engine::{Engine, Example, Oracle, Stage};
use super::network::{Edge, Label, Word};
use crate::learner::asker::{all, both, filter, pause};

/// How often a sentence is traced anew, if the network still or again derives it.
const MOST_PASSES: usize = 12;

/// How often the same short sentence is mended.
const MOST_MENDS: usize = 6;

/// A token is given up after so many faults, if at most one in so many examples has it.
const STRIKES: usize = 8;
pub(super) const RARE: usize = 200;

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
                if is_open && !self.is_stubborn(&sentence) && !self.gives_up_on(&fault) {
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

    /// Gives up a rare token that is at fault again and again, and the examples that have it. Says whether it did.
    ///
    /// Such a token mostly obeys a rule that no grammar can state, as a label does that must be defined just once.
    fn gives_up_on(&mut self, fault: &Fault) -> bool {
        let edges = || [&fault.first].into_iter().chain(&fault.between);
        if edges().any(|&edge| self.is_guess(edge)) {
            return false;
        }
        // A fault that begins at the end of a module is about what that has just read.
        let before = self.network[fault.first.from].incoming.iter().filter(|_| fault.first.label == Label::Empty);
        let token = |edge: &Edge| if let Label::Token(token) = edge.label { Some(token) } else { None };
        for token in BTreeSet::from_iter(edges().chain(before).filter_map(token)) {
            let has = |example: &&Example| example.text.tokens.contains(&token);
            let given = || self.examples.iter().filter(|example| example.copies > 0);
            if given().filter(has).nth(given().count() / RARE).is_some()
                || *self.strikes.entry(token).and_modify(|strikes| *strikes += 1).or_default() < STRIKES
                || given().count() < RARE
            {
                continue;
            }
            log::debug!("given up on {}", self.show(&[token]));
            let users = Vec::from_iter((0..self.examples.len()).filter(|&index| has(&&self.examples[index])));
            let edges = Vec::from_iter(self.network.edges().filter(|edge| edge.label == Label::Token(token)));
            edges.into_iter().for_each(|edge| self.ban(edge));
            users.into_iter().for_each(|example| self.settle(example, None));
            return true;
        }
        false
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
