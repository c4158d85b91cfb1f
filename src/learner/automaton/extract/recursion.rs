//! Writes modules into each other where that makes them smaller, and repetition in place of recursion.

use std::collections::BTreeSet;

use super::language::{Budget, Language, Letter, Move, Row};

/// A recursive phrase is written into itself so many times, in the hope that it stops growing.
const UNFOLDINGS: usize = 4;

/// Writing one module into another may give so many states.
const MOST_STATES: usize = 1_000;

/// Modules of no greater size together may be one regular language in disguise.
const SMALL: usize = 80;

/// A module stays unless its callers save so much without it. That is more than the call, which they save in any case.
const LEAST_SAVING: usize = 2;

/// Which calls of itself at the end of a module become loops.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Loops {
    All,
    /// Those that go on with a list, and not those that end one construct of many, as the body of `while` does.
    Lists,
}

pub(super) fn unfold(modules: &mut Vec<Language>, budget: &Budget) {
    for (id, module) in modules.iter_mut().enumerate() {
        *module = with_less_recursion(module, id, Loops::Lists, budget);
    }
    let size = |modules: &[Language]| modules.iter().map(Language::size).sum::<usize>();
    for id in (1..modules.len()).rev().take_while(|_| budget.left() > 0) {
        let callers = callers_without(modules, id, Loops::Lists, budget).unwrap_or_default();
        if !callers.is_empty() && is_better_without(modules, id, &callers) {
            replace(modules, id, callers);
        }
    }
    if size(modules) <= SMALL {
        let mut flat = modules.clone();
        for (id, module) in flat.iter_mut().enumerate() {
            *module = with_less_recursion(module, id, Loops::All, budget);
        }
        for id in (1..flat.len()).rev() {
            callers_without(&flat, id, Loops::All, budget)
                .into_iter()
                .for_each(|callers| replace(&mut flat, id, callers));
        }
        if flat[0].callees().next().is_none() && flat[0].size() + 2 * LEAST_SAVING <= size(modules) {
            *modules = flat;
        }
    }
}

fn is_better_without(modules: &[Language], id: usize, callers: &[(usize, Language)]) -> bool {
    let (module, old) = (&modules[id], || callers.iter().map(|(caller, _)| &modules[*caller]));
    let Some((first, rest)) = module.rows().split_first() else { return true };
    // A set of tokens hides how its callers' words begin. It gets its rule back if it earns one.
    let is_set = rest == [[Move::END]] && first.iter().all(|step| step.to == 1) && module.callees().next().is_none();
    // What is said in several places should be said once, unless it may be nothing at all.
    let is_shared = old().flat_map(Language::callees).filter(|&callee| callee == id).count() > 1;
    let is_construct = matches!(first[..], [Move { letter: Letter::Token(_), .. }]);
    let new: usize = callers.iter().map(|(_, caller)| caller.size()).sum();
    let saves = new + LEAST_SAVING <= old().chain([module]).map(Language::size).sum();
    is_set || saves && !is_construct && (!is_shared || first.contains(&Move::END))
}

fn replace(modules: &mut [Language], id: usize, callers: Vec<(usize, Language)>) {
    modules[id] = Language::default();
    callers.into_iter().for_each(|(caller, new)| modules[caller] = new);
}

/// The callers of a module with its language in place of the calls, unless it calls itself.
fn callers_without(modules: &[Language], id: usize, loops: Loops, budget: &Budget) -> Option<Vec<(usize, Language)>> {
    let callers =
        modules.iter().enumerate().filter(|(_, module)| budget.spend(module.moves().count() / 8) && module.calls(id));
    let without = |(caller, module): (usize, &Language)| {
        let new = substituted(module, id, &modules[id], budget)?;
        let new =
            new.deterministic(new.most_states(), budget).filter(|other| other.size() <= new.size()).unwrap_or(new);
        (caller != id).then(|| (caller, with_less_recursion(&new, caller, loops, budget)))
    };
    callers.map(without).collect::<Option<_>>().filter(|_| budget.left() > 0)
}

fn with_less_recursion(module: &Language, id: usize, loops: Loops, budget: &Budget) -> Language {
    if !module.calls(id) {
        return module.clone();
    }
    let looped = with_loops(module, id, loops, budget);
    let flat = least_solution(&looped, id, budget);
    if loops == Loops::All {
        return flat.unwrap_or(looped);
    }
    flat.into_iter().chain([looped, module.clone()]).min_by_key(Language::size).unwrap_or_default()
}

/// Arden's rule: a call of itself that begins or ends a module is a loop.
fn with_loops(module: &Language, id: usize, loops: Loops, budget: &Budget) -> Language {
    let (mut rows, mut jumps) = (module.rows().to_vec(), Vec::new());
    let is_entered_once = module.moves().all(|step| step.target() != Some(0));
    let finals = Vec::from_iter((0..rows.len()).filter(|&state| rows[state].contains(&Move::END)));
    let firsts = BTreeSet::from_iter(module.rows()[0].iter().filter_map(|step| step.target()));
    let is_list = |state: usize| {
        let leads_there = module.leading_to(state);
        budget.spend(module.moves().count()) && (firsts.len() <= 2 || firsts.iter().all(|&first| leads_there[first]))
    };
    for (state, row) in rows.iter_mut().enumerate() {
        row.retain(|step| {
            let to = step.to as usize;
            match step.letter == Letter::Rule(id as u32) {
                true if module.rows()[to] == [Move::END] && (loops == Loops::All || is_list(state)) => {
                    jumps.push((state, 0))
                }
                true if loops == Loops::All && state != 0 && finals.contains(&to) => {
                    jumps.push((state, 0));
                    return true;
                }
                true if state == 0 && is_entered_once => jumps.extend(finals.iter().map(|&last| (last, to))),
                _ => return true,
            }
            false
        });
    }
    if budget.spend(jumps.len() * module.moves().count()) {
        Language::with_jumps(&rows, &jumps, 0, budget)
    } else {
        module.clone()
    }
}

/// The least solution of a module's own equation, if unfolding reaches it.
fn least_solution(module: &Language, id: usize, budget: &Budget) -> Option<Language> {
    let mut solution = Language::default();
    for _ in 0..UNFOLDINGS {
        let next = substituted(module, id, &solution, budget)?.deterministic(module.most_states(), budget)?;
        if next == solution {
            return Some(next);
        }
        solution = next;
    }
    None
}

/// The module with a language in place of the calls of a rule.
fn substituted(module: &Language, rule: usize, language: &Language, budget: &Budget) -> Option<Language> {
    let is_call = |step: &Move| step.letter == Letter::Rule(rule as u32);
    let without_calls = |row: &Row| Row::from_iter(row.iter().copied().filter(|step| !is_call(step)));
    let (mut rows, mut jumps) = (Vec::from_iter(module.rows().iter().map(without_calls)), Vec::new());
    // By the state that a call returns to, where its copy of the language starts.
    let mut copies = vec![None; rows.len()];
    for (state, row) in module.rows().iter().enumerate().filter(|_| !language.is_empty()) {
        for call in row.iter().filter(|step| is_call(step)) {
            let (start, back) = (rows.len(), call.to as usize);
            (budget.spend(language.moves().count()) && rows.len() <= MOST_STATES).then_some(())?;
            jumps.push((state, *copies[back].get_or_insert(start)));
            for row in language.rows().iter().filter(|_| copies[back] == Some(start)) {
                jumps.extend(row.contains(&Move::END).then_some((rows.len(), back)));
                let inner = row.iter().filter(|&&step| step != Move::END);
                rows.push(inner.map(|step| step.retargeted(|to| start + to)).collect());
            }
        }
    }
    (!rows.is_empty()).then(|| Language::with_jumps(&rows, &jumps, 0, budget))
}
