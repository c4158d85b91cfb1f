//! The lexer as regular languages, for grammars and tools that cannot run it.
//!
//! The longest match looks ahead without bound. Here a lexeme ends only before a character with which no longer one
//! could go on. So each text that these languages give is read as they say, and a few that the lexer reads are lost.

mod cells;
mod dfa;
mod fences;
mod scans;
mod stateless;
mod steps;
mod table;

pub(crate) use cells::Cells;
pub(crate) use dfa::{Dfa, TooLarge};
pub(crate) use steps::{Gaps, Margin, Site, Stepper, Trace};
pub(crate) use table::{Entry, Table, Verdict};

use super::{Form, Lexer, Pattern, Token};

/// The automata that are alive after some text, each by its index and with its state.
type Alive = Vec<(usize, u32)>;

/// What a language is to its kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Part {
    Members,
    Openers,
    /// Some of the members of a fence.
    Fenced,
}

/// The languages of a lexer's kinds, and their product.
#[derive(Clone, Debug)]
pub(crate) struct Regular {
    lexer: Lexer,
    pub(crate) cells: Cells,
    owners: Vec<(Token, Part)>,
    languages: Vec<Dfa>,
    product: Dfa,
    alive: Vec<Alive>,
}

impl Regular {
    pub(crate) fn new(lexer: &Lexer) -> Result<Self, TooLarge> {
        let delimiters = Vec::from_iter(lexer.kinds.iter().map(|kind| match &kind.form {
            Form::Fence(fence) => fences::delimiters(fence),
            _ => Vec::new(),
        }));
        let mut patterns = Vec::from_iter(lexer.kinds.iter().map(|kind| kind.beginning()));
        patterns.extend(lexer.kinds.iter().flat_map(|kind| kind.form.patterns()).cloned());
        let texts = delimiters.iter().flatten().flat_map(|(opener, closer)| [&**opener, closer]);
        let texts = texts.chain(lexer.nests.iter().map(|nest| &*nest.forbids)).chain(["\t\n \u{feff}"]);
        patterns.extend(texts.map(Pattern::from));
        let cells = Cells::of_patterns(&patterns);

        let (mut owners, mut languages) = (Vec::new(), Vec::new());
        for (((token, kind), beginning), delimiters) in lexer.tokens().zip(&patterns).zip(&delimiters) {
            languages.push(Dfa::of(beginning, &cells)?);
            if let Form::Fence(fence) = &kind.form {
                languages.push(fences::members(fence, delimiters, &cells)?);
                owners.extend([(token, Part::Openers), (token, Part::Fenced)]);
            } else {
                owners.push((token, Part::Members));
            }
        }
        let (product, alive) = product(&languages, &cells)?;
        Ok(Self { lexer: lexer.clone(), cells, owners, languages, product, alive })
    }

    /// The members of a kind, or for a fence some of them.
    pub(crate) fn members(&self, token: Token) -> &Dfa {
        &self.languages[self.owners.partition_point(|&(own, _)| own <= token) - 1]
    }

    /// The cells with which a member of the kind can begin.
    pub(crate) fn first_cells(&self, token: Token) -> impl Iterator<Item = usize> {
        self.members(token).steps(0).map(|(cell, _)| cell)
    }

    /// The kinds that have a text as a member, or as another part, given the product's state after it.
    fn matching(&self, state: u32, part: Part) -> impl Iterator<Item = Token> {
        let ended = self.alive[state as usize].iter().filter(|&&(index, own)| self.languages[index].accepts(own));
        ended.map(|&(index, _)| self.owners[index]).filter(move |(_, own)| *own == part).map(|(token, _)| token)
    }
}

impl Pattern {
    /// Whether each member of the other is known to be one of this.
    pub(crate) fn includes(&self, other: &Self) -> bool {
        let patterns = [self.clone(), other.clone()];
        let cells = Cells::of_patterns(&patterns);
        let [Ok(outer), Ok(inner)] = patterns.map(|pattern| Dfa::of(&pattern, &cells)) else { return false };
        let step = |&(ours, theirs): &(Option<u32>, u32), cell| {
            Some((ours.and_then(|state| outer.step(state, cell)), inner.step(theirs, cell)?))
        };
        let is_excess =
            |&(ours, theirs): &(Option<u32>, u32)| inner.accepts(theirs) && !ours.is_some_and(|own| outer.accepts(own));
        Dfa::build(cells.count(), (Some(0), 0), step, is_excess).is_ok_and(|excess| excess.is_empty())
    }
}

fn product(languages: &[Dfa], cells: &Cells) -> Result<(Dfa, Vec<Alive>), TooLarge> {
    let start = (0..languages.len()).filter(|&index| !languages[index].is_empty()).map(|index| (index, 0)).collect();
    Dfa::explore(cells.count(), start, |alive: &Alive, cell| {
        let next = alive.iter().filter_map(|&(index, state)| Some((index, languages[index].step(state, cell)?)));
        Some(Vec::from_iter(next)).filter(|next| !next.is_empty())
    })
}
