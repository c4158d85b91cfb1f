//! Names that have to agree with each other, as a label and its jump do. No grammar can say that.

use std::collections::BTreeMap;

use super::Study;
use crate::learner::asker::filter;
use crate::lexer::{Form, Pattern, Token};
use crate::text::chars::sibling;
use crate::text::site::{Edit, edited};

/// At most one example in so many is left out for such names.
const RARE: usize = 10;

impl Study<'_, '_, '_> {
    /// Leaves out the examples with such names, if they are few. Their rules would derive little else that is valid.
    pub(super) async fn leave_out_agreements(&mut self) {
        self.probe.begin("keywords");
        let (draft, most) = (&self.draft, self.texts.len() / RARE);
        let mut users = BTreeMap::<Token, Vec<usize>>::new();
        for (example, sentence) in self.sentences.iter().enumerate().filter(|_| self.is_thorough()) {
            let words = sentence.iter().flatten().filter(|&&token| draft.family(token) == draft.word);
            for &keyword in words.filter(|&&token| draft.text(token).is_some()) {
                users.entry(keyword).or_default().push(example);
            }
        }
        let mut scanner = draft.lexer().scanner();
        let trials = users.into_iter().filter_map(|(keyword, mut examples)| {
            let repeating = examples.windows(2).find(|pair| pair[0] == pair[1])?[0];
            examples.dedup();
            let (text, name) = (self.texts[repeating], draft.text(keyword)?);
            let uses = scanner.lex(text).ok()?.into_iter().filter(|lexeme| text[lexeme.span.clone()] == *name);
            let edits = Vec::from_iter(uses.map(|lexeme| Edit::new(lexeme.span, sibling(name))));
            let alone = Vec::from_iter(edits.iter().take(3).map(|edit| edit.applied_to(text)));
            (examples.len() <= most).then(|| (keyword, examples, edited(text, &edits), alone))
        });
        let agreeing = filter(Vec::from_iter(trials), async |(.., together, alone)| {
            self.probe.accepts(together.clone()).await
                && !filter(alone, async |text| self.probe.rejects(text.to_string()).await).await.is_empty()
        })
        .await;
        let mut examples = Vec::from_iter(agreeing.iter().flat_map(|(_, examples, ..)| examples).copied());
        examples.sort_unstable();
        examples.dedup();
        if examples.is_empty() || examples.len() > most {
            return;
        }
        for (keyword, ..) in agreeing {
            log::debug!("{:?} has to agree", self.draft.text(keyword));
            self.draft.kind_mut(keyword).form = Form::Pattern(Pattern::NOTHING);
        }
        for example in examples {
            self.sentences[example] = None;
            self.choices.left_out.insert(example);
        }
    }
}
