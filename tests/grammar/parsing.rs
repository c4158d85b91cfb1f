use cfglearn::grammar::{Item, Tree};
use cfglearn::{Answer, Grammar, MembershipOracle};

use crate::model::{Random, all_words, check, languages};
use crate::{bnf, chars};

/// Checks that each node is an instance of the rule that it names.
fn assert_derivation(grammar: &Grammar<char>, tree: &Tree<char>, word: &[char]) {
    assert_eq!((tree.root().nonterminal(), tree.root().symbols()), (grammar.start(), word));
    let mut parser = grammar.parser();
    for node in tree.nodes() {
        let body = &grammar.bodies(node.nonterminal())[node.body_index()];
        let (mut position, mut children) = (node.span().start, node.children());
        for item in body {
            match item {
                Item::Nonterminal(id) if node.span().is_empty() => assert!(parser.accepts_from(*id, &[])),
                Item::Nonterminal(id) => {
                    let child = children.next().unwrap();
                    assert_eq!((child.nonterminal(), child.span().start), (*id, position));
                    assert_eq!(child.depth(), node.depth() + 1);
                    position = child.span().end;
                }
                Item::Terminal(symbol) => assert_eq!(word[position], *symbol),
                Item::Token(_) => panic!("there is no lexer"),
                Item::Class(class) => assert!(class.contains(&word[position])),
            }
            position += usize::from(!matches!(item, Item::Nonterminal(_)));
        }
        assert_eq!((position, children.count()), (node.span().end, 0));
    }
}

#[test]
fn recognising_agrees_with_the_definition() {
    thread_local!(static WORDS: Vec<Vec<char>> = all_words());
    fn property(Random(grammar): Random) {
        let mut parser = grammar.parser();
        for (id, language) in grammar.nonterminals().zip(languages(&grammar)) {
            WORDS.with(|words| {
                for word in words {
                    assert_eq!(parser.accepts_from(id, word), language.contains(word), "{id:?} on {word:?}");
                }
            });
        }
    }
    check(600, property as fn(Random));
}

#[test]
fn trees_are_derivations() {
    fn property(Random(grammar): Random) {
        let mut parser = grammar.parser();
        for word in
            grammar.words().take(40).chain((0..10).filter_map(|seed| grammar.sampler(seed).sample_of_length(20)))
        {
            assert_derivation(&grammar, &parser.parse(&word).unwrap(), &word);
        }
    }
    check(1500, property as fn(Random));
}

#[test]
fn errors_list_exactly_what_could_come_next() {
    fn property(Random(grammar): Random, word: Vec<u8>) {
        let word: Vec<char> = word.iter().take(6).map(|byte| char::from(b'a' + byte % 3)).collect();
        let mut parser = grammar.parser();
        let Err(error) = parser.parse(&word) else { return };
        let prefix = &word[..error.position];
        assert_eq!(error.could_end, parser.accepts(prefix));
        assert_eq!(error.could_end || !error.expected.is_empty(), !grammar.is_empty());
        for next in 'a'..='c' {
            let longer = [prefix, &[next]].concat();
            let goes_on = parser.parse(&longer).map_or_else(|error| error.position == longer.len(), |_| true);
            let expected = error.expected.iter().any(|item| match item {
                Item::Class(class) => class.contains(&next),
                other => *other == Item::Terminal(next),
            });
            assert_eq!(goes_on, expected);
            assert!(expected || !grammar.words().take(50).any(|word| word.starts_with(&longer)));
        }
    }
    check(1500, property as fn(Random, Vec<u8>));
}

#[test]
fn a_tree_prints_as_an_outline() {
    let tree =
        bnf("pair ::= '(' key ': ' key gap ')'  key ::= [a-z] [a-z]  gap ::= ''").parser().parse(&chars("(ab: cd)"));
    assert_eq!(tree.unwrap().to_string(), "pair\n  \"(\"\n  key \"ab\"\n  \": \"\n  key \"cd\"\n  \")\"");
}

#[test]
fn a_megabyte_nested_a_hundred_thousand_deep_is_parsed_and_printed() {
    let grammar = bnf("nest ::= 'begin' nest 'close' | ''");
    let word = chars(&["begin".repeat(100_000), "close".repeat(100_000)].concat());
    let tree = grammar.parser().parse(&word).unwrap();
    assert_derivation(&grammar, &tree, &word);
    assert_eq!(tree.nodes().map(|node| node.depth()).max(), Some(100_000));
    assert!(tree.to_string().len() < 40 * word.len());
}

/// With quadratic work, any of these would take many minutes.
#[test]
fn long_lists_are_parsed_however_they_are_written() {
    let word = chars(&"a".repeat(200_000));
    for text in [
        "s ::= s 'a' | ''",
        "s ::= 'a' s | ''",
        "s ::= 'a' rest  rest ::= s | ''",
        "s ::= list 'a'  list ::= 'a' list | 'a'",
        "s ::= s s | 'a' | ''",
        "s ::= s gap s | 'a'  gap ::= ' '*",
    ] {
        let grammar = bnf(text);
        assert_derivation(&grammar, &grammar.parser().parse(&word).unwrap(), &word);
    }
}

#[test]
fn grammars_and_parsers_are_oracles() {
    let mut grammar = Grammar::from_bnf_tokens("s ::= 'if' s | 'x'").unwrap();
    let [good, bad] = [["if", "x"], ["if", "else"]].map(|word| word.map(String::from));
    assert_eq!(grammar.ask_batch(&[&good, &bad]).unwrap(), [Answer::Yes, Answer::No]);
    assert_eq!(grammar.parser().ask(&good).unwrap(), Answer::Yes);
    assert_eq!(grammar.explain(&good), None);
    assert!(grammar.explain(&bad).unwrap().starts_with("position 1: expected"));
}
