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
    /// The rejections that the grammar is allowed to derive, since repairing it did not help.
    excused: Vec<Vec<Token>>,
    /// Each scoped token, with an unscoped phrase that fits the same places.
    scoped: Vec<(Token, Vec<Token>)>,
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

    pub fn scoped_tokens(&self) -> Vec<Token> {
        self.scoped.iter().map(|&(token, _)| token).collect()
    }

    pub fn has_scoped(&self, word: &[Token]) -> bool {
        self.scoped.iter().any(|(token, _)| word.contains(token))
    }

    pub fn stand_in(&self, token: Token) -> Option<&[Token]> {
        self.scoped.iter().find(|(scoped, _)| *scoped == token).map(|(_, phrase)| &phrase[..])
    }

    /// The word with stand-ins for all its scoped tokens, and then for each alone, as another may be in its right place.
    pub fn unscoped(&self, word: &[Token]) -> Vec<Vec<Token>> {
        let present: Vec<_> = self.scoped.iter().filter(|(token, _)| word.contains(token)).collect();
        let without = |scoped: &[&(Token, Vec<Token>)]| {
            let stand_in = |token| scoped.iter().find(|(scoped, _)| scoped == token).map(|(_, phrase)| &phrase[..]);
            word.iter().flat_map(|token| stand_in(token).unwrap_or(std::slice::from_ref(token))).copied().collect()
        };
        let alone = present.chunks(1).filter(|_| present.len() > 1);
        Some(&present[..]).filter(|all| !all.is_empty()).into_iter().chain(alone).map(without).collect()
    }

    /// The earlier rejections with the token are excused, and have to be judged again.
    pub fn add_scoped(&mut self, token: Token, stand_in: Vec<Token>) {
        self.scoped.push((token, stand_in));
        let words: Vec<_> =
            self.rejected.iter().map(|judged| &judged.word).filter(|word| word.contains(&token)).cloned().collect();
        for word in words {
            self.excuse(&word);
            self.known.remove(&Fingerprint::of(&word[..]));
        }
    }

    /// Records an example, whatever was said of it before.
    pub fn trust(&mut self, word: &[Token]) {
        if self.get(word) == Some(Answer::No) {
            self.forget_rejection(word);
        }
        self.record(word, Answer::Yes);
    }

    pub fn forget_accepted(&mut self, is_doubtful: impl Fn(&[Token]) -> bool) {
        for judged in self.accepted.extract_if(.., |judged| is_doubtful(&judged.word)) {
            self.known.remove(&Fingerprint::of(&judged.word[..]));
        }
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

    pub fn mark_fault(&mut self, word: &[Token]) {
        self.faults.retain(|judged| judged.word != word);
        self.faults.push(Judged::new(word));
    }

    /// The latest accepted words of at most this length that may use the rule.
    pub fn accepted_with(&self, rule: &Rule, longest: usize) -> impl Iterator<Item = &Vec<Token>> {
        let fits = move |judged: &&Judged| judged.word.len() <= longest && judged.may_use(rule);
        self.accepted.iter().rev().filter(fits).map(|judged| &judged.word)
    }

    /// From now on the word counts as unanswered.
    pub fn excuse(&mut self, word: &[Token]) {
        self.known.insert(Fingerprint::of(word), Answer::Unknown);
        self.forget_rejection(word);
        self.excused.push(word.to_vec());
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

    /// All rejections that the grammar derives, the excused ones too.
    pub fn derived_rejections(&self, model: &Model) -> Vec<Vec<Token>> {
        let all = self.rejected.iter().map(|judged| &judged.word).chain(&self.excused);
        all.filter(|word| model.accepts(word)).cloned().collect::<std::collections::BTreeSet<_>>().into_iter().collect()
    }
}
