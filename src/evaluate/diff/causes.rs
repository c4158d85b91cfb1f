//! Which disagreements have the same cause, as far as can be told from outside.

use hashbrown::HashMap;

use super::Disagreement;
use crate::Symbol;
use crate::evaluate::Verdict;
use crate::grammar::{ParseError, Parser};
use crate::oracle::Fingerprint;
use crate::symbol::{Sort, is_in_name};

/// After so many words with one symptom that shrink to no new case, no more of them are shrunk.
const MOST_REPEATS: usize = 12;
/// The same, for all the words with one symptom.
const MOST_SHRUNK: usize = 40;
/// How many other words a case keeps.
const MOST_VARIANTS: usize = 4;

/// The verdicts on a word before it is shrunk, and what the grammar has against it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Symptom(Fingerprint);

pub(super) struct Causes<T> {
    parser: Parser<T>,
    cases: Vec<Disagreement<T>>,
    by_cause: HashMap<Fingerprint, usize>,
    /// How many words with the symptom were shrunk, and how many since the last new case.
    efforts: HashMap<Symptom, (usize, usize)>,
}

impl<T: Symbol> Causes<T> {
    pub(super) fn new(parser: Parser<T>) -> Self {
        Self { parser, cases: Vec::new(), by_cause: HashMap::new(), efforts: HashMap::new() }
    }

    /// The sort of symbol at which the word leaves the grammar, if it does, and whether that is within a name.
    pub(super) fn objection(&mut self, word: &[T]) -> Option<(Option<Sort<T>>, bool)> {
        self.parser.parse(word).err().map(|error| (error.found.as_ref().map(Sort::of), splits_name(word, &error)))
    }

    /// The word's symptom, unless enough words with it have been shrunk.
    pub(super) fn worth_shrinking(&mut self, word: &[T], verdicts: &[Verdict; 2]) -> Option<Symptom> {
        let symptom = Symptom(Fingerprint::of(&(kinds(verdicts), self.objection(word))));
        let (shrunk, repeats) = self.efforts.get(&symptom).copied().unwrap_or_default();
        (shrunk < MOST_SHRUNK && repeats < MOST_REPEATS).then_some(symptom)
    }

    /// Takes a shrunk word as a new case, or as a variant of one.
    pub(super) fn add(&mut self, symptom: Symptom, word: Vec<T>, verdicts: [Verdict; 2]) {
        let error = self.parser.parse(&word).err();
        let cause = Fingerprint::of(&(kinds(&verdicts), shape(&word, error.as_ref())));
        let mut case = Disagreement { word, verdicts, is_derived: error.is_none(), variants: Vec::new() };
        let index = *self.by_cause.entry(cause).or_insert(self.cases.len());
        let (shrunk, repeats) = self.efforts.entry(symptom).or_default();
        (*shrunk, *repeats) = (*shrunk + 1, if index == self.cases.len() { 0 } else { *repeats + 1 });
        let Some(known) = self.cases.get_mut(index) else { return self.cases.push(case) };
        if case.word.len() < known.word.len() {
            case.variants = std::mem::take(&mut known.variants);
            std::mem::swap(known, &mut case);
        }
        let outline = Sort::outline(&case.word);
        if !known.variants.iter().chain([&known.word]).any(|other| Sort::outline(other) == outline) {
            known.variants.push(case.word);
            known.variants.sort_by_key(Vec::len);
            known.variants.truncate(MOST_VARIANTS);
        }
    }

    /// The shortest case of each pair of messages comes before the second shortest of any.
    pub(super) fn into_cases(mut self) -> Vec<Disagreement<T>> {
        self.cases.sort_by(|left, right| (left.word.len(), &left.word).cmp(&(right.word.len(), &right.word)));
        let mut counts = HashMap::new();
        let mut place =
            |case: &Disagreement<T>| *counts.entry(kinds(&case.verdicts)).and_modify(|n| *n += 1).or_insert(0);
        let mut placed = Vec::from_iter(self.cases.into_iter().map(|case| (place(&case), case)));
        placed.sort_by_key(|&(place, _)| place);
        placed.into_iter().map(|(_, case)| case).collect()
    }
}

fn kinds(verdicts: &[Verdict; 2]) -> Fingerprint {
    Fingerprint::of(&verdicts.each_ref().map(Verdict::kind))
}

/// What tells apart shrunk words that have like verdicts.
fn shape<T: Symbol>(word: &[T], error: Option<&ParseError<T>>) -> Fingerprint {
    let Some(error) = error else { return Fingerprint::of(&Sort::outline(word)) };
    if error.found.is_none() || error.found_token.is_some() && !splits_name(word, error) {
        // A sound token or the end in the wrong place. Which token it is mostly makes no difference.
        Fingerprint::of(&(&error.expected, error.could_end))
    } else {
        Fingerprint::of(&Sort::outline(word))
    }
}

fn splits_name<T: Symbol>(word: &[T], error: &ParseError<T>) -> bool {
    word[..error.position].last().is_some_and(is_in_name) && error.found.as_ref().is_some_and(is_in_name)
}
