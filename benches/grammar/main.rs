//! Parsing, sampling, enumeration and simplification, each at two sizes a factor of ten apart.

use std::hint::black_box;

use cfglearn::Grammar;
use cfglearn::grammar::Item;
use criterion::{BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};

const JSON: &str = include_str!("../../tests/grammar/json.bnf");

/// Ambiguous in the ways of a learned grammar: in its sequences, its operators and who owns the white space.
const PROGRAMS: &str = r#"
    block      ::= block ws block | statement
    statement  ::= ws name ws "=" expression ";" ws | ws "if" expression "{" block "}" ws
    expression ::= expression ws [-+*<] ws expression | ws "(" expression ")" ws | ws name ws | ws [0-9]+ ws
    name       ::= [a-z]+
    ws         ::= [ \n]*
"#;

fn grammar(text: &str) -> Grammar<char> {
    Grammar::from_bnf(text).expect("the benchmark's grammar is valid")
}

fn learned_json() -> Grammar<char> {
    let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/benches/real/json/examples"));
    let mut paths: Vec<_> = folder.expect("the examples are there").flatten().map(|entry| entry.path()).collect();
    paths.sort();
    let examples = paths.iter().map(|path| std::fs::read_to_string(path).expect("an example is text"));
    let is_json = |text: &str| serde_json::from_str::<serde_json::Value>(text).is_ok();
    cfglearn::text::learn_text(examples, is_json).expect("the examples are JSON").grammar
}

fn document(length: usize) -> Vec<char> {
    let record = r#"{"id": 1204, "name": "a \"quoted\" name", "scores": [1.5, -2e3, null], "open": true},"#;
    format!("[{}{{}}]", record.repeat(length / record.len())).chars().collect()
}

fn program(length: usize) -> Vec<char> {
    let statement = "if count < limit {\n    total = total + (price * 12 - rebate);\n    count = count + 1;\n}\n";
    statement.repeat(length / statement.len()).chars().collect()
}

/// Every binary rule between the classes of words by their number of `a` less their number of `b`.
fn saturated(rules: usize) -> Grammar<char> {
    let (mut grammar, modulus) = (Grammar::new("n"), rules.isqrt());
    let ids: Vec<_> = [grammar.start()].into_iter().chain((1..modulus).map(|_| grammar.add_nonterminal("n"))).collect();
    for (left, right) in (0..modulus).flat_map(|left| (0..modulus).map(move |right| (left, right))) {
        grammar.add_rule(ids[(left + right) % modulus], [ids[left], ids[right]].map(Item::Nonterminal));
    }
    grammar.add_rule(ids[1], [Item::Terminal('a')]);
    grammar.add_rule(ids[modulus - 1], [Item::Terminal('b')]);
    grammar
}

fn parsing(criterion: &mut Criterion) {
    let cases = [
        ("json", grammar(JSON), document as fn(usize) -> Vec<char>),
        ("learned-json", learned_json(), document),
        ("ambiguous", grammar(PROGRAMS), program),
    ];
    for (name, grammar, input) in cases {
        let (mut group, mut parser) = (criterion.benchmark_group(name), grammar.parser());
        for length in [10_000, 100_000] {
            let word = input(length);
            assert!(parser.accepts(&word));
            group.throughput(Throughput::Bytes(word.len() as u64));
            group
                .bench_function(BenchmarkId::new("recognise", length), |b| b.iter(|| parser.accepts(black_box(&word))));
            group.bench_function(BenchmarkId::new("tree", length), |b| b.iter(|| parser.parse(black_box(&word))));
        }
    }
}

fn sampling(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("sample");
    let mut sampler = grammar("tree ::= '(' tree tree ')' | '[' tree tree tree ']' | tree ',' tree | [a-z]").sampler(0);
    for length in [100, 1_000] {
        group.bench_function(BenchmarkId::from_parameter(length), |b| b.iter(|| sampler.sample_of_length(length)));
    }
}

fn large_grammars(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("rules");
    group.sample_size(10);
    let word: Vec<char> = "aababbbbaaab".chars().collect();
    for rules in [10_000, 100_000] {
        let grammar = saturated(rules);
        let mut parser = grammar.parser();
        group.bench_function(BenchmarkId::new("set-up", rules), |b| b.iter(|| grammar.parser()));
        group.bench_function(BenchmarkId::new("recognise", rules), |b| b.iter(|| parser.accepts(black_box(&word))));
        group.bench_function(BenchmarkId::new("enumerate", rules), |b| b.iter(|| grammar.words_up_to(14).count()));
        group.bench_function(BenchmarkId::new("simplify", rules), |b| b.iter(|| grammar.simplified()));
    }
}

criterion_group!(benches, parsing, sampling, large_grammars);
criterion_main!(benches);
