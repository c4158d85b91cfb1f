//! Verify: ask about sentences that only a new rule allows, varying all that is above and below the rule at once.

use std::cmp::Reverse;

use fastrand::Rng;

use crate::Result;
use crate::learner::lazy::session::Session;
use crate::learner::lazy::working::{Derivation, Fill, Model, Rule, RuleId};
use crate::learner::lazy::{Engine, Token, knob};

/// Longer tests would mostly find faults that are not the new rule's.
const LONGEST_TEST: usize = 80;

impl Session<'_> {
    /// Whether the rule, which makes `new` of `old`, holds. `focus` is the one position in it that is new, if any.
    ///
    /// A counterexample that the current grammar derives as well joins the faults.
    pub fn verify(&mut self, old: &Model, new: &Model, rule: &Rule, focus: Option<usize>) -> Result<bool> {
        let Some(id) = new.find(rule) else { return Ok(false) };
        self.judge.begin("verify");
        let mut rng = self.rng.fork();
        let (derivations, words) = self.tests(old, new, id, focus, &mut rng);
        let Some(index) = self.first_rejected(&words)? else { return Ok(true) };
        let culprit = self.shrink(new, derivations[index].clone(), knob("VSHRINK", 4.0) as usize)?;
        let mut plain = Vec::new();
        new.grow_rule(id, &mut Fill::Least, &mut plain);
        let plain = new.embed(plain, &[], &mut Fill::Least);
        for &part in culprit.iter().filter(|part| !plain.contains(part)) {
            *self.blame.entry(new.key(part)).or_default() += 1;
        }
        let word = new.spell(&culprit);
        self.answers.mark_telling(&word);
        if self.derives(&word) {
            self.faults.push(word);
        }
        Ok(false)
    }
}

impl Engine {
    pub(super) fn blame_of(&self, model: &Model, rule: Option<RuleId>) -> u32 {
        rule.and_then(|id| self.blame.get(&model.key(id))).copied().unwrap_or(0)
    }

    /// First each site and each child's alternative in turn, those with the most blame first. Then random ones.
    fn tests(
        &self,
        old: &Model,
        new: &Model,
        id: RuleId,
        focus: Option<usize>,
        rng: &mut Rng,
    ) -> (Vec<Derivation>, Vec<Vec<Token>>) {
        let rule = new.rule(id);
        let mut sites = new.sites(rule.head);
        sites.sort_by_cached_key(|path| (Reverse(self.blame_of(new, path.last().map(|slot| slot.rule))), rng.u32(..)));
        let mut children = Vec::new();
        for (position, child) in rule.children() {
            let mut paths = new.alternatives(child);
            paths.sort_by_cached_key(|path| (Reverse(self.blame_of(new, path.last().copied())), rng.u32(..)));
            children.push((paths, focus.is_none_or(|focus| focus == position)));
        }
        let breadth =
            children.iter().filter(|(_, is_new)| *is_new).map(|(paths, _)| paths.len()).fold(sites.len(), usize::max);

        let (mut derivations, mut words) = (Vec::new(), Vec::new());
        let mut keep = |derivation: Derivation| {
            let word = new.spell(&derivation);
            let is_test = word.len() <= LONGEST_TEST && !words.contains(&word) && !old.accepts(&word);
            if is_test {
                derivations.push(derivation);
                words.push(word);
            }
            is_test
        };
        let mut wanted = knob("BROAD", 5.0) as usize;
        for turn in 0..breadth.min(60) {
            let mut inner = vec![id];
            children
                .iter()
                .for_each(|(paths, _)| new.grow_alternative(&paths[turn % paths.len()], &mut Fill::Solid, &mut inner));
            let site = sites.get(turn % sites.len().max(1)).map_or(&[][..], Vec::as_slice);
            wanted -= usize::from(keep(new.embed(inner, site, &mut Fill::Solid)));
            if wanted == 0 {
                break;
            }
        }
        wanted = knob("DEEP", 2.0) as usize + wanted.min(knob("SPARE", 1.0) as usize);
        for turn in 0..24 {
            if wanted == 0 {
                break;
            }
            let mut inner = vec![id];
            for (paths, _) in &children {
                let path = &paths[rng.usize(..paths.len())];
                new.grow_alternative(path, &mut Fill::Random(rng, turn % 4 + 1), &mut inner);
            }
            let mut path = rng.choice(&sites).cloned().unwrap_or_default();
            new.climb(rule.head, &mut path, (turn as usize + 1) % 3, rng);
            wanted -= usize::from(keep(new.embed(inner, &path, &mut Fill::Random(rng, 1 + turn % 2))));
        }
        (derivations, words)
    }
}
