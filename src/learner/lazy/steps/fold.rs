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
            let mut folds = folds(&model, &rule);
            let key = |fold: &Fold| model.rules.key(&rule.replaced(fold.span.clone(), &[Sym::Nt(fold.nt)]));
            folds.retain(|fold| !self.failed.contains(&key(fold)));
            // The longest span comes last, and for each span the most general nonterminal.
            folds.sort_by_cached_key(|fold| {
                (fold.span.len(), Reverse(fold.span.start), model.specimens(fold.nt).len(), Reverse(fold.nt))
            });
            while let Some(fold) = folds.pop() {
                let folded = rule.replaced(fold.span.clone(), &[Sym::Nt(fold.nt)]);
                self.judge.begin("fold");
                let mut failed = vec![fold.clone()];
                if let Some(filler) = self.probe(&model, &rule, &fold, &folds)? {
                    // Whatever else derives that filler fails there too.
                    let form = literal(&filler[..filler.len().min(Chart::LONGEST)]);
                    let chart = Chart::new(&model, &form);
                    let doomed = |other: &mut Fold| {
                        other.span == fold.span && form.len() == filler.len() && chart.derives(other.nt, 0, form.len())
                    };
                    failed.extend(folds.extract_if(.., doomed));
                } else if let Some(new) = with_rule_replaced(&model, &rule, &folded)
                    && !self.answers.refute(&model, &new, &folded)
                    && (care == Care::Light || self.verify(&model, &new, &folded, Some(fold.span.start))?)
                {
                    if knob("V", 0.0) > 0.0 && care == Care::Full {
                        eprintln!("   fold N{} -> {}", rule.head.0, super::super::engine::show_form(&folded.body));
                    }
                    (model, rule) = (Arc::new(new), folded);
                    continue 'rule;
                }
                if care == Care::Full {
                    self.failed.extend(failed.iter().map(key));
                }
            }
            break;
        }
        Ok((model, rule))
    }

    /// A filler that the fold would allow and the oracle rejects.
    fn probe(&mut self, model: &Model, rule: &Rule, fold: &Fold, rest: &[Fold]) -> Result<Option<Vec<Token>>> {
        if let Some(known) = probes(model, rule, fold)
            .find(|probe| self.answers.get(&probe.word) == Some(Answer::No) && !model.accepts(&probe.word))
        {
            return Ok(Some(known.filler));
        }
        let new = |probe: &Probe| !model.accepts(&probe.word);
        let mut all = probes(model, rule, fold);
        let Some(shortest) = all.find(new) else { return Ok(None) };
        let upcoming = rest.iter().rev().filter_map(|fold| probes(model, rule, fold).find(new)).map(|probe| probe.word);
        if self.ask_before(&shortest.word, upcoming)? == Answer::No {
            return Ok(Some(shortest.filler));
        }
        if knob("PROBES", 1.0) > 1.0
            && let Some(longest) = all.collect::<Vec<_>>().into_iter().rev().find(new)
            && self.ask(&longest.word)? == Answer::No
        {
            return Ok(Some(longest.filler));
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
