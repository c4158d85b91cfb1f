//! Grammars of text whose rules are over the tokens of a lexer.

mod prune;
pub(super) mod source;
mod tidy;

use std::borrow::Cow;
use std::collections::BTreeSet;

use super::{Class, Grammar, Item, NonterminalId};
use crate::Symbol;
use crate::lexer::{Definition, Kind, Lexer, Pattern, Token};
use crate::symbol::as_char;

pub(super) const MAIN_MODE: &str = "main";
/// The words that end a list of modes in the printed form.
pub(super) const CLAUSES: [&str; 4] = ["after", "before", "in", "without"];

pub(super) fn markers() -> impl Iterator<Item = Token> {
    (0..).map(Token).take_while(|token| token.is_marker())
}

/// What a token is called in a grammar file: its name, or else its text between apostrophes.
pub(super) fn label(lexer: &Definition, token: Token) -> String {
    let is_bare = lexer.kind(token).is_some_and(|kind| kind.name.is_empty());
    if is_bare { format!("'{}'", lexer.name(token)) } else { lexer.name(token).to_owned() }
}

/// The named parts of a kind that have not been seen yet, in the order in which a reader meets them.
pub(super) fn new_parts<'k>(kind: &'k Kind, seen: &mut BTreeSet<&'k str>) -> Vec<(&'k str, &'k Pattern)> {
    let (mut parts, mut open) = (Vec::new(), Vec::from_iter(kind.form.patterns().into_iter().rev()));
    while let Some(pattern) = open.pop() {
        match pattern {
            Pattern::Named(name, _) if !seen.insert(name) => continue,
            Pattern::Named(name, part) => parts.push((&**name, &**part)),
            _ => {}
        }
        open.extend(pattern.parts().iter().rev());
    }
    parts
}

/// Whether a sentence can have the token.
pub(super) fn is_terminal(lexer: &Definition, token: Token) -> bool {
    lexer.kind(token).map_or(token.is_marker() && token != Token::EDGE, |kind| !kind.is_trivia())
}

impl Grammar<Token> {
    /// The grammar of the texts that the lexer reads as sentences of this one. Nonterminals keep their ids and names.
    ///
    /// It gets a tidy copy of the lexer, which reads its language alike but numbers tokens anew. Unused kinds and modes
    /// are dropped where that is safe, and tokens get distinct names in capitals. Evidence and examples are dropped,
    /// since they must now be text.
    ///
    /// ```
    /// use cfglearn::Grammar;
    /// use cfglearn::grammar::Expression;
    /// use cfglearn::lexer::{Definition, Kind, Lexer, Pattern};
    ///
    /// let mut definition = Definition::default();
    /// let name = definition.add(Kind::pattern("NAME", Pattern::from_regex("[a-z]+")?));
    /// let and = definition.add(Kind::literal("and"));
    /// definition.add(Kind::pattern("SPACE", Pattern::from_regex(" +")?).trivia());
    ///
    /// let mut rules = Grammar::new("names");
    /// rules.define(rules.start(), Expression::terminal(name).separated_by(Expression::terminal(and)));
    /// let grammar = rules.with_lexer(&Lexer::new(definition)?);
    /// assert!(grammar.accepts(&Vec::from_iter(" salt and  sand".chars())));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn with_lexer(&self, lexer: &Lexer) -> Grammar<char> {
        let mut grammar = self.map_items(|item| match *item {
            Item::Nonterminal(id) => Item::Nonterminal(id),
            Item::Terminal(token) | Item::Token(token) if is_terminal(lexer, token) => Item::Token(token),
            _ => Item::Class(Class::default()),
        });
        grammar.lexer = Some(lexer.clone());
        grammar.set_lexer(lexer, &prune::needed_kinds(lexer, &grammar.used_tokens()));
        grammar
    }
}

impl<T: Symbol> Grammar<T> {
    /// The lexer that cuts a text into the [tokens](Item::Token) of the rules, if the grammar has one.
    pub fn lexer(&self) -> Option<&Lexer> {
        self.lexer.as_ref()
    }

    /// The rules with the tokens of the [lexer](Self::lexer) as their terminals, if the grammar has one.
    pub fn over_tokens(&self) -> Option<Grammar<Token>> {
        self.lexer.as_ref()?;
        Some(self.map_items(|item| match *item {
            Item::Nonterminal(id) => Item::Nonterminal(id),
            Item::Token(token) => Item::Terminal(token),
            Item::Terminal(_) | Item::Class(_) => Item::Class(Class::from_sorted(Vec::new())),
        }))
    }

    pub(super) fn used_tokens(&self) -> BTreeSet<Token> {
        let token = |item: &Item<T>| if let Item::Token(token) = *item { Some(token) } else { None };
        let bodies =
            self.rules().map(|(_, body)| body).filter(|body| !body.iter().any(|item| self.matches_nothing(item)));
        bodies.flatten().filter_map(token).collect()
    }

    /// The grammar itself, or its lowered form if it has a lexer.
    pub(crate) fn without_lexer(&self) -> Cow<'_, Self> {
        if self.lexer.is_some() { Cow::Owned(self.lowered().grammar) } else { Cow::Borrowed(self) }
    }

    pub(super) fn set_whole_lexer(&mut self, definition: &Definition) {
        self.set_lexer(definition, &definition.tokens().map(|(token, _)| token).collect());
    }

    /// Takes a tidy copy of the kept kinds of a valid definition, to which the tokens of the rules refer.
    fn set_lexer(&mut self, definition: &Definition, kept: &BTreeSet<Token>) {
        let (tidy, tokens) = tidy::tidy(definition, kept);
        for item in self.nonterminals.iter_mut().flat_map(|nonterminal| &mut nonterminal.bodies).flatten() {
            if let Item::Token(token) = item {
                *token = tokens.get(token).copied().unwrap_or(Token::EDGE);
            }
        }
        self.lexer = Some(Lexer::unchecked(tidy));
    }

    /// Puts tokens in place of the characters and classes that a rule was given, if the grammar has a lexer.
    pub(super) fn make_tokens(&mut self, head: NonterminalId) {
        let is_text =
            |item: &Item<T>| matches!(item, Item::Terminal(_) | Item::Class(_)) && !self.matches_nothing(item);
        let Some(lexer) = self.lexer.as_ref().filter(|_| self.bodies(head).iter().flatten().any(is_text)) else {
            return;
        };
        let mut definition = Definition::clone(lexer);
        let character = |item: &Item<T>| if let Item::Terminal(symbol) = item { as_char(symbol) } else { None };
        let mut token = |run: &[Item<T>]| {
            let kind = match &run[0] {
                Item::Terminal(_) => Kind::literal(String::from_iter(run.iter().filter_map(character))),
                Item::Class(class) if !class.is_empty() => Kind::pattern("CHARACTER", Pattern::set(class.as_chars())),
                other => return other.clone(),
            };
            let known = definition.tokens().find(|(_, own)| own.form == kind.form && !own.is_trivia());
            Item::Token(known.map(|(token, _)| token).unwrap_or_else(|| definition.add(kind)))
        };
        for body in &mut self.nonterminals[head.index()].bodies {
            *body =
                body.chunk_by(|left, right| character(left).and(character(right)).is_some()).map(&mut token).collect();
        }
        self.set_whole_lexer(&definition);
    }
}
