//! Adding to a grammar what a text needs, and leaving the rest as it is.
//!
//! Where the rules stop reading a text, the shortest stretch is looked for that some part of a rule could stand for. The
//! part takes it as a further alternative if the oracle accepts it wherever that part can stand.

pub(super) mod characters;
mod draw;
mod given;
mod kinds;
mod network;
mod repair;

use std::collections::BTreeMap;
use std::ops::Range;

use fastrand::Rng;
use hashbrown::HashMap;

use self::draw::Drawer;
pub(super) use self::given::extend;
pub(super) use self::kinds::Hint;
use self::network::{Network, Set, Term};
use super::examiner::Examiner;
use super::lexis::Speller;
use super::output::moved;
use crate::grammar::NonterminalId;
use crate::lexer::{Lexer, Scanner, Token};
use crate::{Grammar, Result};

/// A text that needs more changes than this is of another language.
const MOST_CHANGES: usize = 64;

/// A text whose parse has more of Earley's items than this is given up.
const MOST_ITEMS: usize = 20_000_000;

/// A longer sequence in a rule is an example that is spelled out.
const LONGEST_SEQUENCE: usize = 64;

/// A grammar that is being added to. Its language only grows, and its tokens keep their numbers.
#[derive(Clone, Debug)]
pub(super) struct Amender<'t> {
    names: Vec<String>,
    /// By rule. The start rule is the first.
    terms: Vec<Term>,
    network: Network,
    drawer: Drawer,
    pub(super) speller: Speller,
    scanner: Scanner,
    specimens: BTreeMap<Token, String>,
    /// Texts that it derives, and that a new token must not spoil.
    derived: Vec<&'t str>,
    /// Whether each token is one character, and has to stay so.
    is_over_characters: bool,
    seed: u64,
}

/// A text as far as the lexer reads it.
struct Lexed {
    kinds: Vec<Vec<Token>>,
    spans: Vec<Range<usize>>,
    /// Where it fails.
    error: Option<usize>,
}

impl<'t> Amender<'t> {
    pub(super) fn new(
        rules: &Grammar<Token>,
        lexer: &Lexer,
        specimens: BTreeMap<Token, String>,
        derived: Vec<&'t str>,
        seed: u64,
    ) -> Self {
        let ids = HashMap::from_iter(rules.named().zip((0..).map(NonterminalId)));
        let mut amender = Self {
            names: rules.named().map(|id| rules.name(id).to_owned()).collect(),
            terms: rules.named().map(|id| moved(&rules.expression(id), &ids)).collect(),
            network: Network::default(),
            drawer: Drawer::default(),
            speller: Speller::new(lexer.clone(), &specimens),
            scanner: lexer.scanner(),
            specimens,
            derived,
            is_over_characters: false,
            seed,
        };
        amender.refresh();
        amender
    }

    fn refresh(&mut self) {
        self.network = Network::new(&self.terms);
        self.drawer = Drawer::new(&self.terms, &self.network, self.lexer());
    }

    pub(super) fn lexer(&self) -> &Lexer {
        &self.speller.lexer
    }

    pub(super) fn rules(&self) -> Grammar<Token> {
        let mut rules = Grammar::new(&self.names[0]);
        self.names[1..].iter().for_each(|name| _ = rules.add_nonterminal(name));
        (0..).map(NonterminalId).zip(&self.terms).for_each(|(id, term)| rules.define(id, term.clone()));
        rules
    }

    /// For each mention of a token or a rule, a shortest sentence and the place where it begins in that.
    pub(super) fn sentences(&self) -> Vec<(Vec<Token>, usize)> {
        let mentions = self.network.mentions.iter();
        let short = mentions.filter(|(slot, _)| slot.sequence(&self.terms).len() <= LONGEST_SEQUENCE);
        let sentences = short.filter_map(|(slot, item)| {
            let rng = &mut Rng::with_seed(0);
            let own = self.drawer.phrase(&self.terms, &[item.clone().into()], 0, rng).filter(|own| !own.is_empty())?;
            let context = self.drawer.context(&self.terms, slot, 0, rng)?;
            Some((context.wrap(&own), context.left.len()))
        });
        sentences.collect()
    }

    fn lex(&mut self, text: &str) -> Lexed {
        let mut lexemes = Vec::new();
        let error = self.scanner.scan(text, false, |lexeme| lexemes.push(lexeme)).err().map(|error| error.position);
        let kinds = lexemes.iter().map(|lexeme| self.scanner.kinds(lexeme).to_vec()).collect();
        Lexed { kinds, spans: lexemes.into_iter().map(|lexeme| lexeme.span).collect(), error }
    }

    /// The sets up to where the rules stop reading, and whether they have derived it all.
    fn read(&self, lexed: &Lexed) -> Option<(Vec<Set>, bool)> {
        let (mut parse, mut items) = (self.network.parse(0..1), 0);
        let is_read = lexed.kinds.iter().all(|kinds| {
            items += parse.last().size();
            items < MOST_ITEMS && parse.read(kinds)
        });
        let is_derived = is_read && lexed.error.is_none() && parse.is_complete();
        (items < MOST_ITEMS).then_some((parse.sets, is_derived))
    }

    /// Whether the lexer reads a byte of the text as a part of some class's member.
    pub(super) fn is_in_class(&mut self, text: &str, offset: usize) -> bool {
        let Lexed { kinds, spans, .. } = self.lex(text);
        let own = spans.iter().position(|span| span.contains(&offset)).map_or(&[][..], |index| &kinds[index]);
        own.iter().any(|&token| self.lexer().kind(token).is_some_and(|kind| kind.text().is_none()))
    }

    pub(super) fn derives(&mut self, text: &str) -> bool {
        let lexed = self.lex(text);
        self.read(&lexed).is_some_and(|(_, is_derived)| is_derived)
    }

    /// Makes the grammar derive a text that the oracle accepts, and says whether it could. If not, it stays as it was.
    pub(super) fn amend(&mut self, text: &str, hints: &[Hint], examiner: &mut Examiner) -> Result<bool> {
        let before = self.clone();
        let outcome = self.change_for(text, if self.is_over_characters { &[] } else { hints }, examiner);
        if !matches!(outcome, Ok(true)) {
            log::debug!("cannot be amended for {text:?}");
            *self = before;
        }
        outcome
    }

    fn change_for(&mut self, text: &str, hints: &[Hint], examiner: &mut Examiner) -> Result<bool> {
        self.adopt_keywords(text, hints);
        let mut hints = hints.to_vec();
        for _ in 0..MOST_CHANGES {
            examiner.teacher.checkpoint()?;
            let lexed = self.lex(text);
            let Some((sets, is_derived)) = self.read(&lexed) else { break };
            if is_derived {
                return Ok(true);
            }
            let fault = lexed.spans.get(sets.len() - 1).map_or(lexed.error.unwrap_or(text.len()), |span| span.start);
            let is_changed = self.adopt_at(fault, text, &lexed, &mut hints)
                || match lexed.error {
                    Some(error) => self.adopt_at(error, text, &lexed, &mut hints) || self.adopt_mark(&text[error..]),
                    None => self.repair(&lexed.kinds, &sets, examiner)?,
                };
            if !is_changed {
                break;
            }
        }
        Ok(false)
    }
}
