//! The tables by which a short program in the consumer's language does what our lexer does. They hold only numbers.

use super::tokens::Tokenized;
use crate::lexer::regular::Entry;
use crate::lexer::{ModeId, Role};

/// Each table's name, its number of dimensions, and its value, with arrays in these brackets.
pub(super) fn tables(tokenized: &Tokenized, [open, close]: [char; 2]) -> [(&'static str, usize, String); 12] {
    let Tokenized { lexer, table, .. } = tokenized;
    let array = |values: Vec<String>, comma| format!("{open}{}{close}", values.join(comma));
    let numbers = |values: &mut dyn Iterator<Item = usize>| array(values.map(|value| value.to_string()).collect(), ",");
    let each = |value: fn(&Entry) -> usize| numbers(&mut table.entries.iter().map(value));
    let lines = |values: &mut dyn Iterator<Item = String>| array(values.collect(), ",\n    ");
    let digits = |values: &mut dyn Iterator<Item = u8>| {
        format!("\"{}\"", String::from_iter(values.map(|value| char::from(b'0' + value))))
    };
    let closes = |closers: &[_]| {
        digits(&mut table.entries.iter().map(|entry| closers.iter().any(|own| entry.kinds.contains(own)).into()))
    };
    let role = |entry: &Entry| match entry.role {
        Role::Trivia => 1,
        Role::Continuation => 2,
        _ if entry.echoes => 3,
        _ => 0,
    };
    let mut indented = (0..lexer.modes.len()).map(|mode| lexer.indentation.modes.contains(&ModeId(mode)).into());
    let mut forbidden = lexer.nests.iter().map(|nest| numbers(&mut nest.forbids.chars().map(|own| own as usize)));
    [
        ("ROWS", 1, lines(&mut table.rows.iter().map(|row| digits(&mut row.iter().map(|&verdict| verdict as u8))))),
        ("PLACES", 2, lines(&mut table.places.iter().map(|places| numbers(&mut places.iter().copied())))),
        ("PLACES_AFTER", 1, each(|entry| entry.places)),
        ("ROLES", 1, each(role)),
        ("OPENS_NEST", 1, each(|entry| entry.opens.map_or(0, |nest| nest + 1))),
        ("OPENS_BLOCK", 1, each(|entry| entry.opens_block.into())),
        // Nest 0 is the whole text.
        ("NEST_MODES", 1, numbers(&mut [0].into_iter().chain(lexer.nests.iter().map(|nest| nest.mode.0)))),
        (
            "NEST_CLOSERS",
            1,
            lines(&mut [closes(&[])].into_iter().chain(lexer.nests.iter().map(|nest| closes(&nest.close)))),
        ),
        ("NEST_FORBIDS", 2, lines(&mut [format!("{open}{close}")].into_iter().chain(&mut forbidden))),
        ("MODE_INDENTS", 1, numbers(&mut indented)),
        ("ENDS_LAST_LINE", 0, usize::from(lexer.ends_last_line).to_string()),
        ("SKIPS_BOM", 0, usize::from(lexer.skips_byte_order_mark).to_string()),
    ]
}
