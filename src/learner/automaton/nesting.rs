//! Marking the brackets in a word.
//!
//! A mark is only a hint on how to read one example. The oracle sees the tokens without it, so a wrong mark can cost
//! states and never correctness, and a token may be a bracket in one place and none in another.

use std::collections::BTreeSet;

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

/// A token between its neighbours.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Use {
    pub(super) token: Token,
    pub(super) before: Option<Token>,
    pub(super) after: Option<Token>,
}

impl Use {
    pub(super) fn at(word: &[Marked], at: usize) -> Self {
        let [before, after] = [at.wrapping_sub(1), at + 1].map(|place| word.get(place).map(|marked| marked.token()));
        Self { token: word[at].token(), before, after }
    }
}

/// A pair of sets of tokens: any of the openers is closed by any of the closers.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Bracket {
    pub(crate) openers: BTreeSet<Token>,
    pub(crate) closers: BTreeSet<Token>,
    /// The openers that are none between some neighbours, as the `if` of `x if y` is.
    pub(crate) exceptions: BTreeSet<Use>,
    /// Whether its groups hold no others.
    pub(crate) is_flat: bool,
}

impl Bracket {
    pub(crate) fn new(openers: impl IntoIterator<Item = Token>, closers: impl IntoIterator<Item = Token>) -> Self {
        Self { openers: openers.into_iter().collect(), closers: closers.into_iter().collect(), ..Self::default() }
    }

    fn opens(&self, word: &[Marked], at: usize) -> bool {
        self.openers.contains(&word[at].token()) && !self.exceptions.contains(&Use::at(word, at))
    }
}

/// The brackets of a language, the surest first.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Nesting {
    pub(crate) brackets: Vec<Bracket>,
    /// A token that takes the meaning from the next one.
    pub(crate) escape: Option<Token>,
}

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
    pub(super) fn matches(&self, word: &[Marked], bracket: &Bracket) -> Vec<(usize, usize)> {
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
                Mark::Plain if bracket.opens(word, at) => open.push(at),
                Mark::Plain => {}
            }
            is_escaped = !is_escaped && Some(token) == self.escape;
        }
        pairs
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
}
