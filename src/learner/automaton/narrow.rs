//! Narrow: mend a fault by taking only strings out of the network that the oracle refuses.
//!
//! To cut an edge and cover the examples again keeps the network small, but loses what it has guessed and can bring
//! new faults. So once the network has stopped growing, a state is [split](super::split) instead, and a call is
//! [restricted](super::restrict).

use std::collections::BTreeMap;

use hashbrown::HashSet;

use super::audit::FINE;
use super::blame::{Call, Fault};
use super::chart::{Chart, Step};
use super::engine::{Engine, Oracle, Progress, Stage};
use super::network::{Edge, ModuleId, StateId, Witness, Word};
use super::postpone::Postponed;
use super::split::Taint;
use crate::learner::Token;
use crate::learner::asker::{all, bisect, filter, pause};

/// So many of the examples that a mend has lost are asked why.
const COMPLAINTS: usize = 16;

/// Narrowing may add so many edges. Exactness in rare cases is not worth a grammar that no one can read or use.
const ROOM: usize = 800;

/// It may add so many more while faults are common, as they are until all the variants for a construct are made.
const FURTHER_ROOM: usize = 1600;

/// Variants of more edges than this are not made for the sake of a rare one.
const DEAR: usize = 120;

impl Engine {
    pub(super) fn has_room(&self) -> bool {
        let further = if self.fault_distance < FINE / 4 { FURTHER_ROOM } else { 0 };
        !matches!(self.stage, Stage::Narrowing { most_edges } if self.network.edge_count() > most_edges + further)
    }

    pub(super) fn begin_narrowing(&mut self) {
        self.stage = Stage::Narrowing { most_edges: self.network.edge_count() + ROOM };
        self.postponed = Postponed::default();
        self.mends.clear();
        // Variants will take over many uses of these edges.
        let used = Vec::from_iter(self.network.edges().filter(|&edge| self.weight(edge) > 0));
        used.into_iter().for_each(|edge| self.inherit(edge, edge));
    }

    pub(super) async fn narrow(&mut self, fault: Fault, oracle: &Oracle<'_>) {
        let spare = self.rarest(&fault).filter(|_| self.hints.is_corpus);
        let Fault { first, suffix, context, last, calls, sentence, .. } = fault;
        log::debug!("fault in {}, from {}", self.show(&sentence), self.describe(first));
        let module = self.network[first.to].module;
        let call = self.misplaced(calls, oracle).await;
        let ends = [Some(first), last.map(|last| last.0), call.as_ref().map(|call| call.edge)];
        if let Some(guess) = ends.into_iter().flatten().find(|&edge| self.is_guess(edge)) {
            return self.ban(guess);
        }
        // A copy that no example comes to would be trimmed.
        let entrance = call.as_ref().map_or(first, |call| call.edge);
        let needs_copy = async || match &call {
            Some(call) => self.known_variant(call, oracle).await.is_none(),
            None => true,
        };
        if self.hints.is_corpus && self.weight(entrance) == 0 && needs_copy().await {
            return self.ban(entrance);
        }
        if !self.has_room() {
            return;
        }
        if let Some(call) = call {
            let former = self.hints.is_corpus.then(|| self.clone());
            let room = if spare.is_some() { DEAR } else { FURTHER_ROOM };
            let most_edges = if former.is_some() { self.network.edge_count() + room } else { usize::MAX };
            let core = (module, [self.network.through(first), suffix].concat());
            self.narrow_call(call, core, most_edges, oracle).await;
            // What is refused at any depth needs a variant of nearly every module.
            if let Some(former) = former.filter(|_| self.network.edge_count() > most_edges) {
                *self = former;
                if let Some(edge) = spare {
                    self.sacrifice(edge).await;
                }
            }
            return;
        }
        let taint = Taint { prefix: self.network.through(first), state: first.to, suffix: &suffix, context: &context };
        let twin = self.split(&taint, oracle).await;
        let sentence = |edge: Edge, suffix: &[Token]| context.wrap(&[&self.network.through(edge), suffix].concat());
        let is_alike = async |&edge: &Edge| {
            oracle.rejects(sentence(edge, &suffix)).await
                && match &twin {
                    Some(twin) => oracle.accepts(sentence(edge, &twin.suffix)).await,
                    None => edge == first,
                }
        };
        for edge in filter(self.network[first.to].incoming.clone(), is_alike).await {
            twin.iter().for_each(|twin| self.inherit(edge, Edge { to: twin.state, ..edge }));
            self.ban(edge);
        }
        let context = Some(context).filter(|context| *context != self.network[module].contexts[0]);
        self.network[first.to].witnesses.push(Witness { suffix, context });
        self.network.refresh();
    }

    /// The place gets a variant of the callee. The whole callee stays for the ways on that the member does have.
    async fn narrow_call(&mut self, call: Call, core: (ModuleId, Word), most_edges: usize, oracle: &Oracle<'_>) {
        // A variant costs many rules, so a fault must come again to earn one.
        let demand = self.demands.entry(core.1.clone()).or_default();
        *demand += 1;
        if *demand < self.least_demand && self.known_variant(&call, oracle).await.is_none() {
            return;
        }
        let (network, edge) = (&self.network, call.edge);
        let context = network[network[edge.from].module].contexts[0].clone();
        let prefix = [network.prefix(edge.from), &call.member].concat();
        let twin = self.split(&Taint { prefix, state: edge.to, suffix: &call.suffix, context: &context }, oracle).await;
        self.restrict(call, core, most_edges, oracle).await;
        let Some(twin) = twin else { return };
        self.inherit(edge, Edge { to: twin.state, ..edge });
        self.network.refresh();
        if let Some(call) = twin.call
            && self.is_refused(&call, oracle).await
        {
            self.restrict(call.clone(), (call.callee, call.member), most_edges, oracle).await;
        }
    }

    /// Whether nothing but an analogy speaks for an edge.
    pub(super) fn is_guess(&self, edge: Edge) -> bool {
        self.weight(edge) == 0 && !self.inherited.contains(&edge)
    }

    /// Adds an edge that stands for an older one, and is as well founded.
    pub(super) fn inherit(&mut self, model: Edge, edge: Edge) {
        self.inherited.extend((!self.is_guess(model)).then_some(edge));
        self.guessed.insert(edge);
        self.network.link(edge);
    }

    /// Goes back to the former network if that was narrowed by a prefix that can do less than those of the examples.
    ///
    /// An example's prefix then stands for the state. So the next mend splits the state, and the richer half stays.
    pub(super) async fn reconsider(&mut self, mut former: Self, oracle: &Oracle<'_>) {
        let mut lost = Vec::new();
        for index in 0..self.examples.len() {
            if self.examples[index].progress == Progress::Open {
                pause().await;
                match self.edges_for(index) {
                    Ok(edges) => self.settle(index, Some(edges)),
                    Err(frontier) => lost.push((index, frontier)),
                }
            }
        }
        let richer = all(lost.iter().take(COMPLAINTS).map(|&lost| self.richer_prefix(&former, lost, oracle))).await;
        let mut richer = BTreeMap::from_iter(richer.into_iter().rev().flatten());
        richer.retain(|&state, _| former.enriched.insert(state));
        if richer.is_empty() {
            return;
        }
        for (state, prefix) in richer {
            former.enrich(state, prefix, oracle).await;
        }
        *self = Self { demands: std::mem::take(&mut self.demands), ..former };
    }

    /// A state of the former network whose prefix cannot go on as a lost example does, and a prefix that can.
    async fn richer_prefix(
        &self,
        former: &Self,
        (example, frontier): (usize, usize),
        oracle: &Oracle<'_>,
    ) -> Option<(StateId, Word)> {
        let (example, network) = (&self.examples[example], &former.network);
        let (word, exit) = (&example.text.tokens, network[example.module].exit);
        let chart = former.chart(example.module, word);
        let steps = chart.reaches(exit, word.len()).then(|| chart.steps(exit))?;
        let stuck = steps.iter().position(|step| step.span.end > frontier).unwrap_or(steps.len() - 1);
        for step in std::iter::successors(Some(stuck), |&step| steps[step].caller) {
            let level = Vec::from_iter(steps[..=step].iter().filter(|other| other.caller == steps[step].caller));
            let end = steps[step].caller.map_or(word.len(), |caller| steps[caller].span.end);
            let module = network[steps[step].edge.from].module;
            let fits = async |step: &Step| {
                former.fits(module, network.prefix(step.edge.from), &word[step.span.start..end], oracle).await
            };
            if fits(&steps[step]).await || !fits(level[0]).await {
                continue;
            }
            let Step { edge, span, .. } = level[bisect(level.len() - 1, async |at| !fits(level[at]).await).await - 1];
            let takes_rest = async |&&state: &&StateId| {
                network[state].module == module
                    && former.fits(module, network.prefix(state), &word[span.end..end], oracle).await
            };
            // If the richer half is there, covering will find it.
            return filter(&former.enriched, takes_rest)
                .await
                .is_empty()
                .then(|| (edge.to, [network.prefix(edge.from), &word[span.clone()]].concat()));
        }
        None
    }

    /// Lets a new prefix stand for a state, also within the prefixes of the states after it.
    async fn enrich(&mut self, state: StateId, prefix: Word, oracle: &Oracle<'_>) {
        log::debug!("{} stands for {}", self.show(&prefix), state.0);
        let (network, module) = (&self.network, self.network[state].module);
        // What comes before the state is not after it, even if a loop leads there.
        let before = Chart::of(network, network[module].start, &prefix, &self.hints.kinds);
        let mut seen =
            HashSet::<_>::from_iter((0..prefix.len().min(before.frontier())).flat_map(|place| before.states(place)));
        seen.extend([state, network[module].exit]);
        let (mut later, mut index) = (vec![(state, prefix)], 0);
        while let Some((from, prefix)) = later.get(index).cloned() {
            let edges = network[from].outgoing.iter().filter(|edge| seen.insert(edge.to));
            later.extend(edges.map(|edge| (edge.to, [&prefix, network.text(&edge.label)].concat())));
            index += 1;
        }
        let fits =
            async |(later, prefix): &(StateId, Word)| self.fits(module, prefix, &network[*later].suffix, oracle).await;
        for (later, prefix) in filter(later, fits).await {
            self.network[later].kernels = vec![prefix];
        }
    }
}
