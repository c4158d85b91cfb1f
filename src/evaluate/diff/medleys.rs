//! Sentences made of a few of the smallest ones, with two names between them.
//!
//! Parsers differ most in the checks that no grammar has, such as on a name that is defined twice. Those need several
//! statements that share names, and that nothing else is wrong with. Random sentences are seldom like that.

use std::collections::BTreeSet;
use std::ops::Range;

use fastrand::Rng;
use hashbrown::{HashMap, HashSet};

use crate::grammar::{Edit, Parser};
use crate::lexer::choose;
use crate::oracle::Fingerprint;
use crate::symbol::{as_char, from_text, pieces};
use crate::{Grammar, Symbol};

/// How many short samples the parts are picked from.
const SAMPLES: usize = 1_000;
/// A part is one of the 8, the 16 or the 32 shortest.
const CHOICES: [usize; 3] = [8, 16, 32];
const MOST_PARTS: usize = 4;
/// How many draws try to give a new sentence.
const ATTEMPTS: usize = 8;

pub(super) struct Medleys<T> {
    parser: Parser<T>,
    rng: Rng,
    /// The shortest first.
    parts: Vec<Vec<T>>,
    /// Those that an oracle has accepted, by their number of parts. Only they are made longer.
    accepted: Vec<Vec<Vec<T>>>,
    /// The number of parts of each that may yet be accepted.
    pending: HashMap<Fingerprint, usize>,
    given: HashSet<Fingerprint>,
}

impl<T: Symbol> Medleys<T> {
    pub(super) fn new(grammar: &Grammar<T>, seed: u64) -> Self {
        let mut parser = grammar.parser();
        let samples = grammar.samples(seed).lengths(2..12).take(SAMPLES).map(|word| plain(&mut parser, word));
        let parts = BTreeSet::from_iter(samples.filter(|word| !word.is_empty()).map(|word| (word.len(), word)));
        let (parts, accepted) = (parts.into_iter().map(|(_, word)| word).collect(), vec![vec![Vec::new()]]);
        Self { parser, rng: Rng::with_seed(seed), parts, accepted, pending: HashMap::new(), given: HashSet::new() }
    }

    /// A new sentence, if one is found soon. There may be more once some are accepted.
    pub(super) fn draw(&mut self) -> Option<Vec<T>> {
        (0..ATTEMPTS).find_map(|_| {
            let count = self.rng.u32(..self.accepted.len() as u32) as usize;
            let part = self.part(count == 0)?;
            let before = choose(&mut self.rng, &self.accepted[count])?;
            let gaps = if before.is_empty() { &[""][..] } else { &["\n", " ", "", ";", ","] };
            let mut words = gaps.iter().map(|gap| [&before[..], &from_text(gap), &part].concat());
            let word = words.find(|word| self.parser.accepts(word))?;
            let key = Fingerprint::of(&word[..]);
            self.given.insert(key).then(|| self.pending.insert(key, count + 1)).map(|_| word)
        })
    }

    /// Hears of any word that was tried.
    pub(super) fn note(&mut self, word: &[T], is_accepted: bool) {
        if let Some(count) = self.pending.remove(&Fingerprint::of(word)).filter(|&it| is_accepted && it < MOST_PARTS) {
            self.accepted.resize(self.accepted.len().max(count + 1), Vec::new());
            self.accepted[count].push(word.to_vec());
        }
    }

    /// The first name of all stays `a`, since the same sentence with the names swapped would show nothing new.
    fn part(&mut self, mut is_first: bool) -> Option<Vec<T>> {
        let most = self.parts.len().min(*choose(&mut self.rng, &CHOICES)?);
        let mut part = choose(&mut self.rng, &self.parts[..most])?.clone();
        let (usual, other) = (from_text("a"), from_text("b"));
        for piece in pieces(&part) {
            if part[piece.clone()] == usual && !std::mem::take(&mut is_first) && self.rng.u8(..3) == 0 {
                part[piece].clone_from_slice(&other);
            }
        }
        Some(part)
    }
}

/// The sentence with the least gaps, and `a` or `0` for each token that may be one.
fn plain<T: Symbol>(parser: &mut Parser<T>, word: Vec<T>) -> Vec<T> {
    let word = replace_each(parser, word, &["", " ", "\n"], |tokens, length| {
        let (ends, starts) = (tokens.iter().map(|token| token.end), tokens.iter().map(|token| token.start));
        [0].into_iter().chain(ends).zip(starts.chain([length])).map(|(start, end)| start..end).collect()
    });
    replace_each(parser, word, &["a", "0"], |tokens, _| tokens.to_vec())
}

/// Puts in each span the first filler that leaves a sentence of as many tokens. `spans` gets the tokens and the length.
fn replace_each<T: Symbol>(
    parser: &mut Parser<T>,
    mut word: Vec<T>,
    fillers: &[&str],
    spans: impl Fn(&[Range<usize>], usize) -> Vec<Range<usize>>,
) -> Vec<T> {
    let own = tokens(parser, &word).unwrap_or_default();
    // From the end, so that the places of the others hold.
    for span in spans(&own, word.len()).into_iter().rev().filter(|span| !span.is_empty()) {
        let mut words = fillers.iter().map(|filler| Edit::new(span.clone(), &from_text(filler)).apply(&word));
        word = words.find(|new| tokens(parser, new).is_some_and(|new| new.len() == own.len())).unwrap_or(word);
    }
    word
}

/// The spans of a sentence's tokens. Without a lexer, they are its pieces that are not blank.
fn tokens<T: Symbol>(parser: &mut Parser<T>, word: &[T]) -> Option<Vec<Range<usize>>> {
    let tree = parser.parse(word).ok()?;
    if tree.root().tokens().len() > 0 {
        return Some(tree.root().tokens().filter(|(token, _)| !token.is_marker()).map(|(_, span)| span).collect());
    }
    let is_blank = |piece: &Range<usize>| as_char(&word[piece.start]).is_some_and(char::is_whitespace);
    Some(pieces(word).into_iter().filter(|piece| !is_blank(piece)).collect())
}
