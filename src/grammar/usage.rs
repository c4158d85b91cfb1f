//! How a corpus uses the rules: a count for each alternative, and an example of each nonterminal.

use hashbrown::{HashMap, HashSet};

use super::components::components;
use super::flat::{Atom, Flat};
use super::{Grammar, NonterminalId};
use crate::Symbol;
use crate::symbol::as_char;

/// An example is as near to this length as the corpus allows. The very shortest would show nothing.
const IDEAL_EXAMPLE: usize = 24;
const LONGEST_EXAMPLE: usize = 200;

/// Counts of the words of a corpus.
pub(crate) struct Users {
    /// Those that the grammar derives.
    pub(crate) parsed: usize,
    /// Those that use a rule which no other does.
    pub(crate) sole_users: usize,
}

impl<T: Symbol> Grammar<T> {
    /// How often the corpus used each of the nonterminal's [`bodies`](Self::bodies), if that was recorded.
    pub fn counts(&self, id: NonterminalId) -> Option<&[u64]> {
        Some(&self.nonterminals[id.index()].counts[..]).filter(|counts| !counts.is_empty())
    }

    /// A short phrase of the nonterminal, if one was recorded.
    pub fn example(&self, id: NonterminalId) -> Option<&[T]> {
        self.nonterminals[id.index()].example.as_deref()
    }

    /// Records a phrase of the nonterminal.
    pub fn set_example(&mut self, id: NonterminalId, example: Vec<T>) {
        self.nonterminals[id.index()].example = Some(example);
    }

    /// Parses a corpus, and replaces the [counts](Self::counts) and [examples](Self::example) with what its trees show.
    /// Returns how many of the words the grammar derives. The others are left out.
    ///
    /// An example has at most 200 symbols. It is on one line if it can be, and then as near to 24 symbols as it can be.
    ///
    /// ```
    /// let mut grammar = cfglearn::Grammar::from_bnf(r#"sum ::= sum "+" bit | bit  bit ::= "0" | "1""#)?;
    /// assert_eq!(grammar.record_usage(["1+1+0", "2"].map(|text| Vec::from_iter(text.chars()))), 1);
    /// assert_eq!(grammar.counts(grammar.start()), Some(&[2, 1][..]));
    /// # Ok::<(), cfglearn::grammar::BnfError>(())
    /// ```
    pub fn record_usage(&mut self, corpus: impl IntoIterator<Item = impl AsRef<[T]>>) -> usize {
        self.record_users(corpus).parsed
    }

    /// Does the same, and says more.
    pub(crate) fn record_users(&mut self, corpus: impl IntoIterator<Item = impl AsRef<[T]>>) -> Users {
        let (mut parser, mut parsed) = (self.parser(), 0);
        for nonterminal in &mut self.nonterminals {
            (nonterminal.counts, nonterminal.example) = (vec![0; nonterminal.bodies.len()], None);
        }
        let mut empty_uses = vec![0; self.nonterminals.len()];
        let mut flaws = vec![(true, usize::MAX); self.nonterminals.len()];
        // By rule, the one word that uses it, until a second does.
        let mut users = HashMap::new();
        for (index, word) in corpus.into_iter().enumerate() {
            let count = |id: u32, body: Option<u32>| match body {
                Some(body) => {
                    self.nonterminals[id as usize].counts[body as usize] += 1;
                    users.entry((id, body)).or_insert(Some(index)).take_if(|user| *user != index);
                }
                None => empty_uses[id as usize] += 1,
            };
            let Ok(tree) = parser.parse_counting(word.as_ref(), count) else { continue };
            parsed += 1;
            for node in tree.nodes().filter(|node| (1..=LONGEST_EXAMPLE).contains(&node.span().len())) {
                let (index, phrase) = (node.nonterminal().index(), node.symbols());
                let distance = phrase.len().abs_diff(IDEAL_EXAMPLE);
                if (false, distance) < flaws[index] {
                    let own = (phrase.iter().any(|symbol| as_char(symbol) == Some('\n')), distance);
                    if own < flaws[index] {
                        (flaws[index], self.nonterminals[index].example) = (own, Some(phrase.to_vec()));
                    }
                }
            }
        }
        self.count_empty_words(empty_uses);
        Users { parsed, sole_users: HashSet::<_>::from_iter(users.into_values().flatten()).len() }
    }

    /// Adds the rules by which nonterminals derive the empty word, which a tree leaves out.
    fn count_empty_words(&mut self, mut uses: Vec<u64>) {
        let (flat, _) = Flat::of(self);
        let rule = |id: u32| flat.shortest[id as usize].filter(|_| flat.is_nullable(Atom::Nonterminal(id)));
        let callees = |id: u32| rule(id).into_iter().flat_map(|shortest| flat.callees(shortest.rule));
        let places = components(uses.len(), |id| callees(id as u32).map(|callee| callee as usize));
        let mut order = Vec::from_iter(flat.nonterminals().filter_map(|id| Some((id, rule(id)?.rule))));
        order.sort_by_key(|&(id, _)| places[id as usize]);
        for (id, rule) in order.into_iter().rev() {
            let own = uses[id as usize];
            let count = &mut self.nonterminals[id as usize].counts[flat.rules[rule as usize].index as usize];
            *count = count.saturating_add(own);
            callees(id).for_each(|callee| uses[callee as usize] = uses[callee as usize].saturating_add(own));
        }
    }
}
