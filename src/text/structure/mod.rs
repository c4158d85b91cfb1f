//! Learning rules over the tokens of a lexer.

mod automaton;
mod brackets;
mod gaps;
mod glue;
mod groups;
mod hints;
mod lazy;
mod shorthand;

use self::lazy::Attempted;
use super::examiner::Examiner;
use super::lexis::{Reading, Speller};
use crate::grammar::Item;
use crate::learner::asker::{Answers, Asker, Respondent, Status};
use crate::learner::automaton::Word;
use crate::learner::{self};
use crate::lexer::{Lexer, Token};
use crate::{Answer, Grammar, Result};

/// A lexer with rules over its tokens.
#[derive(Clone, Debug, Default)]
pub(super) struct Structure<'t> {
    pub(super) lexer: Lexer,
    pub(super) rules: Grammar<Token>,
    /// The examples that the rules have learned.
    pub(super) covered: Vec<&'t str>,
    /// The examples whose tokens they only spell out.
    pub(super) spelled: Vec<&'t str>,
}

impl<'t> Structure<'t> {
    /// The best rules that could be had, and whether the work came to its end.
    pub(super) fn learn(mut reading: Reading<'t>, seed: u64, examiner: &mut Examiner) -> (Self, Result<()>) {
        examiner.rely_on(&reading.speller.lexer);
        match lazy::attempt(&mut reading, seed, examiner) {
            Attempted::Stands(mut structure, outcome) => {
                let outcome = outcome.and_then(|()| structure.keep_gaps_open(&mut reading, seed, examiner));
                (*structure, outcome)
            }
            Attempted::GivenUp(proposals) => automaton::learn(&mut reading, proposals, seed, examiner),
        }
    }

    /// One rule for each example.
    pub(super) fn spelled_out(reading: Reading<'t>) -> Self {
        let mut rules = Grammar::default();
        for (_, sentence) in &reading.examples {
            rules.add_rule(rules.start(), sentence.iter().copied().map(Item::Terminal));
        }
        let spelled = reading.examples.iter().map(|(text, _)| *text).collect();
        Self { lexer: reading.speller.lexer, rules, covered: Vec::new(), spelled }
    }
}

/// The oracle, for tokens of the lexer.
type Oracle<'a> = Asker<'a, Word>;

/// The examples as the learners take them, and after those the further sentences.
fn words(reading: &Reading) -> Vec<Word> {
    reading
        .examples
        .iter()
        .map(|(_, sentence)| sentence)
        .chain(&reading.further)
        .map(|sentence| word(sentence))
        .collect()
}

fn word(sentence: &[Token]) -> Word {
    sentence.iter().map(|token| learner::Token(token.0)).collect()
}

fn sentence(word: &[learner::Token]) -> Vec<Token> {
    word.iter().map(|token| Token(token.0)).collect()
}

/// Puts questions about tokens to the oracle as text. A sentence that has no text gets no answer.
struct Interpreter<'i, 'e, 'o> {
    speller: &'i mut Speller,
    examiner: &'i mut Examiner<'e, 'o>,
}

impl Interpreter<'_, '_, '_> {
    fn text(&mut self, word: &[learner::Token]) -> Option<String> {
        self.speller.text(&sentence(word))
    }

    /// The text, unless it has been answered.
    fn open_text(&mut self, word: &[learner::Token]) -> Option<String> {
        self.text(word).filter(|text| self.examiner.known(text).is_none())
    }

    /// Does work that asks about tokens.
    fn run<R>(&mut self, work: impl AsyncFnOnce(&Oracle<'_>) -> R) -> Result<R> {
        let mut answers = Answers::default();
        let oracle = Asker::new(&mut answers);
        oracle.run(self, work(&oracle))
    }
}

impl Respondent<Word> for Interpreter<'_, '_, '_> {
    fn answer(&mut self, status: Status, queries: &[Word], answers: &mut Vec<Answer>) -> Result<()> {
        let texts: Vec<_> = queries.iter().map(|word| self.text(word)).collect();
        self.examiner.report(status)?;
        let outcome = self.examiner.fetch(texts.iter().flatten());
        let known =
            |text: &Option<String>| text.as_ref().map_or(Some(Answer::Unknown), |text| self.examiner.known(text));
        answers.extend(texts.iter().map_while(known));
        outcome
    }

    fn looks_ahead(&self) -> bool {
        self.examiner.teacher.is_wide_and_slow()
    }

    fn ask_ahead(&mut self, status: Status, queries: &[Word], expected: &mut Vec<(usize, Word)>) -> Result<()> {
        let width = self.examiner.teacher.width();
        let mut open = Vec::from_iter(queries.iter().filter_map(|word| self.open_text(word)));
        while !open.len().is_multiple_of(width) && !expected.is_empty() {
            open.extend(self.open_text(&expected.remove(0).1).filter(|text| !open.contains(text)));
        }
        self.examiner.report(status)?;
        self.examiner.fetch(&open)
    }
}
