//! Words whose choices are read from a fuzzer's bytes.

use fastrand::Rng;

use super::Sampler;
use super::drawer::{Aim, Guide, Slot, Uniform};
use crate::Symbol;
use crate::grammar::alphabet::Codes;
use crate::lexer::{Form, Token};
use crate::symbol::from_text;

/// A rule may be long, but no word has more than so many symbols or tokens for each byte, beside its shortest ending.
const LENGTH_PER_BYTE: u64 = 64;

/// Takes rules from the front of the bytes, and text from their back. So a change to one seldom shifts the other.
struct Choices<'d> {
    rules: &'d [u8],
    texts: &'d [u8],
}

impl Choices<'_> {
    /// A source of randomness for one token or character, which two bytes decide.
    fn text(&mut self) -> Rng {
        let (rest, last) = self.texts.split_at(self.texts.len().saturating_sub(2));
        self.texts = rest;
        Rng::with_seed(number(last))
    }
}

impl Guide for Choices<'_> {
    /// Depth first, so that a phrase has one run of bytes.
    fn open(&mut self, _: &mut Rng, count: usize) -> usize {
        count - 1
    }

    fn rule(&mut self, _: &mut Rng, _: Option<Slot>, rules: &[u32]) -> Option<u32> {
        let last = rules.len().checked_sub(1)?;
        let width = last.checked_ilog(256).map_or(0, |digits| digits as usize + 1);
        let (own, rest) = self.rules.split_at(width.min(self.rules.len()));
        self.rules = rest;
        Some(rules[(number(own) % rules.len() as u64) as usize])
    }

    fn code(&mut self, _: &mut Rng, codes: &Codes) -> u32 {
        match codes[..] {
            [(first, last)] if first == last => first,
            _ => Uniform.code(&mut self.text(), codes),
        }
    }

    fn is_spent(&self) -> bool {
        self.rules.is_empty()
    }
}

fn number(bytes: &[u8]) -> u64 {
    bytes.iter().fold(0, |number, &byte| number << 8 | u64::from(byte))
}

impl<T: Symbol> Sampler<T> {
    /// The word that these bytes choose, for a fuzzer that mutates bytes. The sampler's seed plays no part.
    ///
    /// Each choice of a rule takes a byte, and when they run out, what is open gets its shortest words. So a small
    /// change to the bytes mostly makes a small change to the word. With a lexer, gaps are plain.
    ///
    /// It is `None` if the language is empty, or the tokens that were chosen have no text.
    ///
    /// ```
    /// let mut sampler = cfglearn::Grammar::from_bnf(r#"value ::= "x" | "y" | "[" value "]""#)?.sampler(0);
    /// assert_eq!(String::from_iter(sampler.sample_from_bytes(&[2, 2, 1]).unwrap()), "[[y]]");
    /// # Ok::<(), cfglearn::grammar::BnfError>(())
    /// ```
    pub fn sample_from_bytes(&mut self, bytes: &[u8]) -> Option<Vec<T>> {
        let mut choices = Choices { rules: bytes, texts: bytes };
        let length = self.drawer.flat.shortest[0]?.length.saturating_add(LENGTH_PER_BYTE * bytes.len() as u64);
        let codes = self.drawer.draw_guided(length, None, Aim::AtMost, &mut choices)?;
        let Some(printer) = &mut self.printer else { return Some(self.alphabet.word(&codes)) };
        let lexer = printer.scanner().lexer().clone();
        let mut members = |_, token: Token, attempt: usize| match &lexer.kind(token).filter(|_| attempt == 0)?.form {
            Form::Pattern(pattern) if lexer.kind(token)?.text().is_none() => Some(pattern.sample(&mut choices.text())),
            _ => None,
        };
        let tokens = Vec::from_iter(codes.into_iter().map(Token));
        let text = printer.spell(&tokens, &mut members, None).map(|spelling| spelling.text());
        text.or_else(|| printer.plain(&tokens)).map(|text| from_text(&text))
    }
}
