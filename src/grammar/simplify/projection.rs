//! Rewrites a grammar in terms of just one or two of its nonterminals.
//!
//! The papers' hypotheses have a nonterminal for each kind of fragment, such as `] , [`. Here each of those is covered
//! by a few forms over the terminals and the kept nonterminals. Forms stay short because any part that a kept
//! nonterminal derives is replaced by it, and each such replacement becomes a rule of the new grammar.
//!
//! The old grammar derives all the new rules, so no language grows. Once the covers are stable they satisfy every old
//! rule, so none has shrunk.

use std::collections::BTreeSet;

use hashbrown::HashMap;

use super::prover::Prover;
use super::{Body, Rules};
use crate::grammar::flat::Atom;

/// Past these, the covers are taken to grow without end.
const LONGEST_FORM: usize = 12;
const LARGEST_COVER: usize = 48;

pub(super) struct Projector<'a> {
    rules: &'a Rules,
    answers: HashMap<(u32, Body), bool>,
    kept: Vec<u32>,
    found: BTreeSet<(u32, Body)>,
}

impl<'a> Projector<'a> {
    pub(super) fn new(rules: &'a Rules) -> Self {
        Self { rules, answers: HashMap::new(), kept: Vec::new(), found: BTreeSet::new() }
    }

    /// A grammar of the start symbol and `other`, which may be the start symbol too.
    pub(super) fn project(&mut self, other: u32, prover: &mut Prover<'_>) -> Option<Rules> {
        let rules = self.rules;
        self.kept = if other == 0 { vec![0] } else { vec![0, other] };
        // Of two that derive a part, the smaller must replace it.
        if prover.derives(rules, 0, &[Atom::Nonterminal(other)]) {
            self.kept.reverse();
        }
        self.found.clear();
        let mut covers = vec![Vec::new(); rules.bodies.len()];
        self.kept.iter().for_each(|&id| covers[id as usize] = vec![vec![Atom::Nonterminal(id)]]);
        let mut is_stable = false;
        while !std::mem::replace(&mut is_stable, true) {
            for (head, body) in rules.heads().flat_map(|head| rules.of(head).iter().map(move |body| (head, body))) {
                for form in self.cover(body, &covers, prover)? {
                    if self.kept.contains(&head) {
                        self.derives(head, &form, prover).then_some(())?;
                    } else {
                        is_stable &= !self.add(&mut covers[head as usize], form, prover)?;
                    }
                }
            }
        }
        let mut projection = Rules { bodies: vec![Vec::new(); covers.len()], survivors: rules.survivors.clone() };
        for (head, body) in std::mem::take(&mut self.found) {
            projection.bodies[head as usize].push(body);
        }
        Some(projection)
    }

    fn cover(&mut self, body: &[Atom], covers: &[Vec<Body>], prover: &mut Prover<'_>) -> Option<Vec<Body>> {
        body.iter().try_fold(vec![Body::new()], |prefixes, &atom| {
            let terminal = [vec![atom]];
            let parts = atom.nonterminal().map_or(&terminal[..], |id| &covers[id as usize]);
            let mut cover = Vec::new();
            for form in prefixes.iter().flat_map(|prefix| parts.iter().map(move |part| [&prefix[..], part].concat())) {
                let form = self.reduce(form, prover);
                self.add(&mut cover, form, prover)?;
            }
            Some(cover)
        })
    }

    /// Replaces parts by kept nonterminals, the shortest part first.
    fn reduce(&mut self, mut form: Body, prover: &mut Prover<'_>) -> Body {
        loop {
            let count = form.len();
            let mut parts = (2..=count).flat_map(|length| (length..=count).map(move |end| end - length..end));
            let kept = self.kept.clone();
            let Some((part, id)) = parts.find_map(|part| {
                kept.iter().find(|&&id| self.derives(id, &form[part.clone()], prover)).map(|&id| (part, id))
            }) else {
                return form;
            };
            form.splice(part, [Atom::Nonterminal(id)]);
        }
    }

    /// Says whether the cover has grown, or gives `None` if it is time to give up.
    fn add(&mut self, cover: &mut Vec<Body>, form: Body, prover: &mut Prover<'_>) -> Option<bool> {
        if form.len() > LONGEST_FORM || cover.len() > LARGEST_COVER || !prover.spend(1 + cover.len() as u64) {
            return None;
        }
        let mut includes = |wide: &Body, narrow: &Body| {
            wide.len() == narrow.len()
                && wide.iter().zip(narrow).all(|(wide, &narrow)| {
                    *wide == narrow || wide.nonterminal().is_some_and(|id| self.derives(id, &[narrow], prover))
                })
        };
        if cover.iter().any(|other| includes(other, &form)) {
            return Some(false);
        }
        cover.retain(|other| !includes(&form, other));
        cover.push(form);
        Some(true)
    }

    /// Asks the old grammar, and makes a yes a rule of the new one.
    fn derives(&mut self, head: u32, form: &[Atom], prover: &mut Prover<'_>) -> bool {
        prover.spend(2);
        let rule = (head, form.to_vec());
        let known = self.answers.get(&rule).copied();
        let holds = known.unwrap_or_else(|| prover.derives(self.rules, head, form));
        if known.is_none() {
            self.answers.insert(rule.clone(), holds);
        }
        if holds {
            self.found.insert(rule);
        }
        holds
    }
}
