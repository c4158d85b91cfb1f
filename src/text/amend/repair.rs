//! Finding the part of a rule that should take a stretch of tokens, and how far the stretch may vary.

use std::cmp::Reverse;
use std::ops::Range;

use fastrand::Rng;
use hashbrown::HashMap;

use super::Amender;
use super::network::{Parse, Set, Slot, Term};
use crate::grammar::{Context, NonterminalId};
use crate::lexer::Token;
use crate::text::chars::BRACKETS;
use crate::text::examiner::Examiner;
use crate::{Answer, Result};

/// A stretch begins at most so many tokens before the fault, and is at most so long.
const LOOK_BACK: usize = 32;
const LONGEST: usize = 400;

/// After the stretch the rules should read on for many tokens, or to the end. A few will do, since another fault may be
/// near, but the stretch then counts as so much longer.
const FAR: usize = 24;
const NEAR: usize = 2;
const PENALTY: usize = 3;

/// For one fault, the most of Earley's items, and the most stretches that the oracle is asked about.
const MOST_ITEMS: usize = 10_000_000;
const MOST_CANDIDATES: usize = 1_000;

/// A change is tried in so many sentences.
const TRIALS: usize = 16;

/// So many of those may fail where they have random phrases, since the rules for these have faults of their own.
const TOLERANCE: usize = 1;

/// The most rules that are tried for the phrase at one place of a stretch.
const MOST_PHRASES: usize = 6;

/// The work on one fault.
struct Repair<'r, 't, 'e, 'o> {
    amender: &'r mut Amender<'t>,
    examiner: &'r mut Examiner<'e, 'o>,
    /// For a slot and the number of a trial: a context that takes what the slot has now, if one was found.
    contexts: HashMap<(Slot, usize), Option<Context<Token>>>,
}

impl Amender<'_> {
    /// Changes one rule, so that more of the lexemes is read than the sets have. Says whether it did.
    pub(super) fn repair(&mut self, kinds: &[Vec<Token>], sets: &[Set], examiner: &mut Examiner) -> Result<bool> {
        let (network, depths) = (self.network.clone(), self.depths(kinds));
        let fault = sets.len() - 1;
        let mut jumps = Vec::new();
        for start in (fault.saturating_sub(LOOK_BACK)..=fault).rev() {
            examiner.teacher.checkpoint()?;
            let mut own = Vec::from_iter(network.jumps(&sets[..=start]));
            // A wide choice is the likeliest to lack a member. The innermost part gives the change the most places.
            own.reverse();
            own.sort_by_cached_key(|&(slot, _)| {
                let slot = &network.slots[slot];
                let width = if let Term::Choice(parts) = slot.term(&self.terms) { parts.len() } else { 0 };
                // A gap at the edge of an option would tie the change to that option.
                let is_at_edge = [0, slot.sequence(&self.terms).len()].iter().any(|&edge| slot.range == (edge..edge));
                (Reverse(width), is_at_edge && !slot.path.is_empty())
            });
            jumps.push(own);
        }
        let mut repair = Repair { amender: self, examiner, contexts: HashMap::new() };
        let (mut items, mut candidates) = (0, 0);
        let lengths = (0..=LONGEST).flat_map(|own| [Some((own, FAR)), own.checked_sub(PENALTY).map(|own| (own, NEAR))]);
        for (length, reach) in lengths.flatten() {
            for (back, jumps) in jumps.iter_mut().enumerate().take(length + 1) {
                let stretch = fault - back..fault - back + length;
                if stretch.end > kinds.len() || !is_balanced(&depths[stretch.start..=stretch.end]) {
                    continue;
                }
                for (slot, parse) in jumps {
                    if items > MOST_ITEMS || candidates > MOST_CANDIDATES {
                        return Ok(false);
                    }
                    if reads_on(parse, &kinds[stretch.end..], reach, &mut items) {
                        candidates += 1;
                        if repair.attempt(&network.slots[*slot], &kinds[stretch.clone()])? {
                            return Ok(true);
                        }
                    }
                }
            }
        }
        Ok(false)
    }

    /// How many brackets are open before each lexeme, and at the end.
    fn depths(&self, kinds: &[Vec<Token>]) -> Vec<isize> {
        let slope = |&token: &Token| match self.lexer().name(token) {
            name if token == Token::INDENT || BRACKETS.iter().any(|pair| pair.0 == name) => Some(1),
            name if token == Token::DEDENT || BRACKETS.iter().any(|pair| pair.1 == name) => Some(-1),
            _ => None,
        };
        let mut depths = vec![0];
        kinds.iter().for_each(|own| depths.push(depths[depths.len() - 1] + own.iter().find_map(slope).unwrap_or(0)));
        depths
    }

    fn is_nullable(&self, term: &Term) -> bool {
        let shortest = self.drawer.phrase(&self.terms, std::slice::from_ref(term), 0, &mut Rng::with_seed(0));
        shortest.is_some_and(|phrase| phrase.is_empty())
    }

    /// The narrowest kind of a lexeme.
    fn narrowest(&self, kinds: &[Token]) -> Token {
        let is_literal = |&token: &Token| self.lexer().kind(token).is_some_and(|kind| kind.text().is_some());
        kinds.iter().copied().find(is_literal).unwrap_or(kinds[0])
    }

    /// What derives a start of these lexemes, with its length: the longest first, and of those the widest.
    fn phrases(&self, kinds: &[Vec<Token>]) -> Vec<(Term, usize)> {
        let mut found = Vec::from_iter(kinds[0].iter().map(|&token| (Term::terminal(token), 1)));
        found.retain(|(term, _)| *term != Term::terminal(self.narrowest(&kinds[0])));
        let mut parse = self.network.parse(0..self.terms.len());
        for (length, own) in (1..).zip(kinds) {
            if !parse.read(own) {
                break;
            }
            // A rule that more tokens can begin has more phrases.
            let mut rules = parse.last().whole.clone();
            rules.sort_by_cached_key(|&rule| self.network.parse(rule..rule + 1).last().size());
            found.extend(rules.into_iter().map(|rule| (NonterminalId(rule as u32).into(), length)));
        }
        found.reverse();
        found
    }
}

/// A single token is balanced too, since a bracket may be an ordinary mark.
fn is_balanced(depths: &[isize]) -> bool {
    depths.len() == 2 || depths.last() == depths.first() && depths.iter().all(|depth| *depth >= depths[0])
}

/// Whether a parse that has just jumped reads so many of the lexemes, or all of them. It is left as it was.
fn reads_on(parse: &mut Parse, rest: &[Vec<Token>], reach: usize, items: &mut usize) -> bool {
    if rest.first().is_some_and(|next| !parse.last().expects(next)) {
        return false;
    }
    let reads = rest.iter().take(reach).all(|own| parse.read(own)) && (rest.len() >= reach || parse.is_complete());
    *items += parse.sets.drain(1..).map(|set| set.size()).sum::<usize>();
    reads
}

impl Repair<'_, '_, '_, '_> {
    /// Lets the slot take the stretch, in as general a form as holds. Says whether it did.
    fn attempt(&mut self, slot: &Slot, kinds: &[Vec<Token>]) -> Result<bool> {
        let mut parts = Vec::from_iter(kinds.iter().map(|own| Term::terminal(self.amender.narrowest(own))));
        if slot.range.is_empty() && parts.is_empty() || !self.holds(slot, &parts, 0..0)? {
            return Ok(false);
        }
        let (mut read, mut index) = (0, 0);
        while read < kinds.len() {
            let mut length = 1;
            for (phrase, own) in self.amender.phrases(&kinds[read..]).into_iter().take(MOST_PHRASES) {
                let wider = [&parts[..index], &[phrase], &parts[index + own..]].concat();
                if self.holds(slot, &wider, index..index + 1)? {
                    (parts, length) = (wider, own);
                    break;
                }
            }
            (read, index) = (read + length, index + 1);
        }
        let parts = self.with_lists(slot, parts)?;
        let mut change = (slot.clone(), Term::sequence(parts.clone()));
        for (gap, clause) in self.clauses(slot, &parts) {
            let twice = [&clause[..], &clause].concat();
            if self.holds(&gap, &clause, 0..0)? && self.holds(&gap, &twice, parts.len()..clause.len())? {
                change = (gap, Term::sequence(clause).plus());
                break;
            }
        }
        let (slot, new) = change;
        log::debug!("{} takes {new:?} at {slot:?}", self.amender.names[slot.rule]);
        slot.widen(&mut self.amender.terms, new);
        self.amender.refresh();
        Ok(true)
    }

    /// Makes a list of each rule that may be repeated where it stands.
    fn with_lists(&mut self, slot: &Slot, mut parts: Vec<Term>) -> Result<Vec<Term>> {
        let mut index = 0;
        while parts.len() > 1 && index < parts.len() {
            let own = parts[index].clone();
            let run = parts[index..].iter().take_while(|part| **part == own).count();
            let with = |new: &[Term]| [&parts[..index], new, &parts[index + run..]].concat();
            let is_rule = matches!(own, Term::Item(crate::grammar::Item::Nonterminal(_)));
            if is_rule && self.holds(slot, &with(&vec![own.clone(); run + 1]), index..index + run + 1)? {
                parts = with(&[if self.holds(slot, &with(&[]), 0..0)? { own.star() } else { own.plus() }]);
            }
            index += 1;
        }
        Ok(parts)
    }

    /// The ways in which the parts may begin a clause that is repeated in a gap, the widest first.
    ///
    /// A new beginning for an option may go before the option, with its rest. A clause may end as what it follows does.
    fn clauses(&self, slot: &Slot, parts: &[Term]) -> Vec<(Slot, Vec<Term>)> {
        let terms = &self.amender.terms;
        let (gap, rest) = match slot.path.split_last() {
            _ if slot.range.is_empty() => (slot.clone(), &[][..]),
            Some((&(factor, _), path)) if slot.range == (0..1) && !parts.is_empty() => {
                let gap = Slot { rule: slot.rule, path: path.to_vec(), range: factor..factor };
                if !matches!(gap.sequence(terms)[factor], Term::Optional(_)) {
                    return Vec::new();
                }
                (gap, &slot.sequence(terms)[1..])
            }
            _ => return Vec::new(),
        };
        let before = gap.sequence(terms)[..gap.range.start].last();
        let before = before.filter(|before| rest.is_empty() && self.amender.is_nullable(before));
        let tails = before.map(std::slice::from_ref).into_iter().chain([rest]);
        tails.map(|tail| (gap.clone(), [parts, tail].concat())).collect()
    }

    /// Whether the oracle accepts the parts in the slot. Those in `varied` are drawn at random, the others plainly.
    fn holds(&mut self, slot: &Slot, parts: &[Term], varied: Range<usize>) -> Result<bool> {
        let (mut passed, mut failed, rng) = (0, 0, &mut Rng::with_seed(self.amender.seed));
        for batch in [0..1, 1..4, 4..TRIALS] {
            let mut texts = Vec::new();
            for (trial, context) in batch.clone().zip(self.contexts(slot, batch)?) {
                let Amender { drawer, terms, speller, .. } = &mut *self.amender;
                let freedom = |index| if varied.contains(&index) { (trial as u8).min(1 + trial as u8 % 3) } else { 0 };
                let drawn =
                    (0..parts.len()).map(|index| drawer.phrase(terms, &parts[index..=index], freedom(index), rng));
                let drawn = drawn.collect::<Option<Vec<_>>>();
                texts.extend(
                    context.zip(drawn).and_then(|(context, drawn)| speller.text(&context.wrap(&drawn.concat()))),
                );
            }
            self.examiner.fetch(&texts)?;
            let count = |answer| texts.iter().filter(|text| self.examiner.known(text) == Some(answer)).count();
            (passed, failed) = (passed + count(Answer::Yes), failed + count(Answer::No));
            if failed > if varied.is_empty() || passed == 0 { 0 } else { TOLERANCE } {
                return Ok(false);
            }
        }
        Ok(passed > failed)
    }

    fn contexts(&mut self, slot: &Slot, trials: Range<usize>) -> Result<Vec<Option<Context<Token>>>> {
        let Amender { drawer, terms, speller, seed, .. } = &mut *self.amender;
        let (mut drawn, own) = (Vec::new(), [slot.term(terms)]);
        for trial in trials.clone().filter(|&trial| !self.contexts.contains_key(&(slot.clone(), trial))) {
            let (rng, freedom) = (&mut Rng::with_seed(*seed ^ trial as u64), (trial as u8).min(1 + trial as u8 % 2));
            let both = drawer.context(terms, slot, freedom, rng).zip(drawer.phrase(terms, &own, 0, rng));
            drawn.push((trial, both.and_then(|(context, own)| Some((speller.text(&context.wrap(&own))?, context)))));
        }
        self.examiner.fetch(drawn.iter().filter_map(|(_, drawn)| Some(&drawn.as_ref()?.0)))?;
        for (trial, drawn) in drawn {
            let sound = drawn.filter(|(text, _)| self.examiner.known(text) == Some(Answer::Yes));
            self.contexts.insert((slot.clone(), trial), sound.map(|(_, context)| context));
        }
        Ok(trials.map(|trial| self.contexts[&(slot.clone(), trial)].clone()).collect())
    }
}
