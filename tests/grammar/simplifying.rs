use cfglearn::grammar::{Evidence, Item};
use cfglearn::learner::papers::Leiss;
use cfglearn::{Grammar, Runner};

use crate::model::{BOUND, Random, check, language};
use crate::{bnf, chars};

fn size(grammar: &Grammar<char>) -> usize {
    grammar.rules().map(|(_, body)| body.len() + 1).sum()
}

#[test]
fn the_language_stays_and_the_size_does_not_grow() {
    fn property(Random(grammar): Random) {
        let simplified = grammar.simplified();
        assert!(simplified.words_up_to(BOUND + 2).eq(grammar.words_up_to(BOUND + 2)), "{grammar}\n\n{simplified}");
        assert!(size(&simplified) <= size(&grammar), "{grammar}\n\n{simplified}");
        assert_eq!(simplified.trimmed(), simplified);
    }
    check(2000, property as fn(Random));
}

#[test]
fn nonterminals_that_stay_keep_their_language() {
    fn property(Random(mut grammar): Random) {
        let ids = Vec::from_iter(grammar.nonterminals());
        ids.iter().for_each(|&id| grammar.set_name(id, id.index().to_string()));
        let (simplified, before) = (grammar.simplified(), crate::model::languages(&grammar));
        for (id, after) in simplified.nonterminals().zip(crate::model::languages(&simplified)) {
            assert_eq!(after, before[simplified.name(id).parse::<usize>().unwrap()]);
        }
    }
    check(300, property as fn(Random));
}

#[test]
fn the_dyck_hypothesis_of_leiss_becomes_the_textbook_grammar() {
    let hypothesis = bnf("S ::= ε | A B | S S
        A ::= 'a' | A E | A S | S A
        B ::= 'b' | B S | E B | S B
        E ::= ε | A B | B A | E E | E S | S E | S S");
    let expected = bnf("S ::= ε | 'a' S 'b' | S S");
    assert_eq!(hypothesis.simplified(), expected);
    assert_eq!(language(&hypothesis), language(&expected));
}

#[test]
fn learned_hypotheses_become_a_few_rules() {
    for (target, rules) in
        [("s ::= 'ab' | 'a' s 'b' | s s", 3), ("s ::= 'b' | 'a' s s", 4), ("s ::= 'a' (s ('c' s)*)? 'b'", 4)]
    {
        let (mut learner, target) = (Leiss::new(target.chars().filter(|letter| "abc".contains(*letter))), bnf(target));
        let hypothesis = Runner::new().run(&mut learner, &mut target.parser(), target.words().take(8)).unwrap().grammar;
        let simplified = hypothesis.simplified();
        assert!(simplified.rule_count() <= rules, "{simplified}");
        assert!(simplified.words_up_to(16).eq(hypothesis.words_up_to(16)));
    }
}

#[test]
fn each_kind_of_waste_is_removed() {
    for (wasteful, expected) in [
        ("s ::= t | 'a'  t ::= u | 'b'  u ::= s | u u", "s ::= 'a' | 'b' | s s"),
        ("s ::= t u  t ::= 'a' | 'b' t 'c'  u ::= 'a' | 'b' u 'c'", "s ::= t t  t ::= 'a' | 'b' t 'c'"),
        ("s ::= t '-' u  t ::= 'a' | t 'a'  u ::= 'a' | 'a' u", "s ::= t '-' t  t ::= 'a' | 'a' t"),
        ("s ::= [a-z] | 'q' | [b-d] | s s | s s s", "s ::= [a-z] | s s"),
        ("s ::= w w 'x' w  w ::= '' | w ' '", "s ::= w 'x' w  w ::= '' | w ' '"),
        ("s ::= t  t ::= '(' t ')' | dead | ''  dead ::= dead  unused ::= ''", "s ::= '(' s ')' | ''"),
    ] {
        assert_eq!(bnf(wasteful).simplified(), bnf(expected), "{wasteful}\n{}", bnf(wasteful).simplified());
    }
}

#[test]
fn evidence_passes_to_the_survivor_of_a_merge() {
    let mut grammar = bnf("s ::= t  t ::= '' | 'a' t");
    let evidence = Evidence { contexts: Vec::new(), strings: vec![chars("a")] };
    grammar.set_evidence(grammar.nonterminals().last().unwrap(), evidence.clone());
    let simplified = grammar.simplified();
    assert_eq!(simplified.evidence(simplified.start()), Some(&evidence));
}

#[test]
fn a_long_chain_becomes_one_rule() {
    let chain = String::from_iter((0..20_000).map(|level| format!("n{level} ::= 'a' n{}\n", level + 1)));
    assert_eq!(bnf(&(chain + "n20000 ::= ''")).simplified(), bnf(&format!("n0 ::= '{}'", "a".repeat(20_000))));
}

/// Every valid binary rule between the classes of words by their number of `a` less their number of `b`.
fn saturated(modulus: usize) -> Grammar<char> {
    let mut grammar = Grammar::new("n");
    let ids = Vec::from_iter([grammar.start()].into_iter().chain((1..modulus).map(|_| grammar.add_nonterminal("n"))));
    for (left, right) in (0..modulus).flat_map(|left| (0..modulus).map(move |right| (left, right))) {
        grammar.add_rule(ids[(left + right) % modulus], [ids[left], ids[right]].map(Item::Nonterminal));
    }
    grammar.add_rule(ids[1], [Item::Terminal('a')]);
    grammar.add_rule(ids[modulus - 1], [Item::Terminal('b')]);
    grammar
}

#[test]
fn a_grammar_of_a_hundred_thousand_rules_is_parsed_enumerated_and_simplified() {
    let grammar = saturated(320);
    let words = Vec::from_iter(grammar.words_up_to(8));
    assert_eq!(words.len(), 2 + 6 + 20 + 70);
    let mut parser = grammar.parser();
    assert!(words.iter().take(8).all(|word| parser.accepts(word)) && !parser.accepts(&chars("aab")));
    assert!(grammar.simplified().words_up_to(8).eq(words));
}
