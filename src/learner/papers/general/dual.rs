//! The dual learner's search for rules.
//!
//! In a body only a nonterminal's extent matters. A member can head a rule if some generator of it, not just the one
//! that it shows, takes every word of the body.

use std::collections::BTreeMap;
use std::rc::Rc;

use fixedbitset::FixedBitSet;
use hashbrown::HashMap;

use super::rules::Rules;
use super::{PaperRule, Task};
use crate::Result;
use crate::lattice::family::{Generator, Side, intersections};
use crate::lattice::inquiry::Inquiry;
use crate::lattice::product::{Choices, PerHole, Product};
use crate::lattice::table::{Table, everything, set_of};
use crate::lattice::words::WordId;

/// The members that some of these contexts generate.
struct Heads {
    contexts: FixedBitSet,
    members: FixedBitSet,
    /// Each member with such a generator, the most specific first.
    generators: Vec<(usize, Generator)>,
}

struct Search<'a, 'r, 'i> {
    k: usize,
    rules: &'a mut Rules<'r>,
    table: &'a mut Table,
    inquiry: &'a mut Inquiry<'i>,
    by_extent: HashMap<&'r FixedBitSet, usize>,
    /// The members by the first string of their extents. One word then refutes many bodies at once.
    by_first_string: Vec<(usize, Vec<usize>)>,
    heads: HashMap<FixedBitSet, Rc<Heads>>,
    head_bytes: usize,
}

pub(super) fn search(Task { patterns, k, rules, table, inquiry }: Task<'_, '_, '_>) -> Result<()> {
    let mut groups = BTreeMap::<usize, Vec<usize>>::new();
    for (index, member) in rules.members.iter().enumerate() {
        if let Some(&first) = member.strings.first() {
            groups.entry(first).or_default().push(index);
        }
    }
    let by_extent = rules.members.iter().map(|member| &member.extent).zip(0..).collect();
    let by_first_string = groups.into_iter().collect();
    let mut search =
        Search { k, rules, table, inquiry, by_extent, by_first_string, heads: HashMap::new(), head_bytes: 0 };
    for pattern in patterns {
        let mut bodies = search.likely_bodies(pattern)?;
        search.add_empty_bodies(pattern, &mut bodies)?;
        bodies.sort_by(|(a, _), (b, _)| a.cmp(b));
        bodies.into_iter().try_for_each(|(holes, heads)| search.test(pattern, &holes, heads))?;
    }
    Ok(())
}

/// The members in a body's holes, and the heads that are not yet ruled out.
type Bodies = Vec<(PerHole<usize>, Rc<Heads>)>;

impl Search<'_, '_, '_> {
    /// The bodies whose first word some context takes.
    fn likely_bodies(&mut self, pattern: &[WordId]) -> Result<Bodies> {
        let mut bodies = Vec::new();
        let mut contexts = everything(self.table.context_count());
        let mut groups = Choices::new(pattern[1..].iter().map(|_| 0..self.by_first_string.len()));
        while let Some(groups) = groups.advance() {
            let strings = groups.iter().map(|&group| self.by_first_string[group].0);
            let word = self.table.fill_holes(pattern, strings, self.inquiry)?;
            contexts.insert_range(..);
            self.table.narrow(word, &mut contexts, self.inquiry)?;
            if !contexts.is_clear() {
                let heads = self.heads_within(&contexts)?;
                let holes: PerHole<_> = groups.iter().map(|&group| &self.by_first_string[group].1[..]).collect();
                add_bodies(&holes, &heads, &mut bodies, self.inquiry)?;
            }
        }
        Ok(bodies)
    }

    /// A body with the empty extent in a hole has no word, so it is valid for every head. The most general ones
    /// suffice.
    fn add_empty_bodies(&mut self, pattern: &[WordId], bodies: &mut Bodies) -> Result<()> {
        let count = self.rules.members.len();
        let bottom = [count - 1];
        if self.rules.members[count - 1].strings.is_empty() {
            let heads = self.heads_within(&everything(self.table.context_count()))?;
            let greatest: Vec<usize> =
                (0..count).filter(|&member| self.rules.order.covers(member).is_empty()).collect();
            for hole in 1..pattern.len() {
                let holes: PerHole<_> =
                    (1..pattern.len()).map(|other| if other == hole { &bottom[..] } else { &greatest[..] }).collect();
                add_bodies(&holes, &heads, bodies, self.inquiry)?;
            }
        }
        Ok(())
    }

    fn test(&mut self, pattern: &[WordId], holes: &[usize], mut heads: Rc<Heads>) -> Result<()> {
        let members = self.rules.members;
        let mut candidate = self.rules.open(pattern, holes, &heads.members, self.table, self.inquiry)?;
        let product = Product::new(pattern, holes.iter().map(|&member| &members[member].strings[..]));
        while !heads.members.is_subset(&candidate.derivers)
            && let Some((head, generator)) =
                heads.generators.iter().find(|(head, _)| !candidate.derivers.contains(*head))
        {
            self.inquiry.spend(10 + heads.generators.len() / 8)?;
            let contexts = set_of(self.table.context_count(), generator.iter().copied());
            if let Some(word) = product.counterexample(&contexts, self.table, self.inquiry)? {
                let mut remaining = heads.contexts.clone();
                self.table.narrow(word, &mut remaining, self.inquiry)?;
                heads = self.heads_within(&remaining)?;
            } else {
                let body = holes.iter().map(|&member| members[member].generator.clone()).collect();
                self.rules.keep(
                    *head,
                    &mut candidate,
                    PaperRule { head: generator.clone(), pattern: pattern.into(), body },
                );
            }
        }
        self.rules.close(candidate, self.inquiry)
    }

    fn heads_within(&mut self, contexts: &FixedBitSet) -> Result<Rc<Heads>> {
        if let Some(heads) = self.heads.get(contexts) {
            return Ok(Rc::clone(heads));
        }
        let extents = intersections(self.table, Side::Contexts, contexts.ones(), self.k, self.inquiry)?;
        let mut generators: Vec<_> =
            extents.into_iter().map(|(extent, generator)| (self.by_extent[&extent], generator)).collect();
        generators.sort_unstable_by(|(a, _), (b, _)| b.cmp(a));
        let members = set_of(self.rules.members.len(), generators.iter().map(|&(member, _)| member));
        self.inquiry.spend(20 * generators.len())?;
        self.head_bytes += 256 + contexts.len() / 4 + members.len() / 8 + size_of_val(&generators[..]);
        self.inquiry.check_memory("set of candidate heads (in blocks of 32 bytes)", self.head_bytes)?;
        let heads = Rc::new(Heads { contexts: contexts.clone(), members, generators });
        self.heads.insert(contexts.clone(), Rc::clone(&heads));
        Ok(heads)
    }
}

/// Adds a body for each choice of one member for each hole.
fn add_bodies(holes: &[&[usize]], heads: &Rc<Heads>, bodies: &mut Bodies, inquiry: &Inquiry<'_>) -> Result<()> {
    let count = holes.iter().fold(1, |count: usize, members| count.saturating_mul(members.len()));
    inquiry.check_memory(super::BODIES, count.saturating_add(bodies.len()).saturating_mul(48 + 8 * holes.len()))?;
    let mut choices = Choices::new(holes.iter().map(|members| 0..members.len()));
    while let Some(choice) = choices.advance() {
        bodies.push((holes.iter().zip(choice).map(|(members, &i)| members[i]).collect(), Rc::clone(heads)));
    }
    Ok(())
}
