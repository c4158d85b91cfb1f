//! Scoped tokens: those that a parser allows only somewhere inside a certain construct, like `break` in a loop.
//!
//! Held to that rule, the learner would need a copy of the whole grammar for the inside of the construct, and would
//! learn each copy badly. So it shares one, and a rejection no longer counts if another phrase in the
//! token's place mends it.

use crate::learner::lazy::Token;
use crate::learner::lazy::engine::HANDY;
use crate::learner::lazy::session::Session;
use crate::learner::lazy::working::{Derivation, Fill, Model, RuleId, Slot, Sym};
use crate::{Answer, Result};

use super::narrow::exposed;

/// How often a token is examined.
const CHANCES: u32 = 3;

impl Session<'_> {
    /// Whether a scoped token is to blame for this rejected derivation. From then on that token is excused.
    pub fn blames_scope(&mut self, model: &Model, rejected: &[RuleId]) -> Result<bool> {
        for (node, &id) in rejected.iter().enumerate() {
            let rule = model.rule(id);
            let Some(&Sym::Token(token)) = rule.body.first() else { continue };
            // The commonest word of a nonterminal fits many other places, so a rarer one stands in.
            let others =
                model.rules_of(rule.head).iter().filter(|&&other| other != id && !model.rule(other).body.is_empty());
            let words = others.map(|&other| (model.word_of(&model.rule(other).body, &mut Fill::Solid), other));
            let rarest = words.filter(|(word, _)| !word.contains(&token) && !self.answers.has_scoped(word)).min_by_key(
                |(word, _)| (word.len(), std::cmp::Reverse(word.first().map(|&token| self.habits.rank(token)))),
            );
            let Some((stand_in, other)) = rarest else { continue };
            let plain = model.applied(other, &mut Fill::Solid);
            let is_leaf = rule.body.len() == 1 && !self.habits.is_common(token) && !self.answers.has_scoped(&[token]);
            if !is_leaf || self.examined.get(&token).is_some_and(|&times| times >= CHANCES) {
                continue;
            }
            let wrappers = self.wrappers(model, id);
            if !wrappers.is_empty() {
                *self.examined.entry(token).or_default() += 1;
                if self.is_scoped(model, rejected, node, &plain, &wrappers)? {
                    self.answers.add_scoped(token, stand_in);
                    self.history.failed.retain(|_, failure| !failure.witness.contains(&token));
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    /// Brackets start afresh in a context-free language. A scoped token stays wrong inside them where it was wrong,
    /// and right where it was right.
    fn is_scoped(
        &mut self,
        model: &Model,
        rejected: &[RuleId],
        node: usize,
        plain: &[RuleId],
        wrappers: &[Vec<Slot>],
    ) -> Result<bool> {
        let id = rejected[node];
        let mut derive = model.deriver();
        let find = |word: &Vec<Token>| {
            derive(word).and_then(|derivation| Some((derivation.iter().position(|&other| other == id)?, derivation)))
        };
        let Some((good_node, accepted)) = self.answers.accepted_with(model.rule(id), HANDY).take(8).find_map(find)
        else {
            return Ok(false);
        };
        let leaf = &rejected[model.subtree(rejected, node)];
        for wrapper in wrappers {
            let with = |whole: &[RuleId], node: usize, inner: &[RuleId]| {
                let wrapped: Derivation = model.wrap(inner.to_vec(), wrapper, &mut Fill::Least);
                model.spell(&[&whole[..node], &wrapped, &whole[model.subtree(whole, node).end..]].concat())
            };
            if self.ask(&with(&accepted, good_node, leaf))? == Answer::Yes
                && self.ask(&with(rejected, node, leaf))? == Answer::No
                && self.ask(&with(rejected, node, plain))? == Answer::Yes
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The shortest ways from the rule's head up to itself that pass through brackets.
    fn wrappers(&self, model: &Model, id: RuleId) -> Vec<Vec<Slot>> {
        let head = model.rule(id).head;
        let shielded = |slot: &Slot| {
            exposed(&self.brackets, model.rule(slot.rule))
                .iter()
                .all(|&(position, _)| position != slot.position as usize)
        };
        let rng = &mut fastrand::Rng::with_seed(model.key(id));
        let mut found = Vec::new();
        for _ in 0..60 {
            let mut path = Vec::new();
            model.climb(head, &mut path, 5, rng);
            let closes =
                |length: &usize| model.rule(path[length - 1].rule).head == head && path[..*length].iter().any(shielded);
            found.extend((1..=path.len()).find(closes).map(|length| path[..length].to_vec()));
        }
        found.sort_by_cached_key(|path| {
            (path.iter().map(|slot| model.least_length(&model.rule(slot.rule).body)).sum::<u32>(), path.clone())
        });
        found.dedup();
        found.truncate(2);
        found
    }
}
