//! What helps the learner beyond the examples: words to try, the oracle's messages, and a grammar to start from.

use std::collections::BTreeSet;

use cfglearn::text::{TextLearner, words_in};
use cfglearn::{Answer, Grammar, Learner, Limits, MembershipOracle, Report, Runner};

use crate::{assert_derives, chars, files, is_json, language, precision};

const LUA: &str = include_str!("../grammar/languages/lua.bnf");

const SCRIPT: &str = r#"
    block     ::= statement*
    statement ::= NAME "=" sum ";" | "if" sum "then" block ("elif" sum "then" block)* ("else" block)? "end"
                | "while" sum "do" block "done" | "stop" ";"
    sum       ::= atom (("+" | "**" | "mod") atom)*
    atom      ::= NAME | NUMBER | "(" sum ")"
    %tokens
    NAME   ::= [a-z]+
    NUMBER ::= [0-9]+
    SPACE  ::= [ \n]+
    %skip SPACE"#;

const SCRIPTS: [&str; 5] = [
    "",
    "size = 12;",
    "a = (b + 3) + count;\nb = a;",
    "if ready then x = 1; end",
    "if a + 1 then if b then c = 2; d = 40; end else e = (f); end g = 5;",
];

fn run(learner: &mut TextLearner, examples: &[impl AsRef<str>], mut accepts: impl FnMut(&str) -> bool) -> Report<char> {
    let mut oracle = |word: &[char]| accepts(&String::from_iter(word));
    Runner::new().run(learner, &mut oracle, examples.iter().map(|text| chars(text.as_ref()))).unwrap()
}

fn names(grammar: &Grammar<char>) -> BTreeSet<&str> {
    grammar.nonterminals().filter(|&id| !grammar.is_helper(id)).map(|id| grammar.name(id)).collect()
}

#[test]
fn words_get_the_places_that_the_oracle_allows_even_where_no_example_has_one() {
    let mut learner = TextLearner::new().words(["banana", "elif", "mod", "stop", "**", "%"]);
    let grammar = run(&mut learner, &SCRIPTS, language(SCRIPT)).grammar;
    assert_derives(&grammar, &["if a then elif b + 1 then c = 2; elif d then else stop; end", "a = 2 ** b mod 3;"]);
    assert_eq!(learner.placed_words(), ["elif", "mod", "stop", "**"]);
    assert!(precision(&grammar, language(SCRIPT)) > 0.97, "{grammar}");
}

#[test]
fn words_that_fit_nowhere_change_nothing() {
    let examples = files("json/examples");
    let mut learner = TextLearner::new().words(["nil", "NaN", "", "=>", "é", "\n", "a b"]);
    assert_eq!(run(&mut learner, &examples, is_json).grammar, run(&mut TextLearner::new(), &examples, is_json).grammar);
    assert!(learner.placed_words().is_empty());
}

/// Says what it expected, as many parsers do.
struct Talkative(Grammar<char>);

impl MembershipOracle<char> for Talkative {
    fn ask(&mut self, word: &[char]) -> cfglearn::Result<Answer> {
        Ok(self.0.accepts(word).into())
    }

    fn explain(&mut self, word: &[char]) -> Option<String> {
        self.0.parser().parse(word).err().map(|error| error.to_string())
    }
}

#[test]
fn messages_lead_to_keywords_and_to_whole_constructs() {
    let mut oracle = Talkative(Grammar::from_bnf(SCRIPT).unwrap());
    let report = Runner::new().run(&mut TextLearner::new(), &mut oracle, SCRIPTS.map(chars).into_iter()).unwrap();
    assert_derives(&report.grammar, &["if a then elif b then stop; end", "while a do done"]);
    assert!(precision(&report.grammar, language(SCRIPT)) > 0.97, "{}", report.grammar);
}

#[test]
fn words_are_found_in_lists_dictionaries_sources_and_binaries() {
    let begins = |file: &[u8], expected: &[&str]| assert_eq!(words_in(file)[..expected.len()], *expected);
    begins(b"\xef\xbb\xbfelif\r\n+inf\n\n<!--\n", &["elif", "+inf", "<!--"]);
    begins(b"# A dictionary\nkw1=\"null\"\n\"\\x22\\\"\\\\\"\n\"\\x00\"", &["null", "\"\"\\"]);
    begins(b"// Don't stop.\nif src.startswith(('inf', \"'''\")): pass", &["inf", "'''"]);
    begins(b"\x7fELF\0AWAVH\xff\0goto\0until\0", &["goto", "until"]);
    let many = Vec::from_iter((0..9_000).map(|number| format!("w{number}\n")));
    assert_eq!(words_in(many.concat().as_bytes()).len(), 4_000);
}

#[test]
fn a_given_grammar_keeps_its_rules_and_gains_what_it_lacks() {
    let lacking = [r#"("elseif" expression "then" block)* "#, r#"| "while" expression "do" block "end""#, r#"| "..""#];
    let given = lacking.iter().fold(LUA.to_owned(), |bnf, part| bnf.replacen(part, "", 1));
    let given =
        Grammar::from_bnf(&given.replace(r#"COMMENT      ::= "--" [^\n\r]*"#, "").replace(" COMMENT", "")).unwrap();
    let examples = [
        "x = 1",
        "local name = first .. second -- joined, at last\nprint(name)",
        "while n > 0 do n = n - 1 end",
        "if a then f(1) elseif b then g() else return end",
    ];
    let report = run(&mut TextLearner::new().starting_from(given.clone()), &examples, language(LUA));
    let grammar = &report.grammar;
    assert_eq!(names(grammar), names(&given), "{grammar}");
    assert!(report.caveats.literal_examples.is_empty(), "{grammar}");
    assert_derives(grammar, &["while f(a .. 2) do if x then elseif y then break elseif z then end end -- ok"]);
    assert!(precision(grammar, language(LUA)) > 0.97, "{grammar}");
}

#[test]
fn a_given_grammar_that_lacks_nothing_stays_as_it_is() {
    for bnf in [SCRIPT, r#"list ::= "[" (item ("," item)*)? "]"  item ::= list | [a-c]+ | "nil""#] {
        let given = Grammar::from_bnf(bnf).unwrap();
        let examples = Vec::from_iter(given.samples(1).take(5).map(String::from_iter));
        let report = run(&mut TextLearner::new().starting_from(given.clone()), &examples, language(bnf));
        assert_eq!(report.grammar.to_string(), given.to_string());
    }
}

#[test]
fn an_example_that_no_change_explains_is_spelled_out() {
    let given = Grammar::from_bnf(r#"list ::= "(" list* ")""#).unwrap();
    let odd = "(()".repeat(200);
    let (mut lists, examples) = (language(r#"list ::= "(" list* ")""#), ["()", &odd]);
    let report = run(&mut TextLearner::new().starting_from(given), &examples, |text| text == odd || lists(text));
    assert_derives(&report.grammar, &examples);
    assert!(precision(&report.grammar, |text| text == odd || lists(text)) > 0.99, "{}", report.grammar);
}

#[test]
fn every_example_is_derived_whenever_a_limit_comes_and_the_work_goes_on_from_there() {
    let given = Grammar::from_bnf(&SCRIPT.replace(r#"("else" block)?"#, "").replace(r#"| "stop" ";""#, "")).unwrap();
    let fresh = TextLearner::new().starting_from(given).words(["stop"]);
    let (whole, mut learner) = (run(&mut fresh.clone(), &SCRIPTS, language(SCRIPT)), fresh);
    let mut accepts = language(SCRIPT);
    let mut oracle = |word: &[char]| accepts(&String::from_iter(word));
    let mut runner = Runner::new().limits(Limits { queries: whole.queries.total / 5, ..Limits::default() });
    for _ in 0..7 {
        assert_derives(
            &runner.run(&mut learner, &mut oracle, SCRIPTS.map(chars).into_iter()).unwrap().grammar,
            &SCRIPTS,
        );
    }
    assert_eq!(learner.hypothesis().to_string(), whole.grammar.to_string());
}

#[test]
fn holding_out_counts_the_examples_with_a_rule_of_their_own() {
    let held_out = |examples: &[&str]| {
        let mut learner = TextLearner::new().starting_from(Grammar::from_bnf(SCRIPT).unwrap());
        run(&mut learner, examples, language(SCRIPT)).held_out.map(|own| (own.needed, own.examples))
    };
    assert_eq!(held_out(&["a = 1;", "b = 2;"]), Some((0, 2)));
    assert_eq!(held_out(&["a = 1;", "b = 2;", "stop; stop;"]), Some((1, 3)));
}

#[test]
fn a_template_has_rules_for_its_code() {
    const TEMPLATE: &str = r#"
        parts ::= part*
        part  ::= "{{" sum "}}" | "{%" "if" sum "%}" parts "{%" "endif" "%}"
        sum   ::= NAME ("+" NAME)*
        %tokens
        NAME  ::= [a-z]+
        SPACE ::= [ \n]+
        %skip SPACE"#;
    let mut is_code = language(TEMPLATE);
    let mut accepts = |mut text: &str| {
        let mut code = String::new();
        while let Some(start) = ["{{", "{%"].iter().filter_map(|open| text.find(open)).min() {
            let close = if text[start..].starts_with("{{") { "}}" } else { "%}" };
            let Some(end) = text[start + 2..].find(close).map(|length| start + length + 4) else { return false };
            code += &text[start..end];
            text = &text[end..];
        }
        is_code(&code)
    };
    let examples = [
        "Dear {{ name }}, it's (not) late.",
        "total: {{ net + tax }} {units}\n{% if paid %}Thanks!{% endif %}",
        "{% if a %}<b>{% if b + c %}\"{{ d }}\"{% endif %}</b>{{ e + f + g }}{% endif %} # end",
    ];
    let grammar = run(&mut TextLearner::new(), &examples, &mut accepts).grammar;
    assert_derives(&grammar, &["1) {% if x+y %}'{{z}}{ {% endif %} %}"]);
    assert!(["{{ a + }}", "{% if a %}", "x {{ a"].iter().all(|text| !grammar.accepts(&chars(text))), "{grammar}");
    assert!(precision(&grammar, accepts) > 0.97, "{grammar}");
    assert_eq!(Grammar::from_bnf(&grammar.to_string()).unwrap().to_string(), grammar.to_string());
    assert_eq!(Grammar::from_json(&grammar.to_json().unwrap()).unwrap().to_string(), grammar.to_string());
}
