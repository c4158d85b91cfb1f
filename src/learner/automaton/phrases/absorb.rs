//! Absorb: what was learned beside a phrase, before the phrase was there or by accident, moves into it.

use std::collections::BTreeSet;

use crate::learner::asker::filter;
use crate::learner::automaton::engine::{Engine, Example, Oracle};
use crate::learner::automaton::network::{Label, ModuleId, Word};

impl Engine {
    /// Lets each phrase learn those of its members that some place reads in its stead.
    pub(in super::super) async fn absorb(&mut self, oracle: &Oracle<'_>) {
        for phrase in self.network.modules() {
            oracle.begin("phrases");
            if !self.network.is_phrase(phrase)
                || self.variants.contains_key(&phrase)
                || self.network[phrase].callers.len() < super::LEAST
            {
                continue;
            }
            let rivals = self.rivals(phrase);
            for member in filter(&rivals, async |member| !self.is_member(phrase, member, oracle).await).await {
                self.retire(phrase, member, oracle).await;
            }
            let members = rivals.into_iter().map(|member| self.hints.nesting.nest(member));
            let members = filter(members, async |member| self.is_one(phrase, member, oracle).await).await;
            self.examples.extend(members.into_iter().map(|member| Example::new(phrase, member)));
            self.cover(oracle).await;
        }
    }

    /// The strings that the phrase lacks and that some place reads in its stead.
    fn rivals(&self, phrase: ModuleId) -> BTreeSet<Word> {
        let network = &self.network;
        let rivals = network[phrase].callers.iter().flat_map(|call| {
            let others = network[call.from]
                .outgoing
                .iter()
                .filter(|edge| network[edge.to].is_live && ![Label::Empty, call.label].contains(&edge.label));
            // Where the rival goes on in several ways, each may be a member.
            let ways = others.flat_map(|edge| {
                network[edge.to].outgoing.iter().filter(|next| network[next.to].is_live).map(move |next| (edge, next))
            });
            ways.filter_map(|(edge, next)| {
                let rest = [network.text(&edge.label), network.text(&next.label), &network[next.to].suffix].concat();
                rest.strip_suffix(&network[call.to].suffix[..])
                    .filter(|member| member.len() >= network.text(&edge.label).len())
                    .map(<[_]>::to_vec)
            })
        });
        let mut rivals = BTreeSet::from_iter(rivals);
        rivals.retain(|member| !self.derives(phrase, member));
        rivals
    }
}
