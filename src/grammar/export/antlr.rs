//! ANTLR 4. It lexes before it parses, so each character is one token.

use super::spelling::{Escapes, choice, names, utf16_escape};
use crate::grammar::{Class, Grammar, Item, NonterminalId};
use crate::symbol::Interner;

const HEADER: &str = "// Save as Learned.g4, and parse with the rule `start`.\ngrammar Learned;\n\n";
/// Without this token, the lexer would drop a foreign character and the parser would accept the rest.
const FOOTER: &str = "OTHER : . ;\n";
const LINE_BREAK: &str = "\n    | ";

pub(super) fn write(grammar: Grammar<char>) -> String {
    let grammar = grammar.with_disjoint_classes().arranged();
    let mut writer = Writer { names: names(&grammar, &["start"]), tokens: Interner::default() };
    let mut text = HEADER.to_owned();
    for head in grammar.nonterminals() {
        let definition = writer.definition(head, grammar.bodies(head));
        text += &if head == grammar.start() {
            format!("start : ( {definition} ) EOF ;\n")
        } else {
            format!("{} : {definition} ;\n", writer.item(&Item::Nonterminal(head)))
        };
    }
    text.push('\n');
    for (index, class) in writer.tokens.values().iter().enumerate() {
        text += &format!("CHARS_{index} : {} ;\n", Escapes::Antlr.class(class, utf16_escape));
    }
    text + FOOTER
}

struct Writer {
    names: Vec<String>,
    tokens: Interner<Class<char>>,
}

impl Writer {
    /// Right recursion becomes a loop, so that a long list does not overflow the parser's stack.
    fn definition(&mut self, head: NonterminalId, bodies: &[Vec<Item<char>>]) -> String {
        let (mut repeated, mut last) = (Vec::new(), Vec::new());
        for body in bodies {
            match body.strip_suffix(&[Item::Nonterminal(head)]) {
                Some(element) => repeated.push(self.sequence(element)),
                None => last.push(self.sequence(body)),
            }
        }
        let (repeated, last) = (choice(&repeated, LINE_BREAK), choice(&last, LINE_BREAK));
        match (repeated.is_empty(), last.is_empty()) {
            (true, _) => last,
            (false, true) => format!("( {repeated} )*"),
            (false, false) => format!("( {repeated} )* ( {last} )"),
        }
    }

    fn sequence(&mut self, items: &[Item<char>]) -> String {
        items.iter().map(|item| self.item(item)).collect::<Vec<_>>().join(" ")
    }

    fn item(&mut self, item: &Item<char>) -> String {
        match item {
            // A rule becomes a method. The suffix keeps it clear of the keywords and methods of every target language.
            Item::Nonterminal(id) => format!("{}_", self.names[id.index()]),
            Item::Terminal(character) => Escapes::Antlr.literal(&character.to_string()),
            Item::Token(_) => String::new(),
            Item::Class(class) => match *class.ranges() {
                [(first, last)] if first == last => self.item(&Item::Terminal(first)),
                _ => format!("CHARS_{}", self.tokens.intern(class)),
            },
        }
    }
}
