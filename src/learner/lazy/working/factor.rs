//! Gives a name to what several rules have in common, so that folds can use it. The language stays the same.

use super::disambiguate::{as_element, is_join};
use super::{Body, Model, Nt, Rule, Rules, Slot, Sym};
use crate::learner::lazy::Token;

type Step<'a> = &'a dyn Fn(&Model, Nt) -> Option<Rules>;

impl Model {
    pub fn factored(&self, separators: &[Token]) -> Model {
        let mut model = self.rules.clone().tidy();
        // Each step makes the grammar smaller or a nonterminal's uses fewer, but tidying may undo one.
        for _ in 0..self.rules.list.len() {
            let steps: [Step; 6] = [
                &|model, nt| list_above_operators(model, nt, separators),
                &plain_elements,
                &list_elements,
                &optional_core,
                &|model, nt| operator_class(model, nt, separators),
                &inseparable_pair,
            ];
            let step = model.rules.nonterminals().find_map(|nt| steps.iter().find_map(|step| step(&model, nt)));
            match step {
                Some(rules) => model = rules.tidy(),
                None => break,
            }
        }
        model
    }

    /// The same language, in the form that people write: `A -> M end` with `M -> do B | loop B` becomes two rules.
    pub fn spelled_out(mut self) -> Model {
        let next = |model: &Model| model.all().find_map(|(id, rule)| Some((id, model.opener(rule)?)));
        while let Some((id, opener)) = next(&self) {
            let mut rules = self.rules.clone();
            let rule = rules.list.remove(id.index());
            rules.list.splice(id.index()..id.index(), self.bodies(opener).map(|body| rule.replaced(0..1, body)));
            self = rules.tidy();
        }
        self
    }

    /// The same language, with each `x (, x)*` as one nonterminal, a list of `x`.
    pub fn with_whole_lists(&self) -> Model {
        let mut model = Model::new(self.rules.clone());
        while let Some(rules) = model.rules.nonterminals().find_map(|tail| whole_list(&model, tail)) {
            model = rules.tidy();
        }
        model
    }

    /// The first symbol of a short rule, if it serves only to give that rule several beginnings of some length.
    fn opener(&self, rule: &Rule) -> Option<Nt> {
        let first = rule.body.first()?.nt().filter(|&nt| nt != self.start() && self.uses(nt).len() == 1)?;
        let ends_in_token = (2..=3).contains(&rule.body.len()) && rule.body.last()?.token().is_some();
        let are_phrases =
            self.bodies(first).all(|body| !body.is_empty()) && self.bodies(first).any(|body| body.len() > 1);
        (ends_in_token && are_phrases).then_some(first)
    }

    /// If the nonterminal is an option or a list of something, the rules for that something.
    pub(super) fn core_rules(&self, head: Nt) -> Option<impl Iterator<Item = &Rule>> {
        let own = Sym::Nt(head);
        let rules = self.rules_of(head).iter().map(|&id| self.rule(id));
        let core = rules.filter(move |rule| !rule.body.is_empty() && rule.body[..] != [own, own]);
        (self.bodies(head).any(<[Sym]>::is_empty) && !core.clone().any(Rule::recurs_at_edge)).then_some(core)
    }

    fn bodies(&self, head: Nt) -> impl Iterator<Item = &[Sym]> + Clone {
        self.rules_of(head).iter().map(|&id| &self.rule(id).body[..])
    }

    /// `head -> before x after | before y after` becomes `head -> before M after` and `M -> x | y`.
    fn gathered(&self, head: Nt, before: &[Sym], after: &[Sym], middles: &[&[Sym]]) -> Rules {
        let mut rules = self.rules.clone();
        let new = rules.fresh((self.rules.labels[head.index()], before, after));
        let around = |middle: &[Sym]| -> Body { before.iter().chain(middle).chain(after).copied().collect() };
        rules.list.retain(|rule| rule.head != head || middles.iter().all(|middle| rule.body != around(middle)));
        rules.add(head, &around(&[Sym::Nt(new)]));
        middles.iter().for_each(|middle| rules.add(new, middle));
        rules
    }
}

/// `A -> A , A | A + A | x` becomes `A -> A , A | E` and `E -> E + E | x`: a place may take a sum but not a list.
fn list_above_operators(model: &Model, list: Nt, separators: &[Token]) -> Option<Rules> {
    let own = || model.rules_of(list).iter().map(|&id| model.rule(id));
    let separates =
        |rule: &Rule| rule.body.iter().any(|sym| sym.token().is_some_and(|token| separators.contains(&token)));
    let is_list = |rule: &Rule| is_join(rule) && rule.body.len() == 3 && separates(rule);
    let mut operations = own().filter(|rule| rule.recurs_at_edge() && !is_list(rule)).peekable();
    if !own().any(is_list) || operations.peek().is_none() || operations.any(separates) {
        return None;
    }
    let mut rules = model.rules.clone();
    let element = rules.fresh(("element", model.rules.labels[list.index()]));
    for rule in rules.list.iter_mut().filter(|rule| rule.head == list && !is_list(rule)) {
        *rule = as_element(rule, element);
    }
    rules.add(list, &[Sym::Nt(element)]);
    Some(rules)
}

/// If `tail` derives `(, x)*` and always follows an `x`, it takes that `x` in.
fn whole_list(model: &Model, tail: Nt) -> Option<Rules> {
    let own = Sym::Nt(tail);
    let mut steps = model.bodies(tail).filter(|body| !body.is_empty() && **body != [own, own]);
    let step = steps.next().filter(|_| steps.next().is_none() && model.bodies(tail).any(<[Sym]>::is_empty))?;
    let once = step.strip_prefix(&[own]).or(step.strip_suffix(&[own]));
    let once = once.or(model.bodies(tail).any(|body| body == [own, own]).then_some(step))?;
    let (&separator, element) = once.split_first().filter(|_| once.len() > 1 && !once.contains(&own))?;
    let uses: Vec<_> = model.uses(tail).iter().filter(|slot| model.rule(slot.rule).head != tail).collect();
    let follows = |slot: &&Slot| model.rule(slot.rule).body[..slot.position as usize].ends_with(element);
    if separator.token().is_none() || tail == model.start() || !uses.iter().all(follows) {
        return None;
    }
    let mut rules = model.rules.clone();
    for slot in uses.into_iter().rev() {
        let (rule, end) = (&mut rules.list[slot.rule.index()], slot.position as usize);
        *rule = rule.replaced(end - element.len()..end, &[]);
    }
    rules.list.retain(|rule| rule.head != tail);
    rules.add(tail, element);
    rules.add(tail, &[own, separator, own]);
    Some(rules)
}

/// Beside `A -> ε | A A`, the rule `A -> x A` is just `A -> x`.
fn plain_elements(model: &Model, list: Nt) -> Option<Rules> {
    let own = Sym::Nt(list);
    if !model.bodies(list).any(<[Sym]>::is_empty) || !model.bodies(list).any(|body| body == [own, own]) {
        return None;
    }
    model.rules_of(list).iter().find_map(|&id| {
        let body = &model.rule(id).body[..];
        let element = body.strip_prefix(&[own]).or(body.strip_suffix(&[own])).filter(|&rest| rest != [own])?;
        let mut rules = model.rules.clone();
        rules.list[id.index()].body = element.into();
        Some(rules)
    })
}

/// `A -> x A | y A` where `A` can be empty, so that `x` and `y` are the elements of a list. Likewise on the left.
fn list_elements(model: &Model, list: Nt) -> Option<Rules> {
    let own = [Sym::Nt(list)];
    if !model.is_nullable(own[0]) {
        return None;
    }
    let bodies = model.bodies(list).filter(|body| !(body.starts_with(&own) && body.ends_with(&own)));
    let leading: Vec<_> = bodies.clone().filter_map(|body| body.strip_suffix(&own)).collect();
    let trailing: Vec<_> = bodies.filter_map(|body| body.strip_prefix(&own)).collect();
    (leading.len() > 1)
        .then(|| model.gathered(list, &[], &own, &leading))
        .or_else(|| (trailing.len() > 1).then(|| model.gathered(list, &own, &[], &trailing)))
}

/// `A -> ε | x | y`, with or without `A -> A A`, becomes `A -> ε | M`: a place may take `x` and `y` but not `ε`.
fn optional_core(model: &Model, head: Nt) -> Option<Rules> {
    let core: Vec<_> = model.core_rules(head)?.map(|rule| &rule.body[..]).collect();
    (core.len() > 1).then(|| model.gathered(head, &[], &[], &core))
}

/// `A -> A a y | A b y`, where `a` and `b` are tokens or stand for tokens. Likewise with `A` at the end.
fn operator_class(model: &Model, head: Nt, separators: &[Token]) -> Option<Rules> {
    let is_operator = |token| !separators.contains(&token);
    let is_token = |sym: Sym| match sym {
        Sym::Token(token) => is_operator(token),
        Sym::Nt(nt) => model.bodies(nt).all(|body| matches!(*body, [Sym::Token(token)] if is_operator(token))),
    };
    let recurs = |body: &&[Sym]| body.starts_with(&[Sym::Nt(head)]) || body.ends_with(&[Sym::Nt(head)]);
    model.bodies(head).filter(recurs).find_map(|body| {
        (0..body.len()).filter(|&at| is_token(body[at])).find_map(|at| {
            let (before, after) = (&body[..at], &body[at + 1..]);
            let middles = model.bodies(head).filter_map(|other| other.strip_prefix(before)?.strip_suffix(after));
            let tokens: Vec<_> = middles.filter(|middle| matches!(**middle, [sym] if is_token(sym))).collect();
            (tokens.len() > 1).then(|| model.gathered(head, before, after, &tokens))
        })
    })
}

/// A nonterminal that is used several times, and always beside the same nonterminal.
fn inseparable_pair(model: &Model, nt: Nt) -> Option<Rules> {
    let uses = model.uses(nt);
    if uses.len() < 2 || nt == model.start() {
        return None;
    }
    [0, 1].into_iter().find_map(|offset| {
        let pair_at = |slot: &Slot| {
            let start = (slot.position as usize).checked_sub(offset)?;
            model.rule(slot.rule).body.get(start..start + 2)
        };
        let pair = pair_at(&uses[0]).filter(|pair| pair[0] != pair[1] && pair.iter().all(|sym| sym.nt().is_some()))?;
        if !uses.iter().all(|slot| pair_at(slot) == Some(pair)) {
            return None;
        }
        let mut rules = model.rules.clone();
        let new = rules.fresh((model.rules.labels[nt.index()], offset));
        for slot in uses.iter().rev() {
            let start = slot.position as usize - offset;
            let rule: &mut Rule = &mut rules.list[slot.rule.index()];
            *rule = rule.replaced(start..start + 2, &[Sym::Nt(new)]);
        }
        rules.add(new, pair);
        Some(rules)
    })
}
