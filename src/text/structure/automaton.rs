//! The automaton learner on the tokens of a text.

use super::{Interpreter, Structure, brackets, hints};
use crate::Result;
use crate::learner::automaton::Engine;
use crate::lexer;
use crate::text::examiner::Examiner;
use crate::text::lexis::Reading;

pub(super) fn learn<'t>(
    reading: &mut Reading<'t>,
    proposals: Vec<Vec<crate::learner::Token>>,
    seed: u64,
    examiner: &mut Examiner,
) -> (Structure<'t>, Result<()>) {
    let lexer = reading.speller.lexer.clone();
    let words = super::words(reading);
    let mut engine = Engine::new(hints::of(&lexer, &words), seed);

    let mut interpreter = Interpreter { speller: &mut reading.speller, examiner };
    let outcome = interpreter.run(async |oracle| {
        if engine.hints.are_characters {
            brackets::confirm(&mut engine.hints.nesting, &words, oracle).await;
        }
        engine.learn([words.clone(), proposals].concat(), oracle).await
    });

    let covered = engine.covered();
    let covered = reading.examples.iter().zip(&words).filter(|(_, word)| covered.contains(&word[..]));
    let covered = covered.map(|((text, _), _)| *text).collect();
    let mut rules = engine.grammar().map_terminals(|token| lexer::Token(token.0));
    crate::text::names::name_rules(&mut rules, &lexer);
    (Structure { lexer, rules, covered, spelled: Vec::new() }, outcome)
}
