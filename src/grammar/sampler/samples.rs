//! Distinct words that cover a grammar.

use std::ops::Range;

use hashbrown::{HashMap, HashSet};

use super::coverage::Coverage;
use super::drawer::{Aim, Usage};
use super::style::{Recurring, Style};
use super::{LENGTHS, NearMisses, Sampler};
use crate::Symbol;
use crate::grammar::flat::LONGEST_WORD;
use crate::grammar::{Grammar, Nonterminal, NonterminalId};
use crate::lexer::{Form, Token, choose};
use crate::oracle::Fingerprint;
use crate::symbol::{as_text, from_text};

/// After so many draws in a row that give nothing new, the language counts as used up.
pub(super) const PATIENCE: usize = 1_000;
/// How many draws try to use a goal. It may have no text, or none of the length.
const GOAL_ATTEMPTS: usize = 8;
/// How many draws that have a text try to keep a length.
const LENGTH_ATTEMPTS: usize = 24;
/// Only shorter words aim at what is new. A long one that is rejected for another part would hide it.
const SHORT: u64 = 24;
/// How far repeats drive the length up.
const LONGEST_STRETCH: u64 = 1 << 14;

/// Distinct words of a grammar, to test a program with. The same seed gives the same words.
///
/// A word reaches a length between 4 and 256 symbols or tokens, drawn log-uniformly, unless its rules allow only
/// shorter ones. The first words aim for under 24. Each is made to use a rule that none before it has, and prefers new
/// ones throughout. Once all are used, the words that are as short do the same for pairs: a rule at one place in
/// another. All other choices are uniform.
///
/// The iterator ends when 1,000 draws in a row give no new word.
///
/// ```
/// let grammar = cfglearn::Grammar::from_bnf(r#"value ::= "[" value* "]" | "yes" | "no" | "perhaps""#)?;
/// let text = String::from_iter(grammar.samples(0).take(4).flatten());
/// assert!(["[", "yes", "no", "perhaps"].iter().all(|part| text.contains(part)));
/// assert!(grammar.samples(0).length(100).take(20).all(|word| (100..=125).contains(&word.len())));
/// assert!(grammar.samples(0).near_misses().take(20).all(|word| !grammar.accepts(&word)));
/// # Ok::<(), cfglearn::grammar::BnfError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Samples<T> {
    pub(super) grammar: Grammar<T>,
    pub(super) sampler: Sampler<T>,
    coverage: Coverage,
    corpus: Option<Corpus>,
    lengths: Range<u64>,
    length: Option<usize>,
    /// The tokens and the symbols of recent words, to turn a length in symbols into one in tokens.
    scale: (u64, u64),
    has_few_names: bool,
    given: HashSet<Fingerprint>,
}

/// What a grammar has recorded of its corpus.
#[derive(Clone, Debug)]
struct Corpus {
    counts: Vec<u64>,
    members: HashMap<Token, Vec<String>>,
}

impl<T: Symbol> Grammar<T> {
    /// Distinct words that cover the grammar.
    ///
    /// # Complexity
    /// O(g log g) to set up for a grammar of size g. A draw is linear in the size of its derivation, and each word
    /// leaves a hash of 16 bytes in memory.
    pub fn samples(&self, seed: u64) -> Samples<T> {
        let mut sampler = self.sampler(seed);
        let (grammar, coverage, given) = (self.clone(), Coverage::new(&mut sampler.drawer), HashSet::new());
        let (corpus, length, has_few_names) = (None, None, false);
        Samples { grammar, sampler, coverage, corpus, lengths: LENGTHS, length, scale: (1, 1), has_few_names, given }
    }
}

impl<T: Symbol> Samples<T> {
    /// Gives each word this many symbols, or up to a quarter more. With a lexer too, these are characters.
    ///
    /// If 24 draws find no new word of that length, the nearest of them is taken.
    #[must_use]
    pub fn length(mut self, symbols: usize) -> Self {
        self.length = Some(symbols.min(LONGEST_WORD as usize));
        self
    }

    /// Chooses rules as often as the corpus did, by the grammar's [counts](Grammar::counts), and aims at no coverage.
    ///
    /// With a lexer, gaps are plain, and tokens get the members that the [examples](Grammar::example) have. A rule
    /// that the corpus did not use is not used. Without counts, the choice is uniform.
    #[must_use]
    pub fn natural(mut self) -> Self {
        // Without the unused rules, the shortest words that end a draw are natural too.
        let mut grammar = self.grammar.clone();
        for Nonterminal { bodies, counts, .. } in &mut grammar.nonterminals {
            if counts.iter().any(|&count| count > 0) {
                (*bodies, *counts) = bodies.drain(..).zip(counts.drain(..)).filter(|&(_, count)| count > 0).unzip();
            }
        }
        if !grammar.is_empty() {
            self.sampler = grammar.sampler(self.sampler.drawer.rng.u64(..));
        } else {
            grammar.clone_from(&self.grammar);
        }
        let rules = &self.sampler.drawer.flat.rules;
        let count = |head, index| grammar.counts(NonterminalId(head)).map_or(0, |counts| counts[index as usize]);
        let counts = rules.iter().map(|rule| count(rule.head, rule.index)).collect();
        let mut members = HashMap::<_, Vec<_>>::new();
        if let Some(mut scanner) = grammar.lexer().map(|lexer| lexer.scanner()) {
            for text in grammar.nonterminals().filter_map(|id| as_text(grammar.example(id)?)) {
                for lexeme in scanner.lex(&text).unwrap_or_default() {
                    for &token in scanner.kinds(&lexeme) {
                        members.entry(token).or_default().push(text[lexeme.span.clone()].to_owned());
                    }
                }
            }
        }
        self.corpus = Some(Corpus { counts, members });
        self
    }

    /// Has each word use only one to three members of each token or class, so that names recur in it.
    ///
    /// That reaches the code which looks names up, or refuses one that is defined twice.
    #[must_use]
    pub fn few_names(mut self) -> Self {
        self.has_few_names = true;
        self
    }

    /// The same words with one small fault each, so that the grammar does not derive them.
    pub fn near_misses(self) -> NearMisses<T> {
        NearMisses::new(self)
    }

    /// Draws lengths from this range of symbols or tokens, which begins below [`SHORT`].
    pub(crate) fn lengths(mut self, lengths: Range<u64>) -> Self {
        self.lengths = lengths;
        self
    }

    /// A word that may have been given before.
    pub(crate) fn any(&mut self) -> Option<Vec<T>> {
        self.given.clear();
        self.next()
    }

    /// One word, and what it uses. `None` if it has no text, or the goal is in no word.
    fn draw(&mut self, length: u64, goal: Option<Usage>, seeks_new: bool) -> Option<(Vec<T>, HashSet<Usage>)> {
        let Sampler { alphabet, drawer, printer } = &mut self.sampler;
        let names = self.has_few_names.then(|| drawer.rng.u8(1..4));
        let mut style = Style {
            coverage: seeks_new.then_some(&self.coverage),
            weights: self.corpus.as_ref().map(|corpus| &corpus.counts[..]),
            // What is open at the end gets its shortest words, and going deep leaves least of that.
            depth: if self.corpus.is_some() { 8 } else { drawer.rng.u8(..8) * u8::from(seeks_new) },
            characters: Recurring::new(names),
            usages: HashSet::from_iter(goal),
        };
        let codes = drawer.draw_guided(length, goal, Aim::Vary, &mut style)?;
        let Some((printer, lexer)) = printer.as_mut().zip(self.grammar.lexer()) else {
            return Some((alphabet.word(&codes), style.usages));
        };
        let (mut rng, mut recurring, corpus) = (drawer.rng.fork(), Recurring::new(names), self.corpus.as_ref());
        let mut drawn = HashSet::new();
        let mut members = |_, token: Token, attempt: usize| {
            let Form::Pattern(pattern) = &lexer.kind(token).filter(|_| attempt < 4)?.form else { return None };
            let known = corpus.and_then(|corpus| corpus.members.get(&token)).map_or(&[][..], Vec::as_slice);
            Some(recurring.draw(&mut rng, &token, |rng| {
                choose(rng, known).cloned().unwrap_or_else(|| pattern.sample_new(rng, &mut drawn))
            }))
        };
        let tokens = Vec::from_iter(codes.into_iter().map(Token));
        let word =
            from_text(&printer.spell(&tokens, &mut members, corpus.is_none().then_some(&mut drawer.rng))?.text());
        // A lone token may be a whole example, which says nothing of the others.
        if tokens.len() > 1 {
            self.scale = (self.scale.0 / 2 + tokens.len() as u64 + 1, self.scale.1 / 2 + word.len() as u64 + 1);
        }
        Some((word, style.usages))
    }
}

impl<T: Symbol> Iterator for Samples<T> {
    type Item = Vec<T>;

    fn next(&mut self) -> Option<Vec<T>> {
        self.sampler.drawer.usable[0].first()?;
        let (covers, Range { start, end }) = (self.corpus.is_none(), self.lengths.clone());
        let rule = covers.then(|| self.coverage.next_rule()).flatten();
        let drawn_length = self.sampler.drawer.random_length(start..rule.map_or(end, |_| end.min(SHORT)));
        let goal =
            rule.or_else(|| (covers && drawn_length < SHORT).then(|| self.coverage.next_pair(&self.sampler.drawer))?);
        let (mut best, mut failures, mut stretch) = (None::<(usize, Vec<T>, HashSet<Usage>)>, 0, 0);
        for attempt in 0..PATIENCE {
            let length = match self.length {
                Some(symbols) if self.sampler.printer.is_none() => symbols as u64,
                Some(symbols) => (symbols + symbols / 8) as u64 * self.scale.0 / self.scale.1,
                None => drawn_length,
            };
            // A rule that has no text stays new for ever, and a long sentence is likelier to have such a one.
            let borne = if self.length.is_some() { GOAL_ATTEMPTS * LENGTH_ATTEMPTS } else { GOAL_ATTEMPTS };
            let length = (length + stretch) >> (failures / borne).min(32);
            match self.draw(length, goal.filter(|_| attempt < GOAL_ATTEMPTS), goal.is_some() && failures < 2) {
                None => failures += 1,
                Some((word, _)) if self.given.contains(&Fingerprint::of(&word)) => {
                    // Aiming higher is of use only while the words keep up.
                    let grows = attempt - failures >= if self.length.is_some() { LENGTH_ATTEMPTS } else { 2 };
                    let grows = grows && 2 * word.len() as u64 >= stretch;
                    stretch = (stretch + u64::from(grows) * (1 + stretch / 8)).min(LONGEST_STRETCH);
                }
                Some((word, usages)) => {
                    let miss = self.length.map_or(0, |length| miss(word.len(), length));
                    if best.as_ref().is_none_or(|best| miss < best.0) {
                        best = Some((miss, word, usages));
                    }
                }
            }
            if best.as_ref().is_some_and(|best| best.0 == 0 || attempt + 1 - failures >= LENGTH_ATTEMPTS) {
                break;
            }
        }
        let (_, word, usages) = best?;
        self.coverage.add(usages);
        self.given.insert(Fingerprint::of(&word));
        Some(word)
    }
}

/// By how much a length is below the wanted one, or over a quarter more.
fn miss(length: usize, wanted: usize) -> usize {
    wanted.saturating_sub(length) + length.saturating_sub(wanted + wanted / 4)
}
