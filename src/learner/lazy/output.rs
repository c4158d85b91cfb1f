//! The grammar as users get it: unambiguous lists, every example, and evidence.

use super::session::Session;
use super::working::{Model, literal};
use super::{Engine, Token};
use crate::grammar::{Context, Evidence};
use crate::learner::Caveats;
use crate::{Answer, Grammar, Result};

/// The most strings that a nonterminal's evidence shows.
const STRINGS: usize = 4;

impl Engine {
    /// A grammar that derives every example.
    pub(crate) fn grammar(&self) -> Grammar<Token> {
        let model = self.published();
        let (mut grammar, ids) = model.rules.to_grammar();
        for nt in model.rules.nonterminals().filter(|&nt| model.is_useful(nt)) {
            let context = model.context(nt);
            let accepted = |word: &&Vec<Token>| self.answers.get(&context.wrap(word)) == Some(Answer::Yes);
            let strings: Vec<_> = model.specimens(nt).iter().filter(accepted).take(STRINGS).cloned().collect();
            if !strings.is_empty() {
                grammar.set_evidence(ids[nt.index()], Evidence { contexts: vec![context], strings });
            }
        }
        self.complete_evidence(grammar)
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
        let mut rules = self.model.disambiguated();
        let mut unlearned = self.unlearned().peekable();
        if unlearned.peek().is_some() {
            let start = rules.wrap_start("literal examples");
            unlearned.for_each(|example| rules.add(start, &literal(example)));
        }
        rules.tidy()
    }

    /// Takes the evidence that is missing from the parse trees of accepted words. A nonterminal that none of them
    /// needs has nothing to show for itself, and goes.
    fn complete_evidence(&self, mut grammar: Grammar<Token>) -> Grammar<Token> {
        let mut missing = grammar.nonterminals().filter(|&id| grammar.evidence(id).is_none()).count();
        if missing == 0 || self.examples.is_empty() {
            return grammar;
        }
        let mut parser = grammar.parser();
        let mut words: Vec<_> = self.answers.accepted.iter().map(|judged| &judged.word).collect();
        words.sort_by_key(|word| word.len());
        for word in words {
            for node in parser.parse(word).iter().flat_map(|tree| tree.nodes()) {
                let mut pending = vec![node.nonterminal()];
                while let Some(id) = pending.pop() {
                    if grammar.evidence(id).is_none() {
                        let context = Context {
                            left: word[..node.span().start].to_vec(),
                            right: word[node.span().end..].to_vec(),
                        };
                        grammar.set_evidence(
                            id,
                            Evidence { contexts: vec![context], strings: vec![node.symbols().to_vec()] },
                        );
                        missing -= 1;
                    }
                }
            }
            if missing == 0 {
                break;
            }
        }
        grammar
    }
}

impl Session<'_> {
    /// Asks for a string of each nonterminal in its shortest context, where none is known.
    pub(super) fn gather_evidence(&mut self) -> Result<()> {
        self.judge.begin("audit");
        let model = self.published();
        let mut words = Vec::new();
        for nt in model.rules.nonterminals().filter(|&nt| model.is_useful(nt)) {
            let context = model.context(nt);
            let sentences: Vec<_> = model.specimens(nt).iter().map(|word| context.wrap(word)).collect();
            if sentences.iter().all(|word| self.answers.get(word) != Some(Answer::Yes)) {
                words.extend(sentences.into_iter().take(1));
            }
        }
        if let Some(index) = self.first_rejected(&words)? {
            self.faults.push(words.swap_remove(index));
        }
        Ok(())
    }
}
