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
    filler: Vec<Token>,
    word: Vec<Token>,
}

impl Session<'_> {
    /// Folds every rule until no fold holds.
    pub fn fold_all(&mut self) -> Result<()> {
        loop {
            let before = self.model.clone();
            for rule in before.rules.list.iter().rev() {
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
            let mut folds = folds(&model, &rule);
            folds.retain(|fold| self.failed.get(&key(fold)).is_none_or(|(_, repairs)| *repairs != self.repairs));
            // The longest span comes last, and for each span the most general nonterminal.
            folds.sort_by_cached_key(|fold| {
                (fold.span.len(), Reverse(fold.span.start), model.specimens(fold.nt).len(), Reverse(fold.nt))
            });
            while let Some(fold) = folds.pop() {
                self.judge.begin("fold");
                let folded = folded(&fold);
                let mut failed = vec![fold.clone()];
                let rejected = if let Some(witness) = self.earlier_failure(&model, &rule, &fold, key(&fold)) {
                    witness
                } else if let Some(Probe { filler, word }) = self.probe(&model, &rule, &fold, &folds)? {
                    // Whatever else derives that filler fails there too.
                    let form = literal(&filler[..filler.len().min(Chart::LONGEST)]);
                    let chart = Chart::new(&model, &form);
                    let doomed = |other: &mut Fold| {
                        other.span == fold.span && form.len() == filler.len() && chart.derives(other.nt, 0, form.len())
                    };
                    failed.extend(folds.extract_if(.., doomed));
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
                if care == Care::Full {
                    let entry = (rejected, self.repairs);
                    self.failed.extend(failed.iter().map(|fold| (key(fold), entry.clone())));
                }
            }
            break;
        }
        Ok((model, rule))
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

    /// A sentence that the fold would allow and the oracle rejects.
    fn probe(&mut self, model: &Model, rule: &Rule, fold: &Fold, rest: &[Fold]) -> Result<Option<Probe>> {
        let new = |probe: &Probe| !model.accepts(&probe.word);
        let mut all: Vec<Probe> = probes(model, rule, fold).collect();
        let is_rejected = |word: &[Token]| {
            self.answers.get(word).map_or_else(|| self.neighbours.is_hopeless(word), |answer| answer == Answer::No)
        };
        if let Some(known) = all.iter().position(|probe| is_rejected(&probe.word) && new(probe)) {
            return Ok(Some(all.swap_remove(known)));
        }
        if knob("DOUBTFUL", 1.0) > 0.0 {
            let doubt = |probe: &Probe| {
                self.neighbours.doubts(&probe.word).iter().map(|(_, weight)| *weight).fold(0.0, f32::max)
            };
            all.sort_by_cached_key(|probe| Reverse(doubt(probe).to_bits()));
        }
        for probe in all.into_iter().filter(new).take(knob("PROBES", 1.0) as usize) {
            let upcoming =
                rest.iter().rev().filter_map(|fold| probes(model, rule, fold).find(new)).map(|probe| probe.word);
            if self.ask_before(&probe.word, upcoming)? == Answer::No {
                return Ok(Some(probe));
            }
        }
        Ok(None)
    }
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
        specimens.iter().map(move |filler| Probe { word: context.wrap(filler), filler: filler.clone() })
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
