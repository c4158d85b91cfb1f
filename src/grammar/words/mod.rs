//! The words of a grammar in shortlex order.
//!
//! The words of each length are built from the bottom up, as automata, so that a word with many derivations costs no
//! more than one with few. Only the least few of each set are kept; if the reader wants more, the work starts again.

mod dag;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};
use std::iter::FusedIterator;

use hashbrown::HashMap;

use self::dag::{Dag, Operation, Set};
use super::Grammar;
use super::alphabet::{Alphabet, Codes};
use super::flat::{Atom, Flat, LONGEST_WORD};
use super::groups::Groups;
use crate::Symbol;

/// How many words of one length are kept at first, and the factor by which that grows.
const FIRST_QUOTA: u64 = 1 << 10;
const QUOTA_GROWTH: u64 = 1 << 5;

/// The words of a grammar, shorter ones first and then in the order of the symbols, each once.
#[derive(Clone, Debug)]
pub struct Words<T> {
    alphabet: Alphabet<T>,
    cursor: Cursor,
}

impl<T: Symbol> Grammar<T> {
    /// The words in shortlex order. The iterator is lazy, and ends if the language is finite or at length 2²⁴.
    ///
    /// With a lexer, these are the words of the [lowered](Self::lowered) grammar, which may be a subset.
    ///
    /// ```
    /// let grammar = cfglearn::Grammar::from_bnf(r#"s ::= "" | s s | "(" s ")""#)?;
    /// let words: Vec<String> = grammar.words().take(4).map(String::from_iter).collect();
    /// assert_eq!(words, ["", "()", "(())", "()()"]);
    /// # Ok::<(), cfglearn::grammar::BnfError>(())
    /// ```
    ///
    /// # Complexity
    /// Polynomial in the size of the grammar, the number of words taken and their length, however ambiguous they are.
    pub fn words(&self) -> Words<T> {
        self.words_up_to(usize::MAX)
    }

    /// The [words](Self::words) of at most this length.
    pub fn words_up_to(&self, length: usize) -> Words<T> {
        let (flat, alphabet) = Flat::of(&self.without_lexer());
        let system = System::new(flat, LONGEST_WORD.min(length as u64));
        let table = Table::new(&system, FIRST_QUOTA);
        Words { alphabet, cursor: Cursor { system, table, length: 0, set: Set::NOTHING, rank: 0 } }
    }
}

impl<T: Symbol> Iterator for Words<T> {
    type Item = Vec<T>;

    fn next(&mut self) -> Option<Vec<T>> {
        self.cursor.advance().map(|codes| self.alphabet.word(&codes))
    }
}

impl<T: Symbol> FusedIterator for Words<T> {}

#[derive(Clone, Debug)]
struct Cursor {
    system: System,
    table: Table,
    length: u64,
    set: Set,
    rank: u64,
}

impl Cursor {
    fn advance(&mut self) -> Option<Vec<u32>> {
        if self.rank == self.table.quota {
            self.table = Table::new(&self.system, self.rank.saturating_mul(QUOTA_GROWTH));
            let levels = std::iter::from_fn(|| self.table.next_length(&self.system));
            (_, self.set) = { levels }.find(|&(length, _)| length == self.length)?;
        }
        if self.rank == self.table.dag.count(self.set) {
            (self.length, self.set) = self.table.next_length(&self.system)?;
            self.rank = 0;
        }
        self.rank += 1;
        Some(self.table.dag.word(self.set, self.rank - 1))
    }
}

/// The grammar in rules `head -> left right`. Its variables are the nonterminals, the terminals, the empty word and
/// the ends of longer bodies, in that order.
#[derive(Clone, Debug)]
struct System {
    terminals: Vec<Codes>,
    empty: u32,
    uses: Groups<[u32; 3]>,
    /// For each variable, the least number of symbols around it in a word.
    margins: Vec<u64>,
    longest: u64,
}

impl System {
    fn new(flat: Flat, longest: u64) -> Self {
        let nonterminals = flat.nonterminals().end;
        let empty = nonterminals + flat.terminals.len() as u32;
        let variable = |atom: &Atom| match *atom {
            Atom::Nonterminal(id) => id,
            Atom::Terminal(id) => nonterminals + id,
        };
        let mut lengths: Vec<u64> = flat.nonterminals().map(|id| flat.length(&[Atom::Nonterminal(id)])).collect();
        lengths.resize(empty as usize, 1);
        lengths.push(0);
        let (mut rules, mut ends) = (Vec::new(), HashMap::new());
        for head in flat.useful() {
            for &rule in &flat.productive[head] {
                let mut body = flat.body(rule).iter().map(variable);
                let first = body.next().unwrap_or(empty);
                let rest = body.rev().reduce(|right, left| {
                    *ends.entry((left, right)).or_insert_with(|| {
                        let end = lengths.len() as u32;
                        lengths.push(lengths[left as usize].saturating_add(lengths[right as usize]));
                        rules.push([end, left, right]);
                        end
                    })
                });
                rules.push([head, first, rest.unwrap_or(empty)]);
            }
        }
        let by_head = Groups::new(lengths.len(), rules.iter().map(|&[head, left, right]| (head, (left, right))));
        let mut margins = vec![u64::MAX; lengths.len()];
        margins[0] = 0;
        let mut queue = BinaryHeap::from([Reverse((0, 0))]);
        while let Some(Reverse((margin, head))) = queue.pop() {
            if margin > margins[head as usize] {
                continue;
            }
            for (inner, beside) in by_head[head].iter().flat_map(|&(left, right)| [(left, right), (right, left)]) {
                let margin = margin.saturating_add(lengths[beside as usize]);
                if margin < margins[inner as usize] {
                    margins[inner as usize] = margin;
                    queue.push(Reverse((margin, inner)));
                }
            }
        }
        let uses = Groups::new(lengths.len(), rules.iter().flat_map(|&rule| [(rule[1], rule), (rule[2], rule)]));
        Self { terminals: flat.terminals, empty, uses, margins, longest }
    }
}

/// The words of one length of one variable. Tasks are done in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Task {
    /// The length of the shortest word of the grammar that needs them.
    needed_at: u64,
    length: u64,
    variable: u32,
}

#[derive(Clone, Debug)]
struct Table {
    dag: Dag,
    quota: u64,
    /// For each variable, its words by rising length.
    found: Vec<Vec<(u64, Set)>>,
    /// The concatenations that are yet to be added.
    agenda: BTreeMap<Task, Vec<(Set, Set)>>,
}

impl Table {
    fn new(system: &System, quota: u64) -> Self {
        let found = vec![Vec::new(); system.margins.len()];
        let mut table = Self { dag: Dag::new(), quota, found, agenda: BTreeMap::new() };
        system.schedule(&mut table.agenda, system.empty, 0, (Set::EMPTY_WORD, Set::EMPTY_WORD));
        for (variable, codes) in (0..system.empty).rev().zip(system.terminals.iter().rev()) {
            system.schedule(&mut table.agenda, variable, 1, (table.dag.symbols(codes), Set::EMPTY_WORD));
        }
        table
    }

    /// The next length at which the start symbol has words, and the least of them.
    fn next_length(&mut self, system: &System) -> Option<(u64, Set)> {
        let known = self.found[0].len();
        loop {
            let level = self.agenda.first_key_value()?.0.needed_at;
            while let Some(entry) = self.agenda.first_entry().filter(|entry| entry.key().needed_at == level) {
                let (task, products) = entry.remove_entry();
                self.perform(system, task, products);
            }
            if let Some(&words) = self.found[0].get(known) {
                return Some(words);
            }
        }
    }

    fn perform(&mut self, system: &System, Task { length, variable, .. }: Task, mut products: Vec<(Set, Set)>) {
        let found = &mut self.found[variable as usize];
        let old = found.pop_if(|last| last.0 == length).map_or(Set::NOTHING, |last| last.1);
        let mut set = old;
        products.sort_unstable();
        products.dedup();
        for (left, right) in products {
            let product = self.dag.compute(Operation::Concatenation(left, right));
            let union = self.dag.compute(Operation::Union(set, product));
            set = self.dag.compute(Operation::Least(union, self.quota));
        }
        found.push((length, set));
        if set == old {
            return;
        }
        for &[head, left, right] in &system.uses[variable] {
            let other = if left == variable { right } else { left };
            for &(other_length, other_set) in &self.found[other as usize] {
                if left == variable {
                    system.schedule(&mut self.agenda, head, length + other_length, (set, other_set));
                }
                if right == variable {
                    system.schedule(&mut self.agenda, head, length + other_length, (other_set, set));
                }
            }
        }
    }
}

impl System {
    fn schedule(&self, agenda: &mut BTreeMap<Task, Vec<(Set, Set)>>, variable: u32, length: u64, product: (Set, Set)) {
        let needed_at = self.margins[variable as usize].saturating_add(length);
        if needed_at <= self.longest {
            agenda.entry(Task { needed_at, length, variable }).or_default().push(product);
        }
    }
}
