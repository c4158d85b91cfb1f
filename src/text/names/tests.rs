//! Names for small grammars whose manuals have their own.

use crate::Grammar;

const TOKENS: &str = r#"
    %tokens
    NAME   ::= [a-z]+
    NUMBER ::= [0-9]+
    STRING ::= "'" [a-z]* "'"
    SPACE  ::= " "+
    %skip SPACE
"#;

/// The names that these rules get, in their order.
fn names(rules: &str) -> Vec<String> {
    let grammar = Grammar::from_bnf(&format!("{rules}\n{TOKENS}")).unwrap();
    let mut rules = grammar.over_tokens().unwrap();
    super::name_rules(&mut rules, grammar.lexer().unwrap());
    rules.nonterminals().filter(|&id| !rules.is_helper(id)).map(|id| rules.name(id).to_owned()).collect()
}

/// Each rule is given with the name that it should get.
fn assert_names_stay(rules: &str) {
    let given = rules.lines().filter_map(|line| Some(line.split_once("::=")?.0.trim()));
    let (mut given, mut found) = (Vec::from_iter(given), names(rules));
    given.sort_unstable();
    found.sort_unstable();
    assert_eq!(found, given);
}

#[test]
fn a_programming_language_gets_the_names_of_its_manual() {
    assert_names_stay(
        r#"start ::= statement*
           statement ::= if_statement | while_statement | def_statement | assignment ";" | "return" expression ";"
           if_statement ::= "if" expression block else_clause?
           else_clause ::= "else" block
           while_statement ::= "while" expression block
           def_statement ::= "def" NAME parameters block
           parameters ::= "(" (parameter ("," parameter)*)? ")"
           parameter ::= NAME ("=" NUMBER)?
           assignment ::= qualified_name "=" expression
           qualified_name ::= NAME ("." NAME)*
           block ::= "{" statement* "}"
           expression ::= operand (operator operand)*
           operator ::= "+" | "*" | "<" | "/"
           operand ::= NUMBER | STRING | array | NAME (arguments | subscript)*
           array ::= "[" expression_list? "]"
           arguments ::= "(" expression_list? ")"
           subscript ::= "[" expression "]"
           expression_list ::= expression ("," expression)*"#,
    );
}

#[test]
fn keywords_that_are_values_make_no_statement() {
    assert_names_stay(
        r#"value ::= STRING | NUMBER | "true" | "false" | "null" | array | mapping
           array ::= "[" (value ("," value)*)? "]"
           mapping ::= "{" (pair ("," pair)*)? "}"
           pair ::= STRING ":" value"#,
    );
}

#[test]
fn a_settings_file_has_sections_and_keys() {
    assert_names_stay(
        r#"start ::= section*
           section ::= section_header ";" (pair ";")*
           section_header ::= "[" key "]"
           pair ::= key "=" value
           key ::= NAME ("." NAME)*
           value ::= NUMBER | STRING | "true""#,
    );
}

#[test]
fn a_variant_is_named_after_what_it_lacks() {
    assert_names_stay(
        r#"start ::= "print" expression "," expression "," expression "for" expression_without_or
           expression ::= operand (("+" | "*" | "-" | "or") operand)*
           expression_without_or ::= operand (("+" | "*" | "-") operand)*
           operand ::= NAME | NUMBER"#,
    );
}

#[test]
fn what_assigns_after_an_expression_is_no_expression() {
    let found = names(
        r#"a ::= (b ";")*   b ::= c d?   c ::= e (("+" | "*") e)*   e ::= NAME | NUMBER
           d ::= "++" | "--" | ("=" | "+=" | "-=") c"#,
    );
    assert!(!found[1].starts_with("expression") && found[2] == "expression", "{found:?}");
}

#[test]
fn rules_that_are_alike_or_empty_still_get_names_of_their_own() {
    let mut found = names(r#"a ::= b c d e f   b ::= "+" NAME c   c ::= "+" NAME d   d ::= ""   e ::= []   f ::= f"#);
    found.sort_unstable();
    found.dedup();
    assert_eq!(found.len(), 6, "{found:?}");
}

#[test]
fn an_expression_may_have_forms_that_begin_with_a_keyword() {
    assert_names_stay(
        r#"start ::= statement*
           statement ::= if_statement | while_statement | expression ";"
           if_statement ::= "if" expression "then" statement
           while_statement ::= "while" expression "do" statement
           expression ::= "not"* sum ("." NAME)* | "fun" NAME ("," NAME)* ":" expression
           sum ::= operand (("+" | "-") operand)*
           operand ::= NAME | NUMBER | "(" expression ")""#,
    );
}
