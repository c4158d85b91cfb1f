//! For a rule, the one that is most like it, and a string that tells the two apart.

use std::collections::BTreeSet;

use super::{Grammar, Item, NonterminalId};
use crate::Symbol;

/// So many random strings of each of two rules are tried on the other, of up to so many symbols.
const DRAWS: usize = 48;
const LONGEST: usize = 12;

/// Two rules are neighbours if they share at least this much of their features.
const NEAR: f64 = 0.5;

/// A string that only one of two like rules derives.
pub(crate) struct Distinction<T> {
    pub(crate) neighbour: NonterminalId,
    pub(crate) witness: Vec<T>,
    /// Whether it is the rule's own, and not its neighbour's.
    pub(crate) is_own: bool,
}

impl<T: Symbol> Grammar<T> {
    /// For each of the rules, what parts it from the nearest of the others, if one is near and a witness is found.
    pub(crate) fn distinctions(&self, rules: &[NonterminalId]) -> Vec<Option<Distinction<T>>> {
        let members = Vec::from_iter(rules.iter().map(|&rule| self.short_members(rule)));
        // Near copies name other rules throughout, so it is their strings that are compared.
        let features = Vec::from_iter(members.iter().map(|members| {
            BTreeSet::from_iter(members.iter().flat_map(|member| [(0, member.first()), (1, member.last())]))
        }));
        let likeness = |one: usize, other: usize| {
            features[one].intersection(&features[other]).count() as f64
                / features[one].union(&features[other]).count().max(1) as f64
        };
        let mentions = |user: usize, used: usize| {
            self.bodies(rules[user]).iter().any(|body| body[..] == [Item::Nonterminal(rules[used])])
        };
        let mut parser = self.parser();
        let distinction = |own: usize| {
            let others =
                (0..rules.len()).filter(|&other| other != own && !mentions(own, other) && !mentions(other, own));
            let (_, other) = others
                .map(|other| (likeness(own, other), other))
                .filter(|&(likeness, _)| likeness >= NEAR)
                .max_by(|a, b| a.0.total_cmp(&b.0))?;
            let found = [(own, other), (other, own)].map(|(has, lacks)| {
                let witness = members[has].iter().find(|member| !parser.accepts_from(rules[lacks], member))?;
                Some(Distinction { neighbour: rules[other], witness: witness.clone(), is_own: has == own })
            });
            found.into_iter().flatten().min_by_key(|found| found.witness.len())
        };
        (0..rules.len()).map(distinction).collect()
    }

    /// Some strings of a rule, the shortest first.
    fn short_members(&self, rule: NonterminalId) -> Vec<Vec<T>> {
        let others = self.nonterminals().filter(|&other| other != rule);
        let order = Vec::from_iter([rule].into_iter().chain(others).map(|id| id.0));
        let mut sampler = self.rebuilt(&order, |id| self.bodies(NonterminalId(id)).to_vec()).sampler(0);
        let drawn = (0..DRAWS).filter_map(|draw| sampler.sample_of_length(1 + draw % LONGEST));
        BTreeSet::from_iter(drawn.map(|member| (member.len(), member))).into_iter().map(|(_, member)| member).collect()
    }
}
