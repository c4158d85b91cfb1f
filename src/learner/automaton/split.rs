//! Split: give a prefix that cannot go on as its state does a copy of the state, which lacks only what it cannot do.
//!
//! The prefix is *tainted*. The states after it are copied for as long as the oracle shows that the taint lasts.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet, VecDeque};

use hashbrown::HashSet;

use super::blame::Call;
use super::chart::{Chart, Step};
use super::engine::{Engine, Oracle};
use super::network::{Edge, Label, StateId, Word};
use crate::grammar::Context;
use crate::learner::Token;
use crate::learner::asker::all;

/// So many ways on are tried before a prefix is taken to have none.
const WAYS: usize = 6;

/// A prefix of a module that the network takes to a state, and a suffix that only the state's own prefix fits.
pub(super) struct Taint<'t> {
    pub(super) prefix: Word,
    pub(super) state: StateId,
    pub(super) suffix: &'t [Token],
    pub(super) context: &'t Context<Token>,
}

/// The copy of a state, with a suffix that the tainted prefix fits.
pub(super) struct Twin {
    pub(super) state: StateId,
    pub(super) suffix: Word,
    /// The call at which the taint shows, if that takes other members and so is still there.
    pub(super) call: Option<Call>,
}

/// Where the taint shows: the last place on its suffix at which the prefix can still go on.
struct Sink {
    /// The steps before the place, and the one that fails there.
    path: Vec<Step>,
    step: Step,
    /// A suffix that fits there.
    way_out: Word,
}

/// Where an edge leads after a tainted prefix.
enum Target {
    Same,
    Twin,
    Nowhere,
}

impl Engine {
    /// Adds the twin of the state, unless the prefix cannot go on at all. No edge leads to it yet.
    pub(super) async fn split(&mut self, taint: &Taint<'_>, oracle: &Oracle<'_>) -> Option<Twin> {
        let sink = self.sink(taint, oracle).await?;
        let routes = self.routes(taint, &sink);
        // The states of the path have a twin for each visit, so that the fault is gone whatever the other tests say.
        let (mut twins, mut open) = (BTreeMap::new(), VecDeque::new());
        for step in sink.path.iter().chain([&sink.step]) {
            let twin = self.add_twin(step.edge.from, [&taint.prefix, &taint.suffix[..step.span.start]].concat());
            if let Some(&(before, _, Some(edge))) = open.back() {
                self.inherit(edge, Edge { from: before, to: twin, ..edge });
            }
            twins.insert(step.edge.from, twin);
            open.push_back((twin, step.edge.from, Some(step.edge)));
        }
        let (first, last) = (open.front()?.0, open.back()?.0);
        while let Some((from, model, known)) = open.pop_front() {
            // A call at the sink may fail for only some members.
            let is_open = |edge: &Edge| {
                Some(*edge) != known
                    || from == last && self.network.text(&edge.label) != &taint.suffix[sink.step.span.clone()]
            };
            let edges = Vec::from_iter(self.network[model].outgoing.iter().copied().filter(is_open));
            let targets = all(edges.iter().map(|&edge| {
                self.target(self.network.through(Edge { from, ..edge }), edge.to, &routes, taint, &sink, oracle)
            }));
            for (target, edge) in targets.await.into_iter().zip(edges) {
                let to = match (target, twins.entry(edge.to)) {
                    (Target::Nowhere, _) => continue,
                    (Target::Same, _) => edge.to,
                    (Target::Twin, Entry::Occupied(twin)) => *twin.get(),
                    (Target::Twin, Entry::Vacant(entry)) => {
                        let twin = self.add_twin(edge.to, self.network.through(Edge { from, ..edge }));
                        open.push_back((twin, edge.to, None));
                        *entry.insert(twin)
                    }
                };
                self.inherit(edge, Edge { from, to, ..edge });
            }
        }
        self.network.refresh();
        log::debug!("split {} into {}, with {} twins", taint.state.0, first.0, twins.len());
        let Step { edge, span, .. } = sink.step;
        let call = self.network.reading(last, edge.label).next().and_then(|edge| {
            let Label::Call(callee) = edge.label else { return None };
            Some(Call {
                edge,
                callee,
                member: taint.suffix[span.clone()].to_vec(),
                suffix: taint.suffix[span.end..].to_vec(),
            })
        });
        Some(Twin { state: first, suffix: [&taint.suffix[..span.start], &sink.way_out].concat(), call })
    }

    pub(super) fn add_twin(&mut self, model: StateId, prefix: Word) -> StateId {
        let model = self.network[model].clone();
        let twin = self.network.add_state(model.module, prefix, model.suffix);
        (self.network[twin].witnesses, self.network[twin].original) = (model.witnesses, model.original);
        twin
    }

    async fn sink(&self, taint: &Taint<'_>, oracle: &Oracle<'_>) -> Option<Sink> {
        let (network, exit) = (&self.network, self.network[self.network[taint.state].module].exit);
        let chart = Chart::of(network, taint.state, taint.suffix, &[]);
        let mut path = chart.reaches(exit, taint.suffix.len()).then(|| chart.steps(exit))?;
        path.retain(|step| step.caller.is_none());
        while let Some(step) = path.pop() {
            let mut edges =
                Vec::from_iter(network[step.edge.from].outgoing.iter().filter(|edge| network[edge.to].is_live));
            edges.sort_by_key(|&&edge| std::cmp::Reverse(self.weight(edge)));
            let mut targets = HashSet::new();
            let way = |edge: &Edge| [network.text(&edge.label), &network[edge.to].suffix].concat();
            edges.retain(|edge| way(edge) != taint.suffix[step.span.start..] && targets.insert(edge.to));
            let ways = edges.into_iter().take(WAYS).map(way);
            let sentence = |way_out: &Word| {
                taint.context.wrap(&[&taint.prefix, &taint.suffix[..step.span.start], way_out].concat())
            };
            oracle.expect(ways.clone().map(|way_out| oracle.ask(sentence(&way_out))));
            for way_out in ways {
                if oracle.accepts(sentence(&way_out)).await {
                    return Some(Sink { path, step, way_out });
                }
            }
        }
        None
    }

    /// For each state that leads to the sink, a string that does: by the shortest way to the path, and then along it.
    fn routes(&self, taint: &Taint<'_>, sink: &Sink) -> BTreeMap<StateId, Word> {
        let rest = |step: &Step| (step.edge.from, taint.suffix[step.span.start..sink.step.span.start].to_vec());
        let mut routes = BTreeMap::from_iter(sink.path.iter().chain([&sink.step]).map(rest));
        let before = |state: StateId, route: &Word| {
            Vec::from_iter(self.network[state].incoming.iter().map(|edge| {
                let route = [self.network.text(&edge.label), route].concat();
                (route.len(), edge.from, route)
            }))
        };
        let mut open = BTreeSet::from_iter(routes.iter().flat_map(|(&state, route)| before(state, route)));
        while let Some((_, state, route)) = open.pop_first() {
            if let Entry::Vacant(entry) = routes.entry(state) {
                open.extend(before(state, entry.insert(route)));
            }
        }
        routes
    }

    async fn target(
        &self,
        prefix: Word,
        to: StateId,
        routes: &BTreeMap<StateId, Word>,
        taint: &Taint<'_>,
        sink: &Sink,
        oracle: &Oracle<'_>,
    ) -> Target {
        let own = &self.network[to];
        // What the state's own prefix cannot do either is no matter of this taint.
        let fails = async |suffix: &[Token]| {
            let [ours, theirs] =
                [&prefix, &own.kernels[0]].map(|prefix| taint.context.wrap(&[prefix, suffix].concat()));
            oracle.expect([oracle.ask(theirs.clone())]);
            oracle.rejects(ours).await && !oracle.rejects(theirs).await
        };
        oracle.expect([fails(&own.suffix)]);
        if let Some(route) = routes.get(&to)
            && fails(&[route, &taint.suffix[sink.step.span.start..]].concat()).await
            && oracle.accepts(taint.context.wrap(&[&prefix[..], route, &sink.way_out].concat())).await
        {
            return Target::Twin;
        }
        let is_end = to == self.network[own.module].exit;
        let is_dead = if is_end { oracle.rejects(taint.context.wrap(&prefix)).await } else { fails(&own.suffix).await };
        if is_dead { Target::Nowhere } else { Target::Same }
    }
}
