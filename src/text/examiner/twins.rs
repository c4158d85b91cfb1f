//! Edits that change a text, and not what the oracle makes of it. The lexer vouches for them, or a trial on examples.

use hashbrown::{HashMap, HashSet};

use super::memory::Shortest;
use crate::lexer::Scanner;
use crate::text::chars::{DIGITS, LOWER, UPPER, runs};

/// A gap at the end could mend a text, as a line break ends a comment. One at the start hardly can.
const GAPS: [&str; 2] = ["\n", " "];

/// A gap is tried before so many examples, since only some may have a header that must come first.
const TRIALS: usize = 3;

/// So many words of a text are looked at.
const MOST_WORDS: usize = 24;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Edit {
    Prepend(&'static str),
    /// Respells a run of letters or of digits wherever it stands, so that names still agree.
    Rename {
        word: String,
        /// Where it first stands. A trial speaks only for such places.
        neighbours: [Option<char>; 2],
    },
}

impl Edit {
    /// The text after the edit has been made once or twice.
    pub(super) fn twin(&self, text: &str, times: usize) -> String {
        match self {
            Self::Prepend(gap) => gap.repeat(times) + text,
            Self::Rename { word, .. } => {
                let other = respelled(word, times);
                String::from_iter(words(text).into_iter().map(|run| if run == word { &*other } else { run }))
            }
        }
    }

    /// The twins of examples, which are all accepted if the edit is harmless.
    pub(super) fn trials(&self, examples: &Shortest) -> Vec<String> {
        let chosen = match self {
            Self::Prepend(_) => Vec::from_iter(examples.iter().step_by(examples.iter().len().div_ceil(TRIALS).max(1))),
            Self::Rename { word, .. } => {
                let has_place = |example: &&str| example.contains(word) && renamings(example).any(|own| own == *self);
                Vec::from_iter(examples.iter().find(has_place))
            }
        };
        chosen.into_iter().map(|example| self.twin(example, 1)).collect()
    }

    /// The first edit after which the lexer reads the same tokens.
    pub(super) fn unnoticed_by(scanner: &mut Scanner, text: &str) -> Option<Self> {
        let mut read = |text: &str| Some(Vec::from_iter(scanner.lex(text).ok()?.iter().map(|lexeme| lexeme.reading)));
        let tokens = read(text)?;
        let is_unnoticed = |edit: &Self| (1..=2).all(|times| read(&edit.twin(text, times)).as_ref() == Some(&tokens));
        gaps(text).chain(std::iter::once(text).flat_map(renamings).take(MOST_WORDS)).find(is_unnoticed)
    }
}

/// The empty text has none, since it may be rejected for being empty.
fn gaps(text: &str) -> impl Iterator<Item = Edit> {
    GAPS.into_iter().filter(|_| !text.is_empty()).map(Edit::Prepend)
}

/// The runs of letters, of digits, and of all else.
fn words(text: &str) -> Vec<&str> {
    runs(text, |character| (character.is_ascii_alphabetic(), character.is_ascii_digit()))
}

/// The word with its last letter or digit so many further on. It never ends in a zero, which is often special.
fn respelled(word: &str, steps: usize) -> String {
    let (stem, last) = word.split_at(word.len() - 1);
    let kind = [LOWER, UPPER].into_iter().find(|kind| kind.contains(last)).unwrap_or(&DIGITS[1..]);
    let place = (kind.find(last).unwrap_or(0) + steps) % kind.len();
    [stem, &kind[place..=place]].concat()
}

/// One for each word, unless the text has one of its other spellings too.
fn renamings(text: &str) -> impl Iterator<Item = Edit> {
    let runs = words(text);
    let (all, mut seen) = (HashSet::<&str>::from_iter(runs.iter().copied()), HashSet::new());
    (0..runs.len()).filter_map(move |index| {
        let word = runs[index];
        let is_word = word.starts_with(|first: char| first.is_ascii_alphanumeric());
        (is_word && seen.insert(word) && (1..=2).all(|steps| !all.contains(&*respelled(word, steps)))).then(|| {
            let before = index.checked_sub(1).and_then(|before| runs[before].chars().next_back());
            let after = runs.get(index + 1).and_then(|after| after.chars().next());
            Edit::Rename { word: word.to_owned(), neighbours: [before, after] }
        })
    })
}

/// What trials have shown.
#[derive(Clone, Debug, Default)]
pub(super) struct Trials {
    /// Whether each edit is harmless.
    tried: HashMap<Edit, bool>,
    /// Words whose spelling matters somewhere.
    keywords: HashSet<String>,
}

pub(super) enum Choice {
    Harmless(Edit),
    Untried(Edit),
    None,
}

impl Trials {
    /// A gap that has not failed a trial.
    pub(super) fn likely_gap(&self, text: &str) -> Option<Edit> {
        gaps(text).find(|gap| self.tried.get(gap) != Some(&false))
    }

    pub(super) fn choose(&self, text: &str) -> Choice {
        let is_open = |edit: &Edit| {
            self.tried.get(edit) != Some(&false)
                && !matches!(edit, Edit::Rename { word, .. } if self.keywords.contains(word))
        };
        let mut edits = Vec::from_iter(self.likely_gap(text));
        if edits.is_empty() {
            edits.extend(renamings(text).take(MOST_WORDS).filter(is_open));
        }
        match edits.iter().position(|edit| self.tried.contains_key(edit)) {
            Some(index) => Choice::Harmless(edits.swap_remove(index)),
            None => edits.pop().map_or(Choice::None, Choice::Untried),
        }
    }

    /// Notes whether the oracle has accepted an edit's trials, unless it has answered none.
    pub(super) fn note(&mut self, edit: Edit, is_accepted: Option<bool>) {
        if let (Edit::Rename { word, .. }, Some(false)) = (&edit, is_accepted) {
            self.keywords.insert(word.clone());
        }
        self.tried.insert(edit, is_accepted == Some(true));
    }
}
