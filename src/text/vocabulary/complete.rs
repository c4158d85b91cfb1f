//! Following the parser's messages from a new keyword to a whole construct.
//!
//! A change that gives a new message has got the parser further, and is built upon.

use std::collections::VecDeque;

use hashbrown::HashSet;

use super::places::{NAME, Trial, occurrences};
use super::source::quotations;
use super::{Search, Verdict};
use crate::Result;
use crate::oracle::message::{gist, headline};
use crate::text::chars::{is_wordy, runs};

/// What often goes on after a keyword.
const FILLERS: [&str; 11] = [NAME, "7", "\"q\"", "( )", "( qz )", "{ }", "= qz", ":", ",", ";", "\n"];

/// A filler is tried after so many of the pieces that follow the last change, and right after that.
const REACH: usize = 2;

/// The most pieces that are cut out at once.
const LONGEST_CUT: usize = 8;

/// The most quotations of one message that are tried.
const MOST_QUOTED: usize = 12;

/// What a message comes to, without what it repeats of the text.
pub(super) fn signature(message: &str, text: &str) -> String {
    let is_own = |part: &str| occurrences(text, part).next().is_none();
    let (line, quoted) = (gist(headline(message)), quoted(message).into_iter().find(|quoted| is_own(quoted)));
    Vec::from_iter(line.split_whitespace().filter(|word| is_own(word)).chain(quoted.as_deref())).join(" ")
}

pub(super) fn quoted(message: &str) -> Vec<String> {
    quotations(headline(message)).into_iter().take(MOST_QUOTED).collect()
}

/// A rejected text on the way to an accepted one.
pub(super) struct Lead {
    pub(super) trial: Trial,
    pub(super) message: String,
    /// Where the last change ends.
    pub(super) cursor: usize,
    /// The words that messages have brought in.
    pub(super) brought: Vec<String>,
}

impl Lead {
    /// Each text that is one change away, with the end of the change and the word that it brings in.
    fn changes(&self) -> Vec<(String, usize, Option<String>)> {
        let (text, quoted, mut ends) = (&self.trial.text, quoted(&self.message), vec![self.cursor]);
        let mut end = self.cursor;
        for piece in runs(&text[self.cursor..], |own| (own.is_whitespace(), is_wordy(own))) {
            end += piece.len();
            ends.extend((!piece.trim().is_empty()).then_some(end));
        }
        let mut changes = Vec::new();
        let mut change = |start: usize, end: usize, new: &str, word: Option<&String>| {
            changes.push(([&text[..start], new, &text[end..]].concat(), start + new.len(), word.cloned()));
        };
        let from = self.trial.span.end;
        for span in quoted.iter().flat_map(|found| occurrences(text, found)).filter(|span| span.start >= from) {
            quoted.iter().for_each(|other| change(span.start, span.end, other, Some(other)));
        }
        for &at in ends.iter().take(1 + REACH) {
            quoted.iter().for_each(|word| change(at, at, &format!(" {word}"), Some(word)));
            FILLERS.iter().for_each(|filler| change(at, at, &format!(" {filler}"), None));
        }
        for &at in ends.iter().take(LONGEST_CUT) {
            change(self.cursor, at, "", None);
            change(at, text.len(), "", None);
        }
        changes
    }
}

impl Search<'_, '_, '_, '_> {
    /// Searches breadth first, with so many queries at most. Gives the accepted texts, each with the words brought in.
    pub(super) fn complete(&mut self, leads: Vec<Lead>, mut budget: usize) -> Result<Vec<(Trial, Vec<String>)>> {
        // Leads from different constructs may give the same message, and differ in what could close them.
        let mut seen = HashSet::new();
        let (mut open, mut found) = (VecDeque::from_iter(leads.into_iter().enumerate()), Vec::new());
        while found.is_empty()
            && let Some((origin, lead)) = open.pop_front()
        {
            seen.insert((origin, signature(&lead.message, &lead.trial.text)));
            let changes = lead.changes();
            let Some(left) = budget.checked_sub(changes.len()) else { break };
            budget = left;
            let verdicts = self.ask(changes.iter().map(|(text, ..)| text))?;
            for ((text, cursor, word), verdict) in changes.into_iter().zip(verdicts) {
                let trial = Trial { text, span: lead.trial.span.clone() };
                let brought = Vec::from_iter(lead.brought.iter().cloned().chain(word));
                match verdict {
                    Verdict::Accepted => found.push((trial, brought)),
                    Verdict::Rejected(message) if seen.insert((origin, signature(&message, &trial.text))) => {
                        open.push_back((origin, Lead { trial, message, cursor, brought }));
                    }
                    _ => {}
                }
            }
        }
        Ok(found)
    }
}
