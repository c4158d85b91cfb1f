//! The printed table.

use std::collections::BTreeMap;

use cfglearn::Symbol;

use crate::cases::Case;
use crate::measure::Outcome;

pub fn print_header() {
    println!("Each cell is worst/median over the example sets. Steps are mean queries.\n");
    println!(
        "{:<19} {:>11} {:>11} {:>11} {:>11} {:>13} {:>11} {:>12}  steps; missed targets [sets]",
        "case", "precision", "rule prec.", "recall", "F1", "queries", "CPU ms", "rules (book)"
    );
}

pub fn print_case<T: Symbol>(case: &Case<T>, outcomes: &[Outcome]) {
    let share = |of: fn(&Outcome) -> f64| lowest_and_median(outcomes.iter().map(of));
    let cost = |of: fn(&Outcome) -> u64| highest_and_median(outcomes.iter().map(of));
    let mut missed: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for outcome in outcomes {
        outcome.misses.iter().for_each(|miss| missed.entry(miss).or_default().push(outcome.set));
    }
    println!(
        "{:<19} {} {} {} {} {:>13} {:>11} {:>12}  {}{}",
        case.name,
        share(|outcome| outcome.precision),
        share(|outcome| outcome.rule_precision),
        share(|outcome| outcome.recall),
        share(|outcome| outcome.f1),
        cost(|outcome| outcome.queries.total),
        cost(|outcome| outcome.time.as_millis() as u64),
        format!("{} ({})", cost(|outcome| outcome.rules as u64), case.language.grammar().rule_count()),
        steps(outcomes),
        missed.iter().map(|(miss, sets)| format!("; MISSED {miss} {sets:?}")).collect::<String>(),
    );
}

pub fn print_row(name: &str, cases: &[Vec<Outcome>]) {
    let runs = || cases.iter().flatten();
    let met = runs().filter(|outcome| outcome.misses.is_empty()).count();
    let queries = highest_and_median(runs().map(|outcome| outcome.queries.total));
    let f1 = lowest_and_median(runs().map(|outcome| outcome.f1));
    println!("{name}: {met} of {} runs meet every target; F1 {f1}; queries {queries}", runs().count());
}

/// The target here is for nine grammars in ten, with the median example set.
pub fn print_random_row(cases: &[Vec<Outcome>]) {
    print_row("random", cases);
    let met_with = |set: usize| cases.iter().filter(|outcomes| outcomes[set].misses.is_empty()).count();
    let shares = lowest_and_median((0..cases[0].len()).map(|set| met_with(set) as f64 / cases.len() as f64));
    println!("random: the share of the {} grammars that meet the target is {shares} (0.900 wanted)", cases.len());
}

fn steps(outcomes: &[Outcome]) -> String {
    let mut totals: BTreeMap<&str, u64> = BTreeMap::new();
    for (step, queries) in outcomes.iter().flat_map(|outcome| &outcome.queries.by_step) {
        *totals.entry(step).or_default() += queries;
    }
    let means = totals.iter().map(|(step, total)| format!("{step} {}", total / outcomes.len() as u64));
    means.collect::<Vec<_>>().join(", ")
}

// Of two middle values, the median is the worse one.
fn lowest_and_median(shares: impl Iterator<Item = f64>) -> String {
    let mut shares: Vec<_> = shares.collect();
    shares.sort_by(f64::total_cmp);
    format!("{:.3}/{:.3}", shares[0], shares[(shares.len() - 1) / 2])
}

fn highest_and_median(costs: impl Iterator<Item = u64>) -> String {
    let mut costs: Vec<_> = costs.collect();
    costs.sort_unstable();
    format!("{}/{}", costs[costs.len() - 1], costs[costs.len() / 2])
}
