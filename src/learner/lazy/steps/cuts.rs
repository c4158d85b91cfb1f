//! The ways to make a word shorter, each with the clues to whether the result is still in the language.

use std::ops::Range;

use fastrand::Rng;
use hashbrown::HashMap;

use crate::grammar::Context;
use crate::learner::lazy::knowledge::{Clue, Clues};
use crate::learner::lazy::working::{Chart, Model, Nt, Sym, literal};
use crate::learner::lazy::{Engine, Token};

/// Up to this length a word is cut everywhere. A longer one is cut near the focus and at a sample of other places.
pub const SHORT: usize = 40;
/// Up to this length, cuts that look hopeless are on offer too.
const TINY: usize = 12;

#[derive(Clone, Copy)]
enum Edit {
    /// The span gives way to one of the fillers.
    Fill(usize),
    /// The span moves to the context of a nonterminal.
    Lift(Nt),
}

#[derive(Clone)]
pub struct Cut {
    span: Range<usize>,
    edit: Edit,
    /// The length of the result.
    pub length: usize,
    pub clues: Clues,
}

pub struct Cuts<'a> {
    word: &'a [Token],
    /// Where the word leaves the grammar.
    failure: usize,
    fillers: Vec<Vec<Token>>,
    contexts: Vec<Context<Token>>,
    pub all: Vec<Cut>,
}

impl<'a> Cuts<'a> {
    /// `wander` moves the focus from where the word leaves the grammar to a random place after it.
    pub fn new(engine: &Engine, model: &Model, word: &'a [Token], wander: bool, rng: &mut Rng) -> Self {
        let reading = model.read(word);
        let failure = reading.viable;
        let useful: Vec<Nt> =
            model.rules.nonterminals().filter(|&nt| model.is_useful(nt) || nt == model.start()).collect();
        let mut cuts = Self {
            word,
            failure,
            fillers: vec![Vec::new()],
            contexts: model.rules.nonterminals().map(|nt| model.context(nt)).collect(),
            all: Vec::new(),
        };
        // Which nonterminals each filler is the shortest word of.
        let mut owners: Vec<Vec<Nt>> = vec![Vec::new()];
        let mut filler_of = vec![0; model.nonterminal_count()];
        for &nt in useful.iter().filter(|&&nt| model.is_useful(nt)) {
            let shortest = model.shortest(&[Sym::Nt(nt)]);
            filler_of[nt.index()] = cuts.filler(shortest);
            owners.resize(cuts.fillers.len(), Vec::new());
            owners[filler_of[nt.index()]].push(nt);
        }
        let focus = if wander { rng.usize(failure..=word.len()) } else { failure };
        let window = match word.len() {
            0..=SHORT => 0..word.len(),
            length => focus.saturating_sub(SHORT / 2)..length.min(focus + SHORT),
        };
        for &token in &word[window.clone()] {
            cuts.filler(vec![token]);
        }
        owners.resize(cuts.fillers.len(), Vec::new());

        let mut collapses: HashMap<(usize, usize), Vec<usize>> = HashMap::new();
        let form = literal(&word[window.clone()]);
        for (start, end, nt) in Chart::new(model, &form).spans() {
            collapses.entry((window.start + start, window.start + end)).or_default().push(filler_of[nt.index()]);
        }
        let groups = engine.brackets.groups(word.iter().copied().map(Some));
        let mut weights = vec![0];
        word.iter().for_each(|&token| weights.push(weights[weights.len() - 1] + engine.counts.weight(&[token])));
        let (neighbours, counts, habits, tiny) = (&engine.neighbours, &engine.counts, &engine.habits, false);
        let smooth = word.len() <= crate::learner::lazy::knob("SMOOTH", 40.0) as usize;
        let met = |left: Option<&Token>, right: Option<&Token>| {
            if smooth { habits.may_meet(left, right) } else { habits.met(left, right) }
        };
        let before = |gap: usize| gap.checked_sub(1).map(|at| &word[at]);

        let gaps = gaps(&groups, window, focus, rng);
        for (index, &start) in gaps.iter().enumerate() {
            let expected = |nt: Nt| reading.expects(start, nt);
            let fitting = |index: usize| index == 0 || met(before(start), cuts.fillers[index].first());
            let fillers: Vec<usize> = (0..cuts.fillers.len()).filter(|&filler| fitting(filler)).collect();
            let opens = |nt: Nt| met(cuts.contexts[nt.index()].left.last(), word.get(start));
            let hosts: Vec<Nt> = useful
                .iter()
                .copied()
                .filter(|&nt| (nt == model.start() || start > failure || expected(nt)) && opens(nt))
                .collect();
            for &end in gaps[index + 1..].iter().filter(|&&end| tiny || groups[end] == groups[start]) {
                let (span, inside) = (&word[start..end], weights[end] - weights[start]);
                let mut offer = |edit, length, kind, out_of_place: bool, weight, seams: &[[&[Token]; 3]]| {
                    let mut clues = Clues::default();
                    clues.add_if(true, kind);
                    clues.add_if(out_of_place, Clue::OutOfPlace);
                    clues.add_if(groups[end] != groups[start], Clue::Unbalanced);
                    clues.add_if(!counts.obeyed(weight), Clue::Miscounted);
                    clues.add_seam(
                        &seams
                            .iter()
                            .map(|[l, m, r]| neighbours.seam(l, m, r))
                            .reduce(|a, b| a.worse(b))
                            .unwrap_or_default(),
                    );
                    cuts.all.push(Cut { span: start..end, edit, length, clues });
                };
                let collapses = collapses.get(&(start, end));
                for &index in fillers.iter().filter(|&&filler| match (&cuts.fillers[filler][..], span) {
                    (&[common], &[token]) => {
                        smooth
                            && crate::learner::lazy::knob("CANON", 1.0) > 0.0
                            && habits.rank(common) < habits.rank(token)
                    }
                    (filler, _) => filler.len() < span.len(),
                }) {
                    let filler = &cuts.fillers[index][..];
                    let collapse = collapses.is_some_and(|fillers| fillers.contains(&index));
                    let in_place = owners[index].iter().any(|&nt| expected(nt));
                    let joins = met(filler.last().or(before(start)), word.get(end));
                    let kind = match filler {
                        _ if collapse && joins => Clue::Collapsed,
                        [] if joins || tiny => Clue::Deleted,
                        [] => continue,
                        _ if !joins => continue,
                        [_] if span.len() == 1 => Clue::Swapped,
                        _ if in_place || start > failure && !owners[index].is_empty() => Clue::Replaced,
                        [token] if span.len() <= SHORT && span.contains(token) => Clue::Replaced,
                        _ => continue,
                    };
                    let out_of_place = kind != Clue::Deleted && !in_place;
                    let weight = weights[word.len()] - inside + counts.weight(filler);
                    let length = word.len() - span.len() + filler.len();
                    offer(
                        Edit::Fill(index),
                        length,
                        kind,
                        out_of_place,
                        weight,
                        &[[&word[..start], filler, &word[end..]]],
                    );
                }
                // Only what holds the failure, or comes after it, can be new.
                for &nt in hosts.iter().filter(|_| end > failure || end == word.len() || tiny) {
                    let Context { left, right } = &cuts.contexts[nt.index()];
                    let length = left.len() + span.len() + right.len();
                    if length < word.len() && (met(span.last(), right.first()) || tiny && nt == model.start()) {
                        let filler = &cuts.fillers[filler_of[nt.index()]];
                        let in_place = expected(nt) && met(filler.last().or(before(start)), word.get(end));
                        let weight = counts.weight(left) + inside + counts.weight(right);
                        let padded;
                        let seams: &[[&[Token]; 3]] = match span.len() {
                            0..3 => &[[left, span, right]],
                            _ => {
                                padded = [[&left[..], &[], span], [span, &[], &right[..]]];
                                &padded
                            }
                        };
                        offer(Edit::Lift(nt), length, Clue::Lifted, !in_place, weight, seams);
                    }
                }
            }
        }
        cuts
    }

    fn filler(&mut self, word: Vec<Token>) -> usize {
        self.fillers.iter().position(|filler| *filler == word).unwrap_or_else(|| {
            self.fillers.push(word);
            self.fillers.len() - 1
        })
    }

    pub fn apply(&self, cut: &Cut) -> Vec<Token> {
        match cut.edit {
            Edit::Fill(filler) => {
                [&self.word[..cut.span.start], &self.fillers[filler], &self.word[cut.span.end..]].concat()
            }
            Edit::Lift(nt) => self.contexts[nt.index()].wrap(&self.word[cut.span.clone()]),
        }
    }

    /// Whether the cut itself is why its result leaves the grammar at `failure`.
    pub fn causes(&self, cut: &Cut, failure: usize) -> bool {
        let Range { start, end } = cut.span;
        if crate::learner::lazy::knob("SAME", 1.0) > 0.0 && self.word.len() <= SHORT && self.failure > 0 {
            let moved = match cut.edit {
                Edit::Fill(_) if self.failure < start => Some(self.failure),
                Edit::Fill(filler) => {
                    (self.failure >= end).then(|| self.failure - end + start + self.fillers[filler].len())
                }
                Edit::Lift(nt) => (start..=end)
                    .contains(&self.failure)
                    .then(|| self.failure - start + self.contexts[nt.index()].left.len()),
            };
            if moved != Some(failure)
                || matches!(cut.edit, Edit::Lift(_)) && self.failure == end && end < self.word.len()
            {
                return true;
            }
        }
        match cut.edit {
            Edit::Fill(_) if self.failure < start => false,
            Edit::Fill(filler) => {
                let after = start + self.fillers[filler].len();
                if self.failure >= end { failure + end < self.failure + after } else { failure <= after }
            }
            Edit::Lift(nt) => {
                let left = self.contexts[nt.index()].left.len();
                failure + start != self.failure + left
                    && (start <= self.failure || failure <= left || failure >= left + end - start)
            }
        }
    }
}

/// The gaps to cut at: all in the window, and a few in each bracket group around the focus.
fn gaps(groups: &[u64], window: Range<usize>, focus: usize, rng: &mut Rng) -> Vec<usize> {
    const RUN: usize = 4;
    let mut gaps: Vec<usize> = (window.start..=window.end).collect();
    if gaps.len() == groups.len() {
        return gaps;
    }
    let mut members: HashMap<u64, Vec<usize>> = HashMap::new();
    groups.iter().enumerate().for_each(|(gap, &group)| members.entry(group).or_default().push(gap));
    let mut around: Vec<_> =
        members.values().filter(|gaps| gaps[0] <= focus && focus <= gaps[gaps.len() - 1]).collect();
    around.sort();
    for group in around.iter().step_by(around.len().div_ceil(16).max(1)) {
        let middle = group.partition_point(|&gap| gap < focus);
        let mut centres = vec![0, middle, group.len()];
        let mut distance = group.len() / 2;
        while distance > RUN {
            centres.extend([
                middle + rng.usize(distance..2 * distance),
                middle.wrapping_sub(rng.usize(distance..2 * distance)),
            ]);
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
