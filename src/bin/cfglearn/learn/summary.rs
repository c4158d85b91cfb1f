//! What `learn` tells about a run.

use cfglearn::evaluate::Rejection;
use cfglearn::{Answer, Limit, MembershipOracle, Report, StopReason};

use crate::examples::Examples;
use crate::oracle::{Oracle, tell_rejections};
use crate::terminal::{self, counted, quoted};

/// Tells of the examples that were not learned from as others are.
pub fn examples(report: &Report<char>, oracle: &mut Oracle, examples: &Examples) {
    let (strays, meant): (Vec<_>, Vec<_>) =
        report.left_out.iter().partition(|left_out| examples.strays.contains(&examples.names[left_out.index]));
    // A folder may hold thousands of files of other kinds.
    let (named, others) = strays.split_at(strays.len().min(terminal::LISTED));
    for left_out in meant.iter().chain(named) {
        tell_rejection(&examples.names[left_out.index], left_out.message.as_deref());
    }
    if !others.is_empty() {
        terminal::warn(format!("the oracle also rejects {} of other kinds", counted(others.len(), "more file")));
    }
    oracle.tell_mendings(meant.iter().chain(named).map(|left_out| left_out.index), examples);
    let unanswered = examples.words.iter().zip(&examples.names);
    let unanswered = unanswered.filter(|(word, _)| oracle.asked.known(word) == Some(Answer::Unknown));
    let unanswered = Vec::from_iter(unanswered.map(|(_, name)| name.clone()));
    terminal::warn_of(
        "the oracle gave no answer on these examples, so they are taken on trust",
        unanswered.into_iter(),
    );

    let literal = &report.caveats.literal_examples;
    let reason = match report.stop {
        StopReason::Limit(_) => "as the run stopped early",
        _ => "in which the learner found no structure",
    };
    terminal::warn_of(
        format!("the grammar only spells out {}, {reason}", counted(literal.len(), "example")),
        literal.iter().map(|word| examples.name_of(word).map_or_else(|| quoted(word), String::from)),
    );
}

/// Tells of the words that the grammar derives although the oracle rejected them.
pub fn derived_rejections(report: &Report<char>, rejections: &[Rejection<char>]) {
    let count = counted(report.caveats.derived_rejections.len(), "input");
    let reason = match report.stop {
        StopReason::Limit(_) => "perhaps as the run stopped early",
        _ => "perhaps by a rule that is not context-free",
    };
    tell_rejections(format!("the grammar derives {count} that the oracle rejected, {reason}. In short"), rejections);
}

/// Tells why the run ended, and what it took.
pub fn outcome(report: &Report<char>) {
    if let StopReason::Limit(limit) = &report.stop {
        terminal::say(format!("stopped early: {limit}"));
        match limit {
            Limit::Queries(_) => terminal::hint("to get further, raise --max-queries"),
            Limit::Time(_) => terminal::hint("to get further, raise --max-time"),
            Limit::Memory(_) => terminal::hint("to get further, raise --max-memory, or pass fewer examples"),
            Limit::Size { .. } => {
                terminal::hint("no flag raises this limit; try shorter examples, or another --learner")
            }
            _ => {}
        }
    }
    terminal::say(format!(
        "learned from {} in {:.1?} ({:.1?} in the oracle), with {} queries",
        counted(report.examples, "example"),
        report.learner_time + report.oracle_time,
        report.oracle_time,
        report.queries.total,
    ));
}

/// Names the words that have got a place which no example shows.
pub fn words(placed: &[String], were_sought: bool) {
    if !placed.is_empty() {
        terminal::say(format!("found new places for {}: {}", counted(placed.len(), "word"), placed.join(" ")));
    } else if were_sought {
        terminal::say("found no new place for any of the words");
    }
}

/// Tells how much a further example would add.
pub fn held_out(report: &Report<char>) {
    let Some(own) = report.held_out.filter(|own| own.examples > 1) else { return };
    if report.stop == StopReason::Finished {
        let chance = match own.needed {
            0 => "a further one is unlikely to add a rule".to_owned(),
            needed => {
                format!("a further one has a chance of up to {}% to add one", (100 * needed).div_ceil(own.examples))
            }
        };
        terminal::say(format!(
            "held out in turn, {} of {} examples need a rule that no other uses, so {chance}",
            own.needed, own.examples
        ));
    }
}

/// `measured` is the number of inputs that the oracle got for the page's precision, and to shrink what it rejects.
pub fn inputs(oracle: &Oracle, measured: u64) {
    let mut total = format!("checks included, the oracle got {} inputs", oracle.program.queries() - measured);
    if measured > 0 {
        total += &format!(", and {measured} more to assess the grammar");
    }
    if let Some(served) = oracle.journal.as_ref().map(|file| file.answers.served()).filter(|&served| served > 0) {
        total += &format!("; the journal answered {served}");
    }
    terminal::say(total);
}

/// Names the first few examples, of which the oracle rejects all.
pub fn all_rejected(oracle: &mut Oracle, examples: &Examples) {
    for (name, word) in examples.names.iter().zip(&examples.words).take(terminal::LISTED) {
        tell_rejection(name, oracle.asked.explain(word).as_deref());
    }
    oracle.tell_mendings(0..examples.words.len(), examples);
}

fn tell_rejection(name: &str, message: Option<&str>) {
    let message = message.map(|message| format!(": {message}")).unwrap_or_default();
    terminal::warn(format!("{name} is left out, because the oracle rejects it{message}"));
}
