//! Lines of inquiry that run side by side, so that their queries reach the oracle in batches.
//!
//! A step of a learner is an `async` function that awaits [`Asker::ask`]. [`Asker::run`] advances every line until it
//! waits, and then asks all that is waited for. The queries and their order do not depend on the oracle's width. At a
//! limit the work is simply dropped, so a step must leave shared state consistent wherever it awaits.

use std::cell::{Cell, RefCell};
use std::future::poll_fn;
use std::hash::Hash;
use std::pin::{Pin, pin};
use std::task::{Context, Poll, Waker};

use hashbrown::{HashMap, HashSet};

use crate::oracle::Fingerprint;
use crate::{Answer, Result, Symbol, Teacher};

/// How many lines of one [`all`] are under way at once. It bounds the memory that their queries take.
const WINDOW: usize = 128;

/// So many expected queries are kept.
const MOST_EXPECTED: usize = 64;

/// The answers so far. With them, work that a limit cut short is done again for free.
#[derive(Clone, Debug, Default)]
pub(crate) struct Answers(HashMap<Fingerprint, Answer>);

/// Where the work stands.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Status {
    pub(crate) step: &'static str,
    pub(crate) covered: Option<usize>,
    pub(crate) precision: Option<f64>,
    /// The edges or rules of the hypothesis.
    pub(crate) size: usize,
}

impl Status {
    /// Passes it on to a teacher, which checks the size.
    pub(crate) fn tell<T: Symbol>(self, teacher: &mut Teacher<'_, T>) -> Result<()> {
        teacher.begin(self.step);
        self.covered.into_iter().for_each(|covered| teacher.report_covered(covered));
        self.precision.into_iter().for_each(|precision| teacher.report_precision(precision));
        teacher.check_size("grammar", self.size as u64)
    }
}

/// Whoever answers an [`Asker`].
pub(crate) trait Respondent<Q> {
    /// Appends one answer for each query, or as many as it got before an error. With no queries it checks the limits.
    fn answer(&mut self, status: Status, queries: &[Q], answers: &mut Vec<Answer>) -> Result<()>;

    /// Whether it has a use for queries that may come soon.
    fn looks_ahead(&self) -> bool {
        false
    }

    /// Gets the answers to the queries, and fills the batch with expected ones, which it takes from the front.
    fn ask_ahead(&mut self, _: Status, _queries: &[Q], _expected: &mut Vec<(usize, Q)>) -> Result<()> {
        Ok(())
    }
}

#[derive(Debug)]
pub(crate) struct Asker<'a, Q> {
    answers: RefCell<&'a mut Answers>,
    waiting: RefCell<Vec<(Fingerprint, Q)>>,
    /// The queries that may come soon, each with how many others its line would ask before it. `None` if they are of no use.
    expected: RefCell<Option<Vec<(usize, Q)>>>,
    status: Cell<Status>,
    surprises: RefCell<Vec<Q>>,
}

impl<'a, Q: Hash> Asker<'a, Q> {
    pub(crate) fn new(answers: &'a mut Answers) -> Self {
        Self {
            answers: RefCell::new(answers),
            waiting: RefCell::default(),
            expected: RefCell::default(),
            surprises: RefCell::default(),
            status: Cell::new(Status { step: "learn", covered: None, precision: None, size: 0 }),
        }
    }

    /// Names the step that the next queries are counted under.
    pub(crate) fn begin(&self, step: &'static str) {
        self.status.set(Status { step, ..self.status.get() });
    }

    /// Notes how many examples the hypothesis derives, and how large it is.
    pub(crate) fn report_covered(&self, covered: usize, size: usize) {
        self.status.set(Status { covered: Some(covered), size, ..self.status.get() });
    }

    /// Notes the share of the hypothesis's latest samples that the oracle accepted.
    pub(crate) fn report_precision(&self, precision: f64) {
        self.status.set(Status { precision: Some(precision), ..self.status.get() });
    }

    pub(crate) fn known(&self, query: &Q) -> Option<Answer> {
        self.answers.borrow().0.get(&Fingerprint::of(query)).copied()
    }

    /// Keeps a query whose answer goes against the hypothesis, for a line that may only read the hypothesis.
    pub(crate) fn note_surprise(&self, query: Q) {
        self.surprises.borrow_mut().push(query);
    }

    pub(crate) fn take_surprises(&self) -> Vec<Q> {
        self.surprises.take()
    }

    pub(crate) async fn ask(&self, query: Q) -> Answer {
        let key = Fingerprint::of(&query);
        let known = || self.answers.borrow().0.get(&key).copied();
        if known().is_none() {
            self.waiting.borrow_mut().push((key, query));
            pause().await;
        }
        known().unwrap_or(Answer::Unknown)
    }

    pub(crate) async fn accepts(&self, query: Q) -> bool {
        self.ask(query).await == Answer::Yes
    }

    pub(crate) async fn rejects(&self, query: Q) -> bool {
        self.ask(query).await == Answer::No
    }

    /// Notes the first query of each of these lines, which may be followed soon. They must change nothing.
    ///
    /// A slow oracle answers them with jobs that would be idle. No line hears an answer before it asks, so the result
    /// is the same.
    pub(crate) fn expect(&self, lines: impl IntoIterator<Item = impl Future>) {
        let Some(mut expected) = self.expected.take() else { return };
        let (waiting, surprises) = (self.waiting.take(), self.surprises.take());
        for line in lines.into_iter().take(MOST_EXPECTED) {
            _ = pin!(line).poll(&mut Context::from_waker(Waker::noop()));
        }
        expected.extend(self.waiting.replace(waiting).into_iter().map(|(_, query)| query).enumerate());
        (*self.surprises.borrow_mut(), *self.expected.borrow_mut()) = (surprises, Some(expected));
    }

    /// Does the work, unless the respondent fails first.
    pub(crate) fn run<R>(&self, respondent: &mut dyn Respondent<Q>, work: impl Future<Output = R>) -> Result<R> {
        let mut work = pin!(work);
        loop {
            if let Poll::Ready(result) = work.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
                return Ok(result);
            }
            let mut seen = HashSet::new();
            let (keys, queries): (Vec<_>, Vec<_>) =
                self.waiting.take().into_iter().filter(|(key, _)| seen.insert(*key)).unzip();
            if respondent.looks_ahead() {
                let mut expected = self.expected.take().unwrap_or_default();
                expected.sort_by_key(|&(rank, _)| rank);
                expected.truncate(MOST_EXPECTED);
                let ahead = respondent.ask_ahead(self.status.get(), &queries, &mut expected);
                expected.iter_mut().for_each(|(rank, _)| *rank += usize::from(!queries.is_empty()));
                self.expected.replace(Some(expected));
                ahead?;
            }
            let mut answers = Vec::with_capacity(queries.len());
            let outcome = respondent.answer(self.status.get(), &queries, &mut answers);
            self.answers.borrow_mut().0.extend(keys.into_iter().zip(answers));
            outcome?;
        }
    }
}

/// Lets the limits be checked. Long work that asks nothing awaits this now and then.
pub(crate) async fn pause() {
    let mut has_paused = false;
    poll_fn(|_| if std::mem::replace(&mut has_paused, true) { Poll::Ready(()) } else { Poll::Pending }).await;
}

/// Follows the lines side by side, and gives their results in order.
pub(crate) async fn all<F: Future>(lines: impl IntoIterator<Item = F>) -> Vec<F::Output> {
    let mut lines = lines.into_iter().fuse();
    let mut results = Vec::new();
    let mut running: Vec<(usize, Pin<Box<F>>)> = Vec::new();
    poll_fn(|context| {
        running.retain_mut(|(index, line)| {
            line.as_mut().poll(context).map(|result| results[*index] = Some(result)).is_pending()
        });
        // Lines that need no query end at once. So that they cannot hold off the limits, each round starts only so many.
        for _ in 0..4 * WINDOW {
            let Some(mut line) = (running.len() < WINDOW).then(|| lines.next().map(Box::pin)) else { break };
            let Some(polled) = line.as_mut().map(|line| line.as_mut().poll(context)) else {
                return if running.is_empty() { Poll::Ready(()) } else { Poll::Pending };
            };
            running.extend(line.filter(|_| polled.is_pending()).map(|line| (results.len(), line)));
            results.push(if let Poll::Ready(result) = polled { Some(result) } else { None });
        }
        Poll::Pending
    })
    .await;
    results.into_iter().flatten().collect()
}

/// Follows two lines side by side.
pub(crate) async fn both<A, B>(first: impl Future<Output = A>, second: impl Future<Output = B>) -> (A, B) {
    let (mut first, mut second) = (pin!(first), pin!(second));
    let (mut a, mut b) = (None, None);
    poll_fn(|context| {
        if a.is_none()
            && let Poll::Ready(result) = first.as_mut().poll(context)
        {
            a = Some(result);
        }
        if b.is_none()
            && let Poll::Ready(result) = second.as_mut().poll(context)
        {
            b = Some(result);
        }
        if b.is_some() { a.take().and_then(|a| Some((a, b.take()?))) } else { None }.map_or(Poll::Pending, Poll::Ready)
    })
    .await
}

/// The items that pass the test, which runs for all of them side by side.
pub(crate) async fn filter<T>(items: impl IntoIterator<Item = T>, test: impl AsyncFn(&T) -> bool) -> Vec<T> {
    let test = &test;
    all(items.into_iter().map(|item| async move { test(&item).await.then_some(item) }))
        .await
        .into_iter()
        .flatten()
        .collect()
}

/// Group testing: the items that fail alone. Each group is tried as one, and halved if it fails.
pub(crate) async fn failing<T: Clone>(groups: Vec<Vec<T>>, passes: impl AsyncFn(&[T]) -> bool) -> Vec<T> {
    let mut failed = Vec::new();
    let mut open: Vec<_> = groups.into_iter().filter(|group| !group.is_empty()).collect();
    while !open.is_empty() {
        for mut group in filter(std::mem::take(&mut open), async |group| !passes(group).await).await {
            match group.len() {
                1 => failed.extend(group),
                length => {
                    let second = group.split_off(length / 2);
                    open.extend([group, second]);
                }
            }
        }
    }
    failed
}

/// A place from 1 to `length` that is bad although the one before is not, given that 0 is not and `length` is.
pub(crate) async fn bisect(length: usize, is_bad: impl AsyncFn(usize) -> bool) -> usize {
    let (mut good, mut bad) = (0, length);
    while bad - good > 1 {
        let middle = good.midpoint(bad);
        *(if is_bad(middle).await { &mut bad } else { &mut good }) = middle;
    }
    bad
}

/// The items in runs that double in length up to `widest`. Early lessons then reach later items, and later batches are wide.
pub(crate) fn windows<T>(mut items: &[T], widest: usize) -> impl Iterator<Item = &[T]> {
    let mut width = 1;
    std::iter::from_fn(move || {
        let window = items.split_off(..width.min(items.len())).filter(|window| !window.is_empty());
        width = widest.min(2 * width);
        window
    })
}

/// A place from 0 to `last` that is good although the one before is not, given that `last` is. It looks near 0 first.
pub(crate) async fn gallop(last: usize, is_good: impl AsyncFn(usize) -> bool) -> usize {
    let (mut least, mut probe) = (0, 0);
    while probe < last && !is_good(probe).await {
        (least, probe) = (probe + 1, last.min(probe + 1 + probe / 2));
    }
    least + bisect(probe + 1 - least, async |offset| is_good(least + offset - 1).await).await - 1
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Accepts even numbers, and answers all that is expected along with a batch.
    #[derive(Default)]
    struct Eager(Vec<Vec<u32>>);

    impl Respondent<u32> for Eager {
        fn answer(&mut self, _: Status, queries: &[u32], answers: &mut Vec<Answer>) -> Result<()> {
            answers.extend(queries.iter().map(|query| Answer::from(query.is_multiple_of(2))));
            Ok(())
        }

        fn looks_ahead(&self) -> bool {
            true
        }

        fn ask_ahead(&mut self, _: Status, queries: &[u32], expected: &mut Vec<(usize, u32)>) -> Result<()> {
            self.0.push(queries.iter().copied().chain(expected.drain(..).map(|(_, query)| query)).collect());
            Ok(())
        }
    }

    #[test]
    fn expected_queries_join_the_batch_and_stay_unknown_to_the_learner() {
        let (mut answers, mut eager) = (Answers::default(), Eager::default());
        let asker = Asker::new(&mut answers);
        let line = async |first: u32| {
            asker.expect([first + 1, first + 2].map(|next| asker.ask(next)));
            asker.ask(first).await;
            asker.known(&(first + 1))
        };
        let work = async {
            pause().await;
            both(line(10), line(20)).await
        };
        assert_eq!(asker.run(&mut eager, work).unwrap(), (None, None));
        assert_eq!(eager.0, [vec![], vec![10, 20, 11, 21, 12, 22]]);
    }
}
