//! The keywords and marks of a grammar.

use std::collections::BTreeSet;

use super::alphabet::is_text;
use super::{Class, Grammar, Item};
use crate::Symbol;
use crate::lexer::{Extent, Form, Pattern};
use crate::symbol::{from_char, from_text, is_in_name};

/// A class this small is a choice of marks, as `[+-]` is, and not free text.
const SMALL_CLASS: usize = 16;

impl<T: Symbol> Grammar<T> {
    /// The fixed texts of the rules and of the lexer, sorted: keywords, marks, and parts of tokens such as `0x`.
    ///
    /// For symbols other than characters, each terminal is an entry.
    ///
    /// ```
    /// let grammar = cfglearn::Grammar::from_bnf(r#"value ::= "[" value* "]" | "null" | "0x" [0-9]+"#)?;
    /// assert_eq!(Vec::from_iter(grammar.dictionary().into_iter().map(String::from_iter)), ["0x", "[", "]", "null"]);
    /// # Ok::<(), cfglearn::grammar::BnfError>(())
    /// ```
    pub fn dictionary(&self) -> Vec<Vec<T>> {
        let terminal = |item: &Item<T>| if let Item::Terminal(symbol) = item { Some(symbol.clone()) } else { None };
        let joins = |left: &Item<T>, right: &Item<T>| is_text::<T>() && terminal(left).and(terminal(right)).is_some();
        let runs = self.rules().flat_map(|(_, body)| body.chunk_by(joins));
        let mut entries: BTreeSet<Vec<T>> = runs.map(|run| run.iter().filter_map(terminal).collect()).collect();

        let class = |item: &Item<T>| if let Item::Class(class) = item { Some(class.as_chars()) } else { None };
        let mut classes = Vec::from_iter(self.rules().flat_map(|(_, body)| body).filter_map(class));
        let (mut texts, mut open) = (Vec::<&str>::new(), Vec::new());
        for kind in self.lexer.iter().flat_map(|lexer| &lexer.kinds) {
            texts.extend(kind.text());
            open.extend(kind.form.patterns());
            if let Form::Fence(fence) = &kind.form {
                match &fence.extent {
                    Extent::Closer(left, right) => texts.extend([&**left, right]),
                    Extent::Nested(closer) => texts.push(closer),
                    Extent::HereDocument | Extent::Indented => {}
                }
            }
        }
        while let Some(pattern) = open.pop() {
            match pattern {
                Pattern::Text(text) => texts.push(text),
                Pattern::Set(class) => classes.push(class.clone()),
                _ => open.extend(pattern.parts()),
            }
        }
        let members = classes.iter().filter(|class| class.len() <= SMALL_CLASS).flat_map(Class::iter);
        entries.extend(members.filter(|member| !is_in_name(member)).filter_map(from_char).map(|mark| vec![mark]));
        entries.extend(texts.into_iter().map(from_text));
        entries.into_iter().filter(|entry| !entry.is_empty()).collect()
    }
}

#[cfg(feature = "json")]
impl super::GrammarFile {
    /// The grammar's [dictionary](Grammar::dictionary) as a file for `afl-fuzz -x` and libFuzzer's `-dict`.
    ///
    /// Entries of over 64 bytes, which libFuzzer ignores, are left out.
    ///
    /// ```
    /// let grammar = cfglearn::Grammar::from_bnf(r#"s ::= "é" | '"' s"#)?;
    /// let file = cfglearn::grammar::GrammarFile { grammar, bytes: false };
    /// assert_eq!(Vec::from_iter(file.afl_dictionary().lines()), [r#""\x22""#, r#""\xc3\xa9""#]);
    /// # Ok::<(), cfglearn::grammar::BnfError>(())
    /// ```
    pub fn afl_dictionary(&self) -> String {
        const LONGEST: usize = 64;
        let encoded = |entry: Vec<char>| match self.bytes {
            true => entry.into_iter().map(|character| u8::try_from(character).ok()).collect(),
            false => Some(String::from_iter(entry).into_bytes()),
        };
        let escaped = |byte: u8| match byte {
            b' '..=b'~' if !matches!(byte, b'"' | b'\\') => char::from(byte).to_string(),
            _ => format!("\\x{byte:02x}"),
        };
        let entries = self.grammar.dictionary().into_iter().filter_map(encoded).filter(|entry| entry.len() <= LONGEST);
        entries.map(|entry| format!("\"{}\"\n", String::from_iter(entry.into_iter().map(escaped)))).collect()
    }
}
