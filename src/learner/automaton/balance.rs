//! Finding the tokens that are brackets: those whose counts balance inside each group of the known ones.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::nesting::{Bracket, Mark, Marked, Nesting, Use};
use crate::learner::Token;

/// The share of a pair's tokens that may go unmatched, as keywords do that are also names.
const STRAYS: f64 = 0.02;

/// More tokens that add up to one are the ways to begin something that it ends, such as a statement.
const MOST_OPENERS: usize = 12;

/// How many partial sums are tried for one closer.
const MOST_SUMS: usize = 100;

/// A pair that never nests is a bracket only if it spans so many tokens on average.
const WIDE: usize = 12;

/// The share of its uses that a keyword must close, if its openers are told by their neighbours.
const CLOSING: f64 = 0.6;

/// A group that is never closed is so much worse than a closer without a group, since it takes the closer of another.
const UNCLOSED: isize = 3;

/// The words of a language, which may be brackets in only some of their uses.
#[derive(Clone, Debug, Default)]
pub(crate) struct Keywords {
    pub(crate) tokens: BTreeSet<Token>,
    /// The tokens that can end a line. After any of them a keyword tends to have one meaning.
    pub(crate) enders: BTreeSet<Token>,
}

impl Nesting {
    /// Adds the brackets that the examples show.
    pub(crate) fn discover(&mut self, examples: &[Vec<Token>], keywords: &Keywords) {
        loop {
            let marked: Vec<_> = examples.iter().map(|example| self.mark(example)).collect();
            let counts = self.counts(&marked, |word, at| Some(word[at].token()));
            let exact = counts.iter().filter_map(|(&closer, wanted)| {
                let bracket = Bracket::new(openers(closer, wanted, &counts)?, [closer]);
                let pairs = Pairs::of(self, &bracket, &marked);
                let is_whole = pairs.count + slack(total(wanted)) >= total(wanted);
                let is_wide = pairs.count > 2 && pairs.width >= WIDE * pairs.count && !pairs.are_frames;
                (is_whole && (pairs.nested > 0 || is_wide)).then_some((pairs.nested, pairs.width, bracket))
            });
            let best = |one: &(usize, usize, Bracket)| (one.0, one.1, Reverse(one.2.closers.first().copied()));
            let Some((.., bracket)) = exact.max_by_key(best).or_else(|| {
                let uses = self.counts(&marked, |word, at| {
                    Some(Use::at(word, at)).filter(|own| keywords.tokens.contains(&own.token))
                });
                let closers = counts.iter().filter(|(closer, _)| keywords.tokens.contains(closer));
                let rough = closers.filter_map(|(&closer, wanted)| {
                    let bracket = closed_by(closer, wanted, &uses, &keywords.enders)?;
                    let pairs = Pairs::of(self, &bracket, &marked);
                    let is_needed = pairs.directly_nested > 2 * slack(pairs.count);
                    (is_needed && pairs.count as f64 >= CLOSING * total(wanted) as f64).then_some((
                        pairs.directly_nested,
                        pairs.width,
                        bracket,
                    ))
                });
                rough.max_by_key(best)
            }) else {
                return;
            };
            self.brackets.push(bracket);
        }
    }

    /// For the tokens that are no brackets, by some key, how often they stand directly inside each group.
    fn counts<K: Ord>(
        &self,
        words: &[Vec<Marked>],
        key: impl Fn(&[Marked], usize) -> Option<K>,
    ) -> BTreeMap<K, Counts> {
        let known: BTreeSet<_> =
            self.brackets.iter().flat_map(|bracket| bracket.openers.iter().chain(&bracket.closers)).collect();
        let (mut counts, mut groups) = (BTreeMap::<_, Counts>::new(), 0..);
        for word in words {
            let mut stack = Vec::from_iter(groups.next());
            for (at, marked) in word.iter().enumerate() {
                match (marked.mark(), stack.last()) {
                    (Mark::Open, _) => stack.extend(groups.next()),
                    (Mark::Close, _) => drop(stack.pop()),
                    (_, Some(&group)) if !known.contains(&marked.token()) => key(word, at)
                        .into_iter()
                        .for_each(|key| *counts.entry(key).or_default().entry(group).or_default() += 1),
                    _ => {}
                }
            }
        }
        counts
    }
}

/// What a further bracket would match in the examples.
#[derive(Default)]
struct Pairs {
    count: usize,
    /// The tokens that they span.
    width: usize,
    /// How many hold another, and how many do so with no known group between the two.
    nested: usize,
    directly_nested: usize,
    /// Whether each spans most of its example. One token at each end is no bracket.
    are_frames: bool,
}

impl Pairs {
    fn of(nesting: &Nesting, bracket: &Bracket, words: &[Vec<Marked>]) -> Self {
        let mut all = Self { are_frames: true, ..Self::default() };
        for word in words {
            let pairs = nesting.matches(word, bracket);
            all.count += pairs.len();
            all.width += pairs.iter().map(|(open, close)| close - open).sum::<usize>();
            all.are_frames &= pairs.iter().all(|(open, close)| 2 * (close - open) > word.len());
            // Pairs come in the order of their closers, so an outer one follows an inner one.
            for pair in pairs.windows(2).filter(|pair| pair[1].0 < pair[0].0) {
                let count = |mark| word[pair[0].1..pair[1].1].iter().filter(|token| token.mark() == mark).count();
                all.nested += 1;
                all.directly_nested += usize::from(count(Mark::Open) == count(Mark::Close));
            }
        }
        all
    }
}

/// Uses of a keyword that are likely to mean the same.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Sort {
    All,
    /// Those after an [ender](Keywords::enders), or the others.
    Trailing(bool),
    After(Option<Token>),
    Before(Option<Token>),
}

/// The uses of keywords whose counts come nearest to a closer's, if that is near. Each step takes or drops the uses
/// that help most.
fn closed_by(
    closer: Token,
    wanted: &Counts,
    uses: &BTreeMap<Use, Counts>,
    enders: &BTreeSet<Token>,
) -> Option<Bracket> {
    let mut steps = BTreeMap::<_, BTreeSet<Use>>::new();
    // A keyword after the closer may say what it closes, as in `end if`.
    for &own in uses.keys().filter(|own| own.token != closer && own.before != Some(closer)) {
        let is_trailing = own.before.is_some_and(|before| enders.contains(&before));
        for sort in [Sort::All, Sort::Trailing(is_trailing), Sort::After(own.before), Sort::Before(own.after)] {
            steps.entry((own.token, sort)).or_default().insert(own);
        }
    }
    let mut rest = BTreeMap::from_iter(wanted.iter().map(|(&group, &count)| (group, count as isize)));
    let (mut taken, loss) = (BTreeSet::new(), |rest: isize| rest.max(-UNCLOSED * rest));
    loop {
        let openers = BTreeSet::from_iter(taken.iter().map(|own: &Use| own.token));
        let open = steps.iter().filter(|((token, _), _)| openers.len() < MOST_OPENERS || openers.contains(token));
        let changes = open.flat_map(|(_, step)| [(step, 1), (step, -1)]).map(|(step, sign)| {
            let step = Vec::from_iter(step.iter().filter(|own| taken.contains(*own) == (sign < 0)).copied());
            let mut changes = BTreeMap::<usize, isize>::new();
            for (&group, &count) in step.iter().flat_map(|own| &uses[own]) {
                *changes.entry(group).or_default() -= sign * count as isize;
            }
            let rest = |group| rest.get(group).copied().unwrap_or(0);
            let gain: isize =
                changes.iter().map(|(group, change)| loss(rest(group)) - loss(rest(group) + change)).sum();
            (gain, step, changes)
        });
        // One use fits by chance.
        let Some((_, step, changes)) = changes.max_by_key(|change| change.0).filter(|change| change.0 > 1) else {
            break;
        };
        changes.into_iter().for_each(|(group, change)| *rest.entry(group).or_default() += change);
        taken = &taken ^ &BTreeSet::from_iter(step);
    }
    let mut bracket = Bracket::new(taken.iter().map(|own| own.token), [closer]);
    let others = uses.keys().filter(|own| bracket.openers.contains(&own.token) && !taken.contains(own));
    bracket.exceptions = others.copied().collect();
    (!bracket.openers.is_empty()).then_some(bracket)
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
    let others = counts.iter().filter(|(token, _)| **token != closer);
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
