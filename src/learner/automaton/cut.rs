//! Cut: mend a fault by cutting the edge of it that the examples need least.
//!
//! Each cut leaves a witness or a kernel behind, so that no edge like it comes back. Covering the examples again then
//! finds a better state or module, or adds one.

use hashbrown::HashSet;

use super::blame::{Call, Fault};
use super::chart::Chart;
use super::engine::{Engine, Oracle};
use super::fits::hold;
use super::network::{Edge, Label, ModuleId, StateId, Witness, Word};
use crate::learner::asker::filter;

/// An edge that more examples use is cut only for a fault of its own. Covering restores only what they show of it.
pub(super) const LIGHT: u32 = 8;

/// So many members show whether a place takes most of a module.
const COMMON: usize = 8;

/// A string that less than this share of a phrase's places take is no member. A kernel needs that share.
const ALIEN: f64 = 0.65;
const TYPICAL: f64 = 0.75;
const VOTERS: usize = 20;

impl Engine {
    /// Cuts an edge. Gives the edges that may have the same fault, each with the sentence that would show it.
    pub(super) async fn mend(&mut self, fault: Fault, oracle: &Oracle<'_>) -> Vec<(Edge, Word)> {
        let Fault { first, suffix, context, between, last, calls, sentence } = fault;
        let call = if self.weight(first) > 0 { self.misplaced(calls, oracle).await } else { None };
        log::debug!("fault in {}, from {}", self.show(&sentence), self.describe(first));
        let (network, weight) = (&self.network, self.weight(first));
        let module = network[first.to].module;
        let is_own = |edge: &Edge| {
            last.as_ref().is_some_and(|last| last.0 == *edge) || call.as_ref().is_some_and(|call| call.edge == *edge)
        };
        let guess = between.into_iter().rev().find(|&edge| self.weight(edge) == 0).filter(|edge| !is_own(edge));
        match (guess, last, call) {
            _ if weight == 0 => {}
            (Some(guess), ..) => {
                self.ban(guess);
                return Vec::new();
            }
            // To cut the last edge may only move the fault, so the first is spared once.
            (_, Some((edge, prefix)), _)
                if self.weight(edge) < weight
                    && (self.weight(edge) == 0 || !self.spared.contains(&(first, edge.label)))
                    && self.damage(edge.from, &prefix, oracle).await < weight.min(LIGHT) =>
            {
                let around = &network[network[edge.from].module].contexts[0];
                let test = |&other: &Edge| {
                    (other, around.wrap(&[&prefix, network.text(&other.label), &network[other.to].suffix].concat()))
                };
                let suspects = network[edge.from].outgoing.iter().map(test).collect();
                // The poorer prefix passes fewer tests by chance.
                let kernels = &mut self.network[edge.from].kernels;
                kernels.insert(if prefix.len() <= kernels[0].len() + 2 { 0 } else { kernels.len() }, prefix);
                self.spared.insert((first, edge.label));
                self.ban(edge);
                return suspects;
            }
            // A module keeps what the examples have shown it to have, so it is the place that is wrong.
            (.., Some(call)) => {
                if call.callee != module
                    || !network.is_phrase(module)
                    || self.variants.contains_key(&module)
                    || self.is_common(module, &call.member, ALIEN, oracle).await
                {
                    return self.mend_place(call, first, oracle).await;
                }
                // Few places take it, so it is no part of the phrase.
                let place = self.place(call.edge.from, &call.suffix);
                if hold(network.kernels(module).iter().map(|kernel| place.wrap(kernel)), oracle).await {
                    log::debug!("{} is no part of the phrase", self.show(&call.member));
                    self.network[module].contexts.insert(0, place);
                }
            }
            _ => {}
        }
        let network = &self.network;
        let witness =
            Witness { suffix, context: Some(context).filter(|context| *context != network[module].contexts[0]) };
        let suspects = network[first.to]
            .incoming
            .iter()
            .map(|&other| (other, network.sentence(module, &network.through(other), &witness)))
            .collect();
        self.network[first.to].witnesses.push(witness);
        self.ban(first);
        suspects
    }

    /// A place that takes most of a module will get a variant of it. Any other stops calling it.
    async fn mend_place(&mut self, call: Call, first: Edge, oracle: &Oracle<'_>) -> Vec<(Edge, Word)> {
        // A place that has failed before is there again because the examples need it.
        let has_failed = self.objections(call.edge.from, call.callee).next().is_some();
        // A corpus can concede such a fault, which costs less.
        if has_failed && !self.hints.is_corpus && self.pass_on(&call, oracle).await {
            return Vec::new();
        }
        let (network, Call { edge, callee, .. }) = (&self.network, &call);
        let (edge, callee, place) = (*edge, *callee, self.place(edge.from, &call.suffix));
        let members =
            [&network.kernels(callee)[..network.kernels(callee).len().min(2)], &self.common_members(callee, COMMON)]
                .concat();
        let misfits = filter(&members, async |member| oracle.rejects(place.wrap(member)).await).await;
        if 4 * misfits.len() <= members.len()
            && misfits.first().is_none_or(|&misfit| *misfit != members[0])
            && self.weight(edge) > 0
        {
            self.postpone(call, first, oracle).await;
            return Vec::new();
        }
        let mut kernel = None;
        for &misfit in misfits.iter().take(2) {
            if kernel.is_none() && (!network.is_phrase(callee) || self.is_common(callee, misfit, TYPICAL, oracle).await)
            {
                kernel = Some(misfit.clone());
            }
        }
        let test = |kernel: &Word| {
            Vec::from_iter(
                network[callee]
                    .callers
                    .iter()
                    .map(|&other| (other, self.place(other.from, &network[other.to].suffix).wrap(kernel))),
            )
        };
        let (suspects, exit) = (kernel.iter().flat_map(test).collect(), network[callee].exit);
        let kernel = kernel.filter(|kernel| !network[exit].kernels.contains(kernel));
        self.network[exit].kernels.extend(kernel);
        self.network[edge.to].witnesses.push(Witness { suffix: call.suffix, context: None });
        self.object(edge.from, callee, call.member);
        self.ban(edge);
        suspects
    }

    /// Moves a fault on along its suffix, past the states that have a prefix with the fault or only this way in, and
    /// cuts the edge at which the prefix is forgotten. Says whether that is another than the call.
    ///
    /// To cut the only way into a state would only bring a copy of the state.
    async fn pass_on(&mut self, call: &Call, oracle: &Oracle<'_>) -> bool {
        let (module, suffix) = (self.network[call.edge.from].module, &call.suffix);
        let (chart, exit) = (Chart::of(&self.network, call.edge.to, suffix, &[]), self.network[module].exit);
        if !chart.reaches(exit, suffix.len()) {
            return false;
        }
        let steps = chart.steps(exit).into_iter().filter(|step| step.caller.is_none());
        let path = [(call.edge, &call.member[..], 0)]
            .into_iter()
            .chain(steps.map(|step| (step.edge, &suffix[step.span.clone()], step.span.end)));
        let mut prefix = self.network.prefix(call.edge.from).to_vec();
        for (index, (edge, text, end)) in path.enumerate() {
            if let Label::Call(callee) = edge.label {
                self.object(edge.from, callee, text.to_vec());
            }
            let target = &self.network[edge.to];
            let known = filter(target.kernels.clone(), async |kernel| {
                edge.to != exit && !self.fits(module, kernel, &suffix[end..], oracle).await
            })
            .await;
            prefix.extend(text);
            match known.into_iter().next() {
                Some(kernel) => prefix = kernel,
                None if edge.to != exit && target.incoming.len() == 1 => {
                    self.network[edge.to].kernels.push(prefix.clone())
                }
                None if index == 0 => return false,
                None => {
                    self.network[edge.to].witnesses.push(Witness { suffix: suffix[end..].to_vec(), context: None });
                    self.ban(edge);
                    return true;
                }
            }
        }
        false
    }

    /// Whether at least this share of the most used places that call a module take a member.
    async fn is_common(&self, module: ModuleId, member: &Word, share: f64, oracle: &Oracle<'_>) -> bool {
        let mut voters = self.network[module].callers.clone();
        voters.sort_by_key(|&edge| std::cmp::Reverse(self.weight(edge)));
        let mut seen = HashSet::new();
        voters.retain(|edge| seen.len() < VOTERS && seen.insert(edge.from));
        let refusers = filter(&voters, async |edge| {
            oracle.rejects(self.place(edge.from, &self.network[edge.to].suffix).wrap(member)).await
        })
        .await;
        refusers.len() as f64 <= 1.0 + (1.0 - share) * voters.len() as f64
    }

    /// How many uses of edges from a state would go if they had to suit this prefix.
    async fn damage(&self, state: StateId, prefix: &Word, oracle: &Oracle<'_>) -> u32 {
        let network = &self.network;
        let misfits = filter(network[state].outgoing.clone(), async |edge| {
            !self
                .fits(
                    network[state].module,
                    prefix,
                    &[network.text(&edge.label), &network[edge.to].suffix].concat(),
                    oracle,
                )
                .await
        })
        .await;
        misfits.into_iter().map(|edge| self.weight(edge)).sum()
    }
}
