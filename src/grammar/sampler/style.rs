//! How one sample makes its choices.

use fastrand::Rng;
use hashbrown::{HashMap, HashSet};

use super::coverage::Coverage;
use super::drawer::{Guide, Slot, Uniform, Usage};
use crate::grammar::alphabet::Codes;
use crate::lexer::choose;

/// How many of a nonterminal's rules are looked at for one that is new.
const MOST_SEARCHED: usize = 32;

pub(super) struct Style<'s> {
    /// Rules that it lacks are preferred.
    pub(super) coverage: Option<&'s Coverage>,
    /// For each rule, if they are not equally likely.
    pub(super) weights: Option<&'s [u64]>,
    /// How often in eight the newest nonterminal is expanded, which makes a sample deep and not broad.
    pub(super) depth: u8,
    pub(super) characters: Recurring<Codes, u32>,
    /// What the draw has used.
    pub(super) usages: HashSet<Usage>,
}

impl Guide for Style<'_> {
    fn open(&mut self, rng: &mut Rng, count: usize) -> usize {
        if rng.u8(..8) < self.depth { count - 1 } else { Uniform.open(rng, count) }
    }

    fn rule(&mut self, rng: &mut Rng, slot: Option<Slot>, rules: &[u32]) -> Option<u32> {
        if let Some(weights) = self.weights {
            let sums = rules.iter().scan(0u64, |sum, &rule| {
                *sum = sum.saturating_add(weights[rule as usize]);
                Some(*sum)
            });
            if let Some(all @ 1..) = sums.clone().last() {
                let drawn = rng.u64(..all);
                return Some(rules[sums.take_while(|&sum| sum <= drawn).count()]);
            }
        }
        let first = rng.u32(..rules.len().max(1) as u32) as usize;
        let turn = || rules[first..].iter().chain(&rules[..first]).copied().take(MOST_SEARCHED);
        let new = self.coverage.and_then(|coverage| {
            let is_new = |usage| !coverage.has(usage) && !self.usages.contains(&usage);
            [None, slot].into_iter().find_map(|slot| turn().find(|&rule| is_new(Usage { rule, slot })))
        });
        new.or(rules.get(first).copied())
    }

    fn code(&mut self, rng: &mut Rng, codes: &Codes) -> u32 {
        match codes[..] {
            [(first, last)] if first == last => first,
            _ => self.characters.draw(rng, codes, |rng| Uniform.code(rng, codes)),
        }
    }

    fn note(&mut self, usage: Usage) {
        if self.coverage.is_some() {
            self.usages.extend([usage, Usage { slot: None, ..usage }]);
        }
    }
}

/// Draws only a few members of each class, again and again.
pub(super) struct Recurring<K, V> {
    /// With none, every member is drawn anew.
    most: Option<u8>,
    drawn: HashMap<K, Vec<V>>,
}

impl<K: Clone + Eq + std::hash::Hash, V: Clone> Recurring<K, V> {
    pub(super) fn new(most: Option<u8>) -> Self {
        Self { most, drawn: HashMap::new() }
    }

    pub(super) fn draw(&mut self, rng: &mut Rng, class: &K, mut new: impl FnMut(&mut Rng) -> V) -> V {
        let Some(most) = self.most else { return new(rng) };
        let drawn = self.drawn.entry(class.clone()).or_insert_with(|| (0..most).map(|_| new(rng)).collect());
        choose(rng, drawn).cloned().unwrap_or_else(|| new(rng))
    }
}
