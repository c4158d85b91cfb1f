//! Scoped tokens: those that a parser allows only somewhere inside a certain construct, like `break` in a loop.
//!
//! Held to that rule, the learner would need a copy of the whole grammar for the inside of the construct, and would
//! learn each copy badly. So it shares one, and a rejection no longer counts if another phrase in the
//! token's place mends it.

use std::cmp::Reverse;

use hashbrown::HashSet;

use crate::learner::lazy::Token;
use crate::learner::lazy::engine::HANDY;
use crate::learner::lazy::session::Session;
use crate::learner::lazy::working::{Derivation, Fill, Model, Rule, RuleId, Slot, Sym, literal};
use crate::{Answer, Result};

use super::fold::Fold;
use super::narrow::{exposed, narrowed};

/// So many kinds of bracket must show that a token is scoped. One may do so by chance, under another reading.
const WRAPPERS: usize = 2;

impl Session<'_> {
    /// Whether a scoped token is to blame for this rejected derivation. From then on that token is excused.
    pub fn blames_scope(&mut self, model: &Model, rejected: &[RuleId]) -> Result<bool> {
        if self.habits.is_small() {
            return Ok(false);
        }
        for (node, &id) in rejected.iter().enumerate() {
            let rule = model.rule(id);
            let Some(&Sym::Token(token)) = rule.body.first() else { continue };
            // The commonest word of a nonterminal fits many other places, so a rarer one stands in.
            let others =
                model.rules_of(rule.head).iter().filter(|&&other| other != id && !model.rule(other).body.is_empty());
            let words = others.map(|&other| (model.word_of(&model.rule(other).body, &mut Fill::Solid), other));
            let rarest = words
                .filter(|(word, _)| !word.contains(&token) && !self.answers.has_scoped(word))
                .min_by_key(|(word, _)| (word.len(), Reverse(word.first().map(|&token| self.habits.rank(token)))));
            let Some((stand_in, other)) = rarest else { continue };
            let plain = model.applied(other, &mut Fill::Solid);
            let is_leaf =
                rule.body.len() == 1 && self.habits.is_rare_phrase(token) && !self.answers.has_scoped(&[token]);
            if !is_leaf || self.history.examined.contains(&model.key(id)) {
                continue;
            }
            let wrappers = self.wrappers(model, id);
            if wrappers.len() >= WRAPPERS {
                self.history.examined.insert(model.key(id));
                if self.is_scoped(model, rejected, node, &plain, &wrappers)? {
                    self.answers.add_scoped(token, stand_in);
                    self.is_misled = true;
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    /// The lesson with stand-ins for its scoped tokens, if that has something to teach as well.
    pub fn plain_lesson(&mut self, lesson: &[Token]) -> Result<Option<Vec<Token>>> {
        let Some(plain) = self.answers.unscoped(lesson).into_iter().next() else { return Ok(None) };
        Ok((!self.derives(&plain) && self.ask(&plain)? == Answer::Yes).then_some(plain))
    }

    /// If a scoped token is all that is new in the lesson, puts it beside its stand-in. No query could tell where else.
    pub fn place_scoped(&mut self, lesson: &[Token]) -> bool {
        let model = self.model.clone();
        for token in self.answers.scoped_tokens().into_iter().filter(|token| lesson.contains(token)) {
            let stand_in = literal(self.answers.stand_in(token).unwrap_or_default());
            let mut heads: Vec<_> =
                model.rules.nonterminals().filter(|&nt| model.derives_form(nt, &stand_in)).collect();
            let all = heads.clone();
            heads.sort_by_cached_key(|&nt| {
                Reverse(all.iter().filter(|&&above| model.derives_form(above, &[Sym::Nt(nt)])).count())
            });
            let with_token = |head| {
                let (mut rules, rule) = (model.rules.clone(), Rule { head, body: literal(&[token]) });
                rules.list.push(rule.clone());
                Some(Model::new(rules))
                    .filter(|new| new.accepts(lesson) && self.answers.refutation(&model, new, &rule).is_none())
            };
            if let Some(new) = heads.into_iter().find_map(with_token) {
                self.adopt(new);
                return true;
            }
        }
        false
    }

    /// Takes each scoped token out of the statements that stand outside its construct. What lies deeper, such as the
    /// body of a function in an expression, stays shared.
    pub fn confine_scoped(&mut self) -> Result<()> {
        self.judge.begin("narrow");
        for token in self.answers.scoped_tokens() {
            let mut rules = self.model.rules.clone();
            let fold = Fold { span: 0..1, nt: rules.start };
            rules.wrap_start(token);
            let (model, alone) = (Model::new(rules), [Sym::Token(token)]);
            let mut outside = Vec::new();
            for (id, rule) in model.all() {
                for (position, child) in rule.children().filter(|&(_, child)| model.derives_form(child, &alone)) {
                    let word = model.context_in(rule, position..position + 1, &mut Fill::Least).wrap(&[token]);
                    outside.extend((self.ask(&word)? != Answer::Yes).then_some((id, position, child)));
                }
            }
            let passes = |id| {
                outside.iter().filter(|slot| slot.0 == id).map(|&(_, position, child)| (position, child)).collect()
            };
            let host = model.rules_of(model.start())[0];
            let bans =
                model.all().filter(|(_, rule)| rule.body[..] == alone && outside.iter().any(|slot| slot.0 == host));
            let mut confined = bans
                .filter_map(|(banned, _)| narrowed(&model, &passes, host, &fold, banned))
                .map(|(rules, _)| rules.tidy_deeply(|_| true));
            let keeps_examples = |new: &Model| {
                let fast = Model::new(new.disambiguated());
                self.examples
                    .iter()
                    .all(|example| !example.contains(&token) || fast.accepts(example) || !self.derives(example))
            };
            if let Some(new) = confined.find(keeps_examples) {
                self.adopt(new);
            }
        }
        Ok(())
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
        let mut shown = 0;
        for wrapper in wrappers {
            let with = |whole: &[RuleId], node: usize, inner: &[RuleId]| {
                let wrapped: Derivation = model.wrap(inner.to_vec(), wrapper, &mut Fill::Least);
                model.spell(&[&whole[..node], &wrapped, &whole[model.subtree(whole, node).end..]].concat())
            };
            if self.ask(&with(&accepted, good_node, leaf))? == Answer::Yes
                && self.ask(&with(rejected, node, leaf))? == Answer::No
                && self.ask(&with(rejected, node, plain))? == Answer::Yes
            {
                shown += 1;
            }
            if shown == WRAPPERS {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The shortest ways from the rule's head up to itself that pass through brackets, one for each kind of those.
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
        let opener = |slot: &Slot| model.rule(slot.rule).body.iter().find_map(|sym| sym.token());
        let mut openers = HashSet::new();
        found.retain(|path| openers.insert(path.iter().find(|slot| shielded(slot)).map(opener)));
        found.truncate(3 * WRAPPERS);
        found
    }
}
