//! What can be checked without the consumers.

use std::collections::BTreeMap;

use cfglearn::Grammar;
use cfglearn::grammar::export::{ExportError, Format, Options};
use cfglearn::grammar::{Item, Omission};

use crate::grammars::{self, options};

fn bnf(text: &str) -> Grammar<char> {
    Grammar::from_bnf(text).unwrap()
}

#[test]
fn each_format_writes_a_small_grammar_as_a_person_would() {
    let grammar = bnf(r#"list ::= "[" items "]"
                         items ::= "" | items [0-1] list"#);
    let expected = [
        (Format::Gbnf, "root ::= list\nlist ::= \"[\" ([0-1] list)* \"]\"\n"),
        (Format::Lark, "start: list\nlist: \"[\" items \"]\"\nitems:  | items /[0-1]/ list\n"),
        (
            Format::Fandango,
            "<start> ::= <list>\n<list> ::= \"[\" <items> \"]\"\n<items> ::= \"\" | <items> <chars> <list>\n\
             <chars> ::= r\"[0-1]\"\n",
        ),
        (
            Format::FuzzingBook,
            "{\n\"<start>\": [\"<list>\"],\n\"<list>\": [\"[<items>]\"],\n\
             \"<items>\": [\"\", \"<items><chars><list>\"],\n\"<chars>\": [\"0\", \"1\"]\n}\n",
        ),
        (
            Format::GrammarMutator,
            "{\n\"<start>\": [[\"<list>\"]],\n\"<list>\": [[\"[\",\"<items>\",\"]\"]],\n\
             \"<items>\": [[], [\"<chars>\",\"<list>\",\"<items>\"]],\n\"<chars>\": [[\"0\"], [\"1\"]]\n}\n",
        ),
    ];
    for (format, text) in expected {
        assert_eq!(grammar.export(format).unwrap(), text);
    }
}

#[test]
fn names_of_formats_are_read_back() {
    for &format in Format::ALL {
        assert_eq!(format.to_string().parse(), Ok(format));
    }
    let message = "yacc".parse::<Format>().unwrap_err().to_string();
    assert!(message.contains("\"yacc\"") && message.contains("bnf, lark, antlr"), "{message}");
}

#[test]
fn an_empty_language_is_an_error() {
    for &format in Format::ALL {
        assert_eq!(bnf(r#"never ::= never "x""#).export(format), Err(ExportError::EmptyLanguage));
    }
}

#[test]
fn bnf_is_read_back_with_the_same_language() {
    for (grammar, length) in [(grammars::awkward(), 20), (grammars::badly_named(), 2), (grammars::tangled(), 4)] {
        let words =
            |grammar: &Grammar<char>| grammar.words().take_while(|word| word.len() <= length).collect::<Vec<_>>();
        assert_eq!(words(&bnf(&grammar.export(Format::Bnf).unwrap())), words(&grammar));
    }
}

#[test]
fn other_tools_get_printable_ascii() {
    for &format in Format::ALL
        .iter()
        .filter(|format| !format.needs_lexer() && !matches!(format, Format::Bnf | Format::Json1 | Format::Gbnf))
    {
        for grammar in [grammars::awkward(), grammars::badly_named()] {
            let text = grammar.export(format).unwrap();
            assert!(text.chars().all(|character| matches!(character, '\n' | ' '..='~')), "{format}: {text}");
        }
    }
}

#[test]
fn large_classes_share_their_characters_and_keep_choices_small() {
    let grammar = bnf(r#"pair ::= [\u{0}-\u{FFFF}] [\u{20}-\u{FFFD}]"#);
    let rules: BTreeMap<String, Vec<String>> =
        serde_json::from_str(&grammar.export_with(Format::FuzzingBook, options(true, false)).unwrap().text).unwrap();
    assert!(rules.values().all(|bodies| bodies.len() <= 256));
    let characters = ('\0'..='\u{FFFF}').count();
    assert!((characters..characters + 1_000).contains(&rules.values().map(Vec::len).sum()));
}

/// Nonterminals that all begin with each other, behind optional space, and all nest in each other.
fn knot(nonterminals: usize, bodies: usize) -> Grammar<char> {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut rules = String::new();
    for head in 0..nonterminals {
        rules += &format!("n{head} ::= \"<{head}\" n{} \">\" | \"x\"", (head + 1) % nonterminals);
        for body in 2..bodies {
            let [leader, other] = [(); 2].map(|()| rng.usize(..nonterminals));
            rules += &format!(" | space n{leader} space \"op{body}\" space n{other} space");
        }
        rules.push('\n');
    }
    bnf(&(rules + r#"space ::= "" | space " ""#))
}

#[test]
fn a_thousand_mutually_left_recursive_rules_stay_manageable() {
    let grammar = knot(25, 40);
    let exported = bnf(&grammar.export(Format::Gbnf).unwrap());
    println!("{} rules become {}", grammar.rule_count(), exported.rule_count());
    assert!(exported.rule_count() < 20 * grammar.rule_count(), "{}", exported.rule_count());
    for (from, to) in [(&grammar, &exported), (&exported, &grammar)] {
        let (mut sampler, mut parser) = (from.sampler(1), to.parser());
        assert!((10..30).filter_map(|length| sampler.sample_of_length(length)).all(|word| parser.accepts(&word)));
    }
}

#[test]
fn a_hopeless_knot_is_refused() {
    assert!(matches!(knot(2_000, 5).export(Format::Gbnf), Err(ExportError::TooLarge { .. })));
}

#[test]
fn long_chains_and_long_nullable_bodies_stay_linear() {
    const SIZE: usize = 5_000;
    let mut chain = Grammar::new("n");
    let mut last = chain.start();
    for _ in 0..SIZE {
        let next = chain.add_nonterminal("n");
        chain.add_rule(last, [Item::Nonterminal(next)]);
        chain.add_rule(last, []);
        last = next;
    }
    chain.add_rule(last, [Item::Nonterminal(chain.start()), Item::Terminal('a')]);
    let wide = bnf(&format!("a ::= \"x\" | {0} a {0}\nb ::= \"\" | \"b\"", "b ".repeat(SIZE)));
    for &format in Format::ALL.iter().filter(|format| !format.needs_lexer()) {
        for grammar in [&chain, &wide] {
            assert!(grammar.export(format).unwrap().len() < 500 * SIZE, "{format}");
        }
    }
}

#[test]
fn tools_with_a_lexer_get_tokens_and_repetitions() {
    let grammar = bnf("list ::= '(' (NAME | 'nil' | list)* ')' %tokens NAME ::= [a-z]+ SPACE ::= ' ' %skip SPACE");
    let lark = "start: list\nlist: \"(\" (NAME | NIL | list)* \")\"\n\nSPACE: / /\n%ignore SPACE\n\
                NIL: /(?!nil[a-z])nil/\nNAME: /(?!nil(?![a-z]))[a-z]+/\n";
    assert_eq!(grammar.export(Format::Lark).unwrap(), lark);
    let antlr = grammar.export(Format::Antlr).unwrap();
    assert!(antlr.contains("list_ : LPAREN_ (NAME_ | NIL_ | list_)* RPAREN_ ;\n\nSPACE_ : ' ' -> skip ;"), "{antlr}");
}

#[test]
fn every_format_takes_the_languages_or_says_why_not() {
    for (name, grammar) in grammars::lexed() {
        for &format in Format::ALL {
            match grammar.export(format) {
                Err(ExportError::Unsupported(reason)) if format == Format::TreeSitter => {
                    assert!(reason.contains("indentation"));
                }
                text => assert!(text.unwrap().len() < 2_000_000, "{name} as {format}"),
            }
        }
    }
}

#[test]
fn gbnf_has_bounded_gaps_and_what_all_its_readers_take() {
    let grammar = bnf("s ::= 'a' ';' %tokens SPACE ::= [ \\n] %skip SPACE");
    let accepts = |exact, text: &str| {
        let gbnf = grammar.export_with(Format::Gbnf, options(exact, false)).unwrap().text;
        bnf(&gbnf).accepts(&Vec::from_iter(text.chars()))
    };
    assert!(accepts(false, "a\n\n    ; ") && !accepts(false, "a;  ") && accepts(true, "a;  "));
    let gbnf = bnf(r#"s ::= true "\0a"  true ::= '"' ([^"\[] | "\u{100}!")* '"'"#).export(Format::Gbnf).unwrap();
    let string = r#""\"" [^\x22\x5B]* ("Ā!" [^\x22\x5B]*)* "\"""#;
    assert!(gbnf.contains(r#" "\x00\x61""#) && gbnf.contains(string), "{gbnf}");
    assert!(!gbnf.contains("true ::="), "{gbnf}");
}

#[test]
fn fuzzers_get_small_files_and_keep_bytes() {
    for format in [Format::Nautilus, Format::FuzzingBook] {
        let export = grammars::unicode().export_with(format, Options::default()).unwrap();
        assert!(export.text.len() < 10_000 && export.omissions == [Omission::Characters]);
    }
    let mut bytes = Options::default();
    bytes.bytes = true;
    let fandango = bnf(r#"s ::= "\x89P" [^a]"#).export_with(Format::Fandango, bytes).unwrap().text;
    assert_eq!(fandango, "<start> ::= b\"\\x89P\" <chars>\n<chars> ::= rb\"[\\x00-`b-\\xFF]\"\n");
    let choice = bnf("a ::= 'on' | 'off'").export(Format::FuzzingBook).unwrap();
    assert!(choice.starts_with("{\n\"<start>\": [\"<a_text>\"],"), "{choice}");
}

#[test]
fn a_long_literal_gives_no_long_method() {
    let antlr = bnf(&format!("s ::= '{}'", "a".repeat(5_000))).export(Format::Antlr).unwrap();
    assert!(antlr.lines().all(|line| line.len() < 1_000));
}
