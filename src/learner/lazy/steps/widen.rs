//! Widen: make the grammar derive a lesson, by the cheapest explanation that holds.
//!
//! Explanations are compared after a query or two each. Only the winner is verified, and a counterexample reopens the
//! choice, which then costs little because the answers are kept.

use std::sync::Arc;

use super::explain::{Explanation, Place, explain};
use super::fold::Care;
use crate::learner::lazy::session::Session;
use crate::learner::lazy::working::{Fill, Model, Rule, literal};
use crate::learner::lazy::{Token, knob};
use crate::{Answer, Result};

/// After this many refuted winners the lesson is taken as it stands.
const ATTEMPTS: usize = 12;

struct Proposal {
    model: Arc<Model>,
    rule: Rule,
    cost: f32,
}

impl Session<'_> {
    /// It may stop short if it finds a fault in the grammar.
    pub fn widen(&mut self, lesson: &[Token]) -> Result<()> {
        if !self.try_to_widen(lesson, ATTEMPTS, f32::MAX)? && self.faults.is_empty() {
            let mut rules = self.model.rules.clone();
            let start = rules.wrap_start(lesson);
            rules.add(start, &literal(lesson));
            self.adopt(rules.tidy());
        }
        Ok(())
    }

    /// Says whether an explanation held, among the first few that cost no more than `dearest`.
    pub fn try_to_widen(&mut self, lesson: &[Token], attempts: usize, dearest: f32) -> Result<bool> {
        let old = self.model.clone();
        let mut explanations = explain(self, lesson);
        explanations.retain(|explanation| explanation.hope <= dearest);
        for _ in 0..attempts {
            let Some(Proposal { model, rule, .. }) = self.propose(&old, &explanations, dearest)? else { break };
            if self.verify(&old, &model, &rule)?.is_none() {
                if knob("V", 0.0) > 0.0 {
                    eprintln!("   + N{} -> {}", rule.head.0, super::super::engine::show_form(&rule.body));
                }
                self.adopt(model.rules.clone().tidy_deeply(|other| other.head == rule.head));
                return Ok(true);
            }
            if !self.faults.is_empty() {
                break;
            }
        }
        Ok(false)
    }

    fn propose(&mut self, old: &Model, explanations: &[Explanation], dearest: f32) -> Result<Option<Proposal>> {
        if self.is_parallel() {
            let mut words = Vec::new();
            let margin = explanations.first().map_or(0.0, |best| best.hope + knob("PMARGIN", 1.0));
            for explanation in
                explanations.iter().take(knob("PTAKE", 6.0) as usize).filter(|explanation| explanation.hope <= margin)
            {
                let (rules, rule) = explanation.apply(old);
                let model = Model::new(rules);
                if self.answers.peek_refutation(old, &model, &rule).is_none() {
                    words.extend(self.elsewhere(old, &model, &rule));
                    words.extend(explanation.peers(old).map(|peers| self.swaps(peers)).unwrap_or_default());
                    words.extend(self.likely_probes(&model, &rule).into_iter().take(2));
                }
            }
            self.expected.clear();
            self.expect(words);
        }
        let mut proposals: Vec<Proposal> = Vec::new();
        let (mut pieces, mut fulfilled) = (0, 0);
        let mut cheapest = f32::MAX;
        for explanation in explanations {
            if fulfilled >= knob("HELD", 4.0) as usize
                || proposals.len() >= knob("ALL", 12.0) as usize
                || explanation.hope >= cheapest + knob("MARGIN", 0.7)
            {
                break;
            }
            pieces += usize::from(matches!(explanation.place, Place::Piece(..)));
            if pieces > knob("TRIED", 30.0) as usize && matches!(explanation.place, Place::Piece(..)) {
                continue;
            }
            self.judge.checkpoint()?;
            let (rules, rule) = explanation.apply(old);
            let model = Arc::new(Model::new(rules));
            // An explanation that costs more must allow more.
            if explanation.hope >= cheapest
                && proposals
                    .iter()
                    .any(|proposal| self.reach(old, &model, &rule, 4).iter().all(|word| proposal.model.accepts(word)))
            {
                continue;
            }
            self.judge.begin("widen");
            let refuted = match self.answers.refutation(old, &model, &rule) {
                Some(word) if matches!(explanation.place, Place::Whole(_)) && rule.body.len() <= 2 => {
                    !self.blames_scope(&model, &model.derivation(&word).unwrap_or_default())?
                }
                refutation => refutation.is_some(),
            };
            if refuted || !self.fits_elsewhere(old, &model, &rule)? {
                continue;
            }
            let (model, rule) = self.fold(model, rule, Care::Light)?;
            let cost = explanation.cost(&rule)
                + if self.are_strangers(explanation.peers(old))? { knob("STRANGE", 1.5) } else { 0.0 };
            cheapest = cheapest.min(cost);
            fulfilled += usize::from(cost < explanation.hope + 0.3);
            proposals.extend((cost <= dearest).then_some(Proposal { model, rule, cost }));
        }
        if proposals.len() > 1 {
            let reaches: Vec<_> =
                proposals.iter().map(|proposal| self.reach(old, &proposal.model, &proposal.rule, 8)).collect();
            let later = self
                .examples
                .iter()
                .skip(self.progress)
                .take(knob("LATER", 40.0) as usize)
                .filter(|word| word.len() <= 48);
            let open: Vec<_> = later.filter_map(|word| Some((word, old.failure(word)?))).collect();
            for proposal in &mut proposals {
                let gain = |(word, failure): &(&Vec<Token>, usize)| {
                    proposal
                        .model
                        .failure(word)
                        .map_or(1.0, |later| if later > *failure { knob("PART", 0.3) } else { 0.0 })
                };
                if let Some((word, failure)) = &self.parent
                    && proposal.model.failure(word).is_none_or(|later| later > *failure)
                {
                    proposal.cost -= knob("PARENT", 1.0);
                }
                proposal.cost -= knob("CORPUS", 1.0) * open.iter().map(gain).sum::<f32>().ln_1p();
                let missed = |reach: &Vec<Vec<Token>>| {
                    reach.iter().filter(|word| !proposal.model.accepts(word)).count() as f32 / reach.len().max(1) as f32
                };
                proposal.cost += knob("GENERAL", 1.5) * reaches.iter().map(missed).fold(0.0, f32::max);
            }
        }
        if knob("P", 0.0) > 0.0 {
            for p in &proposals {
                eprintln!(
                    "      ? {:.2} N{} -> {}  @ {}",
                    p.cost,
                    p.rule.head.0,
                    super::super::engine::show_form(&p.rule.body),
                    p.model
                        .uses(p.rule.head)
                        .first()
                        .map_or(String::new(), |s| super::super::engine::show_form(&p.model.rule(s.rule).body))
                );
            }
            eprintln!("      --");
        }
        Ok(proposals.into_iter().min_by(|a, b| a.cost.total_cmp(&b.cost)))
    }

    /// Whether the examples show two operators to be unlike, although the grammar so far cannot tell them apart.
    fn are_strangers(&mut self, peers: Option<[Token; 2]>) -> Result<bool> {
        self.judge.begin("widen");
        let swaps = peers.map(|peers| self.swaps(peers)).unwrap_or_default();
        for word in &swaps {
            if self.ask(word)? != Answer::No {
                return Ok(false);
            }
        }
        Ok(!swaps.is_empty())
    }

    /// For each of two operators, a long example with the other in all its places.
    fn swaps(&self, [one, other]: [Token; 2]) -> Vec<Vec<Token>> {
        let swap = |(from, to): (Token, Token)| {
            let host = self.examples.iter().rfind(|example| example.len() <= 100 && example.contains(&from))?;
            Some(host.iter().map(|&token| if token == from { to } else { token }).collect())
        };
        let are_operators = !self.habits.closes(Some(&one)) && !self.habits.closes(Some(&other));
        let swaps: Option<_> = [(one, other), (other, one)].into_iter().map(swap).collect();
        swaps.filter(|_| are_operators).unwrap_or_default()
    }

    /// A sample of the sentences that the rule adds.
    fn reach(&self, old: &Model, new: &Model, rule: &Rule, turns: usize) -> Vec<Vec<Token>> {
        let tests = new.find(rule).map(|id| self.tests(new, id, turns)).unwrap_or_default();
        tests.iter().map(|test| new.spell(test)).filter(|word| word.len() <= 40 && !old.accepts(word)).collect()
    }

    fn fits_elsewhere(&mut self, old: &Model, new: &Model, rule: &Rule) -> Result<bool> {
        let Some(word) = self.elsewhere(old, new, rule) else { return Ok(true) };
        let fits =
            self.ask(&word)? != Answer::No || self.blames_scope(new, &new.derivation(&word).unwrap_or_default())?;
        if !fits {
            self.answers.mark_telling(&word);
        }
        Ok(fits)
    }

    /// The new rule at the site of its head that has refuted most.
    fn elsewhere(&self, old: &Model, new: &Model, rule: &Rule) -> Option<Vec<Token>> {
        let id = new.find(rule)?;
        let mut sites = new.sites(rule.head);
        sites.sort_by_cached_key(|path| std::cmp::Reverse(self.blame_of(new, path.last().map(|slot| slot.rule))));
        let mut words = sites.iter().map(|path| new.spell(&new.embed(vec![id], path, &mut Fill::Solid)));
        words.find(|word| self.answers.get(word) != Some(Answer::Yes) && !old.accepts(word))
    }
}
