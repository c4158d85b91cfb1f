//! Sentences that differ a little from the grammar's, each with the clues to whether it is in the language.

use std::ops::Range;

use crate::grammar::Context;
use crate::learner::lazy::engine::HANDY;
use crate::learner::lazy::knowledge::{Clue, Clues, Guess, Odds};
use crate::learner::lazy::working::{Chart, Fill, Model, Nt, Rule, Sym, literal};
use crate::learner::lazy::{Engine, Token};

/// The longest piece of a rule that is dropped or repeated.
const LONGEST_PIECE: usize = 4;
/// A nonterminal that stands for this many single tokens may stand for others.
const SMALLEST_CLASS: usize = 4;

pub struct Variation {
    pub word: Vec<Token>,
    pub clues: Clues,
    /// Whether a name in the place of a new token would show that the parser took that token for one.
    pub may_be_accident: bool,
}

struct Variations<'a> {
    engine: &'a Engine,
    model: &'a Model,
    odds: &'a Odds,
    least_chance: f32,
    all: Vec<Variation>,
}

/// Those with at least this chance.
pub fn variations(engine: &Engine, odds: &Odds, least_chance: f32) -> Vec<Variation> {
    let model = &*engine.model;
    let mut variations = Variations { engine, model, odds, least_chance, all: Vec::new() };
    let tokens = distinct(model.all().flat_map(|(_, rule)| &rule.body).filter_map(|sym| sym.token()));
    let separators = distinct(model.all().filter_map(|(_, rule)| separator(model, rule)));
    let phrases = distinct(
        model
            .all()
            .map(|(_, rule)| model.word_of(&rule.body, &mut Fill::Solid))
            .filter(|word| (1..=8).contains(&word.len())),
    );
    for (_, rule) in model.all() {
        variations.vary_pieces(rule, &separators);
        variations.transplant(rule, &phrases);
        variations.swap_siblings(rule);
    }
    for nt in model.rules.nonterminals().filter(|&nt| model.is_useful(nt)) {
        variations.fill_like_gaps(nt);
        variations.borrow_words(nt);
        variations.add_members(nt, &tokens);
    }
    variations.all
}

fn distinct<V: Ord>(values: impl Iterator<Item = V>) -> Vec<V> {
    values.collect::<std::collections::BTreeSet<_>>().into_iter().collect()
}

impl Variations<'_> {
    fn offer(&mut self, guess: Guess, host: Nt, context: &Context<Token>, filler: &[Token]) {
        let brackets = &self.engine.brackets;
        let is_block = guess == Guess::Repeat
            && context.left.last().is_some_and(|&token| brackets.opens(token))
            && context.right.first().is_some_and(|&token| brackets.closes(token));
        let guess = if is_block { Guess::Continue } else { guess };
        let mut clues = Clues::default();
        clues.add(Clue::Guessed(guess));
        clues.add(Clue::GuessedIn(guess, self.model.rules.labels[host.index()]));
        // That a token has never stood in a class's place is the reason to try it, and a few examples show no more.
        if !matches!(guess, Guess::Member | Guess::Anything) && !self.engine.habits.is_thin() {
            let mut seam = self.engine.neighbours.seam(&context.left, filler, &context.right);
            // Two statements may fail side by side everywhere but in a block.
            if is_block {
                seam.unseen.clear();
            }
            clues.add_seam(&seam, |length| Clue::GuessedUnseen(guess, length));
        }
        if self.odds.chance(&clues) >= self.least_chance
            && context.left.len() + filler.len() + context.right.len() <= HANDY
        {
            self.all.push(Variation { word: context.wrap(filler), clues, may_be_accident: guess != Guess::Anything });
        }
    }

    fn pieces(&self, rule: &Rule, lengths: Range<usize>) -> Vec<Range<usize>> {
        let groups = self.engine.brackets.groups(rule.body.iter().map(|sym| sym.token()));
        let spans = (0..=rule.body.len()).flat_map(|start| lengths.clone().map(move |length| start..start + length));
        spans.filter(|span| groups.get(span.end) == Some(&groups[span.start])).collect()
    }

    /// A short word of the symbols that is less likely than the shortest to be derived in some other way too.
    fn unusual(&self, form: &[Sym]) -> Vec<Token> {
        let rng = &mut fastrand::Rng::with_seed(self.all.len() as u64);
        let words = (0..4).map(|_| self.model.word_of(form, &mut Fill::Random(rng, 4)));
        words.filter(|word| word.len() <= 8).max_by_key(Vec::len).unwrap_or_default()
    }

    fn vary_pieces(&mut self, rule: &Rule, separators: &[Token]) {
        for span in self.pieces(rule, 1..LONGEST_PIECE + 1) {
            let context = self.model.context_in(rule, span.clone(), &mut Fill::Least);
            let piece = self.model.word_of(&rule.body[span.clone()], &mut Fill::Solid);
            self.offer(Guess::Drop, rule.head, &context, &[]);
            let crowded = self.model.context_in(rule, span.clone(), &mut Fill::Solid);
            if crowded != context {
                self.offer(Guess::Drop, rule.head, &crowded, &[]);
                self.offer(Guess::Repeat, rule.head, &crowded, &self.unusual(&rule.body[span.clone()]).repeat(2));
            }
            let is_doubled = rule.body[span.end..].starts_with(&rule.body[span.clone()]);
            self.offer(if is_doubled { Guess::Continue } else { Guess::Repeat }, rule.head, &context, &piece.repeat(2));
            let neighbours = &self.engine.neighbours;
            for token in separators
                .iter()
                .filter(|token| neighbours.met(piece.last(), Some(token)) && neighbours.met(Some(token), piece.first()))
            {
                self.offer(Guess::Separate(*token), rule.head, &context, &[&piece[..], &[*token], &piece].concat());
            }
        }
    }

    fn transplant(&mut self, rule: &Rule, phrases: &[Vec<Token>]) {
        for span in self.pieces(rule, 0..2) {
            let guess = if span.is_empty() { Guess::Insert } else { Guess::Replace };
            let context = self.model.context_in(rule, span, &mut Fill::Least);
            let neighbours = &self.engine.neighbours;
            let fits = |phrase: &&Vec<Token>| {
                neighbours.met(context.left.last(), phrase.first())
                    && neighbours.met(phrase.last(), context.right.first())
            };
            phrases
                .iter()
                .filter(|phrase| self.engine.habits.is_thin() || fits(phrase))
                .for_each(|phrase| self.offer(guess, rule.head, &context, phrase));
        }
    }

    fn swap_siblings(&mut self, rule: &Rule) {
        let engine = self.engine;
        for (at, token) in rule.body.iter().enumerate().filter_map(|(at, sym)| Some((at, sym.token()?))) {
            let context = self.model.context_in(rule, at..at + 1, &mut Fill::Least);
            engine
                .habits
                .siblings(token)
                .for_each(|sibling| self.offer(Guess::Sibling, rule.head, &context, &[sibling]));
        }
    }

    fn fill_like_gaps(&mut self, optional: Nt) {
        let model = self.model;
        if !model.is_nullable(Sym::Nt(optional)) {
            return;
        }
        let filler = model.word_of(&[Sym::Nt(optional)], &mut Fill::Solid);
        let sides = |rule: &Rule, span: Range<usize>| {
            [rule.body[..span.start].last().copied(), rule.body.get(span.end).copied()]
        };
        let known = distinct(model.uses(optional).iter().map(|slot| sides(model.rule(slot.rule), slot.span())));
        for (_, rule) in model.all() {
            for gap in (0..=rule.body.len()).map(|gap| gap..gap) {
                let here = sides(rule, gap.clone());
                if known.iter().any(|known| known.iter().zip(&here).any(|(a, b)| a.is_some() && a == b)) {
                    self.offer(Guess::LikeGap, rule.head, &model.context_in(rule, gap, &mut Fill::Least), &filler);
                }
            }
        }
    }

    fn borrow_words(&mut self, nt: Nt) {
        let model = self.model;
        let lenders_of = |word: &Vec<Token>| {
            let form = literal(word);
            let chart = Chart::new(model, &form);
            model
                .rules
                .nonterminals()
                .filter(|&other| other != nt && chart.derives(other, 0, form.len()))
                .collect::<Vec<_>>()
        };
        let words = model.specimens(nt).iter().filter(|word| (1..=HANDY).contains(&word.len())).take(3);
        let context = model.context(nt);
        for lender in distinct(words.flat_map(lenders_of)) {
            let guess = if model.below(lender).contains(&nt) { Guess::FromAbove } else { Guess::FromBeside };
            for &id in model.rules_of(lender) {
                self.offer(guess, nt, &context, &model.word_of(&model.rule(id).body, &mut Fill::Solid));
            }
        }
    }

    fn add_members(&mut self, nt: Nt, tokens: &[Token]) {
        let model = self.model;
        let members: Vec<_> = model.specimens(nt).iter().filter(|word| word.len() == 1).flatten().collect();
        let own = model.rules_of(nt).iter().filter(|&&id| matches!(model.rule(id).body[..], [Sym::Token(_)]));
        if own.count() < SMALLEST_CLASS {
            return;
        }
        let habits = &self.engine.habits;
        let operands = members.iter().filter(|token| habits.closes(Some(token))).count();
        let is_mixed = operands >= SMALLEST_CLASS && members.len() - operands >= 2 * SMALLEST_CLASS;
        let context = model.context(nt);
        for &token in
            tokens.iter().filter(|token| is_mixed || 2 * operands < members.len() || habits.closes(Some(token)))
        {
            self.offer(if is_mixed { Guess::Anything } else { Guess::Member }, nt, &context, &[token]);
        }
    }
}

/// The token that parts the elements of a list: the `s` of `A -> A s x`, `A -> x s A` or `A -> A A | s x`.
fn separator(model: &Model, rule: &Rule) -> Option<Token> {
    let own = Sym::Nt(rule.head);
    let repeats = || model.rules_of(rule.head).iter().any(|&id| model.rule(id).body[..] == [own, own]);
    match rule.body[..] {
        [first, Sym::Token(token), _] if first == own => Some(token),
        [_, Sym::Token(token), last] | [Sym::Token(token), _, last] if last == own => Some(token),
        [Sym::Token(token), _] if repeats() => Some(token),
        _ => None,
    }
}
