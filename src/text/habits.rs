//! Asking one question about many places with a bounded number of queries.

use std::hash::Hash;

use hashbrown::HashMap;

use crate::Result;
use crate::oracle::Fingerprint;

/// How many like answers, with none against them, make a rule.
#[derive(Clone, Copy, Debug)]
pub(super) struct Patience {
    pub(super) yes: u32,
    pub(super) no: u32,
}

/// Answers to one question about many places, kept so that the number of queries does not follow the corpus.
///
/// A place falls under a coarse rule and a finer case. While a rule's cases agree, a few of them settle it. If they
/// disagree, each new case is asked up to a bound, and then the majority decides.
#[derive(Clone, Debug, Default)]
pub(super) struct Habits {
    tallies: HashMap<Fingerprint, Patience>,
    cases: HashMap<Fingerprint, bool>,
}

impl Habits {
    const MOST_CASES: u32 = 48;

    pub(super) fn expect<C: Hash>(&self, rule: impl Hash, case: impl Fn() -> C, patience: Patience) -> Option<bool> {
        let Patience { yes, no } = *self.tallies.get(&Fingerprint::of(&rule))?;
        if no == 0 && yes >= patience.yes || yes == 0 && no >= patience.no {
            return Some(no == 0);
        }
        let known = self.cases.get(&Fingerprint::of(&(rule, case()))).copied();
        known.or((yes + no >= Self::MOST_CASES).then_some(yes > no))
    }

    /// Whether some case of the rule has failed.
    pub(super) fn has_failed(&self, rule: impl Hash) -> bool {
        self.tallies.get(&Fingerprint::of(&rule)).is_some_and(|tally| tally.no > 0)
    }

    pub(super) fn record(&mut self, rule: impl Hash, case: impl Hash, answer: bool) {
        let tally = self.tallies.entry(Fingerprint::of(&rule)).or_insert(Patience { yes: 0, no: 0 });
        if self.cases.insert(Fingerprint::of(&(rule, case)), answer) != Some(answer) {
            *(if answer { &mut tally.yes } else { &mut tally.no }) += 1;
        }
    }

    /// What is expected, or else what `ask` finds.
    pub(super) fn decide<C: Hash>(
        &mut self,
        rule: impl Hash + Copy,
        case: impl Fn() -> C,
        patience: Patience,
        ask: impl FnOnce() -> Result<bool>,
    ) -> Result<bool> {
        if let Some(expected) = self.expect(rule, &case, patience) {
            return Ok(expected);
        }
        let answer = ask()?;
        self.record(rule, case(), answer);
        Ok(answer)
    }
}
