//! A regular part of a fence: its members with one of a few openers, and with no nesting.

use std::collections::BTreeSet;

use fastrand::Rng;

use super::{Cells, Dfa, TooLarge};
use crate::lexer::fence::FenceReader;
use crate::lexer::{Extent, Fence, Pattern};

/// Up to so many short matches, the shortest first.
pub(super) fn few_matches(pattern: &Pattern, most: usize) -> Vec<String> {
    const DRAWS: usize = 64;
    let mut rng = Rng::with_seed(0);
    let Some(shortest) = pattern.shortest() else { return Vec::new() };
    let others = (0..DRAWS).map(|_| pattern.sample(&mut rng)).filter(|text| *text != shortest);
    let is_odd = |text: &str| !text.chars().all(|character| character.is_ascii_alphabetic());
    let others = BTreeSet::from_iter(others.map(|text| (text.len(), is_odd(&text), text)));
    [shortest].into_iter().chain(others.into_iter().map(|(_, _, text)| text)).take(most).collect()
}

/// A few openers, each with its closer. A fence that ends by its lines has none.
pub(super) fn delimiters(fence: &Fence) -> Vec<(String, String)> {
    let (mut reader, mut pairs) = (FenceReader::new(fence), Vec::new());
    let body = fence.body.shortest().unwrap_or_default();
    let [befores, tags, afters] =
        [(&fence.before, 3), (&fence.tag, 4), (&fence.after, 2)].map(|(part, most)| few_matches(part, most));
    for (before, after) in befores.iter().flat_map(|before| afters.iter().map(move |after| (before, after))) {
        for tag in &tags {
            let opener = [&**before, tag, after].concat();
            let closer = match &fence.extent {
                Extent::Closer(left, right) => [&**left, tag, right].concat(),
                Extent::Nested(closer) => closer.clone(),
                Extent::HereDocument | Extent::Indented => continue,
            };
            // The reader might cut the opener into other parts.
            let text = [&*opener, &body, &closer].concat();
            reader.begin(crate::lexer::fence::Source::Whole);
            if reader.end(&text, 0, opener.len()) == Some(text.len()) {
                pairs.push((opener, closer));
            }
        }
    }
    pairs
}

/// The members with these delimiters, whose characters must be cells of their own.
pub(super) fn members(fence: &Fence, delimiters: &[(String, String)], cells: &Cells) -> Result<Dfa, TooLarge> {
    let (openers, mut members) = (Dfa::of(&fence.opener(), cells)?, Vec::new());
    for (opener, closer) in delimiters {
        let whole = Dfa::of(&Pattern::from(&**opener).then(fence.body.clone()).then(&**closer), cells)?;
        let stops =
            Vec::from_iter([closer].into_iter().chain(matches!(fence.extent, Extent::Nested(_)).then_some(opener)));
        let length = opener.chars().count();
        // How much of the opener is read, and of a longer one, and the end of the body that may begin a stop.
        let step = |(state, read, longer, recent): &(u32, usize, Option<u32>, String), cell| {
            let state = whole.step(*state, cell).filter(|_| !stops.iter().any(|stop| recent.ends_with(*stop)))?;
            let longer = longer.and_then(|longer| openers.step(longer, cell));
            if *read < length {
                return Some((state, read + 1, longer, String::new()));
            }
            let mut recent = format!("{recent}{}", cells.character(cell));
            while !stops.iter().any(|stop| stop.starts_with(&recent)) {
                recent.remove(0);
            }
            (!longer.is_some_and(|longer| openers.accepts(longer))).then_some((state, length, longer, recent))
        };
        members.push(Dfa::build(cells.count(), (0, 0, Some(0), String::new()), step, |(state, ..)| {
            whole.accepts(*state)
        })?);
    }
    let (graph, states) = super::product(&members, cells)?;
    Ok(graph.accepting(|state| states[state as usize].iter().any(|&(index, own)| members[index].accepts(own))))
}
