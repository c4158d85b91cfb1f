//! The states of a tangled automaton that are better said by rules of their own than by copies of what leads there.

use std::collections::{BTreeMap, BTreeSet};

use super::language::{Budget, Language, Letter, Move, Row};
use crate::grammar::components::components;

/// A longer term is copied by its name.
const LARGEST_COPY: usize = 4;

/// An arrow costs about so many moves to look at.
const ARROW_WORK: usize = 2;

/// Eliminates the states on cycles, first those that cause the least copying. Gives them in that order, each with the
/// most leaves that it or an earlier one adds.
pub(super) fn by_growth(language: &Language, budget: &Budget) -> Vec<(usize, usize)> {
    let rows = language.rows();
    let places = components(rows.len(), |state| rows[state].iter().filter_map(|step| step.target()));
    // One more state stands for all that is outside a state's cycles.
    let outside = rows.len();
    let mut arrows = BTreeMap::from([((outside, 0), 1)]);
    for (from, row) in rows.iter().enumerate() {
        for step in row {
            match step.target() {
                Some(to) if places[to] == places[from] => arrows.insert((from, to), 1),
                Some(to) => arrows.insert((outside, to), 1).and(None).or(arrows.insert((from, outside), 1)),
                None => arrows.insert((from, outside), 0),
            };
        }
    }
    let mut open =
        BTreeSet::from_iter(arrows.keys().filter(|ends| ends.0 != outside && ends.1 != outside).map(|ends| ends.0));
    let (mut order, mut most) = (Vec::new(), 0);
    while let Some((growth, state)) = cheapest(&arrows, &open, outside) {
        if !budget.spend(ARROW_WORK * (arrows.len() + growth) + outside) {
            break;
        }
        open.remove(&state);
        most = most.max(growth);
        order.push((state, most));
        let turn = arrows.remove(&(state, state)).unwrap_or(0);
        let (ins, outs): (Vec<_>, Vec<_>) = arrows
            .iter()
            .map(|(&ends, &leaves)| (ends, leaves))
            .filter(|(ends, _)| ends.0 == state || ends.1 == state)
            .partition(|(ends, _)| ends.1 == state);
        arrows.retain(|ends, _| ends.0 != state && ends.1 != state);
        for ((from, _), first) in &ins {
            for ((_, to), last) in &outs {
                let leaves = arrows.entry((*from, *to)).or_default();
                *leaves = (*leaves + first + turn + last).min(LARGEST_COPY);
            }
        }
    }
    order.into_iter().chain(open.into_iter().map(|state| (state, usize::MAX))).collect()
}

fn cheapest(
    arrows: &BTreeMap<(usize, usize), usize>,
    open: &BTreeSet<usize>,
    outside: usize,
) -> Option<(usize, usize)> {
    // By state, the number and the leaves of the arrows that lead in, lead out, and loop.
    let mut sides = vec![[(0_usize, 0); 3]; outside + 1];
    for (&(from, to), leaves) in arrows {
        for &(state, side) in &[(to, 2 * usize::from(from == to)), (from, 1)][..2 - usize::from(from == to)] {
            sides[state][side] = (sides[state][side].0 + 1, sides[state][side].1 + leaves);
        }
    }
    let growth = |state: usize| {
        let [(ins, before), (outs, after), (_, turn)] = sides[state];
        before * outs.saturating_sub(1) + after * ins.saturating_sub(1) + turn * (ins * outs).saturating_sub(1)
    };
    open.iter().map(|&state| (growth(state), state)).min()
}

/// What leads on from a state, where each of these others is a call of its rule that ends the word.
pub(super) fn up_to(language: &Language, start: usize, rules: &BTreeMap<usize, usize>, budget: &Budget) -> Language {
    let mut rows = language.rows().to_vec();
    let end = rows.len();
    rows.extend([vec![Move::END], rows[start].clone()]);
    for (&state, &rule) in rules {
        rows[state] = Row::from([Move { letter: Letter::Rule(rule as u32), to: end as u32 }]);
    }
    Language::new(&rows, end + 1, budget)
}
