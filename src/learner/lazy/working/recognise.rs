//! A left-corner recogniser that needs almost no set-up, for grammars that live for a few words each.
//!
//! Those grammars are very ambiguous, so an item holds all its origins as bits, 64 positions to a block.

use std::cell::RefCell;

use super::{Model, Nt, Sym, positions};
use crate::learner::lazy::Token;

const BLOCK: usize = u64::BITS as usize;
const NONE: u32 = u32::MAX;

/// A set of positions within one block.
#[derive(Clone, Copy)]
struct Origins {
    block: u32,
    bits: u64,
}

/// A dot in a rule, or a nonterminal that is complete, with where it began.
#[derive(Clone, Copy)]
struct Item {
    state: u32,
    origins: Origins,
    /// The item of this column with the same state and another block.
    sibling: u32,
}

/// What a grammar made of a word, from left to right.
#[derive(Default)]
pub struct Reading {
    pub accepted: bool,
    /// The length of the longest prefix that some sentence starts with.
    pub viable: usize,
    nonterminals: usize,
    /// By block and nonterminal, the positions where it may start.
    predicted: Vec<u64>,
    /// By block and nonterminal, the positions where an item waits for it.
    awaited: Vec<u64>,
    /// The items that wait for a symbol, position by position, each with the dot after that symbol.
    waiting: Vec<(Sym, u32, Origins)>,
    columns: Vec<usize>,
    /// The column in the making, and its last item for each state.
    items: Vec<Item>,
    latest: Vec<u32>,
    agenda: Vec<(Nt, Origins)>,
    unpredicted: Vec<Nt>,
}

impl Reading {
    /// Whether a sentence that starts with the word up to `position` can go on with the nonterminal.
    pub fn expects(&self, position: usize, nt: Nt) -> bool {
        let bits = self.predicted.get(position / BLOCK * self.nonterminals + nt.index());
        bits.is_some_and(|bits| bits >> (position % BLOCK) & 1 == 1)
    }

    fn read(&mut self, model: &Model, word: &[Token]) {
        self.nonterminals = model.nonterminal_count();
        self.latest.resize(self.latest.len().max(self.nonterminals + model.dots.len()), NONE);
        self.predicted.clear();
        self.awaited.clear();
        self.waiting.clear();
        self.columns.clear();
        self.columns.push(0);
        self.unpredicted.push(model.start());
        self.accepted = model.is_nullable(Sym::Nt(model.start()));
        for (position, &token) in word.iter().enumerate() {
            self.close_column(model, position, Some(token));
            let here = Origins { block: (position / BLOCK) as u32, bits: 1 << (position % BLOCK) };
            self.complete(model, Sym::Token(token), here, here.bits);
            while let Some((nt, origins)) = self.agenda.pop() {
                let awaited = self.awaited[origins.block as usize * self.nonterminals + nt.index()];
                self.complete(model, Sym::Nt(nt), origins, awaited);
            }
            self.accepted = self.find(model.start().0, 0).is_some_and(|at| self.items[at].origins.bits & 1 == 1);
            if self.items.is_empty() {
                self.viable = position;
                return;
            }
        }
        self.close_column(model, word.len(), None);
        self.viable = word.len();
    }

    fn close_column(&mut self, model: &Model, position: usize, ahead: Option<Token>) {
        let (base, bit) = (position / BLOCK * self.nonterminals, 1 << (position % BLOCK));
        self.predicted.resize(base + self.nonterminals, 0);
        self.awaited.resize(base + self.nonterminals, 0);
        for item in self.items.drain(..) {
            self.latest[item.state as usize] = NONE;
            let Some(dot) = item.state.checked_sub(self.nonterminals as u32) else { continue };
            match model.dots[dot as usize].next {
                Some(Sym::Nt(nt)) => {
                    self.awaited[base + nt.index()] |= bit;
                    self.unpredicted.push(nt);
                    self.waiting.push((Sym::Nt(nt), dot + 1, item.origins));
                }
                Some(sym) if sym.token() == ahead => self.waiting.push((sym, dot + 1, item.origins)),
                _ => {}
            }
        }
        self.columns.push(self.waiting.len());
        while let Some(nt) = self.unpredicted.pop() {
            if self.predicted[base + nt.index()] & bit == 0 {
                self.predicted[base + nt.index()] |= bit;
                self.unpredicted.extend(model.predictions(nt));
            }
        }
    }

    /// Moves on all that waits for the symbol at its origins, and starts the rules that begin with it.
    fn complete(&mut self, model: &Model, sym: Sym, origins: Origins, awaited: u64) {
        let block = origins.block as usize;
        for origin in positions((origins.bits & awaited).into()).map(|bit| block * BLOCK + bit) {
            for index in self.columns[origin]..self.columns[origin + 1] {
                let (waits_for, dot, origins) = self.waiting[index];
                if waits_for == sym {
                    self.add(model, dot, origins);
                }
            }
        }
        for corner in model.corners(sym) {
            let bits = origins.bits & self.predicted[block * self.nonterminals + corner.head.index()];
            if bits != 0 {
                self.add(model, corner.dot, Origins { bits, ..origins });
            }
        }
    }

    fn add(&mut self, model: &Model, mut dot: u32, mut origins: Origins) {
        loop {
            let at = model.dots[dot as usize];
            let state = if at.next.is_some() { self.nonterminals as u32 + dot } else { at.head.0 };
            origins.bits = self.record(state, origins);
            if origins.bits != 0 && at.next.is_none() {
                self.agenda.push((at.head, origins));
            }
            if origins.bits == 0 || !at.skippable {
                return;
            }
            dot += 1;
        }
    }

    /// Returns the origins that are new.
    fn record(&mut self, state: u32, origins: Origins) -> u64 {
        if let Some(index) = self.find(state, origins.block) {
            let known = &mut self.items[index].origins.bits;
            return origins.bits & !std::mem::replace(known, *known | origins.bits);
        }
        let sibling = std::mem::replace(&mut self.latest[state as usize], self.items.len() as u32);
        self.items.push(Item { state, origins, sibling });
        origins.bits
    }

    fn find(&self, state: u32, block: u32) -> Option<usize> {
        let mut index = self.latest[state as usize] as usize;
        while self.items.get(index)?.origins.block != block {
            index = self.items[index].sibling as usize;
        }
        Some(index)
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
        BUFFERS.with_borrow_mut(|reading| {
            reading.read(self, word);
            (!reading.accepted).then_some(reading.viable)
        })
    }

    pub fn accepts(&self, word: &[Token]) -> bool {
        self.failure(word).is_none()
    }
}
