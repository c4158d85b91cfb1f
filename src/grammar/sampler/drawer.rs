//! Draws derivations, whatever the terminals stand for.

use std::ops::Range;

use fastrand::Rng;

use crate::grammar::NonterminalId;
use crate::grammar::flat::{Atom, Flat, LONGEST_WORD};
use crate::grammar::groups::Groups;

/// Empty and unit rules commit nothing, so a draw could go on for ever without this bound.
const EXPANSIONS_PER_SYMBOL: u64 = 64;

#[derive(Clone, Debug)]
pub(super) struct Drawer {
    pub(super) flat: Flat,
    usable: Groups<u32>,
    /// For each nonterminal, those of its usable rules that derive words without bound.
    going_on: Groups<u32>,
    /// For each nonterminal, where it stands in rules of nonterminals nearer to the start: the rule and the place.
    entrances: Groups<(u32, u32)>,
    pub(super) rng: Rng,
    /// The sentential form, as a linked list that begins at index 0.
    form: Vec<Link>,
    /// The links of nonterminals that may yet be expanded, with the nonterminal.
    open: Vec<(usize, u32)>,
    /// The length of the shortest word of the form.
    committed: u64,
    /// How many of the open nonterminals derive words without bound.
    endless: usize,
    /// The part of the last word that the rule derives which the draw had to use.
    pub(super) forced: Range<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Aim {
    AtMost,
    Reach,
}

#[derive(Clone, Copy, Debug)]
struct Link {
    /// `None` once it has been expanded.
    atom: Option<Atom>,
    next: Option<usize>,
}

impl Drawer {
    pub(super) fn new(flat: Flat, seed: u64) -> Self {
        let count = flat.shortest.len();
        let short = (0..flat.rules.len() as u32).filter(|&rule| flat.length(flat.body(rule)) <= LONGEST_WORD);
        let usable = Groups::new(count, short.map(|rule| (flat.head(rule), rule)));
        let mut depths = vec![None; count];
        depths[0] = Some(0);
        let (mut queue, mut entrances) = (std::collections::VecDeque::from([(0, 0)]), Vec::new());
        while let Some((head, depth)) = queue.pop_front() {
            for &rule in &usable[head] {
                for (place, atom) in (0..).zip(flat.body(rule)) {
                    let Some(id) = atom.nonterminal() else { continue };
                    let found = *depths[id as usize].get_or_insert_with(|| {
                        queue.push_back((id, depth + 1));
                        depth + 1
                    });
                    if found > depth {
                        entrances.push((id, (rule, place)));
                    }
                }
            }
        }
        let entrances = Groups::new(count, entrances);
        let going_on = going_on(&flat, &usable);
        let (form, open, committed, endless, forced) = Default::default();
        Self { flat, usable, going_on, entrances, rng: Rng::with_seed(seed), form, open, committed, endless, forced }
    }

    /// Keeps a uniform length with a chance that falls as its inverse. Unlike `exp`, this is the same on every machine.
    pub(super) fn random_length(&mut self, lengths: Range<u64>) -> u64 {
        loop {
            let length = self.rng.u64(lengths.clone());
            if self.rng.u64(..length) < lengths.start {
                return length;
            }
        }
    }

    pub(super) fn rule(&self, head: NonterminalId, body_index: usize) -> Option<u32> {
        let rules = &self.usable[head.0];
        let place = rules.binary_search_by_key(&body_index, |&rule| self.flat.rules[rule as usize].index as usize);
        Some(rules[place.ok()?])
    }

    pub(super) fn random_rule(&mut self, head: NonterminalId) -> Option<u32> {
        choose(&mut self.rng, &self.usable[head.0]).copied()
    }

    pub(super) fn draw(&mut self, length: u64, through: Option<u32>, aim: Aim) -> Option<Vec<u32>> {
        self.usable[0].first()?;
        let start = Atom::Nonterminal(0);
        self.form.clear();
        self.form.push(Link { atom: Some(start), next: None });
        self.open.clear();
        self.open.push((0, 0));
        self.endless = usize::from(!self.going_on[0].is_empty());
        self.committed = self.flat.length(&[start]);
        let (first, after) = through.map_or(Some((0, None)), |rule| self.force(rule))?;
        let length = length.min(LONGEST_WORD);
        for _ in 0..length * EXPANSIONS_PER_SYMBOL {
            if self.committed >= length || self.open.is_empty() {
                break;
            }
            let chosen = self.rng.u32(..self.open.len() as u32) as usize;
            let head = self.open[chosen].1;
            let must_go_on = aim == Aim::Reach && self.endless == 1 && !self.going_on[head].is_empty();
            let rule = *choose(&mut self.rng, if must_go_on { &self.going_on[head] } else { &self.usable[head] })?;
            self.expand(chosen, rule);
        }
        let mut word = Vec::with_capacity(self.committed as usize);
        let (mut start, mut end) = (0, None);
        for link in std::iter::successors(Some(0), |&link| self.form[link].next) {
            if link == first {
                start = word.len();
            } else if Some(link) == after {
                end = Some(word.len());
            }
            let Some(atom) = self.form[link].atom else { continue };
            self.flat.spell(atom, &mut word, |codes| {
                choose(&mut self.rng, codes).map_or(0, |&(first, last)| self.rng.u32(first..=last))
            });
        }
        self.forced = start..end.unwrap_or(word.len());
        Some(word)
    }

    /// Expands the start symbol along a random one of the shortest paths to the rule, and then by the rule.
    ///
    /// Gives the link of the rule's head, and the one after its body.
    fn force(&mut self, mut rule: u32) -> Option<(usize, Option<usize>)> {
        let mut path = vec![(rule, 0)];
        while self.flat.head(rule) != 0 {
            let entrance = *choose(&mut self.rng, &self.entrances[self.flat.head(rule)])?;
            path.push(entrance);
            rule = entrance.0;
        }
        let (mut target, mut links) = (0, (0, None));
        for &(rule, place) in path.iter().rev() {
            let chosen = self.open.iter().rposition(|&(link, _)| link == target)?;
            links = (target, self.form[target].next);
            target = self.form.len() + place as usize;
            self.expand(chosen, rule);
        }
        (self.committed <= LONGEST_WORD).then_some(links)
    }

    fn expand(&mut self, chosen: usize, rule: u32) {
        let (mut last, head) = self.open.swap_remove(chosen);
        let body = self.flat.body(rule);
        self.committed += self.flat.length(body) - self.flat.length(&[Atom::Nonterminal(head)]);
        self.endless += self.flat.callees(rule).filter(|&id| !self.going_on[id].is_empty()).count();
        self.endless -= usize::from(!self.going_on[head].is_empty());
        self.form[last].atom = None;
        for &atom in body {
            let link = self.form.len();
            let next = self.form[last].next.replace(link);
            self.form.push(Link { atom: Some(atom), next });
            self.open.extend(atom.nonterminal().map(|id| (link, id)));
            last = link;
        }
    }
}

/// The rules that lead to a cycle of nonterminals. A cycle that adds no symbol counts too, and only wastes a few steps.
fn going_on(flat: &Flat, usable: &Groups<u32>) -> Groups<u32> {
    let rules = || flat.nonterminals().flat_map(|head| usable[head].iter().copied());
    let users = Groups::new(
        flat.shortest.len(),
        rules().flat_map(|rule| flat.callees(rule).map(move |id| (id, flat.head(rule)))),
    );
    let mut open_callees = vec![0; flat.shortest.len()];
    rules().for_each(|rule| open_callees[flat.head(rule) as usize] += flat.callees(rule).count());
    let mut bounded: Vec<_> = flat.nonterminals().filter(|&id| open_callees[id as usize] == 0).collect();
    while let Some(id) = bounded.pop() {
        for &user in &users[id] {
            open_callees[user as usize] -= 1;
            bounded.extend((open_callees[user as usize] == 0).then_some(user));
        }
    }
    let goes_on = |&rule: &u32| flat.callees(rule).any(|id| open_callees[id as usize] > 0);
    Groups::new(flat.shortest.len(), rules().filter(goes_on).map(|rule| (flat.head(rule), rule)))
}

/// Draws the index as a `u32`, so that it does not depend on the width of `usize`.
fn choose<'a, V>(rng: &mut Rng, values: &'a [V]) -> Option<&'a V> {
    values.get(rng.u32(..values.len().max(1) as u32) as usize)
}
