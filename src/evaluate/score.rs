//! Precision and recall of a grammar.

use std::collections::BTreeSet;
use std::fmt;

use hashbrown::HashSet;

use super::draws::Draws;
use crate::oracle::Cache;
use crate::{Answer, Grammar, MembershipOracle, Result, Symbol};

/// How many sentences [`score`] draws for each kind of precision.
const SAMPLES: usize = 1_000;

/// How many wrong words of each kind a [`Score`] keeps.
const KEPT: usize = 10;

/// How well a grammar matches a language. Each share is between 0 and 1, and is 0 if there was nothing to measure.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Score<T> {
    /// The share that the oracle accepts of the distinct sentences drawn from the grammar.
    pub precision: f64,
    /// The same, with each rule forced into the draw in turn, so that a bad rule cannot hide by being rare.
    pub rule_precision: f64,
    /// The share of the distinct tests that the grammar derives.
    pub recall: f64,
    /// The harmonic mean of precision and recall.
    pub f1: f64,
    /// The number of nonterminals, without [helpers](Grammar::is_helper).
    pub nonterminals: usize,
    /// The number of their alternatives.
    pub rules: usize,
    /// The number of drawn sentences that got no answer. They count toward neither precision.
    pub unanswered: usize,
    /// The ten shortest drawn sentences that the oracle rejects.
    pub rejected: Vec<Vec<T>>,
    /// The ten shortest tests that the grammar does not derive.
    pub missed: Vec<Vec<T>>,
    /// All drawn sentences that the oracle rejects, for [`rejections`](super::rejections).
    pub all_rejected: Vec<Vec<T>>,
    /// The places of all tests that the grammar does not derive, repeated ones included.
    pub missed_indices: Vec<usize>,
}

impl<T> fmt::Display for Score<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { precision, rule_precision, recall, f1, nonterminals, rules, .. } = self;
        let [precision, rule_precision, recall, f1] =
            [precision, rule_precision, recall, f1].map(|&share| rounded(share, 3));
        write!(f, "precision {precision}, rule precision {rule_precision}, recall {recall}, F1 {f1}, ")?;
        write!(f, "{nonterminals} nonterminals, {rules} rules")
    }
}

/// A share with so many decimals. Only a perfect one prints as 1.
pub(super) fn rounded(share: f64, decimals: u8) -> String {
    let best = if share < 1.0 { 1.0 - 0.1f64.powi(decimals.into()) } else { share };
    format!("{:.*}", usize::from(decimals), share.min(best))
}

/// Scores a grammar: precision against the oracle, and recall on `tests`, which are words of the language.
///
/// Each kind of precision is measured on 1,000 distinct sentences, with alternatives chosen uniformly. Each reaches a
/// length drawn log-uniformly from 8 to 128 tokens, where the language has such sentences. In a text without a lexer,
/// a token is a run of letters and digits, or any other character but white space.
///
/// ```
/// use cfglearn::{Grammar, evaluate};
///
/// let grammar = Grammar::from_bnf(r#"even ::= "" | "aa" even"#)?;
/// let mut oracle = |word: &[char]| word.iter().all(|&letter| letter == 'a');
/// let score = evaluate::score(&grammar, &mut oracle, &[vec!['a'], vec!['a'; 2]], 0)?;
/// assert_eq!((score.precision, score.recall), (1.0, 0.5));
/// assert_eq!(score.missed, [['a']]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// If the oracle fails.
///
/// # Complexity
/// One parse for each test, and at most 2,000 queries, asked in batches. A grammar with more than 1,000 rules takes
/// a query more for each further rule.
pub fn score<T: Symbol>(
    grammar: &Grammar<T>,
    oracle: &mut dyn MembershipOracle<T>,
    tests: &[Vec<T>],
    seed: u64,
) -> Result<Score<T>> {
    score_with_samples(grammar, oracle, tests, seed, SAMPLES)
}

/// Like [`score`], with another number of sentences than 1,000.
///
/// # Errors
/// If the oracle fails.
pub fn score_with_samples<T: Symbol>(
    grammar: &Grammar<T>,
    oracle: &mut dyn MembershipOracle<T>,
    tests: &[Vec<T>],
    seed: u64,
    samples: usize,
) -> Result<Score<T>> {
    let useful = grammar.trimmed();
    let mut draws = Draws::new(&useful, seed);
    let (free, forced) = (draws.free(samples), draws.forced(samples));

    let mut oracle = Cache::new(oracle);
    let drawn: Vec<&[T]> = free.union(&forced).map(Vec::as_slice).collect();
    // Bounded batches let a journal keep up, and still fill a parallel oracle.
    for batch in drawn.chunks(64 * oracle.width().max(1)) {
        oracle.ask_batch(batch)?;
    }
    let precision_on = |words: &BTreeSet<Vec<T>>| {
        let count = |answer| words.iter().filter(|word| oracle.known(word) == Some(answer)).count();
        let accepted = count(Answer::Yes);
        share(accepted, accepted + count(Answer::No))
    };
    let answered = |answer| drawn.iter().copied().filter(|word| oracle.known(word) == Some(answer)).collect::<Vec<_>>();

    let mut parser = useful.parser();
    // Precision counts a sentence once, and so must recall, or a few short and common words would carry it.
    let distinct: HashSet<&[T]> = tests.iter().map(Vec::as_slice).collect();
    let missed: HashSet<&[T]> = distinct.iter().copied().filter(|test| !parser.accepts(test)).collect();
    let (precision, recall) = (precision_on(&free), share(distinct.len() - missed.len(), distinct.len()));
    Ok(Score {
        precision,
        rule_precision: precision_on(&forced),
        recall,
        f1: if precision + recall > 0.0 { 2.0 * precision * recall / (precision + recall) } else { 0.0 },
        nonterminals: grammar.named().count(),
        rules: grammar.named().map(|id| grammar.bodies(id).len()).sum(),
        unanswered: answered(Answer::Unknown).len(),
        rejected: shortest(answered(Answer::No)),
        all_rejected: answered(Answer::No).into_iter().map(<[T]>::to_vec).collect(),
        missed_indices: (0..tests.len()).filter(|&index| missed.contains(&tests[index][..])).collect(),
        missed: shortest(missed.into_iter().collect()),
    })
}

fn share(part: usize, whole: usize) -> f64 {
    part as f64 / whole.max(1) as f64
}

fn shortest<T: Symbol>(mut words: Vec<&[T]>) -> Vec<Vec<T>> {
    words.sort_unstable_by_key(|word| (word.len(), *word));
    words.into_iter().take(KEPT).map(<[T]>::to_vec).collect()
}
