//! Fans: the short strings that lead from one state to one rest of its module, and so stand in each other's stead.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use super::engine::Engine;
use super::network::{Edge, Label, StateId, Word};
use crate::learner::asker::pause;

/// Each way out of a state is followed on so many paths, the most used first, of at most so many edges.
const PATHS: usize = 48;
const LONGEST: usize = 7;

pub(super) struct Fan {
    pub(super) state: StateId,
    pub(super) rest: Word,
    /// With how many examples, roughly, use each.
    pub(super) members: BTreeMap<Vec<Label>, u32>,
}

impl Engine {
    /// The fans of the modules that are no variants.
    pub(super) async fn fans(&self) -> Vec<Fan> {
        let network = &self.network;
        let ways = Vec::from_iter(network.states().map(|state| self.bundles(state)));
        let mut fans = Vec::new();
        for state in network.states() {
            let module = network[state].module;
            if network[state].incoming.is_empty() || self.variants.contains_key(&module) {
                continue;
            }
            pause().await;
            let mut found = BTreeMap::<Word, BTreeMap<Vec<Label>, u32>>::new();
            for first in network[state].outgoing.iter().copied().filter(|edge| network[edge.to].is_live) {
                // Labels side by side share their paths, so the less used need only the shortest.
                let longest = if ways[state.0 as usize].iter().any(|way| way.0 == first) { LONGEST } else { 2 };
                let mut open = BinaryHeap::from([(Reverse(0), vec![first])]);
                for _ in 0..PATHS {
                    let Some((Reverse(cost), path)) = open.pop() else { break };
                    let (member, last) = (&path[..path.len() - 1], path[path.len() - 1]);
                    let uses = path.iter().map(|&edge| self.weight(edge)).min().unwrap_or(0);
                    let own = found.entry([network.text(&last.label), &network[last.to].suffix].concat()).or_default();
                    let own = own.entry(member.iter().map(|edge| edge.label).collect()).or_default();
                    *own = uses.max(*own);
                    let next =
                        ways[last.to.0 as usize].iter().filter(|way| path.len() < longest && !member.contains(&way.0));
                    open.extend(next.map(|&(edge, more)| (Reverse(cost + more), [&path[..], &[edge]].concat())));
                }
            }
            fans.extend(found.into_iter().map(|(rest, members)| Fan { state, rest, members }));
        }
        fans
    }

    /// The most used edge to each state that follows one, with how surprising it is.
    fn bundles(&self, state: StateId) -> Vec<(Edge, u32)> {
        let mut edges = self.network[state].outgoing.clone();
        edges.retain(|edge| self.network[edge.to].is_live);
        edges.sort_by_key(|&edge| (edge.to, Reverse(self.weight(edge))));
        edges.dedup_by_key(|edge| edge.to);
        let share = |edge: Edge| f64::from(self.weight(edge) + 1).sqrt();
        let total: f64 = edges.iter().map(|&edge| share(edge)).sum();
        edges.into_iter().map(|edge| (edge, (16.0 * (total / share(edge)).ln()) as u32 + 1)).collect()
    }

    pub(super) fn spell(&self, labels: &[Label]) -> Word {
        labels.iter().flat_map(|label| self.network.text(label)).copied().collect()
    }
}
