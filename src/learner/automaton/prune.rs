//! Prune: drop the edges that others have made needless.

use super::engine::Engine;
use super::network::{Edge, Label};
use crate::learner::asker::pause;

impl Engine {
    /// Drops each edge without which the network still derives the examples, and the edge's own member.
    pub(super) async fn prune(&mut self) {
        self.drop_unused();
        let mut edges: Vec<_> = self.network.edges().collect();
        edges.sort_by_key(|&edge| {
            (matches!(edge.label, Label::Call(callee) if self.network.is_phrase(callee)), self.weight(edge))
        });
        for edge in edges {
            pause().await;
            if !self.network.has(edge) {
                continue;
            }
            let (network, module) = (&self.network, self.network[edge.from].module);
            let ways = network[edge.to]
                .outgoing
                .iter()
                .map(|next| [&network.through(edge)[..], network.text(&next.label), &network[next.to].suffix].concat());
            let members = Vec::from_iter([network.member(edge)].into_iter().chain(ways));
            self.network.unlink(edge);
            let is_needless = self.is_unused(edge) || members.iter().all(|member| self.derives(module, member));
            self.network.link(edge);
            if is_needless && self.relieve(edge).await {
                self.network.unlink(edge);
            }
        }
        self.drop_dead_ends();
    }

    /// Gives a call a state of its own if its target reads what the phrase could read itself. Pruning can then drop that.
    pub(super) async fn unshare(&mut self) {
        for edge in Vec::from_iter(self.network.edges()) {
            let target = &self.network[edge.to];
            if target.incoming.iter().any(|other| other.label != edge.label) && self.runs_on(edge) {
                pause().await;
                let (ways, own) = (target.outgoing.clone(), self.add_twin(edge.to, self.network.through(edge)));
                ways.into_iter().for_each(|way| self.inherit(way, Edge { from: own, ..way }));
                self.inherit(edge, Edge { to: own, ..edge });
                self.network.refresh();
                if self.relieve(edge).await {
                    self.network.unlink(edge);
                }
            }
        }
    }

    /// Whether the phrase that an edge calls can read the label of a next edge too.
    fn runs_on(&self, call: Edge) -> bool {
        let network = &self.network;
        let Label::Call(phrase) = call.label else { return false };
        let is_absorbed = |edge: &Edge| {
            let word = [network.text(&call.label), network.text(&edge.label)].concat();
            edge.label != Label::Empty && self.chart(phrase, &word).frontier() == word.len()
        };
        network.is_phrase(phrase)
            && !self.lists.contains(&self.base(phrase))
            && network[call.to].outgoing.iter().any(is_absorbed)
    }

    /// Whether an edge is only left over from covering.
    fn is_unused(&self, edge: Edge) -> bool {
        self.weight(edge) == 0 && !self.guessed.contains(&edge)
    }

    pub(super) fn drop_unused(&mut self) {
        let unused = Vec::from_iter(self.network.edges().filter(|&edge| self.is_unused(edge)));
        unused.into_iter().for_each(|edge| self.network.unlink(edge));
        self.drop_dead_ends();
    }

    /// Derives the examples that use an edge without it, up to one that needs it. Says whether none does.
    async fn relieve(&mut self, edge: Edge) -> bool {
        for index in Vec::from_iter(self.users(edge)) {
            self.network.unlink(edge);
            let edges = self.edges_for(index);
            self.network.link(edge);
            let Ok(edges) = edges else { return false };
            self.settle(index, Some(edges));
            pause().await;
        }
        true
    }

    /// Drops the edges that are on no path from the start of their module to its exit.
    pub(super) fn drop_dead_ends(&mut self) {
        loop {
            self.network.refresh();
            let network = &self.network;
            let is_dead = |edge: &Edge| {
                !network[edge.to].is_live
                    || matches!(edge.label, Label::Call(callee) if !network[network[callee].start].is_live)
                    || network[edge.from].incoming.iter().all(|other| other.from == edge.from)
                        && edge.from != network[network[edge.from].module].start
            };
            let dead: Vec<_> = network.edges().filter(is_dead).collect();
            if dead.is_empty() {
                return;
            }
            dead.into_iter().for_each(|edge| self.cut(edge));
        }
    }
}
