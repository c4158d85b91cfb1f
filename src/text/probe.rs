//! Asking the oracle about text: one string, many at once, or a group that is split until each part has its answer.

use hashbrown::{HashMap, HashSet};

use crate::oracle::Fingerprint;
use crate::{Answer, Limit, Result, Teacher};

/// What the oracle has said.
#[derive(Clone, Debug, Default)]
pub(super) struct Answers {
    /// The answers about tokens. With them, work that a limit cut short is replayed for free.
    known: HashMap<Fingerprint, Answer>,
    /// An accepted text, on which to try whether white space may end a text.
    pub(super) example: String,
    /// The first rejected texts, to be checked against the grammar at the end.
    pub(super) rejected: Vec<String>,
    rejected_bytes: usize,
    /// All rejected texts.
    rejections: HashSet<Fingerprint>,
}

impl Answers {
    const MOST_REJECTED_BYTES: usize = 1 << 20;

    pub(super) fn was_rejected(&self, text: &[char]) -> bool {
        self.rejections.contains(&Fingerprint::of(text))
    }

    /// Keeps a rejected text, while there is room.
    pub(super) fn note_rejection(&mut self, text: &[char]) {
        if self.rejections.insert(Fingerprint::of(text))
            && self.rejected_bytes + text.len() <= Self::MOST_REJECTED_BYTES
        {
            self.rejected_bytes += text.len();
            self.rejected.push(text.iter().collect());
        }
    }
}

#[derive(Debug)]
pub(super) enum Mode {
    Live,
    /// New strings get the answer that is likely, and are listed to be asked together.
    Rehearsal(Vec<(String, Answer)>),
    /// A limit has been reached, and new strings get no answer.
    Halted,
}

/// The teacher, for strings.
pub(super) struct Probe<'a, 'o> {
    pub(super) teacher: &'a mut Teacher<'o, char>,
    pub(super) answers: &'a mut Answers,
    pub(super) mode: Mode,
}

impl Probe<'_, '_> {
    /// The items that one rehearsal looks ahead over.
    const LOOKAHEAD: usize = 16;

    /// Asks about a text that is likely to be accepted.
    pub(super) fn ask(&mut self, text: String) -> Result<Answer> {
        Ok(self.ask_all(&[text])?[0])
    }

    /// Asks about texts that are likely to be accepted.
    pub(super) fn ask_all(&mut self, texts: &[String]) -> Result<Vec<Answer>> {
        self.answer(texts, Answer::Yes)
    }

    /// Asks about a guess.
    pub(super) fn accepts(&mut self, text: String) -> Result<bool> {
        self.accepts_first([text])
    }

    /// Whether the first of these like guesses that gets an answer is accepted.
    pub(super) fn accepts_first(&mut self, texts: impl IntoIterator<Item = String>) -> Result<bool> {
        for text in texts {
            match self.answer(&[text], Answer::No)?[0] {
                Answer::Unknown => {}
                answer => return Ok(answer == Answer::Yes),
            }
        }
        Ok(false)
    }

    fn answer(&mut self, texts: &[String], likely: Answer) -> Result<Vec<Answer>> {
        let keys: Vec<_> = texts.iter().map(Fingerprint::of).collect();
        let new: Vec<_> = keys.iter().zip(texts).filter(|(key, _)| !self.answers.known.contains_key(*key)).collect();

        match &mut self.mode {
            Mode::Live => {
                let words: Vec<Vec<char>> = new.iter().map(|(_, text)| text.chars().collect()).collect();
                let outcome = self.teacher.ask_all(&words);
                for ((key, _), word) in new.into_iter().zip(&words) {
                    let answer = match self.teacher.known(word) {
                        Some(Answer::Unknown) if outcome.is_ok() => self.ask_again(word)?,
                        Some(Answer::Unknown) | None => continue,
                        Some(Answer::No) => {
                            self.answers.note_rejection(word);
                            Answer::No
                        }
                        Some(Answer::Yes) => Answer::Yes,
                    };
                    self.answers.known.insert(*key, answer);
                }
                outcome?;
            }
            Mode::Rehearsal(listed) => {
                for (_, text) in new {
                    if listed.iter().all(|(other, _)| other != text) {
                        listed.push((text.clone(), likely));
                    }
                    if listed.len() == self.teacher.width() {
                        return Err(Limit::Interrupted.into());
                    }
                }
            }
            Mode::Halted => {}
        }
        let listed = if let Mode::Rehearsal(listed) = &self.mode { &listed[..] } else { &[] };
        let assumed = |text| listed.iter().find(|(other, _)| other == text).map_or(Answer::Unknown, |found| found.1);
        Ok(keys
            .iter()
            .zip(texts)
            .map(|(key, text)| self.answers.known.get(key).copied().unwrap_or_else(|| assumed(text)))
            .collect())
    }

    /// Asks about a word that got no answer once more, with white space after it, if the format allows that.
    fn ask_again(&mut self, word: &[char]) -> Result<Answer> {
        for blank in [' ', '\n'] {
            if self.teacher.ask(&self.answers.example.chars().chain([blank]).collect::<Vec<_>>())? == Answer::Yes {
                let padded = [word, &[blank]].concat();
                let answer = self.teacher.ask(&padded)?;
                if answer == Answer::No {
                    self.answers.note_rejection(&padded);
                }
                return Ok(answer);
            }
        }
        Ok(Answer::Unknown)
    }

    /// Asks ahead about guesses, if the oracle answers many strings at once.
    pub(super) fn prefetch(&mut self, texts: impl IntoIterator<Item = String>) -> Result<()> {
        if self.teacher.width() > 1 {
            self.answer(&texts.into_iter().collect::<Vec<_>>(), Answer::No)?;
        }
        Ok(())
    }

    pub(super) fn checkpoint(&mut self) -> Result<()> {
        if matches!(self.mode, Mode::Live) { self.teacher.checkpoint() } else { Ok(()) }
    }

    /// Takes a step for each item. See [`rehearse`](Self::rehearse).
    pub(super) fn each<S: Clone, T, R>(
        &mut self,
        state: &mut S,
        items: &[T],
        step: impl Fn(&mut S, &T, &mut Probe) -> Result<R>,
    ) -> Result<Vec<R>> {
        let take = |index: usize| {
            self.rehearse(state, &items[index..], &step)?;
            step(state, &items[index], self)
        };
        (0..items.len()).map(take).collect()
    }

    /// Takes one step. See [`rehearse`](Self::rehearse).
    pub(super) fn once<S: Clone, R>(
        &mut self,
        state: &mut S,
        step: impl Fn(&mut S, &mut Probe) -> Result<R>,
    ) -> Result<R> {
        self.rehearse(state, &[()], |state, (), probe| step(state, probe))?;
        step(state, self)
    }

    /// If the oracle answers many strings at once, gets the answers that the step for the first item needs.
    ///
    /// The steps run on a copy of the state with likely answers, until they have asked enough to fill a batch. Only
    /// the cache changes, so the outcome is the same for every width.
    pub(super) fn rehearse<S: Clone, T, R>(
        &mut self,
        state: &S,
        items: &[T],
        step: impl Fn(&mut S, &T, &mut Probe) -> Result<R>,
    ) -> Result<()> {
        while self.teacher.width() > 1 && matches!(self.mode, Mode::Live) {
            let mut listed: Vec<(String, Answer)> = Vec::new();
            // While the batch has room, it also gets what follows if one of the first assumptions is wrong.
            for doubted in [None, Some(0), Some(1), Some(0)] {
                match doubted.map(|index| listed.get_mut(index)) {
                    Some(Some((_, assumed))) => *assumed = (*assumed == Answer::No).into(),
                    Some(None) => break,
                    None => {}
                }
                self.mode = Mode::Rehearsal(listed);
                let mut copy = state.clone();
                let idle = |probe: &Self| matches!(&probe.mode, Mode::Rehearsal(listed) if listed.is_empty());
                items.iter().take(Self::LOOKAHEAD).find(|item| step(&mut copy, item, self).is_err() || idle(self));
                listed = match std::mem::replace(&mut self.mode, Mode::Live) {
                    Mode::Rehearsal(listed) => listed,
                    _ => Vec::new(),
                };
                if listed.len() == self.teacher.width() {
                    break;
                }
            }
            if listed.is_empty() {
                break;
            }
            self.prefetch(listed.into_iter().map(|(text, _)| text))?;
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
