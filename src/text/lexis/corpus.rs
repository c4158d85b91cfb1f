//! The examples, as a draft of the lexer reads them.

use std::cmp::Reverse;
use std::hash::Hash;
use std::ops::Range;

use hashbrown::HashMap;

use crate::learner::asker::pause;
use crate::lexer::{Lexeme, ModeId, Role, Scanner, Token};
use crate::text::habits::{COMMENT, TEXT};
use crate::text::site::{Edit, Site};

/// The trivia between two tokens.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Gap {
    None,
    Blank,
    Break,
}

impl Gap {
    pub(super) fn of(text: &str) -> Self {
        match text {
            "" => Self::None,
            _ if text.contains('\n') => Self::Break,
            _ => Self::Blank,
        }
    }
}

/// What the lexer knows when it comes to a lexeme.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Context {
    pub(super) mode: ModeId,
    pub(super) before: Token,
    pub(super) gap: Gap,
}

/// A lexeme with its context.
#[derive(Clone, Debug)]
pub(super) struct Piece {
    pub(super) lexeme: Lexeme,
    pub(super) context: Context,
}

/// An example in pieces.
#[derive(Clone, Debug)]
pub(super) struct Document<'t> {
    pub(super) text: &'t str,
    /// The tokens that cover some text.
    pub(super) pieces: Vec<Piece>,
    pub(super) trivia: Vec<Piece>,
    /// The context of the end of the text, or of the place where reading failed.
    pub(super) end: Context,
}

impl<'t> Document<'t> {
    /// Reads as much of the text as the scanner can.
    pub(super) fn read(text: &'t str, scanner: &mut Scanner) -> Self {
        let lexer = scanner.lexer().clone();
        let (mut pieces, mut trivia) = (Vec::new(), Vec::new());
        let mut context = Context { mode: ModeId::default(), before: Token::EDGE, gap: Gap::None };
        let mut lexemes = Vec::new();
        let _partly = scanner.scan(text, true, |lexeme| lexemes.push(lexeme));
        for mut lexeme in lexemes {
            lexeme.token = free_text(scanner, &lexeme).unwrap_or(lexeme.token);
            let Some(kind) = lexer.kind(lexeme.token) else { continue };
            let piece = Piece { context: Context { mode: lexeme.mode, ..context }, lexeme };
            context = match kind.role {
                Role::Trivia => Context { gap: context.gap.max(Gap::of(&text[piece.lexeme.span.clone()])), ..context },
                Role::Continuation => Context { gap: context.gap.max(Gap::Blank), ..context },
                Role::Token | Role::Soft => Context { before: piece.lexeme.token, gap: Gap::None, ..context },
            };
            if kind.is_trivia() { &mut trivia } else { &mut pieces }.push(piece);
        }
        Self { text, pieces, trivia, end: context }
    }

    pub(super) async fn read_all(texts: &[&'t str], scanner: &mut Scanner) -> Vec<Self> {
        let mut documents = Vec::with_capacity(texts.len());
        for text in texts {
            pause().await;
            documents.push(Self::read(text, scanner));
        }
        documents
    }

    /// The token at an index, or the edge past either end.
    pub(super) fn token(&self, index: usize) -> Token {
        self.pieces.get(index).map_or(Token::EDGE, |piece| piece.lexeme.token)
    }

    pub(super) fn span(&self, index: usize) -> Range<usize> {
        self.pieces[index].lexeme.span.clone()
    }

    pub(super) fn spelling(&self, index: usize) -> &'t str {
        &self.text[self.span(index)]
    }

    /// The context of a token. The one past the last is the end of the text.
    pub(super) fn context(&self, index: usize) -> Context {
        self.pieces.get(index).map_or(self.end, |piece| piece.context)
    }

    /// Where the gap before a token is. The one past the last token ends the text.
    pub(super) fn gap(&self, index: usize) -> Range<usize> {
        let start = index.checked_sub(1).map_or(0, |before| self.span(before).end);
        start..self.pieces.get(index).map_or(self.text.len(), |piece| piece.lexeme.span.start)
    }

    /// Whether the token at an index touches the one before.
    pub(super) fn touches(&self, index: usize) -> bool {
        (1..self.pieces.len()).contains(&index) && self.gap(index).is_empty()
    }

    /// The tokens on both sides.
    pub(super) fn neighbours(&self, index: usize) -> [Token; 2] {
        [self.token(index.wrapping_sub(1)), self.token(index + 1)]
    }

    pub(super) fn site(&self, index: usize) -> Site {
        Site::at(self.text, self.span(index))
    }

    pub(super) fn with(&self, span: Range<usize>, text: &str) -> String {
        Edit::new(span, text).applied_to(self.text)
    }
}

/// For a lexeme of several kinds, the comment or else the free text among them.
pub(super) fn free_text(scanner: &Scanner, lexeme: &Lexeme) -> Option<Token> {
    let kinds @ [_, _, ..] = scanner.kinds(lexeme) else { return None };
    let named =
        |name| kinds.iter().copied().find(|&kind| scanner.lexer().kind(kind).is_some_and(|kind| kind.name == name));
    named(COMMENT).or_else(|| named(TEXT))
}

/// A token of some document.
pub(super) type Occurrence<'d, 't> = (&'d Document<'t>, usize);

pub(super) fn occurrences<'d, 't>(documents: &'d [Document<'t>]) -> impl Iterator<Item = Occurrence<'d, 't>> + Clone {
    documents.iter().flat_map(|document| (0..document.pieces.len()).map(move |index| (document, index)))
}

/// For each key its count and its first item, the commonest first.
pub(super) fn commonest<K: Hash + Eq, V>(items: impl IntoIterator<Item = (K, V)>) -> Vec<(usize, V)> {
    let (mut places, mut found) = (HashMap::new(), Vec::<(usize, V)>::new());
    for (key, value) in items {
        let place = *places.entry(key).or_insert_with(|| {
            found.push((0, value));
            found.len() - 1
        });
        found[place].0 += 1;
    }
    found.sort_by_key(|(count, _)| Reverse(*count));
    found
}

/// A rare word in each kind of place, the commonest kind first. Those are likely to be plain names.
pub(super) fn rare_words<'d, 't>(documents: &'d [Document<'t>], word: Token) -> Vec<(usize, Occurrence<'d, 't>)> {
    let words = occurrences(documents).filter(|(document, index)| document.token(*index) == word);
    let words = commonest(words.map(|(document, index)| (document.spelling(index), (document, index))));
    let rare = words.iter().skip(words.len() / 2).map(|&(_, place)| place);
    commonest(rare.map(|(document, index)| (document.neighbours(index), (document, index))))
}

/// The items in runs of growing length, to be worked on side by side.
pub(super) fn windows<T>(items: &[T]) -> impl Iterator<Item = &[T]> {
    crate::learner::asker::windows(items, 64)
}
