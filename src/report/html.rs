//! The only ways by which users' text gets into the page.

use std::fmt::{self, Display, Formatter};

/// No list shows more entries.
const MOST_ENTRIES: usize = 100;
/// No text shows more characters.
const LONGEST_TEXT: usize = 600;

/// A name or message, escaped.
pub(super) struct Text<'a>(pub(super) &'a str);

impl Display for Text<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(&html_escape::encode_quoted_attribute(&visible(self.0, LONGEST_TEXT)))
    }
}

/// The start of the text, with escapes for the characters that would be invisible or would reorder their neighbours.
pub(super) fn visible(text: &str, longest: usize) -> String {
    let shown = text.chars().take(longest).map(|character| escape(character).unwrap_or_else(|| character.into()));
    shown.chain(text.chars().nth(longest).map(|_| "…".to_owned())).collect()
}

fn escape(character: char) -> Option<String> {
    let escaped = character.escape_debug();
    (escaped.len() > 1 && !matches!(character, '"' | '\'' | '\\')).then(|| escaped.to_string())
}

/// Characters of the language. Escapes have a colour of their own, so they cannot be taken for a real backslash.
pub(super) struct Characters<'a>(pub(super) &'a [char]);

impl Display for Characters<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for &character in self.0.iter().take(LONGEST_TEXT) {
            match escape(character) {
                Some(escaped) if character == '\n' => writeln!(f, "<i>{escaped}</i>")?,
                Some(escaped) => write!(f, "<i>{escaped}</i>")?,
                None => f.write_str(&html_escape::encode_text(character.encode_utf8(&mut [0; 4])))?,
            }
        }
        if self.0.len() > LONGEST_TEXT {
            write!(f, "<i>… {} characters in all</i>", Count(self.0.len() as u64))?;
        }
        Ok(())
    }
}

/// A whole word, in a box that shows the spaces at its ends.
pub(super) struct Word<'a>(pub(super) &'a [char]);

impl Display for Word<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self.0 {
            [] => f.write_str("<code><i>empty</i></code>"),
            word => write!(f, "<code>{}</code>", Characters(word)),
        }
    }
}

/// A number with its thousands set apart.
pub(super) struct Count(pub(super) u64);

impl Display for Count {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self.0 {
            0..1000 => write!(f, "{}", self.0),
            count => write!(f, "{},{:03}", Self(count / 1000), count % 1000),
        }
    }
}

/// A list of entries that are HTML already.
pub(super) fn list(class: &str, entries: impl ExactSizeIterator<Item = impl Display>) -> String {
    let more = entries.len().saturating_sub(MOST_ENTRIES) as u64;
    let more = (more > 0).then(|| format!("<li class=\"note\">and {} more</li>", Count(more)));
    let items: String = entries.take(MOST_ENTRIES).map(|entry| format!("<li>{entry}</li>")).chain(more).collect();
    format!("<ul class=\"{class}\">{items}</ul>")
}

pub(super) fn words(words: &[Vec<char>]) -> String {
    list("words", words.iter().map(|word| Word(word)))
}

pub(super) fn note(text: impl Display) -> String {
    format!("<p class=\"note\">{text}</p>")
}
