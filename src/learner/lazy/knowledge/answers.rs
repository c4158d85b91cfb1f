//! Every word that the oracle has judged.

use hashbrown::HashMap;

use crate::Answer;
use crate::learner::lazy::Token;
use crate::learner::lazy::working::{Model, Rule};
use crate::oracle::Fingerprint;

/// Each move is checked against this many of the latest rejections, if they are short, and this many telling ones.
/// An audit checks them all.
const RECENT: usize = 60;
const LONGEST_RECENT: usize = 24;
const TELLING: usize = 80;
/// The range of [`Answers::longest_sample`].
const SAMPLE_LENGTHS: [usize; 2] = [16, 100];

/// A word, with a summary of its tokens that rules out most rules at a glance.
#[derive(Clone, Debug)]
pub struct Judged {
    pub word: Vec<Token>,
    tokens: u128,
}

impl Judged {
    fn new(word: &[Token]) -> Self {
        Self { word: word.to_vec(), tokens: summary(word.iter().copied()) }
    }

    /// False only if no derivation of the word can use the rule.
    fn may_use(&self, rule: &Rule) -> bool {
        summary(rule.body.iter().filter_map(|sym| sym.token())) & !self.tokens == 0
    }
}

fn summary(tokens: impl Iterator<Item = Token>) -> u128 {
    tokens.fold(0, |bits, token| bits | 1 << (token.0 % u128::BITS))
}

#[derive(Clone, Debug, Default)]
pub struct Answers {
    known: HashMap<Fingerprint, Answer>,
    pub accepted: Vec<Judged>,
    pub rejected: Vec<Judged>,
    /// The rejections that some grammar has derived, which are the likeliest to catch another.
    telling: Vec<Judged>,
    /// The rejections that called for a repair. No move may let one in again.
    faults: Vec<Judged>,
    /// How far [`longest_sample`](Self::longest_sample) has been cut back, in quarters of a token.
    caution: usize,
}

impl Answers {
    pub fn get(&self, word: &[Token]) -> Option<Answer> {
        self.known.get(&Fingerprint::of(word)).copied()
    }

    pub fn count(&self) -> usize {
        self.known.len()
    }

    /// The length that samples keep to. It falls when long words go unanswered, as some parsers are slow on them.
    pub fn longest_sample(&self) -> usize {
        SAMPLE_LENGTHS[1] - self.caution / 4
    }

    /// Notes whether the oracle itself gave an answer.
    pub fn note_patience(&mut self, word: &[Token], answered: bool) {
        if word.len() > self.longest_sample() / 2 {
            self.caution = match answered {
                false => {
                    4 * (SAMPLE_LENGTHS[1] - (self.longest_sample().min(word.len()) * 2 / 3).max(SAMPLE_LENGTHS[0]))
                }
                true => self.caution.saturating_sub(1),
            };
        }
    }

    pub fn record(&mut self, word: &[Token], answer: Answer) {
        self.known.insert(Fingerprint::of(word), answer);
        match answer {
            Answer::Yes => self.accepted.push(Judged::new(word)),
            Answer::No => self.rejected.push(Judged::new(word)),
            Answer::Unknown => {}
        }
    }

    /// Records an example, whatever was said of it before.
    pub fn trust(&mut self, word: &[Token]) {
        if self.get(word) == Some(Answer::No) {
            self.forget_rejection(word);
        }
        self.record(word, Answer::Yes);
    }

    /// Takes a rejection for no answer.
    pub fn dismiss(&mut self, word: &[Token]) {
        self.forget_rejection(word);
        self.record(word, Answer::Unknown);
    }

    fn forget_rejection(&mut self, word: &[Token]) {
        self.rejected.retain(|judged| judged.word != word);
        self.faults.retain(|judged| judged.word != word);
        self.telling.retain(|judged| judged.word != word);
    }

    pub fn mark_telling(&mut self, word: &[Token]) {
        self.telling.retain(|judged| judged.word != word);
        self.telling.push(Judged::new(word));
    }

    /// The telling rejections, the latest first.
    pub fn telling(&self) -> impl Iterator<Item = &Vec<Token>> {
        self.telling.iter().rev().map(|judged| &judged.word)
    }

    pub fn mark_fault(&mut self, word: &[Token]) {
        self.faults.retain(|judged| judged.word != word);
        self.faults.push(Judged::new(word));
    }

    /// The latest accepted words of at most this length that may use the rule.
    pub fn accepted_with(&self, rule: &Rule, longest: usize) -> impl Iterator<Item = &Vec<Token>> {
        let fits = move |judged: &&Judged| judged.word.len() <= longest && judged.may_use(rule);
        self.accepted.iter().rev().filter(fits).map(|judged| &judged.word)
    }

    /// A likely rejection that is derived by `new`, which is `old` and the rule, but not by `old`.
    pub fn refutation(&self, old: &Model, new: &Model, rule: &Rule) -> Option<&Vec<Token>> {
        let recent = self.rejected.iter().rev().take(RECENT).filter(|judged| judged.word.len() <= LONGEST_RECENT);
        let likely = self.telling.iter().rev().take(TELLING).chain(recent).chain(self.faults.iter().rev());
        let mut words = likely.filter(|judged| judged.may_use(rule)).map(|judged| &judged.word);
        words.find(|word| new.accepts(word) && !old.accepts(word))
    }

    /// The same, and the rejection is then tried first.
    pub fn refute(&mut self, old: &Model, new: &Model, rule: &Rule) -> Option<Vec<Token>> {
        let word = self.refutation(old, new, rule)?.clone();
        self.mark_telling(&word);
        Some(word)
    }

    /// All rejections that the grammar derives.
    pub fn derived_rejections(&self, model: &Model) -> Vec<Vec<Token>> {
        let all = self.rejected.iter().map(|judged| &judged.word);
        all.filter(|word| model.accepts(word)).cloned().collect::<std::collections::BTreeSet<_>>().into_iter().collect()
    }
}
