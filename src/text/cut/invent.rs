//! Further examples, with kinds of literal that the given ones do not show.

use hashbrown::HashSet;

use super::{Cut, Cutter, Shape};
use crate::text::chars::QUOTES;
use crate::text::probe::Probe;
use crate::text::shapes::body::JUNK;
use crate::text::site::Slot;
use crate::{Answer, Result};

const NUMBER: &str = "17";

/// Common ways to enclose a string. Each of a row is tried only if the one before it is in use.
const STYLES: [&[[&str; 2]]; 4] = [
    &[["\"", "\""], ["\"\"\"", "\"\"\""]],
    &[["'", "'"], ["'''", "'''"]],
    &[["`", "`"]],
    &[["[[", "]]"], ["[=[", "]=]"], ["[==[", "]==]"]],
];

impl Cutter {
    /// The names that are tried as the place of a value, if the sample has no string and no number.
    const MOST_NAMES: usize = 24;

    /// Texts of the sample with a new kind of string or number in the place of a value, which the oracle accepts.
    pub(in crate::text) fn invent(&self, cuts: &[Cut], probe: &mut Probe) -> Result<Vec<String>> {
        let string = |cut: &Cut, index: usize| match cut.lexemes[index].shape {
            Shape::Region(id) => self.region(id).opener.starts_with(|first| QUOTES.contains(first)),
            _ => false,
        };
        let mut invented = Vec::new();
        let mut values: Vec<_> = places(cuts, string).take(1).collect();
        if self.spacing.is_free() {
            values.extend(places(cuts, |cut, index| cut.key(index) == "0").take(2));
            let numbers = places(cuts, |cut, index| cut.key(index) == "0").next().is_some();
            let after_mark =
                |cut: &Cut, index: usize| cut.key(index) == "w" && !["w", ""].contains(&cut.key(index.wrapping_sub(1)));
            for slot in
                values.clone().into_iter().chain(places(cuts, after_mark).take(Self::MOST_NAMES)).filter(|_| !numbers)
            {
                if probe.accepts(slot.fill(NUMBER))? {
                    invented.push(slot.fill(NUMBER));
                    values.push(slot);
                    break;
                }
            }
        }
        // Where any marks may surround a word, quotes would say nothing.
        let lenient = probe.ask_all(&values.iter().map(|slot| slot.fill("~q~")).collect::<Vec<_>>())?;
        let values: Vec<_> =
            values.iter().zip(lenient).filter(|(_, answer)| *answer != Answer::Yes).map(|(slot, _)| slot).collect();
        let mut add = |filler: String| -> Result<bool> {
            for text in values.iter().map(|slot| slot.fill(&filler)) {
                if probe.accepts(text.clone())? {
                    invented.push(text);
                    return Ok(true);
                }
            }
            Ok(false)
        };
        for row in STYLES {
            for (step, &[opener, closer]) in row.iter().enumerate() {
                // Three quotes pass as three strings, but then they hold no lone quote and no line break.
                let body = if step == 0 { JUNK.to_owned() } else { [JUNK, &opener[..1], "\n", JUNK].concat() };
                if self.openers().any(|known| known == opener) || add([opener, &body, closer].concat())? {
                    continue;
                }
                let shown = |cut: &Cut, index: usize| {
                    cut.lexemes[index].shape == Shape::Quoted && cut.spelling(index).ends_with(closer)
                };
                if opener.len() == 1 && places(cuts, shown).next().is_none() {
                    add([opener, "q", closer].concat())?;
                }
                break;
            }
        }
        Ok(invented)
    }
}

/// A slot for the first lexeme that passes the test between each pair of neighbours.
fn places<'c>(cuts: &'c [Cut], test: impl Fn(&Cut, usize) -> bool + 'c) -> impl Iterator<Item = Slot> + 'c {
    let mut neighbours = HashSet::new();
    let lexemes = cuts.iter().flat_map(|cut| (0..cut.lexemes.len()).map(move |index| (cut, index)));
    let varied = lexemes.filter(move |&(cut, index)| {
        test(cut, index) && neighbours.insert([cut.key(index.wrapping_sub(1)), cut.key(index + 1)])
    });
    varied.map(|(cut, index)| cut.slot(index))
}
