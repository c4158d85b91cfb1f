//! Widen: make the grammar derive a lesson, by the best explanation that holds.
//!
//! Explanations are compared after a query or two each. Only the winner is verified, and a counterexample reopens the
//! choice, which then costs little because the answers are kept.

use std::cmp::Reverse;
use std::sync::Arc;

use super::explain::{Explanation, Place};
use super::fold::Care;
use super::trials::trials;
use crate::learner::lazy::engine::HANDY;
use crate::learner::lazy::session::Session;
use crate::learner::lazy::working::{Fill, Model, Rule, literal};
use crate::learner::lazy::{Engine, Token};
use crate::{Answer, Result};

/// After this many refuted winners, a lesson is taken as it stands, or dropped if no example needs it. A large grammar
/// has many such lessons, and drops them sooner.
const ATTEMPTS: usize = 12;
const OPTIONAL_ATTEMPTS: usize = 3;
const SMALL_GRAMMAR: usize = 40;
/// An explanation is tried if it may cost at most this much more than the cheapest so far.
const MARGIN: f32 = 1.4;
/// The search ends with this many proposals, or with this many that cost about what was hoped.
const MOST_PROPOSALS: usize = 12;
const MOST_FULFILLED: usize = 4;
/// How many ways to split a rule are tried.
const MOST_PIECES: usize = 30;
/// What it costs to put two operators in one class although the examples tell them apart.
const STRANGERS: f32 = 1.5;
/// What it costs to derive none of what another proposal adds.
const NARROWNESS: f32 = 2.5;
/// How many open examples have a say, how much, and the worth of getting further in one without deriving it.
const LATER_EXAMPLES: usize = 100;
const FORESIGHT: f32 = 2.0;
const PROGRESS: f32 = 0.3;
/// Longer words have no say, and are not used for tests.
const LONGEST_SOURCE: usize = 100;

struct Proposal {
    model: Arc<Model>,
    rule: Rule,
    cost: f32,
}

impl Session<'_> {
    /// The source is the word that was reduced to the lesson. It stops short if it finds a fault in the grammar.
    pub fn widen(&mut self, lesson: &[Token], source: &[Token]) -> Result<()> {
        if !self.attempt(lesson, ATTEMPTS, f32::MAX, Some(source))? && self.faults.is_empty() {
            let mut rules = self.model.rules.clone();
            let start = rules.wrap_start(lesson);
            rules.add(start, &literal(lesson));
            self.adopt(rules.tidy());
        }
        Ok(())
    }

    /// Says whether an explanation held that costs no more than `dearest`.
    pub fn widen_if_cheap(&mut self, lesson: &[Token], dearest: f32) -> Result<bool> {
        let attempts = if self.model.rules.list.len() <= SMALL_GRAMMAR { ATTEMPTS } else { OPTIONAL_ATTEMPTS };
        self.attempt(lesson, attempts, dearest, None)
    }

    fn attempt(&mut self, lesson: &[Token], attempts: usize, dearest: f32, source: Option<&[Token]>) -> Result<bool> {
        let old = self.model.clone();
        let mut explanations = self.explain(lesson);
        explanations.retain(|explanation| explanation.hope <= dearest);
        for _ in 0..attempts {
            let mut proposals = self.propose(&explanations)?;
            proposals.retain(|proposal| proposal.cost <= dearest);
            let Some(Proposal { model, rule, .. }) = self.best(proposals, source) else { break };
            if self.verify(&old, &model, &rule)?.is_none() {
                self.adopt(model);
                let tidied = self.model.rules.clone().tidy_deeply(|other| other.head == rule.head);
                self.adopt(tidied);
                return Ok(true);
            }
            if !self.faults.is_empty() {
                break;
            }
        }
        Ok(false)
    }

    /// The explanations that survive a probe, each folded as far as probes allow.
    fn propose(&mut self, explanations: &[Explanation]) -> Result<Vec<Proposal>> {
        if self.is_parallel() {
            self.expect_only(self.likely_queries(explanations));
        }
        let mut proposals: Vec<Proposal> = Vec::new();
        let (mut pieces, mut fulfilled, mut cheapest) = (0, 0, f32::MAX);
        for explanation in explanations {
            if fulfilled >= MOST_FULFILLED
                || proposals.len() >= MOST_PROPOSALS
                || explanation.hope >= cheapest + MARGIN + self.hindsight()
            {
                break;
            }
            if let Place::Piece(..) = explanation.place {
                pieces += 1;
                if pieces > MOST_PIECES {
                    continue;
                }
            }
            self.judge.checkpoint()?;
            let (model, rule) = explanation.apply(&self.model);
            // An explanation that costs more must allow more.
            let adds_nothing = || {
                let reach = self.reach(&model, &rule, 4);
                proposals.iter().any(|proposal| reach.iter().all(|word| proposal.model.accepts(word)))
            };
            if explanation.hope >= cheapest && adds_nothing() || !self.survives(&model, &rule)? {
                continue;
            }
            let (model, rule) = self.fold(Arc::new(model), rule, Care::Light)?;
            let cost =
                explanation.cost(&self.model, &rule) + if self.pairs_strangers(explanation)? { STRANGERS } else { 0.0 };
            cheapest = cheapest.min(cost);
            fulfilled += usize::from(cost < explanation.hope + 0.3);
            proposals.push(Proposal { model, rule, cost });
        }
        Ok(proposals)
    }

    /// Whether the new rule lets in no known rejection, and holds at one more site.
    fn survives(&mut self, new: &Model, rule: &Rule) -> Result<bool> {
        self.judge.begin("widen");
        let rejected = match self.engine.answers.refute(&self.engine.model, new, rule) {
            Some(_) => return Ok(false),
            None => match self.elsewhere(new, rule) {
                Some(word) if self.ask(&word)? == Answer::No => word,
                _ => return Ok(true),
            },
        };
        self.answers.mark_telling(&rejected);
        Ok(false)
    }

    /// Whether the hints or the examples show two operators to be unlike, although the grammar so far cannot tell them apart.
    fn pairs_strangers(&mut self, explanation: &Explanation) -> Result<bool> {
        let separates = |token| self.hints.separators.contains(&token);
        if explanation.peers(&self.model).is_some_and(|[one, other]| separates(one) != separates(other)) {
            return Ok(true);
        }
        self.judge.begin("widen");
        let swaps = self.swaps(explanation);
        for word in &swaps {
            if self.ask(word)? != Answer::No {
                return Ok(false);
            }
        }
        Ok(!swaps.is_empty())
    }
}

impl Engine {
    /// From 0 to 1, how far the examples are many enough to overrule the cost of an explanation.
    fn hindsight(&self) -> f32 {
        (self.examples.len().saturating_sub(60) as f32 / 120.0).min(1.0)
    }

    /// Weighs cost against how much each proposal derives: of what the others add, and of the examples to come.
    fn best(&self, mut proposals: Vec<Proposal>, source: Option<&[Token]>) -> Option<Proposal> {
        if proposals.len() < 2 {
            return proposals.pop();
        }
        let reaches: Vec<_> = proposals.iter().map(|proposal| self.reach(&proposal.model, &proposal.rule, 8)).collect();
        let failing = |word| Some((word, self.model.failure(word)?));
        let examples = self.examples.iter().take_while(|word| source.is_some() && word.len() <= LONGEST_SOURCE);
        let later: Vec<_> = examples.map(Vec::as_slice).filter_map(failing).take(LATER_EXAMPLES).collect();
        let source = source.filter(|word| word.len() <= LONGEST_SOURCE).and_then(failing);
        for Proposal { model, cost, .. } in &mut proposals {
            let gain = |&(word, failure): &(&[Token], usize)| {
                model.failure(word).map_or(1.0, |now| if now > failure { PROGRESS } else { 0.0 })
            };
            let missed = |reach: &Vec<Vec<Token>>| {
                reach.iter().filter(|word| !model.accepts(word)).count() as f32 / reach.len().max(1) as f32
            };
            *cost += NARROWNESS * reaches.iter().map(missed).fold(0.0, f32::max);
            *cost -= (FORESIGHT + self.hindsight()) * later.iter().map(gain).sum::<f32>().ln_1p()
                + source.as_ref().map_or(0.0, gain).ceil();
        }
        proposals.into_iter().min_by(|a, b| a.cost.total_cmp(&b.cost))
    }

    /// A sample of the sentences that the rule adds.
    fn reach(&self, new: &Model, rule: &Rule, turns: usize) -> Vec<Vec<Token>> {
        let trials = new.find(rule).map(|id| trials(new, &self.history, id, turns, self.rng.get_seed()));
        let words = trials.iter().flatten().map(|trial| new.spell(trial));
        words.filter(|word| word.len() <= HANDY && !self.model.accepts(word)).collect()
    }

    /// The new rule at the site of its head that has refuted most.
    fn elsewhere(&self, new: &Model, rule: &Rule) -> Option<Vec<Token>> {
        let id = new.find(rule)?;
        let mut sites = new.sites(rule.head);
        sites.sort_by_cached_key(|path| Reverse(self.history.blame(new, path.last().map(|slot| slot.rule))));
        let mut words = sites.iter().map(|path| new.spell(&new.embed(vec![id], path, &mut Fill::Solid)));
        words.find(|word| self.answers.get(word) != Some(Answer::Yes) && !self.model.accepts(word))
    }

    /// If the explanation makes peers of two operators: for each, a long example with the other in all its places.
    fn swaps(&self, explanation: &Explanation) -> Vec<Vec<Token>> {
        let swap = |(from, to): (Token, Token)| {
            let host =
                self.examples.iter().rfind(|example| example.len() <= LONGEST_SOURCE && example.contains(&from))?;
            Some(host.iter().map(|&token| if token == from { to } else { token }).collect())
        };
        let operators =
            explanation.peers(&self.model).filter(|peers| peers.iter().all(|token| !self.habits.closes(Some(token))));
        operators
            .and_then(|[one, other]| [(one, other), (other, one)].into_iter().map(swap).collect())
            .unwrap_or_default()
    }

    /// What proposing the first few explanations will probably ask.
    fn likely_queries(&self, explanations: &[Explanation]) -> Vec<Vec<Token>> {
        let mut words = Vec::new();
        for explanation in explanations.iter().take(8) {
            let (model, rule) = explanation.apply(&self.model);
            if self.answers.refutation(&self.model, &model, &rule).is_none() {
                words.extend(self.elsewhere(&model, &rule));
                words.extend(self.swaps(explanation));
                words.extend(self.likely_probes(&model, &rule).into_iter().take(2));
            }
        }
        words
    }
}
