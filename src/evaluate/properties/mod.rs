//! Which of the finite context and kernel properties a grammar has, and so which learner suits it.

mod coding;
mod distribution;
mod pool;
mod search;
mod trials;

use std::collections::BTreeMap;
use std::fmt;

use crate::grammar::{Context, Item, NonterminalId};
use crate::symbol::{show, show_briefly};
use crate::{Grammar, Symbol};
use coding::Coding;
use distribution::{Distribution, HOLE, Piece};
use trials::{Fault, Side, Trials};

/// The greatest length bound. The tests grow with it.
const LONGEST_BOUND: usize = 16;

/// To list what fits a string or a context takes time and space that are cubic in its length.
const LONGEST_PIECE: usize = 64;

/// For each useful nonterminal, a set of contexts or of strings.
pub type Sets<E> = BTreeMap<NonterminalId, Vec<E>>;

/// How closely sets must describe the nonterminals, after Kanazawa and Yoshinaka (2017). Each implies the next.
///
/// A set of contexts C stands for the strings that fit all of them, C◁. A set of strings K, a kernel, stands for its
/// closure K▷◁: the strings that fit every context that takes all of K.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Strength {
    /// Each set stands for exactly what its nonterminal derives.
    Strong,
    /// Each set stands for the closure of what its nonterminal derives.
    Weak,
    /// Every rule holds of what the sets stand for, and the start symbols' sets stand for words of the language.
    /// This is what the dual learner needs of contexts, and the primal learner of kernels.
    VeryWeak,
}

/// Finds and tests sets that witness the finite context and kernel properties of a grammar.
///
/// The properties speak of infinitely many words, so sets are tested and not proved: on the first 1,000 strings and
/// the first 10,000 contexts, in order of length, that can tell against them. Where a test takes several of these
/// together, it tries the combinations of the earliest ones. The properties belong to the grammar, and another
/// grammar of the same language may have what this one lacks.
///
/// A start symbol that has only unit rules, more than one, and stands in no body is read as the papers' list of
/// several start symbols, and needs no set. Neither does a useless nonterminal.
///
/// ```
/// use cfglearn::evaluate::{Properties, Strength, languages};
///
/// let language = languages::by_name("ambn_unequal").unwrap();
/// let mut properties = Properties::of(language.grammar(), 3)?;
/// assert!(properties.find_contexts(Strength::Strong, 1).is_ok()); // The dual learner suits it,
/// assert!(properties.find_kernels(Strength::VeryWeak, 1).is_err()); // and the primal learner does not.
/// # Ok::<(), cfglearn::evaluate::TooLong>(())
/// ```
///
/// # Complexity
/// A search parses a word for each candidate and each counterexample that it meets, and there can be exponentially
/// many candidates in the length bound. Choosing among them is exponential in `k`.
pub struct Properties<T> {
    names: Vec<String>,
    coding: Coding<T>,
    trials: Trials,
}

impl<T> fmt::Debug for Properties<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Properties").field("nonterminals", &self.names).finish_non_exhaustive()
    }
}

impl<T: Symbol> Properties<T> {
    /// Prepares to search among the contexts and strings of at most `max_length` symbols.
    ///
    /// # Errors
    /// If `max_length` is over 16, or a useful nonterminal has no string or no context of at most 64 symbols.
    pub fn of(grammar: &Grammar<T>, max_length: usize) -> Result<Self, TooLong> {
        if max_length > LONGEST_BOUND {
            return Err(TooLong::Bound(max_length));
        }
        let grammar = &*grammar.without_lexer();
        let (coding, coded) = Coding::of(grammar);
        let names: Vec<_> = grammar.nonterminals().map(|id| grammar.name(id).to_owned()).collect();
        let trials = Trials::new(Distribution::new(coded), names.len(), max_length);
        let is_long = |id: &&NonterminalId| {
            trials.distribution.strings_of(**id).words_up_to(LONGEST_PIECE).next().is_none()
                || trials.distribution.contexts_of(**id).words_up_to(LONGEST_PIECE + 1).next().is_none()
        };
        match trials.useful.iter().find(is_long) {
            Some(id) => Err(TooLong::Nonterminal(names[id.index()].clone())),
            None => Ok(Self { names, coding, trials }),
        }
    }

    /// Sets of 1 to `k` contexts that witness the finite context property.
    ///
    /// # Errors
    /// A nonterminal for which no set was found.
    pub fn find_contexts(&mut self, strength: Strength, k: usize) -> Result<Sets<Context<T>>, NoWitness> {
        self.find(Side::Contexts, strength, k, Coding::context)
    }

    /// Sets of 1 to `k` strings that witness the finite kernel property.
    ///
    /// # Errors
    /// A nonterminal for which no set was found.
    pub fn find_kernels(&mut self, strength: Strength, k: usize) -> Result<Sets<Vec<T>>, NoWitness> {
        self.find(Side::Kernels, strength, k, Coding::string)
    }

    /// Tests given sets of contexts.
    ///
    /// # Errors
    /// The first nonterminal whose set fails, with the string that shows it.
    pub fn confirm_contexts(&mut self, strength: Strength, sets: &Sets<Context<T>>) -> Result<(), Refutation<T>> {
        self.confirm(Side::Contexts, strength, sets, Coding::code_context)
    }

    /// Tests given kernels.
    ///
    /// # Errors
    /// The first nonterminal whose set fails, with the string that shows it.
    pub fn confirm_kernels(&mut self, strength: Strength, sets: &Sets<Vec<T>>) -> Result<(), Refutation<T>> {
        self.confirm(Side::Kernels, strength, sets, |coding, string| coding.code_string(string))
    }

    fn find<E>(
        &mut self,
        side: Side,
        strength: Strength,
        k: usize,
        decode: fn(&Coding<T>, &[u32]) -> E,
    ) -> Result<Sets<E>, NoWitness> {
        let sets = search::find(&mut self.trials, side, strength, k).map_err(|failure| NoWitness {
            nonterminal: failure.nonterminal,
            name: self.names[failure.nonterminal.index()].clone(),
            max_length: self.trials.max_length,
            exhaustive: failure.exhaustive,
        })?;
        Ok(map_sets(&sets, |piece| decode(&self.coding, piece)))
    }

    fn confirm<E>(
        &mut self,
        side: Side,
        strength: Strength,
        sets: &Sets<E>,
        code: fn(&mut Coding<T>, &E) -> Piece,
    ) -> Result<(), Refutation<T>> {
        let sets = map_sets(sets, |element| code(&mut self.coding, element));
        let refutation = |nonterminal: NonterminalId, flaw| {
            Err(Refutation { nonterminal, name: self.names[nonterminal.index()].clone(), flaw })
        };
        let is_long = |piece: &Piece| piece.iter().filter(|&&code| code != HOLE).count() > LONGEST_PIECE;
        for &id in &self.trials.useful {
            match sets.get(&id).map_or(&[][..], Vec::as_slice) {
                [] => return refutation(id, Flaw::NoSet),
                set if set.iter().any(is_long) => return refutation(id, Flaw::TooLong),
                _ => {}
            }
        }
        match self.trials.first_fault(side, strength, &sets) {
            None => Ok(()),
            Some((id, Fault::Lacks { string, context })) => refutation(
                id,
                Flaw::Lacks { string: self.coding.string(&string), context: self.coding.context(&context) },
            ),
            Some((id, Fault::Admits { string, .. })) => {
                refutation(id, Flaw::Admits { string: self.coding.string(&string) })
            }
        }
    }
}

/// The construction of Proposition 10 of Kanazawa and Yoshinaka (2017): the grammar with a rule `A → w` for each string
/// `w` of the kernel of `A`.
///
/// If the kernels witness the very weak finite kernel property, the language stays the same, and they witness the weak
/// property of the result.
///
/// # Panics
/// If a kernel is for a nonterminal that the grammar does not have.
pub fn with_kernel_rules<T: Symbol>(grammar: &Grammar<T>, kernels: &Sets<Vec<T>>) -> Grammar<T> {
    let mut extended = grammar.clone();
    for (&head, string) in kernels.iter().flat_map(|(head, kernel)| kernel.iter().map(move |string| (head, string))) {
        let body: Vec<_> = string.iter().cloned().map(Item::Terminal).collect();
        if !extended.bodies(head).contains(&body) {
            extended.add_rule(head, body);
        }
    }
    extended
}

fn map_sets<A, B>(sets: &Sets<A>, mut map: impl FnMut(&A) -> B) -> Sets<B> {
    sets.iter().map(|(id, set)| (*id, set.iter().map(&mut map).collect())).collect()
}

/// What is too long for [`Properties`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum TooLong {
    /// The length bound.
    #[error("the length bound is {0}, and the limit is {LONGEST_BOUND}")]
    Bound(usize),
    /// The strings or the contexts of the nonterminal with this name.
    #[error("{0:?} has no string or no context of at most {LONGEST_PIECE} symbols")]
    Nonterminal(String),
}

/// A search found no sets.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "no set was found for {name:?} up to length {max_length}{}",
    if *exhaustive { "" } else { ", in a search that was cut short" }
)]
#[non_exhaustive]
pub struct NoWitness {
    /// The nonterminal that has none. The sets of a very weak property depend on each other, so there it is the first
    /// that has no weak witness either.
    pub nonterminal: NonterminalId,
    /// Its name.
    pub name: String,
    /// The length bound.
    pub max_length: usize,
    /// Whether every set within the bound was ruled out. A search takes the first 10,000 candidates of each
    /// nonterminal, and gives up after 500 choices of sets.
    pub exhaustive: bool,
}

/// Given sets are no witness.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Refutation<T> {
    /// The nonterminal whose set fails.
    pub nonterminal: NonterminalId,
    /// Its name.
    pub name: String,
    /// How it fails.
    pub flaw: Flaw<T>,
}

/// How a nonterminal's set fails.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Flaw<T> {
    /// The set is missing or empty.
    NoSet,
    /// A member has more than 64 symbols, and so the set was not tested.
    TooLong,
    /// The set stands for too little.
    Lacks {
        /// A string that the nonterminal derives, or that one of its rules builds from the sets.
        string: Vec<T>,
        /// A context of the set, or one that takes the whole kernel, which does not take the string.
        context: Context<T>,
    },
    /// The set stands for too much.
    Admits {
        /// A string that it stands for, and must not.
        string: Vec<T>,
    },
}

impl<T: Symbol> fmt::Display for Refutation<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the set for {:?} ", self.name)?;
        match &self.flaw {
            Flaw::NoSet => f.write_str("is missing"),
            Flaw::TooLong => write!(f, "has a member of more than {LONGEST_PIECE} symbols, which is too long to test"),
            Flaw::Lacks { string, context } => {
                write!(f, "lacks {}, since {} is no word", show_briefly(string), show(&context.wrap(string)))
            }
            Flaw::Admits { string } => write!(f, "admits {}", show_briefly(string)),
        }
    }
}

impl<T: Symbol> std::error::Error for Refutation<T> {}
