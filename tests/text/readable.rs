//! The rules that users read: few, and with the names that a manual would give them.

use cfglearn::Grammar;

use crate::{chars, check, files, is_json};

/// The names of the printed rules, in their order.
fn names(grammar: &Grammar<char>) -> Vec<String> {
    let text = grammar.to_string();
    let rules = text.lines().take_while(|line| !line.is_empty());
    rules.filter_map(|line| Some(line.split_once("::=")?.0.trim().to_owned())).collect()
}

#[test]
fn json_has_the_four_rules_of_its_standard() {
    let grammar = check(&files("json/examples"), is_json, &[]).grammar;
    let mut names = names(&grammar);
    names[1..].sort();
    assert_eq!(names, ["value", "array", "mapping", "pair"], "{grammar}");
}

#[test]
fn a_settings_file_has_a_rule_for_a_section() {
    let target = r##"file ::= (comment? "\n")* ("[" name "]\n" ((comment | name "=" [0-9]+)? "\n")*)*
                     comment ::= "#" [^\n]*
                     name ::= [A-Za-z]+"##;
    let mut parser = Grammar::from_bnf(target).unwrap().parser();
    let examples =
        ["[main]\nport=80\n", "# a note\n[a]\nwidth=640\nheight=480\n\n[other]\n# none\n", "[x]\n[y]\nz=1\n"];
    let grammar = check(&examples, |text| parser.accepts(&chars(text)), &["a=1\n", "[a]\n\nb=2\n[c]\n"]).grammar;
    assert_eq!(names(&grammar), ["start", "section"], "{grammar}");
}
