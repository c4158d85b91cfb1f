//! Learning a grammar of exact text: tokens, white space, comments and structure, with no knowledge of any language.
//!
//! [`learn_text`] is the one call for most uses. [`TextLearner`] is the same as a [`Learner`], for a run with your own
//! limits or oracle.

mod audit;
mod chars;
mod classify;
mod cut;
mod glue;
mod groups;
mod habits;
mod joints;
mod judge;
mod lexicon;
mod model;
mod output;
mod pattern;
mod probe;
mod shapes;
mod site;

use std::collections::BTreeSet;

use crate::learner::Caveats;
use crate::{Answer, Error, Grammar, Learner, Report, Result, Runner, Teacher};
use model::Model;
use probe::{Answers, Mode, Probe};

/// The most examples from which tokens and spacing are first learned. The others are read with what that found.
const SAMPLE: usize = 80;

/// Examples of more bytes are only spelled out when a limit is reached, so that the run ends promptly.
const MOST_SKETCHED_BYTES: usize = 1 << 20;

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

/// The lazy learner with a layer that finds the tokens of a text and what may stand between them.
///
/// It has no convergence proof. Its grammar derives every example as exact text, also when a limit ends the run, and
/// [`caveats`](Learner::caveats) lists the texts that it derives although the oracle rejected them.
///
/// # Complexity
/// Queries follow the size of the grammar: some tens for each class of tokens, a few for each keyword and mark, one for
/// each example that shows something new, and those of [`Lazy`](crate::learner::lazy::Lazy) on the tokens. Reading the
/// examples takes time linear in their length.
#[derive(Clone, Debug, Default)]
pub struct TextLearner {
    seed: u64,
    answers: Answers,
    /// Each with its length, by which they are sorted.
    examples: BTreeSet<(usize, String)>,
    /// The examples that the model has not taken. The grammar spells them out.
    unread: Vec<String>,
    model: Option<Model>,
    /// What the hypothesis comes from while a limit has left examples unread.
    sketch: Option<Box<Self>>,
    hypothesis: Grammar<char>,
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
        for example in examples {
            if teacher.known(example).is_some() {
                teacher.confirm(example)?;
            }
            let text = String::from_iter(example);
            if self.examples.insert((text.len(), text.clone())) {
                self.unread.push(text);
            }
        }
        checked
    }

    /// A copy that has read the examples with the answers so far, so that a run cut short still has tokens to show.
    fn sketch(&self, teacher: &mut Teacher<'_, char>) -> Option<Self> {
        let bytes: usize = self.unread.iter().map(String::len).sum();
        let mut sketch = (1..=MOST_SKETCHED_BYTES).contains(&bytes).then(|| self.clone())?;
        sketch.work(teacher, Mode::Halted).is_err().then_some(sketch)
    }

    fn work(&mut self, teacher: &mut Teacher<'_, char>, mode: Mode) -> Result<()> {
        let probe = &mut Probe { teacher, answers: &mut self.answers, mode };
        // What a few examples said about tokens is thrown over when there are twice as many, and one does not fit.
        let outgrown = |model: &Model| {
            let mut parser = self.hypothesis.parser();
            model.sample_size() < SAMPLE / 4
                && self.examples.len() >= 2 * model.sample_size()
                && self.unread.iter().any(|text| !parser.accepts(&text.chars().collect::<Vec<_>>()))
        };
        if !self.unread.is_empty() && self.model.as_ref().is_none_or(outgrown) {
            let sample = spread(&self.examples);
            sample[sample.len() / 2].clone_into(&mut probe.answers.example);
            self.model = Some(Model::survey(&sample, self.seed, probe)?);
            self.unread = self.examples.iter().map(|(_, text)| text.clone()).collect();
        }
        self.model.as_mut().map_or(Ok(()), |model| model.learn(&mut self.unread, probe))
    }
}

/// Up to [`SAMPLE`] of the examples, which are sorted by length: the shortest, and others at even steps.
fn spread(examples: &BTreeSet<(usize, String)>) -> Vec<&str> {
    let texts = || examples.iter().map(|(_, text)| &**text);
    let shortest = SAMPLE / 4;
    let step = examples.len().saturating_sub(shortest).div_ceil(SAMPLE - shortest).max(1);
    texts().take(shortest).chain(texts().skip(shortest).step_by(step)).collect()
}

impl Learner<char> for TextLearner {
    fn name(&self) -> String {
        "text".to_owned()
    }

    fn learn(&mut self, examples: &[Vec<char>], teacher: &mut Teacher<'_, char>) -> Result<bool> {
        self.sketch = None;
        let outcome = self.take(examples, teacher).and_then(|()| self.work(teacher, Mode::Live));
        if let Err(Error::Limit(_)) = outcome {
            self.sketch = self.sketch(teacher).map(Box::new);
        }
        let shown = self.sketch.as_deref().unwrap_or(self);
        let mut grammar = shown.model.as_ref().map(Model::grammar).unwrap_or_default();
        output::spell_out(&mut grammar, &shown.unread);
        let changed = !grammar.rules().eq(self.hypothesis.rules());
        self.hypothesis = grammar;
        outcome.map(|()| changed)
    }

    fn hypothesis(&self) -> &Grammar<char> {
        &self.hypothesis
    }

    fn prefers_batches(&self) -> bool {
        true
    }

    fn caveats(&self) -> Caveats<char> {
        let shown = self.sketch.as_deref().unwrap_or(self);
        let mut caveats = shown.model.as_ref().map(|model| model.caveats(&self.answers)).unwrap_or_default();
        caveats.literal_examples.extend(shown.unread.iter().map(|text| text.chars().collect()));
        let rejected = &mut caveats.derived_rejections;
        rejected.extend(self.answers.rejected.iter().map(|text| text.chars().collect()));
        rejected.sort_by(|a, b| (a.len(), a).cmp(&(b.len(), b)));
        rejected.dedup();
        let mut parser = self.hypothesis.parser();
        rejected.retain(|text| parser.accepts(text));
        caveats
    }
}
