//! The tokens and the structure together.

use std::collections::BTreeSet;

use hashbrown::HashSet;

use super::audit::Audit;
use super::classify::ClassId;
use super::groups::Groups;
use super::judge::Speller;
use super::lexicon::{Lexicon, Piece, triples};
use super::probe::{Answers, Probe};
use crate::learner::Caveats;
use crate::learner::lazy::{Engine, Token};
use crate::{Answer, Grammar, Result};

/// The most members of a class that each new place has to take.
const MOST_AWKWARD: usize = 3;

#[derive(Clone, Debug)]
pub(super) struct Model {
    lexicon: Lexicon,
    /// `None` until they have been looked for.
    groups: Option<Groups>,
    engine: Engine,
    seed: u64,
    /// The examples from which the lexicon was first learned.
    sample: BTreeSet<String>,
    /// The tokens of the examples, those of the sample first.
    sentences: Vec<Vec<Token>>,
    /// The sentences that the engine has yet to get, by index.
    due: Vec<usize>,
    /// The structure that has passed the audit, and the texts that the oracle rejected on the way.
    audited: Option<Grammar<Token>>,
    rejected: Vec<String>,
}

impl Model {
    /// Learns the tokens from a sample, which is sorted by length.
    pub(super) fn survey(sample: &[&str], seed: u64, probe: &mut Probe) -> Result<Self> {
        let (mut lexicon, invented) = Lexicon::survey(sample, probe)?;
        let sentences: Vec<_> =
            invented.iter().filter_map(|text| lexicon.read(text, true, probe).transpose()).collect::<Result<_>>()?;
        Ok(Self {
            lexicon,
            groups: None,
            engine: Engine::new(seed),
            seed,
            sample: sample.iter().map(|text| text.to_string()).collect(),
            due: (0..sentences.len()).collect(),
            sentences,
            audited: None,
            rejected: Vec::new(),
        })
    }

    pub(super) fn sample_size(&self) -> usize {
        self.sample.len()
    }

    /// Learns from the examples, and takes out those that the grammar now derives, also on an error.
    pub(super) fn learn(&mut self, unread: &mut Vec<String>, probe: &mut Probe) -> Result<()> {
        let mut outcome = self.read(unread, probe);
        loop {
            // The engine must get every sentence that has been read, if need be as it is.
            let mut words: Vec<_> = self.due.drain(..).map(|index| self.sentences[index].clone()).collect();
            if let (Ok(()), Some(groups)) = (&outcome, &mut self.groups) {
                let folded = probe.each(groups, &words, |groups, word, probe| groups.fold(word, &self.lexicon, probe));
                outcome = folded.map(|folded| words = folded);
            }
            self.engine.take_hints(self.lexicon.hints());
            let learning = self.engine.learn(&words, &mut Speller::new(&self.lexicon, probe));
            outcome.and(learning)?;
            let structure = self.structure();
            if self.audited.as_ref().is_some_and(|audited| audited.rules().eq(structure.rules())) {
                return Ok(());
            }
            let groups = self.groups.get_or_insert_default();
            let mut audit = Audit::new(&mut self.lexicon, groups, self.seed, probe);
            outcome = audit.run(&structure, &mut self.rejected);
            let (misfits, misplaced) = (audit.misfits, audit.misplaced);
            let mut is_final = misfits.is_empty();
            for (id, (member, sentence)) in misplaced {
                is_final &= !(outcome.is_ok() && self.take_awkward(id, member, &sentence, probe)?);
            }
            if is_final {
                self.audited = outcome.is_ok().then_some(structure);
                return outcome;
            }
            misfits.iter().for_each(|&misfit| self.groups.get_or_insert_default().expel(misfit));
            self.due.extend(
                (0..self.sentences.len())
                    .filter(|&index| self.sentences[index].iter().any(|token| misfits.contains(token))),
            );
        }
    }

    /// If the member passes wherever the examples have its class, the structure is to blame for the sentence. Each new
    /// place of the class then has to take that member too.
    fn take_awkward(&mut self, id: ClassId, member: String, sentence: &[Token], probe: &mut Probe) -> Result<bool> {
        let kinds = self.lexicon.tokens_with_kinds().filter(|(_, kind)| kind.piece == Piece::Class(id));
        let tokens: Vec<_> = kinds.map(|(token, _)| token).collect();
        let awkward = &self.lexicon.classifier.class(id).awkward;
        if awkward.len() == MOST_AWKWARD || awkward.contains(&member) {
            return Ok(false);
        }
        let mut shown = HashSet::new();
        for example in self.sentences.iter().take(self.sample.len()) {
            let mut parts = self.lexicon.spell_apart(example);
            let mut is_changed = false;
            for (index, triple) in triples(example).enumerate() {
                if triple[1].is_some_and(|token| tokens.contains(&token)) && shown.insert(triple) {
                    parts[2 * index + 1].clone_from(&member);
                    is_changed = true;
                }
            }
            if is_changed && probe.ask(parts.concat())? != Answer::Yes {
                return Ok(false);
            }
        }
        self.lexicon.classifier.class_mut(id).awkward.push(member);
        let groups = self.groups.get_or_insert_default();
        self.engine.reconsider(&tokens, sentence.iter().map(|&token| groups.head(token)).collect());
        Ok(true)
    }

    fn read(&mut self, unread: &mut Vec<String>, probe: &mut Probe) -> Result<()> {
        unread.sort_by_cached_key(|text| (!self.sample.contains(text), text.len()));
        let upcoming: Vec<_> = unread.iter().take_while(|text| self.sample.contains(*text)).cloned().collect();
        let (mut index, mut outcome) = (0, Ok(()));
        unread.retain(|text| {
            let Ok(()) = outcome else { return true };
            let doubtful = self.sample.contains(text);
            let ahead = &upcoming[index.min(upcoming.len())..];
            index += 1;
            let read = |lexicon: &mut Lexicon, text: &String, probe: &mut Probe| lexicon.read(text, doubtful, probe);
            let rehearsed = if doubtful { probe.rehearse(&self.lexicon, ahead, read) } else { Ok(()) };
            match rehearsed.and_then(|()| read(&mut self.lexicon, text, probe)) {
                Ok(Some(sentence)) => {
                    self.due.push(self.sentences.len());
                    self.sentences.push(sentence);
                    return false;
                }
                other => outcome = other.map(drop),
            }
            true
        });
        outcome?;
        if self.groups.is_none() {
            let sample = &self.sentences[..self.sentences.len().min(2 * self.sample.len())];
            self.groups = Some(probe.once(&mut self.lexicon, |lexicon, probe| Groups::find(lexicon, sample, probe))?);
        }
        Ok(())
    }

    fn structure(&self) -> Grammar<Token> {
        let folded = self.engine.grammar();
        self.groups.as_ref().map(|groups| groups.expand(&folded)).unwrap_or(folded)
    }

    pub(super) fn grammar(&self) -> Grammar<char> {
        super::output::grammar(&self.lexicon, &self.structure())
    }

    /// The sentences that are only spelled out, and every text that has been rejected and may still be derived.
    pub(super) fn caveats(&self, answers: &Answers) -> Caveats<char> {
        let Caveats { literal_examples, derived_rejections } = self.engine.caveats();
        // The engine has also been told no where the oracle accepted a text that is read as other tokens.
        let rejected =
            derived_rejections.iter().map(|word| self.lexicon.spell(word)).filter(|text| answers.was_rejected(text));
        Caveats {
            literal_examples: literal_examples.iter().map(|word| self.lexicon.spell(word)).collect(),
            derived_rejections: rejected.chain(self.rejected.iter().map(|text| text.chars().collect())).collect(),
        }
    }
}
