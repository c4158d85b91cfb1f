//! The automaton learner, for large languages with brackets.

mod audit;
mod balance;
mod blame;
mod chart;
mod concede;
mod cover;
mod cut;
mod engine;
mod examine;
mod extract;
mod fans;
mod fits;
mod guess;
mod merge;
mod narrow;
mod nesting;
pub(crate) mod network;
mod phrases;
mod postpone;
mod prune;
mod refute;
mod restrict;
mod show;
mod split;
mod strangers;
#[cfg(test)]
mod tests;
mod transplant;
mod trim;

use std::collections::BTreeSet;

pub(crate) use balance::Keywords;
pub(crate) use engine::{Engine, Hints};
pub(crate) use extract::reshaped;
pub(crate) use nesting::{Bracket, Nesting};
pub(crate) use network::Word;

use super::asker::{Answers, Asker, Respondent, Status};
use super::{Caveats, Token};
use crate::grammar::Item;
use crate::symbol::{self, Interner};
use crate::{Answer, Error, Grammar, Learner, Result, Symbol, Teacher};

/// Learns a network of small automata that call each other: one for what stands inside each kind of bracket, and one
/// for each phrase that many places share, such as an expression.
///
/// It suits languages whose nesting shows in brackets, with up to some hundreds of symbols and thousands of examples.
/// The brackets are [given](Self::brackets) or found in the examples, and may be words such as `function … end`.
///
/// Each mistake, a missed example or a rejected sample, is traced to one edge. The string that shows it stays as a
/// witness, so the same mistake is not made again. The learner has **no convergence proof**. It promises this, also
/// when a limit ends the run:
///
/// 1. The grammar derives every example. What is not learned is spelled out, and listed in the [`Caveats`].
/// 2. The grammar derives no [counterexample](Learner::refute), or else the [`Caveats`] list it.
///
/// An unanswered query counts as neither yes nor no. The same examples, answers and seed give the same grammar.
///
/// ```
/// use cfglearn::learner::automaton::Automaton;
/// use cfglearn::{Grammar, Runner};
///
/// let target = Grammar::from_bnf(r#"list ::= "x" | "[" (list ("," list)*)? "]""#)?;
/// let examples = ["x", "[]", "[x,[x,x]]"].map(|text| Vec::from_iter(text.chars()));
/// let mut learner = Automaton::new().brackets(['['], [']']);
/// let report = Runner::new().run(&mut learner, &mut target.parser(), examples.into_iter())?;
/// assert!(report.grammar.accepts(&Vec::from_iter("[[[]],x,x]".chars())));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Complexity
/// There is no bound. In practice the queries follow the size of the network, at about ten for each edge, and the time
/// is linear in the length of the examples.
#[derive(Clone, Debug)]
pub struct Automaton<T> {
    seed: u64,
    symbols: Interner<T>,
    brackets: Vec<Bracket>,
    separators: Vec<Token>,
    examples: BTreeSet<Word>,
    counterexamples: BTreeSet<Word>,
    answers: Answers,
    /// The last work that came to its end. What a limit cuts short is done again from there, with the same answers.
    settled: Option<Settled>,
    is_due: bool,
    hypothesis: Grammar<T>,
    caveats: Caveats<T>,
}

#[derive(Clone, Debug)]
struct Settled {
    engine: Engine,
    examples: BTreeSet<Word>,
    /// From how many examples it has found its phrases.
    first_examples: usize,
}

impl<T: Symbol> Default for Automaton<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T: Symbol> Automaton<T> {
    /// A learner that has seen nothing, with seed 0.
    pub fn new() -> Self {
        Self {
            seed: 0,
            symbols: Interner::default(),
            brackets: Vec::new(),
            separators: Vec::new(),
            examples: BTreeSet::new(),
            counterexamples: BTreeSet::new(),
            answers: Answers::default(),
            settled: None,
            is_due: false,
            hypothesis: Grammar::default(),
            caveats: Caveats::default(),
        }
    }

    /// Sets the seed of the random choices.
    #[must_use]
    pub fn seed(mut self, seed: u64) -> Self {
        self.seed = seed;
        self
    }

    /// Adds a kind of bracket: any of the openers is closed by any of the closers. Once one is given, none is searched.
    ///
    /// Each kind is matched within the groups of those given before it. A symbol that finds no partner is an ordinary
    /// one, so `<` can be both a bracket and an operator.
    #[must_use]
    pub fn brackets(mut self, openers: impl IntoIterator<Item = T>, closers: impl IntoIterator<Item = T>) -> Self {
        let bracket = Bracket::new(self.tokens(&Vec::from_iter(openers)), self.tokens(&Vec::from_iter(closers)));
        self.brackets.push(bracket);
        self
    }

    /// Names the symbols that part the elements of lists. This hint keeps a list from being taken for one phrase.
    #[must_use]
    pub fn separators(mut self, separators: impl IntoIterator<Item = T>) -> Self {
        self.separators = self.tokens(&Vec::from_iter(separators));
        self
    }

    fn tokens(&mut self, word: &[T]) -> Word {
        word.iter().map(|symbol| Token(self.symbols.intern(symbol))).collect()
    }

    /// Where the work goes on from. It starts afresh if the examples show other brackets, or have doubled.
    fn starting_point(&self) -> Settled {
        let mut nesting = Nesting { brackets: self.brackets.clone(), ..Nesting::default() };
        if self.brackets.is_empty() {
            nesting.discover(&Vec::from_iter(self.examples.iter().cloned()), &Keywords::default());
        }
        let names = self.symbols.values().iter().map(|symbol| symbol::show(std::slice::from_ref(symbol))).collect();
        let hints = Hints { nesting, separators: self.separators.clone(), names, ..Hints::default() };
        match &self.settled {
            Some(old) if old.engine.hints.nesting == hints.nesting && self.examples.len() < 2 * old.first_examples => {
                let mut settled = old.clone();
                settled.engine.hints = hints;
                settled
            }
            _ => Settled {
                engine: Engine::new(hints, self.seed),
                examples: BTreeSet::new(),
                first_examples: self.examples.len(),
            },
        }
    }

    /// Does the work that is due, and says whether the hypothesis changed.
    fn work(&mut self, teacher: &mut Teacher<'_, T>) -> Result<bool> {
        if !self.is_due {
            return Ok(false);
        }
        let Settled { mut engine, examples, first_examples } = self.starting_point();
        let new = Vec::from_iter(self.examples.difference(&examples).cloned());
        let oracle = Asker::new(&mut self.answers);
        let outcome = oracle.run(&mut Spelling { symbols: self.symbols.values(), teacher }, async {
            engine.learn(new, &oracle).await;
            engine.exclude(&self.counterexamples, &oracle).await;
        });
        let changed = self.publish(&engine);
        outcome?;
        (self.settled, self.is_due) =
            (Some(Settled { engine, examples: self.examples.clone(), first_examples }), false);
        Ok(changed)
    }

    /// Brings the hypothesis and the caveats up to date, and says whether the rules changed.
    fn publish(&mut self, engine: &Engine) -> bool {
        let (mut grammar, covered, symbols) = (engine.grammar(), engine.covered(), self.symbols.values());
        let literal = Vec::from_iter(self.examples.iter().filter(|example| !covered.contains(&example[..])));
        for example in &literal {
            grammar.add_rule(grammar.start(), example.iter().copied().map(Item::Terminal));
        }
        let mut parser = grammar.parser();
        let derived = self.counterexamples.union(&engine.rejected).filter(|word| parser.accepts(word));
        self.caveats = Caveats {
            literal_examples: literal.into_iter().map(|word| Token::spell(word, symbols)).collect(),
            derived_rejections: derived.map(|word| Token::spell(word, symbols)).collect(),
        };
        let hypothesis = grammar.map_terminals(|token| symbols[token.0 as usize].clone());
        !std::mem::replace(&mut self.hypothesis, hypothesis).rules().eq(self.hypothesis.rules())
    }
}

impl<T: Symbol> Learner<T> for Automaton<T> {
    fn name(&self) -> String {
        "automaton".into()
    }

    fn learn(&mut self, examples: &[Vec<T>], teacher: &mut Teacher<'_, T>) -> Result<bool> {
        teacher.begin("examples");
        for example in examples {
            // At a limit the work stops too, but the examples are kept.
            if let Err(error) = teacher.confirm(example)
                && !matches!(error, Error::Limit(_))
            {
                return Err(error);
            }
            let word = self.tokens(example);
            self.is_due |= self.examples.insert(word);
        }
        self.work(teacher)
    }

    fn refute(&mut self, word: &[T], teacher: &mut Teacher<'_, T>) -> Result<bool> {
        if !self.hypothesis.accepts(word) || teacher.decide(word)? {
            return Ok(false);
        }
        let word = self.tokens(word);
        self.counterexamples.insert(word);
        self.is_due = true;
        self.work(teacher)
    }

    fn hypothesis(&self) -> &Grammar<T> {
        &self.hypothesis
    }

    fn prefers_batches(&self) -> bool {
        true
    }

    fn caveats(&self) -> Caveats<T> {
        self.caveats.clone()
    }
}

/// Puts the engine's questions to a teacher, in the user's symbols.
struct Spelling<'a, 'b, T> {
    symbols: &'a [T],
    teacher: &'a mut Teacher<'b, T>,
}

impl<T: Symbol> Respondent<Word> for Spelling<'_, '_, T> {
    fn answer(&mut self, status: Status, queries: &[Word], answers: &mut Vec<Answer>) -> Result<()> {
        status.tell(self.teacher)?;
        self.teacher.checkpoint()?;
        let words = Vec::from_iter(queries.iter().map(|query| Token::spell(query, self.symbols)));
        let outcome = self.teacher.ask_all(&words).map(drop);
        answers.extend(words.iter().map_while(|word| self.teacher.known(word)));
        outcome
    }
}
