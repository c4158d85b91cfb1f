//! How likely the oracle is to accept a word that we made up: a logistic model, trained on each answer.

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::Seam;

/// Something about a made-up word that bears on whether it is accepted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Clue {
    /// A span was put back to the shortest word of a nonterminal that derives it.
    Collapsed,
    /// A span was deleted.
    Deleted,
    /// A span was replaced by a short word that it may have nothing to do with.
    Replaced,
    /// A span was moved to the shortest context of a nonterminal.
    Lifted,
    /// The nonterminal of a lift or replacement is not known to fit between the span's neighbours.
    OutOfPlace,
    /// A guess of this kind.
    Guessed(u32),
    Sure,
    /// The span cuts through brackets.
    Unbalanced,
    /// The word breaks a law on token counts.
    Miscounted,
    /// The word leaves the grammar at a place that the edit made.
    NewlyWrong,
    /// The word has an unseen run of this many tokens, and no shorter one.
    UnseenLength(u8),
    /// The word has this unseen run.
    Unseen(u64),
}

impl Clue {
    /// The clue's share of the log-odds before anything is known, and how fast that moves.
    fn prior(self) -> (f32, f32) {
        let weight = match self {
            Self::Unseen(_) => return (0.0, 3.0),
            Self::Sure => return (100.0, 0.0),
            Self::Collapsed => 3.0,
            Self::Deleted | Self::Lifted => 1.5,
            Self::Replaced => 0.5,
            Self::Guessed(_) => 1.0,
            Self::OutOfPlace | Self::Miscounted | Self::NewlyWrong => -1.0,
            Self::Unbalanced => -4.0,
            Self::UnseenLength(2) => -3.0,
            Self::UnseenLength(3) => -1.0,
            Self::UnseenLength(_) => -0.4,
        };
        (weight, 0.2)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Clues(SmallVec<[Clue; 6]>);

impl Clues {
    pub fn add_if(&mut self, holds: bool, clue: Clue) {
        self.0.extend(holds.then_some(clue));
    }

    pub fn add_seam(&mut self, seam: &Seam) {
        self.add_if(seam.length > 0, Clue::UnseenLength(seam.length as u8));
        self.0.extend(seam.unseen.iter().copied().map(Clue::Unseen));
    }
}

#[derive(Clone, Debug, Default)]
pub struct Odds {
    learned: HashMap<Clue, f32>,
}

impl Odds {
    pub fn chance(&self, clues: &Clues) -> f32 {
        logistic(self.total(&clues.0))
    }

    /// The chance without and with one more clue.
    pub fn chances(&self, clues: &Clues, further: Clue) -> [f32; 2] {
        let total = self.total(&clues.0);
        [total, total + self.total(&[further])].map(logistic)
    }

    fn total(&self, clues: &[Clue]) -> f32 {
        clues.iter().map(|clue| clue.prior().0 + self.learned.get(clue).unwrap_or(&0.0)).sum()
    }

    pub fn update(&mut self, clues: &Clues, accepted: bool) {
        if clues.0.contains(&Clue::Sure) {
            return;
        }
        let surprise = f32::from(u8::from(accepted)) - self.chance(clues);
        let suspects = clues.0.iter().filter(|clue| matches!(clue, Clue::Unseen(_))).count() as f32;
        for &clue in &clues.0 {
            let step = match clue {
                // One of the unseen runs is likely at fault, however little the rejection surprises.
                Clue::Unseen(_) => (surprise - 0.3) / suspects,
                _ => surprise,
            };
            *self.learned.entry(clue).or_default() += clue.prior().1 * step;
        }
    }
}

fn logistic(log_odds: f32) -> f32 {
    1.0 / (1.0 + (-log_odds).exp())
}
