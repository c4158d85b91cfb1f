//! The alphabet of the automata: classes of characters that nothing tells apart.

use std::collections::{BTreeMap, BTreeSet};

use fixedbitset::FixedBitSet;

use crate::class::Class;
use crate::lexer::Pattern;
use crate::symbol::Interner;

/// The coarsest partition of the characters in which each of some sets is a union of cells.
#[derive(Clone, Debug)]
pub(crate) struct Cells {
    /// From its key up to the next, a stretch of characters lies in this cell.
    stretches: BTreeMap<char, usize>,
    cells: Vec<Class<char>>,
}

impl Cells {
    pub(crate) fn of(sets: &[Class<char>]) -> Self {
        let ranges = sets.iter().flat_map(Class::ranges);
        let edges = ranges.flat_map(|&(first, last)| (last..=char::MAX).nth(1).into_iter().chain([first]));
        let mut owners: BTreeMap<char, Vec<usize>> = edges.chain(['\0']).map(|edge| (edge, Vec::new())).collect();
        for (index, set) in sets.iter().enumerate() {
            for &(first, last) in set.ranges() {
                owners.range_mut(first..=last).for_each(|(_, owners)| owners.push(index));
            }
        }
        let mut signatures = Interner::default();
        let stretches: BTreeMap<_, _> =
            owners.iter().map(|(&first, owners)| (first, signatures.intern(owners) as usize)).collect();
        let mut ranges = vec![Vec::new(); signatures.values().len()];
        let lasts = stretches.keys().skip(1).filter_map(|&next| ('\0'..next).next_back()).chain([char::MAX]);
        for ((&first, &cell), last) in stretches.iter().zip(lasts) {
            ranges[cell].push(first..=last);
        }
        Self { stretches, cells: ranges.into_iter().map(Class::new).collect() }
    }

    pub(super) fn of_patterns(patterns: &[Pattern]) -> Self {
        let (mut sets, mut open) = (BTreeSet::new(), Vec::from_iter(patterns));
        while let Some(pattern) = open.pop() {
            match pattern {
                Pattern::Text(text) => sets.extend(text.chars().map(Class::from)),
                Pattern::Set(class) => sets.extend([class.clone()]),
                _ => open.extend(pattern.parts()),
            }
        }
        Self::of(&Vec::from_iter(sets))
    }

    pub(crate) fn count(&self) -> usize {
        self.cells.len()
    }

    pub(crate) fn class(&self, cell: usize) -> &Class<char> {
        &self.cells[cell]
    }

    /// The first character of a cell.
    pub(crate) fn character(&self, cell: usize) -> char {
        self.cells[cell].ranges()[0].0
    }

    pub(super) fn cell(&self, character: char) -> usize {
        self.stretches.range(..=character).next_back().map_or(0, |(_, &cell)| cell)
    }

    /// The cells that make up one of the sets, or one cell.
    pub(crate) fn within(&self, class: &Class<char>) -> BTreeSet<usize> {
        let stretches = class.ranges().iter().flat_map(|&(first, last)| self.stretches.range(first..=last));
        stretches.map(|(_, &cell)| cell).collect()
    }

    /// The cells as bits, so that equal sets are equal values.
    pub(crate) fn set(&self, cells: impl IntoIterator<Item = usize>) -> FixedBitSet {
        let mut set = FixedBitSet::with_capacity(self.count());
        set.extend(cells);
        set
    }
}
