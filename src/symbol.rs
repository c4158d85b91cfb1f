//! What a terminal can be, and the small ids that stand for terminals inside the algorithms.

use std::any::Any;
use std::fmt::Debug;
use std::hash::Hash;
use std::ops::Range;

use hashbrown::HashMap;

/// A terminal symbol: `char`, `u8`, a `String` token or an enum of your own.
///
/// Every type with these bounds is one. `Ord` fixes shortlex order, and `Debug` is how a symbol is printed.
pub trait Symbol: Clone + Ord + Hash + Debug + Send + Sync + 'static {}

impl<T: Clone + Ord + Hash + Debug + Send + Sync + 'static> Symbol for T {}

/// Numbers distinct values from zero, in order of first appearance.
#[derive(Clone, Debug)]
pub(crate) struct Interner<V> {
    ids: HashMap<V, u32>,
    values: Vec<V>,
}

impl<V> Default for Interner<V> {
    fn default() -> Self {
        Self { ids: HashMap::new(), values: Vec::new() }
    }
}

impl<V: Clone + Eq + Hash> Interner<V> {
    pub(crate) fn intern(&mut self, value: &V) -> u32 {
        self.id(value).unwrap_or_else(|| {
            let id = self.values.len() as u32;
            self.ids.insert(value.clone(), id);
            self.values.push(value.clone());
            id
        })
    }

    pub(crate) fn id(&self, value: &V) -> Option<u32> {
        self.ids.get(value).copied()
    }

    /// The values, indexed by id.
    pub(crate) fn values(&self) -> &[V] {
        &self.values
    }
}

/// The symbol as a character, if `T` is `char`.
pub(crate) fn as_char<T: Symbol>(symbol: &T) -> Option<char> {
    (symbol as &dyn Any).downcast_ref().copied()
}

/// The character as a symbol, if `T` is `char`.
pub(crate) fn from_char<T: Symbol>(character: char) -> Option<T> {
    (&character as &dyn Any).downcast_ref().cloned()
}

/// The word as text, if `T` is `char` or the word is empty.
pub(crate) fn as_text<T: Symbol>(word: &[T]) -> Option<String> {
    word.iter().map(as_char).collect()
}

/// Shows a word to a person: characters as one quoted string, other symbols as a list.
pub(crate) fn show<T: Symbol>(word: &[T]) -> String {
    match as_text(word) {
        Some(text) => format!("{text:?}"),
        None => format!("{word:?}"),
    }
}

/// Like [`show`], but cut to a length that suits an error message.
pub(crate) fn show_briefly<T: Symbol>(word: &[T]) -> String {
    const SHOWN: usize = 120;
    match word.len() {
        0..=SHOWN => show(word),
        length => format!("{}… ({length} symbols)", show(&word[..SHOWN])),
    }
}

/// The characters as symbols. There are none unless `T` is `char`.
pub(crate) fn from_text<T: Symbol>(text: &str) -> Vec<T> {
    text.chars().filter_map(from_char).collect()
}

/// A symbol, with those that mostly play one part taken as the same.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Sort<T> {
    Letter,
    Digit,
    Control,
    BeyondAscii,
    Other(T),
}

impl<T: Symbol> Sort<T> {
    pub(crate) fn of(symbol: &T) -> Self {
        match as_char(symbol) {
            Some('a'..='z' | 'A'..='Z') => Self::Letter,
            Some('0'..='9') => Self::Digit,
            Some(found) if found.is_ascii_control() && !matches!(found, '\t' | '\n' | '\r') => Self::Control,
            Some('\u{80}'..) => Self::BeyondAscii,
            _ => Self::Other(symbol.clone()),
        }
    }

    /// The sorts of a word's symbols, with one for each run.
    pub(crate) fn outline(word: &[T]) -> Vec<Self> {
        let mut outline = Vec::from_iter(word.iter().map(Self::of));
        outline.dedup();
        outline
    }
}

/// Whether the symbol is a character that names and numbers are made of.
pub(crate) fn is_in_name<T: Symbol>(symbol: &T) -> bool {
    as_char(symbol).is_some_and(|found| found.is_alphanumeric() || found == '_')
}

/// Cuts a word with no grammar's help: into names, runs of one blank, and single symbols.
pub(crate) fn pieces<T: Symbol>(word: &[T]) -> Vec<Range<usize>> {
    let is_blank = |symbol: &T| as_char(symbol).is_some_and(char::is_whitespace);
    let runs = word.chunk_by(|left, right| is_in_name(left) && is_in_name(right) || is_blank(left) && left == right);
    runs.scan(0, |end, run| Some(std::mem::replace(end, *end + run.len())..*end)).collect()
}
