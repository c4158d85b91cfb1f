//! Steps that the shape of the rules alone justifies.

use std::cmp::Reverse;

use hashbrown::{HashMap, HashSet};

use super::prover::Prover;
use super::{Body, Rules, size};
use crate::grammar::components::components;
use crate::grammar::flat::{Atom, Flat};
use crate::grammar::groups::Groups;
use crate::symbol::Interner;

/// If nonterminals are still being told apart after this many rounds, none are taken to be alike.
const REFINEMENT_ROUNDS: usize = 16;

impl Rules {
    /// Merges nonterminals that derive each other, and those whose rules are alike.
    pub(super) fn merge_equals(&mut self) {
        let flat = self.flat();
        self.trim(&flat);
        let units = self.units(&flat);
        self.merge(&components(self.bodies.len(), |head| units[head as u32].iter().map(|&id| id as usize)));
        if let Some(classes) = self.alike(&flat) {
            self.merge(&classes);
        }
    }

    /// For each nonterminal, those that one rule lets it derive alone. One that is all of another has it in return.
    fn units(&self, flat: &Flat) -> Groups<u32> {
        let mut units = Vec::new();
        for head in self.heads() {
            for body in self.of(head) {
                let mut solid = body.iter().filter(|&&atom| !flat.is_nullable(atom));
                let alone = match (solid.next(), solid.next()) {
                    (None, _) => body,
                    (Some(only), None) => std::slice::from_ref(only),
                    _ => &[],
                };
                units.extend(alone.iter().filter_map(|atom| Some((head, atom.nonterminal()?))));
            }
            if let (0, [body]) = (head, self.of(head))
                && let [Atom::Nonterminal(only)] = body[..]
            {
                units.push((only, head));
            }
        }
        Groups::new(self.bodies.len(), units)
    }

    /// The coarsest classes within which all nonterminals have the same rules, up to those classes.
    fn alike(&self, flat: &Flat) -> Option<Vec<usize>> {
        let mut lengths = Interner::default();
        let mut classes: Vec<u32> =
            self.heads().map(|id| lengths.intern(&flat.length(&[Atom::Nonterminal(id)]))).collect();
        let (alive, mut count) = (Vec::from_iter(self.alive()), 0);
        for _ in 0..REFINEMENT_ROUNDS {
            let mut signatures = HashMap::new();
            let mut refined: Vec<usize> = (alive.len()..).take(self.bodies.len()).collect();
            for &head in &alive {
                let mut bodies = self.of(head).to_vec();
                rename(&mut bodies, &classes);
                bodies.sort_unstable();
                bodies.dedup();
                let fresh = signatures.len();
                refined[head as usize] = *signatures.entry((classes[head as usize], bodies)).or_insert(fresh);
            }
            if signatures.len() == count || signatures.len() == alive.len() {
                return Some(refined);
            }
            count = signatures.len();
            classes = refined.into_iter().map(|class| class as u32).collect();
        }
        None
    }

    /// Gives the rules and uses of each class to its first member.
    pub(super) fn merge(&mut self, classes: &[usize]) {
        let mut first = HashMap::new();
        let targets: Vec<u32> =
            self.heads().zip(classes).map(|(id, class)| *first.entry(class).or_insert(id)).collect();
        if first.len() == targets.len() {
            return;
        }
        for (id, &target) in targets.iter().enumerate() {
            let mut bodies = std::mem::take(&mut self.bodies[id]);
            rename(&mut bodies, &targets);
            self.bodies[target as usize].append(&mut bodies);
            self.survivors[id] = targets[self.survivors[id] as usize];
        }
        self.trim(&self.flat());
    }

    /// Where `x` has all the rules of `y` and more, puts the one rule `x -> y` in their place.
    pub(super) fn factor_subsets(&mut self, prover: &mut Prover<'_>) {
        let mut owners = HashMap::<&Body, Vec<u32>>::new();
        for head in self.heads() {
            self.of(head).iter().for_each(|body| owners.entry(body).or_default().push(head));
        }
        let mut parts = vec![Vec::new(); self.bodies.len()];
        for part in self.heads().filter(|&part| size(self.of(part)) > 1) {
            let mut lists: Vec<&Vec<u32>> = self.of(part).iter().map(|body| &owners[body]).collect();
            lists.sort_by_key(|list| list.len());
            for &whole in lists[0] {
                if !prover.spend(1) {
                    break;
                }
                let has = |list: &&Vec<u32>| prover.spend(1) && list.binary_search(&whole).is_ok();
                if self.of(whole).len() > lists.len() && lists.iter().all(has) {
                    parts[whole as usize].push(part);
                }
            }
        }
        drop(owners);
        let factor = |(whole, mut parts): (u32, Vec<u32>)| {
            parts.sort_by_key(|&part| Reverse(self.of(part).len()));
            let mut covered = HashSet::new();
            parts.retain(|&part| size_of_new(self.of(part), &mut covered) > 1);
            let own = self.of(whole).iter().filter(|body| !covered.contains(body)).cloned();
            parts.iter().map(|&part| vec![Atom::Nonterminal(part)]).chain(own).collect()
        };
        self.bodies = self.heads().zip(parts).map(factor).collect();
        self.merge_equals();
    }

    /// Drops `x -> α y β` where there are the rules `x -> α z β` and `z -> y`. Unit rules must have no cycle.
    pub(super) fn drop_dominated(&mut self, prover: &mut Prover<'_>) {
        let units = self.heads().flat_map(|head| self.of(head).iter().map(move |body| (head, &body[..])));
        let units =
            units.filter_map(|(head, body)| if let [Atom::Nonterminal(id)] = *body { Some((id, head)) } else { None });
        let wider = Groups::new(self.bodies.len(), units);
        for bodies in &mut self.bodies {
            let all: HashSet<Body> = bodies.iter().cloned().collect();
            bodies.retain(|body| {
                let mut other = body.clone();
                let is_dominated_at = |place: usize| {
                    let candidates = body[place].nonterminal().map_or(&[][..], |id| &wider[id]);
                    let found = candidates.iter().take_while(|_| prover.spend(body.len() as u64 / 2)).any(|&id| {
                        other[place] = Atom::Nonterminal(id);
                        all.contains(&other)
                    });
                    other[place] = body[place];
                    found
                };
                body.len() < 2 || !(0..body.len()).any(is_dominated_at)
            });
        }
    }

    /// Writes out some of the nonterminals for which that costs no space. Says whether there were any.
    pub(super) fn inline(&mut self) -> bool {
        let flat = self.flat();
        let uses = (0..flat.rules.len() as u32).flat_map(|rule| flat.callees(rule).map(move |id| (id, rule)));
        let uses = Groups::new(self.bodies.len(), uses);
        let (mut chosen, mut must_stay) = (vec![false; self.bodies.len()], vec![false; self.bodies.len()]);
        // For each rule that is to change, into how many rules it turns.
        let mut copies = vec![None; flat.rules.len()];
        for id in (1..self.heads().end).rev() {
            let (bodies, uses) = (self.of(id), &uses[id]);
            let callees = || bodies.iter().flatten().filter_map(|atom| atom.nonterminal());
            if bodies.is_empty()
                || must_stay[id as usize]
                || callees().any(|other| other == id || chosen[other as usize])
            {
                continue;
            }
            let (count, own_size) = (bodies.len(), size(bodies));
            let lengths = uses.iter().map(|&rule| flat.body(rule).len());
            let (before, after) = lengths.fold((own_size, 0), |(before, after), length| {
                (before + length + 1, after + count * (length - 1) + own_size)
            });
            // The sums hold only if no rule is multiplied by one change and touched by another.
            let is_apart = if count == 1 {
                uses.iter().all(|&rule| copies[rule as usize].is_none_or(|copies| copies == 1))
            } else {
                uses.is_sorted_by(|left, right| left < right)
                    && uses.iter().all(|&rule| copies[rule as usize].is_none())
            };
            if is_apart && after + usize::from(count > 1) <= before {
                chosen[id as usize] = true;
                callees().for_each(|other| must_stay[other as usize] = true);
                uses.iter().for_each(|&rule| copies[rule as usize] = Some(count));
            }
        }
        self.substitute(&chosen);
        chosen.contains(&true)
    }

    /// Puts their bodies in place of the chosen nonterminals, which must not use each other.
    pub(super) fn substitute(&mut self, chosen: &[bool]) {
        let gone: Vec<Vec<Body>> = (self.bodies.iter_mut().zip(chosen))
            .map(|(bodies, &chosen)| if chosen { std::mem::take(bodies) } else { Vec::new() })
            .collect();
        let expand = |body: Body| {
            let mut results = vec![Body::new()];
            for atom in body {
                match atom.nonterminal().map_or(&[][..], |id| &gone[id as usize]) {
                    [] => results.iter_mut().for_each(|result| result.push(atom)),
                    [only] => results.iter_mut().for_each(|result| result.extend(only)),
                    parts => {
                        let pairs = results.iter().flat_map(|result| parts.iter().map(move |part| [&result[..], part]));
                        results = pairs.map(|pair| pair.concat()).collect();
                    }
                }
            }
            results
        };
        for bodies in &mut self.bodies {
            *bodies = std::mem::take(bodies).into_iter().flat_map(expand).collect();
        }
    }
}

fn rename(bodies: &mut [Body], names: &[u32]) {
    for atom in bodies.iter_mut().flatten() {
        if let Atom::Nonterminal(id) = atom {
            *id = names[*id as usize];
        }
    }
}

/// Adds the bodies to the set if that is worth a unit rule, and returns the size of those that it lacked.
fn size_of_new<'a>(bodies: &'a [Body], covered: &mut HashSet<&'a Body>) -> usize {
    let size = bodies.iter().filter(|body| !covered.contains(body)).map(|body| body.len() + 1).sum();
    if size > 1 {
        covered.extend(bodies);
    }
    size
}
