//! Simple questions about a grammar, and copies with small changes.

use super::flat::{Atom, Flat, LONGEST_WORD};
use super::{Context, Evidence, Grammar, Item, Nonterminal, NonterminalId};
use crate::Symbol;

pub(super) const LAST_BYTE: char = '\u{ff}';

impl Grammar<char> {
    /// Cuts the classes of the rules to the characters that stand for bytes, or fails with a terminal that is none.
    pub(super) fn cut_to_bytes(&mut self) -> Result<(), char> {
        for item in self.nonterminals.iter_mut().flat_map(|nonterminal| &mut nonterminal.bodies).flatten() {
            match item {
                Item::Terminal(character) if *character > LAST_BYTE => return Err(*character),
                Item::Class(class) => *class = class.within('\0'..=LAST_BYTE),
                _ => {}
            }
        }
        Ok(())
    }
}

impl<T: Symbol> Grammar<T> {
    /// Whether the rules derive no word at all. With a lexer, a sentence of tokens counts even if it has no text.
    pub fn is_empty(&self) -> bool {
        Flat::of(self).0.shortest[0].is_none()
    }

    pub(super) fn matches_nothing(&self, item: &Item<T>) -> bool {
        match item {
            Item::Class(class) => class.is_empty(),
            Item::Token(token) => !self.lexer.as_ref().is_some_and(|lexer| super::lexed::is_terminal(lexer, *token)),
            Item::Nonterminal(_) | Item::Terminal(_) => false,
        }
    }

    /// For each nonterminal, by [index](NonterminalId::index), whether it derives the empty word.
    pub(crate) fn nullable(&self) -> Vec<bool> {
        let (flat, _) = Flat::of(self);
        flat.nonterminals().map(|id| flat.is_nullable(Atom::Nonterminal(id))).collect()
    }

    /// A shortest word of the nonterminal, or `None` if it has none of at most 2²⁴ symbols.
    ///
    /// With a lexer, it is the plain text of a phrase with the fewest tokens, as it stands in a short sentence.
    ///
    /// # Complexity
    /// O(g log g) for a grammar of size g, plus the size of the derivation.
    pub fn shortest_word(&self, id: NonterminalId) -> Option<Vec<T>> {
        if self.lexer.is_some() {
            return self.sampler(0).shortest_phrase(id);
        }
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
        let useful = flat.useful();
        let kept = |id: u32| flat.productive[id].iter().map(|&rule| flat.rules[rule as usize].index as usize);
        let mut trimmed = self
            .rebuilt(&useful, |id| kept(id).map(|body| self.nonterminals[id as usize].bodies[body].clone()).collect());
        for (new, &id) in trimmed.nonterminals.iter_mut().zip(&useful) {
            let old = &self.nonterminals[id as usize];
            (new.form, new.counts) = (old.form, kept(id).filter_map(|body| old.counts.get(body).copied()).collect());
        }
        trimmed
    }

    /// The nonterminals that [`trimmed`](Self::trimmed) keeps, in order.
    pub(crate) fn useful(&self) -> Vec<NonterminalId> {
        Flat::of(self).0.useful().into_iter().map(NonterminalId).collect()
    }

    /// A grammar of the `kept` nonterminals, in that order, with plain bodies that mention only those, by old ids.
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
            let Nonterminal { name, evidence, example, .. } = &self.nonterminals[old as usize];
            let (evidence, example) = (evidence.clone(), example.clone());
            Nonterminal { bodies, evidence, example, ..Nonterminal::new(name.clone()) }
        };
        Self { nonterminals: kept.iter().map(rebuild).collect(), lexer: self.lexer.clone() }
    }

    /// The same nonterminals with plain rules: no expressions, counts or examples.
    pub(crate) fn plain(&self) -> Self {
        let all = Vec::from_iter(self.nonterminals().map(|id| id.0));
        let mut plain = self.rebuilt(&all, |id| self.nonterminals[id as usize].bodies.clone());
        plain.nonterminals.iter_mut().for_each(|nonterminal| nonterminal.example = None);
        plain
    }

    /// The same names, forms and counts with other items, and without the evidence, the examples and the lexer.
    pub(super) fn map_items<U>(&self, mut map: impl FnMut(&Item<T>) -> Item<U>) -> Grammar<U> {
        let mapped = |old: &Nonterminal<T>| Nonterminal {
            bodies: old.bodies.iter().map(|body| body.iter().map(&mut map).collect()).collect(),
            form: old.form,
            counts: old.counts.clone(),
            ..Nonterminal::new(old.name.clone())
        };
        Grammar { nonterminals: self.nonterminals.iter().map(mapped).collect(), lexer: None }
    }

    /// The same rules and evidence with each terminal replaced. Nonterminals keep their ids.
    ///
    /// A class becomes a further nonterminal with one rule for each of its symbols. A lexer reads only characters, so
    /// a grammar that has one is first [lowered](Self::lowered), which gives it other nonterminals.
    pub fn map_terminals<U: Symbol>(&self, mut map: impl FnMut(&T) -> U) -> Grammar<U> {
        if self.lexer.is_some() {
            return self.lowered().grammar.map_terminals(map);
        }
        let mut classes = crate::symbol::Interner::default();
        let mut mapped = self.map_items(|item| match item {
            Item::Nonterminal(id) => Item::Nonterminal(*id),
            Item::Token(token) => Item::Token(*token),
            Item::Terminal(symbol) => Item::Terminal(map(symbol)),
            Item::Class(class) => {
                Item::Nonterminal(NonterminalId(self.nonterminals.len() as u32 + classes.intern(class)))
            }
        });
        let mut word = |word: &Vec<T>| word.iter().map(&mut map).collect::<Vec<U>>();
        for (new, old) in mapped.nonterminals.iter_mut().zip(&self.nonterminals) {
            new.example = old.example.as_ref().map(&mut word);
            new.evidence = old.evidence.as_ref().map(|Evidence { contexts, strings }| Evidence {
                strings: strings.iter().map(&mut word).collect(),
                contexts: contexts
                    .iter()
                    .map(|context| Context { left: word(&context.left), right: word(&context.right) })
                    .collect(),
            });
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
