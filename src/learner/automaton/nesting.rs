//! Finding the tokens that are brackets, and marking them in a word.
//!
//! A mark is only a hint on how to read one example. The oracle sees the tokens without it, so a wrong mark can cost
//! states and never correctness, and a token may be a bracket in one place and none in another.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use crate::learner::Token;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mark {
    Plain,
    Open,
    Close,
}

/// A token with its mark.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Marked(u32);

impl Marked {
    pub(crate) fn new(token: Token, mark: Mark) -> Self {
        Self(token.0 << 2 | mark as u32)
    }

    pub(crate) fn token(self) -> Token {
        Token(self.0 >> 2)
    }

    #[inline]
    pub(crate) fn mark(self) -> Mark {
        match self.0 & 3 {
            0 => Mark::Plain,
            1 => Mark::Open,
            _ => Mark::Close,
        }
    }
}

/// A pair of sets of tokens: any of the openers is closed by any of the closers.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Bracket {
    pub(crate) openers: BTreeSet<Token>,
    pub(crate) closers: BTreeSet<Token>,
    /// Whether its groups hold no others.
    pub(crate) is_flat: bool,
}

/// The brackets of a language, the surest first.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Nesting {
    pub(crate) brackets: Vec<Bracket>,
    /// A token that takes the meaning from the next one.
    pub(crate) escape: Option<Token>,
    /// The tokens that can end a line. After one of them a keyword may be another, as the `if` of `x if y` is.
    pub(crate) enders: BTreeSet<Token>,
}

/// Stands for a token only where it follows an [ender](Nesting::enders), or only where it does not.
fn role(token: Token, is_trailing: bool) -> Token {
    Token(token.0 | 1 << (30 + u32::from(is_trailing)))
}

/// The share of a pair's tokens that may go unmatched, as keywords do that are also names.
const STRAYS: f64 = 0.02;

/// More tokens that add up to one are the ways to begin something that it ends, such as a statement.
const MOST_OPENERS: usize = 12;

/// How many partial sums are tried for one closer.
const MOST_SUMS: usize = 100;

/// A pair that never nests is a bracket only if it spans so many tokens on average.
const WIDE: usize = 12;

/// A word with its bracket groups.
#[derive(Clone, Debug)]
pub(crate) struct Nested {
    pub(crate) tokens: Vec<Token>,
    /// Where each token ends, or for an opener its group. Zero for a closer.
    ends: Vec<u32>,
}

impl Nested {
    /// Where the token or the group at a place ends, unless it is a closer or there is none.
    pub(crate) fn item_end(&self, place: usize) -> Option<usize> {
        self.ends.get(place).map(|&end| end as usize).filter(|&end| end > 0)
    }

    pub(crate) fn marked(&self, place: usize) -> Marked {
        Marked::new(
            self.tokens[place],
            self.item_end(place).map_or(Mark::Close, |end| if end > place + 1 { Mark::Open } else { Mark::Plain }),
        )
    }
}

impl Nesting {
    pub(crate) fn nest(&self, tokens: Vec<Token>) -> Nested {
        let (mut ends, mut open) = (Vec::with_capacity(tokens.len()), Vec::new());
        for (place, marked) in self.mark(&tokens).into_iter().enumerate() {
            ends.push(if marked.mark() == Mark::Close { 0 } else { place as u32 + 1 });
            open.extend((marked.mark() == Mark::Open).then_some(place));
            if let Some(opener) = open.pop_if(|_| marked.mark() == Mark::Close) {
                ends[opener] = place as u32 + 1;
            }
        }
        Nested { tokens, ends }
    }

    /// Marks the brackets that match. Each kind is matched within the groups of the kinds before it.
    pub(crate) fn mark(&self, word: &[Token]) -> Vec<Marked> {
        let mut marked: Vec<_> = word.iter().map(|&token| Marked::new(token, Mark::Plain)).collect();
        for bracket in &self.brackets {
            for (open, close) in self.matches(&marked, bracket) {
                (marked[open], marked[close]) =
                    (Marked::new(word[open], Mark::Open), Marked::new(word[close], Mark::Close));
            }
        }
        marked
    }

    /// The places of the pairs that a further kind of bracket adds.
    fn matches(&self, word: &[Marked], bracket: &Bracket) -> Vec<(usize, usize)> {
        let (mut pairs, mut open, mut floors, mut is_escaped) = (Vec::new(), Vec::new(), vec![0], false);
        let mut is_in_flat = false;
        for (at, marked) in word.iter().enumerate() {
            let (token, floor) = (marked.token(), floors.last().copied().unwrap_or(0));
            match marked.mark() {
                Mark::Open => {
                    floors.push(open.len());
                    is_in_flat = self.brackets.iter().any(|known| known.is_flat && known.openers.contains(&token));
                }
                Mark::Close => {
                    open.truncate(floors.pop().unwrap_or(0));
                    is_in_flat = false;
                }
                Mark::Plain if is_escaped || is_in_flat => {}
                Mark::Plain if open.len() > floor && bracket.closers.contains(&token) => {
                    pairs.extend(open.pop().zip(Some(at)))
                }
                Mark::Plain if bracket.is_flat && open.len() > floor => {}
                Mark::Plain if bracket.openers.contains(&token) || bracket.openers.contains(&self.role(word, at)) => {
                    open.push(at)
                }
                Mark::Plain => {}
            }
            is_escaped = !is_escaped && Some(token) == self.escape;
        }
        pairs
    }

    fn role(&self, word: &[Marked], at: usize) -> Token {
        role(word[at].token(), at > 0 && self.enders.contains(&word[at - 1].token()))
    }

    /// Adds a bracket if at least this share of its openers, and of its closers, find a partner in the examples.
    pub(crate) fn adopt(&mut self, bracket: Bracket, examples: &[Vec<Token>], share: f64) {
        let marked: Vec<_> = examples.iter().map(|example| self.mark(example)).collect();
        let pairs: usize = marked.iter().map(|word| self.matches(word, &bracket).len()).sum();
        let count = |tokens: &BTreeSet<Token>| examples.iter().flatten().filter(|token| tokens.contains(token)).count();
        if pairs > 0 && pairs as f64 >= share * count(&bracket.openers).max(count(&bracket.closers)) as f64 {
            self.brackets.push(bracket);
        }
    }

    /// Adds the brackets that the examples show: tokens that balance inside each group of the known ones.
    pub(crate) fn discover(&mut self, examples: &[Vec<Token>]) {
        loop {
            let marked: Vec<_> = examples.iter().map(|example| self.mark(example)).collect();
            let counts = self.counts(&marked, |word, at| word[at].token());
            let roles = self.counts(&marked, |word, at| self.role(word, at));
            let candidates = counts.keys().filter_map(|&closer| {
                let by_role = || openers(closer, &counts[&closer], &roles).filter(|_| !self.enders.is_empty());
                let openers = openers(closer, &counts[&closer], &counts).or_else(by_role)?;
                let bracket = Bracket { openers, closers: [closer].into(), is_flat: false };
                let pairs: Vec<_> = marked.iter().map(|word| self.matches(word, &bracket)).collect();
                let (count, width) = (
                    pairs.iter().flatten().count(),
                    pairs.iter().flatten().map(|(open, close)| close - open).sum::<usize>(),
                );
                // Pairs come in the order of their closers, so an outer one follows an inner one.
                let nested =
                    pairs.iter().flat_map(|pairs| pairs.windows(2)).filter(|pair| pair[1].0 < pair[0].0).count();
                let is_whole = count + slack(total(&counts[&closer])) >= total(&counts[&closer]);
                // One token at each end of every example is no bracket.
                let is_frame = nested == 0
                    && pairs
                        .iter()
                        .zip(&marked)
                        .all(|(pairs, word)| pairs.iter().all(|(open, close)| 2 * (close - open) > word.len()));
                (is_whole && !is_frame && (nested > 0 || count > 2 && width >= WIDE * count)).then_some((
                    nested,
                    width,
                    Reverse(closer),
                    bracket,
                ))
            });
            match candidates.max_by_key(|&(nested, width, closer, _)| (nested, width, closer)) {
                Some((.., bracket)) => {
                    log::debug!("{bracket:?}");
                    self.brackets.push(bracket);
                }
                None => return,
            }
        }
    }

    /// For each token that is no bracket, how often it stands directly inside each group.
    fn counts(&self, words: &[Vec<Marked>], key: impl Fn(&[Marked], usize) -> Token) -> BTreeMap<Token, Counts> {
        let known: BTreeSet<_> =
            self.brackets.iter().flat_map(|bracket| bracket.openers.iter().chain(&bracket.closers)).collect();
        let (mut counts, mut groups) = (BTreeMap::<_, BTreeMap<_, _>>::new(), 0..);
        for word in words {
            let mut stack = Vec::from_iter(groups.next());
            for (at, marked) in word.iter().enumerate() {
                match (marked.mark(), stack.last()) {
                    (Mark::Open, _) => stack.extend(groups.next()),
                    (Mark::Close, _) => drop(stack.pop()),
                    (_, Some(&group)) if !known.contains(&marked.token()) && !known.contains(&self.role(word, at)) => {
                        *counts.entry(key(word, at)).or_default().entry(group).or_default() += 1
                    }
                    _ => {}
                }
            }
        }
        counts
    }
}

/// How often a token stands directly inside each group.
type Counts = BTreeMap<usize, usize>;

fn total(counts: &Counts) -> usize {
    counts.values().sum()
}

/// The strays among so many uses, with room for chance.
fn slack(count: usize) -> usize {
    (STRAYS * count as f64 + (count as f64).sqrt() / 4.0) as usize
}

/// Tokens whose counts add up to the closer's in nearly every group.
fn openers(closer: Token, wanted: &Counts, counts: &BTreeMap<Token, Counts>) -> Option<BTreeSet<Token>> {
    let others = counts.iter().filter(|(token, _)| ![closer, role(closer, false), role(closer, true)].contains(token));
    let mut others: Vec<_> = others.map(|(&token, own)| (total(own), token, own)).collect();
    others.sort_by_key(|&(total, token, _)| (Reverse(total), token));
    sum_to(wanted, slack(total(wanted)), &others, MOST_OPENERS, &mut (0..MOST_SUMS)).filter(|found| !found.is_empty())
}

/// Searches depth first, the commonest token first, for up to `room` tokens that leave no more than `tolerance`.
fn sum_to(
    rest: &Counts,
    tolerance: usize,
    tokens: &[(usize, Token, &Counts)],
    room: usize,
    budget: &mut Range<usize>,
) -> Option<BTreeSet<Token>> {
    let fits = |&&(count, _, own): &&(usize, Token, &Counts)| {
        let excess = own.iter().map(|(group, &count)| count.saturating_sub(rest.get(group).copied().unwrap_or(0)));
        excess.scan(0, |sum, excess| Some(*sum + excess).inspect(|new| *sum = *new)).all(|sum| sum <= slack(count))
    };
    let (needed, tokens) = (total(rest), Vec::from_iter(tokens.iter().filter(fits).copied()));
    for (index, &(_, token, own)) in tokens.iter().enumerate() {
        let most: usize = tokens[index..].iter().take(room).map(|token| token.0).sum();
        if most == 0 || most + tolerance < needed || budget.next().is_none() {
            break;
        }
        let less =
            rest.iter().map(|(&group, &count)| (group, count.saturating_sub(own.get(&group).copied().unwrap_or(0))));
        if let Some(mut openers) =
            sum_to(&less.filter(|&(_, count)| count > 0).collect(), tolerance, &tokens[index + 1..], room - 1, budget)
        {
            openers.insert(token);
            return Some(openers);
        }
    }
    (needed <= tolerance).then(BTreeSet::new)
}
