//! A recursive transition network: small nondeterministic automata, the *modules*, whose edges read a token or call a
//! module.
//!
//! A module stands for the strings that fit some contexts, and a state for the prefixes that fit its witnesses. A
//! string may be in many of them, so a finer distinction adds a path beside the others and copies none.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use fixedbitset::FixedBitSet;

use super::postpone::Postponed;
use crate::Grammar;
use crate::grammar::{Context, Evidence, Item, NonterminalId};
use crate::learner::Token;

pub(crate) type Word = Vec<Token>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct StateId(pub(crate) u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct ModuleId(pub(crate) u32);

impl ModuleId {
    /// The module of whole sentences.
    pub(crate) const TOP: Self = Self(0);
}

/// What an edge reads. A state keeps its edges in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Label {
    /// Nothing. It takes the place of the brackets in a module that has none.
    Empty,
    Call(ModuleId),
    Token(Token),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Edge {
    pub(crate) from: StateId,
    pub(crate) label: Label,
    pub(crate) to: StateId,
}

/// A suffix that ends a module, in a context of the module. Without one it is the first.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Witness {
    pub(crate) suffix: Word,
    pub(crate) context: Option<Context<Token>>,
}

#[derive(Clone, Debug)]
pub(crate) struct State {
    pub(crate) module: ModuleId,
    /// The state that it is a copy of, however remotely, or else itself.
    pub(crate) original: StateId,
    pub(crate) outgoing: Vec<Edge>,
    pub(crate) incoming: Vec<Edge>,
    /// Strings from the module's start that every edge from here must suit. The first stands for the state in queries.
    pub(crate) kernels: Vec<Word>,
    /// What every edge to here must suit.
    pub(crate) witnesses: Vec<Witness>,
    /// A suffix that ends the module: a shortest one, or while there is no path the rest of the example.
    pub(crate) suffix: Word,
    /// Whether there is a path to the module's exit.
    pub(crate) is_live: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Module {
    /// No edge leads to it.
    pub(crate) start: StateId,
    /// No edge leaves it. Its kernels are those of the module.
    pub(crate) exit: StateId,
    pub(crate) states: Vec<StateId>,
    /// The bracket that it begins with. A module without one is a *phrase*, or the top.
    pub(crate) opener: Option<Token>,
    /// What every member fits. The first, which is the strictest, serves in most queries.
    pub(crate) contexts: Vec<Context<Token>>,
    pub(crate) callers: Vec<Edge>,
    /// The tokens that it may begin with.
    pub(crate) first: FixedBitSet,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Network {
    states: Vec<State>,
    modules: Vec<Module>,
    edge_count: usize,
    /// The modules whose edges have changed since [`Network::refresh`].
    stale: FixedBitSet,
}

impl std::ops::Index<StateId> for Network {
    type Output = State;

    #[inline]
    fn index(&self, id: StateId) -> &State {
        &self.states[id.0 as usize]
    }
}

impl std::ops::IndexMut<StateId> for Network {
    fn index_mut(&mut self, id: StateId) -> &mut State {
        &mut self.states[id.0 as usize]
    }
}

impl std::ops::Index<ModuleId> for Network {
    type Output = Module;

    #[inline]
    fn index(&self, id: ModuleId) -> &Module {
        &self.modules[id.0 as usize]
    }
}

impl std::ops::IndexMut<ModuleId> for Network {
    fn index_mut(&mut self, id: ModuleId) -> &mut Module {
        &mut self.modules[id.0 as usize]
    }
}

impl Network {
    pub(crate) fn modules(&self) -> impl DoubleEndedIterator<Item = ModuleId> + ExactSizeIterator + Clone + use<> {
        (0..self.modules.len() as u32).map(ModuleId)
    }

    pub(crate) fn states(&self) -> impl ExactSizeIterator<Item = StateId> + Clone + use<> {
        (0..self.states.len() as u32).map(StateId)
    }

    pub(crate) fn edges(&self) -> impl Iterator<Item = Edge> {
        self.states.iter().flat_map(|state| state.outgoing.iter().copied())
    }

    pub(crate) fn edges_of(&self, module: ModuleId) -> impl Iterator<Item = Edge> {
        self[module].states.iter().flat_map(|&state| self[state].outgoing.iter().copied())
    }

    pub(crate) fn edge_count(&self) -> usize {
        self.edge_count
    }

    pub(crate) fn has(&self, edge: Edge) -> bool {
        self[edge.from].outgoing.binary_search(&edge).is_ok()
    }

    /// The edges from a state that have this label.
    #[inline]
    pub(crate) fn reading(&self, state: StateId, label: Label) -> impl Iterator<Item = Edge> {
        let edges = &self[state].outgoing;
        edges[edges.partition_point(|edge| edge.label < label)..]
            .iter()
            .copied()
            .take_while(move |edge| edge.label == label)
    }

    pub(crate) fn is_phrase(&self, module: ModuleId) -> bool {
        module != ModuleId::TOP && self[module].opener.is_none()
    }

    /// Whether a module is the top, or has a caller.
    pub(super) fn is_used(&self, module: ModuleId) -> bool {
        module == ModuleId::TOP || !self[module].callers.is_empty()
    }

    /// The members that a place must take to call the module. The first stands for it in queries.
    pub(crate) fn kernels(&self, module: ModuleId) -> &[Word] {
        &self[self[module].exit].kernels
    }

    /// The string that stands for a state in queries.
    pub(crate) fn prefix(&self, state: StateId) -> &[Token] {
        &self[state].kernels[0]
    }

    /// The string that stands for a label in queries.
    pub(crate) fn text<'a>(&'a self, label: &'a Label) -> &'a [Token] {
        match label {
            Label::Empty => &[],
            Label::Call(module) => &self.kernels(*module)[0],
            Label::Token(token) => std::slice::from_ref(token),
        }
    }

    /// The prefix that ends with an edge.
    pub(crate) fn through(&self, edge: Edge) -> Word {
        [self.prefix(edge.from), self.text(&edge.label)].concat()
    }

    /// A member of the edge's module that takes it.
    pub(crate) fn member(&self, edge: Edge) -> Word {
        [self.prefix(edge.from), self.text(&edge.label), &self[edge.to].suffix].concat()
    }

    /// A prefix of a module and a witness, as a whole sentence.
    pub(crate) fn sentence(&self, module: ModuleId, prefix: &[Token], witness: &Witness) -> Word {
        let context = witness.context.as_ref().unwrap_or(&self[module].contexts[0]);
        [&context.left, prefix, &witness.suffix, &context.right].concat()
    }

    pub(super) fn add_module(
        &mut self,
        opener: Option<Token>,
        contexts: Vec<Context<Token>>,
        kernels: Vec<Word>,
    ) -> ModuleId {
        let (id, start) = (ModuleId(self.modules.len() as u32), StateId(self.states.len() as u32));
        let exit = StateId(start.0 + 1);
        self.modules.push(Module {
            start,
            exit,
            states: Vec::new(),
            opener,
            contexts,
            callers: Vec::new(),
            first: FixedBitSet::new(),
        });
        self.add_state(id, Vec::new(), kernels[0].clone());
        self.add_state(id, Vec::new(), Vec::new());
        self[exit] = State { kernels, is_live: true, ..self[exit].clone() };
        id
    }

    pub(super) fn add_state(&mut self, module: ModuleId, prefix: Word, suffix: Word) -> StateId {
        let id = StateId(self.states.len() as u32);
        let (outgoing, incoming, witnesses) = Default::default();
        self.states.push(State {
            module,
            original: id,
            outgoing,
            incoming,
            kernels: vec![prefix],
            witnesses,
            suffix,
            is_live: false,
        });
        self[module].states.push(id);
        id
    }

    pub(super) fn link(&mut self, edge: Edge) {
        if let Err(place) = self[edge.from].outgoing.binary_search(&edge) {
            self[edge.from].outgoing.insert(place, edge);
            self[edge.to].incoming.push(edge);
            if let Label::Call(callee) = edge.label {
                self[callee].callers.push(edge);
            }
            self.edge_count += 1;
            self.stale.grow_and_insert(self[edge.from].module.0 as usize);
        }
    }

    pub(super) fn unlink(&mut self, edge: Edge) {
        if let Ok(place) = self[edge.from].outgoing.binary_search(&edge) {
            self[edge.from].outgoing.remove(place);
            self[edge.to].incoming.retain(|&other| other != edge);
            if let Label::Call(callee) = edge.label {
                self[callee].callers.retain(|&other| other != edge);
            }
            self.edge_count -= 1;
            self.stale.grow_and_insert(self[edge.from].module.0 as usize);
        }
    }

    /// Brings up to date what follows from the edges.
    pub(super) fn refresh(&mut self) {
        let stale: Vec<_> = std::mem::take(&mut self.stale).into_ones().map(|index| ModuleId(index as u32)).collect();
        stale.iter().for_each(|&module| self.find_suffixes(module));
        let mut open = stale;
        while let Some(module) = open.pop() {
            let mut first = self[module].first.clone();
            for edge in self.beginnings(module) {
                match edge.label {
                    Label::Token(token) => first.grow_and_insert(token.0 as usize),
                    Label::Call(callee) => first.union_with(&self[callee].first),
                    Label::Empty => {}
                }
            }
            if first.count_ones(..) > self[module].first.count_ones(..) {
                self[module].first = first;
                open.extend(self[module].callers.iter().map(|edge| self[edge.from].module));
            }
        }
    }

    /// The edges that read the beginning of a module.
    pub(crate) fn beginnings(&self, module: ModuleId) -> impl Iterator<Item = Edge> {
        let start = self[module].start;
        let initial = self.reading(start, Label::Empty).map(|edge| edge.to);
        initial
            .chain([start])
            .flat_map(|state| self[state].outgoing.iter().copied())
            .filter(|edge| edge.label != Label::Empty)
    }

    /// Whether a module is another, or can call it before it has read anything.
    pub(crate) fn begins_with(&self, module: ModuleId, other: ModuleId) -> bool {
        let (mut open, mut seen) = (vec![module], FixedBitSet::with_capacity(self.modules.len()));
        while let Some(module) = open.pop() {
            let callees = self
                .beginnings(module)
                .filter_map(|edge| if let Label::Call(callee) = edge.label { Some(callee) } else { None });
            open.extend((!seen.put(module.0 as usize)).then_some(callees).into_iter().flatten());
        }
        seen[other.0 as usize]
    }

    /// Whether a module can be in this state before it has read anything.
    pub(crate) fn is_initial(&self, state: StateId) -> bool {
        self[state].incoming.iter().any(|edge| edge.label == Label::Empty)
    }

    /// Whether an edge would let a phrase be empty, which no call can read.
    pub(super) fn would_empty(&self, Edge { from, label, to }: Edge) -> bool {
        let (module, own) = (self[from].module, &self[self[from].module]);
        let is_final = |state| self.has(Edge { from: state, label, to: own.exit });
        label == Label::Empty
            && self.is_phrase(module)
            && (to == own.exit && self.is_initial(from) || from == own.start && is_final(to))
    }

    fn find_suffixes(&mut self, module: ModuleId) {
        let exit = self[module].exit;
        self[module].states.clone().into_iter().for_each(|state| self[state].is_live = false);
        let mut open = BinaryHeap::from([Reverse((0, exit, None::<Edge>))]);
        while let Some(Reverse((length, state, next))) = open.pop() {
            if !std::mem::replace(&mut self[state].is_live, true) {
                self[state].suffix =
                    next.map(|edge| [self.text(&edge.label), &self[edge.to].suffix].concat()).unwrap_or_default();
                let before = self[state].incoming.iter().filter(|edge| !self[edge.from].is_live);
                open.extend(
                    before.map(|&edge| Reverse((length + self.text(&edge.label).len(), edge.from, Some(edge)))),
                );
            }
        }
    }

    /// The network as a grammar, with a nonterminal for each state, which derives its prefixes.
    pub(super) fn grammar(&self, postponed: &Postponed) -> Grammar<Token> {
        let mut grammar = Grammar::default();
        let id = |state: StateId| NonterminalId(state.0 + 1);
        let item = |state| Item::Nonterminal(id(state));
        for state in self.states() {
            let State { module, incoming, kernels, .. } = &self[state];
            grammar.add_nonterminal(format!("state{}", state.0));
            if state == self[*module].exit {
                grammar.set_evidence(
                    id(state),
                    Evidence { contexts: self[*module].contexts[..1].to_vec(), strings: kernels[..1].to_vec() },
                );
            }
            for edge in incoming.iter().filter(|&&edge| !postponed.hides(edge)) {
                let last = match edge.label {
                    Label::Call(callee) if !postponed.spells(*edge) => vec![item(self[callee].exit)],
                    label => self.text(&label).iter().copied().map(Item::Terminal).collect(),
                };
                grammar.add_rule(
                    id(state),
                    (edge.from != self[*module].start).then(|| item(edge.from)).into_iter().chain(last),
                );
            }
        }
        self.modules.first().into_iter().for_each(|top| grammar.add_rule(grammar.start(), [item(top.exit)]));
        grammar
    }
}
