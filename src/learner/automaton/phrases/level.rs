//! The examples as levels: what stands directly inside each pair of brackets, with each inner group as one item.

use std::ops::Range;

use crate::grammar::Context;
use crate::learner::Token;
use crate::learner::asker::pause;
use crate::learner::automaton::nesting::{Mark, Marked, Nested};

#[derive(Clone, Debug)]
pub(super) struct Level {
    pub(super) example: usize,
    pub(super) opener: Option<Marked>,
    /// Each a token, or the opener of a group.
    pub(super) items: Vec<Marked>,
    /// Where each item begins in the example, and where the last ends.
    offsets: Vec<u32>,
}

impl Level {
    /// Where these items are in the example.
    pub(super) fn tokens(&self, items: Range<usize>) -> Range<usize> {
        self.offsets[items.start] as usize..self.offsets[items.end] as usize
    }

    /// The item at an index, if that is within the level.
    pub(super) fn item(&self, index: usize) -> Option<Marked> {
        self.items.get(index).copied()
    }
}

pub(super) struct Corpus<'w> {
    pub(super) words: &'w [Nested],
    /// In the order of the examples, and within one from the inside out.
    pub(super) levels: Vec<Level>,
}

impl<'w> Corpus<'w> {
    pub(super) async fn of(words: &'w [Nested]) -> Self {
        let mut levels = Vec::new();
        for (example, word) in words.iter().enumerate() {
            pause().await;
            let begin = |opener| Level { example, opener, items: Vec::new(), offsets: Vec::new() };
            let (mut outer, mut level) = (Vec::new(), begin(None));
            for at in 0..word.tokens.len() {
                let token = word.marked(at);
                level.offsets.push(at as u32);
                match token.mark() {
                    Mark::Plain => level.items.push(token),
                    Mark::Open => {
                        level.items.push(token);
                        outer.push(std::mem::replace(&mut level, begin(Some(token))));
                    }
                    Mark::Close => levels.extend(outer.pop().map(|outer| std::mem::replace(&mut level, outer))),
                }
            }
            level.offsets.push(word.tokens.len() as u32);
            levels.push(level);
        }
        Self { words, levels }
    }

    /// Whether the examples have more than two terminators each, on average.
    pub(super) fn has_lines(&self, terminators: &[Token]) -> bool {
        let tokens = self.words.iter().flat_map(|word| &word.tokens);
        tokens.filter(|token| terminators.contains(token)).count() > 2 * self.words.len()
    }

    pub(super) fn text(&self, level: &Level, items: Range<usize>) -> &'w [Token] {
        &self.words[level.example].tokens[level.tokens(items)]
    }

    pub(super) fn context(&self, level: &Level, items: Range<usize>) -> Context<Token> {
        let (word, span) = (&self.words[level.example].tokens, level.tokens(items));
        Context { left: word[..span.start].to_vec(), right: word[span.end..].to_vec() }
    }
}
