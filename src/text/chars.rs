//! Sets of characters, and the kinds of character that tend to behave alike.

use std::ops::RangeInclusive;

use fastrand::Rng;

use crate::grammar::Class;

pub(super) const LOWER: &str = "abcdefghijklmnopqrstuvwxyz";
pub(super) const UPPER: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";
pub(super) const DIGITS: &str = "0123456789";
pub(super) const HEX_DIGITS: &str = "0123456789abcdefABCDEF";
pub(super) const MARKS: &str = "!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~";
pub(super) const QUOTES: &str = "\"'`";

/// Whether the character usually runs together with its neighbours into a word.
pub(super) fn is_wordy(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// Whether the character is white space within a line.
pub(super) fn is_blank(character: char) -> bool {
    matches!(character, ' ' | '\t')
}

pub(super) fn is_mark(character: char) -> bool {
    !is_wordy(character) && !character.is_whitespace()
}

pub(super) fn is_bracket(character: char) -> bool {
    "()[]{}".contains(character)
}

/// The closing bracket for an opening one.
pub(super) fn mirror(character: char) -> Option<char> {
    "([{<".find(character).and_then(|index| ")]}>"[index..].chars().next())
}

/// Another word of the same shape: each letter and digit is moved one step, and hexadecimal digits stay such.
pub(super) fn sibling(word: &str) -> String {
    let step = |character| match character {
        '0' => '1',
        '1' => '2',
        '2'..='9' => char::from(character as u8 - 1),
        'f' | 'F' => char::from(character as u8 - 5),
        'z' | 'Z' => char::from(character as u8 - 19),
        'a'..='z' | 'A'..='Z' => char::from(character as u8 + 1),
        _ if character.is_alphabetic() => 'q',
        _ => character,
    };
    // A small change keeps a month a month.
    let kept = if word.bytes().all(|byte| byte.is_ascii_digit()) { word.len().saturating_sub(1) } else { 0 };
    word[..kept].chars().chain(word[kept..].chars().map(step)).collect()
}

/// The maximal runs of characters that are of one kind.
pub(super) fn runs<K: PartialEq>(text: &str, kind: impl Fn(char) -> K) -> Vec<&str> {
    let mut found = Vec::new();
    let mut rest = text;
    while let Some(first) = rest.chars().next().map(&kind) {
        let (run, after) = rest.split_at(span(rest, |character| kind(character) == first));
        found.push(run);
        rest = after;
    }
    found
}

/// The length in bytes of the longest prefix whose characters all pass the test.
pub(super) fn span(text: &str, test: impl Fn(char) -> bool) -> usize {
    text.find(|character| !test(character)).unwrap_or(text.len())
}

/// A set of characters.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Chars(Class<char>);

impl Default for Chars {
    fn default() -> Self {
        Self(Class::new([]))
    }
}

impl From<&str> for Chars {
    fn from(characters: &str) -> Self {
        characters.chars().collect()
    }
}

impl From<char> for Chars {
    fn from(character: char) -> Self {
        (character..=character).into()
    }
}

impl From<RangeInclusive<char>> for Chars {
    fn from(range: RangeInclusive<char>) -> Self {
        Self(Class::new([range]))
    }
}

impl FromIterator<char> for Chars {
    fn from_iter<I: IntoIterator<Item = char>>(characters: I) -> Self {
        Self(Class::new(characters.into_iter().map(|character| character..=character)))
    }
}

impl FromIterator<Chars> for Chars {
    fn from_iter<I: IntoIterator<Item = Chars>>(sets: I) -> Self {
        sets.into_iter().fold(Self::default(), |all, set| all.with(set))
    }
}

impl Chars {
    pub(super) fn class(&self) -> &Class<char> {
        &self.0
    }

    pub(super) fn contains(&self, character: char) -> bool {
        self.0.contains(&character)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn with(&self, other: impl Into<Self>) -> Self {
        Self(Class::new(self.ranges().chain(other.into().ranges())))
    }

    pub(super) fn without(&self, other: impl Into<Self>) -> Self {
        Self(Self(self.0.complement()).with(other).0.complement())
    }

    pub(super) fn within(&self, other: impl Into<Self>) -> Self {
        self.without(Self(other.into().0.complement()))
    }

    pub(super) fn meets(&self, other: &Self) -> bool {
        self.ranges().any(|own| other.ranges().any(|range| own.start() <= range.end() && range.start() <= own.end()))
    }

    pub(super) fn iter(&self) -> impl DoubleEndedIterator<Item = char> {
        self.ranges().flatten()
    }

    /// The members below U+0080.
    pub(super) fn ascii(&self) -> impl Iterator<Item = char> {
        self.iter().take_while(char::is_ascii)
    }

    /// A member, drawn as the grammar's sampler draws it.
    pub(super) fn sample(&self, rng: &mut Rng) -> Option<char> {
        let ranges = self.0.ranges();
        ranges.get(rng.u32(..ranges.len().max(1) as u32) as usize).map(|&(first, last)| rng.char(first..=last))
    }

    fn ranges(&self) -> impl DoubleEndedIterator<Item = RangeInclusive<char>> {
        self.0.ranges().iter().map(|&(first, last)| first..=last)
    }
}

/// Characters that are tested as one, through a few of them.
#[derive(Clone, Debug)]
pub(super) struct Block {
    pub(super) chars: Chars,
    pub(super) witnesses: Vec<char>,
}

impl From<char> for Block {
    fn from(character: char) -> Self {
        Self { chars: character.into(), witnesses: vec![character] }
    }
}

impl Block {
    /// A block whose every member is a witness.
    pub(super) fn whole(chars: Chars) -> Self {
        Self { witnesses: chars.iter().collect(), chars }
    }

    /// A block with the ends of the range as its witnesses.
    fn between(range: RangeInclusive<char>) -> Self {
        Self { witnesses: vec![*range.start(), *range.end()], chars: range.into() }
    }

    /// All of Unicode past ASCII, cut where formats tend to draw a line.
    pub(super) fn beyond_ascii() -> impl Iterator<Item = Self> {
        [
            '\u{80}'..='\u{84}',
            '\u{85}'..='\u{85}',
            '\u{86}'..='\u{9f}',
            '\u{a0}'..='\u{ff}',
            '\u{100}'..='\u{2027}',
            '\u{2028}'..='\u{2029}',
            '\u{202a}'..='\u{d7ff}',
            '\u{e000}'..='\u{fffd}',
            '\u{fffe}'..='\u{ffff}',
            '\u{10000}'..='\u{10ffff}',
        ]
        .into_iter()
        .map(Self::between)
    }

    /// The letters of the widely used scripts other than ASCII.
    pub(super) fn letters_beyond_ascii() -> impl Iterator<Item = Self> {
        [
            'À'..='Ö',
            'Ø'..='ö',
            'ø'..='ÿ',
            'Ā'..='ɏ',
            'Α'..='Ρ',
            'Σ'..='ώ',
            'Ѐ'..='џ',
            'ぁ'..='ゖ',
            'ァ'..='ヺ',
            '一'..='龥',
            '가'..='힣',
        ]
        .into_iter()
        .map(Self::between)
    }
}
