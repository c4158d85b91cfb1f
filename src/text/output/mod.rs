//! From a grammar of tokens to one of characters.

mod builder;
mod names;
mod pairs;
mod seams;
mod tokens;
mod weave;

use super::lexicon::Lexicon;
use crate::Grammar;
use crate::grammar::Item;
use crate::learner::lazy::Token;

/// The grammar of the texts whose tokens the structure derives.
pub(super) fn grammar(lexicon: &Lexicon, structure: &Grammar<Token>) -> Grammar<char> {
    let mut woven = weave::weave(lexicon, structure);
    if let Some(pairs) = &lexicon.classifier.pairs {
        pairs::instantiate(&mut woven, &pairs.names);
    }
    woven.finish()
}

/// Adds each text to the language as it is.
pub(super) fn spell_out(grammar: &mut Grammar<char>, texts: &[String]) {
    if texts.is_empty() {
        return;
    }
    // The start symbol may be used in rules, where the texts do not belong.
    let start = grammar.start();
    if grammar.rules().any(|(_, body)| body.contains(&Item::Nonterminal(start))) {
        let mut outer = Grammar::new("text");
        let ids: Vec<_> = grammar.nonterminals().map(|id| outer.add_nonterminal(grammar.name(id))).collect();
        let moved = |item: &Item<char>| match item {
            Item::Nonterminal(id) => Item::Nonterminal(ids[id.index()]),
            other => other.clone(),
        };
        grammar.rules().for_each(|(head, body)| outer.add_rule(ids[head.index()], body.iter().map(moved)));
        outer.add_rule(outer.start(), [Item::Nonterminal(ids[0])]);
        *grammar = outer;
    }
    texts.iter().for_each(|text| grammar.add_rule(start, text.chars().map(Item::Terminal)));
}
