//! Where the queries and the time went.

use super::html::{Count, Text, note};
use crate::evaluate::plot::{Figure, Line, Panel, Scale};
use crate::{Report, StopReason};

pub(super) fn describe(report: &Report<char>) -> String {
    let Report { queries, oracle_time, learner_time, .. } = report;
    let row = |&(step, count): &(&str, u64)| format!("<tr><td>{}</td><td>{}</td></tr>", Text(step), Count(count));
    format!(
        "{}<article class=\"plot\">{}<table><tr><th>Step</th><th>Queries</th></tr>{}</table></article>",
        note(format!(
            "The oracle took {oracle_time:.1?} and the learner {learner_time:.1?}. Queries with no answer: {}.",
            Count(queries.unanswered)
        )),
        plot(report),
        queries.by_step.iter().map(row).collect::<String>()
    )
}

fn plot(report: &Report<char>) -> String {
    let seconds = report.oracle_time.saturating_add(report.learner_time).as_secs_f64();
    let (unit, per_second) = if seconds < 6.0 { ("milliseconds", 1000.0) } else { ("seconds", 1.0) };
    let moments = report.timeline.iter().map(|moment| (moment.elapsed.as_secs_f64(), moment.queries));
    let moments = moments.chain([(seconds, report.queries.total)]);
    let points = moments.map(|(seconds, queries)| (seconds * per_second, queries as f64)).collect();
    // With at least as many units as ticks, every tick is a whole number.
    let scale = |name, end: f64| {
        const TICKS: usize = 6;
        Scale { name, range: 0.0..(end * 1.03).max(TICKS as f64), ticks: TICKS, label: |tick| format!("{tick:.0}") }
    };
    let line = Line { colour: 0, points, is_cut_short: report.stop != StopReason::Finished };
    let figure = Figure {
        size: (700, 280),
        x: scale(unit, seconds * per_second),
        y: scale("queries", report.queries.total as f64),
        legend: Vec::new(),
        panels: vec![Panel { title: String::new(), lines: vec![line] }],
    };
    figure.to_svg()
}
