//! Random words of a grammar.

mod bytes;
mod coverage;
mod drawer;
mod faults;
mod growth;
mod mutator;
mod near_misses;
mod samples;
mod style;

pub(crate) use faults::{Edit, Faults};
pub use mutator::Mutator;
pub use near_misses::NearMisses;
pub use samples::Samples;

use std::ops::Range;

use self::drawer::{Aim, Drawer};
use super::alphabet::Alphabet;
use super::flat::{Atom, Flat, LONGEST_WORD};
use super::{Grammar, NonterminalId};
use crate::Symbol;
use crate::lexer::{Printer, Token};
use crate::symbol::from_text;

const LENGTHS: Range<u64> = 4..257;

/// How many sentences of tokens are drawn at one length in search of one that has a text.
const ATTEMPTS: usize = 16;

/// Draws random words of a grammar. The same seed gives the same words, and every draw ends.
///
/// A draw picks a length between 4 and 256, log-uniformly. It expands open nonterminals in random order, choosing
/// among their rules uniformly, until that length is committed, and then gives the rest their shortest words. A class
/// picks one of its ranges uniformly, and then a character. Rules whose words all have over 2²⁴ symbols are not used.
///
/// With a [lexer](Grammar::lexer), lengths count tokens, and every draw but [`sample_of_length`](Self::sample_of_length)
/// [reaches](Self::sample_reaching) its length. The tokens get random members and random trivia. A sentence that has no
/// text is drawn again, and shorter if that goes on.
///
/// As an iterator it has no end, unless the language is empty. The draws are independent, as a measurement needs them.
/// To test a program, [`Grammar::samples`] does better.
///
/// ```
/// let grammar = cfglearn::Grammar::from_bnf(r#"list ::= "[" list* "]""#)?;
/// assert!(grammar.sampler(7).take(20).all(|word| grammar.accepts(&word)));
/// # Ok::<(), cfglearn::grammar::BnfError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Sampler<T> {
    alphabet: Alphabet<T>,
    drawer: Drawer,
    printer: Option<Box<Printer>>,
}

impl<T: Symbol> Grammar<T> {
    /// A source of random words.
    ///
    /// # Complexity
    /// O(g log g) to set up for a grammar of size g. A draw is linear in the size of its derivation.
    pub fn sampler(&self, seed: u64) -> Sampler<T> {
        let (flat, alphabet) = Flat::of(self);
        let printer = self.lexer.as_ref().map(|lexer| Box::new(lexer.printer()));
        Sampler { drawer: Drawer::new(flat, alphabet.is_text(), seed), alphabet, printer }
    }
}

impl<T: Symbol> Sampler<T> {
    /// A word, or `None` if the language is empty.
    pub fn sample(&mut self) -> Option<Vec<T>> {
        let length = self.drawer.random_length(LENGTHS);
        self.draw(length, None, self.usual_aim())
    }

    /// A word drawn with this length as the aim. It is shorter if the derivation ends early, and longer if the last
    /// rule overshoots.
    pub fn sample_of_length(&mut self, length: usize) -> Option<Vec<T>> {
        self.draw(length as u64, None, Aim::AtMost)
    }

    /// A word whose derivation uses the rule `bodies(head)[body_index]`, or `None` if there is no such word.
    pub fn sample_through(&mut self, head: NonterminalId, body_index: usize) -> Option<Vec<T>> {
        let rule = self.drawer.rule(head, body_index)?;
        let length = self.drawer.random_length(LENGTHS);
        self.draw(length, Some(rule), self.usual_aim())
    }

    /// A word of at least this length, if the language has words without bound, which may have to use a given rule.
    ///
    /// The draw is as usual, except that the last nonterminal that could go on takes no rule that would end it.
    /// Over characters it goes on by nesting if the grammar has any, and not by a long name or white space.
    pub fn sample_reaching(&mut self, length: usize, through: Option<(NonterminalId, usize)>) -> Option<Vec<T>> {
        let rule = through.map_or(Some(None), |(head, body_index)| self.drawer.rule(head, body_index).map(Some))?;
        self.draw(length as u64, rule, Aim::Reach)
    }

    /// A length from the range, drawn log-uniformly.
    pub fn random_length(&mut self, lengths: Range<usize>) -> usize {
        let least = lengths.start.clamp(1, LONGEST_WORD as usize) as u64;
        self.drawer.random_length(least..(lengths.end as u64).clamp(least + 1, LONGEST_WORD + 1)) as usize
    }

    fn usual_aim(&self) -> Aim {
        if self.printer.is_some() { Aim::Reach } else { Aim::AtMost }
    }

    fn draw(&mut self, length: u64, through: Option<u32>, aim: Aim) -> Option<Vec<T>> {
        let Some(printer) = &mut self.printer else {
            return self.drawer.draw(length, through, aim).map(|codes| self.alphabet.word(&codes));
        };
        let lengths = std::iter::successors(Some(length), |&length| (length > 0).then_some(length / 2));
        for length in lengths.flat_map(|length| [length; ATTEMPTS]) {
            let tokens = Vec::from_iter(self.drawer.draw(length, through, aim)?.into_iter().map(Token));
            if let Some(text) = printer.random(&tokens, self.drawer.rng.u64(..)) {
                return Some(from_text(&text));
            }
        }
        None
    }

    /// The plain text of a shortest phrase of a grammar with a lexer. How it is read may depend on what is around it.
    pub(super) fn shortest_phrase(&mut self, id: NonterminalId) -> Option<Vec<T>> {
        let (drawer, printer) = (&mut self.drawer, self.printer.as_mut()?);
        let shortest = drawer.flat.shortest[id.index()].filter(|shortest| shortest.length <= LONGEST_WORD)?;
        for attempt in 0..(ATTEMPTS * ATTEMPTS) as u64 {
            let rule = if attempt == 0 { shortest.rule } else { drawer.random_rule(id)? };
            let Some(codes) = drawer.draw(attempt / 4, Some(rule), Aim::AtMost) else { break };
            if let Some(spelling) =
                printer.spell(&Vec::from_iter(codes.into_iter().map(Token)), &mut |_, _, _| None, None)
            {
                let own = &spelling.0[2 * drawer.forced.start..2 * drawer.forced.end];
                let first = own.chunks(2).position(|pair| !pair[1].is_empty()).map_or(own.len(), |token| 2 * token + 1);
                return Some(from_text(&if id.0 == 0 { spelling.text() } else { own[first..].concat() }));
            }
        }
        let mut codes = Vec::new();
        drawer.flat.spell(Atom::Nonterminal(id.0), &mut codes, |codes| codes[0].0);
        printer.plain(&Vec::from_iter(codes.into_iter().map(Token))).map(|text| from_text(&text))
    }
}

impl<T: Symbol> Iterator for Sampler<T> {
    type Item = Vec<T>;

    fn next(&mut self) -> Option<Vec<T>> {
        self.sample()
    }
}
