//! Proposing phrases from the network: a choice that several places spell out alike.
//!
//! The examples show only phrases that often stand alone between brackets. The network shows the others, once it has
//! had to learn them more than once.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use fixedbitset::FixedBitSet;

use super::Proposal;
use super::concept::{Concept, LEAST};
use crate::grammar::Context;
use crate::learner::Token;
use crate::learner::asker::{all, filter};
use crate::learner::automaton::engine::{Engine, Oracle};
use crate::learner::automaton::network::{Edge, Label, StateId, Word};

/// So many places are compared, and so many of them become contexts.
const COLUMNS: usize = 10;
const CONTEXTS: usize = 4;

/// Strings that lead from one state to the same rest of its module.
struct Fan {
    state: StateId,
    context: Context<Token>,
    members: Vec<Word>,
    /// The first tokens of the members that are not read by a phrase.
    firsts: BTreeSet<Token>,
}

fn shared(one: &Fan, other: &Fan) -> usize {
    one.firsts.intersection(&other.firsts).count()
}

impl Engine {
    /// Proposes a phrase for each choice that has many copies, and has not been looked at yet.
    pub(super) async fn propose_copies(&mut self, oracle: &Oracle<'_>) {
        let fans = Vec::from_iter(self.network.states().filter_map(|state| self.fan(state)));
        let gain = |seed: &Fan| {
            fans.iter().map(|fan| shared(seed, fan)).filter(|&count| count >= LEAST).sum::<usize>() - seed.firsts.len()
        };
        let mut seeds = Vec::from_iter(fans.iter().filter(|fan| gain(fan) >= super::LEAST_GAIN));
        seeds.sort_by_cached_key(|fan| Reverse(gain(fan)));
        for seed in seeds {
            if self.surveyed.iter().all(|old| old.intersection(&seed.firsts).count() + 1 < seed.firsts.len()) {
                self.surveyed.push(seed.firsts.clone());
                let proposal = self.proposal(seed, &fans, oracle).await;
                self.proposals.extend(proposal);
            }
        }
    }

    /// The members of a fan that most like fans take, with the places that take them all.
    async fn proposal(&self, seed: &Fan, fans: &[Fan], oracle: &Oracle<'_>) -> Option<Proposal> {
        let like = fans.iter().filter(|fan| shared(seed, fan) >= LEAST);
        let mut columns = filter(like, async |fan| !oracle.accepts(fan.context.wrap(&self.nonsense)).await).await;
        // Places in one module are much alike, so each module has its turn.
        columns.sort_by_key(|fan| (Reverse(shared(seed, fan)), fan.context.left.len() + fan.context.right.len()));
        let mut turns = BTreeMap::<_, usize>::new();
        let mut columns =
            Vec::from_iter(columns.into_iter().map(|fan| {
                (*turns.entry(self.network[fan.state].module).and_modify(|turn| *turn += 1).or_default(), fan)
            }));
        columns.sort_by_key(|&(turn, _)| turn);
        let columns = Vec::from_iter(columns.into_iter().take(COLUMNS).map(|(_, fan)| fan));
        let takers = async |text: &Word| {
            FixedBitSet::from_iter(
                filter(0..columns.len(), async |&column| oracle.accepts(columns[column].context.wrap(text)).await)
                    .await,
            )
        };
        let table = all(seed.members.iter().map(async |member| (member, takers(member).await))).await;
        let (rows, others): (Vec<_>, Vec<_>) =
            table.into_iter().partition(|(_, takers)| 3 * takers.count_ones(..) >= 2 * columns.len());
        let mut fitting =
            Vec::from_iter((0..columns.len()).filter(|&column| rows.iter().all(|(_, takers)| takers.contains(column))));
        if rows.len() <= LEAST || fitting.len() < LEAST {
            return None;
        }
        let mut kernels = Vec::from_iter(&rows);
        kernels.sort_by_key(|(member, takers)| (takers.count_ones(..), member.len() < 2, member.len()));
        let kernels = Vec::from_iter(kernels.into_iter().take(2).map(|(member, _)| (*member).clone()));

        // The contexts should refuse a list of members, and the strings that are no members.
        let joints = self.hints.separators.iter().map(std::slice::from_ref).chain([&[][..]]);
        let lists = Vec::from_iter(joints.map(|joint| [&kernels[0][..], joint, &kernels[1]].concat()));
        let mut misfits = all(lists.iter().map(async |list| (list, takers(list).await))).await;
        let repeats = misfits.last().is_some_and(|(_, takers)| fitting.iter().all(|&column| takers.contains(column)));
        misfits.extend(others);
        fitting.sort_by_key(|&column| misfits.iter().filter(|(_, takers)| takers.contains(column)).count());
        fitting.truncate(CONTEXTS);
        let refused = |&column: &usize| {
            misfits
                .iter()
                .filter(|(_, takers)| !takers.contains(column))
                .map(|(text, _)| (*text).clone())
                .take(LEAST)
                .collect()
        };
        let contexts = fitting.iter().map(|&column| columns[column].context.clone()).collect();
        let concept = Concept {
            contexts,
            kernels,
            misfits: fitting.iter().map(refused).collect(),
            members: Vec::new(),
            repeats,
            terminator: None,
        };
        let members = BTreeSet::from_iter(fitting.iter().flat_map(|&column| &columns[column].members));
        Some(Proposal { concept, members: members.into_iter().cloned().collect(), is_trusted: false })
    }

    /// The most edges of a state that lead to one rest, if they begin in enough ways and are more than single tokens.
    fn fan(&self, state: StateId) -> Option<Fan> {
        let network = &self.network;
        let is_inner = |edge: &&Edge| network[edge.to].is_live && edge.to != network[network[state].module].exit;
        let edges = Vec::from_iter(network[state].outgoing.iter().filter(is_inner));
        if edges.len() < LEAST || self.variants.contains_key(&network[state].module) {
            return None;
        }
        let fans = BTreeSet::from_iter(edges.iter().map(|edge| &network[edge.to].suffix)).into_iter().map(|rest| {
            let (mut members, mut firsts) = (BTreeSet::new(), BTreeSet::new());
            for edge in &edges {
                let Some(more) = network[edge.to].suffix.strip_suffix(&rest[..]) else { continue };
                let member = [network.text(&edge.label), more].concat();
                if member.len() > 1 && !matches!(edge.label, Label::Call(callee) if network.is_phrase(callee)) {
                    firsts.insert(member[0]);
                }
                members.insert(member);
            }
            Fan { state, context: self.place(state, rest), members: members.into_iter().collect(), firsts }
        });
        fans.filter(|fan| fan.firsts.len() >= LEAST).max_by_key(|fan| (fan.members.len(), fan.context.right.len()))
    }
}
