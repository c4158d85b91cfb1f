//! What every learner must do, and the loop and the teacher that drive them.

mod automaton;
mod contract;
mod equivalence;
mod on_demand;
mod presentation;
mod run;
mod substitutable;
mod teacher;

use cfglearn::{Answer, Error, MembershipOracle, Result};

fn words<const N: usize>(texts: [&str; N]) -> Vec<Vec<char>> {
    texts.iter().map(|text| text.chars().collect()).collect()
}

/// An oracle that lists what it is asked, and can be made wide or broken.
struct Spy<F> {
    answer: F,
    batches: Vec<Vec<Vec<char>>>,
    width: usize,
    /// It fails once it has answered this many words.
    breaks_after: usize,
}

impl<A: Into<Answer>, F: FnMut(&[char]) -> A> Spy<F> {
    fn new(answer: F) -> Self {
        Self { answer, batches: Vec::new(), width: 1, breaks_after: usize::MAX }
    }

    fn asked(&self) -> Vec<Vec<char>> {
        self.batches.concat()
    }
}

impl<A: Into<Answer>, F: FnMut(&[char]) -> A> MembershipOracle<char> for Spy<F> {
    fn ask(&mut self, word: &[char]) -> Result<Answer> {
        Ok(self.ask_batch(&[word])?[0])
    }

    fn ask_batch(&mut self, words: &[&[char]]) -> Result<Vec<Answer>> {
        self.breaks_after = self.breaks_after.checked_sub(words.len()).ok_or_else(|| Error::oracle("it broke"))?;
        self.batches.push(words.iter().map(|word| word.to_vec()).collect());
        Ok(words.iter().map(|word| (self.answer)(word).into()).collect())
    }

    fn width(&self) -> usize {
        self.width
    }

    fn explain(&mut self, word: &[char]) -> Option<String> {
        Some(format!("{} letters", word.len()))
    }
}
