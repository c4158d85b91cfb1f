//! Short phrases of a term, and short sentences around a slot.

use fastrand::Rng;

use super::network::{Network, Slot, Term, factors};
use crate::grammar::{Context, Item};
use crate::lexer::{Form, Lexer, Token, choose};

/// A draw is given up after so many steps. It is also the cost of a term that has no phrase worth drawing.
const MOST_STEPS: usize = 4_000;

/// A draw has a *freedom*: how many times on one way down it may do other than the cheapest.
#[derive(Clone, Debug, Default)]
pub(super) struct Drawer {
    /// The tokens that stand for a whole text.
    wholes: Vec<Token>,
    /// By rule: the steps of its cheapest phrase.
    costs: Vec<usize>,
    /// By rule: the places that call it and can be reached, the one with the cheapest sentence first.
    uses: Vec<Vec<Slot>>,
}

impl Drawer {
    pub(super) fn new(terms: &[Term], network: &Network, lexer: &Lexer) -> Self {
        let wholes = lexer.tokens().filter(|(_, kind)| matches!(kind.form, Form::Whole(_))).map(|(token, _)| token);
        let mut drawer = Self { wholes: wholes.collect(), costs: vec![MOST_STEPS; terms.len()], uses: Vec::new() };
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for (rule, term) in terms.iter().enumerate().rev() {
                let cost = drawer.cost(term);
                has_changed |= std::mem::replace(&mut drawer.costs[rule], cost) != cost;
            }
        }
        let calls = network.mentions.iter().filter_map(|(slot, item)| match item {
            Item::Nonterminal(id) => Some((slot, id.index(), 1 + drawer.cost_beside(terms, slot))),
            _ => None,
        });
        let (mut calls, mut distances) = (Vec::from_iter(calls), vec![MOST_STEPS; terms.len()]);
        (distances[0], has_changed) = (0, true);
        while std::mem::take(&mut has_changed) {
            for &(slot, callee, cost) in &calls {
                has_changed |= distances[slot.rule] + cost < distances[callee];
                distances[callee] = distances[callee].min(distances[slot.rule] + cost);
            }
        }
        calls.retain(|(slot, _, cost)| distances[slot.rule] + cost < MOST_STEPS);
        calls.sort_by_key(|(slot, _, cost)| distances[slot.rule] + cost);
        drawer.uses = vec![Vec::new(); terms.len()];
        calls.into_iter().for_each(|(slot, callee, _)| drawer.uses[callee].push(slot.clone()));
        drawer
    }

    fn cost(&self, term: &Term) -> usize {
        let parts = term.parts().iter().map(|part| self.cost(part));
        MOST_STEPS.min(match term {
            // Any token is dearer than a few calls, so that the cheapest phrase is short.
            Term::Item(Item::Terminal(token)) if !self.wholes.contains(token) => 8,
            Term::Item(Item::Nonterminal(id)) => 1 + self.costs[id.index()],
            Term::Item(_) => MOST_STEPS,
            Term::Choice(_) => parts.min().unwrap_or(MOST_STEPS),
            Term::Optional(_) | Term::Star(_) => 0,
            Term::Sequence(_) | Term::Plus(_) => parts.sum(),
        })
    }

    fn cost_beside(&self, terms: &[Term], slot: &Slot) -> usize {
        let levels = levels(terms, slot).into_iter();
        levels.flat_map(|(left, _, right)| left.iter().chain(right)).map(|term| self.cost(term)).sum()
    }

    pub(super) fn phrase(&self, terms: &[Term], parts: &[Term], freedom: u8, rng: &mut Rng) -> Option<Vec<Token>> {
        let (mut phrase, mut open) = (Vec::new(), Vec::from_iter(parts.iter().rev().map(|part| (part, freedom))));
        for _ in 0..MOST_STEPS {
            let Some((term, freedom)) = open.pop() else { return Some(phrase) };
            let strays = freedom > 0 && rng.u8(..3) > 0;
            let inner = freedom - u8::from(strays);
            match term {
                Term::Item(Item::Terminal(token)) if !self.wholes.contains(token) => phrase.push(*token),
                Term::Item(Item::Nonterminal(id)) => open.push((&terms[id.index()], freedom)),
                Term::Item(_) => return None,
                Term::Sequence(parts) => open.extend(parts.iter().rev().map(|part| (part, freedom))),
                Term::Choice(parts) if strays => open.push((choose(rng, parts)?, inner)),
                Term::Choice(parts) => open.push((parts.iter().min_by_key(|part| self.cost(part))?, inner)),
                Term::Optional(part) | Term::Star(part) => open.extend(strays.then_some((&**part, inner))),
                Term::Plus(part) => open.extend(vec![(&**part, inner); 1 + usize::from(strays)]),
            }
        }
        None
    }

    /// A sentence with a hole at the slot.
    pub(super) fn context(&self, terms: &[Term], slot: &Slot, freedom: u8, rng: &mut Rng) -> Option<Context<Token>> {
        let (mut context, mut slot, mut detours) = (Context { left: Vec::new(), right: Vec::new() }, slot, 2 * freedom);
        let mut own = freedom;
        loop {
            for (left, list, right) in levels(terms, slot).into_iter().rev() {
                let mut neighbour = || if own > 0 && rng.bool() { list } else { &[] };
                for (left, right) in [(neighbour(), neighbour()), (left, right)] {
                    context.left.splice(0..0, self.phrase(terms, left, own, rng)?);
                    context.right.extend(self.phrase(terms, right, own, rng)?);
                }
            }
            let uses = &self.uses[slot.rule];
            let strays = detours > 0 && uses.len() > usize::from(slot.rule > 0) && rng.bool();
            slot = match strays {
                true => choose(rng, uses)?,
                false if slot.rule == 0 => return Some(context),
                false => uses.first()?,
            };
            // What lies near the hole is likeliest to depend on it.
            (detours, own) = (detours - u8::from(strays), freedom.min(1));
        }
    }
}

/// What stands left and right of a slot in its rule, from the outermost sequence in. Between them is the element of
/// the list that it lies in, if any.
fn levels<'t>(terms: &'t [Term], slot: &Slot) -> Vec<(&'t [Term], &'t [Term], &'t [Term])> {
    let (mut levels, mut own) = (Vec::new(), factors(&terms[slot.rule]));
    for &(factor, part) in &slot.path {
        let list = if matches!(own[factor], Term::Star(_) | Term::Plus(_)) { own[factor].parts() } else { &[] };
        levels.push((&own[..factor], list, &own[factor + 1..]));
        own = factors(&own[factor].parts()[part]);
    }
    levels.push((&own[..slot.range.start], &[], &own[slot.range.end..]));
    levels
}
