//! Draws derivations, whatever the terminals stand for.

use std::ops::Range;

use fastrand::Rng;

use super::growth::going_on;
use crate::grammar::NonterminalId;
use crate::grammar::alphabet::Codes;
use crate::grammar::flat::{Atom, Flat, LONGEST_WORD};
use crate::grammar::groups::Groups;
use crate::lexer::choose;

/// Empty and unit rules commit nothing, so a draw could go on for ever without this bound.
const EXPANSIONS_PER_SYMBOL: u64 = 64;

#[derive(Clone, Debug)]
pub(super) struct Drawer {
    pub(super) flat: Flat,
    pub(super) usable: Groups<u32>,
    /// For each nonterminal, those of its usable rules by which a word grows without bound.
    going_on: Groups<u32>,
    /// For each nonterminal, the rules that derive a shortest word.
    ending: Groups<u32>,
    /// For each nonterminal, where it stands in rules of nonterminals nearer to the start.
    entrances: Groups<Slot>,
    pub(super) rng: Rng,
    /// The sentential form, as a linked list that begins at index 0.
    form: Vec<Link>,
    /// The links of nonterminals that may yet be expanded, with the nonterminal and where it stands.
    open: Vec<(usize, u32, Option<Slot>)>,
    /// The length of the shortest word of the form.
    committed: u64,
    /// How many of the open nonterminals derive words without bound.
    endless: usize,
    /// The part of the last word that the rule derives which the draw had to use.
    pub(super) forced: Range<usize>,
}

/// A rule, and a place in its body.
pub(super) type Slot = (u32, u32);

/// A rule that a draw must use, and perhaps where.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Usage {
    pub(super) rule: u32,
    pub(super) slot: Option<Slot>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Aim {
    AtMost,
    Reach,
    /// To reach the length, and then to let the guide choose among the shortest words too.
    Vary,
}

/// Makes the choices of a draw. By default each is uniform.
pub(super) trait Guide {
    /// Which of so many open nonterminals is expanded. The last is the newest.
    fn open(&mut self, rng: &mut Rng, count: usize) -> usize {
        rng.u32(..count as u32) as usize
    }

    /// One of these rules of a nonterminal.
    fn rule(&mut self, rng: &mut Rng, _slot: Option<Slot>, rules: &[u32]) -> Option<u32> {
        choose(rng, rules).copied()
    }

    /// A member of a class.
    fn code(&mut self, rng: &mut Rng, codes: &Codes) -> u32 {
        choose(rng, codes).map_or(0, |&(first, last)| rng.u32(first..=last))
    }

    /// Whether it has no more choices to make, so that what is open gets its shortest words.
    fn is_spent(&self) -> bool {
        false
    }

    /// Hears of each expansion.
    fn note(&mut self, _usage: Usage) {}
}

pub(super) struct Uniform;

impl Guide for Uniform {}

#[derive(Clone, Copy, Debug)]
struct Link {
    /// `None` once it has been expanded.
    atom: Option<Atom>,
    next: Option<usize>,
}

impl Drawer {
    pub(super) fn new(flat: Flat, is_text: bool, seed: u64) -> Self {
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
        let going_on = going_on(&flat, &usable, is_text);
        let rules = flat.nonterminals().flat_map(|head| usable[head].iter().map(move |&rule| (head, rule)));
        let ends = |&(head, rule): &(u32, u32)| flat.length(flat.body(rule)) == flat.length(&[Atom::Nonterminal(head)]);
        let (ending, rng) = (Groups::new(count, rules.filter(ends)), Rng::with_seed(seed));
        let (form, open, committed, endless, forced) = Default::default();
        Self { flat, usable, going_on, ending, entrances, rng, form, open, committed, endless, forced }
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
        self.draw_guided(length, through.map(|rule| Usage { rule, slot: None }), aim, &mut Uniform)
    }

    pub(super) fn draw_guided(
        &mut self,
        length: u64,
        through: Option<Usage>,
        aim: Aim,
        guide: &mut impl Guide,
    ) -> Option<Vec<u32>> {
        self.draw_from(0, length, through, aim, guide)
    }

    /// A phrase of a nonterminal. Only from the start symbol can it be drawn through a rule.
    pub(super) fn draw_from(
        &mut self,
        root: u32,
        length: u64,
        through: Option<Usage>,
        aim: Aim,
        guide: &mut impl Guide,
    ) -> Option<Vec<u32>> {
        self.usable[root].first()?;
        let start = Atom::Nonterminal(root);
        self.form.clear();
        self.form.push(Link { atom: Some(start), next: None });
        self.open.clear();
        self.open.push((0, root, None));
        self.endless = usize::from(!self.going_on[root].is_empty());
        self.committed = self.flat.length(&[start]);
        let (first, after) = through.map_or(Some((0, None)), |usage| self.force(usage, guide))?;
        let length = length.min(LONGEST_WORD);
        for _ in 0..length * EXPANSIONS_PER_SYMBOL {
            if self.committed >= length || self.open.is_empty() || guide.is_spent() {
                break;
            }
            let chosen = guide.open(&mut self.rng, self.open.len());
            let (_, head, slot) = self.open[chosen];
            let must_go_on = aim != Aim::AtMost && self.endless == 1 && !self.going_on[head].is_empty();
            let rules = if must_go_on { &self.going_on[head] } else { &self.usable[head] };
            let rule = guide.rule(&mut self.rng, slot, rules)?;
            self.expand(chosen, rule, guide);
        }
        for _ in 0..if aim == Aim::Vary { (self.committed + 1).saturating_mul(EXPANSIONS_PER_SYMBOL) } else { 0 } {
            let Some(&(_, head, slot)) = self.open.last() else { break };
            let rule = guide.rule(&mut self.rng, slot, &self.ending[head])?;
            self.expand(self.open.len() - 1, rule, guide);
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
            self.flat.spell(atom, &mut word, |codes| guide.code(&mut self.rng, codes));
        }
        self.forced = start..end.unwrap_or(word.len());
        Some(word)
    }

    /// Expands the start symbol along a random one of the shortest paths to the rule, and then by the rule.
    ///
    /// Gives the link of the rule's head, and the one after its body.
    fn force(&mut self, usage: Usage, guide: &mut impl Guide) -> Option<(usize, Option<usize>)> {
        let mut path = Vec::from_iter([(usage.rule, 0)].into_iter().chain(usage.slot));
        let mut rule = usage.slot.map_or(usage.rule, |(outer, _)| outer);
        while self.flat.head(rule) != 0 {
            let entrance = *choose(&mut self.rng, &self.entrances[self.flat.head(rule)])?;
            path.push(entrance);
            rule = entrance.0;
        }
        let (mut target, mut links) = (0, (0, None));
        for &(rule, place) in path.iter().rev() {
            let chosen = self.open.iter().rposition(|&(link, ..)| link == target)?;
            links = (target, self.form[target].next);
            target = self.form.len() + place as usize;
            self.expand(chosen, rule, guide);
        }
        (self.committed <= LONGEST_WORD).then_some(links)
    }

    fn expand(&mut self, chosen: usize, rule: u32, guide: &mut impl Guide) {
        let (mut last, head, slot) = self.open.swap_remove(chosen);
        guide.note(Usage { rule, slot });
        let body = self.flat.body(rule);
        self.committed += self.flat.length(body) - self.flat.length(&[Atom::Nonterminal(head)]);
        self.endless += self.flat.callees(rule).filter(|&id| !self.going_on[id].is_empty()).count();
        self.endless -= usize::from(!self.going_on[head].is_empty());
        self.form[last].atom = None;
        for (place, &atom) in (0..).zip(body) {
            let link = self.form.len();
            let next = self.form[last].next.replace(link);
            self.form.push(Link { atom: Some(atom), next });
            self.open.extend(atom.nonterminal().map(|id| (link, id, Some((rule, place)))));
            last = link;
        }
    }
}
