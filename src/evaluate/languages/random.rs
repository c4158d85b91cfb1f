//! Seeded random grammars.

use std::collections::BTreeSet;
use std::iter::repeat_with;

use fastrand::Rng;

use super::Language;
use crate::Grammar;
use crate::grammar::{Item, NonterminalId};

/// `random0`, `random1` and so on: a grammar with 5 to 15 nonterminals and 10 to 30 terminals.
///
/// Each nonterminal has 2 to 4 rules. One body in twenty is empty, and the others have 1 to 5 items, each of which
/// is a nonterminal one time in three. All choices are uniform. The rules are drawn again until they are distinct and
/// useful, every terminal occurs, and the language is infinite. The grammar may be ambiguous.
pub fn random(seed: u64) -> Language<char> {
    let mut rng = Rng::with_seed(seed);
    let nonterminals = rng.u32(5..=15);
    let alphabet: Vec<char> = ('a'..='z').chain('0'..='3').take(rng.u32(10..=30) as usize).collect();
    loop {
        if let Some(grammar) = draw(&mut rng, nonterminals, &alphabet).filter(is_fit) {
            return Language::new(format!("random{seed}"), grammar);
        }
    }
}

/// Nothing if the rules have too few places for the alphabet.
fn draw(rng: &mut Rng, nonterminals: u32, alphabet: &[char]) -> Option<Grammar<char>> {
    // `None` is a place for a terminal.
    let mut shapes: Vec<(NonterminalId, Vec<Option<NonterminalId>>)> = Vec::new();
    for head in 0..nonterminals {
        for _ in 0..rng.u32(2..=4) {
            let length = if rng.u32(..20) == 0 { 0 } else { rng.u32(1..=5) };
            let body = (0..length).map(|_| (rng.u32(..3) == 0).then(|| NonterminalId(rng.u32(..nonterminals))));
            shapes.push((NonterminalId(head), body.collect()));
        }
    }
    let places = shapes.iter().flat_map(|(_, body)| body).filter(|item| item.is_none()).count();
    let further = places.checked_sub(alphabet.len())?;
    let mut terminals = alphabet.to_vec();
    terminals.extend(repeat_with(|| alphabet[rng.u32(..alphabet.len() as u32) as usize]).take(further));
    rng.shuffle(&mut terminals);

    let mut grammar = Grammar::new("N0");
    for index in 1..nonterminals {
        grammar.add_nonterminal(format!("N{index}"));
    }
    for (head, body) in shapes {
        let fill = |item: Option<_>| item.map(Item::Nonterminal).or_else(|| terminals.pop().map(Item::Terminal));
        grammar.add_rule(head, body.into_iter().filter_map(fill));
    }
    Some(grammar)
}

fn is_fit(grammar: &Grammar<char>) -> bool {
    let distinct: BTreeSet<_> = grammar.rules().filter(|(head, body)| *body != [Item::Nonterminal(*head)]).collect();
    distinct.len() == grammar.rule_count() && grammar.trimmed().rule_count() == distinct.len() && pumps(grammar)
}

/// Whether a rule with a terminal can lead back to its own head.
fn pumps(grammar: &Grammar<char>) -> bool {
    let reached_from = |body: &[Item<char>], reach: &[u32]| {
        body.iter().fold(0, |set, item| match item {
            Item::Nonterminal(id) => set | 1 << id.index() | reach[id.index()],
            _ => set,
        })
    };
    let mut reach = vec![0; grammar.nonterminals().len()];
    for _ in grammar.nonterminals() {
        for (head, body) in grammar.rules() {
            reach[head.index()] |= reached_from(body, &reach);
        }
    }
    grammar.rules().any(|(head, body)| {
        body.iter().any(|item| matches!(item, Item::Terminal(_))) && reached_from(body, &reach) >> head.index() & 1 == 1
    })
}
