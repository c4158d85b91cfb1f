//! Sink: move a rule to a nonterminal that its head derives, which stands in more places.
//!
//! A statement that was first seen as a whole block thus becomes one that others can follow.

use super::fold::Care;
use crate::learner::lazy::knowledge::Failure;
use crate::learner::lazy::session::Session;
use crate::learner::lazy::working::{Fill, Model, Nt, Rule, RuleId, Sym};
use crate::{Answer, Result};

impl Session<'_> {
    /// The grammar with the rule one step further down, and what the rule has become.
    pub fn sink(&mut self, model: &Model, rule: &Rule, care: Care) -> Result<Option<(Model, Rule)>> {
        let is_phrase = model.least_length(&rule.body) > 0 && rule.unit().is_none() && !rule.recurs_at_edge();
        let Some(id) = model.find(rule).filter(|_| is_phrase && self.faults.is_empty()) else { return Ok(None) };
        for head in just_below(model, id) {
            let sunk = Rule { head, body: rule.body.clone() };
            let key = model.rules.key(&sunk);
            if self.history.failed.contains_key(&key) {
                continue;
            }
            let mut rules = model.rules.clone();
            rules.list[id.index()] = sunk.clone();
            let new = Model::new(rules);
            if !new.derives_form(rule.head, &rule.body) || new.least_length(&rule.body) > model.least_length(&rule.body)
            {
                continue;
            }
            let sites = new.sites(head);
            let words = sites
                .iter()
                .map(|site| new.spell(&new.embed(new.applied(id, &mut Fill::Least), site, &mut Fill::Solid)));
            let new_words = words.filter(|word| !model.accepts(word));
            let Some(probe) = new_words.min_by_key(|word| !self.is_written_off(word)) else { continue };
            self.judge.begin("fold");
            let rejected = match self.answers.refute(model, &new, &sunk) {
                None if self.is_written_off(&probe) || self.ask(&probe)? != Answer::Yes => Some(probe),
                None if care == Care::Full => self.verify(model, &new, &sunk)?,
                known => known,
            };
            let Some(witness) = rejected else { return Ok(Some((new, sunk))) };
            if care == Care::Full {
                let failure = Failure { witness: witness.into(), repairs: self.history.repairs };
                self.history.failed.insert(key, failure);
            }
        }
        Ok(None)
    }
}

/// The nonterminals that can be all of another rule with the same head.
fn just_below(model: &Model, id: RuleId) -> Vec<Nt> {
    let head = model.rule(id).head;
    let mut found = Vec::new();
    for rule in model.rules_of(head).iter().filter(|&&other| other != id).map(|&other| model.rule(other)) {
        let whole = model.least_length(&rule.body);
        found.extend(
            rule.children()
                .map(|(_, child)| child)
                .filter(|&child| child != head && model.least_length(&[Sym::Nt(child)]) == whole && whole > 0),
        );
    }
    found.sort();
    found.dedup();
    found
}
