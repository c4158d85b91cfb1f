//! Words: which characters may come first, later and last, and how many.

use super::{Outline, Trial};
use crate::learner::asker::{all, both, filter};
use crate::lexer::Pattern;
use crate::text::chars::{Chars, DIGITS, FOREIGN_LETTERS, LOWER, MARKS, UPPER, is_wordy, plainest, witnesses};

/// A word that may be this much longer than its seed is taken to have no bound.
const LONG: usize = 12;

impl Trial<'_, '_> {
    pub(super) async fn word(&self, seed: &str, joiners: &Chars) -> Outline {
        let last = seed.chars().next_back().map(String::from).unwrap_or_default();
        let longer = |extra: usize| [seed, &last.repeat(extra)].concat();
        if !self.takes(&longer(LONG)).await {
            let more = (self.site.filter(self.probe, [1], |&extra| longer(extra)).await).len();
            return self.short_word(seed, more > 0).await;
        }
        let rest = self.inner_characters(seed, &last, joiners).await;
        let plain = plainest(&rest).map_or(last, String::from);
        let tail = plain.repeat(2);
        let head = &seed[..seed.chars().next().map_or(0, char::len_utf8)];

        let mut first = Chars::from(head);
        let kinds =
            [LOWER, UPPER, "0", &DIGITS[1..]].map(|kind| self.one_of(kind, head, |first| format!("{first}{tail}")));
        first = first.with(Chars::from_iter(all(kinds).await));
        if self.spaced && !first.within(DIGITS).is_empty() && self.takes(&format!("7 {tail}")).await {
            first = first.without(DIGITS).with(head);
        }
        let others = rest.without(LOWER).without(UPPER).without(DIGITS);
        for mark in others.iter().take_while(char::is_ascii) {
            let (head, tail) = (mark.to_string(), &tail);
            if (is_wordy(mark) || self.is_listed(seed, joiners, mark).await)
                && self.takes(&[&*head, tail].concat()).await
                || self.takes_whole(&head, tail).await
            {
                first = first.with(mark);
            }
        }
        let foreign = others.without('\0'..='\x7f');
        let letter = foreign.iter().next();
        if let Some(letter) = letter
            && self.takes(&format!("{letter}{tail}")).await
        {
            first = first.with(foreign);
        }

        // Each digit stands for all of them, and each mark for itself.
        let doubtful =
            |chars: &Chars| chars.within(MARKS).iter().chain(chars.within(DIGITS).iter().last()).collect::<Vec<_>>();
        let failing = |all: Vec<char>, passed: Vec<char>| -> Chars {
            let failed = all.into_iter().filter(|character| !passed.contains(character));
            failed
                .map(|character| if character.is_ascii_digit() { DIGITS.into() } else { Chars::from(character) })
                .collect()
        };
        let endings = self.site.filter(self.probe, doubtful(&rest), |ending| format!("{head}{plain}{ending}")).await;
        let last = rest.without(failing(doubtful(&rest), endings));
        let mut alone = Chars::default();
        if let Some(letter) = plainest(&first)
            && (seed == head || self.takes(&letter.to_string()).await)
        {
            let passed = self.site.filter(self.probe, doubtful(&first), char::to_string).await;
            alone = first.without(failing(doubtful(&first), passed));
        }

        // A sign before a digit may begin a number.
        let signs = first.within("+-.").iter().filter(|_| !rest.within(DIGITS).is_empty()).collect::<Vec<_>>();
        let signs = Chars::from_iter(filter(signs, async |sign| !self.takes(&format!("{sign}7{tail}")).await).await);

        let opening = plainest(&first.without(rest.clone()).without(MARKS)).or(plainest(&first));
        let opening = if first.within(DIGITS).is_empty() { opening } else { plainest(&first.within(DIGITS)) };
        let kinds = [UPPER, DIGITS].into_iter().filter_map(|kind| plainest(&rest.within(kind)));
        let marks = rest.within(joiners.with('_'));
        let inner = kinds.chain(marks.iter().flat_map(|mark| plain.chars().chain([mark])));
        let specimen = opening.into_iter().chain(inner).chain(plain.chars()).collect();
        let [second, only] = [&rest, &last].map(|chars| chars.without(DIGITS));
        let signed = Pattern::set(&signs).then(word_pattern(second, rest.clone(), last.clone(), only));
        let pattern = word_pattern(first.without(&signs), rest, last, alone.without(&signs)).or(signed);
        Outline { name: "NAME", pattern: pattern.or(alone.within(signs)), specimen }
    }

    /// The characters that may stand inside a word.
    async fn inner_characters(&self, seed: &str, last: &str, joiners: &Chars) -> Chars {
        let site = self.site.inside(seed, last);
        let mut rest: Chars = seed.chars().skip(1).chain(last.chars()).collect();
        let kinds = site.filter(self.probe, [LOWER, UPPER, DIGITS], |kind| kind.to_string()).await;
        for kind in [LOWER, UPPER, DIGITS] {
            if kinds.contains(&kind) {
                rest = rest.with(kind);
            } else if !rest.within(kind).is_empty() || site.takes(self.probe, &kind[..1]).await {
                rest = rest
                    .with(site.filter(self.probe, kind.chars(), char::to_string).await.into_iter().collect::<Chars>());
            }
        }
        let marks = joiners.with('_').with(if self.spaced { "$" } else { "" }).without(&rest);
        let marks = filter(marks.iter(), async |&mark| self.is_inner_mark(seed, mark, last, joiners).await);
        let letters = async {
            let is_wordy = site.takes(self.probe, "é").await && !(self.spaced && site.takes(self.probe, " × ").await);
            let scripts = FOREIGN_LETTERS.map(Chars::from).into_iter().filter(|_| is_wordy).collect();
            site.sift(self.probe, vec![scripts], |scripts| scripts.iter().map(witnesses).collect()).await
        };
        let (marks, letters) = both(marks, letters).await;
        rest = rest.with(Chars::from_iter(marks)).with(Chars::from_iter(letters));
        rest
    }

    /// Three in a row tell a part of the word from an operator between two words.
    async fn is_inner_mark(&self, seed: &str, mark: char, last: &str, joiners: &Chars) -> bool {
        let marks = mark.to_string().repeat(3);
        self.takes(&[seed, &marks, last].concat()).await
            && (!(self.spaced && !is_wordy(mark) && self.takes(&[seed, " ", &marks, " ", last].concat()).await)
                || self.is_listed(seed, joiners, mark).await)
    }

    /// Whether the mark is known to join, and words may stand in a row. Then a space beside it tells nothing.
    async fn is_listed(&self, seed: &str, joiners: &Chars, mark: char) -> bool {
        self.spaced && joiners.has(mark) && self.takes(&[seed, " ", seed].concat()).await
    }

    /// A word of bounded length: one set of characters if that covers the seed, and else the seed's own shape.
    async fn short_word(&self, seed: &str, grows: bool) -> Outline {
        let length = seed.chars().count();
        let mut chars = Chars::default();
        for kind in [LOWER, UPPER, DIGITS] {
            let seen = if length == 1 { seed } else { "" };
            // A digit in a letter's place is more likely a number than one of the same class.
            if kind != DIGITS || seed.contains(|character: char| character.is_ascii_digit()) {
                chars = chars.with(self.one_of(kind, seen, |character| character.to_string().repeat(length)).await);
            }
        }
        let Some(plain) = plainest(&chars).filter(|_| seed.chars().all(|character| chars.has(character))) else {
            return Outline { name: "CODE", pattern: self.like(seed).await, specimen: seed.to_owned() };
        };
        let spell = |length: &usize| plain.to_string().repeat(*length);
        let mut most = length + usize::from(grows);
        while grows && most < length + LONG && self.takes(&spell(&(most + 1))).await {
            most += 1;
        }
        let mut least = length;
        while least > 1 && self.takes(&spell(&(least - 1))).await {
            least -= 1;
        }
        let name = if most == 1 { "LETTER" } else { "CODE" };
        Outline { name, pattern: Pattern::set(chars).times(least, most), specimen: spell(&most) }
    }
}

fn word_pattern(first: Chars, rest: Chars, last: Chars, alone: Chars) -> Pattern {
    let (uniform, always_alone) = (first == rest && rest == last, alone == first);
    let tail = if last == rest { Pattern::set(rest).plus() } else { Pattern::set(rest).star().then(last) };
    match always_alone {
        true if uniform => tail,
        true => Pattern::set(first).then(tail.optional()),
        false => Pattern::set(first).then(tail).or(alone),
    }
}
