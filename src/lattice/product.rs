//! Sets of words of the form `w0 A1 w1 … An wn`, and the contexts that take them.

use std::ops::{Deref, Range};

use fixedbitset::FixedBitSet;
use smallvec::SmallVec;

use super::inquiry::Inquiry;
use super::table::Table;
use super::words::WordId;
use crate::Result;

/// One value for each hole of a pattern.
pub(crate) type PerHole<V> = SmallVec<[V; 2]>;

/// Goes through every choice of one number from each range, in lexicographic order.
pub(crate) struct Choices {
    ranges: PerHole<Range<usize>>,
    choice: PerHole<usize>,
    started: bool,
}

impl Choices {
    pub(crate) fn new(ranges: impl IntoIterator<Item = Range<usize>>) -> Self {
        let ranges: PerHole<_> = ranges.into_iter().collect();
        Self { choice: ranges.iter().map(|range| range.start).collect(), ranges, started: false }
    }

    /// The next choice. Not to be called again after `None`.
    pub(crate) fn advance(&mut self) -> Option<&[usize]> {
        if !std::mem::replace(&mut self.started, true) {
            return (!self.ranges.iter().any(Range::is_empty)).then_some(&self.choice);
        }
        let place = self.choice.iter().zip(&self.ranges).rposition(|(&number, range)| number + 1 < range.end)?;
        self.choice[place] += 1;
        for (number, range) in self.choice.iter_mut().zip(&self.ranges).skip(place + 1) {
            *number = range.start;
        }
        Some(&self.choice)
    }
}

/// The words `w0 x1 w1 … xn wn` with each `xi` from the strings of its hole.
pub(crate) struct Product<'a> {
    pieces: &'a [WordId],
    /// Each in ascending order.
    holes: PerHole<&'a [usize]>,
    since: usize,
}

impl<'a> Product<'a> {
    pub(crate) fn new(pieces: &'a [WordId], holes: impl IntoIterator<Item = &'a [usize]>) -> Self {
        Self { pieces, holes: holes.into_iter().collect(), since: 0 }
    }

    /// The product `AB`.
    pub(crate) fn of_pair(left: &'a [usize], right: &'a [usize]) -> Self {
        Self::new(&[WordId::EMPTY; 3], [left, right])
    }

    /// Leaves out the words that the product had already when `K` had this many strings.
    pub(crate) fn since(self, strings: usize) -> Self {
        Self { since: strings, ..self }
    }

    /// The first word that passes the test.
    ///
    /// Words come in the order in which a growing `K` brought them, so a word that once ended a search ends it again
    /// before any new one costs a query.
    pub(crate) fn find(
        &self,
        table: &mut Table,
        inquiry: &mut Inquiry<'_>,
        mut test: impl FnMut(&mut Table, WordId, &mut Inquiry<'_>) -> Result<bool>,
    ) -> Result<Option<WordId>> {
        if let [word] = *self.pieces {
            return Ok((self.since == 0 && test(table, word, inquiry)?).then_some(word));
        }
        if self.holes.iter().any(|strings| strings.is_empty()) {
            return Ok(None);
        }
        let mut seen: PerHole<usize> =
            self.holes.iter().map(|strings| strings.partition_point(|&string| string < self.since)).collect();
        while let Some((_, hole)) = self
            .holes
            .iter()
            .zip(&seen)
            .zip(0..)
            .filter_map(|((strings, &i), hole)| Some((strings.get(i)?, hole)))
            .min()
        {
            let range = |(other, &count): (usize, &usize)| if other == hole { count..count + 1 } else { 0..count };
            let mut choices = Choices::new(seen.iter().enumerate().map(range));
            while let Some(choice) = choices.advance() {
                let strings = self.holes.iter().zip(choice).map(|(strings, &i)| strings[i]);
                let word = table.fill_holes(self.pieces, strings, inquiry)?;
                if test(table, word, inquiry)? {
                    return Ok(Some(word));
                }
            }
            seen[hole] += 1;
        }
        Ok(None)
    }

    /// Keeps those of the contexts that take every word.
    pub(crate) fn narrow(
        &self,
        contexts: &mut FixedBitSet,
        table: &mut Table,
        inquiry: &mut Inquiry<'_>,
    ) -> Result<()> {
        if !contexts.is_clear() {
            self.find_asking_ahead(contexts, table, inquiry, |table, word, contexts, inquiry| {
                table.narrow(word, contexts, inquiry)?;
                Ok(contexts.is_clear())
            })?;
        }
        Ok(())
    }

    /// A word that one of the contexts does not take.
    pub(crate) fn counterexample(
        &self,
        contexts: &FixedBitSet,
        table: &mut Table,
        inquiry: &mut Inquiry<'_>,
    ) -> Result<Option<WordId>> {
        self.find_asking_ahead(contexts, table, inquiry, |table, word, contexts, inquiry| {
            Ok(!table.all_take(word, contexts, inquiry)?)
        })
    }

    /// Like [`find`](Self::find), for a test that asks the word in these contexts. A wide oracle gets several words at
    /// once. Their number doubles from one, since most searches end at the first.
    fn find_asking_ahead<C: Deref<Target = FixedBitSet>>(
        &self,
        mut contexts: C,
        table: &mut Table,
        inquiry: &mut Inquiry<'_>,
        test: impl Fn(&mut Table, WordId, &mut C, &mut Inquiry<'_>) -> Result<bool>,
    ) -> Result<Option<WordId>> {
        if inquiry.width() == 1 {
            return self.find(table, inquiry, |table, word, inquiry| test(table, word, &mut contexts, inquiry));
        }
        let mut test_batch = |batch: Vec<WordId>, table: &mut Table, inquiry: &mut Inquiry<'_>| {
            if batch.len() > 1 {
                table.ask_block(&batch, &contexts, inquiry)?;
            }
            let passes = |word| test(table, word, &mut contexts, inquiry).map(|passes| passes.then_some(word));
            batch.into_iter().map(passes).find_map(Result::transpose).transpose()
        };
        let (mut batch, mut size, mut found) = (Vec::new(), 1, None);
        self.find(table, inquiry, |table, word, inquiry| {
            batch.push(word);
            if batch.len() == size {
                size = inquiry.width().min(2 * size);
                found = test_batch(std::mem::take(&mut batch), table, inquiry)?;
            }
            Ok(found.is_some())
        })?;
        if found.is_some() { Ok(found) } else { test_batch(batch, table, inquiry) }
    }
}
