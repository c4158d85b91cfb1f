//! One small format of each kind.

use crate::{check, language};

/// Cuts a program into tokens as a lexer does, by the longest match, and parses those.
fn is_program() -> impl FnMut(&str) -> bool {
    let mut accepts = language(
        r#"program ::= statement*
           statement ::= "N=" sum ";" | "I" sum "{" program "}" | "P" sum ";"
           sum ::= term (("+" | "-" | "*" | "E") term)*
           term ::= "N" | "0" | "S" | "-" term | "(" sum ")""#,
    );
    move |mut text| {
        let mut tokens = String::new();
        while let Some(first) = text.chars().next() {
            let run = |test: fn(char) -> bool| Some(text.find(|next| !test(next)).unwrap_or(text.len()));
            let (token, length) = match first {
                ' ' | '\t' | '\n' => ("", Some(1)),
                _ if text.starts_with("--") => ("", run(|next| next != '\n')),
                _ if text.starts_with("/*") => ("", text[2..].find("*/").map(|end| end + 4)),
                _ if text.starts_with("==") => ("E", Some(2)),
                '"' => (
                    "S",
                    text[1..].find(['"', '\n']).filter(|&end| text[1 + end..].starts_with('"')).map(|end| end + 2),
                ),
                '0'..='9' => ("0", run(|next| next.is_ascii_digit())),
                'a'..='z' => {
                    let length = run(|next| next.is_ascii_lowercase() || next.is_ascii_digit());
                    let keyword = [("if", "I"), ("print", "P")]
                        .into_iter()
                        .find(|(word, _)| Some(*word) == length.map(|end| &text[..end]));
                    (keyword.map_or("N", |found| found.1), length)
                }
                _ if first.is_ascii_punctuation() => (&text[..1], Some(1)),
                _ => ("", None),
            };
            let Some(length) = length else { return false };
            tokens += token;
            text = &text[length..];
        }
        accepts(&tokens)
    }
}

#[test]
fn a_spaced_program_with_comments_and_keywords() {
    let examples = [
        "x = 1;",
        "print \"a -- b\";\n",
        "-- it's a \"comment\n total = (x + 20) * y;\nprint total;\n",
        "if x == 3 {\n    y = -x - 1; -- done\n}\n",
        "if ready { if n2 { print n2+1; } a = (b); c = 2*a; }",
    ];
    let valid = ["print  x*-(y==07);/* new * style */z=\"é\";", "if 1{}--end", "iffy=printer;", "x = 1 - -2;", ""];
    let invalid = ["printx;", "if = 1;", "print = 1;", "x = 1 = = 2;", "x = 1--2;", "x = \"a\nb\";", "x = 1 2;"];
    check(&examples, is_program(), &[&valid[..], &invalid].concat());
}

#[test]
fn signs_need_no_space_because_word_operators_do() {
    let accepts = language(
        r#"sum ::= name (" "* ([+*/<=>] | "&") " "* name | " "+ ("and" | "or") " "+ name)*
           name ::= [A-Z]+"#,
    );
    check(&["A + B", "C and DE", "F * G or H", "I = J < K"], accepts, &["A+B/C  and D", "A andB"]);
}

#[test]
fn a_format_in_which_each_space_counts() {
    let accepts = language(
        r#"commands ::= command (" ; " command)*
           command ::= "go " [0-9] | "say " [A-Z] [a-z]+ | "loop {" commands "}""#,
    );
    let examples =
        ["go 1", "say Hi ; go 7", "loop {go 2}", "loop {say Yes ; loop {go 0}} ; say No", "go 3 ; go 4 ; go 5"];
    check(
        &examples,
        accepts,
        &["loop {loop {loop {say Zebra}}} ; go 9", "go  1", "go 12", "say hi", " go 1", "go 1;go 2"],
    );
}

#[test]
fn lines_of_free_text_with_either_line_ending() {
    let line = |line: &str| {
        let section = line.strip_prefix('[').map(|rest| rest.strip_suffix(']').is_some_and(|name| !name.is_empty()));
        line.is_empty()
            || line.starts_with('#')
            || section.unwrap_or(line.split_once('=').is_some_and(|(key, _)| !key.is_empty()))
    };
    let accepts = |text: &str| text.ends_with('\n') && text.lines().all(line);
    let examples = [
        "[main]\nname=Ada's app\n",
        "# a note\n[a b]\nport=80\nurl=http://a.example/?x=1\n\n[c]\nkey=\n",
        "top level=1\n",
    ];
    let others = ["[x]\r\nany key=any (value\r\n\r\n# ü\r\n", "no value\n", "[open\n"];
    check(&examples, accepts, &others);
    check(&examples.map(|example| example.replace('\n', "\r\n")), accepts, &["[x]\nk=v\n[y]\n"]);
}

#[test]
fn text_with_no_word_boundaries() {
    let examples = ["ab", "aabb", "aaabbb", "aaaaabbbbb"];
    check(&examples, language(r#"s ::= "a" s? "b""#), &["aaaaaaabbbbbbb", "aab", "abab"]);

    let accepts = language(r#"value ::= "V" [0-9] value | "I" [0-9] "E" | "L" value* "E""#);
    let examples = ["V1LI3EE", "I7E", "LE", "LI0EI9EE", "V4V2I5E", "LLEV8LEE", "LLI1EEI2EI6EE"];
    check(&examples, accepts, &["V0LLLEEV9I4EE", "V12I3E", "LI3E"]);
}

#[test]
fn letters_beyond_ascii() {
    let accepts = |text: &str| text.split('→').all(|word| !word.is_empty() && word.chars().all(char::is_alphabetic));
    check(&["größe", "café→thé", "один→два→три", "a→b"], accepts, &["λόγος→日本→x", "a→→b", "a1"]);
}

#[test]
fn binary_records() {
    let accepts = language(
        r#"file ::= "\u{89}B" record* "\u{0}"
                              record ::= "\u{1}" [\u{0}-\u{ff}] | "\u{2}" [\u{0}-\u{ff}] [\u{0}-\u{ff}] | "\u{3}" record* "\u{4}""#,
    );
    let examples = [
        "\u{89}B\0",
        "\u{89}B\u{1}\u{fe}\0",
        "\u{89}B\u{2}\0x\u{1}\u{1}\0",
        "\u{89}B\u{3}\u{1}\u{7}\u{2}ab\u{4}\u{3}\u{4}\0",
    ];
    check(
        &examples,
        accepts,
        &["\u{89}B\u{3}\u{3}\u{2}\u{4}\u{ff}\u{4}\u{4}\u{1}\u{90}\0", "\u{89}B\u{1}\0", "\u{89}C\0"],
    );
}

#[test]
fn numbers_keep_their_bounds() {
    let accepts = |text: &str| {
        let canonical = |part: &str| part.parse::<u8>().is_ok_and(|value| value.to_string() == part);
        text.split(':').all(canonical)
    };
    check(&["12:200", "7", "0:99:101"], accepts, &["255:0:249", "256", "1:300", "01"]);
}

#[test]
fn operators_that_no_example_has_are_found() {
    let accepts = language(r#"sum ::= [0-9]+ ([+\-*/%] [0-9]+)*"#);
    check(&["1+2", "30*4+5", "6"], accepts, &["7%8/9-10", "1^2"]);
}
