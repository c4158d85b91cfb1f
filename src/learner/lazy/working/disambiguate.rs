//! Rewrites `A -> A s A`, which is the easiest list to learn but takes cubic time to parse.

use super::{Model, Nt, Rule, Rules, Sym};

impl Model {
    /// The same language, with each `A -> A s A | rest` as `A -> X | A s X` and `X -> rest`.
    ///
    /// The nonterminals keep their numbers.
    pub fn disambiguated(&self) -> Rules {
        let mut rules = Rules { list: Vec::new(), ..self.rules.clone() };
        for list in self.rules.nonterminals() {
            let own = || self.rules_of(list).iter().map(|&id| self.rule(id));
            if !own().any(is_join) {
                rules.list.extend(own().cloned());
                continue;
            }
            let element = rules.fresh(("element", self.rules.labels[list.index()]));
            // With `A -> A A | ε` the empty word need not be an element, unless some other rule has `A` at an edge.
            let starred = own().all(|rule| if is_join(rule) { rule.body.len() == 2 } else { !rule.recurs_at_edge() })
                && own().any(|rule| rule.body.is_empty());
            if starred {
                rules.add(list, &[]);
            } else {
                rules.add(list, &[Sym::Nt(element)]);
            }
            for rule in own().filter(|rule| !(starred && rule.body.is_empty())) {
                rules.list.push(rewritten(rule, element));
            }
        }
        rules
    }
}

pub(super) fn is_join(rule: &Rule) -> bool {
    let own = Sym::Nt(rule.head);
    matches!(rule.body[..], [first, .., last] if first == own && last == own)
}

/// A join gets the element at its end, and any other rule becomes one of the element.
fn rewritten(rule: &Rule, element: Nt) -> Rule {
    match is_join(rule) {
        true => rule.replaced(rule.body.len() - 1..rule.body.len(), &[Sym::Nt(element)]),
        false => as_element(rule, element),
    }
}

/// The rule with the element for its head, also where that stands at an edge of the body.
pub(super) fn as_element(rule: &Rule, element: Nt) -> Rule {
    let mut body = rule.body.clone();
    for edge in [0, body.len().saturating_sub(1)] {
        if body.get(edge) == Some(&Sym::Nt(rule.head)) {
            body[edge] = Sym::Nt(element);
        }
    }
    Rule { head: element, body }
}
