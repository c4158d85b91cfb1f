//! The oracle as the structure learner sees it: tokens are spelled as text.

use super::joints::Joints;
use super::lexicon::{Lexicon, Piece};
use crate::learner::lazy::{Judge, Token};
use crate::{Answer, Result, Teacher};

pub(super) struct Speller<'a, 'o> {
    lexicon: &'a Lexicon,
    joints: Joints,
    teacher: &'a mut Teacher<'o, char>,
}

impl<'a, 'o> Speller<'a, 'o> {
    pub(super) fn new(lexicon: &'a Lexicon, teacher: &'a mut Teacher<'o, char>) -> Self {
        Self { lexicon, joints: Joints::of(lexicon), teacher }
    }

    /// The text of the tokens, unless it would be read as other tokens. Then they are no sentence, whatever it is.
    fn spell(&self, word: &[Token]) -> Option<Vec<char>> {
        let depth = word.iter().try_fold(0usize, |depth, &token| match self.lexicon.kind(token).piece {
            Piece::Open => Some(depth + 1),
            Piece::Close => depth.checked_sub(1),
            _ => Some(depth),
        });
        let blurred = word.windows(2).any(|pair| self.joints.blur(self.lexicon, pair[0], pair[1]));
        (depth == Some(0) && !blurred).then(|| self.lexicon.spell(word))
    }
}

impl Judge for Speller<'_, '_> {
    fn ask(&mut self, word: &[Token]) -> Result<Answer> {
        self.spell(word).map_or(Ok(Answer::No), |text| self.teacher.ask(&text))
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
