//! The primal learner's search for rules.
//!
//! In a head only a nonterminal's intent matters. A member can stand in a body if some generator of it, not just the
//! one that it shows, gives only words that the head's contexts take.

use fixedbitset::FixedBitSet;
use hashbrown::HashMap;

use super::rules::Rules;
use super::{PaperRule, Task};
use crate::Result;
use crate::lattice::family::Generator;
use crate::lattice::inquiry::Inquiry;
use crate::lattice::product::{Choices, PerHole, Product};
use crate::lattice::table::{Table, set_of};
use crate::lattice::words::WordId;

/// Sets of strings in a pattern's holes, the members that they generate, and the heads that are not yet ruled out.
#[derive(Clone)]
struct LikelyBody {
    members: PerHole<usize>,
    generators: PerHole<Generator>,
    heads: FixedBitSet,
}

/// Rules out most heads for a word by asking one context of each.
struct Sieve {
    probes: FixedBitSet,
    /// The members whose first context is this one.
    by_probe: Vec<Vec<usize>>,
    member_count: usize,
}

struct Search<'a, 'r, 'i> {
    k: usize,
    rules: &'a mut Rules<'r>,
    table: &'a mut Table,
    inquiry: &'a mut Inquiry<'i>,
    sieve: Sieve,
    by_intent: HashMap<&'r FixedBitSet, usize>,
    /// The member that each string generates.
    by_string: Vec<usize>,
}

pub(super) fn search(Task { patterns, k, rules, table, inquiry }: Task<'_, '_, '_>) -> Result<()> {
    let mut by_probe = vec![Vec::new(); table.context_count()];
    for (index, member) in rules.members.iter().enumerate() {
        if let Some(first) = member.intent.minimum() {
            by_probe[first].push(index);
        }
    }
    let probes = set_of(by_probe.len(), (0..by_probe.len()).filter(|&context| !by_probe[context].is_empty()));
    let sieve = Sieve { probes, by_probe, member_count: rules.members.len() };
    let by_intent: HashMap<_, _> = rules.members.iter().map(|member| &member.intent).zip(0..).collect();
    let by_string = (0..table.string_count()).map(|string| by_intent[&table.intent([string])]).collect();
    let mut search = Search { k, rules, table, inquiry, sieve, by_intent, by_string };
    for pattern in patterns {
        let mut bodies = search.likely_bodies(pattern)?;
        bodies.extend(search.top_body(pattern));
        bodies.sort_by(|a, b| a.members.cmp(&b.members));
        bodies.iter().try_for_each(|body| search.test(pattern, body))?;
    }
    Ok(())
}

impl Sieve {
    /// The members with a context whose probe takes the word, if there are any.
    fn heads(&self, word: WordId, table: &mut Table, inquiry: &mut Inquiry<'_>) -> Result<Option<FixedBitSet>> {
        if table.all_reject(word, &self.probes) {
            return Ok(None);
        }
        let mut probes = self.probes.clone();
        table.narrow(word, &mut probes, inquiry)?;
        let heads = probes.ones().flat_map(|probe| &self.by_probe[probe]).copied();
        inquiry.spend(10 + self.member_count / 16)?;
        Ok((!probes.is_clear()).then(|| set_of(self.member_count, heads)))
    }
}

impl Search<'_, '_, '_> {
    /// The bodies that pass the sieve for some head. They start from one string in each hole and grow while they pass.
    fn likely_bodies(&mut self, pattern: &[WordId]) -> Result<Vec<LikelyBody>> {
        let mut open = Vec::new();
        let mut choices = Choices::new(pattern[1..].iter().map(|_| 0..self.by_string.len()));
        while let Some(strings) = choices.advance() {
            let word = self.table.fill_holes(pattern, strings.iter().copied(), self.inquiry)?;
            if let Some(heads) = self.sieve.heads(word, self.table, self.inquiry)? {
                let members = strings.iter().map(|&string| self.by_string[string]).collect();
                let generators = strings.iter().map(|&string| Generator::from_slice(&[string])).collect();
                self.push(LikelyBody { members, generators, heads }, &mut open)?;
            }
        }
        let mut next = 0;
        while self.k > 1
            && let Some(body) = open.get(next).cloned()
        {
            // The holes are widened from left to right, each by later strings, so that no body comes twice.
            let first_hole = body.generators.iter().rposition(|strings| strings.len() > 1).unwrap_or(0);
            for (hole, strings) in body.generators.iter().enumerate().skip(first_hole) {
                if strings.len() == self.k {
                    continue;
                }
                for string in strings[strings.len() - 1] + 1..self.by_string.len() {
                    if let Some(wider) = self.widen(pattern, &body, hole, string)? {
                        self.push(wider, &mut open)?;
                    }
                }
            }
            next += 1;
        }
        Ok(open)
    }

    fn push(&self, body: LikelyBody, bodies: &mut Vec<LikelyBody>) -> Result<()> {
        let bytes = 192 + 32 * body.members.len() + body.heads.len() / 8;
        self.inquiry.check_memory(super::BODIES, (bodies.len() + 1) * bytes)?;
        bodies.push(body);
        Ok(())
    }

    /// The body with one more string in a hole, if that gives another member and leaves a head.
    fn widen(
        &mut self,
        pattern: &[WordId],
        body: &LikelyBody,
        hole: usize,
        string: usize,
    ) -> Result<Option<LikelyBody>> {
        let member = &self.rules.members[body.members[hole]];
        self.inquiry.spend(5)?;
        if member.extent.contains(string) {
            return Ok(None);
        }
        let new = [string];
        let holes = body.generators.iter().enumerate().map(|(i, strings)| if i == hole { &new[..] } else { strings });
        let mut heads = body.heads.clone();
        let refutation = Product::new(pattern, holes).find(self.table, self.inquiry, |table, word, inquiry| {
            heads.intersect_with(&self.sieve.heads(word, table, inquiry)?.unwrap_or_default());
            Ok(heads.is_clear())
        })?;
        Ok(refutation.is_none().then(|| {
            let mut wider = LikelyBody { members: body.members.clone(), generators: body.generators.clone(), heads };
            wider.generators[hole].push(string);
            wider.members[hole] = self.by_intent[&self.table.intent(wider.generators[hole].iter().copied())];
            wider
        }))
    }

    /// Every body is valid for a head without contexts. The most general one suffices.
    fn top_body(&self, pattern: &[WordId]) -> Option<LikelyBody> {
        let top = self.rules.members.first().filter(|top| top.intent.is_clear())?;
        let (members, generators) = pattern[1..].iter().map(|_| (0, top.generator.clone())).unzip();
        Some(LikelyBody { members, generators, heads: set_of(self.rules.members.len(), [0]) })
    }

    fn test(&mut self, pattern: &[WordId], body: &LikelyBody) -> Result<()> {
        let members = self.rules.members;
        let mut candidate = self.rules.open(pattern, &body.members, &body.heads, self.table, self.inquiry)?;
        let product = Product::new(pattern, body.generators.iter().map(Generator::as_slice));
        for head in body.heads.ones().rev() {
            if !candidate.derivers.contains(head)
                && product.counterexample(&members[head].intent, self.table, self.inquiry)?.is_none()
            {
                let (pattern, body) = (pattern.into(), body.generators.clone());
                self.rules.keep(
                    head,
                    &mut candidate,
                    PaperRule { head: members[head].generator.clone(), pattern, body },
                );
            }
        }
        self.rules.close(candidate, self.inquiry)
    }
}
