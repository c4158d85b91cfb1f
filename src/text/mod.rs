//! Learning a grammar of exact text: tokens, white space, comments and structure, with no knowledge of any language.
//!
//! [`learn_text`] is the one call for most uses. [`TextLearner`] is the same as a [`Learner`], for a run with your own
//! limits or oracle.

mod chars;
mod examiner;
mod habits;
mod lexis;
mod names;
mod output;
mod shapes;
mod site;
mod structure;

use std::collections::BTreeSet;

use self::examiner::{Examiner, Memory};
use self::lexis::Reading;
use self::output::Output;
use self::structure::Structure;
use crate::learner::Caveats;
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
    memory: Memory,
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
        let (structure, outcome) = match Reading::of(&texts, self.seed, examiner) {
            Ok(reading) => Structure::learn(reading, self.seed, examiner),
            Err(error) => {
                // The answers so far may already show the tokens.
                let is_sketched = is_small && matches!(error, Error::Limit(_));
                let reading = is_sketched.then(|| Reading::of(&texts, self.seed, &mut examiner.halted()).ok());
                (reading.flatten().map(Structure::spelled_out).unwrap_or_default(), Err(error))
            }
        };
        (Output::new(structure, &texts, is_small || outcome.is_ok()), outcome)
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
}
