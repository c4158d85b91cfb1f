//! Parse trees, kept flat so that no depth overflows the stack.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use super::automaton::Automaton;
use super::derivation::Visitor;
use crate::Symbol;
use crate::grammar::{Grammar, NonterminalId, spelling};
use crate::lexer::{Lexer, Token};
use crate::symbol::show;

/// Deeper nodes are printed with their depth as a number, or the output would grow with the square of the input.
const DEEPEST_INDENT: usize = 40;

/// One derivation of a word. Its nodes are the nonterminals that are no [helpers](Grammar::is_helper). The terminals
/// or tokens are what a node's children leave uncovered.
///
/// It prints as an outline, one node a line, without the nodes that cover nothing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tree<T> {
    entries: Vec<Entry>,
    labels: Arc<Labels>,
    word: Vec<T>,
    /// With a lexer, each token as the rules took it, with its span.
    tokens: Vec<(Token, Range<u32>)>,
}

/// What trees need to know of their grammar.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Labels {
    /// By nonterminal. A helper has none.
    names: Vec<Option<String>>,
    pub(super) is_list: Vec<bool>,
    lexer: Option<Lexer>,
}

impl Labels {
    pub(super) fn of<T: Symbol>(grammar: &Grammar<T>) -> Self {
        let name = |id| (!grammar.is_helper(id)).then(|| grammar.name(id).to_owned());
        let is_list = grammar.nonterminals().map(|id| grammar.form(id).is_list()).collect();
        Self { names: grammar.nonterminals().map(name).collect(), is_list, lexer: grammar.lexer.clone() }
    }
}

/// A node, in an array where each is followed by its descendants.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Entry {
    nonterminal: u32,
    body: u32,
    span: Range<u32>,
    /// With a lexer, the indices of its tokens.
    tokens: Range<u32>,
    depth: u32,
    /// The index after its last descendant.
    after: u32,
    is_ambiguous: bool,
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

    /// Whether the word has another tree too. [`Node::is_ambiguous`] says where.
    pub fn is_ambiguous(&self) -> bool {
        self.entries.iter().any(|entry| entry.is_ambiguous)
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
        self.tree.labels.names[self.nonterminal().index()].as_deref().unwrap_or_default()
    }

    /// The rule that was used, as an index into [`Grammar::bodies`](crate::Grammar::bodies).
    pub fn body_index(&self) -> usize {
        self.entry().body as usize
    }

    /// The positions of the symbols that the node derives. With a lexer, there is no trivia at its edges.
    pub fn span(&self) -> Range<usize> {
        wide(&self.entry().span)
    }

    /// The symbols that the node derives.
    pub fn symbols(&self) -> &'a [T] {
        &self.tree.word[self.span()]
    }

    /// The number of nodes above this one.
    pub fn depth(&self) -> usize {
        self.entry().depth as usize
    }

    /// Whether another alternative fits the node's span too, or its items could share that span in another way.
    pub fn is_ambiguous(&self) -> bool {
        self.entry().is_ambiguous
    }

    /// With a lexer, the tokens that the node derives, markers included, each with its span.
    pub fn tokens(&self) -> impl ExactSizeIterator<Item = (Token, Range<usize>)> + use<'a, T> {
        let tokens = &self.tree.tokens[wide(&self.entry().tokens)];
        tokens.iter().map(|(token, span)| (*token, wide(span)))
    }

    /// One node for each nonterminal of the rule's body, with a helper's children in its place. A node that derives
    /// the empty word has none.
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

/// What stands in a node.
enum Part<'a, T> {
    Node(Node<'a, T>),
    Symbols(Range<usize>),
    Token(Token, Range<usize>),
}

impl<'a, T> Node<'a, T> {
    /// The children that cover something, and the symbols or tokens between them. Markers are left out.
    fn parts(&self) -> Vec<Part<'a, T>> {
        let is_lexed = self.tree.labels.lexer.is_some();
        let extent = |node: &Self| wide(if is_lexed { &node.entry().tokens } else { &node.entry().span });
        let between = |parts: &mut Vec<_>, range: Range<usize>| {
            if is_lexed {
                let tokens = self.tree.tokens[range].iter().filter(|(token, _)| !token.is_marker());
                parts.extend(tokens.map(|(token, span)| Part::Token(*token, wide(span))));
            } else if !range.is_empty() {
                parts.push(Part::Symbols(range));
            }
        };
        let (mut parts, mut start) = (Vec::new(), extent(self).start);
        for child in self.children().filter(|child| !child.span().is_empty()) {
            between(&mut parts, start..extent(&child).start);
            start = extent(&child).end;
            parts.push(Part::Node(child));
        }
        between(&mut parts, start..extent(self).end);
        parts
    }
}

impl<T: Symbol> fmt::Display for Tree<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const SPACES: &str = match str::from_utf8(&[b' '; 2 * DEEPEST_INDENT]) {
            Ok(spaces) => spaces,
            Err(_) => "",
        };
        let lexeme = |token, span: Range<usize>| {
            self.labels.lexer.as_ref().map(|lexer| spelling::lexeme(lexer, token, &self.word[span])).unwrap_or_default()
        };
        let mut open = vec![(0, Part::Node(self.root()))];
        while let Some((depth, part)) = open.pop() {
            if depth > 0 {
                write!(f, "\n{}", &SPACES[..2 * depth.min(DEEPEST_INDENT)])?;
            }
            if depth > DEEPEST_INDENT {
                write!(f, "({depth}) ")?;
            }
            match part {
                Part::Symbols(span) => f.write_str(&show(&self.word[span]))?,
                Part::Token(token, span) => f.write_str(&lexeme(token, span))?,
                Part::Node(node) => {
                    write!(f, "{}", node.name().escape_debug())?;
                    let parts = node.parts();
                    match &parts[..] {
                        [] | [Part::Symbols(_)] => write!(f, " {}", show(node.symbols()))?,
                        [Part::Token(token, span)] => write!(f, " {}", lexeme(*token, span.clone()))?,
                        _ => open.extend(parts.into_iter().rev().map(|part| (depth + 1, part))),
                    }
                }
            }
        }
        Ok(())
    }
}

fn wide(range: &Range<u32>) -> Range<usize> {
    range.start as usize..range.end as usize
}

/// Makes a tree of a derivation.
pub(super) struct Builder<'b, F> {
    labels: &'b Arc<Labels>,
    automaton: &'b Automaton,
    entries: Vec<Entry>,
    /// The entries whose descendants are still to come, the root first.
    ancestors: Vec<u32>,
    tokens: Vec<(Token, Range<u32>)>,
    /// For each index of a token, where the text before it ends and where the text from it on begins, without trivia.
    edges: Vec<(u32, u32)>,
    count: F,
}

impl<'b, F> Builder<'b, F> {
    pub(super) fn new(
        labels: &'b Arc<Labels>,
        automaton: &'b Automaton,
        tokens: Vec<(Token, Range<u32>)>,
        count: F,
    ) -> Self {
        let mut edges = vec![(0, u32::MAX); tokens.len() + 1];
        for (index, (token, span)) in tokens.iter().enumerate() {
            edges[index + 1].0 = if token.is_marker() { edges[index].0 } else { span.end };
        }
        for (index, (token, span)) in tokens.iter().enumerate().rev() {
            edges[index].1 = if token.is_marker() { edges[index + 1].1 } else { span.start };
        }
        Self { labels, automaton, entries: Vec::new(), ancestors: Vec::new(), tokens, edges, count }
    }

    pub(super) fn finish<T: Clone>(mut self, word: &[T]) -> Tree<T> {
        self.close(0);
        Tree { entries: self.entries, labels: Arc::clone(self.labels), word: word.to_vec(), tokens: self.tokens }
    }

    #[inline]
    fn close(&mut self, depth: usize) {
        while let Some(finished) = self.ancestors.get(depth).and(self.ancestors.last()) {
            self.entries[*finished as usize].after = self.entries.len() as u32;
            self.ancestors.pop();
        }
    }
}

impl<F: FnMut(u32, Option<u32>)> Visitor for Builder<'_, F> {
    #[inline]
    fn phrase(&mut self, parent: u32, nonterminal: u32, body: u32, span: Range<u32>) -> u32 {
        (self.count)(nonterminal, (!span.is_empty()).then_some(body));
        if self.labels.names[nonterminal as usize].is_none() {
            return parent;
        }
        let outer = self.entries.get(parent as usize);
        let (span, tokens) = if self.labels.lexer.is_some() {
            let ((before, start), (end, _)) = (self.edges[span.start as usize], self.edges[span.end as usize]);
            let place = outer.map_or(before, |outer| before.clamp(outer.span.start, outer.span.end));
            (if start < end { start..end } else { place..place }, span)
        } else {
            (span, 0..0)
        };
        let depth = outer.map_or(0, |outer| outer.depth + 1);
        self.close(depth as usize);
        self.ancestors.push(self.entries.len() as u32);
        self.entries.push(Entry { nonterminal, body, span, tokens, depth, after: 0, is_ambiguous: false });
        self.entries.len() as u32 - 1
    }

    #[inline]
    fn terminal(&mut self, position: u32, terminal: u32) {
        if let Some((token, _)) = self.tokens.get_mut(position as usize) {
            *token = Token(self.automaton.terminals[terminal as usize][0].0);
        }
    }

    fn ambiguous(&mut self, phrase: u32) {
        self.entries[phrase as usize].is_ambiguous = true;
    }
}
