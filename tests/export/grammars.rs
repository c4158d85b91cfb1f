//! Grammars that are hard to export.

use std::fs;

use cfglearn::grammar::export::Options;
use cfglearn::grammar::{Class, Item};
use cfglearn::learner::papers::Leiss;
use cfglearn::text::learn_text;
use cfglearn::{Grammar, Runner};

/// Every character up to U+00FF, those at the edges of Unicode, and text that looks like each format's own syntax.
pub fn awkward() -> Grammar<char> {
    let edges = "\u{100}\u{2028}\u{D7FF}\u{E000}\u{FEFF}\u{FFFD}\u{FFFF}\u{10000}\u{1F600}\u{10FFFF}";
    let syntax = [
        "<start>",
        "<a>",
        "<",
        "{ROOT}",
        "\\{",
        "\\}",
        "\\\\",
        "\\\"",
        "\\'",
        "\\n",
        "\\u0041",
        "\\x41",
        "'''",
        "\"\"\"",
        "\"; exit(1) #",
        "//",
        "/*",
        "\r\n",
        "\0a",
        "\u{1F}f",
        "e\u{301}",
        "::=",
        " | ",
        "  ",
        "EOF",
        "%ignore",
        "<[1]>",
    ];
    let mut grammar = Grammar::new("awkward");
    let [character, text, class] = ["character", "text", "class"].map(|name| grammar.add_nonterminal(name));
    let terminals = |text: &str| text.chars().map(Item::Terminal).collect::<Vec<_>>();
    for member in ('\0'..='\u{FF}').chain(edges.chars()) {
        grammar.add_rule(character, [Item::Terminal(member)]);
    }
    for piece in syntax {
        grammar.add_rule(text, terminals(piece));
    }
    for members in ["^a", "+-a", "]a", "[a", "\\a", "\\]", "\"'/", "&|~", "{}<>", "\0\n ", "#", edges] {
        grammar.add_rule(class, [Item::Class(Class::new(members.chars().map(|member| member..=member)))]);
    }
    for range in ['['..='^', '+'..='-', '-'..='/', '\u{D7FE}'..='\u{E001}', '\u{FFFE}'..='\u{10001}'] {
        grammar.add_rule(class, [Item::Class(Class::new([range]))]);
    }
    for (before, inner, after) in [
        ("c", character, ""),
        ("t", text, ""),
        ("s", class, ""),
        ("\\", character, "\\"),
        ("<", text, ">"),
        ("{", class, "}"),
    ] {
        grammar
            .add_rule(grammar.start(), [terminals(before), vec![Item::Nonterminal(inner)], terminals(after)].concat());
    }
    grammar
}

/// Names that are keywords, collide once they are adapted, or are no identifiers at all.
pub fn badly_named() -> Grammar<char> {
    let names = [
        "start", "START", "root", "if", "class", "None", "grammar", "fragment", "EOF", "OTHER", "match", "state",
        "type", "digit", "a-b", "a_b", "a b", "a_b_2", "", "", "1", "_", "é", "<x>", "{x}", "\"", "\n", "__init__",
    ];
    let mut grammar = Grammar::new("text");
    for (name, letter) in names.into_iter().zip('A'..) {
        let id = grammar.add_nonterminal(name);
        grammar.add_rule(id, [Item::Terminal(letter)]);
        grammar.add_rule(grammar.start(), [Item::Terminal(letter), Item::Nonterminal(id)]);
    }
    grammar
}

/// Cycles, mutual and hidden left recursion, ambiguity, repeated and useless rules, and the empty word.
pub fn tangled() -> Grammar<char> {
    let rules = r#"
        list   ::= "" | list ";" sum | list space | list list | same
        same   ::= list | never
        sum    ::= space sum "+" term | term | term
        term   ::= call | [a-c] | "(" list ")" | "[" sum "]" | "[" sum "," sum "]"
        call   ::= term "!" space | space field "?"
        field  ::= call "." [a-b] | term "@"
        space  ::= "" | space " "
        never  ::= never "x"
        unused ::= "y"
    "#;
    Grammar::from_bnf(rules).unwrap()
}

/// A string with any character of Unicode in it.
pub fn unicode() -> Grammar<char> {
    Grammar::from_bnf(r#"string ::= "'" ([^'\\] | "\\" [^\n])* "'""#).unwrap()
}

/// What the text learner makes of everyday JSON files.
pub fn learned_json() -> Grammar<char> {
    let files = fs::read_dir("benches/real/json/examples").unwrap();
    let mut examples: Vec<_> = files.map(|file| fs::read_to_string(file.unwrap().path()).unwrap()).collect();
    examples.sort();
    learn_text(examples, |text| serde_json::from_str::<serde_json::Value>(text).is_ok()).unwrap().grammar
}

/// What a lattice learner makes of balanced brackets: ambiguous, and full of empty and unit rules.
pub fn learned_brackets() -> Grammar<char> {
    let target = Grammar::from_bnf(r#"s ::= "" | "(" s ")" s"#).unwrap();
    Runner::new().run(&mut Leiss::new(['(', ')']), &mut target.parser(), target.words().take(4)).unwrap().grammar
}

/// Written grammars that have each feature of a lexer between them.
pub fn lexed() -> [(&'static str, Grammar<char>); 6] {
    let read = |name| Grammar::from_bnf(&fs::read_to_string(format!("tests/grammar/languages/{name}.bnf")).unwrap());
    ["ini", "toml", "xml", "everything", "lua", "python"].map(|name| (name, read(name).unwrap()))
}

pub fn options(exact: bool, deterministic: bool) -> Options {
    let mut options = Options::default();
    (options.exact, options.deterministic) = (exact, deterministic);
    options
}
