//! Where tokens of several characters end: words with marks in them, numbers, operators and tags.

use std::collections::{BTreeMap, BTreeSet};

use super::Study;
use super::corpus::{Document, Occurrence, commonest, occurrences, rare_words};
use super::draft::Grain;
use crate::learner::asker::{all, filter};
use crate::lexer::{Form, Kind, Matcher, Nest, Token, Tokens};
use crate::text::chars::{Chars, is_bracket, is_mark, is_wordy, sibling};
use crate::text::habits::{OPERATORS, TAGS, regex};
use crate::text::shapes::{Outline, Trial};
use crate::text::site::{Edit, Site, edited};

/// The marks that some formats allow within a word.
const JOINERS: &str = "-.$@?!:#%+*/~&^=";

/// Those that are tried where spaces are not free. There nothing tells a word from a lenient structure, such as a path.
const SAFE_JOINERS: &str = "-.$";

impl Study<'_, '_, '_> {
    pub(super) async fn find_words(&mut self) {
        self.probe.begin("classes");
        let documents = self.documents().await;
        let candidates = Chars::from(if self.draft.is_spaced() { JOINERS } else { SAFE_JOINERS });
        if self.draft.grain != Grain::Runs {
            let joiners = filter(candidates.iter(), async |&mark| self.is_joiner(&documents, mark).await).await;
            self.draft.joiners = joiners.into_iter().collect();
            self.draft.set_words(&self.alphabet);
            log::debug!("words may hold {}", self.draft.joiners);
        }
        for joiner in self.draft.joiners.clone().iter() {
            // Alone, it is still a word.
            let literal = self.draft.literal(&joiner.to_string());
            self.draft.kind_mut(literal).role = crate::lexer::Role::Soft;
        }
        self.find_numbers().await;
    }

    /// A mark beside a word is a part of it if the word may go on with several of them, and end with one.
    async fn is_joiner(&self, documents: &[Document<'_>], mark: char) -> bool {
        let literal = self.draft.known_literal(&mark.to_string());
        let words = occurrences(documents).filter(|&(document, index)| {
            let [before, after] = document.neighbours(index).map(|neighbour| Some(neighbour) == literal);
            document.token(index) == self.draft.word
                && (before && document.touches(index) || after && document.touches(index + 1))
        });
        let run = mark.to_string().repeat(3);
        let beside = commonest(words.map(|(document, index)| (document.neighbours(index), (document, index))));
        if self.draft.regions.iter().any(|region| region.opener.len() > 1 && run.starts_with(&region.opener)) {
            return false;
        }
        // An operator may pass as several in some places, so no place may refuse it that takes a longer word.
        let usual = rare_words(documents, self.draft.word);
        let mut passed = 0;
        for &(_, (document, index)) in
            beside.iter().take(self.effort.min(6) / 2).chain(usual.iter().take(self.effort.min(6)))
        {
            let (end, word) = (document.span(index).end, document.spelling(index));
            let after = Site::at(document.text, end..end);
            if beside.is_empty() || !after.takes(self.probe, &format!("{run}{word}{mark}")).await {
                if beside.is_empty() || after.takes(self.probe, word).await {
                    return false;
                }
            } else {
                passed += 1;
            }
        }
        passed > 0
    }

    /// Learns the widest class of numbers first, since a point or a sign may be a part of one.
    async fn find_numbers(&mut self) {
        let documents = self.documents().await;
        let mut decimal = Matcher::new(&[regex(r"[0-9]+(\.[0-9]+)?")]);
        let numbers = occurrences(&documents).filter(|(document, index)| document.token(*index) == self.draft.number);
        let numbers = numbers.filter_map(|(document, index)| {
            let (start, text) = (document.span(index).start, document.text);
            let end = start + decimal.longest(&text[start..])?;
            let is_whole = end >= document.span(index).end
                && !text[end..].starts_with(char::is_alphanumeric)
                && !text[..start].ends_with(['.', '-']);
            // Digits with several points between them are a version or an address.
            let is_dotted = text[end..]
                .strip_prefix('.')
                .is_some_and(|rest| rest.starts_with(|digit: char| digit.is_ascii_digit()));
            is_whole.then_some((
                (end > document.span(index).end, is_dotted, document.neighbours(index)[0]),
                (is_dotted, document, start..end),
            ))
        });
        let mut kinds = commonest(numbers);
        let count = |dotted| {
            kinds
                .iter()
                .filter(|(_, (is_dotted, document, span))| {
                    *is_dotted == dotted && document.text[span.clone()].contains('.')
                })
                .map(|(count, _)| count)
                .sum::<usize>()
        };
        let are_versions = count(true) > count(false);
        self.choices.are_versions = are_versions;
        kinds.sort_by_key(|(_, (is_dotted, document, span))| (*is_dotted, !document.text[span.clone()].contains('.')));
        let mut found = None;
        for (_, (_, document, span)) in kinds.iter().take(if are_versions { 0 } else { self.effort.min(16) }) {
            let site = Site::at(document.text, span.clone());
            if site.takes_another(self.probe, &document.text[span.clone()]).await {
                // A place that takes any tokens, as the inside of a macro does, shows little.
                let is_strict = !self.is_thorough() || !site.takes(self.probe, "7 7").await;
                found = found.filter(|_| !is_strict).or(Some((document, span)));
                if is_strict {
                    break;
                }
            }
        }
        let found = found.map(|(document, span)| (Site::at(document.text, span.clone()), &document.text[span.clone()]));
        let found = if kinds.is_empty() { self.place_for_a_decimal(&documents).await } else { found };
        let Some((site, seed)) = found else { return };
        // `1..2` and `1.max` have no number that ends with a point.
        let follows = |&(document, index): &Occurrence| {
            let rest = document.text[document.span(index).end..].strip_prefix('.').unwrap_or_default();
            document.token(index) == self.draft.number && rest.starts_with('.')
        };
        // Where spaces are not free, `3-5` has no negative number. The examples show whether such a minus occurs.
        let subtracts = occurrences(&documents).any(|(document, index)| {
            document.spelling(index) == "-"
                && document.touches(index)
                && document.token(index + 1) == self.draft.number
                && document.spelling(index - 1).ends_with(|last: char| last.is_alphanumeric() || last == ')')
        });
        let (spaced, open_ended) = (self.draft.is_spaced(), !occurrences(&documents).any(|place| follows(&place)));
        let trial = Trial {
            probe: self.probe,
            site: &site,
            fractional: !self.choices.are_versions,
            spaced,
            open_ended,
            signed: spaced || !subtracts,
        };
        // Where numbers may stand in a row, any part of one passes alone, and a space tells nothing.
        let is_listed = spaced && site.takes(self.probe, "7 7").await;
        let trial = Trial {
            spaced: spaced && !is_listed,
            signed: trial.signed && (!is_listed || self.draft.joiners.has('-')),
            ..trial
        };
        let outline = trial.number(seed).await;
        let mut matcher = Matcher::new(std::slice::from_ref(&outline.pattern));
        if !matcher.matches(seed) || !spaced && site.takes(self.probe, "7qz").await {
            return;
        }
        let suffixes = occurrences(&documents)
            .filter(|(document, index)| document.token(*index) == self.draft.number)
            .filter_map(|(document, index)| {
                let rest = &document.text[document.span(index).start..];
                let rest = &rest[matcher.longest(rest)?..];
                let suffix = &rest[..crate::text::chars::span(rest, is_wordy)];
                (!suffix.is_empty() && matcher.longest(&format!("7{suffix}")) == Some(1)).then_some((suffix, suffix))
            });
        let suffixes: Vec<_> =
            commonest(suffixes).into_iter().take(self.effort.min(40)).map(|(_, suffix)| suffix).collect();
        let pattern = Trial { spaced, ..trial }.with_suffixes(outline.pattern, &suffixes).await;
        self.choices.numbers = Some((self.add_class(self.draft.number, Outline { pattern, ..outline }), site));
    }

    /// Where the examples have numbers only in other bases, the place of one that takes a decimal number too.
    async fn place_for_a_decimal(&self, documents: &[Document<'_>]) -> Option<(Site, &'static str)> {
        let is_number = |&(document, index): &Occurrence| {
            document.token(index) == self.draft.number && self.draft.is_spaced() && !document.touches(index + 1)
        };
        let site = occurrences(documents).find(is_number).map(|(document, index)| document.site(index))?;
        site.takes(self.probe, "17").await.then_some((site, "17"))
    }

    /// Marks that a space cannot part are one operator.
    pub(super) async fn find_operators(&mut self) {
        self.probe.begin("spacing");
        if !self.draft.is_spaced() {
            return;
        }
        let documents = self.documents().await;
        let is_sign = |document: &Document, index: usize| {
            let is_code = !self.draft.definition.modes[document.context(index).mode.0].exclusive;
            is_code
                && self.draft.text(document.token(index)).is_some_and(|text| {
                    text.len() == 1 && text.chars().all(|mark| is_mark(mark) && !is_bracket(mark) && mark != ',')
                })
                && self.draft.region_of(document.token(index)).is_none()
        };
        let mut places = Vec::new();
        for document in &documents {
            let indices = Vec::from_iter(0..document.pieces.len());
            for run in indices.chunk_by(|&left, &right| {
                document.touches(right) && is_sign(document, left) && is_sign(document, right)
            }) {
                if let [first, .., last] = *run {
                    let span = document.span(first).start..document.span(last).end;
                    places.push((
                        (&document.text[span.clone()], document.neighbours(first)[0], document.token(last + 1)),
                        (document, span),
                    ));
                }
            }
        }
        let mut runs = BTreeMap::<&str, Vec<_>>::new();
        for (_, (document, span)) in commonest(places) {
            runs.entry(&document.text[span.clone()]).or_default().push((document, span));
        }
        // For each cut of each run: whether a space fails there somewhere, and whether one passes there somewhere.
        let cuts = all(runs.iter().map(async |(run, places)| {
            all((1..run.len()).map(async |cut| {
                let places = places.iter().take(if self.is_thorough() { 6 } else { 1 });
                let verdicts = all(places.map(|(document, span)| {
                    self.probe.accepts(document.with(span.start + cut..span.start + cut, " "))
                }))
                .await;
                (verdicts.contains(&false), verdicts.contains(&true))
            }))
            .await
        }))
        .await;
        // Angle brackets close one at a time, although `>>` is an operator too.
        let closes_singly = runs.keys().zip(&cuts).any(|(run, cuts)| *run == ">>" && cuts[0].1);
        let mut operators = BTreeSet::new();
        for (run, cuts) in runs.keys().zip(&cuts) {
            let is_cut = |cut: usize| {
                let pair = &run[cut - 1..=cut];
                if pair == ">>" {
                    closes_singly || !cuts[cut - 1].0
                } else {
                    !(cuts[cut - 1].0 || *run == pair && OPERATORS.contains(&pair))
                }
            };
            let ends: Vec<_> =
                [0].into_iter().chain((1..run.len()).filter(|&cut| is_cut(cut))).chain([run.len()]).collect();
            operators.extend(ends.windows(2).map(|ends| &run[ends[0]..ends[1]]).filter(|operator| operator.len() > 1));
        }
        log::debug!("operators: {operators:?}");
        for operator in operators {
            self.operator(operator);
        }
    }

    pub(super) fn operator(&mut self, text: &str) -> Token {
        let (last, token) = (self.draft.literal(&text[text.len() - 1..]), self.draft.literal(text));
        if last == token { token } else { self.draft.child(last, token) }
    }

    /// Finds names that an end tag has to repeat.
    pub(super) async fn find_tags(&mut self) {
        self.probe.begin("classes");
        let documents = self.documents().await;
        for (open, close, closes_itself) in TAGS {
            let after = |document: &Document, index: usize, marks: &str| {
                document.token(index) == self.draft.word && document.text[..document.span(index).start].ends_with(marks)
            };
            let pair = occurrences(&documents).filter(|&(document, index)| after(document, index, close)).find_map(
                |(document, end)| {
                    let start = (0..end).rev().find(|&start| {
                        after(document, start, open) && document.spelling(start) == document.spelling(end)
                    })?;
                    Some((document, [start, end].map(|index| document.span(index))))
                },
            );
            let Some((document, spans)) = pair else { continue };
            let (name, rename) = (&document.text[spans[0].clone()], |spans: &[std::ops::Range<usize>], name: &str| {
                edited(document.text, &Vec::from_iter(spans.iter().map(|span| Edit::new(span.clone(), name))))
            });
            let others = occurrences(&documents)
                .filter(|&(document, index)| after(document, index, open))
                .map(|(document, index)| document.spelling(index));
            let other = others.clone().find(|other| *other != name).map_or_else(|| sibling(name), str::to_owned);
            if !self.probe.accepts(rename(&spans, &other)).await
                || self.probe.accepts(rename(&spans[..1], &other)).await
            {
                continue;
            }
            let site = Site::twice(document.text, spans);
            let outline = Trial {
                probe: self.probe,
                site: &site,
                fractional: !self.choices.are_versions,
                spaced: false,
                open_ended: true,
                signed: false,
            }
            .run(name, &self.draft.joiners)
            .await;
            let [open, close] = [open, close].map(|marks| self.operator(marks));
            let only_after = |marks| Tokens::Only([marks].into());
            let start = self
                .draft
                .definition
                .add(Kind { after: only_after(open), ..Kind::pattern("TAG", outline.pattern.clone()) });
            let end = self
                .draft
                .definition
                .add(Kind { after: only_after(close), ..Kind::new("END_TAG", Form::Echo(outline.pattern)) });
            self.draft.specimens.insert(start, outline.specimen);
            self.draft.tags.extend([start, end]);
            let close = [end]
                .into_iter()
                .chain(
                    closes_itself
                        .filter(|marks| self.texts.iter().any(|text| text.contains(marks)))
                        .map(|marks| self.operator(marks)),
                )
                .collect();
            self.draft
                .definition
                .nests
                .insert(0, Nest { open: start, close, mode: Default::default(), forbids: String::new() });
            return;
        }
    }
}
