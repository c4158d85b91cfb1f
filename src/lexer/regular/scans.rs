//! The automaton that reads one lexeme, given the kinds that can come at its place.

use std::collections::BTreeMap;

use fixedbitset::FixedBitSet;

use super::{Dfa, Part, Regular, TooLarge};
use crate::lexer::reader::{Gap, Reader, ReadingId};
use crate::lexer::{Role, Token};

#[derive(Clone, Debug)]
pub(super) struct Scan {
    pub(super) graph: Dfa,
    /// By state, how a lexeme that ends there is read.
    pub(super) readings: Vec<Option<ReadingId>>,
    /// By state, what trivia that ends there makes of a gap at the least.
    pub(super) gaps: Vec<Option<Gap>>,
    /// By state, whether it can lead to trivia.
    pub(super) may_be_trivia: Vec<bool>,
}

impl Scan {
    pub(super) fn new(regular: &Regular, reader: &mut Reader, context: usize) -> Result<Self, TooLarge> {
        let (active, line_feed) = (reader.active(context).to_vec(), regular.cells.cell('\n'));
        let is_active = |token: &Token| active.binary_search(token).is_ok();
        // The product's state, the fence with the longest opener so far, and whether a line feed has come.
        let step = |&(state, fence, breaks): &(u32, Option<Token>, bool), cell| {
            let state = regular.product.step(state, cell)?;
            let fence = regular.matching(state, Part::Openers).find(is_active).or(fence);
            let mut owners = regular.alive[state as usize].iter().map(|&(index, _)| regular.owners[index]);
            let is_alive = owners.any(|(token, part)| match part {
                Part::Members => fence.is_none() && is_active(&token),
                Part::Openers => is_active(&token),
                Part::Fenced => fence == Some(token),
            });
            is_alive.then_some((state, fence, breaks || cell == line_feed))
        };
        let (graph, states) = Dfa::explore(regular.cells.count(), (0, None, false), step)?;
        let readings = Vec::from_iter(states.iter().map(|&(state, fence, _)| match fence {
            Some(fence) => {
                regular.matching(state, Part::Fenced).any(|own| own == fence).then(|| reader.intern(vec![fence]))
            }
            None => reader.decide(context, regular.matching(state, Part::Members).filter(is_active).collect()),
        }));
        let gaps = Vec::from_iter(readings.iter().zip(&states).map(|(reading, &(_, _, breaks))| {
            match reader.reading((*reading)?).role {
                Role::Trivia if breaks => Some(Gap::Break),
                Role::Trivia | Role::Continuation => Some(Gap::Blank),
                Role::Token | Role::Soft => None,
            }
        }));
        let may_be_trivia =
            graph.distances(|state| gaps[state as usize].is_some()).iter().map(Option::is_some).collect();
        Ok(Self { graph, readings, gaps, may_be_trivia })
    }

    /// The states in which a lexeme has this reading, grouped by the cells of trivia with which it might go on. So a
    /// number may have a space after it, though a date of the same kind may not.
    pub(super) fn ends(&self, id: ReadingId, trivia_cells: &FixedBitSet) -> Vec<Vec<u32>> {
        let mut groups = BTreeMap::<Vec<usize>, Vec<u32>>::new();
        for state in self.graph.states().filter(|&state| self.readings[state as usize] == Some(id)) {
            let cells = self.graph.steps(state).map(|(cell, _)| cell).filter(|&cell| trivia_cells[cell]);
            groups.entry(cells.collect()).or_default().push(state);
        }
        groups.into_values().collect()
    }

    /// The cells with which a lexeme that ends in one of these states might go on, and those of them that do not
    /// always give a longer lexeme at once.
    pub(super) fn sequels(&self, regular: &Regular, states: impl Iterator<Item = u32>) -> [FixedBitSet; 2] {
        let (mut possible, mut sure) = (regular.cells.set([]), regular.cells.set(0..regular.cells.count()));
        for state in states {
            possible.extend(self.graph.steps(state).map(|(cell, _)| cell));
            let longer = self.graph.steps(state).filter(|&(_, to)| self.readings[to as usize].is_some());
            sure.intersect_with(&regular.cells.set(longer.map(|(cell, _)| cell)));
        }
        let doubtful = regular.cells.set(possible.difference(&sure));
        [possible, doubtful]
    }
}
