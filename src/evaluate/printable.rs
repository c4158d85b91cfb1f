//! Names from users, made safe to show.

/// Spells out line breaks, terminal escapes and whatever else is not printable.
pub(super) fn printable(text: &str) -> String {
    const PLAIN: [char; 3] = ['"', '\'', '\\'];
    let mut printed = String::new();
    for part in text.split_inclusive(PLAIN) {
        let body = part.strip_suffix(PLAIN).unwrap_or(part);
        printed.extend(body.escape_debug());
        printed.push_str(&part[body.len()..]);
    }
    printed
}
