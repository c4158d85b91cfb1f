//! Names for nonterminals, from the look of their rules.

use crate::Grammar;
use crate::grammar::{Item, NonterminalId};
use crate::learner::lazy::Token;
use crate::text::chars::is_wordy;
use crate::text::lexicon::{Lexicon, Piece};

/// A symbol of a rule, as far as it matters for a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Look<'l> {
    Word(&'l str),
    Sign(&'l str),
    Class(&'static str),
    Tag,
    Rule(NonterminalId),
}

/// A name for each nonterminal. They need not differ.
pub(super) fn names(lexicon: &Lexicon, structure: &Grammar<Token>) -> Vec<String> {
    let look = |item: &Item<Token>| match item {
        Item::Nonterminal(id) => Some(Look::Rule(*id)),
        Item::Class(_) => None,
        Item::Terminal(token) => match &lexicon.kind(*token).piece {
            Piece::Literal(text) | Piece::Keyword(text) => match text.trim_matches([' ', '\t']) {
                "" => None,
                word if word.chars().all(is_wordy) => Some(Look::Word(word)),
                sign => Some(Look::Sign(sign)),
            },
            Piece::Class(id) => {
                Some(Look::Class(lexicon.classifier.class(*id).name)).filter(|&look| look != Look::Class("spaces"))
            }
            Piece::Open | Piece::Close => Some(Look::Tag),
        },
    };
    let rules: Vec<Vec<Vec<Look>>> = (structure.nonterminals())
        .map(|id| {
            structure
                .bodies(id)
                .iter()
                .map(|body| body.iter().filter_map(look).collect::<Vec<_>>())
                .filter(|body| !body.is_empty())
                .collect()
        })
        .collect();
    let mut names: Vec<_> = structure.nonterminals().map(|id| name(id, &rules)).collect();
    for id in structure.nonterminals() {
        if let Some(element) = element(id, &rules) {
            let element = match element {
                Look::Rule(other) if self::element(other, &rules).is_none() => name(other, &rules),
                Look::Class(name) => name.to_owned(),
                Look::Word(word) if word.len() > 1 => word.to_lowercase(),
                _ => "item".to_owned(),
            };
            names[id.index()] = format!("{element}_list");
        }
    }
    names
}

/// What the nonterminal is a list of, if it is one: each rule adds at one end, or is the first element.
fn element<'l>(id: NonterminalId, rules: &[Vec<Vec<Look<'l>>>]) -> Option<Look<'l>> {
    let (growing, first): (Vec<_>, Vec<_>) = rules[id.index()].iter().partition(|body| body.contains(&Look::Rule(id)));
    let solid = |body: &[Look<'l>]| -> Vec<Look<'l>> {
        body.iter()
            .copied()
            .filter(|&look| {
                look != Look::Rule(id) && !matches!(look, Look::Sign("," | ";" | "\n") | Look::Class("newline"))
            })
            .collect()
    };
    let at_an_end = |body: &&Vec<Look>| body.first() == Some(&Look::Rule(id)) || body.last() == Some(&Look::Rule(id));
    let added = solid(growing.first().filter(|_| growing.len() == 1 && growing.iter().all(at_an_end))?);
    let same = first.iter().all(|body| added.ends_with(&solid(body)) || added.starts_with(&solid(body)));
    match added[..] {
        [only] if same => Some(only),
        [.., last] if same && !is_pair(&added) && first.iter().all(|body| body.len() == 1) => Some(last),
        _ if same && is_pair(&added) => Some(Look::Class("pair")),
        _ => same.then_some(Look::Class("item")),
    }
}

fn is_pair(body: &[Look]) -> bool {
    matches!(body, [Look::Class(_) | Look::Rule(_), Look::Sign(":" | "=" | "=>"), Look::Class(_) | Look::Rule(_)])
}

fn name(id: NonterminalId, rules: &[Vec<Vec<Look>>]) -> String {
    let bodies = &rules[id.index()];
    let all = |test: &dyn Fn(&[Look]) -> bool| bodies.iter().all(|body| test(body));
    let count = |test: &dyn Fn(&[Look]) -> bool| bodies.iter().filter(|body| test(body)).count();
    let keyword_led = count(&|body| {
        matches!(body, [Look::Word(word), _, ..] if word.len() > 1) || matches!(body, [_, .., Look::Sign(";")])
    });
    let operator = |look: &Look| match look {
        Look::Sign(sign) => !sign.contains(|mark| "()[]{},;".contains(mark)),
        Look::Rule(other) => {
            rules[other.index()].iter().all(|body| matches!(body[..], [Look::Sign(_) | Look::Word(_)]))
        }
        _ => false,
    };
    let infix =
        count(&|body| matches!(body, [Look::Rule(_), middle, Look::Rule(_)] if operator(middle)) && !is_pair(body));
    let words = |body: &[Look]| {
        let words = body.iter().filter_map(|look| {
            if let Look::Word(word) = look { Some(word.trim_matches('_').to_lowercase()) } else { None }
        });
        Some(words.take(3).collect::<Vec<_>>().join("_")).filter(|name| {
            name.len() > 1 && name.starts_with(|first: char| first.is_ascii_alphabetic()) && name.is_ascii()
        })
    };
    let shared = bodies
        .first()
        .and_then(|body| words(body))
        .filter(|_| all(&|body| body.iter().any(|look| matches!(look, Look::Word(_)) && bodies[0].contains(look))));
    let enclosed = |open: &'static str| all(&|body| body.len() > 1 && body[0] == Look::Sign(open));
    let name = match () {
        () if bodies.is_empty() => "blank",
        () if count(&|body| body.contains(&Look::Tag)) > 0 => "element",
        () if all(&|body| body.iter().all(|look| matches!(look, Look::Sign(_)))) => "operator",
        () if shared.is_some() => return shared.unwrap_or_default(),
        () if all(&|body| matches!(body, [Look::Word(_)])) => "keyword",
        () if all(&|body| matches!(body, [Look::Word(_) | Look::Sign(_)])) => "operator",
        () if all(&is_pair) => "pair",
        () if enclosed("{") => "block",
        () if enclosed("[") => "brackets",
        () if enclosed("(") => "parentheses",
        () if 3 * keyword_led >= bodies.len() && keyword_led > infix => "statement",
        () if infix > 0 => "expression",
        () if count(&|body| matches!(body, [Look::Class(_)] | [Look::Sign(_), Look::Class(_)])) > 0 => "value",
        () => "item",
    };
    name.to_owned()
}
