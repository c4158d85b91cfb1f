use cfglearn::Grammar;
use cfglearn::grammar::{Context, FileError, GrammarFile};

use crate::model::{BOUND, Random, check};
use crate::{bnf, chars};

/// Every release must open this file. Never edit it.
const STORED: &str = include_str!("format-1.json");

#[test]
fn the_stored_file_opens() {
    let GrammarFile { grammar, bytes } = GrammarFile::from_json(STORED).unwrap();
    assert!(!bytes && grammar.accepts(&chars("[0fé\n[]]")) && !grammar.accepts(&chars("[g]")));
    assert_eq!(Vec::from_iter(grammar.nonterminals().map(|id| grammar.name(id))), ["list", "items"]);
    let evidence = grammar.evidence(grammar.nonterminals().last().unwrap()).unwrap();
    assert_eq!(evidence.contexts, [Context { left: chars("["), right: chars("]") }]);
    assert_eq!(evidence.strings, [chars(""), chars("0f")]);
    assert_eq!(Grammar::from_json(&grammar.to_json().unwrap()).unwrap(), grammar);
    assert_eq!(Grammar::from_json(&format!("\u{feff}\r\n{}", STORED.replace('\n', "\r\n"))).unwrap(), grammar);
}

#[test]
fn files_keep_the_language_and_are_trimmed() {
    fn property(Random(grammar): Random) {
        let Ok(json) = grammar.to_json() else { return assert!(grammar.is_empty()) };
        let read = Grammar::from_json(&json).unwrap();
        assert!(read.words_up_to(BOUND).eq(grammar.words_up_to(BOUND)));
        assert_eq!((&read.trimmed(), read.to_json().unwrap()), (&read, json));
    }
    check(500, property as fn(Random));
}

#[test]
fn the_layout_is_one_alternative_a_line() {
    let file = GrammarFile { grammar: bnf("z ::= 'ab' a | ''  unused ::= 'x'  a ::= [^\\0-a]"), bytes: true };
    let expected = r#"{
  "format": 1,
  "bytes": true,
  "start": "z",
  "rules": {
    "z": [
      [{"text":"ab"},{"rule":"a"}],
      []
    ],
    "a": [
      [{"chars":[["b","ÿ"]]}]
    ]
  }
}
"#;
    assert_eq!(file.to_json().unwrap(), expected);
    assert!(GrammarFile::from_json(expected).unwrap().bytes);
}

#[test]
fn foreign_evidence_is_ignored() {
    let grammar = Grammar::from_json(r#"{"format": 1, "start": "s", "rules": {"s": [[]]}, "evidence": [1]}"#).unwrap();
    assert_eq!(grammar.evidence(grammar.start()), None);
}

#[test]
fn bad_files_are_refused_with_the_cause() {
    let with_rules = |rules: &str| format!(r#"{{"format": 1, "bytes": true, "start": "s", "rules": {{{rules}}}}}"#);
    for (text, message) in [
        (String::new(), "not a grammar file: EOF"),
        ("s ::= 'a'".to_owned(), "line 1 column 1"),
        ("[".repeat(100_000), "not a grammar file"),
        (r#"{"start": "s"}"#.to_owned(), "missing field `format`"),
        (r#"{"format": 3, "rules": []}"#.to_owned(), "has format 3"),
        (with_rules(""), r#""s" is used but not defined"#),
        (with_rules(r#""s": [[{"rule": "t"}]]"#), r#""t" is used but not defined"#),
        (with_rules(r#""s": [[]], "s": [[]]"#), "defined twice"),
        (with_rules(r#""s": [["a"]]"#), r#"expected a symbol, such as {"text": "a"}"#),
        (with_rules(r#""s": [[{"rule": "s", "text": "a"}]]"#), "exactly one"),
        (with_rules(r#""s": [[{"chars": [["z", "a"]]}]]"#), "runs backwards"),
        (with_rules(r#""s": [[{"chars": [["ab", "c"]]}]]"#), "expected a character"),
        (with_rules(r#""s": [[{"text": "€"}]]"#), "past U+00FF"),
        (with_rules(r#""s": [[{"rule": "s"}]]"#), "language is empty"),
    ] {
        let error = Grammar::from_json(&text).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
    assert_eq!(Grammar::<char>::default().to_json(), Err(FileError::EmptyLanguage));
}
