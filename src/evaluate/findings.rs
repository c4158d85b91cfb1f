//! Where a grammar is wrong, in a form to act on: small cases, and like ones together.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::ControlFlow;

use super::shrink;
use crate::grammar::ParseError;
use crate::oracle::message::{gist, headline};
use crate::symbol::Sort;
use crate::{Answer, Grammar, MembershipOracle, Symbol};

/// How many of the words are looked at for the oracle's message.
const MOST_EXPLAINED: usize = 1_000;
/// How many of the words are shrunk.
const MOST_SHRUNK: usize = 8;
/// How many queries one word's shrinking may take.
const QUERIES_PER_WORD: usize = 100;

/// A small word that a grammar derives and the oracle rejects.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Rejection<T> {
    /// The word.
    pub word: Vec<T>,
    /// The line of the oracle's message that names the cause.
    pub message: Option<String>,
}

/// Sums up words that the grammar derives and the oracle has rejected, as up to eight that differ in kind.
///
/// It picks short words with unlike messages, and [shrinks](shrink()) each while the oracle rejects it with a like
/// message. If the oracle fails or reaches a limit, the words stay as small as they have become.
///
/// # Complexity
/// At most 800 queries.
pub fn rejections<T: Symbol>(
    grammar: &Grammar<T>,
    oracle: &mut dyn MembershipOracle<T>,
    rejected: &[Vec<T>],
) -> Vec<Rejection<T>> {
    let mut words = Vec::from_iter(rejected);
    words.sort_by_key(|word| (word.len(), *word));
    // The shortest word of each message comes before the second shortest of any.
    let mut counts = BTreeMap::new();
    let mut picked = Vec::from_iter(words.into_iter().take(MOST_EXPLAINED).map(|word| {
        let rejection = Rejection::explained(word, oracle);
        (*counts.entry(rejection.gist()).and_modify(|count| *count += 1).or_insert(0), rejection)
    }));
    picked.sort_by_key(|&(place, _)| place);

    let (mut found, mut kinds, mut has_failed) = (Vec::new(), BTreeSet::new(), false);
    for (_, mut rejection) in picked.into_iter().take(MOST_SHRUNK) {
        if !has_failed {
            has_failed = !rejection.shrink(grammar, oracle);
        }
        if kinds.insert((rejection.gist(), Sort::outline(&rejection.word))) {
            found.push(rejection);
        }
    }
    found
}

impl<T: Symbol> Rejection<T> {
    fn explained(word: &[T], oracle: &mut dyn MembershipOracle<T>) -> Self {
        Self { word: word.to_vec(), message: oracle.explain(word).map(|message| headline(&message).to_owned()) }
    }

    fn gist(&self) -> Option<String> {
        self.message.as_deref().map(gist)
    }

    /// Says whether the oracle still works.
    fn shrink(&mut self, grammar: &Grammar<T>, oracle: &mut dyn MembershipOracle<T>) -> bool {
        let (wanted, mut queries, mut works) = (self.gist(), 0..QUERIES_PER_WORD, true);
        shrink(grammar, &self.word.clone(), |word| {
            let Some(Ok(answer)) = queries.next().map(|_| oracle.ask(word).inspect_err(|_| works = false)) else {
                return ControlFlow::Break(());
            };
            let smaller = (answer == Answer::No).then(|| Self::explained(word, oracle));
            let alike = smaller.filter(|smaller| wanted.is_none() || smaller.gist() == wanted);
            ControlFlow::Continue(alike.map(|smaller| *self = smaller).is_some())
        });
        works
    }
}

/// A word that a grammar does not derive.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Miss<T> {
    /// Its place among the words, counted from zero.
    pub index: usize,
    /// Where it leaves the grammar.
    pub error: ParseError<T>,
}

/// The words that the grammar does not derive, in groups that fail alike: the grammar expects the same there, and finds
/// the same symbol, or another letter or digit. The largest group comes first, and in each the earliest word.
///
/// ```
/// let grammar = cfglearn::Grammar::from_bnf(r#"sum ::= [0-9] ("+" [0-9])*"#)?;
/// let words = ["1-2", "1+x", "1+2", "3+4+y"].map(|word| Vec::from_iter(word.chars()));
/// let groups = cfglearn::evaluate::misses(&grammar, &words);
/// assert_eq!((groups.len(), groups[0][1].index, groups[0][1].error.position), (2, 3, 4));
/// # Ok::<(), cfglearn::grammar::BnfError>(())
/// ```
pub fn misses<T: Symbol>(grammar: &Grammar<T>, words: &[impl AsRef<[T]>]) -> Vec<Vec<Miss<T>>> {
    let mut parser = grammar.parser();
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for (index, word) in words.iter().enumerate() {
        if let Err(error) = parser.parse(word.as_ref()) {
            let kind = (error.expected.clone(), error.could_end, error.found.as_ref().map(Sort::of));
            groups.entry(kind).or_default().push(Miss { index, error });
        }
    }
    let mut groups = Vec::from_iter(groups.into_values());
    groups.sort_by_key(|group| (Reverse(group.len()), group[0].index));
    groups
}
