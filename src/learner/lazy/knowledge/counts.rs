//! Linear laws on how often tokens occur, such as "one `end` for each `do` or `if`".
//!
//! The laws that all accepted words obey form a vector space. One random member of it gives each token a weight, and a
//! word obeys them all, almost surely, if its weights cancel. All arithmetic is modulo a prime.

use fastrand::Rng;

use crate::learner::lazy::Token;

const PRIME: u64 = (1 << 31) - 1;
/// Tokens share this many columns, which keeps the cost fixed. A law on columns is still a law.
const COLUMNS: usize = 255;

/// A factor for each column, and a constant.
type Law = [u32; COLUMNS + 1];

#[derive(Clone, Debug)]
pub struct Counts {
    basis: Vec<Law>,
    mixed: Law,
}

impl Default for Counts {
    fn default() -> Self {
        let basis = (0..=COLUMNS).map(|one| std::array::from_fn(|column| u32::from(column == one))).collect();
        let mut counts = Self { basis, mixed: [0; COLUMNS + 1] };
        counts.mix();
        counts
    }
}

impl Counts {
    /// Forgets the laws that this accepted word breaks.
    pub fn note(&mut self, word: &[Token]) {
        if self.obeyed(self.weight(word)) {
            return;
        }
        let excess = |law: &Law| (weight(law, word) + u64::from(law[COLUMNS])) % PRIME;
        let Some(broken) = self.basis.iter().position(|law| excess(law) != 0) else { return };
        let broken = self.basis.swap_remove(broken);
        let scale = excess(&broken);
        for law in &mut self.basis {
            let cancel = PRIME - excess(law);
            if cancel != PRIME {
                *law = std::array::from_fn(|at| {
                    ((scale * u64::from(law[at]) + cancel * u64::from(broken[at])) % PRIME) as u32
                });
            }
        }
        self.mix();
    }

    /// The sum of the tokens' weights. Sums of parts may be added before they go to [`obeyed`](Self::obeyed).
    pub fn weight(&self, tokens: &[Token]) -> u64 {
        weight(&self.mixed, tokens)
    }

    pub fn obeyed(&self, weight: u64) -> bool {
        (weight + u64::from(self.mixed[COLUMNS])).is_multiple_of(PRIME)
    }

    fn mix(&mut self) {
        let mut rng = Rng::with_seed(self.basis.len() as u64);
        self.mixed = [0; COLUMNS + 1];
        for law in &self.basis {
            let factor = rng.u64(1..PRIME);
            for (sum, &part) in self.mixed.iter_mut().zip(law).filter(|(_, part)| **part != 0) {
                *sum = ((u64::from(*sum) + factor * u64::from(part)) % PRIME) as u32;
            }
        }
    }
}

fn weight(law: &Law, tokens: &[Token]) -> u64 {
    tokens.iter().map(|token| u64::from(law[token.0 as usize % COLUMNS])).sum()
}
