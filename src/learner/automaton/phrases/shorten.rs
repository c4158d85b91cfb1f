//! Shortening the contexts of a phrase, which come from examples and stand in most queries about it.

use std::ops::Range;

use hashbrown::HashSet;

use super::concept::Concept;
use crate::grammar::Context;
use crate::learner::Token;
use crate::learner::asker::{all, filter};
use crate::learner::automaton::engine::{Engine, Oracle};
use crate::learner::automaton::fits::hold;
use crate::learner::automaton::network::Word;

/// How many cuts of each kind are tried in vain.
const PATIENCE: usize = 20;

/// The tokens on both sides of both ends of a cut.
type Seam = [Option<Token>; 4];

struct Cut {
    context: Context<Token>,
    seam: Seam,
    /// Whether it leaves the bracket group around the hole as it is.
    is_distant: bool,
}

impl Engine {
    /// The contexts without the parts that their verdicts do not need.
    ///
    /// What a context refuses only because of something far from its hole is a member all the same.
    pub(super) async fn short_contexts(&self, concept: &Concept, oracle: &Oracle<'_>) -> Vec<Context<Token>> {
        let shorten = async |members: &[&Word]| {
            all(concept.contexts.iter().zip(&concept.misfits).map(|(context, misfits)| {
                let misfits = Vec::from_iter(misfits.iter().filter(|misfit| !members.contains(misfit)));
                self.cut_down(context.clone(), &concept.kernels, misfits, oracle)
            }))
            .await
        };
        let first = shorten(&[]).await;
        let is_freed = async |misfit: &&Word| {
            let differ = async |(long, short): &(&Context<Token>, &Context<Token>)| {
                oracle.accepts(short.wrap(misfit)).await && oracle.rejects(long.wrap(misfit)).await
            };
            !filter(concept.contexts.iter().zip(&first), differ).await.is_empty()
        };
        let freed = filter(concept.misfits.iter().flatten(), is_freed).await;
        let (mut contexts, mut seen) = (shorten(&freed).await, HashSet::new());
        contexts.retain(|context| seen.insert(context.clone()));
        let takes_freed =
            async |context: &&Context<Token>| hold(freed.iter().map(|member| context.wrap(member)), oracle).await;
        let lenient = Vec::from_iter(filter(&contexts, takes_freed).await.into_iter().cloned());
        if lenient.len() > 1 { lenient } else { contexts }
    }

    async fn cut_down(
        &self,
        mut context: Context<Token>,
        kernels: &[Word],
        misfits: Vec<&Word>,
        oracle: &Oracle<'_>,
    ) -> Context<Token> {
        let mut failed = HashSet::new();
        while failed.len() < 2 * PATIENCE
            && let Some(cut) = self.cut_once(&context, &kernels[0], &failed)
        {
            let is_taken = async |misfit: &&&Word| oracle.accepts(cut.context.wrap(misfit)).await;
            if hold(kernels.iter().map(|kernel| cut.context.wrap(kernel)), oracle).await
                && (cut.is_distant || filter(&misfits, is_taken).await.is_empty())
            {
                context = cut.context;
            } else {
                failed.insert(cut.seam);
            }
        }
        context
    }

    /// Only a run of items around the hole, or else all but a run that leaves neighbours as the examples have them.
    fn cut_once(&self, context: &Context<Token>, filler: &[Token], failed: &HashSet<Seam>) -> Option<Cut> {
        let text = self.hints.nesting.nest(context.wrap(filler));
        let (word, hole) = (&text.tokens, context.left.len()..context.left.len() + filler.len());
        let runs = (0..word.len()).flat_map(|start| {
            std::iter::successors(text.item_end(start), |&end| text.item_end(end)).map(move |end| start..end)
        });
        let seam = |run: &Range<usize>| {
            [run.start.wrapping_sub(1), run.start, run.end - 1, run.end].map(|at| word.get(at).copied())
        };
        let runs = runs.filter(|run| !failed.contains(&seam(run)));
        let group =
            (0..hole.start).rev().find_map(|start| Some(start..text.item_end(start).filter(|&end| end > hole.end)?));
        let follow =
            |before: usize, after: usize| self.neighbours.contains(&[before, after].map(|at| word.get(at).copied()));

        let is_around = |run: &Range<usize>| {
            let keeps_neighbours = run.start < hole.start
                && (run.end > hole.end || run.end == hole.end && text.item_end(run.end).is_none());
            keeps_neighbours && run.len() < word.len() && follow(run.end - 1, word.len())
        };
        let rank = |run: &Range<usize>| run.len() * if follow(word.len(), run.start) { 1 } else { 2 };
        if let Some(run) = runs.clone().filter(is_around).min_by_key(rank).filter(|_| failed.len() < PATIENCE) {
            let (left, right) = (word[run.start..hole.start].to_vec(), word[hole.end..run.end].to_vec());
            let is_distant = group.is_some_and(|group| run.start < group.start);
            return Some(Cut { context: Context { left, right }, seam: seam(&run), is_distant });
        }
        // The neighbours of the hole make the context what it is.
        let is_apart = |run: &Range<usize>| run.end < hole.start || run.start > hole.end;
        // A run that ends as the part before it does is likely to be a whole element of a list.
        let is_element = |run: &Range<usize>| {
            text.item_end(run.end).is_none()
                || run.start == 0
                || word[run.start] == word[run.end]
                || word[run.start - 1] == word[run.end - 1]
        };
        let run = runs
            .filter(|run| is_apart(run) && follow(run.start.wrapping_sub(1), run.end))
            .max_by_key(|run| run.len() * if is_element(run) { 4 } else { 1 })?;
        let Context { mut left, mut right } = context.clone();
        match run.start < hole.start {
            true => left.drain(run.clone()),
            false => right.drain(run.start - hole.end..run.end - hole.end),
        };
        Some(Cut { context: Context { left, right }, seam: seam(&run), is_distant: false })
    }
}
