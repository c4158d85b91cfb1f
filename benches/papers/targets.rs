//! The target languages, each with a direct membership test so that the oracle takes next to no time.

use cfglearn::evaluate::languages;

use crate::model::Word;

#[derive(Clone, Copy)]
pub struct Target {
    /// As in [`languages::by_name`].
    pub name: &'static str,
    pub contains: fn(&[char]) -> bool,
    /// The least `r` with which the dual and primal learners can learn it.
    pub r: usize,
}

pub const DYCK: Target = Target { name: "dyck", contains: is_balanced, r: 2 };
pub const ANBN: Target = Target { name: "anbn", contains: is_anbn, r: 1 };
pub const LUKASIEWICZ: Target =
    Target { name: "lukasiewicz", contains: |word| word.strip_suffix(&['b']).is_some_and(is_balanced), r: 2 };
pub const PALINDROMES: Target =
    Target { name: "palindromes", contains: |word| word.iter().eq(word.iter().rev()), r: 1 };
pub const PROPOSITION_2: Target = Target { name: "prop2i", contains: is_in_proposition_2, r: 1 };

impl Target {
    /// The first words in shortlex order.
    pub fn examples(&self, count: usize) -> Vec<Word> {
        languages::by_name(self.name).unwrap().grammar().words().take(count).collect()
    }
}

fn is_balanced(word: &[char]) -> bool {
    word.iter().try_fold(0_usize, |depth, &letter| if letter == 'a' { Some(depth + 1) } else { depth.checked_sub(1) })
        == Some(0)
}

/// Splits off the leading `a` and the trailing `b`, and counts them.
fn peel(word: &[char]) -> (usize, &[char], usize) {
    let m = word.iter().take_while(|&&letter| letter == 'a').count();
    let n = word.iter().rev().take_while(|&&letter| letter == 'b').count();
    (m, &word[m..word.len() - n], n)
}

fn is_anbn(word: &[char]) -> bool {
    matches!(peel(word), (m, [], n) if m == n)
}

fn is_in_proposition_2(word: &[char]) -> bool {
    match peel(word) {
        (m, ['c'], n) => n == 2 * m,
        (m, ['d'], n) => n <= m && m <= 2 * n,
        _ => false,
    }
}
