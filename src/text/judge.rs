//! The oracle as the structure learner sees it: tokens are spelled as text.

use hashbrown::HashMap;

use super::joints::Joints;
use super::lexicon::{Kind, Lexicon, Piece, triples};
use crate::learner::lazy::{Judge, Token};
use crate::{Answer, Result, Teacher};

pub(super) struct Speller<'a, 'o> {
    lexicon: &'a Lexicon,
    joints: Joints,
    /// For each keyword that may also be a name, the token of those names.
    soft: HashMap<Token, Token>,
    teacher: &'a mut Teacher<'o, char>,
}

impl<'a, 'o> Speller<'a, 'o> {
    pub(super) fn new(lexicon: &'a Lexicon, teacher: &'a mut Teacher<'o, char>) -> Self {
        let tokens = || (0..).map(Token).zip(lexicon.kinds());
        let as_name = |(token, kind): (Token, &Kind)| {
            let (Piece::Literal(word) | Piece::Keyword(word)) = &kind.piece else { return None };
            let name = Kind { piece: Piece::Class(lexicon.classifier.class_with_keyword(word)?), tight: kind.tight };
            Some((token, tokens().find(|(_, other)| **other == name)?.0))
        };
        Self { lexicon, joints: Joints::of(lexicon), soft: tokens().filter_map(as_name).collect(), teacher }
    }

    /// The text of the tokens, unless it would be read as other tokens. Then they are no sentence, whatever it is.
    fn spell(&self, word: &[Token]) -> Option<Vec<char>> {
        self.joints.are_read_back(self.lexicon, word).then(|| self.lexicon.spell(word))
    }

    /// The word with a name in place of a keyword, for each such keyword that has a neighbour that is new to it.
    fn with_names(&self, word: &[Token]) -> Vec<Vec<char>> {
        let doubtful = triples(word).enumerate().filter_map(|(index, [before, token, after])| {
            let name = *self.soft.get(&token?)?;
            let known = [(before, token), (token, after)].iter().all(|joint| self.lexicon.seen.contains_key(joint));
            (!known).then(|| self.lexicon.spell(&[&word[..index], &[name], &word[index + 1..]].concat()))
        });
        doubtful.take(4).collect()
    }
}

impl Judge for Speller<'_, '_> {
    /// A word that passes only because a keyword is read as a name says nothing about that keyword.
    fn ask(&mut self, word: &[Token]) -> Result<Answer> {
        let answer = self.spell(word).map_or(Ok(Answer::No), |text| self.teacher.ask(&text))?;
        if answer == Answer::Yes && self.teacher.ask_all(&self.with_names(word))?.contains(&Answer::Yes) {
            return Ok(Answer::Unknown);
        }
        Ok(answer)
    }

    fn known(&mut self, word: &[Token]) -> Option<Answer> {
        self.spell(word).map_or(Some(Answer::No), |text| self.teacher.known(&text))
    }

    fn prefetch(&mut self, words: &[Vec<Token>]) -> Result<()> {
        let texts: Vec<_> = words.iter().filter_map(|word| self.spell(word)).collect();
        self.teacher.ask_all(&texts).map(drop)
    }

    fn width(&self) -> usize {
        self.teacher.width()
    }

    fn begin(&mut self, step: &'static str) {
        self.teacher.begin(step);
    }

    fn checkpoint(&mut self) -> Result<()> {
        self.teacher.checkpoint()
    }
}
