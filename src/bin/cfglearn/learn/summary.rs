//! What `learn` tells about a run.

use cfglearn::{Answer, MembershipOracle, Report, StopReason};

use crate::examples::{Examples, editor_hint};
use crate::oracle::Oracle;
use crate::terminal::{self, counted, quoted};

/// How many rejected examples are searched for an editor's traces.
const HINTED: usize = 3;

/// `scored` is the number of inputs that the oracle got for the page's precision.
pub fn tell(report: &Report<char>, oracle: &mut Oracle, examples: &Examples, scored: u64) {
    for left_out in &report.left_out {
        tell_rejection(&examples.names[left_out.index], left_out.message.as_deref());
    }
    give_editor_hint(report.left_out.iter().map(|left_out| left_out.index), oracle, examples);
    let unanswered = examples.words.iter().zip(&examples.names);
    let unanswered = unanswered.filter(|(word, _)| oracle.asked.known(word) == Some(Answer::Unknown));
    let unanswered = Vec::from_iter(unanswered.map(|(_, name)| name.clone()));
    terminal::warn_of(
        "the oracle gave no answer on these examples, so they are taken on trust",
        unanswered.into_iter(),
    );

    let caveats = &report.caveats;
    terminal::warn_of(
        format!(
            "the grammar only spells out {}, as a limit came first",
            counted(caveats.literal_examples.len(), "example")
        ),
        caveats.literal_examples.iter().map(|word| quoted(word)),
    );
    terminal::warn_of(
        format!(
            "the grammar derives {} that the oracle rejected, perhaps by a rule that is not context-free",
            counted(caveats.derived_rejections.len(), "input")
        ),
        caveats.derived_rejections.iter().map(|word| quoted(word)),
    );
    oracle.tell_findings();

    if let StopReason::Limit(limit) = &report.stop {
        terminal::say(format!("stopped early: {limit}"));
    }
    terminal::say(format!(
        "learned from {} in {:.1?} ({:.1?} in the oracle), with {} queries",
        counted(report.examples, "example"),
        report.learner_time + report.oracle_time,
        report.oracle_time,
        report.queries.total,
    ));
    let mut total = format!("checks included, the oracle got {} inputs", oracle.program.queries() - scored);
    if scored > 0 {
        total += &format!(", and {scored} more for the report's precision");
    }
    if let Some(journal) = &oracle.journal {
        total += &format!("; the journal answered {}", journal.served());
    }
    terminal::say(total);
}

/// Names the first few examples, of which the oracle rejects all.
pub fn all_rejected(oracle: &mut Oracle, examples: &Examples) {
    for (name, word) in examples.names.iter().zip(&examples.words).take(terminal::LISTED) {
        tell_rejection(name, oracle.asked.explain(word).as_deref());
    }
    give_editor_hint(0..examples.words.len(), oracle, examples);
}

fn tell_rejection(name: &str, message: Option<&str>) {
    let message = message.map(|message| format!(": {message}")).unwrap_or_default();
    terminal::warn(format!("{name} is left out, because the oracle rejects it{message}"));
}

fn give_editor_hint(rejected: impl Iterator<Item = usize>, oracle: &mut Oracle, examples: &Examples) {
    let mut accepts = |word: &[char]| matches!(oracle.asked.ask(word), Ok(Answer::Yes));
    let mut hints =
        rejected.take(HINTED).filter_map(|index| Some((index, editor_hint(&examples.words[index], &mut accepts)?)));
    if let Some((index, hint)) = hints.next() {
        terminal::hint(format!("{}: {hint}", examples.names[index]));
    }
}
