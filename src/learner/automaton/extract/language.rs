//! Regular languages over tokens and rules, as automata. A deterministic one has one form for each language.

use std::cell::Cell;

use hashbrown::HashMap;

use crate::learner::Token;
use crate::symbol::Interner;

/// How many more moves may be looked at. It counts work and not time, so the result is the same on every machine.
#[derive(Debug)]
pub(super) struct Budget(Cell<usize>);

impl Budget {
    pub(super) fn new(moves: usize) -> Self {
        Self(Cell::new(moves))
    }

    /// Whether some is left after this much.
    pub(super) fn spend(&self, moves: usize) -> bool {
        self.0.set(self.0.get().saturating_sub(moves));
        self.left() > 0
    }

    pub(super) fn left(&self) -> usize {
        self.0.get()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Letter {
    /// The end of the word.
    End,
    Token(Token),
    Rule(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Move {
    pub(super) letter: Letter,
    pub(super) to: u32,
}

impl Move {
    /// What a final state has. Its target means nothing.
    pub(super) const END: Self = Self { letter: Letter::End, to: 0 };

    pub(super) fn target(self) -> Option<usize> {
        (self != Self::END).then_some(self.to as usize)
    }

    pub(super) fn retargeted(self, to: impl FnOnce(usize) -> usize) -> Self {
        Self { to: self.target().map_or(0, to) as u32, ..self }
    }
}

/// The moves of a state.
pub(super) type Row = Vec<Move>;

/// The sorted rows of useful states, the start's first. The empty language has none.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Language(Vec<Row>);

impl Language {
    /// What leads from a state to the end. States that behave alike are merged, if the budget allows it.
    pub(super) fn new(rows: &[Row], start: usize, budget: &Budget) -> Self {
        let is_live = leading_to(rows, (0..rows.len()).filter(|&state| rows[state].contains(&Move::END)).collect());
        budget.spend(rows.iter().map(Vec::len).sum());
        if !is_live[start] {
            return Self::default();
        }
        let trimmed = Self::renumbered(rows, start, |state| is_live[state].then_some(state));
        match trimmed.classes(budget) {
            Some(classes) => Self::renumbered(&trimmed.0, 0, |state| Some(classes[state] as usize)),
            None => trimmed,
        }
    }

    /// The same, where a state also has the moves of those that it jumps to.
    pub(super) fn with_jumps(rows: &[Row], jumps: &[(usize, usize)], start: usize, budget: &Budget) -> Self {
        let mut targets = vec![Vec::new(); rows.len()];
        jumps.iter().for_each(|&(from, to)| targets[from].push(to));
        let mut visitors = vec![usize::MAX; rows.len()];
        let closure = |state: usize| {
            let (mut open, mut row) = (vec![state], Row::new());
            while let Some(other) = open.pop() {
                if std::mem::replace(&mut visitors[other], state) != state {
                    row.extend(&rows[other]);
                    open.extend(&targets[other]);
                }
            }
            row
        };
        Self::new(&Vec::from_iter((0..rows.len()).map(closure)), start, budget)
    }

    /// One state for each class, in the order of a search from the start. States without a class are dropped.
    fn renumbered(rows: &[Row], start: usize, class: impl Fn(usize) -> Option<usize>) -> Self {
        let (mut numbers, mut order, mut done) = (vec![usize::MAX; rows.len()], vec![start], Vec::new());
        class(start).into_iter().for_each(|class| numbers[class] = 0);
        while let Some(&state) = order.get(done.len()) {
            let mut row = rows[state].clone();
            row.sort_unstable();
            row.retain_mut(|step| {
                let Some(target) = step.target() else { return true };
                let Some(class) = class(target) else { return false };
                if numbers[class] == usize::MAX {
                    numbers[class] = order.len();
                    order.push(target);
                }
                step.to = numbers[class] as u32;
                true
            });
            row.sort_unstable();
            row.dedup();
            done.push(row);
        }
        Self(done)
    }

    /// The classes of bisimilar states, by Moore's refinement.
    fn classes(&self, budget: &Budget) -> Option<Vec<u32>> {
        let (mut classes, mut count, mut signatures) = (vec![0; self.0.len()], 1, self.0.clone());
        while budget.spend(self.moves().count()) {
            for (signature, row) in signatures.iter_mut().zip(&self.0) {
                signature.clear();
                signature.extend(row.iter().map(|step| step.retargeted(|to| classes[to] as usize)));
                signature.sort_unstable();
                signature.dedup();
            }
            let mut numbers = HashMap::with_capacity(signatures.len());
            for (class, signature) in classes.iter_mut().zip(&signatures) {
                let next = numbers.len() as u32;
                *class = *numbers.entry(signature).or_insert(next);
            }
            if std::mem::replace(&mut count, numbers.len()) == count || count == classes.len() {
                return Some(classes);
            }
        }
        None
    }

    pub(super) fn is_deterministic(&self) -> bool {
        self.0.iter().all(|row| row.is_sorted_by(|one, other| one.letter < other.letter))
    }

    /// The subset construction, unless it takes more states than this.
    pub(super) fn deterministic(&self, most_states: usize, budget: &Budget) -> Option<Self> {
        if self.is_empty() {
            return Some(Self::default());
        }
        let (mut subsets, mut rows) = (Interner::default(), Vec::new());
        subsets.intern(&vec![0]);
        while let Some(subset) = subsets.values().get(rows.len()) {
            let mut moves = Row::from_iter(subset.iter().flat_map(|&state| &self.0[state as usize]).copied());
            if rows.len() == most_states || !budget.spend(moves.len()) {
                return None;
            }
            moves.sort_unstable();
            moves.dedup();
            let merged = |same: &[Move]| {
                same[0].retargeted(|_| subsets.intern(&same.iter().map(|step| step.to).collect()) as usize)
            };
            rows.push(Row::from_iter(moves.chunk_by(|one, other| one.letter == other.letter).map(merged)));
        }
        Some(Self::new(&rows, 0, budget))
    }

    /// An automaton with more states than this is no gain over this one.
    pub(super) fn most_states(&self) -> usize {
        8 + 2 * self.0.len()
    }

    pub(super) fn rows(&self) -> &[Row] {
        &self.0
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn moves(&self) -> impl Iterator<Item = Move> {
        self.0.iter().flatten().copied()
    }

    /// The rules that it mentions, with repeats.
    pub(super) fn callees(&self) -> impl Iterator<Item = usize> {
        self.moves().filter_map(|step| if let Letter::Rule(rule) = step.letter { Some(rule as usize) } else { None })
    }

    /// For each state, whether it has a way to this one.
    pub(super) fn leading_to(&self, state: usize) -> Vec<bool> {
        leading_to(&self.0, vec![state])
    }

    pub(super) fn calls(&self, rule: usize) -> bool {
        self.callees().any(|callee| callee == rule)
    }

    /// About how many leaves its expression needs: one for each way into a state, where a large set counts as few.
    pub(super) fn size(&self) -> usize {
        let mut ways =
            Vec::from_iter(self.moves().filter(|&step| step != Move::END).map(|step| (step.to, step.letter)));
        ways.sort_unstable();
        ways.dedup();
        ways.chunk_by(|one, other| one.0 == other.0).map(|set| 1 + set.len().ilog2() as usize).sum()
    }
}

/// For each state, whether it has a way to one of some.
fn leading_to(rows: &[Row], mut open: Vec<usize>) -> Vec<bool> {
    let sources =
        |(from, row): (usize, &Row)| Vec::from_iter(row.iter().filter_map(|step| Some((step.target()?, from))));
    let mut arrows = Vec::from_iter(rows.iter().enumerate().flat_map(sources));
    arrows.dedup();
    arrows.sort_unstable();
    let mut is_live = vec![false; rows.len()];
    while let Some(state) = open.pop() {
        if !std::mem::replace(&mut is_live[state], true) {
            let first = arrows.partition_point(|&(to, _)| to < state);
            open.extend(arrows[first..].iter().take_while(|(to, _)| *to == state).map(|&(_, from)| from));
        }
    }
    is_live
}
