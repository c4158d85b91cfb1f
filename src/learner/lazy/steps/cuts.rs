//! The ways to make a word shorter, each with the clues to whether the result is still in the language.

use std::ops::Range;

use fastrand::Rng;
use hashbrown::{HashMap, HashSet};

use crate::grammar::Context;
use crate::learner::lazy::knowledge::{Clue, Clues, Seam};
use crate::learner::lazy::working::{Chart, Model, Nt, Reading, Sym, literal};
use crate::learner::lazy::{Engine, Token};
use crate::symbol::Interner;

/// Up to this length a word is cut everywhere. A longer one is cut near the focus and at a sample of other places.
pub const SHORT: usize = 40;

#[derive(Clone, Copy)]
enum Edit {
    /// The span gives way to one of the fillers.
    Fill(usize),
    /// The span moves to the shortest context of a nonterminal.
    Lift(Nt),
}

pub struct Cut {
    span: Range<usize>,
    edit: Edit,
    /// The length of the result.
    pub length: usize,
    pub clues: Clues,
}

/// A word that the grammar does not derive, and what is needed to cut it.
pub struct Cuts<'a> {
    model: &'a Model,
    word: &'a [Token],
    reading: Reading,
    /// The part of the word that is cut everywhere.
    window: Range<usize>,
    focus: usize,
    /// The empty word, the nonterminals' shortest words, and the window's tokens.
    fillers: Interner<Vec<Token>>,
    /// By filler, the nonterminals whose shortest word it is.
    owners: Vec<Vec<Nt>>,
    /// By nonterminal, its shortest word and context.
    shortest: Vec<(usize, Context<Token>)>,
    /// The spans that an owner of a filler derives.
    collapses: HashSet<(Range<usize>, usize)>,
    /// The running sum of the tokens' [weights](crate::learner::lazy::knowledge::Counts::weight).
    weights: Vec<u64>,
}

impl<'a> Cuts<'a> {
    /// `wander` moves the focus from where the word leaves the grammar to a random place after it.
    pub fn new(engine: &Engine, model: &'a Model, word: &'a [Token], wander: Option<&mut Rng>) -> Self {
        let reading = model.read(word);
        let focus = wander.map_or(reading.viable, |rng| rng.usize(reading.viable..=word.len()));
        let window = match word.len() {
            0..=SHORT => 0..word.len(),
            length => focus.saturating_sub(SHORT / 2)..length.min(focus + SHORT),
        };
        let mut fillers = Interner::default();
        fillers.intern(&Vec::new());
        let shortest_of = |nt| if model.is_useful(nt) { model.shortest(&[Sym::Nt(nt)]) } else { Vec::new() };
        let shortest: Vec<_> = model
            .rules
            .nonterminals()
            .map(|nt| (fillers.intern(&shortest_of(nt)) as usize, model.context(nt)))
            .collect();
        for &token in &word[window.clone()] {
            fillers.intern(&vec![token]);
        }
        let mut owners = vec![Vec::new(); fillers.values().len()];
        model
            .rules
            .nonterminals()
            .filter(|&nt| model.is_useful(nt))
            .for_each(|nt| owners[shortest[nt.index()].0].push(nt));
        let collapse =
            |(start, end, nt): (usize, usize, Nt)| (window.start + start..window.start + end, shortest[nt.index()].0);
        let collapses = Chart::new(model, &literal(&word[window.clone()])).spans().map(collapse).collect();
        let mut weights = vec![0];
        word.iter().for_each(|&token| weights.push(weights[weights.len() - 1] + engine.counts.weight(&[token])));
        Self { model, word, reading, window, focus, fillers, owners, shortest, collapses, weights }
    }

    /// The cuts that keep brackets whole, and join only tokens that the examples suggest can meet.
    pub fn all(&self, engine: &Engine, rng: &mut Rng) -> Vec<Cut> {
        let groups = engine.brackets.groups(self.word.iter().copied().map(Some));
        let gaps = gaps(&groups, self.window.clone(), self.focus, rng);
        let mut cuts = Vec::new();
        for (index, &start) in gaps.iter().enumerate() {
            let follows = |&filler: &usize| {
                filler == 0 || self.meets(engine, self.word[..start].last(), self.filler(filler).first())
            };
            let fillers: Vec<_> = (0..self.owners.len()).filter(follows).collect();
            let is_host = |&nt: &Nt| {
                let may_start = start > self.reading.viable || self.reading.expects(start, nt);
                (nt == self.model.start() || may_start && self.model.is_useful(nt))
                    && self.meets(engine, self.shortest[nt.index()].1.left.last(), self.word.get(start))
            };
            let hosts: Vec<_> = self.model.rules.nonterminals().filter(is_host).collect();
            for &end in gaps[index + 1..].iter().filter(|&&end| groups[end] == groups[start]) {
                cuts.extend(fillers.iter().filter_map(|&filler| self.fill(engine, start..end, filler)));
                // Only what holds the failure, or comes after it, can be new.
                if end > self.reading.viable || end == self.word.len() {
                    cuts.extend(hosts.iter().filter_map(|&nt| self.lift(engine, start..end, nt)));
                }
            }
        }
        cuts
    }

    fn filler(&self, index: usize) -> &[Token] {
        &self.fillers.values()[index]
    }

    fn meets(&self, engine: &Engine, left: Option<&Token>, right: Option<&Token>) -> bool {
        if self.word.len() <= SHORT { engine.habits.may_meet(left, right) } else { engine.habits.met(left, right) }
    }

    /// Whether the filler, in the place of the span, can meet what follows.
    fn joins(&self, engine: &Engine, span: &Range<usize>, filler: &[Token]) -> bool {
        self.meets(engine, filler.last().or(self.word[..span.start].last()), self.word.get(span.end))
    }

    fn fill(&self, engine: &Engine, span: Range<usize>, index: usize) -> Option<Cut> {
        let (old, filler) = (&self.word[span.clone()], self.filler(index));
        let is_simpler = match (filler, old) {
            (&[common], &[token]) => self.word.len() <= SHORT && engine.habits.rank(common) < engine.habits.rank(token),
            _ => filler.len() < old.len(),
        };
        if !is_simpler || !self.joins(engine, &span, filler) {
            return None;
        }
        let in_place = self.owners[index].iter().any(|&nt| self.reading.expects(span.start, nt));
        let kind = match filler {
            _ if self.collapses.contains(&(span.clone(), index)) => Clue::Collapsed,
            [] => Clue::Deleted,
            [_] if old.len() == 1 => Clue::Swapped,
            _ if in_place || span.start > self.reading.viable && !self.owners[index].is_empty() => Clue::Replaced,
            [token] if old.len() <= SHORT && old.contains(token) => Clue::Replaced,
            _ => return None,
        };
        let weight = self.weights[self.word.len()] - self.weights[span.end]
            + self.weights[span.start]
            + engine.counts.weight(filler);
        let seam = engine.neighbours.seam(&self.word[..span.start], filler, &self.word[span.end..]);
        let clues = clues(engine, kind, in_place || kind == Clue::Deleted, weight, &seam);
        Some(Cut { length: self.word.len() - old.len() + filler.len(), span, edit: Edit::Fill(index), clues })
    }

    fn lift(&self, engine: &Engine, span: Range<usize>, nt: Nt) -> Option<Cut> {
        let (lifted, (filler, Context { left, right })) = (&self.word[span.clone()], &self.shortest[nt.index()]);
        let length = left.len() + lifted.len() + right.len();
        if length >= self.word.len() || !self.meets(engine, lifted.last(), right.first()) {
            return None;
        }
        let in_place = self.reading.expects(span.start, nt) && self.joins(engine, &span, self.filler(*filler));
        let weight = engine.counts.weight(left) + self.weights[span.end] - self.weights[span.start]
            + engine.counts.weight(right);
        let seam = match lifted.len() {
            0..3 => engine.neighbours.seam(left, lifted, right),
            _ => engine.neighbours.seam(left, &[], lifted).worse(engine.neighbours.seam(lifted, &[], right)),
        };
        Some(Cut { span, edit: Edit::Lift(nt), length, clues: clues(engine, Clue::Lifted, in_place, weight, &seam) })
    }

    pub fn apply(&self, cut: &Cut) -> Vec<Token> {
        match cut.edit {
            Edit::Fill(filler) => {
                [&self.word[..cut.span.start], self.filler(filler), &self.word[cut.span.end..]].concat()
            }
            Edit::Lift(nt) => self.shortest[nt.index()].1.wrap(&self.word[cut.span.clone()]),
        }
    }

    /// Whether a result that leaves the grammar at `failure` does so for a reason that the word had too. A short word
    /// must keep its first reason, and a long one may come to a later one.
    pub fn is_faithful(&self, cut: &Cut, failure: usize) -> bool {
        let (Range { start, end }, old) = (cut.span.clone(), self.reading.viable);
        let may_move_on = self.word.len() > SHORT || old == 0;
        match cut.edit {
            Edit::Fill(_) if old < start => true,
            Edit::Fill(filler) => {
                let after = start + self.filler(filler).len();
                let is_same = old >= end && failure == old - end + after;
                is_same || may_move_on && failure > old.saturating_sub(end) + after
            }
            Edit::Lift(nt) => {
                let left = self.shortest[nt.index()].1.left.len();
                let is_same = start <= old && failure + start == old + left;
                is_same || may_move_on && start > old && left < failure && failure < left + end - start
            }
        }
    }
}

fn clues(engine: &Engine, kind: Clue, in_place: bool, weight: u64, seam: &Seam) -> Clues {
    let mut clues = Clues::default();
    clues.add(kind);
    clues.add_if(!in_place, Clue::OutOfPlace);
    clues.add_if(!engine.counts.obeyed(weight), Clue::Miscounted);
    clues.add_seam(seam, Clue::UnseenLength);
    clues
}

/// The gaps to cut at: all in the window, and a few runs in the bracket groups around the focus. A long group
/// that begins in the window is among those, or it would shrink by only a window at a time.
fn gaps(groups: &[u64], window: Range<usize>, focus: usize, rng: &mut Rng) -> Vec<usize> {
    const RUN: usize = 4;
    const MOST_GROUPS: usize = 16;
    const LONG_GROUP: usize = 8 * SHORT;
    let mut gaps: Vec<usize> = (window.start..=window.end).collect();
    if gaps.len() == groups.len() {
        return gaps;
    }
    let mut members: HashMap<u64, Vec<usize>> = HashMap::new();
    groups.iter().enumerate().for_each(|(gap, &group)| members.entry(group).or_default().push(gap));
    let is_around = |first: usize, last: usize| {
        (first..=last).contains(&focus) || window.contains(&first) && last - first > LONG_GROUP
    };
    let mut around: Vec<_> = members.values().filter(|gaps| is_around(gaps[0], gaps[gaps.len() - 1])).collect();
    around.sort();
    for group in around.iter().step_by(around.len().div_ceil(MOST_GROUPS).max(1)) {
        let middle = group.partition_point(|&gap| gap < focus);
        let mut centres = vec![0, middle, group.len()];
        let mut distance = group.len() / 2;
        while distance > RUN {
            centres.push(middle + rng.usize(distance..2 * distance));
            centres.extend(middle.checked_sub(rng.usize(distance..2 * distance)));
            distance /= 3;
        }
        for centre in centres.into_iter().filter(|&centre| centre <= group.len()) {
            gaps.extend(&group[centre.saturating_sub(RUN)..group.len().min(centre + RUN)]);
        }
    }
    gaps.sort_unstable();
    gaps.dedup();
    gaps
}
