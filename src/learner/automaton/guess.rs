//! Guess: try the edges that no example has needed, but that others suggest by analogy.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::engine::{Engine, Oracle};
use super::network::{Edge, Label, StateId};
use crate::learner::Token;
use crate::learner::asker::{filter, pause, windows};

/// A round tries at most so many guesses for each edge that the network has.
const GUESSES_AN_EDGE: usize = 8;

/// With fewer analogies than this, a guess is made only if the examples use its state and its label often enough to
/// have met it about once.
const STRONG: usize = 3;

impl Engine {
    /// Adds the likely edges that the oracle confirms. No example rests on them, so a fault cuts them first.
    pub(super) async fn guess(&mut self, oracle: &Oracle<'_>) {
        oracle.begin("guess");
        let mut candidates = Vec::from_iter(self.analogies().await);
        candidates.sort_by_key(|&(_, support)| Reverse(support));
        candidates.truncate(GUESSES_AN_EDGE * self.network.edge_count());
        let strangers = self.strangers();
        for candidates in windows(&candidates, 128) {
            for (edge, _) in filter(candidates, async |(edge, _)| self.is_gain(*edge, &strangers, oracle).await).await {
                log::debug!("guess {}", self.describe(*edge));
                self.network.link(*edge);
                self.guessed.insert(*edge);
            }
            self.network.refresh();
        }
        self.audit_until(super::audit::ROUGH, oracle).await;
        self.prune().await;
    }

    /// The edges that the network lacks, each with the number of analogies that speak for it.
    async fn analogies(&self) -> BTreeMap<Edge, usize> {
        let network = &self.network;
        let is_inner = |edge: &Edge| {
            let module = &network[network[edge.from].module];
            edge.from != module.start && edge.to != module.exit
        };
        let mut bundles = BTreeMap::<_, BTreeSet<_>>::new();
        network
            .edges()
            .filter(is_inner)
            .for_each(|edge| _ = bundles.entry((edge.from, edge.to)).or_default().insert(edge.label));
        let mut partners = BTreeMap::<Label, BTreeSet<Label>>::new();
        for labels in bundles.values() {
            labels.iter().for_each(|&label| partners.entry(label).or_default().extend(labels));
        }
        let mut support = BTreeMap::<Edge, usize>::new();
        // Labels that stand side by side in one place may do so in another.
        for (&(from, to), labels) in &bundles {
            for &label in labels.iter().flat_map(|label| &partners[label]) {
                *support.entry(Edge { from, label, to }).or_default() += 1;
            }
        }
        // States that are reached or left alike may go on alike.
        let arrivals = |state: StateId| BTreeSet::from_iter(network[state].incoming.iter().map(|edge| edge.label));
        for from in
            network.states().filter(|&state| !network[state].incoming.is_empty() && !network[state].outgoing.is_empty())
        {
            pause().await;
            let own = arrivals(from);
            for &model in network[network[from].module]
                .states
                .iter()
                .filter(|&&model| model != from && !network[model].incoming.is_empty())
            {
                let edges = || network[model].outgoing.iter().map(|&edge| Edge { from, ..edge });
                let likeness =
                    edges().filter(|&edge| network.has(edge)).count() + usize::from(!own.is_disjoint(&arrivals(model)));
                for edge in edges() {
                    let count = likeness + usize::from(network.reading(from, edge.label).next().is_some());
                    let best = support.entry(edge).or_default();
                    *best = count.max(*best);
                }
            }
        }
        let is_loop = |edge: &Edge| matches!(edge.label, Label::Call(callee) if network.is_initial(edge.from) && network.begins_with(callee, network[edge.from].module));
        let mut uses = BTreeMap::<Label, usize>::new();
        network.edges().for_each(|edge| *uses.entry(edge.label).or_default() += self.weight(edge) as usize);
        let is_likely = |edge: &Edge| 4 * self.visits(edge.from) as usize * uses[&edge.label] >= self.examples.len();
        let touch = self.hints.touch.map(Label::Token);
        let is_joint =
            |edge: &Edge| network[edge.from].incoming.iter().chain([edge]).any(|edge| Some(edge.label) == touch);
        support.retain(|edge, &mut count| {
            (count >= STRONG || count > 0 && is_likely(edge))
                && !is_joint(edge)
                && !self.is_local(edge.label)
                && !network.has(*edge)
                && !self.is_barred(*edge)
                && !is_loop(edge)
                && !self.would_repeat(edge.from, edge.label)
                && !self.would_run_on(*edge)
        });
        support
    }

    /// Whether an edge would let an element of a list go on, where it is whole, as the next one begins.
    fn would_run_on(&self, Edge { from, label, .. }: Edge) -> bool {
        let (network, module) = (&self.network, self.network[from].module);
        self.is_whole_element(from)
            && network.text(&label).first().is_some_and(|first| network[module].first.contains(first.0 as usize))
    }

    pub(super) fn is_local(&self, label: Label) -> bool {
        matches!(label, Label::Token(token) if self.hints.local.contains(&token))
    }

    /// Whether an edge adds a member to its module, and passes the tests that cover would put it to.
    async fn is_gain(&self, edge: Edge, strangers: &[Token], oracle: &Oracle<'_>) -> bool {
        let (network, module) = (&self.network, self.network[edge.from].module);
        let (prefix, suffix) = (network.through(edge), &network[edge.to].suffix);
        let ways =
            network[edge.to].outgoing.iter().map(|next| [network.text(&next.label), &network[next.to].suffix].concat());
        let Some(new) = [suffix.clone()]
            .into_iter()
            .chain(ways)
            .find(|suffix| !self.derives(module, &[&prefix[..], suffix].concat()))
        else {
            return false;
        };
        let others = network[edge.from]
            .incoming
            .iter()
            .max_by_key(|&&other| (network.through(other) != network.prefix(edge.from), self.weight(other)));
        for kernel in network[edge.from].kernels.iter().cloned().chain(others.map(|&other| network.through(other))) {
            if !self.fits(module, &[&kernel, network.text(&edge.label)].concat(), &new, oracle).await {
                return false;
            }
        }
        if self.is_blind(edge.from, oracle).await {
            return false;
        }
        if self.keyword(edge.label).is_some()
            && self.takes_strangers((module, &network.member(edge), prefix.len() - 1), strangers, oracle).await
        {
            return false;
        }
        if let Label::Call(callee) = edge.label
            && !self.can_call(callee, &self.place(edge.from, suffix), oracle).await
        {
            return false;
        }
        self.can_enter(&prefix, edge.to, oracle).await && self.is_member(module, &[prefix, new].concat(), oracle).await
    }
}
