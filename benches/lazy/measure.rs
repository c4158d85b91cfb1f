//! One run of the learner, and its score.

use std::time::Duration;

use cfglearn::evaluate::{difference, score_with_samples};
use cfglearn::run::QueryCounts;
use cfglearn::{Limits, Runner, StopReason, Symbol};

use crate::cases::{Case, sentences};
use crate::{Options, learner};

/// Far past every target, so that a run that goes astray still ends.
const QUERY_LIMIT: u64 = 200_000;
const TIME_LIMIT: Duration = Duration::from_secs(30);

/// Keeps the seeds of the tests apart from those of the examples.
const TEST_SEEDS: u64 = 1 << 32;

pub struct Outcome {
    pub set: u64,
    pub precision: f64,
    pub rule_precision: f64,
    pub recall: f64,
    pub f1: f64,
    pub rules: usize,
    pub queries: QueryCounts,
    /// Processor time outside the oracle.
    pub time: Duration,
    /// The targets that the run missed.
    pub misses: Vec<&'static str>,
}

pub fn measure<T: Symbol>(case: &Case<T>, set: u64, options: &Options) -> Outcome {
    let textbook = case.language.grammar();
    let mut parser = textbook.parser();
    let mut accepts = |word: &[T]| case.parser.map_or_else(|| parser.accepts(word), |accepts| accepts(word));
    let examples = (case.examples)(textbook, set);

    let mut oracle_time = Duration::ZERO;
    let mut timed = |word: &[T]| {
        let started = processor_time();
        let accepted = accepts(word);
        oracle_time += processor_time() - started;
        accepted
    };
    let started = processor_time();
    let report = Runner::new()
        .limits(Limits { queries: QUERY_LIMIT, time: TIME_LIMIT, ..Limits::default() })
        .run(&mut learner(), &mut timed, examples.into_iter())
        .unwrap_or_else(|error| panic!("{}, set {set}: {error}", case.name));
    let time = processor_time() - started - oracle_time;

    let (target, seed) = (case.target, TEST_SEEDS + set);
    let found = target.exact_to.map(|length| difference(&report.grammar, textbook, length));
    let tests = sentences(textbook, seed, options.samples / 2);
    let score = score_with_samples(&report.grammar, &mut accepts, &tests, seed, options.samples)
        .expect("a closure does not fail");
    let checks = [
        ("limit", report.stop == StopReason::Finished),
        ("exactness", !found.as_ref().is_some_and(|found| found.is_found())),
        ("precision", score.precision >= target.precision),
        ("rule precision", score.rule_precision >= target.rule_precision),
        ("recall", score.recall >= target.recall),
        ("F1", score.f1 >= target.f1),
        ("queries", report.queries.total <= target.queries),
        ("rules", score.rules <= target.rules),
        ("time", time <= target.time),
    ];
    let misses: Vec<_> = checks.into_iter().filter(|(_, met)| !met).map(|(name, _)| name).collect();

    if options.show {
        println!("\n== {}, set {set}: {} examples; {}; missed {misses:?}", case.name, report.examples, report.stop);
        println!("{score}\n{} queries {:?}, {time:.2?}", report.queries.total, report.queries.by_step);
        println!("-- target\n{}\n-- learned\n{}", textbook.to_string().trim_end(), report.grammar);
        found.iter().for_each(|found| println!("{found}"));
        score.rejected.iter().take(3).for_each(|word| println!("rejected: {}", spell(word)));
        score.missed.iter().take(3).for_each(|word| println!("missed:   {}", spell(word)));
    }
    Outcome {
        set,
        precision: score.precision,
        rule_precision: score.rule_precision,
        recall: score.recall,
        f1: score.f1,
        rules: score.rules,
        queries: report.queries,
        time,
        misses,
    }
}

fn spell<T: Symbol>(word: &[T]) -> String {
    word.iter().map(|symbol| format!("{symbol:?}").trim_matches(['"', '\'']).to_owned()).collect::<Vec<_>>().join(" ")
}

/// Unlike wall time, this does not depend on what else the machine is doing.
fn processor_time() -> Duration {
    let mut now = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: `now` is a valid place for the result.
    unsafe { libc::clock_gettime(libc::CLOCK_THREAD_CPUTIME_ID, &mut now) };
    Duration::new(now.tv_sec as u64, now.tv_nsec as u32)
}
