//! A class of tokens: lexemes that can stand for each other.

use std::collections::BTreeSet;

use fastrand::Rng;
use hashbrown::HashSet;

use crate::Result;
use crate::text::chars::{Block, Chars, DIGITS, LOWER, QUOTES, UPPER};
use crate::text::cut::Shape;
use crate::text::pattern::Pattern;
use crate::text::shapes::{Outline, Trial};
use crate::text::site::Site;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(in crate::text) struct ClassId(pub(super) usize);

#[derive(Clone, Debug)]
pub(in crate::text) struct Class {
    pub(in crate::text) name: &'static str,
    pub(in crate::text) shape: Shape,
    pub(in crate::text) pattern: Pattern,
    /// The member that stands for the class in queries.
    specimen: String,
    /// Where members are tried. A comment has no place of its own.
    pub(in crate::text) site: Option<Site>,
    /// Whether a text must not hold the same member twice, as with the keys of a table.
    pub(super) distinct: bool,
    /// The letters that may come before the opening quote.
    pub(super) prefixes: BTreeSet<String>,
    /// The members in the examples. The pattern always matches them.
    pub(in crate::text) members: HashSet<String>,
    /// Words that the pattern matches although they are no members: keywords.
    pub(in crate::text) reserved: BTreeSet<String>,
    /// Members that have failed in a place that takes the specimen.
    pub(in crate::text) awkward: Vec<String>,
    /// Keywords that have been found to be members as well.
    pub(super) unreserved: HashSet<String>,
}

impl Class {
    pub(super) fn new(outline: Outline, shape: Shape, site: Option<Site>) -> Self {
        let Outline { name, pattern, specimen } = outline;
        let (prefixes, members, reserved, awkward, unreserved) = Default::default();
        Self { name, shape, pattern, specimen, site, distinct: false, prefixes, members, reserved, awkward, unreserved }
    }

    /// Learns the class of a member. There is none if the pattern's own samples fail: such a word is structure.
    pub(super) fn learn(member: &str, shape: Shape, joiners: &Chars, trial: &mut Trial) -> Result<Option<Self>> {
        let mut outline = outline(member, shape, joiners, trial)?;
        if !outline.pattern.matches(member) {
            outline.pattern = outline.pattern.or(trial.like(member)?);
        }
        if !outline.pattern.matches(&outline.specimen) || !trial.takes(&outline.specimen)? {
            outline.specimen = member.to_owned();
        }
        let mut rng = Rng::with_seed(0);
        let samples: BTreeSet<_> =
            (0..4).map(|_| outline.pattern.sampled(&mut rng)).filter(|sample| sample != member).collect();
        let passed = trial.site.filter(trial.probe, &samples, |sample| sample.to_string())?.len();
        let open = passed > 0 && 2 * passed >= samples.len();
        Ok(open.then(|| Self::new(outline, shape, Some(trial.site.clone()))))
    }

    /// Widens the pattern to a member that it has missed.
    pub(super) fn extend(&mut self, member: &str, joiners: &Chars, trial: &mut Trial) -> Result<()> {
        let other = outline(member, self.shape, joiners, trial)?.pattern;
        self.pattern = match other.matches(member) {
            true if self.fits(&other) => other,
            true => self.pattern.clone().or(other),
            false => self.pattern.clone().or(trial.like(member)?),
        };
        Ok(())
    }

    /// Whether the pattern matches all that the class has been used for.
    pub(super) fn fits(&self, pattern: &Pattern) -> bool {
        pattern.matches(&self.specimen) && self.members.iter().all(|member| pattern.matches(self.unprefixed(member)))
    }

    pub(super) fn matches(&self, text: &str) -> bool {
        self.members.contains(text) || self.pattern.matches(self.unprefixed(text))
    }

    fn unprefixed<'t>(&self, text: &'t str) -> &'t str {
        let (prefix, rest) = split_prefix(text);
        if self.prefixes.contains(prefix) { rest } else { text }
    }

    /// The pattern with the prefixes.
    pub(in crate::text) fn whole_pattern(&self) -> Pattern {
        Pattern::choice(self.prefixes.iter().map(|prefix| Pattern::from(&**prefix)))
            .optional()
            .then(self.pattern.clone())
    }

    /// Whether it is a class of names, some of which are keywords too.
    pub(in crate::text) fn has_soft_keywords(&self) -> bool {
        self.name == "name" && !self.unreserved.is_empty()
    }

    pub(in crate::text) fn specimen(&self) -> &str {
        &self.specimen
    }

    /// The spelling of the class where it has come `count` times before.
    pub(in crate::text) fn spelled(&self, count: usize) -> String {
        let place = self.specimen.rfind(|character: char| character.is_ascii_alphanumeric());
        let Some(place) = place.filter(|_| self.distinct && count > 0) else { return self.specimen.clone() };
        let (before, own, after) =
            (&self.specimen[..place], &self.specimen[place..=place], &self.specimen[place + 1..]);
        let kind = [LOWER, UPPER].into_iter().find(|kind| kind.contains(own)).unwrap_or(DIGITS).as_bytes();
        let places = std::iter::successors(Some(count), |rest| Some(rest / kind.len()).filter(|&rest| rest > 0));
        let tag: String = places.map(|rest| char::from(kind[rest % kind.len()])).collect();
        let candidates = [[before, own, &tag, own, after].concat(), [before, &tag, after].concat()];
        candidates.into_iter().find(|member| self.pattern.matches(member)).unwrap_or_else(|| self.specimen.clone())
    }

    /// Takes a rejected string out of the pattern, with as little else as it can, unless an example needs that part.
    pub(in crate::text) fn narrow(&mut self, rejected: &str) -> bool {
        let rejected = self.unprefixed(rejected);
        let finite = !self.pattern.repeats();
        let mut suspects: Vec<_> =
            rejected.chars().filter(|character| finite || !character.is_ascii_alphanumeric()).collect();
        suspects.sort_by_key(|character| {
            (character.is_ascii(), character.is_ascii_graphic(), self.specimen.contains(*character))
        });
        let used: Chars =
            self.members.iter().flat_map(|member| member.chars()).filter(|used| !used.is_ascii()).collect();
        let with_its_block = |character| {
            let block = Block::beyond_ascii().find(|block| block.chars.contains(character));
            block.map_or(character.into(), |block| block.chars.without(used.clone()))
        };
        let unwanted = suspects.into_iter().map(|character| Some(with_its_block(character))).chain([None]);
        let mut candidates = unwanted.flat_map(|unwanted| self.pattern.narrowings(unwanted.as_ref()));
        let narrower = candidates.find(|pattern| !pattern.matches(rejected) && self.fits(pattern));
        narrower.map(|pattern| self.pattern = pattern).is_some()
    }
}

/// The letters before an opening quote, and the rest.
pub(super) fn split_prefix(text: &str) -> (&str, &str) {
    let length = text.bytes().take(3).take_while(u8::is_ascii_alphanumeric).count();
    text.split_at(if text[length..].starts_with(|next| QUOTES.contains(next)) { length } else { 0 })
}

fn outline(member: &str, shape: Shape, joiners: &Chars, trial: &mut Trial) -> Result<Outline> {
    match shape {
        Shape::Quoted => trial.quoted(member, joiners),
        Shape::Blank => trial.blanks(member),
        Shape::Byte => trial.byte(member),
        Shape::Break => Ok(Outline {
            name: "newline",
            pattern: Pattern::from("\r").optional().then("\n"),
            specimen: "\n".to_owned(),
        }),
        _ => trial.run(member, joiners),
    }
}
