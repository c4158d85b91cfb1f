//! Which tokens have stood side by side in accepted words.

use hashbrown::{HashMap, HashSet};
use smallvec::SmallVec;

use crate::learner::lazy::Token;

/// Stands before and after each word.
const EDGE: Token = Token(u32::MAX);
/// The longest runs of tokens that are remembered.
const LONGEST: usize = 4;
/// Two tokens with this much blame are not asked about again.
const HOPELESS: f32 = 3.0;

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
    /// How many rejections each unseen run is the likely cause of.
    blame: HashMap<u64, f32>,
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

    /// Shares the blame for a rejected word among its shortest unseen runs.
    pub fn note_rejected(&mut self, word: &[Token]) {
        let unseen = self.seam(&[], word, &[]).unseen;
        unseen.iter().for_each(|&run| *self.blame.entry(run).or_default() += 1.0 / unseen.len() as f32);
    }

    /// Whether the word joins two tokens that were rejected side by side again and again, and never accepted.
    pub fn is_hopeless(&self, word: &[Token]) -> bool {
        let seam = self.seam(&[], word, &[]);
        seam.length == 2 && seam.unseen.iter().any(|run| self.blame.get(run).is_some_and(|&blame| blame >= HOPELESS))
    }

    /// The unseen runs of a word, each with how much doubt it casts.
    pub fn doubts(&self, word: &[Token]) -> Vec<(u64, f32)> {
        let padded = [&[EDGE], word, &[EDGE]].concat();
        let mut doubts = Vec::new();
        for (length, weight) in [(2, 1.0), (3, 0.25), (4, 0.08)] {
            let unseen = padded.windows(length).map(hash).filter(|run| !self.runs.contains(run));
            doubts.extend(
                unseen.map(|run| (run, weight + 2.0 * self.blame.get(&run).map_or(0.0, |blame| blame.min(1.0)))),
            );
        }
        doubts.sort_by_key(|&(run, _)| run);
        doubts.dedup_by_key(|(run, _)| *run);
        doubts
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
