//! Reads the preferred derivation off a chart, from the top down.
//!
//! A phrase takes the first alternative that fits it. The items of that alternative, and the elements of a list, then
//! take from left to right as much text as they can.

use std::ops::Range;

use super::automaton::Automaton;
use super::chart::Chart;
use super::rounds::Rounds;
use super::sets::{ClosureId, Ending};
use crate::grammar::flat::Atom;
use crate::work;

/// Is told about a derivation. Each phrase comes before its children, and those from left to right.
pub(super) trait Visitor {
    /// A phrase of a nonterminal. Returns what its children are to know of it. Those of an empty one are not told.
    fn phrase(&mut self, parent: u32, nonterminal: u32, body: u32, span: Range<u32>) -> u32;
    /// The symbol at this position was taken as the terminal.
    fn terminal(&mut self, position: u32, terminal: u32);
    /// The phrase has another derivation.
    fn ambiguous(&mut self, phrase: u32);
}

/// An atom with its span.
#[derive(Clone, Copy, Debug)]
struct Part {
    atom: Atom,
    start: u32,
    end: u32,
}

/// A place in a rule and in the word, from which the end of the phrase can be reached.
#[derive(Clone, Copy, Debug)]
struct Boundary {
    state: u32,
    position: u32,
    /// The index of the next boundary, by the longest step.
    next: Option<u32>,
}

/// The longest element of a list from some position on.
#[derive(Clone, Debug)]
struct Element {
    ending: u32,
    start: u32,
    parts: Range<usize>,
    /// The index of the element after it.
    next: Option<usize>,
}

pub(super) struct Deriver<'c> {
    chart: &'c mut Chart,
    rounds: &'c mut Rounds,
    automaton: &'c Automaton,
    /// By nonterminal.
    is_list: &'c [bool],
    boundaries: Vec<Boundary>,
    parts: Vec<Part>,
    elements: Vec<Element>,
    /// Whether the phrase at hand has several derivations.
    is_ambiguous: bool,
}

impl<'c> Deriver<'c> {
    /// The chart must have accepted its input.
    pub(super) fn new(
        chart: &'c mut Chart,
        rounds: &'c mut Rounds,
        automaton: &'c Automaton,
        is_list: &'c [bool],
    ) -> Self {
        let (boundaries, parts, elements, is_ambiguous) = Default::default();
        Self { chart, rounds, automaton, is_list, boundaries, parts, elements, is_ambiguous }
    }

    pub(super) fn derive(mut self, visitor: &mut impl Visitor) {
        let whole = Part { atom: Atom::Nonterminal(0), start: 0, end: self.chart.input.len() as u32 - 1 };
        // Each part to come, with its parent, and whether it begins a left-recursive rule.
        let mut open = vec![(whole, 0, false)];
        while let Some((Part { atom, start, end }, parent, is_left_operand)) = open.pop() {
            work::count(1);
            let root = match atom {
                Atom::Nonterminal(root) => root,
                Atom::Terminal(terminal) => {
                    visitor.terminal(start, terminal);
                    continue;
                }
            };
            let own = *self.automaton.root(root);
            self.parts.clear();
            self.is_ambiguous = false;
            let phrase = if start == end {
                self.is_ambiguous = own.has_several_empty_trees;
                visitor.phrase(parent, own.nonterminal, own.empty_body.unwrap_or_default(), start..end)
            } else if self.is_list[own.nonterminal as usize] {
                self.list(root, start..end, parent, visitor);
                parent
            } else {
                let ending = self.automaton.state(self.alternative(root, start..end));
                // Rules are read as left-associative, which hides that they could be read the other way.
                let last = ending.from.and_then(|(_, atom)| atom.nonterminal());
                if is_left_operand && last.is_some_and(|last| self.is_operand_of(last, own.nonterminal)) {
                    visitor.ambiguous(parent);
                }
                visitor.phrase(parent, own.nonterminal, ending.body.unwrap_or_default(), start..end)
            };
            if self.is_ambiguous {
                visitor.ambiguous(phrase);
            }
            let parts = self.parts.iter().enumerate().rev();
            open.extend(parts.map(|(index, part)| (*part, phrase, index == 0 && part.atom == atom)));
        }
    }

    fn is_operand_of(&self, root: u32, nonterminal: u32) -> bool {
        root >= self.automaton.first_operand && self.automaton.root(root).nonterminal == nonterminal
    }

    /// Fills in the parts of the first alternative that fits, and gives the state at its end.
    #[inline]
    fn alternative(&mut self, root: u32, span: Range<u32>) -> u32 {
        let Some(closure) = self.closure(span.end, span.start) else { return root };
        let count = self.chart.sets.details(closure).endings(root).len();
        self.is_ambiguous = count > 1;
        for index in 0..count {
            let ending = self.chart.sets.details(closure).endings(root)[index];
            let first = self.bound(ending, span.clone(), None);
            if !first.is_empty() {
                self.follow(first.start);
                return ending.state;
            }
        }
        root
    }

    /// Fills in the parts of all the elements of a list.
    fn list(&mut self, root: u32, span: Range<u32>, parent: u32, visitor: &mut impl Visitor) {
        self.elements.clear();
        // The starts of elements that are yet to be followed back, in order, with the indices of those elements.
        let mut starts = smallvec::SmallVec::<[(u32, Option<usize>); 4]>::from_slice(&[(span.end, None)]);
        while let Some(&(end, next)) = starts.last().filter(|(end, _)| *end > span.start) {
            starts.pop();
            let Some(closure) = self.closure(end, span.start) else { continue };
            for index in 0..self.chart.sets.details(closure).endings(root).len() {
                let ending = self.chart.sets.details(closure).endings(root)[index];
                for first in self.bound(ending, span.start..end, Some(root)) {
                    let start = self.boundaries[first].position;
                    match starts.binary_search_by_key(&start, |&(start, _)| start) {
                        Err(place) if start < end => {
                            starts.insert(place, (start, Some(self.elements.len())));
                            let before = self.parts.len();
                            self.follow(first);
                            self.elements.push(Element {
                                ending: ending.state,
                                start,
                                parts: before..self.parts.len(),
                                next,
                            });
                        }
                        _ => self.is_ambiguous = true,
                    }
                }
            }
        }
        let (own, found) = (self.automaton.root(root), self.parts.len());
        let mut next = starts.first().and_then(|&(_, first)| first);
        while let Some(element) = next.map(|index| &self.elements[index]) {
            let body = self.automaton.state(element.ending).body.unwrap_or_default();
            // The second body of a list begins with the list itself.
            if element.start == span.start && body > 0 {
                self.parts.push(Part { atom: Atom::Nonterminal(root), start: span.start, end: span.start });
            }
            visitor.phrase(parent, own.nonterminal, body, span.clone());
            self.parts.extend_from_within(element.parts.clone());
            next = element.next;
        }
        self.parts.drain(..found);
    }

    /// Adds the parts from a boundary on.
    #[inline]
    fn follow(&mut self, first: usize) {
        let mut boundary = self.boundaries[first];
        while let Some(next) = boundary.next.map(|next| self.boundaries[next as usize]) {
            let part = |(_, atom)| Part { atom, start: boundary.position, end: next.position };
            self.parts.extend(self.automaton.state(next.state).from.map(part));
            boundary = next;
        }
    }

    /// Finds the boundaries of an alternative from its end backwards, and gives the indices of the first ones.
    ///
    /// Those are at its beginning, or after its first atom if that is the `list`.
    #[inline]
    fn bound(&mut self, ending: Ending, span: Range<u32>, list: Option<u32>) -> Range<usize> {
        self.is_ambiguous |= self.automaton.state(ending.state).is_repeated;
        self.boundaries.clear();
        self.boundaries.push(Boundary { state: ending.state, position: span.end, next: None });
        let (mut layer, mut state) = (0..1, ending.state);
        while let Some((before, atom)) = self.automaton.state(state).from
            && (list != Some(before) || atom.nonterminal() != list)
        {
            for next in layer.clone() {
                let (position, known) = (self.boundaries[next].position, self.boundaries.len());
                let boundary = Boundary { state: before, position, next: Some(next as u32) };
                match atom {
                    Atom::Terminal(_) => self.boundaries.push(Boundary { position: position - 1, ..boundary }),
                    Atom::Nonterminal(callee) => self.add_starts(callee, boundary, ending, &span),
                }
                self.is_ambiguous |= self.boundaries.len() > known + 1;
            }
            if self.boundaries.len() > layer.end + 1 {
                // Each layer goes from right to left, so of two steps from one position the longer comes first.
                self.boundaries[layer.end..].sort_by_key(|boundary| std::cmp::Reverse(boundary.position));
                let mut last = None;
                let is_repeated = |boundary: &mut Boundary| last.replace(boundary.position) == Some(boundary.position);
                self.boundaries.extract_if(layer.end.., is_repeated).for_each(drop);
            }
            (layer, state) = (layer.end..self.boundaries.len(), before);
        }
        layer
    }

    /// Adds a copy of the boundary for each position from which the callee derives the text up to its own.
    #[inline]
    fn add_starts(&mut self, callee: u32, boundary: Boundary, ending: Ending, span: &Range<u32>) {
        let Boundary { state, position: end, .. } = boundary;
        if end == span.start {
            return self.boundaries.push(boundary);
        }
        let Some(closure) = self.closure(end, span.start) else { return };
        let (sets, called) = (&self.chart.sets, self.automaton.root(callee));
        if called.empty_body.is_some() && sets.details(closure).states.binary_search(&state).is_ok() {
            self.boundaries.push(boundary);
        }
        if state != ending.root {
            let found = |position| self.boundaries.push(Boundary { position, ..boundary });
            self.rounds.splits(self.chart, span.start..end, state, callee, found);
        }
        if self.automaton.state(state).is_initial
            && let Some(inner) = sets.details(closure).endings(callee).first()
        {
            if end == span.end && inner.rank >= ending.rank && called.cycle == self.automaton.root(ending.root).cycle {
                self.is_ambiguous = true;
            } else {
                self.boundaries.push(Boundary { position: span.start, ..boundary });
            }
        }
    }

    #[inline]
    fn closure(&mut self, position: u32, origin: u32) -> Option<ClosureId> {
        self.rounds.closure(self.chart, position, origin)
    }
}
