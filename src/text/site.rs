//! Places in a text at which other strings are tried.

use std::ops::Range;

use super::chars::Chars;
use super::probe::Probe;
use crate::Result;

/// A text with one or more holes, which all take the same filler.
#[derive(Clone, Debug)]
pub(super) struct Slot(Vec<String>);

impl Slot {
    /// The holes are in order and do not overlap.
    pub(super) fn new(text: &str, holes: impl IntoIterator<Item = Range<usize>>) -> Self {
        let mut parts = Vec::new();
        let mut at = 0;
        for hole in holes {
            parts.push(text[at..hole.start].to_owned());
            at = hole.end;
        }
        parts.push(text[at..].to_owned());
        Self(parts)
    }

    pub(super) fn at(text: &str, hole: Range<usize>) -> Self {
        Self::new(text, [hole])
    }

    pub(super) fn fill(&self, filler: &str) -> String {
        self.0.join(filler)
    }

    /// The characters that touch a hole.
    pub(super) fn neighbours(&self) -> Chars {
        self.0
            .windows(2)
            .flat_map(|parts| parts[0].chars().next_back().into_iter().chain(parts[1].chars().next()))
            .collect()
    }

    /// The same slot, with each hole between `before` and `after`.
    pub(super) fn inside(&self, before: &str, after: &str) -> Self {
        let last = self.0.len() - 1;
        let wrap = |(index, part): (usize, &String)| {
            [if index > 0 { after } else { "" }, part, if index < last { before } else { "" }].concat()
        };
        Self(self.0.iter().enumerate().map(wrap).collect())
    }
}

/// Where the members of a class are tried.
#[derive(Clone, Debug)]
pub(super) struct Site {
    pub(super) slot: Slot,
    /// A like place, for the strings that get no answer in the first.
    pub(super) spare: Option<Slot>,
}

impl From<Slot> for Site {
    fn from(slot: Slot) -> Self {
        Self { slot, spare: None }
    }
}

impl Site {
    pub(super) fn inside(&self, before: &str, after: &str) -> Self {
        Self {
            slot: self.slot.inside(before, after),
            spare: self.spare.as_ref().map(|slot| slot.inside(before, after)),
        }
    }

    pub(super) fn takes(&self, probe: &mut Probe, filler: &str) -> Result<bool> {
        probe.accepts_first([&self.slot].into_iter().chain(&self.spare).map(|slot| slot.fill(filler)))
    }

    /// For each filler, whether the site takes it.
    pub(super) fn verdicts<const N: usize>(&self, probe: &mut Probe, fillers: [&str; N]) -> Result<[bool; N]> {
        let taken = self.filter(probe, fillers, |filler| filler.to_string())?;
        Ok(fillers.map(|filler| taken.contains(&filler)))
    }

    /// The items whose fillers the site takes, at one query each.
    pub(super) fn filter<T>(
        &self,
        probe: &mut Probe,
        items: impl IntoIterator<Item = T>,
        filler: impl Fn(&T) -> String,
    ) -> Result<Vec<T>> {
        let items: Vec<_> = items.into_iter().collect();
        probe.prefetch(items.iter().map(|item| self.slot.fill(&filler(item))))?;
        let mut taken = Vec::new();
        for item in items {
            if self.takes(probe, &filler(&item))? {
                taken.push(item);
            }
        }
        Ok(taken)
    }
}
