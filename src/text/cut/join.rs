//! Lexemes that cannot be parted become one: operators, numbers, names with marks in them, and prefixed strings.

use super::{Cut, Lexeme, Shape};
use crate::Result;
use crate::text::chars::{Chars, is_wordy};
use crate::text::habits::{Habits, Patience};
use crate::text::probe::Probe;

/// The marks that some formats allow within a name.
const NAME_MARKS: &str = "-.$@?!:#%+*/~&";

/// Those that are tried where spaces are not free. There nothing tells a name from a lenient structure, such as a path.
const SAFE_NAME_MARKS: &str = "-.$";

#[derive(Clone, Debug, Default)]
pub(super) struct Joiner {
    /// The marks that occur within words.
    pub(super) marks: Chars,
    habits: Habits,
}

impl Joiner {
    pub(super) fn join(&mut self, cut: &mut Cut, spaced: bool, probe: &mut Probe) -> Result<()> {
        self.find_name_marks(cut, if spaced { NAME_MARKS } else { SAFE_NAME_MARKS }, probe)?;
        let Self { marks, habits } = self;
        let in_name = |cut: &Cut, index: usize| {
            cut.lexemes[index].shape == Shape::Mark && cut.spelling(index).starts_with(|mark| marks.contains(mark))
        };
        merge(cut, |cut, last, index| {
            let next = cut.lexemes[index];
            let (text, after) = (&cut.text[last.span()], cut.spelling(index));
            let name_mark = last.shape == Shape::Mark
                && !cut.text[..last.start].ends_with(is_wordy)
                && text.chars().all(|mark| marks.contains(mark));
            let bare_point = spaced
                && is_number(text)
                && !text.contains('.')
                && after == "."
                && cut.key(index + 1) != "."
                && !is_dotted(cut, index);
            let leading_point = spaced && text == "." && is_number(after) && !is_dotted(cut, index - 1);
            Ok(match (last.shape, next.shape) {
                _ if !next.tight => None,
                (Shape::Word, Shape::Word) => Some(Shape::Word),
                (Shape::Word, Shape::Mark)
                    if bare_point || !is_number(text) && in_name(cut, index) || signs_exponent(cut, text, index) =>
                {
                    Some(Shape::Word)
                }
                (Shape::Mark, Shape::Word) if name_mark || leading_point => Some(Shape::Word),
                (Shape::Mark, Shape::Word) if habits.is_sign(cut, last, index, probe)? => Some(Shape::Word),
                (Shape::Mark, Shape::Mark) if spaced => Some(Shape::Mark),
                (Shape::Word, Shape::Quoted | Shape::Region(_))
                    if spaced
                        && text.len() <= 3
                        && text.bytes().all(|byte| byte.is_ascii_alphanumeric())
                        && after.starts_with(['"', '\'']) =>
                {
                    Some(next.shape)
                }
                _ => None,
            })
        })
    }

    /// A mark beside a word is a part of it if the word may go on with several of them, and end with one.
    fn find_name_marks(&mut self, cut: &Cut, candidates: &str, probe: &mut Probe) -> Result<()> {
        for index in (0..cut.lexemes.len()).filter(|&index| cut.lexemes[index].shape == Shape::Mark) {
            let mark = cut.spelling(index);
            let after = Some(index + 1).filter(|&next| cut.key(next) == "w" && cut.lexemes[next].tight);
            let before = index.checked_sub(1).filter(|&last| cut.key(last) == "w" && cut.lexemes[index].tight);
            let Some(word) = after.or(before).filter(|_| candidates.contains(mark)) else { continue };
            let end = cut.lexemes[word].end;
            let longer =
                || probe.accepts(cut.replaced(end..end, &[mark, mark, mark, cut.spelling(word), mark].concat()));
            let case = || cut.surroundings(index as isize - 1, index + 2);
            let patience = Patience { yes: 1, no: if before.is_some() && after.is_some() { 2 } else { 1 } };
            if !self.marks.meets(&mark.into()) && self.habits.decide((mark, patience.no), case, patience, longer)? {
                self.marks = self.marks.with(mark);
            }
        }
        Ok(())
    }
}

impl Habits {
    /// Whether a mark before the number at `index` is its sign: it follows no operand, and it can be left out.
    fn is_sign(&mut self, cut: &Cut, mark: Lexeme, index: usize, probe: &mut Probe) -> Result<bool> {
        let (sign, before) = (&cut.text[mark.span()], cut.key(index.wrapping_sub(2)));
        let follows_operand = cut.gap(index - 1).is_empty() && ["w", "0", "r", ")", "]", "}"].contains(&before);
        if !["-", "+"].contains(&sign) || cut.key(index) != "0" || follows_operand {
            return Ok(false);
        }
        let case = || cut.surroundings(index as isize - 3, index - 1);
        self.decide(("sign", sign, before), case, Patience { yes: 2, no: 2 }, || {
            probe.accepts(cut.replaced(mark.span(), ""))
        })
    }
}

/// Joins digits on both sides of a point, unless there are further points, and an exponent with a sign.
pub(super) fn decimals(cut: &mut Cut) {
    let joined = merge(cut, |cut, last, index| {
        let text = &cut.text[last.span()];
        let lone_point = cut.key(index) == "."
            && cut.key(index + 1) == "0"
            && !text.contains('.')
            && !cut.text[..last.start].ends_with('.')
            && !is_dotted(cut, index);
        let goes_on = cut.lexemes[index].shape == Shape::Word || lone_point || signs_exponent(cut, text, index);
        Ok::<_, std::convert::Infallible>(
            (last.shape == Shape::Word && is_number(text) && goes_on).then_some(Shape::Word),
        )
    });
    let Ok(()) = joined;
}

/// Whether the point at `index` is one of several between words, as in a version or an address. It makes no number.
fn is_dotted(cut: &Cut, index: usize) -> bool {
    let is_word = |at: usize| matches!(cut.key(at), "0" | "w");
    let joins = |at: usize| {
        cut.key(at) == "."
            && is_word(at.wrapping_sub(1))
            && is_word(at + 1)
            && cut.gap(at).is_empty()
            && cut.gap(at + 1).is_empty()
    };
    joins(index) && (joins(index.wrapping_sub(2)) || joins(index + 2))
}

fn is_number(text: &str) -> bool {
    text.trim_start_matches(['-', '+', '.']).starts_with(|first: char| first.is_ascii_digit())
}

/// Whether the lexeme at `index` is the sign of the exponent of `number`.
fn signs_exponent(cut: &Cut, number: &str, index: usize) -> bool {
    let hexadecimal = number.contains(['x', 'X']);
    let letters = if hexadecimal { ['p', 'P'] } else { ['e', 'E'] };
    let mantissa =
        number.strip_suffix(letters).filter(|mantissa| hexadecimal || !mantissa.contains(char::is_alphabetic));
    mantissa.is_some_and(is_number)
        && ["-", "+"].contains(&cut.key(index))
        && cut.key(index + 1) == "0"
        && cut.gap(index + 1).is_empty()
}

/// Adds each lexeme to the one that it touches on its left, as merged so far, if `joined` gives the two a shape.
fn merge<E>(cut: &mut Cut, mut joined: impl FnMut(&Cut, Lexeme, usize) -> Result<Option<Shape>, E>) -> Result<(), E> {
    let mut merged: Vec<Lexeme> = Vec::with_capacity(cut.lexemes.len());
    for (index, &next) in cut.lexemes.iter().enumerate() {
        if let Some(last) = merged.last_mut().filter(|last| last.end == next.start)
            && let Some(shape) = joined(cut, *last, index)?
        {
            *last = Lexeme { end: next.end, shape, ..*last };
        } else {
            merged.push(next);
        }
    }
    cut.lexemes = merged;
    Ok(())
}
