//! Accidents: sentences that a lenient parser accepts because it takes a keyword for a name.

use std::ops::Range;

use crate::learner::lazy::Token;
use crate::learner::lazy::session::Session;
use crate::{Answer, Result};

impl Session<'_> {
    /// Whether a token in or beside the span is in an unusual place, and a name would do there as well.
    ///
    /// It is no accident if the span with the name in it is `expected`: the grammar knows the token as a name.
    pub fn is_accident(
        &mut self,
        word: &[Token],
        span: Range<usize>,
        expected: impl Fn(&[Token]) -> bool,
    ) -> Result<bool> {
        let Some(name) = self.habits.commonest_operand() else { return Ok(false) };
        for (at, token) in word.iter().enumerate().take(span.end + 1).skip(span.start.saturating_sub(1)) {
            let habits = &self.habits;
            let usual =
                habits.may_meet(word[..at].last(), Some(token)) && habits.may_meet(Some(token), word.get(at + 1));
            let is_name =
                || span.contains(&at) && expected(&[&word[span.start..at], &[name], &word[at + 1..span.end]].concat());
            if !usual
                && !habits.is_operand(*token)
                && !is_name()
                && self.takes(word, at, name)?
                && !self.is_like(*token, name)?
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Whether the name can stand for the token where an example has it.
    fn is_like(&mut self, token: Token, name: Token) -> Result<bool> {
        let place =
            |example: &Vec<Token>| example.iter().position(|&other| other == token).map(|at| (example.clone(), at));
        self.examples.iter().find_map(place).map_or(Ok(false), |(example, at)| self.takes(&example, at, name))
    }

    fn takes(&mut self, word: &[Token], at: usize, name: Token) -> Result<bool> {
        Ok(self.ask(&[&word[..at], &[name], &word[at + 1..]].concat())? == Answer::Yes)
    }
}
