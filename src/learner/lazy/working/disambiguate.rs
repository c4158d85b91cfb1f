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
            let starred = own().all(|rule| if is_join(rule) { rule.body.len() == 2 } else { !has_edge(rule) })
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

fn is_join(rule: &Rule) -> bool {
    let own = Sym::Nt(rule.head);
    matches!(rule.body[..], [first, .., last] if first == own && last == own)
}

fn has_edge(rule: &Rule) -> bool {
    [rule.body.first(), rule.body.last()].contains(&Some(&Sym::Nt(rule.head)))
}

fn rewritten(rule: &Rule, element: Nt) -> Rule {
    let mut body = rule.body.clone();
    let last = body.len().saturating_sub(1);
    let (head, edges) = if is_join(rule) { (rule.head, [last, last]) } else { (element, [0, last]) };
    for edge in edges {
        if body.get(edge) == Some(&Sym::Nt(rule.head)) {
            body[edge] = Sym::Nt(element);
        }
    }
    Rule { head, body }
}
