//! Distinct names for nonterminals.

use hashbrown::{HashMap, HashSet};

use super::Grammar;
use super::lexed::{label, markers};
use crate::Symbol;

impl<T: Symbol> Grammar<T> {
    /// The names under which the rules are printed and saved, by index. They differ from those of the tokens too.
    pub(super) fn rule_names(&self) -> Vec<String> {
        let Some(lexer) = &self.lexer else { return self.unique_names(str::to_owned, &[]) };
        let tokens = markers().chain(lexer.tokens().map(|(token, _)| token));
        let labels = Vec::from_iter(tokens.map(|token| label(lexer, token)));
        self.unique_names(str::to_owned, &Vec::from_iter(labels.iter().map(String::as_str)))
    }

    /// A distinct name for each nonterminal, by index, none of them reserved.
    ///
    /// `spell` turns any text into a name of the format at hand, and must keep a number at the end. Of those with the
    /// same name the first that is no helper keeps it, and the others get `spell("name_2")` and so on.
    pub(crate) fn unique_names(&self, spell: impl Fn(&str) -> String, reserved: &[&str]) -> Vec<String> {
        let mut taken: HashSet<String> = reserved.iter().map(|&name| name.to_owned()).collect();
        let mut names: Vec<String> = self
            .nonterminals()
            .map(|id| spell(Some(self.name(id).trim()).filter(|name| !name.is_empty()).unwrap_or("rule")))
            .collect();
        let mut ranked: Vec<_> = self.nonterminals().zip(&mut names).collect();
        ranked.sort_by_key(|(id, _)| self.is_helper(*id));
        let clashes: Vec<_> =
            ranked.into_iter().map(|(_, name)| name).filter(|name| !taken.insert((*name).clone())).collect();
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
