//! The grammar as users get it: of exact text, and with every example in it.

use hashbrown::{HashMap, HashSet};

use super::amend::characters::over_characters;
use super::structure::Structure;
use crate::Grammar;
use crate::grammar::{Context, Evidence, Expression, Item, NonterminalId};
use crate::learner::HeldOut;
use crate::lexer::{Definition, Form, Kind, Lexer, Pattern, Role, Token};

/// Evidence comes from the shortest examples, of so many bytes in all, since each context holds a whole one.
const EVIDENCE_BYTES: usize = 1 << 13;

#[derive(Clone, Debug, Default)]
pub(super) struct Output {
    pub(super) grammar: Grammar<char>,
    /// The examples that it only spells out.
    pub(super) literal_examples: Vec<String>,
    pub(super) held_out: Option<HeldOut>,
}

impl Output {
    /// With `is_checked`, the examples are parsed, which also shows how they use the rules.
    ///
    /// Without `keeps_lexer`, each token is one character, and the rules are to be over those.
    pub(super) fn new(structure: Structure<'_>, texts: &[&str], is_checked: bool, keeps_lexer: bool) -> Self {
        let Structure { lexer, rules, covered, spelled } = structure;
        let covered: HashSet<_> = covered.into_iter().chain(spelled.iter().copied()).collect();
        // What the learner has given up is not parsed, since the rules may be very ambiguous on it.
        let mut wholes: Vec<_> = texts.iter().copied().filter(|text| !covered.contains(text)).collect();
        let finished = |wholes: &[&str]| {
            let (rules, lexer) = with_wholes(&rules, &lexer, wholes);
            if keeps_lexer { rules.with_lexer(&lexer) } else { over_characters(&rules, &lexer) }
        };
        let mut grammar = finished(&wholes);
        let words = || texts.iter().map(|text| Vec::from_iter(text.chars()));
        let mut usage = is_checked.then(|| grammar.record_users(words()));
        if usage.as_ref().is_some_and(|usage| usage.parsed < texts.len()) {
            let mut parser = grammar.parser();
            wholes.extend(texts.iter().zip(words()).filter(|(_, word)| !parser.accepts(word)).map(|(text, _)| text));
            grammar = finished(&wholes);
            usage = Some(grammar.record_users(words()));
        }
        add_evidence(&mut grammar, texts);
        let literal: HashSet<_> = wholes.into_iter().chain(spelled).collect();
        let literal_examples = texts.iter().filter(|text| literal.contains(*text)).map(|&text| text.to_owned());
        let held_out = usage.map(|usage| HeldOut { examples: texts.len(), needed: usage.sole_users });
        Self { grammar, literal_examples: literal_examples.collect(), held_out }
    }

    pub(super) fn has_rules_of(&self, other: &Self) -> bool {
        self.grammar.rules().eq(other.grammar.rules()) && self.grammar.lexer() == other.grammar.lexer()
    }
}

/// Gives each rule a place where an example uses it. The texts come shortest first.
fn add_evidence(grammar: &mut Grammar<char>, texts: &[&str]) {
    let (mut parser, mut bytes) = (grammar.parser(), 0);
    for text in texts {
        bytes += text.len();
        if bytes > EVIDENCE_BYTES {
            return;
        }
        let word = Vec::from_iter(text.chars());
        let Ok(tree) = parser.parse(&word) else { continue };
        for node in tree.nodes().filter(|node| !node.span().is_empty()) {
            let (id, span) = (node.nonterminal(), node.span());
            if grammar.evidence(id).is_none() {
                let contexts = vec![Context { left: word[..span.start].to_vec(), right: word[span.end..].to_vec() }];
                grammar.set_evidence(id, Evidence { contexts, strings: vec![word[span].to_vec()] });
            }
        }
    }
}

/// Rules and a lexer that also have these texts.
fn with_wholes(rules: &Grammar<Token>, lexer: &Lexer, wholes: &[&str]) -> (Grammar<Token>, Lexer) {
    let mut rules = if wholes.is_empty() { rules.clone() } else { with_free_start(rules) };
    let mut definition = Definition::clone(lexer);
    // A character that is a member of a class need not be a token of its own too.
    let used: HashSet<_> = rules.rules().flat_map(|(_, body)| body).cloned().collect();
    for ((token, _), kind) in lexer.tokens().zip(&mut definition.kinds) {
        if kind.role == Role::Soft
            && kind.text().is_some_and(|text| text.chars().count() == 1)
            && !used.contains(&Item::Terminal(token))
        {
            kind.form = Form::Pattern(Pattern::NOTHING);
        }
    }
    for &text in wholes {
        let whole = (!text.is_empty()).then(|| definition.add(Kind::new("EXAMPLE", Form::Whole(text.to_owned()))));
        rules.add_rule(rules.start(), whole.map(Item::Terminal));
    }
    (rules, Lexer::unchecked(definition))
}

/// The same language, with a start symbol that no rule uses.
fn with_free_start(rules: &Grammar<Token>) -> Grammar<Token> {
    if !rules.rules().any(|(_, body)| body.contains(&Item::Nonterminal(rules.start()))) {
        return rules.clone();
    }
    let mut wrapped = Grammar::default();
    let ids = HashMap::from_iter(rules.named().map(|id| (id, wrapped.add_nonterminal(rules.name(id)))));
    wrapped.add_rule(wrapped.start(), [Item::Nonterminal(ids[&rules.start()])]);
    rules.named().for_each(|id| wrapped.define(ids[&id], moved(&rules.expression(id), &ids)));
    wrapped
}

pub(super) fn moved(term: &Expression<Token>, ids: &HashMap<NonterminalId, NonterminalId>) -> Expression<Token> {
    match term {
        Expression::Item(Item::Nonterminal(id)) => ids[id].into(),
        _ => term.with_parts(term.parts().iter().map(|part| moved(part, ids))),
    }
}
