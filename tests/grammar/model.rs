//! Random grammars, and their languages by the definition.

use std::collections::BTreeSet;

use cfglearn::Grammar;
use cfglearn::grammar::{Class, Item};
use quickcheck::{Arbitrary, Gen, QuickCheck, Testable};

/// Languages are compared up to this length.
pub const BOUND: usize = 5;

#[derive(Clone, Debug)]
pub struct Random(pub Grammar<char>);

impl Arbitrary for Random {
    fn arbitrary(random: &mut Gen) -> Self {
        let mut below = |bound: usize| usize::arbitrary(random) % bound;
        let mut grammar = Grammar::new("s");
        for _ in 0..below(5) {
            grammar.add_nonterminal(["s", "t", "u_1", "odd <name>", "", "ε"][below(6)]);
        }
        let ids: Vec<_> = grammar.nonterminals().collect();
        for &head in &ids {
            for _ in 0..below(3) + below(4) {
                let body: Vec<_> = (0..[0, 1, 1, 1, 2, 2, 2, 3, 3, 4][below(10)])
                    .map(|_| match below(20) {
                        0 => Item::Class(Class::new([['a'..='b', 'b'..='c', 'a'..='c', 'c'..='c'][below(4)].clone()])),
                        1 => Item::Terminal('c'),
                        2..10 => Item::Terminal(['a', 'b'][below(2)]),
                        10..13 => Item::Nonterminal(head),
                        _ => Item::Nonterminal(ids[below(ids.len())]),
                    })
                    .collect();
                grammar.add_rule(head, body);
            }
        }
        Self(grammar)
    }
}

pub fn check(cases: u64, property: impl Testable) {
    QuickCheck::new().rng(Gen::from_size_and_seed(100, 1)).tests(cases).max_tests(cases).quickcheck(property);
}

/// For each nonterminal, its words up to the bound: the least fixed point of the rules.
pub fn languages(grammar: &Grammar<char>) -> Vec<BTreeSet<Vec<char>>> {
    let mut languages = vec![BTreeSet::new(); grammar.nonterminals().len()];
    loop {
        let before = languages.clone();
        for (head, body) in grammar.rules() {
            let words = body.iter().fold(BTreeSet::from([Vec::new()]), |prefixes, item| {
                let parts: Vec<Vec<char>> = match item {
                    Item::Nonterminal(id) => languages[id.index()].iter().cloned().collect(),
                    Item::Terminal(symbol) => vec![vec![*symbol]],
                    Item::Token(_) => Vec::new(),
                    Item::Class(class) => {
                        ('a'..='c').filter(|symbol| class.contains(symbol)).map(|s| vec![s]).collect()
                    }
                };
                let pairs = prefixes.iter().flat_map(|prefix| parts.iter().map(move |part| [&prefix[..], part]));
                pairs.filter(|[prefix, part]| prefix.len() + part.len() <= BOUND).map(|pair| pair.concat()).collect()
            });
            languages[head.index()].extend(words);
        }
        if languages == before {
            return languages;
        }
    }
}

/// The words of the grammar up to the bound, in shortlex order.
pub fn language(grammar: &Grammar<char>) -> Vec<Vec<char>> {
    let mut words = Vec::from_iter(languages(grammar).swap_remove(0));
    words.sort_by_key(Vec::len);
    words
}

/// Every word over `a`, `b` and `c` up to the bound.
pub fn all_words() -> Vec<Vec<char>> {
    language(&crate::bnf("all ::= [a-c]*"))
}
