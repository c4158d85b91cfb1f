//! Trim: drop the states that none of the user's examples comes to, unless further examples are likely to.
//!
//! Transplants and narrowing make many such states. They add rules and faults, and hardly any recall.

use std::collections::{BTreeMap, BTreeSet};

use super::engine::Engine;
use super::network::{Edge, Label};
use crate::learner::asker::pause;

/// A state stays if, for each state that follows it, one in so many examples is expected to need it.
const RAREST: f64 = 10_000.0;

/// Expected uses are passed on through so many edges that no example takes.
const REACH: usize = 8;

impl Engine {
    pub(super) async fn trim(&mut self) {
        if !self.hints.is_corpus {
            return;
        }
        pause().await;
        self.forget_inventions();
        let (network, size, uses) = (&self.network, self.network.edge_count(), self.given_weights());
        let (expected, least) = (self.expected_uses(&uses), self.given_count() as f64 / RAREST);
        let rare = network.states().map(|state| (state, &network[state])).filter(|(state, own)| {
            let arrivals = own.incoming.iter().filter(|edge| edge.from != *state);
            let visits: f64 = arrivals.map(|edge| expected.get(edge).copied().unwrap_or(f64::INFINITY)).sum();
            visits < least * BTreeSet::from_iter(own.outgoing.iter().map(|edge| edge.to)).len().max(1) as f64
        });
        for edge in Vec::from_iter(rare.flat_map(|(_, own)| own.incoming.iter().copied())) {
            self.network.unlink(edge);
        }
        self.drop_dead_ends();
        log::debug!("trimming leaves {} of {size} edges", self.network.edge_count());
    }

    /// Lets go of the examples that the learner has made up. The edges that only they take become guesses.
    fn forget_inventions(&mut self) {
        for example in 0..self.examples.len() {
            if self.examples[example].copies == 0 {
                self.guessed.extend(&self.examples[example].edges);
                self.settle(example, None);
            }
        }
        self.examples.retain(|example| example.copies > 0);
    }

    /// How many of the user's examples take each edge, if any does.
    pub(super) fn given_weights(&self) -> BTreeMap<Edge, f64> {
        let given = self.examples.iter().filter(|example| example.copies > 0);
        totals(given.flat_map(|example| example.edges.iter().map(|&edge| (edge, example.copies as f64))))
    }

    /// For each edge that no example takes, how many of as many further examples are expected to.
    ///
    /// A state is left as it and its copies have been. With Witten and Bell's estimate it is left in a new way, and then
    /// by a label as often as that is read anywhere.
    fn expected_uses(&self, uses: &BTreeMap<Edge, f64>) -> BTreeMap<Edge, f64> {
        let network = &self.network;
        let original = |Edge { from, label, to }: Edge| {
            let label = if let Label::Call(callee) = label { Label::Call(self.base(callee)) } else { label };
            Edge { from: network[from].original, label, to: network[to].original }
        };
        let pooled = totals(uses.iter().map(|(&edge, &count)| (original(edge), count)));
        let labels = totals(pooled.iter().map(|(edge, &count)| (edge.label, count)));
        let visits = totals(pooled.iter().map(|(edge, &count)| (edge.from, count)));
        let ways = totals(pooled.keys().map(|edge| (edge.from, 1.0)));
        let all: f64 = labels.values().sum();
        let frequency = |edge: &Edge| (labels.get(&original(*edge).label).unwrap_or(&0.0) + 0.5) / all;
        let chance = |edge: Edge| {
            let model = original(edge);
            match visits.get(&model.from).zip(ways.get(&model.from)) {
                Some((visits, ways)) => {
                    (pooled.get(&model).unwrap_or(&0.0) + ways * frequency(&edge)) / (visits + ways)
                }
                None => frequency(&edge) / network[edge.from].outgoing.iter().map(frequency).sum::<f64>(),
            }
        };
        let unused =
            Vec::from_iter(network.edges().filter(|edge| !uses.contains_key(edge)).map(|edge| (edge, chance(edge))));
        let mut expected = BTreeMap::new();
        for _ in 0..REACH {
            let arrivals = totals(uses.iter().chain(&expected).flat_map(|(edge, &count)| {
                let callee = if let Label::Call(callee) = edge.label { Some(network[callee].start) } else { None };
                callee.into_iter().chain([edge.to]).map(move |state| (state, count))
            }));
            let flow = |&(edge, chance): &(Edge, f64)| (edge, chance * arrivals.get(&edge.from).unwrap_or(&0.0));
            expected = unused.iter().map(flow).collect();
        }
        expected
    }
}

fn totals<K: Ord>(counts: impl Iterator<Item = (K, f64)>) -> BTreeMap<K, f64> {
    let mut totals = BTreeMap::new();
    counts.for_each(|(key, count)| *totals.entry(key).or_default() += count);
    totals
}
