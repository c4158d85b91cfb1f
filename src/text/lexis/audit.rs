//! Two spellings of the same tokens must get the same answer. Where they do not, one gap or member is to blame.

use fastrand::Rng;
use hashbrown::HashSet;

use super::Study;
use super::corpus::{free_text, windows};
use super::speller::Speller;
use crate::learner::asker::{all, pause};
use crate::lexer::{Lexeme, Scanner, Spelling, Token};
use crate::oracle::Fingerprint;

/// An example is checked if it has so many tokens in a new order.
const NOVEL_RUN: usize = 4;

/// How often the lexer is mended for the sake of one example.
const MOST_MENDS: usize = 24;

/// The same, once so many examples are read.
const MOST_LATE_MENDS: usize = 6;
const SETTLED: usize = 32;

/// The longest sentences that are spelled at random. In a longer one, some names would be the same by chance.
const LONGEST_AUDITED: usize = 120;

/// A mend for a random spelling is checked on so many examples.
const COMPARED: usize = 64;

/// So many random spellings are asked about together.
const BATCH: usize = 24;

impl Study<'_, '_, '_> {
    /// The tokens of an example, and its own spelling of them.
    pub(super) fn read(&self, example: usize, scanner: &mut Scanner) -> Option<(Vec<Token>, Vec<Lexeme>)> {
        let lexemes = scanner.lex(self.texts[example]).ok()?;
        let made = self.choices.made.get(example).map_or(&[][..], Vec::as_slice);
        let choose = |lexeme: &Lexeme| match scanner.kinds(lexeme) {
            &[only] => only,
            kinds => {
                let made = made.binary_search_by_key(&lexeme.span.start, |made| made.0).ok().map(|found| made[found].1);
                let tag = kinds.iter().copied().find(|kind| self.draft.tags.contains(kind));
                tag.or(made.filter(|made| kinds.contains(made)))
                    .or_else(|| free_text(scanner, lexeme))
                    .unwrap_or(kinds[0])
            }
        };
        Some((lexemes.iter().map(choose).collect(), lexemes))
    }

    /// Cuts the examples into tokens, and mends the lexer until the oracle accepts their plain spellings.
    pub(super) async fn read_examples(&mut self) {
        self.probe.begin("reading");
        let examples = Vec::from_iter((0..self.texts.len()).filter(|example| !self.choices.left_out.contains(example)));
        loop {
            let (mut speller, mut seen, mut has_changed) = (self.speller(), HashSet::new(), false);
            self.sentences = vec![None; self.texts.len()];
            for window in windows(&examples) {
                let mut trials = Vec::new();
                for &example in window {
                    pause().await;
                    let Some((tokens, _)) = self.read(example, speller.printer.scanner()) else { continue };
                    if tokens.is_empty() || runs(&tokens).any(|run| !seen.contains(&run)) {
                        trials.push((example, speller.spelling(&tokens), tokens));
                    } else {
                        self.sentences[example] = Some(tokens);
                    }
                }
                let passes = async |plain: &Option<Spelling>| match plain {
                    Some(plain) => !self.probe.rejects(plain.text()).await,
                    None => false,
                };
                let verdicts = all(trials.iter().map(|(_, plain, _)| passes(plain))).await;
                for ((example, _, tokens), passes) in trials.into_iter().zip(verdicts) {
                    let tokens = match passes {
                        true => Some(tokens),
                        false => self.mend_for(example, &mut speller, &mut has_changed).await,
                    };
                    seen.extend(tokens.iter().flat_map(|tokens| runs(tokens)));
                    self.sentences[example] = tokens;
                }
            }
            if !has_changed {
                return;
            }
        }
    }

    /// Mends the lexer until the plain spelling of an example is accepted, and gives its tokens.
    ///
    /// Once most examples are read, one that needs many mends has been cut wrongly, and must leave no trace.
    async fn mend_for(&mut self, example: usize, speller: &mut Speller, has_changed: &mut bool) -> Option<Vec<Token>> {
        let read = self.sentences.iter().flatten().count();
        let before = (read >= SETTLED && 4 * read >= 3 * example).then(|| (self.draft.clone(), *has_changed));
        let most = if before.is_some() { MOST_LATE_MENDS } else { MOST_MENDS };
        let mut is_mended = false;
        while let Some((tokens, lexemes)) = self.read(example, speller.printer.scanner()) {
            let Some(plain) = speller.spelling(&tokens) else {
                log::debug!("cannot print the tokens of {:?}", self.texts[example]);
                break;
            };
            if !self.probe.rejects(plain.text()).await {
                return Some(tokens);
            }
            let own = own_spelling(self.texts[example], &lexemes);
            let mends = self.choices.mends.entry(example).or_default();
            *mends += 1;
            if *mends > most || !self.mend(&tokens, own, &plain, Some(example), speller).await {
                self.choices.mends.insert(example, MOST_MENDS);
                break;
            }
            (*speller, *has_changed, is_mended) = (self.speller(), true, true);
        }
        if let Some(before) = before.filter(|_| is_mended) {
            (self.draft, *has_changed) = before;
            *speller = self.speller();
        }
        None
    }

    /// Audits the lexer on the examples that show each token in each of its places.
    pub(super) async fn audit_examples(&mut self, seed: u64) {
        let mut rng = Rng::with_seed(seed);
        let mut seen = HashSet::new();
        let shown = (0..self.sentences.len()).filter(|&example| {
            let sentence = self.sentences[example].as_deref().unwrap_or_default();
            let is_short = sentence.len() <= 8 * LONGEST_AUDITED || example == 0;
            is_short && sentence.windows(2).chain(sentence.chunks(1)).filter(|&run| seen.insert(run)).count() > 0
        });
        let shown: Vec<_> = shown.collect();
        drop(seen);
        for _ in 0..self.effort.min(8) {
            let sentences = shown.iter().cycle().filter_map(|&example| self.sentences[example].clone());
            // A very long example, which is shown only if it is the shortest, counts for several.
            let weight =
                |&first: &usize| self.sentences[first].as_ref().map_or(1, Vec::len).div_ceil(8 * LONGEST_AUDITED);
            let count =
                shown.first().map_or(0, |first| shown.len().max((self.effort.min(60) + 4) / weight(first).max(1)));
            let sentences: Vec<_> = sentences.take(count).collect();
            let joints = self.draft.definition.breaks.len();
            if !self.audit(&sentences, &mut rng).await {
                break;
            }
            if self.draft.definition.breaks.len() > joints {
                self.spread_breaks(&self.documents().await).await;
            }
            self.read_examples().await;
        }
    }

    /// Spells sentences at random whose plain spellings are accepted, and mends what fails. Says whether it did.
    async fn audit(&mut self, sentences: &[Vec<Token>], rng: &mut Rng) -> bool {
        self.probe.begin("text audit");
        let (mut speller, mut has_changed, mut failures) = (self.speller(), false, 0);
        // With a new class, the sentences have to be read again.
        let mut is_stale = false;
        for window in sentences.chunks(BATCH) {
            if is_stale {
                break;
            }
            let spell = |tokens| Some((tokens, speller.random(tokens, rng)?));
            let varied: Vec<_> = window.iter().map(Vec::as_slice).filter_map(spell).collect();
            let verdicts = all(varied.iter().map(|(_, spelling)| self.probe.rejects(spelling.text()))).await;
            for ((tokens, varied), _) in varied.iter().zip(verdicts).filter(|(_, is_rejected)| *is_rejected) {
                // An earlier mend may have dealt with it.
                if failures < self.effort.min(40)
                    && speller.printer.scanner().reads(&varied.text(), tokens)
                    && !is_stale
                    && let Some(plain) = speller.spelling(tokens)
                    && self.probe.accepts(plain.text()).await
                {
                    let before = (self.draft.clone(), self.choices.made.clone());
                    match self.mend(tokens, plain, varied, None, &mut speller).await {
                        true if !self.is_cut_as_by(speller.printer.scanner()).await => {
                            log::debug!("that would change how the examples are read");
                            (self.draft, self.choices.made) = before;
                            failures += 1;
                        }
                        true => {
                            let kinds = speller.lexer.kinds.len();
                            (speller, has_changed) = (self.speller(), true);
                            is_stale = speller.lexer.kinds.len() > kinds;
                        }
                        false => failures += 1,
                    }
                }
            }
        }
        has_changed
    }

    /// Whether the draft cuts some of the examples into the lexemes that an earlier scanner does.
    async fn is_cut_as_by(&self, earlier: &mut Scanner) -> bool {
        let (mut scanner, step) = (self.draft.lexer().scanner(), self.texts.len().div_ceil(COMPARED));
        let spans = |scanner: &mut Scanner, text| {
            let lexemes = scanner.lex(text).unwrap_or_default().into_iter();
            Vec::from_iter(lexemes.map(|lexeme| lexeme.span).filter(|span| !span.is_empty()))
        };
        for (text, _) in self.texts.iter().zip(&self.sentences).filter(|(_, own)| own.is_some()).step_by(step) {
            pause().await;
            if spans(&mut scanner, text) != spans(earlier, text) {
                return false;
            }
        }
        true
    }
}

/// The runs of tokens, and the last token, after which a line may have to end.
fn runs(tokens: &[Token]) -> impl Iterator<Item = Fingerprint> {
    tokens.windows(NOVEL_RUN.min(tokens.len().max(1))).map(Fingerprint::of).chain([Fingerprint::of(&tokens.last())])
}

/// A text in the parts that the printer would give.
fn own_spelling(text: &str, lexemes: &[Lexeme]) -> Spelling {
    let mut end = 0;
    let mut parts = Vec::new();
    for lexeme in lexemes {
        let gap = if lexeme.token.is_marker() {
            end..end
        } else {
            std::mem::replace(&mut end, lexeme.span.end)..lexeme.span.start
        };
        parts.extend([text[gap].to_owned(), text[lexeme.span.clone()].to_owned()]);
    }
    parts.push(text[end..].to_owned());
    Spelling(parts)
}
