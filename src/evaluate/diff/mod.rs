//! Finds the inputs on which two parsers disagree.

mod causes;
mod inputs;
mod medleys;
mod pair;

use std::ops::ControlFlow;

use self::causes::Causes;
use self::inputs::Inputs;
use self::pair::Pair;
use super::Verdict;
use super::shrink::{Shrinker, Specimen};
use crate::{Answer, Error, Grammar, Limit, MembershipOracle, Result, Symbol};

/// How many words an oracle gets at once. Later words depend on the answers, so this is the same at any width.
const BATCH: usize = 128;
/// How many candidates one word's shrinking may try.
const MOST_CANDIDATES: usize = 500;

/// Tries a grammar's [samples](Grammar::samples) and near misses on two oracles, and gives a small case for each cause
/// of disagreement. A crash of one of them is a disagreement too.
///
/// It also strings together the smallest sentences, with two names between them, for the checks that no grammar has.
///
/// The grammar only supplies the words and guides their shrinking, so it need not be exact. The same seed and answers
/// give the same cases.
///
/// ```
/// use cfglearn::{Answer, Grammar, evaluate::Diff};
///
/// let strict = Grammar::from_bnf(r#"list ::= "[" (list ("," list)*)? "]""#)?;
/// let lenient = Grammar::from_bnf(r#"list ::= "[" (list ("," list)* ","?)? "]""#)?;
/// let found = Diff::new(&strict).inputs(500).run(&mut strict.parser(), &mut lenient.parser())?;
/// assert_eq!(String::from_iter(&found.cases[0].word), "[[],]");
/// assert_eq!(found.cases[0].verdicts[1].answer, Answer::Yes);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Diff<'g, T> {
    grammar: &'g Grammar<T>,
    inputs: usize,
    seed: u64,
    compares_outputs: bool,
}

/// What a [`Diff`] has found.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Disagreements<T> {
    /// One for each cause. The shortest case of each pair of messages comes before the second shortest of any.
    pub cases: Vec<Disagreement<T>>,
    /// How many words were tried, apart from shrinking.
    pub inputs: usize,
    /// On how many of them the oracles disagree.
    pub disagreeing: usize,
    /// The limit of an oracle that ended the search, if one did.
    pub stop: Option<Limit>,
}

/// A small word on which two oracles disagree.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Disagreement<T> {
    /// The word.
    pub word: Vec<T>,
    /// What the first oracle says, and what the second does.
    pub verdicts: [Verdict; 2],
    /// Whether the grammar derives the word.
    pub is_derived: bool,
    /// Up to four other small words that seem to have the same cause.
    pub variants: Vec<Vec<T>>,
}

impl<'g, T: Symbol> Diff<'g, T> {
    /// How many words are tried by default.
    pub const DEFAULT_INPUTS: usize = 10_000;

    /// A search with the default number of words and the seed 0.
    pub fn new(grammar: &'g Grammar<T>) -> Self {
        Self { grammar, inputs: Self::DEFAULT_INPUTS, seed: 0, compares_outputs: false }
    }

    /// Sets how many words are tried. About half are near misses.
    #[must_use]
    pub fn inputs(self, inputs: usize) -> Self {
        Self { inputs, ..self }
    }

    /// Sets the seed of the words.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Where both oracles accept, their outputs must be the same too.
    ///
    /// An output is what the oracle [explains](MembershipOracle::explain) of the word. For a program, see
    /// `Program::keep_outputs`.
    #[must_use]
    pub fn compare_outputs(self) -> Self {
        Self { compares_outputs: true, ..self }
    }

    /// Runs the search. If an oracle reaches a limit, the result has the cases so far.
    ///
    /// # Errors
    /// If an oracle is broken.
    ///
    /// # Complexity
    /// One query to each oracle for each word, and up to 500 for each word that is shrunk. Of words with like messages
    /// and a like fault, at most 40 are shrunk.
    pub fn run(
        &self,
        first: &mut dyn MembershipOracle<T>,
        second: &mut dyn MembershipOracle<T>,
    ) -> Result<Disagreements<T>> {
        let mut search = Search {
            pair: Pair::new(first, second, self.compares_outputs),
            shrinker: Shrinker::new(self.grammar),
            causes: Causes::new(self.grammar.parser()),
            inputs: 0,
            disagreeing: 0,
        };
        let stop = match search.run(Inputs::new(self.grammar, self.seed), self.inputs) {
            Ok(()) => None,
            Err(Error::Limit(limit)) => Some(limit),
            Err(error) => return Err(error),
        };
        let Search { causes, inputs, disagreeing, .. } = search;
        Ok(Disagreements { cases: causes.into_cases(), inputs, disagreeing, stop })
    }
}

struct Search<'a, 'b, 'g, T> {
    pair: Pair<'a, 'b, T>,
    shrinker: Shrinker<'g, T>,
    causes: Causes<T>,
    inputs: usize,
    disagreeing: usize,
}

impl<T: Symbol> Search<'_, '_, '_, T> {
    fn run(&mut self, mut inputs: Inputs<T>, count: usize) -> Result<()> {
        loop {
            let batch = inputs.take(BATCH.min(count - self.inputs));
            if batch.is_empty() {
                return Ok(());
            }
            let words = Vec::from_iter(batch.iter().map(Specimen::word));
            let verdicts = self.pair.ask_batch(&Vec::from_iter(words.iter().map(Vec::as_slice)))?;
            for ((specimen, word), verdicts) in batch.into_iter().zip(&words).zip(verdicts) {
                self.inputs += 1;
                inputs.medleys.note(word, verdicts.iter().any(|verdict| verdict.answer == Answer::Yes));
                if self.pair.disagree(&verdicts) {
                    self.disagreeing += 1;
                    self.examine(specimen, word, verdicts)?;
                }
            }
        }
    }

    fn examine(&mut self, mut specimen: Specimen<T>, word: &[T], mut verdicts: [Verdict; 2]) -> Result<()> {
        let Some(symptom) = self.causes.worth_shrinking(word, &verdicts) else { return Ok(()) };
        // The message on a fault changes with its surroundings. A sentence has only the message to hold its cause.
        let mut is_strict = specimen.sentence() == word;
        if !is_strict && let Some(own) = self.pair.like(specimen.sentence(), &verdicts, false)? {
            (specimen, verdicts, is_strict) = (Specimen::sound(specimen.sentence()), own, true);
        }
        let (mut outcome, mut candidates) = (Ok(()), 0..MOST_CANDIDATES);
        let mut holds = |word: &[T]| {
            match candidates.next().filter(|_| outcome.is_ok()).map(|_| self.pair.like(word, &verdicts, is_strict)) {
                Some(Ok(like)) => return ControlFlow::Continue(like.map(|like| verdicts = like).is_some()),
                Some(Err(error)) => outcome = Err(error),
                None => {}
            }
            ControlFlow::Break(())
        };
        let mut word = self.shrinker.shrink(specimen, &mut holds);
        // The fault that was made may only have led to the real one, as a comma in `[0.5]` gives `[0,.5]`.
        if let objection @ Some(_) = self.causes.objection(&word) {
            word = self.shrinker.shrink_freely(&word, |word| {
                match !word.is_empty() && self.causes.objection(word) == objection {
                    true => holds(word),
                    false => ControlFlow::Continue(false),
                }
            });
        }
        self.causes.add(symptom, word, verdicts);
        outcome
    }
}
