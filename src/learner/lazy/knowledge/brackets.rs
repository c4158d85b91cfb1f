//! Tokens that nest in every accepted word: `(` and `)`, or `do` and `if` with their one `end`.

use std::collections::BTreeMap;

use crate::learner::lazy::Token;

/// Fewer occurrences than this pair up by chance.
const LEAST_OCCURRENCES: u32 = 3;
/// Only this many tokens, the commonest, are considered.
const MOST_TOKENS: usize = 200;
const MOST_OPENERS: usize = 6;
/// How many sets of openers are tried for one closer.
const EFFORT: usize = 3_000;

#[derive(Clone, Debug)]
struct Bracket {
    openers: Vec<Token>,
    closer: Token,
}

impl Bracket {
    fn nests_in(&self, word: &[Token]) -> bool {
        let step = |depth: usize, token: &Token| {
            (depth + usize::from(self.openers.contains(token))).checked_sub(usize::from(*token == self.closer))
        };
        word.iter().try_fold(0, step) == Some(0)
    }
}

/// How often a token occurs in each example.
type Profile = (Token, Vec<u32>);

#[derive(Clone, Debug, Default)]
pub struct Brackets {
    all: Vec<Bracket>,
}

impl Brackets {
    /// The `likely` pairs of an opener and a closer count however seldom they occur.
    pub fn of(examples: &[Vec<Token>], likely: &[[Token; 2]]) -> Self {
        let mut profiles: BTreeMap<Token, Vec<u32>> = BTreeMap::new();
        for (index, example) in examples.iter().enumerate() {
            example
                .iter()
                .for_each(|&token| profiles.entry(token).or_insert_with(|| vec![0; examples.len()])[index] += 1);
        }
        let mut profiles: Vec<Profile> = profiles.into_iter().collect();
        profiles.sort_by_cached_key(|(_, counts)| std::cmp::Reverse(counts.iter().sum::<u32>()));
        profiles.truncate(MOST_TOKENS);
        let mut all = Vec::new();
        for (closer, counts) in profiles.iter().filter(|(_, counts)| counts.iter().sum::<u32>() >= LEAST_OCCURRENCES) {
            let bracket = |openers: &[Token]| Bracket { openers: openers.to_vec(), closer: *closer };
            let mut nests = |openers: &[Token]| examples.iter().all(|example| bracket(openers).nests_in(example));
            let others: Vec<_> = profiles.iter().filter(|(token, own)| token != closer && fits(own, counts)).collect();
            let before = all.len();
            all.extend(
                others
                    .iter()
                    .filter(|(token, own)| own == counts && nests(&[*token]))
                    .map(|(token, _)| bracket(&[*token])),
            );
            // Each further opener needs more examples to rule out chance.
            let most = (counts.iter().filter(|&&count| count > 0).count() / 3).min(MOST_OPENERS);
            let (mut openers, mut effort) = (Vec::new(), EFFORT);
            if all.len() == before && add_up(&others, counts, most, &mut openers, &mut effort, &mut nests) {
                all.push(bracket(&openers));
            }
        }
        for &[opener, closer] in likely {
            let bracket = Bracket { openers: vec![opener], closer };
            if all.iter().all(|known| known.closer != closer)
                && examples.iter().all(|example| bracket.nests_in(example))
            {
                all.push(bracket);
            }
        }
        Self { all }
    }

    /// Forgets the brackets that do not nest in this accepted word.
    pub fn note(&mut self, word: &[Token]) {
        self.all.retain(|bracket| bracket.nests_in(word));
    }

    pub fn opens(&self, token: Token) -> bool {
        self.all.iter().any(|bracket| bracket.openers.contains(&token))
    }

    pub fn closes(&self, token: Token) -> bool {
        self.all.iter().any(|bracket| bracket.closer == token) && !self.opens(token)
    }

    /// For each gap between tokens, a number for the brackets around it. A span is balanced if its ends agree.
    pub fn groups(&self, word: impl Iterator<Item = Option<Token>>) -> Vec<u64> {
        let mut open_groups = vec![Vec::new(); self.all.len()];
        let mut groups = vec![0];
        let mut group = 0u64;
        for (position, token) in word.enumerate() {
            for (kind, (bracket, stack)) in self.all.iter().zip(&mut open_groups).enumerate() {
                let mark = || fastrand::Rng::with_seed((position as u64) << 16 | kind as u64).u64(..);
                if token.is_some_and(|token| bracket.openers.contains(&token)) {
                    stack.push(mark());
                    group ^= mark();
                } else if token == Some(bracket.closer) {
                    group ^= stack.pop().unwrap_or_else(mark);
                }
            }
            groups.push(group);
        }
        groups
    }
}

fn fits(part: &[u32], whole: &[u32]) -> bool {
    part.iter().zip(whole).all(|(part, whole)| part <= whole)
}

/// Extends `chosen` by up to `most` tokens whose counts add up to `rest`, so that the whole set is `wanted`.
fn add_up(
    tokens: &[&Profile],
    rest: &[u32],
    most: usize,
    chosen: &mut Vec<Token>,
    effort: &mut usize,
    wanted: &mut dyn FnMut(&[Token]) -> bool,
) -> bool {
    let Some(example) = rest.iter().position(|&count| count > 0) else { return wanted(chosen) };
    for (token, counts) in tokens.iter().filter(|(_, counts)| most > 0 && counts[example] > 0 && fits(counts, rest)) {
        if *effort > 0 && !chosen.contains(token) {
            *effort -= 1;
            chosen.push(*token);
            let rest: Vec<u32> = rest.iter().zip(counts).map(|(rest, count)| rest - count).collect();
            if add_up(tokens, &rest, most - 1, chosen, effort, wanted) {
                return true;
            }
            chosen.pop();
        }
    }
    false
}
