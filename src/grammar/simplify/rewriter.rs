//! Steps that need a proof.
//!
//! Each removes some rules, and adds only rules that the old grammar derives, so no language grows. It is kept if the
//! new grammar implies the removed rules: its languages then satisfy every old rule, so none has shrunk.

use std::cmp::Reverse;

use super::projection::Projector;
use super::prover::Prover;
use super::{Body, MOST_ROUNDS, Rules, size};
use crate::grammar::alphabet::Codes;
use crate::grammar::flat::{Atom, Flat};

/// In a grammar with at most this many nonterminals, each is kept alone on trial, and written out on trial.
const MOST_TRIALS: usize = 64;
/// A trial may make the grammar this many times as large.
const GROWTH_ON_TRIAL: usize = 3;

pub(super) fn rewrite(rules: &mut Rules, terminals: &[Codes]) {
    let prover = &mut Prover::new(terminals);
    Rewriter { flat: rules.flat(), rules, prover }.drop_derived();
    // Later steps keep the languages, but not all the derivations that a projection needs.
    let original = rules.clone();
    rules.tidy();
    settle(rules, prover);
    while let Some(smaller) = eliminate(rules, prover) {
        *rules = smaller;
    }
    let (mut projector, prover) = (Projector::new(&original), &mut Prover::new(terminals));
    for other in trials(&original) {
        if other > 0 && rules.alive().count() == 1 {
            break;
        }
        let Some(mut projection) = projector.project(other, prover) else { continue };
        projection.tidy();
        settle(&mut projection, prover);
        if projection.size() < rules.size() {
            *rules = projection;
        }
    }
}

fn trials(rules: &Rules) -> Vec<u32> {
    Some(Vec::from_iter(rules.alive())).filter(|alive| alive.len() <= MOST_TRIALS).unwrap_or_default()
}

/// Writing a nonterminal out makes the grammar larger at first, but may bring together what proofs can then remove.
fn eliminate(rules: &Rules, prover: &mut Prover<'_>) -> Option<Rules> {
    let size_with = |id: u32| {
        let (count, own_size) = (rules.of(id).len(), size(rules.of(id)));
        let sizes = rules.bodies.iter().flatten().map(|body| {
            let uses = body.iter().filter(|&&atom| atom == Atom::Nonterminal(id)).count();
            count.saturating_pow(uses as u32).saturating_mul(body.len() + 1 - uses + uses * (own_size - count) / count)
        });
        sizes.fold(0, usize::saturating_add) - own_size
    };
    let is_recursive = |id: u32| rules.of(id).iter().flatten().any(|&atom| atom == Atom::Nonterminal(id));
    let mut trials: Vec<_> =
        trials(rules).into_iter().filter(|&id| id > 0 && !is_recursive(id)).map(|id| (size_with(id), id)).collect();
    trials.sort_unstable();
    trials.into_iter().take_while(|&(size, _)| size <= GROWTH_ON_TRIAL * rules.size()).find_map(|(size, id)| {
        if !prover.spend((size + rules.bodies.len()) as u64) {
            return None;
        }
        let mut trial = rules.clone();
        trial.substitute(&Vec::from_iter(rules.heads().map(|other| other == id)));
        trial.tidy();
        settle(&mut trial, prover);
        (trial.size() <= rules.size()).then_some(trial)
    })
}

fn settle(rules: &mut Rules, prover: &mut Prover<'_>) {
    for _ in 0..MOST_ROUNDS {
        let mut rewriter = Rewriter { flat: rules.flat(), rules, prover };
        // Cheap steps come first, and are tried again after any other has gained something.
        let changed = rewriter.drop_derived()
            || rewriter.unroll_loops()
            || rewriter.narrow_atoms()
            || rewriter.drop_rules(|prover, rules, head, body| prover.implies(rules, head, body))
            || rewriter.merge_equivalent();
        if !changed {
            break;
        }
        rules.tidy();
    }
}

struct Rewriter<'a, 'b> {
    rules: &'a mut Rules,
    prover: &'a mut Prover<'b>,
    /// The grammar before the pass, for what depends on the languages alone.
    flat: Flat,
}

impl Rewriter<'_, '_> {
    fn drop_derived(&mut self) -> bool {
        self.drop_rules(|prover, rules, head, body| prover.derives(rules, head, body))
    }

    /// Of rules that follow from each other, the longer and then the later one goes.
    fn drop_rules(&mut self, follows: impl Fn(&mut Prover<'_>, &mut Rules, u32, &[Atom]) -> bool) -> bool {
        let mut changed = false;
        for head in self.rules.heads().rev() {
            let mut order: Vec<Body> = self.rules.of(head).iter().rev().cloned().collect();
            order.sort_by_key(|body| Reverse(body.len()));
            for body in order {
                let bodies = &mut self.rules.bodies[head as usize];
                if bodies.len() == 1 || !self.prover.spend(1 + bodies.len() as u64 / 8) {
                    break;
                }
                let Some(index) = bodies.iter().rposition(|other| *other == body) else { continue };
                bodies.remove(index);
                if follows(self.prover, self.rules, head, &body) {
                    changed = true;
                } else {
                    self.rules.bodies[head as usize].insert(index, body);
                }
            }
        }
        changed
    }

    /// Turns `x -> x s | b` into `x -> b s` where one `s` does for any number, and likewise on the left.
    fn unroll_loops(&mut self) -> bool {
        let mut changed = false;
        for head in self.rules.heads() {
            let itself = Atom::Nonterminal(head);
            for index in (0..self.rules.of(head).len()).rev() {
                let bodies = self.rules.of(head);
                let (before, after) = match &bodies[index][..] {
                    [first, rest @ ..] if *first == itself => (&[][..], rest),
                    [rest @ .., last] if *last == itself => (rest, &[][..]),
                    _ => continue,
                };
                let step = [before, after].concat();
                if step.contains(&itself) || self.flat.length(&step) > 0 || !self.prover.spend(size(bodies) as u64) {
                    continue;
                }
                let mut old = bodies.to_vec();
                let looping = old.remove(index);
                let is_loop = |body: &Body| body.first() == Some(&itself) || body.last() == Some(&itself);
                let extend = |body: &Body| if is_loop(body) { body.clone() } else { [before, body, after].concat() };
                let new: Vec<Body> = old.iter().map(extend).collect();
                if size(&new) > size(bodies) {
                    continue;
                }
                let original = std::mem::replace(&mut self.rules.bodies[head as usize], new);
                if [looping].iter().chain(&old).all(|body| self.prover.implies(self.rules, head, body)) {
                    changed = true;
                } else {
                    self.rules.bodies[head as usize] = original;
                }
            }
        }
        changed
    }

    /// Puts the empty word, or one of its own bodies of one atom, in place of a nonterminal in a rule.
    fn narrow_atoms(&mut self) -> bool {
        let mut changed = false;
        for head in self.rules.heads() {
            for index in 0..self.rules.of(head).len() {
                for place in (0..self.rules.of(head)[index].len()).rev() {
                    changed |= self.narrow(head, index, place);
                }
            }
        }
        changed
    }

    fn narrow(&mut self, head: u32, index: usize, place: usize) -> bool {
        let atom = self.rules.of(head)[index][place];
        let Some(id) = atom.nonterminal().filter(|&id| self.prover.spend(self.rules.of(id).len() as u64)) else {
            return false;
        };
        if self.rules.of(head)[index] == [Atom::Nonterminal(head); 2] {
            return false;
        }
        let units = self.rules.of(id).iter().filter(|body| body.len() == 1 && body[0] != atom).cloned();
        let parts: Vec<Body> = self.flat.is_nullable(atom).then(Body::new).into_iter().chain(units).collect();
        parts.iter().any(|part| {
            let body = &mut self.rules.bodies[head as usize][index];
            if !self.prover.spend(body.len() as u64) {
                return false;
            }
            let old = body.clone();
            body.splice(place..=place, part.iter().copied());
            // With a nullable part beside the atom the claim is stronger, and so is the hypothesis of the induction.
            let beside = |side: usize| [&old[..place + side], part, &old[place + side..]].concat();
            let holds = self.prover.derives(self.rules, head, &old)
                || self.prover.by_induction(self.rules, head, &old, place)
                || !part.is_empty()
                    && self.flat.length(part) == 0
                    && [0, 1]
                        .into_iter()
                        .any(|side| self.prover.by_induction(self.rules, head, &beside(side), place + 1 - side));
            if !holds {
                self.rules.bodies[head as usize][index] = old;
            }
            holds
        })
    }

    /// Merges nonterminals that can be shown to have each other's words.
    fn merge_equivalent(&mut self) -> bool {
        let length = |&id: &u32| self.flat.length(&[Atom::Nonterminal(id)]);
        let mut alive: Vec<u32> = self.rules.alive().collect();
        alive.sort_by_key(length);
        let (mut classes, mut changed) = (Vec::from_iter(0..self.rules.bodies.len()), false);
        for group in alive.chunk_by(|left, right| length(left) == length(right)) {
            for (index, &later) in group.iter().enumerate() {
                for &earlier in &group[..index] {
                    if !self.prover.spend(1) {
                        break;
                    }
                    let mut has = |whole, part| self.prover.implies(self.rules, whole, &[Atom::Nonterminal(part)]);
                    if has(earlier, later) && has(later, earlier) {
                        (classes[later as usize], changed) = (classes[earlier as usize], true);
                        break;
                    }
                }
            }
        }
        self.rules.merge(&classes);
        changed
    }
}
