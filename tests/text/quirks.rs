//! Parsers that check more than a grammar can say, or have exceptions to their spacing.

use std::collections::HashSet;

use cfglearn::text::learn_text;

use crate::{assert_derives, check, language, precision};

/// Cuts at white space and around marks.
fn words(text: &str) -> Vec<&str> {
    let mut words = Vec::new();
    for mut run in text.split_ascii_whitespace() {
        while let Some(first) = run.chars().next() {
            let length = run.find(|next: char| !next.is_ascii_alphanumeric()).unwrap_or(run.len());
            let (word, rest) = run.split_at(length.max(first.len_utf8()));
            words.push(word);
            run = rest;
        }
    }
    words
}

/// Parses the words, with a keyword as its capital initial, a name as `n` and a number as `0`.
fn parser(bnf: &str, keywords: &'static [&str]) -> impl FnMut(&[&str]) -> bool + use<> {
    let mut accepts = language(bnf);
    move |words| {
        let token = |word: &&str| match word {
            _ if keywords.contains(word) => word[..1].to_uppercase(),
            _ if word.bytes().all(|byte| byte.is_ascii_digit()) => "0".to_owned(),
            _ if word.starts_with(|first: char| first.is_ascii_alphabetic()) => "n".to_owned(),
            _ if word.len() == 1 => (*word).to_owned(),
            _ => "?".to_owned(),
        };
        accepts(&words.iter().map(token).collect::<String>())
    }
}

/// The words that follow `before`.
fn after<'t>(before: &str, words: &[&'t str]) -> Vec<&'t str> {
    words.windows(2).filter(|pair| pair[0] == before).map(|pair| pair[1]).collect()
}

fn differ(words: &[&str]) -> bool {
    words.iter().collect::<HashSet<_>>().len() == words.len()
}

#[test]
fn a_name_that_is_declared_twice_is_no_matter_of_structure() {
    let mut parses = parser(r#"block ::= ("Ln=" ("n" | "0") ";" | "Pn;" | "{" block "}")*"#, &["let", "print"]);
    let mut accepts = |text: &str| parses(&words(text)) && differ(&after("let", &words(text)));
    // No example declares two names, so none shows that they have to differ.
    let examples = ["let a = 1;", "print b; let cd = e;", "{ let x = 20; print x; } print y;", "print z; print z; {}"];
    let report = learn_text(examples, &mut accepts).unwrap();
    assert_derives(&report.grammar, &["let a = 1; let b = a; { let c = 3; let d = 4; } let e = 5;"]);
    assert!(precision(&report.grammar, accepts) > 0.9);
}

#[test]
fn names_that_have_to_agree_stay_as_they_are() {
    let mut parses = parser(r#"block ::= ("n=" ("n" | "0") ";" | "Gn;" | "Ln;")*"#, &["goto", "label"]);
    let accepts = |text: &str| {
        let (targets, labels) = (after("goto", &words(text)), after("label", &words(text)));
        parses(&words(text)) && differ(&labels) && targets.iter().all(|target| labels.contains(target))
    };
    let examples = ["a = b;", "x = 1; y = x;", "p = q; q = 2; r = p;", "size = n;", "goto out; a = 1; label out;"];
    let grammar = learn_text(examples, accepts).unwrap().grammar;
    assert_derives(&grammar, &["k = 7; m = k; z = z;", "goto out; count = total; label out;"]);
    assert!(!grammar.accepts(&crate::chars("goto here; a = 1; label there;")));
}

#[test]
fn numbers_that_have_to_differ_are_no_keywords() {
    let mut parses = parser(r#"record ::= "{" ("n=0;")+ "}""#, &[]);
    let accepts = |text: &str| parses(&words(text)) && differ(&after("=", &words(text)));
    let examples = ["{ a = 1; b = 2; }", "{ id = 1; name = 2; mail = 3; }"];
    let grammar = learn_text(examples, accepts).unwrap().grammar;
    assert_derives(&grammar, &["{ x = 40; y = 500; z = 6; w = 1; }"]);
}

#[test]
fn a_list_is_no_operand() {
    let mut parses = parser(
        r#"statement ::= "P" sum ("," sum)* | "I" sum "T" statement
           sum ::= term (("+" | "-") term)*
           term ::= "n" | "0" | "(" sum ")""#,
        &["print", "if", "then"],
    );
    let examples = ["print a, 1 + b", "print 2 - c, d, e", "if (x + 1) - y then if z then print (3), f + g + h"];
    let others = ["if a + b, c then print d", "print (a, b)", "if a - (b + 7) then print 1, 2, 3 + 4, 5"];
    check(&examples, |text| parses(&words(text)), &others);
}

#[test]
fn a_version_is_no_pair_of_numbers() {
    let accepts = language(
        r#"line ::= " "* [a-z]+ " "* (">" | "=") " "* number ("." number)* " "*
           number ::= [0-9]+"#,
    );
    check(&["serde = 1.0.190", "rand > 0.8.5", "url = 2.4.1"], accepts, &["a = 10.20.30.40", "a = 1.2 .3", "a = 1..2"]);
}

#[test]
fn comments_may_need_a_blank_before_them() {
    let mut parses = parser(r#"list ::= "(" ("n" | list)* ")""#, &[]);
    let accepts = |text: &str| {
        let code: Vec<_> = text.split('\n').map(|line| line.split_once('#').map_or(line, |(code, _)| code)).collect();
        let touches = |(code, line): (&&str, &str)| code.len() < line.len() && code.ends_with(char::is_alphanumeric);
        !code.iter().zip(text.split('\n')).any(touches) && parses(&words(&code.join("\n")))
    };
    check(&["(a b)", "(one # first\n (two three) ())\n"], accepts, &["(a # b\n)", "(a# b\n)"]);
}

#[test]
fn line_breaks_are_free_although_one_place_refuses_them() {
    let mut parses = parser(
        r#"block ::= ("n=" sum ";" | "R" sum ";" | "I(" sum "){" block "}")*
           sum ::= ("n" | "0") ("+" ("n" | "0"))*"#,
        &["return", "if"],
    );
    let is_cut = |rest: &str| rest[..rest.len() - rest.trim_start().len()].contains(['\n', '\r']);
    let accepts = |text: &str| parses(&words(text)) && !text.split("return").skip(1).any(is_cut);
    let examples = ["a = 1;\nb = 2;\n", "if (x + 1) {\n  y = x + z;\n  return y + 2;\n}\nreturn 0;\n"];
    let grammar = learn_text(examples, accepts).unwrap().grammar;
    assert_derives(&grammar, &["if\n(\na\n)\n{\nb\n=\n1\n+\nc\n;\n}", "a = 1; return a;"]);
}
