//! The grammar file, and what its formats share.

mod lexer;
mod one;
mod two;

use std::fmt;
use std::marker::PhantomData;

use hashbrown::HashMap;
use serde::de::{DeserializeOwned, Deserializer, MapAccess, Visitor};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::expression::Form;
use super::transform::LAST_BYTE;
use super::{Class, Context, Evidence, Grammar, NonterminalId};
use crate::lexer::{self as value, Definition, Extent, Pattern};

/// What a grammar file holds. `docs/grammars.md` describes the format.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GrammarFile {
    /// The grammar, with its lexer, evidence, counts and examples.
    pub grammar: Grammar<char>,
    /// Whether each character, from U+0000 to U+00FF, stands for a byte. Classes are then cut to that range.
    pub bytes: bool,
}

/// Why a grammar file could not be read or written.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum FileError {
    /// The text is not JSON of the right shape. The message gives the line and column.
    #[error("not a grammar file: {0}")]
    Malformed(String),
    /// The file has this value for `format`.
    #[error("the grammar file has format {0}, and this release reads only formats 1 and 2")]
    UnknownFormat(String),
    /// The start symbol or a symbol of a rule has this name, which the file does not define.
    #[error("the rule {0:?} is used but not defined")]
    UnknownRule(String),
    /// The file defines this name twice.
    #[error("the rule {0:?} is defined twice")]
    DuplicateRule(String),
    /// The rule of this name has a symbol that is of no kind, or of several.
    #[error("each symbol of the rule {0:?} needs exactly one of the keys `rule`, `text` and `chars`")]
    BadSymbol(String),
    /// A range of characters runs backwards.
    #[error("in the rule {rule:?}, the range from {first:?} to {last:?} runs backwards")]
    BadRange {
        /// The rule's name.
        rule: String,
        /// The range's first character.
        first: char,
        /// Its last character.
        last: char,
    },
    /// The lexer has this fault, or does not suit the rules.
    #[error("bad lexer: {0}")]
    BadLexer(String),
    /// A grammar of bytes has a literal with this character.
    #[error("the grammar describes bytes, but has the character {0:?}, which is past U+00FF")]
    NotAByte(char),
    /// The grammar derives nothing, which the format does not allow.
    #[error("the grammar's language is empty: its start rule derives no text")]
    EmptyLanguage,
}

impl Grammar<char> {
    /// Reads a grammar file. Use [`GrammarFile`] to learn whether it describes bytes.
    ///
    /// # Errors
    /// As for [`GrammarFile::from_json`].
    pub fn from_json(text: &str) -> Result<Self, FileError> {
        GrammarFile::from_json(text).map(|file| file.grammar)
    }

    /// The grammar file of a grammar of text.
    ///
    /// ```
    /// use cfglearn::Grammar;
    ///
    /// let json = Grammar::from_bnf("bits ::= [01]+")?.to_json()?;
    /// assert!(Grammar::from_json(&json)?.accepts(&['1', '0']));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// If the language is empty.
    pub fn to_json(&self) -> Result<String, FileError> {
        write(self, false)
    }
}

impl GrammarFile {
    /// Reads a grammar file. Unknown keys are ignored, and so is evidence in a shape other than the one written here.
    ///
    /// # Errors
    /// If the text is not a valid file of format 1 or 2, or its language is empty.
    pub fn from_json(text: &str) -> Result<Self, FileError> {
        let text = text.trim_start_matches('\u{feff}');
        // Another format may have another shape, so the number is read first.
        let Header { format } = parse(text)?;
        let mut grammar = match format.as_u64() {
            Some(1) => one::read(text)?,
            Some(2) => two::read(text)?,
            _ => return Err(FileError::UnknownFormat(format.to_string())),
        };
        let Extras { bytes, evidence } = parse(text)?;
        for id in Vec::from_iter(grammar.named()) {
            if let Ok(stored) = StoredEvidence::deserialize(&evidence[grammar.name(id)]) {
                grammar.set_evidence(id, stored.into());
            }
        }
        Ok(Self { grammar: checked(grammar, bytes)?, bytes })
    }

    /// The file's text: trimmed, with distinct names, the start rule first and one alternative a line.
    ///
    /// It has format 1 if the grammar has only plain rules and evidence, and else format 2.
    ///
    /// # Errors
    /// If the language is empty, or a grammar of bytes has a literal past U+00FF.
    pub fn to_json(&self) -> Result<String, FileError> {
        write(&self.grammar, self.bytes)
    }
}

#[derive(Deserialize)]
#[serde(expecting = "an object with the keys `format`, `start` and `rules`")]
struct Header {
    format: Value,
}

#[derive(Deserialize)]
struct Extras {
    #[serde(default)]
    bytes: bool,
    #[serde(default)]
    evidence: Value,
}

#[derive(Deserialize, Serialize)]
struct StoredEvidence {
    contexts: Vec<(String, String)>,
    strings: Vec<String>,
}

impl From<StoredEvidence> for Evidence<char> {
    fn from(StoredEvidence { contexts, strings }: StoredEvidence) -> Self {
        let word = |text: &String| text.chars().collect();
        let contexts = contexts.iter().map(|(left, right)| Context { left: word(left), right: word(right) }).collect();
        Self { contexts, strings: strings.iter().map(word).collect() }
    }
}

impl From<&Evidence<char>> for StoredEvidence {
    fn from(Evidence { contexts, strings }: &Evidence<char>) -> Self {
        let contexts = contexts.iter().map(|context| (context.left.iter().collect(), context.right.iter().collect()));
        Self { contexts: contexts.collect(), strings: strings.iter().map(String::from_iter).collect() }
    }
}

fn parse<V: DeserializeOwned>(text: &str) -> Result<V, FileError> {
    serde_json::from_str(text).map_err(|error| FileError::Malformed(error.to_string()))
}

/// An object as a list, which keeps its order and its repeated keys.
struct Ordered<V>(Vec<(String, V)>);

impl<V> Default for Ordered<V> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<'de, V: Deserialize<'de>> Deserialize<'de> for Ordered<V> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct InOrder<V>(PhantomData<V>);

        impl<'de, V: Deserialize<'de>> Visitor<'de> for InOrder<V> {
            type Value = Ordered<V>;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("an object that maps names to their definitions")
            }

            fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Ordered<V>, A::Error> {
                std::iter::from_fn(|| map.next_entry().transpose()).collect::<Result<_, _>>().map(Ordered)
            }
        }

        deserializer.deserialize_map(InOrder(PhantomData))
    }
}

type Ids<'n> = HashMap<&'n str, NonterminalId>;

/// A grammar with these nonterminals and no rules yet.
fn named_grammar<'n>(start: &str, names: impl Iterator<Item = &'n str>) -> Result<(Grammar<char>, Ids<'n>), FileError> {
    let (mut grammar, mut ids) = (Grammar::new(start), HashMap::new());
    for name in names {
        let id = if name == start { grammar.start() } else { grammar.add_nonterminal(name) };
        if ids.insert(name, id).is_some() {
            return Err(FileError::DuplicateRule(name.to_owned()));
        }
    }
    if ids.contains_key(start) { Ok((grammar, ids)) } else { Err(FileError::UnknownRule(start.to_owned())) }
}

fn class(ranges: &[(char, char)], rule: &str) -> Result<Class<char>, FileError> {
    match ranges.iter().find(|(first, last)| first > last) {
        Some(&(first, last)) => Err(FileError::BadRange { rule: rule.to_owned(), first, last }),
        None => Ok(Class::new(ranges.iter().map(|&(first, last)| first..=last))),
    }
}

/// What reading and writing both ask of a grammar.
fn checked(mut grammar: Grammar<char>, bytes: bool) -> Result<Grammar<char>, FileError> {
    if bytes {
        grammar.cut_to_bytes().map_err(FileError::NotAByte)?;
    }
    if let Some(lexer) = grammar.lexer().filter(|_| bytes) {
        let mut definition = Definition::clone(lexer);
        for kind in &mut definition.kinds {
            match &kind.form {
                value::Form::Literal(text) | value::Form::Caseless(text) | value::Form::Whole(text) => {
                    only_bytes(text)?
                }
                value::Form::Fence(fence) => match &fence.extent {
                    Extent::Closer(left, right) => only_bytes(left).and(only_bytes(right))?,
                    Extent::Nested(closer) => only_bytes(closer)?,
                    Extent::HereDocument | Extent::Indented => {}
                },
                _ => {}
            }
            kind.form.patterns_mut().into_iter().for_each(|pattern| *pattern = of_bytes(pattern));
        }
        grammar.set_whole_lexer(&definition);
    }
    if grammar.is_empty() { Err(FileError::EmptyLanguage) } else { Ok(grammar) }
}

fn only_bytes(text: &str) -> Result<(), FileError> {
    text.chars()
        .find(|&character| character > LAST_BYTE)
        .map_or(Ok(()), |character| Err(FileError::NotAByte(character)))
}

/// The matches that are made of bytes.
fn of_bytes(pattern: &Pattern) -> Pattern {
    match pattern {
        Pattern::Text(text) => pattern.clone().only_if(only_bytes(text).is_ok()),
        Pattern::Set(class) => class.within('\0'..=LAST_BYTE).into(),
        _ => pattern.with_parts(pattern.parts().iter().map(of_bytes).collect()),
    }
}

pub(super) fn write(grammar: &Grammar<char>, bytes: bool) -> Result<String, FileError> {
    let grammar = checked(grammar.trimmed(), bytes)?.trimmed();
    let names = grammar.rule_names();
    let is_plain =
        |id| grammar.form(id) == Form::Plain && grammar.counts(id).is_none() && grammar.example(id).is_none();
    let (format, contents) = match grammar.lexer.is_none() && grammar.nonterminals().all(is_plain) {
        true => (1, one::write(&grammar, &names)),
        false => (2, two::write(&grammar, &names)),
    };
    let header = [
        Some(format!("\"format\": {format}")),
        bytes.then(|| "\"bytes\": true".to_owned()),
        Some(format!("\"start\": {}", json!(names[0]))),
    ];
    let evidence =
        |id: NonterminalId| Some((&names[id.index()], json!(StoredEvidence::from(grammar.evidence(id)?)).to_string()));
    let keys = header.into_iter().chain(contents).chain([object("evidence", grammar.named().filter_map(evidence), 2)]);
    Ok(format!("{{{}}}\n", lines(keys.flatten(), 1)))
}

/// A key with an object of one entry a line, unless there are none.
fn object(key: &str, entries: impl IntoIterator<Item = (impl AsRef<str>, String)>, depth: usize) -> Option<String> {
    let entries = Vec::from_iter(entries.into_iter().map(|(name, value)| format!("{}: {value}", json!(name.as_ref()))));
    (!entries.is_empty()).then(|| format!("\"{key}\": {{{}}}", lines(entries, depth)))
}

/// The inside of an array or object, with one member a line.
fn lines(members: impl IntoIterator<Item = String>, depth: usize) -> String {
    let indent = "  ".repeat(depth - 1);
    let members: Vec<String> = members.into_iter().map(|member| format!("\n{indent}  {member}")).collect();
    format!("{}\n{indent}", members.join(","))
}
