//! Cutting a text into lexemes: words, marks, strings and free text, with what is free between them left out.

mod invent;
mod join;
mod region;
mod scan;
mod spacing;

pub(super) use region::{Form, Region, RegionId};
pub(super) use spacing::Spacing;

use std::ops::Range;

use super::chars::Chars;
use super::probe::Probe;
use super::site::Slot;
use crate::Result;
use join::Joiner;
use scan::Scanner;

/// What a lexeme looks like.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Shape {
    /// A name, keyword or number.
    Word,
    /// Punctuation.
    Mark,
    /// White space within a line.
    Blank,
    /// The end of a line.
    Break,
    /// A word or character in quotes that take no junk.
    Quoted,
    /// One byte of binary data.
    Byte,
    /// A string, a comment or free text.
    Region(RegionId),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Lexeme {
    pub(super) start: usize,
    pub(super) end: usize,
    pub(super) shape: Shape,
    /// Whether nothing may stand between this lexeme and the one before.
    pub(super) tight: bool,
}

impl Lexeme {
    pub(super) fn span(&self) -> Range<usize> {
        self.start..self.end
    }
}

/// A text and its lexemes.
#[derive(Clone, Debug)]
pub(super) struct Cut<'t> {
    pub(super) text: &'t str,
    pub(super) lexemes: Vec<Lexeme>,
    /// The comments in the gaps between the lexemes.
    pub(super) comments: Vec<Lexeme>,
}

impl<'t> Cut<'t> {
    pub(super) fn spelling(&self, index: usize) -> &'t str {
        &self.text[self.lexemes[index].span()]
    }

    /// Where the gap before a lexeme is. The one past the last lexeme ends the text.
    pub(super) fn gap(&self, index: usize) -> Range<usize> {
        let start = index.checked_sub(1).map_or(0, |before| self.lexemes[before].end);
        start..self.lexemes.get(index).map_or(self.text.len(), |lexeme| lexeme.start)
    }

    /// A mark itself, and for other lexemes a sign of their kind. Past either end of the text it is empty.
    pub(super) fn key(&self, index: usize) -> &'t str {
        match self.lexemes.get(index).map(|lexeme| lexeme.shape) {
            None => "",
            Some(Shape::Word) if self.spelling(index).starts_with(|first: char| first.is_ascii_digit()) => "0",
            Some(Shape::Word) => "w",
            Some(Shape::Byte) => "b",
            Some(Shape::Blank) => " ",
            Some(Shape::Break) => "\n",
            Some(Shape::Quoted | Shape::Region(_)) => "r",
            Some(Shape::Mark) => self.spelling(index),
        }
    }

    /// The text of the lexemes in the range, as far as there are any, without what is in regions.
    fn surroundings(&self, from: isize, to: usize) -> Vec<&'t str> {
        let shown = |index| if self.key(index) == "r" { "r" } else { self.spelling(index) };
        (from.max(0) as usize..to.min(self.lexemes.len())).map(shown).collect()
    }

    pub(super) fn replaced(&self, span: Range<usize>, with: &str) -> String {
        [&self.text[..span.start], with, &self.text[span.end..]].concat()
    }

    pub(super) fn slot(&self, index: usize) -> Slot {
        Slot::at(self.text, self.lexemes[index].span())
    }
}

/// Cuts texts, and learns how as it goes.
#[derive(Clone, Debug)]
pub(super) struct Cutter {
    scanner: Scanner,
    spacing: Spacing,
    joiner: Joiner,
}

impl Cutter {
    /// Finds the strings, comments and spacing of the format from a sample, which is sorted by length.
    pub(super) fn survey(sample: &[&str], probe: &mut Probe) -> Result<Self> {
        probe.teacher.begin("strings");
        let mut scanner = Scanner::new(sample);
        // The shortest texts refute too little, and the longest are slow to ask about.
        let (short, long) = sample.split_at(sample.len() / 2);
        let outward: Vec<_> = long.iter().chain(short.iter().rev()).copied().collect();
        let cuts = scanner.survey(&outward, probe)?;
        probe.teacher.begin("spacing");
        let spacing = probe.once(&mut scanner, |scanner, probe| Spacing::survey(&cuts, scanner, probe))?;
        scanner.trims = spacing.is_free();
        let mut cutter = Self { scanner, spacing, joiner: Joiner::default() };
        // What a later text shows about a pair of marks holds for the earlier ones too.
        cutter.cut_all(sample, probe)?;
        Ok(cutter)
    }

    pub(super) fn cut_all<'t>(&mut self, texts: &[&'t str], probe: &mut Probe) -> Result<Vec<Cut<'t>>> {
        probe.each(self, texts, |cutter, text, probe| cutter.cut(text, probe))
    }

    pub(super) fn cut<'t>(&mut self, text: &'t str, probe: &mut Probe) -> Result<Cut<'t>> {
        probe.teacher.begin("strings");
        let mut cut = self.scanner.scan(text, probe)?;
        probe.teacher.begin("spacing");
        self.spacing.apply(&mut cut, probe)?;
        self.joiner.join(&mut cut, self.spacing.is_free(), probe)?;
        Ok(cut)
    }

    pub(super) fn spacing(&self) -> &Spacing {
        &self.spacing
    }

    pub(super) fn region(&self, id: RegionId) -> &Region {
        &self.scanner.regions[id.0]
    }

    pub(super) fn openers(&self) -> impl Iterator<Item = &str> {
        self.scanner.regions.iter().map(|region| &*region.opener)
    }

    /// The marks that occur within words.
    pub(super) fn joiners(&self) -> &Chars {
        &self.joiner.marks
    }
}
