//! The learner's state.

use std::sync::{Arc, OnceLock};

use fastrand::Rng;

use super::Token;
use super::knowledge::{Answers, Brackets, Counts, Habits, History, Neighbours, Odds};
use super::session::{Judge, Session};
use super::steps::Guessing;
use super::working::{Model, Rules};
use crate::{Answer, Result};

/// Up to this length, a word is quick to parse with any grammar. Work that is done again and again skips longer ones.
pub(super) const HANDY: usize = 48;

const MOST_REPAIRS: usize = 200;

/// What a layer below expects of some tokens.
#[derive(Clone, Debug, Default)]
pub(crate) struct Hints {
    /// Each opener with its closer.
    pub(crate) brackets: Vec<[Token; 2]>,
    /// Those that part the elements of a list in most formats that have them.
    pub(crate) separators: Vec<Token>,
}

/// The lazy learner on tokens.
#[derive(Clone, Debug)]
pub(crate) struct Engine {
    pub(super) model: Arc<Model>,
    /// The model in a form that reads long words in linear time.
    unambiguous: OnceLock<Arc<Model>>,
    /// Distinct, shortest first.
    pub(super) examples: Vec<Vec<Token>>,
    /// The short words that the grammar was widened for.
    pub(super) lessons: Vec<Vec<Token>>,
    /// Lessons that a repair has undone, the earliest last.
    pub(super) lost: Vec<Vec<Token>>,
    /// Rejected sentences of the grammar that wait for a repair.
    pub(super) faults: Vec<Vec<Token>>,
    pub(super) answers: Answers,
    pub(super) neighbours: Neighbours,
    pub(super) habits: Habits,
    pub(super) brackets: Brackets,
    pub(super) counts: Counts,
    pub(crate) hints: Hints,
    /// Learning again what a repair has lost brings new faults. After so many repairs, the rest are left as they are.
    pub(crate) most_repairs: usize,
    pub(super) history: History,
    pub(super) reduction_odds: Odds,
    pub(super) guessing: Guessing,
    /// The changes since the whole grammar was last folded.
    pub(super) unpolished: usize,
    /// Whether the grammar has been through the last steps since it changed.
    pub(super) settled: bool,
    pub(super) rng: Rng,
}

impl Engine {
    pub(crate) fn new(seed: u64) -> Self {
        Self {
            model: Arc::new(Model::new(Rules::default())),
            unambiguous: OnceLock::new(),
            examples: Vec::new(),
            lessons: Vec::new(),
            lost: Vec::new(),
            faults: Vec::new(),
            answers: Answers::default(),
            neighbours: Neighbours::default(),
            habits: Habits::default(),
            brackets: Brackets::default(),
            counts: Counts::default(),
            hints: Hints::default(),
            most_repairs: MOST_REPAIRS,
            history: History::default(),
            reduction_odds: Odds::default(),
            guessing: Guessing::default(),
            unpolished: 0,
            settled: true,
            rng: Rng::with_seed(seed),
        }
    }

    /// Takes further examples, which it trusts and keeps even if the judge then fails.
    pub(crate) fn learn(&mut self, examples: &[Vec<Token>], judge: &mut dyn Judge) -> Result<()> {
        for example in examples {
            if self.answers.get(example) != Some(Answer::Yes) {
                self.answers.trust(example);
                self.note(example);
            }
        }
        self.examples.extend_from_slice(examples);
        self.examples.sort_by(|a, b| (a.len(), a).cmp(&(b.len(), b)));
        self.examples.dedup();
        self.brackets = Brackets::of(&self.examples, &self.hints.brackets);
        self.answers.accepted.iter().for_each(|judged| self.brackets.note(&judged.word));
        self.habits = Habits::of(&self.examples, &self.brackets);
        Session::new(self, judge).run()
    }

    /// Takes in what an accepted word shows.
    pub(super) fn note(&mut self, word: &[Token]) {
        self.neighbours.note(word);
        self.brackets.note(word);
        self.counts.note(word);
    }

    pub(super) fn adopt(&mut self, model: impl Into<Arc<Model>>) {
        self.model = model.into();
        self.history.note(&self.model);
        self.unambiguous = OnceLock::new();
        self.settled = false;
    }

    /// The grammar, in the form that reads this word fastest.
    pub(super) fn model_for(&self, word: &[Token]) -> &Arc<Model> {
        match word.len() {
            0..=HANDY => &self.model,
            _ => self.unambiguous.get_or_init(|| Arc::new(Model::new(self.model.disambiguated()))),
        }
    }

    pub(super) fn derives(&self, word: &[Token]) -> bool {
        self.model_for(word).accepts(word)
    }

    /// Whether the word has been rejected, or is not worth asking about.
    pub(super) fn is_written_off(&self, word: &[Token]) -> bool {
        self.answers.get(word).map_or_else(|| self.neighbours.is_hopeless(word), |answer| answer == Answer::No)
    }
}
