//! From a grammar with a lexer to plain rules over characters.

mod ahead;
mod cursor;
mod draft;
mod product;

use std::any::Any;
use std::collections::BTreeSet;
use std::fmt;

use self::ahead::Ahead;
use self::cursor::DEEPEST_BLOCK;
use self::draft::Role;
use self::product::{Needs, Product, Source};
use super::flat::Flat;
use super::{Grammar, Item};
use crate::Symbol;
use crate::lexer::regular::{Gaps, Regular, Stepper, TooLarge};
use crate::lexer::{Form, Lexer};
use crate::symbol::from_text;

/// The name of the nonterminals for gaps. Those for a token have its name.
pub(super) const GAP: &str = "gap";
/// A product may take so many steps for each item of the rules, within these bounds.
const STEPS_PER_ITEM: usize = 1_000;
const STEPS: (usize, usize) = (50_000, 5_000_000);

/// A grammar without a lexer, and what it leaves out.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Lowered<T> {
    /// It derives no word that the original does not.
    pub grammar: Grammar<T>,
    /// The kinds of words that it may lack. With none, the language is the same.
    pub omissions: Vec<Omission>,
}

/// Words that a [`Lowered`] grammar or an [export](super::export) lacks. It prints as a phrase that names them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Omission {
    /// Indentation other than up to eight levels of one width, in spaces.
    Indentation,
    /// All but a few members of a token that another must [echo](Form::Echo).
    Echoes,
    /// Members of a [fence](crate::lexer::Fence) with a long tag, with nesting, or that end by their lines.
    Fences,
    /// Tokens with no gap between them, where the first looks as if it might go on.
    Touching,
    /// Many nests that are opened in one rule and closed in another.
    Nesting,
    /// Most comments, and long runs of white space.
    Gaps,
    /// A byte order mark at the start.
    ByteOrderMark,
    /// The texts that the grammar spells out [whole](Form::Whole).
    WholeTexts,
    /// Most characters of a large class, beyond ASCII.
    Characters,
    /// Every word, since the rules would be too many.
    Everything,
    /// NUL and all characters beyond ASCII.
    BeyondAscii,
}

impl fmt::Display for Omission {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Indentation => return write!(f, "indentation that is uneven or over {DEEPEST_BLOCK} levels deep"),
            Self::Echoes => "all but a few of the names that a closer repeats",
            Self::Fences => "raw text with a long tag, with nesting, or that ends by its lines",
            Self::Touching => "some tokens with no gap between them",
            Self::Nesting => "many nests that are opened in one rule and closed in another",
            Self::Gaps => "most comments and long runs of white space",
            Self::ByteOrderMark => "a byte order mark at the start",
            Self::WholeTexts => "the examples that the grammar spells out whole",
            Self::Characters => "most characters of large classes beyond ASCII",
            Self::BeyondAscii => "NUL and all characters beyond ASCII",
            Self::Everything => "every sentence, since the rules would be too many",
        })
    }
}

/// The tokens that need a gap after a phrase if they need one after any phrase of its nonterminal. The more they are,
/// the fewer copies the nonterminal gets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Compaction {
    None,
    /// Those that begin with a letter, a digit or a quote, before which people leave a gap anyway.
    Words,
    All,
}

impl Compaction {
    fn covers(self, first: char) -> bool {
        self == Self::All || self == Self::Words && (first.is_alphanumeric() || matches!(first, '_' | '"' | '\''))
    }
}

/// What a lowered grammar is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Style {
    compaction: Compaction,
    gaps: Gaps,
    /// A nonterminal sees at most so many of the nests around it, and leaves at most so many more open.
    nests: usize,
}

impl Style {
    /// As much of the language as rules can have.
    pub(super) const FULL: Self = Self { compaction: Compaction::None, gaps: Gaps::All, nests: 4 };
    /// For a generator that should spend its size on tokens.
    pub(super) const SPARSE: Self = Self { compaction: Compaction::All, gaps: Gaps::Sparse, nests: 4 };
    /// For a language model, which could go on for ever in a gap.
    pub(super) const BOUNDED: Self = Self { compaction: Compaction::Words, gaps: Gaps::Bounded, nests: 4 };

    pub(super) fn compact(self) -> Self {
        Self { compaction: Compaction::All, ..self }
    }

    fn is_full(self) -> bool {
        self == Self::FULL
    }
}

impl<T: Symbol> Grammar<T> {
    /// The grammar without its lexer: rules over characters, with the gaps spelled out.
    ///
    /// No context-free grammar can have indentation of any depth or closers that repeat any opener, so the result may
    /// be a subset, and then says what it lacks. A grammar without a lexer stays as it is.
    ///
    /// ```
    /// let grammar = cfglearn::Grammar::from_bnf("s ::= 'not'? NAME %tokens NAME ::= [a-z]+ SPACE ::= ' ' %skip SPACE")?;
    /// let lowered = grammar.lowered();
    /// assert!(lowered.grammar.lexer().is_none() && lowered.omissions.is_empty());
    /// let accepts = |text: &str| lowered.grammar.accepts(&Vec::from_iter(text.chars()));
    /// assert_eq!([" not  now", "notnow", "not not"].map(accepts), [true, true, false]);
    /// # Ok::<(), cfglearn::grammar::BnfError>(())
    /// ```
    ///
    /// # Complexity
    /// A nonterminal gets a copy for each pair of the lexer's states that matter before and after it. Where that gives
    /// too many, more gaps are made obligatory and fewer nests are followed. If that does not help, the result is empty.
    pub fn lowered(&self) -> Lowered<T> {
        self.lowered_as(Style::FULL)
    }

    pub(super) fn lowered_as(&self, style: Style) -> Lowered<T> {
        let Some(lexer) = &self.lexer else { return Lowered { grammar: self.clone(), omissions: Vec::new() } };
        let source = self.trimmed();
        let smaller = [4, 2, 1].map(|nests| Style { nests, ..style.compact() });
        let mut styles = [style].into_iter().chain(smaller.into_iter().filter(|&other| other != style));
        let lowered = styles.find_map(|style| source.lower(lexer, style).ok());
        let (grammar, omissions) = lowered.unwrap_or_else(|| (Grammar::default(), vec![Omission::Everything]));
        let mut grammar = (Box::new(grammar) as Box<dyn Any>).downcast().map_or_else(|_| Self::default(), |own| *own);
        let mut parser = None;
        for kind in lexer.kinds.iter().filter(|_| style.gaps == Gaps::All) {
            if let Form::Whole(text) = &kind.form
                && parser.get_or_insert_with(|| self.parser()).accepts(&from_text(text))
            {
                grammar.add_rule(grammar.start(), from_text(text).into_iter().map(Item::Terminal));
            }
        }
        Lowered { grammar, omissions }
    }

    fn lower(&self, lexer: &Lexer, style: Style) -> Result<(Grammar<char>, Vec<Omission>), TooLarge> {
        let (flat, regular) = (Flat::of(self).0, Regular::new(lexer)?);
        let mut names = Vec::from_iter(self.nonterminals().map(|id| (Role::Named, self.name(id))));
        for id in self.named() {
            self.with_helpers(id)[1..].iter().for_each(|helper| names[helper.index()] = (Role::Part, self.name(id)));
        }
        let source = Source { flat: &flat, lexer, ahead: Ahead::new(&flat, &regular), names };
        let mut stepper = Stepper::new(regular, style.gaps);
        let mut needs = Needs::new(&flat, &stepper);
        let items: usize = self.rules().map(|(_, body)| body.len()).sum();
        loop {
            let known = needs.clone();
            let mut product = Product::new(&source, &mut stepper, &mut needs, style);
            product.run((STEPS_PER_ITEM * items).clamp(STEPS.0, STEPS.1))?;
            let Product { draft, mut omissions, .. } = product;
            if needs == known {
                omissions.extend(omitted(lexer, &stepper, style));
                return Ok((draft.finish(), omissions.into_iter().collect()));
            }
        }
    }
}

/// What is lost whatever the rules are.
fn omitted(lexer: &Lexer, stepper: &Stepper, style: Style) -> BTreeSet<Omission> {
    let has = |wanted: fn(&Form) -> bool| lexer.kinds.iter().any(|kind| wanted(&kind.form));
    let mut firsts = lexer.tokens().flat_map(|(token, _)| stepper.regular.first_cells(token));
    let omissions = [
        (Omission::Indentation, !lexer.indentation.modes.is_empty()),
        (Omission::Echoes, has(|form| matches!(form, Form::Echo(_)))),
        (Omission::Fences, has(|form| matches!(form, Form::Fence(_)))),
        (Omission::Touching, firsts.any(|cell| stepper.doubtful[cell])),
        (Omission::ByteOrderMark, lexer.skips_byte_order_mark && !style.is_full()),
        (Omission::WholeTexts, style.gaps != Gaps::All && has(|form| matches!(form, Form::Whole(_)))),
        (Omission::Gaps, style.gaps != Gaps::All && !stepper.trivia_cells.is_clear()),
    ];
    omissions.into_iter().filter_map(|(omission, holds)| holds.then_some(omission)).collect()
}
