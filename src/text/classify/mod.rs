//! Which lexemes stand for a whole class, and which only for themselves.
//!
//! Roles are guessed from the patterns at no cost. One query then checks a whole text, with each class spelled by its
//! specimen, and only a failure is looked into.

mod class;
mod discover;
mod keywords;
mod pairs;
mod verify;

pub(super) use class::{Class, ClassId};
pub(super) use pairs::Pairs;
pub(super) use verify::first_failure;

use std::borrow::Cow;

use fastrand::Rng;
use hashbrown::{HashMap, HashSet};

use super::cut::{Cut, Cutter, RegionId, Shape};
use super::probe::Probe;
use crate::Result;
use crate::oracle::Fingerprint;

/// What a lexeme is to the structure.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Literal,
    /// Itself, in any mix of capital and small letters.
    Keyword,
    Class(ClassId),
    /// A name that the lexeme at this index repeats.
    Open(usize),
    /// The repetition of the name at this index.
    Close(usize),
}

/// A text with its verified roles.
pub(super) type Read<'t> = (Cut<'t>, Vec<Role>);

/// What classifying needs beside the text at hand.
pub(super) struct Means<'m, 'a, 'o> {
    pub(super) probe: &'m mut Probe<'a, 'o>,
    pub(super) cutter: &'m Cutter,
    /// Other texts, in which to find a like place.
    pub(super) others: &'m [Cut<'m>],
}

#[derive(Clone, Debug, Default)]
pub(super) struct Classifier {
    classes: Vec<Class>,
    pub(super) pairs: Option<Pairs>,
    /// Whether words that are in no class are structure, one character at a time.
    pub(super) by_character: bool,
    /// Whether keywords may be written in either case.
    caseless: bool,
    /// The words that somewhere stand for themselves, folded.
    keywords: HashSet<String>,
    /// The keywords that are never taken for members of a class.
    always_literal: HashSet<String>,
    /// The keywords that must keep their case, although others need not.
    cased: HashSet<String>,
    /// The keywords that are names after all, and only have to agree, as a label and its `goto` do.
    pub(super) agreeing: HashSet<String>,
    /// Each word with its neighbours, where it stands for itself.
    literal_places: HashSet<Fingerprint>,
    /// For a pair of neighbours between which the widest class fails, the class that does not, if there is one.
    narrow_places: HashMap<Fingerprint, Option<ClassId>>,
    /// How often a lexeme of no class has been found to stand for itself.
    closed: HashMap<String, u8>,
    /// The words, with `0` for each run of digits, whose digits are tokens of their own.
    compounds: HashSet<String>,
    /// The attempts to learn a class.
    attempts: usize,
}

impl Classifier {
    /// Learns the classes and keywords from a sample, which is sorted by length.
    pub(super) fn survey(sample: &[Cut], cutter: &Cutter, probe: &mut Probe) -> Result<Self> {
        probe.teacher.begin("classes");
        let pairs = probe.once(&mut (), |(), probe| Pairs::find(sample, probe))?;
        let comments = cutter.spacing().comments.iter();
        let classes = comments.map(|&id| Class::new(cutter.region(id).outline(), Shape::Region(id), None)).collect();
        let blank = Self { pairs, classes, ..Self::default() };
        let mut this = blank.clone();
        probe.once(&mut this, |this, probe| this.find_keywords(sample, probe))?;
        let mut read = Vec::new();
        for (chunk, cuts) in sample.chunks(16).enumerate() {
            read.extend(this.read_all(cuts, sample, cutter, probe)?);
            if this.words_are_structure(&read, cutter, probe)? {
                return Ok(Self { by_character: true, ..blank });
            }
            if chunk == 0 && cutter.spacing().is_free() {
                this.part_names(&read, probe)?;
            }
        }
        probe.once(&mut this, |this, probe| this.reserve_words(&read, probe))?;
        Ok(this)
    }

    /// The texts with their verified roles.
    pub(super) fn read_all<'t>(
        &mut self,
        cuts: &[Cut<'t>],
        others: &[Cut],
        cutter: &Cutter,
        probe: &mut Probe,
    ) -> Result<Vec<Read<'t>>> {
        let read = probe.each(self, cuts, |this, cut, probe| {
            let (mut cut, means) = (cut.clone(), &mut Means { probe, cutter, others });
            let guessed = this.guess(&mut cut, means)?;
            Ok(this.verify(&mut cut, guessed, means)?.map(|roles| (cut, roles)))
        })?;
        Ok(read.into_iter().flatten().collect())
    }

    pub(super) fn class(&self, id: ClassId) -> &Class {
        &self.classes[id.0]
    }

    pub(super) fn classes(&self) -> impl Iterator<Item = (ClassId, &Class)> {
        (0..).map(ClassId).zip(&self.classes)
    }

    /// Members that a place must take too, if it is to take the class: for each class that has the specimen as well,
    /// one that it lacks, and those that have failed somewhere.
    pub(super) fn telling_members(&self, id: ClassId) -> Vec<String> {
        let class = self.class(id);
        let mut rng = Rng::with_seed(0);
        let wanted = if class.shape == Shape::Word { 32 } else { 0 };
        let samples: Vec<_> = (0..wanted).map(|_| class.pattern.sampled(&mut rng)).collect();
        let overlapping =
            |member: &str| self.matching(member, Shape::Word).filter(|&other| other != id).collect::<Vec<_>>();
        let mut others = overlapping(class.specimen());
        if !others.is_empty() {
            others.extend(samples.iter().flat_map(|sample| overlapping(sample)));
            others.sort();
            others.dedup();
        }
        let mut members = class.awkward.clone();
        loop {
            let misses = |member: &&String| others.iter().filter(|&&other| !self.class(other).matches(member)).count();
            let Some(member) = samples.iter().max_by_key(misses).filter(|member| misses(member) > 0) else {
                return members;
            };
            others.retain(|&other| self.class(other).matches(member));
            members.push(member.clone());
        }
    }

    /// The class that has this keyword among its members.
    pub(super) fn class_with_keyword(&self, word: &str) -> Option<ClassId> {
        self.classes().find(|(_, class)| class.has_soft_keywords() && class.unreserved.contains(word)).map(|(id, _)| id)
    }

    pub(super) fn class_mut(&mut self, id: ClassId) -> &mut Class {
        &mut self.classes[id.0]
    }

    pub(super) fn class_of(&self, region: RegionId) -> Option<ClassId> {
        self.classes.iter().position(|class| class.shape == Shape::Region(region)).map(ClassId)
    }

    /// The likely role of each lexeme. It asks only about lexemes that no class accounts for, and may split those.
    pub(super) fn guess(&mut self, cut: &mut Cut, means: &mut Means) -> Result<Vec<Role>> {
        means.probe.teacher.begin("classes");
        self.account_for(cut, means)?;
        let mut roles =
            self.pairs.as_ref().map_or_else(|| vec![Role::Literal; cut.lexemes.len()], |pairs| pairs.roles(cut));
        for (index, role) in roles.iter_mut().enumerate().filter(|(_, role)| **role == Role::Literal) {
            *role = self.role(cut, index, &[], means.probe)?;
        }
        Ok(roles)
    }

    /// Records the members of the classes, which no later repair may lose.
    pub(super) fn commit(&mut self, cut: &Cut, roles: &[Role]) {
        let comments = cut.comments.iter().filter_map(|comment| match comment.shape {
            Shape::Region(id) => Some((Role::Class(self.class_of(id)?), comment)),
            _ => None,
        });
        for (role, lexeme) in roles.iter().copied().zip(&cut.lexemes).chain(comments).collect::<Vec<_>>() {
            let text = &cut.text[lexeme.span()];
            match (role, &mut self.pairs) {
                (Role::Class(id), _) => drop(self.classes[id.0].members.get_or_insert_with(text, str::to_owned)),
                (Role::Open(_), Some(pairs)) => drop(pairs.names.insert(text.to_owned())),
                _ => {}
            }
        }
    }

    /// The best role for a lexeme, other than the classes that have failed for it.
    fn role(&mut self, cut: &Cut, index: usize, failed: &[ClassId], probe: &mut Probe) -> Result<Role> {
        let (text, shape) = (cut.spelling(index), cut.lexemes[index].shape);
        if shape == Shape::Mark {
            return Ok(Role::Literal);
        }
        let word = self.fold(text);
        let keyword = self.keywords.contains(&*word);
        let mut fitting = Vec::new();
        if !(keyword && self.always_literal.contains(&*word)) {
            // A letter may have been taken for a keyword before the class of a few letters was known.
            let literal_here = keyword && self.literal_places.contains(&self.place(cut, index));
            let open = |id: &ClassId| !failed.contains(id) && (!literal_here || self.class(*id).name == "letter");
            for id in self.matching(text, shape).filter(open).collect::<Vec<_>>() {
                if !keyword || self.has_keyword(id, text, probe)? {
                    fitting.push(id);
                }
            }
        }
        if fitting.len() > 1
            && let Some(&Some(narrow)) = self.narrow_places.get(&self.neighbours(cut, index))
            && fitting.contains(&narrow)
        {
            return Ok(Role::Class(narrow));
        }
        let breadth = |id: &&ClassId| {
            fitting.iter().filter(|other| self.class(**id).matches(self.class(**other).specimen())).count()
        };
        Ok(match fitting[..] {
            [] if self.caseless && keyword && shape == Shape::Word && !self.cased.contains(&*word) => Role::Keyword,
            [only] => Role::Class(only),
            _ => fitting.iter().rev().max_by_key(breadth).map_or(Role::Literal, |&id| Role::Class(id)),
        })
    }

    fn matching<'s>(&'s self, text: &'s str, shape: Shape) -> impl Iterator<Item = ClassId> + 's {
        (0..self.classes.len())
            .map(ClassId)
            .filter(move |&id| self.class(id).shape == shape && self.class(id).matches(text))
    }

    /// The form under which a keyword is known.
    fn fold<'t>(&self, word: &'t str) -> Cow<'t, str> {
        if self.caseless { word.to_ascii_uppercase().into() } else { word.into() }
    }

    fn neighbours(&self, cut: &Cut, index: usize) -> Fingerprint {
        let key = |index: usize| match cut.key(index) {
            "w" | "b" if self.keywords.contains(&*self.fold(cut.spelling(index))) => self.fold(cut.spelling(index)),
            key => key.into(),
        };
        Fingerprint::of(&(key(index.wrapping_sub(1)), cut.lexemes[index].shape, key(index + 1)))
    }

    fn place(&self, cut: &Cut, index: usize) -> Fingerprint {
        Fingerprint::of(&(self.fold(cut.spelling(index)), self.neighbours(cut, index)))
    }
}
