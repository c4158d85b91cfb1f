//! The automaton learner on the tokens of a text.

use super::{Interpreter, Structure, brackets, hints};
use crate::learner::Token;
use crate::learner::automaton::{Engine, Word};
use crate::text::examiner::Examiner;
use crate::text::lexis::{Leeway, Reading};
use crate::{Grammar, Result, lexer};

pub(super) fn learn<'t>(
    reading: &mut Reading<'t>,
    proposals: Vec<Word>,
    seed: u64,
    examiner: &mut Examiner,
) -> (Structure<'t>, Result<()>) {
    let mut engine = Engine::new(hints::of(&reading.speller.lexer, &super::words(reading)), seed);
    engine.hints.namesakes = reading.namesakes().map(|pair| pair.map(|token| Token(token.0)).into()).collect();
    let outcome = work(&mut engine, reading, proposals, seed, examiner);
    let mut rules = rules(&engine);
    let outcome = outcome.and_then(|()| reading.review(&rules, Leeway::None, seed, examiner));

    let (covered, lexer) = (engine.covered(), reading.speller.lexer.clone());
    let covered = reading.examples.iter().filter(|(_, sentence)| covered.contains(&super::word(sentence)[..]));
    let covered = covered.map(|(text, _)| *text).collect();
    crate::text::names::name_rules(&mut rules, &lexer);
    (Structure { lexer, rules, covered, spelled: Vec::new() }, outcome)
}

fn work(
    engine: &mut Engine,
    reading: &mut Reading,
    proposals: Vec<Word>,
    seed: u64,
    examiner: &mut Examiner,
) -> Result<()> {
    let words = super::words(reading);
    Interpreter { speller: &mut reading.speller, examiner }.run(async |oracle| {
        if engine.hints.are_characters {
            brackets::confirm(&mut engine.hints.nesting, &words, oracle).await;
        }
        engine.grow([words.clone(), proposals].concat(), oracle).await
    })?;
    reading.review(&rules(engine), Leeway::Markers, seed, examiner)?;
    let marked = super::words(reading).into_iter().zip(words).filter(|(new, old)| new != old);
    let marked = Vec::from_iter(marked);
    log::debug!("{} examples have further markers", marked.len());
    Interpreter { speller: &mut reading.speller, examiner }.run(async |oracle| {
        engine.grow(marked.into_iter().map(|(new, _)| new).collect(), oracle).await;
        engine.finish(true, oracle).await;
    })
}

fn rules(engine: &Engine) -> Grammar<lexer::Token> {
    engine.grammar().map_terminals(|token| lexer::Token(token.0))
}
