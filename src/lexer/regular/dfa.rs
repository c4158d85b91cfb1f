//! Deterministic finite automata over small numbers, which are mostly those of [`Cells`].

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::hash::Hash;

use super::Cells;
use crate::class::Class;
use crate::lexer::Pattern;
use crate::symbol::Interner;

const DEAD: u32 = u32::MAX;
/// No automaton has a larger table.
const MOST_ENTRIES: usize = 1 << 22;
/// A pattern that is made from an automaton is nested no deeper.
const DEEPEST: usize = 90;

/// An automaton would take too much memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct TooLarge;

/// It starts in state 0. That of the empty language has no state.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Dfa {
    width: usize,
    next: Vec<u32>,
    accepts: Vec<bool>,
}

impl Dfa {
    /// The states that steps lead to, with an automaton of them that accepts nothing yet.
    pub(super) fn explore<S: Clone + Eq + Hash>(
        width: usize,
        start: S,
        mut step: impl FnMut(&S, usize) -> Option<S>,
    ) -> Result<(Self, Vec<S>), TooLarge> {
        let (mut states, mut next) = (Interner::default(), Vec::new());
        states.intern(&start);
        while let Some(state) = states.values().get(next.len() / width).cloned() {
            next.extend((0..width).map(|cell| step(&state, cell).map_or(DEAD, |to| states.intern(&to))));
            if states.values().len() * width.max(64) > MOST_ENTRIES {
                return Err(TooLarge);
            }
        }
        Ok((Self { width, next, accepts: vec![false; states.values().len()] }, states.values().to_vec()))
    }

    /// The minimal automaton of the texts that lead to an accepted state.
    pub(crate) fn build<S: Clone + Eq + Hash>(
        width: usize,
        start: S,
        step: impl FnMut(&S, usize) -> Option<S>,
        accepts: impl Fn(&S) -> bool,
    ) -> Result<Self, TooLarge> {
        let (graph, states) = Self::explore(width, start, step)?;
        Ok(graph.accepting(|state| accepts(&states[state as usize])))
    }

    /// By the subset construction on Glushkov's automaton.
    pub(super) fn of(pattern: &Pattern, cells: &Cells) -> Result<Self, TooLarge> {
        let mut positions = Positions { cells, own: vec![BTreeSet::new()], follow: vec![Vec::new()] };
        let (first, mut last) = positions.add(pattern);
        positions.follow[0] = first;
        last.extend(pattern.is_nullable().then_some(0));
        let step = |from: &BTreeSet<usize>, cell| {
            let next = from.iter().flat_map(|&position| &positions.follow[position]).copied();
            Some(BTreeSet::from_iter(next.filter(|&to| positions.own[to].contains(&cell)))).filter(|to| !to.is_empty())
        };
        Self::build(cells.count(), BTreeSet::from([0]), step, |set| last.iter().any(|position| set.contains(position)))
    }

    /// The words that hold a character, which must be a cell of its own.
    pub(crate) fn holding(&self, character: char, cells: &Cells) -> Result<Self, TooLarge> {
        let step = |&(state, holds): &(u32, bool), cell| {
            Some((self.step(state, cell)?, holds || cell == cells.cell(character)))
        };
        Self::build(cells.count(), (0, false), step, |&(state, holds)| holds && self.accepts(state))
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.accepts.is_empty()
    }

    pub(crate) fn states(&self) -> std::ops::Range<u32> {
        0..self.accepts.len() as u32
    }

    pub(crate) fn accepts(&self, state: u32) -> bool {
        self.accepts.get(state as usize) == Some(&true)
    }

    pub(crate) fn step(&self, state: u32, cell: usize) -> Option<u32> {
        self.next.get(state as usize * self.width + cell).copied().filter(|&to| to != DEAD && cell < self.width)
    }

    /// The cells on which a state has a step, each with its target.
    pub(crate) fn steps(&self, state: u32) -> impl Iterator<Item = (usize, u32)> {
        (0..self.width).filter_map(move |cell| Some((cell, self.step(state, cell)?)))
    }

    /// The targets of a state, each with its characters.
    pub(crate) fn edges(&self, state: u32, cells: &Cells) -> Vec<(Class<char>, u32)> {
        let mut targets = BTreeMap::<u32, Vec<_>>::new();
        self.steps(state).for_each(|(cell, to)| targets.entry(to).or_default().push(cells.class(cell)));
        targets.into_iter().map(|(to, classes)| (Class::from_iter(classes), to)).collect()
    }

    pub(super) fn run(&self, text: &str, cells: &Cells) -> Option<u32> {
        text.chars().try_fold(0, |state, character| self.step(state, cells.cell(character)))
    }

    /// For each state, the length of the shortest text that leads to one of the goals.
    pub(super) fn distances(&self, is_goal: impl Fn(u32) -> bool) -> Vec<Option<u32>> {
        let mut sources = vec![Vec::new(); self.accepts.len()];
        for from in self.states() {
            for (_, to) in self.steps(from) {
                if sources[to as usize].last() != Some(&from) {
                    sources[to as usize].push(from);
                }
            }
        }
        let mut distances = Vec::from_iter(self.states().map(|state| is_goal(state).then_some(0)));
        let mut open = VecDeque::from_iter(self.states().filter(|&state| is_goal(state)).map(|state| (state, 0)));
        while let Some((state, distance)) = open.pop_front() {
            for &source in &sources[state as usize] {
                distances[source as usize].get_or_insert_with(|| {
                    open.push_back((source, distance + 1));
                    distance + 1
                });
            }
        }
        distances
    }

    /// The minimal automaton with these accepting states, by Moore's algorithm. Equal languages give equal values.
    pub(super) fn accepting(&self, accepts: impl Fn(u32) -> bool) -> Self {
        // Distances part the states of a long chain at once.
        let mut blocks = self.distances(&accepts);
        if blocks.first().is_none_or(Option::is_none) {
            return Self::default();
        }
        let live = Vec::from_iter(self.states().filter(|&state| blocks[state as usize].is_some()));
        let mut count = 0;
        loop {
            let mut signatures = Interner::default();
            let signature = |state: u32| {
                let steps = self.steps(state).filter_map(|(cell, to)| Some((cell, blocks[to as usize]?)));
                (blocks[state as usize], Vec::from_iter(steps))
            };
            let finer = Vec::from_iter(live.iter().map(|&state| signatures.intern(&signature(state))));
            live.iter().zip(finer).for_each(|(&state, block)| blocks[state as usize] = Some(block));
            if std::mem::replace(&mut count, signatures.values().len()) == count {
                break;
            }
        }
        let (mut numbers, mut order, mut next) = (vec![DEAD; count], vec![0], Vec::new());
        numbers[0] = 0;
        while let Some(&state) = order.get(next.len() / self.width) {
            for cell in 0..self.width {
                let target = self.step(state, cell).and_then(|to| Some((to, blocks[to as usize]? as usize)));
                next.push(target.map_or(DEAD, |(to, block)| {
                    if numbers[block] == DEAD {
                        numbers[block] = order.len() as u32;
                        order.push(to);
                    }
                    numbers[block]
                }));
            }
        }
        Self { width: self.width, next, accepts: order.into_iter().map(accepts).collect() }
    }

    /// A plain pattern of some long words, if short ones have exceptions, as names have in the keywords.
    pub(crate) fn long_words(&self, cells: &Cells) -> Option<Pattern> {
        const LONGEST_EXCEPTION: usize = 32;
        let is_last =
            |&state: &u32| self.accepts(state) && matches!(self.edges(state, cells)[..], [(_, to)] if to == state);
        let last = self.states().find(is_last)?;
        let loops = Vec::from_iter(self.steps(last).map(|(cell, _)| cell));
        // After how many cells of the loop each state is sure to have come to it.
        let mut depths = Vec::from_iter(self.states().map(|state| (state == last).then_some(0)));
        for depth in 1..LONGEST_EXCEPTION {
            let is_near = |state, cell| self.step(state, cell).is_some_and(|to| depths[to as usize].is_some());
            let near = Vec::from_iter(self.states().filter(|&state| loops.iter().all(|&cell| is_near(state, cell))));
            near.into_iter().for_each(|state| _ = depths[state as usize].get_or_insert(depth));
        }
        let firsts = Vec::from_iter(self.steps(0).filter_map(|(cell, to)| Some((cell, depths[to as usize]?))));
        let depth = firsts.iter().map(|&(_, depth)| depth).max().filter(|&depth| depth > 1)?;
        let first = Pattern::from(Class::from_iter(firsts.iter().map(|&(cell, _)| cells.class(cell))));
        let next = Pattern::from(Class::from_iter(loops.iter().map(|&cell| cells.class(cell))));
        Some(Pattern::sequence([vec![first], vec![next.clone(); depth], vec![next.star()]].concat()))
    }

    /// A pattern of the language, unless it has more than so many parts.
    ///
    /// It leaves no choice open for more than one path, so a matcher that backtracks greedily finds the longest match.
    pub(crate) fn pattern(&self, cells: &Cells, most: usize) -> Option<Pattern> {
        if self.is_empty() {
            return Some(Pattern::NOTHING);
        }
        let edges = self.states().map(|state| self.edges(state, cells)).collect();
        Unfolding { dfa: self, edges, path: Vec::new(), budget: most }.from(0, None)
    }
}

/// Each character or class of a pattern is a position. Position 0 stands before the text.
struct Positions<'c> {
    cells: &'c Cells,
    own: Vec<BTreeSet<usize>>,
    follow: Vec<Vec<usize>>,
}

impl Positions<'_> {
    /// Gives the positions at which a match can begin, and those at which it can end.
    fn add(&mut self, pattern: &Pattern) -> (Vec<usize>, Vec<usize>) {
        let (mut first, mut last) = (Vec::new(), Vec::new());
        match pattern {
            Pattern::Set(class) => {
                (first, last) = (vec![self.own.len()], vec![self.own.len()]);
                self.own.push(self.cells.within(class));
                self.follow.push(Vec::new());
            }
            Pattern::Text(text) => {
                return self.add(&Pattern::Sequence(text.chars().map(|own| Pattern::Set(own.into())).collect()));
            }
            Pattern::Sequence(parts) => {
                let mut may_be_first = true;
                for part in parts {
                    let (own_first, own_last) = self.add(part);
                    last.iter().for_each(|&position: &usize| self.follow[position].extend(&own_first));
                    first.extend(own_first.into_iter().filter(|_| may_be_first));
                    if !part.is_nullable() {
                        (may_be_first, last) = (false, Vec::new());
                    }
                    last.extend(own_last);
                }
            }
            _ => {
                for part in pattern.parts() {
                    let (own_first, own_last) = self.add(part);
                    first.extend(own_first);
                    last.extend(own_last);
                }
            }
        }
        if let Pattern::Repeat(_) = pattern {
            last.iter().for_each(|&position| self.follow[position].extend(&first));
        }
        (first, last)
    }
}

/// Writes the paths of an automaton out as a tree, with the loops at the first state that they pass.
struct Unfolding<'d> {
    dfa: &'d Dfa,
    edges: Vec<Vec<(Class<char>, u32)>>,
    path: Vec<u32>,
    budget: usize,
}

impl Unfolding<'_> {
    /// The texts that lead to the goal, or without one to acceptance, and pass no state of the path.
    fn from(&mut self, state: u32, goal: Option<u32>) -> Option<Pattern> {
        (self.path.len() < DEEPEST).then_some(())?;
        self.path.push(state);
        let (loops, exits) = (self.steps(state, Some(state))?, self.steps(state, goal)?);
        self.path.pop();
        Some(loops.star().then(if goal.is_none() && self.dfa.accepts(state) { exits.optional() } else { exits }))
    }

    fn steps(&mut self, state: u32, goal: Option<u32>) -> Option<Pattern> {
        let mut steps = Vec::new();
        for (class, to) in self.edges[state as usize].clone() {
            let rest = match to {
                _ if Some(to) == goal => Pattern::EMPTY,
                _ if self.leads(to, goal) => self.from(to, goal)?,
                _ => continue,
            };
            self.budget = self.budget.checked_sub(1)?;
            let (step, parts) =
                (Pattern::from(class), if let Pattern::Sequence(parts) = &rest { parts.clone() } else { vec![rest] });
            steps.push(match &parts[..] {
                [first, after @ ..] if *first == step.clone().star() => {
                    step.plus().then(Pattern::sequence(after.to_vec()))
                }
                _ => step.then(Pattern::sequence(parts)),
            });
        }
        Some(Pattern::choice(steps))
    }

    fn leads(&self, from: u32, goal: Option<u32>) -> bool {
        let (mut seen, mut open) = (BTreeSet::from_iter(self.path.iter().copied()), vec![from]);
        while let Some(state) = open.pop() {
            let is_new = seen.insert(state);
            if goal.map_or(is_new && self.dfa.accepts(state), |goal| goal == state) {
                return true;
            }
            open.extend(self.edges[state as usize].iter().map(|&(_, to)| to).filter(|_| is_new));
        }
        false
    }
}
