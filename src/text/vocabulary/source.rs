//! The words and marks that a file suggests.

use hashbrown::HashSet;

use crate::text::chars::{is_mark, is_wordy};

/// The most bytes of an entry, and of one that has only marks.
const LONGEST: usize = 32;
const LONGEST_MARK: usize = 4;

/// The most words, and the most marks, that one file gives.
const MOST_WORDS: usize = 4_000;
const MOST_MARKS: usize = 100;

/// The keywords and marks that a file suggests, the likeliest first, for [`TextLearner::words`](crate::text::TextLearner::words).
///
/// The file may be a list with one entry a line, a dictionary for AFL, or a parser's source or binary. What stands alone
/// between quotes, line breaks or bytes that are no text comes first. Then come all other words, their parts between
/// underscores, and those in lower case. It gives at most 4,000 words and 100 marks, each of at most 32 bytes.
///
/// ```
/// let words = cfglearn::text::words_in(br#"if (eat("<=")) return TK_ELIF;"#);
/// assert_eq!(words[0], "<=");
/// assert!(words.contains(&"elif".to_owned()));
/// ```
pub fn words_in(file: &[u8]) -> Vec<String> {
    let is_break = |character: char| character.is_control() && character != '\t' || character == '\u{fffd}';
    let (text, is_binary, mut found) = (String::from_utf8_lossy(file), file.contains(&0), Ranking::default());
    for line in text.trim_start_matches('\u{feff}').split(is_break).map(str::trim) {
        let quoted = quotations(line);
        quoted.iter().for_each(|entry| found.add(0, entry));
        if quoted.is_empty() {
            // Most of what stands alone in a binary is machine code.
            let is_plain = line.len() > 1 && line.bytes().all(|byte| byte.is_ascii_lowercase());
            found.add(if is_plain || !is_binary { 1 } else { 3 }, line);
        }
        for word in line.split(|character| !is_wordy(character)).filter(|word| word.len() > 1) {
            for part in word.split('_').chain([word]).filter(|part| part.len() > 1) {
                found.add(if part.bytes().all(|byte| byte.is_ascii_lowercase()) { 2 } else { 4 }, part);
                found.add(4, &part.to_ascii_lowercase());
            }
        }
    }
    found.best()
}

/// Entries by how likely they are. Each rank has those that came first.
#[derive(Default)]
struct Ranking {
    ranks: [Vec<String>; 5],
    seen: [HashSet<String>; 5],
}

impl Ranking {
    fn add(&mut self, rank: usize, entry: &str) {
        let longest = if entry.contains(is_wordy) { LONGEST } else { LONGEST_MARK };
        let is_entry = (1..=longest).contains(&entry.len()) && entry.chars().all(|own| is_wordy(own) || is_mark(own));
        if is_entry && self.ranks[rank].len() < 2 * MOST_WORDS && self.seen[rank].insert(entry.to_owned()) {
            self.ranks[rank].push(entry.to_owned());
        }
    }

    fn best(self) -> Vec<String> {
        let (mut seen, mut room) = (HashSet::new(), [0..MOST_MARKS, 0..MOST_WORDS]);
        let distinct = self.ranks.into_iter().flatten().filter(|entry| seen.insert(entry.clone()));
        distinct.filter(|entry| room[usize::from(entry.contains(is_wordy))].next().is_some()).collect()
    }
}

/// What stands between quotes with no space in it, without its escapes.
pub(super) fn quotations(mut line: &str) -> Vec<String> {
    let mut found = Vec::new();
    while let Some(start) = line.find(['"', '\'', '`']) {
        let (quote, rest) = line[start..].split_at(1);
        let (entry, length) = quotation(rest, quote).unzip();
        found.extend(entry.filter(|entry| !entry.is_empty()));
        line = &rest[length.unwrap_or(0)..];
    }
    found
}

/// The contents up to the closing quote, and the length with that. A backtick may be closed by an apostrophe.
fn quotation(text: &str, quote: &str) -> Option<(String, usize)> {
    let (mut entry, mut rest) = (String::new(), text.chars());
    while entry.len() <= LONGEST {
        match rest.next().filter(|next| !next.is_whitespace())? {
            next if quote.contains(next) || quote == "`" && next == '\'' => {
                return Some((entry, text.len() - rest.as_str().len()));
            }
            '\\' => entry.push(match rest.next()? {
                'x' => u8::from_str_radix(&String::from_iter(rest.by_ref().take(2)), 16).ok()?.into(),
                escaped if is_mark(escaped) => escaped,
                // A control character is no part of an entry.
                _ => '\0',
            }),
            next => entry.push(next),
        }
    }
    None
}
