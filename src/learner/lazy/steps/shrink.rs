//! Shrink: cut the derivation of a rejected sentence down to the rules that make it wrong.

use crate::learner::lazy::session::Session;
use crate::learner::lazy::working::{Derivation, Fill, Model, RuleId};
use crate::{Answer, Result};

impl Session<'_> {
    /// Gives up after `patience` smaller sentences in a row have been accepted.
    pub fn shrink(&mut self, model: &Model, mut derivation: Derivation, patience: usize) -> Result<Derivation> {
        'smaller: loop {
            let length = model.spell(&derivation).len();
            let mut options: Vec<_> =
                smaller(model, &derivation).into_iter().map(|option| (model.spell(&option), option)).collect();
            options.retain(|(word, _)| word.len() < length);
            // What is known to be rejected comes first, and then what halves the sentence.
            options.sort_by_cached_key(|(word, _)| match self.answers.get(word) {
                Some(Answer::No) => (0, word.len()),
                Some(_) => (2, 0),
                None => (1, word.len().abs_diff(length * 3 / 5)),
            });
            let mut accepted: Vec<&Derivation> = Vec::new();
            for (index, (word, option)) in options.iter().enumerate() {
                // Little is to be had from a part of what was accepted.
                let is_part =
                    |whole: &&Derivation| option.iter().all(|rule| whole.contains(rule)) && option.len() < whole.len();
                if self.answers.get(word).is_none() && accepted.iter().any(is_part) && length > 12 {
                    continue;
                }
                if self.ask_before(word, options[index + 1..].iter().take(patience).map(|(word, _)| word.clone()))?
                    == Answer::No
                {
                    derivation = option.clone();
                    continue 'smaller;
                }
                accepted.push(option);
                if accepted.len() >= patience {
                    break;
                }
            }
            return Ok(derivation);
        }
    }
}

/// Each node in its shortest context, with a short word for it, and with a like node from below in its place.
fn smaller(model: &Model, derivation: &[RuleId]) -> Vec<Derivation> {
    let mut options = Vec::new();
    for node in 0..derivation.len() {
        let subtree = model.subtree(derivation, node);
        let head = model.rule(derivation[node]).head;
        let with = |inner: &[RuleId]| [&derivation[..node], inner, &derivation[subtree.end..]].concat();
        options.push(model.embed(derivation[subtree.clone()].to_vec(), &[], &mut Fill::Least));
        for mut fill in [Fill::Least, Fill::Solid] {
            let mut inner = Vec::new();
            model.grow(head, &mut fill, &mut inner);
            options.push(with(&inner));
        }
        let like = subtree.clone().skip(1).filter(|&below| model.rule(derivation[below]).head == head);
        options.extend(like.take(2).map(|below| with(&derivation[model.subtree(derivation, below)])));
    }
    options.sort();
    options.dedup();
    options
}
