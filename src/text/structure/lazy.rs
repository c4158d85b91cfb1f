//! The lazy learner's attempt. It needs few queries where a small grammar is exact, and is given up where none is.

use hashbrown::HashSet;

use super::glue::glue;
use super::hints::SEPARATORS;
use super::shorthand::Shorthand;
use super::{Interpreter, Structure, sentence};
use crate::learner::Token;
use crate::learner::asker::filter;
use crate::learner::automaton::{Word, reshaped};
use crate::learner::lazy::{Engine, Hints, Judge};
use crate::text::chars::BRACKETS;
use crate::text::examiner::Examiner;
use crate::text::lexis::Reading;
use crate::text::names::name_rules;
use crate::{Answer, Grammar, Limit, Result, lexer};

/// Examples with fewer symbols for each of their [`pairs`] show little of their language, and the automaton would miss the rest.
const SPARSE: usize = 20;

/// The attempt may ask about so many words, and more for each pair.
const QUERIES: usize = 1_000;

/// How far an attempt may go.
struct Allowance {
    /// A language with more is too rich for an attempt.
    pairs: usize,
    queries_per_pair: usize,
    repairs: usize,
    /// Rules with known faults stand if this share of their sentences is accepted.
    precision: Option<f64>,
}

/// With many examples, the automaton learns exceptions better than repairs do.
const BRIEF: Allowance = Allowance { pairs: 150, queries_per_pair: 40, repairs: 12, precision: None };
const PATIENT: Allowance = Allowance { pairs: 600, queries_per_pair: 250, repairs: 100, precision: Some(0.9) };

/// So many sentences are searched for gaps that may be closed.
const SAMPLES: usize = 200;

/// So many sentences of rules that are not exact are tried as further examples.
const PROPOSALS: usize = 400;

pub(super) enum Attempted<'t> {
    /// The rules are good enough, or a limit has ended the run.
    Stands(Box<Structure<'t>>, Result<()>),
    /// With sentences of its rules that the oracle has accepted.
    GivenUp(Vec<Word>),
}

pub(super) fn attempt<'t>(reading: &mut Reading<'t>, seed: u64, examiner: &mut Examiner) -> Attempted<'t> {
    let mut words = super::words(reading);
    let is_sparse = words.iter().map(Vec::len).sum::<usize>() < SPARSE * pairs(&words);
    let allowance = if is_sparse { PATIENT } else { BRIEF };
    if pairs(&words) > allowance.pairs {
        return Attempted::GivenUp(Vec::new());
    }
    let mut shorthand = Shorthand::new(&reading.speller.lexer);
    glue(&mut words, &mut shorthand);
    let interpreter = Interpreter { speller: &mut reading.speller, examiner };
    let mut attempt = Attempt { interpreter, shorthand, budget: 0, is_given_up: false };
    let mut work = Work { engine: Engine::new(seed), folded: Vec::new() };
    work.engine.most_repairs = allowance.repairs;
    let mut outcome = work.run(words, allowance.queries_per_pair, seed, &mut attempt);
    log::debug!("lazy: {} pairs, {} queries left, {outcome:?}", pairs(&work.folded), attempt.budget);
    if work.folded.is_empty() {
        return Attempted::Stands(Box::new(Structure::spelled_out(reading.clone())), outcome);
    }
    let (caveats, rules) = (work.engine.caveats(), attempt.shorthand.expand(&work.engine.grammar()));
    let is_exact = caveats.literal_examples.is_empty()
        && caveats.derived_rejections.iter().all(|word| attempt.text(word).is_none());
    if attempt.is_given_up || outcome.is_ok() && !is_exact {
        let proposals = attempt.proposals(&rules, seed);
        let is_precise = |accepted: &[Word]| {
            allowance.precision.is_some_and(|least| accepted.len() as f64 >= least * PROPOSALS as f64)
        };
        outcome = match proposals {
            Ok(accepted) if !caveats.literal_examples.is_empty() || !is_precise(&accepted) => {
                return Attempted::GivenUp(accepted);
            }
            proposals => proposals.map(drop),
        };
    }
    let mut structure = Structure { rules, lexer: attempt.shorthand.lexer, ..Structure::default() };
    if caveats.literal_examples.is_empty() {
        let hints = super::hints::of(&structure.lexer, &super::words(reading));
        let rules = reshaped(&structure.rules.map_terminals(|token| Token(token.0)), &hints);
        structure.rules = rules.map_terminals(|token| lexer::Token(token.0));
    }
    name_rules(&mut structure.rules, &structure.lexer);
    let literal: HashSet<_> = caveats.literal_examples.iter().collect();
    for ((text, _), word) in reading.examples.iter().zip(&work.folded) {
        if literal.contains(word) { &mut structure.spelled } else { &mut structure.covered }.push(text);
    }
    Attempted::Stands(Box::new(structure), outcome)
}

/// How many pairs of symbols are neighbours somewhere. It measures how rich the language is.
fn pairs(words: &[Word]) -> usize {
    words.iter().flat_map(|word| word.windows(2)).collect::<HashSet<_>>().len()
}

struct Work {
    engine: Engine,
    /// The examples as the engine has them.
    folded: Vec<Word>,
}

impl Work {
    fn run(&mut self, mut words: Vec<Word>, queries_per_pair: usize, seed: u64, attempt: &mut Attempt) -> Result<()> {
        attempt.interpreter.run(async |oracle| attempt.shorthand.find_groups(&words, oracle).await)?;
        self.engine.hints = hints(&words, &attempt.shorthand);
        loop {
            let folded = attempt.interpreter.run(async |oracle| attempt.shorthand.fold(&words, oracle).await)?;
            if self.folded.is_empty() {
                attempt.budget = QUERIES + queries_per_pair * pairs(&folded);
            }
            self.folded = folded;
            self.engine.learn(&self.folded, attempt)?;
            let short = self.engine.grammar();
            let misfits =
                attempt.interpreter.run(async |oracle| attempt.shorthand.misfits(&short, seed, oracle).await)?;
            let known = words.len();
            words.extend(attempt.tighter(&short, seed)?);
            if misfits.is_empty() && words.len() == known {
                return Ok(());
            }
            attempt.shorthand.heads.retain(|member, _| !misfits.contains(member));
        }
    }
}

fn hints(words: &[Word], shorthand: &Shorthand) -> Hints {
    let used: HashSet<_> = words.iter().flatten().collect();
    let spelled = |wanted: &'static str| {
        let is_wanted = move |symbol: &Token| shorthand.text(*symbol).is_some_and(|text| text.trim() == wanted);
        shorthand.symbols().filter(|symbol| used.contains(symbol)).filter(is_wanted)
    };
    let brackets = BRACKETS
        .into_iter()
        .flat_map(|(open, close)| spelled(open).filter_map(move |open| Some([open, spelled(close).next()?])));
    Hints { brackets: brackets.collect(), separators: SEPARATORS.into_iter().flat_map(spelled).collect() }
}

/// The oracle as the lazy learner sees it, within a budget.
struct Attempt<'i, 'e, 'o> {
    interpreter: Interpreter<'i, 'e, 'o>,
    shorthand: Shorthand,
    /// How many more words the learner may ask about. Those that were only prefetched do not count.
    budget: usize,
    is_given_up: bool,
}

impl Attempt<'_, '_, '_> {
    fn text(&mut self, word: &[Token]) -> Option<String> {
        self.interpreter.speller.exact_text(&sentence(&self.shorthand.tokens(word)))
    }

    /// Sentences through each rule in turn, as far as the oracle accepts them.
    fn proposals(&mut self, rules: &Grammar<crate::lexer::Token>, seed: u64) -> Result<Vec<Word>> {
        let mut sampler = rules.sampler(seed);
        let slots = Vec::from_iter(
            rules.nonterminals().flat_map(|id| (0..rules.bodies(id).len()).map(move |index| (id, index))),
        );
        let drawn = slots.iter().cycle().take(PROPOSALS).filter_map(|&slot| {
            let length = sampler.random_length(4..32);
            sampler.sample_reaching(length, Some(slot)).map(|sentence| super::word(&sentence))
        });
        self.interpreter.run(async |oracle| {
            oracle.begin("proposals");
            filter(drawn, async |word| oracle.accepts(word.clone()).await).await
        })
    }

    /// Accepted words that the grammar derives only with a gap where they have none.
    fn tighter(&mut self, grammar: &Grammar<Token>, seed: u64) -> Result<Vec<Word>> {
        if self.shorthand.lexer.touch.is_empty() {
            return Ok(Vec::new());
        }
        self.begin("spacing");
        let (mut parser, mut seen, mut found) = (grammar.parser(), HashSet::new(), Vec::new());
        let mut samples = Vec::from_iter(grammar.sampler(seed).take(SAMPLES));
        samples.sort_by_key(Vec::len);
        for sample in samples {
            let tokens = sentence(&self.shorthand.tokens(&sample));
            for tighter in self.interpreter.speller.tighter(&tokens) {
                let word = self.shorthand.symbols_of(&super::word(&tighter));
                // The place is told by the two tokens on each side.
                let gap = tighter.iter().zip(&tokens).take_while(|(own, other)| own == other).count();
                let place = tighter[gap.saturating_sub(2)..tighter.len().min(gap + 3)].to_vec();
                if !parser.accepts(&word) && seen.insert(place) && self.ask(&word)? == Answer::Yes {
                    found.push(word);
                }
            }
        }
        Ok(found)
    }

    /// Ends the learner's run as a limit would, unless the condition holds.
    fn require(&mut self, holds: bool) -> Result<()> {
        self.is_given_up |= !holds;
        if holds { Ok(()) } else { Err(Limit::Interrupted.into()) }
    }
}

impl Judge for Attempt<'_, '_, '_> {
    /// Symbols that have no text are no sentence. So the rules hold with or without the lexer.
    fn ask(&mut self, word: &[Token]) -> Result<Answer> {
        self.require(self.budget > 0)?;
        self.budget -= 1;
        let Some(text) = self.text(word) else { return Ok(Answer::No) };
        self.interpreter.examiner.fetch([&text])?;
        Ok(self.interpreter.examiner.known(&text).unwrap_or(Answer::Unknown))
    }

    fn known(&mut self, word: &[Token]) -> Option<Answer> {
        self.text(word).map_or(Some(Answer::No), |text| self.interpreter.examiner.known(&text))
    }

    fn suspect(&mut self, word: &[Token]) {
        self.text(word).into_iter().for_each(|text| self.interpreter.examiner.suspect(text));
    }

    fn confirm(&mut self, word: &[Token]) -> Result<bool> {
        self.text(word).map_or(Ok(true), |text| self.interpreter.examiner.confirm(text))
    }

    fn prefetch(&mut self, words: &[Word]) -> Result<()> {
        let texts: Vec<_> = words.iter().filter_map(|word| self.text(word)).collect();
        self.interpreter.examiner.fetch(&texts)
    }

    fn width(&self) -> usize {
        self.interpreter.examiner.teacher.width()
    }

    fn begin(&mut self, step: &'static str) {
        self.interpreter.examiner.teacher.begin(step);
    }

    fn checkpoint(&mut self) -> Result<()> {
        self.interpreter.examiner.teacher.checkpoint()
    }

    fn check_size(&mut self, size: usize) -> Result<()> {
        self.interpreter.examiner.teacher.check_size("grammar", size as u64)
    }
}
