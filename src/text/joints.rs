//! What stands between two tokens in the final grammar, and which tokens would run together without it.

use super::chars::{Chars, DIGITS, LOWER, UPPER, is_wordy};
use super::classify::ClassId;
use super::cut::{Form, Shape};
use super::lexicon::{Lexicon, Piece};
use super::pattern::{End, Pattern};
use crate::learner::lazy::Token;

/// Two tokens side by side. `None` is the start or the end of the text.
pub(super) type Joint = (Option<Token>, Option<Token>);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Gap {
    Empty,
    OneSpace,
    Optional,
    Required,
}

/// The kinds of gap that the examples have at a joint.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Seen {
    pub(super) empty: bool,
    one_space: bool,
    other: bool,
    pub(super) comment_first: bool,
}

impl Seen {
    pub(super) fn note(&mut self, gap: &str) {
        *match gap {
            "" => &mut self.empty,
            " " => &mut self.one_space,
            _ => &mut self.other,
        } = true;
        self.comment_first |= gap.starts_with(|first: char| !first.is_whitespace() && first != ',');
    }

    pub(super) fn allows(self, gap: Gap) -> bool {
        match gap {
            Gap::Empty => !self.one_space && !self.other,
            Gap::OneSpace => !self.empty && !self.other,
            Gap::Optional => true,
            Gap::Required => !self.empty,
        }
    }
}

/// What a token's text can begin with, and what it would take in if that came right after it.
#[derive(Clone, Debug)]
struct Edges {
    first: Chars,
    absorbs: Chars,
    wordy: [bool; 2],
    /// Whether it takes in spaces too, so that a gap is no help.
    open_ended: bool,
    /// Whether it could pass unnoticed as a part of some free text.
    text_like: bool,
}

/// The edges of each token of a lexicon.
#[derive(Clone, Debug)]
pub(super) struct Joints(Vec<Edges>);

impl Joints {
    pub(super) fn of(lexicon: &Lexicon) -> Self {
        let letters = Chars::from(LOWER).with(UPPER).with(DIGITS).with('_');
        let literals = lexicon.kinds().iter().filter_map(|kind| match &kind.piece {
            Piece::Literal(text) => Some(&**text),
            _ => None,
        });
        let signs: Vec<_> = literals
            .chain(lexicon.cutter.openers())
            .filter(|text| !text.starts_with(is_wordy) && text.len() > 1)
            .collect();
        let texts = lexicon.classifier.classes().filter(|(_, class)| class.name == "text");
        let texts: Vec<_> = texts.map(|(_, class)| class.pattern.edge(End::First)).collect();
        let edges = |piece: &Piece| {
            let pattern = lexicon.pattern(piece);
            let (mut first, last) = (pattern.edge(End::First), pattern.edge(End::Last));
            if matches!(piece, Piece::Class(id) if lexicon.classifier.class(*id).name == "number") {
                // Too few numbers begin with a point to be worth rules of their own.
                first = first.without('.');
            }
            let wordy = [first.meets(&letters), last.meets(&letters)];
            let mut absorbs =
                if wordy[1] { letters.with(last).with(lexicon.cutter.joiners().clone()) } else { Chars::default() };
            let mut open_ended = false;
            match piece {
                Piece::Literal(_) if wordy[1] && lexicon.classifier.by_character => absorbs = Chars::default(),
                Piece::Literal(text) if lexicon.is_spaced() => {
                    absorbs = absorbs.with(
                        signs.iter().filter_map(|sign| sign.strip_prefix(text)?.chars().next()).collect::<Chars>(),
                    );
                }
                &Piece::Class(id) => match lexicon.classifier.class(id) {
                    class if class.name == "number" && lexicon.is_spaced() => absorbs = absorbs.with('.'),
                    class if !class.pattern.repeats() && !lexicon.is_spaced() => absorbs = Chars::default(),
                    class => {
                        if let Shape::Region(region) = class.shape
                            && let region = lexicon.cutter.region(region)
                            && !matches!(region.form, Form::Delimited { .. })
                        {
                            (absorbs, open_ended) = (region.body.chars.clone(), true);
                        }
                    }
                },
                _ => {}
            }
            let text_like = !open_ended && !texts.is_empty() && texts.iter().all(|text| text.meets(&first));
            Edges { first, absorbs, wordy, open_ended, text_like }
        };
        Self(lexicon.kinds().iter().map(|kind| edges(&kind.piece)).collect())
    }

    fn edges(&self, token: Token) -> &Edges {
        &self.0[token.0 as usize]
    }

    fn run_together(&self, left: Token, right: Token) -> bool {
        self.edges(left).absorbs.meets(&self.edges(right).first)
    }

    pub(super) fn may_be_text(&self, token: Token) -> bool {
        self.edges(token).text_like
    }

    /// Whether the token's text has a letter or digit at this end.
    pub(super) fn is_wordy(&self, token: Token, end: End) -> bool {
        self.edges(token).wordy[usize::from(end == End::Last)]
    }

    /// Whether a comment right after the token would become a part of it.
    pub(super) fn absorbs_comments(&self, lexicon: &Lexicon, token: Token) -> bool {
        let spacing = lexicon.cutter.spacing();
        spacing.comments_stand_apart
            || spacing
                .comments
                .iter()
                .filter_map(|&id| lexicon.cutter.region(id).opener.chars().next())
                .any(|first| self.edges(token).absorbs.contains(first))
    }

    /// Whether the spelling of the tokens would be read as those tokens.
    pub(super) fn are_read_back(&self, lexicon: &Lexicon, word: &[Token]) -> bool {
        let depth = word.iter().try_fold(0usize, |depth, &token| match lexicon.kind(token).piece {
            Piece::Open => Some(depth + 1),
            Piece::Close => depth.checked_sub(1),
            _ => Some(depth),
        });
        let heading = lexicon.cutter.spacing().heading.zip(word.first()).is_some_and(|(opener, &first)| {
            self.edges(first).first.meets(&opener[..1].into()) && !lexicon.seen.contains_key(&(None, Some(first)))
        });
        depth == Some(0) && !heading && !word.windows(2).any(|pair| self.blur(lexicon, pair[0], pair[1]))
    }

    /// Whether the two tokens would run together, as they do in no example. Free text stays free text if it does.
    fn blur(&self, lexicon: &Lexicon, left: Token, right: Token) -> bool {
        let stays_a_member = left == right && self.edges(left).open_ended;
        (self.edges(left).open_ended || lexicon.touch(left, right))
            && self.run_together(left, right)
            && !stays_a_member
            && !lexicon.seen.contains_key(&(Some(left), Some(right)))
    }

    pub(super) fn gap(&self, lexicon: &Lexicon, joint: Joint) -> Gap {
        let margins = lexicon.cutter.spacing().margins;
        let margin = |free: bool| if free { Gap::Optional } else { Gap::Empty };
        let guessed = match joint {
            (Some(left), Some(right)) if lexicon.touch(left, right) => return Gap::Empty,
            (Some(left), Some(right)) if self.run_together(left, right) && !self.edges(left).open_ended => {
                Gap::Required
            }
            (Some(_), Some(_)) => Gap::Optional,
            (None, _) => margin(margins[0]),
            (Some(_), None) => margin(margins[1]),
        };
        let gap = lexicon.corrected.get(&joint).copied().unwrap_or(guessed);
        if lexicon.seen.get(&joint).is_none_or(|seen| seen.allows(gap)) { gap } else { Gap::Optional }
    }
}

impl Lexicon {
    /// Whether an example has a keyword with no space beside it, where it could have one.
    pub(super) fn has_touching_keyword(&self) -> bool {
        let keyword = |token| matches!(&self.kind(token).piece, Piece::Literal(word) | Piece::Keyword(word) if word.chars().all(is_wordy));
        self.seen.iter().any(|(joint, seen)| matches!(*joint, (Some(left), Some(right)) if seen.empty && !self.touch(left, right) && (keyword(left) || keyword(right))))
    }

    /// The texts that a piece stands for.
    pub(super) fn pattern(&self, piece: &Piece) -> Pattern {
        match piece {
            Piece::Literal(text) => Pattern::from(&**text),
            Piece::Keyword(word) => Pattern::sequence(
                word.chars().map(|letter| Pattern::set(Chars::from(letter).with(letter.to_ascii_lowercase()))),
            ),
            &Piece::Class(id) => self.classifier.class(id).whole_pattern(),
            Piece::Open | Piece::Close => Pattern::choice(
                self.classifier.pairs.iter().flat_map(|pairs| &pairs.names).map(|name| Pattern::from(&**name)),
            ),
        }
    }

    /// The comments that may stand in a gap, each with what must follow it.
    pub(super) fn comments(&self) -> impl Iterator<Item = (ClassId, Pattern)> {
        let spacing = self.cutter.spacing();
        spacing.comments.iter().filter_map(|&id| {
            let region = self.cutter.region(id);
            let ending = match region.form {
                Form::Line => Pattern::set(spacing.blanks.within('\r').without(region.body.chars.clone()).with('\n')),
                _ => Pattern::empty(),
            };
            Some((self.classifier.class_of(id)?, ending))
        })
    }
}
