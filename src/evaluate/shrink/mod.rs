//! Makes a word small and plain, while a property holds.

mod search;
mod specimen;

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use self::search::{Scope, Search};
pub(super) use self::specimen::Specimen;
use super::Verdict;
use crate::grammar::{NonterminalId, Parser};
use crate::{Answer, Error, Grammar, Limit, MembershipOracle, Result, Symbol};

/// Shrinks a word while the grammar derives it and `holds` returns `Continue(true)`. `Break` ends the search.
///
/// It replaces subtrees of the parse tree by shortest ones or by descendants of the same nonterminal, deletes runs of
/// symbols, and rewrites text with names such as `a` and `b`, until none of these helps. `holds` gets each candidate
/// once, and only if the grammar derives it. A word that the grammar does not derive comes back as it is.
///
/// ```
/// use std::ops::ControlFlow;
///
/// let grammar = cfglearn::Grammar::from_bnf(r#"list ::= "[" ((list | [a-z_]+) ","?)* "]""#)?;
/// let has_trailing_comma = |word: &[char]| ControlFlow::Continue(word.windows(2).any(|pair| pair == [',', ']']));
/// let word = Vec::from_iter("[x,[[q_q,zz,],y]]".chars());
/// assert_eq!(String::from_iter(cfglearn::evaluate::shrink(&grammar, &word, has_trailing_comma)), "[a,]");
/// # Ok::<(), cfglearn::grammar::BnfError>(())
/// ```
///
/// # Complexity
/// A round takes O(n) parses and calls for a word of n symbols. Large parts go first, so most words take far fewer.
pub fn shrink<T: Symbol>(grammar: &Grammar<T>, word: &[T], holds: impl FnMut(&[T]) -> ControlFlow<(), bool>) -> Vec<T> {
    let mut shrinker = Shrinker::new(grammar);
    if shrinker.parser.accepts(word) { shrinker.shrink(Specimen::sound(word), holds) } else { word.to_vec() }
}

/// What [`shrink_failure`] made of a word.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Shrunk<T> {
    /// The smallest word that was found.
    pub word: Vec<T>,
    /// What the oracle says of it.
    pub verdict: Verdict,
    /// The oracle's limit that ended the search, if one did.
    pub stop: Option<Limit>,
}

/// Shrinks any word while the oracle fails on it in the same way: with the same answer, and a message that differs
/// only in numbers and quotations. It gives `None` if the oracle accepts the word.
///
/// The word is first [shrunk](shrink()) by its tree. If the grammar does not derive it, the tree is that of a sentence
/// one small change away, if there is one. Then it is shrunk with no regard to the grammar.
///
/// ```
/// use cfglearn::Answer;
///
/// let grammar = cfglearn::Grammar::from_bnf(r#"list ::= "[" (list | [a-z])* "]""#)?;
/// let mut crashes = |word: &[char]| if word.ends_with(&['!', ']', ']']) { Answer::Unknown } else { Answer::Yes };
/// let shrunk = cfglearn::evaluate::shrink_failure(&grammar, &mut crashes, &Vec::from_iter("[x[y][z!]]".chars()))?;
/// assert_eq!(String::from_iter(shrunk.unwrap().word), "!]]");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// If the oracle is broken, or reaches a limit on the word itself.
pub fn shrink_failure<T: Symbol>(
    grammar: &Grammar<T>,
    oracle: &mut dyn MembershipOracle<T>,
    word: &[T],
) -> Result<Option<Shrunk<T>>> {
    let mut verdict = Verdict::of(oracle, word)?;
    if verdict.answer == Answer::Yes {
        return Ok(None);
    }
    let (wanted, mut failure) = (verdict.kind(), None);
    let mut holds = |word: &[T]| match failure.take().map_or_else(|| Verdict::of(oracle, word), Err) {
        Ok(found) => ControlFlow::Continue((found.kind() == wanted).then(|| verdict = found).is_some()),
        Err(error) => {
            failure = Some(error);
            ControlFlow::Break(())
        }
    };
    let mut shrinker = Shrinker::new(grammar);
    let word = match Specimen::near(grammar, &mut shrinker.parser, word) {
        Some(specimen) => shrinker.shrink(specimen, &mut holds),
        None => word.to_vec(),
    };
    let word = shrinker.shrink_freely(&word, holds);
    match failure {
        None => Ok(Some(Shrunk { word, verdict, stop: None })),
        Some(Error::Limit(limit)) => Ok(Some(Shrunk { word, verdict, stop: Some(limit) })),
        Some(error) => Err(error),
    }
}

/// What one word's shrinking can leave to the next.
pub(super) struct Shrinker<'g, T> {
    grammar: &'g Grammar<T>,
    pub(super) parser: Parser<T>,
    shortest: BTreeMap<NonterminalId, Option<Vec<T>>>,
}

impl<'g, T: Symbol> Shrinker<'g, T> {
    pub(super) fn new(grammar: &'g Grammar<T>) -> Self {
        Self { grammar, parser: grammar.parser(), shortest: BTreeMap::new() }
    }

    /// The specimen's sentence stays a sentence, and its fault stays in it. So the property keeps its cause.
    pub(super) fn shrink(&mut self, specimen: Specimen<T>, holds: impl FnMut(&[T]) -> ControlFlow<(), bool>) -> Vec<T> {
        Search::run(self, specimen, Scope::Sentences, holds)
    }

    /// Any text may be a candidate.
    pub(super) fn shrink_freely(&mut self, word: &[T], holds: impl FnMut(&[T]) -> ControlFlow<(), bool>) -> Vec<T> {
        Search::run(self, Specimen::sound(word), Scope::Anything, holds)
    }
}
