//! Short sentences of a grammar, and the ways to put a new word into them.

use std::ops::Range;

use hashbrown::HashSet;

use crate::lexer::{Kind, Pattern, Spelling, Token};
use crate::text::amend::{Amender, Hint};
use crate::text::chars::is_wordy;
use crate::text::habits::regex;

/// The most places, and the most tokens of a sentence that has one.
const MOST_PLACES: usize = 300;
const LONGEST: usize = 40;

/// A name, as far as any format has them.
pub(super) const NAME: &str = "qz";

/// A token in a short sentence.
#[derive(Clone, Debug)]
pub(super) struct Place {
    pub(super) text: String,
    pub(super) token: Token,
    /// The token before, which may be the edge.
    pub(super) before: Token,
    /// Where the token is, and then each later one that covers some text.
    pub(super) spans: Vec<Range<usize>>,
}

/// A text with a new word in it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Trial {
    pub(super) text: String,
    /// The word, together with a name that it touches.
    pub(super) span: Range<usize>,
}

/// A place for each pair of neighbours in the grammar, the shortest first.
pub(super) fn places(amender: &mut Amender) -> Vec<Place> {
    let mut sentences = amender.sentences();
    sentences.retain(|(sentence, index)| sentence.len() <= LONGEST && !sentence[*index].is_marker());
    sentences.sort_by_key(|(sentence, _)| sentence.len());
    let (mut places, mut pairs, mut tokens) = (Vec::new(), HashSet::new(), HashSet::new());
    for (sentence, index) in sentences {
        let [before, token, after] =
            [index.wrapping_sub(1), index, index + 1].map(|at| sentence.get(at).copied().unwrap_or(Token::EDGE));
        let own = [[before, token], [token, after]];
        let has_room = places.len() < MOST_PLACES || !tokens.contains(&token);
        if has_room
            && own.iter().any(|pair| !pairs.contains(pair))
            && let Some(Spelling(parts)) = amender.speller.spelling(&sentence)
        {
            let ends = parts.iter().scan(0, |end, part| Some(std::mem::replace(end, *end + part.len())..*end));
            let spans = Vec::from_iter(ends.skip(2 * index + 1).step_by(2).filter(|span| !span.is_empty()));
            pairs.extend(own);
            tokens.insert(token);
            places.extend((!spans.is_empty()).then(|| Place { text: parts.concat(), token, before, spans }));
        }
    }
    places
}

impl Place {
    pub(super) fn spelling(&self) -> &str {
        &self.text[self.spans[0].clone()]
    }

    fn with(&self, span: Range<usize>, [gap, word, rest]: [&str; 3]) -> Trial {
        let start = span.start + gap.len();
        Trial {
            text: [&self.text[..span.start], gap, word, rest, &self.text[span.end..]].concat(),
            span: start..start + word.len(),
        }
    }

    pub(super) fn replaced(&self, word: &str) -> Trial {
        self.with(self.spans[0].clone(), ["", word, ""])
    }

    /// The word before the token and after it, alone or with a name.
    pub(super) fn insertions(&self, word: &str) -> Vec<Trial> {
        let Range { start, end } = self.spans[0];
        let mut trials = vec![
            self.with(start..start, ["", word, " "]),
            self.with(start..start, ["", word, &format!(" {NAME} ")]),
            self.with(end..end, [" ", word, ""]),
            self.with(end..end, [" ", word, &format!(" {NAME}")]),
        ];
        if start == 0 || self.text[..start].ends_with('\n') {
            trials.push(self.with(start..start, ["", word, "\n"]));
        }
        if self.spans.len() == 1 {
            trials.push(self.with(end..self.text.len(), ["\n", word, "\n"]));
        }
        trials
    }

    /// The mark joined to a name, as a sigil or as a pair of quotes is.
    pub(super) fn joined(&self, mark: &str) -> Vec<Trial> {
        let (Range { start, end }, marked) = (self.spans[0].clone(), [mark, NAME].concat());
        let mut trials = vec![
            self.with(start..end, ["", &marked, ""]),
            self.with(start..end, ["", &[&marked, mark].concat(), ""]),
            self.with(start..start, ["", &marked, " "]),
        ];
        trials.extend((start == 0).then(|| self.with(0..0, ["", &marked, "\n"])));
        trials
    }

    /// A pair of brackets for the token and after it, with what such pairs often hold.
    pub(super) fn bracketed(&self, open: &str, close: &str) -> Vec<Trial> {
        let Range { start, end } = self.spans[0];
        let rests = ["", "qz", "qz , qy", "qz : qy", "qz = qy"].map(|inside| format!(" {inside} {close}"));
        rests
            .iter()
            .flat_map(|rest| [self.with(start..end, ["", open, rest]), self.with(end..end, [" ", open, rest])])
            .collect()
    }

    /// The word after the token, and after each of the next few.
    pub(super) fn modified(&self, word: &str) -> impl Iterator<Item = Trial> {
        self.spans.iter().take(4).map(move |span| self.with(span.end..span.end, [" ", word, ""]))
    }

    /// The word as the head of a copy of what follows the token, as `elif` is for `if`.
    pub(super) fn clauses(&self, word: &str) -> impl Iterator<Item = Trial> {
        let starts = self.spans[1..].iter().map(|span| span.start).chain([self.text.len()]);
        starts.map(move |at| self.with(at..at, ["", word, &self.text[self.spans[0].end..at]]))
    }

    /// The word for the token and some of what follows, as `break` stands for a whole statement.
    pub(super) fn cuts(&self, word: &str) -> impl Iterator<Item = Trial> {
        self.spans[1..].iter().take(6).map(move |span| self.with(self.spans[0].start..span.end, ["", word, ""]))
    }
}

impl Trial {
    /// The tokens that the text may have: the word, and these others wherever they stand.
    pub(super) fn hints(&self, word: &str, others: &[String]) -> Vec<Hint> {
        let own = &self.text[self.span.clone()];
        let kind = match own.strip_prefix(word).and_then(|rest| rest.strip_prefix(NAME)) {
            Some(closer) => {
                let name = if closer.is_empty() { "MARKED_WORD" } else { "QUOTED_WORD" };
                Kind::pattern(name, Pattern::from(word).then(regex("[a-z]+")).then(closer))
            }
            None => Kind::literal(word),
        };
        let others = others.iter().flat_map(|other| {
            occurrences(&self.text, other).map(move |span| Hint { span, kind: Kind::literal(other) })
        });
        // Next to a new mark, the lexer may have no class for a name.
        let names = [NAME, "qy"].into_iter().flat_map(|name| occurrences(&self.text, name));
        let names = names.map(|span| Hint { span, kind: Kind::pattern("WORD", regex("[a-z]+")) });
        let own = (word != NAME).then(|| Hint { span: self.span.clone(), kind });
        own.into_iter().chain(others).chain(names).collect()
    }

    /// The text with something else for the word.
    pub(super) fn replaced(&self, other: &str) -> Self {
        let Range { start, end } = self.span;
        Self { text: [&self.text[..start], other, &self.text[end..]].concat(), span: start..start + other.len() }
    }
}

/// Where a word stands in a text, other than as a part of a longer one.
pub(super) fn occurrences(text: &str, word: &str) -> impl Iterator<Item = Range<usize>> {
    let spans = text.match_indices(word).map(move |(start, _)| start..start + word.len());
    spans.filter(move |span| {
        !(word.starts_with(is_wordy) && text[..span.start].ends_with(is_wordy)
            || word.ends_with(is_wordy) && text[span.end..].starts_with(is_wordy))
    })
}
