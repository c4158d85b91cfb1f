//! From text to tokens.

use std::ops::Range;

use hashbrown::HashMap;

use super::reader::{Gap, Match, Place, Reader, ReadingId, Stack};
use super::{Extent, Form, Lexer, ModeId, Role, Token};

const TAB_STOP: usize = 8;

/// A token in a text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Lexeme {
    /// The first of its [kinds](Scanner::kinds).
    pub token: Token,
    /// Its place, in bytes. That of a marker is empty.
    pub span: Range<usize>,
    /// The mode in which it was read.
    pub mode: ModeId,
    pub(crate) reading: ReadingId,
}

/// A text has no token at some place, or one that cannot stand there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("no token begins at byte {position}")]
#[non_exhaustive]
pub struct LexError {
    /// The place, in bytes.
    pub position: usize,
}

/// Cuts texts into tokens.
///
/// # Complexity
/// Linear in the length of the text, at any depth of nesting and width of indentation. Only a tag of a
/// [`Fence`](super::Fence) that is not closed costs the square of its own length.
#[derive(Clone, Debug)]
pub struct Scanner {
    pub(super) reader: Reader,
    wholes: HashMap<String, Token>,
}

impl Scanner {
    pub(super) fn new(lexer: Lexer) -> Self {
        let wholes = lexer.tokens().filter_map(|(token, kind)| match &kind.form {
            Form::Whole(text) => Some((text.clone(), token)),
            _ => None,
        });
        Self { wholes: wholes.collect(), reader: Reader::new(lexer) }
    }

    /// The lexer that it follows.
    pub fn lexer(&self) -> &Lexer {
        &self.reader.lexer
    }

    /// The tokens of a text, without trivia.
    ///
    /// # Errors
    /// If some part of the text is no token.
    pub fn lex(&mut self, text: &str) -> Result<Vec<Lexeme>, LexError> {
        let mut lexemes = Vec::new();
        self.scan(text, false, |lexeme| lexemes.push(lexeme)).map(|()| lexemes)
    }

    /// All the kinds that a lexeme from this scanner is of.
    pub fn kinds(&self, lexeme: &Lexeme) -> &[Token] {
        &self.reader.reading(lexeme.reading).kinds
    }

    /// Whether the text is read as these tokens.
    pub fn reads(&mut self, text: &str, tokens: &[Token]) -> bool {
        self.lex(text).is_ok_and(|lexemes| {
            lexemes.len() == tokens.len()
                && lexemes.iter().zip(tokens).all(|(lexeme, token)| self.kinds(lexeme).contains(token))
        })
    }

    /// Hands over each lexeme in turn, up to an error.
    pub(crate) fn scan(&mut self, text: &str, with_trivia: bool, emit: impl FnMut(Lexeme)) -> Result<(), LexError> {
        if !self.wholes.is_empty()
            && let Some(&token) = self.wholes.get(text)
        {
            let reading = self.reader.intern(vec![token]);
            ({ emit })(Lexeme { token, span: 0..text.len(), mode: ModeId::default(), reading });
            return Ok(());
        }
        self.reader.begin();
        let body = text.strip_prefix('\u{feff}').filter(|_| self.reader.lexer.skips_byte_order_mark).unwrap_or(text);
        let at = text.len() - body.len();
        let (stack, place, depths, here_documents) = Default::default();
        let reader = &mut self.reader;
        let mut scan = Scan { reader, text, at, stack, place, depths, measured: (at, 0), here_documents, emit };
        while scan.at < text.len() {
            scan.step(with_trivia).ok_or(LexError { position: scan.at })?;
        }
        scan.finish()
    }
}

/// The state of one pass over a text.
struct Scan<'s, 't, F> {
    reader: &'s mut Reader,
    text: &'t str,
    at: usize,
    stack: Stack,
    place: Place,
    /// The columns of the indented blocks that are open.
    depths: Vec<usize>,
    /// An offset whose column is known, with that column.
    measured: (usize, usize),
    /// The openers whose bodies come after the next line break.
    here_documents: Vec<(Token, &'t str)>,
    emit: F,
}

impl<F: FnMut(Lexeme)> Scan<'_, '_, F> {
    #[inline]
    fn step(&mut self, with_trivia: bool) -> Option<()> {
        let Match { mut end, reading: id, .. } = self.reader.read(self.place, self.text, self.at)?;
        let (reading, text) = (self.reader.reading(id), &self.text[self.at..end]);
        let (token, role) = (reading.kinds[0], reading.role);
        self.stack.allows(reading, text).then_some(())?;
        let is_token = matches!(role, Role::Token | Role::Soft);
        if is_token {
            self.mark_gap(id);
            if let Some(Form::Fence(fence)) = self.reader.lexer.kind(token).map(|kind| &kind.form)
                && fence.extent == Extent::HereDocument
            {
                self.here_documents.push((token, text));
            }
        } else if !self.here_documents.is_empty()
            && let Some(line_feed) = text.find('\n').filter(|_| role == Role::Trivia)
        {
            end = self.at + line_feed + 1;
            for (token, opener) in self.here_documents.drain(..) {
                end += self.reader.fence(token)?.here_document(opener, &self.text[end..])?;
            }
        }
        if is_token || with_trivia {
            (self.emit)(Lexeme { token, span: self.at..end, mode: self.place.mode, reading: id });
        }
        (self.place, self.at) = (self.stack.pass(self.reader, self.place, id, text), end);
        Some(())
    }

    fn finish(mut self) -> Result<(), LexError> {
        if !self.here_documents.is_empty() {
            return Err(LexError { position: self.at });
        }
        if self.reader.lexer.ends_last_line {
            self.place.gap = Gap::Break;
        }
        if let Some(marker) = self.reader.marker(self.place, ReadingId::EDGE) {
            self.mark(marker);
        }
        (0..self.depths.len()).for_each(|_| self.mark(Token::DEDENT));
        Ok(())
    }

    /// Emits the markers that come before a token.
    #[inline]
    fn mark_gap(&mut self, next: ReadingId) {
        let is_indented = self.reader.lexer.indentation.modes.contains(&self.place.mode);
        let opens_block =
            is_indented && self.place.gap == Gap::Blank && self.reader.reading(self.place.before).opens_block;
        let gap = if opens_block { Gap::Break } else { self.place.gap };
        if let Some(marker) = self.reader.marker(Place { gap, ..self.place }, next) {
            self.mark(marker);
        }
        if is_indented && (gap == Gap::Break || self.place.before == ReadingId::EDGE) {
            let column = self.column();
            while self.depths.pop_if(|depth| *depth > column).is_some() {
                self.mark(Token::DEDENT);
            }
            if column > self.depths.last().copied().unwrap_or(0) {
                self.depths.push(column);
                self.mark(Token::INDENT);
            }
        }
    }

    fn mark(&mut self, token: Token) {
        (self.emit)(Lexeme {
            token,
            span: self.at..self.at,
            mode: self.place.mode,
            reading: ReadingId::of_marker(token),
        });
    }

    fn column(&mut self) -> usize {
        let (known, column) = self.measured;
        let passed = &self.text[known..self.at];
        let (line, column) = passed.rfind('\n').map_or((passed, column), |line_feed| (&passed[line_feed + 1..], 0));
        let column = line.chars().fold(column, |column, character| match character {
            '\t' => (column / TAB_STOP + 1) * TAB_STOP,
            _ => column + 1,
        });
        self.measured = (self.at, column);
        column
    }
}
