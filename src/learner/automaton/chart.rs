//! Earley's parser, on a network.

use std::ops::Range;

use super::network::{Edge, Label, ModuleId, Network, StateId};
use crate::learner::Token;

const NONE: u32 = u32::MAX;

/// A parse is abandoned at a place with so many items, or when it has so many for each token, so that a very ambiguous
/// network cannot hold off the limits.
const WIDEST: usize = 1024;
const WIDEST_ON_AVERAGE: usize = 128;

/// A state that some prefix of the word has led to, in a call of its module that began at `origin`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Item {
    pub(super) state: StateId,
    /// [`Chart::ROOT`] for the call that the parse began with.
    pub(super) origin: u32,
    /// The item and the label that it came from, and after a call the callee's last item.
    before: u32,
    label: Label,
    callee: u32,
}

/// One use of an edge.
#[derive(Clone, Debug)]
pub(super) struct Step {
    pub(super) edge: Edge,
    /// The tokens that it reads.
    pub(super) span: Range<usize>,
    /// The index of the step that called its module.
    pub(super) caller: Option<usize>,
}

/// The items at each place of a word, up to where none can go on.
#[derive(Clone, Debug, Default)]
pub(super) struct Chart {
    items: Vec<Item>,
    /// The calls that have begun: the caller's item, and its edge.
    calls: Vec<(u32, Edge)>,
    /// For each place, where its items and its calls begin.
    places: Vec<[u32; 2]>,
    /// By state: one more than the index of its latest item.
    latest: Vec<u32>,
    /// Whether it is too wide to go on, and so may have missed a derivation.
    pub(super) is_abandoned: bool,
}

impl Chart {
    pub(super) const ROOT: u32 = u32::MAX;

    /// Reads the word from a state. `kinds` gives, for a token, the others that it can be read as.
    pub(super) fn of(network: &Network, from: StateId, word: &[Token], kinds: &[Vec<Token>]) -> Self {
        Self::with_calls(network, from, word, kinds, |_, _| true)
    }

    /// The same, with only those calls that may read the tokens at some places.
    pub(super) fn with_calls(
        network: &Network,
        from: StateId,
        word: &[Token],
        kinds: &[Vec<Token>],
        may_read: impl Fn(Edge, Range<usize>) -> bool,
    ) -> Self {
        let mut chart = Self { latest: vec![0; network.states().len()], places: vec![[0, 0]], ..Self::default() };
        chart.add(Item { state: from, origin: Self::ROOT, before: NONE, label: Label::Empty, callee: NONE });
        for &token in word {
            let readings = || [token].into_iter().chain(kinds.get(token.0 as usize).into_iter().flatten().copied());
            chart.close(network, &may_read, |module| {
                readings().any(|token| network[module].first.contains(token.0 as usize))
            });
            let current = chart.places[chart.frontier()][0]..chart.items.len() as u32;
            chart.is_abandoned =
                current.len() == WIDEST || chart.items.len() > WIDEST_ON_AVERAGE * (chart.frontier() + WIDEST);
            if chart.is_abandoned {
                return chart;
            }
            chart.places.push([current.end, chart.calls.len() as u32]);
            for token in readings() {
                for before in current.clone() {
                    let Item { state, origin, .. } = chart.items[before as usize];
                    network.reading(state, Label::Token(token)).for_each(|edge| {
                        chart.add(Item { state: edge.to, origin, before, label: edge.label, callee: NONE })
                    });
                }
            }
            if chart.items.len() == current.end as usize {
                chart.places.pop();
                // Now all calls are of interest, since one of them may have to learn the token.
                chart.calls.truncate(chart.places[chart.frontier()][1] as usize);
                chart.close(network, &may_read, |module| network.is_phrase(module));
                return chart;
            }
        }
        chart.close(network, &may_read, |_| false);
        chart
    }

    #[inline]
    fn add(&mut self, item: Item) {
        let (first, latest) = (self.places[self.frontier()][0] as usize, &mut self.latest[item.state.0 as usize]);
        let alike = self.items.get(first..*latest as usize).unwrap_or_default();
        if self.items.len() < first + WIDEST
            && !alike.iter().any(|other| other.state == item.state && other.origin == item.origin)
        {
            self.items.push(item);
            *latest = self.items.len() as u32;
        }
    }

    /// Adds what follows from the items of the last place without reading. No module that is called is empty.
    #[inline]
    fn close(
        &mut self,
        network: &Network,
        may_read: impl Fn(Edge, Range<usize>) -> bool,
        may_begin: impl Fn(ModuleId) -> bool,
    ) {
        let place = self.frontier() as u32;
        let mut index = self.places[place as usize][0];
        while let Some(&Item { state, origin, .. }) = self.items.get(index as usize) {
            let own = &network[state];
            for &edge in &own.outgoing {
                match edge.label {
                    Label::Empty => {
                        self.add(Item { state: edge.to, origin, before: index, label: edge.label, callee: NONE })
                    }
                    Label::Call(callee) if may_begin(callee) => {
                        self.calls.push((index, edge));
                        self.add(Item {
                            state: network[callee].start,
                            origin: place,
                            before: NONE,
                            label: Label::Empty,
                            callee: NONE,
                        });
                    }
                    Label::Call(_) => {}
                    Label::Token(_) => break,
                }
            }
            if origin < place && state == network[own.module].exit {
                for call in self.places[origin as usize][1]..self.places[origin as usize + 1][1] {
                    let (before, edge) = self.calls[call as usize];
                    if edge.label == Label::Call(own.module) && may_read(edge, origin as usize..place as usize) {
                        self.add(Item {
                            state: edge.to,
                            origin: self.items[before as usize].origin,
                            before,
                            label: edge.label,
                            callee: index,
                        });
                    }
                }
            }
            index += 1;
        }
    }

    /// How many tokens have been read.
    #[inline]
    pub(super) fn frontier(&self) -> usize {
        self.places.len() - 1
    }

    pub(super) fn items(&self, place: usize) -> &[Item] {
        &self.items[self.places[place][0] as usize
            ..self.places.get(place + 1).map_or(self.items.len(), |next| next[0] as usize)]
    }

    /// The states of the first call at a place.
    pub(super) fn states(&self, place: usize) -> impl Iterator<Item = StateId> {
        self.items(place).iter().filter(|item| item.origin == Self::ROOT).map(|item| item.state)
    }

    /// The items that called a module at a place, with their edges.
    pub(super) fn callers(&self, module: ModuleId, place: usize) -> impl Iterator<Item = (Item, Edge)> {
        let calls = &self.calls[self.places[place][1] as usize
            ..self.places.get(place + 1).map_or(self.calls.len(), |next| next[1] as usize)];
        calls
            .iter()
            .filter(move |(_, edge)| edge.label == Label::Call(module))
            .map(|&(caller, edge)| (self.items[caller as usize], edge))
    }

    /// Whether the first call is in this state after so many tokens.
    pub(super) fn reaches(&self, state: StateId, place: usize) -> bool {
        place <= self.frontier() && self.states(place).any(|other| other == state)
    }

    /// The steps of one way to that state after all that has been read. A call comes after the steps of its callee.
    pub(super) fn steps(&self, state: StateId) -> Vec<Step> {
        let first = self.places[self.frontier()][0] as usize;
        let last = self.items(self.frontier()).iter().position(|item| item.state == state && item.origin == Self::ROOT);
        let (mut steps, mut open) =
            (Vec::new(), Vec::from_iter(last.map(|last| ((first + last) as u32, self.frontier(), None))));
        while let Some((index, end, caller)) = open.pop() {
            let item = self.items[index as usize];
            let Some(before) = self.items.get(item.before as usize) else { continue };
            let start = match item.label {
                Label::Empty => end,
                Label::Token(_) => end - 1,
                Label::Call(_) => self.items[item.callee as usize].origin as usize,
            };
            open.push((item.before, start, caller));
            open.extend((item.callee != NONE).then_some((item.callee, end, Some(steps.len()))));
            steps.push(Step {
                edge: Edge { from: before.state, label: item.label, to: item.state },
                span: start..end,
                caller,
            });
        }
        let last = steps.len().saturating_sub(1);
        steps.into_iter().rev().map(|step| Step { caller: step.caller.map(|caller| last - caller), ..step }).collect()
    }
}
