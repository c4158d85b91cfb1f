//! Learning a lexer from the examples and the oracle.
//!
//! The steps refine one [`Draft`], in the order of [`Study::run`]. The corpus is the judge: in the end each example
//! must still be accepted when it is printed from its tokens, with one member for each class and plain gaps.

mod agreement;
mod audit;
mod blame;
mod breaks;
mod characters;
mod classes;
mod corpus;
mod directives;
mod draft;
mod free_text;
mod keywords;
mod mend;
mod narrow;
mod questions;
mod refine;
mod region;
mod regions;
mod resolve;
mod review;
mod spacing;
mod speller;
#[cfg(test)]
mod tests;
mod touch;
mod unseen;
mod words;

pub(super) use review::Leeway;
pub(super) use speller::Speller;

use self::classes::Choices;
use self::corpus::Document;
use self::draft::{Draft, Grain};
use self::questions::Search;
use super::chars::Chars;
use super::site::Probe;
use crate::Result;
use crate::learner::asker::{Answers, Respondent};
use crate::lexer::Token;

/// The most bytes of examples that are surveyed as a whole. The others are read with what that found.
const SAMPLE_BYTES: usize = 4 << 20;

/// Optional probes of one kind are worth one query for so many bytes of examples.
const BYTES_PER_PROBE: usize = 400;

/// A lexer that reads this share of the examples needs no second attempt.
const WELL_READ: f64 = 0.9;

/// A lexer, and the examples that it can read, each with its tokens.
#[derive(Clone, Debug)]
pub(super) struct Reading<'t> {
    pub(super) speller: Speller,
    pub(super) examples: Vec<(&'t str, Vec<Token>)>,
    /// Accepted sentences with something that no example has.
    pub(super) further: Vec<Vec<Token>>,
    /// How the lexer was come by, if it can still be [reviewed](Self::review).
    pub(super) notes: Option<Box<Notes<'t>>>,
}

impl<'t> Reading<'t> {
    /// Learns a lexer for the texts, which are sorted by length.
    pub(super) fn of(texts: &[&'t str], seed: u64, oracle: &mut dyn Respondent<String>) -> Result<Self> {
        let mut answers = Answers::default();
        let probe = Probe::new(&mut answers);
        let study = probe.run(oracle, Study::of(texts, seed, &probe))?;
        Ok(study.into_reading())
    }

    /// The reserved keywords that the parser takes as names too, each with the class of those.
    pub(super) fn namesakes(&self) -> impl Iterator<Item = [Token; 2]> {
        self.notes.iter().flat_map(|notes| notes.choices.namesakes.iter().copied())
    }
}

/// The work on one lexer.
type Study<'s, 'p, 't> = Notes<'t, &'s Probe<'p>>;

/// What has been found out about a lexer, and while the work goes on the oracle.
#[derive(Clone, Debug)]
pub(super) struct Notes<'t, P = ()> {
    probe: P,
    /// The examples, shortest first, without those whose strings cannot be told from their code.
    texts: Vec<&'t str>,
    alphabet: Chars,
    /// How many optional probes of one kind are made. A small corpus is a sign that queries are to be spared.
    effort: usize,
    /// Whether a place that takes junk may hold free text.
    seeks_text: bool,
    draft: Draft,
    choices: Choices,
    /// The tokens of each example, unless it cannot be read.
    sentences: Vec<Option<Vec<Token>>>,
    further: Vec<Vec<Token>>,
}

impl<'t, P> Notes<'t, P> {
    fn with<Q>(self, probe: Q) -> Notes<'t, Q> {
        let Self { probe: _, texts, alphabet, effort, seeks_text, draft, choices, sentences, further } = self;
        Notes { probe, texts, alphabet, effort, seeks_text, draft, choices, sentences, further }
    }
}

impl<'s, 'p, 't> Study<'s, 'p, 't> {
    fn into_reading(self) -> Reading<'t> {
        let examples = self.texts.iter().zip(&self.sentences);
        Reading {
            speller: self.speller(),
            further: self.further.clone(),
            examples: examples.filter_map(|(&text, sentence)| Some((text, sentence.clone()?))).collect(),
            notes: Some(Box::new(self.with(()))),
        }
    }

    /// Junk also passes in a lenient parser, or in a comment that is not known. The examples show if that has misled.
    async fn of(texts: &[&'t str], seed: u64, probe: &'s Probe<'p>) -> Self {
        let study = Self::attempt(texts, true, seed, probe).await;
        if !study.draft.has_text() || study.read_count() as f64 >= WELL_READ * texts.len() as f64 {
            return study;
        }
        let plain = Self::attempt(texts, false, seed, probe).await;
        if plain.read_count() > study.read_count() { plain } else { study }
    }

    fn read_count(&self) -> usize {
        self.sentences.iter().flatten().count()
    }

    async fn attempt(texts: &[&'t str], seeks_text: bool, seed: u64, probe: &'s Probe<'p>) -> Self {
        let mut seen = hashbrown::HashSet::new();
        let alphabet =
            Chars::from_iter(texts.iter().flat_map(|text| text.chars()).filter(|&character| seen.insert(character)));
        let is_binary = |text: &&&str| text.contains(|byte: char| byte.is_control() && !byte.is_whitespace());
        let mut grain =
            if 2 * texts.iter().filter(is_binary).count() > texts.len() { Grain::Characters } else { Grain::Spaced };
        let effort = 3 + texts.iter().map(|text| text.len()).sum::<usize>() / BYTES_PER_PROBE;
        loop {
            log::debug!("the grain is {grain:?}");
            let (draft, choices, sentences) = (Draft::new(grain, &alphabet), Choices::default(), Vec::new());
            let mut study = Self {
                probe,
                texts: texts.to_vec(),
                alphabet: alphabet.clone(),
                effort,
                seeks_text,
                draft,
                choices,
                sentences,
                further: Vec::new(),
            };
            match study.run(seed).await {
                Ok(()) => {
                    log::debug!("{}", study.draft.lexer());
                    log::debug!("{} of {} examples are read", study.read_count(), texts.len());
                    return study;
                }
                Err(finer) => grain = finer,
            }
        }
    }

    /// Fails with a finer grain if this one does not suit the format.
    async fn run(&mut self, seed: u64) -> Result<(), Grain> {
        self.find_byte_order_mark().await;
        if self.draft.grain == Grain::Characters {
            self.find_characters().await;
            self.read_examples().await;
            return Ok(());
        }
        self.find_directives().await;
        let mut search = Search::default();
        self.find_regions(&mut search).await;
        if self.texts.iter().any(|text| text.contains(['"', '\'', '`']))
            && self.draft.regions.iter().all(|region| region.closer().len() != 1)
        {
            search.takes_words = true;
            self.find_regions(&mut search).await;
        }
        self.find_spacing().await?;
        self.find_words().await;
        self.find_operators().await;
        self.find_tags().await;
        self.find_regions(&mut search).await;
        if self.is_text_misread().await {
            return Ok(());
        }
        self.spread_text().await;
        self.find_classes().await?;
        self.find_breaks().await;
        self.read_examples().await;
        let unread = self.sentences.iter().filter(|sentence| sentence.is_none()).count();
        if !self.draft.is_spaced() && 10 * unread > self.texts.len() {
            return Err(Grain::Characters);
        }
        self.leave_out_agreements().await;
        self.find_touching().await;
        self.find_bare_ends().await;
        self.audit_examples(seed).await;
        self.find_commitments().await;
        self.find_outer_comments().await;
        self.find_unseen_strings().await;
        self.find_unseen_operators().await;
        self.find_unseen_marks().await;
        Ok(())
    }

    /// Whether the corpus is large enough to look into each context, and not only into each kind of thing.
    fn is_thorough(&self) -> bool {
        self.effort > 30
    }

    /// The examples as the draft reads them now, or an even spread of them if they are many.
    async fn documents(&self) -> Vec<Document<'t>> {
        let step = self.texts.iter().map(|text| text.len()).sum::<usize>().div_ceil(SAMPLE_BYTES).max(1);
        let sample: Vec<_> = self.texts.iter().copied().step_by(step).collect();
        Document::read_all(&sample, &mut self.draft.lexer().scanner()).await
    }

    fn speller(&self) -> Speller {
        Speller::new(self.draft.lexer(), &self.draft.specimens)
    }
}
