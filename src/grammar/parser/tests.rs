//! Parsing takes a number of steps that is linear in the text, at any depth and width of indentation, and in lists
//! within lists.

use fastrand::Rng;

use crate::Grammar;
use crate::grammar::Item;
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

#[test]
fn lists_within_lists_are_parsed_in_linear_time() {
    for (rules, [before, element, after]) in [
        ("s ::= '<e>' text* '</e>'  text ::= word+  word ::= [ab]+ ' '?", ["<e>", "ab ", "</e>"]),
        ("s ::= (table | pair)*  table ::= '[t]' pair*  pair ::= 'k=1'", ["", "[t]k=1k=1", ""]),
        ("s ::= part*  part ::= (table | pair)+  table ::= '[t]' pair*  pair ::= 'k=1'", ["", "[t]k=1k=1", ""]),
        ("s ::= a* b  b ::= a* c  c ::= a* '.'  a ::= 'a'", ["", "a", "."]),
        ("s ::= 'a'* t  t ::= 'a' s | '.'", ["", "a", "."]),
        ("s ::= (x y*)* (y x*)*  x ::= 'a' | '(' s ')'  y ::= 'a' | 'b'", ["((", "a(ab)", "))"]),
    ] {
        let mut parser = Grammar::from_bnf(rules).unwrap().parser();
        assert_linear(rules, 150, |size| {
            let text = [before, &element.repeat(size), after].concat();
            assert!(parser.parse(&Vec::from_iter(text.chars())).unwrap().is_ambiguous(), "{rules}");
        });
    }
}

#[test]
fn the_tree_of_a_very_ambiguous_text_takes_memory_that_grows_with_the_square() {
    let mut parser = Grammar::from_bnf("s ::= t t 'b'? | 'a'  t ::= s").unwrap().parser();
    let [small, large] = [60, 240].map(|length| {
        parser.parse(&vec!['a'; length]).unwrap();
        parser.rounds.size()
    });
    assert!(large <= 20 * small, "{small} entries, and {large} at four times the length");
}

#[test]
fn thinning_changes_neither_the_language_nor_whether_a_word_is_ambiguous() {
    let mut rng = Rng::with_seed(0);
    for seed in 0..400 {
        let mut grammar = Grammar::default();
        let further = Vec::from_iter((0..rng.usize(..4)).map(|index| grammar.add_nonterminal(format!("n{index}"))));
        let heads = [&[grammar.start()], &further[..]].concat();
        let items =
            Vec::from_iter(heads.iter().copied().map(Item::Nonterminal).chain(['a', 'a', 'b'].map(Item::Terminal)));
        for &head in heads.iter().cycle().take(3 * heads.len()) {
            grammar.add_rule(head, (0..rng.usize(..4)).map(|_| items[rng.usize(..items.len())].clone()));
        }
        let (mut thinned, mut whole, mut sampler) = (grammar.parser(), grammar.parser(), grammar.sampler(seed));
        (thinned.chart.crowds.few, whole.chart.crowds.few) = (0, usize::MAX);
        for mut word in (0..8).filter_map(|_| sampler.sample_reaching(16, None)).filter(|word| word.len() < 40) {
            for _ in 0..2 {
                let [own, other] =
                    [&mut thinned, &mut whole].map(|parser| parser.parse(&word).map(|tree| tree.is_ambiguous()));
                assert_eq!(own, other, "{word:?} in {grammar}");
                word.insert(rng.usize(..=word.len()), ['a', 'b'][rng.usize(..2)]);
            }
        }
    }
}
