//! Adding tokens to the lexer.

use std::ops::Range;

use fastrand::Rng;

use super::{Amender, Lexed};
use crate::lexer::{Definition, Form, Kind, Lexer, Matcher, Role, Token};
use crate::text::lexis::Speller;

/// One class lies within another if that has so many of its random members.
const MEMBERS: usize = 32;

/// A part of a text that may be a token of a kind which the lexer lacks.
#[derive(Clone, Debug)]
pub(in crate::text) struct Hint {
    pub(in crate::text) span: Range<usize>,
    pub(in crate::text) kind: Kind,
}

impl Amender<'_> {
    fn has(&self, kind: &Kind) -> bool {
        self.lexer().kinds.iter().any(|own| own.form == kind.form && own.modes.is_empty())
    }

    fn set_lexer(&mut self, lexer: Lexer) {
        (self.scanner, self.speller) = (lexer.scanner(), Speller::new(lexer, &self.specimens));
    }

    /// Adds the literals that are members of a class so far. They are soft, so no text is read in another way.
    pub(super) fn adopt_keywords(&mut self, text: &str, hints: &[Hint]) {
        let (lexed, mut definition) = (self.lex(text), Definition::clone(self.lexer()));
        for Hint { span, kind } in hints.iter().filter(|hint| hint.kind.text().is_some()) {
            let Ok(index) = lexed.spans.binary_search_by_key(&(span.start, span.end), |own| (own.start, own.end))
            else {
                continue;
            };
            let classes = Vec::from_iter(lexed.kinds[index].iter().filter_map(|&token| self.lexer().kind(token)));
            if let Some(class) = classes.first().filter(|_| classes.iter().all(|class| class.text().is_none()))
                && definition.kinds.iter().all(|own| own.form != kind.form)
            {
                let (modes, after) = (class.modes.clone(), class.after.clone());
                definition.add(Kind { role: Role::Soft, modes, after, ..kind.clone() });
            }
        }
        if definition.kinds.len() > self.lexer().kinds.len() {
            self.set_lexer(Lexer::unchecked(definition));
        }
    }

    /// Takes up a hint at this offset that cuts the text in another way than the lexer does. Says whether it did.
    pub(super) fn adopt_at(&mut self, offset: usize, text: &str, lexed: &Lexed, hints: &mut Vec<Hint>) -> bool {
        let is_new = |Hint { span, kind }: &Hint| {
            // A comment may pass as code for a while, so it is taken up wherever it is.
            let mut starts = lexed.spans.iter().filter(|own| !own.is_empty()).map(|own| own.start).chain(lexed.error);
            !self.has(kind)
                && match kind.is_trivia() {
                    true => starts.any(|start| span.contains(&start)),
                    false => span.contains(&offset) && !lexed.spans.contains(span),
                }
        };
        let Some(Hint { span, kind }) = hints.iter().position(is_new).map(|index| hints.remove(index)) else {
            return false;
        };
        let mut definition = Definition::clone(self.lexer());
        if let Some(narrower) = self.narrower(&kind).and_then(|token| definition.kind_mut(token)) {
            narrower.form = kind.form;
        } else {
            let is_class = kind.text().is_none();
            let token = definition.add(kind);
            self.specimens.remove(&token);
            self.specimens.extend(is_class.then(|| (token, text[span].to_owned())));
        }
        self.adopt(definition)
    }

    /// Adds the first character of a text as a token. Says whether it did.
    pub(super) fn adopt_mark(&mut self, rest: &str) -> bool {
        let kind = Kind { role: Role::Soft, ..Kind::literal(String::from_iter(rest.chars().take(1))) };
        let mut definition = Definition::clone(self.lexer());
        let is_new = !rest.is_empty() && !self.has(&kind);
        definition.add(kind);
        is_new && self.adopt(definition)
    }

    /// A class that is a part of the new one, as numbers without an exponent are of those with one.
    fn narrower(&self, new: &Kind) -> Option<Token> {
        let Form::Pattern(wide) = &new.form else { return None };
        let (mut matcher, rng) = (Matcher::new(std::slice::from_ref(wide)), &mut Rng::with_seed(0));
        let found = self.lexer().tokens().find(|(_, own)| match &own.form {
            Form::Pattern(pattern) if own.role == new.role && pattern.shortest().is_some() => {
                (0..MEMBERS).all(|_| matcher.matches(&pattern.sample(rng)))
            }
            _ => false,
        });
        found.map(|(token, _)| token)
    }

    /// Changes to a lexer, unless that loses a text.
    fn adopt(&mut self, definition: Definition) -> bool {
        let Ok(lexer) = Lexer::new(definition) else { return false };
        let (old, mut old_scanner) = (self.lexer().clone(), self.scanner.clone());
        self.set_lexer(lexer);
        let cuts = |scanner: &mut crate::lexer::Scanner, text| {
            scanner.lex(text).map(|lexemes| Vec::from_iter(lexemes.into_iter().map(|own| (own.span, own.token))))
        };
        let is_safe = self
            .derived
            .clone()
            .into_iter()
            .all(|text| cuts(&mut old_scanner, text) == cuts(&mut self.scanner, text) || self.derives(text));
        if !is_safe {
            self.set_lexer(old);
        }
        is_safe
    }
}
