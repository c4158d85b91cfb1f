//! Which kinds a lexer needs, given the tokens that the rules use.

use std::collections::BTreeSet;

use crate::class::Class;
use crate::lexer::{Definition, Form, Kind, Matcher, ModeId, Pattern, Role, Token, Tokens};

/// The used kinds, the trivia, and the unused kinds that keep some text from being read as those.
pub(super) fn needed_kinds(lexer: &Definition, used: &BTreeSet<Token>) -> BTreeSet<Token> {
    let has_members = |kind: &Kind| matches!(kind.form, Form::Whole(_)) || kind.beginning().shortest().is_some();
    let is_needed = |token, kind: &Kind| used.contains(&token) || kind.is_trivia() && has_members(kind);
    let (mut needed, mut unused): (Vec<_>, Vec<_>) = lexer.tokens().partition(|&(token, kind)| is_needed(token, kind));
    unused.retain(|(_, kind)| has_members(kind));
    let mut rivals: Vec<Rival> = Vec::new();
    while rivals.len() < needed.len() {
        rivals.extend(needed[rivals.len()..].iter().map(|&(token, kind)| Rival::new(token, kind)));
        needed.extend(unused.extract_if(.., |&mut (token, kind)| match &kind.form {
            Form::Whole(_) => true,
            Form::Literal(_) if rivals.iter_mut().any(|rival| rival.stands_in_for(lexer, token, kind)) => false,
            _ => {
                let first = first_characters(&kind.beginning());
                rivals.iter_mut().any(|rival| rival.might_take_over(lexer, kind, &first))
            }
        }));
    }
    needed.into_iter().map(|(token, _)| token).collect()
}

/// A kind that stays.
struct Rival<'l> {
    token: Token,
    kind: &'l Kind,
    first: Class<char>,
    matcher: Option<Matcher>,
}

impl<'l> Rival<'l> {
    fn new(token: Token, kind: &'l Kind) -> Self {
        Self { token, kind, first: first_characters(&kind.beginning()), matcher: None }
    }

    fn longest(&mut self, text: &str) -> Option<usize> {
        text.starts_with(|first| self.first.has(first)).then_some(())?;
        self.matcher.get_or_insert_with(|| Matcher::new(&[self.kind.beginning()])).longest(text)
    }

    /// Whether it could match where the other kind wins now. If no kind can, the text is an error either way.
    fn might_take_over(&mut self, lexer: &Definition, other: &Kind, first: &Class<char>) -> bool {
        modes(lexer, other).any(|mode| lexer.holds_in(&self.kind.modes, mode))
            && match &other.form {
                Form::Literal(text) => self.longest(text).is_some(),
                _ => !self.first.within(first).is_empty(),
            }
    }

    /// Whether the literal is soft, and is always read as a member of this kind too, with no effect of its own.
    fn stands_in_for(&mut self, lexer: &Definition, token: Token, literal: &Kind) -> bool {
        let text = literal.text().unwrap_or_default();
        let joints = lexer.touch.iter().chain(&lexer.breaks).flat_map(|joint| [&joint.left, &joint.right]);
        let mut sets = lexer.kinds.iter().map(|kind| &kind.after).chain(joints);
        let nesting = lexer.nests.iter().flat_map(|nest| nest.close.iter().chain([&nest.open]));
        literal.role == Role::Soft
            && matches!(self.kind.form, Form::Pattern(_))
            && !self.kind.is_trivia()
            && (self.kind.after == literal.after || self.kind.after == Tokens::ALL)
            && modes(lexer, literal).all(|mode| lexer.holds_in(&self.kind.modes, mode))
            && self.longest(text) == Some(text.len())
            && lexer.kinds.iter().filter(|kind| kind.text().is_some_and(|own| own.eq_ignore_ascii_case(text))).count()
                == 1
            && sets.all(|set| !set.listed().contains(&token) || set.listed().contains(&self.token))
            && !nesting.chain(&lexer.indentation.openers).chain(&lexer.unreserving).any(|&listed| listed == token)
    }
}

fn modes(lexer: &Definition, kind: &Kind) -> impl Iterator<Item = ModeId> {
    (0..lexer.modes.len()).map(ModeId).filter(|&mode| lexer.holds_in(&kind.modes, mode))
}

fn first_characters(pattern: &Pattern) -> Class<char> {
    match pattern {
        Pattern::Text(text) => text.chars().take(1).collect(),
        Pattern::Set(class) => class.clone(),
        Pattern::Sequence(parts) => {
            let solid = parts.iter().position(|part| !part.is_nullable());
            parts[..solid.map_or(parts.len(), |solid| solid + 1)].iter().map(first_characters).collect()
        }
        _ => pattern.parts().iter().map(first_characters).collect(),
    }
}
