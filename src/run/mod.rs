//! The one loop: a learner, an oracle, a presentation and limits give a report.

mod equivalence;
mod limits;
mod memory;
mod report;

pub use equivalence::EquivalenceReport;
pub use limits::Limits;
pub(crate) use memory::MemoryWatch;
pub use report::{LeftOut, Progress, QueryCounts, Report, StopReason};

use std::fmt;
use std::ops::ControlFlow;
use std::time::Duration;

use crate::learner::lazy::Lazy;
use crate::{Answer, Error, Learner, Limit, MembershipOracle, Presentation, Result, Symbol, Teacher};

/// How long a batch is read before limits apply. One that is at hand thus reaches the learner whole.
const FREE_READING: Duration = Duration::from_millis(500);

type Observer<'a> = Box<dyn FnMut(&Progress) -> ControlFlow<()> + 'a>;

/// Learns a grammar from examples and an oracle, with the [`Lazy`] learner and the default [`Limits`].
///
/// For text, [`learn_text`](crate::learn_text) does better: it also learns tokens and white space.
///
/// ```
/// let balanced = |word: &[char]| {
///     word.iter().try_fold(0u32, |depth, &c| if c == '(' { Some(depth + 1) } else { depth.checked_sub(1) }) == Some(0)
/// };
/// let report = cfglearn::learn(["", "()", "(())()"].map(str::chars), balanced)?;
/// assert!(report.grammar.accepts(&"((()())())".chars().collect::<Vec<_>>()));
/// # Ok::<(), cfglearn::Error>(())
/// ```
///
/// # Errors
/// If the oracle fails or rejects an example, or an example is too long.
pub fn learn<T: Symbol>(
    examples: impl IntoIterator<Item = impl IntoIterator<Item = T>>,
    mut oracle: impl MembershipOracle<T>,
) -> Result<Report<T>> {
    Runner::new().run(&mut Lazy::new(), &mut oracle, examples.into_iter().map(Vec::from_iter))
}

/// Feeds a learner examples until they run out or a limit is reached.
///
/// Its observer may be any closure, so it is not `Send`. The learners and the [`Report`] are.
#[derive(Default)]
pub struct Runner<'a> {
    limits: Limits,
    leave_out_rejected: bool,
    observer: Option<Observer<'a>>,
}

impl fmt::Debug for Runner<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Runner").field("limits", &self.limits).finish_non_exhaustive()
    }
}

impl<'a> Runner<'a> {
    /// A runner with the default limits.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the limits.
    #[must_use]
    pub fn limits(mut self, limits: Limits) -> Self {
        self.limits = limits;
        self
    }

    /// Leaves out the examples that the oracle rejects, and lists them in the report. Without this, one is an error.
    #[must_use]
    pub fn leave_out_rejected(mut self) -> Self {
        self.leave_out_rejected = true;
        self
    }

    /// Calls `observer` before each query and example. [`ControlFlow::Break`] ends the run with the grammar so far.
    #[must_use]
    pub fn observer(mut self, observer: impl FnMut(&Progress) -> ControlFlow<()> + 'a) -> Self {
        self.observer = Some(Box::new(observer));
        self
    }

    /// Runs the learner. Reaching a limit is a result: see [`Report::stop`].
    ///
    /// To keep a [`Presentation`] of your own type, pass `&mut mine as &mut dyn Presentation<_>`.
    ///
    /// # Errors
    /// If the oracle or the presentation fails, or an example is bad. The learner keeps what it had learned. To go
    /// on from there, lend the run a [`resumable`](crate::presentation::resumable) presentation.
    pub fn run<T: Symbol>(
        &mut self,
        learner: &mut dyn Learner<T>,
        oracle: &mut dyn MembershipOracle<T>,
        mut examples: impl Presentation<T>,
    ) -> Result<Report<T>> {
        self.drive(learner, oracle, |run, learner| run.feed(learner, &mut examples))
    }

    fn drive<T: Symbol>(
        &mut self,
        learner: &mut dyn Learner<T>,
        oracle: &mut dyn MembershipOracle<T>,
        work: impl FnOnce(&mut Run<'_, T>, &mut dyn Learner<T>) -> Result<()>,
    ) -> Result<Report<T>> {
        let mut timeline = report::Timeline::default();
        let mut observe = |progress: &Progress| {
            timeline.record(progress);
            self.observer.as_mut().map_or(ControlFlow::Continue(()), |observer| observer(progress))
        };
        let mut run = Run {
            teacher: Teacher::new(oracle, self.limits).observed_by(&mut observe),
            limits: self.limits,
            leave_out_rejected: self.leave_out_rejected,
            taken: 0,
            left_out: Vec::new(),
        };
        let stop = match work(&mut run, learner) {
            Ok(()) => StopReason::Finished,
            Err(Error::Limit(limit)) => StopReason::Limit(limit),
            Err(error) => return Err(error),
        };
        let Run { teacher, taken, left_out, .. } = run;
        let end = teacher.progress();
        if let Some(first) = left_out.first().filter(|_| left_out.len() == taken && stop == StopReason::Finished) {
            return Err(Error::AllExamplesRejected { count: taken, message: first.message.clone() });
        }
        Ok(Report {
            learner: learner.name(),
            grammar: learner.hypothesis().clone(),
            stop,
            examples: taken - left_out.len(),
            left_out,
            caveats: learner.caveats(),
            held_out: learner.held_out(),
            queries: teacher.counts(),
            oracle_time: teacher.oracle_time(),
            learner_time: teacher.elapsed().saturating_sub(teacher.oracle_time()),
            timeline: timeline.finish(end),
        })
    }
}

struct Run<'a, T> {
    teacher: Teacher<'a, T>,
    limits: Limits,
    leave_out_rejected: bool,
    taken: usize,
    left_out: Vec<LeftOut<T>>,
}

impl<T: Symbol> Run<'_, T> {
    fn feed(&mut self, learner: &mut dyn Learner<T>, examples: &mut impl Presentation<T>) -> Result<()> {
        let mut pending = Vec::new();
        let outcome = self.take(learner, examples, &mut pending);
        pending.into_iter().rev().for_each(|example| examples.put_back(example));
        outcome
    }

    /// Leaves in `pending` the examples that were read, and that the learner may still need.
    fn take(
        &mut self,
        learner: &mut dyn Learner<T>,
        examples: &mut impl Presentation<T>,
        pending: &mut Vec<Vec<T>>,
    ) -> Result<()> {
        let mut outcome = Ok(());
        while outcome.is_ok()
            && let Some(example) = examples.next_example()?
        {
            if self.taken + pending.len() == self.limits.examples {
                examples.put_back(example);
                outcome = Err(Limit::Examples(self.limits.examples).into());
                break;
            }
            self.check_length(self.taken + pending.len(), &example)?;
            pending.push(example);
            if !learner.prefers_batches() {
                self.teach_pending(learner, pending)?;
            } else if self.teacher.elapsed() > FREE_READING {
                self.teacher.begin("examples");
                outcome = self.teacher.checkpoint();
            }
        }
        if !pending.is_empty() || self.taken == 0 {
            self.teach_pending(learner, pending)?;
        }
        outcome
    }

    fn check_length(&self, index: usize, example: &[T]) -> Result<()> {
        let (length, limit) = (example.len(), self.limits.example_length);
        if length > limit { Err(Error::ExampleTooLong { index, length, limit }) } else { Ok(()) }
    }

    fn teach_pending(&mut self, learner: &mut dyn Learner<T>, pending: &mut Vec<Vec<T>>) -> Result<()> {
        let outcome = self.teach(learner, pending);
        match outcome {
            Ok(_) => pending.clear(),
            Err(Error::ForeignSymbol { .. }) if pending.len() == 1 => pending.clear(),
            Err(_) => pending.retain(|example| self.teacher.known(example) != Some(Answer::No)),
        }
        outcome.map(drop)
    }

    /// Returns whether the hypothesis changed.
    fn teach(&mut self, learner: &mut dyn Learner<T>, batch: &[Vec<T>]) -> Result<bool> {
        self.teacher.begin("examples");
        let checked = self.teacher.checkpoint().and_then(|()| self.teacher.ask_all(batch)).map(drop);
        // At a limit a batch still goes to the learner, whose grammar may then at least spell it out.
        let goes_on = matches!(checked, Err(Error::Limit(_))) && learner.prefers_batches();
        if checked.is_err() && !goes_on {
            return checked.map(|()| false);
        }
        let mut kept = Vec::with_capacity(batch.len());
        for example in batch.iter().cloned() {
            match (self.teacher.known(&example) == Some(Answer::No)).then(|| self.teacher.confirm(&example)) {
                Some(Err(Error::RejectedExample { message, .. })) if self.leave_out_rejected => {
                    self.left_out.push(LeftOut { index: self.taken, example, message });
                }
                Some(Err(error)) => return Err(error),
                _ => kept.push(example),
            }
            self.taken += 1;
        }
        self.teacher.set_examples(self.taken, self.left_out.len());
        self.teacher.begin("learn");
        let changed = learner.learn(&kept, &mut self.teacher)?;
        checked.map(|()| changed)
    }
}
