//! Replays the vectors of an independent implementation of the papers: see `tests/vectors/README.md`.
//!
//! `CFGLEARN_VECTORS=DIR` replays the files in that folder instead.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use cfglearn::grammar::{Context, Item};
use cfglearn::lattice::{Concept, ContextSet, RelativizedLattice};
use cfglearn::learner::papers::{Clark, Dual, Leiss, Primal, Step};
use cfglearn::{Grammar, Learner, Limits, Teacher};
use serde::Deserialize;
use sha2::{Digest, Sha256};

#[derive(Deserialize)]
struct Vectors {
    language: Language,
    bound: usize,
    lattices: Vec<LatticeVector>,
    traces: Vec<Trace>,
    word_sets: Vec<WordSet>,
}

#[derive(Deserialize)]
struct Language {
    alphabet: String,
    starts: Vec<char>,
    rules: BTreeMap<char, Vec<String>>,
}

#[derive(Deserialize)]
struct LatticeVector {
    #[serde(rename = "K")]
    strings: Vec<String>,
    #[serde(rename = "F")]
    contexts: Vec<(String, String)>,
    closed: Vec<Vec<usize>>,
    extents: Vec<Vec<usize>>,
    compose: Vec<Vec<Vec<usize>>>,
    start: usize,
    families: Vec<Family>,
}

#[derive(Debug, PartialEq, Deserialize)]
struct Family {
    f: Option<usize>,
    members: Vec<usize>,
    almost_total: bool,
    witness: Option<[usize; 2]>,
    clark_rules: usize,
    leiss_rules: usize,
}

#[derive(Deserialize)]
struct Trace {
    learner: Parameters,
    text: Vec<String>,
    steps: Vec<StepVector>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(tag = "name", rename_all = "lowercase")]
enum Parameters {
    Clark { f: Option<usize> },
    Leiss { f: Option<usize> },
    Dual { r: usize, k: usize },
    Primal { r: usize, k: usize },
}

/// The raw counts `nonterminals`, `rules` and `starts` do not bind an implementation that merges and trims.
#[derive(Deserialize)]
struct StepVector {
    #[serde(rename = "K")]
    strings: usize,
    #[serde(rename = "F")]
    contexts: usize,
    #[serde(rename = "H", default)]
    patterns: usize,
    grew: bool,
    almost_total: Option<bool>,
    accepted: usize,
}

#[derive(Debug, PartialEq, Deserialize)]
struct WordSet {
    count: usize,
    first: Vec<String>,
    sha256: String,
}

fn chars(text: &str) -> Vec<char> {
    text.chars().collect()
}

impl Language {
    fn grammar(&self) -> Grammar<char> {
        let mut grammar = Grammar::default();
        let ids: BTreeMap<char, _> = self.rules.keys().map(|&head| (head, grammar.add_nonterminal(head))).collect();
        let item = |symbol: char| ids.get(&symbol).map_or(Item::Terminal(symbol), |&id| Item::Nonterminal(id));
        self.starts.iter().for_each(|&start| grammar.add_rule(grammar.start(), [item(start)]));
        for (head, bodies) in &self.rules {
            bodies.iter().for_each(|body| grammar.add_rule(ids[head], body.chars().map(item)));
        }
        grammar
    }
}

impl WordSet {
    fn of(grammar: &Grammar<char>, bound: usize) -> Self {
        let words: Vec<String> = grammar.words_up_to(bound).map(String::from_iter).collect();
        let digest = Sha256::digest(words.iter().flat_map(|word| [word, "\n"]).collect::<String>());
        let sha256 = digest.iter().map(|byte| format!("{byte:02x}")).collect();
        Self { count: words.len(), first: words.into_iter().take(6).collect(), sha256 }
    }
}

/// Every vector file, with its name.
fn vector_files() -> Vec<(String, Vectors)> {
    let own = || Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/vectors");
    let folder = std::env::var_os("CFGLEARN_VECTORS").map_or_else(own, PathBuf::from);
    let entries = folder.read_dir().unwrap_or_else(|error| panic!("{}: {error}", folder.display()));
    let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "json"));
    paths.sort();
    assert!(!paths.is_empty(), "{} has no vector files", folder.display());
    let read = |path: &PathBuf| {
        let (name, text) = (path.display().to_string(), std::fs::read_to_string(path).unwrap());
        let vectors = serde_json::from_str(text.trim_start_matches('\u{feff}'));
        (name.clone(), vectors.unwrap_or_else(|error| panic!("{name}: {error}")))
    };
    paths.iter().map(read).collect()
}

#[test]
fn lattices() {
    for (name, vectors) in vector_files() {
        for (index, vector) in vectors.lattices.iter().enumerate() {
            replay_lattice(vector, &vectors.language, &format!("{name}, lattice {index}"));
        }
    }
}

fn replay_lattice(vector: &LatticeVector, language: &Language, place: &str) {
    let mut lattice = RelativizedLattice::new(language.grammar().parser());
    let context = |(left, right): &(String, String)| Context { left: chars(left), right: chars(right) };
    lattice.add_strings(vector.strings.iter().map(|string| chars(string))).unwrap();
    lattice.add_contexts(vector.contexts.iter().map(context)).unwrap();

    let concepts = lattice.concepts().unwrap();
    let index_of = |concept: &Concept| concepts.iter().position(|other| other == concept).unwrap();
    let closed: Vec<Vec<_>> = concepts.iter().map(|concept| concept.contexts().iter().collect()).collect();
    let extents: Vec<Vec<_>> = concepts.iter().map(|concept| concept.strings().iter().collect()).collect();
    assert_eq!(closed, vector.closed, "{place}: closed");
    assert_eq!(extents, vector.extents, "{place}: extents");
    let empty_context = lattice.context_index(&Context { left: vec![], right: vec![] }).into_iter().collect();
    assert_eq!(index_of(&lattice.concept_of_contexts(&empty_context)), vector.start, "{place}: start");

    let mut row = |left| concepts.iter().map(|right| lattice.compose(left, right).unwrap()).collect();
    let products: Vec<Vec<ContextSet>> = concepts.iter().map(&mut row).collect();
    let listed: Vec<Vec<Vec<_>>> =
        products.iter().map(|row| row.iter().map(|product| product.iter().collect()).collect()).collect();
    assert_eq!(listed, vector.compose, "{place}: compose");

    for expected in &vector.families {
        let family = expected.f.map_or_else(|| lattice.concepts(), |f| lattice.bounded_concepts(f)).unwrap();
        let members: Vec<usize> = family.iter().map(index_of).collect();
        let witness = lattice.offending_pair(&family).unwrap().map(|pair| [&pair.left, &pair.right].map(index_of));
        let count_rules = |members: &[usize], allowed: &dyn Fn(&ContextSet) -> ContextSet| {
            let pairs = members.iter().flat_map(|&left| members.iter().map(move |&right| (left, right)));
            let short = (0..lattice.strings().len()).filter(|&string| lattice.strings()[string].len() <= 1);
            let bodies = pairs.map(|(left, right)| allowed(&products[left][right]));
            let bodies = bodies.chain(short.map(|string| lattice.shared_contexts(&[string].into_iter().collect())));
            bodies.map(|body| members.iter().filter(|&&head| concepts[head].contexts().is_subset(&body)).count()).sum()
        };
        let non_empty: Vec<usize> = members.iter().copied().filter(|&member| !closed[member].is_empty()).collect();
        let found = Family {
            f: expected.f,
            almost_total: witness.is_none(),
            witness,
            clark_rules: count_rules(&members, &|product| lattice.close_contexts(product)),
            leiss_rules: count_rules(&non_empty, &ContextSet::clone),
            members,
        };
        assert_eq!(&found, expected, "{place}");
    }
}

#[test]
fn traces() {
    for (name, vectors) in vector_files() {
        let target = WordSet::of(&vectors.language.grammar(), vectors.bound);
        assert_eq!(target, vectors.word_sets[0], "{name}: the target");
        for (index, trace) in vectors.traces.iter().enumerate() {
            let replay = Replay { vectors: &vectors, trace, place: format!("{name}, trace {index}") };
            let alphabet = vectors.language.alphabet.chars();
            match trace.learner {
                Parameters::Clark { f: None } => replay.run(Clark::new(alphabet), Clark::last_step),
                Parameters::Leiss { f: None } => replay.run(Leiss::new(alphabet), Leiss::last_step),
                Parameters::Clark { f: Some(f) } => {
                    replay.run(Clark::new(alphabet).bounded(f).unwrap(), Clark::last_step)
                }
                Parameters::Leiss { f: Some(f) } => {
                    replay.run(Leiss::new(alphabet).bounded(f).unwrap(), Leiss::last_step)
                }
                Parameters::Dual { r, k } => replay.run(Dual::new(r, k).unwrap(), Dual::last_step),
                Parameters::Primal { r, k } => replay.run(Primal::new(r, k).unwrap(), Primal::last_step),
            }
        }
    }
}

struct Replay<'a> {
    vectors: &'a Vectors,
    trace: &'a Trace,
    place: String,
}

impl Replay<'_> {
    fn run<L: Learner<char>>(&self, mut learner: L, last_step: fn(&L) -> Step) {
        let Self { vectors, trace, place } = self;
        assert_eq!(trace.steps.len(), trace.text.len() + 1, "{place}: the number of steps");
        let mut oracle = vectors.language.grammar().parser();
        let mut teacher = Teacher::new(&mut oracle, Limits::default());
        let calls = std::iter::once(vec![]).chain(trace.text.iter().map(|example| vec![chars(example)]));
        for (index, (examples, expected)) in calls.zip(&trace.steps).enumerate() {
            let place = format!("{place}, {:?}, step {index}", trace.learner);
            learner.learn(&examples, &mut teacher).unwrap_or_else(|error| panic!("{place}: {error}"));
            let step = last_step(&learner);
            assert_eq!(
                (step.strings, step.contexts, step.patterns, step.grew, step.almost_total),
                (expected.strings, expected.contexts, expected.patterns, expected.grew, expected.almost_total),
                "{place}: K, F, H, grew, almost_total"
            );
            assert_eq!(
                WordSet::of(learner.hypothesis(), vectors.bound),
                vectors.word_sets[expected.accepted],
                "{place}"
            );
        }
    }
}
