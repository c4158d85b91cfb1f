//! The grammar file, format 1.

use std::fmt;

use hashbrown::HashMap;
use serde::de::{Deserializer, MapAccess, Visitor};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Class, Context, Evidence, Grammar, Item};

const FORMAT: u64 = 1;
const LAST_BYTE: char = '\u{ff}';

/// What a grammar file holds. `docs/grammars.md` describes the format.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GrammarFile {
    /// The grammar, with its evidence.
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
    #[error("the grammar file has format {0}, and this release reads only format {FORMAT}")]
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
    /// If the text is not a valid file of format 1, or its language is empty.
    pub fn from_json(text: &str) -> Result<Self, FileError> {
        let text = text.trim_start_matches('\u{feff}');
        let malformed = |error: serde_json::Error| FileError::Malformed(error.to_string());
        // Another format may have another shape, so the number is read first.
        let Header { format } = serde_json::from_str(text).map_err(malformed)?;
        if format != FORMAT {
            return Err(FileError::UnknownFormat(format.to_string()));
        }
        let Contents { start, rules, bytes, evidence } = serde_json::from_str(text).map_err(malformed)?;
        let mut grammar = read_rules(&start, &rules)?;
        for id in grammar.nonterminals() {
            if let Ok(stored) = StoredEvidence::deserialize(&evidence[grammar.name(id)]) {
                grammar.set_evidence(id, stored.into());
            }
        }
        Ok(Self { grammar: checked(grammar, bytes)?, bytes })
    }

    /// The file's text: trimmed, with distinct names, the start rule first and one alternative a line.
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
struct Contents {
    start: String,
    #[serde(deserialize_with = "in_order")]
    rules: Rules,
    #[serde(default)]
    bytes: bool,
    #[serde(default)]
    evidence: Value,
}

type Rules = Vec<(String, Vec<Vec<StoredSymbol>>)>;

#[derive(Deserialize)]
#[serde(expecting = "a symbol, such as {\"text\": \"a\"}")]
struct StoredSymbol {
    rule: Option<String>,
    text: Option<String>,
    chars: Option<Vec<(char, char)>>,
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

/// Reads an object as a list, which keeps its order and its repeated keys.
fn in_order<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Rules, D::Error> {
    struct InOrder;

    impl<'de> Visitor<'de> for InOrder {
        type Value = Rules;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("an object that maps names to lists of alternatives")
        }

        fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Rules, A::Error> {
            std::iter::from_fn(|| map.next_entry().transpose()).collect()
        }
    }

    deserializer.deserialize_map(InOrder)
}

fn read_rules(start: &str, rules: &Rules) -> Result<Grammar<char>, FileError> {
    let (mut grammar, mut ids) = (Grammar::new(start), HashMap::new());
    for (name, _) in rules {
        let id = if name == start { grammar.start() } else { grammar.add_nonterminal(name) };
        if ids.insert(name.as_str(), id).is_some() {
            return Err(FileError::DuplicateRule(name.clone()));
        }
    }
    let id = |name: &str| ids.get(name).copied().ok_or_else(|| FileError::UnknownRule(name.to_owned()));
    id(start)?;
    for (name, alternatives) in rules {
        for symbols in alternatives {
            let mut body = Vec::new();
            for StoredSymbol { rule, text, chars } in symbols {
                match (rule, text, chars) {
                    (Some(rule), None, None) => body.push(Item::Nonterminal(id(rule)?)),
                    (None, Some(text), None) => body.extend(text.chars().map(Item::Terminal)),
                    (None, None, Some(ranges)) => {
                        if let Some(&(first, last)) = ranges.iter().find(|(first, last)| first > last) {
                            return Err(FileError::BadRange { rule: name.clone(), first, last });
                        }
                        body.push(Item::Class(Class::new(ranges.iter().map(|&(first, last)| first..=last))));
                    }
                    _ => return Err(FileError::BadSymbol(name.clone())),
                }
            }
            grammar.add_rule(id(name)?, body);
        }
    }
    Ok(grammar)
}

/// What reading and writing both ask of a grammar.
fn checked(mut grammar: Grammar<char>, bytes: bool) -> Result<Grammar<char>, FileError> {
    let items = grammar.nonterminals.iter_mut().flat_map(|nonterminal| &mut nonterminal.bodies).flatten();
    for item in items.filter(|_| bytes) {
        match item {
            Item::Terminal(character) if *character > LAST_BYTE => return Err(FileError::NotAByte(*character)),
            Item::Class(class) => {
                *class = Class::new(class.ranges().iter().map(|&(first, last)| first..=last.min(LAST_BYTE)));
            }
            _ => {}
        }
    }
    if grammar.is_empty() { Err(FileError::EmptyLanguage) } else { Ok(grammar) }
}

fn write(grammar: &Grammar<char>, bytes: bool) -> Result<String, FileError> {
    let grammar = checked(grammar.trimmed(), bytes)?.trimmed();
    let names: Vec<Value> = grammar.unique_names(str::to_owned, &[]).into_iter().map(Value::String).collect();
    let rules = grammar.nonterminals().map(|id| {
        let alternatives = grammar.bodies(id).iter().map(|body| symbols(body, &names).to_string());
        format!("{}: [{}]", names[id.index()], lines(alternatives, 3))
    });
    let evidence = grammar.nonterminals().filter_map(|id| {
        Some(format!("{}: {}", names[id.index()], json!(StoredEvidence::from(grammar.evidence(id)?))))
    });
    let evidence: Vec<String> = evidence.collect();
    let keys = [
        Some(format!("\"format\": {FORMAT}")),
        bytes.then(|| "\"bytes\": true".to_owned()),
        Some(format!("\"start\": {}", names[0])),
        Some(format!("\"rules\": {{{}}}", lines(rules, 2))),
        (!evidence.is_empty()).then(|| format!("\"evidence\": {{{}}}", lines(evidence, 2))),
    ];
    Ok(format!("{{{}}}\n", lines(keys.into_iter().flatten(), 1)))
}

/// The inside of an array or object, with one member a line.
fn lines(members: impl IntoIterator<Item = String>, depth: usize) -> String {
    let indent = "  ".repeat(depth - 1);
    let members: Vec<String> = members.into_iter().map(|member| format!("\n{indent}  {member}")).collect();
    format!("{}\n{indent}", members.join(","))
}

fn symbols(body: &[Item<char>], names: &[Value]) -> Value {
    let character = |item: &Item<char>| if let Item::Terminal(character) = item { Some(*character) } else { None };
    let runs = body.chunk_by(|left, right| character(left).and(character(right)).is_some());
    runs.map(|run| match &run[0] {
        Item::Nonterminal(id) => json!({"rule": names[id.index()]}),
        Item::Class(class) => json!({"chars": class.ranges()}),
        Item::Terminal(_) => json!({"text": String::from_iter(run.iter().filter_map(character))}),
    })
    .collect()
}
