//! The text layer's way to the oracle. Every answer is kept, so that work can be done again without a query.
//!
//! One missing or false answer must not decide a class or a rule. So the oracle is asked about a [twin](twins) of each
//! text that it does not answer, and of a few that it rejects. Once a no has proved false, every no gets a twin.

mod memory;
mod trust;
mod twins;

pub(super) use memory::Memory;

use hashbrown::HashSet;

use self::twins::{Choice, Edit};
use crate::learner::asker::{Respondent, Status};
use crate::lexer::{Lexer, Scanner};
use crate::{Answer, Limit, Result, Teacher};

/// The step that twins are counted under.
const STEP: &str = "second opinions";

/// How a twin is found while there is no lexer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Search {
    /// With no trial. It may be rejected for the edit alone, so only a yes counts.
    Thrifty,
    Thorough,
}

pub(super) struct Examiner<'e, 'o> {
    pub(super) teacher: &'e mut Teacher<'o, char>,
    memory: &'e mut Memory,
    scanner: Option<Scanner>,
}

impl<'e, 'o> Examiner<'e, 'o> {
    pub(super) fn new(teacher: &'e mut Teacher<'o, char>, memory: &'e mut Memory) -> Self {
        Self { teacher, memory, scanner: None }
    }

    /// From now on, texts that this lexer reads alike are twins.
    pub(super) fn rely_on(&mut self, lexer: &Lexer) {
        self.scanner = Some(lexer.scanner());
    }

    /// A respondent that has only the answers so far, and no limits.
    pub(super) fn halted(&self) -> impl Respondent<String> {
        &*self.memory
    }

    pub(super) fn known(&self, text: &str) -> Option<Answer> {
        self.memory.known(text)
    }

    /// Gets the answers that are not known yet, as one batch. Those that came before an error are kept.
    ///
    /// When the first no proves false, it fails as if at a limit: see [`Memory::take_upset`].
    pub(super) fn fetch<'t>(&mut self, texts: impl IntoIterator<Item = &'t String>) -> Result<()> {
        let mut open = Vec::from_iter(texts.into_iter().map(String::as_str).filter(|text| self.known(text).is_none()));
        if open.is_empty() {
            return self.teacher.checkpoint();
        }
        // Suspects are checked with jobs that would be idle, so that they take no round of their own.
        let width = self.teacher.width();
        let room = if width == 1 { usize::MAX } else { open.len().next_multiple_of(width) - open.len() };
        let suspects = self.memory.trust.take_suspects(room);
        let twins = self.twins(&suspects, 1, Search::Thrifty)?;
        self.ask(&open, &Vec::from_iter(twins.into_iter().flatten()))?;
        let mut seen = HashSet::new();
        open.retain(|text| self.known(text).is_none() && seen.insert(*text));
        self.settle(open)?;
        self.check(suspects)
    }

    /// Has a no checked soon, since a rule hangs on it.
    pub(super) fn suspect(&mut self, text: String) {
        if self.memory.heard(&text) == Some(Answer::No) {
            self.memory.trust.suspect(text);
        }
    }

    /// Checks a no at once, and says whether it has a twin. It fails as [`fetch`](Self::fetch) does.
    pub(super) fn confirm(&mut self, text: String) -> Result<bool> {
        let has_twin = self.harmless_edit(&text, Search::Thrifty)?.is_some();
        self.suspect(text);
        let suspects = self.memory.trust.take_suspects(usize::MAX);
        self.check(suspects).map(|()| has_twin)
    }

    pub(super) fn report(&mut self, status: Status) -> Result<()> {
        status.tell(self.teacher)
    }

    /// Asks about those of a learner's texts, and of the twins, that the oracle has not had.
    fn ask(&mut self, texts: &[&str], twins: &[String]) -> Result<()> {
        let all = texts.iter().map(|&text| (text, false)).chain(twins.iter().map(|twin| (&**twin, true)));
        let open = Vec::from_iter(all.filter(|(text, _)| self.memory.heard(text).is_none()));
        let words = Vec::from_iter(open.iter().map(|(text, _)| Vec::from_iter(text.chars())));
        let outcome = self.teacher.ask_all(&words).map(drop);
        for ((text, is_twin), word) in open.into_iter().zip(&words) {
            let Some(answer) = self.teacher.known(word) else { continue };
            log::trace!("{} {answer:?} {text:?}", if is_twin { STEP } else { self.teacher.progress().step });
            match (self.memory.record(text, answer), is_twin) {
                (true, true) => self.teacher.recount(STEP),
                (true, false) => self.memory.trust.hear(text, answer),
                (false, _) => {}
            }
        }
        outcome
    }

    /// Gives the texts their final answers.
    fn settle(&mut self, texts: Vec<&str>) -> Result<()> {
        let (rejected, mut unanswered): (Vec<_>, Vec<_>) =
            texts.into_iter().partition(|text| self.memory.heard(text) == Some(Answer::No));
        for (text, opinion) in rejected.iter().zip(self.opinions(&rejected, 1, Search::Thorough)?) {
            let is_overturned = opinion == Some(Answer::Yes) && self.memory.trust.overturns();
            self.memory.settle(text, is_overturned.into());
        }
        for times in [1, 2] {
            let mut rest = std::mem::take(&mut unanswered);
            while let texts @ [_, ..] = &rest.split_off(rest.len().saturating_sub(self.memory.trust.patience()))[..] {
                for (&text, opinion) in texts.iter().zip(self.opinions(texts, times, Search::Thorough)?) {
                    opinion.into_iter().for_each(|answer| self.memory.trust.hear_twin(answer));
                    match opinion {
                        Some(answer @ (Answer::Yes | Answer::No)) => self.memory.settle(text, answer),
                        _ => unanswered.push(text),
                    }
                }
            }
            unanswered.extend(rest);
        }
        unanswered.into_iter().for_each(|text| self.memory.settle(text, Answer::Unknown));
        Ok(())
    }

    /// A no is false if two twins are accepted.
    fn check(&mut self, mut suspects: Vec<String>) -> Result<()> {
        for times in [1, 2] {
            let mut opinions = self.opinions(&suspects, times, Search::Thrifty)?.into_iter();
            suspects.retain(|_| opinions.next() == Some(Some(Answer::Yes)));
        }
        let Some(text) = suspects.first() else { return Ok(()) };
        log::info!("the oracle rejects {text:?} and accepts two texts like it, so from now on each no is confirmed");
        self.memory.trust.note_false_no();
        Err(Limit::Interrupted.into())
    }

    /// For each text that has a twin, the answer on that.
    fn opinions(&mut self, texts: &[impl AsRef<str>], times: usize, search: Search) -> Result<Vec<Option<Answer>>> {
        let twins = self.twins(texts, times, search)?;
        self.ask(&[], &Vec::from_iter(twins.iter().flatten().cloned()))?;
        Ok(twins.iter().map(|twin| self.memory.heard(twin.as_ref()?)).collect())
    }

    /// Each text after a harmless edit has been made so many times.
    fn twins(&mut self, texts: &[impl AsRef<str>], times: usize, search: Search) -> Result<Vec<Option<String>>> {
        let twin = |text: &str| Ok(self.harmless_edit(text, search)?.map(|edit| edit.twin(text, times)));
        texts.iter().map(AsRef::as_ref).map(twin).collect()
    }

    fn harmless_edit(&mut self, text: &str, search: Search) -> Result<Option<Edit>> {
        if let Some(scanner) = &mut self.scanner {
            return Ok(Edit::unnoticed_by(scanner, text));
        } else if search == Search::Thrifty {
            return Ok(self.memory.trials.likely_gap(text));
        }
        loop {
            let edit = match self.memory.trials.choose(text) {
                Choice::Harmless(edit) => return Ok(Some(edit)),
                Choice::Untried(edit) => edit,
                Choice::None => return Ok(None),
            };
            let mut is_accepted = None;
            for trial in edit.trials(&self.memory.examples) {
                if is_accepted != Some(false) {
                    self.ask(&[], std::slice::from_ref(&trial))?;
                    let answer = self.memory.heard(&trial).filter(|&answer| answer != Answer::Unknown);
                    is_accepted = answer.map(|answer| answer == Answer::Yes).or(is_accepted);
                }
            }
            self.memory.trials.note(edit, is_accepted);
        }
    }
}

impl Respondent<String> for Examiner<'_, '_> {
    fn answer(&mut self, status: Status, queries: &[String], answers: &mut Vec<Answer>) -> Result<()> {
        self.report(status)?;
        let outcome = self.fetch(queries);
        answers.extend(queries.iter().map_while(|text| self.known(text)));
        outcome
    }
}
