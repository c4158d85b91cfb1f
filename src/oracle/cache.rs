use std::hash::Hash;

use hashbrown::{HashMap, HashSet};
use siphasher::sip128::{Hasher128, SipHasher13};

use super::{Answer, MembershipOracle, forward_to};
use crate::{Error, Result};

/// A 128-bit hash that stands for a word, so that memory does not grow with the words' length.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Fingerprint(u64, u64);

impl Fingerprint {
    pub(crate) fn of<T: Hash + ?Sized>(value: &T) -> Self {
        let mut hasher = SipHasher13::new();
        value.hash(&mut hasher);
        let hash = hasher.finish128();
        Self(hash.h1, hash.h2)
    }
}

/// Asks the oracle that it wraps about each word once. It keeps a 128-bit hash of a word, not the word.
#[derive(Clone, Debug)]
pub struct Cache<O> {
    inner: O,
    answers: HashMap<Fingerprint, Answer>,
}

impl<O> Cache<O> {
    /// Wraps an oracle.
    pub fn new(inner: O) -> Self {
        Self { inner, answers: HashMap::new() }
    }

    /// The answer on a word that has been asked.
    pub fn known<T: Hash>(&self, word: &[T]) -> Option<Answer> {
        self.answers.get(&Fingerprint::of(word)).copied()
    }

    /// The wrapped oracle.
    pub fn inner(&self) -> &O {
        &self.inner
    }
}

impl<T: Hash, O: MembershipOracle<T>> MembershipOracle<T> for Cache<O> {
    fn ask(&mut self, word: &[T]) -> Result<Answer> {
        let key = Fingerprint::of(word);
        if let Some(&answer) = self.answers.get(&key) {
            return Ok(answer);
        }
        let answer = self.inner.ask(word)?;
        self.answers.insert(key, answer);
        Ok(answer)
    }

    fn ask_batch(&mut self, words: &[&[T]]) -> Result<Vec<Answer>> {
        let keys: Vec<_> = words.iter().map(|word| Fingerprint::of(*word)).collect();
        let mut seen = HashSet::new();
        let (new_keys, new_words): (Vec<Fingerprint>, Vec<&[T]>) =
            keys.iter().zip(words).filter(|(key, _)| !self.answers.contains_key(*key) && seen.insert(**key)).unzip();
        if !new_words.is_empty() {
            let answers = self.inner.ask_batch(&new_words)?;
            if answers.len() != new_words.len() {
                return Err(Error::oracle(format!("{} answers to {} words", answers.len(), new_words.len())));
            }
            self.answers.extend(new_keys.into_iter().zip(answers));
        }
        Ok(keys.iter().map(|key| self.answers[key]).collect())
    }

    forward_to!(self => self.inner);
}
