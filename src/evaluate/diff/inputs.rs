//! The words that two oracles are tried on.

use std::ops::Range;

use hashbrown::HashSet;

use super::medleys::Medleys;
use crate::evaluate::shrink::Specimen;
use crate::grammar::{NearMisses, Samples};
use crate::oracle::Fingerprint;
use crate::{Grammar, Symbol};

/// In tokens. One part that both oracles reject hides a disagreement on all the others, so the words are short.
const LENGTHS: Range<u64> = 4..49;
/// About how many characters a token has.
const TOKEN: u64 = 3;

/// Distinct words. Of ten, one is a sample, one a sample with few names, four are medleys and four near misses.
pub(super) struct Inputs<T> {
    /// A source that has run out is dropped, since it takes long to find that it has nothing.
    samples: Vec<Samples<T>>,
    misses: Option<NearMisses<T>>,
    pub(super) medleys: Medleys<T>,
    given: HashSet<Fingerprint>,
}

impl<T: Symbol> Inputs<T> {
    pub(super) fn new(grammar: &Grammar<T>, seed: u64) -> Self {
        let scale = if grammar.lexer().is_some() { 1 } else { TOKEN };
        let samples = |seed| grammar.samples(seed).lengths(LENGTHS.start..LENGTHS.end * scale);
        let (misses, medleys) = (Some(samples(seed.wrapping_add(1)).near_misses()), Medleys::new(grammar, seed));
        Self { samples: vec![samples(seed), samples(!seed).few_names()], misses, medleys, given: HashSet::new() }
    }

    /// So many words, or fewer if there are no more.
    pub(super) fn take(&mut self, count: usize) -> Vec<Specimen<T>> {
        let mut taken = Vec::new();
        while taken.len() < count {
            let mut round = Vec::new();
            self.samples.retain_mut(|samples| samples.next().map(|word| round.push(Specimen::sound(&word))).is_some());
            round.extend((0..4).filter_map(|_| self.medleys.draw()).map(|word| Specimen::sound(&word)));
            for _ in 0..4 {
                match self.misses.as_mut().and_then(NearMisses::next_fault) {
                    Some((sentence, fault)) => round.push(Specimen::faulty(sentence, fault)),
                    None => self.misses = None,
                }
            }
            if round.is_empty() {
                break;
            }
            taken.extend(round.into_iter().filter(|specimen| self.given.insert(Fingerprint::of(&specimen.word()))));
        }
        taken.truncate(count);
        taken
    }
}
