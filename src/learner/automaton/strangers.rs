//! Some parsers read a keyword as a name wherever they do not expect it. There a yes says nothing for a guess, which
//! would only add rules and faults. A *stranger*, a keyword that stands in for nothing else, shows such a place.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::engine::{Engine, Oracle};
use super::fits::hold;
use super::network::{Edge, Label, ModuleId, StateId};
use crate::learner::Token;

/// So many strangers have to pass, since one may fit as the keyword that it is.
const STRANGERS: usize = 2;

impl Engine {
    /// The keywords that are least often read beside other labels, the commonest first.
    pub(super) fn strangers(&self) -> Vec<Token> {
        let mut uses = BTreeMap::<Token, [u32; 2]>::new();
        for edge in self.network.edges() {
            if let Some(keyword) = self.keyword(edge.label) {
                uses.entry(keyword).or_default()[usize::from(self.beside(edge).next().is_some())] += self.weight(edge);
            }
        }
        let mut uses = Vec::from_iter(uses.into_iter().filter(|(_, [alone, beside])| *alone > 10 * beside));
        uses.sort_by_key(|(_, [alone, _])| Reverse(*alone));
        uses.into_iter().map(|(keyword, _)| keyword).take(STRANGERS + 1).collect()
    }

    pub(super) fn keyword(&self, label: Label) -> Option<Token> {
        let Label::Token(token) = label else { return None };
        self.hints.keywords.contains(&token).then_some(token)
    }

    /// The other edges between the same states.
    fn beside(&self, edge: Edge) -> impl Iterator<Item = Edge> {
        self.network[edge.from].outgoing.iter().copied().filter(move |&other| other.to == edge.to && other != edge)
    }

    /// Whether anything passes at a state from which the examples go on in few ways, as in a comment that is not known.
    pub(super) async fn is_blind(&self, state: StateId, oracle: &Oracle<'_>) -> bool {
        let own = &self.network[state];
        let labels = BTreeSet::from_iter(own.outgoing.iter().map(|edge| edge.label));
        let line = self.nonsense.iter().filter(|token| !self.hints.terminators.contains(token));
        let prefix = Vec::from_iter(self.network.prefix(state).iter().chain(line).copied());
        2 * labels.len() < self.nonsense.len() && self.fits(own.module, &prefix, &own.suffix, oracle).await
    }

    /// Whether a member of a module stays one with any keyword at a place, or with a name for a keyword that can be one.
    pub(super) async fn takes_strangers(
        &self,
        (module, member, place): (ModuleId, &[Token], usize),
        strangers: &[Token],
        oracle: &Oracle<'_>,
    ) -> bool {
        let others = Vec::from_iter(strangers.iter().filter(|&&stranger| stranger != member[place]).take(STRANGERS));
        let with = |&stranger: &Token| {
            self.network[module].contexts[0].wrap(&[&member[..place], &[stranger], &member[place + 1..]].concat())
        };
        if let Some(name) = self.hints.namesakes.get(&member[place]) {
            return oracle.accepts(with(name)).await;
        }
        others.len() == STRANGERS && hold(others.into_iter().map(with), oracle).await
    }
}
