//! How likely the oracle is to accept a word that we made up: a logistic model, trained on each answer.

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::Seam;
use crate::learner::lazy::Token;

/// What a made-up sentence supposes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Guess {
    /// A piece of a rule is optional.
    Drop,
    /// A piece of a rule repeats.
    Repeat,
    /// A piece that a rule has twice in a row comes a third time, or all that stands in brackets comes again.
    Continue,
    /// A piece of a rule repeats with a separator that another list has.
    Separate(Token),
    /// What is optional in one gap is so in a gap with a like neighbour.
    LikeGap,
    /// A nonterminal takes a word of one that includes it.
    FromAbove,
    /// A nonterminal takes a word of one that it overlaps.
    FromBeside,
    /// A nonterminal that stands for several tokens stands for another.
    Member,
    /// A nonterminal that stands for operands and operators alike stands for any token.
    Anything,
    /// A token can stand for one that it has stood for elsewhere.
    Sibling,
    /// A phrase from elsewhere fits a gap.
    Insert,
    /// A phrase from elsewhere can stand for a symbol.
    Replace,
}

/// Something about a made-up word that bears on whether it is accepted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Clue {
    /// A span was put back to the shortest word of a nonterminal that derives it.
    Collapsed,
    /// A span was deleted.
    Deleted,
    /// A span was replaced by a short word that it may have nothing to do with.
    Replaced,
    /// A token was replaced by a more common one.
    Swapped,
    /// A span was moved to the shortest context of a nonterminal.
    Lifted,
    /// The nonterminal of a lift or replacement is not known to fit between the span's neighbours.
    OutOfPlace,
    /// A guess of this kind.
    Guessed(Guess),
    /// A guess of this kind in a rule of the nonterminal with this label.
    GuessedIn(Guess, u64),
    /// A guess of this kind with an unseen run of this many tokens, and no shorter one.
    GuessedUnseen(Guess, u8),
    /// The word breaks a law on token counts.
    Miscounted,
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
            Self::GuessedIn(..) => return (0.0, 1.0),
            Self::Guessed(Guess::Insert | Guess::Replace) => -1.0,
            Self::Guessed(Guess::Continue) => 4.0,
            Self::Guessed(Guess::Member) => -1.5,
            Self::Collapsed => 3.0,
            Self::Deleted | Self::Lifted => 1.5,
            Self::Replaced | Self::Swapped => 0.5,
            Self::Guessed(_) => 1.0,
            Self::OutOfPlace | Self::Miscounted => -1.0,

            Self::GuessedUnseen(_, length) => return Self::UnseenLength(length).prior(),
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
    pub fn add(&mut self, clue: Clue) {
        self.0.push(clue);
    }

    pub fn add_if(&mut self, holds: bool, clue: Clue) {
        self.0.extend(holds.then_some(clue));
    }

    /// Adds the seam's unseen runs, and the clue for their length.
    pub fn add_seam(&mut self, seam: &Seam, for_length: impl Fn(u8) -> Clue) {
        self.add_if(seam.length > 0, for_length(seam.length as u8));
        self.0.extend(seam.unseen.iter().copied().map(Clue::Unseen));
    }
}

#[derive(Clone, Debug, Default)]
pub struct Odds {
    learned: HashMap<Clue, f32>,
}

impl Odds {
    pub fn chance(&self, clues: &Clues) -> f32 {
        let log_odds: f32 = clues.0.iter().map(|clue| clue.prior().0 + self.learned.get(clue).unwrap_or(&0.0)).sum();
        1.0 / (1.0 + (-log_odds).exp())
    }

    pub fn update(&mut self, clues: &Clues, accepted: bool) {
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
