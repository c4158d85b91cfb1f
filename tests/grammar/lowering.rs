//! A lowered grammar derives nothing new, and loses only what it says.

use cfglearn::Grammar;
use cfglearn::grammar::export::Format;
use cfglearn::grammar::{Expression, Omission};
use fastrand::Rng;

use crate::{INI, LUA, PYTHON, TOML, XML, bnf, chars};

const EVERYTHING: &str = include_str!("languages/everything.bnf");

/// Each lexer with the terminals of its rules, and the characters of which all short texts are tried.
const LEXERS: [(&str, &str, &str); 9] = [
    ("A ::= [ab]+ S ::= ' ' %skip S %reserved 'ab'", "A 'a' '-' '--'", "ab- "),
    ("A ::= [ab]+ S ::= ' '+ C ::= '--' [^\\n]* %skip S C %soft 'a'", "A 'a' '-'", "ab- "),
    ("A ::= 'a'+ ('.' 'a'+)? B ::= 'a' S ::= ' ' %skip S", "A B '.' '..'", "a. "),
    ("A ::= 'a'+ S ::= [ \\n] %skip S %touch after A before '('", "A '(' ~", "a( \n"),
    ("A ::= 'a'+ S ::= [ \\n] %skip S %nest '(' ')' in inner %newline in main after A", "A '(' ')' NEWLINE", "a()\n"),
    (
        "A ::= 'a' S ::= [ \\n] %skip S %newline after any but EDGE %newline at end %indent in main",
        "A NEWLINE NEWLINE INDENT DEDENT",
        "a \n",
    ),
    (
        "T ::= [a ]+ E ::= '\"' S ::= ' ' %skip S %only T E in text %nest '\"' E in text %exclusive text",
        "'\"' 'a' T E",
        "a\" ",
    ),
    (
        "A ::= [ab] E ::= [ab] %echo E %only A after any but '/' %only E after '/' %nest A E",
        "'/' (A'/'E) (A(s)'/'E) (A(x)'/'E)",
        "ab/",
    ),
    ("R ::= '[' {'='*} '[' ... ']' {} ']' S ::= ' ' %skip S", "R '[' ']' '='", "[]= "),
];

fn random_grammar(rng: &mut Rng, lexer: &str, terminals: &str) -> Grammar<char> {
    let items = Vec::from_iter(terminals.split(' ').chain(["s", "x", "y"]));
    let mut rules = String::new();
    for head in ["s", "x", "y", "s", "x", "y", "s"] {
        let item = |_| format!("{}{}", items[rng.usize(..items.len())], ["", "", "", "?", "*"][rng.usize(..5)]);
        let body = Vec::from_iter((0..3).map(item));
        rules += &format!("{head} ::= {}\n", body[..rng.usize(1..=3)].join(" "));
    }
    bnf(&format!("{rules}unused ::= {terminals}\n%tokens {lexer}"))
}

fn short_texts(letters: &str) -> Vec<Vec<char>> {
    let mut grammar = Grammar::new("text");
    let letter = Expression::choice(letters.chars().map(Expression::terminal));
    grammar.define(grammar.start(), letter.star());
    grammar.words_up_to(5).collect()
}

#[test]
fn random_grammars_gain_no_text_and_lose_none_in_silence() {
    let (mut rng, mut exact) = (Rng::with_seed(1), 0);
    for (lexer, terminals, letters) in LEXERS {
        let (texts, mut derived, mut kept) = (short_texts(letters), 0, 0);
        for _ in 0..16 {
            let grammar = random_grammar(&mut rng, lexer, terminals);
            let lowered = grammar.lowered();
            let (mut original, mut plain) = (grammar.parser(), lowered.grammar.parser());
            for text in texts.iter().cloned().chain(lowered.grammar.sampler(0).take(10)) {
                let (was, is) = (original.accepts(&text), plain.accepts(&text));
                let may_be_lost = was && !lowered.omissions.is_empty();
                assert!(was == is || may_be_lost, "{:?} was {was} in\n{grammar}", String::from_iter(text));
                (derived, kept) = (derived + usize::from(was), kept + usize::from(is));
            }
            exact += usize::from(lowered.omissions.is_empty());
        }
        assert!(kept > 100 && 2 * kept > derived, "{kept} of {derived} texts are kept with {lexer}");
    }
    assert!(exact > 50, "only {exact} grammars were lowered exactly");
}

#[test]
fn languages_keep_their_everyday_texts_and_say_what_they_lack() {
    use Omission::{Echoes, Fences, Indentation};
    for (grammar, text, omission) in [
        (LUA, "local s=[=[]]]=]--[[ ]]\nif x then endif(-1.5)end -- c\r\nreturn-s", Some(Fences)),
        (PYTHON, "if x:  # c\n\n    for a in b:\n        f(1,\n2)\nelse: y\n", Some(Indentation)),
        (TOML, "[[a.b]]\r\nc = [[1],\n[2]] # d\n1 = { e = true }", None),
        (XML, "<a b='&lt;'>c <long/></a >\n", Some(Echoes)),
        (INI, "a =\nb = [c] = d\n[e]", None),
        (EVERYTHING, "a.goto f(\"b{c}\") /* d */\n  <A 1/A\n", Some(Echoes)),
    ] {
        let grammar = bnf(grammar);
        let lowered = grammar.lowered();
        assert!(grammar.accepts(&chars(text)) && lowered.grammar.accepts(&chars(text)), "{text}");
        assert!(omission.is_none_or(|omission| lowered.omissions.contains(&omission)), "{text}");
        assert!(lowered.grammar.rule_count() < 100 * grammar.rule_count(), "{}", lowered.grammar.rule_count());
        let mut parser = grammar.parser();
        // Our reader takes GBNF, which has fewer gaps.
        let gbnf = grammar.export(Format::Gbnf).unwrap();
        for copy in [lowered.grammar, bnf(&gbnf)] {
            for word in copy.sampler(0).take(200) {
                assert!(parser.accepts(&word), "{:?}", String::from_iter(word));
            }
        }
    }
}

#[test]
fn format_1_holds_the_lowered_grammar() {
    for grammar in [bnf(INI), bnf(TOML)] {
        let file = grammar.export(Format::Json1).unwrap();
        assert!(file.starts_with("{\n  \"format\": 1,"));
        assert_eq!(Grammar::from_json(&file).unwrap().rule_count(), grammar.lowered().grammar.rule_count());
    }
}
