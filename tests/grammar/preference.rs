//! Which of several trees a word gets, and whether it has several.

use std::collections::HashMap;
use std::ops::Range;

use cfglearn::Grammar;
use cfglearn::grammar::{Item, Node, NonterminalId};

use crate::model::{Random, check};
use crate::{LUA, bnf, chars};

/// For each nonterminal and span, the number of its trees, up to two.
struct Census<'a> {
    word: &'a [char],
    trees: HashMap<(NonterminalId, Range<usize>), usize>,
}

impl<'a> Census<'a> {
    fn of(grammar: &Grammar<char>, word: &'a [char]) -> Self {
        let mut census = Self { word, trees: HashMap::new() };
        for span in (0..=word.len()).flat_map(|length| (0..=word.len() - length).map(move |at| at..at + length)) {
            for id in (0..=2 * grammar.nonterminals().len()).flat_map(|_| grammar.nonterminals()) {
                let splits = grammar.bodies(id).iter().flat_map(|body| census.splits(body, span.clone()));
                let count = splits.map(|(_, trees)| trees).sum::<usize>().min(2);
                census.trees.insert((id, span.clone()), count);
            }
        }
        census
    }

    /// The ways in which the items share the span, the longest first items first: their ends, and how many trees.
    fn splits(&self, body: &[Item<char>], span: Range<usize>) -> Vec<(Vec<usize>, usize)> {
        let Some((first, rest)) = body.split_first() else {
            return Vec::from_iter(span.is_empty().then_some((vec![], 1)));
        };
        let own = |end| match (first, &self.word[span.start..end]) {
            (Item::Nonterminal(id), _) => self.trees.get(&(*id, span.start..end)).copied().unwrap_or(0),
            (Item::Terminal(symbol), [only]) => usize::from(symbol == only),
            (Item::Class(class), [only]) => usize::from(class.contains(only)),
            _ => 0,
        };
        let ends = (span.start..=span.end).rev().map(|end| (end, own(end))).filter(|&(_, trees)| trees > 0);
        let longer = |end, own| move |(ends, trees): (Vec<usize>, usize)| ([vec![end], ends].concat(), own * trees);
        ends.flat_map(|(end, own)| self.splits(rest, end..span.end).into_iter().map(longer(end, own))).collect()
    }
}

#[test]
fn ambiguity_agrees_with_counting_the_trees() {
    fn property(Random(grammar): Random) {
        let mut parser = grammar.parser();
        for word in grammar.words_up_to(5).take(12) {
            let trees = Census::of(&grammar, &word).trees[&(grammar.start(), 0..word.len())];
            assert_eq!(parser.parse(&word).unwrap().is_ambiguous(), trees > 1, "{word:?} in {grammar:?}");
        }
    }
    check(1000, property as fn(Random));
}

#[test]
fn a_phrase_takes_the_first_alternative_and_its_items_the_most_text() {
    fn property(Random(grammar): Random) {
        let at_edge = |id, edge: fn(&[Item<char>]) -> Option<&Item<char>>| {
            grammar.bodies(id).iter().any(|body| edge(body) == Some(&Item::Nonterminal(id)))
        };
        if grammar.nonterminals().any(|id| at_edge(id, <[_]>::first) && at_edge(id, <[_]>::last)) {
            return;
        }
        let mut parser = grammar.parser();
        for word in grammar.words_up_to(6).take(12) {
            let (census, tree) = (Census::of(&grammar, &word), parser.parse(&word).unwrap());
            for node in tree.nodes().filter(|node| !node.span().is_empty()) {
                let mut bodies = grammar.bodies(node.nonterminal()).iter().enumerate();
                let (index, body, ends) = bodies
                    .find_map(|(index, body)| Some((index, body, census.splits(body, node.span()).first()?.0.clone())))
                    .unwrap();
                let starts = [node.span().start].into_iter().chain(ends.clone());
                let spans = body.iter().zip(starts.zip(ends)).filter(|(item, _)| matches!(item, Item::Nonterminal(_)));
                let spans = Vec::from_iter(spans.map(|(_, (start, end))| start..end));
                // A child with the whole span may be passed over, where it would lead round in a cycle.
                if !spans.contains(&node.span()) {
                    let found = (node.body_index(), Vec::from_iter(node.children().map(|child| child.span())));
                    assert_eq!(found, (index, spans), "{word:?} in {grammar:?}");
                }
            }
        }
    }
    check(2000, property as fn(Random));
}

/// The text with brackets around the nodes of one name.
fn bracketed(grammar: &str, name: &str, text: &str) -> (String, bool) {
    let tree = bnf(grammar).parser().parse(&chars(text)).unwrap();
    let marks = |at, edge: fn(Node<char>) -> usize| {
        tree.nodes().filter(|&node| node.name() == name && edge(node) == at).count()
    };
    let place = |at| "»".repeat(marks(at, |node| node.span().end)) + &"«".repeat(marks(at, |node| node.span().start));
    ((0..=text.len()).map(|at| place(at) + text.get(at..at + 1).unwrap_or_default()).collect(), tree.is_ambiguous())
}

#[test]
fn familiar_ambiguities_come_out_as_manuals_say() {
    let conditions = "s ::= 'if' s ('else' s)? | 'x' %tokens SPACE ::= ' ' %skip SPACE";
    for (grammar, name, text, expected, is_ambiguous) in [
        (LUA, "statement", "x = f(a)(b) y()", "«x = f(a)(b)» «y()»", true),
        (LUA, "statement", "x = f; (a)(b)", "«x = f»«;» «(a)(b)»", false),
        (LUA, "expression", "return 1-2-3", "return «««1»-«2»»-«3»»", true),
        (LUA, "expression", "return 1-2", "return ««1»-«2»»", false),
        (conditions, "s", "if if x else x", "«if «if «x» else «x»»»", true),
        ("s ::= word+ word ::= ('a' | 'b')+ %tokens", "word", "abab", "«abab»", true),
        ("s ::= first | second first ::= 'a' second ::= 'a'", "first", "a", "«a»", true),
    ] {
        assert_eq!(bracketed(grammar, name, text), (expected.to_owned(), is_ambiguous));
    }
}
