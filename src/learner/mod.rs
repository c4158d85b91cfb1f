//! The learners, and the trait that makes them interchangeable.

pub(crate) mod asker;
pub mod automaton;
pub mod lazy;
pub mod on_demand;
pub mod papers;
pub mod substitutable;
mod teacher;

pub use teacher::Teacher;

use crate::{Grammar, Result, Symbol};

/// A terminal inside a learner. Tokens are numbered densely from zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Token(pub u32);

impl Token {
    /// A word in the symbols that its tokens number.
    pub(crate) fn spell<T: Clone>(word: &[Self], symbols: &[T]) -> Vec<T> {
        word.iter().map(|token| symbols[token.0 as usize].clone()).collect()
    }
}

/// Turns examples and an oracle's answers into a grammar.
///
/// A learner is valid from construction, and stays so after an error: a later call goes on from there.
pub trait Learner<T: Symbol> {
    /// A short name for tables, with the parameters: `dual(r=1, k=2)`.
    fn name(&self) -> String;

    /// Takes further examples, in order, and says whether the hypothesis changed.
    ///
    /// With no examples it only finishes work that is due, such as what a limit cut short.
    ///
    /// # Errors
    /// Whatever the teacher returns, and bad examples.
    fn learn(&mut self, examples: &[Vec<T>], teacher: &mut Teacher<'_, T>) -> Result<bool>;

    /// Takes a negative counterexample: a word that the hypothesis derives and the language lacks. Says whether the
    /// hypothesis changed.
    ///
    /// A learner that can use one should no longer derive the word afterwards, and should do nothing with a word that
    /// it does not derive. By default the word is ignored.
    ///
    /// # Errors
    /// Whatever the teacher returns.
    fn refute(&mut self, _word: &[T], _teacher: &mut Teacher<'_, T>) -> Result<bool> {
        Ok(false)
    }

    /// The current grammar.
    fn hypothesis(&self) -> &Grammar<T>;

    /// Whether the learner does better when it gets all the examples in one call than one by one.
    fn prefers_batches(&self) -> bool {
        false
    }

    /// Where the learner knows that its hypothesis falls short.
    fn caveats(&self) -> Caveats<T> {
        Caveats::default()
    }

    /// How much a further example would add, if the learner estimates that.
    fn held_out(&self) -> Option<HeldOut> {
        None
    }
}

impl<T: Symbol, L: Learner<T> + ?Sized> Learner<T> for Box<L> {
    fn name(&self) -> String {
        (**self).name()
    }

    fn learn(&mut self, examples: &[Vec<T>], teacher: &mut Teacher<'_, T>) -> Result<bool> {
        (**self).learn(examples, teacher)
    }

    fn refute(&mut self, word: &[T], teacher: &mut Teacher<'_, T>) -> Result<bool> {
        (**self).refute(word, teacher)
    }

    fn hypothesis(&self) -> &Grammar<T> {
        (**self).hypothesis()
    }

    fn prefers_batches(&self) -> bool {
        (**self).prefers_batches()
    }

    fn caveats(&self) -> Caveats<T> {
        (**self).caveats()
    }

    fn held_out(&self) -> Option<HeldOut> {
        (**self).held_out()
    }
}

/// Where a hypothesis is known to fall short.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Caveats<T> {
    /// Examples that the grammar only spells out, because a limit came before they were learned.
    pub literal_examples: Vec<Vec<T>>,
    /// Words that the grammar derives although the oracle rejected them. With a real parser, these mostly break a
    /// rule that no context-free grammar can state.
    pub derived_rejections: Vec<Vec<T>>,
}

/// What comes of holding out each example in turn, and keeping only the rules that the others use.
///
/// `needed / examples` estimates the chance that a further example from the same source has something new. It errs on
/// the high side where the learner would have guessed a rule, and is blind to new members of a class of tokens.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct HeldOut {
    /// The distinct examples.
    pub examples: usize,
    /// Those that use a rule which no other example does.
    pub needed: usize,
}

impl<T> Default for Caveats<T> {
    fn default() -> Self {
        Self { literal_examples: Vec::new(), derived_rejections: Vec::new() }
    }
}
