//! Makes a grammar smaller. Each step keeps the language of every nonterminal that stays.

mod projection;
mod prover;
mod rewriter;
mod structure;

use hashbrown::HashSet;

use self::prover::Prover;
use super::flat::{Atom, Flat};
use super::{Grammar, Item, NonterminalId};
use crate::Symbol;

/// How often a pass over the whole grammar is repeated, at most.
const MOST_ROUNDS: usize = 40;

impl<T: Symbol> Grammar<T> {
    /// A grammar of the same language that is easier to read, and never larger.
    ///
    /// It is trimmed; equal nonterminals are merged; rules that follow from the others are dropped or shortened; and a
    /// nonterminal is written out where that saves space. Those that stay keep their language, name and evidence.
    /// The result has plain rules, also in place of those [defined](Self::define) by expressions, and no counts.
    ///
    /// ```
    /// let grammar = cfglearn::Grammar::from_bnf(r#"
    ///     s ::= "ab" | "aabb" | open rest
    ///     rest ::= s "b"
    ///     open ::= "a"
    /// "#)?;
    /// assert_eq!(grammar.simplified().to_string(), r#"s ::= "ab" | "a" s "b""#);
    /// # Ok::<(), cfglearn::grammar::BnfError>(())
    /// ```
    ///
    /// # Complexity
    /// A bounded number of passes of O(g log g) for a grammar of size g, and a bounded number of steps of proof. No
    /// algorithm can always find the smallest grammar.
    #[must_use]
    pub fn simplified(&self) -> Self {
        let (flat, alphabet) = Flat::of(self);
        let rules = simplify(&flat);
        let kept: Vec<u32> = rules.heads().filter(|&head| head == 0 || !rules.of(head).is_empty()).collect();
        let item = |atom: &Atom| match *atom {
            Atom::Terminal(id) => alphabet.item(&flat.terminals[id as usize]),
            Atom::Nonterminal(id) => Item::Nonterminal(NonterminalId(id)),
        };
        let mut simplified =
            self.rebuilt(&kept, |head| rules.of(head).iter().map(|body| body.iter().map(item).collect()).collect());
        for (nonterminal, survivor) in self.nonterminals.iter().zip(&rules.survivors) {
            if let Some(heir) = kept.binary_search(survivor).ok().map(|index| &mut simplified.nonterminals[index]) {
                heir.evidence = heir.evidence.take().or_else(|| nonterminal.evidence.clone());
            }
        }
        simplified
    }
}

fn simplify(flat: &Flat) -> Rules {
    let mut rules = Rules { bodies: Vec::new(), survivors: flat.nonterminals().collect() };
    rules.trim(flat);
    let mut prover = Prover::new(&flat.terminals);
    rules.merge_equals();
    rules.factor_subsets(&mut prover);
    rules.drop_dominated(&mut prover);
    rewriter::rewrite(&mut rules, &flat.terminals);
    rules
}

type Body = Vec<Atom>;

/// A grammar under change. A nonterminal that is gone keeps its number, and has no rules.
#[derive(Clone, Debug)]
struct Rules {
    bodies: Vec<Vec<Body>>,
    /// For each nonterminal, the one that it was merged into, or itself.
    survivors: Vec<u32>,
}

fn size(bodies: &[Body]) -> usize {
    bodies.iter().map(|body| body.len() + 1).sum()
}

impl Rules {
    fn heads(&self) -> std::ops::Range<u32> {
        0..self.bodies.len() as u32
    }

    fn alive(&self) -> impl Iterator<Item = u32> {
        self.heads().filter(|&head| !self.of(head).is_empty())
    }

    fn of(&self, head: u32) -> &[Body] {
        &self.bodies[head as usize]
    }

    fn size(&self) -> usize {
        self.bodies.iter().map(|bodies| size(bodies)).sum()
    }

    fn flat(&self) -> Flat {
        Flat::of_bodies(&self.bodies)
    }

    /// Becomes the useful rules of `flat`, without repeats and without rules `x -> x`.
    fn trim(&mut self, flat: &Flat) {
        self.bodies = vec![Vec::new(); flat.shortest.len()];
        for head in flat.useful() {
            let mut seen = HashSet::new();
            let bodies = flat.productive[head].iter().map(|&rule| flat.body(rule));
            let bodies = bodies.filter(|&body| body != [Atom::Nonterminal(head)] && seen.insert(body));
            self.bodies[head as usize] = bodies.map(<[Atom]>::to_vec).collect();
        }
    }

    /// Takes the steps that need no proof, until they gain nothing.
    fn tidy(&mut self) {
        for _ in 0..MOST_ROUNDS {
            self.merge_equals();
            if !self.inline() {
                break;
            }
        }
        self.trim(&self.flat());
    }
}
