//! Restrict: give a place that takes most of a module, but not all, a variant of the module.
//!
//! A variant is a copy without what the place refuses.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet, VecDeque};

use hashbrown::HashMap;

use super::blame::Call;
use super::engine::{Engine, Oracle};
use super::network::{Edge, Label, ModuleId, Word};
use crate::grammar::Context;
use crate::learner::Token;
use crate::learner::asker::filter;

#[derive(Clone, Debug)]
pub(crate) struct Variant {
    /// The module that is no variant, and that this one is a part of.
    pub(crate) base: ModuleId,
    /// Members of the base that it lacks.
    pub(crate) refused: Vec<Word>,
}

impl Engine {
    /// Mends the place, the others that refuse the same, and within each new variant the calls that would let it in again.
    ///
    /// `core` is the innermost module of the fault, with the member that it has there. The work is left undone once the
    /// network has more than `most_edges`.
    pub(super) async fn restrict(
        &mut self,
        call: Call,
        core: (ModuleId, Word),
        most_edges: usize,
        oracle: &Oracle<'_>,
    ) {
        let mut open = VecDeque::from(self.refusing(call, oracle).await);
        let carriers = self.carriers(core);
        while let Some(call) = open.pop_front().filter(|_| self.network.edge_count() <= most_edges) {
            if let Some(variant) = self.known_variant(&call, oracle).await {
                self.redirect(call, variant);
                continue;
            }
            let (base, place) = (self.base(call.callee), self.place(call.edge.from, &call.suffix));
            let mut refused =
                self.variants.get(&call.callee).map(|variant| variant.refused.clone()).unwrap_or_default();
            let (variant, dropped) = self.copy(call.callee, place, oracle).await;
            log::debug!(
                "variant <{}> of <{}> without {}",
                variant.0,
                call.callee.0,
                Vec::from_iter([&call.member].into_iter().chain(&dropped).map(|m| self.show(m))).join(" | ")
            );
            refused.extend([call.member.clone()].into_iter().chain(dropped));
            self.variants.insert(variant, Variant { base, refused });
            self.redirect(call, variant);
            let inner = self.network.edges_of(variant).filter_map(|edge| {
                let Label::Call(callee) = edge.label else { return None };
                let member = carriers
                    .get(&self.base(callee))
                    .filter(|member| callee != variant && self.derives(callee, member))?;
                Some(Call { edge, callee, member: member.clone(), suffix: self.network[edge.to].suffix.clone() })
            });
            // What the callee should not have at all is a fault of its own.
            let is_misplaced = async |call: &Call| {
                self.is_refused(call, oracle).await && self.is_member(call.callee, &call.member, oracle).await
            };
            open.extend(filter(inner, is_misplaced).await);
        }
    }

    /// The call, and the same in each other place that refuses its member.
    pub(super) async fn refusing(&self, call: Call, oracle: &Oracle<'_>) -> Vec<Call> {
        let network = &self.network;
        let like = |&edge: &Edge| Call { edge, suffix: network[edge.to].suffix.clone(), ..call.clone() };
        let others = network[call.callee].callers.iter().filter(|&&edge| edge != call.edge).map(like);
        let others = filter(others, async |other| self.is_refused(other, oracle).await).await;
        [call].into_iter().chain(others).collect()
    }

    /// Whether a place refuses the member, although it takes the callee's kernel.
    pub(super) async fn is_refused(&self, call: &Call, oracle: &Oracle<'_>) -> bool {
        let place = self.place(call.edge.from, &call.suffix);
        self.network[call.edge.to].is_live
            && oracle.rejects(place.wrap(&call.member)).await
            && oracle.accepts(place.wrap(&self.network.kernels(call.callee)[0])).await
    }

    /// For each base module from which calls lead to the core, a shortest member that has the core in it.
    fn carriers(&self, (module, member): (ModuleId, Word)) -> BTreeMap<ModuleId, Word> {
        let (network, mut found) = (&self.network, BTreeMap::new());
        let mut open = BTreeSet::from([(0, self.base(module), member)]);
        while let Some((_, module, member)) = open.pop_first() {
            if let Entry::Vacant(entry) = found.entry(module) {
                let calls = network
                    .modules()
                    .filter(|&other| self.base(other) == module)
                    .flat_map(|other| &network[other].callers);
                for edge in calls {
                    let outer = [network.prefix(edge.from), &member, &network[edge.to].suffix].concat();
                    open.insert((outer.len(), self.base(network[edge.from].module), outer));
                }
                entry.insert(member);
            }
        }
        found
    }

    /// The largest variant of the callee that lacks the member, and nothing that the place is known to take.
    pub(super) async fn known_variant(&self, call: &Call, oracle: &Oracle<'_>) -> Option<ModuleId> {
        let (base, place) = (self.base(call.callee), self.place(call.edge.from, &call.suffix));
        let is_open = |module: ModuleId| {
            module != call.callee && !self.banned.contains(&Edge { label: Label::Call(module), ..call.edge })
        };
        let lacks = |module: ModuleId, variant: &Variant| {
            let lacking =
                self.variants.get(&call.callee).into_iter().flat_map(|own| &own.refused).chain([&call.member]);
            lacking.into_iter().all(|member| variant.refused.contains(member) || !self.derives(module, member))
        };
        let mut known = Vec::from_iter(
            self.variants
                .iter()
                .filter(|&(&module, variant)| variant.base == base && is_open(module) && lacks(module, variant)),
        );
        known.sort_by_key(|(module, _)| std::cmp::Reverse(self.network.edges_of(**module).count()));
        'known: for (&module, variant) in known {
            for member in variant.refused.iter().filter(|member| self.derives(call.callee, member)) {
                if oracle.accepts(place.wrap(member)).await {
                    continue 'known;
                }
            }
            return Some(module);
        }
        None
    }

    /// Lets a place call a variant in the stead of its callee.
    fn redirect(&mut self, Call { edge, callee, member, .. }: Call, variant: ModuleId) {
        self.object(edge.from, callee, member);
        self.inherit(edge, Edge { label: Label::Call(variant), ..edge });
        self.ban(edge);
        self.network.refresh();
    }

    pub(super) fn base(&self, module: ModuleId) -> ModuleId {
        self.variants.get(&module).map_or(module, |variant| variant.base)
    }

    /// Copies the edges of a module that suit a context. Gives a member for each that does not.
    async fn copy(&mut self, model: ModuleId, context: Context<Token>, oracle: &Oracle<'_>) -> (ModuleId, Vec<Word>) {
        let network = &self.network;
        let members = network.kernels(model).iter().cloned().chain(self.common_members(model, 2));
        let mut kernels = filter(members, async |kernel| oracle.accepts(context.wrap(kernel)).await).await;
        kernels.truncate(2);
        kernels.extend(kernels.is_empty().then(|| network.kernels(model)[0].clone()));
        let (mut prefixes, mut open) =
            (HashMap::<_, _>::from([(network[model].start, Vec::new())]), VecDeque::from([network[model].start]));
        let (mut kept, mut dropped) = (Vec::new(), Vec::new());
        while let Some(state) = open.pop_front() {
            let through = |edge: &Edge| [&prefixes[&state], network.text(&edge.label)].concat();
            let member = |edge: &Edge| [&through(edge)[..], &network[edge.to].suffix].concat();
            let mut edges: Vec<_> =
                network[state].outgoing.iter().copied().filter(|edge| network[edge.to].is_live).collect();
            edges.sort_by_key(|edge| through(edge) != network.prefix(edge.to));
            let misfits = filter(edges.clone(), async |edge| {
                edge.label != Label::Empty && oracle.rejects(context.wrap(&member(edge))).await
            })
            .await;
            dropped.extend(misfits.iter().map(member));
            for (edge, prefix) in Vec::from_iter(
                edges.into_iter().filter(|edge| !misfits.contains(edge)).map(|edge| (edge, through(&edge))),
            ) {
                open.extend(prefixes.try_insert(edge.to, prefix).is_ok().then_some(edge.to));
                kept.push(edge);
            }
        }
        let own = network[model].clone();
        // Brackets say where a member ends. For a phrase its contexts do.
        let contexts =
            [context].into_iter().chain(own.contexts.iter().filter(|_| own.opener.is_none()).cloned()).collect();
        let module = self.network.add_module(own.opener, contexts, kernels);
        let mut copies =
            HashMap::<_, _>::from([(own.start, self.network[module].start), (own.exit, self.network[module].exit)]);
        for original @ Edge { from, label, to } in kept {
            let to =
                *copies.entry(to).or_insert_with(|| self.network.add_state(module, prefixes[&to].clone(), Vec::new()));
            // What the context refuses, it mostly refuses at any depth of a recursion.
            let label =
                if [model, self.base(model)].map(Label::Call).contains(&label) { Label::Call(module) } else { label };
            self.inherit(original, Edge { from: copies[&from], label, to });
        }
        copies.into_iter().for_each(|(model, copy)| self.network[copy].original = self.network[model].original);
        (module, dropped)
    }
}
