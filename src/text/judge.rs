//! The oracle as the structure learner sees it: tokens are spelled as text.

use hashbrown::HashMap;

use super::joints::Joints;
use super::lexicon::{Kind, Lexicon, Piece, triples};
use super::probe::{Mode, Probe};
use super::shapes::body::JUNK;
use crate::learner::lazy::{Judge, Token};
use crate::{Answer, Limit, Result, Teacher};

pub(super) struct Speller<'l, 'a, 'o> {
    lexicon: &'l Lexicon,
    joints: Joints,
    /// For each keyword that may also be a name, the token of those names.
    soft: HashMap<Token, Token>,
    /// For each class whose specimen is in another class too, a member that is not.
    telling: HashMap<Token, String>,
    probe: &'l mut Probe<'a, 'o>,
}

impl<'l, 'a, 'o> Speller<'l, 'a, 'o> {
    /// The keywords of one word that are checked for being read as names.
    const MOST_RENAMINGS: usize = 4;

    pub(super) fn new(lexicon: &'l Lexicon, probe: &'l mut Probe<'a, 'o>) -> Self {
        let tokens = || (0..).map(Token).zip(lexicon.kinds());
        let soft = tokens().filter_map(|(token, kind)| {
            let (Piece::Literal(word) | Piece::Keyword(word)) = &kind.piece else { return None };
            let name = Kind { piece: Piece::Class(lexicon.classifier.class_with_keyword(word)?), tight: kind.tight };
            Some((token, tokens().find(|(_, other)| **other == name)?.0))
        });
        let telling = tokens().filter_map(|(token, kind)| match kind.piece {
            Piece::Class(id) => Some((token, lexicon.classifier.telling_member(id)?)),
            _ => None,
        });
        Self { lexicon, joints: Joints::of(lexicon), soft: soft.collect(), telling: telling.collect(), probe }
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
    ///
    /// Between new neighbours, a class is spelled by a member that cannot pass as one of another class.
    fn spell(&self, word: &[Token]) -> Option<Vec<char>> {
        let mut parts = self.joints.are_read_back(self.lexicon, word).then(|| self.lexicon.spell_apart(word))?;
        let mut told = Vec::new();
        for (index, triple) in triples(word).enumerate() {
            if let Some(member) = triple[1].and_then(|token| self.telling.get(&token))
                && !self.lexicon.has_shown(triple)
                && !told.contains(&member)
            {
                parts[2 * index + 1].clone_from(member);
                told.push(member);
            }
        }
        Some(parts.concat().chars().collect())
    }

    /// Texts that pass if the word passes for a wrong reason, each with the answer that the word then gets.
    ///
    /// Tokens within free text are the token of that text. A keyword that could be a name may still be a keyword.
    fn misreadings(&self, word: &[Token]) -> Vec<(Vec<char>, Answer)> {
        let as_text = self.with_junk(word).map(|text| (text, Answer::No));
        as_text.into_iter().chain(self.with_names(word).map(|text| (text, Answer::Unknown))).collect()
    }

    /// The word with a name in place of a keyword, for each such keyword that has a neighbour that is new to it.
    fn with_names(&self, word: &[Token]) -> impl Iterator<Item = Vec<char>> {
        let doubtful = triples(word).enumerate().filter_map(|(index, [before, token, after])| {
            let name = *self.soft.get(&token?)?;
            let known = [(before, token), (token, after)].iter().all(|joint| self.lexicon.seen.contains_key(joint));
            (!known).then(|| self.lexicon.spell(&[&word[..index], &[name], &word[index + 1..]].concat()))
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
            for (misread, verdict) in self.misreadings(word) {
                if self.ask_text(&misread)? == Answer::Yes {
                    return Ok(verdict);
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
