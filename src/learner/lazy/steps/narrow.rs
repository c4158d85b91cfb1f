//! Narrow: give one place a version of its nonterminal that lacks one rule.
//!
//! This parts two notions that were rightly one until the place came up, such as an expression and a list of them.

use std::ops::Range;

use crate::learner::lazy::knowledge::Brackets;
use crate::learner::lazy::working::{Model, Nt, Rule, RuleId, Rules, Sym};

/// The children of a rule that stand outside its brackets.
pub fn exposed(brackets: &Brackets, rule: &Rule) -> Vec<(usize, Nt)> {
    let groups = brackets.groups(rule.body.iter().map(|sym| sym.token()));
    rule.children().filter(|&(position, _)| groups[position] == groups[0]).collect()
}

/// The grammar in which `span` of the rule `host` holds `nt`, less all uses of `banned` outside brackets. Also returns
/// what the host has become.
pub fn narrowed(
    model: &Model,
    brackets: &Brackets,
    host: RuleId,
    span: Range<usize>,
    nt: Nt,
    banned: RuleId,
) -> Option<(Rules, Rule)> {
    let children = |head: Nt| {
        model.rules_of(head).iter().filter(|&&id| id != banned).flat_map(|&id| exposed(brackets, model.rule(id)))
    };
    let mut below = vec![(nt, Vec::new())];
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
    if affected.len() > crate::learner::lazy::knob("AFFECTED", 4.0) as usize {
        return None;
    }

    let mut rules = model.rules.clone();
    let versions: Vec<Nt> =
        affected.iter().map(|wide| rules.fresh((model.rules.labels[wide.index()], model.key(banned)))).collect();
    let version = |wide: Nt| affected.iter().position(|&other| other == wide).map(|index| versions[index]);
    let changed = model.rule(host).replaced(span, &[Sym::Nt(version(nt)?)]);
    rules.list[host.index()] = changed.clone();
    for (&wide, &narrow) in affected.iter().zip(&versions) {
        for &id in model.rules_of(wide).iter().filter(|&&id| id != banned) {
            let mut rule = Rule { head: narrow, ..rules.list[id.index()].clone() };
            for (position, child) in exposed(brackets, &rule) {
                rule.body[position] = Sym::Nt(version(child).unwrap_or(child));
            }
            rules.list.push(rule);
        }
        rules.add(wide, &[Sym::Nt(narrow)]);
    }
    Some((rules, changed))
}
