//! Which strings fit which contexts in the language of a grammar.

use hashbrown::HashMap;

use crate::Grammar;
use crate::grammar::{Item, NonterminalId, Parser};

/// A string, or a context if it has a [`HOLE`]. One type for both lets contexts and kernels share their code.
pub(super) type Piece = Vec<u32>;

pub(super) const HOLE: u32 = u32::MAX;

/// What stands before and after the hole of a context.
pub(super) fn sides(piece: &[u32]) -> Option<(&[u32], &[u32])> {
    piece.iter().position(|&code| code == HOLE).map(|at| (&piece[..at], &piece[at + 1..]))
}

pub(super) struct Distribution {
    pub(super) grammar: Grammar<u32>,
    /// The same nonterminals and more, with at most two items in a body.
    binary: Grammar<u32>,
    parser: Parser<u32>,
    word: Vec<u32>,
}

impl Distribution {
    pub(super) fn new(grammar: Grammar<u32>) -> Self {
        let mut binary = Grammar::default();
        for _ in grammar.nonterminals().skip(1) {
            binary.add_nonterminal("");
        }
        for (mut head, mut body) in grammar.rules() {
            while body.len() > 2 {
                let rest = binary.add_nonterminal("");
                binary.add_rule(head, [body[0].clone(), Item::Nonterminal(rest)]);
                (head, body) = (rest, &body[1..]);
            }
            binary.add_rule(head, body.to_vec());
        }
        Self { parser: grammar.parser(), grammar, binary, word: Vec::new() }
    }

    /// Whether a string and a context, in either order, make a word.
    pub(super) fn fits(&mut self, one: &[u32], other: &[u32]) -> bool {
        let (context, string) = if one.contains(&HOLE) { (one, other) } else { (other, one) };
        let (left, right) = sides(context).unwrap_or_default();
        self.word.clear();
        self.word.extend(left.iter().chain(string).chain(right));
        self.parser.accepts(&self.word)
    }

    pub(super) fn derives(&mut self, id: NonterminalId, string: &[u32]) -> bool {
        self.parser.accepts_from(id, string)
    }

    /// The strings that a nonterminal derives, as a grammar.
    pub(super) fn strings_of(&self, id: NonterminalId) -> Grammar<u32> {
        matching(&self.binary, id, &[None])
    }

    /// The contexts in which the start symbol derives a nonterminal, as a grammar.
    pub(super) fn contexts_of(&self, id: NonterminalId) -> Grammar<u32> {
        let mut marked = self.binary.clone();
        marked.add_rule(id, [Item::Terminal(HOLE)]);
        matching(&marked, marked.start(), &[None, Some(HOLE), None])
    }

    /// The strings that fit a context, or the contexts that take a string, shortest first.
    pub(super) fn partners(&self, piece: &[u32], max_length: usize) -> Box<dyn Iterator<Item = Piece>> {
        let pattern = piece.iter().map(|&code| (code != HOLE).then_some(code));
        let words = |pattern: Vec<_>, fixed| {
            matching(&self.binary, self.binary.start(), &pattern).words_up_to(max_length + fixed)
        };
        if let Some((left, right)) = sides(piece) {
            let (before, after) = (left.len(), right.len());
            let words = words(pattern.collect(), before + after);
            return Box::new(words.map(move |word| word[before..word.len() - after].to_vec()));
        }
        let string = piece.to_vec();
        let words = words([None].into_iter().chain(pattern).chain([None]).collect(), string.len());
        Box::new(words.flat_map(move |word| {
            let places = (0..=word.len()).filter(|&at| word[at..].starts_with(&string));
            places.map(|at| [&word[..at], &word[at + string.len()..]].join(&HOLE)).collect::<Vec<_>>()
        }))
    }
}

/// A grammar of the strings of `start` that match a pattern, in which `None` is any string without a hole.
///
/// This is Bar-Hillel's intersection with an automaton, whose state is the number of the pattern's symbols read.
fn matching(binary: &Grammar<u32>, start: NonterminalId, pattern: &[Option<u32>]) -> Grammar<u32> {
    let symbols: Vec<u32> = pattern.iter().flatten().copied().collect();
    let mut loops = vec![false; symbols.len() + 1];
    pattern.iter().fold(0, |state, part| {
        loops[state] |= part.is_none();
        state + usize::from(part.is_some())
    });
    let reads = |item: &Item<u32>, from: usize, to: usize| match item {
        Item::Terminal(code) if from == to => loops[from] && *code != HOLE,
        Item::Terminal(code) => to == from + 1 && symbols[from] == *code,
        _ => true,
    };

    let mut product = Grammar::default();
    let whole = (start, 0, symbols.len());
    let mut ids: HashMap<_, _> = HashMap::from([(whole, product.start())]);
    let mut open = vec![whole];
    while let Some(span @ (head, from, to)) = open.pop() {
        for body in binary.bodies(head) {
            // Where the first item ends.
            let middles = if body.len() == 2 { from..=to } else { to..=to };
            for middle in middles.filter(|_| !body.is_empty() || from == to) {
                let parts = || body.iter().zip([(from, middle), (middle, to)]);
                if !parts().all(|(item, (from, to))| reads(item, from, to)) {
                    continue;
                }
                let spanned = parts().map(|(item, (from, to))| match *item {
                    Item::Nonterminal(id) => Item::Nonterminal(*ids.entry((id, from, to)).or_insert_with(|| {
                        open.push((id, from, to));
                        product.add_nonterminal("")
                    })),
                    _ => item.clone(),
                });
                let body: Vec<_> = spanned.collect();
                product.add_rule(ids[&span], body);
            }
        }
    }
    product
}
