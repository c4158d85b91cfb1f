//! Words that a grammar all but derives.

use hashbrown::HashSet;

use super::samples::PATIENCE;
use super::{Edit, Faults, Samples};
use crate::Symbol;
use crate::grammar::Parser;
use crate::oracle::Fingerprint;

/// How many faults are tried on one sentence.
const ATTEMPTS: usize = 8;

/// Distinct words that the grammar does not derive, each a [sample](Samples) with one small fault.
///
/// A symbol, a token or a phrase is dropped, doubled, swapped with the next or replaced; something is inserted; or the
/// end is cut off. What comes in is a word of the [dictionary](crate::Grammar::dictionary), a phrase of the sentence or
/// a single character. Each kind of fault is spread over the kinds of places, however rare one is in the sentences.
///
/// The iterator ends when 1,000 faults in a row give no new word.
#[derive(Clone, Debug)]
pub struct NearMisses<T> {
    samples: Samples<T>,
    parser: Parser<T>,
    faults: Faults<T>,
    given: HashSet<Fingerprint>,
}

impl<T: Symbol> NearMisses<T> {
    pub(super) fn new(samples: Samples<T>) -> Self {
        Self { parser: samples.grammar.parser(), faults: Faults::new(&samples.grammar), samples, given: HashSet::new() }
    }

    /// The next word, as a sentence and its fault.
    pub(crate) fn next_fault(&mut self) -> Option<(Vec<T>, Edit<T>)> {
        for _ in 0..PATIENCE / ATTEMPTS {
            let sentence = self.samples.any()?;
            let tree = self.parser.parse(&sentence).ok();
            for _ in 0..ATTEMPTS {
                let fault = self.faults.draw(&mut self.samples.sampler.drawer.rng, &sentence, tree.as_ref());
                let word = fault.apply(&sentence);
                if !self.parser.accepts(&word) && self.given.insert(Fingerprint::of(&word)) {
                    return Some((sentence, fault));
                }
            }
        }
        None
    }
}

impl<T: Symbol> Iterator for NearMisses<T> {
    type Item = Vec<T>;

    fn next(&mut self) -> Option<Vec<T>> {
        self.next_fault().map(|(sentence, fault)| fault.apply(&sentence))
    }
}
