//! Each word is stored once, and known by a small id.

use std::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashTable};

/// A terminal, as its place in an alphabet.
pub(crate) type Letter = u32;

/// Names a word of one [`Words`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct WordId(u32);

impl WordId {
    pub(crate) const EMPTY: Self = Self(0);

    pub(super) fn index(self) -> usize {
        self.0 as usize
    }
}

/// Numbers words in order of first appearance, and keeps their letters in one buffer.
#[derive(Clone)]
pub(super) struct Words {
    letters: Vec<Letter>,
    /// Word `i` lies between `bounds[i]` and `bounds[i + 1]`.
    bounds: Vec<usize>,
    ids: HashTable<WordId>,
    hasher: DefaultHashBuilder,
}

impl Default for Words {
    fn default() -> Self {
        let mut words =
            Self { letters: Vec::new(), bounds: vec![0], ids: HashTable::new(), hasher: DefaultHashBuilder::default() };
        words.intern(&[]);
        words
    }
}

impl Words {
    pub(super) fn len(&self) -> usize {
        self.bounds.len() - 1
    }

    pub(super) fn letter_count(&self) -> usize {
        self.letters.len()
    }

    pub(super) fn get(&self, id: WordId) -> &[Letter] {
        &self.letters[self.bounds[id.index()]..self.bounds[id.index() + 1]]
    }

    pub(super) fn append(&self, id: WordId, buffer: &mut Vec<Letter>) {
        // Most pieces of a pattern are empty.
        if id != WordId::EMPTY {
            buffer.extend_from_slice(self.get(id));
        }
    }

    pub(super) fn find(&self, word: &[Letter]) -> Option<WordId> {
        self.ids.find(self.hasher.hash_one(word), |&id| self.get(id) == word).copied()
    }

    pub(super) fn intern(&mut self, word: &[Letter]) -> WordId {
        self.find(word).unwrap_or_else(|| {
            let id = WordId(self.len() as u32);
            let Self { letters, bounds, ids, hasher } = self;
            letters.extend_from_slice(word);
            bounds.push(letters.len());
            let hash = |id: &WordId| hasher.hash_one(&letters[bounds[id.index()]..bounds[id.index() + 1]]);
            ids.insert_unique(hash(&id), id, hash);
            id
        })
    }

    /// Forgets all but the first `len` words.
    pub(super) fn truncate(&mut self, len: usize) {
        self.ids.retain(|id| id.index() < len);
        self.bounds.truncate(len + 1);
        self.letters.truncate(self.bounds[len]);
    }
}
