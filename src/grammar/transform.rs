//! Simple questions about a grammar, and copies with small changes.

use super::flat::{Atom, Flat, LONGEST_WORD};
use super::{Context, Evidence, Grammar, Item, Nonterminal, NonterminalId};
use crate::Symbol;

impl<T: Symbol> Grammar<T> {
    /// Whether the grammar derives no word at all.
    pub fn is_empty(&self) -> bool {
        Flat::of(self).0.shortest[0].is_none()
    }

    /// For each nonterminal, by [index](NonterminalId::index), whether it derives the empty word.
    pub(crate) fn nullable(&self) -> Vec<bool> {
        let (flat, _) = Flat::of(self);
        flat.nonterminals().map(|id| flat.is_nullable(Atom::Nonterminal(id))).collect()
    }

    /// A shortest word of the nonterminal, or `None` if it has none of at most 2²⁴ symbols.
    ///
    /// # Complexity
    /// O(g log g) for a grammar of size g, plus the size of the derivation.
    pub fn shortest_word(&self, id: NonterminalId) -> Option<Vec<T>> {
        let (flat, alphabet) = Flat::of(self);
        flat.shortest[id.index()].filter(|shortest| shortest.length <= LONGEST_WORD)?;
        let mut word = Vec::new();
        flat.spell(Atom::Nonterminal(id.0), &mut word, |codes| codes[0].0);
        Some(alphabet.word(&word))
    }

    /// The grammar without the rules and nonterminals that no word needs. The rest keep their order.
    ///
    /// Of an empty language only the start symbol is left.
    ///
    /// # Complexity
    /// O(g log g) for a grammar of size g.
    #[must_use]
    pub fn trimmed(&self) -> Self {
        let (flat, _) = Flat::of(self);
        self.rebuilt(&flat.useful(), |id| {
            let bodies = &self.nonterminals[id as usize].bodies;
            flat.productive[id].iter().map(|&rule| bodies[flat.rules[rule as usize].index as usize].clone()).collect()
        })
    }

    /// The nonterminals that [`trimmed`](Self::trimmed) keeps, in order.
    pub(crate) fn useful(&self) -> Vec<NonterminalId> {
        Flat::of(self).0.useful().into_iter().map(NonterminalId).collect()
    }

    /// A grammar of the `kept` nonterminals, in that order, with new bodies that mention only those, by their old ids.
    pub(super) fn rebuilt(&self, kept: &[u32], mut bodies: impl FnMut(u32) -> Vec<Vec<Item<T>>>) -> Self {
        let mut new_ids = vec![0; self.nonterminals.len()];
        for (new, &old) in (0..).zip(kept) {
            new_ids[old as usize] = new;
        }
        let rebuild = |&old: &u32| {
            let mut bodies = bodies(old);
            for item in bodies.iter_mut().flatten() {
                if let Item::Nonterminal(id) = item {
                    id.0 = new_ids[id.index()];
                }
            }
            let Nonterminal { name, evidence, .. } = &self.nonterminals[old as usize];
            Nonterminal { name: name.clone(), bodies, evidence: evidence.clone() }
        };
        Self { nonterminals: kept.iter().map(rebuild).collect() }
    }

    /// The same rules and evidence with each terminal replaced. Nonterminals keep their ids.
    ///
    /// A class becomes a further nonterminal with one rule for each of its symbols.
    pub fn map_terminals<U: Symbol>(&self, mut map: impl FnMut(&T) -> U) -> Grammar<U> {
        let mut classes = crate::symbol::Interner::default();
        let mut mapped = Grammar { nonterminals: Vec::new() };
        for Nonterminal { name, bodies, evidence } in &self.nonterminals {
            let mut word = |word: &Vec<T>| word.iter().map(&mut map).collect::<Vec<U>>();
            let evidence = evidence.as_ref().map(|Evidence { contexts, strings }| Evidence {
                strings: strings.iter().map(&mut word).collect(),
                contexts: contexts
                    .iter()
                    .map(|context| Context { left: word(&context.left), right: word(&context.right) })
                    .collect(),
            });
            let mut item = |item: &Item<T>| match item {
                Item::Nonterminal(id) => Item::Nonterminal(*id),
                Item::Terminal(symbol) => Item::Terminal(map(symbol)),
                Item::Class(class) => {
                    Item::Nonterminal(NonterminalId(self.nonterminals.len() as u32 + classes.intern(class)))
                }
            };
            let bodies = bodies.iter().map(|body| body.iter().map(&mut item).collect()).collect();
            mapped.nonterminals.push(Nonterminal { name: name.clone(), bodies, evidence });
        }
        for class in classes.values() {
            let head = mapped.add_nonterminal("class");
            for symbol in class.iter() {
                mapped.add_rule(head, [Item::Terminal(map(&symbol))]);
            }
        }
        mapped
    }
}
