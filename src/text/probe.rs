//! Asking the oracle about text: one string, many at once, or a group that is split until each part has its answer.

use std::hash::Hash;
use std::ops::Range;

use hashbrown::HashMap;

use super::chars::Chars;
use crate::oracle::Fingerprint;
use crate::{Answer, Result, Teacher};

/// The answers that the text layer has had. With them, work that a limit cut short is replayed for free.
pub(super) type Answers = HashMap<Fingerprint, Answer>;

/// The teacher, for strings.
pub(super) struct Probe<'a, 'o> {
    pub(super) teacher: &'a mut Teacher<'o, char>,
    pub(super) answers: &'a mut Answers,
}

impl Probe<'_, '_> {
    pub(super) fn ask(&mut self, text: String) -> Result<Answer> {
        Ok(self.ask_all(&[text])?[0])
    }

    pub(super) fn accepts(&mut self, text: String) -> Result<bool> {
        Ok(self.ask(text)? == Answer::Yes)
    }

    /// Whether the first of these like strings that gets an answer is accepted.
    pub(super) fn accepts_first(&mut self, texts: impl IntoIterator<Item = String>) -> Result<bool> {
        for text in texts {
            match self.ask(text)? {
                Answer::Unknown => {}
                answer => return Ok(answer == Answer::Yes),
            }
        }
        Ok(false)
    }

    pub(super) fn ask_all(&mut self, texts: &[String]) -> Result<Vec<Answer>> {
        let keys: Vec<_> = texts.iter().map(Fingerprint::of).collect();
        let (new_keys, words): (Vec<Fingerprint>, Vec<Vec<char>>) = (keys.iter().zip(texts))
            .filter(|(key, _)| !self.answers.contains_key(*key))
            .map(|(key, text)| (key, text.chars().collect()))
            .unzip();
        let outcome = self.teacher.ask_all(&words);
        let answered =
            new_keys.into_iter().zip(&words).filter_map(|(key, word)| Some((key, self.teacher.known(word)?)));
        self.answers.extend(answered);
        outcome?;
        Ok(keys.iter().map(|key| self.answers[key]).collect())
    }

    /// Asks ahead of need, if the oracle answers many strings at once.
    pub(super) fn prefetch(&mut self, texts: impl IntoIterator<Item = String>) -> Result<()> {
        if self.teacher.width() > 1 {
            self.ask_all(&texts.into_iter().collect::<Vec<_>>())?;
        }
        Ok(())
    }

    /// The items that pass. Each group is tried in one string, and halved if that fails.
    ///
    /// An item that gets no answer alone is tried twice over, so `spell` should repeat what it is given twice.
    pub(super) fn sift<T: Clone>(&mut self, groups: Vec<Vec<T>>, spell: impl Fn(&[T]) -> String) -> Result<Vec<T>> {
        let mut passed = Vec::new();
        let mut open: Vec<_> = groups.into_iter().filter(|group| !group.is_empty()).collect();
        while !open.is_empty() {
            let answers = self.ask_all(&open.iter().map(|group| spell(group)).collect::<Vec<_>>())?;
            for (mut group, answer) in std::mem::take(&mut open).into_iter().zip(answers) {
                match (answer, &group[..]) {
                    (Answer::Yes, _) => passed.extend(group),
                    (Answer::No, [_]) => {}
                    (Answer::Unknown, [item]) => {
                        if self.accepts(spell(&[item.clone(), item.clone()]))? {
                            passed.extend(group);
                        }
                    }
                    _ => {
                        let second = group.split_off(group.len() / 2);
                        open.extend([group, second]);
                    }
                }
            }
        }
        Ok(passed)
    }
}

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
