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
    probe: &'l mut Probe<'a, 'o>,
}

impl<'l, 'a, 'o> Speller<'l, 'a, 'o> {
    pub(super) fn new(lexicon: &'l Lexicon, probe: &'l mut Probe<'a, 'o>) -> Self {
        let tokens = || (0..).map(Token).zip(lexicon.kinds());
        let as_name = |(token, kind): (Token, &Kind)| {
            let (Piece::Literal(word) | Piece::Keyword(word)) = &kind.piece else { return None };
            let name = Kind { piece: Piece::Class(lexicon.classifier.class_with_keyword(word)?), tight: kind.tight };
            Some((token, tokens().find(|(_, other)| **other == name)?.0))
        };
        Self { lexicon, joints: Joints::of(lexicon), soft: tokens().filter_map(as_name).collect(), probe }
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
        self.joints.are_read_back(self.lexicon, word).then(|| self.lexicon.spell(word))
    }

    /// Texts that pass if the word passes for a wrong reason.
    fn misreadings(&self, word: &[Token]) -> std::vec::IntoIter<Vec<char>> {
        let mut texts = self.with_names(word);
        texts.extend(self.with_junk(word));
        texts.into_iter()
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
    /// A word says nothing if it passes only because a keyword is read as a name, or tokens as free text.
    fn ask(&mut self, word: &[Token]) -> Result<Answer> {
        let Some(text) = self.spell(word) else { return Ok(Answer::No) };
        let answer = self.ask_text(&text)?;
        if answer == Answer::Yes {
            for misread in self.misreadings(word) {
                if self.ask_text(&misread)? == Answer::Yes {
                    return Ok(Answer::Unknown);
                }
            }
        }
        Ok(answer)
    }

    fn known(&mut self, word: &[Token]) -> Option<Answer> {
        self.spell(word).map_or(Some(Answer::No), |text| self.probe.teacher.known(&text))
    }

    fn prefetch(&mut self, words: &[Vec<Token>]) -> Result<()> {
        let texts: Vec<_> = words.iter().filter_map(|word| self.spell(word)).collect();
        let answers = self.teacher()?.ask_all(&texts)?;
        // `ask` will check each accepted word for a misreading.
        let accepted = words
            .iter()
            .filter(|word| self.spell(word).is_some())
            .zip(answers)
            .filter(|(_, answer)| *answer == Answer::Yes);
        let checks: Vec<_> = accepted.filter_map(|(word, _)| self.misreadings(word).next()).collect();
        if checks.len() > 1 {
            self.teacher()?.ask_all(&checks)?;
        }
        Ok(())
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
