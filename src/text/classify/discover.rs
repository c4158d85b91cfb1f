//! Lexemes that no class accounts for: each starts a class, widens one, falls into parts, or stands for itself.

use super::class::split_prefix;
use super::{Class, ClassId, Classifier, Means};
use crate::text::chars::{is_wordy, runs, sibling};
use crate::text::cut::{Cut, Lexeme, Shape};
use crate::text::probe::Probe;
use crate::text::shapes::Trial;
use crate::text::site::{Site, Slot};
use crate::{Answer, Result};

impl Classifier {
    const MOST_ATTEMPTS: usize = 48;
    /// After this many compounds, every word with digits that is in no class is taken to be one.
    const COMPOUND_HABIT: usize = 8;

    pub(super) fn account_for(&mut self, cut: &mut Cut, means: &mut Means) -> Result<()> {
        for comment in cut.comments.clone() {
            self.admit_region(cut, comment, means)?;
        }
        if self.by_character {
            split(cut, !means.cutter.spacing().is_free(), |word| word.chars().map(char::len_utf8).collect());
        }
        loop {
            let compounds = self.compounds.len();
            split(cut, true, |word| match self.is_compound(word) {
                true => digit_runs(word).into_iter().map(str::len).collect(),
                false => Vec::new(),
            });
            let paired = self.pairs.as_ref().map(|pairs| pairs.roles(cut));
            for index in 0..cut.lexemes.len() {
                if paired.as_ref().is_none_or(|roles| roles[index] == super::Role::Literal) {
                    self.examine(cut, index, means)?;
                }
            }
            if self.compounds.len() == compounds {
                return Ok(());
            }
        }
    }

    fn is_compound(&self, word: &str) -> bool {
        let habitual = || !self.closed.contains_key(word) && self.matching(word, Shape::Word).next().is_none();
        !self.compounds.is_empty() && self.compounds.contains(&skeleton(word))
            || self.compounds.len() >= Self::COMPOUND_HABIT && habitual()
    }

    /// Whether the word, which has no sibling, has one in its digits alone. If so, such words are split from now on.
    pub(super) fn find_compound(&mut self, cut: &Cut, index: usize, probe: &mut Probe) -> Result<bool> {
        let (word, runs) = (cut.spelling(index), digit_runs(cut.spelling(index)));
        let other: String = runs.iter().map(|&run| if is_digits(run) { sibling(run) } else { run.into() }).collect();
        Ok(cut.lexemes[index].shape == Shape::Word
            && runs.len() > 1
            && probe.accepts(cut.slot(index).fill(&other))?
            && self.compounds.insert(skeleton(word)))
    }

    fn examine(&mut self, cut: &Cut, index: usize, means: &mut Means) -> Result<()> {
        let (text, lexeme) = (cut.spelling(index), cut.lexemes[index]);
        if lexeme.shape == Shape::Mark || self.matching(text, lexeme.shape).next().is_some() {
            return Ok(());
        }
        if let Shape::Region(_) = lexeme.shape {
            return self.admit_region(cut, lexeme, means);
        }
        // One blank looks like any other, so its first place says less about the rest than a word's does.
        let patience = if matches!(lexeme.shape, Shape::Blank | Shape::Byte) { 3 } else { 1 };
        let place = self.place(cut, index);
        if self.closed.get(&*self.fold(text)).is_some_and(|&count| count >= patience)
            || patience > 1 && self.literal_places.contains(&place)
            || self.compounds.contains(&skeleton(text))
        {
            return Ok(());
        }
        let (prefix, bare) = split_prefix(text);
        let inner = Lexeme { start: lexeme.start + prefix.len(), ..lexeme };
        if !prefix.is_empty() && lexeme.shape == Shape::Quoted {
            let mut bare_cut = cut.clone();
            bare_cut.lexemes[index] = inner;
            self.examine(&bare_cut, index, means)?;
            for id in self.matching(bare, lexeme.shape).collect::<Vec<_>>() {
                self.classes[id.0].prefixes.insert(prefix.to_owned());
            }
            return Ok(());
        }
        // A point between digits that do not make a number, as in a time or a version, is a mark of its own.
        if skeleton(text) == "0.0" && means.probe.ask(cut.slot(index).fill("7.5"))? == Answer::No {
            self.compounds.insert(skeleton(text));
            return Ok(());
        }
        if is_open(cut, index, means.probe)? {
            if self.widen_some_class(cut, index, means)? || self.discover(cut, index, means)?.is_some() {
                return Ok(());
            }
        } else if self.find_compound(cut, index, means.probe)? {
            return Ok(());
        }
        *self.closed.entry(self.fold(text).into_owned()).or_default() += 1;
        // A letter with no sibling may still be in a class that is found later, as `e` is in `a` to `e`.
        if lexeme.shape != Shape::Word || text.len() > 1 {
            self.note_keyword(cut, index);
        }
        Ok(())
    }

    /// Makes the region's class match this lexeme.
    fn admit_region(&mut self, cut: &Cut, lexeme: Lexeme, means: &mut Means) -> Result<()> {
        let Shape::Region(region) = lexeme.shape else { return Ok(()) };
        let region_outline = || means.cutter.region(region).outline();
        let text = &cut.text[lexeme.span()];
        let (prefix, bare) =
            if means.cutter.region(region).opener.is_empty() { ("", text) } else { split_prefix(text) };
        let id = self.class_of(region).unwrap_or_else(|| {
            let site = Slot::at(cut.text, lexeme.start + prefix.len()..lexeme.end).into();
            self.classes.push(Class::new(region_outline(), lexeme.shape, Some(site)));
            ClassId(self.classes.len() - 1)
        });
        let class = &mut self.classes[id.0];
        if !prefix.is_empty() {
            class.prefixes.insert(prefix.to_owned());
        }
        if !class.matches(text) {
            // The scanner may have met a new escape since the class was made.
            let current = region_outline().pattern;
            class.pattern = match current.matches(bare) {
                true if class.fits(&current) => current,
                true => class.pattern.clone().or(current),
                false => class.pattern.clone().or(bare),
            };
        }
        Ok(())
    }

    /// Adds the lexeme to a class if each can stand for the other.
    fn widen_some_class(&mut self, cut: &Cut, index: usize, means: &mut Means) -> Result<bool> {
        let (text, shape) = (cut.spelling(index), cut.lexemes[index].shape);
        let numeric =
            |text: &str| text.trim_start_matches(['-', '+', '.']).starts_with(|first: char| first.is_ascii_digit());
        for class in
            self.classes.iter_mut().filter(|class| class.shape == shape && numeric(class.specimen()) == numeric(text))
        {
            let Some(site) = class.site.clone() else { continue };
            if site.takes(means.probe, text)? && means.probe.accepts(cut.slot(index).fill(class.specimen()))? {
                let mut trial = Trial { probe: means.probe, site: &site, spaced: means.cutter.spacing().is_free() };
                class.extend(text, means.cutter.joiners(), &mut trial)?;
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Learns the class of the place where this lexeme stands.
    pub(super) fn discover(&mut self, cut: &Cut, index: usize, means: &mut Means) -> Result<Option<ClassId>> {
        if self.attempts == Self::MOST_ATTEMPTS {
            return Ok(None);
        }
        let around = |cut: &Cut, index: usize| {
            [cut.key(index.wrapping_sub(1)), cut.key(index), cut.key(index + 1)].map(str::to_owned)
        };
        let wanted = around(cut, index);
        let mut alike = means
            .others
            .iter()
            .filter(|other| other.text != cut.text)
            .flat_map(|other| (0..other.lexemes.len()).map(move |at| (other, at)));
        let spare = alike.find(|&(other, at)| {
            around(other, at) == wanted && !self.keywords.contains(&*self.fold(other.spelling(at)))
        });
        let site = Site { slot: cut.slot(index), spare: spare.map(|(other, at)| other.slot(at)) };
        let mut trial = Trial { probe: means.probe, site: &site, spaced: means.cutter.spacing().is_free() };
        let class = Class::learn(cut.spelling(index), cut.lexemes[index].shape, means.cutter.joiners(), &mut trial)?;
        self.attempts += 1;
        Ok(class.map(|class| {
            ClassId(self.classes.iter().position(|known| known.pattern == class.pattern).unwrap_or_else(|| {
                self.classes.push(class);
                self.classes.len() - 1
            }))
        }))
    }
}

/// Whether another lexeme of the same shape may stand in this one's place.
pub(super) fn is_open(cut: &Cut, index: usize, probe: &mut Probe) -> Result<bool> {
    let text = cut.spelling(index);
    let plain_number = if text.contains(char::is_alphabetic) { "7" } else { "10" };
    let others = match cut.lexemes[index].shape {
        Shape::Word if sibling(text) == text => vec!["q".to_owned()],
        // A number has no sibling if it has letters, as `0x1f` does, or if it is the greatest allowed.
        Shape::Word if is_digits(text) && text.len() > 1 && probe.accepts(cut.slot(index).fill(plain_number))? => {
            return Ok(true);
        }
        // The sibling may be taken, where numbers have to differ.
        Shape::Word
            if is_digits(text)
                && (0..cut.lexemes.len()).any(|other| cut.spelling(other) == sibling(text))
                && probe.accepts(cut.slot(index).fill("53"))? =>
        {
            return Ok(true);
        }
        Shape::Word => vec![sibling(text), sibling(&sibling(text))],
        Shape::Quoted if text[1..].starts_with(is_wordy) => vec![sibling(text), sibling(&sibling(text))],
        Shape::Quoted => ["b", "c"].map(|letter| [&text[..1], letter, &text[..1]].concat()).to_vec(),
        Shape::Blank => vec![text.repeat(2), text.repeat(3)],
        Shape::Break if text == "\n" => vec!["\r\n".to_owned()],
        Shape::Break if text == "\r\n" => vec!["\n".to_owned()],
        Shape::Byte => {
            [0x55, 0x5a].map(|flip| text.chars().map(|byte| char::from(byte as u8 ^ flip)).collect()).to_vec()
        }
        Shape::Region(_) => return Ok(true),
        Shape::Break | Shape::Mark => Vec::new(),
    };
    probe.accepts_first(others.iter().map(|other| cut.replaced(cut.lexemes[index].span(), other)))
}

/// Cuts each word into parts of the given lengths, if there are any.
fn split(cut: &mut Cut, tight: bool, lengths: impl Fn(&str) -> Vec<usize>) {
    let mut parts = Vec::with_capacity(cut.lexemes.len());
    for &lexeme in &cut.lexemes {
        let lengths = if lexeme.shape == Shape::Word { lengths(&cut.text[lexeme.span()]) } else { Vec::new() };
        let mut part = Lexeme { end: lexeme.start, ..lexeme };
        for &length in &lengths {
            part = Lexeme {
                start: part.end,
                end: part.end + length,
                tight: if part.end > lexeme.start { tight } else { lexeme.tight },
                ..lexeme
            };
            parts.push(part);
        }
        parts.extend(lengths.is_empty().then_some(lexeme));
    }
    cut.lexemes = parts;
}

fn is_digits(run: &str) -> bool {
    run.starts_with(|first: char| first.is_ascii_digit())
}

fn digit_runs(word: &str) -> Vec<&str> {
    runs(word, |character| character.is_ascii_digit())
}

fn skeleton(word: &str) -> String {
    digit_runs(word).into_iter().map(|run| if is_digits(run) { "0" } else { run }).collect()
}
