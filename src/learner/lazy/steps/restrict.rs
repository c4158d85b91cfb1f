//! Restrict: find the bans that take one sentence out of the grammar with the least harm.
//!
//! Most bans that break a derivation miss its fault. Such a ban takes right sentences with it, so the oracle is asked
//! about a few of those that the best ban takes, and what it accepts counts against every ban.

use std::cell::OnceCell;

use hashbrown::HashSet;

use super::bans::Ban;
use super::trials::trials;
use crate::learner::lazy::engine::HANDY;
use crate::learner::lazy::session::Session;
use crate::learner::lazy::working::Model;
use crate::learner::lazy::{Engine, Token};
use crate::{Answer, Result};

/// An ambiguous sentence has another derivation after each ban. Only dropping rules is sure to end that.
const MOST_NARROWINGS: usize = 4;
/// How many bans the oracle has a say on, and how many sentences it sees for each.
const MOST_CHECKS: usize = 6;
const CASUALTIES: usize = 4;
/// How many of the latest accepted words are missed if they are lost.
const WITNESSES: usize = 1_000;
// The harm of a new symbol, and of losing a witness, a casualty, a lesson, and a lesson that looks like the examples.
const SYMBOL: f32 = 0.15;
const WITNESS: f32 = 0.2;
const CASUALTY: f32 = 0.8;
const LESSON: f32 = 0.5;
const USUAL_LESSON: f32 = 1.5;
/// What a ban gains, times the logarithm of the number of rejected sentences that it takes.
const GAIN: f32 = 2.5;
/// The harm of touching a rule, times the logarithm of its age. The latest change is the likeliest cause.
const AGE: f32 = 0.5;

/// A word that should stay derived.
struct Need {
    word: Vec<Token>,
    worth: f32,
}

struct Candidate {
    ban: Ban,
    model: Model,
    unambiguous: OnceCell<Model>,
    /// The harm so far, which grows as it reads the needs.
    harm: f32,
    read: usize,
    gain: f32,
    is_checked: bool,
}

impl Candidate {
    fn derives(&self, word: &[Token]) -> bool {
        match word.len() {
            0..=HANDY => self.model.accepts(word),
            _ => self.unambiguous.get_or_init(|| Model::new(self.model.disambiguated())).accepts(word),
        }
    }
}

impl Session<'_> {
    /// The grammar without the sentence. A ban that spares the others that are `rejected` may have missed the cause.
    pub fn restricted(&mut self, fault: &[Token], rejected: &[Vec<Token>]) -> Result<Option<Model>> {
        let mut needs = self.needs();
        let (mut model, mut checks) = (Model::new(self.model.rules.clone()), MOST_CHECKS);
        for round in 0.. {
            self.judge.checkpoint()?;
            if !model.accepts(fault) {
                break;
            }
            // A ban may have to start above the start symbol.
            model.rules.wrap_start(fault);
            model = Model::new(model.rules);
            let mut bans = Ban::all(&model, &self.brackets, &model.derivation(fault).unwrap_or_default());
            bans.retain(|ban| round < MOST_NARROWINGS || matches!(ban, Ban::Rule(_)));
            let candidates = self.candidates(&model, bans, fault, rejected);
            let Some(best) = self.mildest(&model, candidates, &mut needs, &mut checks)? else {
                return Ok(None);
            };
            model = best.model.rules.tidy_deeply(|_| true);
        }
        Ok(Some(model))
    }

    /// Whichever candidate leads reads on to its next loss, so that most never read far.
    fn mildest(
        &mut self,
        model: &Model,
        mut candidates: Vec<Candidate>,
        needs: &mut Vec<Need>,
        checks: &mut usize,
    ) -> Result<Option<Candidate>> {
        let unambiguous = Model::new(model.disambiguated());
        loop {
            let score = |&index: &usize| candidates[index].harm - candidates[index].gain;
            let Some(index) = (0..candidates.len()).min_by(|a, b| score(a).total_cmp(&score(b))) else {
                return Ok(None);
            };
            let leader = &mut candidates[index];
            let tokens: Vec<_> = model.rule(leader.ban.target()).body.iter().filter_map(|sym| sym.token()).collect();
            let is_lost = |need: &Need| {
                need.worth > 0.0 && tokens.iter().all(|token| need.word.contains(token)) && !leader.derives(&need.word)
            };
            if let Some(offset) = needs[leader.read..].iter().position(is_lost) {
                let need = &mut needs[leader.read + offset];
                // Only now is it worth finding out whether the word was derived to begin with.
                if !unambiguous.accepts(&need.word) {
                    need.worth = 0.0;
                }
                leader.harm += need.worth;
                leader.read += offset + 1;
            } else if leader.is_checked || *checks == 0 {
                return Ok(Some(candidates.swap_remove(index)));
            } else {
                (leader.read, leader.is_checked, *checks) = (needs.len(), true, *checks - 1);
                let words = self.taken_by(model, leader);
                let accepted = self.those_answered(Answer::Yes, &words)?;
                needs.extend(accepted.into_iter().map(|word| Need { word, worth: CASUALTY }));
            }
        }
    }
}

impl Engine {
    fn needs(&self) -> Vec<Need> {
        let lessons =
            self.lessons.iter().map(|word| (word, if self.habits.is_usual(word) { USUAL_LESSON } else { LESSON }));
        let latest = self.answers.accepted.iter().rev().map(|judged| &judged.word).filter(|word| word.len() <= HANDY);
        let witnesses = latest.take(WITNESSES).map(|word| (word, WITNESS));
        lessons.chain(witnesses).map(|(word, worth)| Need { word: word.clone(), worth }).collect()
    }

    fn candidates(&self, model: &Model, bans: Vec<Ban>, fault: &[Token], rejected: &[Vec<Token>]) -> Vec<Candidate> {
        let rejected: Vec<_> = rejected.iter().filter(|word| model.accepts(word)).collect();
        let mut seen = HashSet::new();
        let candidate = |ban: Ban| {
            let narrow = Model::new(ban.apply(model, &self.brackets).filter(|rules| seen.insert(rules.list.clone()))?);
            let growth = narrow.useful_size().saturating_sub(model.rules.size());
            if !ban.is_sure() && narrow.accepts(fault) {
                return None;
            }
            let age = self.history.age(model, ban.target()).min(self.history.age(model, ban.host()));
            let taken = rejected.iter().filter(|word| !narrow.accepts(word)).count() as f32;
            Some(Candidate {
                ban,
                harm: SYMBOL * growth as f32 + AGE * (age as f32).ln_1p(),
                gain: GAIN * taken.ln_1p(),
                model: narrow,
                unambiguous: OnceCell::new(),
                read: 0,
                is_checked: false,
            })
        };
        bans.into_iter().filter_map(candidate).collect()
    }

    /// The shortest of some new sentences that the ban takes out.
    fn taken_by(&self, model: &Model, candidate: &Candidate) -> Vec<Vec<Token>> {
        let through = |id| trials(model, &self.history, id, 24, self.rng.get_seed());
        let derivations = [candidate.ban.host(), candidate.ban.target()].into_iter().flat_map(through);
        let mut words: Vec<_> = derivations.map(|derivation| model.spell(&derivation)).collect();
        words.sort_by(|a, b| (a.len(), a).cmp(&(b.len(), b)));
        words.dedup();
        let is_new = |word: &Vec<Token>| word.len() <= HANDY && self.answers.get(word).is_none();
        words.into_iter().filter(|word| is_new(word) && !candidate.model.accepts(word)).take(CASUALTIES).collect()
    }
}
