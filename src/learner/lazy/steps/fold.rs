//! Fold: wherever a rule spells out something that a nonterminal derives, try the nonterminal there.
//!
//! This finds recursion, lists and precedence levels.

use std::cmp::Reverse;
use std::ops::Range;
use std::sync::Arc;

use crate::learner::lazy::knowledge::Failure;
use crate::learner::lazy::session::Session;
use crate::learner::lazy::working::{Chart, Fill, Model, Nt, Rule, Sym, literal};
use crate::learner::lazy::{Engine, Token};
use crate::{Answer, Result};

/// Folds and tidying could undo each other for ever.
const MOST_PASSES: usize = 20;
/// After this many repairs, a fold of an old rule mostly holds by accident, and only rules this young are folded.
const TANGLED: usize = 20;
const YOUNG: usize = 30;

/// How much a fold must show before it is taken.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Care {
    /// Only a probe: the caller verifies the result.
    Light,
    /// The probe and verification. Failures are remembered.
    Full,
}

/// A nonterminal for a span of a rule's body.
#[derive(Clone)]
pub struct Fold {
    pub span: Range<usize>,
    pub nt: Nt,
}

impl Fold {
    fn of(&self, rule: &Rule) -> Rule {
        rule.replaced(self.span.clone(), &[Sym::Nt(self.nt)])
    }

    fn key(&self, model: &Model, rule: &Rule) -> u64 {
        model.rules.key(&self.of(rule))
    }

    /// The grammar with the rule folded, unless that would lose something.
    pub fn apply(&self, model: &Model, rule: &Rule) -> Option<(Model, Rule)> {
        let (mut rules, folded) = (model.rules.clone(), self.of(rule));
        rules.list[model.find(rule)?.index()] = folded.clone();
        let new = Model::new(rules);
        let keeps_all =
            new.least_length(&folded.body) <= model.least_length(&rule.body) && new.derives_form(rule.head, &rule.body);
        keeps_all.then_some((new, folded))
    }
}

/// A new sentence that a fold would allow, and where the nonterminal's word is in it.
pub(super) struct Probe {
    word: Vec<Token>,
    filler: Range<usize>,
}

impl Session<'_> {
    /// Folds every rule until no fold holds.
    pub fn fold_all(&mut self) -> Result<()> {
        for _ in 0..MOST_PASSES {
            let before = self.model.clone();
            let oldest = if self.history.repairs < TANGLED { usize::MAX } else { YOUNG };
            let young = before.all().rev().filter(|&(id, _)| self.history.age(&before, id) <= oldest);
            let rules: Vec<_> = young.map(|(_, rule)| rule).collect();
            if self.is_parallel() {
                self.expect_only(rules.iter().flat_map(|rule| self.likely_probes(&before, rule)).collect());
            }
            for rule in rules {
                let (model, _) = self.fold(self.model.clone(), rule.clone(), Care::Full)?;
                if !Arc::ptr_eq(&model, &self.model) {
                    self.adopt(model);
                }
            }
            let unchanged = Arc::ptr_eq(&before, &self.model);
            let tidied = self.model.rules.clone().tidy_deeply(|_| true);
            self.adopt(tidied);
            if unchanged || !self.faults.is_empty() {
                break;
            }
        }
        Ok(())
    }

    /// Folds one rule as far as it goes. Returns the grammar, and what the rule has become.
    pub fn fold(&mut self, mut model: Arc<Model>, mut rule: Rule, care: Care) -> Result<(Arc<Model>, Rule)> {
        for _ in 0..MOST_PASSES + rule.body.len() {
            let folded = self.fold_once(&model, &rule, care)?;
            match if folded.is_some() { folded } else { self.sink(&model, &rule, care)? } {
                Some((new, folded)) => (model, rule) = (Arc::new(new), folded),
                None => break,
            }
        }
        Ok((model, rule))
    }

    fn fold_once(&mut self, model: &Model, rule: &Rule, care: Care) -> Result<Option<(Model, Rule)>> {
        self.judge.checkpoint()?;
        let mut folds = self.open_folds(model, rule);
        if self.is_parallel() {
            self.expect(self.likely_probes(model, rule));
        }
        while let Some(fold) = folds.pop().filter(|_| self.faults.is_empty()) {
            self.judge.begin("fold");
            let key = fold.key(model, rule);
            let mut failed = vec![key];
            let witness = if let Some(witness) = self.earlier_failure(model, rule, &fold) {
                witness
            } else if let Some(probe) = self.failing_probe(model, rule, &fold)? {
                failed.extend(take_doomed(model, &mut folds, &fold, &probe).iter().map(|other| other.key(model, rule)));
                probe.word.into()
            } else {
                let Some((new, folded)) = fold.apply(model, rule) else { continue };
                if self.only_widens(model, rule, &fold, (&new, &folded)) || self.takes_outer_list(model, rule, &fold)? {
                    self.history.pointless.insert(key);
                    continue;
                }
                let rejected = match self.answers.refute(model, &new, &folded) {
                    None if care == Care::Full => self.verify(model, &new, &folded)?,
                    known => known,
                };
                let Some(rejected) = rejected else { return Ok(Some((new, folded))) };
                rejected.into()
            };
            if care == Care::Full {
                let is_first_failure = !self.history.failed.contains_key(&key) && self.faults.is_empty();
                if is_first_failure && let Some(narrow) = self.fold_narrowly(model, rule, &fold, &witness)? {
                    return Ok(Some(narrow));
                }
                let failure = Failure { witness, repairs: self.history.repairs };
                self.history.failed.extend(failed.into_iter().map(|key| (key, failure.clone())));
            }
        }
        Ok(None)
    }

    /// A sentence that the fold would allow, and that the oracle rejects or takes only by accident.
    fn failing_probe(&mut self, model: &Model, rule: &Rule, fold: &Fold) -> Result<Option<Probe>> {
        let Some(probe) = self.best_probe(model, rule, fold) else { return Ok(None) };
        let fails = self.is_written_off(&probe.word)
            || self.ask(&probe.word)? == Answer::No
            || self.is_accident(&probe.word, probe.filler.clone(), |filler| {
                model.derives_form(fold.nt, &literal(filler))
            })?;
        Ok(fails.then_some(probe))
    }
}

impl Engine {
    /// The folds that have not failed yet.
    fn open_folds(&self, model: &Model, rule: &Rule) -> Vec<Fold> {
        let history = &self.history;
        self.folds(model, rule, |fold| {
            let key = fold.key(model, rule);
            !history.pointless.contains(&key)
                && history.failed.get(&key).is_none_or(|failure| failure.repairs != history.repairs)
        })
    }

    /// The longest span comes last, and for each the most general nonterminal.
    pub(super) fn folds(&self, model: &Model, rule: &Rule, is_open: impl Fn(&Fold) -> bool) -> Vec<Fold> {
        let Some(id) = model.find(rule).filter(|_| rule.body.len() <= Chart::LONGEST) else { return Vec::new() };
        let changes = |fold: &Fold| match rule.body[fold.span.clone()] {
            _ if fold.span.len() == rule.body.len() && fold.nt == rule.head => false,
            [Sym::Nt(old)] => old != fold.nt && !model.derives_form(old, &[Sym::Nt(fold.nt)]),
            _ => true,
        };
        let chart = Chart::using(model, &rule.body, |other| other != id);
        let all = chart.spans().map(|(start, end, nt)| Fold { span: start..end, nt });
        let mut folds: Vec<_> =
            all.filter(|fold| is_open(fold) && changes(fold) && self.is_natural(model, rule, fold)).collect();
        folds.sort_by_cached_key(|fold| {
            (fold.span.len(), Reverse(fold.span.start), model.specimens(fold.nt).len(), Reverse(fold.nt))
        });
        folds
    }

    /// A fold may make a piece optional only if the examples suggest it. Otherwise that is left to the guesses.
    fn is_natural(&self, model: &Model, rule: &Rule, fold: &Fold) -> bool {
        !model.is_nullable(Sym::Nt(fold.nt)) || model.least_length(&rule.body[fold.span.clone()]) == 0 || {
            let context = model.context_in(rule, fold.span.clone(), &mut Fill::Solid);
            self.habits.may_meet(context.left.last(), context.right.first())
        }
    }

    /// What refuted the fold before the last repair, if it still does.
    fn earlier_failure(&self, model: &Model, rule: &Rule, fold: &Fold) -> Option<Arc<[Token]>> {
        let witness = &self.history.failed.get(&fold.key(model, rule))?.witness;
        let context = model.context_in(rule, fold.span.clone(), &mut Fill::Least);
        let filler = witness.strip_prefix(&context.left[..]).and_then(|rest| rest.strip_suffix(&context.right[..]));
        let plainly = filler.is_some_and(|filler| model.derives_form(fold.nt, &literal(filler)));
        (plainly || fold.apply(model, rule).is_some_and(|(new, _)| new.accepts(witness))).then(|| witness.clone())
    }

    /// Of the nonterminal's specimens in the fold's place, a new one that is known to fail, or else the most doubtful.
    pub(super) fn best_probe(&self, model: &Model, rule: &Rule, fold: &Fold) -> Option<Probe> {
        let mut contexts =
            [Fill::Least, Fill::Solid].map(|mut fill| model.context_in(rule, fold.span.clone(), &mut fill)).to_vec();
        contexts.dedup();
        let mut all = Vec::new();
        for context in &contexts {
            let start = context.left.len();
            all.extend(
                model
                    .specimens(fold.nt)
                    .iter()
                    .map(|filler| Probe { word: context.wrap(filler), filler: start..start + filler.len() }),
            );
        }
        let is_new = |probe: &Probe| !model.accepts(&probe.word);
        if let Some(known) = all.iter().position(|probe| self.is_written_off(&probe.word) && is_new(probe)) {
            return Some(all.swap_remove(known));
        }
        let doubt =
            |probe: &Probe| self.neighbours.doubts(&probe.word).iter().map(|(_, weight)| *weight).fold(0.0, f32::max);
        all.sort_by_cached_key(|probe| Reverse(doubt(probe).to_bits()));
        all.into_iter().find(is_new)
    }

    /// What folding the rule would ask if every probe failed.
    pub(super) fn likely_probes(&self, model: &Model, rule: &Rule) -> Vec<Vec<Token>> {
        let mut folds = self.open_folds(model, rule);
        let mut words = Vec::new();
        while let Some(fold) = folds.pop() {
            if self.earlier_failure(model, rule, &fold).is_none()
                && let Some(probe) = self.best_probe(model, rule, &fold)
            {
                take_doomed(model, &mut folds, &fold, &probe);
                words.extend(Some(probe.word).filter(|word| !self.is_written_off(word)));
            }
        }
        words
    }
}

/// Takes out the folds of the same span whose nonterminals derive the filler that has failed there.
fn take_doomed(model: &Model, folds: &mut Vec<Fold>, failed: &Fold, probe: &Probe) -> Vec<Fold> {
    if probe.filler.len() > Chart::LONGEST {
        return Vec::new();
    }
    let form = literal(&probe.word[probe.filler.clone()]);
    let chart = Chart::new(model, &form);
    folds.extract_if(.., |other| other.span == failed.span && chart.derives(other.nt, 0, form.len())).collect()
}
