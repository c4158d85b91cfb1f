//! The four learners as the papers print them. Each step builds every nonterminal and tests every candidate rule by its
//! definition. Nothing but the oracle's answers is kept from step to step.

use std::collections::BTreeSet;

use cfglearn::grammar::{Context, Item};
use cfglearn::learner::papers::{Clark, Dual, Leiss, Primal};
use cfglearn::{Grammar, Learner, Result, Teacher};

pub type Word = Vec<char>;

/// A learner with its parameters.
#[derive(Clone, Copy, Debug)]
pub enum Kind {
    Clark { f: Option<usize> },
    Leiss { f: Option<usize> },
    Dual { r: usize, k: usize },
    Primal { r: usize, k: usize },
}

impl Kind {
    /// The library's learner.
    pub fn learner(self, alphabet: &str) -> Box<dyn Learner<char>> {
        let alphabet = alphabet.chars();
        match self {
            Self::Clark { f: None } => Box::new(Clark::new(alphabet)),
            Self::Leiss { f: None } => Box::new(Leiss::new(alphabet)),
            Self::Clark { f: Some(f) } => Box::new(Clark::new(alphabet).bounded(f).unwrap()),
            Self::Leiss { f: Some(f) } => Box::new(Leiss::new(alphabet).bounded(f).unwrap()),
            Self::Dual { r, k } => Box::new(Dual::new(r, k).unwrap()),
            Self::Primal { r, k } => Box::new(Primal::new(r, k).unwrap()),
        }
    }

    /// Its model.
    pub fn model(self, alphabet: &str, manner: Manner) -> Model {
        let letters = alphabet.chars().map(|letter| vec![letter]).chain([vec![]]).collect();
        let (examples, strings, contexts, patterns, rules, grammar) = Default::default();
        Model { kind: self, manner, letters, examples, strings, contexts, patterns, rules, grammar, started: false }
    }
}

/// How a model tests that some contexts take some words.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Manner {
    /// It asks each word in each context, as the papers count queries.
    Exhaustive,
    /// It stops at the first rejection.
    ShortCircuit,
}

/// A grammar as the papers count it: a rule is a head, the words around the holes, and the nonterminals in them.
#[derive(Default, PartialEq)]
struct Rules {
    /// For Clark and Leiß, the closed sets.
    names: Vec<Vec<Context<char>>>,
    count: usize,
    starts: Vec<usize>,
    rules: Vec<(usize, Vec<Word>, Vec<usize>)>,
}

pub struct Model {
    kind: Kind,
    manner: Manner,
    letters: Vec<Word>,
    examples: Vec<Word>,
    strings: Vec<Word>,
    contexts: Vec<Context<char>>,
    patterns: BTreeSet<Vec<Word>>,
    rules: Rules,
    grammar: Grammar<char>,
    started: bool,
}

impl Learner<char> for Model {
    fn name(&self) -> String {
        format!("{:?}", self.kind)
    }

    fn learn(&mut self, examples: &[Word], teacher: &mut Teacher<'_, char>) -> Result<bool> {
        let mut changed = false;
        if !std::mem::replace(&mut self.started, true)
            && let Kind::Clark { f } | Kind::Leiss { f } = self.kind
        {
            (self.strings, self.contexts) = (substrings(&self.letters), contexts(&[vec![]]));
            changed |= self.adopt(self.binary_rules(&self.closed_sets(f, teacher)?, teacher)?);
        }
        for example in examples {
            teacher.confirm(example)?;
            self.examples.push(example.clone());
            changed |= self.step(teacher)?;
        }
        Ok(changed)
    }

    fn hypothesis(&self) -> &Grammar<char> {
        &self.grammar
    }
}

/// A closed set of contexts and its fillers.
type Concept = (Vec<Context<char>>, Vec<Word>);

impl Model {
    fn step(&mut self, teacher: &mut Teacher<'_, char>) -> Result<bool> {
        let all_contexts = contexts(&self.examples);
        match self.kind {
            // The old K stays only if it gives the same grammar as the new, so the new one will do.
            Kind::Clark { f } => {
                self.strings = substrings(&[&self.examples[..], &self.letters].concat());
                if !self.covers() {
                    self.contexts = all_contexts;
                }
                Ok(self.adopt(self.binary_rules(&self.closed_sets(f, teacher)?, teacher)?))
            }
            Kind::Leiss { f } => {
                self.strings = substrings(&[&self.examples[..], &self.letters].concat());
                let concepts = self.closed_sets(f, teacher)?;
                if !self.is_almost_total(&concepts, teacher)? {
                    return Ok(false);
                }
                let changed = self.adopt(self.binary_rules(&concepts, teacher)?);
                if !self.covers() {
                    self.contexts = all_contexts;
                }
                Ok(changed)
            }
            Kind::Dual { r, k } => {
                self.strings = substrings(&self.examples);
                if !self.covers() {
                    (self.contexts, self.patterns) = (all_contexts, patterns(&self.examples, r));
                }
                let heads = subsets(&self.contexts, k);
                let bodies = heads.iter().map(|set| self.fillers(set, teacher)).collect::<Result<Vec<_>>>()?;
                Ok(self.adopt(self.general_rules(&heads, &bodies, teacher)?))
            }
            Kind::Primal { r, k } => {
                self.contexts = all_contexts;
                if !self.covers() {
                    (self.strings, self.patterns) = (substrings(&self.examples), patterns(&self.examples, r));
                }
                let bodies = subsets(&self.strings, k);
                let heads = bodies.iter().map(|set| self.shared(set, teacher)).collect::<Result<Vec<_>>>()?;
                Ok(self.adopt(self.general_rules(&heads, &bodies, teacher)?))
            }
        }
    }

    fn covers(&self) -> bool {
        let mut parser = self.grammar.parser();
        self.examples.iter().all(|example| parser.accepts(example))
    }

    fn adopt(&mut self, rules: Rules) -> bool {
        let mut grammar = Grammar::default();
        let ids: Vec<_> = (0..rules.count).map(|_| grammar.add_nonterminal("N")).collect();
        rules.starts.iter().for_each(|&start| grammar.add_rule(grammar.start(), [Item::Nonterminal(ids[start])]));
        for (head, pieces, holes) in &rules.rules {
            let items = pieces.iter().enumerate().flat_map(|(index, piece)| {
                let hole = holes.get(index).map(|&hole| Item::Nonterminal(ids[hole]));
                piece.iter().copied().map(Item::Terminal).chain(hole)
            });
            grammar.add_rule(ids[*head], items);
        }
        self.grammar = grammar;
        std::mem::replace(&mut self.rules, rules) != self.rules
    }

    /// `C ⊙ A ⊆ L`.
    fn take(&self, contexts: &[Context<char>], words: &[Word], teacher: &mut Teacher<'_, char>) -> Result<bool> {
        let mut all_taken = true;
        for (context, word) in contexts.iter().flat_map(|context| words.iter().map(move |word| (context, word))) {
            all_taken &= teacher.decide(&context.wrap(word))?;
            if !all_taken && self.manner == Manner::ShortCircuit {
                break;
            }
        }
        Ok(all_taken)
    }

    /// `C^K`.
    fn fillers(&self, contexts: &[Context<char>], teacher: &mut Teacher<'_, char>) -> Result<Vec<Word>> {
        select(&self.strings, |string| self.take(contexts, std::slice::from_ref(string), teacher))
    }

    /// `A^F`.
    fn shared(&self, words: &[Word], teacher: &mut Teacher<'_, char>) -> Result<Vec<Context<char>>> {
        select(&self.contexts, |context| self.take(std::slice::from_ref(context), words, teacher))
    }

    /// The closures of at most `f` contexts, of which Leiß leaves out the empty one.
    fn closed_sets(&self, f: Option<usize>, teacher: &mut Teacher<'_, char>) -> Result<Vec<Concept>> {
        let mut concepts = BTreeSet::new();
        let mut generators = vec![vec![]];
        for _ in 0..=f.unwrap_or(self.contexts.len()) {
            for generator in std::mem::take(&mut generators) {
                let fillers = self.fillers(&generator, teacher)?;
                if concepts.insert((self.shared(&fillers, teacher)?, fillers)) {
                    let extend = |context: &Context<char>| generator.iter().chain([context]).cloned().collect();
                    generators.extend(self.contexts.iter().map(extend));
                }
            }
        }
        Ok(concepts.into_iter().filter(|(set, _)| matches!(self.kind, Kind::Clark { .. }) || !set.is_empty()).collect())
    }

    fn is_almost_total(&self, concepts: &[Concept], teacher: &mut Teacher<'_, char>) -> Result<bool> {
        for (_, left) in concepts {
            for (_, right) in concepts {
                let composed = self.shared(&product(&PAIR, &[left, right]), teacher)?;
                if !composed.is_empty() && self.shared(&self.fillers(&composed, teacher)?, teacher)? != composed {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }

    fn binary_rules(&self, concepts: &[Concept], teacher: &mut Teacher<'_, char>) -> Result<Rules> {
        let start = self.shared(&self.fillers(&contexts(&[vec![]]), teacher)?, teacher)?;
        let mut rules = Vec::new();
        for (head, (contexts, fillers)) in concepts.iter().enumerate() {
            let letters = self.letters.iter().filter(|letter| fillers.contains(letter));
            rules.extend(letters.map(|letter| (head, vec![letter.clone()], vec![])));
            for holes in tuples(concepts.len(), 2) {
                let words = product(&PAIR, &[&concepts[holes[0]].1, &concepts[holes[1]].1]);
                let is_rule = match self.kind {
                    Kind::Clark { .. } => {
                        self.fillers(&self.shared(&words, teacher)?, teacher)?.iter().all(|word| fillers.contains(word))
                    }
                    _ => self.take(contexts, &words, teacher)?,
                };
                rules.extend(is_rule.then(|| (head, PAIR.to_vec(), holes)));
            }
        }
        let names: Vec<_> = concepts.iter().map(|(contexts, _)| contexts.clone()).collect();
        let starts = names.iter().position(|name| *name == start).into_iter().collect();
        Ok(Rules { count: names.len(), names, starts, rules })
    }

    /// Nonterminal `i` stands for the contexts `heads[i]` as a head, and for the strings `bodies[i]` in a body.
    fn general_rules(
        &self,
        heads: &[Vec<Context<char>>],
        bodies: &[Vec<Word>],
        teacher: &mut Teacher<'_, char>,
    ) -> Result<Rules> {
        let mut rules = Vec::new();
        for (head, contexts) in heads.iter().enumerate() {
            for pattern in &self.patterns {
                for holes in tuples(bodies.len(), pattern.len() - 1) {
                    let words = product(pattern, &holes.iter().map(|&hole| &bodies[hole]).collect::<Vec<_>>());
                    rules.extend(self.take(contexts, &words, teacher)?.then(|| (head, pattern.clone(), holes)));
                }
            }
        }
        let all: Vec<usize> = (0..heads.len()).collect();
        let starts = select(&all, |&start| self.take(&contexts(&[vec![]]), &bodies[start], teacher))?;
        Ok(Rules { names: Vec::new(), count: heads.len(), starts, rules })
    }
}

const PAIR: [Word; 3] = [Vec::new(), Vec::new(), Vec::new()];

fn select<V: Clone>(values: &[V], mut test: impl FnMut(&V) -> Result<bool>) -> Result<Vec<V>> {
    values.iter().filter_map(|value| test(value).map(|passes| passes.then(|| value.clone())).transpose()).collect()
}

/// `w0 A1 w1 … An wn`.
fn product(pieces: &[Word], holes: &[&Vec<Word>]) -> Vec<Word> {
    holes.iter().zip(&pieces[1..]).fold(vec![pieces[0].clone()], |words, (strings, piece)| {
        words.iter().flat_map(|word| strings.iter().map(move |string| [&word[..], string, piece].concat())).collect()
    })
}

/// Every list of `length` numbers below `count`.
fn tuples(count: usize, length: usize) -> impl Iterator<Item = Vec<usize>> {
    (0..count.pow(length as u32)).map(move |code| (0..length as u32).map(|i| code / count.pow(i) % count).collect())
}

/// The subsets with 1 to `k` elements.
fn subsets<V: Clone>(values: &[V], k: usize) -> Vec<Vec<V>> {
    let ascending =
        (1..=k).flat_map(|size| tuples(values.len(), size)).filter(|tuple| tuple.is_sorted_by(|a, b| a < b));
    ascending.map(|tuple| tuple.into_iter().map(|index| values[index].clone()).collect()).collect()
}

/// Each way to write a word as `u x v`.
fn cuts(word: &[char]) -> impl Iterator<Item = [&[char]; 3]> {
    (0..=word.len()).flat_map(move |i| (i..=word.len()).map(move |j| [&word[..i], &word[i..j], &word[j..]]))
}

/// `Sub(D)` in shortlex order.
fn substrings(words: &[Word]) -> Vec<Word> {
    let all: BTreeSet<_> = words.iter().flat_map(|word| cuts(word)).map(|[_, x, _]| (x.len(), x)).collect();
    all.into_iter().map(|(_, x)| x.to_vec()).collect()
}

/// `Con(D)`, the shortest first.
fn contexts(words: &[Word]) -> Vec<Context<char>> {
    let all: BTreeSet<_> =
        words.iter().flat_map(|word| cuts(word)).map(|[u, _, v]| (u.len() + v.len(), u, v)).collect();
    all.into_iter().map(|(_, u, v)| Context { left: u.to_vec(), right: v.to_vec() }).collect()
}

/// `Sub^{≤r+1}(D)`.
fn patterns(words: &[Word], r: usize) -> BTreeSet<Vec<Word>> {
    let mut all = BTreeSet::new();
    for [_, piece, rest] in words.iter().flat_map(|word| cuts(word)) {
        all.insert(vec![piece.to_vec()]);
        if r > 0 {
            all.extend(patterns(&[rest.to_vec()], r - 1).into_iter().map(|tail| [vec![piece.to_vec()], tail].concat()));
        }
    }
    all
}
