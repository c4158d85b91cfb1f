//! What can be checked without the consumers.

use std::collections::BTreeMap;

use cfglearn::Grammar;
use cfglearn::grammar::Item;
use cfglearn::grammar::export::{ExportError, Format};

use crate::grammars;

fn bnf(text: &str) -> Grammar<char> {
    Grammar::from_bnf(text).unwrap()
}

#[test]
fn each_format_writes_a_small_grammar_as_a_person_would() {
    let grammar = bnf(r#"list ::= "[" items "]"
                         items ::= "" | items [0-1] list"#);
    let expected = [
        (Format::Gbnf, "root ::= list\nlist ::= \"[\" items \"]\"\nitems ::= \"\" | [0-1] list items\n"),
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
    for &format in Format::ALL.iter().filter(|format| !matches!(format, Format::Bnf | Format::Json1)) {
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
        serde_json::from_str(&grammar.export(Format::FuzzingBook).unwrap()).unwrap();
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
    for &format in Format::ALL {
        for grammar in [&chain, &wide] {
            assert!(grammar.export(format).unwrap().len() < 500 * SIZE, "{format}");
        }
    }
}
