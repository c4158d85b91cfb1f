//! The lazy learner, which asks only what its next decision needs.

mod engine;
mod knowledge;
mod output;
mod schedule;
mod session;
mod steps;
mod working;

pub(crate) use engine::{Engine, Hints};
pub(crate) use session::Judge;

use super::{Caveats, Token};
use crate::symbol::Interner;
use crate::{Answer, Error, Grammar, Learner, Result, Symbol, Teacher};

/// The default learner: it reads each example as one small change to its grammar, and has the oracle confirm it.
///
/// Unlike the learners of the papers it has **no convergence proof**. It promises this, also when a limit ends the run:
///
/// 1. The grammar derives every example. What is not learned yet is spelled out, and listed in the [`Caveats`].
/// 2. The grammar derives no word that the oracle has rejected, or else the [`Caveats`] list that word.
/// 3. Each nonterminal has [`Evidence`](crate::grammar::Evidence): a context, and strings accepted in it.
///
/// An unanswered query counts as neither yes nor no. The same examples, answers and seed give the same grammar.
///
/// # Complexity
/// There is no bound. In practice the queries follow the size of the grammar, at some tens for each rule, and not the
/// number or length of the examples.
#[derive(Clone, Debug)]
pub struct Lazy<T> {
    symbols: Interner<T>,
    engine: Engine,
    hypothesis: Grammar<T>,
}

impl<T: Symbol> Default for Lazy<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T: Symbol> Lazy<T> {
    /// A learner that has seen nothing, with seed 0.
    pub fn new() -> Self {
        Self { symbols: Interner::default(), engine: Engine::new(0), hypothesis: Grammar::default() }
    }

    /// Sets the seed of the random choices.
    #[must_use]
    pub fn seed(mut self, seed: u64) -> Self {
        self.engine.rng.seed(seed);
        self
    }
}

impl<T: Symbol> Learner<T> for Lazy<T> {
    fn name(&self) -> String {
        "lazy".into()
    }

    fn learn(&mut self, examples: &[Vec<T>], teacher: &mut Teacher<'_, T>) -> Result<bool> {
        teacher.begin("examples");
        for example in examples {
            match teacher.confirm(example) {
                // At a limit the engine stops too, but keeps the examples.
                Ok(()) | Err(Error::Limit(_)) => {}
                Err(error) => return Err(error),
            }
        }
        let mut tokens = |example: &Vec<T>| example.iter().map(|symbol| Token(self.symbols.intern(symbol))).collect();
        let examples: Vec<Vec<Token>> = examples.iter().map(&mut tokens).collect();
        let symbols = self.symbols.values();
        let outcome = self.engine.learn(&examples, &mut Spelling { symbols, teacher });
        let hypothesis = self.engine.grammar().map_terminals(|token| symbols[token.0 as usize].clone());
        let changed = !hypothesis.rules().eq(self.hypothesis.rules());
        self.hypothesis = hypothesis;
        outcome.map(|()| changed)
    }

    fn hypothesis(&self) -> &Grammar<T> {
        &self.hypothesis
    }

    fn prefers_batches(&self) -> bool {
        true
    }

    fn caveats(&self) -> Caveats<T> {
        let Caveats { literal_examples, derived_rejections } = self.engine.caveats();
        let spell_all = |words: Vec<Vec<Token>>| words.iter().map(|word| spell(self.symbols.values(), word)).collect();
        Caveats { literal_examples: spell_all(literal_examples), derived_rejections: spell_all(derived_rejections) }
    }
}

fn spell<T: Symbol>(symbols: &[T], word: &[Token]) -> Vec<T> {
    word.iter().map(|token| symbols[token.0 as usize].clone()).collect()
}

/// Puts the engine's questions to a teacher, in the user's symbols.
struct Spelling<'a, 'b, T> {
    symbols: &'a [T],
    teacher: &'a mut Teacher<'b, T>,
}

impl<T: Symbol> Judge for Spelling<'_, '_, T> {
    fn ask(&mut self, word: &[Token]) -> Result<Answer> {
        self.teacher.ask(&spell(self.symbols, word))
    }

    fn known(&mut self, word: &[Token]) -> Option<Answer> {
        self.teacher.known(&spell(self.symbols, word))
    }

    fn prefetch(&mut self, words: &[Vec<Token>]) -> Result<()> {
        let words: Vec<_> = words.iter().map(|word| spell(self.symbols, word)).collect();
        self.teacher.ask_all(&words).map(drop)
    }

    fn width(&self) -> usize {
        self.teacher.width()
    }

    fn begin(&mut self, step: &'static str) {
        self.teacher.begin(step);
    }

    fn checkpoint(&mut self) -> Result<()> {
        self.teacher.checkpoint()
    }

    fn check_size(&mut self, size: usize) -> Result<()> {
        self.teacher.check_size("grammar", size as u64)
    }
}
