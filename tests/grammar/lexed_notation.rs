//! Reading, printing and saving grammars with a lexer.

use cfglearn::Grammar;
use cfglearn::grammar::GrammarFile;

use crate::{INI, LANGUAGES, LUA, XML, bnf, chars};

/// It has every form of definition and declaration.
pub const EVERYTHING: &str = include_str!("languages/everything.bnf");

#[test]
fn what_is_printed_or_saved_reads_back_as_it_was() {
    for text in LANGUAGES.into_iter().chain([EVERYTHING]) {
        let grammar = bnf(text);
        assert_eq!(grammar.to_string(), text.trim_end());
        assert_eq!(bnf(&format!("\u{feff}{}", text.replace('\n', "\r\n"))), grammar);
        assert_eq!(Grammar::from_json(&grammar.to_json().unwrap()).unwrap(), grammar);
    }
}

#[test]
fn whole_languages_take_few_lines() {
    for (text, most) in [(LUA, 120), (XML, 50), (INI, 15)] {
        let printed = bnf(text).to_string();
        assert!(printed.lines().count() <= most && printed.lines().all(|line| line.chars().count() <= 100));
    }
}

/// Every release must open this file. Never edit it.
#[test]
fn the_stored_file_of_format_2_opens() {
    let mut grammar = Grammar::from_json(include_str!("format-2.json")).unwrap();
    assert_eq!(grammar.to_string(), EVERYTHING.trim_end());
    let counts = grammar.counts(grammar.start()).unwrap().to_vec();
    let example = grammar.example(grammar.start()).unwrap().to_vec();
    assert_eq!((grammar.record_usage([example]), grammar.counts(grammar.start()).unwrap()), (1, &counts[..]));
}

#[test]
fn a_deep_pattern_is_printed_and_saved() {
    let grammar = bnf(&format!("s ::= A %tokens A ::= {}'b'{}", "'a' (".repeat(90), ")?".repeat(90)));
    assert_eq!(bnf(&grammar.to_string()), grammar);
    assert_eq!(Grammar::from_json(&grammar.to_json().unwrap()).unwrap(), grammar);
}

#[test]
fn a_lexer_of_bytes_has_only_bytes() {
    let saved = |text| GrammarFile { grammar: bnf(text), bytes: true }.to_json();
    let grammar = Grammar::from_json(&saved("s ::= A %tokens A ::= [^a] | '€€'").unwrap()).unwrap();
    assert_eq!(["ÿ", "Ā", "€€"].map(|text| grammar.accepts(&chars(text))), [true, false, false]);
    assert!(saved("s ::= '€' %tokens").unwrap_err().to_string().contains("past U+00FF"));
}

#[test]
fn mistakes_are_reported_with_their_place() {
    let doubling = String::from_iter((0..40).map(|level| format!("a{level} ::= a{0} a{0} ", level + 1)));
    for (text, message) in [
        ("%tokens", "column 8: expected a rule"),
        ("s ::= A %tokens", "column 7: the nonterminal \"A\" has no rule"),
        ("s ::= [^a] %tokens", "column 7: in a grammar of tokens, a class"),
        ("s ::= A %tokens A ::= 'a'*", "column 17: the token \"A\" matches the empty text"),
        ("s ::= A %tokens A ::= 'a' A ::= 'b'", "column 27: the name \"A\" is taken"),
        ("NEWLINE ::= 'a' %tokens", "column 1: the name \"NEWLINE\" is taken"),
        ("s ::= A %tokens A ::= s", "column 23: no token or part named \"s\""),
        ("s ::= A %tokens A ::= a a ::= 'b' a?", "column 35: \"a\" is made of itself"),
        ("s ::= 'a' %tokens s ::= 'b'", "column 19: \"s\" is only a part"),
        ("s ::= a %tokens A ::= a a ::= 'b'", "column 7: \"a\" is only a part"),
        ("s ::= A %tokens A ::= ' ' %skip A", "column 7: a rule cannot use \"A\""),
        ("s ::= 'a' %skp ' '", "column 11: `%skp` is none of"),
        ("s ::= 'a' %soft", "column 16: expected a token"),
        ("s ::= 'a' %skip B", "column 17: no token or part named \"B\""),
        ("s ::= A %tokens A ::= [ab] %soft 'a' A", "column 38: expected a literal"),
        ("s ::= 'a' %only 'a' in strnig", "column 24: no `%nest` enters the mode \"strnig\""),
        ("s ::= 'a' %touch 'a'", "column 18: expected the end of the declaration"),
        ("s ::= A %tokens A ::= '[' {'='*} '[' ... ']'", "column 45: expected `{}`"),
        ("s ::= A %tokens A ::= '[' ...", "column 30: expected a closer"),
        ("s ::= 'a' ... 'b' %tokens", "column 11: unexpected '.'"),
        (&format!("s ::= 'a'{} %tokens", "+".repeat(100_000)), "nested more than"),
        (&format!("s ::= A %tokens A ::= a0 {doubling} a40 ::= 'a'"), "too large"),
    ] {
        let error = Grammar::from_bnf(text).unwrap_err().to_string();
        assert!(error.contains(message), "{text}: {error}");
    }
}

#[test]
fn bad_files_are_refused_with_the_cause() {
    for (rule, lexer, message) in [
        (r#"[["B"]]"#, r#""tokens": {"A": {"text": "a"}}"#, r#""B" is used but not defined"#),
        (r#"[[{"text": "a"}]]"#, "", "characters in place of tokens"),
        (r#"[[{"many": []}]]"#, "", "a rule is a list of alternatives"),
        (r#"[["A"]]"#, r#""tokens": {"A": {"text": "a", "role": "skip"}}"#, "which is skipped"),
        (r#"[["A"]]"#, r#""tokens": {"A": {"text": "a"}, "A": {"text": "b"}}"#, "defined twice"),
        (r#"[["A"]]"#, r#""tokens": {"A": {"text": "a", "echo": true}}"#, "needs exactly one of"),
        (r#"[["A"]]"#, r#""tokens": {"A": {"text": ""}}"#, "matches the empty text"),
        (r#"[["A"]]"#, r#""tokens": {"A": {"text": "a", "modes": ["m"]}}"#, r#"the mode "m" is used"#),
        (r#"[["A"]]"#, r#""tokens": {"A": {"pattern": ["a"]}}, "parts": {"a": ["a"]}"#, "made of itself"),
        ("[[]]", r#""brakes": []"#, "unknown field `brakes`"),
    ] {
        let text = format!(r#"{{"format": 2, "start": "s", "rules": {{"s": {rule}}}, "lexer": {{{lexer}}}}}"#);
        let error = Grammar::from_json(&text).unwrap_err().to_string();
        assert!(error.contains(message), "{text}: {error}");
    }
}
