//! The oracle as the structure learner sees it: tokens are spelled as text.

use hashbrown::{HashMap, HashSet};

use super::joints::Joints;
use super::lexicon::{Lexicon, Piece, triples};
use super::probe::{Mode, Probe};
use super::shapes::body::JUNK;
use crate::learner::lazy::{Judge, Token};
use crate::{Answer, Limit, Result, Teacher};

/// How a sentence of tokens can pass for a wrong reason.
#[derive(Clone, Copy)]
enum Misreading {
    /// Tokens are a part of free text.
    AsText,
    /// The keyword between these neighbours is a name.
    AsName([Option<Token>; 3]),
}

pub(super) struct Speller<'l, 'a, 'o> {
    lexicon: &'l Lexicon,
    joints: Joints,
    /// For each keyword that may also be a name, the token of those names.
    soft: HashMap<Token, Token>,
    /// Those keywords between neighbours with which a name has failed.
    keywords: HashSet<[Option<Token>; 3]>,
    /// For each class, the members that may fail where its specimen passes.
    telling: HashMap<Token, Vec<String>>,
    probe: &'l mut Probe<'a, 'o>,
}

impl<'l, 'a, 'o> Speller<'l, 'a, 'o> {
    /// The keywords of one word that are checked for being read as names.
    const MOST_RENAMINGS: usize = 4;

    pub(super) fn new(lexicon: &'l Lexicon, probe: &'l mut Probe<'a, 'o>) -> Self {
        let tokens = || lexicon.tokens_with_kinds();
        let soft = tokens().filter_map(|(token, kind)| Some((token, lexicon.name_for(kind)?)));
        let telling = tokens().filter_map(|(token, kind)| match kind.piece {
            Piece::Class(id) => Some((token, lexicon.classifier.telling_members(id))),
            _ => None,
        });
        Self {
            lexicon,
            joints: Joints::of(lexicon),
            soft: soft.collect(),
            keywords: HashSet::new(),
            telling: telling.collect(),
            probe,
        }
    }

    fn teacher(&mut self) -> Result<&mut Teacher<'o, char>> {
        match self.probe.mode {
            Mode::Halted => Err(Limit::Interrupted.into()),
            _ => Ok(self.probe.teacher),
        }
    }

    fn ask_text(&mut self, text: &[char]) -> Result<Answer> {
        let answer = self.teacher()?.ask(text)?;
        if answer == Answer::No {
            self.probe.answers.note_rejection(text);
        }
        Ok(answer)
    }

    /// The text of the tokens, unless it would be read as other tokens. Then they are no sentence, whatever it is.
    fn spell(&self, word: &[Token]) -> Option<Vec<char>> {
        self.joints.are_read_back(self.lexicon, word).then(|| self.spell_telling(word, 0))
    }

    /// The text with a telling member for each class, where it first stands between new neighbours.
    fn spell_telling(&self, word: &[Token], turn: usize) -> Vec<char> {
        let mut parts = self.lexicon.spell_apart(word);
        let mut told = Vec::new();
        for (index, triple) in triples(word).enumerate() {
            let members = triple[1].and_then(|token| self.telling.get(&token));
            if let Some(member) = members.and_then(|members| members.get(turn).or(members.last()))
                && !self.lexicon.has_shown(triple)
                && !told.contains(&member)
            {
                parts[2 * index + 1].clone_from(member);
                told.push(member);
            }
        }
        parts.concat().chars().collect()
    }

    /// Texts that pass if the word passes for a wrong reason.
    fn misreadings(&self, word: &[Token]) -> Vec<(Vec<char>, Misreading)> {
        let as_text = self.with_junk(word).map(|text| (text, Misreading::AsText));
        as_text.into_iter().chain(self.with_names(word)).collect()
    }

    /// The word with a name in place of a keyword, for each such keyword that has a neighbour that is new to it.
    fn with_names(&self, word: &[Token]) -> impl Iterator<Item = (Vec<char>, Misreading)> {
        let doubtful = triples(word).enumerate().filter_map(|(index, triple @ [before, token, after])| {
            let name = *self.soft.get(&token?)?;
            let known = [(before, token), (token, after)].iter().all(|joint| self.lexicon.seen.contains_key(joint));
            let renamed = || self.lexicon.spell(&[&word[..index], &[name], &word[index + 1..]].concat());
            (!known && !self.keywords.contains(&triple)).then(|| (renamed(), Misreading::AsName(triple)))
        });
        doubtful.take(Self::MOST_RENAMINGS)
    }

    /// The word with junk before the first token that free text could hold and that comes in a new order.
    fn with_junk(&self, word: &[Token]) -> Option<Vec<char>> {
        let doubtful = |triple: [Option<Token>; 3]| {
            triple[2].is_some_and(|next| self.joints.may_be_text(next)) && !self.lexicon.has_shown(triple)
        };
        let before = triples(word).position(doubtful)?;
        let mut parts = self.lexicon.spell_apart(word);
        parts[2 * before + 2].push_str(JUNK);
        Some(parts.concat().chars().collect())
    }
}

impl Judge for Speller<'_, '_, '_> {
    fn ask(&mut self, word: &[Token]) -> Result<Answer> {
        let Some(text) = self.spell(word) else { return Ok(Answer::No) };
        let answer = self.ask_text(&text)?;
        if answer == Answer::Yes {
            for turn in 1..self.telling.values().map(Vec::len).max().unwrap_or(0) {
                if self.ask_text(&self.spell_telling(word, turn))? == Answer::No {
                    return Ok(Answer::No);
                }
            }
            for (misread, how) in self.misreadings(word) {
                match (self.ask_text(&misread)?, how) {
                    (Answer::Yes, Misreading::AsText) => return Ok(Answer::No),
                    // A keyword that could be a name may still be a keyword.
                    (Answer::Yes, Misreading::AsName(_)) => return Ok(Answer::Unknown),
                    (Answer::No, Misreading::AsName(triple)) => drop(self.keywords.insert(triple)),
                    _ => {}
                }
            }
        }
        Ok(answer)
    }

    fn known(&mut self, word: &[Token]) -> Option<Answer> {
        self.spell(word).map_or(Some(Answer::No), |text| self.probe.teacher.known(&text))
    }

    fn prefetch(&mut self, words: &[Vec<Token>]) -> Result<()> {
        let (words, texts): (Vec<_>, Vec<_>) = words.iter().filter_map(|word| Some((word, self.spell(word)?))).unzip();
        let answers = self.teacher()?.ask_all(&texts)?;
        let accepted = words.into_iter().zip(answers).filter(|(_, answer)| *answer == Answer::Yes);
        let checks: Vec<_> =
            accepted.filter_map(|(word, _)| Some(self.misreadings(word).into_iter().next()?.0)).collect();
        self.teacher()?.ask_all(&checks).map(drop)
    }

    fn width(&self) -> usize {
        self.probe.teacher.width()
    }

    fn begin(&mut self, step: &'static str) {
        self.probe.teacher.begin(step);
    }

    fn checkpoint(&mut self) -> Result<()> {
        self.teacher()?.checkpoint()
    }

    fn check_size(&mut self, size: usize) -> Result<()> {
        self.teacher()?.check_size("grammar", size as u64)
    }
}
