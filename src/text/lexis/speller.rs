//! The plain text of a sentence of tokens, which is what the oracle is asked about.

use std::collections::BTreeMap;

use fastrand::Rng;
use hashbrown::HashMap;

use super::corpus::free_text;
use crate::lexer::{Form, Lexer, Matcher, Printer, Spelling, Token};
use crate::text::chars::{DIGITS, LOWER, UPPER};
use crate::text::habits::TEXT;
use crate::text::site::Site;

/// Prints each class as its specimen, and varies that, since a parser may refuse a name or a key that comes twice.
#[derive(Clone, Debug)]
pub(in crate::text) struct Speller {
    pub(in crate::text) lexer: Lexer,
    pub(super) printer: Printer,
    variants: HashMap<Token, Variants>,
}

impl Speller {
    pub(in crate::text) fn new(lexer: Lexer, specimens: &BTreeMap<Token, String>) -> Self {
        let variants = specimens.iter().filter_map(|(&token, specimen)| match &lexer.kind(token)?.form {
            Form::Echo(_) => None,
            form => Some((token, Variants::new(specimen, form))),
        });
        Self { variants: variants.collect(), printer: lexer.printer(), lexer }
    }

    pub(in crate::text) fn specimens(&self) -> BTreeMap<Token, String> {
        self.variants.iter().map(|(&token, variants)| (token, variants.members[0].clone())).collect()
    }

    /// The text, unless none is read as these tokens, or a mark or a word in it would pass as free text.
    pub(in crate::text) fn exact_text(&mut self, tokens: &[Token]) -> Option<String> {
        let text = self.spelling(tokens)?.text();
        let scanner = self.printer.scanner();
        let lexemes =
            if self.lexer.kinds.iter().any(|kind| kind.name == TEXT) { scanner.lex(&text).ok()? } else { Vec::new() };
        let is_mark =
            |token| self.lexer.kind(token).and_then(|kind| kind.text()).is_some_and(|text| text.chars().count() == 1);
        let is_misread = |(lexeme, &token)| {
            (is_mark(token) || self.lexer.name(token) == "NAME") && free_text(scanner, lexeme).is_some()
        };
        (!lexemes.iter().zip(tokens).any(is_misread)).then_some(text)
    }

    /// The tokens with each gap closed in turn that the lexer would mark if it were.
    pub(in crate::text) fn tighter(&self, tokens: &[Token]) -> Vec<Vec<Token>> {
        (0..=tokens.len())
            .filter(|&gap| self.is_marked(tokens.get(gap.wrapping_sub(1)), tokens.get(gap)))
            .map(|gap| [&tokens[..gap], &[Token::TOUCH], &tokens[gap..]].concat())
            .collect()
    }

    /// Whether the lexer marks where these tokens touch. `None` is an end of the text.
    fn is_marked(&self, left: Option<&Token>, right: Option<&Token>) -> bool {
        let [left, right] = [left, right].map(|token| [token.copied().unwrap_or(Token::EDGE)]);
        self.lexer.touch.iter().any(|joint| joint.left.admit(&left) && joint.right.admit(&right))
    }

    /// The text, with no regard to a [`Token::TOUCH`] where the lexer marks none.
    pub(in crate::text) fn text(&mut self, tokens: &[Token]) -> Option<String> {
        // What may touch one member of a phrase may touch the others too, where the lexer does not say so.
        let is_idle = |index: usize| {
            let (left, right) = (tokens.get(index.wrapping_sub(1)), tokens.get(index + 1));
            tokens[index] == Token::TOUCH
                && !self.is_marked(left, right)
                && [left, right].into_iter().all(|token| !token.unwrap_or(&Token::EDGE).is_marker())
        };
        let plain: Vec<_> = (0..tokens.len()).filter(|&index| !is_idle(index)).map(|index| tokens[index]).collect();
        self.spelling(tokens)
            .or_else(|| self.spelling(&plain).filter(|_| plain.len() < tokens.len()))
            .map(|spelling| spelling.text())
    }

    pub(in crate::text) fn spelling(&mut self, tokens: &[Token]) -> Option<Spelling> {
        let mut counts = HashMap::new();
        let mut member = |_, token, attempt| {
            let count = counts.entry(token).and_modify(|count| *count += 1).or_insert(0);
            self.variants.get_mut(&token).filter(|_| attempt < 2).map(|variants| variants.get(*count).to_owned())
        };
        self.printer.spell(tokens, &mut member, None)
    }

    /// The place of one token in the plain spelling.
    pub(super) fn site(&mut self, tokens: &[Token], index: usize) -> Option<Site> {
        let Spelling(parts) = self.spelling(tokens)?;
        Some(Site { before: parts[..=2 * index].concat(), between: None, after: parts[2 * index + 2..].concat() })
    }

    /// A spelling with random members and gaps, in which the members differ as far as they can.
    pub(super) fn random(&mut self, tokens: &[Token], rng: &mut Rng) -> Option<Spelling> {
        self.printer.spell(tokens, &mut |_, _, _| None, Some(rng))
    }

    /// The member that stands for the class where it comes for the first, second or a later time.
    pub(super) fn member(&mut self, token: Token, count: usize) -> Option<&str> {
        self.variants.get_mut(&token).map(|variants| variants.get(count))
    }
}

/// Members that differ from a specimen in one place.
#[derive(Clone, Debug)]
struct Variants {
    members: Vec<String>,
    matcher: Option<Matcher>,
}

impl Variants {
    /// Past this many, they come round again.
    const MOST: usize = 1 << 14;

    fn new(specimen: &str, form: &Form) -> Self {
        let matcher =
            if let Form::Pattern(pattern) = form { Some(Matcher::new(std::slice::from_ref(pattern))) } else { None };
        Self { members: vec![specimen.to_owned()], matcher }
    }

    fn get(&mut self, count: usize) -> &str {
        while self.members.len() <= count && self.members.len() < Self::MOST && self.matcher.is_some() {
            match self.next() {
                Some(member) => self.members.push(member),
                None => self.matcher = None,
            }
        }
        &self.members[count % self.members.len()]
    }

    /// The specimen with a counter in or after one of its letters or digits.
    fn next(&mut self) -> Option<String> {
        let (specimen, count, matcher) = (&self.members[0], self.members.len(), self.matcher.as_mut()?);
        let places = specimen.char_indices().filter_map(|(at, own)| {
            Some((at, own, [LOWER, UPPER, DIGITS].into_iter().find(|kind| kind.contains(own))?))
        });
        // The end of a number may be an exponent, which must stay small, and the start of a string may be its prefix.
        let mut places: Vec<_> = places.collect();
        if !specimen.trim_start_matches(['-', '+']).starts_with(|first: char| first.is_ascii_digit()) {
            places.reverse();
        }
        let longer = places.iter().map(|&(at, _, kind)| {
            let digits = std::iter::successors(Some(count), |rest| Some(rest / kind.len()).filter(|&rest| rest > 0));
            let counter: String = digits.map(|rest| char::from(kind.as_bytes()[rest % kind.len()])).collect();
            [&specimen[..=at], &counter, &specimen[at + 1..]].concat()
        });
        let changed = places.iter().filter(|(_, _, kind)| count < kind.len()).filter_map(|&(at, own, kind)| {
            let other = kind.chars().rev().cycle().skip_while(|&other| other != own).nth(count)?;
            Some(format!("{}{other}{}", &specimen[..at], &specimen[at + 1..]))
        });
        longer.chain(changed).find(|member| matcher.matches(member))
    }
}
