//! Loosen: fold a rule wherever that holds for most words, although not for all.
//!
//! Where a parser has an exception to every general rule, a lesson would stay as it is spelled, and so would each
//! lesson like it. [`tighten`](super::tighten) takes out the exceptions that matter.

use super::fold::Fold;
use crate::learner::lazy::session::Session;
use crate::learner::lazy::working::{Fill, Model, Rule};
use crate::{Answer, Result};

/// Of so many new sentences that a fold allows, one in this many may be rejected.
const PROBES: usize = 8;
const PROBES_PER_REJECTION: usize = 4;

impl Session<'_> {
    pub fn loosen(&mut self, mut rule: Rule) -> Result<()> {
        self.judge.begin("fold");
        for _ in 0..2 * rule.body.len() {
            let model = self.model.clone();
            let mut folds = self.folds(&model, &rule, |_| true);
            rule = loop {
                self.judge.checkpoint()?;
                let Some(fold) = folds.pop() else { return Ok(()) };
                if let Some((new, folded)) = fold.apply(&model, &rule)
                    && self.mostly_holds(&model, &rule, &fold)?
                    && !self.takes_outer_list(&model, &rule, &fold)?
                {
                    self.adopt(new);
                    break folded;
                }
            };
        }
        Ok(())
    }

    fn mostly_holds(&mut self, model: &Model, rule: &Rule, fold: &Fold) -> Result<bool> {
        let context = model.context_in(rule, fold.span.clone(), &mut Fill::Solid);
        let fillers = model.specimens(fold.nt).iter().filter(|filler| !self.answers.has_scoped(filler));
        let mut words: Vec<_> =
            fillers.map(|filler| context.wrap(filler)).filter(|word| !model.accepts(word)).collect();
        fastrand::Rng::with_seed(model.rules.key(rule)).shuffle(&mut words);
        words.truncate(PROBES);
        words.sort_by_key(|word| !self.is_written_off(word));
        let mut allowed = words.len() / PROBES_PER_REJECTION;
        let mut accepted = 0;
        for word in &words {
            match if self.is_written_off(word) { Answer::No } else { self.ask(word)? } {
                Answer::No if allowed == 0 => return Ok(false),
                Answer::No => allowed -= 1,
                answer => accepted += usize::from(answer == Answer::Yes),
            }
        }
        Ok(2 * accepted > words.len())
    }
}
