//! Steps on the modules as automata: copies are merged, and what a module says twice is dropped.

use std::collections::BTreeSet;

use super::language::{Budget, Language, Letter, Move, Row};
use super::order::Order;

/// The same language for the first module, from fewer and smaller modules. Those that it does not need become empty.
pub(super) fn simplified(mut modules: Vec<Language>, budget: &Budget) -> Vec<Language> {
    drop_dead_calls(&mut modules, budget);
    drop_unused(&mut modules);
    prune(&mut modules, budget);
    super::recursion::unfold(&mut modules, budget);
    prune(&mut modules, budget);
    split_lists(&mut modules, budget);
    split_separated_lists(&mut modules, budget);
    prune(&mut modules, budget);
    modules
}

/// The module with other rows for its states.
fn edited(module: &Language, edit: impl Fn(usize, &Row) -> Row, budget: &Budget) -> Language {
    let rows = Vec::from_iter(module.rows().iter().enumerate().map(|(state, row)| edit(state, row)));
    budget.spend(module.moves().count());
    if rows == module.rows() { module.clone() } else { Language::new(&rows, 0, budget) }
}

/// Drops the calls of modules that derive nothing.
fn drop_dead_calls(modules: &mut [Language], budget: &Budget) {
    let (mut is_live, mut count) = (vec![false; modules.len()], usize::MAX);
    let restricted = |module: &Language, is_live: &[bool]| {
        let is_kept = |step: &Move| !matches!(step.letter, Letter::Rule(rule) if !is_live[rule as usize]);
        edited(module, |_, row| row.iter().copied().filter(is_kept).collect(), budget)
    };
    while std::mem::replace(&mut count, is_live.iter().filter(|&&is_live| is_live).count()) != count {
        for (id, module) in modules.iter().enumerate().rev() {
            is_live[id] = is_live[id] || !restricted(module, &is_live).is_empty();
        }
        if !budget.spend(modules.len()) {
            return;
        }
    }
    modules.iter_mut().for_each(|module| *module = restricted(module, &is_live));
}

/// Empties the modules that the first one does not need.
fn drop_unused(modules: &mut [Language]) {
    let (mut is_needed, mut open) = (vec![false; modules.len()], vec![0]);
    while let Some(id) = open.pop() {
        if !std::mem::replace(&mut is_needed[id], true) {
            open.extend(modules[id].callees());
        }
    }
    modules
        .iter_mut()
        .zip(is_needed)
        .filter(|(_, is_needed)| !is_needed)
        .for_each(|(own, _)| *own = Language::default());
}

/// Merges the modules and states that cover each other, and drops each move that another of its state covers.
fn prune(modules: &mut [Language], budget: &Budget) {
    let Some(order) = Order::of(modules, budget) else { return };
    let is_twin = |one, other| order.covers_module(one, other) && order.covers_module(other, one);
    // The first module stands for no other, so that examples can be spelled out in it.
    let twins = Vec::from_iter((0..modules.len()).map(|id| (1..id).find(|&other| is_twin(id, other)).unwrap_or(id)));
    for (id, module) in modules.iter_mut().enumerate() {
        let is_twin = |one, other| order.covers_state(id, one, other) && order.covers_state(id, other, one);
        let first = |state| (0..state).find(|&other| is_twin(state, other)).unwrap_or(state);
        let firsts = Vec::from_iter((0..module.rows().len()).map(first));
        let merged = |&step: &Move| match step.retargeted(|to| firsts[to]) {
            Move { letter: Letter::Rule(rule), to } => Move { letter: Letter::Rule(twins[rule as usize] as u32), to },
            step => step,
        };
        let is_below = |step, other| order.covers_move(id, other, step) && !order.covers_move(id, step, other);
        let pruned = |_, row: &Row| {
            row.iter().filter(|&&step| !row.iter().any(|&other| is_below(step, other))).map(merged).collect()
        };
        *module = edited(module, pruned, budget);
    }
    drop_unused(modules);
}

/// A module that every caller repeats need not go on with further members of its own.
fn split_lists(modules: &mut [Language], budget: &Budget) {
    let Some(order) = Order::of(modules, budget) else { return };
    let mut is_repeated = vec![true; modules.len()];
    for (id, module) in modules.iter().enumerate() {
        for step in module.moves() {
            if let Letter::Rule(rule) = step.letter {
                is_repeated[rule as usize] &=
                    module.rows()[step.to as usize].iter().any(|&next| order.covers_move(id, next, step));
            }
        }
    }
    for (id, module) in modules.iter_mut().enumerate().skip(1).filter(|(id, _)| is_repeated[*id]) {
        let Some(start) = module.rows().first().filter(|row| !row.contains(&Move::END)) else { continue };
        let begins_anew = |step: Move| start.iter().any(|&first| order.covers_move(id, first, step));
        let is_final = |state: usize| module.rows()[state].contains(&Move::END);
        let shortened = |state, row: &Row| {
            let could_end = |step: Move| {
                row.iter().any(|other| other.letter == step.letter && other.target().is_some_and(is_final))
            };
            let is_extra = |step: Move| {
                is_final(state) && begins_anew(step)
                    || step.target().is_some_and(|to| order.covers_state(id, 0, to)) && could_end(step)
            };
            row.iter().copied().filter(|&step| !is_extra(step)).collect()
        };
        let single = edited(module, shortened, budget);
        if single.size() <= module.size() {
            *module = single;
        }
    }
    drop_unused(modules);
}

/// Nor need a module end with a separator and a further member, if every caller can go on so.
fn split_separated_lists(modules: &mut [Language], budget: &Budget) {
    while let Some(order) = Order::of(modules, budget)
        && let Some((id, single)) =
            (1..modules.len()).find_map(|id| Some((id, unseparated(modules, id, &order, budget)?)))
    {
        modules[id] = single;
    }
}

/// A module that no longer starts anew after a separator, if it did and need not.
fn unseparated(modules: &[Language], id: usize, order: &Order, budget: &Budget) -> Option<Language> {
    let (module, rows) = (&modules[id], modules[id].rows());
    let starts_anew = |step: &Move| step.target().is_some_and(|to| order.covers_state(id, 0, to));
    let last_moves = rows.iter().filter(|row| row.contains(&Move::END)).flatten();
    let mut separators = BTreeSet::from_iter(last_moves.filter(|step| starts_anew(step)).map(|step| step.letter));
    // Where it calls itself last, the further member is left to its caller too.
    let ends_with = |step: Move| step.letter != Letter::Rule(id as u32) || rows[step.to as usize] == [Move::END];
    separators.retain(|&separator| {
        let is_fine = |(caller, own): (usize, &Language)| match caller == id {
            true => own.moves().all(ends_with),
            false => separates(own, id, separator, |one, other| order.covers_state(caller, one, other)),
        };
        matches!(separator, Letter::Token(_))
            && modules.iter().enumerate().all(|own| budget.spend(own.1.moves().count()) && is_fine(own))
    });
    let shortened = |_, row: &Row| {
        let is_extra = |step: &Move| row.contains(&Move::END) && starts_anew(step) && separators.contains(&step.letter);
        row.iter().copied().filter(|step| !is_extra(step)).collect()
    };
    (!separators.is_empty()).then(|| edited(module, shortened, budget))
}

/// Whether a module takes two members of a callee with a separator between them wherever it takes one.
fn separates(module: &Language, callee: usize, separator: Letter, covers: impl Fn(usize, usize) -> bool) -> bool {
    let after = |state: usize, letter| {
        module.rows()[state].iter().filter(move |step| step.letter == letter).filter_map(|step| step.target())
    };
    let call = |state| after(state, Letter::Rule(callee as u32));
    (0..module.rows().len()).all(|state| {
        let after_two = BTreeSet::from_iter(call(state).flat_map(|state| after(state, separator)).flat_map(call));
        call(state).all(|after_one| after_two.iter().any(|&other| covers(other, after_one)))
    })
}
