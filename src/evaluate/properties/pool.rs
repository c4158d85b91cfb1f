//! Chooses a set for one nonterminal that agrees with the counterexamples so far.

use fixedbitset::FixedBitSet;
use hashbrown::HashMap;

use super::distribution::{Distribution, Piece};
use super::trials::Side;
use crate::grammar::NonterminalId;

const CANDIDATES: usize = 10_000;

/// What a counterexample asks of a set. Its piece is of the other kind than the set's members, except in `Without`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Demand {
    /// Every member fits this.
    Takes(Piece),
    /// Some member does not fit this.
    Refuses(Piece),
    /// This is no member.
    Without(Piece),
}

/// The possible members of one nonterminal's set, shortest first.
pub(super) struct Pool {
    candidates: Vec<Piece>,
    /// Whether there are no further candidates within the length bound.
    pub(super) is_whole: bool,
    /// For a counterexample, whether each candidate fits it.
    answers: HashMap<Piece, Vec<Option<bool>>>,
}

impl Pool {
    pub(super) fn new(distribution: &Distribution, side: Side, id: NonterminalId, max_length: usize) -> Self {
        // Any witness takes what the nonterminal derives, or fits where it stands.
        let anchor = match side {
            Side::Contexts => distribution.grammar.shortest_word(id),
            Side::Kernels => distribution.contexts_of(id).words().next(),
        };
        let mut partners = anchor.into_iter().flat_map(|anchor| distribution.partners(&anchor, max_length));
        let candidates = partners.by_ref().take(CANDIDATES).collect();
        Self { candidates, is_whole: partners.next().is_none(), answers: HashMap::new() }
    }

    /// A set of 1 to `k` candidates that meets the demands, with its last member as early as can be.
    pub(super) fn choose(
        &mut self,
        demands: &[Demand],
        k: usize,
        distribution: &mut Distribution,
    ) -> Option<Vec<Piece>> {
        let others = k.checked_sub(1)?;
        let to_refuse: Vec<_> = demands
            .iter()
            .filter_map(|demand| if let Demand::Refuses(piece) = demand { Some(piece) } else { None })
            .collect();
        // Each with the counterexamples that it lets through.
        let mut kept: Vec<(usize, FixedBitSet)> = Vec::new();
        for (index, candidate) in self.candidates.iter().enumerate() {
            let mut fits = |piece: &Piece| {
                let answers = self.answers.entry_ref(piece).or_insert_with(|| vec![None; self.candidates.len()]);
                *answers[index].get_or_insert_with(|| distribution.fits(candidate, piece))
            };
            let is_allowed = demands.iter().all(|demand| match demand {
                Demand::Takes(piece) => fits(piece),
                Demand::Refuses(_) => true,
                Demand::Without(piece) => piece != candidate,
            });
            if !is_allowed {
                continue;
            }
            let mut let_through = FixedBitSet::with_capacity(to_refuse.len());
            let_through.extend((0..to_refuse.len()).filter(|&at| fits(to_refuse[at])));
            if kept.iter().any(|(_, earlier)| earlier.is_subset(&let_through)) {
                continue;
            }
            if let Some(mut members) = refusers(&kept, &let_through, others) {
                members.push(index);
                members.sort_unstable();
                return Some(members.into_iter().map(|index| self.candidates[index].clone()).collect());
            }
            kept.push((index, let_through));
        }
        None
    }
}

/// At most `room` of the kept candidates that together refuse all that is `left`.
fn refusers(kept: &[(usize, FixedBitSet)], left: &FixedBitSet, room: usize) -> Option<Vec<usize>> {
    let Some(first) = left.minimum() else { return Some(Vec::new()) };
    let room = room.checked_sub(1)?;
    kept.iter().filter(|(_, let_through)| !let_through.contains(first)).find_map(|(index, let_through)| {
        let mut members = refusers(kept, &(left & let_through), room)?;
        members.push(*index);
        Some(members)
    })
}
