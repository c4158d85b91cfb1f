//! The one loop: a learner, an oracle, a presentation and limits give a report.

mod limits;
mod report;

pub use limits::Limits;
pub use report::{LeftOut, Progress, QueryCounts, Report, StopReason};

use std::fmt;
use std::ops::ControlFlow;

use crate::learner::lazy::Lazy;
use crate::{Error, Learner, Limit, MembershipOracle, Presentation, Result, Symbol, Teacher};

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
    /// # Errors
    /// If the oracle or the presentation fails, or an example is bad. The learner keeps what it had learned.
    pub fn run<T: Symbol>(
        &mut self,
        learner: &mut dyn Learner<T>,
        oracle: &mut dyn MembershipOracle<T>,
        mut examples: impl Presentation<T>,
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
        let stop = match run.feed(learner, &mut examples) {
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
        let mut batch = Vec::new();
        let mut more = false;
        while let Some(example) = examples.next_example()? {
            more = self.taken + batch.len() == self.limits.examples;
            if more {
                break;
            }
            let (index, length, limit) = (self.taken + batch.len(), example.len(), self.limits.example_length);
            if length > limit {
                return Err(Error::ExampleTooLong { index, length, limit });
            }
            batch.push(example);
            if !learner.prefers_batches() {
                self.teach(learner, std::mem::take(&mut batch))?;
            }
        }
        if !batch.is_empty() || self.taken == 0 {
            self.teach(learner, batch)?;
        }
        if more { Err(Limit::Examples(self.limits.examples).into()) } else { Ok(()) }
    }

    fn teach(&mut self, learner: &mut dyn Learner<T>, batch: Vec<Vec<T>>) -> Result<()> {
        self.teacher.begin("examples");
        let checked = self.teacher.checkpoint().and_then(|()| self.teacher.ask_all(&batch)).map(drop);
        // At a limit a batch still goes to the learner, whose grammar may then at least spell it out.
        let goes_on = matches!(checked, Err(Error::Limit(_))) && learner.prefers_batches();
        if checked.is_err() && !goes_on {
            return checked;
        }
        let mut kept = Vec::with_capacity(batch.len());
        for example in batch {
            match self.teacher.known(&example).map(|_| self.teacher.confirm(&example)) {
                Some(Err(Error::RejectedExample { message, .. })) if self.leave_out_rejected => {
                    self.left_out.push(LeftOut { index: self.taken, example, message });
                }
                Some(Err(error)) => return Err(error),
                _ => kept.push(example),
            }
            self.taken += 1;
        }
        self.teacher.set_examples(self.taken);
        self.teacher.begin("learn");
        learner.learn(&kept, &mut self.teacher)?;
        checked
    }
}
