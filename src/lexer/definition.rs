//! What a lexer is made of, as plain data.

use std::collections::BTreeSet;

use super::{DefinitionError, Fence, Matcher, Pattern};

/// Names a [`Kind`] of one [`Definition`], or one of the markers that every lexer has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Token(pub(crate) u32);

impl Token {
    /// The start or the end of the text. It appears in [`Tokens`], and never in a sentence.
    pub const EDGE: Self = Self(0);
    /// The tokens on both sides have no gap between them, at a joint of [`Definition::touch`].
    pub const TOUCH: Self = Self(1);
    /// A gap holds one or more line breaks, at a joint of [`Definition::breaks`].
    pub const NEWLINE: Self = Self(2);
    /// A line is indented more than the one before.
    pub const INDENT: Self = Self(3);
    /// An indented block has ended.
    pub const DEDENT: Self = Self(4);

    const MARKERS: [&str; 5] = ["EDGE", "~", "NEWLINE", "INDENT", "DEDENT"];

    /// Whether the token stands for a fact about a gap, and covers no text.
    pub fn is_marker(self) -> bool {
        self.index() < Self::MARKERS.len()
    }

    /// A small number, which differs for the tokens of one lexer.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A set of tokens. A lexeme of several kinds counts as listed if one of them is.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Tokens {
    /// Those listed.
    Only(BTreeSet<Token>),
    /// Those not listed.
    Except(BTreeSet<Token>),
}

impl Tokens {
    /// Every token.
    pub const ALL: Self = Self::Except(BTreeSet::new());

    /// Whether a lexeme of these kinds is in the set.
    pub fn admit(&self, kinds: &[Token]) -> bool {
        kinds.iter().any(|kind| self.listed().contains(kind)) == matches!(self, Self::Only(_))
    }

    /// The tokens that are listed, whether as members or as exceptions.
    pub fn listed(&self) -> &BTreeSet<Token> {
        let (Self::Only(listed) | Self::Except(listed)) = self;
        listed
    }
}

/// What the members of a [`Kind`] look like.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Form {
    /// This text.
    Literal(String),
    /// This text, with any of its ASCII letters in the other case.
    Caseless(String),
    /// Any match of the pattern.
    Pattern(Pattern),
    /// A match that is the same text as the token that opened the innermost [`Nest`], as the name in an end tag is.
    Echo(Pattern),
    /// Text whose end no regular pattern can find.
    Fence(Fence),
    /// This text, if it is the whole input. It lets a grammar spell out an example that the other kinds cannot read.
    Whole(String),
}

impl Form {
    pub(crate) fn patterns(&self) -> Vec<&Pattern> {
        match self {
            Self::Literal(_) | Self::Caseless(_) | Self::Whole(_) => Vec::new(),
            Self::Pattern(pattern) | Self::Echo(pattern) => vec![pattern],
            Self::Fence(fence) => fence.parts().into(),
        }
    }

    pub(crate) fn patterns_mut(&mut self) -> Vec<&mut Pattern> {
        match self {
            Self::Literal(_) | Self::Caseless(_) | Self::Whole(_) => Vec::new(),
            Self::Pattern(pattern) | Self::Echo(pattern) => vec![pattern],
            Self::Fence(Fence { before, tag, after, body, .. }) => vec![before, tag, after, body],
        }
    }
}

/// What becomes of a match.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    /// It is a token. A literal with this role is reserved: its text is no member of a pattern.
    Token,
    /// It is a literal that may also be read as a member of a pattern, as a soft keyword may be a name.
    Soft,
    /// It is skipped, and a line feed in it is a line break.
    Trivia,
    /// It is skipped, and a line feed in it is no line break, as after a backslash.
    Continuation,
}

/// A kind of token or trivia.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Kind {
    /// Its name. A literal needs none.
    pub name: String,
    /// What its members look like.
    pub form: Form,
    /// What becomes of them.
    pub role: Role,
    /// The modes that have it. With none listed, it is in every mode that is not [exclusive](Mode::exclusive).
    pub modes: Vec<ModeId>,
    /// What it may follow. Besides the token before, [`Token::NEWLINE`] holds at the start of a line, and
    /// [`Token::TOUCH`] where no trivia has come since that token.
    pub after: Tokens,
}

impl Kind {
    /// A token of this form, which may stand anywhere.
    pub fn new(name: impl Into<String>, form: Form) -> Self {
        Self { name: name.into(), form, role: Role::Token, modes: Vec::new(), after: Tokens::ALL }
    }

    /// A keyword or a mark.
    pub fn literal(text: impl Into<String>) -> Self {
        Self::new("", Form::Literal(text.into()))
    }

    /// A class of tokens.
    pub fn pattern(name: impl Into<String>, pattern: Pattern) -> Self {
        Self::new(name, Form::Pattern(pattern))
    }

    /// The same kind as trivia.
    #[must_use]
    pub fn trivia(self) -> Self {
        Self { role: Role::Trivia, ..self }
    }

    /// Whether its members are skipped.
    pub fn is_trivia(&self) -> bool {
        matches!(self.role, Role::Trivia | Role::Continuation)
    }

    /// The text of a literal, with or without regard to case.
    pub fn text(&self) -> Option<&str> {
        if let Form::Literal(text) | Form::Caseless(text) = &self.form { Some(text) } else { None }
    }

    /// What the scanner's automaton looks for: the members, or for a fence their openers.
    pub(crate) fn beginning(&self) -> Pattern {
        match &self.form {
            Form::Literal(text) => text.as_str().into(),
            Form::Caseless(text) => Pattern::caseless(text),
            Form::Pattern(pattern) | Form::Echo(pattern) => pattern.clone(),
            Form::Fence(fence) => fence.opener(),
            Form::Whole(_) => Pattern::NOTHING,
        }
    }
}

/// A [`Mode`]'s place in [`Definition::modes`]. A text begins in the first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ModeId(pub usize);

/// A state of the lexer, with kinds and layout of its own. [`Nest`]s push and pop modes.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Mode {
    /// Its name.
    pub name: String,
    /// Whether it has only the kinds that list it, as the inside of a string does.
    pub exclusive: bool,
}

/// A stretch of text between two tokens that is read in another mode.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Nest {
    /// The token that pushes the mode.
    pub open: Token,
    /// The tokens that pop it, if this nest is the innermost. Elsewhere they have no effect.
    pub close: Vec<Token>,
    /// The mode inside.
    pub mode: ModeId,
    /// Characters that nests within this one may not hold, as the expressions in a string may not hold its quote.
    pub forbids: String,
}

/// Places between two tokens.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Joint {
    /// The modes in which it holds. With none listed, it holds in every mode that is not exclusive.
    pub modes: Vec<ModeId>,
    /// The token before.
    pub left: Tokens,
    /// The token after.
    pub right: Tokens,
}

/// Indentation as a pair of brackets. A tab reaches the next multiple of eight columns.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Indentation {
    /// The modes in which it counts. The others suspend it.
    pub modes: Vec<ModeId>,
    /// Tokens after which the rest of the line counts as a new line, indented to where it stands.
    pub openers: Vec<Token>,
}

/// The parts of a [`Lexer`](super::Lexer).
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Definition {
    /// The kinds. Where a token and trivia match the same text, the trivia wins.
    pub kinds: Vec<Kind>,
    /// The modes. There is at least one.
    pub modes: Vec<Mode>,
    /// The tokens that change the mode.
    pub nests: Vec<Nest>,
    /// Where tokens with no gap between them get a [`Token::TOUCH`].
    pub touch: Vec<Joint>,
    /// Where a line break is a [`Token::NEWLINE`]. Elsewhere it is trivia.
    pub breaks: Vec<Joint>,
    /// Where indentation gives [`Token::INDENT`] and [`Token::DEDENT`].
    pub indentation: Indentation,
    /// The tokens after which no literal is reserved, as any keyword may be a name after a dot. Where some line
    /// breaks count, that holds only on the same line.
    pub unreserving: Vec<Token>,
    /// Whether the end of the text counts as a line break.
    pub ends_last_line: bool,
    /// Whether a byte order mark at the start is skipped.
    pub skips_byte_order_mark: bool,
}

impl Default for Definition {
    fn default() -> Self {
        Self {
            kinds: Vec::new(),
            modes: vec![Mode { name: "main".to_owned(), exclusive: false }],
            nests: Vec::new(),
            touch: Vec::new(),
            breaks: Vec::new(),
            indentation: Indentation::default(),
            unreserving: Vec::new(),
            ends_last_line: false,
            skips_byte_order_mark: false,
        }
    }
}

impl Definition {
    /// Adds a kind, and gives its token.
    pub fn add(&mut self, kind: Kind) -> Token {
        self.kinds.push(kind);
        Token((Token::MARKERS.len() + self.kinds.len() - 1) as u32)
    }

    /// Each kind with its token.
    pub fn tokens(&self) -> impl Iterator<Item = (Token, &Kind)> {
        (Token::MARKERS.len() as u32..).map(Token).zip(&self.kinds)
    }

    /// The kind of a token that is no marker.
    pub fn kind(&self, token: Token) -> Option<&Kind> {
        self.kinds.get(token.index().checked_sub(Token::MARKERS.len())?)
    }

    pub(crate) fn kind_mut(&mut self, token: Token) -> Option<&mut Kind> {
        self.kinds.get_mut(token.index().checked_sub(Token::MARKERS.len())?)
    }

    /// The name of a token, or for a literal without one its text.
    pub fn name(&self, token: Token) -> &str {
        match self.kind(token) {
            Some(kind) => kind.text().filter(|_| kind.name.is_empty()).unwrap_or(&kind.name),
            None => Token::MARKERS.get(token.index()).copied().unwrap_or_default(),
        }
    }

    /// Whether a kind or joint that lists these modes holds in `mode`.
    pub(crate) fn holds_in(&self, listed: &[ModeId], mode: ModeId) -> bool {
        if listed.is_empty() { !self.modes[mode.0].exclusive } else { listed.contains(&mode) }
    }

    pub(super) fn check(&self) -> Result<(), DefinitionError> {
        let joints = || self.touch.iter().chain(&self.breaks);
        let sets =
            self.kinds.iter().map(|kind| &kind.after).chain(joints().flat_map(|joint| [&joint.left, &joint.right]));
        let nesting = self.nests.iter().flat_map(|nest| nest.close.iter().chain([&nest.open]));
        let mut tokens =
            sets.flat_map(Tokens::listed).chain(nesting).chain(&self.indentation.openers).chain(&self.unreserving);
        let lists = self.kinds.iter().map(|kind| &kind.modes).chain(joints().map(|joint| &joint.modes));
        let mut modes = lists.flatten().chain(self.nests.iter().map(|nest| &nest.mode)).chain(&self.indentation.modes);
        if self.modes.is_empty()
            || modes.any(|mode| mode.0 >= self.modes.len())
            || tokens.any(|&token| !token.is_marker() && self.kind(token).is_none())
        {
            return Err(DefinitionError::Undefined);
        }
        let mut patterns: Vec<_> = self.kinds.iter().map(Kind::beginning).collect();
        for kind in &self.kinds {
            if let Form::Fence(fence) = &kind.form {
                patterns.push(fence.body.clone());
            }
        }
        Matcher::try_new(&patterns)?;
        match self.tokens().zip(&patterns).find(|(_, pattern)| pattern.is_nullable()) {
            Some(((token, _), _)) => Err(DefinitionError::EmptyToken(self.name(token).to_owned())),
            None => Ok(()),
        }
    }
}
