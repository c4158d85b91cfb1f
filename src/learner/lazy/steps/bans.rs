//! The ways to change a grammar so that it lacks one derivation.

use hashbrown::HashMap;

use super::fold::Fold;
use super::narrow::{exposed, narrowed};
use crate::learner::lazy::knowledge::Brackets;
use crate::learner::lazy::working::{Model, Nt, Rule, RuleId, Rules, Slot, Sym};

/// How far above a rule a slot may be that bans it.
const HIGHEST: usize = 5;
const MOST_BANS: usize = 300;

/// The children through which a ban reaches down.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Way {
    /// Those that are a whole rule.
    Alone,
    First,
    Last,
    /// Those outside brackets.
    Exposed,
}

impl Way {
    fn children(self, model: &Model, brackets: &Brackets, rule: &Rule) -> Vec<(usize, Nt)> {
        let is_first = |position: usize| model.least_length(&rule.body[..position]) == 0;
        let is_last = |position: usize| model.least_length(&rule.body[position + 1..]) == 0;
        match self {
            Self::Alone => rule.children().filter(|&(position, _)| is_first(position) && is_last(position)).collect(),
            Self::First => rule.children().filter(|&(position, _)| is_first(position)).collect(),
            Self::Last => rule.children().filter(|&(position, _)| is_last(position)).collect(),
            Self::Exposed => exposed(brackets, rule),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Ban {
    /// The rule goes.
    Rule(RuleId),
    /// The slot gets a narrower nonterminal that the grammar has.
    Swap(Slot, Nt),
    /// The slot gets the body of one of its rules.
    Unfold(Slot, RuleId),
    /// The slot gets a new version of its nonterminal, without the empty word.
    Solid(Slot),
    /// The slot gets a new version of its nonterminal, without the rule.
    Below(Slot, Way, RuleId),
}

impl Ban {
    /// The bans that may touch this derivation, the simplest first.
    pub fn all(model: &Model, brackets: &Brackets, derivation: &[RuleId]) -> Vec<Self> {
        let mut bans = Vec::new();
        let mut open: Vec<Vec<(Slot, Way)>> = vec![Vec::new()];
        for &id in derivation {
            let (Some(above), rule) = (open.pop(), model.rule(id)) else { break };
            bans.push(Self::Rule(id));
            bans.extend(above.iter().rev().take(4 * HIGHEST).map(|&(slot, way)| Self::Below(slot, way, id)));
            let ways = [Way::Alone, Way::First, Way::Last, Way::Exposed];
            let passes = ways.map(|way| way.children(model, brackets, rule));
            for child @ (position, nt) in rule.children().rev() {
                let slot = Slot { rule: id, position: position as u32 };
                bans.extend(model.below(nt).into_iter().skip(1).map(|narrow| Self::Swap(slot, narrow)));
                bans.extend(model.is_nullable(Sym::Nt(nt)).then_some(Self::Solid(slot)));
                let few = model.rules_of(nt).iter().filter(|_| model.rules_of(nt).len() <= 2);
                bans.extend(few.filter(|&&own| own != id).map(|&own| Self::Unfold(slot, own)));
                let passing = above.iter().copied().filter(|&(_, way)| passes[way as usize].contains(&child));
                open.push(passing.chain(ways.map(|way| (slot, way))).collect());
            }
        }
        bans.sort();
        bans.dedup();
        bans.truncate(MOST_BANS);
        bans
    }

    /// The rule that each word needs which the ban may take away.
    pub fn target(self) -> RuleId {
        match self {
            Self::Rule(id) | Self::Below(.., id) => id,
            Self::Swap(slot, _) | Self::Unfold(slot, _) | Self::Solid(slot) => slot.rule,
        }
    }

    /// Whether it is known to break the derivation that it was made for.
    pub fn is_sure(self) -> bool {
        matches!(self, Self::Rule(_) | Self::Below(..))
    }

    /// The rule that is changed or dropped.
    pub fn host(self) -> RuleId {
        match self {
            Self::Rule(id) => id,
            Self::Swap(slot, _) | Self::Unfold(slot, _) | Self::Solid(slot) | Self::Below(slot, ..) => slot.rule,
        }
    }

    pub fn apply(self, model: &Model, brackets: &Brackets) -> Option<Rules> {
        let filled = |slot: Slot, with: &[Sym]| {
            let mut rules = model.rules.clone();
            rules.list[slot.rule.index()] = model.rule(slot.rule).replaced(slot.span(), with);
            rules
        };
        match self {
            Self::Rule(id) => Some(model.rules.without(id)),
            Self::Swap(slot, narrow) => Some(filled(slot, &[Sym::Nt(narrow)])),
            Self::Unfold(slot, id) => Some(filled(slot, &model.rule(id).body)),
            Self::Solid(slot) => {
                let mut rules = model.rules.clone();
                let old = &model.rule(slot.rule).body[slot.position as usize];
                let new = solid(model, old.nt()?, &mut rules, &mut HashMap::new());
                rules.list[slot.rule.index()].body[slot.position as usize] = Sym::Nt(new);
                Some(rules)
            }
            Self::Below(slot, way, id) => {
                let fold = Fold { span: slot.span(), nt: model.rule(slot.rule).body[slot.position as usize].nt()? };
                let passes = |id| way.children(model, brackets, model.rule(id));
                narrowed(model, &passes, slot.rule, &fold, id).map(|(rules, _)| rules)
            }
        }
    }
}

/// Adds a version of the nonterminal that derives all its words but the empty one.
fn solid(model: &Model, nt: Nt, rules: &mut Rules, versions: &mut HashMap<Nt, Nt>) -> Nt {
    if let Some(&version) = versions.get(&nt) {
        return version;
    }
    let version = rules.fresh(("solid", model.rules.labels[nt.index()]));
    versions.insert(nt, version);
    for &id in model.rules_of(nt) {
        let rule = model.rule(id);
        if model.least_length(&rule.body) > 0 {
            rules.list[id.index()].head = version;
            continue;
        }
        for (first, child) in rule.children() {
            let child = Sym::Nt(solid(model, child, rules, versions));
            rules.add(version, &[&[child], &rule.body[first + 1..]].concat());
        }
    }
    rules.add(nt, &[Sym::Nt(version)]);
    version
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;
    use quickcheck::{Gen, QuickCheck};

    use super::*;
    use crate::learner::lazy::Token;
    use crate::learner::lazy::steps::trials::draws;

    fn random_model(rng: &mut Rng) -> Model {
        let mut rules = Rules::default();
        let heads = [rules.start, rules.fresh(1), rules.fresh(2), rules.fresh(3)];
        for (index, &head) in heads.iter().cycle().take(12).enumerate() {
            // The first rule of each nonterminal makes it productive.
            let length = rng.usize(..4);
            let mut symbol = || match index >= heads.len() && rng.bool() {
                true => Sym::Nt(heads[rng.usize(..heads.len())]),
                false => Sym::Token(Token(rng.u32(..4))),
            };
            rules.add(head, &(0..length).map(|_| symbol()).collect::<Vec<_>>());
        }
        rules.tidy()
    }

    fn no_ban_adds_a_sentence(seed: u64) {
        let rng = &mut Rng::with_seed(seed);
        let (model, brackets) = (random_model(rng), Brackets::default());
        let bans = Ban::all(&model, &brackets, &draws(&model, 1, rng)[0]);
        assert!(!bans.is_empty());
        for ban in bans {
            let Some(narrow) = ban.apply(&model, &brackets).map(Rules::tidy) else { continue };
            let mut words = draws(&narrow, 12, rng).into_iter().map(|draw| narrow.spell(&draw));
            assert!(words.all(|word| model.accepts(&word)), "{ban:?} in {:?}", model.rules);
        }
    }

    #[test]
    fn a_ban_only_takes_sentences_away() {
        QuickCheck::new().rng(Gen::from_size_and_seed(100, 1)).tests(60).quickcheck(no_ban_adds_a_sentence as fn(u64));
    }
}
