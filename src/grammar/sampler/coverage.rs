//! Which rules, and which rules in which slots, the samples have used.

use fastrand::Rng;
use hashbrown::HashSet;

use super::drawer::{Drawer, Slot, Usage};

/// The most that is kept of a grammar's pairs of rules, which may be very many.
const MOST_PAIRS: usize = 1 << 20;

#[derive(Clone, Debug)]
pub(super) struct Coverage {
    used: HashSet<Usage>,
    /// The rules that no sample has aimed at yet. The last comes first.
    rules: Vec<u32>,
    /// The slots that are left, each with its nonterminal. They are aimed at in turns, for one rule each.
    slots: Vec<(Slot, u32, usize)>,
    turn: usize,
}

impl Coverage {
    pub(super) fn new(drawer: &mut Drawer) -> Self {
        let Drawer { flat, usable, rng, .. } = drawer;
        let mut rules = Vec::from_iter(flat.reachable().into_iter().flat_map(|head| usable[head].iter().copied()));
        shuffle(rng, &mut rules);
        let slots_of = |&rule: &u32| {
            (0..).zip(flat.body(rule)).filter_map(move |(place, atom)| Some(((rule, place), atom.nonterminal()?, 0)))
        };
        let mut slots = Vec::from_iter(rules.iter().flat_map(slots_of));
        shuffle(rng, &mut slots);
        Self { used: HashSet::new(), rules, slots, turn: 0 }
    }

    /// A rule that no sample has used or aimed at.
    pub(super) fn next_rule(&mut self) -> Option<Usage> {
        let mut usages = std::iter::from_fn(|| self.rules.pop()).map(|rule| Usage { rule, slot: None });
        usages.find(|usage| !self.used.contains(usage))
    }

    /// The same for a rule in a slot.
    pub(super) fn next_pair(&mut self, drawer: &Drawer) -> Option<Usage> {
        while !self.slots.is_empty() && self.used.len() <= MOST_PAIRS {
            self.turn = (self.turn + 1) % self.slots.len();
            let (slot, head, next) = &mut self.slots[self.turn];
            match drawer.usable[*head].get(std::mem::replace(next, *next + 1)) {
                Some(&rule) if !self.used.contains(&Usage { rule, slot: Some(*slot) }) => {
                    return Some(Usage { rule, slot: Some(*slot) });
                }
                Some(_) => {}
                None => drop(self.slots.swap_remove(self.turn)),
            }
        }
        None
    }

    pub(super) fn has(&self, usage: Usage) -> bool {
        self.used.contains(&usage)
    }

    pub(super) fn add(&mut self, usages: impl IntoIterator<Item = Usage>) {
        self.used.extend(usages);
    }
}

/// Unlike [`Rng::shuffle`], this does not depend on the width of `usize`.
fn shuffle<V>(rng: &mut Rng, values: &mut [V]) {
    (1..values.len()).for_each(|last| values.swap(last, rng.u32(..=last as u32) as usize));
}
