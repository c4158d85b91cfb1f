//! A word as a sentence and a fault, so that a tree can guide the shrinking of what has none.

use crate::grammar::{Edit, Parser};
use crate::symbol::{Sort, from_text, pieces};
use crate::{Grammar, Symbol};

/// How many pieces from the place of a parse error its cause is looked for, and how many pieces it may have.
const REACH: usize = 3;
/// How many symbols are parsed in search of a fault.
const MOST_PARSED: usize = 1 << 22;

#[derive(Clone, Debug)]
pub(in crate::evaluate) struct Specimen<T> {
    pub(super) sentence: Vec<T>,
    pub(super) fault: Option<Edit<T>>,
}

impl<T: Symbol> Specimen<T> {
    pub(in crate::evaluate) fn sound(sentence: &[T]) -> Self {
        Self { sentence: sentence.to_vec(), fault: None }
    }

    /// What the fault puts back as it was is taken as no part of it.
    pub(in crate::evaluate) fn faulty(sentence: Vec<T>, Edit { span, filler }: Edit<T>) -> Self {
        let old = &sentence[span.clone()];
        let front = old.iter().zip(&filler).take_while(|(old, new)| old == new).count();
        let rests = old[front..].iter().rev().zip(filler[front..].iter().rev());
        let back = rests.take_while(|(old, new)| old == new).count();
        let fault = Edit::new(span.start + front..span.end - back, &filler[front..filler.len() - back]);
        Self { sentence, fault: Some(fault) }
    }

    /// The word as a sentence, or as one with a small fault near the place where it leaves the grammar.
    pub(super) fn near(grammar: &Grammar<T>, parser: &mut Parser<T>, word: &[T]) -> Option<Self> {
        let Err(error) = parser.parse(word) else { return Some(Self::sound(word)) };
        let cuts = Vec::from_iter(pieces(word).iter().map(|piece| piece.start).chain([word.len()]));
        let place = cuts.partition_point(|&cut| cut < error.position);
        let cuts = &cuts[place.saturating_sub(REACH)..cuts.len().min(place + REACH + 1)];
        let spans = |count: usize| cuts.windows(count + 1).map(move |window| window[0]..window[count]);
        let fillers = [vec![from_text("a"), from_text("0")], grammar.dictionary()].concat();
        let deletions = (1..=REACH).flat_map(spans).map(|span| Edit::new(span, &[]));
        let others = (0..=1).flat_map(spans).flat_map(|span| fillers.iter().map(move |it| Edit::new(span.clone(), it)));
        let mut mendings = deletions.chain(others).take(MOST_PARSED / word.len().max(1));
        let mending = mendings.find(|mending| parser.accepts(&mending.apply(word)))?;
        let span = mending.span.start..mending.span.start + mending.filler.len();
        Some(Self::faulty(mending.apply(word), Edit::new(span, &word[mending.span])))
    }

    pub(in crate::evaluate) fn sentence(&self) -> &[T] {
        &self.sentence
    }

    pub(in crate::evaluate) fn word(&self) -> Vec<T> {
        self.fault.as_ref().map_or_else(|| self.sentence.clone(), |fault| fault.apply(&self.sentence))
    }

    /// Makes changes to the sentence, which are in order and do not overlap. `None` if that would undo the fault.
    pub(super) fn edited(&self, edits: &[Edit<T>]) -> Option<Self> {
        let (mut sentence, mut done) = (Vec::with_capacity(self.sentence.len()), 0);
        for Edit { span, filler } in edits {
            sentence.extend_from_slice(&self.sentence[done..span.start]);
            sentence.extend_from_slice(filler);
            done = span.end;
        }
        sentence.extend_from_slice(&self.sentence[done..]);
        let Some(Edit { span, filler }) = &self.fault else { return Some(Self { sentence, fault: None }) };
        let moved = |place: usize| {
            let mut before = edits.iter().take_while(|edit| edit.span.start < place);
            before.try_fold(place, |moved, edit| {
                (edit.span.end <= place).then(|| moved + edit.filler.len() - edit.span.len())
            })
        };
        let edited = Self { sentence, fault: Some(Edit::new(moved(span.start)?..moved(span.end)?, filler)) };
        // A gap is known by what is beside it. With nothing left of that, any text would pass for the same fault.
        let mut sides = self.sides().into_iter().zip(edited.sides());
        (!filler.is_empty() || sides.any(|(old, new)| old.is_some() && old == new)).then_some(edited)
    }

    /// The sorts of the symbols just before and after the fault.
    fn sides(&self) -> [Option<Sort<T>>; 2] {
        let span = self.fault.as_ref().map_or(0..0, |fault| fault.span.clone());
        [self.sentence[..span.start].last(), self.sentence.get(span.end)].map(|symbol| symbol.map(Sort::of))
    }
}
