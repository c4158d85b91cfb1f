//! Regular languages of characters: what a class of tokens may look like.

use fastrand::Rng;
use hashbrown::HashSet;

use super::chars::{Chars, span};

/// A regular expression. It is run as the automaton whose states are its places.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Pattern {
    Text(String),
    Set(Chars),
    Sequence(Vec<Pattern>),
    Choice(Vec<Pattern>),
    Optional(Box<Pattern>),
    /// One or more.
    Repeat(Box<Pattern>),
    /// A part that gets a rule of its own in the grammar.
    Named(&'static str, Box<Pattern>),
}

impl From<&str> for Pattern {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl From<Chars> for Pattern {
    fn from(chars: Chars) -> Self {
        Self::Set(chars)
    }
}

/// One end of a string.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum End {
    First,
    Last,
}

impl Pattern {
    /// Any one of the characters.
    pub(super) fn set(chars: impl Into<Chars>) -> Self {
        Self::Set(chars.into())
    }

    pub(super) fn empty() -> Self {
        Self::Sequence(Vec::new())
    }

    pub(super) fn sequence(parts: impl IntoIterator<Item = Self>) -> Self {
        let mut flat = Vec::new();
        for part in parts {
            match part {
                Self::Sequence(inner) => flat.extend(inner),
                Self::Text(text) if text.is_empty() => {}
                part if part.is_void() => return Self::Choice(Vec::new()),
                part => flat.push(part),
            }
        }
        if flat.len() == 1 { flat.swap_remove(0) } else { Self::Sequence(flat) }
    }

    pub(super) fn choice(parts: impl IntoIterator<Item = Self>) -> Self {
        let mut flat = Vec::new();
        for part in parts {
            match part {
                Self::Choice(inner) => flat.extend(inner),
                part if part.is_void() || flat.contains(&part) => {}
                part => flat.push(part),
            }
        }
        if flat.len() == 1 { flat.swap_remove(0) } else { Self::Choice(flat) }
    }

    pub(super) fn then(self, next: impl Into<Self>) -> Self {
        Self::sequence([self, next.into()])
    }

    pub(super) fn or(self, other: impl Into<Self>) -> Self {
        Self::choice([self, other.into()])
    }

    pub(super) fn optional(self) -> Self {
        if self.is_void() || self == Self::empty() { Self::empty() } else { Self::Optional(Box::new(self)) }
    }

    pub(super) fn plus(self) -> Self {
        if self.is_void() { self } else { Self::Repeat(Box::new(self)) }
    }

    pub(super) fn star(self) -> Self {
        self.plus().optional()
    }

    /// From `least` to `most` copies.
    pub(super) fn times(self, least: usize, most: usize) -> Self {
        let further = (least..most).fold(Self::empty(), |rest, _| self.clone().then(rest).optional());
        Self::sequence(vec![self; least]).then(further)
    }

    /// The pattern if `present`, and else one that matches nothing.
    pub(super) fn only_if(self, present: bool) -> Self {
        if present { self } else { Self::Choice(Vec::new()) }
    }

    pub(super) fn named(self, name: &'static str) -> Self {
        if self.is_void() { self } else { Self::Named(name, Box::new(self)) }
    }

    /// Whether it plainly matches nothing.
    pub(super) fn is_void(&self) -> bool {
        match self {
            Self::Set(chars) => chars.is_empty(),
            Self::Choice(parts) => parts.is_empty(),
            _ => false,
        }
    }

    /// Whether it matches strings of unbounded length.
    pub(super) fn repeats(&self) -> bool {
        matches!(self, Self::Repeat(_)) || self.parts().iter().any(Self::repeats)
    }

    pub(super) fn matches(&self, text: &str) -> bool {
        self.longest_prefix(text) == Some(text.len())
    }

    /// The length in bytes of the longest prefix that matches.
    pub(super) fn longest_prefix(&self, text: &str) -> Option<usize> {
        self.advance(text, vec![0]).into_iter().max()
    }

    /// The offsets at which a match can end that begins at one of `starts`.
    fn advance(&self, text: &str, mut starts: Vec<usize>) -> Vec<usize> {
        if starts.is_empty() {
            return starts;
        }
        match self {
            Self::Text(own) => {
                starts.into_iter().filter(|&at| text[at..].starts_with(own)).map(|at| at + own.len()).collect()
            }
            Self::Set(chars) => {
                let step = |at: usize| text[at..].chars().next().filter(|&next| chars.contains(next));
                starts.into_iter().filter_map(|at| Some(at + step(at)?.len_utf8())).collect()
            }
            Self::Sequence(parts) => parts.iter().fold(starts, |starts, part| part.advance(text, starts)),
            Self::Choice(parts) => distinct(parts.iter().flat_map(|part| part.advance(text, starts.clone())).collect()),
            Self::Optional(part) => {
                starts.extend(part.advance(text, starts.clone()));
                distinct(starts)
            }
            Self::Repeat(part) => part.advance_repeatedly(text, starts),
            Self::Named(_, part) => part.advance(text, starts),
        }
    }

    fn advance_repeatedly(&self, text: &str, mut starts: Vec<usize>) -> Vec<usize> {
        let mut ends = Vec::new();
        if let (Self::Set(chars), &[at]) = (self, &starts[..]) {
            let run = &text[at..at + span(&text[at..], |next| chars.contains(next))];
            return run.char_indices().map(|(offset, next)| at + offset + next.len_utf8()).collect();
        }
        let mut reached = HashSet::new();
        while !starts.is_empty() {
            starts = self.advance(text, starts);
            starts.retain(|&end| reached.insert(end));
            ends.extend(&starts);
        }
        ends
    }

    /// The characters that a match can have at this end.
    pub(super) fn edge(&self, end: End) -> Chars {
        match self {
            Self::Text(text) if end == End::First => text.chars().next().into_iter().collect(),
            Self::Text(text) => text.chars().next_back().into_iter().collect(),
            Self::Set(chars) => chars.clone(),
            Self::Sequence(parts) => {
                let mut inward: Vec<_> = parts.iter().collect();
                if end == End::Last {
                    inward.reverse();
                }
                let solid = inward.iter().position(|part| !part.matches("")).map_or(parts.len(), |index| index + 1);
                inward[..solid].iter().map(|part| part.edge(end)).collect()
            }
            _ => self.parts().iter().map(|part| part.edge(end)).collect(),
        }
    }

    /// The sets for the first character and for the others, if the pattern is that of a plain word.
    pub(super) fn as_word(&self) -> Option<(Chars, Chars)> {
        let (first, rest) = (self.edge(End::First), self.parts().last()?.edge(End::First));
        let word = Self::Set(first.clone()).then(Self::Set(rest.clone()).star());
        (*self == word || *self == Self::Set(rest.clone()).plus()).then_some((first, rest))
    }

    pub(super) fn sampled(&self, rng: &mut Rng) -> String {
        let mut text = String::new();
        self.sample(rng, &mut text);
        text
    }

    /// Appends a random match.
    pub(super) fn sample(&self, rng: &mut Rng, out: &mut String) {
        match self {
            Self::Text(text) => out.push_str(text),
            Self::Set(chars) => out.extend(chars.sample(rng)),
            Self::Choice(parts) if parts.is_empty() => {}
            Self::Choice(parts) => parts[rng.u32(..parts.len() as u32) as usize].sample(rng, out),
            Self::Optional(_) if rng.u8(..3) == 0 => {}
            Self::Repeat(part) => (0..rng.u8(1..4)).for_each(|_| part.sample(rng, out)),
            _ => self.parts().iter().for_each(|part| part.sample(rng, out)),
        }
    }

    /// Every pattern that is this one with `unwanted` taken from one set, or else with one alternative less.
    pub(super) fn narrowings(&self, unwanted: Option<&Chars>) -> Vec<Self> {
        let mut found = match (self, unwanted) {
            (Self::Set(chars), Some(unwanted)) if chars.meets(unwanted) => {
                vec![Self::Set(chars.without(unwanted.clone()))]
            }
            _ => Vec::new(),
        };
        for (index, part) in self.parts().iter().enumerate() {
            let mut narrower = part.narrowings(unwanted);
            if unwanted.is_none() && matches!(self, Self::Choice(_) | Self::Optional(_)) {
                narrower.push(Self::Choice(Vec::new()));
            }
            found.extend(narrower.into_iter().map(|part| self.with_part(index, part)));
        }
        found
    }

    fn with_part(&self, index: usize, part: Self) -> Self {
        let mut parts = self.parts().to_vec();
        parts[index] = part;
        match self {
            Self::Choice(_) => Self::choice(parts),
            Self::Optional(_) => Self::sequence(parts).optional(),
            Self::Repeat(_) => Self::sequence(parts).plus(),
            Self::Named(name, _) => Self::sequence(parts).named(name),
            _ => Self::sequence(parts),
        }
    }

    fn parts(&self) -> &[Self] {
        match self {
            Self::Text(_) | Self::Set(_) => &[],
            Self::Sequence(parts) | Self::Choice(parts) => parts,
            Self::Optional(part) | Self::Repeat(part) | Self::Named(_, part) => std::slice::from_ref(part),
        }
    }
}

fn distinct(mut offsets: Vec<usize>) -> Vec<usize> {
    offsets.sort_unstable();
    offsets.dedup();
    offsets
}
