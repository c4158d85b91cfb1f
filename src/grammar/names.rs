//! Distinct names for nonterminals.

use hashbrown::{HashMap, HashSet};

use super::Grammar;
use crate::Symbol;

impl<T: Symbol> Grammar<T> {
    /// A distinct name for each nonterminal, by index, none of them reserved.
    ///
    /// `spell` turns any text into a name of the format at hand, and must keep a number at the end. Of those with the
    /// same name the first keeps it, and the others get `spell("name_2")` and so on.
    pub(crate) fn unique_names(&self, spell: impl Fn(&str) -> String, reserved: &[&str]) -> Vec<String> {
        let mut taken: HashSet<String> = reserved.iter().map(|&name| name.to_owned()).collect();
        let mut names: Vec<String> = self
            .nonterminals()
            .map(|id| spell(Some(self.name(id).trim()).filter(|name| !name.is_empty()).unwrap_or("rule")))
            .collect();
        let clashes: Vec<_> = names.iter_mut().filter(|name| !taken.insert((*name).clone())).collect();
        let mut numbers = HashMap::new();
        for name in clashes {
            let (base, number) = (name.clone(), numbers.entry(name.clone()).or_insert(1));
            while !taken.insert(name.clone()) {
                *number += 1;
                *name = spell(&format!("{base}_{number}"));
            }
        }
        names
    }
}
