//! Earley's algorithm, with the items that wait for a nonterminal linked to the call of that nonterminal.
//!
//! Empty words are stepped over as by Aycock and Horspool, and chains of tail calls are cut short as by Leo.

use hashbrown::HashSet;

use super::automaton::Automaton;
use super::lookahead::{Action, Lookahead, Next, Table};

/// No index.
pub(super) const NONE: u32 = u32::MAX;

/// A state of the automaton, reached within a call.
#[derive(Clone, Copy, Debug)]
pub(super) struct Item {
    pub(super) state: u32,
    pub(super) call: u32,
    /// How it was reached, as an index into [`Chart::steps`], if a tree is wanted.
    pub(super) step: u32,
}

/// The first way in which an item was reached.
#[derive(Clone, Copy, Debug)]
pub(super) struct Step {
    /// The item, with the step before its last atom.
    pub(super) item: Item,
    /// The step that completed the last atom, or a tail call of it. None for a terminal or an empty word.
    pub(super) child: u32,
}

/// A nonterminal, predicted at a position.
#[derive(Clone, Copy, Debug)]
pub(super) struct Call {
    pub(super) position: u32,
    /// The head of the list of its waiters.
    pub(super) waiter: u32,
    /// The call whose waiters go on when this one is complete, once known.
    pub(super) top: u32,
    /// The last position at which its waiters went on.
    completed_at: u32,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Waiter {
    /// The state after the nonterminal, with the step before it.
    pub(super) item: Item,
    next: u32,
}

/// A value that holds for one round, which saves clearing a table for each symbol.
#[derive(Clone, Copy, Debug, Default)]
struct Mark {
    round: u64,
    call: u32,
}

#[derive(Clone, Debug)]
pub(super) struct Chart {
    pub(super) calls: Vec<Call>,
    pub(super) waiters: Vec<Waiter>,
    pub(super) steps: Vec<Step>,
    /// The items that were reached by reading the last symbol.
    pub(super) scanned: Vec<Item>,
    entered: Vec<Item>,
    open: Vec<Item>,
    /// For each state, the first call in which this round reached it. Further calls are in `seen`.
    marks: Vec<Mark>,
    seen: HashSet<(u32, u32)>,
    round: u64,
    position: u32,
    records: bool,
    /// The step that completed the first call in this round.
    pub(super) accepted: Option<u32>,
}

impl Chart {
    pub(super) fn new(automaton: &Automaton) -> Self {
        Self {
            calls: Vec::new(),
            waiters: Vec::new(),
            steps: Vec::new(),
            scanned: Vec::new(),
            entered: Vec::new(),
            open: Vec::new(),
            marks: vec![Mark::default(); automaton.states.len()],
            seen: HashSet::new(),
            round: 0,
            position: 0,
            records: false,
            accepted: None,
        }
    }

    /// Parses a word, and fails with the length of its longest prefix that some word of the root has.
    pub(super) fn run(
        &mut self,
        automaton: &Automaton,
        lookahead: &mut Lookahead,
        root: u32,
        word: &[u32],
        records: bool,
    ) -> Result<(), usize> {
        self.calls.clear();
        self.waiters.clear();
        self.steps.clear();
        (self.position, self.records) = (0, records);
        self.calls.push(Call { position: 0, waiter: NONE, top: 0, completed_at: NONE });
        self.entered.clear();
        self.entered.push(Item { state: root, call: 0, step: NONE });
        for &code in word {
            self.close(automaton, lookahead.table(automaton, Next::Code(code)));
            if self.scanned.is_empty() {
                return Err(self.position as usize);
            }
            std::mem::swap(&mut self.entered, &mut self.scanned);
            self.position += 1;
        }
        self.close(automaton, lookahead.table(automaton, Next::End));
        if word.is_empty() && automaton.empty_bodies[root as usize].is_some() {
            self.accepted = Some(NONE);
        }
        self.accepted.map(drop).ok_or(word.len())
    }

    /// Repeats the round in which a parse failed, with nothing ruled out.
    pub(super) fn retry(&mut self, automaton: &Automaton, lookahead: &mut Lookahead) {
        self.calls.iter_mut().for_each(|call| call.completed_at = NONE);
        self.close(automaton, lookahead.table(automaton, Next::Anything));
    }

    /// Follows the entered items up to the next symbol.
    fn close(&mut self, automaton: &Automaton, table: &mut Table) {
        self.round += 1;
        self.accepted = None;
        self.scanned.clear();
        if !self.seen.is_empty() {
            // Clearing costs the capacity, which one crowded round must not make every later round pay.
            let needed = self.seen.len();
            self.seen.clear();
            self.seen.shrink_to(4 * needed + 64);
        }
        self.open.extend_from_slice(&self.entered);
        while let Some(item) = self.open.pop() {
            for index in table.actions(automaton, item.state) {
                match table.action(index) {
                    Action::Scan(state) => {
                        let item = self.advance(Item { state, ..item }, NONE);
                        self.scanned.push(item);
                    }
                    Action::Call { root, then } => self.wait(root, Item { state: then, ..item }),
                    Action::Skip(state) => self.reach(Item { state, ..item }, NONE),
                    Action::Complete => self.complete(automaton, table, item),
                }
            }
        }
    }

    #[inline]
    fn advance(&mut self, item: Item, child: u32) -> Item {
        if !self.records {
            return item;
        }
        self.steps.push(Step { item, child });
        Item { step: self.steps.len() as u32 - 1, ..item }
    }

    #[inline]
    fn reach(&mut self, item: Item, child: u32) {
        let mark = &mut self.marks[item.state as usize];
        if mark.round != self.round {
            *mark = Mark { round: self.round, call: item.call };
        } else if mark.call == item.call || !self.seen.insert((item.state, item.call)) {
            return;
        }
        let item = self.advance(item, child);
        self.open.push(item);
    }

    #[inline]
    fn wait(&mut self, root: u32, item: Item) {
        let mark = &mut self.marks[root as usize];
        if mark.round != self.round {
            *mark = Mark { round: self.round, call: self.calls.len() as u32 };
            self.calls.push(Call { position: self.position, waiter: NONE, top: NONE, completed_at: NONE });
            self.open.push(Item { state: root, call: mark.call, step: NONE });
        }
        let next = std::mem::replace(&mut self.calls[mark.call as usize].waiter, self.waiters.len() as u32);
        self.waiters.push(Waiter { item, next });
    }

    #[inline]
    fn complete(&mut self, automaton: &Automaton, table: &Table, item: Item) {
        if self.calls[item.call as usize].position == self.position {
            return;
        }
        let top = self.top(automaton, item.call);
        let call = &mut self.calls[top as usize];
        if std::mem::replace(&mut call.completed_at, self.position) == self.position {
            return;
        }
        if top == 0 {
            self.accepted = Some(item.step);
        }
        let mut next = call.waiter;
        while let Some(&waiter) = self.waiters.get(next as usize) {
            if table.is_viable(automaton, waiter.item.state) {
                self.reach(waiter.item, item.step);
            }
            next = waiter.next;
        }
    }

    /// Climbs from a call for as long as its only waiter has nothing left to do but to complete.
    #[inline]
    fn top(&mut self, automaton: &Automaton, bottom: u32) -> u32 {
        let mut known = bottom as usize;
        while self.calls[known].top == NONE {
            let Waiter { item, next } = self.waiters[self.calls[known].waiter as usize];
            if next == NONE && automaton.edges[item.state].is_empty() {
                known = item.call as usize;
            } else {
                self.calls[known].top = known as u32;
            }
        }
        let (top, mut call) = (self.calls[known].top, bottom as usize);
        while call != known {
            self.calls[call].top = top;
            call = self.waiters[self.calls[call].waiter as usize].item.call as usize;
        }
        top
    }
}
