//! Reads the declarations of a lexer: `%skip`, `%nest` and the others.

use super::lexed::Vocabulary;
use super::lexer::{Place, Token as Word};
use super::syntax::Cursor;
use super::{BnfError, BnfErrorKind};
use crate::grammar::lexed::{CLAUSES, MAIN_MODE};
use crate::lexer::{Form, Joint, Kind, Mode, ModeId, Nest, Role, Token, Tokens};
use crate::symbol::Interner;

type Result<T> = std::result::Result<T, BnfError>;

/// The kinds that a declaration is for, in words and as a test.
type Sort = (&'static str, fn(&Kind) -> bool);

const ANY: Sort = ("a token: a text in quotes, or a name in capitals", |_| true);
const LITERAL: Sort = ("a literal", |kind| kind.text().is_some());
const NAMED_LITERAL: Sort = ("the name of a literal", |kind| kind.text().is_some() && !kind.name.is_empty());
const PATTERN: Sort = ("the name of a token that is no fence", |kind| {
    matches!(kind.form, Form::Pattern(_) | Form::Literal(_)) && !kind.name.is_empty()
});

pub(super) struct Declarer<'v> {
    vocabulary: &'v mut Vocabulary,
    modes: Interner<String>,
    /// For each mode, where it was first named, until something declares it. A slip of the pen must not make a mode.
    undeclared: Vec<Option<Place>>,
    is_all_caseless: bool,
}

/// What may follow the word of a declaration and its tokens, in any order.
struct Clauses {
    modes: Vec<ModeId>,
    after: Tokens,
    before: Tokens,
    without: String,
}

impl<'v> Declarer<'v> {
    pub(super) fn new(vocabulary: &'v mut Vocabulary) -> Self {
        let mut modes = Interner::default();
        modes.intern(&MAIN_MODE.to_owned());
        Self { vocabulary, modes, undeclared: vec![None], is_all_caseless: false }
    }

    /// Says whether all keywords are caseless.
    pub(super) fn finish(self) -> Result<bool> {
        let undeclared =
            self.undeclared.iter().zip(self.modes.values()).find_map(|(place, name)| place.zip(Some(name)));
        undeclared.map_or(Ok(self.is_all_caseless), |(place, name)| {
            Err(place.error(BnfErrorKind::UndefinedMode(name.clone())))
        })
    }

    pub(super) fn declare(&mut self, word: &str, place: Place, mut arguments: Cursor) -> Result<()> {
        let cursor = &mut arguments;
        let text = |kind: &Kind| kind.text().unwrap_or_default().to_owned();
        match word {
            "skip" => loop {
                if cursor.eat_word("bom") {
                    self.vocabulary.definition.skips_byte_order_mark = true;
                } else {
                    self.change(cursor, ANY, |kind| kind.role = Role::Trivia)?;
                }
                if cursor.is_at_end() {
                    break;
                }
            },
            "continuation" => self.change(cursor, ANY, |kind| kind.role = Role::Continuation)?,
            "soft" => self.change(cursor, LITERAL, |kind| kind.role = Role::Soft)?,
            "reserved" => self.change(cursor, LITERAL, |_| {})?,
            "caseless" if cursor.is_at_end() => self.is_all_caseless = true,
            "caseless" => self.change(cursor, LITERAL, |kind| kind.form = Form::Caseless(text(kind)))?,
            "whole" => self.change(cursor, NAMED_LITERAL, |kind| kind.form = Form::Whole(text(kind)))?,
            "echo" => self.change(cursor, PATTERN, |kind| kind.form = Form::Echo(kind.beginning()))?,
            "unreserved" => {
                cursor.eat_word("after").then_some(()).ok_or_else(|| cursor.expected("`after`"))?;
                let tokens = self.tokens(cursor)?;
                self.vocabulary.definition.unreserving.extend(tokens);
            }
            "only" => {
                let mut listed = *cursor;
                self.tokens(cursor)?;
                let Clauses { modes, after, .. } = self.clauses(cursor, &["in", "after"])?;
                self.change(&mut listed, ANY, |kind| {
                    kind.modes.extend(&modes);
                    if after != Tokens::ALL {
                        kind.after = after.clone();
                    }
                })?;
            }
            "nest" => self.nests(cursor)?,
            "mode" | "exclusive" => {
                for mode in self.modes(cursor)? {
                    self.vocabulary.definition.modes[mode.0].exclusive |= word == "exclusive";
                    self.undeclared[mode.0].take_if(|_| word == "mode");
                }
            }
            "newline" if cursor.eat_word("at") => {
                cursor.eat_word("end").then_some(()).ok_or_else(|| cursor.expected("`end`"))?;
                self.vocabulary.definition.ends_last_line = true;
            }
            "touch" | "newline" => {
                let Clauses { modes, after, before, .. } = self.clauses(cursor, &["in", "after", "before"])?;
                let definition = &mut self.vocabulary.definition;
                let joints = if word == "touch" { &mut definition.touch } else { &mut definition.breaks };
                joints.push(Joint { modes, left: after, right: before });
            }
            "indent" => {
                let modes = if cursor.eat_word("in") { self.modes(cursor)? } else { vec![ModeId(0)] };
                let openers = if cursor.eat_word("after") { self.tokens(cursor)? } else { Vec::new() };
                self.vocabulary.definition.indentation.modes.extend(modes);
                self.vocabulary.definition.indentation.openers.extend(openers);
            }
            _ => return Err(place.error(BnfErrorKind::UnknownDeclaration(word.to_owned()))),
        }
        cursor.is_at_end().then_some(()).ok_or_else(|| cursor.expected("the end of the declaration"))
    }

    fn nests(&mut self, cursor: &mut Cursor) -> Result<()> {
        let mut brackets = vec![self.tokens(cursor)?];
        while cursor.eat('|') {
            brackets.push(self.tokens(cursor)?);
        }
        let place = cursor.place();
        let Clauses { modes, without, .. } = self.clauses(cursor, &["in", "without"])?;
        let mode = modes.first().copied().unwrap_or_default();
        if modes.len() > 1 {
            return Err(place.error(BnfErrorKind::Expected("one mode for the inside of the nest")));
        }
        self.undeclared[mode.0] = None;
        let nest =
            |tokens: &Vec<Token>| Nest { open: tokens[0], close: tokens[1..].to_vec(), mode, forbids: without.clone() };
        self.vocabulary.definition.nests.extend(brackets.iter().map(nest));
        Ok(())
    }

    /// Changes the kinds of one or more tokens.
    fn change(&mut self, cursor: &mut Cursor, (wanted, fits): Sort, change: impl Fn(&mut Kind)) -> Result<()> {
        let mut at = *cursor;
        for token in self.tokens(cursor)? {
            change(self.vocabulary.definition.kind_mut(token).filter(|kind| fits(kind)).ok_or(at.expected(wanted))?);
            at.take();
        }
        Ok(())
    }

    /// One or more.
    fn tokens(&mut self, cursor: &mut Cursor) -> Result<Vec<Token>> {
        let mut tokens = Vec::new();
        loop {
            tokens.push(match (cursor.peek(), cursor.name()) {
                (Word::Literal(text), _) if !text.is_empty() => self.vocabulary.literal(text),
                (Word::Sign('~'), _) => Token::TOUCH,
                (_, Some(name)) if name.starts_with(char::is_uppercase) => {
                    let undefined = || cursor.place().error(BnfErrorKind::UndefinedPart(name.to_owned()));
                    *self.vocabulary.names.get(name).ok_or_else(undefined)?
                }
                _ if tokens.is_empty() => return Err(cursor.expected(ANY.0)),
                _ => return Ok(tokens),
            });
            cursor.take();
        }
    }

    fn set(&mut self, cursor: &mut Cursor) -> Result<Tokens> {
        Ok(if cursor.eat_word("none") {
            Tokens::Only(Default::default())
        } else if !cursor.eat_word("any") {
            Tokens::Only(self.tokens(cursor)?.into_iter().collect())
        } else if cursor.eat_word("but") {
            Tokens::Except(self.tokens(cursor)?.into_iter().collect())
        } else {
            Tokens::ALL
        })
    }

    /// One or more.
    fn modes(&mut self, cursor: &mut Cursor) -> Result<Vec<ModeId>> {
        let mut modes = Vec::new();
        while let Some(name) = cursor.name().filter(|name| !CLAUSES.contains(name)) {
            let (mode, place) = (self.modes.intern(&name.to_owned()) as usize, cursor.take());
            if mode == self.undeclared.len() {
                self.undeclared.push(Some(place));
                self.vocabulary.definition.modes.push(Mode { name: name.to_owned(), exclusive: false });
            }
            modes.push(ModeId(mode));
        }
        if modes.is_empty() { Err(cursor.expected("the name of a mode")) } else { Ok(modes) }
    }

    fn clauses(&mut self, cursor: &mut Cursor, allowed: &[&str]) -> Result<Clauses> {
        let mut clauses =
            Clauses { modes: Vec::new(), after: Tokens::ALL, before: Tokens::ALL, without: String::new() };
        let mut allowed = allowed.to_vec();
        while let Some(index) = allowed.iter().position(|word| cursor.eat_word(word)) {
            match allowed.remove(index) {
                "in" => clauses.modes = self.modes(cursor)?,
                "after" => clauses.after = self.set(cursor)?,
                "before" => clauses.before = self.set(cursor)?,
                _ => clauses.without = cursor.text().ok_or_else(|| cursor.expected("characters in quotes"))?.to_owned(),
            }
        }
        Ok(clauses)
    }
}
