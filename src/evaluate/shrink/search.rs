//! The changes that shrinking tries.

use std::collections::BTreeSet;
use std::ops::{ControlFlow, Range};

use hashbrown::HashSet;

use super::{Shrinker, Specimen};
use crate::Symbol;
use crate::grammar::{Edit, Node};
use crate::oracle::Fingerprint;
use crate::symbol::{Sort, as_char, from_char, is_in_name, pieces};

/// The characters that names and other free text are rewritten with, the plainest first.
const PLAIN: &str = "abcdefghijklmnopqrstuvwxyz0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ ";
/// What a single character is replaced with.
const REPLACEMENTS: &str = "a01A ";
/// What a name is replaced with. There are several, since the property may need names to differ.
const NAMES: &str = "abc01AB";
/// Runs up to this length are deleted at every place, and longer ones only at multiples of their length.
const SHORT_RUN: usize = 8;
/// How many symbols may be spent on candidates that never reach the property. A long word has very many.
const MOST_WASTED: usize = 1 << 21;

/// In a word of up to so many pieces, each run of them is tried as the whole.
const FEW_PIECES: usize = 24;

/// What the sentence of a candidate may be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Scope {
    Sentences,
    Anything,
}

pub(super) struct Search<'s, 'g, T, F> {
    shrinker: &'s mut Shrinker<'g, T>,
    scope: Scope,
    best: Specimen<T>,
    /// That of `best`.
    word: Vec<T>,
    holds: F,
    tried: HashSet<Fingerprint>,
    wasted: usize,
}

impl<'s, 'g, T: Symbol, F: FnMut(&[T]) -> ControlFlow<(), bool>> Search<'s, 'g, T, F> {
    pub(super) fn run(shrinker: &'s mut Shrinker<'g, T>, best: Specimen<T>, scope: Scope, holds: F) -> Vec<T> {
        let mut search = Self { shrinker, scope, word: best.word(), best, holds, tried: HashSet::new(), wasted: 0 };
        while search.round() == ControlFlow::Continue(true) {}
        search.word
    }

    /// Says whether it helped.
    fn round(&mut self) -> ControlFlow<(), bool> {
        let before = self.word.clone();
        self.replace_subtrees()?;
        self.delete_runs(pieces)?;
        self.keep_a_run()?;
        self.rename()?;
        self.delete_runs(|word| Vec::from_iter((0..word.len()).map(|place| place..place + 1)))?;
        self.replace_characters()?;
        self.simplify_fault()?;
        ControlFlow::Continue(self.word != before)
    }

    fn replace_subtrees(&mut self) -> ControlFlow<()> {
        // The nodes before one that is replaced keep their places, and are not tried again in this round.
        let mut done = 0;
        'parse: while let Ok(tree) = self.shrinker.parser.parse(&self.best.sentence) {
            let nodes = Vec::from_iter(tree.nodes());
            for (index, node) in nodes.iter().enumerate().skip(done).filter(|(_, node)| !node.span().is_empty()) {
                done = index;
                let (grammar, head, span) = (self.shrinker.grammar, node.nonterminal(), node.span());
                let shortest = self.shrinker.shortest.entry(head).or_insert_with(|| grammar.shortest_word(head));
                let shortest = shortest.as_deref().map(|word| vec![Edit::new(span.clone(), word)]);
                let fault = self.best.fault.as_ref().map(|fault| fault.span.start);
                let heirs = heirs(&nodes[index..], fault).into_iter().map(|inner| keeping(inner, span.clone()));
                for edits in shortest.into_iter().chain(heirs) {
                    if self.edit(&edits)? {
                        continue 'parse;
                    }
                }
            }
            break;
        }
        ControlFlow::Continue(())
    }

    /// Gives a name another in all its places at once, as matching tags and declarations need.
    fn rename(&mut self) -> ControlFlow<()> {
        let (original, mut seen) = (self.best.sentence.clone(), BTreeSet::new());
        let names = pieces(&original).into_iter().map(|piece| &original[piece]);
        for name in names.filter(|name| is_in_name(&name[0]) && seen.insert(*name)) {
            let mut places = pieces(&self.best.sentence);
            places.retain(|piece| self.best.sentence[piece.clone()] == *name);
            for plain in NAMES.chars().filter_map(from_char::<T>).map(|plain| [plain]) {
                if self.edit(&Vec::from_iter(places.iter().map(|place| Edit::new(place.clone(), &plain))))? {
                    break;
                }
            }
        }
        ControlFlow::Continue(())
    }

    fn delete_runs(&mut self, cut: fn(&[T]) -> Vec<Range<usize>>) -> ControlFlow<()> {
        let mut units = cut(&self.best.sentence);
        let mut length = units.len();
        while length > 0 {
            let mut start = 0;
            while start + length <= units.len() {
                if self.edit(&[Edit::new(units[start].start..units[start + length - 1].end, &[])])? {
                    units = cut(&self.best.sentence);
                } else {
                    start += if length > SHORT_RUN { length } else { 1 };
                }
            }
            length = if length > SHORT_RUN { (length / 2).max(SHORT_RUN) } else { length - 1 };
        }
        ControlFlow::Continue(())
    }

    /// Deletes at both ends at once, as brackets need.
    fn keep_a_run(&mut self) -> ControlFlow<()> {
        let (pieces, whole) = (pieces(&self.best.sentence), 0..self.best.sentence.len());
        let lengths = 1..if pieces.len() <= FEW_PIECES { pieces.len() } else { 0 };
        for run in lengths.flat_map(|length| pieces.windows(length)) {
            if self.edit(&keeping(run[0].start..run[run.len() - 1].end, whole.clone()))? {
                break;
            }
        }
        ControlFlow::Continue(())
    }

    fn replace_characters(&mut self) -> ControlFlow<()> {
        for place in 0..self.best.sentence.len() {
            for plain in REPLACEMENTS.chars().filter_map(from_char) {
                if self.edit(&[Edit::new(place..place + 1, &[plain])])? {
                    break;
                }
            }
        }
        ControlFlow::Continue(())
    }

    /// Shortens what the fault brings in, and makes its letters and digits plain. Something of it is always left.
    fn simplify_fault(&mut self) -> ControlFlow<()> {
        'changed: while let Some(Edit { span, filler }) = self.best.fault.clone() {
            let count = filler.len();
            let runs = |length| (0..=count - length).map(move |start| start..start + length);
            let deletions = (1..count).rev().flat_map(runs).filter(|run| run.len() <= SHORT_RUN || run.start <= 1);
            let plain = |place: usize| {
                let mut plain = REPLACEMENTS.chars().filter_map(from_char::<T>);
                plain
                    .find(|plain| Sort::of(plain) == Sort::of(&filler[place]))
                    .map(|it| Edit::new(place..place + 1, &[it]))
            };
            for edit in deletions.map(|run| Edit::new(run, &[])).chain((0..count).filter_map(plain)) {
                let fault = Some(Edit::new(span.clone(), &edit.apply(&filler)));
                if self.offer(Some(Specimen { sentence: self.best.sentence.clone(), fault }))? {
                    continue 'changed;
                }
            }
            break;
        }
        ControlFlow::Continue(())
    }

    fn edit(&mut self, edits: &[Edit<T>]) -> ControlFlow<(), bool> {
        self.offer(self.best.edited(edits))
    }

    /// Takes the candidate if it is simpler, in scope and has the property. Being simpler makes the search end.
    fn offer(&mut self, candidate: Option<Specimen<T>>) -> ControlFlow<(), bool> {
        let fit =
            candidate.map(|candidate| (candidate.word(), candidate)).filter(|(word, Specimen { sentence, .. })| {
                let by_plainness = || word.iter().map(rank).cmp(self.word.iter().map(rank));
                word.len().cmp(&self.word.len()).then_with(by_plainness).is_lt()
                    && self.tried.insert(Fingerprint::of(&(word, sentence)))
                    && (self.scope == Scope::Anything || self.shrinker.parser.accepts(sentence))
            });
        let Some((word, candidate)) = fit else {
            self.wasted += self.best.sentence.len();
            return if self.wasted > MOST_WASTED { ControlFlow::Break(()) } else { ControlFlow::Continue(false) };
        };
        let holds = (self.holds)(&word)?;
        if holds {
            (self.word, self.best) = (word, candidate);
        }
        ControlFlow::Continue(holds)
    }
}

/// The changes that leave only the inner span of the outer one.
fn keeping<T: Clone>(inner: Range<usize>, outer: Range<usize>) -> Vec<Edit<T>> {
    vec![Edit::new(outer.start..inner.start, &[]), Edit::new(inner.end..outer.end, &[])]
}

/// Spans below the first node that might take its place, the shortest first.
///
/// If the node holds the fault, they are those that hold it too. Otherwise they have the node's nonterminal: the
/// shortest, the median, the upper quartile and so on. So a long list is cut as in a binary search.
fn heirs<T>(nodes: &[Node<'_, T>], fault: Option<usize>) -> Vec<Range<usize>> {
    let has_fault = |node: &Node<T>| fault.is_some_and(|place| (node.span().start..=node.span().end).contains(&place));
    let (top, is_faulty) = (&nodes[0], has_fault(&nodes[0]));
    let below = nodes[1..].iter().take_while(|node| node.depth() > top.depth());
    let like = below.filter(|node| if is_faulty { has_fault(node) } else { node.nonterminal() == top.nonterminal() });
    let mut spans = Vec::from_iter(like.map(Node::span));
    spans.sort_by_key(Range::len);
    let fewer = |&count: &usize| if is_faulty { count.checked_sub(1) } else { Some(count / 2) };
    let from_end = std::iter::successors(Some(spans.len()), fewer).take_while(|&count| count > 0);
    from_end.map(|count| spans[spans.len() - count].clone()).collect()
}

/// Orders symbols, the plainest first and control characters last.
fn rank<T: Symbol>(symbol: &T) -> (usize, &T) {
    let place = |found: char| PLAIN.find(found).unwrap_or(PLAIN.len() + usize::from(found.is_control()));
    (as_char(symbol).map_or(0, place), symbol)
}
