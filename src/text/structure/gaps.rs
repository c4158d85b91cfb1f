//! Gaps that may not be closed, between tokens that the rules make neighbours and no example does.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ops::Range;

use hashbrown::HashSet;

use super::Structure;
use crate::Result;
use crate::learner::asker::{Answers, all, failing};
use crate::lexer::{Joint, Lexer, Token, Tokens};
use crate::text::examiner::Examiner;
use crate::text::lexis::Reading;
use crate::text::site::{Edit, Probe, edited};

/// So many sentences are searched for such neighbours.
const SAMPLES: usize = 200;

/// A blank in a text, and the tokens on both sides of it.
#[derive(Clone)]
struct Gap {
    span: Range<usize>,
    pair: [Token; 2],
}

impl Structure<'_> {
    /// Has the lexer mark where those tokens touch, if the oracle refuses that. The rules have no mark there.
    ///
    /// Only a format that already minds some gap is asked.
    pub(super) fn keep_gaps_open(&mut self, reading: &mut Reading, seed: u64, examiner: &mut Examiner) -> Result<()> {
        if self.lexer.touch.is_empty() {
            return Ok(());
        }
        let sentences = reading.examples.iter().map(|(_, sentence)| sentence);
        let mut seen: HashSet<_> =
            sentences.flat_map(|sentence| sentence.windows(2)).map(|pair| [pair[0], pair[1]]).collect();
        let mut samples = Vec::from_iter(self.rules.sampler(seed).take(SAMPLES));
        samples.sort_by_key(Vec::len);
        let (scanner, mut trials) = (RefCell::new(self.lexer.scanner()), Vec::new());
        let closed = |text: &str, tokens: &[Token], gaps: &[Gap]| {
            let text = edited(text, &Vec::from_iter(gaps.iter().map(|gap| Edit::new(gap.span.clone(), ""))));
            scanner.borrow_mut().reads(&text, tokens).then_some(text)
        };
        for tokens in samples {
            let Some(text) = reading.speller.exact_text(&tokens) else { continue };
            let lexemes = scanner.borrow_mut().lex(&text).unwrap_or_default();
            let gaps = lexemes.windows(2).zip(tokens.windows(2));
            let gaps =
                gaps.map(|(own, pair)| Gap { span: own[0].span.end..own[1].span.start, pair: [pair[0], pair[1]] });
            let gaps = Vec::from_iter(gaps.filter(|gap| {
                let is_new = text.get(gap.span.clone()) == Some(" ") && !seen.contains(&gap.pair);
                is_new && closed(&text, &tokens, std::slice::from_ref(gap)).is_some() && seen.insert(gap.pair)
            }));
            trials.push((text, tokens, gaps));
        }
        let mut answers = Answers::default();
        let probe = Probe::new(&mut answers);
        probe.begin("spacing");
        let needed = all(trials.iter().map(async |(text, tokens, gaps)| {
            let passes = async |gaps: &[Gap]| match closed(text, tokens, gaps) {
                Some(text) => !probe.rejects(text).await,
                None => false,
            };
            let needed = failing(vec![gaps.clone()], passes).await;
            if needed.is_empty() || probe.accepts(text.clone()).await { needed } else { Vec::new() }
        }));
        let mut rights = BTreeMap::<_, Vec<_>>::new();
        for Gap { pair: [left, right], .. } in probe.run(examiner, needed)?.into_iter().flatten() {
            rights.entry(left).or_default().push(right);
        }
        for (left, rights) in rights {
            let mut definition = (*self.lexer).clone();
            let (left, right) = (Tokens::Only([left].into()), Tokens::Only(rights.into_iter().collect()));
            definition.touch.push(Joint { modes: Vec::new(), left, right });
            // A lexeme of an example may be of these kinds too.
            let lexer = Lexer::unchecked(definition);
            let mut scanner = lexer.scanner();
            if reading.examples.iter().all(|(text, sentence)| scanner.reads(text, sentence)) {
                self.lexer = lexer;
            }
        }
        Ok(())
    }
}
