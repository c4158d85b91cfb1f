//! Where each space counts, pieces that always come together are one token. That spares the structure learner work.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use hashbrown::HashMap;

use super::chars::{is_bracket, is_wordy};
use super::lexicon::Piece;

/// Pairs of literals that become one, in the order of joining.
#[derive(Clone, Debug, Default)]
pub(super) struct Glue(Vec<[String; 2]>);

impl Glue {
    const MOST_PAIRS: usize = 256;

    pub(super) fn learn(mut texts: Vec<Vec<Piece>>) -> Self {
        let mut glue = Self::default();
        while let Some(pair) = best_pair(&texts).filter(|_| glue.0.len() < Self::MOST_PAIRS) {
            texts = texts.into_iter().map(|text| join(text, &pair)).collect();
            glue.0.push(pair);
        }
        glue
    }

    pub(super) fn apply(&self, text: Vec<Piece>) -> Vec<Piece> {
        self.0.iter().fold(text, join)
    }
}

fn join(text: Vec<Piece>, [left, right]: &[String; 2]) -> Vec<Piece> {
    let mut joined = Vec::with_capacity(text.len());
    for piece in text {
        match (joined.last_mut(), &piece) {
            (Some(Piece::Literal(last)), Piece::Literal(next)) if last == left && next == right => last.push_str(next),
            _ => joined.push(piece),
        }
    }
    joined
}

/// Two literals that never come apart, or else a literal and the space that is always on one side of it.
fn best_pair(texts: &[Vec<Piece>]) -> Option<[String; 2]> {
    let mut counts = HashMap::<&str, usize>::new();
    let mut pairs = BTreeMap::<[&str; 2], usize>::new();
    for text in texts {
        for (index, piece) in text.iter().enumerate() {
            let Piece::Literal(left) = piece else { continue };
            *counts.entry(left).or_default() += 1;
            if let Some(Piece::Literal(right)) = text.get(index + 1) {
                *pairs.entry([left, right]).or_default() += 1;
            }
        }
    }
    let spaces = |pair: [&str; 2]| pairs.get(&pair).copied().unwrap_or(0);
    let rank = |[left, right]: [&str; 2], count: usize| {
        let (always_left, always_right) = (counts[left] == count, counts[right] == count);
        let owner = match (left.trim_matches(' ').is_empty(), right.trim_matches(' ').is_empty()) {
            (false, false) => {
                let signs = !left.contains(is_wordy) && !right.contains(is_wordy);
                let together = always_left && always_right && (count > 2 || signs)
                    || signs && left == right && is_doubled(texts, left);
                return (together && !left.contains(is_bracket) && !right.contains(is_bracket))
                    .then_some((0, Reverse(count)));
            }
            (false, true) if always_left => left,
            (true, false) if always_right => right,
            _ => return None,
        };
        // An operand that happens to stand beside spaces must not take those of the signs and keywords around it.
        let enclosed = owner.contains(' ') || spaces([" ", owner]) == spaces([owner, " "]);
        match owner.contains(is_wordy) {
            // A prefix may follow a space in every example by chance.
            false => (enclosed || owner == left || owner.contains(is_bracket)).then_some((1, Reverse(count))),
            true if enclosed => Some((2, Reverse(count))),
            true => (count > 1).then_some((3, Reverse(count))),
        }
    };
    let best = pairs.iter().filter_map(|(&pair, &count)| Some((rank(pair, count)?, pair))).min()?;
    Some(best.1.map(str::to_owned))
}

/// Whether the sign comes twice in a row only between spaces, as an operator of its own does.
fn is_doubled(texts: &[Vec<Piece>], sign: &str) -> bool {
    let is = |piece: &Piece, text: &str| matches!(piece, Piece::Literal(own) if own == text);
    let mut doubles =
        texts.iter().flat_map(|text| text.windows(4)).filter(|run| is(&run[1], sign) && is(&run[2], sign)).peekable();
    doubles.peek().is_some() && doubles.all(|run| is(&run[0], " ") && is(&run[3], " "))
}
