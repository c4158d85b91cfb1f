//! The questions that the steps put to the oracle: whether a string fits a module, a state or a place.

use hashbrown::HashSet;

use super::engine::{Engine, Oracle};
use super::network::{Edge, Label, ModuleId, StateId, Witness, Word};
use crate::Answer;
use crate::grammar::Context;
use crate::learner::Token;

/// A state is tried in so many of the ways that leave it, and a module with so many of its members.
const TRIALS: usize = 3;

impl Engine {
    /// Whether the text fits the module's contexts.
    pub(super) async fn is_member(&self, module: ModuleId, text: &[Token], oracle: &Oracle<'_>) -> bool {
        oracle.expect(self.network[module].contexts.iter().map(|context| oracle.ask(context.wrap(text))));
        for context in &self.network[module].contexts {
            if !oracle.accepts(context.wrap(text)).await {
                return false;
            }
        }
        true
    }

    /// Whether a prefix and a suffix fit the module's first context.
    pub(super) async fn fits(&self, module: ModuleId, prefix: &[Token], suffix: &[Token], oracle: &Oracle<'_>) -> bool {
        oracle.accepts(self.network[module].contexts[0].wrap(&[prefix, suffix].concat())).await
    }

    /// The most used edges from a state that lead to different states.
    pub(super) fn ways(&self, state: StateId) -> Vec<Edge> {
        let mut ways: Vec<_> =
            self.network[state].outgoing.iter().copied().filter(|edge| self.network[edge.to].is_live).collect();
        ways.sort_by_key(|&edge| std::cmp::Reverse(self.weight(edge)));
        let mut targets = HashSet::new();
        ways.into_iter().filter(|edge| targets.insert(edge.to)).take(TRIALS).collect()
    }

    /// Whether a prefix can go on as the state does: with its witnesses, and in a few of the ways that leave it.
    pub(super) async fn can_enter(&self, prefix: &[Token], state: StateId, oracle: &Oracle<'_>) -> bool {
        let (network, own) = (&self.network, &self.network[state]);
        let ways =
            self.ways(state).into_iter().map(|edge| [network.text(&edge.label), &network[edge.to].suffix].concat());
        let suffixes = ways.chain([own.suffix.clone()]).map(|suffix| Witness { suffix, context: None });
        let trial = |witness: Witness| {
            [prefix, network.prefix(state)].map(|prefix| network.sentence(own.module, prefix, &witness))
        };
        self.holds_alike(own.witnesses.iter().rev().cloned().chain(suffixes).map(trial).collect(), oracle).await
    }

    /// Whether a place takes the module's kernels. For brackets a few of its common members are tried too.
    pub(super) async fn can_call(&self, callee: ModuleId, place: &Context<Token>, oracle: &Oracle<'_>) -> bool {
        let network = &self.network;
        let members = self.common_members(callee, TRIALS);
        let trial = |member: Word| [place, &network[callee].contexts[0]].map(|context| context.wrap(&member));
        self.holds_alike(network.kernels(callee).iter().cloned().chain(members).map(trial).collect(), oracle).await
    }

    /// What else than its first prefix is known to end with a label that is read from a state.
    pub(super) fn other_prefixes(&self, from: StateId, label: Label) -> Vec<Word> {
        let texts = match label {
            Label::Call(callee) => {
                self.network.kernels(callee).iter().chain(self.objections(from, callee)).cloned().collect()
            }
            _ => vec![self.network.text(&label).to_vec()],
        };
        self.network[from]
            .kernels
            .iter()
            .flat_map(|kernel| texts.iter().map(move |text| [&kernel[..], text].concat()))
            .skip(1)
            .collect()
    }

    /// Members that take the module's most used edges.
    pub(super) fn common_members(&self, module: ModuleId, count: usize) -> Vec<Word> {
        let network = &self.network;
        let mut edges: Vec<_> = network.edges_of(module).filter(|edge| count > 0 && network[edge.to].is_live).collect();
        edges.sort_by_key(|&edge| std::cmp::Reverse(self.weight(edge)));
        let mut seen = HashSet::new();
        edges
            .into_iter()
            .map(|edge| network.member(edge))
            .filter(|member| seen.insert(member.clone()))
            .take(count)
            .collect()
    }

    /// Like [`hold`] for the first of each pair, but a pair of which both are rejected shows only a fault of the network.
    pub(super) async fn holds_alike(&self, mut pairs: Vec<[Word; 2]>, oracle: &Oracle<'_>) -> bool {
        pairs.sort_by_key(|[word, _]| oracle.known(word) != Some(Answer::No));
        oracle.expect(pairs.iter().flatten().map(|word| oracle.ask(word.clone())));
        let mut is_confirmed = false;
        for [word, model] in pairs {
            match oracle.ask(word).await {
                Answer::No if oracle.rejects(model.clone()).await => oracle.note_surprise(model),
                Answer::No => return false,
                answer => is_confirmed |= answer == Answer::Yes,
            }
        }
        is_confirmed
    }

    /// The context in a sentence of what stands between a state and a suffix of its module.
    pub(super) fn place(&self, state: StateId, suffix: &[Token]) -> Context<Token> {
        let around = &self.network[self.network[state].module].contexts[0];
        Context { left: [&around.left, self.network.prefix(state)].concat(), right: [suffix, &around.right].concat() }
    }
}

/// Whether the oracle accepts the words. One that gets no answer is passed over, but not all are.
pub(super) async fn hold(words: impl IntoIterator<Item = Word>, oracle: &Oracle<'_>) -> bool {
    let words: Vec<_> = words.into_iter().collect();
    if words.iter().any(|word| oracle.known(word) == Some(Answer::No)) {
        return false;
    }
    oracle.expect(words.iter().map(|word| oracle.ask(word.clone())));
    let mut is_confirmed = false;
    for word in words {
        match oracle.ask(word).await {
            Answer::No => return false,
            answer => is_confirmed |= answer == Answer::Yes,
        }
    }
    is_confirmed
}
