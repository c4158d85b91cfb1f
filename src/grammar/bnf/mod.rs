//! Reads grammars from BNF text.

mod declarations;
mod lexed;
mod lexer;
mod syntax;

pub(super) use lexer::is_bare;

use std::str::FromStr;

use hashbrown::HashMap;

use self::lexer::{Place, Token};
use super::{Class, Grammar, Item, NonterminalId};
use crate::Symbol;
use crate::lexer::DefinitionError;

const DEEPEST_NESTING: usize = 100;
pub(super) const LARGEST_TOKEN_CLASS: usize = 1024;

/// A mistake in BNF text.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}, column {column}: {kind}")]
#[non_exhaustive]
pub struct BnfError {
    /// The line, counted from one.
    pub line: usize,
    /// The column in characters, counted from one.
    pub column: usize,
    /// What is wrong there.
    pub kind: BnfErrorKind,
}

/// What a [`BnfError`] is about.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum BnfErrorKind {
    /// The text has no rule, or has something else where a rule should begin.
    #[error("expected a rule, such as `name ::= \"text\"`")]
    ExpectedRule,
    /// A character that has no meaning here.
    #[error("unexpected {0:?}; a terminal needs quotes")]
    UnexpectedCharacter(char),
    /// A sign such as `::=` that does not follow a name.
    #[error("a rule needs a name before this sign; a terminal needs quotes")]
    MissingName,
    /// A literal, class, name or group lacks this closing character.
    #[error("this is not closed with `{0}`")]
    Unclosed(char),
    /// A backslash that begins no known escape.
    #[error(r"bad escape; use \n, \r, \t, \0, \xHH, \uHHHH, \u{{H…}}, or a backslash before punctuation")]
    BadEscape,
    /// A range whose first character comes after its last.
    #[error("the range from {0:?} to {1:?} runs backwards")]
    BackwardRange(char, char),
    /// A name that no rule defines.
    #[error("the nonterminal {0:?} has no rule; a terminal needs quotes")]
    Undefined(String),
    /// Groups are nested too deeply.
    #[error("groups are nested more than {DEEPEST_NESTING} deep")]
    TooDeep,
    /// In a grammar of tokens, a class stands for too many tokens.
    #[error("in a grammar of tokens, a class may have at most {LARGEST_TOKEN_CLASS} characters")]
    ClassTooLarge,
    /// A declaration or a fence lacks this.
    #[error("expected {0}")]
    Expected(&'static str),
    /// A `%` is followed by this word.
    #[error(
        "`%{0}` is none of %tokens, %skip, %continuation, %soft, %reserved, %unreserved, %caseless, %echo, %whole, \
         %only, %nest, %mode, %exclusive, %touch, %newline and %indent; a terminal needs quotes"
    )]
    UnknownDeclaration(String),
    /// The name of a token, a part or a marker is defined again.
    #[error("the name {0:?} is taken by a token; use `|` to give a token more forms")]
    Repeated(String),
    /// A token's definition or a declaration has a name that is not defined after `%tokens`.
    #[error("no token or part named {0:?} is defined after `%tokens`, or it is a fence and cannot be a part")]
    UndefinedPart(String),
    /// A token's definition uses itself.
    #[error("{0:?} is made of itself, which only a rule before `%tokens` can be")]
    RecursivePart(String),
    /// A definition after `%tokens` has a name in small letters, and a rule uses it or no token does.
    #[error("{0:?} is only a part of tokens; name a token in capitals, and put a rule before `%tokens`")]
    NoToken(String),
    /// A rule has trivia or `EDGE`.
    #[error("a rule cannot use {0:?}, since the lexer does not pass it on")]
    NoTerminal(String),
    /// A declaration names a mode that nothing leads to.
    #[error("no `%nest` enters the mode {0:?}")]
    UndefinedMode(String),
    /// The tokens are no valid lexer.
    #[error(transparent)]
    Lexer(DefinitionError),
}

impl Grammar<char> {
    /// Reads a grammar whose terminals are characters. The first rule is that of the start symbol.
    ///
    /// ```
    /// let grammar = cfglearn::Grammar::from_bnf(r#"
    ///     list  ::= "[" (value ("," value)*)? "]"
    ///     value ::= list | [0-9]+   # a comment
    /// "#)?;
    /// assert!(grammar.accepts(&Vec::from_iter("[1,[20]]".chars())));
    /// # Ok::<(), cfglearn::grammar::BnfError>(())
    /// ```
    ///
    /// The defined nonterminals come first, in order. After them come helpers for the groups and the operators.
    ///
    /// With `%tokens` or another declaration, the grammar has a [lexer](Self::lexer) and each literal is a token.
    ///
    /// ```
    /// let grammar = cfglearn::Grammar::from_bnf(r#"
    ///     call ::= NAME "(" (call ("," call)*)? ")"
    ///     %tokens
    ///     NAME  ::= [a-z]+
    ///     SPACE ::= [ \n]+
    ///     %skip SPACE
    /// "#)?;
    /// assert!(grammar.accepts(&Vec::from_iter("max(x (), y())".chars())));
    /// # Ok::<(), cfglearn::grammar::BnfError>(())
    /// ```
    ///
    /// # Errors
    /// If the text is malformed or uses a nonterminal that it does not define.
    pub fn from_bnf(text: &str) -> Result<Self, BnfError> {
        let tokens = &lexer::tokens(text)?;
        if tokens.iter().any(|(token, _)| matches!(token, Token::Keyword(_))) {
            return lexed::read(tokens);
        }
        Reader::read(tokens, |literal| literal.chars().collect(), |class| Some(vec![Item::Class(class.clone())]))
    }
}

impl Grammar<String> {
    /// Like [`from_bnf`](Grammar::from_bnf), but each literal is one token. A class is a choice of one-character tokens.
    ///
    /// # Errors
    /// If the text is malformed or uses a nonterminal that it does not define.
    pub fn from_bnf_tokens(text: &str) -> Result<Self, BnfError> {
        Reader::read(
            &lexer::tokens(text)?,
            |literal| if literal.is_empty() { Vec::new() } else { vec![literal.to_owned()] },
            |class| {
                let characters = class.ranges().iter().flat_map(|&(first, last)| first..=last);
                (class.len() <= LARGEST_TOKEN_CLASS).then(|| characters.map(String::from).map(Item::Terminal).collect())
            },
        )
    }
}

impl FromStr for Grammar<char> {
    type Err = BnfError;

    fn from_str(text: &str) -> Result<Self, BnfError> {
        Self::from_bnf(text)
    }
}

type Bodies<T> = Vec<Vec<Item<T>>>;

struct Reader<'a, T> {
    /// Never empty, since [`Token::End`] is not taken.
    tokens: &'a [(Token, Place)],
    grammar: Grammar<T>,
    ids: HashMap<&'a str, NonterminalId>,
    /// The name of the rule being read, and the number of its helpers so far.
    rule: (&'a str, usize),
    symbols: fn(&str) -> Vec<T>,
    choices: fn(&Class<char>) -> Option<Vec<Item<T>>>,
}

/// The name of the rule that the tokens begin with.
fn rule_name(tokens: &[(Token, Place)]) -> Option<&str> {
    if let [(Token::Name(name), _), (Token::Defines, _), ..] = tokens { Some(name) } else { None }
}

impl<T: Symbol> Reader<'_, T> {
    fn read(
        tokens: &[(Token, Place)],
        symbols: fn(&str) -> Vec<T>,
        choices: fn(&Class<char>) -> Option<Vec<Item<T>>>,
    ) -> Result<Grammar<T>, BnfError> {
        let (mut grammar, mut ids) = (Grammar { nonterminals: Vec::new(), lexer: None }, HashMap::new());
        for name in tokens.windows(2).filter_map(rule_name) {
            ids.entry(name).or_insert_with(|| grammar.add_nonterminal(name));
        }
        let mut reader = Reader { tokens, grammar, ids, rule: ("", 0), symbols, choices };
        loop {
            reader.rule()?;
            if reader.tokens[0].0 == Token::End {
                return Ok(reader.grammar);
            }
        }
    }

    fn eat(&mut self, sign: char) -> bool {
        let found = self.tokens[0].0 == Token::Sign(sign);
        self.tokens = &self.tokens[usize::from(found)..];
        found
    }

    fn rule(&mut self) -> Result<(), BnfError> {
        let name = rule_name(self.tokens).ok_or_else(|| self.tokens[0].1.error(BnfErrorKind::ExpectedRule))?;
        let (sign, first) = (self.tokens[1].1, &self.tokens[2]);
        self.tokens = &self.tokens[2..];
        self.rule = (name, 0);
        // A bar that opens a line of its own only lines the first alternative up with the others.
        if first.1.is_below(sign) {
            self.eat('|');
        }
        for body in self.alternatives(0)? {
            self.grammar.add_rule(self.ids[name], body);
        }
        if self.tokens[0].0 == Token::Sign(')') {
            return Err(self.tokens[0].1.error(BnfErrorKind::UnexpectedCharacter(')')));
        }
        while self.eat(';') {}
        Ok(())
    }

    fn alternatives(&mut self, depth: usize) -> Result<Bodies<T>, BnfError> {
        let mut bodies = Vec::new();
        loop {
            let mut body = Vec::new();
            while let Some(mut choices) = self.atom(depth)? {
                while let Some(operator) = ['*', '+', '?'].into_iter().find(|&sign| self.eat(sign)) {
                    choices = self.apply(operator, choices);
                }
                match &mut choices[..] {
                    [only] => body.append(only),
                    _ => body.push(self.helper(|_| choices)),
                }
            }
            bodies.push(body);
            if !self.eat('|') {
                return Ok(bodies);
            }
        }
    }

    /// The alternatives of the next name, literal, class or group, or `None` at the end of a sequence.
    fn atom(&mut self, depth: usize) -> Result<Option<Bodies<T>>, BnfError> {
        let (token, place) = &self.tokens[0];
        if rule_name(self.tokens).is_some() || matches!(token, Token::End | Token::Sign('|' | ')' | ';')) {
            return Ok(None);
        }
        self.tokens = &self.tokens[1..];
        let bodies = match token {
            Token::Name(name) => match self.ids.get(name.as_str()) {
                Some(&id) => Ok(vec![vec![Item::Nonterminal(id)]]),
                None => Err(BnfErrorKind::Undefined(name.clone())),
            },
            Token::Literal(text) => Ok(vec![(self.symbols)(text).into_iter().map(Item::Terminal).collect()]),
            Token::Class(class) => (self.choices)(class)
                .map(|items| items.into_iter().map(|item| vec![item]).collect())
                .ok_or(BnfErrorKind::ClassTooLarge),
            Token::Empty => Ok(vec![Vec::new()]),
            Token::Sign('(') if depth == DEEPEST_NESTING => Err(BnfErrorKind::TooDeep),
            Token::Sign('(') => {
                let bodies = self.alternatives(depth + 1)?;
                if self.eat(')') { Ok(bodies) } else { Err(BnfErrorKind::Unclosed(')')) }
            }
            Token::Sign(sign) => Err(BnfErrorKind::UnexpectedCharacter(*sign)),
            Token::Keyword(_) => Err(BnfErrorKind::UnexpectedCharacter('%')),
            Token::Defines | Token::End => Err(BnfErrorKind::MissingName),
        };
        bodies.map(Some).map_err(|kind| place.error(kind))
    }

    fn apply(&mut self, operator: char, mut choices: Bodies<T>) -> Bodies<T> {
        if operator == '?' {
            choices.insert(0, Vec::new());
            return choices;
        }
        let repetition = self.helper(|itself| {
            let longer = choices.iter().map(|body| [std::slice::from_ref(itself), body].concat());
            let shortest = if operator == '*' { vec![Vec::new()] } else { choices.clone() };
            shortest.into_iter().chain(longer).collect()
        });
        vec![vec![repetition]]
    }

    fn helper(&mut self, bodies: impl FnOnce(&Item<T>) -> Bodies<T>) -> Item<T> {
        self.rule.1 += 1;
        let id = self.grammar.add_nonterminal(format!("{}_{}", self.rule.0, self.rule.1));
        let itself = Item::Nonterminal(id);
        self.grammar.nonterminals[id.index()].bodies = bodies(&itself);
        itself
    }
}
