//! Changes to a word that keep to a grammar, for a fuzzer that is guided by coverage.

use std::ops::Range;

use super::drawer::{Aim, Uniform};
use super::{Edit, Faults, Sampler};
use crate::Symbol;
use crate::grammar::{Grammar, Node, Parser, Tree};
use crate::lexer::{Token, choose};
use crate::symbol::{as_text, from_text};

/// How many changes are tried for one that gives another word.
const ATTEMPTS: usize = 8;
/// The length of a new phrase, in symbols or tokens.
const PHRASE_LENGTHS: Range<u64> = 1..33;

/// Changes words by their parse trees.
///
/// A phrase is drawn anew, or replaced with another of the same nonterminal from the same word. An element of a list is
/// repeated or dropped. These give sentences. One change in four is a small fault, as in a
/// [near miss](super::NearMisses), and so is each change to a word that the grammar does not derive. One in sixteen
/// gives a whole new sentence.
///
/// The same calls in the same order give the same words.
///
/// ```
/// let grammar = cfglearn::Grammar::from_bnf(r#"value ::= "[" value* "]" | "yes" | "no""#)?;
/// let (mut mutator, word) = (grammar.mutator(), Vec::from_iter("[yes]".chars()));
/// assert!((0..200).any(|seed| String::from_iter(mutator.mutate(&word, seed).unwrap()) == "[no]"));
/// # Ok::<(), cfglearn::grammar::BnfError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Mutator<T> {
    sampler: Sampler<T>,
    parser: Parser<T>,
    faults: Faults<T>,
    is_over_bytes: bool,
}

impl<T: Symbol> Grammar<T> {
    /// A mutator of words.
    ///
    /// # Complexity
    /// A mutation takes a few parses of the word.
    pub fn mutator(&self) -> Mutator<T> {
        Mutator { sampler: self.sampler(0), parser: self.parser(), faults: Faults::new(self), is_over_bytes: false }
    }
}

impl<T: Symbol> Mutator<T> {
    /// Another word, or `None` if eight attempts give none.
    pub fn mutate(&mut self, word: &[T], seed: u64) -> Option<Vec<T>> {
        self.sampler.drawer.rng.seed(seed);
        let tree = self.parser.parse(word).ok();
        // The kind is kept, or the faults, which never fail, would take the others' share.
        let kind = self.sampler.drawer.rng.u8(..16);
        (0..ATTEMPTS).find_map(|attempt| {
            let mutant = match (&tree, if attempt < ATTEMPTS - 2 { kind } else { 1 }) {
                (_, 0) => self.sampler.sample(),
                (Some(tree), 5..12) => self.redraw(word, tree),
                (Some(tree), 12..14) => self.copy(word, tree),
                (Some(tree), 14..) => self.resize_list(word, tree),
                _ => Some(self.faults.draw(&mut self.sampler.drawer.rng, word, tree.as_ref()).apply(word)),
            };
            mutant.filter(|mutant| mutant != word)
        })
    }

    fn any_node<'t>(&mut self, tree: &'t Tree<T>) -> Option<Node<'t, T>> {
        tree.nodes().nth(self.sampler.drawer.rng.u32(..tree.nodes().len() as u32) as usize)
    }

    fn sentence(&mut self, word: &[T], span: Range<usize>, filler: &[T]) -> Option<Vec<T>> {
        Some(Edit::new(span, filler).apply(word)).filter(|mutant| self.parser.accepts(mutant))
    }

    fn copy(&mut self, word: &[T], tree: &Tree<T>) -> Option<Vec<T>> {
        let node = self.any_node(tree)?;
        let like = Vec::from_iter(tree.nodes().filter(|other| other.nonterminal() == node.nonterminal()));
        let other = choose(&mut self.sampler.drawer.rng, &like)?;
        self.sentence(word, node.span(), other.symbols())
    }

    /// Takes a child together with what parts it from the next, which is its separator if they are in a list.
    fn resize_list(&mut self, word: &[T], tree: &Tree<T>) -> Option<Vec<T>> {
        let elements = tree.nodes().flat_map(|node| node.children().zip(node.children().skip(1)));
        let elements = Vec::from_iter(elements.map(|(child, next)| child.span().start..next.span().start));
        let span = choose(&mut self.sampler.drawer.rng, &elements)?.clone();
        let copies = *choose(&mut self.sampler.drawer.rng, &[0, 0, 2, 2, 2, 8])?;
        self.sentence(word, span.clone(), &vec![word.get(span)?; copies].concat())
    }

    fn redraw(&mut self, word: &[T], tree: &Tree<T>) -> Option<Vec<T>> {
        let node = self.any_node(tree)?;
        let Sampler { alphabet, drawer, printer } = &mut self.sampler;
        let length = drawer.random_length(PHRASE_LENGTHS);
        let codes = drawer.draw_from(node.nonterminal().0, length, None, Aim::Vary, &mut Uniform)?;
        let Some(printer) = printer else { return Some(Edit::new(node.span(), &alphabet.word(&codes)).apply(word)) };
        let phrase = Vec::from_iter(codes.into_iter().map(Token));
        let alone = printer.spell(&phrase, &mut |_, _, _| None, Some(&mut drawer.rng));
        let alone = alone.and_then(|parts| Some(from_text(&parts.0.get(1..parts.0.len() - 1)?.concat())));
        alone.and_then(|text| self.sentence(word, node.span(), &text)).or_else(|| self.reprint(tree, node, phrase))
    }

    /// Prints the whole word anew, for a phrase whose text depends on what is around it, as by its indentation.
    fn reprint(&mut self, tree: &Tree<T>, node: Node<'_, T>, phrase: Vec<Token>) -> Option<Vec<T>> {
        let (markers, first) = node.tokens().enumerate().find(|(_, (token, _))| !token.is_marker())?;
        let start = tree.root().tokens().position(|token| token == first)?.checked_sub(markers)?;
        let mut tokens = Vec::from_iter(tree.root().tokens().map(|(token, span)| (token, Some(span))));
        tokens.splice(start..start + node.tokens().len(), phrase.into_iter().map(|token| (token, None)));
        let (root, kinds) = (tree.root(), Vec::from_iter(tokens.iter().map(|&(token, _)| token)));
        let mut members = |index: usize, _, _| {
            let (span, offset) = (tokens[index].1.as_ref()?, root.span().start);
            as_text(root.symbols().get(span.start.checked_sub(offset)?..span.end - offset)?)
        };
        let spelling =
            self.sampler.printer.as_mut()?.spell(&kinds, &mut members, Some(&mut self.sampler.drawer.rng))?;
        Some(from_text(&spelling.text()))
    }
}

impl Mutator<char> {
    /// Has [`mutate_bytes`](Self::mutate_bytes) take each byte as a character, as a grammar learned with `--bytes` does.
    #[must_use]
    pub fn over_bytes(mut self) -> Self {
        self.is_over_bytes = true;
        self
    }

    /// A custom mutator as libFuzzer calls one: it changes `data[..size]` in place, and returns the new size.
    ///
    /// `fallback` is the fuzzer's own mutator, such as `libfuzzer_sys::fuzzer_mutate`. It gets the odd seeds, since it
    /// learns from the comparisons in the code what no grammar has. It also gets data that is not UTF-8, and takes over
    /// where the new word would have over `max_size` bytes.
    pub fn mutate_bytes(
        &mut self,
        data: &mut [u8],
        size: usize,
        max_size: usize,
        seed: u32,
        fallback: impl FnOnce(&mut [u8], usize, usize) -> usize,
    ) -> usize {
        let old = data.get(..size).filter(|_| seed.is_multiple_of(2));
        match old.and_then(|old| self.mutant(old, seed)).filter(|new| new.len() <= max_size.min(data.len())) {
            Some(new) => {
                data[..new.len()].copy_from_slice(&new);
                new.len()
            }
            None => fallback(data, size, max_size),
        }
    }

    fn mutant(&mut self, old: &[u8], seed: u32) -> Option<Vec<u8>> {
        if self.is_over_bytes {
            let word = self.mutate(&Vec::from_iter(old.iter().copied().map(char::from)), seed.into())?;
            word.into_iter().map(|character| u8::try_from(character).ok()).collect()
        } else {
            let word = self.mutate(&Vec::from_iter(str::from_utf8(old).ok()?.chars()), seed.into())?;
            Some(String::from_iter(word).into_bytes())
        }
    }
}
