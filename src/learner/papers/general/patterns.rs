//! The set `H = Sub^{≤r+1}(D)`: the terminal parts that a rule may have.

use hashbrown::{HashMap, HashSet};
use smallvec::SmallVec;

use crate::Result;
use crate::lattice::inquiry::Inquiry;
use crate::lattice::table::Table;
use crate::lattice::words::{Letter, WordId};

/// The words `w0, …, wn` before, between and after the `n` nonterminals of a body.
pub(super) type Pattern = SmallVec<[WordId; 4]>;

/// The pattern of a unit rule.
pub(super) const UNIT: [WordId; 2] = [WordId::EMPTY; 2];

#[derive(Clone, Default)]
pub(super) struct Patterns {
    all: HashSet<Pattern>,
    piece_count: usize,
    /// This many of the first examples are done.
    examples: usize,
}

impl Patterns {
    pub(super) fn len(&self) -> usize {
        self.all.len()
    }

    /// Adds the patterns with at most `r` holes of those examples that are not done.
    pub(super) fn extend(
        &mut self,
        examples: &[Vec<Letter>],
        r: usize,
        table: &mut Table,
        inquiry: &mut Inquiry<'_>,
    ) -> Result<()> {
        for example in &examples[self.examples..] {
            let first_ends = first_ends(example, table, inquiry)?;
            // Placing each piece as far left as it goes reaches each pattern once.
            let mut open = vec![(Pattern::new(), 0)];
            while let Some((prefix, position)) = open.pop() {
                inquiry.spend(first_ends[position].len() * (5 + prefix.len()))?;
                for &(piece, end) in &first_ends[position] {
                    let pattern: Pattern = prefix.iter().copied().chain([piece]).collect();
                    if !self.all.contains(&pattern) {
                        inquiry
                            .check_size("number of pieces in the rule patterns", self.piece_count + pattern.len())?;
                        self.piece_count += pattern.len();
                        self.all.insert(pattern.clone());
                    }
                    if pattern.len() <= r {
                        open.push((pattern, end as usize));
                    }
                }
            }
            self.examples += 1;
        }
        Ok(())
    }

    /// All patterns but that of unit rules, by the number of terminals and then of holes.
    pub(super) fn smallest_first(&self, table: &Table) -> Vec<&[WordId]> {
        let mut patterns: Vec<&[WordId]> = self.all.iter().map(Pattern::as_slice).filter(|&p| p != UNIT).collect();
        patterns.sort_by_cached_key(|&pattern| {
            (pattern.iter().map(|&piece| table.letters(piece).len()).sum::<usize>(), pattern.len(), pattern)
        });
        patterns
    }
}

/// For each position, the distinct substrings from there on, each with the place where it first ends.
fn first_ends(word: &[Letter], table: &mut Table, inquiry: &mut Inquiry<'_>) -> Result<Vec<Vec<(WordId, u32)>>> {
    let mut ends = HashMap::new();
    let mut by_position = Vec::new();
    for start in (0..=word.len()).rev() {
        for end in start..=word.len() {
            ends.insert(table.intern(&word[start..end], inquiry)?, end as u32);
        }
        let mut substrings: Vec<_> = ends.iter().map(|(&piece, &end)| (piece, end)).collect();
        substrings.sort_unstable();
        by_position.push(substrings);
    }
    by_position.reverse();
    Ok(by_position)
}
