//! Small changes to a word, of the kinds that people and programs make by mistake.

use std::ops::Range;

use fastrand::Rng;
use hashbrown::HashMap;

use crate::Symbol;
use crate::grammar::{Grammar, Tree};
use crate::lexer::choose;
use crate::oracle::Fingerprint;
use crate::symbol::{Sort, as_char, from_char, from_text, is_in_name, pieces};

/// Beyond printable ASCII, the characters on which parsers most often disagree. Each also stands for a byte.
const ODD: &str = "\0\t\n\n\n\r\u{b}\u{c}\u{1f}\u{7f}\u{85}\u{a0}é²";
/// The same, for a grammar that is not one of bytes.
const WIDE: &str = "\u{feff}\u{2028}\u{661}\u{fffe}";
/// How many faults are drawn for the one whose kind and place have been rarest.
const RIVALS: usize = 6;
/// The counts begin anew when there are so many, since a fuzzer runs for days.
const MOST_KINDS: usize = 1 << 20;

/// A part of a word, and what is put in its place.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Edit<T> {
    pub(crate) span: Range<usize>,
    pub(crate) filler: Vec<T>,
}

impl<T: Clone> Edit<T> {
    pub(crate) fn new(span: Range<usize>, filler: &[T]) -> Self {
        Self { span, filler: filler.to_vec() }
    }

    pub(crate) fn apply(&self, word: &[T]) -> Vec<T> {
        [&word[..self.span.start], &self.filler, &word[self.span.end..]].concat()
    }
}

#[derive(Clone, Copy, Debug)]
enum Fault {
    Drop,
    Double,
    Swap,
    Replace,
    Insert,
    Append,
    Truncate,
}

#[derive(Clone, Debug)]
pub(crate) struct Faults<T> {
    /// Sorted.
    dictionary: Vec<Vec<T>>,
    /// Characters that the grammar need not have.
    foreign: Vec<T>,
    is_wide: bool,
    /// How often each kind of change has been made, and each kind of place changed.
    made: HashMap<Fingerprint, u32>,
}

/// A word, and the ways to cut it.
struct Parts<'w, T> {
    word: &'w [T],
    pieces: Vec<Range<usize>>,
    /// Its tokens and phrases, if it has a tree.
    phrases: Vec<Range<usize>>,
}

impl<T: Symbol> Faults<T> {
    pub(crate) fn new(grammar: &Grammar<T>) -> Self {
        let foreign = (' '..='~').filter(|other| !other.is_alphabetic()).chain("00aeEnuxZ".chars()).chain(ODD.chars());
        let foreign = foreign.filter_map(from_char).collect();
        Self { dictionary: grammar.dictionary(), foreign, is_wide: false, made: HashMap::new() }
    }

    /// A change to a symbol, a piece, or a token or phrase of the word's tree. The result may still be a sentence.
    pub(crate) fn draw(&mut self, rng: &mut Rng, word: &[T], tree: Option<&Tree<T>>) -> Edit<T> {
        if !self.is_wide && word.iter().any(|symbol| as_char(symbol) > Some('\u{ff}')) {
            self.is_wide = true;
            self.foreign.extend(from_text(WIDE));
        }
        let nodes = tree.into_iter().flat_map(|tree| tree.nodes().skip(1).map(|node| node.span()));
        let tokens = tree.into_iter().flat_map(|tree| tree.root().tokens().map(|(_, span)| span));
        let phrases = nodes.chain(tokens).filter(|span| !span.is_empty()).collect();
        let (parts, fault) = (Parts { word, pieces: pieces(word), phrases }, Fault::draw(rng));
        let rivals = [(); RIVALS].map(|()| self.edit(rng, fault, &parts)).map(|edit| (self.kinds(&parts, &edit), edit));
        let rarest = rivals.iter().min_by_key(|(kinds, _)| kinds.map(|kind| self.made.get(&kind)));
        let (kinds, edit) = rarest.unwrap_or(&rivals[0]);
        if self.made.len() > MOST_KINDS {
            self.made.clear();
        }
        kinds.iter().for_each(|&kind| *self.made.entry(kind).or_default() += 1);
        edit.clone()
    }

    fn edit(&self, rng: &mut Rng, fault: Fault, Parts { word, pieces, phrases }: &Parts<T>) -> Edit<T> {
        let span = match rng.u8(..4) {
            0 => word.first().map(|_| rng.u32(..word.len() as u32) as usize).map(|place| place..place + 1),
            1 if !phrases.is_empty() => choose(rng, phrases).cloned(),
            _ => choose(rng, pieces).cloned(),
        };
        let span = span.unwrap_or(0..0);
        let other = match rng.u8(..8) {
            0 => choose(rng, phrases).map(|span| &word[span.clone()]),
            1..4 => choose(rng, &self.foreign).map(std::slice::from_ref),
            _ => None,
        };
        let other = other.or_else(|| choose(rng, &self.dictionary).map(Vec::as_slice)).unwrap_or_default();
        let own = &word[span.clone()];
        // A keyword beside a name would be one longer name.
        let gap = |left: &[T], right: &[T]| {
            let touch = left.last().is_some_and(is_in_name) && right.first().is_some_and(is_in_name);
            from_text(if touch && left.len().min(right.len()) > 1 { " " } else { "" })
        };
        match fault {
            Fault::Drop => Edit::new(span, &[]),
            Fault::Double => Edit::new(span.end..span.end, &[&gap(own, own), own].concat()),
            Fault::Swap => {
                let next = pieces.iter().find(|next| next.start >= span.end && !is_blank(&word[(*next).clone()]));
                let next = next.cloned().unwrap_or(word.len()..word.len());
                Edit::new(span.start..next.end, &[&word[next.clone()], &word[span.end..next.start], own].concat())
            }
            Fault::Replace => Edit::new(span, other),
            Fault::Insert => Edit::new(span.start..span.start, &[other, &gap(other, own)].concat()),
            Fault::Append => Edit::new(span.end..span.end, &[&gap(own, other), other].concat()),
            Fault::Truncate => Edit::new(span.start..word.len(), &[]),
        }
    }

    /// What comes in between which pieces, and then that place alone. Keywords count as they are, and other pieces by
    /// their first symbol.
    fn kinds(&self, Parts { word, pieces, .. }: &Parts<T>, Edit { span, filler }: &Edit<T>) -> [Fingerprint; 2] {
        let label = |piece: &[T]| {
            let keyword = self.dictionary.binary_search_by(|entry| entry[..].cmp(piece));
            keyword.map_err(|_| piece.first().map(Sort::of))
        };
        let before = pieces[..pieces.partition_point(|piece| piece.start < span.start)].iter().rev();
        let after = pieces[pieces.partition_point(|piece| piece.end <= span.end)..].iter();
        let place = (
            before.map(|piece| &word[piece.start..piece.end.min(span.start)]).find(|piece| !is_blank(piece)).map(label),
            after.map(|piece| &word[piece.start.max(span.end)..piece.end]).find(|piece| !is_blank(piece)).map(label),
        );
        [Fingerprint::of(&(&place, label(filler))), Fingerprint::of(&place)]
    }
}

impl Fault {
    /// A fault that brings something in has more forms, so it is drawn more often.
    fn draw(rng: &mut Rng) -> Self {
        use Fault::{Append, Double, Drop, Insert, Replace, Swap, Truncate};
        let faults = [Drop, Drop, Double, Swap, Replace, Replace, Insert, Insert, Insert, Append, Append, Truncate];
        faults[usize::from(rng.u8(..12))]
    }
}

fn is_blank<T: Symbol>(piece: &[T]) -> bool {
    piece.iter().all(|symbol| as_char(symbol) == Some(' '))
}
