//! Tracing a rejected sentence to two edges that do not go together.
//!
//! The first reads something that its target forgets. The second, later or further out, needs what was forgotten.

use std::collections::BTreeSet;

use hashbrown::HashMap;

use super::chart::Step;
use super::engine::{Engine, Oracle};
use super::network::{Edge, Label, ModuleId, Network, Word};
use crate::grammar::Context;
use crate::learner::Token;
use crate::learner::asker::{bisect, gallop};

/// Why a sentence is rejected.
pub(super) struct Fault {
    /// Its prefix does not fit the suffix in the context, and that of its target does.
    pub(super) first: Edge,
    pub(super) suffix: Word,
    pub(super) context: Context<Token>,
    /// The edges after it that the fault needs.
    pub(super) between: Vec<Edge>,
    /// The last of them, with the prefix that it does not suit.
    pub(super) last: Option<(Edge, Word)>,
    /// The calls that it leaves, the outermost first.
    pub(super) calls: Vec<Call>,
    /// A short sentence that has the fault.
    pub(super) sentence: Word,
}

impl Fault {
    /// The edges that it needs, each once.
    pub(super) fn edges(&self) -> impl Iterator<Item = Edge> + use<> {
        let calls = self.calls.iter().map(|call| call.edge);
        BTreeSet::from_iter([self.first].into_iter().chain(self.between.iter().copied()).chain(calls)).into_iter()
    }
}

/// A member of a module, in a place that calls the module and does not take it.
#[derive(Clone)]
pub(super) struct Call {
    pub(super) edge: Edge,
    pub(super) callee: ModuleId,
    pub(super) member: Word,
    /// What follows it in the caller.
    pub(super) suffix: Word,
}

struct Trace<'t> {
    network: &'t Network,
    word: &'t [Token],
    steps: Vec<Step>,
}

impl Trace<'_> {
    /// A step, and those that called its module, from the inside out.
    fn stack(&self, step: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(step), |&step| self.steps[step].caller)
    }

    /// What stands before a step, within so many of the calls around it, with each state spelled by its prefix.
    fn left(&self, step: usize, depth: usize) -> Word {
        let stack: Vec<_> = self.stack(step).take(depth.saturating_add(1)).collect();
        stack.into_iter().rev().flat_map(|step| self.network.prefix(self.steps[step].edge.from)).copied().collect()
    }

    /// The sentence with the network's own strings in the place of all up to a step.
    fn plain_up_to(&self, step: usize) -> Word {
        let Step { edge, span, .. } = &self.steps[step];
        [&self.left(step, usize::MAX), self.network.text(&edge.label), &self.word[span.end..]].concat()
    }

    /// How many calls around each of two steps are not around the other.
    fn depths(&self, first: usize, last: usize) -> [usize; 2] {
        let [ours, theirs] =
            [first, last].map(|step| Vec::from_iter(self.stack(step).map(|step| self.steps[step].caller)));
        let shared = ours.iter().rev().zip(theirs.iter().rev()).take_while(|(a, b)| a == b).count();
        [ours.len() - shared, theirs.len() - shared]
    }

    /// The steps after `first` and up to `last` that are in the calls around either.
    fn path(&self, first: usize, last: usize) -> Vec<usize> {
        let calls: Vec<_> = self.stack(first).chain(self.stack(last)).map(|step| self.steps[step].caller).collect();
        (first + 1..=last).filter(|&step| calls.contains(&self.steps[step].caller)).collect()
    }

    /// The same, without loops.
    fn shortcut(&self, first: usize, last: usize) -> Vec<usize> {
        let (mut kept, mut seen) =
            (Vec::new(), HashMap::<_, _>::from([((self.steps[first].caller, self.steps[first].edge.to), 0)]));
        for step in self.path(first, last) {
            kept.push(step);
            let length = *seen.entry((self.steps[step].caller, self.steps[step].edge.to)).or_insert(kept.len());
            if step != last && kept[length..].iter().all(|&step| !self.stack(first).any(|call| call == step)) {
                kept.truncate(length);
                seen.retain(|_, at| *at <= length);
            }
        }
        kept
    }

    /// The sentence that keeps only what is between two steps: the tokens of the word, or else the labels of a path.
    /// It comes in parts: the left context, the prefix up to the first step, one part for each call from there outwards,
    /// and the right context.
    fn excerpt(&self, first: usize, last: usize, path: Option<&[usize]>) -> Vec<Word> {
        let (network, [up, down]) = (self.network, self.depths(first, last));
        let calls: Vec<_> = self.stack(first).take(up + 1).collect();
        let around = &network[network[self.steps[calls[up]].edge.from].module].contexts[0];
        let outer = calls.get(1).map(|&caller| self.left(caller, up - 1)).unwrap_or_default();
        let mut parts = vec![[&around.left[..], &outer].concat(), network.through(self.steps[first].edge)];
        for (index, &call) in calls.iter().enumerate() {
            let next = calls.get(index + 1).copied().unwrap_or(last + 1);
            parts.push(match path {
                Some(path) => path
                    .iter()
                    .filter(|&&step| call < step && step < next)
                    .flat_map(|&step| network.text(&self.steps[step].edge.label))
                    .copied()
                    .collect(),
                None => self.word[self.steps[call].span.end..self.steps[next.min(last)].span.end].to_vec(),
            });
        }
        parts[up + 2]
            .extend(self.stack(last).take(down + 1).flat_map(|step| &network[self.steps[step].edge.to].suffix));
        parts.push(around.right.clone());
        parts
    }

    /// The calls that an excerpt from a step leaves, the outermost first.
    fn calls(&self, first: usize, excerpt: &[Word]) -> Vec<Call> {
        let (mut calls, mut member) = (Vec::new(), excerpt[1..3].concat());
        for (step, suffix) in self.stack(first).skip(1).zip(&excerpt[3..excerpt.len() - 1]) {
            let edge @ Edge { label: Label::Call(callee), .. } = self.steps[step].edge else { break };
            let outer = [self.network.prefix(edge.from), &member, suffix].concat();
            calls.insert(
                0,
                Call { edge, callee, member: std::mem::replace(&mut member, outer), suffix: suffix.clone() },
            );
        }
        calls
    }
}

impl Engine {
    pub(super) async fn blame(&self, word: &[Token], oracle: &Oracle<'_>) -> Option<Fault> {
        let network = &self.network;
        let trace = Trace { network, word, steps: self.derivation(word)? };
        let count = trace.steps.len();
        let first = bisect(count, async |step| oracle.accepts(trace.plain_up_to(step)).await).await - 1;
        let (edge, sentence) = (trace.steps[first].edge, trace.plain_up_to(first));
        let (module, text, own) = (network[edge.from].module, network.through(edge), network.prefix(edge.to));
        let parts = async |suffix: &[Token], context: &Context<Token>| {
            oracle.expect([async { oracle.ask(context.wrap(&[own, suffix].concat())).await }]);
            oracle.rejects(context.wrap(&[&text, suffix].concat())).await
                && oracle.accepts(context.wrap(&[own, suffix].concat())).await
        };
        let shows = async |offset| oracle.rejects(trace.excerpt(first, first + offset, None).concat()).await;
        oracle.expect((0..count - 1 - first).take(4).map(&shows));
        for context in network[module].contexts.iter().cloned() {
            let suffix = network[edge.to].suffix.clone();
            if parts(&suffix, &context).await {
                let sentence = context.wrap(&[&text[..], &suffix].concat());
                return Some(Fault {
                    first: edge,
                    suffix,
                    context,
                    between: Vec::new(),
                    last: None,
                    calls: Vec::new(),
                    sentence,
                });
            }
        }
        let last = first + gallop(count - 1 - first, shows).await;
        // If the last step is in a later call, that call may be at fault as a whole.
        let call = trace.stack(last).nth(trace.depths(first, last)[1]).unwrap_or(last);
        let last = if call != last
            && oracle.rejects(trace.excerpt(first, call, Some(&trace.path(first, call))).concat()).await
        {
            call
        } else {
            last
        };
        let (shortcut, path) = (trace.shortcut(first, last), trace.path(first, last));
        for way in [Some(&shortcut[..]), Some(&path[..]), None] {
            let pieces = trace.excerpt(first, last, way);
            let (suffix, context) =
                (pieces[2].clone(), Context { left: pieces[0].clone(), right: pieces[3..].concat() });
            if last > first && parts(&suffix, &context).await {
                let between = way
                    .map_or_else(|| Vec::from_iter(first + 1..=last), <[_]>::to_vec)
                    .into_iter()
                    .map(|step| trace.steps[step].edge)
                    .collect();
                let (closing, [up, down]) = (trace.steps[last].edge, trace.depths(first, last));
                let inside = pieces[..pieces.len() - 1].concat();
                let inside = &inside[network[network[closing.from].module].contexts[0].left.len().min(inside.len())..];
                let inside = &inside[..inside.len().saturating_sub(network[closing.to].suffix.len())];
                let outermost = trace.stack(first).nth(up).unwrap_or(first);
                let prefix =
                    inside.strip_suffix(network.text(&closing.label)).filter(|_| down == 0 && outermost != last);
                let calls = trace.calls(first, &pieces);
                return Some(Fault {
                    first: edge,
                    suffix,
                    context,
                    between,
                    calls,
                    last: prefix.map(|prefix| (closing, prefix.to_vec())),
                    sentence: pieces.concat(),
                });
            }
        }
        let pieces = trace.excerpt(first, count - 1, None);
        let (suffix, context) = (pieces[2].clone(), Context { left: pieces[0].clone(), right: pieces[3..].concat() });
        let calls = trace.calls(first, &pieces);
        parts(&suffix, &context).await.then(|| Fault {
            first: edge,
            suffix,
            context,
            between: Vec::new(),
            last: None,
            calls,
            sentence,
        })
    }
}
