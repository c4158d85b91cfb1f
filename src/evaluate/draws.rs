//! The sentences on which precision is measured.

use std::collections::BTreeSet;
use std::ops::Range;

use crate::grammar::{NonterminalId, Sampler};
use crate::symbol::as_char;
use crate::{Grammar, Symbol};

/// In tokens. A draw that may end early gives mostly blank and tiny texts, which hide faults.
const LENGTHS: Range<usize> = 8..129;
/// A small language has fewer sentences than are wanted, so the draws for each have a bound.
const DRAWS_PER_SENTENCE: usize = 3;
/// Without a lexer a draw counts characters. It aims at these multiples of its length, until it has enough tokens.
const STRETCHES: [usize; 5] = [1, 2, 4, 4, 8];

type Rule = (NonterminalId, usize);

pub(super) struct Draws<T> {
    sampler: Sampler<T>,
    rules: Vec<Rule>,
    has_lexer: bool,
}

impl<T: Symbol> Draws<T> {
    /// The grammar must be trimmed.
    pub(super) fn new(grammar: &Grammar<T>, seed: u64) -> Self {
        let rules = grammar.nonterminals().flat_map(|id| (0..grammar.bodies(id).len()).map(move |body| (id, body)));
        Self { sampler: grammar.sampler(seed), rules: rules.collect(), has_lexer: grammar.lexer().is_some() }
    }

    /// So many distinct sentences, if they turn up.
    pub(super) fn free(&mut self, count: usize) -> BTreeSet<Vec<T>> {
        self.distinct(count, &[None])
    }

    /// The same with each rule forced into the draw in turn, and more if there are more rules.
    pub(super) fn forced(&mut self, count: usize) -> BTreeSet<Vec<T>> {
        let rules = Vec::from_iter(self.rules.iter().copied().map(Some));
        self.distinct(count.max(rules.len()), &rules)
    }

    fn distinct(&mut self, count: usize, rules: &[Option<Rule>]) -> BTreeSet<Vec<T>> {
        let mut sentences = BTreeSet::new();
        for &rule in rules.iter().cycle().take(count.saturating_mul(DRAWS_PER_SENTENCE)) {
            if sentences.len() == count {
                break;
            }
            sentences.extend(self.draw(rule));
        }
        sentences
    }

    fn draw(&mut self, through: Option<Rule>) -> Option<Vec<T>> {
        let length = self.sampler.random_length(LENGTHS);
        let mut best: Option<(usize, Vec<T>)> = None;
        for stretch in STRETCHES {
            let word = self.sampler.sample_reaching(stretch * length, through)?;
            let tokens = rough_tokens(&word);
            if self.has_lexer || tokens >= length {
                return Some(word);
            } else if best.as_ref().is_none_or(|(most, _)| tokens > *most) {
                best = Some((tokens, word));
            }
        }
        best.map(|(_, word)| word)
    }
}

/// A run of letters and digits counts once, white space not at all, and any other symbol once.
fn rough_tokens<T: Symbol>(word: &[T]) -> usize {
    let is_wordy = |symbol: &T| as_char(symbol).is_some_and(|own| own.is_alphanumeric() || own == '_');
    let runs = word.chunk_by(|left, right| is_wordy(left) && is_wordy(right));
    runs.filter(|run| !as_char(&run[0]).is_some_and(char::is_whitespace)).count()
}
