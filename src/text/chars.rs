//! The kinds of character that tend to behave alike.

use std::ops::RangeInclusive;

use crate::class::Class;

pub(super) type Chars = Class<char>;

pub(super) const LOWER: &str = "abcdefghijklmnopqrstuvwxyz";
pub(super) const UPPER: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";
pub(super) const DIGITS: &str = "0123456789";
pub(super) const HEX_DIGITS: &str = "0123456789abcdefABCDEF";
pub(super) const MARKS: &str = "!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~";
pub(super) const QUOTES: &str = "\"'`";
pub(super) const BRACKETS: [(&str, &str); 3] = [("(", ")"), ("[", "]"), ("{", "}")];

/// All of Unicode past ASCII, cut where formats tend to draw a line.
pub(super) const BEYOND_ASCII: [RangeInclusive<char>; 12] = [
    '\u{80}'..='\u{84}',
    '\u{85}'..='\u{85}',
    '\u{86}'..='\u{9f}',
    '\u{a0}'..='\u{ff}',
    '\u{100}'..='\u{2027}',
    '\u{2028}'..='\u{2029}',
    '\u{202a}'..='\u{d7ff}',
    '\u{e000}'..='\u{fefe}',
    '\u{feff}'..='\u{feff}',
    '\u{ff00}'..='\u{fffd}',
    '\u{fffe}'..='\u{ffff}',
    '\u{10000}'..='\u{10ffff}',
];

/// The letters of the widely used scripts other than ASCII.
pub(super) const FOREIGN_LETTERS: [RangeInclusive<char>; 11] = [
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
];

/// Whether the character usually runs together with its neighbours into a word.
pub(super) fn is_wordy(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

pub(super) fn is_mark(character: char) -> bool {
    character.is_ascii_punctuation() && character != '_'
}

/// Whether the text has several lines or words.
pub(super) fn is_phrase(text: &str) -> bool {
    text.contains('\n') || text.trim().contains(' ')
}

pub(super) fn is_bracket(character: char) -> bool {
    "()[]{}".contains(character)
}

/// The closer that goes with an opener: its marks backwards, with each bracket turned round.
pub(super) fn mirror(opener: &str) -> String {
    let turned = |mark| "([{<".find(mark).map_or(mark, |index| char::from(b")]}>"[index]));
    opener.chars().rev().map(turned).collect()
}

/// The characters through which a set is tested: all of it within ASCII, and else the ends of its ranges.
pub(super) fn witnesses(chars: &Chars) -> String {
    let ends = chars.ranges().iter().flat_map(|&(first, last)| [first, last]).filter(|end| !end.is_ascii());
    chars.iter().take_while(char::is_ascii).chain(Chars::from_iter(ends).iter()).collect()
}

/// A member that is unlikely to mean something of its own.
pub(super) fn plainest(chars: &Chars) -> Option<char> {
    let last_of = |kind| chars.within(kind).iter().last();
    let plain = "qQ7".chars().find(|&plain| chars.has(plain));
    plain.or_else(|| [LOWER, UPPER, DIGITS].into_iter().find_map(last_of)).or(chars.iter().next())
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
