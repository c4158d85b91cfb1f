//! Fold: wherever a rule spells out something that a nonterminal derives, try the nonterminal there.
//!
//! This finds recursion, lists and precedence levels.

use std::cmp::Reverse;
use std::ops::Range;
use std::sync::Arc;

use crate::learner::lazy::session::Session;
use crate::learner::lazy::working::{Chart, Fill, Model, Nt, Rule, Sym, literal};
use crate::learner::lazy::{Token, knob};
use crate::{Answer, Result};

/// How much a fold must show before it is taken.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Care {
    /// Only a probe: the caller verifies the result.
    Light,
    /// The probe and verification. Failures are remembered.
    Full,
}

#[derive(Clone, PartialEq, Eq)]
struct Fold {
    span: Range<usize>,
    nt: Nt,
}

/// A new sentence that a fold would allow.
struct Probe {
    start: usize,
    filler: Vec<Token>,
    word: Vec<Token>,
}

impl Session<'_> {
    /// Folds every rule until no fold holds.
    pub fn fold_all(&mut self) -> Result<()> {
        loop {
            let before = self.model.clone();
            if self.is_parallel() {
                self.expected.clear();
                self.expect(
                    before.rules.list.iter().rev().flat_map(|rule| self.likely_probes(&before, rule)).collect(),
                );
            }
            for rule in before.rules.list.iter().rev().filter(|_| knob("FOLDALL", 1.0) > 0.0) {
                self.judge.checkpoint()?;
                let (model, _) = self.fold(self.model.clone(), rule.clone(), Care::Full)?;
                if !Arc::ptr_eq(&model, &self.model) {
                    self.adopt(model);
                }
            }
            let unchanged = Arc::ptr_eq(&before, &self.model);
            let tidied = self.model.rules.clone().tidy_deeply(|_| true);
            self.adopt(tidied);
            if unchanged || !self.faults.is_empty() {
                return Ok(());
            }
        }
    }

    /// Folds one rule as far as it goes. Returns the grammar, and what the rule has become.
    pub fn fold(&mut self, mut model: Arc<Model>, mut rule: Rule, care: Care) -> Result<(Arc<Model>, Rule)> {
        'rule: while self.faults.is_empty() {
            self.judge.checkpoint()?;
            let folded = |fold: &Fold| rule.replaced(fold.span.clone(), &[Sym::Nt(fold.nt)]);
            let key = |fold: &Fold| model.rules.key(&folded(fold));
            let mut folds = self.open_folds(&model, &rule);
            if self.is_parallel() && care == Care::Light {
                self.expect(self.likely_probes(&model, &rule));
            }
            while let Some(fold) = folds.pop() {
                self.judge.begin("fold");
                let folded = folded(&fold);
                let mut failed = vec![fold.clone()];
                let rejected = if let Some(witness) = self.earlier_failure(&model, &rule, &fold, key(&fold)) {
                    witness
                } else if let Some(Probe { filler, word, .. }) = self.probe(&model, &rule, &fold)? {
                    failed.extend(take_doomed(&model, &mut folds, &fold, &filler));
                    word.into()
                } else if let Some(new) = with_rule_replaced(&model, &rule, &folded) {
                    let rejected = match self.answers.refutation(&model, &new, &folded) {
                        None if care == Care::Full => self.verify(&model, &new, &folded)?,
                        known => known,
                    };
                    let Some(rejected) = rejected else {
                        if knob("V", 0.0) > 0.0 && care == Care::Full {
                            eprintln!("   fold N{} -> {}", rule.head.0, super::super::engine::show_form(&folded.body));
                        }
                        (model, rule) = (Arc::new(new), folded);
                        continue 'rule;
                    };
                    rejected.into()
                } else {
                    continue;
                };
                if care == Care::Full
                    && knob("NARROW", 1.0) > 0.0
                    && let Some((new, narrow)) = self.narrow_fold(&model, &rule, &fold, key(&fold), &rejected)?
                {
                    (model, rule) = (Arc::new(new), narrow);
                    continue 'rule;
                }
                if care == Care::Full {
                    let entry = (rejected, self.repairs);
                    self.failed.extend(failed.iter().map(|fold| (key(fold), entry.clone())));
                }
            }
            break;
        }
        Ok((model, rule))
    }

    /// The fold with a version of the nonterminal that lacks the one rule which the place does not take.
    fn narrow_fold(
        &mut self,
        model: &Model,
        rule: &Rule,
        fold: &Fold,
        key: u64,
        rejected: &[Token],
    ) -> Result<Option<(Model, Rule)>> {
        let specimens = model.specimens(fold.nt);
        if specimens.len() < knob("NSPEC", 3.0) as usize || self.failed.contains_key(&key) || !self.faults.is_empty() {
            return Ok(None);
        }
        // Most of what the nonterminal would add must fit.
        let context = model.context_in(rule, fold.span.clone(), &mut Fill::Least);
        let mut words: Vec<_> =
            specimens.iter().take(40).map(|filler| context.wrap(filler)).filter(|word| !model.accepts(word)).collect();
        let is_rejected = |word: &Vec<Token>| {
            self.answers.get(word).map_or_else(|| self.neighbours.is_hopeless(word), |answer| answer == Answer::No)
        };
        if words.len() < knob("NNEW", 2.0) as usize || words.iter().filter(|word| is_rejected(word)).count() > 1 {
            return Ok(None);
        }
        words.retain(|word| !is_rejected(word));
        self.rng.fork().shuffle(&mut words);
        words.truncate(3);
        self.judge.begin("narrow");
        if self.first_rejected(&words)?.is_some() {
            return Ok(None);
        }
        let folded = rule.replaced(fold.span.clone(), &[Sym::Nt(fold.nt)]);
        let (Some(host), Some(wide)) = (model.find(rule), with_rule_replaced(model, rule, &folded)) else {
            return Ok(None);
        };
        let mut suspects = wide.derivation(rejected).unwrap_or_default();
        suspects.sort();
        suspects.dedup();
        let mut best: Option<(Model, Rule)> = None;
        for banned in suspects.into_iter().filter(|&id| id != host) {
            let Some((rules, narrow)) =
                super::narrow::narrowed(model, &self.brackets, host, fold.span.clone(), fold.nt, banned)
            else {
                continue;
            };
            let new = Model::new(rules);
            let keeps = |new: &Model| {
                new.derives_form(rule.head, &literal(&model.word_of(&rule.body, &mut Fill::Solid)))
                    && words.iter().all(|word| new.accepts(word))
            };
            if !new.accepts(rejected)
                && keeps(&new)
                && self.lessons.iter().all(|word| new.accepts(word) || !model.accepts(word))
                && best.as_ref().is_none_or(|(best, _)| new.rules.size() < best.rules.size())
            {
                best = Some((new, narrow));
            }
        }
        let Some((new, narrow)) = best else { return Ok(None) };
        let tidy =
            |rules: &crate::learner::lazy::working::Rules| rules.list.iter().all(|rule| new.is_productive(&rule.body));
        if !tidy(&new.rules)
            || self.answers.refutation(model, &new, &narrow).is_some()
            || self.verify(model, &new, &narrow)?.is_some()
        {
            return Ok(None);
        }
        if knob("V", 0.0) > 0.0 {
            eprintln!(
                "NARROW N{} in {} for {}",
                fold.nt.0,
                super::super::engine::show_form(&rule.body),
                super::super::engine::show(rejected)
            );
        }
        Ok(Some((new, narrow)))
    }

    /// A fold may make a piece optional only if the examples suggest it. Otherwise that is left to the guesses.
    fn is_natural(&self, model: &Model, rule: &Rule, fold: &Fold) -> bool {
        if !model.is_nullable(Sym::Nt(fold.nt))
            || model.least_length(&rule.body[fold.span.clone()]) == 0
            || knob("NATURAL", 1.0) == 0.0
        {
            return true;
        }
        let context = model.context_in(rule, fold.span.clone(), &mut Fill::Solid);
        self.habits.may_meet(context.left.last(), context.right.first())
    }

    /// What refuted the fold before the last repair, if it still does.
    fn earlier_failure(&self, model: &Model, rule: &Rule, fold: &Fold, key: u64) -> Option<Arc<[Token]>> {
        let (witness, _) = self.failed.get(&key)?;
        let context = model.context_in(rule, fold.span.clone(), &mut Fill::Least);
        let filler = witness.strip_prefix(&context.left[..]).and_then(|rest| rest.strip_suffix(&context.right[..]));
        let quickly = filler.is_some_and(|filler| model.derives_form(fold.nt, &literal(filler)));
        let new = || with_rule_replaced(model, rule, &rule.replaced(fold.span.clone(), &[Sym::Nt(fold.nt)]));
        (quickly || new().is_some_and(|new| new.accepts(witness))).then(|| witness.clone())
    }

    /// A sentence that the fold would allow, and that the oracle rejects or takes only by accident.
    fn probe(&mut self, model: &Model, rule: &Rule, fold: &Fold) -> Result<Option<Probe>> {
        let Some(probe) = self.best_probe(model, rule, fold) else { return Ok(None) };
        let fails = self.is_written_off(&probe.word)
            || self.ask(&probe.word)? == Answer::No
            || self.is_accident_in(&probe.word, probe.start..probe.start + probe.filler.len())?;
        Ok(fails.then_some(probe))
    }

    /// Of the new sentences, one that is known to fail, or else the most doubtful.
    fn best_probe(&self, model: &Model, rule: &Rule, fold: &Fold) -> Option<Probe> {
        let mut all: Vec<Probe> = probes(model, rule, fold).collect();
        let new = |probe: &Probe| !model.accepts(&probe.word);
        if let Some(known) = all.iter().position(|probe| self.is_written_off(&probe.word) && new(probe)) {
            return Some(all.swap_remove(known));
        }
        let doubt =
            |probe: &Probe| self.neighbours.doubts(&probe.word).iter().map(|(_, weight)| *weight).fold(0.0, f32::max);
        all.sort_by_cached_key(|probe| Reverse(doubt(probe).to_bits()));
        all.into_iter().find(new)
    }

    /// Whether the word has been rejected, or is not worth asking about.
    pub fn is_written_off(&self, word: &[Token]) -> bool {
        self.answers.get(word).map_or_else(|| self.neighbours.is_hopeless(word), |answer| answer == Answer::No)
    }

    /// The folds that have not failed yet. The longest span comes last, and for each the most general nonterminal.
    fn open_folds(&self, model: &Model, rule: &Rule) -> Vec<Fold> {
        let key = |fold: &Fold| model.rules.key(&rule.replaced(fold.span.clone(), &[Sym::Nt(fold.nt)]));
        let mut folds = folds(model, rule);
        folds.retain(|fold| {
            self.failed.get(&key(fold)).is_none_or(|(_, repairs)| *repairs != self.repairs)
                && self.is_natural(model, rule, fold)
        });
        folds.sort_by_cached_key(|fold| {
            (fold.span.len(), Reverse(fold.span.start), model.specimens(fold.nt).len(), Reverse(fold.nt))
        });
        folds
    }

    /// What folding the rule would ask if every probe failed.
    pub fn likely_probes(&self, model: &Model, rule: &Rule) -> Vec<Vec<Token>> {
        let mut folds = self.open_folds(model, rule);
        let mut words = Vec::new();
        while let Some(fold) = folds.pop() {
            if let Some(probe) = self.best_probe(model, rule, &fold) {
                take_doomed(model, &mut folds, &fold, &probe.filler);
                words.extend(Some(probe.word).filter(|word| !self.is_written_off(word)));
            }
        }
        words
    }
}

/// Takes out the folds of the same span whose nonterminals derive a filler that has failed there.
fn take_doomed(model: &Model, folds: &mut Vec<Fold>, failed: &Fold, filler: &[Token]) -> Vec<Fold> {
    if filler.len() > Chart::LONGEST {
        return Vec::new();
    }
    let form = literal(filler);
    let chart = Chart::new(model, &form);
    folds.extract_if(.., |other| other.span == failed.span && chart.derives(other.nt, 0, form.len())).collect()
}

fn folds(model: &Model, rule: &Rule) -> Vec<Fold> {
    let Some(id) = model.find(rule).filter(|_| rule.body.len() <= Chart::LONGEST) else { return Vec::new() };
    let chart = Chart::using(model, &rule.body, |other| other != id);
    let changes = |fold: &Fold| match rule.body[fold.span.clone()] {
        _ if fold.span.len() == rule.body.len() && fold.nt == rule.head => false,
        [Sym::Nt(old)] => old != fold.nt && !model.derives_form(old, &[Sym::Nt(fold.nt)]),
        _ => true,
    };
    chart.spans().map(|(start, end, nt)| Fold { span: start..end, nt }).filter(changes).collect()
}

/// The nonterminal's specimens in the fold's place: first with nothing beside it that can be left out, then with all.
fn probes<'a>(model: &'a Model, rule: &Rule, fold: &Fold) -> impl Iterator<Item = Probe> + use<'a> {
    let mut contexts =
        [Fill::Least, Fill::Solid].map(|mut fill| model.context_in(rule, fold.span.clone(), &mut fill)).to_vec();
    contexts.dedup();
    let specimens = model.specimens(fold.nt);
    contexts.into_iter().flat_map(move |context| {
        specimens.iter().map(move |filler| Probe {
            start: context.left.len(),
            word: context.wrap(filler),
            filler: filler.clone(),
        })
    })
}

/// The grammar with `new` for `old`, unless that would lose something.
fn with_rule_replaced(model: &Model, old: &Rule, new: &Rule) -> Option<Model> {
    let mut rules = model.rules.clone();
    rules.list[model.find(old)?.index()] = new.clone();
    let replaced = Model::new(rules);
    (replaced.least_length(&new.body) <= model.least_length(&old.body) && replaced.derives_form(old.head, &old.body))
        .then_some(replaced)
}
