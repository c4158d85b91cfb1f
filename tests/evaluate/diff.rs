//! Comparing two parsers.

use cfglearn::evaluate::{Diff, Disagreements};
use cfglearn::oracle::Budget;
use cfglearn::{Answer, Grammar, Limit, MembershipOracle, Result};

use crate::{bnf, word};

const NUMBER: &str = r#""-"? ("0" | [1-9] [0-9]*) ("." [0-9]+)?"#;

fn lists(number: &str, more_rules: &str) -> Grammar<char> {
    bnf(&format!(
        r#"value ::= NUMBER | "null" | "[" (value ("," value)*)? "]" {more_rules}
        %tokens
        NUMBER ::= {number}"#
    ))
}

fn texts(found: &Disagreements<char>) -> Vec<String> {
    found.cases.iter().map(|case| String::from_iter(&case.word)).collect()
}

/// Accepts what the grammar does, and gives what the function makes of it.
struct Converter(Grammar<char>, fn(String) -> String);

impl MembershipOracle<char> for Converter {
    fn ask(&mut self, word: &[char]) -> Result<Answer> {
        self.0.ask(word)
    }

    fn explain(&mut self, word: &[char]) -> Option<String> {
        Some(self.1(String::from_iter(word)))
    }
}

#[test]
fn each_leniency_is_found_and_none_is_lost_to_a_smaller_one() {
    let strict = lists(NUMBER, "");
    // It also takes the empty input, to which any other case could shrink.
    let lenient = bnf(r#"text ::= value?
        value ::= NUMBER | "null" | "[" (value ("," value)*)? "]"
        %tokens
        NUMBER ::= [+-]? ([0-9]+ ("." [0-9]+)? | "." [0-9]+)"#);
    let accepts = |grammar: &Grammar<char>| {
        let mut parser = grammar.parser();
        move |word: &[char]| parser.accepts(word)
    };
    let found = Diff::new(&strict).run(&mut accepts(&strict), &mut accepts(&lenient)).unwrap();
    let texts = texts(&found);
    assert!(["", ".0", "00", "+0"].iter().all(|case| texts.contains(&case.to_string())), "{texts:?}");
    assert!(texts.len() <= 5 && found.disagreeing > 20, "{texts:?}");
    for case in &found.cases {
        assert_eq!((case.verdicts.each_ref().map(|it| it.answer), case.is_derived), ([Answer::No, Answer::Yes], false));
    }
}

#[test]
fn both_directions_and_crashes_are_cases() {
    let grammar = lists(NUMBER, "");
    let mut other = lists(&NUMBER.replace(r#""-"?"#, ""), r#"| "[" (value ",")+ "]""#).parser();
    let mut crashes_on_null = |word: &[char]| match other.accepts(word) {
        true if word.windows(3).any(|part| part == [',', 'n', 'u']) => Answer::Unknown,
        accepts => accepts.into(),
    };
    let found = Diff::new(&grammar).inputs(1_000).run(&mut grammar.parser(), &mut crashes_on_null).unwrap();
    for (text, answer) in [("-0", Answer::No), ("[0,]", Answer::Yes), ("[0,null]", Answer::Unknown)] {
        let case = found.cases.iter().find(|case| case.word == word(text));
        assert_eq!(case.map(|case| case.verdicts[1].answer), Some(answer), "{:?}", texts(&found));
    }
}

#[test]
fn outputs_count_only_if_asked_for() {
    let grammar = lists(NUMBER, "");
    let diff = Diff::new(&grammar).inputs(300);
    let run = |diff: &Diff<char>| {
        let loses_signs = |text: String| text.replace('-', "");
        diff.run(&mut Converter(grammar.clone(), |text| text), &mut Converter(grammar.clone(), loses_signs)).unwrap()
    };
    let agreed = run(&diff);
    assert_eq!((agreed.cases.len(), agreed.inputs, agreed.disagreeing), (0, 300, 0));
    let found = run(&diff.clone().compare_outputs());
    assert_eq!(texts(&found), ["-0"]);
    assert_eq!(found.cases[0].verdicts.clone().map(|it| it.message.unwrap()), ["-0", "0"]);
    assert_eq!(found, run(&diff.compare_outputs()));
}

#[test]
fn a_limit_leaves_the_cases_so_far_and_a_small_language_ends() {
    let grammar = lists(NUMBER, "");
    let mut other = Budget::new(lists("[0-9]+", "").parser(), 200);
    let found = Diff::new(&grammar).run(&mut grammar.parser(), &mut other).unwrap();
    assert!(found.stop == Some(Limit::Queries(200)) && !found.cases.is_empty());

    let bit = Grammar::from_bnf_tokens("bit ::= 'on' | 'off'").unwrap();
    let found = Diff::new(&bit).run(&mut bit.parser(), &mut bit.parser()).unwrap();
    assert!(found.inputs < 100 && found.stop.is_none());
}

#[test]
fn a_fault_that_takes_three_statements_and_two_names_is_found() {
    let grammar = bnf(include_str!("../grammar/languages/toml.bnf"));
    // Both refuse a table that a dotted key has defined, but one forgets that key at a header below the table.
    let parser = |forgets: bool| {
        let mut parser = grammar.parser();
        move |word: &[char]| {
            let (text, mut defined) = (String::from_iter(word), Vec::new());
            let redefines = text.lines().any(|line| {
                let Some(header) = line.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) else {
                    defined.extend(line.split_once('=').and_then(|(key, _)| key.split_once('.')));
                    return false;
                };
                let below = header.split_once('.').filter(|_| forgets);
                defined.retain(|(table, key)| !below.is_some_and(|(outer, inner)| outer == *table && inner != *key));
                defined.iter().any(|(table, _)| *table == header)
            });
            !redefines && parser.accepts(word)
        }
    };
    let found = Diff::new(&grammar).run(&mut parser(false), &mut parser(true)).unwrap();
    let is_the_fault = |text: &String| ["\n[a.a]\n[a]", "\n[a.b]\n[a]"].iter().any(|end| text.ends_with(end));
    assert!(texts(&found).iter().any(|text| text.lines().count() == 3 && is_the_fault(text)), "{:?}", texts(&found));
}
