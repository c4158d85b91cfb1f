//! Sentences that put one rule to the test.

use std::cmp::Reverse;

use fastrand::Rng;

use crate::learner::lazy::knowledge::History;
use crate::learner::lazy::working::{Derivation, Fill, Model, RuleId};

/// For each turn, the next site of the rule's head with each child's next alternative, those with the most blame
/// first, and then a random sentence at the same site.
pub fn trials(model: &Model, history: &History, id: RuleId, turns: usize, seed: u64) -> Vec<Derivation> {
    let rng = &mut Rng::with_seed(model.key(id) ^ seed);
    let rule = model.rule(id);
    let mut sites = model.sites(rule.head);
    sites.sort_by_cached_key(|path| (Reverse(history.blame(model, path.last().map(|slot| slot.rule))), rng.u32(..)));
    let mut children = Vec::new();
    for (_, child) in rule.children() {
        let mut paths = model.alternatives(child);
        paths.sort_by_cached_key(|path| (Reverse(history.blame(model, path.last().copied())), rng.u32(..)));
        children.push(paths);
    }
    let breadth = children.iter().map(Vec::len).fold(sites.len(), usize::max);
    let inner = |fill: &mut Fill<'_>, turn: usize| {
        let mut inner = vec![id];
        children.iter().for_each(|paths| model.grow_alternative(&paths[turn % paths.len()], fill, &mut inner));
        inner
    };
    let mut trials = Vec::new();
    for turn in 0..turns {
        let mut site = sites.get(turn % sites.len().max(1)).cloned().unwrap_or_default();
        if turn < breadth {
            trials.push(model.embed(inner(&mut Fill::Solid, turn), &site, &mut Fill::Solid));
        }
        let pick = rng.u32(..) as usize;
        let inner = inner(&mut Fill::Random(rng, 1 + turn as u32 % 5 * 2), pick);
        model.climb(rule.head, &mut site, (turn + 1) % 4, rng);
        let derivation = model.embed(inner, &site, &mut Fill::Random(rng, 1 + turn as u32 % 3));
        trials.push(if turn % 3 < 2 { used_again(model, derivation, id, rng) } else { derivation });
    }
    trials
}

/// The derivation with the rule in up to two more places, since a rule may fail only beside itself.
fn used_again(model: &Model, mut derivation: Derivation, id: RuleId, rng: &mut Rng) -> Derivation {
    for _ in 0..2 {
        let free = |&node: &usize| {
            model.rule(derivation[node]).head == model.rule(id).head
                && !derivation[model.subtree(&derivation, node)].contains(&id)
        };
        let Some(node) = rng.choice((0..derivation.len()).filter(free).collect::<Vec<_>>()) else { break };
        let again = model.applied(id, &mut Fill::Random(rng, 1));
        derivation.splice(model.subtree(&derivation, node), again);
    }
    derivation
}

/// In the shortest context, what a child adds may be old news: `a + b, c` passes for a list whether or not a list is
/// an operand. These few sentences put such an addition where nothing in `old` explains it.
pub fn unmasking_trials(old: &Model, new: &Model, id: RuleId) -> Vec<Derivation> {
    let rng = &mut Rng::with_seed(new.key(id));
    let rule = new.rule(id);
    let mut variants = Vec::new();
    for (position, child) in rule.children() {
        let is_phrase = |path: &&Vec<RuleId>| path.last().is_some_and(|&id| new.rule(id).body.len() > 1);
        for path in new.alternatives(child).iter().filter(is_phrase) {
            let mut inner = vec![id];
            for (at, other) in rule.children() {
                match at == position {
                    true => new.grow_alternative(path, &mut Fill::Solid, &mut inner),
                    false => new.grow(other, &mut Fill::Solid, &mut inner),
                }
            }
            variants.push(inner);
        }
    }
    variants.push(new.applied(id, &mut Fill::Solid));
    rng.shuffle(&mut variants);
    let is_new = |derivation: &Derivation| !old.accepts(&new.spell(derivation));
    let masked =
        variants.into_iter().take(24).filter(|inner| !is_new(&new.embed(inner.clone(), &[], &mut Fill::Least)));
    let elsewhere = |inner: Derivation| {
        (0..12).find_map(|turn| {
            let mut path = Vec::new();
            new.climb(rule.head, &mut path, 1 + turn % 4, rng);
            Some(new.embed(inner.clone(), &path, &mut Fill::Solid)).filter(is_new)
        })
    };
    masked.take(6).filter_map(elsewhere).take(3).collect()
}

/// Random sentences through each rule in turn.
pub fn draws(model: &Model, count: usize, rng: &mut Rng) -> Vec<Derivation> {
    let mut rules: Vec<RuleId> = model.all().map(|(id, _)| id).collect();
    rng.shuffle(&mut rules);
    let draw = |&id: &RuleId| {
        let mut path = Vec::new();
        let choices = 2 << rng.u32(..5);
        let inner = model.applied(id, &mut Fill::Random(rng, choices));
        model.climb(model.rule(id).head, &mut path, rng.usize(..8), rng);
        model.embed(inner, &path, &mut Fill::Random(rng, choices / 4 + 1))
    };
    rules.iter().cycle().take(count).map(draw).collect()
}
