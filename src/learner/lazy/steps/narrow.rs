//! Narrow: give one place a version of its nonterminal that lacks one rule.
//!
//! This parts two notions that were rightly one until the place came up, such as an expression and a list of them.

use super::fold::Fold;
use crate::Result;
use crate::learner::lazy::Token;
use crate::learner::lazy::knowledge::Brackets;
use crate::learner::lazy::session::Session;
use crate::learner::lazy::working::{Fill, Model, Nt, Rule, RuleId, Rules, Sym, literal};

/// The most nonterminals that may get a narrow version at once.
const MOST_VERSIONS: usize = 6;

impl Session<'_> {
    /// Tries a fold that let in `rejected` again, without the one rule of its nonterminal that is to blame.
    pub fn fold_narrowly(
        &mut self,
        model: &Model,
        rule: &Rule,
        fold: &Fold,
        rejected: &[Token],
    ) -> Result<Option<(Model, Rule)>> {
        let Some(gains) = self.gains(model, rule, fold)? else { return Ok(None) };
        let (Some(host), Some((wide, _))) = (model.find(rule), fold.apply(model, rule)) else { return Ok(None) };
        let mut suspects = wide.derivation(rejected).unwrap_or_default();
        suspects.sort();
        suspects.dedup();
        let own = literal(&model.word_of(&rule.body, &mut Fill::Solid));
        let serves = |new: &Model| {
            new.all().all(|(_, rule)| new.is_productive(&rule.body))
                && !new.accepts(rejected)
                && new.derives_form(rule.head, &own)
                && gains.iter().all(|word| new.accepts(word))
                && self.lessons.iter().all(|word| new.accepts(word) || !model.accepts(word))
        };
        let options = suspects
            .into_iter()
            .filter(|&id| id != host)
            .filter_map(|id| narrowed(model, &|id| exposed(&self.brackets, model.rule(id)), host, fold, id));
        let options = options.map(|(rules, rule)| (Model::new(rules), rule)).filter(|(new, _)| serves(new));
        let Some((new, narrow)) = options.min_by_key(|(new, _)| new.rules.size()) else { return Ok(None) };
        let holds = self.answers.refute(model, &new, &narrow).is_none() && self.verify(model, &new, &narrow)?.is_none();
        Ok(holds.then_some((new, narrow)))
    }

    /// A few accepted sentences that the fold would add, unless it adds little or fails more than once.
    fn gains(&mut self, model: &Model, rule: &Rule, fold: &Fold) -> Result<Option<Vec<Vec<Token>>>> {
        let context = model.context_in(rule, fold.span.clone(), &mut Fill::Least);
        let words = model
            .specimens(fold.nt)
            .iter()
            .take(40)
            .map(|filler| context.wrap(filler))
            .filter(|word| !model.accepts(word));
        let (failing, mut open): (Vec<_>, Vec<_>) = words.partition(|word| self.is_written_off(word));
        if failing.len() > 1 || failing.len() + open.len() < 2 {
            return Ok(None);
        }
        self.rng.fork().shuffle(&mut open);
        open.truncate(3);
        self.judge.begin("narrow");
        Ok(self.first_rejected(&open)?.is_none().then_some(open))
    }
}

/// The children of a rule that stand outside its brackets.
pub fn exposed(brackets: &Brackets, rule: &Rule) -> Vec<(usize, Nt)> {
    let groups = brackets.groups(rule.body.iter().map(|sym| sym.token()));
    rule.children().filter(|&(position, _)| groups[position] == groups[0]).collect()
}

/// The grammar in which the rule `host` is folded to a nonterminal that has no use of `banned`, as far down as
/// `passes` leads from a rule to its children. Also returns what the host has become.
pub fn narrowed(
    model: &Model,
    passes: &dyn Fn(RuleId) -> Vec<(usize, Nt)>,
    host: RuleId,
    fold: &Fold,
    banned: RuleId,
) -> Option<(Rules, Rule)> {
    let children = |head: Nt| model.rules_of(head).iter().filter(|&&id| id != banned).flat_map(|&id| passes(id));
    let mut below = vec![(fold.nt, Vec::new())];
    let mut next = 0;
    while let Some(&(head, _)) = below.get(next) {
        below[next].1 = children(head).map(|(_, child)| child).collect();
        for child in below[next].1.clone() {
            if below.iter().all(|(known, _)| *known != child) {
                below.push((child, Vec::new()));
            }
        }
        next += 1;
    }
    // Each nonterminal on a way down to the banned rule needs a narrow version.
    let mut affected = vec![below.iter().find(|(head, _)| *head == model.rule(banned).head)?.0];
    while let Some((head, _)) = below
        .iter()
        .find(|(head, children)| !affected.contains(head) && children.iter().any(|child| affected.contains(child)))
    {
        affected.push(*head);
    }
    if affected.len() > MOST_VERSIONS {
        return None;
    }

    let mut rules = model.rules.clone();
    let versions: Vec<Nt> =
        affected.iter().map(|wide| rules.fresh((model.rules.labels[wide.index()], model.key(banned)))).collect();
    let version = |wide: Nt| affected.iter().position(|&other| other == wide).map(|index| versions[index]);
    let changed = model.rule(host).replaced(fold.span.clone(), &[Sym::Nt(version(fold.nt)?)]);
    rules.list[host.index()] = changed.clone();
    for (&wide, &narrow) in affected.iter().zip(&versions) {
        for &id in model.rules_of(wide).iter().filter(|&&id| id != banned) {
            let mut rule = Rule { head: narrow, ..rules.list[id.index()].clone() };
            // Folding has moved the host's children, unless it kept the length.
            let is_moved = |position: usize| id == host && (fold.span.len() > 1 || position == fold.span.start);
            for (position, child) in passes(id).into_iter().filter(|&(position, _)| !is_moved(position)) {
                rule.body[position] = Sym::Nt(version(child).unwrap_or(child));
            }
            // The wide version gets what has not changed from the narrow one.
            if id != host && rule.body == model.rule(id).body {
                rules.list[id.index()] = rule;
            } else {
                rules.list.push(rule);
            }
        }
        rules.add(wide, &[Sym::Nt(narrow)]);
    }
    Some((rules, changed))
}
