//! Finds witnesses by guessing the shortest sets that no counterexample so far rules out.

use std::collections::BTreeMap;

use super::distribution::{HOLE, Piece, sides};
use super::pool::{Demand, Pool};
use super::trials::{Breach, Fault, Side, Trials};
use super::{Sets, Strength};
use crate::grammar::NonterminalId;

/// How many guesses one search makes.
const GUESSES: usize = 500;

#[derive(Clone, Copy)]
pub(super) struct Failure {
    pub(super) nonterminal: NonterminalId,
    pub(super) exhaustive: bool,
}

struct Search<'a> {
    trials: &'a mut Trials,
    side: Side,
    k: usize,
    pools: BTreeMap<NonterminalId, Pool>,
}

pub(super) fn find(trials: &mut Trials, side: Side, strength: Strength, k: usize) -> Result<Sets<Piece>, Failure> {
    let useful = trials.useful.clone();
    let mut search = Search { trials, side, k, pools: BTreeMap::new() };
    if strength != Strength::VeryWeak {
        return useful.into_iter().map(|id| Ok((id, search.alone(strength, id)?))).collect();
    }
    // Weak witnesses are very weak ones, and where only some exist they are the best first guess.
    let weak: Sets<Piece> =
        useful.iter().filter_map(|&id| Some((id, search.alone(Strength::Weak, id).ok()?))).collect();
    search.together(&useful, &weak)
}

impl Search<'_> {
    fn choose(&mut self, id: NonterminalId, demands: &[Demand]) -> Option<Vec<Piece>> {
        let Trials { distribution, max_length, .. } = self.trials;
        let pool = self.pools.entry(id).or_insert_with(|| Pool::new(distribution, self.side, id, *max_length));
        pool.choose(demands, self.k, distribution)
    }

    /// A strong or weak witness for one nonterminal, which does not depend on the others'.
    fn alone(&mut self, strength: Strength, id: NonterminalId) -> Result<Vec<Piece>, Failure> {
        let failure = |exhaustive| Failure { nonterminal: id, exhaustive };
        let mut demands = Vec::new();
        for _ in 0..GUESSES {
            let set = self.choose(id, &demands).ok_or_else(|| failure(self.pools[&id].is_whole))?;
            demands.push(match (self.side, self.trials.fault(self.side, strength, id, &set)) {
                (_, None) => return Ok(set),
                (Side::Contexts, Some(Fault::Lacks { string, .. })) => Demand::Takes(string),
                (Side::Contexts, Some(Fault::Admits { string, .. })) => Demand::Refuses(string),
                (Side::Kernels, Some(Fault::Lacks { context, .. })) => Demand::Refuses(context),
                (Side::Kernels, Some(Fault::Admits { context: Some(context), .. })) => Demand::Takes(context),
                // The nonterminal's strings are not closed, whatever the kernel.
                (Side::Kernels, Some(Fault::Admits { context: None, .. })) => return Err(failure(true)),
            });
        }
        Err(failure(false))
    }

    /// A very weak witness. A broken rule can be mended at its head or at any nonterminal of its body, so this
    /// backtracks, depth first.
    fn together(&mut self, useful: &[NonterminalId], weak: &Sets<Piece>) -> Result<Sets<Piece>, Failure> {
        let mut first = weak.clone();
        for &id in useful.iter().filter(|id| !weak.contains_key(id)) {
            let failure = |search: &Self| Failure { nonterminal: id, exhaustive: search.pools[&id].is_whole };
            first.insert(id, self.choose(id, &[]).ok_or_else(|| failure(self))?);
        }
        let mut open = vec![(first, Sets::<Demand>::new())];
        for _ in 0..GUESSES {
            let Some((sets, demands)) = open.pop() else { break };
            let Some(breach) = self.trials.breach(self.side, &sets) else { return Ok(sets) };
            let mut mends = self.mends(&breach);
            // The last is tried first.
            mends.sort_by_key(|(id, _)| !weak.contains_key(id));
            for (id, demand) in mends {
                let (mut sets, mut demands) = (sets.clone(), demands.clone());
                let own = demands.entry(id).or_default();
                own.push(demand);
                if let Some(set) = self.choose(id, own) {
                    sets.insert(id, set);
                    open.push((sets, demands));
                }
            }
        }
        let nonterminal = *useful.iter().find(|id| !weak.contains_key(id)).unwrap_or(&useful[0]);
        Err(Failure { nonterminal, exhaustive: open.is_empty() && self.pools.values().all(|pool| pool.is_whole) })
    }

    /// Demands that the present sets all fail, and of which every very weak witness meets one.
    fn mends(&mut self, breach: &Breach) -> Vec<(NonterminalId, Demand)> {
        let distribution = &mut self.trials.distribution;
        let mut mends = Vec::new();
        let parts = breach.parts.iter().enumerate().filter_map(|(at, (id, part))| Some((at, (*id)?, part.clone())));
        match self.side {
            Side::Contexts => {
                mends.extend(breach.head.map(|head| (head, Demand::Takes(breach.string()))));
                // No witness refuses what its nonterminal derives.
                let underived = parts.filter(|(_, id, part)| !distribution.derives(*id, part));
                mends.extend(underived.map(|(_, id, part)| (id, Demand::Refuses(part))));
            }
            Side::Kernels => {
                mends.extend(breach.head.map(|head| (head, Demand::Refuses(breach.context.clone()))));
                // If the other parts stay, all of the first one's kernel must fit in its place.
                let mut parts = parts;
                mends.extend(parts.next().map(|(at, id, _)| (id, Demand::Takes(context_of_part(breach, at)))));
                mends.extend(parts.map(|(_, id, part)| (id, Demand::Without(part))));
            }
        }
        mends
    }
}

fn context_of_part(breach: &Breach, place: usize) -> Piece {
    let (left, right) = sides(&breach.context).unwrap_or_default();
    let inner =
        breach.parts.iter().enumerate().flat_map(|(at, (_, part))| if at == place { &[HOLE] } else { &part[..] });
    left.iter().chain(inner).chain(right).copied().collect()
}
