//! A left-corner recogniser that needs no set-up, for grammars that live for a few words each.

use std::cell::RefCell;

use hashbrown::HashSet;

use super::{Model, Nt, RuleId, Sym};
use crate::learner::lazy::Token;

/// A rule that has been read up to `next`, starting at `origin`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Item {
    rule: RuleId,
    next: u32,
    origin: u32,
}

/// What a grammar made of a word, from left to right.
#[derive(Default)]
pub struct Reading {
    pub accepted: bool,
    /// The length of the longest prefix that some sentence starts with.
    pub viable: usize,
    /// For each position, a row of bits: the nonterminals that may start there.
    predicted: Vec<u64>,
    row: usize,
    /// The items that wait for a symbol, position by position.
    waiting: Vec<(Sym, Item)>,
    columns: Vec<usize>,
    seen: HashSet<Item>,
    completed: HashSet<(Nt, u32)>,
    agenda: Vec<(Sym, u32)>,
    unpredicted: Vec<Nt>,
}

impl Reading {
    /// Whether a sentence that starts with the word up to `position` can go on with the nonterminal.
    pub fn expects(&self, position: usize, nt: Nt) -> bool {
        self.predicted.get(position * self.row + nt.index() / 64).is_some_and(|bits| bits >> (nt.0 % 64) & 1 == 1)
    }

    fn read(&mut self, model: &Model, word: &[Token]) {
        self.row = model.nonterminal_count().div_ceil(64);
        self.predicted.clear();
        self.waiting.clear();
        self.columns.clear();
        self.columns.extend([0, 0]);
        self.unpredicted.push(model.start());
        self.predict(model);
        self.accepted = model.is_nullable(Sym::Nt(model.start()));
        self.viable = 0;
        for (position, &token) in word.iter().enumerate() {
            self.seen.clear();
            self.completed.clear();
            self.agenda.push((Sym::Token(token), position as u32));
            while let Some((sym, origin)) = self.agenda.pop() {
                self.complete(model, sym, origin, word.get(position + 1).copied());
            }
            self.accepted = self.completed.contains(&(model.start(), 0));
            if self.seen.is_empty() {
                return;
            }
            self.viable = position + 1;
            self.columns.push(self.waiting.len());
            self.predict(model);
        }
    }

    fn predict(&mut self, model: &Model) {
        let base = self.predicted.len();
        self.predicted.resize(base + self.row, 0);
        while let Some(nt) = self.unpredicted.pop() {
            let (bits, bit) = (&mut self.predicted[base + nt.index() / 64], 1 << (nt.0 % 64));
            if *bits & bit == 0 {
                *bits |= bit;
                self.unpredicted.extend(model.predictions(nt));
            }
        }
    }

    fn complete(&mut self, model: &Model, sym: Sym, origin: u32, ahead: Option<Token>) {
        for index in self.columns[origin as usize]..self.columns[origin as usize + 1] {
            let (awaited, item) = self.waiting[index];
            if awaited == sym {
                self.add(model, Item { next: item.next + 1, ..item }, ahead);
            }
        }
        for slot in model.corners(sym) {
            if self.expects(origin as usize, model.rule(slot.rule).head) {
                self.add(model, Item { rule: slot.rule, next: slot.position + 1, origin }, ahead);
            }
        }
    }

    fn add(&mut self, model: &Model, mut item: Item, ahead: Option<Token>) {
        let rule = model.rule(item.rule);
        while self.seen.insert(item) {
            let Some(&sym) = rule.body.get(item.next as usize) else {
                if self.completed.insert((rule.head, item.origin)) {
                    self.agenda.push((Sym::Nt(rule.head), item.origin));
                }
                return;
            };
            if sym.token().is_none_or(|token| Some(token) == ahead) {
                self.waiting.push((sym, item));
                self.unpredicted.extend(sym.nt());
            }
            if !model.is_nullable(sym) {
                return;
            }
            item.next += 1;
        }
    }
}

impl Model {
    pub fn read(&self, word: &[Token]) -> Reading {
        let mut reading = Reading::default();
        reading.read(self, word);
        reading
    }

    /// Where the word leaves the grammar, or `None` if it is a sentence.
    pub fn failure(&self, word: &[Token]) -> Option<usize> {
        thread_local!(static BUFFERS: RefCell<Reading> = RefCell::default());
        // A long word would leave behind large tables, which are slow to clear.
        let failure = |reading: &Reading| (!reading.accepted).then_some(reading.viable);
        if word.len() > 64 {
            return failure(&self.read(word));
        }
        BUFFERS.with_borrow_mut(|reading| {
            reading.read(self, word);
            failure(reading)
        })
    }

    pub fn accepts(&self, word: &[Token]) -> bool {
        self.failure(word).is_none()
    }
}
