//! Audit: sample the network, and mend it until the oracle accepts nearly all.

use std::sync::Arc;

use hashbrown::HashSet;

use super::engine::{Engine, Oracle, Stage};
use super::network::Word;
use crate::learner::Token;
use crate::learner::asker::{all, pause};
use crate::{Answer, Grammar};

/// An audit ends after so many rounds even if faults keep coming, as they do in a language that no grammar describes.
const MOST_ROUNDS: usize = 40;

/// A round draws enough sentences to show about so many faults, of at most about this many tokens.
const FAULTS_A_ROUND: usize = 24;
const LONGEST: usize = 100;

/// How many tokens are to come between two faults: while examples are still coming, before guesses are built on the
/// network, and in the end.
pub(super) const EARLY: usize = 150;
pub(super) const ROUGH: usize = 700;
pub(super) const FINE: usize = 8000;

/// The mean length of the sentences on which precision is measured.
pub(super) const TYPICAL_LENGTH: f64 = 45.0;

/// The last audit may make a small network so many times as large.
const MOST_GROWTH: usize = 5;

/// The last audit ends after so many rounds without a gain.
const PATIENCE: usize = 8;

/// So many audits may draw from the same printed rules.
const PRINT_USES: usize = 4;

pub(super) struct Round {
    pub(super) rejected: Vec<Word>,
    /// Whether the goal is met, or a larger sample cannot be had.
    pub(super) is_conclusive: bool,
}

impl Engine {
    /// Audits until faults are at least so many tokens apart on average. It keeps the examples covered.
    pub(super) async fn audit_until(&mut self, distance: usize, oracle: &Oracle<'_>) {
        for _ in 0..MOST_ROUNDS {
            let Round { rejected, is_conclusive } = self.audit(distance, FAULTS_A_ROUND, oracle).await;
            let mends = self.mend_count();
            self.refute(rejected, oracle).await;
            if is_conclusive || mends == self.mend_count() {
                return;
            }
        }
    }

    /// Audits until a round passes, gains cease or the network swells. It ends with the best network measured,
    /// and says whether that has passed.
    ///
    /// To mend rare faults can bring in common ones, so the faults of the last round stay.
    pub(super) async fn audit_finally(&mut self, oracle: &Oracle<'_>) -> bool {
        let mut best = None::<Self>;
        self.printed = None;
        let (most_edges, mut patience) = (MOST_GROWTH * self.network.edge_count(), PATIENCE);
        for round in 1.. {
            let Round { rejected, is_conclusive } = self.audit(FINE, FAULTS_A_ROUND, oracle).await;
            if is_conclusive {
                self.rejected.extend(rejected);
                return true;
            }
            if best.as_ref().is_none_or(|best| self.fault_distance > best.fault_distance) {
                (best, patience) = (Some(self.clone()), PATIENCE);
            }
            if patience == 0 || round == MOST_ROUNDS || !self.has_room() || self.network.edge_count() > most_edges {
                break;
            }
            patience -= 1;
            self.refute(rejected, oracle).await;
        }
        // The best measure was a lucky one, so a later network stands unless it is clearly worse.
        best.filter(|best| best.is_clearly_better_than(self)).into_iter().for_each(|best| *self = best);
        self.printed = None;
        false
    }

    /// Whether its faults are rarer by more than the chance of a sample explains.
    pub(super) fn is_clearly_better_than(&self, other: &Self) -> bool {
        self.fault_distance > 2 * other.fault_distance
    }

    /// Measures the distance between faults on a sample that should show about so many.
    pub(super) async fn audit(&mut self, distance: usize, faults: usize, oracle: &Oracle<'_>) -> Round {
        oracle.begin("audit");
        // A long sentence tests more at once, and half of the sentences should pass.
        let length = (self.fault_distance / 2).clamp(8, LONGEST);
        let wanted = faults * self.fault_distance.min(distance) / length;
        let wanted = wanted.clamp(4, 8 + self.network.edge_count());
        // Some sentences have no text, and so get no answer.
        let count = (wanted as f64 / self.answered_share) as usize;
        let mut drawn = self.draw(&self.network.grammar(&self.postponed), count, length).await;
        // Users draw from the printed grammar, which favours other sentences.
        if self.stage != Stage::Growing {
            drawn.truncate(count.div_ceil(4));
            drawn.extend(self.draw_printed(count - count.div_ceil(4), length).await);
        }
        self.rng.shuffle(&mut drawn);
        // More faults would only bring rare ones, which may never need mending.
        let mut answers = Vec::new();
        for window in drawn.chunks(2 * FAULTS_A_ROUND) {
            if answers.iter().filter(|&&answer| answer == Answer::No).count() < faults {
                oracle
                    .expect(drawn[answers.len() + window.len()..].iter().map(|sentence| oracle.ask(sentence.clone())));
                answers.extend(all(window.iter().map(|sentence| oracle.ask(sentence.clone()))).await);
            }
        }
        let with =
            |answer| drawn.iter().zip(&answers).filter(move |(_, own)| **own == answer).map(|(sentence, _)| sentence);
        let (passed, rejected) = (with(Answer::Yes).count(), Vec::from_iter(with(Answer::No).cloned()));
        let tokens: usize = with(Answer::Yes).chain(&rejected).map(Vec::len).sum();
        let answered = (passed + rejected.len()) as f64;
        self.answered_share = ((answered + 1.0) / (answers.len() as f64 + 1.0)).max(0.125);
        let measured = tokens as f64 / answered.max(1.0) / -((passed as f64 + 0.5) / (answered + 1.0)).ln();
        self.fault_distance = (measured as usize).clamp(1, 4 * self.fault_distance);
        oracle.report_precision((-TYPICAL_LENGTH / measured).exp());
        log::debug!(
            "of {} sentences {passed} pass and {} fail, a fault in {measured:.0} tokens",
            answers.len(),
            rejected.len()
        );
        let is_conclusive = self.fault_distance >= distance
            || rejected.is_empty() && (drawn.len() < count || wanted > self.network.edge_count());
        Round { rejected, is_conclusive }
    }

    /// Sentences of the printed rules. To print them takes long, so they serve again while the network derives most of theirs.
    async fn draw_printed(&mut self, count: usize, length: usize) -> Vec<Word> {
        if let Some((rules, uses)) = self.printed.take().filter(|&(_, uses)| uses < PRINT_USES) {
            let mut drawn = self.draw(&rules, count, length).await;
            let all = drawn.len();
            drawn.retain(|sentence| self.derivation(sentence).is_some());
            if 2 * drawn.len() > all {
                self.printed = Some((rules, uses + 1));
                return drawn;
            }
        }
        let rules = Arc::new(self.grammar());
        self.printed = Some((rules.clone(), 1));
        self.draw(&rules, count, length).await
    }

    /// Distinct sentences as a user would draw them, half of them through a rule that is chosen at random.
    async fn draw(&mut self, grammar: &Grammar<Token>, count: usize, length: usize) -> Vec<Word> {
        let grammar = grammar.trimmed();
        let mut sampler = grammar.sampler(self.rng.u64(..));
        let mut rules: Vec<_> = grammar
            .nonterminals()
            .flat_map(|head| (0..grammar.bodies(head).len()).map(move |body| (head, body)))
            .collect();
        self.rng.shuffle(&mut rules);
        let (mut sentences, mut seen) = (Vec::new(), HashSet::new());
        for (index, &rule) in rules.iter().cycle().take(count).enumerate() {
            let length = sampler.random_length(length / 2..2 * length);
            sentences.extend(
                sampler
                    .sample_reaching(length, Some(rule).filter(|_| index % 2 == 0))
                    .filter(|sentence| seen.insert(sentence.clone())),
            );
            if index % 256 == 0 {
                pause().await;
            }
        }
        sentences
    }
}
