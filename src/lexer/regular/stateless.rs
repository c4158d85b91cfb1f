//! Lexers that read the same way at every place, for tools that have only a list of regular expressions.

use std::collections::{BTreeMap, BTreeSet};

use super::table::{Entry, Table, Verdict};
use super::{Dfa, TooLarge};
use crate::lexer::{Lexer, Token};
use crate::symbol::Interner;

/// The product of a table's entries.
pub(crate) struct Contest<'t> {
    table: &'t Table,
    graph: Dfa,
    /// By state, the entries that match, the winner first.
    matches: Vec<Vec<usize>>,
}

impl Table {
    /// Whether the entries alone say how a text is read, given the tokens of the rules. If they do, this adds traps
    /// for the tokens that must not touch.
    pub(crate) fn drop_state(&mut self, lexer: &Lexer, used: &BTreeSet<Token>) -> Result<bool, TooLarge> {
        let is_marked = |row: usize| self.rows[row].contains(&Verdict::Marked);
        let is_simple = |places: &Vec<usize>| {
            let is_open = self.rows[places[0]].last() == Some(&Verdict::Plain);
            is_open && !is_marked(places[2]) && places.chunks(3).all(|own| own == &places[..3])
        };
        if used.iter().any(|token| token.is_marker())
            || !lexer.indentation.modes.is_empty()
            || lexer.nests.iter().any(|nest| !nest.forbids.is_empty())
            || self.entries.iter().any(|entry| entry.echoes)
            || self.rows.iter().flatten().any(|&verdict| verdict == Verdict::Barred)
            || is_marked(self.places[0][0])
            || !self.places.iter().all(is_simple)
        {
            return Ok(false);
        }
        // After each entry, the cells that begin a token which must not touch it. They must begin no other.
        let mut banned = Vec::new();
        for entry in &self.entries {
            let firsts = |wanted| {
                let those = self.entries.iter().zip(&self.rows[self.places[entry.places][0]]);
                let those =
                    those.filter(|(_, verdict)| **verdict == wanted).flat_map(|(next, _)| next.language.steps(0));
                BTreeSet::from_iter(those.map(|(cell, _)| cell))
            };
            banned.push(firsts(Verdict::Marked));
            if !firsts(Verdict::Marked).is_disjoint(&firsts(Verdict::Plain)) {
                return Ok(false);
            }
        }
        let contest = self.contest()?;
        let step = |&(state, _): &(Option<u32>, bool), cell| {
            let (next, winner) = (contest.graph.step(state?, cell), contest.winner(state?));
            let touches = winner.is_some_and(|winner| banned[winner].contains(&cell));
            (next.is_some() || touches)
                .then_some((next, touches && next.is_none_or(|next| contest.winner(next).is_none())))
        };
        let touching = Dfa::build(self.regular.cells.count(), (Some(0), false), step, |&(_, touches)| touches)?;
        self.entries.extend((!touching.is_empty()).then(|| Entry::trap(touching)));
        Ok(true)
    }

    pub(crate) fn contest(&self) -> Result<Contest<'_>, TooLarge> {
        let languages = Vec::from_iter(self.entries.iter().map(|entry| entry.language.clone()));
        let (graph, states) = super::product(&languages, &self.regular.cells)?;
        let matches = |alive: &super::Alive| {
            alive.iter().filter(|&&(index, state)| languages[index].accepts(state)).map(|&(index, _)| index).collect()
        };
        Ok(Contest { table: self, graph, matches: states.iter().map(matches).collect() })
    }
}

impl Contest<'_> {
    fn winner(&self, state: u32) -> Option<usize> {
        self.matches[state as usize].first().copied()
    }

    /// Where an entry matches and yet does not win: the text begins with a word of the first language of one of these
    /// pairs, and no word of the second follows that.
    pub(crate) fn rivals(&self, entry: usize) -> Result<Vec<(Dfa, Dfa)>, TooLarge> {
        let width = self.table.regular.cells.count();
        let to_win = self.graph.distances(|state| self.winner(state) == Some(entry));
        let to_match = self.graph.distances(|state| self.matches[state as usize].contains(&entry));
        let loses =
            |&(state, has_matched): &(u32, bool)| has_matched && self.winner(state).is_some_and(|own| own != entry);
        let is_lost = |at: &(u32, bool)| loses(at) && to_win[at.0 as usize].is_none();
        let (graph, states) = Dfa::explore(width, (0, false), |at, cell| {
            let next = self
                .graph
                .step(at.0, cell)
                .filter(|&next| !is_lost(at) && (at.1 || to_match[next as usize].is_some()))?;
            Some((next, at.1 || self.matches[next as usize].contains(&entry)))
        })?;
        let (mut sequels, mut groups) = (Interner::default(), BTreeMap::<u32, BTreeSet<u32>>::new());
        for (index, at) in (0..).zip(&states).filter(|(_, at)| loses(at)) {
            // The shortest texts that give a longer lexeme.
            let is_longer = |&(state, has_moved): &(u32, bool)| has_moved && self.winner(state).is_some();
            let step =
                |from: &(u32, bool), cell| Some((self.graph.step(from.0, cell).filter(|_| !is_longer(from))?, true));
            let longer = if is_lost(at) { Dfa::default() } else { Dfa::build(width, (at.0, false), step, is_longer)? };
            groups.entry(sequels.intern(&longer)).or_default().insert(index);
        }
        let pair = |(&longer, ends): (&u32, &BTreeSet<u32>)| {
            (graph.accepting(|state| ends.contains(&state)), sequels.values()[longer as usize].clone())
        };
        Ok(groups.iter().map(pair).collect())
    }
}
