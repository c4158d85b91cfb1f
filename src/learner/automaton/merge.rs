//! Merge: make one of two states that the oracle does not tell apart.
//!
//! Covering tries only a few targets for an edge, and narrowing copies states, so the same thing is often there twice,
//! each time with what its own examples have shown. Merged, it has both, and fewer rules.

use std::cmp::Reverse;
use std::collections::{BTreeSet, VecDeque};

use hashbrown::HashSet;

use super::engine::{Engine, Oracle};
use super::network::{Edge, StateId, Word};
use crate::learner::asker::{filter, pause, windows};

/// A state is compared with so many of those that are most like it.
const PARTNERS: usize = 4;

/// Each of two is tried in at most so many of the ways that only the other has, and with as many of its own prefixes.
const TRIALS: usize = 12;

/// Two automata are walked side by side for at most so many steps.
const LONGEST_WALK: usize = 200;

/// One merge suggests the next, so there are several passes.
const MOST_PASSES: usize = 6;

impl Engine {
    /// Merges what it can, and says whether that was anything.
    pub(super) async fn merge(&mut self, oracle: &Oracle<'_>) -> bool {
        oracle.begin("merge");
        let size = self.network.edge_count();
        for _ in 0..MOST_PASSES {
            if !self.merge_states(oracle).await {
                break;
            }
        }
        log::debug!("merging leaves {} of {size} edges", self.network.edge_count());
        self.network.edge_count() < size
    }

    async fn merge_states(&mut self, oracle: &Oracle<'_>) -> bool {
        let (pairs, mut gone) = (self.like_states().await, HashSet::new());
        for pairs in windows(&pairs, 64) {
            let open = pairs.iter().filter(|pair| pair.iter().all(|state| !gone.contains(state)));
            // The answers say nothing about a state that has just grown.
            let mut changed = HashSet::new();
            for &[kept, other] in filter(open, async |&&pair| self.are_alike(pair, oracle).await).await {
                if !changed.contains(&kept) && !changed.contains(&other) && self.may_join([kept, other]) {
                    changed.extend([kept, other]);
                    gone.insert(other);
                    self.join(kept, other);
                }
            }
            self.network.refresh();
        }
        !gone.is_empty()
    }

    /// Pairs of states that are reached or left by the same labels, the most alike first. The first of a pair is the busier.
    async fn like_states(&self) -> Vec<[StateId; 2]> {
        let (network, mut pairs) = (&self.network, BTreeSet::new());
        for module in network.modules().filter(|&module| network.is_used(module)) {
            let own = &network[module];
            let inner = own.states.iter().filter(|&&state| state != own.exit && network[state].is_live);
            let traits = |&state: &StateId| {
                let [arrivals, ways] = [&network[state].incoming, &network[state].outgoing];
                let labels = arrivals.iter().map(|edge| (true, edge.label));
                (state, BTreeSet::from_iter(labels.chain(ways.iter().map(|edge| (false, edge.label)))))
            };
            let states = Vec::from_iter(inner.filter(|&&state| !network[state].incoming.is_empty()).map(traits));
            for (state, ours) in &states {
                pause().await;
                let others = states.iter().filter(|(other, theirs)| other != state && !ours.is_disjoint(theirs));
                let mut others = Vec::from_iter(others.map(|(other, theirs)| {
                    let shared = ours.intersection(theirs).count();
                    let mut pair = [*state, *other];
                    pair.sort_by_key(|&state| (Reverse(self.visits(state)), state));
                    (Reverse(1000 * shared / (ours.len() + theirs.len() - shared)), pair)
                }));
                others.sort_unstable();
                pairs.extend(others.into_iter().filter(|&(_, pair)| self.may_join(pair)).take(PARTNERS));
            }
        }
        pairs.into_iter().map(|(_, pair)| pair).collect()
    }

    /// Whether the state that two would make has no edge that has been cut, or that a phrase must not have.
    fn may_join(&self, pair @ [kept, other]: [StateId; 2]) -> bool {
        let network = &self.network;
        let is_phrase = network.is_phrase(network[kept].module);
        let is_cut = |[own, partner]: [StateId; 2]| {
            network[own].incoming.iter().any(|&edge| self.is_barred(Edge { to: partner, ..edge }))
                || network[own].outgoing.iter().any(|&edge| {
                    let label = edge.label;
                    self.is_barred(Edge { from: partner, ..edge })
                        || self.would_repeat(partner, label) && !self.would_repeat(own, label)
                })
        };
        (!is_phrase || network.is_initial(kept) == network.is_initial(other)) && !is_cut(pair) && !is_cut([other, kept])
    }

    async fn are_alike(&self, [one, other]: [StateId; 2], oracle: &Oracle<'_>) -> bool {
        pause().await;
        let Some(trials) = self.trials(one, other).zip(self.trials(other, one)) else { return false };
        let trials = [trials.0, trials.1].concat();
        trials.is_empty() || self.holds_alike(trials, oracle).await
    }

    /// Sentences that show whether the ways to a state can go on as a model does, each beside the model's own.
    ///
    /// There are none if the network has one of them by other labels, since the rules would then say it twice.
    fn trials(&self, state: StateId, model: StateId) -> Option<Vec<[Word; 2]>> {
        let (network, module) = (&self.network, self.network[state].module);
        let mut arrivals = network[state].incoming.clone();
        arrivals.sort_by_key(|&edge| Reverse(self.weight(edge)));
        let (mut trials, mut tried, mut origins) = (Vec::new(), HashSet::new(), HashSet::new());
        for edge in arrivals {
            let targets = BTreeSet::from_iter(network.reading(edge.from, edge.label).map(|edge| edge.to));
            if origins.len() == TRIALS || !origins.insert((edge.from, targets.clone(), self.keyword(edge.label))) {
                continue;
            }
            let mut suffixes = self.further_ways(model, targets);
            let prefixes = [vec![network.through(edge)], self.other_prefixes(edge.from, edge.label)].concat();
            // Each way is tried once, and each prefix at least once.
            let fallback = suffixes.get(origins.len() % suffixes.len().max(1)).cloned();
            suffixes.retain(|suffix| tried.len() < TRIALS && tried.insert(suffix.clone()));
            for (suffix, prefix) in suffixes.iter().chain(&fallback).zip(prefixes.iter().cycle()) {
                if self.derives(module, &[&prefixes[0][..], suffix].concat()) {
                    return None;
                }
                let sentence = |prefix| network[module].contexts[0].wrap(&[prefix, &suffix[..]].concat());
                trials.push([&prefix[..], network.prefix(model)].map(sentence));
            }
        }
        let witnesses = network[model].witnesses.iter().filter(|_| !trials.is_empty());
        let witnesses = Vec::from_iter(
            witnesses
                .map(|witness| [state, model].map(|state| network.sentence(module, network.prefix(state), witness))),
        );
        Some([trials, witnesses].concat())
    }

    /// Suffixes from a model that leave the labels which some states can follow, each at another edge. The nearest come
    /// first, and of those the most used.
    fn further_ways(&self, model: StateId, states: BTreeSet<StateId>) -> Vec<Word> {
        let network = &self.network;
        let (mut ways, mut later) = (Vec::new(), Vec::new());
        let (mut seen, mut left) = (HashSet::new(), HashSet::new());
        let mut open = VecDeque::from([(model, states, Word::new())]);
        while let Some((model, states, path)) = open.pop_front().filter(|_| seen.len() < LONGEST_WALK) {
            let mut edges = Vec::from_iter(network[model].outgoing.iter().filter(|edge| network[edge.to].is_live));
            edges.sort_by_key(|&&edge| Reverse(self.weight(edge)));
            for edge in edges {
                let targets = states.iter().flat_map(|&state| network.reading(state, edge.label));
                let targets = BTreeSet::from_iter(targets.map(|edge| edge.to));
                let path = [&path, network.text(&edge.label)].concat();
                if targets.is_empty() {
                    let way = [&path[..], &network[edge.to].suffix].concat();
                    if !left.insert((edge.from, edge.to)) {
                        later.push(way);
                        continue;
                    }
                    // What the prefix cannot do may show only further on.
                    let deeper = self.ways(edge.to).into_iter();
                    let deeper =
                        deeper.map(|next| [&path, network.text(&next.label), &network[next.to].suffix].concat());
                    later.splice(..0, deeper.filter(|deeper| *deeper != way));
                    ways.push(way);
                } else if !targets.contains(&edge.to) && seen.insert((edge.to, targets.clone())) {
                    open.push_back((edge.to, targets, path));
                }
            }
        }
        [ways, later].concat()
    }

    /// Gives a state the edges of another, and what is known of that.
    fn join(&mut self, kept: StateId, other: StateId) {
        let gone = self.network[other].clone();
        log::debug!("merge {} and {}", self.show(self.network.prefix(kept)), self.show(&gone.kernels[0]));
        let own = &mut self.network[kept];
        own.witnesses.extend(Vec::from_iter(gone.witnesses.into_iter().filter(|new| !own.witnesses.contains(new))));
        self.enriched.remove(&other);
        self.rename(other, kept);
    }

    /// Puts a state in the place of another, wherever edges are kept.
    fn rename(&mut self, old: StateId, new: StateId) {
        let state = |state| if state == old { new } else { state };
        let renamed = |edge: Edge| Edge { from: state(edge.from), to: state(edge.to), ..edge };
        let moved = Vec::from_iter(self.network.edges().filter(|&edge| renamed(edge) != edge));
        for example in BTreeSet::from_iter(moved.iter().flat_map(|&edge| self.users(edge))) {
            let edges = BTreeSet::from_iter(self.examples[example].edges.iter().copied().map(renamed));
            self.settle(example, Some(edges.into_iter().collect()));
        }
        for edge in moved {
            self.network.unlink(edge);
            self.network.link(renamed(edge));
            for known in [&mut self.guessed, &mut self.inherited] {
                known.extend(known.contains(&edge).then(|| renamed(edge)));
            }
        }
        self.banned.extend(Vec::from_iter(self.banned.iter().copied().map(renamed)));
        self.postponed.rename(renamed);
        let mut objections = Vec::from_iter(self.objections.extract_if(|&(from, _), _| from == old));
        objections.sort_unstable();
        for ((_, callee), members) in objections {
            members.into_iter().for_each(|member| self.object(new, callee, member));
        }
    }
}
