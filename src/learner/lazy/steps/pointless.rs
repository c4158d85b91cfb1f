//! Folds that hold only because the grammar allows their sentences in another way, or soon will.
//!
//! Such a fold is sound today. It turns into a fault when its rule comes to be used in a stricter place.

use super::fold::Fold;
use super::trials::trials;
use crate::learner::lazy::Engine;
use crate::learner::lazy::session::Session;
use crate::learner::lazy::working::{Fill, Model, Nt, Rule, Sym, literal};
use crate::{Answer, Result};

impl Session<'_> {
    /// Whether the fold puts a list at the edge of a phrase that is itself an element of such a list. The oracle would
    /// accept `a + b, c`, and not because a list is an operand.
    pub(super) fn takes_outer_list(&mut self, model: &Model, rule: &Rule, fold: &Fold) -> Result<bool> {
        let at_edge = [&rule.body[..fold.span.start], &rule.body[fold.span.end..]]
            .iter()
            .any(|side| model.least_length(side) == 0);
        if !at_edge || fold.span.len() == rule.body.len() || fold.nt == rule.head {
            return Ok(false);
        }
        let lists = |nt: Nt| {
            let rules = model.alternatives(nt).into_iter().filter_map(|path| path.last().map(|&id| model.rule(id)));
            let recurs = |rule: &&Rule| rule.children().any(|(_, child)| child == rule.head);
            let bare = |rule: &Rule| {
                let groups = self.brackets.groups(rule.body.iter().map(|sym| sym.token()));
                let outside = rule.body.iter().zip(&groups).filter(|(_, group)| **group == groups[0]);
                outside.filter_map(|(sym, _)| sym.token()).find(|token| self.hints.separators.contains(token))
            };
            rules.filter(recurs).filter_map(bare).collect::<Vec<_>>()
        };
        let before = if let [Sym::Nt(old)] = rule.body[fold.span.clone()] { lists(old) } else { Vec::new() };
        let Some(separator) = lists(fold.nt).into_iter().find(|token| !before.contains(token)) else {
            return Ok(false);
        };
        let word = model.word_of(&rule.body, &mut Fill::Solid);
        Ok(self.ask(&model.context(rule.head).wrap(&[&word[..], &[separator], &word].concat()))? == Answer::Yes)
    }
}

impl Engine {
    /// Whether the fold gives a slot a wider nonterminal and the language nothing.
    pub(super) fn only_widens(&self, model: &Model, rule: &Rule, fold: &Fold, (new, folded): (&Model, &Rule)) -> bool {
        let [old] = rule.body[fold.span.clone()] else { return false };
        let is_same = old
            .nt()
            .is_some_and(|old| model.specimens(fold.nt).iter().all(|word| model.derives_form(old, &literal(word))));
        let adds = |id| trials(new, &self.history, id, 12, 0).iter().any(|trial| !model.accepts(&new.spell(trial)));
        !is_same
            && fold.nt != rule.head
            && rule.body.len() > 1
            && self.best_probe(model, rule, fold).is_none()
            && !new.find(folded).is_some_and(adds)
    }
}
