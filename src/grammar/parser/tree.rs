//! Parse trees, kept flat so that no depth overflows the stack.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use super::automaton::Automaton;
use super::chart::{Chart, Item, NONE, Step};
use crate::Symbol;
use crate::grammar::NonterminalId;
use crate::grammar::flat::Atom;
use crate::symbol::show;

/// Deeper nodes are printed with their depth as a number, or the output would grow with the square of the input.
const DEEPEST_INDENT: usize = 40;

/// One derivation of a word. Its nodes are nonterminals: the terminals are what a node's children leave uncovered.
///
/// It prints as an outline, one node a line, without the nodes that cover nothing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tree<T> {
    pub(super) entries: Vec<Entry>,
    pub(super) names: Arc<[String]>,
    pub(super) word: Vec<T>,
}

/// A node, in an array where each is followed by its descendants.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Entry {
    nonterminal: u32,
    body: u32,
    span: Range<u32>,
    depth: u32,
    /// The index after its last descendant.
    after: u32,
}

/// A nonterminal of a [`Tree`], with the part of the word that it derives.
#[derive(Clone)]
pub struct Node<'a, T> {
    tree: &'a Tree<T>,
    index: usize,
}

impl<T: Clone> Copy for Node<'_, T> {}

impl<T> Tree<T> {
    /// The node of the start symbol.
    pub fn root(&self) -> Node<'_, T> {
        Node { tree: self, index: 0 }
    }

    /// All nodes, each before its children.
    pub fn nodes(&self) -> impl ExactSizeIterator<Item = Node<'_, T>> {
        (0..self.entries.len()).map(|index| Node { tree: self, index })
    }
}

impl<'a, T> Node<'a, T> {
    fn entry(&self) -> &'a Entry {
        &self.tree.entries[self.index]
    }

    /// The nonterminal.
    pub fn nonterminal(&self) -> NonterminalId {
        NonterminalId(self.entry().nonterminal)
    }

    /// The nonterminal's name.
    pub fn name(&self) -> &'a str {
        &self.tree.names[self.nonterminal().index()]
    }

    /// The rule that was used, as an index into [`Grammar::bodies`](crate::Grammar::bodies).
    pub fn body_index(&self) -> usize {
        self.entry().body as usize
    }

    /// The positions of the symbols that the node derives.
    pub fn span(&self) -> Range<usize> {
        self.entry().span.start as usize..self.entry().span.end as usize
    }

    /// The symbols that the node derives.
    pub fn symbols(&self) -> &'a [T] {
        &self.tree.word[self.span()]
    }

    /// The number of nodes above this one.
    pub fn depth(&self) -> usize {
        self.entry().depth as usize
    }

    /// One node for each nonterminal of the rule's body. A node that derives the empty word has none.
    pub fn children(&self) -> impl Iterator<Item = Node<'a, T>> + use<'a, T> {
        let (tree, after) = (self.tree, self.entry().after as usize);
        let child = move |index: usize| (index < after).then_some(Node { tree, index });
        std::iter::successors(child(self.index + 1), move |node| child(node.entry().after as usize))
    }
}

impl<T> fmt::Debug for Node<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Node").field("name", &self.name()).field("span", &self.span()).finish_non_exhaustive()
    }
}

impl<T: Symbol> fmt::Display for Tree<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        enum Line<'a, T> {
            Node(Node<'a, T>),
            Symbols(Range<usize>),
        }
        let mut open = vec![(0, Line::Node(self.root()))];
        while let Some((depth, line)) = open.pop() {
            if depth > 0 {
                write!(f, "\n{:1$}", "", 2 * depth.min(DEEPEST_INDENT))?;
            }
            if depth > DEEPEST_INDENT {
                write!(f, "({depth}) ")?;
            }
            let node = match line {
                Line::Node(node) => node,
                Line::Symbols(span) => {
                    f.write_str(&show(&self.word[span]))?;
                    continue;
                }
            };
            write!(f, "{}", node.name().escape_debug())?;
            let children: Vec<_> = node.children().filter(|child| !child.span().is_empty()).collect();
            if children.is_empty() {
                write!(f, " {}", show(node.symbols()))?;
                continue;
            }
            let between = |span: Range<usize>| (!span.is_empty()).then_some((depth + 1, Line::Symbols(span)));
            let mut end = node.span().end;
            for child in children.into_iter().rev() {
                open.extend(between(child.span().end..end));
                open.push((depth + 1, Line::Node(child)));
                end = child.span().start;
            }
            open.extend(between(node.span().start..end));
        }
        Ok(())
    }
}

/// Reads the tree of an accepted word off the chart.
pub(super) fn entries(automaton: &Automaton, chart: &mut Chart, length: u32) -> Vec<Entry> {
    let mut entries: Vec<Entry> = Vec::new();
    let recorded = chart.steps.len() as u32;
    // Each node to come: its root, the step that completed it unless it is empty, its span and its depth.
    let mut open = vec![(0, with_tail_calls(chart, chart.accepted.unwrap_or(NONE)), 0..length, 0)];
    let mut ancestors = Vec::new();
    while let Some((root, mut step, span, depth)) = open.pop() {
        for finished in ancestors.drain(depth as usize..) {
            entries[finished as usize].after = entries.len() as u32;
        }
        ancestors.push(entries.len() as u32);
        let body = match chart.steps.get(step as usize) {
            Some(last) => automaton.states[last.item.state as usize].body,
            None => automaton.empty_bodies[root as usize],
        };
        let mut end = span.end;
        let nonterminal = automaton.nonterminals[root as usize];
        entries.push(Entry { nonterminal, body: body.unwrap_or_default(), span, depth, after: NONE });
        while let Some(&Step { item: Item { state, step: previous, .. }, child }) = chart.steps.get(step as usize) {
            if let Some(Atom::Nonterminal(root)) = automaton.states[state as usize].last {
                let child = if step < recorded { with_tail_calls(chart, child) } else { child };
                let start =
                    chart.steps.get(child as usize).map_or(end, |last| chart.calls[last.item.call as usize].position);
                open.push((root, child, start..end, depth + 1));
                end = start;
            } else {
                end -= 1;
            }
            step = previous;
        }
    }
    for finished in ancestors {
        entries[finished as usize].after = entries.len() as u32;
    }
    entries
}

/// Adds the steps that were cut short above a completing step, and returns the uppermost.
fn with_tail_calls(chart: &mut Chart, mut step: u32) -> u32 {
    while let Some(&Step { item: Item { call, .. }, .. }) = chart.steps.get(step as usize) {
        let below = chart.calls[call as usize];
        if below.top == call {
            break;
        }
        chart.steps.push(Step { item: chart.waiters[below.waiter as usize].item, child: step });
        step = chart.steps.len() as u32 - 1;
    }
    step
}
