//! Learning curves.

use super::{Ending, Row, Table};
use crate::evaluate::plot::{Figure, Line, Panel, Scale};
use crate::symbol::Interner;

/// What a learning curve is drawn against.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Axis {
    /// The number of examples.
    Examples,
    /// The number of queries, on a logarithmic scale.
    Queries,
}

impl Table {
    /// F1 as the runs went on: a panel for each language and presentation, a colour for each learner and a line for
    /// each seed. A line ends in a dot, or in a cross if a limit or an error ended the run.
    pub fn to_svg(&self, axis: Axis) -> String {
        let (mut learners, mut titles) = (Interner::default(), Interner::default());
        let places = self.rows().iter().map(|row| {
            (
                titles.intern(&(&row.language, &row.presentation)) as usize,
                learners.intern(&row.learner.as_str()) as usize,
            )
        });
        let places: Vec<_> = places.collect();
        let panel =
            |(language, presentation): &_| Panel { title: format!("{language} ({presentation})"), lines: vec![] };
        let mut panels: Vec<_> = titles.values().iter().map(panel).collect();
        let legend = learners.values().to_vec();
        for (row, (panel, colour)) in self.rows().iter().zip(places) {
            let is_cut_short = row.ending != Ending::Finished;
            panels[panel].lines.push(Line { colour, points: steps(row, axis), is_cut_short });
        }
        let end = self.rows().iter().map(|row| axis.place(row.examples, row.queries)).fold(1.0, f64::max);
        let y = Scale { name: "F1", range: -0.05..1.05, ticks: 6, label: |f1| format!("{:.1}", f1.abs()) };
        Figure { size: (380, 270), x: axis.scale(end), y, legend, panels }.to_svg()
    }
}

fn steps(row: &Row, axis: Axis) -> Vec<(f64, f64)> {
    let mut steps: Vec<(f64, f64)> = Vec::new();
    for point in &row.curve {
        let x = axis.place(point.examples, point.queries);
        steps.extend(steps.last().map(|&(_, level)| (x, level)));
        steps.push((x, point.f1));
    }
    steps.push((axis.place(row.examples, row.queries), row.last_change.f1));
    steps
}

impl Axis {
    fn place(self, examples: usize, queries: u64) -> f64 {
        match self {
            Self::Examples => examples as f64,
            Self::Queries => (queries.max(1) as f64).log10(),
        }
    }

    fn scale(self, end: f64) -> Scale {
        // No more ticks than there are whole numbers.
        let range = 0.0..end * 1.04;
        let ticks = (range.end as usize + 1).min(10);
        match self {
            Self::Examples => Scale { name: "examples", range, ticks, label: |count| format!("{count:.0}") },
            Self::Queries => {
                Scale { name: "queries", range, ticks, label: |power| format!("{:.0}", 10_f64.powf(*power)) }
            }
        }
    }
}
