//! Railroad diagrams.

use railroad::{
    Choice, Comment, Diagram, Empty, Link, MultiChoice, Node, NonTerminal, Optional, Repeat, Sequence, SimpleEnd,
    SimpleStart, Stack, Terminal,
};

use super::html::visible;
use crate::grammar::NonterminalId;
use crate::grammar::ebnf::Formula;

/// A longer sequence continues on the next line, in pixels.
const WIDEST_LINE: i64 = 720;
/// More single symbols than this are set in columns.
const TALLEST_COLUMN: usize = 10;
const MOST_COLUMNS: usize = 4;
const LONGEST_LABEL: usize = 60;

type Track = Box<dyn Node>;

/// What links to the nonterminal's diagram point at.
pub(super) fn anchor(id: NonterminalId) -> String {
    format!("rule-{}", id.index())
}

/// An `svg` element.
pub(super) fn draw(expression: &Formula, names: &[String]) -> String {
    let parts: Vec<Track> = vec![Box::new(SimpleStart), track(expression, names), Box::new(SimpleEnd)];
    let mut diagram = Diagram::new(Sequence::new(parts));
    let width = diagram.width();
    diagram.attr("width".to_owned()).or_insert(width.to_string());
    diagram.to_string()
}

fn track(expression: &Formula, names: &[String]) -> Track {
    let repeated = |inner| Repeat::new(track(inner, names), Empty);
    match expression {
        Formula::Terminal(text) => Box::new(Terminal::new(label(text))),
        Formula::Nonterminal(id) => {
            Box::new(Link::new(NonTerminal::new(label(&names[id.index()])), format!("#{}", anchor(*id))))
        }
        Formula::Sequence(parts) => sequence(parts, names),
        Formula::Choice(parts) => choice(parts, names),
        Formula::Optional(inner) => Box::new(Optional::new(track(inner, names))),
        Formula::Star(inner) => Box::new(Optional::new(repeated(inner))),
        Formula::Plus(inner) => Box::new(repeated(inner)),
    }
}

/// A browser would show a row of ordinary spaces as one.
fn label(text: &str) -> String {
    visible(text, LONGEST_LABEL).replace(' ', "\u{A0}")
}

fn choice(parts: &[Formula], names: &[String]) -> Track {
    let tracks = |parts: &[Formula]| parts.iter().map(|part| track(part, names)).collect::<Vec<_>>();
    let is_symbol = |part: &Formula| matches!(part, Formula::Terminal(_) | Formula::Nonterminal(_));
    match parts.len() {
        0 => Box::new(Comment::new("no word".to_owned())),
        count if count > TALLEST_COLUMN && parts.iter().all(is_symbol) => {
            let columns = count.div_ceil(TALLEST_COLUMN).min(MOST_COLUMNS);
            Box::new(MultiChoice::new(parts.chunks(count.div_ceil(columns)).map(tracks).collect()))
        }
        _ => Box::new(Choice::new(tracks(parts))),
    }
}

fn sequence(parts: &[Formula], names: &[String]) -> Track {
    // Each track, after the place of its first part.
    let mut tracks: Vec<(usize, Track)> = Vec::new();
    for (place, part) in parts.iter().enumerate() {
        let list = separated(&parts[..place], part)
            .and_then(|list| Some((tracks.binary_search_by_key(&(place - list.0.len()), |entry| entry.0).ok()?, list)));
        match list {
            Some((first, (element, separator))) => {
                tracks.truncate(first);
                let repeat = Repeat::new(sequence(element, names), sequence(separator, names));
                tracks.push((place - element.len(), Box::new(repeat)));
            }
            None => tracks.push((place, track(part, names))),
        }
    }
    let mut lines: Vec<Sequence<Track>> = Vec::new();
    for (_, track) in tracks {
        match lines.last_mut() {
            Some(line) if line.width() + track.width() <= WIDEST_LINE => drop(line.push(track)),
            _ => lines.push(Sequence::new(vec![track])),
        }
    }
    match lines.len() {
        0 => Box::new(Empty),
        1 => Box::new(lines.remove(0)),
        _ => Box::new(Stack::new(lines)),
    }
}

/// The element and the separator, if `part` ends a list of the form `element (separator element)*`.
fn separated<'a>(before: &[Formula], part: &'a Formula) -> Option<(&'a [Formula], &'a [Formula])> {
    let Formula::Star(repeated) = part else { return None };
    let Formula::Sequence(repeated) = &**repeated else { return None };
    let mut splits = (1..repeated.len()).map(|length| repeated.split_at(length));
    splits.find(|(_, element)| before.ends_with(element)).map(|(separator, element)| (element, separator))
}
