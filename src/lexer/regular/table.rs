//! The lexer as a list of regular languages and a table of where each may come, for the lexers of other tools.
//!
//! Such a lexer takes the longest match among the entries that may come, and of equally long ones the first.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use hashbrown::HashMap;

use super::scans::Scan;
use super::{Dfa, Part, Regular, TooLarge};
use crate::lexer::reader::{Gap, Place, Reader, ReadingId};
use crate::lexer::{Form, Lexer, ModeId, Pattern, Role, Token};
use crate::symbol::Interner;

/// Some texts with one reading.
#[derive(Clone, Debug)]
pub(crate) struct Entry {
    /// With none, the entry is a trap: where it wins, the text is rejected.
    pub(crate) kinds: Vec<Token>,
    pub(crate) language: Dfa,
    /// The pattern of its kind, if that has the same language.
    pub(crate) written: Option<Pattern>,
    pub(crate) role: Role,
    /// The index of the nest that it opens.
    pub(crate) opens: Option<usize>,
    pub(crate) echoes: bool,
    pub(crate) opens_block: bool,
    /// The index of the places after it.
    pub(crate) places: usize,
}

impl Entry {
    pub(super) fn trap(language: Dfa) -> Self {
        let (kinds, written, opens, echoes, opens_block, places) = Default::default();
        Self { kinds, language, written, role: Role::Token, opens, echoes, opens_block, places }
    }

    pub(crate) fn is_trivia(&self) -> bool {
        matches!(self.role, Role::Trivia | Role::Continuation)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Verdict {
    Barred,
    Plain,
    /// It comes with a TOUCH if there is no gap, and with a NEWLINE after a line break.
    Marked,
}

#[derive(Clone, Debug)]
pub(crate) struct Table {
    pub(crate) regular: Regular,
    pub(crate) entries: Vec<Entry>,
    /// Each has a verdict on each entry, and then one on the end of the text.
    pub(crate) rows: Vec<Vec<Verdict>>,
    /// Each has, for each mode, the indices of the rows after no gap, a blank one, and a line break. The first is for
    /// the start of the text.
    pub(crate) places: Vec<Vec<usize>>,
}

const GAPS: [Gap; 3] = [Gap::None, Gap::Blank, Gap::Break];

/// A reading, or none for an opener of a fence that does not end, with the number of its language.
type Key = (Option<ReadingId>, u32);

impl Table {
    pub(crate) fn new(lexer: &Lexer) -> Result<Self, TooLarge> {
        let (regular, mut reader) = (Regular::new(lexer)?, Reader::new(lexer.clone()));
        let places = |before| {
            (0..lexer.modes.len()).flat_map(move |mode| GAPS.map(|gap| Place { mode: ModeId(mode), before, gap }))
        };
        let (mut befores, mut keys, mut languages) =
            (Interner::default(), Interner::<Key>::default(), Interner::default());
        let mut contexts = HashMap::<usize, BTreeSet<u32>>::new();
        befores.intern(&ReadingId::EDGE);
        for index in 0.. {
            let Some(&before) = befores.values().get(index) else { break };
            for place in places(before) {
                let context = reader.context(place);
                if !contexts.contains_key(&context) {
                    let mut own = BTreeSet::new();
                    for (reading, language) in regular.languages_in(&mut reader, context)? {
                        own.insert(keys.intern(&(reading, languages.intern(&language))));
                        reading.map(|reading| befores.intern(&reading));
                    }
                    contexts.insert(context, own);
                }
            }
        }

        let mut order = Vec::from_iter((0..).zip(keys.values().iter().copied()));
        order.sort_by_cached_key(|&(_, (reading, _))| {
            let tokens = reading.map_or(Vec::new(), |id| reader.reading(id).kinds.clone());
            let kinds = Vec::from_iter(tokens.iter().filter_map(|&token| lexer.kind(token)));
            let is_trivia = kinds.iter().any(|kind| kind.is_trivia());
            (!is_trivia, !kinds.iter().any(|kind| kind.text().is_some()), Reverse(tokens.len()), tokens)
        });
        let (mut rows, mut lists, mut places_after) = (Interner::default(), Interner::default(), HashMap::new());
        for &before in befores.values() {
            if matches!(reader.reading(before).role, Role::Trivia | Role::Continuation) {
                continue;
            }
            let row = |place| {
                let own = &contexts[&reader.context(place)];
                let readings = order.iter().map(|(key, (reading, _))| own.contains(key).then_some(*reading));
                let verdict = |reading: Option<Option<ReadingId>>| match reading {
                    None => Verdict::Barred,
                    Some(Some(id))
                        if matches!(reader.reading(id).role, Role::Token | Role::Soft)
                            && reader.marker(place, id).is_some() =>
                    {
                        Verdict::Marked
                    }
                    Some(_) => Verdict::Plain,
                };
                rows.intern(&Vec::from_iter(readings.chain([Some(Some(ReadingId::EDGE))]).map(verdict))) as usize
            };
            places_after.insert(before, lists.intern(&Vec::from_iter(places(before).map(row))) as usize);
        }

        let entry = |&(_, (id, language)): &(u32, Key)| {
            let language = languages.values()[language as usize].clone();
            let Some(id) = id else { return Entry::trap(language) };
            let own = reader.reading(id);
            let same = own.kinds.iter().filter(|&&token| *regular.members(token) == language);
            let written = same.filter_map(|&token| lexer.kind(token)).find(|kind| !matches!(kind.form, Form::Fence(_)));
            Entry {
                kinds: own.kinds.clone(),
                written: written.map(|kind| kind.beginning()),
                language,
                role: own.role,
                opens: own.opens,
                echoes: own.echoes,
                opens_block: own.opens_block,
                places: places_after.get(&id).copied().unwrap_or(0),
            }
        };
        let entries = order.iter().map(entry).collect();
        Ok(Self { regular, entries, rows: rows.values().to_vec(), places: lists.values().to_vec() })
    }
}

impl Regular {
    /// Each reading of a context with the texts that all its kinds match, and the openers of the fences.
    fn languages_in(&self, reader: &mut Reader, context: usize) -> Result<Vec<(Option<ReadingId>, Dfa)>, TooLarge> {
        let scan = Scan::new(self, reader, context)?;
        let opens = |state| self.matching(state, Part::Openers).any(|fence| reader.active(context).contains(&fence));
        let opens = Vec::from_iter(self.product.states().map(opens));
        let mut languages = vec![(None, self.product.accepting(|state| opens[state as usize]))];
        for id in BTreeSet::from_iter(scan.readings.iter().flatten().map(|id| id.0)).into_iter().map(ReadingId) {
            let kinds = &reader.reading(id).kinds;
            let is_fence = self.owners.contains(&(kinds[0], Part::Fenced));
            let is_alive =
                |state: u32, kind| self.alive[state as usize].iter().any(|&(index, _)| self.owners[index].0 == kind);
            let step = |&state: &u32, cell| {
                self.product
                    .step(state, cell)
                    .filter(|&to| !opens[to as usize] && kinds.iter().all(|&kind| is_alive(to, kind)))
            };
            let accepts =
                |&state: &u32| kinds.iter().all(|&kind| self.matching(state, Part::Members).any(|own| own == kind));
            languages.push((
                Some(id),
                match is_fence {
                    true => scan.graph.accepting(|state| scan.readings[state as usize] == Some(id)),
                    false => Dfa::build(self.cells.count(), 0, step, accepts)?,
                },
            ));
        }
        languages.retain(|(_, language)| !language.is_empty());
        Ok(languages)
    }
}
