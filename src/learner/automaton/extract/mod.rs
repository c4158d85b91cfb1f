//! From the network to a grammar that a person can read. Every step keeps the language, and none asks the oracle.
//!
//! 1. [`modules`] merges copies and drops what is said twice, and [`recursion`] puts repetition in place of recursion.
//! 2. [`express`] finds a short expression for each module, with rules for the [`hubs`] of a tangled one.
//! 3. [`rules`] and [`share`] name the parts that come often, and write out the rules that save nothing.
//! 4. [`layout`] breaks up what is too long to read.

mod express;
mod hubs;
mod language;
mod layout;
mod modules;
mod order;
mod plain;
mod recursion;
mod rules;
mod share;
mod terms;
#[cfg(test)]
mod tests;

use hashbrown::HashMap;

use self::language::{Budget, Language, Letter, Move};
use self::rules::{Rules, WORK};
use self::terms::Style;
use super::engine::{Engine, Hints};
use super::network::{Label, ModuleId};
use crate::Grammar;
use crate::grammar::Evidence;
use crate::learner::Token;

impl Engine {
    /// The network as rules with lists, options and groups, in the order in which a reader meets them.
    pub(crate) fn grammar(&self) -> Grammar<Token> {
        let network = &self.network;
        if network.modules().len() == 0 {
            return Grammar::default();
        }
        let budget = Budget::new(WORK);
        let modules = network.modules().map(|module| self.language(module, &budget)).collect();
        Rules::of(modules, network.modules().len(), self.style(), WORK).into_grammar(|rule| {
            let module = network.modules().nth(rule)?;
            let strings = network.kernels(module)[..1].to_vec();
            Some(Evidence { contexts: network[module].contexts[..1].to_vec(), strings })
        })
    }

    fn language(&self, module: ModuleId, budget: &Budget) -> Language {
        let own = &self.network[module];
        let numbers: HashMap<_, _> = own.states.iter().zip(0..).collect();
        let (mut rows, mut jumps) = (vec![Vec::new(); numbers.len()], Vec::new());
        rows[numbers[&own.exit]].push(Move::END);
        for edge in self.network.edges_of(module) {
            let (from, to) = (numbers[&edge.from], numbers[&edge.to]);
            match letter(edge.label) {
                Some(letter) => rows[from].push(Move { letter, to: to as u32 }),
                None => jumps.push((from, to)),
            }
        }
        Language::with_jumps(&rows, &jumps, numbers[&own.start], budget)
    }

    fn style(&self) -> Style {
        let mut style = style(&self.hints);
        for (letter, edge) in self.network.edges().filter_map(|edge| Some((letter(edge.label)?, edge))) {
            *style.weights.entry(letter).or_default() += u64::from(self.weight(edge));
        }
        style
    }
}

/// The rules of another learner, with the same language, put as those of a network are.
pub(crate) fn reshaped(grammar: &Grammar<Token>, hints: &Hints) -> Grammar<Token> {
    let mut style = style(hints);
    let modules = plain::modules(grammar, &mut style, &Budget::new(WORK));
    Rules::of(modules, grammar.nonterminals().len(), style, WORK).into_grammar(|_| None)
}

fn style(hints: &Hints) -> Style {
    let brackets = || hints.nesting.brackets.iter();
    Style {
        weights: HashMap::new(),
        separators: hints.separators.iter().copied().collect(),
        keywords: hints.keywords.iter().copied().collect(),
        openers: brackets().flat_map(|bracket| &bracket.openers).copied().collect(),
        closers: brackets().flat_map(|bracket| &bracket.closers).copied().collect(),
    }
}

fn letter(label: Label) -> Option<Letter> {
    match label {
        Label::Empty => None,
        Label::Call(module) => Some(Letter::Rule(module.0)),
        Label::Token(token) => Some(Letter::Token(token)),
    }
}
