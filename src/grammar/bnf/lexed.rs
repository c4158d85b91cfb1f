//! Reads a grammar with a lexer: its rules, and the definitions of its tokens.

use hashbrown::HashMap;

use super::declarations::Declarer;
use super::lexer::{Place, Token as Word};
use super::syntax::{self, Entry, FenceSource, Source};
use super::{BnfError, BnfErrorKind, LARGEST_TOKEN_CLASS};
use crate::class::Class;
use crate::grammar::lexed::source::{Flaw, Leaf, Parts};
use crate::grammar::lexed::{self, markers};
use crate::grammar::{Expression, Grammar, Item, NonterminalId};
use crate::lexer::{Definition, DefinitionError, Fence, Form, Kind, Lexer, Pattern, Token};

type Result<T> = std::result::Result<T, BnfError>;

/// The lexer so far, and how its tokens are written.
pub(super) struct Vocabulary {
    pub(super) definition: Definition,
    pub(super) names: HashMap<String, Token>,
    pub(super) literals: HashMap<String, Token>,
}

impl Vocabulary {
    /// A literal needs no definition.
    pub(super) fn literal(&mut self, text: &str) -> Token {
        *self.literals.entry_ref(text).or_insert_with(|| self.definition.add(Kind::literal(text)))
    }
}

pub(super) fn read(words: &[(Word, Place)]) -> Result<Grammar<char>> {
    let syntax = syntax::read(words)?;
    let mut vocabulary = define_tokens(&syntax.definitions)?;
    let mut declarer = Declarer::new(&mut vocabulary);
    for &(word, place, arguments) in &syntax.declarations {
        declarer.declare(word, place, arguments)?;
    }
    let is_all_caseless = declarer.finish()?;
    let mut grammar = define_rules(&syntax.rules, &syntax.definitions, &mut vocabulary)?;
    for kind in vocabulary.definition.kinds.iter_mut().filter(|_| is_all_caseless) {
        if let Form::Literal(text) = &mut kind.form {
            kind.form = Form::Caseless(std::mem::take(text));
        }
    }
    let lexer = Lexer::new(vocabulary.definition).map_err(|error| {
        let is_cause = |entry: &&Entry| matches!(&error, DefinitionError::EmptyToken(name) if name == entry.name);
        let entry = syntax.definitions.iter().find(is_cause).or(syntax.definitions.first());
        entry.unwrap_or(&syntax.rules[0]).place.error(BnfErrorKind::Lexer(error))
    })?;
    grammar.set_whole_lexer(&lexer);
    Ok(grammar)
}

fn is_token(entry: &Entry) -> bool {
    entry.name.starts_with(char::is_uppercase)
}

fn define_tokens(entries: &[Entry]) -> Result<Vocabulary> {
    let mut definition = Definition::default();
    let mut names: HashMap<_, _> = markers().map(|marker| (definition.name(marker).to_owned(), marker)).collect();
    let mut seen = hashbrown::HashSet::new();
    if let Some(entry) = entries.iter().find(|entry| names.contains_key(entry.name) || !seen.insert(entry.name)) {
        return Err(entry.place.error(BnfErrorKind::Repeated(entry.name.to_owned())));
    }
    let mut parts =
        Parts::new(entries.iter().filter(|entry| entry.fence.is_none()).map(|entry| (entry.name, &entry.source)));
    for entry in entries.iter().filter(|entry| is_token(entry)) {
        let form = form(entry, &mut parts).map_err(|flaw| match flaw {
            Flaw::Undefined(name, place) => place.error(BnfErrorKind::UndefinedPart(name)),
            Flaw::Recursive(name, place) => place.error(BnfErrorKind::RecursivePart(name)),
            Flaw::TooLarge => entry.place.error(BnfErrorKind::Lexer(DefinitionError::TooLarge)),
        })?;
        names.insert(entry.name.to_owned(), definition.add(Kind::new(entry.name, form)));
    }
    match entries.iter().find(|entry| !is_token(entry) && !parts.is_used(entry.name)) {
        Some(entry) => Err(entry.place.error(BnfErrorKind::NoToken(entry.name.to_owned()))),
        None => Ok(Vocabulary { definition, names, literals: HashMap::new() }),
    }
}

fn form(entry: &Entry, parts: &mut Parts<Place>) -> std::result::Result<Form, Flaw<Place>> {
    let own = parts.pattern(&entry.source)?;
    Ok(match (&entry.fence, entry.literal) {
        (Some(FenceSource { tag, after, body, extent }), _) => Form::Fence(Fence {
            before: own,
            tag: parts.pattern(tag)?,
            after: parts.pattern(after)?,
            body: body.as_ref().map_or(Ok(Pattern::any_text()), |body| parts.pattern(body))?,
            extent: extent.clone(),
        }),
        (None, Some(text)) => Form::Literal(text.to_owned()),
        (None, None) => Form::Pattern(own),
    })
}

fn define_rules(rules: &[Entry], definitions: &[Entry], vocabulary: &mut Vocabulary) -> Result<Grammar<char>> {
    let mut grammar = Grammar { nonterminals: Vec::new(), lexer: None };
    let (mut ids, mut sources) = (HashMap::<&str, NonterminalId>::new(), Vec::<Vec<&Source>>::new());
    for rule in rules {
        if vocabulary.names.contains_key(rule.name) {
            return Err(rule.place.error(BnfErrorKind::Repeated(rule.name.to_owned())));
        }
        let id = *ids.entry(rule.name).or_insert_with(|| grammar.add_nonterminal(rule.name));
        sources.resize(ids.len(), Vec::new());
        sources[id.index()].push(&rule.source);
    }
    let mut resolve = |leaf: &Leaf, place: &Place| {
        let literal = |vocabulary: &mut Vocabulary, text: &str| match vocabulary.literal(text) {
            token if lexed::is_terminal(&vocabulary.definition, token) => Ok(Expression::from(Item::Token(token))),
            _ => Err(BnfErrorKind::NoTerminal(text.to_owned())),
        };
        let resolved = match leaf {
            Leaf::Text(text) => literal(vocabulary, text),
            Leaf::Class(class) if class.is_empty() => Ok(Item::Class(Class::default()).into()),
            Leaf::Class(class) if class.len() > LARGEST_TOKEN_CLASS => Err(BnfErrorKind::ClassTooLarge),
            Leaf::Class(class) => {
                let members = class.iter().map(|member| literal(vocabulary, &member.to_string()));
                members.collect::<std::result::Result<_, _>>().map(Expression::Choice)
            }
            Leaf::Name(name) => match (ids.get(&**name), vocabulary.names.get(name)) {
                (Some(&id), _) => Ok(id.into()),
                (_, Some(&token)) if lexed::is_terminal(&vocabulary.definition, token) => Ok(Item::Token(token).into()),
                (_, Some(_)) => Err(BnfErrorKind::NoTerminal(name.clone())),
                _ if definitions.iter().any(|entry| entry.name == name) => Err(BnfErrorKind::NoToken(name.clone())),
                _ => Err(BnfErrorKind::Undefined(name.clone())),
            },
        };
        resolved.map_err(|kind| place.error(kind))
    };
    for (head, sources) in grammar.nonterminals().zip(sources) {
        let alternatives = sources.into_iter().map(|source| source.resolve(&mut resolve)).collect::<Result<_>>()?;
        grammar.define(head, Expression::Choice(alternatives));
    }
    Ok(grammar)
}
