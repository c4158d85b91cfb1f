//! The learner's state, and the order of its steps.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;

use fastrand::Rng;
use hashbrown::{HashMap, HashSet};

use super::audit::{EARLY, FINE, ROUGH};
use super::chart::{Chart, Step};
use super::nesting::{Bracket, Nested, Nesting};
use super::network::{Edge, Label, ModuleId, Network, StateId, Word};
use super::postpone::Postponed;
use crate::Grammar;
use crate::grammar::Context;
use crate::learner::Token;
use crate::learner::asker::Asker;

/// The oracle, for words of tokens.
pub(crate) type Oracle<'a> = Asker<'a, Word>;

/// What is known of the tokens beforehand. A wrong hint can cost queries and rules, but not correctness.
#[derive(Clone, Debug, Default)]
pub(crate) struct Hints {
    pub(crate) nesting: Nesting,
    /// Tokens that part the elements of a list.
    pub(crate) separators: Vec<Token>,
    /// Tokens that end statements.
    pub(crate) terminators: Vec<Token>,
    /// Tokens that are words of the language. A construct that begins with one gets a rule of its own.
    pub(crate) keywords: Vec<Token>,
    /// By token: the wider ones that its text is a member of too.
    pub(crate) kinds: Vec<Vec<Token>>,
    /// For a keyword that the parser may take as a name: the class of names.
    pub(crate) namesakes: BTreeMap<Token, Token>,
    /// A token that says only that its neighbours touch. Guesses leave it alone, since it passes where it says nothing.
    pub(crate) touch: Option<Token>,
    /// Classes that were made for a few places. Elsewhere one member may pass by chance, so they are never guessed.
    pub(crate) local: Vec<Token>,
    /// Whether the tokens are single characters. Then strings that fit the same places are seldom a phrase.
    pub(crate) are_characters: bool,
    /// Whether the examples are a corpus, of which a few may be given up for precision. Counterexamples may not.
    pub(crate) is_corpus: bool,
    /// By token: what the log calls it.
    pub(crate) names: Vec<String>,
}

/// A member of a module that the network has to derive.
#[derive(Clone, Debug)]
pub(crate) struct Example {
    pub(crate) module: ModuleId,
    pub(crate) text: Nested,
    pub(crate) progress: Progress,
    /// How many of the user's examples it stands for.
    pub(super) copies: usize,
    /// The edges of its last derivation, in order and each once.
    pub(super) edges: Vec<Edge>,
}

impl Example {
    pub(super) fn new(module: ModuleId, text: Nested) -> Self {
        Self { module, text, progress: Progress::Open, copies: 0, edges: Vec::new() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Progress {
    Open,
    Covered,
    /// The oracle's answers about it do not agree with each other.
    GivenUp,
}

/// How faults are mended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Stage {
    /// By [cutting](super::cut) an edge and covering the examples again.
    Growing,
    /// By [taking out](super::narrow) only what is refused.
    Narrowing { most_edges: usize },
}

#[derive(Clone, Debug)]
pub(crate) struct Engine {
    pub(crate) network: Network,
    pub(crate) hints: Hints,
    pub(crate) examples: Vec<Example>,
    /// How many examples use each edge.
    pub(super) weights: HashMap<Edge, u32>,
    /// The pairs of tokens that have been neighbours in an example.
    pub(super) neighbours: HashSet<[Option<Token>; 2]>,
    /// Edges that no example has needed, and that stay all the same.
    pub(super) guessed: HashSet<Edge>,
    /// Those of them that are copies of edges which examples have needed.
    pub(super) inherited: HashSet<Edge>,
    /// The states that a richer prefix has come to stand for.
    pub(super) enriched: BTreeSet<StateId>,
    /// For a state and a module: the members that have failed when it was called from there.
    pub(super) objections: HashMap<(StateId, ModuleId), Vec<Word>>,
    /// Members that a module has failed to learn. Its callers learn them on their own.
    pub(super) failures: HashSet<(ModuleId, Word)>,
    /// How often the fault of each short sentence has been mended.
    pub(super) mends: HashMap<Word, usize>,
    /// Edges that have been at fault.
    pub(super) banned: HashSet<Edge>,
    /// The modules whose first context still holds the rest of an example, and those whose kernel is still a part of one.
    pub(super) raw_contexts: BTreeSet<ModuleId>,
    pub(super) raw_kernels: BTreeSet<ModuleId>,
    /// The phrases of which two in a row are one.
    pub(super) lists: BTreeSet<ModuleId>,
    /// For each other phrase, the separators that its contexts take between two members. They end a whole member.
    pub(super) partings: HashSet<(ModuleId, Token)>,
    /// The first edges of faults that have been kept, with the label that was cut instead.
    pub(super) spared: HashSet<(Edge, Label)>,
    pub(crate) variants: BTreeMap<ModuleId, super::restrict::Variant>,
    pub(super) stage: Stage,
    pub(super) postponed: Postponed,
    /// For the innermost member of a fault: how many sentences have needed a variant for it.
    pub(super) demands: HashMap<Word, usize>,
    /// How many of them earn it.
    pub(super) least_demand: usize,
    pub(super) proposals: Vec<super::phrases::Proposal>,
    /// Common tokens in no order. A place that takes them takes anything, and says nothing about a phrase.
    pub(super) nonsense: Word,
    /// How the choices begin that have been looked at as phrases.
    pub(super) surveyed: Vec<BTreeSet<Token>>,
    /// The edges that have been cut once in favour of a phrase.
    pub(super) widened: HashSet<(Edge, ModuleId)>,
    /// Sentences that the oracle has rejected, and that the network may derive.
    pub(crate) rejected: BTreeSet<Word>,
    /// How many tokens of its sentences have lately come between two faults.
    pub(super) fault_distance: usize,
    /// The share of them that has got an answer.
    pub(super) answered_share: f64,
    /// The rules as they were last printed for an audit, and how many audits have drawn from them.
    pub(super) printed: Option<(Arc<Grammar<Token>>, usize)>,
    pub(super) rng: Rng,
}

impl Engine {
    pub(crate) fn new(hints: Hints, seed: u64) -> Self {
        Self {
            network: Network::default(),
            hints,
            examples: Vec::new(),
            weights: HashMap::new(),
            neighbours: HashSet::new(),
            guessed: HashSet::new(),
            inherited: HashSet::new(),
            enriched: BTreeSet::new(),
            objections: HashMap::new(),
            failures: HashSet::new(),
            mends: HashMap::new(),
            banned: HashSet::new(),
            raw_contexts: BTreeSet::new(),
            raw_kernels: BTreeSet::new(),
            lists: BTreeSet::new(),
            partings: HashSet::new(),
            spared: HashSet::new(),
            variants: BTreeMap::new(),
            stage: Stage::Growing,
            postponed: Postponed::default(),
            demands: HashMap::new(),
            least_demand: 2,
            proposals: Vec::new(),
            nonsense: Vec::new(),
            surveyed: Vec::new(),
            widened: HashSet::new(),
            rejected: BTreeSet::new(),
            fault_distance: 16,
            answered_share: 1.0,
            printed: None,
            rng: Rng::with_seed(seed),
        }
    }

    /// Learns from further examples.
    pub(crate) async fn learn(&mut self, words: Vec<Word>, oracle: &Oracle<'_>) {
        let is_first = self.is_blank();
        if !words.is_empty() {
            self.grow(words, oracle).await;
            self.finish(is_first, oracle).await;
        }
    }

    fn is_blank(&self) -> bool {
        self.network.modules().len() == 0
    }

    /// The first half of learning: covers the examples, and mends the common faults.
    pub(crate) async fn grow(&mut self, mut words: Vec<Word>, oracle: &Oracle<'_>) {
        words.sort_by(|a, b| (a.len(), a).cmp(&(b.len(), b)));
        let (mut texts, mut copies) = (Vec::new(), Vec::new());
        for same in words.chunk_by(|a, b| a == b) {
            let padded = || [None].into_iter().chain(same[0].iter().copied().map(Some)).chain([None]);
            self.neighbours.extend(padded().zip(padded().skip(1)).map(<[_; 2]>::from));
            texts.push(self.hints.nesting.nest(same[0].clone()));
            copies.push(same.len());
        }
        let Some(first) = texts.first() else { return };
        if self.is_blank() {
            for Bracket { openers, closers, .. } in &self.hints.nesting.brackets {
                let [openers, closers] = [openers, closers].map(|own| self.show(&Vec::from_iter(own.iter().copied())));
                log::debug!("the brackets {openers} are closed by {closers}");
            }
            self.network.add_module(
                None,
                vec![Context { left: Vec::new(), right: Vec::new() }],
                vec![first.tokens.clone()],
            );
            if !self.hints.are_characters {
                self.find_phrases(&texts, oracle).await;
            }
        }
        self.stage = Stage::Growing;
        // Faults are found while little has been built on them.
        let example = |(text, copies)| Example { copies, ..Example::new(ModuleId::TOP, text) };
        let (mut examples, mut count) = (texts.into_iter().zip(copies).map(example), 2);
        while examples.len() > 0 {
            self.examples.extend(examples.by_ref().take(count));
            self.cover(oracle).await;
            self.audit_until(if examples.len() > 0 { EARLY } else { ROUGH }, oracle).await;
            self.absorb(oracle).await;
            self.widen(oracle).await;
            self.adopt_phrases(oracle).await;
            log::debug!("with {} examples the network has {} edges", self.examples.len(), self.network.edge_count());
            count *= 2;
        }
    }

    /// The second half: goes beyond the examples, and mends the rare faults.
    pub(crate) async fn finish(&mut self, is_first: bool, oracle: &Oracle<'_>) {
        if self.is_blank() {
            return;
        }
        if is_first {
            // What guessing can add is cheaper that way, and what the transplants add suggests more.
            self.guess(oracle).await;
            self.transplant(oracle).await;
            self.trim().await;
        }
        self.guess(oracle).await;
        // A merge rests on a sample, so later it could undo what a counterexample has taught.
        if is_first {
            self.merge(oracle).await;
        }
        self.audit_until(FINE / 2, oracle).await;
        self.prune().await;
        self.trim().await;
        self.begin_narrowing();
        let mut is_precise = self.audit_finally(oracle).await;
        self.trim().await;
        self.unshare().await;
        self.prune().await;
        let unmerged = self.clone();
        if is_first && self.merge(oracle).await {
            self.prune().await;
            let is_merged_precise = self.audit_finally(oracle).await;
            if is_merged_precise || !unmerged.is_clearly_better_than(self) {
                is_precise = is_merged_precise;
            } else {
                log::debug!("the merges are undone");
                *self = unmerged;
            }
        }
        if !is_precise && self.hints.is_corpus {
            self.concede(oracle).await;
        }
        self.trim().await;
        self.drop_unused();
        log::debug!("the network:\n{self}");
    }

    /// The sentences among the examples that the network derives.
    pub(crate) fn covered(&self) -> HashSet<&[Token]> {
        self.covered_examples().map(|example| &example.text.tokens[..]).collect()
    }

    pub(super) fn covered_examples(&self) -> impl Iterator<Item = &Example> {
        self.examples.iter().filter(|example| example.module == ModuleId::TOP && example.progress == Progress::Covered)
    }

    pub(super) fn chart(&self, module: ModuleId, word: &[Token]) -> Chart {
        Chart::of(&self.network, self.network[module].start, word, &self.hints.kinds)
    }

    pub(super) fn derives(&self, module: ModuleId, word: &[Token]) -> bool {
        self.chart(module, word).reaches(self.network[module].exit, word.len())
    }

    /// A derivation of a sentence that reads each token as itself, and only a kernel where a variant is to come.
    pub(super) fn derivation(&self, word: &[Token]) -> Option<Vec<Step>> {
        let top = &self.network[ModuleId::TOP];
        let may_read = |edge: Edge, span| !self.postponed.spells(edge) || self.network.text(&edge.label) == &word[span];
        let chart = Chart::with_calls(&self.network, top.start, word, &[], may_read);
        chart.reaches(top.exit, word.len()).then(|| chart.steps(top.exit))
    }

    /// The edges of an example's derivation, or else how far it is read.
    pub(super) fn edges_for(&self, example: usize) -> Result<Vec<Edge>, usize> {
        let Example { module, text, .. } = &self.examples[example];
        let (chart, exit) = (self.chart(*module, &text.tokens), self.network[*module].exit);
        chart.reaches(exit, text.tokens.len()).then(|| edges_of(&chart.steps(exit))).ok_or(chart.frontier())
    }

    pub(crate) fn weight(&self, edge: Edge) -> u32 {
        self.weights.get(&edge).copied().unwrap_or(0)
    }

    /// How many examples, roughly, come to a state.
    pub(super) fn visits(&self, state: StateId) -> u32 {
        self.network[state].incoming.iter().map(|&edge| self.weight(edge)).sum()
    }

    /// Whether an edge would let a list of phrases pass for one, which makes parsing slow and says nothing new.
    pub(super) fn would_repeat(&self, from: StateId, label: Label) -> bool {
        let own = &self.network[from];
        let (phrase, exit) = (self.base(own.module), self.network[own.module].exit);
        let goes_on = match label {
            Label::Call(callee) => self.base(callee) == phrase && self.lists.contains(&phrase),
            Label::Token(token) => self.network.is_phrase(phrase) && self.hints.separators.contains(&token),
            Label::Empty => false,
        };
        goes_on && own.outgoing.iter().any(|edge| edge.to == exit)
    }

    /// Whether a state can end a phrase of which two in a row are one.
    pub(super) fn is_whole_element(&self, from: StateId) -> bool {
        let module = self.network[from].module;
        self.lists.contains(&self.base(module))
            && self.network.has(Edge { from, label: Label::Empty, to: self.network[module].exit })
    }

    /// Whether an edge may not be added.
    pub(super) fn is_barred(&self, edge: Edge) -> bool {
        self.banned.contains(&edge) || self.network.would_empty(edge)
    }

    /// The members of a module that have failed when it was called from a state.
    pub(super) fn objections(&self, from: StateId, callee: ModuleId) -> impl Iterator<Item = &Word> {
        self.objections.get(&(from, callee)).into_iter().flatten().filter(move |member| self.derives(callee, member))
    }

    pub(super) fn object(&mut self, from: StateId, callee: ModuleId, member: Word) {
        let known = self.objections.entry((from, callee)).or_default();
        known.extend((!known.contains(&member)).then_some(member));
    }

    /// Notes the edges of an example's derivation, or that it is given up.
    pub(super) fn settle(&mut self, example: usize, edges: Option<Vec<Edge>>) {
        let example = &mut self.examples[example];
        example.progress = if edges.is_some() { Progress::Covered } else { Progress::GivenUp };
        edges.iter().flatten().for_each(|&edge| *self.weights.entry(edge).or_default() += 1);
        std::mem::replace(&mut example.edges, edges.unwrap_or_default())
            .into_iter()
            .for_each(|edge| *self.weights.entry(edge).or_default() -= 1);
    }

    /// The examples whose derivation takes an edge.
    pub(super) fn users(&self, edge: Edge) -> impl Iterator<Item = usize> {
        let uses = move |example: &Example| example.edges.binary_search(&edge).is_ok();
        (0..self.examples.len()).filter(move |&index| uses(&self.examples[index])).take(self.weight(edge) as usize)
    }

    /// Takes an edge out, and reopens the examples that used it.
    pub(super) fn cut(&mut self, edge: Edge) {
        self.network.unlink(edge);
        for example in Vec::from_iter(self.users(edge)) {
            self.examples[example].progress = Progress::Open;
        }
    }
}

/// The edges of a derivation, in order and each once.
pub(super) fn edges_of(steps: &[Step]) -> Vec<Edge> {
    let mut edges = Vec::from_iter(HashSet::<Edge>::from_iter(steps.iter().map(|step| step.edge)));
    edges.sort_unstable();
    edges
}

/// A part of an example that a module has to derive.
#[derive(Clone, Debug)]
pub(super) struct Lesson {
    pub(super) module: ModuleId,
    pub(super) span: Range<usize>,
}
