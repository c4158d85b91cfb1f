//! What the learner has found out about the language, apart from the grammar.

mod answers;
mod brackets;
mod counts;
mod habits;
mod history;
mod neighbours;
mod odds;

pub(super) use answers::{Answers, Judged};
pub(super) use brackets::Brackets;
pub(super) use counts::Counts;
pub(super) use habits::Habits;
pub(super) use history::{Failure, History};
pub(super) use neighbours::{Neighbours, Seam};
pub(super) use odds::{Clue, Clues, Guess, Odds};
