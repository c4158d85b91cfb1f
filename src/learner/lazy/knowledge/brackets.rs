//! Pairs of tokens that nest in every accepted word.

use hashbrown::HashMap;

use crate::learner::lazy::Token;

/// Fewer occurrences than this pair up by chance.
const LEAST_OCCURRENCES: usize = 3;

#[derive(Clone, Debug, Default)]
pub struct Brackets {
    pairs: Vec<(Token, Token)>,
}

impl Brackets {
    pub fn of<'a>(words: impl Iterator<Item = &'a [Token]> + Clone) -> Self {
        // Only tokens that occur equally often in each word can pair up.
        let mut profiles: HashMap<Token, Vec<usize>> = HashMap::new();
        for (index, word) in words.clone().enumerate() {
            word.iter().for_each(|&token| profiles.entry(token).or_default().push(index));
        }
        let mut frequent: Vec<_> = profiles.iter().filter(|(_, profile)| profile.len() >= LEAST_OCCURRENCES).collect();
        frequent.sort_by_key(|&(token, profile)| (profile, token));
        let mut brackets = Self::default();
        for alike in frequent.chunk_by(|a, b| a.1 == b.1).filter(|alike| alike.len() <= 8) {
            for &(&open, _) in alike {
                brackets.pairs.extend(alike.iter().map(|&(&close, _)| (open, close)).filter(|pair| pair.1 != open));
            }
        }
        words.for_each(|word| brackets.note(word));
        brackets
    }

    /// Forgets the pairs that do not nest in this accepted word.
    pub fn note(&mut self, word: &[Token]) {
        self.pairs.retain(|&(open, close)| {
            let step = |depth: usize, &token: &Token| {
                (depth + usize::from(token == open)).checked_sub(usize::from(token == close))
            };
            word.iter().try_fold(0, step) == Some(0)
        });
    }

    pub fn opens(&self, token: Token) -> bool {
        self.pairs.iter().any(|pair| pair.0 == token)
    }

    pub fn closes(&self, token: Token) -> bool {
        self.pairs.iter().any(|pair| pair.1 == token) && !self.opens(token)
    }

    /// For each gap between tokens, a number for the brackets around it. A span is balanced if its ends agree.
    pub fn groups(&self, word: impl Iterator<Item = Option<Token>>) -> Vec<u64> {
        let mut open_groups = vec![Vec::new(); self.pairs.len()];
        let mut groups = vec![0];
        let mut group = 0u64;
        for (position, token) in word.enumerate() {
            for (pair, (&(open, close), stack)) in self.pairs.iter().zip(&mut open_groups).enumerate() {
                let mark = || fastrand::Rng::with_seed((position << 16 | pair) as u64).u64(..);
                if token == Some(open) {
                    stack.push(mark());
                    group ^= mark();
                } else if token == Some(close) {
                    group ^= stack.pop().unwrap_or_else(mark);
                }
            }
            groups.push(group);
        }
        groups
    }
}
