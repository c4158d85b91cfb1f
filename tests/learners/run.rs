use std::ops::ControlFlow;
use std::time::Duration;

use cfglearn::grammar::Item;
use cfglearn::{Error, Grammar, Learner, Limit, Limits, Presentation, Report, Result, Runner, StopReason, Teacher};

use crate::{Spy, words};

/// Makes a rule of each example, and then asks whether it may be doubled.
#[derive(Default)]
struct Rote {
    grammar: Grammar<char>,
    batches: bool,
    /// The number of examples in each call.
    calls: Vec<usize>,
}

impl Learner<char> for Rote {
    fn name(&self) -> String {
        "rote".to_owned()
    }

    fn learn(&mut self, examples: &[Vec<char>], teacher: &mut Teacher<'_, char>) -> Result<bool> {
        self.calls.push(examples.len());
        for example in examples {
            self.grammar.add_rule(self.grammar.start(), example.iter().copied().map(Item::Terminal));
        }
        teacher.begin("double");
        teacher.ask_all(&examples.iter().map(|example| example.repeat(2)).collect::<Vec<_>>())?;
        Ok(!examples.is_empty())
    }

    fn hypothesis(&self) -> &Grammar<char> {
        &self.grammar
    }

    fn prefers_batches(&self) -> bool {
        self.batches
    }
}

fn both_kinds() -> [Rote; 2] {
    [false, true].map(|batches| Rote { batches, ..Rote::default() })
}

fn has_no_x(word: &[char]) -> bool {
    !word.contains(&'x')
}

fn run<const N: usize>(mut runner: Runner<'_>, learner: &mut Rote, examples: [&str; N]) -> Result<Report<char>> {
    runner.run(learner, &mut Spy::new(has_no_x), words(examples).into_iter())
}

fn within(limits: Limits) -> Runner<'static> {
    Runner::new().limits(limits)
}

#[test]
fn examples_come_as_the_learner_prefers_and_the_report_counts_them() {
    for (mut learner, calls) in both_kinds().into_iter().zip([vec![1, 1, 1], vec![3]]) {
        let report = run(Runner::new(), &mut learner, ["a", "b", "a"]).unwrap();
        assert_eq!(learner.calls, calls);
        assert_eq!((report.learner.as_str(), report.stop, report.examples), ("rote", StopReason::Finished, 3));
        assert_eq!((report.queries.total, report.queries.by_step), (4, vec![("examples", 2), ("double", 2)]));
        assert_eq!(report.grammar, learner.grammar);
    }
}

#[test]
fn with_no_examples_the_learner_still_gets_a_call() {
    let mut learner = Rote::default();
    assert_eq!(run(Runner::new(), &mut learner, []).unwrap().stop, StopReason::Finished);
    assert_eq!(learner.calls, [0]);
}

#[test]
fn the_limit_of_examples_ends_an_endless_presentation() {
    let limits = Limits { examples: 2, ..Limits::default() };
    for mut learner in both_kinds() {
        let report = within(limits).run(&mut learner, &mut has_no_x, std::iter::repeat(vec!['a'])).unwrap();
        assert_eq!((report.stop, report.examples), (StopReason::Limit(Limit::Examples(2)), 2));
        assert_eq!(run(within(limits), &mut learner, ["a", "b"]).unwrap().stop, StopReason::Finished);
    }
}

#[test]
fn the_limit_of_queries_is_a_result_with_the_grammar_so_far() {
    // A batch that could not be checked to its end is handed over all the same.
    for (mut learner, rules) in both_kinds().into_iter().zip([1, 3]) {
        let report = run(within(Limits { queries: 2, ..Limits::default() }), &mut learner, ["a", "b", "c"]).unwrap();
        assert_eq!((report.stop, report.queries.total), (StopReason::Limit(Limit::Queries(2)), 2));
        assert_eq!((report.examples, report.grammar.rule_count()), (rules, rules));
    }
}

#[test]
fn the_time_limit_ends_a_run_that_asks_nothing_new() {
    let limits = Limits { time: Duration::from_millis(5), examples: usize::MAX, ..Limits::default() };
    let slow = std::iter::repeat(vec!['a']).inspect(|_| std::thread::sleep(Duration::from_millis(1)));
    let report = within(limits).run(&mut Rote::default(), &mut has_no_x, slow).unwrap();
    assert_eq!(report.stop, StopReason::Limit(Limit::Time(limits.time)));
}

#[test]
fn the_time_of_the_oracle_is_kept_apart() {
    let mut slow = |_: &[char]| {
        std::thread::sleep(Duration::from_millis(5));
        true
    };
    let report = Runner::new().run(&mut Rote::default(), &mut slow, words(["a"]).into_iter()).unwrap();
    assert!(report.oracle_time >= Duration::from_millis(10));
}

#[test]
fn an_example_past_the_length_limit_is_an_error() {
    for mut learner in both_kinds() {
        let result = run(within(Limits { example_length: 2, ..Limits::default() }), &mut learner, ["ab", "abc"]);
        assert!(matches!(result, Err(Error::ExampleTooLong { index: 1, length: 3, limit: 2 })));
    }
}

#[test]
fn a_rejected_example_is_an_error_that_the_learner_never_sees() {
    for mut learner in both_kinds() {
        let error = run(Runner::new(), &mut learner, ["a", "ax"]).unwrap_err();
        assert_eq!(error.to_string(), "the oracle rejects the example \"ax\": 2 letters");
        assert!(!learner.grammar.accepts(&['a', 'x']));
    }
}

#[test]
fn rejected_examples_can_be_left_out_unless_that_leaves_none() {
    for mut learner in both_kinds() {
        let report = run(Runner::new().leave_out_rejected(), &mut learner, ["x", "a", "xx"]).unwrap();
        let left_out: Vec<_> = report.left_out.iter().map(|out| (out.index, out.message.as_deref())).collect();
        assert_eq!(left_out, [(0, Some("1 letters")), (2, Some("2 letters"))]);
        assert_eq!((report.examples, report.grammar.rule_count()), (1, 1));
        let result = run(Runner::new().leave_out_rejected(), &mut learner, ["x", "xx"]);
        assert!(matches!(result, Err(Error::AllExamplesRejected { count: 2, .. })));
    }
}

#[test]
fn a_limit_before_the_first_good_example_is_not_taken_for_all_being_rejected() {
    let runner = within(Limits { queries: 1, ..Limits::default() }).leave_out_rejected();
    let report = run(runner, &mut Rote::default(), ["x", "a"]).unwrap();
    assert_eq!(report.stop, StopReason::Limit(Limit::Queries(1)));
}

#[test]
fn a_failing_oracle_or_presentation_is_an_error_and_the_learner_keeps_its_work() {
    struct Failing(Vec<Vec<char>>);
    impl Presentation<char> for Failing {
        fn next_example(&mut self) -> Result<Option<Vec<char>>> {
            self.0.pop().map(Some).ok_or_else(|| Error::Presentation("it broke".into()))
        }
    }
    let mut learner = Rote::default();
    let result = Runner::new().run(&mut learner, &mut has_no_x, Failing(words(["a"])));
    assert!(matches!(result, Err(Error::Presentation(_))));
    let mut oracle = Spy { breaks_after: 2, ..Spy::new(has_no_x) };
    let result = Runner::new().run(&mut learner, &mut oracle, words(["b", "c"]).into_iter());
    assert!(matches!(result, Err(Error::Oracle(_))));
    assert_eq!(learner.grammar.words().collect::<Vec<_>>(), words(["a", "b"]));
}

#[test]
fn the_observer_follows_the_run_and_can_end_it() {
    let mut seen = Vec::new();
    let runner = Runner::new().observer(|progress| {
        seen.push((progress.step, progress.examples, progress.queries));
        if progress.queries < 3 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    });
    let report = run(runner, &mut Rote::default(), ["a", "b", "c"]).unwrap();
    assert_eq!((report.stop, report.queries.total), (StopReason::Limit(Limit::Interrupted), 3));
    seen.dedup();
    assert_eq!(seen, [("examples", 0, 0), ("double", 1, 1), ("examples", 1, 2), ("double", 2, 3)]);
}

#[test]
fn the_timeline_of_a_long_run_is_short_and_goes_from_start_to_end() {
    let examples = (0..3_000).map(|number| format!("{number}.").chars().collect());
    let report = Runner::new().run(&mut Rote::default(), &mut has_no_x, examples).unwrap();
    let queries: Vec<_> = report.timeline.iter().map(|progress| progress.queries).collect();
    assert!((100..=513).contains(&queries.len()) && queries.is_sorted());
    assert_eq!((queries[0], queries[queries.len() - 1]), (0, report.queries.total));
}

#[test]
fn progress_shows_what_the_learner_reports_of_the_examples_that_it_got() {
    struct Reporting(Grammar<char>);
    impl Learner<char> for Reporting {
        fn name(&self) -> String {
            "reporting".to_owned()
        }

        fn learn(&mut self, _: &[Vec<char>], teacher: &mut Teacher<'_, char>) -> Result<bool> {
            teacher.begin("audit");
            teacher.report_covered(1);
            for precision in [0.999, f64::NAN, 1.5] {
                teacher.report_precision(precision);
                teacher.checkpoint()?;
            }
            Ok(false)
        }

        fn hypothesis(&self) -> &Grammar<char> {
            &self.0
        }

        fn prefers_batches(&self) -> bool {
            true
        }
    }
    let mut lines = Vec::new();
    let mut runner = Runner::new().leave_out_rejected().observer(|progress| {
        lines.push(progress.to_string());
        ControlFlow::Continue(())
    });
    runner.run(&mut Reporting(Grammar::default()), &mut has_no_x, words(["a", "x", "b"]).into_iter()).unwrap();
    drop(runner);
    lines.dedup();
    let audit = |precision| format!("audit: 1 of 2 examples covered, {precision}3 queries");
    // The first batch is one round, since the oracle may be slow.
    assert_eq!(lines[..2], ["examples: 0 queries", "examples: 1 queries"]);
    assert_eq!(lines[2..], ["precision 0.99, ", "", "precision 1.00, "].map(audit));
}

#[test]
fn the_time_limit_ends_a_batch_that_never_does() {
    let limits = Limits { time: Duration::ZERO, examples: usize::MAX, ..Limits::default() };
    let slow = std::iter::repeat(vec!['a']).inspect(|_| std::thread::sleep(Duration::from_millis(10)));
    let report = within(limits).run(&mut Rote { batches: true, ..Rote::default() }, &mut has_no_x, slow).unwrap();
    assert_eq!(report.stop, StopReason::Limit(Limit::Time(limits.time)));
    assert!(report.grammar.accepts(&['a']));
}

#[test]
fn the_memory_limit_is_a_result_with_the_grammar_so_far() {
    let limits = Limits { memory: Some(1), ..Limits::default() };
    let report = run(within(limits), &mut Rote { batches: true, ..Rote::default() }, ["a", "b"]).unwrap();
    assert_eq!((report.stop, report.grammar.rule_count()), (StopReason::Limit(Limit::Memory(1)), 2));
}
