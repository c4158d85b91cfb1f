//! Names, literals and classes as ASCII that other tools read back unchanged.

use crate::grammar::{Class, Grammar, Item, NonterminalId};

/// A name for each nonterminal, of lower-case ASCII words joined by `_`. The start symbol gets `reserved[0]`.
pub(super) fn names(grammar: &Grammar<char>, reserved: &[&str]) -> Vec<String> {
    let mut names = identifiers(grammar, reserved);
    names[0] = reserved[0].to_owned();
    names
}

/// The same, but the start symbol is like any other.
pub(super) fn identifiers(grammar: &Grammar<char>, reserved: &[&str]) -> Vec<String> {
    grammar.unique_names(identifier, reserved)
}

/// A token's name or text as words in capitals, with its marks spelled out.
pub(super) fn token_name(name: &str) -> String {
    const MARKS: &str = "!BANG \"QUOTE #HASH $DOLLAR %PERCENT &AMPERSAND 'APOSTROPHE (LPAREN )RPAREN *STAR +PLUS ,COMMA \
        -MINUS .DOT /SLASH :COLON ;SEMICOLON <LESS =EQUAL >GREATER ?QUESTION @AT [LBRACKET \\BACKSLASH ]RBRACKET ^CARET \
        `BACKTICK {LBRACE |BAR }RBRACE ~TILDE";
    let word = |character: char| MARKS.split(' ').find_map(|mark| mark.strip_prefix(character));
    let spelled =
        name.chars().map(|character| word(character).map_or(character.to_string(), |word| format!(" {word} ")));
    identifier(&String::from_iter(spelled)).to_ascii_uppercase()
}

fn identifier(name: &str) -> String {
    // ANTLR makes a class of each name, and so a file.
    const LONGEST: usize = 60;
    let words = name.split(|character: char| !character.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let mut name = words.collect::<Vec<_>>().join("_").to_ascii_lowercase();
    if name.len() > LONGEST {
        name.drain(LONGEST / 2..name.len() - LONGEST / 2);
    }
    if name.starts_with(|first: char| first.is_ascii_alphabetic()) { name } else { format!("n{name}") }
}

/// The families of backslash escapes. They differ in quotes, and beyond U+FFFF.
#[derive(Clone, Copy)]
pub(super) enum Escapes {
    /// Lark and Fandango.
    Python,
    /// Python's strings of bytes.
    Bytes,
    Antlr,
    Json,
}

impl Escapes {
    pub(super) fn literal(self, text: &str) -> String {
        let quote = if matches!(self, Self::Antlr) { '\'' } else { '"' };
        let mut literal = String::from(quote);
        for character in text.chars() {
            if character == quote || character == '\\' {
                literal.push('\\');
            }
            self.push(&mut literal, character);
        }
        literal.push(quote);
        literal
    }

    /// The class in brackets. `special` spells the characters that have a meaning in or around those.
    pub(super) fn class(self, class: &Class<char>, special: fn(char) -> String) -> String {
        let mut text = String::from('[');
        let push = |text: &mut String, character| match character {
            '\\' | '[' | ']' | '^' | '-' | '/' | '"' | '\'' => text.push_str(&special(character)),
            _ => self.push(text, character),
        };
        for range in class.scalar_ranges() {
            push(&mut text, *range.start());
            if range.start() != range.end() {
                text.push('-');
                push(&mut text, *range.end());
            }
        }
        text + "]"
    }

    /// The class in a regular expression or a lexer rule, negated if that is shorter.
    pub(super) fn short_class(self, class: &Class<char>) -> String {
        let is_antlr = matches!(self, Self::Antlr);
        let special: fn(char) -> String = if is_antlr { utf16_escape } else { |special| format!("\\{special}") };
        let [plain, others] = [class, &class.complement()].map(|class| self.class(class, special));
        match is_antlr {
            _ if others == "[]" || plain.len() <= others.len() => plain,
            true => format!("~{others}"),
            false => format!("[^{}", &others[1..]),
        }
    }

    pub(super) fn push(self, text: &mut String, character: char) {
        match (character, self) {
            (' '..='~', _) => text.push(character),
            ('\t' | '\n' | '\r', _) => text.extend(character.escape_default()),
            (_, Self::Bytes) => text.push_str(&byte_escape(character)),
            ('\u{10000}'.., Self::Python) => text.push_str(&format!("\\U{:08X}", u32::from(character))),
            ('\u{10000}'.., Self::Antlr) => text.extend(character.escape_unicode()),
            _ => text.push_str(&utf16_escape(character)),
        }
    }
}

pub(super) fn byte_escape(character: char) -> String {
    format!("\\x{:02X}", u32::from(character))
}

pub(super) fn utf16_escape(character: char) -> String {
    character.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04X}")).collect()
}

/// A part of a body, with neighbouring terminals joined.
pub(super) enum Piece {
    Nonterminal(NonterminalId),
    Text(String),
    Class(Class<char>),
}

pub(super) fn pieces(body: &[Item<char>]) -> impl Iterator<Item = Piece> {
    let terminal = |item: &Item<char>| if let Item::Terminal(character) = item { Some(*character) } else { None };
    body.chunk_by(move |left, right| terminal(left).and(terminal(right)).is_some()).map(move |run| match &run[0] {
        Item::Nonterminal(id) => Piece::Nonterminal(*id),
        Item::Terminal(_) | Item::Token(_) => Piece::Text(run.iter().filter_map(terminal).collect()),
        Item::Class(class) => Piece::Class(class.clone()),
    })
}

/// The alternatives on one line if they fit, and otherwise joined by `line_break`.
pub(super) fn choice(alternatives: &[String], line_break: &str) -> String {
    const WIDTH: usize = 90;
    let one_line = alternatives.join(" | ");
    if one_line.len() <= WIDTH { one_line } else { alternatives.join(line_break) }
}
