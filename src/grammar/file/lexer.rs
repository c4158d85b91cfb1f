//! The lexer in a grammar file. These types fix the format, whatever becomes of the lexer's own.

use hashbrown::HashMap;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::two::{Keyed, Symbol, Symbols, source};
use super::{FileError, Ordered, lines, object};
use crate::grammar::lexed::source::{Flaw, Parts};
use crate::grammar::lexed::{label, markers, new_parts};
use crate::lexer::{
    Definition, DefinitionError, Extent, Fence, Form, Indentation, Joint, Kind, Lexer, Mode, ModeId, Nest, Pattern,
    Role, Token, Tokens,
};

fn is_default<V: Default + PartialEq>(value: &V) -> bool {
    *value == V::default()
}

/// A struct in which each key is optional, and is not written if it has its default value.
macro_rules! stored {
    ($name:ident { $($field:ident: $type:ty),* }) => {
        #[derive(Default, PartialEq, Deserialize, Serialize)]
        #[serde(default, deny_unknown_fields)]
        struct $name {
            $(#[serde(skip_serializing_if = "is_default")] $field: $type),*
        }
    };
}

stored!(StoredKind {
    text: Option<String>, pattern: Option<Symbols>, fence: Option<StoredFence>, whole: Option<String>,
    caseless: bool, echo: bool, role: StoredRole, modes: Vec<String>, after: StoredTokens
});
stored!(StoredFence { before: Symbols, tag: Symbols, after: Symbols, body: Option<Symbols>, end: Option<StoredExtent> });
stored!(StoredMode { name: String, exclusive: bool });
stored!(StoredNest { open: String, close: Vec<String>, mode: String, forbids: String });
stored!(StoredJoint { modes: Vec<String>, left: StoredTokens, right: StoredTokens });
stored!(StoredIndentation { modes: Vec<String>, openers: Vec<String> });

#[derive(Default, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
enum StoredRole {
    #[default]
    Token,
    Soft,
    Skip,
    Continuation,
}

#[derive(Default, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
enum StoredTokens {
    #[default]
    Any,
    Only(Vec<String>),
    Except(Vec<String>),
}

#[derive(PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
enum StoredExtent {
    Closer(String, String),
    Nested(String),
    HereDocument,
    Indented,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct StoredLexer {
    tokens: Ordered<StoredKind>,
    parts: Ordered<Symbols>,
    modes: Vec<StoredMode>,
    nests: Vec<StoredNest>,
    touch: Vec<StoredJoint>,
    breaks: Vec<StoredJoint>,
    indentation: StoredIndentation,
    unreserving: Vec<String>,
    ends_last_line: bool,
    skips_byte_order_mark: bool,
}

fn bad(message: impl ToString) -> FileError {
    FileError::BadLexer(message.to_string())
}

/// Names of one sort, with what they stand for.
struct Names<V>(&'static str, HashMap<String, V>);

impl<V: Copy> Names<V> {
    fn new(sort: &'static str, entries: impl IntoIterator<Item = (String, V)>) -> Result<Self, FileError> {
        let mut names = HashMap::new();
        for (name, value) in entries {
            names
                .try_insert(name, value)
                .map_err(|old| bad(format!("the {sort} {:?} is defined twice", old.entry.key())))?;
        }
        Ok(Self(sort, names))
    }

    fn one(&self, name: &str) -> Result<V, FileError> {
        self.1.get(name).copied().ok_or_else(|| bad(format!("the {} {name:?} is used but not defined", self.0)))
    }

    fn all<C: FromIterator<V>>(&self, names: &[String]) -> Result<C, FileError> {
        names.iter().map(|name| self.one(name)).collect()
    }
}

impl StoredLexer {
    /// The lexer, and the token of each label.
    pub(super) fn read(self) -> Result<(Lexer, HashMap<String, Token>), FileError> {
        let mut definition = Definition::default();
        let labels = markers()
            .map(|marker| label(&definition, marker))
            .chain(self.tokens.0.iter().map(|(label, _)| label.clone()));
        let tokens = Names::new("token", labels.zip((0..).map(Token)))?;
        if !self.modes.is_empty() {
            definition.modes =
                self.modes.into_iter().map(|StoredMode { name, exclusive }| Mode { name, exclusive }).collect();
        }
        let modes = Names::new("mode", definition.modes.iter().map(|mode| mode.name.clone()).zip((0..).map(ModeId)))?;
        Names::new("part", self.parts.0.iter().map(|(name, _)| (name.clone(), ())))?;
        let parts = self.parts.0.iter().map(|(name, symbols)| Ok((&**name, source(symbols, name)?)));
        let parts = parts.collect::<Result<Vec<_>, FileError>>()?;
        let mut parts = Parts::new(parts.iter().map(|(name, source)| (*name, source)));
        let set = |stored: &StoredTokens| match stored {
            StoredTokens::Any => Ok(Tokens::ALL),
            StoredTokens::Only(labels) => tokens.all(labels).map(Tokens::Only),
            StoredTokens::Except(labels) => tokens.all(labels).map(Tokens::Except),
        };
        for (label, stored) in &self.tokens.0 {
            let is_bare = stored.text.as_ref().is_some_and(|text| *label == format!("'{text}'"));
            definition.add(Kind {
                name: if is_bare { String::new() } else { label.clone() },
                form: stored.form(label, &mut parts)?,
                role: match stored.role {
                    StoredRole::Token => Role::Token,
                    StoredRole::Soft => Role::Soft,
                    StoredRole::Skip => Role::Trivia,
                    StoredRole::Continuation => Role::Continuation,
                },
                modes: modes.all(&stored.modes)?,
                after: set(&stored.after)?,
            });
        }
        for StoredNest { open, close, mode, forbids } in self.nests {
            definition.nests.push(Nest {
                open: tokens.one(&open)?,
                close: tokens.all(&close)?,
                mode: modes.one(&mode)?,
                forbids,
            });
        }
        for (joints, stored) in [(&mut definition.touch, self.touch), (&mut definition.breaks, self.breaks)] {
            for own in stored {
                joints.push(Joint { modes: modes.all(&own.modes)?, left: set(&own.left)?, right: set(&own.right)? });
            }
        }
        let lexer = Lexer::new(Definition {
            indentation: Indentation {
                modes: modes.all(&self.indentation.modes)?,
                openers: tokens.all(&self.indentation.openers)?,
            },
            unreserving: tokens.all(&self.unreserving)?,
            ends_last_line: self.ends_last_line,
            skips_byte_order_mark: self.skips_byte_order_mark,
            ..definition
        });
        Ok((lexer.map_err(bad)?, tokens.1))
    }
}

impl StoredKind {
    fn form(&self, label: &str, parts: &mut Parts<()>) -> Result<Form, FileError> {
        let mut pattern = |symbols: &Symbols| {
            parts.pattern(&source(symbols, label)?).map_err(|flaw| match flaw {
                Flaw::Undefined(name, ()) => bad(format!("the part {name:?} is used but not defined")),
                Flaw::Recursive(name, ()) => bad(format!("the part {name:?} is made of itself")),
                Flaw::TooLarge => bad(DefinitionError::TooLarge),
            })
        };
        Ok(match (&self.text, &self.pattern, &self.fence, &self.whole, self.caseless, self.echo) {
            (Some(text), None, None, None, false, false) => Form::Literal(text.clone()),
            (Some(text), None, None, None, true, false) => Form::Caseless(text.clone()),
            (None, Some(symbols), None, None, false, false) => Form::Pattern(pattern(symbols)?),
            (None, Some(symbols), None, None, false, true) => Form::Echo(pattern(symbols)?),
            (None, None, None, Some(text), false, false) => Form::Whole(text.clone()),
            (None, None, Some(StoredFence { before, tag, after, body, end: Some(end) }), None, false, false) => {
                Form::Fence(Fence {
                    before: pattern(before)?,
                    tag: pattern(tag)?,
                    after: pattern(after)?,
                    body: body.as_ref().map_or(Ok(Pattern::any_text()), pattern)?,
                    extent: match end {
                        StoredExtent::Closer(left, right) => Extent::Closer(left.clone(), right.clone()),
                        StoredExtent::Nested(closer) => Extent::Nested(closer.clone()),
                        StoredExtent::HereDocument => Extent::HereDocument,
                        StoredExtent::Indented => Extent::Indented,
                    },
                })
            }
            _ => {
                let forms = "`text` (which may be `caseless`), `pattern` (which may `echo`), `fence` with an `end`, and `whole`";
                return Err(bad(format!("the token {label:?} needs exactly one of {forms}")));
            }
        })
    }
}

/// The key `lexer`, with one token, part, nest or joint a line.
pub(super) fn write(lexer: &Definition) -> String {
    let labels = |tokens: &mut dyn Iterator<Item = &Token>| Vec::from_iter(tokens.map(|&token| label(lexer, token)));
    let modes = |modes: &[ModeId]| Vec::from_iter(modes.iter().map(|mode| lexer.modes[mode.0].name.clone()));
    let set = |set: &Tokens| match set {
        Tokens::Only(listed) => StoredTokens::Only(labels(&mut listed.iter())),
        Tokens::Except(listed) if listed.is_empty() => StoredTokens::Any,
        Tokens::Except(listed) => StoredTokens::Except(labels(&mut listed.iter())),
    };
    let tokens = lexer.tokens().map(|(token, kind)| {
        let role = match kind.role {
            Role::Token => StoredRole::Token,
            Role::Soft => StoredRole::Soft,
            Role::Trivia => StoredRole::Skip,
            Role::Continuation => StoredRole::Continuation,
        };
        (
            label(lexer, token),
            text(&StoredKind { role, modes: modes(&kind.modes), after: set(&kind.after), ..stored_form(&kind.form) }),
        )
    });
    let mut seen = Default::default();
    let parts =
        lexer.kinds.iter().flat_map(|kind| new_parts(kind, &mut seen)).map(|(name, part)| (name, text(&symbols(part))));
    let list =
        |key: &str, members: Vec<String>| (!members.is_empty()).then(|| format!("\"{key}\": [{}]", lines(members, 3)));
    let mode = |Mode { name, exclusive }: &Mode| text(&StoredMode { name: name.clone(), exclusive: *exclusive });
    let nest = |Nest { open, close, mode, forbids }: &Nest| {
        let (mode, forbids) = (lexer.modes[mode.0].name.clone(), forbids.clone());
        text(&StoredNest { open: label(lexer, *open), close: labels(&mut close.iter()), mode, forbids })
    };
    let joint =
        |own: &Joint| text(&StoredJoint { modes: modes(&own.modes), left: set(&own.left), right: set(&own.right) });
    let indentation = StoredIndentation {
        modes: modes(&lexer.indentation.modes),
        openers: labels(&mut lexer.indentation.openers.iter()),
    };
    let keys = [
        object("tokens", tokens, 3),
        object("parts", parts, 3),
        list("modes", lexer.modes.iter().map(mode).collect()).filter(|_| lexer.modes != Definition::default().modes),
        list("nests", lexer.nests.iter().map(nest).collect()),
        list("touch", lexer.touch.iter().map(joint).collect()),
        list("breaks", lexer.breaks.iter().map(joint).collect()),
        (!is_default(&indentation)).then(|| format!("\"indentation\": {}", text(&indentation))),
        (!lexer.unreserving.is_empty())
            .then(|| format!("\"unreserving\": {}", json!(labels(&mut lexer.unreserving.iter())))),
        lexer.ends_last_line.then(|| "\"ends_last_line\": true".to_owned()),
        lexer.skips_byte_order_mark.then(|| "\"skips_byte_order_mark\": true".to_owned()),
    ];
    format!("\"lexer\": {{{}}}", lines(keys.into_iter().flatten(), 2))
}

/// With the keys in the order of the fields.
fn text(value: &impl Serialize) -> String {
    serde_json::to_string(value).unwrap_or_default()
}

fn stored_form(form: &Form) -> StoredKind {
    let mut stored = StoredKind {
        caseless: matches!(form, Form::Caseless(_)),
        echo: matches!(form, Form::Echo(_)),
        ..Default::default()
    };
    match form {
        Form::Literal(text) | Form::Caseless(text) => stored.text = Some(text.clone()),
        Form::Pattern(pattern) | Form::Echo(pattern) => stored.pattern = Some(symbols(pattern)),
        Form::Whole(text) => stored.whole = Some(text.clone()),
        Form::Fence(fence) => {
            let [before, tag, after, body] = fence.parts().map(symbols);
            let end = Some(match fence.extent.clone() {
                Extent::Closer(left, right) => StoredExtent::Closer(left, right),
                Extent::Nested(closer) => StoredExtent::Nested(closer),
                Extent::HereDocument => StoredExtent::HereDocument,
                Extent::Indented => StoredExtent::Indented,
            });
            stored.fence = Some(StoredFence {
                before,
                tag,
                after,
                body: (fence.body != Pattern::any_text()).then_some(body),
                end,
            });
        }
    }
    stored
}

fn symbols(pattern: &Pattern) -> Symbols {
    vec![Symbol::Keyed(match pattern {
        Pattern::Sequence(parts) => return parts.iter().flat_map(symbols).collect(),
        Pattern::Named(name, _) => return vec![Symbol::Name(name.clone())],
        Pattern::Text(text) => Keyed::Text(text.clone()),
        Pattern::Set(class) => Keyed::Chars(class.ranges().to_vec()),
        Pattern::Choice(parts) => Keyed::Choice(parts.iter().map(symbols).collect()),
        Pattern::Optional(part) => match &**part {
            Pattern::Repeat(inner) => Keyed::Star(symbols(inner)),
            _ => Keyed::Optional(symbols(part)),
        },
        Pattern::Repeat(part) => Keyed::Plus(symbols(part)),
    })]
}
