//! Scanning takes a number of steps that is linear in the text, also where tokens do not end.

use super::{Definition, Extent, Fence, Form, Kind, Lexer, ModeId, Nest, Pattern};
use crate::work::assert_linear;

fn lexer() -> Lexer {
    let regex = |regex| Pattern::from_regex(regex).unwrap();
    let mut definition = Definition::default();
    definition.add(Kind::pattern("space", regex("[ \n]+")).trivia());
    definition.add(Kind::pattern("comment", regex(r"\{-([^-]|-+[^-}])*-+\}")).trivia());
    definition.add(Kind::pattern("ANY", regex("[a-z0-9]+|[^a-z0-9() \n]")));
    for (before, tag, after, extent) in [
        (r"\$", "[a-z0-9]*", r"\$", Extent::Closer("$".into(), "$".into())),
        (r"\[", "=*", r"\[", Extent::Closer("]".into(), "]".into())),
        (r"/\*", "", "", Extent::Nested("*/".into())),
        ("<<", "[a-z0-9]+", "", Extent::HereDocument),
        (r"\|", "", "", Extent::Indented),
    ] {
        let [before, tag, after, body] = [before, tag, after, "[^!]*"].map(regex);
        definition.add(Kind::new("FENCE", Form::Fence(Fence { before, tag, after, body, extent })));
    }
    let [open, close] = ["(", ")"].map(|mark| definition.add(Kind::literal(mark)));
    definition.nests.push(Nest { open, close: vec![close], mode: ModeId(0), forbids: "?".into() });
    definition.indentation.modes.push(ModeId(0));
    Lexer::new(definition).unwrap()
}

#[test]
fn scanning_is_linear() {
    let numbered = |size: usize, spell: fn(usize) -> String| String::from_iter((10_000..10_000 + size).map(spell));
    let cases: [(&str, &dyn Fn(usize) -> String); 11] = [
        ("words", &|size| "ab cd\n".repeat(size)),
        ("nests", &|size| "(".repeat(size) + &")".repeat(size)),
        ("unclosed comments", &|size| "{- ".repeat(size)),
        ("unclosed nested comments", &|size| "/* ".repeat(size) + "*/"),
        ("unclosed tags", &|size| numbered(size, |tag| format!("$a{tag}$ "))),
        ("bad bodies", &|size| "[[ ".repeat(size) + "!]]"),
        ("shifts", &|size| numbered(size, |tag| format!("a <<b{tag}\n"))),
        ("here-documents on one line", &|size| "<<a ".repeat(size) + &"\na".repeat(size)),
        ("bars", &|size| "| a ".repeat(size)),
        ("indented text", &|size| "|\n  a\n".repeat(size)),
        ("wide indentation", &|size| format!("a\n{0}b\n{0}{0}c", " ".repeat(size))),
    ];
    let mut scanner = lexer().scanner();
    for (case, text) in cases {
        assert_linear(case, 2_000, |size| assert!(scanner.lex(&text(size)).is_ok(), "{case}"));
    }
}

#[test]
fn one_pattern_includes_another_only_if_it_has_each_member() {
    let [words, marked, short] =
        ["[a-z]+", "[a-z]+(-[a-z]{40})?", "[a-c]{1,3}"].map(|own| Pattern::from_regex(own).unwrap());
    assert!(words.includes(&short) && marked.includes(&words) && words.includes(&Pattern::NOTHING));
    assert!(!words.includes(&marked) && !short.includes(&words));
}
