//! The rules found so far, and what they derive.
//!
//! A rule whose body its head derives already adds nothing to the language, so it needs no test and no query. Most
//! valid rules are of that kind. Missing a derivation costs queries but never changes the language.

use fixedbitset::FixedBitSet;
use hashbrown::HashMap;

use super::PaperRule;
use super::patterns::{Pattern, UNIT};
use crate::Result;
use crate::lattice::family::{Generator, Member, Order, PerMember};
use crate::lattice::inquiry::Inquiry;
use crate::lattice::table::Table;
use crate::lattice::words::WordId;
use crate::learner::papers::hypothesis::{Body, Part};

pub(super) struct Rules<'a> {
    pub(super) members: &'a [Member],
    pub(super) order: &'a Order,
    kept: Vec<(usize, Body)>,
    /// The paper's rule behind each kept one.
    sources: Vec<PaperRule>,
    /// The most specific members known to derive each body that has been looked at.
    derivers: HashMap<Body, PerMember>,
    bytes: usize,
}

/// A body whose heads are being looked for.
pub(super) struct Candidate {
    body: Body,
    /// The members that derive the body.
    pub(super) derivers: FixedBitSet,
}

impl<'a> Rules<'a> {
    pub(super) fn new(members: &'a [Member], order: &'a Order) -> Self {
        Self { members, order, kept: Vec::new(), sources: Vec::new(), derivers: HashMap::new(), bytes: 0 }
    }

    pub(super) fn kept(&self) -> &[(usize, Body)] {
        &self.kept
    }

    /// Starts on the body with these members in the pattern's holes, and looks for derivations from the `wanted` heads.
    ///
    /// It builds on the bodies that were closed before: those of smaller patterns, and the more general ones.
    pub(super) fn open(
        &self,
        pattern: &[WordId],
        holes: &[usize],
        wanted: &FixedBitSet,
        table: &Table,
        inquiry: &mut Inquiry<'_>,
    ) -> Result<Candidate> {
        let mut body = Body::new();
        for (index, &piece) in pattern.iter().enumerate() {
            body.extend(table.letters(piece).iter().copied().map(Part::Letter));
            body.extend(holes.get(index).copied().map(Part::member));
        }
        let mut derivers = FixedBitSet::with_capacity(self.members.len());
        let mut look_ups = 1;
        let mut reduced = Vec::with_capacity(body.len());
        'search: for length in 1..=body.len() {
            for start in 0..=body.len() - length {
                look_ups += 1;
                let heads = match body[start..start + length] {
                    [Part::Member(member)] => self.order.covers(member as usize),
                    ref span => self.derivers_of(span),
                };
                for &head in heads {
                    look_ups += 1;
                    reduced.clear();
                    reduced.extend(body[..start].iter().chain(&[Part::member(head)]).chain(&body[start + length..]));
                    match reduced[..] {
                        [_] => derivers.union_with(self.order.above(head)),
                        _ => self.derivers_of(&reduced).iter().for_each(|&h| derivers.union_with(self.order.above(h))),
                    }
                }
                if !heads.is_empty() && wanted.is_subset(&derivers) {
                    break 'search;
                }
            }
        }
        inquiry.spend(20 + look_ups * (3 + body.len() / 4))?;
        Ok(Candidate { body, derivers })
    }

    /// Keeps a rule that has passed its test, in which `source` has a generator of `head` and of each member of the
    /// body.
    pub(super) fn keep(&mut self, head: usize, candidate: &mut Candidate, source: PaperRule) {
        candidate.derivers.union_with(self.order.above(head));
        self.bytes += 256 + size_of_val(&candidate.body[..]);
        self.kept.push((head, candidate.body.clone()));
        self.sources.push(source);
    }

    /// Notes what derives the body, for the sake of larger ones.
    pub(super) fn close(&mut self, Candidate { body, derivers }: Candidate, inquiry: &Inquiry<'_>) -> Result<()> {
        if !derivers.is_clear() {
            let heads = self.order.most_specific(&derivers);
            let bytes = 128 + size_of_val(&body[..]) + size_of_val(&heads[..]);
            if self.derivers.insert(body, heads).is_none() {
                self.bytes += bytes;
            }
        }
        inquiry.check_memory("set of valid rules (in blocks of 32 bytes)", self.bytes)
    }

    /// The paper's rules that it takes to follow each derivation among the `used` members, from and to their
    /// generators.
    pub(super) fn support(self, used: &FixedBitSet) -> Vec<PaperRule> {
        let generator = |member: usize| &self.members[member].generator;
        let unit = |upper: &Generator, lower: &Generator| {
            let body = [lower.clone()].into_iter().collect();
            (upper != lower).then(|| PaperRule { head: upper.clone(), pattern: Pattern::from_slice(&UNIT), body })
        };
        let edges = self.order.edges().filter(|&(upper, lower)| used.contains(upper) && used.contains(lower));
        let mut support: Vec<_> = edges.filter_map(|(upper, lower)| unit(generator(upper), generator(lower))).collect();
        for ((head, body), source) in self.kept.iter().zip(self.sources) {
            let holes = body.iter().filter_map(|part| match *part {
                Part::Member(member) => Some(member as usize),
                Part::Letter(_) => None,
            });
            if used.contains(*head) && holes.clone().all(|member| used.contains(member)) {
                support.extend(unit(generator(*head), &source.head));
                support.extend(source.body.iter().zip(holes).filter_map(|(own, member)| unit(own, generator(member))));
                support.push(source);
            }
        }
        support.sort_unstable();
        support.dedup();
        support
    }

    fn derivers_of(&self, body: &[Part]) -> &[usize] {
        self.derivers.get(body).map_or(&[], |heads| heads)
    }
}
