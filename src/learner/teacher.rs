//! The learner's only way to the oracle: cached, counted and limited.

use std::fmt;
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use crate::oracle::{Budget, Cache, Counted};
use crate::run::{Limits, MemoryWatch, Progress, QueryCounts};
use crate::symbol::show_briefly;
use crate::{Answer, Error, Limit, MembershipOracle, Result, Symbol};

/// A batch of four rounds of answers that take longer than this would hold up the time limit.
const SLOW_ANSWER: Duration = Duration::from_millis(50);

/// With fewer jobs, or quicker answers, to ask ahead costs more than it saves.
const WIDE: usize = 4;
const WORTH_FORESIGHT: Duration = Duration::from_millis(10);

type Observer<'a> = &'a mut dyn FnMut(&Progress) -> ControlFlow<()>;

/// Answers a [`Learner`](crate::Learner)'s queries. It asks its oracle each word once, keeps the counts, and
/// enforces the [`Limits`].
///
/// [`Runner`](crate::Runner) makes one. Make your own to drive a learner step by step. It borrows any
/// oracle, and so is not `Send`: make it on the thread that learns.
pub struct Teacher<'a, T> {
    oracle: Cache<Budget<Counted<&'a mut dyn MembershipOracle<T>>>>,
    limits: Limits,
    started: Instant,
    memory: MemoryWatch,
    observer: Option<Observer<'a>>,
    step: &'static str,
    by_step: Vec<(&'static str, u64)>,
    examples: usize,
    left_out: usize,
    covered: Option<usize>,
    precision: Option<f64>,
}

impl<T> fmt::Debug for Teacher<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Teacher").field("limits", &self.limits).field("by_step", &self.by_step).finish_non_exhaustive()
    }
}

impl<'a, T: Symbol> Teacher<'a, T> {
    /// Puts an oracle under limits. The clock starts now.
    pub fn new(oracle: &'a mut dyn MembershipOracle<T>, limits: Limits) -> Self {
        Self {
            oracle: Cache::new(Budget::new(Counted::new(oracle), limits.queries)),
            limits,
            started: Instant::now(),
            memory: MemoryWatch::new(limits.memory),
            observer: None,
            step: "learn",
            by_step: Vec::new(),
            examples: 0,
            left_out: 0,
            covered: None,
            precision: None,
        }
    }

    pub(crate) fn observed_by(mut self, observer: Observer<'a>) -> Self {
        self.observer = Some(observer);
        self
    }

    pub(crate) fn set_examples(&mut self, taken: usize, left_out: usize) {
        (self.examples, self.left_out) = (taken, left_out);
    }

    /// Names the step that the following queries are counted under.
    pub fn begin(&mut self, step: &'static str) {
        self.step = step;
    }

    /// Tells the observer how many of the examples so far the hypothesis derives. A repeated one counts each time.
    pub fn report_covered(&mut self, examples: usize) {
        self.covered = Some(examples);
    }

    /// Tells the observer the share of the hypothesis's sentences that the oracle is thought to accept, from 0 to 1.
    /// NaN, as from an empty sample, withdraws the estimate.
    pub fn report_precision(&mut self, precision: f64) {
        self.precision = (!precision.is_nan()).then(|| precision.clamp(0.0, 1.0));
    }

    /// Whether the word is in the language.
    ///
    /// # Errors
    /// If the oracle fails or a limit is reached.
    pub fn ask(&mut self, word: &[T]) -> Result<Answer> {
        match self.known(word) {
            Some(answer) => Ok(answer),
            None => self.spend(|oracle| oracle.ask(word)),
        }
    }

    /// One answer for each word. A parallel oracle gets them together.
    ///
    /// # Errors
    /// If the oracle fails or a limit is reached. The answers until then stay cached.
    pub fn ask_all(&mut self, words: &[impl AsRef<[T]>]) -> Result<Vec<Answer>> {
        let mut answers = Vec::with_capacity(words.len());
        while answers.len() < words.len() {
            let is_quick = self.oracle_time().as_secs_f64() < SLOW_ANSWER.as_secs_f64() * self.rounds();
            // Short batches keep the time limit and the observer prompt, and never overdraw the budget.
            let room =
                self.oracle.inner().remaining().clamp(1, if is_quick { 4 } else { 1 } * self.width() as u64) as usize;
            let batch: Vec<&[T]> = words[answers.len()..].iter().take(room).map(AsRef::as_ref).collect();
            answers.extend(self.spend(|oracle| oracle.ask_batch(&batch))?);
        }
        Ok(answers)
    }

    /// Like [`ask`](Self::ask), for algorithms that need every answer.
    ///
    /// # Errors
    /// Also if the oracle gives no answer.
    pub fn decide(&mut self, word: &[T]) -> Result<bool> {
        match self.ask(word)? {
            Answer::Unknown => Err(Error::Unanswered { word: show_briefly(word) }),
            answer => Ok(answer == Answer::Yes),
        }
    }

    /// Checks that the oracle does not reject an example.
    ///
    /// # Errors
    /// [`Error::RejectedExample`] if it does, or as for [`ask`](Self::ask).
    pub fn confirm(&mut self, example: &[T]) -> Result<()> {
        match self.ask(example)? {
            Answer::No => {
                Err(Error::RejectedExample { example: show_briefly(example), message: self.oracle.explain(example) })
            }
            Answer::Yes | Answer::Unknown => Ok(()),
        }
    }

    /// The answer on a word that has been asked. It costs no query.
    pub fn known(&self, word: &[T]) -> Option<Answer> {
        self.oracle.known(word)
    }

    /// How many words the oracle answers in the time of one.
    pub fn width(&self) -> usize {
        self.oracle.width().max(1)
    }

    /// Lets the limits on time and memory, and the observer, end the run. Call it often in long work that asks nothing:
    /// it costs little more than a look at the clock.
    ///
    /// # Errors
    /// [`Limit::Time`], [`Limit::Memory`] or [`Limit::Interrupted`].
    pub fn checkpoint(&mut self) -> Result<()> {
        let progress = self.progress();
        if progress.elapsed > self.limits.time {
            return Err(Limit::Time(self.limits.time).into());
        }
        self.memory.check(progress.elapsed)?;
        match self.observer.as_mut().map(|observer| observer(&progress)) {
            Some(ControlFlow::Break(())) => Err(Limit::Interrupted.into()),
            _ => Ok(()),
        }
    }

    /// Checks the size that something is about to reach against [`Limits::size`].
    ///
    /// # Errors
    /// [`Limit::Size`], which names `what`.
    pub fn check_size(&self, what: &'static str, size: u64) -> Result<()> {
        if size > self.limits.size {
            return Err(Limit::Size { what, size, limit: self.limits.size }.into());
        }
        Ok(())
    }

    /// The number of distinct words sent to the oracle.
    pub fn queries(&self) -> u64 {
        self.counted().queries()
    }

    /// The counts so far.
    pub fn counts(&self) -> QueryCounts {
        QueryCounts { total: self.queries(), unanswered: self.counted().unanswered(), by_step: self.by_step.clone() }
    }

    pub(crate) fn progress(&self) -> Progress {
        let &Self { step, examples, left_out, covered, precision, .. } = self;
        Progress { step, examples, left_out, covered, precision, queries: self.queries(), elapsed: self.elapsed() }
    }

    pub(crate) fn oracle_time(&self) -> Duration {
        self.counted().time()
    }

    pub(crate) fn elapsed(&self) -> Duration {
        self.started.elapsed()
    }

    /// Whether it pays to work out what idle jobs could answer ahead of need.
    pub(crate) fn is_wide_and_slow(&self) -> bool {
        self.width() >= WIDE && self.oracle_time().as_secs_f64() > WORTH_FORESIGHT.as_secs_f64() * self.rounds()
    }

    /// How many answers the oracle has given one after another, if it had full batches.
    fn rounds(&self) -> f64 {
        self.queries() as f64 / self.width() as f64
    }

    fn counted(&self) -> &Counted<&'a mut dyn MembershipOracle<T>> {
        self.oracle.inner().inner()
    }

    fn spend<A>(&mut self, ask: impl FnOnce(&mut dyn MembershipOracle<T>) -> Result<A>) -> Result<A> {
        self.checkpoint()?;
        let before = self.queries();
        let result = ask(&mut self.oracle);
        self.count(self.step, self.queries() - before);
        result
    }

    fn count(&mut self, step: &'static str, queries: u64) {
        match self.by_step.iter_mut().find(|(known, _)| *known == step) {
            Some((_, count)) => *count += queries,
            None if queries > 0 => self.by_step.push((step, queries)),
            None => {}
        }
    }

    /// Counts one query of the current step under another.
    pub(crate) fn recount(&mut self, other: &'static str) {
        if let Some((_, count @ 1..)) = self.by_step.iter_mut().find(|(step, _)| *step == self.step) {
            *count -= 1;
            self.by_step.retain(|&(_, count)| count > 0);
            self.count(other, 1);
        }
    }
}

/// Lets a lattice, or anything else that takes an oracle, work within a teacher's cache, counts and limits.
impl<T: Symbol> MembershipOracle<T> for &mut Teacher<'_, T> {
    fn ask(&mut self, word: &[T]) -> Result<Answer> {
        Teacher::ask(self, word)
    }

    fn ask_batch(&mut self, words: &[&[T]]) -> Result<Vec<Answer>> {
        self.ask_all(words)
    }

    fn width(&self) -> usize {
        Teacher::width(self)
    }

    fn explain(&mut self, word: &[T]) -> Option<String> {
        self.oracle.explain(word)
    }
}
