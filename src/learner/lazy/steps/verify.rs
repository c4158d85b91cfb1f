//! Verify: ask about sentences that only a new rule allows, varying all that is above and below the rule at once.

use std::cmp::Reverse;

use fastrand::Rng;

use super::suspects::{Suspect, Suspects};
use crate::Result;
use crate::learner::lazy::session::Session;
use crate::learner::lazy::working::{Derivation, Fill, Model, Rule, RuleId};
use crate::learner::lazy::{Engine, Token, knob};

impl Session<'_> {
    /// A rejected sentence of `new`, which is `old` with the rule, if one can be found.
    ///
    /// If the current grammar derives it as well, it joins the faults.
    pub fn verify(&mut self, old: &Model, new: &Model, rule: &Rule) -> Result<Option<Vec<Token>>> {
        let Some(id) = new.find(rule) else { return Ok(None) };
        self.judge.begin("verify");
        let key = new.key(id);
        // After a repair the same rules come by again.
        let least = if self.passed.contains(&key) { knob("AGAIN", 0.0) } else { knob("MIN", 4.0) } as usize;
        let mut suspects =
            Suspects::new(new, &self.neighbours, self.tests(new, id, knob("POOL", 24.0) as usize), self.longest_sample);
        let mut derivations = self.unmasked(old, new, id);
        let mut words: Vec<_> = derivations.iter().map(|derivation| new.spell(derivation)).collect();
        while words.len() < knob("MAX", 10.0) as usize {
            let worthwhile = |suspect: &Suspect| words.len() < least || suspect.doubt >= knob("DOUBT", 1.0);
            let Some(test) = suspects.next(|suspect| {
                worthwhile(suspect)
                    && (!self.answers.has_scoped(&suspect.word) || self.answers.has_scoped(&new.shortest(&rule.body)))
                    && !old.accepts(&suspect.word)
            }) else {
                break;
            };
            derivations.push(test.derivation);
            words.push(test.word);
        }
        let Some(index) = self.first_rejected(&words)? else {
            self.passed.insert(key);

            return Ok(None);
        };
        let culprit = self.shrink(new, derivations[index].clone(), knob("VSHRINK", 4.0) as usize)?;
        if self.blames_scope(new, &culprit)? {
            return self.verify(old, new, rule);
        }
        let mut plain = Vec::new();
        new.grow_rule(id, &mut Fill::Least, &mut plain);
        let plain = new.embed(plain, &[], &mut Fill::Least);
        for &part in culprit.iter().filter(|part| !plain.contains(part)) {
            *self.blame.entry(new.key(part)).or_default() += 1;
        }
        let word = new.spell(&culprit);
        self.answers.mark_telling(&word);
        if self.derives(&word) {
            self.faults.push(word.clone());
        }
        Ok(Some(word))
    }
}

impl Engine {
    pub(super) fn blame_of(&self, model: &Model, rule: Option<RuleId>) -> u32 {
        rule.and_then(|id| self.blame.get(&model.key(id))).copied().unwrap_or(0)
    }

    /// In the shortest context, what a child adds may be old news: `a + b, c` passes for a list whether or not the
    /// list is an operand. These sentences put such an addition where nothing else explains it.
    fn unmasked(&self, old: &Model, new: &Model, id: RuleId) -> Vec<Derivation> {
        let rng = &mut Rng::with_seed(new.key(id));
        let rule = new.rule(id);
        let mut variants = Vec::new();
        for (position, child) in rule.children() {
            for path in
                new.alternatives(child).iter().filter(|path| path.last().is_some_and(|&id| new.rule(id).body.len() > 1))
            {
                let mut inner = vec![id];
                for (at, other) in rule.children() {
                    if at == position {
                        new.grow_alternative(path, &mut Fill::Solid, &mut inner)
                    } else {
                        new.grow(other, &mut Fill::Solid, &mut inner)
                    }
                }
                variants.push(inner);
            }
        }
        variants.push(Vec::new());
        new.grow_rule(id, &mut Fill::Solid, variants.last_mut().unwrap());
        rng.shuffle(&mut variants);
        let is_new = |derivation: &Derivation| !old.accepts(&new.spell(derivation));
        let masked =
            variants.into_iter().take(24).filter(|inner| !is_new(&new.embed(inner.clone(), &[], &mut Fill::Least)));
        let elsewhere = |inner: Derivation| {
            (0..12).find_map(|turn| {
                let mut path = Vec::new();
                new.climb(rule.head, &mut path, 1 + turn % 4, rng);
                Some(new.embed(inner.clone(), &path, &mut Fill::Solid)).filter(is_new)
            })
        };
        masked.take(6).filter_map(elsewhere).take(knob("MASKED", 3.0) as usize).collect()
    }

    /// Sentences that use the rule. By turns, the next site with each child's next alternative (those with the most
    /// blame first), and a random one.
    pub(super) fn tests(&self, model: &Model, id: RuleId, turns: usize) -> Vec<Derivation> {
        let rng = &mut Rng::with_seed(model.key(id) ^ self.rng.get_seed());
        let rule = model.rule(id);
        let mut sites = model.sites(rule.head);
        sites
            .sort_by_cached_key(|path| (Reverse(self.blame_of(model, path.last().map(|slot| slot.rule))), rng.u32(..)));
        let mut children = Vec::new();
        for (_, child) in rule.children() {
            let mut paths = model.alternatives(child);
            paths.sort_by_cached_key(|path| (Reverse(self.blame_of(model, path.last().copied())), rng.u32(..)));
            children.push(paths);
        }
        let breadth = children.iter().map(Vec::len).fold(sites.len(), usize::max);
        let mut tests = Vec::new();
        for turn in 0..turns {
            let mut site = sites.get(turn % sites.len().max(1)).cloned().unwrap_or_default();
            let inner = |fill: &mut Fill<'_>, turn: usize| {
                let mut inner = vec![id];
                children.iter().for_each(|paths| model.grow_alternative(&paths[turn % paths.len()], fill, &mut inner));
                inner
            };
            if turn < breadth {
                tests.push(model.embed(inner(&mut Fill::Solid, turn), &site, &mut Fill::Solid));
            }
            let pick = rng.u32(..) as usize;
            let inner = inner(&mut Fill::Random(rng, 1 + turn as u32 % 5 * 2), pick);
            model.climb(rule.head, &mut site, (turn + 1) % 4, rng);
            let derivation = model.embed(inner, &site, &mut Fill::Random(rng, 1 + turn as u32 % 3));
            tests.push(if turn % 3 < 2 { used_again(model, derivation, id, rng) } else { derivation });
        }
        tests
    }
}

/// The derivation with the rule in up to two more places, since a rule may fail only beside itself.
fn used_again(model: &Model, mut derivation: Derivation, id: RuleId, rng: &mut Rng) -> Derivation {
    for _ in 0..2 {
        let free = |&node: &usize| {
            model.rule(derivation[node]).head == model.rule(id).head
                && !derivation[model.subtree(&derivation, node)].contains(&id)
        };
        let Some(node) = rng.choice((0..derivation.len()).filter(free).collect::<Vec<_>>()) else { break };
        let mut again = Vec::new();
        model.grow_rule(id, &mut Fill::Random(rng, 1), &mut again);
        derivation.splice(model.subtree(&derivation, node), again);
    }
    derivation
}
