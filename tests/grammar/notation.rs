//! Reading and printing BNF.

use cfglearn::Grammar;
use cfglearn::grammar::{BnfErrorKind, Class, Item};

use crate::model::{BOUND, Random, check};
use crate::{bnf, chars, texts};

#[test]
fn what_is_printed_reads_back_to_the_same_language() {
    fn property(Random(grammar): Random) {
        let text = grammar.to_string();
        assert!(bnf(&text).words_up_to(BOUND + 2).eq(grammar.words_up_to(BOUND + 2)), "{grammar:?}\n{text}");
        let again = bnf(&text).to_string();
        assert!(bnf(&again).words_up_to(BOUND + 2).eq(grammar.words_up_to(BOUND + 2)), "{text}\n\n{again}");
        let tokens = grammar.map_terminals(|&symbol| format!("{symbol} '\"\n"));
        let read = Grammar::from_bnf_tokens(&tokens.to_string()).unwrap();
        assert!(read.words_up_to(BOUND).eq(tokens.words_up_to(BOUND)), "{tokens}");
    }
    check(1500, property as fn(Random));
}

#[test]
fn any_character_survives_printing() {
    fn property(name: String, text: String, ranges: Vec<(char, char)>) {
        let class = Class::new(ranges.iter().take(3).map(|&(first, last)| first..=last));
        assert_eq!(class.len() + class.complement().len(), ('\0'..=char::MAX).count());
        let mut body = Vec::from_iter(text.chars().map(Item::Terminal));
        body.extend([class.complement(), class].into_iter().filter(|class| class.len() > 1).map(Item::Class));
        let mut grammar = Grammar::new(name);
        grammar.add_rule(grammar.start(), body.clone());
        assert_eq!(bnf(&grammar.to_string()).bodies(grammar.start()), [body]);
    }
    check(500, property as fn(String, String, Vec<(char, char)>));
}

#[test]
fn operators_are_recovered_from_plain_rules() {
    for (plain, printed) in [
        ("x ::= '' | x 'a'", r#"x ::= "a"*"#),
        ("x ::= 'ab' | 'ab' x", r#"x ::= "ab"+"#),
        ("x ::= 'a' | x 'b'", r#"x ::= "a" "b"*"#),
        ("x ::= 'a' | 'b' x", r#"x ::= "b"* "a""#),
        ("x ::= '' | 'a'", r#"x ::= "a"?"#),
        ("x ::= '' | x x | '(' x ')'", r#"x ::= ("(" x ")")*"#),
        ("x ::= [0-9] rest  rest ::= '' | ',' x", r#"x ::= [0-9] ("," [0-9])*"#),
        ("x ::= '[]' | '[' x ']'", r#"x ::= "[" x? "]""#),
        ("x ::= [0-9] | '-' [0-9] | [0-9] '%' | '-' [0-9] '%'", r#"x ::= "-"? [0-9] "%"?"#),
        ("x ::= x '<' x | x '<=' x | x '>' x | 'in' | 'int'", r#"x ::= x ("<" | "<=" | ">") x | "in" | "int""#),
        ("x ::= 'a' | 'b' | 'c' | '-' | 'yes'", r#"x ::= [\-a-c] | "yes""#),
        (r#"x ::= '"' [\0-!#-\[\]-\u{10ffff}]"#, r#"x ::= '"' [^"\\]"#),
        ("x ::= '{' xs '}'  xs ::= '' | xs x", r#"x ::= "{" x* "}""#),
        ("x ::= x", "x ::= x"),
        ("x ::= []", "x ::= []"),
    ] {
        assert_eq!(bnf(plain).to_string(), printed);
    }
}

#[test]
fn a_grammar_that_a_person_wrote_prints_as_it_was_written() {
    let text = include_str!("json.bnf");
    assert_eq!(bnf(text).to_string(), text.trim_end());
}

#[test]
fn clashing_names_are_told_apart() {
    let mut grammar = Grammar::new("a");
    for name in ["a", "a_2", "", "x > y"] {
        let id = grammar.add_nonterminal(name);
        grammar.add_rule(id, [Item::Terminal(7_u8)]);
    }
    let names = Vec::from_iter(grammar.to_string().lines().map(|line| line[..8].trim().to_owned()));
    assert_eq!(names, ["a", "a_3", "a_2", "rule", r"<x \> y>"]);
}

#[test]
fn a_long_chain_of_helpers_prints_and_reads_back() {
    let chain = String::from_iter((0..20_000).map(|level| format!("n_{level} ::= '' | 'a' n_{}\n", level + 1)));
    assert!(bnf(&bnf(&(chain + "n_20000 ::= 'b'")).to_string()).accepts(&chars(&("a".repeat(20_000) + "b"))));
}

#[test]
fn the_common_dialects_are_read() {
    for text in [
        "s ::= \"a\" s \"b\" | \"\"",
        "<a name> ::= 'a' < a name > 'b' | ε",
        "s -> 'a' s 'b' |",
        "s→'a's'b'\ns→ϵ",
        "my-rule->'\\x61' my-rule '\\u0062'|''",
        "s = ('a' s [b])? ;",
        "s\n  : 'a' s 'b' // nested\n  | # nothing\n  ;",
        "\u{feff}\r\n# pairs\r\n\r\ns :=\r\n  | 'ab'\r\n  | 'a' s\r\n    'b'\r\n\r\ns := ''\r\n",
        "# pairs\rs ::= | 'a' s 'b'\r",
    ] {
        assert_eq!(texts(bnf(text).words_up_to(4)), ["", "ab", "aabb"], "{text}");
    }
    assert_eq!(texts(bnf("s ::=\n | 'a'\n | [+-]").words()), ["+", "-", "a"]);
}

#[test]
fn mistakes_are_reported_with_their_place() {
    use BnfErrorKind::{BackwardRange, BadEscape, ExpectedRule, MissingName, TooDeep, Unclosed, Undefined};
    for (text, line, column, kind) in [
        ("", 1, 1, ExpectedRule),
        ("# nothing\n'a'", 2, 1, ExpectedRule),
        ("s ::= 'a'; 'b'", 1, 12, ExpectedRule),
        ("\u{feff}s ::= 'é'\r\n\r\n  | 'é' t", 3, 9, Undefined("t".to_owned())),
        ("s ::= 'a\nt ::= 'b'", 1, 7, Unclosed('\'')),
        ("s ::= [a-", 1, 7, Unclosed(']')),
        ("s ::= ('a'\nt ::= 'b'", 1, 7, Unclosed(')')),
        ("s ::= 'a')", 1, 10, BnfErrorKind::UnexpectedCharacter(')')),
        ("s ::= * 'a'", 1, 7, BnfErrorKind::UnexpectedCharacter('*')),
        ("s ::= {'a'}", 1, 7, BnfErrorKind::UnexpectedCharacter('{')),
        ("s ::= 'a' = 'b'", 1, 11, MissingName),
        (r"s ::= [\d]", 1, 8, BadEscape),
        (r"s ::= '\u{d800}'", 1, 8, BadEscape),
        ("s ::= [az-a]", 1, 9, BackwardRange('z', 'a')),
        (&format!("s ::= {}", "(".repeat(100_000)), 1, 107, TooDeep),
    ] {
        let error = Grammar::from_bnf(text).unwrap_err();
        assert_eq!((error.line, error.column, error.kind), (line, column, kind), "{text}");
    }
    assert_eq!(Grammar::from_bnf_tokens("s ::= [^a]").unwrap_err().kind, BnfErrorKind::ClassTooLarge);
}

#[test]
fn a_parse_error_says_where_and_what() {
    let mut parser = bnf("s ::= ([a-z] '=' [0-9]+ '\\n')*").parser();
    let mut message = |text| parser.parse(&chars(text)).unwrap_err().to_string();
    assert_eq!(message("a=1\nb=2x"), r#"line 2, column 4: expected "\n" or [0-9], found "x""#);
    assert_eq!(message("a"), r#"line 1, column 2: expected "=", found the end of the input"#);
    assert_eq!(message("1"), r#"line 1, column 1: expected [a-z] or the end of the input, found "1""#);
}

#[test]
fn a_row_of_single_words_shares_its_line_among_longer_alternatives() {
    let text = r#"step ::= north | south | east | west | rest
       | "repeat until the walker has left the map:" step+
       | "if there is a wall ahead:" step"#;
    let rules = ["north", "south", "east", "west", "rest"].map(|name| format!("\n{name} ::= '{name}'")).concat();
    let printed = Grammar::from_bnf(&(text.to_owned() + &rules)).unwrap().to_string();
    let lines = |text: &str| Vec::from_iter(text.lines().take(3).map(|line| line.replace(' ', "")));
    assert_eq!(lines(&printed), lines(text));
}
