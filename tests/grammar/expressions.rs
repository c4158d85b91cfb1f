//! Rules that are defined by expressions, and how a corpus uses rules.

use cfglearn::Grammar;
use cfglearn::grammar::{Expression, Item, NonterminalId};
use quickcheck::{Arbitrary, Gen};

use crate::model::{BOUND, check, language};
use crate::{INI, bnf, chars, texts};

#[derive(Clone, Debug)]
struct Defined(Grammar<char>, Vec<Expression<char>>);

fn expression(random: &mut Gen, ids: &[NonterminalId], depth: usize) -> Expression<char> {
    let choice = usize::arbitrary(random) % if depth == 0 { 3 } else { 10 };
    let count = [0, 2, 2, 2, 2, 3, 3][usize::arbitrary(random) % 7];
    let mut part = || expression(random, ids, depth - 1);
    match choice {
        0 | 1 => Expression::terminal(['a', 'b'][choice]),
        2 => ids[count % ids.len()].into(),
        3 | 4 => Expression::sequence((0..count).map(|_| part())),
        5 | 6 => Expression::choice((0..count.max(1)).map(|_| part())),
        7 => part().optional(),
        8 => part().star(),
        _ => part().plus(),
    }
}

impl Arbitrary for Defined {
    fn arbitrary(random: &mut Gen) -> Self {
        let mut grammar = Grammar::new("s");
        let ids = [grammar.start(), grammar.add_nonterminal("s_1")];
        let expressions = ids.map(|_| expression(random, &ids, 3));
        ids.into_iter().zip(expressions.clone()).for_each(|(id, own)| grammar.define(id, own));
        Self(grammar, expressions.into())
    }
}

#[test]
fn an_expression_is_kept_printed_and_saved_as_it_is_given() {
    fn property(Defined(grammar, expressions): Defined) {
        assert!(grammar.nonterminals().zip(expressions).all(|(id, given)| grammar.expression(id) == given));
        let words = language(&grammar);
        assert_eq!(Vec::from_iter(bnf(&grammar.to_string()).words_up_to(BOUND)), words, "{grammar}");
        let mut counted = grammar.trimmed();
        assert_eq!(counted.record_usage(&words), words.len());
        let Ok(json) = counted.to_json() else { return assert!(grammar.is_empty()) };
        let read = Grammar::from_json(&json).unwrap();
        assert_eq!((read.to_string(), read.to_json().unwrap()), (counted.to_string(), json));
        assert_eq!(language(&read), words);
    }
    check(500, property as fn(Defined));
}

#[test]
fn trees_hide_helpers_and_are_as_ambiguous_as_with_them() {
    fn property(Defined(grammar, _): Defined) {
        let mut plain = Grammar::new("s");
        for _ in grammar.nonterminals().skip(1) {
            plain.add_nonterminal("helper");
        }
        grammar.rules().for_each(|(head, body)| plain.add_rule(head, body.to_vec()));
        let (mut parser, mut plain) = (grammar.parser(), plain.parser());
        for word in grammar.words_up_to(6).take(20) {
            let tree = parser.parse(&word).unwrap();
            assert_eq!(tree.is_ambiguous(), plain.parse(&word).unwrap().is_ambiguous(), "{word:?} in {grammar}");
            for node in tree.nodes() {
                assert!(
                    !grammar.is_helper(node.nonterminal()) && parser.accepts_from(node.nonterminal(), node.symbols())
                );
                let edges = node.children().flat_map(|child| [child.span().start, child.span().end]);
                assert!([node.span().start].into_iter().chain(edges).chain([node.span().end]).is_sorted());
            }
        }
    }
    check(1000, property as fn(Defined));
}

#[test]
fn rules_can_be_changed_after_they_are_defined() {
    let [a, b] = ['a', 'b'].map(Expression::terminal);
    let mut grammar = Grammar::new("s");
    grammar.define(grammar.start(), a.clone().plus());
    grammar.define(grammar.start(), Expression::sequence([a.clone(), a.star(), b.optional()]));
    grammar.add_rule(grammar.start(), [Item::Terminal('c')]);
    assert_eq!(grammar.to_string(), r#"s ::= "a" "a"* "b"? | "c""#);
    let list = grammar.bodies(grammar.start())[0][1].clone();
    grammar.add_rule(grammar.start(), [list]);
    assert_eq!(texts(bnf(&grammar.to_string()).words_up_to(2)), ["", "a", "c", "aa", "ab"]);
}

#[test]
fn a_deep_expression_is_printed_and_saved() {
    let wrap = |inner, _| {
        Expression::choice([Expression::terminal('a'), Expression::sequence([Expression::terminal('b'), inner])])
    };
    let mut grammar = Grammar::new("s");
    grammar.define(grammar.start(), (0..300).fold(Expression::terminal('c'), wrap));
    for copy in [bnf(&grammar.to_string()), Grammar::from_json(&grammar.to_json().unwrap()).unwrap()] {
        assert!(copy.accepts(&chars(&("b".repeat(300) + "c"))));
    }
}

#[test]
fn a_corpus_gives_counts_and_examples() {
    let mut grammar = bnf(INI);
    let corpus = ["a=1\n[one]\n", "[two]\ncolour = light green # no\nb =\n", "[broken"];
    assert_eq!(grammar.record_usage(corpus.map(chars)), 2);
    let json = grammar.to_json().unwrap();
    assert!(json.contains(r#""file": [2,2,1,2,2]"#) && json.contains(r#""entry": [3,1,2]"#), "{json}");
    assert_eq!(Grammar::from_json(&json).unwrap(), grammar);
    let shown = format!("{grammar:#}");
    assert!(
        shown.contains("# \"colour = light green # no\"\nentry ") && shown.contains("# \"[one]\"\nsection "),
        "{shown}"
    );
    assert_eq!(bnf(&shown), bnf(INI));
}
