//! Learning a grammar of exact text: tokens, white space, comments and structure, with no knowledge of any language.
//!
//! [`learn_text`] is the one call for most uses. [`TextLearner`] is the same as a [`Learner`], for a run with your own
//! limits or oracle.

mod amend;
mod chars;
mod examiner;
mod habits;
mod islands;
mod lexis;
mod names;
mod output;
mod shapes;
mod site;
mod structure;
mod vocabulary;

use std::collections::{BTreeMap, BTreeSet};

use self::amend::Amender;
use self::examiner::{Examiner, Memory};
use self::output::Output;
use self::structure::Structure;
pub use self::vocabulary::words_in;
use self::vocabulary::{Messages, Search};
use crate::learner::{Caveats, HeldOut};
use crate::lexer::Token;
use crate::{Answer, Error, Grammar, Learner, Report, Result, Runner, Teacher};

/// After a limit, only examples of so many bytes in all are read or parsed again, so that the run ends promptly.
const MOST_BYTES_AFTER_A_LIMIT: usize = 1 << 16;

/// Learns a grammar from example texts and a function that says whether a text is valid.
///
/// Examples that the function rejects are left out, and listed in the report. The default [`Limits`](crate::Limits)
/// apply.
///
/// ```
/// let examples = ["[]", "[1, 22]", "[[3], [4, [5]]]", r#"["six", 7.5]"#];
/// let report = cfglearn::text::learn_text(examples, |text| serde_json::from_str::<serde_json::Value>(text).is_ok())?;
/// let unseen: Vec<char> = "[ [-0.5e3],\n  \"new\\tline\" ]".chars().collect();
/// assert!(report.grammar.accepts(&unseen));
/// # Ok::<(), cfglearn::Error>(())
/// ```
///
/// # Errors
/// If every example is rejected, or one is longer than the limit.
pub fn learn_text<A: Into<Answer>>(
    examples: impl IntoIterator<Item = impl AsRef<str>>,
    mut accepts: impl FnMut(&str) -> A,
) -> Result<Report<char>> {
    let mut oracle = |word: &[char]| accepts(&word.iter().collect::<String>());
    let examples = examples.into_iter().map(|example| example.as_ref().chars().collect());
    Runner::new().leave_out_rejected().run(&mut TextLearner::new(), &mut oracle, examples)
}

/// Learns a [lexer](crate::lexer) for a text format, and then rules over its tokens.
///
/// On a small or plain format the [lazy learner](crate::learner::lazy) has the first attempt, and its grammar stands if
/// it is exact after few queries. Otherwise the [automaton learner](crate::learner::automaton) takes over.
///
/// It has no convergence proof. Its grammar derives every example as exact text, also when a limit ends the run, and
/// [`caveats`](Learner::caveats) lists the texts that it derives although the oracle rejected them. It keeps all
/// answers. A later call that has work to do starts again from the examples, and asks only what is new.
///
/// # Complexity
/// Queries follow the size of the grammar: some tens for each class of tokens, a few for each keyword and mark, one for
/// each example that shows something new, and those for the rules. Reading the examples takes time linear in their
/// length.
#[derive(Clone, Debug, Default)]
pub struct TextLearner {
    seed: u64,
    start: Option<Grammar<char>>,
    words: Vec<String>,
    placed_words: Vec<String>,
    memory: Memory,
    messages: Messages,
    /// Each with its length, by which they are sorted.
    examples: BTreeSet<(usize, String)>,
    /// Whether the hypothesis lacks some examples, or a limit has cut the work on it short.
    is_due: bool,
    output: Output,
}

impl TextLearner {
    /// A learner with no examples, whose language is empty.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the seed of its random choices. The default is 0.
    #[must_use]
    pub fn seed(mut self, seed: u64) -> Self {
        self.seed = seed;
        self
    }

    /// Starts from a grammar, and adds to its rules and its lexer only what the examples and the words need.
    ///
    /// The names and the rules stay, and so do the faults. It suits a grammar that lacks a few constructs: an example
    /// that needs over 64 changes is spelled out. A grammar that derives nothing is no start, and is ignored.
    ///
    /// ```
    /// use cfglearn::{Grammar, Runner, text::TextLearner};
    ///
    /// let mut oracle = Grammar::from_bnf(r#"list ::= "(" item* ")"  item ::= "x" | list"#)?.parser();
    /// let flat = Grammar::from_bnf(r#"row ::= "(" cell* ")"  cell ::= "x""#)?;
    /// let examples = [Vec::from_iter("(x(xx))".chars())].into_iter();
    /// let report = Runner::new().run(&mut TextLearner::new().starting_from(flat), &mut oracle, examples)?;
    /// assert!(report.grammar.accepts(&Vec::from_iter("((())x)".chars())));
    /// assert_eq!(report.grammar.name(report.grammar.start()), "row");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use]
    pub fn starting_from(mut self, grammar: Grammar<char>) -> Self {
        (self.start, self.is_due) = (Some(grammar).filter(|grammar| !grammar.is_empty()), true);
        self
    }

    /// Adds keywords and marks to try although no example has them, the likeliest first. [`words_in`] finds them in a
    /// file. The oracle decides where each fits.
    ///
    /// A word costs up to nine queries. One that the parser knows, and each mark, costs up to some thousands more.
    ///
    /// ```
    /// use cfglearn::{Runner, text::TextLearner};
    ///
    /// let mut is_json = |text: &[char]| serde_json::from_str::<serde_json::Value>(&String::from_iter(text)).is_ok();
    /// let examples = ["[]", "[1, true]", "[[2], 3]"].map(|text| Vec::from_iter(text.chars()));
    /// let mut learner = TextLearner::new().words(["nil", "null", "None"]);
    /// let report = Runner::new().run(&mut learner, &mut is_json, examples.into_iter())?;
    /// assert!(report.grammar.accepts(&Vec::from_iter("[null]".chars())));
    /// assert_eq!(learner.placed_words(), ["null"]);
    /// # Ok::<(), cfglearn::Error>(())
    /// ```
    #[must_use]
    pub fn words(mut self, words: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.words.extend(words.into_iter().map(Into::into));
        self.is_due |= !self.examples.is_empty();
        self
    }

    /// The [`words`](Self::words), and those of the oracle's messages, for which the grammar has gained a place.
    pub fn placed_words(&self) -> &[String] {
        &self.placed_words
    }

    /// Takes the examples up to one that the oracle rejects. At a limit it takes them unchecked.
    fn take(&mut self, examples: &[Vec<char>], teacher: &mut Teacher<'_, char>) -> Result<()> {
        let checked = teacher.ask_all(examples).map(drop);
        let mut parser = self.output.grammar.parser();
        for example in examples {
            if teacher.known(example).is_some() {
                teacher.confirm(example)?;
            }
            let text = String::from_iter(example);
            self.memory.trust(&text);
            if self.examples.insert((text.len(), text)) {
                self.is_due = self.is_due || !parser.accepts(example);
            }
        }
        checked
    }

    /// Learns from all the examples, as far as the teacher lets it.
    fn work(&mut self, teacher: &mut Teacher<'_, char>) -> (Output, Result<()>) {
        let texts: Vec<_> = self.examples.iter().map(|(_, text)| &**text).collect();
        let is_small = texts.iter().map(|text| text.len()).sum::<usize>() <= MOST_BYTES_AFTER_A_LIMIT;
        let examiner = &mut Examiner::new(teacher, &mut self.memory);
        let (mut structure, mut amender, mut outcome) = match &self.start {
            Some(grammar) => {
                let (amender, outcome) = amend::extend(grammar, &texts, self.seed, examiner);
                (Structure { covered: amender.derived().to_vec(), ..Structure::default() }, amender, outcome)
            }
            None => {
                let (structure, specimens, outcome) = from_scratch(&texts, is_small, self.seed, examiner);
                if outcome.is_err() {
                    return (Output::new(structure, &texts, is_small, true), outcome);
                }
                let derived = [&structure.covered[..], &structure.spelled].concat();
                let amender = Amender::new(&structure.rules, &structure.lexer, specimens, derived, self.seed);
                (structure, amender, outcome)
            }
        };
        let (messages, placed) = (&mut self.messages, &mut self.placed_words);
        placed.clear();
        let mut search = Search { amender: &mut amender, examiner, messages, placed, has_amended: false };
        outcome = outcome.and_then(|()| search.run(&self.words));
        if self.start.is_some() || search.has_amended {
            (structure.rules, structure.lexer) = (amender.rules(), amender.lexer().clone());
        }
        let keeps_lexer = self.start.as_ref().is_none_or(|grammar| grammar.lexer().is_some());
        (Output::new(structure, &texts, is_small || outcome.is_ok(), keeps_lexer), outcome)
    }
}

/// A lexer and rules, a member of each class of tokens, and whether the work came to its end.
fn from_scratch<'t>(
    texts: &[&'t str],
    is_small: bool,
    seed: u64,
    examiner: &mut Examiner,
) -> (Structure<'t>, BTreeMap<Token, String>, Result<()>) {
    match islands::reading(texts, seed, examiner) {
        Ok(reading) => {
            let specimens = reading.speller.specimens();
            let (structure, outcome) = Structure::learn(reading, seed, examiner);
            (structure, specimens, outcome)
        }
        Err(error) => {
            // The answers so far may already show the tokens.
            let is_sketched = is_small && matches!(error, Error::Limit(_));
            let reading = is_sketched.then(|| islands::reading(texts, seed, &mut examiner.halted()).ok());
            (reading.flatten().map(Structure::spelled_out).unwrap_or_default(), BTreeMap::new(), Err(error))
        }
    }
}

impl Learner<char> for TextLearner {
    fn name(&self) -> String {
        "text".to_owned()
    }

    fn learn(&mut self, examples: &[Vec<char>], teacher: &mut Teacher<'_, char>) -> Result<bool> {
        let before = (self.examples.len(), self.memory.len());
        let taken = self.take(examples, teacher);
        if !self.is_due {
            return taken.map(|()| false);
        }
        let (mut output, mut outcome) = self.work(teacher);
        if self.memory.take_upset() {
            (output, outcome) = self.work(teacher);
        }
        self.is_due = outcome.is_err();
        // A limit may come before the work has caught up with that of an earlier call.
        let is_behind = self.is_due && before == (self.examples.len(), self.memory.len());
        let changed = !is_behind && !output.has_rules_of(&self.output);
        if !is_behind {
            self.output = output;
        }
        taken.and(outcome).map(|()| changed)
    }

    fn hypothesis(&self) -> &Grammar<char> {
        &self.output.grammar
    }

    fn prefers_batches(&self) -> bool {
        true
    }

    fn caveats(&self) -> Caveats<char> {
        let mut parser = self.output.grammar.parser();
        let rejected = self.memory.rejected().map(|text| Vec::from_iter(text.chars()));
        Caveats {
            literal_examples: self.output.literal_examples.iter().map(|text| text.chars().collect()).collect(),
            derived_rejections: rejected.filter(|text| parser.accepts(text)).collect(),
        }
    }

    fn held_out(&self) -> Option<HeldOut> {
        self.output.held_out
    }
}
