//! Regular languages of characters: what the members of a class of tokens look like.

use fastrand::Rng;
use hashbrown::HashSet;
use regex_syntax::hir::{self, Hir, HirKind};

use super::DefinitionError;
use crate::class::Class;

/// A regular expression. The constructors keep it flat, and drop the parts that match nothing.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Pattern {
    /// This text.
    Text(String),
    /// Any one of the characters.
    Set(Class<char>),
    /// The parts in order. With none, the empty text.
    Sequence(Vec<Pattern>),
    /// Any one of the parts. With none, nothing at all.
    Choice(Vec<Pattern>),
    /// The part, or the empty text.
    Optional(Box<Pattern>),
    /// The part, once or more.
    Repeat(Box<Pattern>),
    /// A part that is printed under a name of its own.
    Named(String, Box<Pattern>),
}

impl From<&str> for Pattern {
    fn from(text: &str) -> Self {
        if text.is_empty() { Self::EMPTY } else { Self::Text(text.to_owned()) }
    }
}

impl From<Class<char>> for Pattern {
    fn from(class: Class<char>) -> Self {
        match class.ranges() {
            [] => Self::NOTHING,
            &[(first, last)] if first == last => Self::Text(first.into()),
            _ => Self::Set(class),
        }
    }
}

impl Pattern {
    /// The pattern that matches only the empty text.
    pub const EMPTY: Self = Self::Sequence(Vec::new());
    /// The pattern that matches no text.
    pub const NOTHING: Self = Self::Choice(Vec::new());

    /// No pattern is nested deeper, so that recursion over one is safe.
    const DEEPEST: usize = 190;
    /// A counted repetition is written out, so it needs a bound.
    const LARGEST_COUNT: u32 = 64;
    /// Counts within counts multiply, so what one writes out has a bound too.
    const LARGEST_WRITTEN_OUT: usize = 1 << 16;
    /// A sample this long repeats nothing further, since each level of repetition doubles the expected length.
    const LONG_SAMPLE: usize = 256;

    /// So many matches are drawn in search of a new one.
    const DRAWS: usize = 8;

    /// Reads a regular expression in the syntax of the `regex` crate. A named group becomes a [`Named`](Self::Named).
    ///
    /// # Errors
    /// If it is malformed, or has an anchor, a lazy repetition, a count over 64 or a class that needs Unicode tables.
    pub fn from_regex(regex: &str) -> Result<Self, DefinitionError> {
        let hir = regex_syntax::parse(regex).map_err(|error| DefinitionError::Regex(error.to_string()))?;
        Self::from_hir(&hir).ok_or_else(|| DefinitionError::Regex(format!("{regex} is not a plain pattern")))
    }

    fn from_hir(hir: &Hir) -> Option<Self> {
        let all = |parts: &[Hir]| parts.iter().map(Self::from_hir).collect::<Option<Vec<_>>>();
        Some(match hir.kind() {
            HirKind::Empty => Self::EMPTY,
            HirKind::Literal(literal) => str::from_utf8(&literal.0).ok()?.into(),
            HirKind::Class(hir::Class::Unicode(class)) => {
                Class::new(class.iter().map(|range| range.start()..=range.end())).into()
            }
            HirKind::Class(hir::Class::Bytes(class)) => {
                Class::new(class.iter().map(|range| range.start().into()..=range.end().into())).into()
            }
            HirKind::Repetition(hir::Repetition { min, max, greedy: true, sub })
                if max.unwrap_or(*min) <= Self::LARGEST_COUNT =>
            {
                let (part, least) = (Self::from_hir(sub)?, *min as usize);
                (part.size() * max.unwrap_or(*min) as usize <= Self::LARGEST_WRITTEN_OUT).then_some(())?;
                match max {
                    Some(most) => part.times(least, *most as usize),
                    None if least == 0 => part.star(),
                    None => part.clone().times(least - 1, least - 1).then(part.plus()),
                }
            }
            HirKind::Capture(group) => match &group.name {
                Some(name) => Self::from_hir(&group.sub)?.named(name),
                None => Self::from_hir(&group.sub)?,
            },
            HirKind::Concat(parts) => Self::sequence(all(parts)?),
            HirKind::Alternation(parts) => Self::choice(all(parts)?),
            HirKind::Repetition(_) | HirKind::Look(_) => return None,
        })
    }

    pub(super) fn to_hir(&self, depth: usize) -> Result<Hir, DefinitionError> {
        if depth > Self::DEEPEST {
            return Err(DefinitionError::TooLarge);
        }
        // A name is free unless it names a name, so that a part of a valid pattern can always be given one.
        let step = |part: &Self| usize::from(!matches!(self, Self::Named(..)) || matches!(part, Self::Named(..)));
        let parts = self.parts().iter().map(|part| part.to_hir(depth + step(part))).collect::<Result<Vec<_>, _>>()?;
        let repeated = |min, max, parts| {
            Hir::repetition(hir::Repetition { min, max, greedy: true, sub: Hir::concat(parts).into() })
        };
        Ok(match self {
            Self::Text(text) => Hir::literal(text.as_bytes()),
            Self::Set(class) => {
                let ranges = class.ranges().iter().map(|&(first, last)| hir::ClassUnicodeRange::new(first, last));
                Hir::class(hir::Class::Unicode(hir::ClassUnicode::new(ranges)))
            }
            Self::Sequence(_) | Self::Named(..) => Hir::concat(parts),
            Self::Choice(_) => Hir::alternation(parts),
            Self::Optional(_) => repeated(0, Some(1), parts),
            Self::Repeat(_) => repeated(1, None, parts),
        })
    }

    /// Any one of the characters.
    pub fn set(characters: impl Into<Class<char>>) -> Self {
        characters.into().into()
    }

    /// Any text at all.
    pub(crate) fn any_text() -> Self {
        Self::set(Class::default().complement()).star()
    }

    /// The text, with each ASCII letter in either case.
    pub fn caseless(text: &str) -> Self {
        let cases =
            |letter: char| Self::set(Class::from(letter.to_ascii_lowercase()).with(letter.to_ascii_uppercase()));
        Self::sequence(text.chars().map(cases))
    }

    /// The parts in order.
    pub fn sequence(parts: impl IntoIterator<Item = Self>) -> Self {
        let mut flat = Vec::new();
        for part in parts {
            for part in if let Self::Sequence(inner) = part { inner } else { vec![part] } {
                match (flat.last_mut(), part) {
                    (_, part) if part == Self::NOTHING => return part,
                    (Some(Self::Text(text)), Self::Text(more)) => text.push_str(&more),
                    (_, part) => flat.push(part),
                }
            }
        }
        if flat.len() == 1 { flat.swap_remove(0) } else { Self::Sequence(flat) }
    }

    /// Any one of the parts.
    pub fn choice(parts: impl IntoIterator<Item = Self>) -> Self {
        let mut flat = Vec::new();
        for part in parts {
            for part in if let Self::Choice(inner) = part { inner } else { vec![part] } {
                if !flat.contains(&part) {
                    flat.push(part);
                }
            }
        }
        if flat.len() == 1 { flat.swap_remove(0) } else { Self::Choice(flat) }
    }

    /// This pattern and then the next.
    #[must_use]
    pub fn then(self, next: impl Into<Self>) -> Self {
        Self::sequence([self, next.into()])
    }

    /// This pattern or the other.
    #[must_use]
    pub fn or(self, other: impl Into<Self>) -> Self {
        Self::choice([self, other.into()])
    }

    /// This pattern or the empty text.
    #[must_use]
    pub fn optional(self) -> Self {
        match self {
            Self::Optional(_) => self,
            _ if self == Self::NOTHING || self == Self::EMPTY => Self::EMPTY,
            _ => Self::Optional(Box::new(self)),
        }
    }

    /// One or more copies.
    #[must_use]
    pub fn plus(self) -> Self {
        if self == Self::NOTHING || self == Self::EMPTY { self } else { Self::Repeat(Box::new(self)) }
    }

    /// Any number of copies.
    #[must_use]
    pub fn star(self) -> Self {
        self.plus().optional()
    }

    /// From `least` to `most` copies.
    #[must_use]
    pub fn times(self, least: usize, most: usize) -> Self {
        let further = (least..most).fold(Self::EMPTY, |rest, _| self.clone().then(rest).optional());
        Self::sequence(vec![self; least]).then(further)
    }

    /// The pattern under a name.
    #[must_use]
    pub fn named(self, name: &str) -> Self {
        if self == Self::NOTHING { self } else { Self::Named(name.to_owned(), Box::new(self)) }
    }

    /// The pattern if `present`, and else one that matches nothing.
    pub(crate) fn only_if(self, present: bool) -> Self {
        if present { self } else { Self::NOTHING }
    }

    /// The matches that begin with one of these characters.
    pub(crate) fn starting_with(&self, initials: &Class<char>) -> Self {
        match self {
            Self::Text(text) => self.clone().only_if(text.starts_with(|first| initials.has(first))),
            Self::Set(class) => class.within(initials).into(),
            Self::Sequence(parts) => {
                let solid = parts.iter().position(|part| !part.is_nullable()).map_or(parts.len(), |solid| solid + 1);
                let from = |at: usize| parts[at].starting_with(initials).then(Self::sequence(parts[at + 1..].to_vec()));
                Self::choice((0..solid).map(from))
            }
            Self::Repeat(part) => part.starting_with(initials).then(self.clone().optional()),
            _ => Self::choice(self.parts().iter().map(|part| part.starting_with(initials))),
        }
    }

    /// The patterns that this one is made of.
    pub fn parts(&self) -> &[Self] {
        match self {
            Self::Text(_) | Self::Set(_) => &[],
            Self::Sequence(parts) | Self::Choice(parts) => parts,
            Self::Optional(part) | Self::Repeat(part) | Self::Named(_, part) => std::slice::from_ref(part),
        }
    }

    fn size(&self) -> usize {
        if let Self::Text(text) = self { text.len() } else { 1 + self.parts().iter().map(Self::size).sum::<usize>() }
    }

    /// The same pattern made of other parts.
    pub(crate) fn with_parts(&self, parts: Vec<Self>) -> Self {
        match self {
            Self::Text(_) | Self::Set(_) => self.clone(),
            Self::Sequence(_) => Self::sequence(parts),
            Self::Choice(_) => Self::choice(parts),
            Self::Optional(_) => Self::sequence(parts).optional(),
            Self::Repeat(_) => Self::sequence(parts).plus(),
            Self::Named(name, _) => Self::sequence(parts).named(name),
        }
    }

    /// Whether it matches the empty text.
    pub fn is_nullable(&self) -> bool {
        match self {
            Self::Text(text) => text.is_empty(),
            Self::Set(_) => false,
            Self::Optional(_) => true,
            Self::Choice(parts) => parts.iter().any(Self::is_nullable),
            _ => self.parts().iter().all(Self::is_nullable),
        }
    }

    /// A shortest match, of letters and digits where it has the choice.
    pub fn shortest(&self) -> Option<String> {
        let mut parts = self.parts().iter().map(Self::shortest);
        match self {
            Self::Text(text) => Some(text.clone()),
            Self::Set(class) => {
                let plain =
                    ('a'..='z').chain('A'..='Z').chain('0'..='9').chain(' '..='~').find(|&plain| class.has(plain));
                plain.or(class.iter().next()).map(String::from)
            }
            Self::Optional(_) => Some(String::new()),
            Self::Choice(_) => parts.flatten().min_by_key(String::len),
            _ => parts.try_fold(String::new(), |text, part| Some(text + &part?)),
        }
    }

    /// A random match. Alternatives are equally likely, and most characters are ASCII.
    pub(crate) fn sample(&self, rng: &mut Rng) -> String {
        let mut text = String::new();
        self.sample_into(rng, &mut text);
        text
    }

    /// A random match, if possible one that has not been drawn. A parser may refuse a name or a key that comes twice.
    pub(crate) fn sample_new(&self, rng: &mut Rng, drawn: &mut HashSet<String>) -> String {
        let new = (1..Self::DRAWS).map(|_| self.sample(rng)).find(|member| drawn.insert(member.clone()));
        new.unwrap_or_else(|| self.sample(rng))
    }

    fn sample_into(&self, rng: &mut Rng, text: &mut String) {
        match self {
            Self::Text(own) => text.push_str(own),
            Self::Set(class) => {
                let ascii = class.ranges().partition_point(|(first, _)| first.is_ascii());
                let (ranges, highest) = match ascii > 0 && rng.u8(..8) > 0 {
                    true => (&class.ranges()[..ascii], '\x7f'),
                    false => (class.ranges(), char::MAX),
                };
                // A range weighs as much as it has members, up to those of an alphabet.
                let weight = |&(first, last): &(char, char)| (first..=last.min(highest)).take(26).count() as u32;
                let mut drawn = rng.u32(..ranges.iter().map(weight).sum::<u32>().max(1));
                let range =
                    ranges.iter().find(|range| drawn.checked_sub(weight(range)).map(|rest| drawn = rest).is_none());
                text.extend(range.map(|&(first, last)| rng.char(first..=last.min(highest))));
            }
            Self::Choice(parts) => choose(rng, parts).into_iter().for_each(|part| part.sample_into(rng, text)),
            Self::Optional(_) if rng.u8(..3) == 0 => {}
            Self::Repeat(part) => loop {
                part.sample_into(rng, text);
                if rng.bool() || text.len() > Self::LONG_SAMPLE {
                    break;
                }
            },
            _ => self.parts().iter().for_each(|part| part.sample_into(rng, text)),
        }
    }
}

/// Draws the index as a `u32`, so that it does not depend on the width of `usize`.
pub(crate) fn choose<'a, V>(rng: &mut Rng, values: &'a [V]) -> Option<&'a V> {
    values.get(rng.u32(..values.len().max(1) as u32) as usize)
}
