//! Prune: drop the edges that others have made needless.

use super::engine::{Engine, edges_of};
use super::network::{Edge, Label};
use crate::learner::asker::pause;

impl Engine {
    /// Drops each edge without which the network still derives the examples, and the edge's own member.
    pub(super) async fn prune(&mut self) {
        self.drop_dead_ends();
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
            let is_needless = self.weight(edge) == 0 && !self.guessed.contains(&edge)
                || members.iter().all(|member| self.derives(module, member));
            let derivations = is_needless.then(|| {
                let derive = |index: usize| {
                    let example = &self.examples[index];
                    let (chart, exit) =
                        (self.chart(example.module, &example.text.tokens), self.network[example.module].exit);
                    chart.reaches(exit, example.text.tokens.len()).then(|| (index, edges_of(&chart.steps(exit))))
                };
                self.users(edge).map(derive).collect::<Option<Vec<_>>>()
            });
            match derivations.flatten() {
                Some(derivations) => {
                    derivations.into_iter().for_each(|(example, edges)| self.settle(example, Some(edges)))
                }
                None => self.network.link(edge),
            }
        }
        self.drop_dead_ends();
    }

    /// Drops the edges that are on no path from the start of their module to its exit.
    fn drop_dead_ends(&mut self) {
        loop {
            self.network.refresh();
            let network = &self.network;
            let is_dead = |edge: &Edge| {
                !network[edge.to].is_live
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
