//! What the learner is given, and what it must reach.

use std::collections::BTreeSet;
use std::time::Duration;

use cfglearn::evaluate::{Language, languages};
use cfglearn::grammar::{Item, NonterminalId};
use cfglearn::{Grammar, Symbol};
use fastrand::Rng;

pub struct Case<T> {
    pub name: String,
    pub language: Language<T>,
    /// Makes an example set from a seed.
    pub examples: fn(&Grammar<T>, u64) -> Vec<Vec<T>>,
    /// A real parser to ask in place of the language's grammar.
    pub parser: Option<fn(&[T]) -> bool>,
    pub target: Target,
}

#[derive(Clone, Copy)]
pub struct Target {
    /// No difference up to this length.
    pub exact_to: Option<usize>,
    pub precision: f64,
    pub rule_precision: f64,
    pub recall: f64,
    pub f1: f64,
    pub queries: u64,
    pub rules: usize,
    pub time: Duration,
}

const ANYTHING: Target = Target {
    exact_to: None,
    precision: 0.0,
    rule_precision: 0.0,
    recall: 0.0,
    f1: 0.0,
    queries: u64::MAX,
    rules: usize::MAX,
    time: Duration::MAX,
};

impl<T: Symbol> Case<T> {
    fn new(row: &str, language: Language<T>, examples: fn(&Grammar<T>, u64) -> Vec<Vec<T>>, target: Target) -> Self {
        Self { name: format!("{row}/{}", language.name()), language, examples, parser: None, target }
    }
}

pub fn small(language: Language<char>) -> Case<char> {
    let items = language.grammar().rules().flat_map(|(_, body)| body);
    let alphabet: BTreeSet<_> = items.filter(|item| matches!(item, Item::Terminal(_))).collect();
    let exact_to = Some(if alphabet.len() <= 2 { 14 } else { 10 });
    let target = Target { exact_to, queries: 500, rules: 2 * language.grammar().rule_count(), ..ANYTHING };
    let examples =
        |grammar: &Grammar<char>, seed| grammar.words().take(30).chain(sentences(grammar, seed, 30)).collect();
    Case::new("small", language, examples, target)
}

pub fn lemma(language: Language<char>) -> Case<char> {
    let target = Target { precision: 0.99, rule_precision: 0.94, recall: 0.98, queries: 20_000, ..ANYTHING };
    Case::new("lemma", language, through_every_rule, target)
}

pub fn tokens() -> [Case<String>; 3] {
    on_tokens("tokens", |grammar, seed| sentences(grammar, seed, 30), 3_000)
}

pub fn long() -> [Case<String>; 3] {
    on_tokens("long", long_sentences, 6_000)
}

pub fn random(seed: u64) -> Case<char> {
    let examples = |grammar: &Grammar<char>, seed| sentences(grammar, seed, 50);
    let target = Target { f1: 0.95, rule_precision: 0.90, ..ANYTHING };
    Case { name: format!("random/{seed:03}"), ..Case::new("random", languages::random(seed), examples, target) }
}

fn on_tokens(row: &str, examples: fn(&Grammar<String>, u64) -> Vec<Vec<String>>, queries: u64) -> [Case<String>; 3] {
    let target = Target { f1: 0.99, rule_precision: 0.94, queries, time: Duration::from_secs(1), ..ANYTHING };
    let case = |language| Case::new(row, language, examples, target);
    [
        Case { parser: Some(is_json), ..case(languages::json()) },
        case(languages::arithmetic()),
        case(languages::statements()),
    ]
}

fn is_json(tokens: &[String]) -> bool {
    let spelled = tokens.iter().map(|token| match token.as_str() {
        "string" => "\"s\"",
        "number" => "1",
        other => other,
    });
    serde_json::from_str::<serde::de::IgnoredAny>(&spelled.collect::<Vec<_>>().join(" ")).is_ok()
}

/// `count` distinct random sentences, or as many as twenty times as many draws give.
pub fn sentences<T: Symbol>(grammar: &Grammar<T>, seed: u64, count: usize) -> Vec<Vec<T>> {
    distinct(grammar.sampler(seed).take(20 * count)).take(count).collect()
}

fn through_every_rule<T: Symbol>(grammar: &Grammar<T>, seed: u64) -> Vec<Vec<T>> {
    let mut sampler = grammar.sampler(seed);
    let rules = grammar.nonterminals().flat_map(|head| (0..grammar.bodies(head).len()).map(move |body| (head, body)));
    distinct(rules.cycle().take(300).filter_map(|(head, body)| sampler.sample_through(head, body))).collect()
}

/// The sampler's derivations mostly end long before 300 tokens. These grow by drawing a random subtree again, and
/// keeping the new one if it is longer.
fn long_sentences<T: Symbol>(grammar: &Grammar<T>, seed: u64) -> Vec<Vec<T>> {
    let (mut rng, mut parser) = (Rng::with_seed(seed), grammar.parser());
    let mut grow = || {
        let mut word = derive(grammar, grammar.start(), 0, &mut rng);
        while word.len() < 300 {
            let tree = parser.parse(&word).expect("the word is derived");
            let nodes: Vec<_> = tree.nodes().collect();
            let mut draws = std::iter::repeat_with(|| {
                let node = &nodes[rng.u32(..nodes.len() as u32) as usize];
                (node.span(), derive(grammar, node.nonterminal(), 6, &mut rng))
            });
            let (span, longer) = draws.find(|(span, filler)| filler.len() > span.len()).expect("the draws do not end");
            word.splice(span, longer);
        }
        word
    };
    (0..5).map(|_| grow()).collect()
}

/// A word of the nonterminal, by uniform choices down to `depth` and shortest words below.
fn derive<T: Symbol>(grammar: &Grammar<T>, head: NonterminalId, depth: usize, rng: &mut Rng) -> Vec<T> {
    if depth == 0 {
        return grammar.shortest_word(head).expect("every nonterminal is useful");
    }
    let bodies = grammar.bodies(head);
    let body = &bodies[rng.u32(..bodies.len() as u32) as usize];
    let spell = |item: &Item<T>| match item {
        Item::Nonterminal(id) => derive(grammar, *id, depth - 1, rng),
        Item::Terminal(token) => vec![token.clone()],
        Item::Class(_) | Item::Token(_) => unreachable!("grammars on tokens have no classes"),
    };
    body.iter().flat_map(spell).collect()
}

fn distinct<T: Symbol>(words: impl Iterator<Item = Vec<T>>) -> impl Iterator<Item = Vec<T>> {
    let mut seen = BTreeSet::new();
    words.filter(move |word| seen.insert(word.clone()))
}
