//! Keywords and marks that no example has. Candidates come from the user and from the parser's messages.
//!
//! A candidate is first shown at a few *doors*: places that refuse an unknown word. The parser knows it if it passes there,
//! gets another message than the unknown word, or is refused as a name. Only then is it tried everywhere.

mod complete;
mod places;
mod source;

use std::cmp::Reverse;

use hashbrown::{HashMap, HashSet};

use self::complete::{Lead, quoted, signature};
use self::places::{NAME, Place, Trial, places};
pub use self::source::words_in;
use super::amend::Amender;
use super::chars::{BRACKETS, is_wordy};
use super::examiner::Examiner;
use crate::oracle::Fingerprint;
use crate::{Answer, MembershipOracle, Result};

/// A word that no parser knows.
const UNKNOWN: &str = "qzxq";

/// Messages are read at so many doors, and the user's words are shown at so many.
const MESSAGE_DOORS: usize = 24;
const DOORS: usize = 8;

/// The most words of the user's, and of the messages, that are tried everywhere.
const MOST_KNOWN: usize = 200;
const MOST_QUOTED: usize = 16;

/// So many of the user's words are tried as modifiers, in so many places.
const MOST_MODIFIERS: usize = 150;
const MODIFIER_DOORS: usize = 120;

/// For one word: the most texts that are added to the grammar, and the most that fail to be.
const MOST_USES: usize = 12;

/// For one word: the most rejected texts that are completed, and the most queries for that.
const MOST_LEADS: usize = 6;
const COMPLETION_QUERIES: usize = 2_000;

/// The oracle's messages on the texts that were rejected here. An oracle may forget them.
#[derive(Clone, Debug, Default)]
pub(super) struct Messages(HashMap<Fingerprint, String>);

#[derive(Clone, Debug, PartialEq, Eq)]
enum Verdict {
    Accepted,
    /// The message may be empty.
    Rejected(String),
    Unanswered,
}

pub(super) struct Search<'s, 't, 'e, 'o> {
    pub(super) amender: &'s mut Amender<'t>,
    pub(super) examiner: &'s mut Examiner<'e, 'o>,
    pub(super) messages: &'s mut Messages,
    /// The words that the grammar has gained a place for.
    pub(super) placed: &'s mut Vec<String>,
    pub(super) has_amended: bool,
}

impl Search<'_, '_, '_, '_> {
    pub(super) fn run(&mut self, words: &[String]) -> Result<()> {
        self.examiner.teacher.begin("words");
        let mut places = places(self.amender);
        let doors = self.doors(&places, !words.is_empty())?;
        let mut known = self.words_of_messages(&doors)?;
        let is_thorough = !words.is_empty();
        let (words, mut marks): (Vec<_>, Vec<_>) = words.iter().cloned().partition(|word| word.contains(is_wordy));
        known.extend(self.known(&words, &doors, &places)?);
        // New constructs have new places, first for names and for groups, and then for marks within those.
        known.extend(is_thorough.then(|| NAME.to_owned()));
        marks.sort_by_key(|mark| (BRACKETS.iter().all(|(open, _)| open != mark), Reverse(mark.len())));
        let (mut tried, mut are_sound) = (HashSet::new(), false);
        for word in known.iter().chain(&marks).filter(|word| !word.is_empty() && tried.insert(*word)) {
            if !std::mem::replace(&mut are_sound, true) {
                let mut verdicts = self.ask(places.iter().map(|place| &place.text))?.into_iter();
                places.retain(|_| verdicts.next() == Some(Verdict::Accepted));
            }
            if self.place(word, &places, is_thorough)? {
                (places, are_sound) = (self::places(self.amender), false);
            }
        }
        self.find_modifiers(&words, &places)
    }

    /// Tries the likeliest words a few tokens after each keyword. The parser may know one only there, as `DESC` is.
    fn find_modifiers(&mut self, words: &[String], places: &[Place]) -> Result<()> {
        let mut seen = HashSet::new();
        let keywords =
            places.iter().filter(|place| !words.is_empty() && self.is_keyword(place) && seen.insert(place.token));
        let gaps = Vec::from_iter(keywords.flat_map(|place| place.modified(UNKNOWN)).take(MODIFIER_DOORS));
        let verdicts = self.ask(gaps.iter().map(|gap| &gap.text))?;
        let doors = Vec::from_iter(gaps.iter().zip(verdicts).filter(|(_, verdict)| *verdict != Verdict::Accepted));
        for word in words.iter().filter(|word| word.chars().all(char::is_alphabetic)).take(MOST_MODIFIERS) {
            let trials = Vec::from_iter(doors.iter().map(|(door, _)| door.replaced(word)));
            let verdicts = self.ask(trials.iter().map(|trial| &trial.text))?;
            let accepted = trials.into_iter().zip(verdicts).filter(|(_, verdict)| *verdict == Verdict::Accepted);
            self.add(word, accepted.map(|(trial, _)| (trial, Vec::new())).collect())?;
        }
        Ok(())
    }

    fn ask<'q>(&mut self, texts: impl IntoIterator<Item = &'q String>) -> Result<Vec<Verdict>> {
        let texts = Vec::from_iter(texts);
        let outcome = self.examiner.fetch(texts.iter().copied());
        let verdicts = texts.into_iter().map(|text| match self.examiner.known(text) {
            Some(Answer::Yes) => Verdict::Accepted,
            Some(Answer::No) => {
                let explain = || self.examiner.teacher.explain(&Vec::from_iter(text.chars())).unwrap_or_default();
                Verdict::Rejected(self.messages.0.entry(Fingerprint::of(text)).or_insert_with(explain).clone())
            }
            Some(Answer::Unknown) | None => Verdict::Unanswered,
        });
        let verdicts = verdicts.collect();
        outcome.map(|()| verdicts)
    }

    fn is_keyword(&self, place: &Place) -> bool {
        self.amender.lexer().kind(place.token).and_then(|kind| kind.text()).is_some_and(|text| text.contains(is_wordy))
    }

    /// Places that refuse an unknown word, each with its message. Those that have the most keywords come first.
    fn doors(&mut self, places: &[Place], has_words: bool) -> Result<Vec<(Place, String)>> {
        let mut choices = HashMap::<_, (usize, usize)>::new();
        for place in places {
            let (keywords, all) = choices.entry(place.before).or_default();
            (*keywords, *all) = (*keywords + usize::from(self.is_keyword(place)), *all + 1);
        }
        let (mut ranked, mut seen) = (Vec::from_iter(places), HashMap::<_, usize>::new());
        ranked.sort_by_key(|place| (!self.is_keyword(place), !place.spelling().contains(is_wordy)));
        // One place after each token comes before a second after any.
        let round = |place: &Place| *seen.entry(place.before).and_modify(|round| *round += 1).or_default();
        let mut ranked = Vec::from_iter(ranked.iter().copied().map(round).zip(ranked.iter().copied()));
        ranked.sort_by_key(|(round, place)| {
            (
                !self.is_keyword(place) && *round > 0,
                choices[&place.before].0 == 0,
                *round,
                Reverse(choices[&place.before]),
            )
        });
        let mut doors = Vec::new();
        for (_, place) in ranked.into_iter().take(MESSAGE_DOORS) {
            if let [Verdict::Rejected(message)] = &self.ask([&place.replaced(UNKNOWN).text])?[..] {
                if message.is_empty() && !has_words {
                    break;
                }
                doors.push((place.clone(), message.clone()));
            }
        }
        Ok(doors)
    }

    /// Whether the parser treats the word otherwise than an unknown one.
    fn stands_out(trial: &Trial, verdict: &Verdict, usual: &Verdict) -> bool {
        match (verdict, usual) {
            (Verdict::Rejected(own), Verdict::Rejected(usual)) => {
                let both = [&trial.text, " ", UNKNOWN].concat();
                signature(own, &both) != signature(usual, &both)
            }
            _ => verdict != usual && ![verdict, usual].contains(&&Verdict::Unanswered),
        }
    }

    /// The new words that a message quotes or has in capitals, and that stand out at its door.
    fn words_of_messages(&mut self, doors: &[(Place, String)]) -> Result<Vec<String>> {
        let (mut found, mut seen) = (Vec::new(), HashSet::new());
        for (door, message) in doors {
            // The unknown word may begin something as a name, and only fail later.
            let of_number = match self.is_keyword(door) && !message.is_empty() {
                true => self.ask([&door.replaced("7").text])?.pop(),
                false => None,
            };
            let of_number =
                if let Some(Verdict::Rejected(message)) = of_number { quoted(&message) } else { Vec::new() };
            let is_capital = |word: &&str| word.len() > 1 && word.bytes().all(|byte| byte.is_ascii_uppercase());
            let capitals = message.split(|own| !is_wordy(own)).filter(is_capital).take(MOST_QUOTED);
            let mut words = [quoted(message), of_number].concat();
            words.extend(capitals.flat_map(|word| [word.to_owned(), word.to_ascii_lowercase()]));
            words.retain(|word| {
                let is_old = self.amender.lexer().kinds.iter().filter_map(|kind| kind.text()).any(|own| own == word);
                word.chars().all(char::is_alphabetic) && word != UNKNOWN && !is_old && seen.insert(word.clone())
            });
            let trials = Vec::from_iter(words.iter().map(|word| door.replaced(word)));
            let (verdicts, usual) = (self.ask(trials.iter().map(|own| &own.text))?, Verdict::Rejected(message.clone()));
            let standing = (0..words.len()).filter(|&at| Self::stands_out(&trials[at], &verdicts[at], &usual));
            found.extend(standing.map(|at| words[at].clone()));
        }
        found.truncate(MOST_QUOTED);
        Ok(found)
    }

    /// The words that stand out at some door, or in the place of a name.
    fn known(&mut self, words: &[String], doors: &[(Place, String)], places: &[Place]) -> Result<Vec<String>> {
        if words.is_empty() {
            return Ok(Vec::new());
        }
        let mut seen = HashSet::new();
        let (distinct, alike): (Vec<_>, Vec<_>) =
            doors.iter().partition(|(door, message)| seen.insert((door.before, signature(message, &door.text))));
        let chosen = distinct.into_iter().chain(alike).take(DOORS);
        let mut tests = Vec::from_iter(chosen.map(|(door, own)| (door, Verdict::Rejected(own.clone()))));
        let is_name = |place: &&Place| !self.is_keyword(place) && place.spelling().contains(char::is_alphabetic);
        for name in Vec::from_iter(places.iter().filter(is_name).take(DOORS)) {
            if self.ask([&name.replaced(UNKNOWN).text])? == [Verdict::Accepted] {
                tests.push((name, Verdict::Accepted));
                break;
            }
        }
        let mut is_known = vec![false; words.len()];
        for (place, usual) in tests {
            // What has marks or digits in it may stand out for that reason alone.
            let is_fair = |word: &str| word.chars().all(char::is_alphabetic);
            let open = Vec::from_iter((0..words.len()).filter(|&at| !is_known[at]));
            let trials = Vec::from_iter(open.iter().map(|&at| place.replaced(&words[at])));
            let verdicts = self.ask(trials.iter().map(|trial| &trial.text))?;
            for ((at, trial), verdict) in open.into_iter().zip(&trials).zip(verdicts) {
                is_known[at] = Self::stands_out(trial, &verdict, &usual)
                    && (is_fair(&words[at]) || verdict == Verdict::Accepted && !self.amender.derives(&trial.text));
            }
        }
        let known = words.iter().zip(is_known).filter(|(_, is_known)| *is_known);
        Ok(known.map(|(word, _)| word.clone()).take(MOST_KNOWN).collect())
    }

    /// Tries a word everywhere, and adds the uses that pass. Says whether there were any.
    fn place(&mut self, word: &str, places: &[Place], is_thorough: bool) -> Result<bool> {
        let (is_mark, mut seen) = (!word.contains(is_wordy), HashSet::new());
        let firsts = Vec::from_iter(places.iter().filter(|place| seen.insert(place.token)));
        let keywords = Vec::from_iter(firsts.iter().filter(|place| !is_mark && self.is_keyword(place)));
        let mut trials = Vec::from_iter(keywords.iter().map(|place| place.replaced(word)));
        let openings = trials.len();
        let many = if is_thorough { Vec::from_iter(places) } else { firsts.clone() };
        trials.extend(many.iter().map(|place| place.replaced(word)));
        trials.extend(keywords.iter().flat_map(|place| place.clauses(word)));
        trials.extend(firsts.iter().filter(|_| !is_mark).flat_map(|place| place.cuts(word)));
        let is_short = word.len() == 1 || !is_mark;
        trials.extend(if is_short { &many } else { &firsts }.iter().flat_map(|place| place.insertions(word)));
        for (open, close) in BRACKETS.into_iter().filter(|&(open, _)| open == word) {
            trials.extend(firsts.iter().flat_map(|place| place.bracketed(open, close)));
        }
        trials.extend(firsts.iter().filter(|_| is_mark).flat_map(|place| place.joined(word)));
        let verdicts = self.ask(trials.iter().map(|trial| &trial.text))?;

        let accepted = trials.iter().zip(&verdicts).filter(|(_, verdict)| **verdict == Verdict::Accepted);
        let mut is_placed = self.add(word, accepted.map(|(trial, _)| (trial.clone(), Vec::new())).collect())?;
        if !is_placed && word != NAME && self.amender.lexer().kinds.iter().all(|kind| kind.text() != Some(word)) {
            let usual =
                self.ask(&Vec::from_iter(trials[..openings].iter().map(|trial| trial.replaced(UNKNOWN).text)))?;
            let (mut leads, mut seen) = (Vec::new(), HashSet::new());
            for ((trial, verdict), usual) in trials.into_iter().zip(verdicts).zip(usual) {
                let words = trial.text[trial.span.end..].split_whitespace().count();
                if Self::stands_out(&trial, &verdict, &usual)
                    && let Verdict::Rejected(message) = verdict
                    && seen.insert((signature(&message, &trial.text), words))
                {
                    leads.push(Lead { cursor: trial.span.end, trial, message, brought: Vec::new() });
                }
            }
            leads.truncate(MOST_LEADS);
            let completed = self.complete(leads, COMPLETION_QUERIES)?;
            is_placed = self.add(word, completed)?;
        }
        Ok(is_placed)
    }

    /// Amends the grammar for the accepted texts that need their word. Says whether it did.
    fn add(&mut self, word: &str, accepted: Vec<(Trial, Vec<String>)>) -> Result<bool> {
        let (mut added, mut failed) = (0, 0);
        for (trial, brought) in accepted {
            if added.max(failed) == MOST_USES {
                break;
            }
            if self.amender.derives(&trial.text) {
                continue;
            }
            // A word that passes as any name would, or a mark that passes as free text, shows nothing of itself.
            let may_be_any = word.contains(is_wordy) || self.amender.is_in_class(&trial.text, trial.span.start);
            if word == NAME || !may_be_any || self.ask([&trial.replaced(UNKNOWN).text])? != [Verdict::Accepted] {
                log::debug!("{word:?} passes in {:?}", trial.text);
                let is_added = self.amender.amend(&trial.text, &trial.hints(word, &brought), self.examiner)?;
                *if is_added { &mut added } else { &mut failed } += 1;
                self.has_amended |= is_added;
                if is_added && word != NAME && self.placed.iter().all(|placed| placed != word) {
                    self.placed.push(word.to_owned());
                }
            }
        }
        Ok(added > 0)
    }
}
