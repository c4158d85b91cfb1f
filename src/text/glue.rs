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
    let rank = |[left, right]: [&str; 2], count: usize| {
        let (always_left, always_right) = (counts[left] == count, counts[right] == count);
        let owner = match (left.trim_matches(' ').is_empty(), right.trim_matches(' ').is_empty()) {
            (false, false) => {
                let brackets = left.contains(is_bracket) || right.contains(is_bracket);
                let sure = count > 2 || !left.contains(is_wordy) && !right.contains(is_wordy);
                return (always_left && always_right && sure && !brackets).then_some((0, Reverse(count)));
            }
            (false, true) if always_left => left,
            (true, false) if always_right => right,
            _ => return None,
        };
        // Signs go first: an operand that happens to stand between spaces must not take those of its operators.
        let wordy = owner.contains(is_wordy);
        (!wordy || count > 1).then_some((1 + u8::from(wordy), Reverse(count)))
    };
    let best = pairs.iter().filter_map(|(&pair, &count)| Some((rank(pair, count)?, pair))).min()?;
    Some(best.1.map(str::to_owned))
}
