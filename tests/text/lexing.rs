//! Formats whose tokens are easy to get wrong.

use cfglearn::text::learn_text;

use crate::{assert_derives, check, files, is_json, language};

#[test]
fn a_doubled_bracket_is_one_token_only_where_it_has_to_be() {
    let accepts = language(
        r#"file ::= (ws (pair | "[" ws name ws "]" | "[[" ws name ws "]]")? ws "\n")*
           pair ::= name ws "=" ws value
           value ::= [0-9]+ | "[" ws (value ws ("," ws value ws)*)? "]"
           name ::= [a-z]+
           ws ::= " "*"#,
    );
    let examples =
        ["a = 1\n", "[server]\nports = [80, 443]\n", "[[item]]\nid = 7\n[[item]]\nid = []\n", "m = [1, [2], 3]\n"];
    check(&examples, accepts, &["a = [[1],[2]]\n", "a = [ [ 1 ] ]\n[[b]]\n", "[ [b]]\n", "[[b] ]\n"]);
}

#[test]
fn a_space_may_be_needed_optional_or_forbidden() {
    let accepts = language(
        r#"list ::= path (" "* "," " "* path)*
           path ::= step ((" "+ | " "* ">" " "*) step)*
           step ::= name (("." | ":") name)* | ("." name)+
           name ::= [a-z]+"#,
    );
    let examples = ["a", "ul li", "p.note > em", "div .wide, a:hover", "nav > ul li.on a, .x.y", "b,i", "td>p"];
    check(&examples, accepts, &["a  b>c ,d:e.f", "a. b", "a :b", "a .b", "a: b"]);
}

#[test]
fn a_space_is_needed_between_tokens_that_no_example_has_side_by_side() {
    let accepts = language(
        r#"ranges ::= range (" "* "||" " "* range)*
           range ::= version " "+ "-" " "+ version | bound (" "+ bound)*
           bound ::= ((">=" | "<=" | [<>^~]) " "*)? version
           version ::= [0-9]+ ("." [0-9]+ ("." [0-9]+)?)?"#,
    );
    let examples = ["1.2.3", ">=1.0 <2", "^3.4 || ~5.6.7", "1.0 - 2.0", "> 4||<= 0.9.10 7"];
    check(&examples, accepts, &["1 - 2||>=3  <4.5", "1 ^2", "1^2", "1.2.3>=4", "1-2"]);
}

#[test]
fn bytes_fall_into_ranges() {
    let accepts = language(
        r#"file ::= "\u{89}\u{fe}" ("\u{1}" [\u{80}-\u{ff}] | "\u{2}" [\u{0}-\u{ff}] [\u{0}-\u{ff}])* "\u{ff}""#,
    );
    let examples =
        ["\u{89}\u{fe}\u{ff}", "\u{89}\u{fe}\u{1}\u{90}\u{ff}", "\u{89}\u{fe}\u{2}a\0\u{1}\u{c3}\u{2}\u{e0}7\u{ff}"];
    let others =
        ["\u{89}\u{fe}\u{2}++\u{1}\u{ff}\u{1}\u{80}\u{ff}", "\u{89}\u{fe}\u{1}+\u{ff}", "\u{89}\u{fe}\u{2}a\u{ff}"];
    check(&examples, accepts, &others);
}

#[test]
fn records_of_capitals_and_hexadecimal_digits() {
    let accepts = language(
        r#"record ::= "N" byte | "P" byte byte | "L" record* "Z"
           byte ::= [0-9a-f] [0-9a-f]"#,
    );
    let examples = ["N0a", "P12ff", "LZ", "LN7cZ", "LP00e1LN3bZN99Z", "LLZLN45ZZ"];
    let report = check(&examples, accepts, &["LLLPabcdZZN00Z", "N1", "P123", "N0g"]);
    assert!(report.queries.total < 1_500, "{:?}", report.queries);
}

#[test]
fn a_byte_order_mark_and_carriage_returns_change_no_rule() {
    let learn = |examples: Vec<String>| {
        let report = learn_text(examples, |text| is_json(text.strip_prefix('\u{feff}').unwrap_or(text))).unwrap();
        (report.grammar.rule_count(), report.queries.total)
    };
    let plain = files("json/examples");
    let marked = learn(plain.iter().map(|text| format!("\u{feff}{}", text.replace('\n', "\r\n"))).collect());
    let plain = learn(plain);
    assert!(marked.0 == plain.0 && 4 * marked.1 <= 5 * plain.1, "{marked:?} against {plain:?}");
}

#[test]
fn one_deeply_nested_example_is_learned() {
    let example = format!("{}1{}", r#"{"a":["#.repeat(100), "]}".repeat(100));
    let accepts = language(r#"value ::= [0-9] | "[" value? "]" | "{" (["] [a-z]* ["] ":" value)? "}""#);
    let report = learn_text([example], accepts).unwrap();
    assert!(report.caveats.literal_examples.is_empty());
    assert_derives(&report.grammar, &[r#"{"b":[{"c":[2]}]}"#]);
}

#[test]
fn braces_may_hold_a_comment() {
    let accepts = language(
        r#"block ::= (NAME ":=" NAME ";" | "begin" block "end")*
           %tokens
           NAME ::= [a-z]+
           SPACE ::= [ \n]+
           NOTE ::= "{" [^}]* "}"
           %skip SPACE NOTE"#,
    );
    let examples = ["a := b; {it's set}", "{ The body. }\nbegin c := d; begin end end", "x := y; z := x;"];
    check(&examples, accepts, &["a {?} := {begin (} b;", "{a := b;", "begin {end}"]);
}
