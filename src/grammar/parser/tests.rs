//! Parsing takes a number of steps that is linear in the text, at any depth and width of indentation.

use crate::Grammar;
use crate::work::assert_linear;

#[test]
fn indented_text_is_parsed_in_linear_time() {
    let grammar = Grammar::from_bnf(include_str!("../../../tests/grammar/languages/python.bnf")).unwrap();
    let stairs = |depth: usize, step: &str| {
        String::from_iter((0..depth).map(|level| step.repeat(level) + "if x:\n")) + &step.repeat(depth) + "y\n"
    };
    let cases: [(&str, &dyn Fn(usize) -> String); 7] = [
        ("deep blocks", &|size| stairs(2 * size.isqrt(), " ")),
        ("deep blocks with tabs", &|size| stairs(2 * size.isqrt(), "\t")),
        ("wide blocks", &|size| stairs(3, &" ".repeat(size))),
        ("many blocks", &|size| stairs(3, "   ").repeat(size)),
        ("a long block", &|size| "if x:\n".to_owned() + &"  y = 1\n\n".repeat(size)),
        ("a chain of branches", &|size| "if x:\n y\n".to_owned() + &"elif x:\n  y\n".repeat(size)),
        ("lines in brackets", &|size| "(\n ".repeat(size) + "x" + &")\n".repeat(size)),
    ];
    let mut parser = grammar.parser();
    for (case, text) in cases {
        assert_linear(case, 1_000, |size| assert!(parser.parse(&Vec::from_iter(text(size).chars())).is_ok(), "{case}"));
    }
}
