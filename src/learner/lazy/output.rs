//! The grammar as users get it: unambiguous lists, every example, and evidence.

use super::session::Session;
use super::working::{Model, Nt, literal};
use super::{Engine, Token};
use crate::grammar::{Context, Evidence};
use crate::learner::Caveats;
use crate::{Answer, Grammar, Result};

/// The most strings that a nonterminal's evidence shows.
const STRINGS: usize = 4;

impl Engine {
    /// A grammar that derives every example.
    pub(crate) fn grammar(&self) -> Grammar<Token> {
        let mut model = self.published();
        loop {
            let evidence = self.evidence(&model);
            // No accepted word needs a nonterminal without evidence, so it can go.
            if model.all().all(|(_, rule)| evidence[rule.head.index()].is_some()) {
                let (mut grammar, ids) = model.rules.to_grammar();
                let known = ids.into_iter().zip(evidence).filter_map(|(id, evidence)| Some((id, evidence?)));
                known.for_each(|(id, evidence)| grammar.set_evidence(id, evidence));
                return grammar;
            }
            model.rules.list.retain(|rule| evidence[rule.head.index()].is_some());
            model = model.rules.tidy();
        }
    }

    pub(crate) fn caveats(&self) -> Caveats<Token> {
        Caveats {
            literal_examples: self.unlearned().cloned().collect(),
            derived_rejections: self.answers.derived_rejections(&self.published()),
        }
    }

    fn unlearned(&self) -> impl Iterator<Item = &Vec<Token>> {
        self.examples.iter().filter(|example| !self.derives(example))
    }

    fn published(&self) -> Model {
        let mut rules = self.model.with_whole_lists().disambiguated();
        let mut unlearned = self.unlearned().peekable();
        if unlearned.peek().is_some() {
            let start = rules.wrap_start("literal examples");
            unlearned.for_each(|example| rules.add(start, &literal(example)));
        }
        rules.tidy().spelled_out()
    }

    /// By nonterminal: from its shortest context if the oracle was asked there, or else from an accepted word.
    fn evidence(&self, model: &Model) -> Vec<Option<Evidence<Token>>> {
        let mut evidence: Vec<_> = model.rules.nonterminals().map(|nt| self.short_evidence(model, nt)).collect();
        let mut words: Vec<_> = self.answers.accepted.iter().map(|judged| &judged.word).collect();
        words.sort_by_key(|word| word.len());
        let mut derive = model.deriver();
        for word in words {
            if evidence.iter().all(Option::is_some) {
                break;
            }
            let derivation = derive(word).unwrap_or_default();
            for (node, &id) in derivation.iter().enumerate() {
                evidence[model.rule(id).head.index()].get_or_insert_with(|| {
                    let left = model.spell(&derivation[..node]);
                    let string = model.spell(&derivation[model.subtree(&derivation, node)]);
                    let right = word[left.len() + string.len()..].to_vec();
                    Evidence { contexts: vec![Context { left, right }], strings: vec![string] }
                });
            }
        }
        evidence
    }

    fn short_evidence(&self, model: &Model, nt: Nt) -> Option<Evidence<Token>> {
        let context = model.is_useful(nt).then(|| model.context(nt))?;
        let accepted = |word: &&Vec<Token>| self.answers.get(&context.wrap(word)) == Some(Answer::Yes);
        let strings: Vec<_> = model.specimens(nt).iter().filter(accepted).take(STRINGS).cloned().collect();
        (!strings.is_empty()).then(|| Evidence { contexts: vec![context], strings })
    }
}

impl Session<'_> {
    /// Asks for a string of each nonterminal in its shortest context, where none is known.
    pub(super) fn gather_evidence(&mut self) -> Result<()> {
        self.judge.begin("audit");
        let model = self.published();
        let lacking = |&nt: &Nt| model.is_useful(nt) && self.short_evidence(&model, nt).is_none();
        let sentence = |nt: Nt| model.context(nt).wrap(&model.specimens(nt)[0]);
        let mut words: Vec<_> = model.rules.nonterminals().filter(lacking).map(sentence).collect();
        if let Some(index) = self.first_rejected(&words)? {
            self.faults.push(words.swap_remove(index));
        }
        Ok(())
    }
}
