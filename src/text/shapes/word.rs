//! Words: which characters may come first, later and last, and how many.

use super::body::JUNK;
use super::{Outline, Trial};
use crate::Result;
use crate::text::chars::{Block, Chars, DIGITS, LOWER, MARKS, UPPER, is_wordy};
use crate::text::pattern::Pattern;

/// A word that may be this much longer than its seed is taken to have no bound.
const LONG: usize = 12;

impl Trial<'_, '_, '_> {
    pub(super) fn word(&mut self, seed: &str, joiners: &Chars) -> Result<Outline> {
        let last = seed.chars().next_back().map(String::from).unwrap_or_default();
        let longer = |extra: usize| [seed, &last.repeat(extra)].concat();
        if !self.takes(&longer(LONG))? {
            let more = (self.site.filter(self.probe, [1], |&extra| longer(extra))?).len();
            return self.short_word(seed, more > 0);
        }
        let rest = self.inner_characters(seed, &last, joiners)?;
        let plain = plainest(&rest).map_or(last, String::from);
        let tail = plain.repeat(2);
        let head = &seed[..seed.chars().next().map_or(0, char::len_utf8)];

        let mut first = Chars::from(head);
        for kind in [LOWER, UPPER, "0", &DIGITS[1..]] {
            first = first.with(self.one_of(kind, head, |character| format!("{character}{tail}"))?);
        }
        if self.spaced && !first.within(DIGITS).is_empty() && self.takes(&format!("7 {tail}"))? {
            first = first.without(DIGITS).with(head);
        }
        let others = rest.without(LOWER).without(UPPER).without(DIGITS);
        for mark in others.ascii() {
            let (head, tail) = (mark.to_string(), &tail);
            if is_wordy(mark) && self.takes(&[&*head, tail].concat())? || self.takes_whole(&head, tail)? {
                first = first.with(mark);
            }
        }
        let foreign = others.without('\0'..='\x7f');
        let letter = foreign.iter().next();
        if let Some(letter) = letter
            && self.takes(&format!("{letter}{tail}"))?
        {
            first = first.with(foreign);
        }

        // Each digit stands for all of them, and each mark for itself.
        let doubtful = |chars: &Chars| {
            chars.within(MARKS).iter().chain(chars.within(DIGITS).iter().next_back()).collect::<Vec<_>>()
        };
        let failing = |all: Vec<char>, passed: Vec<char>| -> Chars {
            let failed = all.into_iter().filter(|character| !passed.contains(character));
            failed
                .map(|character| if character.is_ascii_digit() { DIGITS.into() } else { Chars::from(character) })
                .collect()
        };
        let endings = self.site.filter(self.probe, doubtful(&rest), |ending| format!("{head}{plain}{ending}"))?;
        let last = rest.without(failing(doubtful(&rest), endings));
        let mut alone = Chars::default();
        if let Some(letter) = plainest(&first)
            && (seed == head || self.takes(&letter.to_string())?)
        {
            let passed = self.site.filter(self.probe, doubtful(&first), char::to_string)?;
            alone = first.without(failing(doubtful(&first), passed));
        }

        let opening = plainest(&first.without(rest.clone()).without(MARKS)).or(plainest(&first));
        let opening = if first.within(DIGITS).is_empty() { opening } else { plainest(&first.within(DIGITS)) };
        let kinds = [UPPER, DIGITS].into_iter().filter_map(|kind| plainest(&rest.within(kind)));
        let marks = rest.within(joiners.with('_'));
        let inner = kinds.chain(marks.iter().flat_map(|mark| plain.chars().chain([mark])));
        let specimen = opening.into_iter().chain(inner).chain(plain.chars()).collect();
        Ok(Outline { name: "name", pattern: word_pattern(first, rest, last, alone), specimen })
    }

    /// The characters that may stand inside a word.
    fn inner_characters(&mut self, seed: &str, last: &str, joiners: &Chars) -> Result<Chars> {
        let site = self.site.inside(seed, last);
        let mut rest: Chars = seed.chars().skip(1).chain(last.chars()).collect();
        let kinds = site.filter(self.probe, [LOWER, UPPER, DIGITS], |kind| kind.to_string())?;
        for kind in [LOWER, UPPER, DIGITS] {
            if kinds.contains(&kind) {
                rest = rest.with(kind);
            } else if !rest.within(kind).is_empty() || site.takes(self.probe, &kind[..1])? {
                rest =
                    rest.with(site.filter(self.probe, kind.chars(), char::to_string)?.into_iter().collect::<Chars>());
            }
        }
        let likely = joiners.with(if self.spaced { "_$-." } else { "_" });
        for mark in likely.without(rest.clone()).iter() {
            if self.is_inner_mark(seed, mark, last)? {
                rest = rest.with(mark);
            }
        }
        if rest.within(MARKS).without("_$").iter().count() >= 2 {
            for mark in
                Chars::from(MARKS).without(likely).without(self.site.slot.neighbours()).without(rest.clone()).iter()
            {
                // Where any junk may follow the mark, it opens something else.
                if self.is_inner_mark(seed, mark, last)? && !self.takes(&format!("{seed}{mark}{JUNK}"))? {
                    rest = rest.with(mark);
                }
            }
        }
        if site.takes(self.probe, "é")? && !(self.spaced && site.takes(self.probe, " × ")?) {
            let spell = |blocks: &[Block]| {
                site.slot.fill(&blocks.iter().flat_map(|block| &block.witnesses).collect::<String>())
            };
            let letters = self.probe.sift(vec![Block::letters_beyond_ascii().collect()], spell)?;
            rest = rest.with(letters.into_iter().map(|block| block.chars).collect::<Chars>());
        }
        Ok(rest)
    }

    /// Three in a row tell a part of the word from an operator between two words.
    fn is_inner_mark(&mut self, seed: &str, mark: char, last: &str) -> Result<bool> {
        let marks = mark.to_string().repeat(3);
        Ok(self.takes(&[seed, &marks, last].concat())?
            && !(self.spaced && !is_wordy(mark) && self.takes(&[seed, " ", &marks, " ", last].concat())?))
    }

    /// A word of bounded length: one set of characters if that covers the seed, and else the seed's own shape.
    fn short_word(&mut self, seed: &str, grows: bool) -> Result<Outline> {
        let length = seed.chars().count();
        let mut chars = Chars::default();
        for kind in [LOWER, UPPER, DIGITS] {
            let seen = if length == 1 { seed } else { "" };
            // A digit in a letter's place is more likely a number than one of the same class.
            if kind != DIGITS || seed.contains(|character: char| character.is_ascii_digit()) {
                chars = chars.with(self.one_of(kind, seen, |character| character.to_string().repeat(length))?);
            }
        }
        let Some(plain) = plainest(&chars).filter(|_| seed.chars().all(|character| chars.contains(character))) else {
            return Ok(Outline { name: "code", pattern: self.like(seed)?, specimen: seed.to_owned() });
        };
        let spell = |length: &usize| plain.to_string().repeat(*length);
        let mut most = length + usize::from(grows);
        while grows && most < length + LONG && self.takes(&spell(&(most + 1)))? {
            most += 1;
        }
        let mut least = length;
        while least > 1 && self.takes(&spell(&(least - 1)))? {
            least -= 1;
        }
        let name = if most == 1 { "letter" } else { "code" };
        Ok(Outline { name, pattern: Pattern::Set(chars).times(least, most), specimen: spell(&most) })
    }
}

/// A member that is unlikely to mean something of its own.
fn plainest(chars: &Chars) -> Option<char> {
    "qQ7".chars().find(|&plain| chars.contains(plain)).or_else(|| {
        [LOWER, UPPER, DIGITS]
            .into_iter()
            .find_map(|kind| chars.within(kind).iter().next_back())
            .or(chars.iter().next())
    })
}

fn word_pattern(first: Chars, rest: Chars, last: Chars, alone: Chars) -> Pattern {
    let (uniform, always_alone) = (first == rest && rest == last, alone == first);
    let tail = if last == rest { Pattern::Set(rest).plus() } else { Pattern::Set(rest).star().then(last) };
    match always_alone {
        true if uniform => tail,
        true => Pattern::Set(first).then(tail.optional()),
        false => Pattern::Set(first).then(tail).or(alone),
    }
}
