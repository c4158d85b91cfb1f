//! Transplant: try in one place what a like place reads, also across modules, and learn what the oracle accepts.
//!
//! Two states are alike if they read a label in common. What one of them reads in the stead of that label, the other
//! may read too.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::engine::{Engine, Example, Oracle};
use super::network::{Edge, Label, ModuleId, Word};
use crate::learner::asker::{filter, pause, windows};

/// At most so many strings are tried for each edge that the network has.
const TRIALS_AN_EDGE: usize = 8;

impl Engine {
    pub(super) async fn transplant(&mut self, oracle: &Oracle<'_>) {
        let mut budget = TRIALS_AN_EDGE * self.network.edge_count();
        let candidates = self.transplants().await;
        for candidates in windows(&candidates, 256) {
            oracle.begin("transplant");
            let new = candidates.iter().filter(|(module, member)| !self.derives(*module, member)).take(budget);
            let new = Vec::from_iter(
                new.map(|(module, member)| Example::new(*module, self.hints.nesting.nest(member.clone()))),
            );
            budget -= new.len();
            let accepted = filter(new, async |example| self.is_one(example.module, &example.text, oracle).await).await;
            accepted.iter().for_each(|example| {
                log::debug!("transplant <{}> {}", example.module.0, self.show(&example.text.tokens))
            });
            self.examples.extend(accepted);
            self.cover(oracle).await;
            if budget == 0 {
                return;
            }
        }
    }

    /// Members that modules may lack, the likeliest first.
    async fn transplants(&self) -> Vec<(ModuleId, Word)> {
        let network = &self.network;
        let is_inner = |edge: &Edge| {
            let module = &network[network[edge.from].module];
            edge.from != module.start && edge.to != module.exit && network[edge.to].is_live && self.weight(*edge) > 0
        };
        let inner = Vec::from_iter(network.edges().filter(is_inner));
        // For each label, the strings that stand in its stead somewhere, with how many examples use them there.
        let mut rivals = BTreeMap::<Label, BTreeMap<Word, u32>>::new();
        for edges in inner.chunk_by(|a, b| a.from == b.from) {
            pause().await;
            for edge in edges {
                let ways = network[edge.to].outgoing.iter().filter(|next| network[next.to].is_live);
                let ways = BTreeSet::from_iter(ways.map(|next| {
                    (
                        [network.text(&edge.label), network.text(&next.label), &network[next.to].suffix].concat(),
                        self.weight(*next),
                    )
                }));
                for (model, (way, weight)) in edges
                    .iter()
                    .filter(|model| model.label != edge.label)
                    .flat_map(|model| ways.iter().map(move |way| (model, way)))
                {
                    if let Some(rival) = way
                        .strip_suffix(&network[model.to].suffix[..])
                        .filter(|rival| rival.len() >= network.text(&edge.label).len())
                    {
                        *rivals.entry(model.label).or_default().entry(rival.to_vec()).or_default() +=
                            self.weight(*edge).min(*weight);
                    }
                }
            }
        }
        let mut found = BTreeMap::<_, u64>::new();
        for edge in inner {
            pause().await;
            let Some(own) = rivals.get(&edge.label) else { continue };
            let total: u32 = own.values().sum();
            for (rival, &uses) in own {
                let member = [network.prefix(edge.from), rival, &network[edge.to].suffix].concat();
                // A label with many rivals says little about each.
                let likelihood =
                    u64::from(self.weight(edge)) * u64::from(uses + 1) * 1024 / u64::from(total + own.len() as u32);
                *found.entry((network[edge.from].module, member)).or_default() += likelihood;
            }
        }
        let mut found = Vec::from_iter(found);
        found.sort_by_key(|&(_, likelihood)| Reverse(likelihood));
        found.into_iter().map(|(candidate, _)| candidate).collect()
    }
}
