//! Cuts the text of a grammar with a lexer into rules, definitions of tokens and declarations.

use super::lexer::{Place, Token};
use super::{BnfError, BnfErrorKind, DEEPEST_NESTING, rule_name};
use crate::grammar::Expression;
use crate::grammar::lexed::source::{self, Leaf};
use crate::lexer::Extent;

pub(super) type Source = source::Source<Place>;
type Result<T> = std::result::Result<T, BnfError>;

/// `name ::= source`
pub(super) struct Entry<'t> {
    pub(super) name: &'t str,
    pub(super) place: Place,
    /// For a fence, what its opener begins with.
    pub(super) source: Source,
    /// The text, if it stands alone.
    pub(super) literal: Option<&'t str>,
    pub(super) fence: Option<FenceSource>,
}

pub(super) struct FenceSource {
    pub(super) tag: Source,
    pub(super) after: Source,
    pub(super) body: Option<Source>,
    pub(super) extent: Extent,
}

#[derive(Default)]
pub(super) struct Syntax<'t> {
    pub(super) rules: Vec<Entry<'t>>,
    pub(super) definitions: Vec<Entry<'t>>,
    /// The word of each, its place, and where its arguments begin.
    pub(super) declarations: Vec<(&'t str, Place, Cursor<'t>)>,
}

/// The tokens that are left. There always is one, since [`Token::End`] is not taken.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'t>(&'t [(Token, Place)]);

pub(super) fn read(tokens: &[(Token, Place)]) -> Result<Syntax<'_>> {
    let (mut cursor, mut syntax, mut defines_tokens) = (Cursor(tokens), Syntax::default(), false);
    loop {
        match cursor.peek() {
            Token::End if !syntax.rules.is_empty() => return Ok(syntax),
            Token::Keyword(word) => {
                let place = cursor.take();
                if word == "tokens" {
                    defines_tokens = true;
                    continue;
                }
                syntax.declarations.push((word, place, cursor));
                while !cursor.is_at_end() {
                    cursor.take();
                }
            }
            _ if defines_tokens => syntax.definitions.push(cursor.entry(true)?),
            _ => syntax.rules.push(cursor.entry(false)?),
        }
        while cursor.eat(';') {}
    }
}

impl<'t> Cursor<'t> {
    pub(super) fn peek(&self) -> &'t Token {
        &self.0[0].0
    }

    pub(super) fn place(&self) -> Place {
        self.0[0].1
    }

    pub(super) fn take(&mut self) -> Place {
        let place = self.place();
        self.0 = &self.0[usize::from(self.0.len() > 1)..];
        place
    }

    /// Whether the rule, definition or declaration has ended.
    pub(super) fn is_at_end(&self) -> bool {
        rule_name(self.0).is_some() || matches!(self.peek(), Token::End | Token::Keyword(_) | Token::Sign(';'))
    }

    pub(super) fn eat(&mut self, sign: char) -> bool {
        (*self.peek() == Token::Sign(sign)).then(|| self.take()).is_some()
    }

    pub(super) fn name(&self) -> Option<&'t str> {
        if let Token::Name(name) = self.peek() { Some(name.as_str()).filter(|_| !self.is_at_end()) } else { None }
    }

    pub(super) fn eat_word(&mut self, word: &str) -> bool {
        (self.name() == Some(word)).then(|| self.take()).is_some()
    }

    pub(super) fn text(&mut self) -> Option<&'t str> {
        let Token::Literal(text) = self.peek() else { return None };
        self.take();
        Some(text)
    }

    pub(super) fn expected(&self, what: &'static str) -> BnfError {
        self.place().error(BnfErrorKind::Expected(what))
    }

    fn entry(&mut self, may_be_fence: bool) -> Result<Entry<'t>> {
        let name = rule_name(self.0).ok_or_else(|| self.place().error(BnfErrorKind::ExpectedRule))?;
        let (place, sign) = (self.take(), self.take());
        if self.place().is_below(sign) {
            self.eat('|');
        }
        let mut ahead = *self;
        let literal = ahead.text().filter(|_| ahead.is_at_end());
        let (source, _) = self.choice(0)?;
        let is_fence = may_be_fence && matches!(self.peek(), Token::Sign('{' | '.'));
        let fence = if is_fence { Some(self.fence()?) } else { None };
        match self.peek() {
            Token::Sign(sign) if !self.is_at_end() => Err(self.place().error(BnfErrorKind::UnexpectedCharacter(*sign))),
            _ if !self.is_at_end() => Err(self.place().error(BnfErrorKind::ExpectedRule)),
            _ => Ok(Entry { name, place, source, literal, fence }),
        }
    }

    fn fence(&mut self) -> Result<FenceSource> {
        let (mut tag, mut after, start) = (Source::Sequence(Vec::new()), Source::Sequence(Vec::new()), self.place());
        if self.eat('{') {
            tag = self.choice(1)?.0;
            self.eat('}').then_some(()).ok_or(start.error(BnfErrorKind::Unclosed('}')))?;
            after = self.choice(0)?.0;
        }
        self.eat('.').then_some(()).ok_or_else(|| self.expected("`...`, for what lies between opener and closer"))?;
        let extent = if self.eat_word("nested") {
            Extent::Nested(self.text().ok_or_else(|| self.expected("the closer, in quotes"))?.to_owned())
        } else if self.eat_word("here-document") {
            Extent::HereDocument
        } else if self.eat_word("indented") {
            Extent::Indented
        } else {
            let (left, repeats) = (self.text(), self.eat('{'));
            if repeats && !self.eat('}') {
                return Err(self.expected("`}`: in a closer, `{}` stands for the tag"));
            } else if !repeats && !tag.parts().is_empty() | matches!(tag, Source::Item(_)) {
                return Err(self.expected("`{}`, where the closer repeats the tag"));
            } else if !repeats && left.is_none() {
                return Err(self.expected("a closer in quotes, `nested`, `here-document` or `indented`"));
            }
            let right = if repeats { self.text() } else { None };
            Extent::Closer(left.unwrap_or_default().to_owned(), right.unwrap_or_default().to_owned())
        };
        let body = if self.eat_word("of") { Some(self.choice(0)?.0) } else { None };
        Ok(FenceSource { tag, after, body, extent })
    }

    /// An expression within so many groups, and how deeply its operators are nested.
    fn choice(&mut self, groups: usize) -> Result<(Source, usize)> {
        let (mut alternatives, mut deepest) = (Vec::new(), 0);
        loop {
            let mut factors = Vec::new();
            while let Some((mut factor, mut depth)) = self.atom(groups)? {
                let operators = [('*', Source::star as fn(_) -> _), ('+', Source::plus), ('?', Source::optional)];
                while let Some((_, apply)) = operators.into_iter().find(|&(sign, _)| self.eat(sign)) {
                    (factor, depth) = (apply(factor), depth + 1);
                    if depth > DEEPEST_NESTING {
                        return Err(self.place().error(BnfErrorKind::TooDeep));
                    }
                }
                deepest = depth.max(deepest);
                factors.push(factor);
            }
            alternatives.push(Source::sequence(factors));
            if !self.eat('|') {
                return Ok((Source::choice(alternatives), deepest));
            }
        }
    }

    fn atom(&mut self, groups: usize) -> Result<Option<(Source, usize)>> {
        if self.is_at_end() || matches!(self.peek(), Token::Sign('|' | ')' | '{' | '}' | '.')) {
            return Ok(None);
        }
        let (token, place) = (self.peek(), self.take());
        let leaf = match token {
            Token::Literal(text) if !text.is_empty() => Leaf::Text(text.clone()),
            Token::Literal(_) | Token::Empty => return Ok(Some((Source::Sequence(Vec::new()), 0))),
            Token::Name(name) => Leaf::Name(name.clone()),
            Token::Class(class) => Leaf::Class(class.clone()),
            Token::Sign('~') => Leaf::Name("~".to_owned()),
            Token::Sign('(') if groups == DEEPEST_NESTING => return Err(place.error(BnfErrorKind::TooDeep)),
            Token::Sign('(') => {
                let group = self.choice(groups + 1)?;
                return if self.eat(')') { Ok(Some(group)) } else { Err(place.error(BnfErrorKind::Unclosed(')'))) };
            }
            Token::Sign(sign) => return Err(place.error(BnfErrorKind::UnexpectedCharacter(*sign))),
            Token::Defines | Token::Keyword(_) | Token::End => return Err(place.error(BnfErrorKind::MissingName)),
        };
        Ok(Some((Expression::terminal((leaf, place)), 0)))
    }
}
