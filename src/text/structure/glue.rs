//! Literals and gaps that always come together are one symbol. That spares the learner work.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::shorthand::Shorthand;
use crate::learner::Token;
use crate::learner::automaton::Word;
use crate::lexer;
use crate::text::chars::{is_bracket, is_wordy};

const MOST_PAIRS: usize = 256;

/// Joins pairs of symbols in the words, the surest first.
pub(super) fn glue(words: &mut [Word], shorthand: &mut Shorthand) {
    for _ in 0..MOST_PAIRS {
        let Some(pair) = touching_pair(words, shorthand).or_else(|| best_pair(words, shorthand)) else { return };
        let joined = shorthand.symbol(shorthand.tokens(&pair));
        for word in &mut *words {
            word.dedup_by(|next, last| {
                let is_pair = [*last, *next] == pair;
                *last = if is_pair { joined } else { *last };
                is_pair
            });
        }
    }
}

/// A literal and the marker that says that it touches its neighbour, if it always does on that side.
fn touching_pair(words: &[Word], shorthand: &Shorthand) -> Option<[Token; 2]> {
    let touch = Token(lexer::Token::TOUCH.0);
    // The markers at the ends of a text belong to no token.
    let inner = || {
        words
            .iter()
            .map(|word| word.strip_prefix(&[touch]).unwrap_or(word))
            .map(|word| word.strip_suffix(&[touch]).unwrap_or(word))
    };
    let mut pairs = BTreeMap::<[Token; 2], usize>::new();
    for pair in inner().flat_map(|word| word.windows(2)).filter(|pair| pair.contains(&touch)) {
        *pairs.entry([pair[0], pair[1]]).or_default() += 1;
    }
    let is_sure = |(pair, count): &([Token; 2], usize)| {
        let own = pair[usize::from(pair[0] == touch)];
        let is_literal = shorthand.phrase(own).iter().all(|&token| token == touch || shorthand.text(token).is_some());
        is_literal && inner().flatten().filter(|&&symbol| symbol == own).count() == *count
    };
    pairs.into_iter().find(is_sure).map(|(pair, _)| pair)
}

/// Two literals that never come apart, or else a literal and the space that is always on one side of it.
fn best_pair(words: &[Word], shorthand: &Shorthand) -> Option<[Token; 2]> {
    let texts: Vec<_> = shorthand.symbols().map(|symbol| shorthand.text(symbol)).collect();
    let text = |symbol: Token| texts[symbol.0 as usize].as_deref();
    let (mut counts, mut pairs) = (vec![0; texts.len()], BTreeMap::<[Token; 2], usize>::new());
    for word in words {
        word.iter().for_each(|symbol| counts[symbol.0 as usize] += 1);
        word.windows(2).for_each(|pair| *pairs.entry([pair[0], pair[1]]).or_default() += 1);
    }
    let space = shorthand.symbols().find(|&symbol| text(symbol) == Some(" "));
    let spaces = |pair: fn(Token, Token) -> [Token; 2], owner| pairs.get(&pair(space?, owner));
    let rank = |pair: [Token; 2], count: usize| {
        let (left, right) = (text(pair[0])?, text(pair[1])?);
        let [always_left, always_right] = pair.map(|symbol| counts[symbol.0 as usize] == count);
        let (owner, own) = match [left, right].map(|text| text.trim_matches(' ').is_empty()) {
            [false, false] => {
                let signs = !left.contains(is_wordy) && !right.contains(is_wordy);
                let together = always_left && always_right && (count > 2 || signs)
                    || signs && left == right && is_doubled(words, pair[0], space);
                let is_free = !left.contains(is_bracket) && !right.contains(is_bracket);
                return (together && is_free).then_some((0, Reverse(count)));
            }
            [false, true] if always_left => (pair[0], left),
            [true, false] if always_right => (pair[1], right),
            _ => return None,
        };
        // An operand that happens to stand beside spaces must not take those of the signs and keywords around it.
        let is_enclosed = own.contains(' ')
            || spaces(|space, owner| [space, owner], owner) == spaces(|space, owner| [owner, space], owner);
        match own.contains(is_wordy) {
            // A prefix may follow a space in every example by chance.
            false => (is_enclosed || owner == pair[0] || own.contains(is_bracket)).then_some((1, Reverse(count))),
            true if is_enclosed => Some((2, Reverse(count))),
            true => (count > 1).then_some((3, Reverse(count))),
        }
    };
    let ranked = pairs.iter().filter_map(|(&pair, &count)| Some((rank(pair, count)?, pair.map(text), pair)));
    ranked.min().map(|(.., pair)| pair)
}

/// Whether the sign comes twice in a row only between spaces, as an operator of its own does.
fn is_doubled(words: &[Word], sign: Token, space: Option<Token>) -> bool {
    let mut doubles = words.iter().flat_map(|word| word.windows(4)).filter(|run| run[1..3] == [sign; 2]).peekable();
    doubles.peek().is_some() && doubles.all(|run| [Some(run[0]), Some(run[3])] == [space; 2])
}
