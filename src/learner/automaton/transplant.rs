//! Transplant: try in one place what a like place reads, also across modules, and learn what the oracle accepts.
//!
//! This is the substitutability of the papers, as a source of guesses: if two strings stand in each other's stead
//! somewhere, then the *rival* may fit wherever the *model* does.

use std::collections::{BTreeMap, BinaryHeap};

use hashbrown::{HashMap, HashSet};

use super::audit::ROUGH;
use super::engine::{Engine, Example, Oracle};
use super::fans::Fan;
use super::network::{Label, StateId};
use crate::Answer;
use crate::learner::Token;
use crate::learner::asker::{all, filter, pause};

/// At most so many strings are tried for each edge that the network has.
const TRIALS_AN_EDGE: usize = 10;

/// What fewer than one example in so many is expected to need is not worth its rules.
const RAREST: f64 = 2_000.0;

/// A corpus with a lower share of novel examples has shown what transplants would, and they only add faults.
const LEAST_NOVELTY: f64 = 0.15;

/// A model keeps so many rivals.
const RIVALS: usize = 64;

/// So many strings are tried side by side.
const WINDOW: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Trial<'f> {
    fan: usize,
    model: &'f [Label],
    rival: &'f [Label],
}

/// What a rival has to its name beside one model.
#[derive(Clone, Copy, Default)]
struct Record {
    fans: u32,
    uses: u32,
}

#[derive(Default)]
struct Tally {
    passed: u32,
    failed: u32,
}

impl Tally {
    fn note(&mut self, passes: bool) {
        *(if passes { &mut self.passed } else { &mut self.failed }) += 1;
    }

    /// The failures that passes do not outweigh.
    fn doubt(&self) -> f64 {
        f64::from(self.failed) / f64::from(1 + 4 * self.passed)
    }
}

/// The trials to come, the most promising first. One moves back when like ones fail.
struct Agenda<'f> {
    fans: &'f [Fan],
    /// With the promise now and at first, as bits, which sort as positive numbers do.
    queue: BinaryHeap<(u64, u64, Trial<'f>)>,
    steps: usize,
    /// By model and rival, by state and the rival's beginning, and by the rival's end and what follows it.
    pairs: HashMap<[&'f [Label]; 2], Tally>,
    beginnings: HashMap<(StateId, &'f [Label]), Tally>,
    ends: HashMap<(Option<&'f Label>, Option<&'f Token>), Tally>,
}

impl<'f> Agenda<'f> {
    async fn new(fans: &'f [Fan], examples: usize) -> Self {
        let trials = trials(fans, examples).await.into_iter();
        let queue = trials.map(|(promise, trial)| (promise.to_bits(), promise.to_bits(), trial)).collect();
        Self { fans, queue, steps: 0, pairs: HashMap::new(), beginnings: HashMap::new(), ends: HashMap::new() }
    }

    fn tallies(&mut self, Trial { fan, model, rival }: Trial<'f>) -> [&mut Tally; 3] {
        let (fan, length) = (&self.fans[fan], (shared(model.iter(), rival.iter()) + 1).min(rival.len()));
        [
            self.pairs.entry([model, rival]).or_default(),
            self.beginnings.entry((fan.state, &rival[..length])).or_default(),
            self.ends.entry((rival.last(), fan.rest.first())).or_default(),
        ]
    }

    async fn next(&mut self) -> Option<Trial<'f>> {
        loop {
            self.steps += 1;
            if self.steps.is_multiple_of(16 * WINDOW) {
                pause().await;
            }
            let (rank, promise, trial) = self.queue.pop()?;
            // The more trials a tally is about, the less it says of each.
            let [pair, beginning, end] = self.tallies(trial).map(|tally| tally.doubt());
            let now =
                (f64::from_bits(promise) / ((1.0 + beginning) * (1.0 + pair / 4.0) * (1.0 + end / 16.0))).to_bits();
            if now >= rank {
                return Some(trial);
            }
            self.queue.push((now, promise, trial));
        }
    }
}

fn shared<'l>(one: impl Iterator<Item = &'l Label>, other: impl Iterator<Item = &'l Label>) -> usize {
    one.zip(other).take_while(|(a, b)| a == b).count()
}

impl Engine {
    pub(super) async fn transplant(&mut self, oracle: &Oracle<'_>) {
        if self.hints.is_corpus && self.novelty() < LEAST_NOVELTY {
            return;
        }
        oracle.begin("transplant");
        let (fans, strangers) = (self.fans().await, self.strangers());
        let mut agenda = Agenda::new(&fans, self.covered_examples().count()).await;
        let (mut budget, mut seen) = (TRIALS_AN_EDGE * self.network.edge_count(), HashSet::new());
        while budget > 0 {
            oracle.begin("transplant");
            let mut window = Vec::new();
            while window.len() < WINDOW
                && let Some(trial) = agenda.next().await
            {
                let Fan { state, rest, .. } = &fans[trial.fan];
                let module = self.network[*state].module;
                let member = [self.network.prefix(*state), &self.spell(trial.rival), rest].concat();
                if !trial.rival.first().is_some_and(|&first| self.is_local(first))
                    && trial.rival.last().is_none_or(|&last| Some(last) != self.hints.touch.map(Label::Token))
                    && seen.insert((module, member.clone()))
                    && oracle.known(&self.network[module].contexts[0].wrap(&member)) != Some(Answer::No)
                    && !self.derives(module, &member)
                {
                    window.push((trial, Example::new(module, self.hints.nesting.nest(member))));
                }
            }
            budget = budget.saturating_sub(if window.is_empty() { budget } else { window.len() });
            let passes = async |(trial, own): &(Trial, Example)| {
                let start = self.network.prefix(fans[trial.fan].state).len();
                let is_new =
                    |&at: &usize| self.keyword(trial.rival[at]).is_some() && !trial.model.contains(&trial.rival[at]);
                let places =
                    (0..trial.rival.len()).filter(is_new).map(|at| start + self.spell(&trial.rival[..at]).len());
                let is_name = async |&at: &usize| {
                    self.takes_strangers((own.module, &own.text.tokens, at), &strangers, oracle).await
                };
                self.is_one(own.module, &own.text, oracle).await
                    && !self.is_blind(fans[trial.fan].state, oracle).await
                    && filter(places, is_name).await.is_empty()
            };
            let verdicts = all(window.iter().map(passes)).await;
            for ((trial, example), passes) in window.into_iter().zip(verdicts) {
                agenda.tallies(trial).into_iter().for_each(|tally| tally.note(passes));
                if passes {
                    log::debug!("transplant <{}> {}", example.module.0, self.show(&example.text.tokens));
                    self.examples.push(example);
                }
            }
            self.cover(oracle).await;
        }
        self.audit_until(ROUGH, oracle).await;
        self.widen(oracle).await;
    }

    /// The share of the user's examples that take an edge which no other does. By Good and Turing, a further one is as
    /// likely to need a new edge.
    fn novelty(&self) -> f64 {
        let uses = self.given_weights();
        let is_novel = |example: &&Example| example.copies == 1 && example.edges.iter().any(|edge| uses[edge] == 1.0);
        let novelty = self.examples.iter().filter(is_novel).count() as f64 / self.given_count() as f64;
        log::debug!("the share of novel examples is {novelty:.2}");
        novelty
    }
}

/// Each rival in each fan that has its model and lacks the rival, with how likely it is to fit and be needed there.
async fn trials(fans: &[Fan], examples: usize) -> Vec<(f64, Trial<'_>)> {
    let mut models = BTreeMap::<&[Label], (Record, BTreeMap<&[Label], Record>)>::new();
    for fan in fans {
        pause().await;
        for (model, &model_uses) in fan.members.iter().filter(|(model, _)| !model.is_empty()) {
            let (total, rivals) = models.entry(model).or_default();
            *total = Record { fans: total.fans + 1, uses: total.uses + model_uses };
            // A pair with more in common is only a longer form of another.
            let is_least = |rival: &[Label]| {
                shared(model.iter(), rival.iter()) + shared(model.iter().rev(), rival.iter().rev()) <= 1
                    || model.len() == 1 && rival.len() > 1
            };
            for (rival, &uses) in fan.members.iter().filter(|(rival, _)| is_least(rival)) {
                let own = rivals.entry(rival).or_default();
                *own = Record { fans: own.fans + 1, uses: own.uses + uses };
            }
        }
    }
    let best = HashMap::<_, _>::from_iter(models.into_iter().map(|(model, (total, rivals))| {
        let shares = rivals.into_iter().map(|(rival, own)| {
            let fit = f64::from(own.fans) / f64::from(total.fans + 2);
            // Each further label is a further way not to fit.
            let fit = fit.sqrt() * 0.7f64.powi(rival.len() as i32);
            (rival, fit, f64::from(own.uses + 1) / f64::from(total.uses + 1))
        });
        let mut shares = Vec::from_iter(shares);
        shares.sort_by(|a, b| (b.1 * b.2.sqrt()).total_cmp(&(a.1 * a.2.sqrt())));
        shares.truncate(RIVALS);
        (model, shares)
    }));
    let mut trials = Vec::new();
    for (fan, own) in fans.iter().enumerate() {
        pause().await;
        for (model, &uses) in own.members.iter().filter(|(model, _)| !model.is_empty()) {
            for &(rival, fit, share) in best[&model[..]].iter().filter(|(rival, ..)| !own.members.contains_key(*rival))
            {
                // What the examples should often have shown, and have not, is no likelier for that.
                let expected = (f64::from(uses) + 0.5) * share;
                if expected * RAREST >= examples as f64 {
                    trials.push((fit * expected / (1.0 + expected), Trial { fan, model, rival }));
                }
            }
        }
    }
    trials
}
