//! The rules of another learner as modules.

use hashbrown::HashMap;

use super::language::{Budget, Language, Letter, Move, Row};
use super::terms::Style;
use crate::Grammar;
use crate::grammar::Item;
use crate::learner::Token;
use crate::symbol::Interner;

/// A module for each nonterminal, with a path for each of its rules, and then one for each group in brackets.
///
/// The style gets weights by which letters keep the order in which the rules first mention them.
pub(super) fn modules(grammar: &Grammar<Token>, style: &mut Style, budget: &Budget) -> Vec<Language> {
    let (mut groups, count) = (Interner::default(), grammar.nonterminals().len());
    let mut mentioned = Vec::new();
    let mut path = |body: &[Item<Token>]| {
        let (mut letters, mut open) = (Vec::new(), Vec::new());
        for item in body {
            letters.push(letter(item));
            match item {
                Item::Terminal(token) if style.closers.contains(token) && !open.is_empty() => {
                    let group = letters.split_off(open.pop().unwrap_or(0));
                    letters.push(Letter::Rule(count as u32 + groups.intern(&group)));
                }
                Item::Terminal(token) if style.openers.contains(token) => open.push(letters.len() - 1),
                _ => {}
            }
            mentioned.extend(letters.last().copied());
        }
        letters
    };
    let paths = Vec::from_iter(
        grammar.nonterminals().map(|id| Vec::from_iter(grammar.bodies(id).iter().map(|body| path(body)))),
    );
    style.weights = HashMap::from_iter(mentioned.into_iter().rev().zip(1..));
    let groups = groups.values().iter().map(std::slice::from_ref);
    paths.iter().map(Vec::as_slice).chain(groups).map(|paths| union(paths, budget)).collect()
}

fn union(paths: &[Vec<Letter>], budget: &Budget) -> Language {
    let mut rows = vec![Row::new()];
    for path in paths {
        let mut state = 0;
        for &letter in path {
            let to = rows.len();
            rows[state].push(Move { letter, to: to as u32 });
            rows.push(Row::new());
            state = to;
        }
        rows[state].push(Move::END);
    }
    Language::new(&rows, 0, budget)
}

fn letter(item: &Item<Token>) -> Letter {
    match item {
        Item::Terminal(token) => Letter::Token(*token),
        Item::Nonterminal(id) => Letter::Rule(id.index() as u32),
        Item::Class(_) | Item::Token(_) => unreachable!("the learners write only terminals and nonterminals"),
    }
}
