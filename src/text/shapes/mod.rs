//! Learning what the members of a class look like, from one member and a place to try others in.
//!
//! Each learner here starts from a habit that many formats share, and keeps the parts of it that the oracle confirms.

mod body;
mod integer;
mod number;
mod word;

pub(super) use body::Body;

use super::chars::{Chars, DIGITS, LOWER, UPPER, runs, sibling};
use super::site::{Probe, Site};
use crate::learner::asker::all;
use crate::lexer::{Matcher, Pattern};

/// What was learned of a class.
#[derive(Clone, Debug)]
pub(super) struct Outline {
    pub(super) name: &'static str,
    pub(super) pattern: Pattern,
    /// A member that shows as much of the pattern as it can, so that a place that takes it takes the others.
    pub(super) specimen: String,
}

impl Outline {
    /// The members that begin with one of these characters, as some do with `initial`.
    pub(super) fn starting_with(mut self, initials: &Chars, initial: char) -> Self {
        if let Some(first) = self.specimen.chars().next().filter(|&first| !initials.has(first)) {
            self.specimen = format!("{initial}{}", &self.specimen[first.len_utf8()..]);
        }
        Self { pattern: self.pattern.starting_with(initials), ..self }
    }
}

/// Tries candidate members of one class.
#[derive(Clone, Copy)]
pub(super) struct Trial<'t, 'a> {
    pub(super) probe: &'t Probe<'a>,
    pub(super) site: &'t Site,
    /// Whether white space is free between tokens.
    pub(super) spaced: bool,
    /// Whether a number may have a fraction. In `1.2.3` none has.
    pub(super) fractional: bool,
    /// Whether a number may end with a point. In `1..2` none does.
    pub(super) open_ended: bool,
    /// Whether a number may have a sign. In `3-5` none has.
    pub(super) signed: bool,
}

impl Trial<'_, '_> {
    /// The class of a run of letters and digits. `joiners` are the marks that are known to occur within words.
    pub(super) async fn run(&self, seed: &str, joiners: &Chars) -> Outline {
        let numeric = seed.trim_start_matches(['-', '+', '.']).starts_with(|first: char| first.is_ascii_digit());
        if numeric && !self.takes_whole(&seed[..span_of_sign(seed) + 1], "qz").await {
            return self.number(seed).await;
        }
        self.word(seed, joiners).await
    }

    /// The member with each run of digits or letters widened as far as the oracle lets it, the others held still.
    pub(super) async fn like(&self, member: &str) -> Pattern {
        let kind = |character| [DIGITS, LOWER, UPPER].into_iter().find(|kind| kind.contains(character));
        let mut parts = Vec::new();
        let mut at = 0;
        for run in runs(member, kind) {
            let site = self.site.inside(&member[..at], &member[at + run.len()..]);
            let trial = Trial { site: &site, ..*self };
            at += run.len();
            let widened = match run.chars().next().and_then(kind) {
                _ if parts.len() >= MOST_RUNS => None,
                Some(DIGITS) => Some(trial.integer(run).await.pattern()),
                Some(letters) if trial.takes(&sibling(run)).await => Some(trial.letters_like(run, letters).await),
                _ => None,
            };
            parts.push(
                widened
                    .filter(|pattern| Matcher::new(std::slice::from_ref(pattern)).matches(run))
                    .unwrap_or(run.into()),
            );
        }
        Pattern::sequence(parts)
    }

    async fn letters_like(&self, run: &str, letters: &str) -> Pattern {
        let set = Pattern::set(self.one_of(letters, run, |letter| letter.to_string().repeat(run.len())).await);
        if self.takes(&run.repeat(3)).await { set.plus() } else { set.times(run.len(), run.len()) }
    }

    /// The characters of a kind that pass in a place that holds one at a time. The kind's ends speak for the rest if
    /// they agree, and with those of `seen`, which pass.
    async fn one_of(&self, kind: &str, seen: &str, filler: impl Fn(&char) -> String) -> Chars {
        let seen = Chars::from(seen).within(kind);
        let ends: Vec<_> = kind.chars().take(1).chain(kind.chars().next_back()).collect();
        let passed = self.site.filter(self.probe, ends.iter().filter(|&&end| !seen.has(end)), |end| filler(end)).await;
        let known = seen.with(passed.into_iter().copied().collect::<Chars>());
        if known.is_empty() {
            return known;
        }
        if ends.iter().all(|&end| known.has(end)) {
            return kind.into();
        }
        let passed = self.site.filter(self.probe, kind.chars().filter(|&other| !known.has(other)), filler).await;
        known.with(passed.into_iter().collect::<Chars>())
    }

    pub(super) async fn takes(&self, filler: &str) -> bool {
        self.site.takes(self.probe, filler).await
    }

    /// Whether the two halves pass together, and not because each passes as a token of its own.
    async fn takes_whole(&self, head: &str, tail: &str) -> bool {
        self.takes(&[head, tail].concat()).await && !(self.spaced && self.takes(&[head, " ", tail].concat()).await)
    }

    /// [`takes_whole`](Self::takes_whole) for each pair of halves.
    async fn take_whole<const N: usize>(&self, halves: [(&str, &str); N]) -> [bool; N] {
        let verdicts = all(halves.map(|(head, tail)| self.takes_whole(head, tail))).await;
        std::array::from_fn(|index| verdicts[index])
    }
}

/// The runs of a member that are widened one by one. Later ones stay as they are.
const MOST_RUNS: usize = 24;

fn span_of_sign(number: &str) -> usize {
    number.len() - number.trim_start_matches(['-', '+', '.']).len()
}
