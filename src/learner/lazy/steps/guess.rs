//! Guess: make up sentences that the examples never showed, and learn those that the oracle accepts.

use crate::grammar::Context;
use crate::learner::lazy::knowledge::{Clue, Clues};
use crate::learner::lazy::session::Session;
use crate::learner::lazy::working::{Chart, Fill, Model, Nt, Rule, Sym, literal};
use crate::learner::lazy::{Engine, Token, knob};
use crate::{Answer, Result};

/// The longest piece of a rule that a guess drops or repeats.
const LONGEST_PIECE: usize = 4;

#[derive(Clone, Copy)]
enum Kind {
    /// A piece of a rule is optional.
    Drop,
    /// A piece of a rule repeats.
    Repeat,
    /// What is optional in one gap is so in a gap with one like neighbour.
    LikeGap,
    /// The same, with both neighbours alike.
    SameGap,
    /// A nonterminal takes a word of one that includes it.
    FromAbove,
    /// A nonterminal takes a word of one that it overlaps.
    FromBeside,
    /// A nonterminal that stands for several tokens stands for another.
    Member,
    /// A piece of a rule repeats with a separator that another list has.
    Separate(Token),
}

struct Guess {
    word: Vec<Token>,
    clues: Clues,
}

struct Guesses<'a> {
    engine: &'a Engine,
    model: &'a Model,
    all: Vec<Guess>,
}

impl Session<'_> {
    /// Says whether any guess was right.
    pub fn guess(&mut self) -> Result<bool> {
        let least_chance = knob("GUESS", 0.08);
        let model = self.model.clone();
        let mut guesses = Guesses::of(self, &model);
        guesses.retain(|guess| {
            self.guess_odds.chance(&guess.clues) >= least_chance && self.answers.get(&guess.word).is_none()
        });
        guesses.sort_by_cached_key(|guess| std::cmp::Reverse(self.guess_odds.chance(&guess.clues).to_bits()));
        let mut learned = false;
        for (index, Guess { word, clues }) in guesses.iter().enumerate() {
            if self.guesses_left() == 0 {
                break;
            }
            if self.guess_odds.chance(clues) < least_chance || self.answers.get(word).is_some() || self.derives(word) {
                continue;
            }
            self.judge.begin("guess");
            let current = self.model.clone();
            let ahead = if self.judge.width() > 1 {
                guesses[index + 1..]
                    .iter()
                    .filter(|guess| self.guess_odds.chance(&guess.clues) >= least_chance)
                    .take(32)
                    .collect()
            } else {
                Vec::new()
            };
            let answer = self.ask_before(
                word,
                ahead.iter().filter(|guess| !current.accepts(&guess.word)).map(|guess| guess.word.clone()),
            )?;
            if answer != Answer::Unknown {
                self.guess_odds.update(clues, answer == Answer::Yes);
            }
            if answer == Answer::Yes {
                if knob("V", 0.0) > 0.0 {
                    eprintln!("GUESSED {clues:?} {}", super::super::engine::show(word));
                }
                self.guessed += 1;
                self.cover(word.clone())?;
                learned = true;
            }
        }
        Ok(learned)
    }
}

impl Engine {
    /// A language that no grammar fits would reward guesses without end.
    fn guesses_left(&self) -> usize {
        (knob("GUESSES", 1.0) as usize * (self.lessons.len() - self.guessed.min(self.lessons.len())) + 20)
            .min(2000)
            .saturating_sub(self.guessed)
    }
}

impl<'a> Guesses<'a> {
    fn of(engine: &'a Engine, model: &'a Model) -> Vec<Guess> {
        let mut guesses = Self { engine, model, all: Vec::new() };
        let mut separators: Vec<Token> = model.all().filter_map(|(_, rule)| separator(rule)).collect();
        separators.sort();
        separators.dedup();
        for (_, rule) in model.all() {
            guesses.vary_pieces(rule, &separators);
        }
        for nt in model.rules.nonterminals().filter(|&nt| model.is_useful(nt)) {
            guesses.fill_like_gaps(nt);
            guesses.borrow_words(nt);
            guesses.add_members(nt);
        }
        guesses.all
    }

    fn offer(&mut self, kind: Kind, context: &Context<Token>, filler: &[Token]) {
        let kind = match kind {
            Kind::Drop => 0,
            Kind::Repeat => 1,
            Kind::LikeGap => 2,
            Kind::SameGap => 3,
            Kind::FromAbove => 4,
            Kind::FromBeside => 5,
            Kind::Member => 6,
            Kind::Separate(token) => 7 + token.0,
        };
        let mut clues = Clues::default();
        clues.add_if(true, Clue::Guessed(kind));
        clues.add_seam(&self.engine.neighbours.seam(&context.left, filler, &context.right));
        let word = context.wrap(filler);
        if word.len() <= 48 {
            self.all.push(Guess { word, clues });
        }
    }

    fn vary_pieces(&mut self, rule: &Rule, separators: &[Token]) {
        let groups = self.engine.brackets.groups(rule.body.iter().map(|sym| sym.token()));
        for start in 0..rule.body.len() {
            for end in
                (start + 1..=rule.body.len().min(start + LONGEST_PIECE)).filter(|&end| groups[end] == groups[start])
            {
                let context = self.model.context_in(rule, start..end, &mut Fill::Least);
                let piece = self.model.word_of(&rule.body[start..end], &mut Fill::Solid);
                self.offer(Kind::Drop, &context, &[]);
                self.offer(Kind::Repeat, &context, &piece.repeat(2));
                for &token in separators {
                    if self.engine.neighbours.met(piece.last(), Some(&token))
                        && self.engine.neighbours.met(Some(&token), piece.first())
                    {
                        self.offer(Kind::Separate(token), &context, &[&piece[..], &[token], &piece].concat());
                    }
                }
            }
        }
    }

    fn fill_like_gaps(&mut self, optional: Nt) {
        let model = self.model;
        if !model.is_nullable(Sym::Nt(optional)) {
            return;
        }
        let filler = model.word_of(&[Sym::Nt(optional)], &mut Fill::Solid);
        let around = |context: &Context<Token>| (context.left.last().copied(), context.right.first().copied());
        for slot in model.uses(optional) {
            let host = model.rule(slot.rule);
            let (before, after) = (host.body[..slot.span().start].last(), host.body.get(slot.span().end));
            let known = around(&model.context_in(host, slot.span(), &mut Fill::Least));
            let mut gaps = Vec::new();
            for (_, rule) in model.all() {
                let like = |&gap: &usize| {
                    before.is_some() && rule.body[..gap].last() == before
                        || after.is_some() && rule.body.get(gap) == after
                };
                gaps.extend(
                    (0..=rule.body.len()).filter(like).map(|gap| model.context_in(rule, gap..gap, &mut Fill::Least)),
                );
            }
            for context in gaps {
                self.offer(if around(&context) == known { Kind::SameGap } else { Kind::LikeGap }, &context, &filler);
            }
        }
    }

    fn add_members(&mut self, nt: Nt) {
        let model = self.model;
        if model.rules_of(nt).iter().filter(|&&id| matches!(model.rule(id).body[..], [Sym::Token(_)])).count()
            < knob("CLASS", 4.0) as usize
        {
            return;
        }
        let mut tokens: Vec<Token> =
            model.all().flat_map(|(_, rule)| &rule.body).filter_map(|sym| sym.token()).collect();
        tokens.sort();
        tokens.dedup();
        let context = model.context(nt);
        for token in tokens {
            let mut clues = Clues::default();
            clues.add_if(true, Clue::Guessed(6));
            clues.add_if(true, Clue::Sure);
            self.all.push(Guess { word: context.wrap(&[token]), clues });
        }
    }

    fn borrow_words(&mut self, nt: Nt) {
        let model = self.model;
        let context = model.context(nt);
        let mut lenders: Vec<Nt> = Vec::new();
        for word in model.specimens(nt).iter().filter(|word| (1..=Chart::LONGEST).contains(&word.len())).take(3) {
            let form = literal(word);
            let chart = Chart::new(model, &form);
            lenders.extend(
                chart
                    .spans()
                    .filter(|&(start, end, other)| (start, end) == (0, form.len()) && other != nt)
                    .map(|span| span.2),
            );
        }
        lenders.sort();
        lenders.dedup();
        for lender in lenders {
            let kind = if model.below(lender).contains(&nt) { Kind::FromAbove } else { Kind::FromBeside };
            for &id in model.rules_of(lender) {
                self.offer(kind, &context, &model.word_of(&model.rule(id).body, &mut Fill::Solid));
            }
        }
    }
}

/// The `s` of `A -> A s B` or `A -> B s A`.
fn separator(rule: &Rule) -> Option<Token> {
    match rule.body[..] {
        [Sym::Nt(left), Sym::Token(token), Sym::Nt(right)] if left == rule.head || right == rule.head => Some(token),
        _ => None,
    }
}
