//! Which tokens have stood side by side in accepted words.

use hashbrown::HashSet;
use smallvec::SmallVec;

use crate::learner::lazy::Token;

/// Stands before and after each word.
const EDGE: Token = Token(u32::MAX);
/// The longest runs of tokens that are remembered.
const LONGEST: usize = 4;

/// The runs of tokens in a new word that no accepted word has, as hashes.
#[derive(Default)]
pub struct Seam {
    /// The length of the shortest such runs, or zero if there is none.
    pub length: usize,
    pub unseen: SmallVec<[u64; 4]>,
}

impl Seam {
    /// What is new in a word that has both seams.
    pub fn worse(mut self, other: Self) -> Self {
        if self.length == other.length {
            self.unseen.extend(other.unseen);
        } else if self.length == 0 || (1..self.length).contains(&other.length) {
            return other;
        }
        self
    }
}

#[derive(Clone, Debug, Default)]
pub struct Neighbours {
    runs: HashSet<u64>,
}

fn hash(run: &[Token]) -> u64 {
    run.iter()
        .fold(1, |hash: u64, token| (hash.rotate_left(29) ^ u64::from(token.0)).wrapping_mul(0x9E37_79B9_7F4A_7C15))
}

impl Neighbours {
    pub fn note(&mut self, word: &[Token]) {
        let padded = [&[EDGE], word, &[EDGE]].concat();
        self.runs.extend((2..=LONGEST).flat_map(|length| padded.windows(length).map(hash)));
    }

    /// Whether the two have been neighbours. `None` is the edge of the word.
    pub fn met(&self, left: Option<&Token>, right: Option<&Token>) -> bool {
        self.runs.contains(&hash(&[*left.unwrap_or(&EDGE), *right.unwrap_or(&EDGE)]))
    }

    /// What is new in the word `left middle right`, looking only at `middle` and its borders.
    pub fn seam(&self, left: &[Token], middle: &[Token], right: &[Token]) -> Seam {
        let reach = LONGEST - 1;
        let mut joined: SmallVec<[Token; 32]> = SmallVec::new();
        joined.extend((left.len() < reach).then_some(EDGE));
        joined.extend_from_slice(&left[left.len().saturating_sub(reach)..]);
        joined.extend_from_slice(middle);
        joined.extend_from_slice(&right[..right.len().min(reach)]);
        joined.extend((right.len() < reach).then_some(EDGE));
        let of_length = |length| {
            let unseen: SmallVec<_> = joined.windows(length).map(hash).filter(|run| !self.runs.contains(run)).collect();
            (!unseen.is_empty()).then_some(Seam { length, unseen })
        };
        (2..=LONGEST).find_map(of_length).unwrap_or_default()
    }
}
