//! Learning what the members of a class look like, from one member and a place to try others in.
//!
//! Each learner here starts from a habit that many formats share, and keeps the parts of it that the oracle confirms.

pub(super) mod body;
mod integer;
mod number;
mod word;

use super::chars::{Chars, DIGITS, LOWER, UPPER, runs, sibling};
use super::pattern::Pattern;
use super::probe::Probe;
use super::site::Site;
use crate::Result;

/// What was learned of a class.
#[derive(Clone, Debug)]
pub(super) struct Outline {
    pub(super) name: &'static str,
    pub(super) pattern: Pattern,
    /// A member that shows as much of the pattern as it can, so that a place that takes it takes the others.
    pub(super) specimen: String,
}

/// Tries candidate members of one class.
pub(super) struct Trial<'t, 'a, 'o> {
    pub(super) probe: &'t mut Probe<'a, 'o>,
    pub(super) site: &'t Site,
    /// Whether white space is free between tokens.
    pub(super) spaced: bool,
}

impl Trial<'_, '_, '_> {
    /// The class of a run of letters and digits. `joiners` are the marks that are known to occur within words.
    pub(super) fn run(&mut self, seed: &str, joiners: &Chars) -> Result<Outline> {
        let numeric = seed.trim_start_matches(['-', '+', '.']).starts_with(|first: char| first.is_ascii_digit());
        if numeric && !self.takes_whole(&seed[..span_of_sign(seed) + 1], "qz")? {
            return self.number(seed);
        }
        self.word(seed, joiners)
    }

    /// The class of a run of blanks.
    pub(super) fn blanks(&mut self, seed: &str) -> Result<Outline> {
        let other = self.site.filter(self.probe, [' ', '\t'], |blank| format!("{seed}{blank}"))?;
        let chars = Chars::from(seed).with(other.into_iter().collect::<Chars>());
        let (first, rest) = seed.split_at(seed.chars().next().map_or(0, char::len_utf8));
        let specimen = [&chars.iter().rev().collect::<String>(), first].concat();
        let least = if self.takes(first)? { "" } else { rest };
        let pattern = Pattern::from(least).then(Pattern::Set(chars).plus());
        Ok(Outline { name: "spaces", pattern, specimen: [least, &specimen].concat() })
    }

    /// The class of one byte of binary data.
    pub(super) fn byte(&mut self, seed: &str) -> Result<Outline> {
        let spread = ['\0', '\u{1}', '\n', 'A', '\u{7f}', '\u{80}', '\u{a7}', '\u{ff}'];
        let mut chars = Chars::from('\0'..='\u{ff}');
        if self.site.filter(self.probe, spread, char::to_string)?.len() < spread.len() {
            chars = self.site.filter(self.probe, chars.iter(), char::to_string)?.into_iter().collect();
        }
        let chars = chars.with(seed);
        let specimen = chars.iter().rev().find(|&byte| byte <= '\u{a7}').map_or(seed.to_owned(), String::from);
        Ok(Outline { name: "byte", pattern: chars.into(), specimen })
    }

    /// The member with each run of digits or letters widened as far as the oracle lets it, the others held still.
    pub(super) fn like(&mut self, member: &str) -> Result<Pattern> {
        let kind = |character| [DIGITS, LOWER, UPPER].into_iter().find(|kind| kind.contains(character));
        let mut parts = Vec::new();
        let mut at = 0;
        for run in runs(member, kind) {
            let site = self.site.inside(&member[..at], &member[at + run.len()..]);
            let mut trial = Trial { probe: self.probe, site: &site, spaced: self.spaced };
            at += run.len();
            let widened = match run.chars().next().and_then(kind) {
                _ if parts.len() >= MOST_RUNS => None,
                Some(DIGITS) => Some(trial.integer(run)?.pattern()),
                Some(letters) if trial.takes(&sibling(run))? => Some(trial.letters_like(run, letters)?),
                _ => None,
            };
            parts.push(widened.filter(|pattern| pattern.matches(run)).unwrap_or(run.into()));
        }
        Ok(Pattern::sequence(parts))
    }

    fn letters_like(&mut self, run: &str, letters: &str) -> Result<Pattern> {
        let set = Pattern::Set(self.one_of(letters, run, |letter| letter.to_string().repeat(run.len()))?);
        Ok(if self.takes(&run.repeat(3))? { set.plus() } else { set.times(run.len(), run.len()) })
    }

    /// The characters of a kind that pass in a place that holds one at a time. The kind's ends speak for the rest if
    /// they agree, and with those of `seen`, which pass.
    fn one_of(&mut self, kind: &str, seen: &str, filler: impl Fn(&char) -> String) -> Result<Chars> {
        let seen = Chars::from(seen).within(kind);
        let ends: Vec<_> = kind.chars().take(1).chain(kind.chars().next_back()).collect();
        let passed =
            self.site.filter(self.probe, ends.iter().filter(|&&end| !seen.contains(end)), |end| filler(end))?;
        let known = seen.with(passed.into_iter().copied().collect::<Chars>());
        if known.is_empty() {
            return Ok(known);
        }
        if ends.iter().all(|&end| known.contains(end)) {
            return Ok(kind.into());
        }
        let passed = self.site.filter(self.probe, kind.chars().filter(|&other| !known.contains(other)), filler)?;
        Ok(known.with(passed.into_iter().collect::<Chars>()))
    }

    pub(super) fn takes(&mut self, filler: &str) -> Result<bool> {
        self.site.takes(self.probe, filler)
    }

    /// Whether the two halves pass together, and not because each passes as a token of its own.
    fn takes_whole(&mut self, head: &str, tail: &str) -> Result<bool> {
        Ok(self.takes(&[head, tail].concat())? && !(self.spaced && self.takes(&[head, " ", tail].concat())?))
    }

    /// [`takes_whole`](Self::takes_whole) for each pair of halves.
    fn take_whole<const N: usize>(&mut self, halves: [(&str, &str); N]) -> Result<[bool; N]> {
        let mut verdicts = [false; N];
        for (verdict, (head, tail)) in verdicts.iter_mut().zip(halves) {
            *verdict = self.takes_whole(head, tail)?;
        }
        Ok(verdicts)
    }
}

/// The runs of a member that are widened one by one. Later ones stay as they are.
const MOST_RUNS: usize = 24;

fn span_of_sign(number: &str) -> usize {
    number.len() - number.trim_start_matches(['-', '+', '.']).len()
}
