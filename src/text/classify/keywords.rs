//! Keywords: words that look like names and are none, or not everywhere.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use hashbrown::HashSet;

use super::discover::is_open;
use super::{ClassId, Classifier, Read, Role};
use crate::Result;

use crate::text::cut::{Cut, Cutter, Shape};
use crate::text::probe::Probe;
use crate::text::site::{Site, Slot};

/// The most words that are tried one by one.
const MOST_WORDS: usize = 200;

impl Classifier {
    /// Tries the words that come in several texts, which is cheaper than finding each as the cause of a failure.
    pub(super) fn find_keywords(&mut self, sample: &[Cut], probe: &mut Probe) -> Result<()> {
        let places = sample.iter().flat_map(|cut| {
            let paired = self.pairs.as_ref().map(|pairs| pairs.roles(cut));
            let alone = move |index: &usize| paired.as_ref().is_none_or(|roles| roles[*index] == Role::Literal);
            (0..cut.lexemes.len()).filter(alone).map(move |index| (cut, index))
        });
        let common: Vec<_> = commonest(places).into_iter().filter(|&(texts, ..)| texts > 1).collect();
        let mut closed = Vec::new();
        for (_, cut, index) in common {
            if !is_open(cut, index, probe)? {
                closed.push((cut, index));
            }
        }
        let mut recased = 0;
        for (tried, &(cut, index)) in closed.iter().take(5).enumerate() {
            if tried - recased < 2 && probe.accepts(cut.slot(index).fill(&mixed_case(cut.spelling(index))))? {
                recased += 1;
            }
        }
        self.caseless = 2 * recased > closed.len().min(5);
        self.keywords
            .extend(closed.iter().map(|&(cut, index)| self.fold(cut.spelling(index)).into_owned()).collect::<Vec<_>>());
        closed.into_iter().for_each(|(cut, index)| self.note_keyword(cut, index));
        Ok(())
    }

    pub(super) fn note_keyword(&mut self, cut: &Cut, index: usize) {
        self.keywords.insert(self.fold(cut.spelling(index)).into_owned());
        self.literal_places.insert(self.place(cut, index));
    }

    /// Whether a keyword that the class's pattern matches is a member too.
    pub(super) fn has_keyword(&mut self, id: ClassId, text: &str, probe: &mut Probe) -> Result<bool> {
        let word = self.fold(text).into_owned();
        let class = &mut self.classes[id.0];
        if !class.reserved.contains(&word) && !class.unreserved.contains(&word) {
            match &class.site {
                Some(site) if class.shape == Shape::Word && !site.takes(probe, text)? => {
                    class.reserved.insert(word.clone())
                }
                _ => class.unreserved.insert(word.clone()),
            };
        }
        Ok(!class.reserved.contains(&word))
    }

    /// Finds the keywords that a name can always replace, such as `true`: they cannot replace a name everywhere.
    pub(super) fn reserve_words(&mut self, read: &[Read], probe: &mut Probe) -> Result<()> {
        let mut balance = BTreeMap::new();
        for (cut, index, role) in lexemes(read).filter(|(cut, index, _)| cut.lexemes[*index].shape == Shape::Word) {
            let word = self.fold(cut.spelling(index));
            if self.keywords.contains(&*word) && word.len() > 1 {
                *balance.entry(word).or_insert(0) += if matches!(role, Role::Class(_)) { -1 } else { 1 };
            }
        }
        let mostly_literal: Vec<_> =
            balance.into_iter().filter(|&(_, lead)| lead >= 0).map(|(word, _)| word.into_owned()).collect();
        let styles: HashSet<_> = mostly_literal.iter().map(|word| self.style(word)).collect();
        self.always_literal.extend(mostly_literal);
        for word in self.keywords.iter().cloned().collect::<BTreeSet<_>>() {
            for id in self.matching(&word, Shape::Word).collect::<Vec<_>>() {
                self.has_keyword(id, &word, probe)?;
            }
        }

        for id in (0..self.classes.len()).map(ClassId) {
            let members =
                lexemes(read).filter(|&(.., role)| role == Role::Class(id)).map(|(cut, index, _)| (cut, index));
            let words = commonest(members).into_iter().map(|(_, cut, index)| cut.spelling(index));
            let words: Vec<_> = words
                .filter(|word| styles.contains(&self.style(word)) && !self.keywords.contains(&*self.fold(word)))
                .collect();
            if words.is_empty() {
                continue;
            }
            let mut unrefuted = words.clone();
            for site in self.varied_sites(id, read, probe)? {
                unrefuted = site.filter(probe, unrefuted, |word| word.to_string())?;
            }
            for word in words.into_iter().filter(|word| !unrefuted.contains(word)) {
                let word = self.fold(word).into_owned();
                self.keywords.insert(word.clone());
                self.classes[id.0].reserved.insert(word);
            }
        }
        Ok(())
    }

    /// Which of small letters, capitals and underscores a word has. A new keyword is expected to look like a known one.
    fn style(&self, word: &str) -> [bool; 3] {
        let word = self.fold(word);
        [word.contains(char::is_lowercase), word.contains(char::is_uppercase), word.starts_with('_')]
    }

    /// A few texts with a hole wherever the class stands between new neighbours.
    fn varied_sites(&self, id: ClassId, read: &[Read], probe: &mut Probe) -> Result<Vec<Site>> {
        let mut covered = HashSet::new();
        let mut sites = Vec::new();
        let mut unused: Vec<_> = read.iter().collect();
        for _ in 0..6 {
            let holes = |(cut, roles): &Read| {
                let mut seen = covered.clone();
                let own = (0..roles.len()).filter(|&index| roles[index] == Role::Class(id));
                own.filter(|&index| seen.insert(self.neighbours(cut, index))).collect::<Vec<_>>()
            };
            let best =
                (0..unused.len()).min_by_key(|&at| (unused[at].0.text.len() / 4096, Reverse(holes(unused[at]).len())));
            let Some(text) = best.map(|at| unused.remove(at)) else { break };
            let (cut, holes) = (&text.0, holes(text));
            if sites.len() == 2 || holes.len() <= covered.len() / 4 {
                break;
            }
            let site = Site::from(Slot::new(cut.text, holes.iter().map(|&index| cut.lexemes[index].span())));
            if site.takes(probe, self.class(id).specimen())? {
                covered.extend(holes.into_iter().map(|index| self.neighbours(cut, index)));
                sites.push(site);
            }
        }
        Ok(sites)
    }

    /// Whether the words outside the classes are no vocabulary, but are themselves built by rules, as `aabb` is.
    pub(super) fn words_are_structure(&self, read: &[Read], cutter: &Cutter, probe: &mut Probe) -> Result<bool> {
        let literal = lexemes(read)
            .filter(|&(cut, index, role)| role == Role::Literal && cut.lexemes[index].shape == Shape::Word);
        let words: BTreeSet<_> =
            literal.map(|(cut, index, _)| cut.spelling(index)).filter(|word| word.len() > 1).collect();
        let pairs: Vec<_> = words.iter().flat_map(|word| word.chars().zip(word.chars().skip(1))).collect();
        let kinds = pairs.iter().collect::<HashSet<_>>().len();
        let single = |cut: &Cut| cut.lexemes.iter().filter(|lexeme| lexeme.shape != Shape::Break).count() == 1;
        let lone = read.iter().filter(|(cut, _)| single(cut) && words.contains(cut.spelling(0))).count();
        let widths = self
            .classes
            .iter()
            .filter(|class| class.name == "code" && !class.specimen().contains(char::is_numeric))
            .count();
        let repetitive = pairs.len() >= 2 * kinds.max(1) && kinds < 100;
        let likely = repetitive || 2 * lone > read.iter().filter(|(cut, _)| !cut.text.is_empty()).count() || widths > 2;
        if !likely || !cutter.spacing().is_free() {
            return Ok(likely);
        }
        // Where spaces are free, they are free between the letters of such a word too.
        let Some((cut, index, _)) = lexemes(read).filter(|&(cut, index, _)| words.contains(cut.spelling(index))).last()
        else {
            return Ok(false);
        };
        probe.accepts(
            cut.slot(index).fill(&cut.spelling(index).chars().flat_map(|letter| [letter, ' ']).collect::<String>()),
        )
    }
}

fn lexemes<'r, 't>(read: &'r [Read<'t>]) -> impl Iterator<Item = (&'r Cut<'t>, usize, Role)> {
    read.iter().flat_map(|(cut, roles)| roles.iter().enumerate().map(move |(index, &role)| (cut, index, role)))
}

/// The words of several letters, those in the most texts first: each with the count of texts and its first place.
fn commonest<'r, 't>(places: impl Iterator<Item = (&'r Cut<'t>, usize)>) -> Vec<(usize, &'r Cut<'t>, usize)> {
    let mut words = BTreeMap::new();
    for (cut, index) in places.filter(|&(cut, index)| cut.key(index) == "w") {
        let word = cut.spelling(index);
        if word.len() > 1 && word.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'_') {
            let (found, last) = words.entry(word).or_insert(((1, cut, index), cut));
            found.0 += usize::from(!std::ptr::eq(*last, cut));
            *last = cut;
        }
    }
    let mut words: Vec<_> = words.into_values().map(|(found, _)| found).collect();
    words.sort_by_key(|&(texts, ..)| Reverse(texts));
    words.truncate(MOST_WORDS);
    words
}

/// The word with its letters small and capital by turns.
fn mixed_case(word: &str) -> String {
    let recase = |(index, letter): (usize, char)| {
        if index % 2 == 0 { letter.to_ascii_lowercase() } else { letter.to_ascii_uppercase() }
    };
    word.chars().enumerate().map(recase).collect()
}
