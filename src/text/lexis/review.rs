//! The lexer's audit on sentences of the rules, which put tokens side by side as no example does.

use fastrand::Rng;

use super::{Reading, Study};
use crate::learner::asker::{Answers, Respondent, all, pause};
use crate::lexer::{Lexeme, Scanner, Token};
use crate::oracle::Fingerprint;
use crate::text::site::Probe;
use crate::{Grammar, Result};

/// A round draws so many sentences, of these lengths.
const SENTENCES: usize = 96;
const LENGTHS: std::ops::Range<usize> = 8..129;

/// The review ends after so many rounds, or so many faults that it cannot mend.
const MOST_ROUNDS: usize = 12;
const MOST_FAILURES: usize = 24;

/// What a mend may do to the tokens of the examples.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::text) enum Leeway {
    /// It may mark further gaps, which the rules then have to learn.
    Markers,
    None,
}

impl Reading<'_> {
    /// Mends the lexer where the oracle accepts the plain spelling of a sentence of the rules, and rejects another.
    pub(in crate::text) fn review(
        &mut self,
        rules: &Grammar<Token>,
        leeway: Leeway,
        seed: u64,
        oracle: &mut dyn Respondent<String>,
    ) -> Result<()> {
        let Some(notes) = self.notes.clone() else { return Ok(()) };
        let mut answers = Answers::default();
        let probe = Probe::new(&mut answers);
        let mut study = notes.with(&probe);
        probe.run(oracle, study.review(rules, leeway, &mut Rng::with_seed(seed)))?;
        *self = study.into_reading();
        Ok(())
    }
}

impl Study<'_, '_, '_> {
    async fn review(&mut self, rules: &Grammar<Token>, leeway: Leeway, rng: &mut Rng) {
        self.probe.begin("text audit");
        let (mut sampler, mut speller) = (rules.sampler(rng.u64(..)), self.speller());
        let mut failures = 0;
        for _ in 0..MOST_ROUNDS {
            let drawn = (0..4 * SENTENCES).filter_map(|_| {
                let length = sampler.random_length(LENGTHS);
                let tokens = sampler.sample_reaching(length, None)?;
                Some((speller.random(&tokens, rng)?, tokens))
            });
            let drawn = Vec::from_iter(drawn.take(SENTENCES));
            let verdicts = all(drawn.iter().map(|(varied, _)| self.probe.rejects(varied.text()))).await;
            let (mut faults, mut mends, mut wrong) = (0, 0, 0);
            for ((varied, tokens), _) in drawn.iter().zip(verdicts).filter(|(_, is_rejected)| *is_rejected) {
                wrong += 1;
                // An earlier mend may have dealt with it.
                if failures < MOST_FAILURES
                    && speller.printer.scanner().reads(&varied.text(), tokens)
                    && let Some(plain) = speller.spelling(tokens)
                    && self.probe.accepts(plain.text()).await
                {
                    faults += 1;
                    let before = (self.draft.clone(), self.choices.made.clone());
                    if self.mend(tokens, plain, varied, None, &mut speller).await
                        && before.0.specimens == self.draft.specimens
                        && let Some(sentences) = self.sentences_within(leeway, speller.printer.scanner()).await
                    {
                        (self.sentences, speller) = (sentences, self.speller());
                        mends += 1;
                    } else {
                        failures += 1;
                        (self.draft, self.choices.made) = before;
                    }
                }
            }
            log::debug!("of {} spellings {wrong} fail, {faults} are at fault, and {mends} are mended", drawn.len());
            if mends == 0 {
                return;
            }
        }
    }

    /// The tokens that the examples have now, unless they differ too much from those of the `earlier` scanner.
    async fn sentences_within(&self, leeway: Leeway, earlier: &mut Scanner) -> Option<Vec<Option<Vec<Token>>>> {
        let counts = |token: &Token| leeway == Leeway::None || ![Token::TOUCH, Token::NEWLINE].contains(token);
        // The rules may read a lexeme as any of its kinds.
        let kinds = |scanner: &Scanner, lexemes: &[Lexeme]| {
            let counted = lexemes.iter().filter(|lexeme| counts(&lexeme.token));
            Fingerprint::of(&Vec::from_iter(counted.map(|lexeme| scanner.kinds(lexeme))))
        };
        let (mut sentences, scanner) = (self.sentences.clone(), &mut self.draft.lexer().scanner());
        for (example, old) in sentences.iter_mut().enumerate() {
            if let Some(old) = old {
                pause().await;
                let (before, (new, now)) = (earlier.lex(self.texts[example]).ok()?, self.read(example, scanner)?);
                let is_same = old.iter().copied().filter(counts).eq(new.iter().copied().filter(counts));
                *old = (is_same && kinds(earlier, &before) == kinds(scanner, &now)).then_some(new)?;
            }
        }
        Some(sentences)
    }
}
