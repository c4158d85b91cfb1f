//! The oracle's answers: which contexts take which words.

use std::ops::ControlFlow;

use fixedbitset::FixedBitSet;

use super::inquiry::{Inquiry, translate};
use super::words::{Letter, WordId, Words};
use crate::Result;
use crate::grammar::Context;
use crate::symbol::Interner;

const CELLS: &str = "table of strings by contexts";

/// The set of all numbers below `len`.
pub(crate) fn everything(len: usize) -> FixedBitSet {
    let mut set = FixedBitSet::with_capacity(len);
    set.insert_range(..);
    set
}

/// The set of these numbers, of which those from `len` on are left out.
pub(crate) fn set_of(len: usize, members: impl IntoIterator<Item = usize>) -> FixedBitSet {
    let mut set = FixedBitSet::with_capacity(len);
    set.extend(members.into_iter().filter(|&member| member < len));
    set
}

/// The contexts known to take one word, and those known not to.
#[derive(Clone, Default)]
struct Row {
    yes: FixedBitSet,
    no: FixedBitSet,
}

impl Row {
    fn knows(&self, context: usize) -> bool {
        self.yes.contains(context) || self.no.contains(context)
    }
}

/// The strings that one context takes, among the first `filled`.
#[derive(Clone, Default)]
struct Column {
    yes: FixedBitSet,
    filled: usize,
}

/// How far a table had grown at some time.
#[derive(Clone, Copy)]
pub(crate) struct Mark {
    words: usize,
    strings: usize,
    contexts: usize,
}

/// The strings `K` and the contexts `F`, both numbered in order of arrival, and the answers so far.
///
/// Any word can have a row, not only a string of `K`. A cell is asked when it is first needed.
#[derive(Clone, Default)]
pub(crate) struct Table {
    words: Words,
    rows: Vec<Row>,
    strings: Interner<WordId>,
    contexts: Interner<(WordId, WordId)>,
    columns: Vec<Column>,
    buffer: Vec<Letter>,
}

/// Growing.
impl Table {
    pub(crate) fn intern(&mut self, word: &[Letter], inquiry: &mut Inquiry<'_>) -> Result<WordId> {
        inquiry.spend(3 + word.len() / 8 + self.context_count() / 256)?;
        let id = self.words.intern(word);
        if id.index() >= self.rows.len() {
            let row = 128 + self.context_count() / 4;
            let bytes = self.words.len() * row + self.words.letter_count() * size_of::<Letter>();
            inquiry.check_memory("store of strings and their products (in blocks of 32 bytes)", bytes)?;
            self.rows.resize_with(self.words.len(), Row::default);
        }
        Ok(id)
    }

    /// The word `w0 x1 w1 … xn wn` with these pieces `wi` and strings `xi`.
    pub(crate) fn fill_holes(
        &mut self,
        pieces: &[WordId],
        strings: impl IntoIterator<Item = usize>,
        inquiry: &mut Inquiry<'_>,
    ) -> Result<WordId> {
        inquiry.spend(pieces.len())?;
        let mut word = std::mem::take(&mut self.buffer);
        word.clear();
        self.words.append(pieces[0], &mut word);
        for (string, &piece) in strings.into_iter().zip(&pieces[1..]) {
            self.words.append(self.string(string), &mut word);
            self.words.append(piece, &mut word);
        }
        let id = self.intern(&word, inquiry);
        self.buffer = word;
        id
    }

    /// Adds all of the strings or, on an error, none.
    pub(crate) fn add_strings<'a>(
        &mut self,
        strings: impl IntoIterator<Item = &'a [Letter]>,
        inquiry: &mut Inquiry<'_>,
    ) -> Result<()> {
        let mut new = Interner::default();
        for string in strings {
            let word = self.intern(string, inquiry)?;
            if self.strings.id(&word).is_none() {
                let count = self.string_count() + new.intern(&word) as usize + 1;
                inquiry.check_size(CELLS, count.saturating_mul(self.context_count()))?;
            }
        }
        new.values().iter().for_each(|word| _ = self.strings.intern(word));
        Ok(())
    }

    /// Adds all of the contexts or, on an error, none.
    pub(crate) fn add_contexts<'a>(
        &mut self,
        contexts: impl IntoIterator<Item = (&'a [Letter], &'a [Letter])>,
        inquiry: &mut Inquiry<'_>,
    ) -> Result<()> {
        let mut new = Interner::default();
        for (left, right) in contexts {
            let context = (self.intern(left, inquiry)?, self.intern(right, inquiry)?);
            if self.contexts.id(&context).is_none() {
                let count = self.context_count() + new.intern(&context) as usize + 1;
                inquiry.check_size(CELLS, count.saturating_mul(self.string_count().max(1)))?;
            }
        }
        new.values().iter().for_each(|context| _ = self.contexts.intern(context));
        self.columns.resize_with(self.context_count(), Column::default);
        Ok(())
    }

    pub(crate) fn mark(&self) -> Mark {
        Mark { words: self.words.len(), strings: self.string_count(), contexts: self.context_count() }
    }

    /// Forgets the words, strings and contexts that came after the mark.
    pub(crate) fn roll_back(&mut self, mark: Mark) {
        fn first<V: Clone + Eq + std::hash::Hash>(interner: &Interner<V>, count: usize) -> Interner<V> {
            let mut kept = Interner::default();
            interner.values()[..count].iter().for_each(|value| _ = kept.intern(value));
            kept
        }
        let cut = |set: &mut FixedBitSet, len: usize| set.remove_range(len.min(set.len())..);
        self.words.truncate(mark.words);
        self.strings = first(&self.strings, mark.strings);
        self.contexts = first(&self.contexts, mark.contexts);
        self.rows.truncate(mark.words);
        self.columns.truncate(mark.contexts);
        for row in &mut self.rows {
            cut(&mut row.yes, mark.contexts);
            cut(&mut row.no, mark.contexts);
        }
        for column in &mut self.columns {
            cut(&mut column.yes, mark.strings);
            column.filled = column.filled.min(mark.strings);
        }
    }
}

/// Asking.
impl Table {
    /// Asks what is missing in every column.
    pub(crate) fn fill(&mut self, inquiry: &mut Inquiry<'_>) -> Result<()> {
        self.fill_columns(&(0..self.context_count()).collect::<Vec<_>>(), inquiry)
    }

    /// Asks what is missing in these columns.
    pub(crate) fn fill_columns(&mut self, contexts: &[usize], inquiry: &mut Inquiry<'_>) -> Result<()> {
        let strings = self.strings.values();
        let cells = contexts
            .iter()
            .flat_map(|&context| strings[self.columns[context].filled..].iter().map(move |&word| (word, context)));
        let Self { words, rows, buffer, .. } = self;
        _ = Cells { words, rows, buffer, contexts: self.contexts.values() }.ask(cells, Until::End, inquiry)?;
        for &context in contexts {
            let column = &mut self.columns[context];
            column.yes.grow(strings.len());
            let taken = (column.filled..strings.len()).filter(|&i| self.rows[strings[i].index()].yes.contains(context));
            column.yes.extend(taken);
            column.filled = strings.len();
        }
        Ok(())
    }

    /// Keeps those of the contexts that take the word.
    pub(crate) fn narrow(&mut self, word: WordId, contexts: &mut FixedBitSet, inquiry: &mut Inquiry<'_>) -> Result<()> {
        contexts.difference_with(&self.rows[word.index()].no);
        if !contexts.is_subset(&self.rows[word.index()].yes) {
            self.ask_block(&[word], contexts, inquiry)?;
            contexts.difference_with(&self.rows[word.index()].no);
        }
        Ok(())
    }

    /// Whether all of the contexts take the word. It asks no further than the first that does not.
    pub(super) fn all_take(&mut self, word: WordId, contexts: &FixedBitSet, inquiry: &mut Inquiry<'_>) -> Result<bool> {
        let (row, cells) = (&self.rows[word.index()], contexts.ones().map(|context| (word, context)));
        Ok(contexts.is_disjoint(&row.no)
            && (contexts.is_subset(&row.yes) || self.cells().ask(cells, Until::Rejection, inquiry)?.is_continue()))
    }

    /// Asks each of the words in each of the contexts.
    pub(super) fn ask_block(
        &mut self,
        words: &[WordId],
        contexts: &FixedBitSet,
        inquiry: &mut Inquiry<'_>,
    ) -> Result<()> {
        let cells = words.iter().flat_map(|&word| contexts.ones().map(move |context| (word, context)));
        self.cells().ask(cells, Until::End, inquiry).map(drop)
    }

    fn cells(&mut self) -> Cells<'_> {
        Cells { words: &self.words, rows: &mut self.rows, buffer: &mut self.buffer, contexts: self.contexts.values() }
    }
}

/// Reading. Sets of strings and of contexts are as long as `K` and `F`, so that equal sets compare equal.
impl Table {
    pub(crate) fn string_count(&self) -> usize {
        self.strings.values().len()
    }

    pub(crate) fn context_count(&self) -> usize {
        self.contexts.values().len()
    }

    pub(crate) fn string(&self, index: usize) -> WordId {
        self.strings.values()[index]
    }

    pub(crate) fn letters(&self, word: WordId) -> &[Letter] {
        self.words.get(word)
    }

    pub(crate) fn sides(&self, context: usize) -> [&[Letter]; 2] {
        let (left, right) = self.contexts.values()[context];
        [self.letters(left), self.letters(right)]
    }

    pub(super) fn find_string(&self, word: &[Letter]) -> Option<usize> {
        Some(self.strings.id(&self.words.find(word)?)? as usize)
    }

    pub(super) fn find_context(&self, left: &[Letter], right: &[Letter]) -> Option<usize> {
        Some(self.contexts.id(&(self.words.find(left)?, self.words.find(right)?))? as usize)
    }

    pub(crate) fn spell_string<T: Clone>(&self, index: usize, alphabet: &[T]) -> Vec<T> {
        translate(alphabet, self.letters(self.string(index))).collect()
    }

    pub(crate) fn spell_context<T: Clone>(&self, index: usize, alphabet: &[T]) -> Context<T> {
        let [left, right] = self.sides(index).map(|side| translate(alphabet, side).collect());
        Context { left, right }
    }

    /// Whether each of the contexts is already known not to take the word.
    pub(crate) fn all_reject(&self, word: WordId, contexts: &FixedBitSet) -> bool {
        contexts.is_subset(&self.rows[word.index()].no)
    }

    /// The strings known to fit a context. The set may have any length.
    pub(crate) fn column(&self, context: usize) -> &FixedBitSet {
        &self.columns[context].yes
    }

    /// The contexts known to take a string. The set may have any length.
    pub(crate) fn row(&self, string: usize) -> &FixedBitSet {
        &self.rows[self.string(string).index()].yes
    }

    /// `C^K`, once the columns of `C` are filled.
    pub(crate) fn extent(&self, contexts: impl IntoIterator<Item = usize>) -> FixedBitSet {
        let mut strings = everything(self.string_count());
        contexts.into_iter().for_each(|context| strings.intersect_with(self.column(context)));
        strings
    }

    /// `A^F`, once the table is filled.
    pub(crate) fn intent(&self, strings: impl IntoIterator<Item = usize>) -> FixedBitSet {
        let mut contexts = everything(self.context_count());
        strings.into_iter().for_each(|string| contexts.intersect_with(self.row(string)));
        contexts
    }

    /// `C^KF`, once the table is filled.
    pub(crate) fn closure(&self, contexts: &FixedBitSet) -> FixedBitSet {
        self.intent(self.extent(contexts.ones()).ones())
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Until {
    End,
    Rejection,
}

/// The parts of a table that asking needs.
struct Cells<'a> {
    words: &'a Words,
    contexts: &'a [(WordId, WordId)],
    rows: &'a mut [Row],
    buffer: &'a mut Vec<Letter>,
}

impl Cells<'_> {
    /// Asks those of the cells that are unknown, in batches if the oracle is wide.
    fn ask(
        &mut self,
        mut cells: impl Iterator<Item = (WordId, usize)>,
        until: Until,
        inquiry: &mut Inquiry<'_>,
    ) -> Result<ControlFlow<()>> {
        let batch_size = match (inquiry.width(), until) {
            (1, _) => return self.record(cells, until, inquiry),
            (width, Until::Rejection) => width,
            (width, Until::End) => width.saturating_mul(16),
        };
        loop {
            let unknown = cells.by_ref().filter(|&(word, context)| !self.rows[word.index()].knows(context));
            let batch: Vec<_> = unknown.take(batch_size).collect();
            if batch.is_empty() {
                return Ok(ControlFlow::Continue(()));
            }
            let queries: Vec<_> = batch.iter().map(|&(word, context)| self.spell(word, context).to_vec()).collect();
            inquiry.ask_ahead(&queries)?;
            if self.record(batch.into_iter(), until, inquiry)?.is_break() {
                return Ok(ControlFlow::Break(()));
            }
        }
    }

    fn record(
        &mut self,
        cells: impl Iterator<Item = (WordId, usize)>,
        until: Until,
        inquiry: &mut Inquiry<'_>,
    ) -> Result<ControlFlow<()>> {
        for (word, context) in cells {
            if self.rows[word.index()].knows(context) {
                continue;
            }
            let taken = inquiry.decide(self.spell(word, context))?;
            let row = &mut self.rows[word.index()];
            let known = if taken { &mut row.yes } else { &mut row.no };
            known.grow(self.contexts.len());
            known.insert(context);
            if !taken && until == Until::Rejection {
                return Ok(ControlFlow::Break(()));
            }
        }
        Ok(ControlFlow::Continue(()))
    }

    fn spell(&mut self, word: WordId, context: usize) -> &[Letter] {
        let (left, right) = self.contexts[context];
        self.buffer.clear();
        for part in [left, word, right] {
            self.words.append(part, self.buffer);
        }
        self.buffer
    }
}
