//! How the examples use each token.
//!
//! A lenient parser accepts much that nobody means, such as a keyword for a name. So what counts as natural is taken
//! from the examples alone, and not from the oracle's answers.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use hashbrown::{HashMap, HashSet};

use super::Brackets;
use crate::learner::lazy::Token;

/// With fewer tokens than this in the examples, it means little that two of them have not met.
const THIN: usize = 100;

/// With this many examples, it means something that a token is in only one.
const MANY: usize = 10;

#[derive(Clone, Debug, Default)]
pub struct Habits {
    /// `None` is the edge of an example.
    pairs: HashSet<[Option<Token>; 2]>,
    frequency: HashMap<Token, usize>,
    total: usize,
    /// The tokens that only one of many examples has.
    rare: HashSet<Token>,
    /// The pairs of tokens that have stood between the same neighbours, and may end a phrase.
    siblings: BTreeSet<[Token; 2]>,
    closing: HashSet<Token>,
    after_closing: HashSet<Option<Token>>,
    opening: HashSet<Token>,
    before_opening: HashSet<Token>,
}

impl Habits {
    pub fn of(examples: &[Vec<Token>], brackets: &Brackets) -> Self {
        let mut habits = Self { total: examples.iter().map(Vec::len).sum(), ..Self::default() };
        let is_end = |token: Option<Token>| token.is_none_or(|token| brackets.closes(token));
        let mut counts: HashMap<[Option<Token>; 2], usize> = HashMap::new();
        for example in examples {
            let mut left = None;
            for right in example.iter().copied().map(Some).chain([None]) {
                *counts.entry([left, right]).or_default() += 1;
                left = right;
            }
            example.iter().for_each(|&token| *habits.frequency.entry(token).or_default() += 1);
        }
        let is_rare = |token: &Token| examples.iter().filter(|example| example.contains(token)).nth(1).is_none();
        habits.rare =
            habits.frequency.keys().copied().filter(|token| examples.len() >= MANY && is_rare(token)).collect();
        habits.pairs = counts.keys().copied().collect();
        let before = |wanted: &dyn Fn(Option<Token>) -> bool| -> HashSet<Token> {
            let tokens = counts.keys().filter(|pair| wanted(pair[1])).filter_map(|pair| pair[0]);
            tokens.filter(|&token| !brackets.opens(token)).collect()
        };
        let last = before(&is_end);
        // Besides the ends, whatever nearly always follows such tokens marks where a phrase ends.
        let mut after_last: HashMap<Token, (usize, usize)> = HashMap::new();
        for (pair, count) in counts.iter().filter(|(pair, _)| pair[0].is_some_and(|left| last.contains(&left))) {
            if let Some(right) = pair[1] {
                let (kinds, times) = after_last.entry(right).or_default();
                (*kinds, *times) = (*kinds + 1, *times + count);
            }
        }
        let marks = |token: Token| {
            after_last
                .get(&token)
                .is_some_and(|&(kinds, times)| kinds >= 2 && 4 * times >= 3 * habits.frequency[&token])
        };
        let inner: HashSet<Token> = counts.keys().filter(|pair| pair[0].is_some()).filter_map(|pair| pair[1]).collect();
        habits.closing = before(&|right| right.is_some_and(marks)).intersection(&inner).chain(&last).copied().collect();
        habits.after_closing =
            habits.pairs.iter().filter(|pair| habits.closes(pair[0].as_ref())).map(|pair| pair[1]).collect();
        let mut between: HashMap<[Token; 2], BTreeSet<Token>> = HashMap::new();
        for run in examples
            .iter()
            .flat_map(|example| example.windows(3))
            .filter(|run| habits.is_thin() || habits.closing.contains(&run[1]))
        {
            between.entry([run[0], run[2]]).or_default().insert(run[1]);
        }
        let pairs = between
            .values()
            .flat_map(|tokens| tokens.iter().flat_map(move |&one| tokens.iter().map(move |&other| [one, other])));
        habits.siblings = pairs.filter(|[one, other]| one != other).collect();
        // What opens a phrase follows several operators, and more of them than operands.
        let mut lefts: HashMap<Token, [usize; 2]> = HashMap::new();
        for [left, right] in habits.pairs.iter().filter_map(|pair| Some([pair[0]?, pair[1]?])) {
            lefts.entry(right).or_default()[usize::from(habits.closing.contains(&left))] += 1;
        }
        habits.opening = lefts
            .into_iter()
            .filter(|&(_, [operators, operands])| operators >= 3 && operators > operands)
            .map(|(token, _)| token)
            .collect();
        let before_opening =
            habits.pairs.iter().filter(|pair| pair[1].is_some_and(|token| habits.opening.contains(&token)));
        habits.before_opening =
            before_opening.filter_map(|pair| pair[0]).filter(|token| !habits.closing.contains(token)).collect();
        habits
    }

    pub fn siblings(&self, token: Token) -> impl Iterator<Item = Token> {
        self.siblings.range([token, Token(0)]..=[token, Token(u32::MAX)]).map(|&[_, other]| other)
    }

    pub fn is_rare(&self, token: Token) -> bool {
        self.rare.contains(&token)
    }

    pub fn is_thin(&self) -> bool {
        self.total < THIN
    }

    /// Whether the two stand side by side in an example. `None` is its edge.
    pub fn met(&self, left: Option<&Token>, right: Option<&Token>) -> bool {
        self.pairs.contains(&[left.copied(), right.copied()])
    }

    /// Whether each two neighbours in the word have met.
    pub fn is_usual(&self, word: &[Token]) -> bool {
        word.windows(2).all(|pair| self.met(pair.first(), pair.last()))
    }

    /// Whether they have met, or tokens in the same roles have, or the examples are too few to tell.
    pub fn may_meet(&self, left: Option<&Token>, right: Option<&Token>) -> bool {
        self.is_thin()
            || self.met(left, right)
            || left.is_none()
                && right.is_some_and(|right| self.opening.contains(right) || self.after_closing.contains(&Some(*right)))
            || self.closes(left) && self.after_closing.contains(&right.copied())
            || left.is_some_and(|left| self.before_opening.contains(left))
                && right.is_some_and(|right| self.opening.contains(right))
    }

    /// Whether the token can end a phrase, like an operand and unlike an operator.
    pub fn closes(&self, token: Option<&Token>) -> bool {
        token.is_some_and(|token| self.closing.contains(token))
    }

    pub fn is_operand(&self, token: Token) -> bool {
        self.closing.contains(&token) && self.opening.contains(&token)
    }

    /// The commonest token that is a phrase by itself, such as a name.
    pub fn commonest_operand(&self) -> Option<Token> {
        self.closing.intersection(&self.opening).copied().min_by_key(|&token| self.rank(token))
    }

    /// Puts the tokens in order, the commonest first.
    pub fn rank(&self, token: Token) -> impl Ord + use<> {
        (Reverse(self.frequency.get(&token).copied().unwrap_or(0)), token)
    }
}
