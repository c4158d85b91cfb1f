//! What may stand between tokens: blanks, line breaks and comments.

use super::Study;
use super::corpus::{Context, Document, Gap, Occurrence, commonest, occurrences};
use super::draft::Grain;
use super::region::{Ending, Region};
use crate::learner::asker::{all, both, filter};
use crate::lexer::{Form, Kind, Pattern, Role};
use crate::text::chars::{Chars, is_mark};
use crate::text::habits::{COMMENT, JUNK, LIKELY_COMMENTS, regex};
use crate::text::site::{Probe, Site};

/// A question about gaps is put at so many kinds of place, and the majority decides.
const VOTERS: usize = 3;

/// The marks that often turn a comment into one that documents.
const DOCUMENTING: &str = "!*";

/// The first site that takes the filler, if most of them do. The last is asked only if the others disagree.
async fn vote<'v>(sites: &'v [Site], filler: &str, probe: &Probe<'_>) -> Option<&'v Site> {
    let (mut passed, mut failed) = (Vec::new(), 0);
    for round in sites.chunks(sites.len() / 2 + 1) {
        if 2 * passed.len().max(failed) <= sites.len() {
            let taken = filter(round, async |site| site.takes(probe, filler).await).await;
            failed += round.len() - taken.len();
            passed.extend(taken);
        }
    }
    passed.first().copied().filter(|_| passed.len() >= failed)
}

impl Study<'_, '_, '_> {
    pub(super) async fn find_byte_order_mark(&mut self) {
        self.probe.begin("spacing");
        let marked = self.texts.iter().find_map(|text| text.strip_prefix('\u{feff}'));
        self.draft.definition.skips_byte_order_mark = match (marked, self.texts.last()) {
            (Some(text), _) => self.probe.accepts(text.to_owned()).await,
            (None, Some(_)) if self.draft.grain == Grain::Spaced => {
                self.probe.accepts(format!("\u{feff}{}", self.texts[self.texts.len() / 2])).await
            }
            _ => false,
        };
    }

    /// The start of the gap at the commonest kinds of place inside the examples that have such a gap.
    pub(super) fn gap_sites(&self, documents: &[Document], gap: Gap, count: usize) -> Vec<Site> {
        let is_text =
            |token| self.draft.region_of(token).is_some_and(|region| self.draft.regions[region].closer().is_empty());
        let places = occurrences(documents).filter(|&(document, index)| {
            let (context, own) = (document.context(index), &document.text[document.gap(index)]);
            let is_clean = own.trim().is_empty() && self.draft.realm(context.mode).0 == 0;
            // Two marks may be one operator.
            let are_marks = || {
                [index - 1, index]
                    .iter()
                    .all(|&at| document.spelling(at).chars().all(|mark| is_mark(mark) && !"()[]{},;".contains(mark)))
            };
            index > 0
                && context.gap == gap
                && is_clean
                && !is_text(context.before)
                && !is_text(document.token(index))
                && (gap != Gap::None || !are_marks())
        });
        let kinds = commonest(
            places.map(|(document, index)| ((document.token(index - 1), document.token(index)), (document, index))),
        );
        let site = |(_, (document, index)): (_, (&Document, usize))| {
            Site::at(document.text, document.gap(index).start..document.gap(index).start)
        };
        kinds.into_iter().take(count).map(site).collect()
    }

    pub(super) async fn find_spacing(&mut self) -> Result<(), Grain> {
        self.probe.begin("spacing");
        let documents = self.documents().await;
        if !self.draft.is_spaced() {
            self.find_line_endings(&documents).await;
            return Ok(());
        }
        let mut sites = self.gap_sites(&documents, Gap::Blank, VOTERS);
        if sites.is_empty() {
            sites = self.gap_sites(&documents, Gap::None, VOTERS);
        }
        let site = vote(&sites, " ", self.probe).await.ok_or(Grain::Words)?;
        if self.is_space_a_letter(&documents).await {
            return Err(Grain::Characters);
        }
        let breaks = self.gap_sites(&documents, Gap::Break, VOTERS);
        let ending = if self.texts.iter().any(|text| text.contains("\r\n")) { "\r\n" } else { "\n" };
        let others = site.filter(self.probe, ['\t', '\r', '\x0c'], char::to_string);
        let (is_free, others) = both(site.takes(self.probe, ending), others).await;
        let blanks = Chars::from_iter(others.into_iter().filter(|&blank| blank != '\r' || is_free)).with(' ');
        self.draft.kind_mut(self.draft.blank).form = Form::Pattern(Pattern::set(&blanks).plus());
        for other in self.alphabet.within("\t\r\x0c").iter() {
            let (literal, is_blank) = (self.draft.literal(&other.to_string()), blanks.has(other));
            self.draft.kind_mut(literal).form = Form::Pattern(Pattern::set(other).only_if(!is_blank));
        }
        self.find_line_endings(&documents).await;
        let takes_blank_lines = is_free
            || match (&breaks[..], self.texts.iter().find(|text| text.ends_with('\n'))) {
                ([], Some(text)) => self.probe.accepts(format!("{text}{ending}")).await,
                _ => vote(&breaks, ending, self.probe).await.is_some(),
            };
        if !takes_blank_lines {
            self.draft.kind_mut(self.draft.line_break).role = Role::Token;
        }
        let continuation = format!(" \\{ending} ");
        if !(is_free && breaks.is_empty())
            && site.takes(self.probe, &continuation).await
            && !site.takes(self.probe, " \\ q\n").await
        {
            let line_break = self.draft.kind_mut(self.draft.line_break).beginning();
            self.draft.definition.add(Kind {
                role: Role::Continuation,
                ..Kind::pattern("CONTINUATION", Pattern::from("\\").then(line_break))
            });
        }
        self.find_comments(&documents, &sites).await;
        Ok(())
    }

    /// Whether a space passes because any character does, as in a pattern: it is rare, and may stand inside words.
    async fn is_space_a_letter(&self, documents: &[Document<'_>]) -> bool {
        let joints = || occurrences(documents).filter(|&(_, index)| index > 0);
        if 8 * joints().filter(|(document, index)| !document.touches(*index)).count() > joints().count() {
            return false;
        }
        let words = joints().filter(|(document, index)| {
            document.token(*index) == self.draft.word && document.spelling(*index).len() > 1
        });
        let words = commonest(
            words
                .filter(|(document, index)| document.spelling(*index).is_ascii())
                .map(|(document, index)| (document.neighbours(index), (document, index))),
        );
        let inside = |(_, (document, index)): (_, (&Document, usize))| {
            Site::at(document.text, document.span(index).start + 1..document.span(index).start + 1)
        };
        vote(&Vec::from_iter(words.into_iter().take(VOTERS).map(inside)), " ", self.probe).await.is_some()
    }

    /// Whether a line ends with a line feed, with a carriage return before it, or either way.
    async fn find_line_endings(&mut self, documents: &[Document<'_>]) {
        let line_break = self.draft.line_break;
        let breaks = documents.iter().flat_map(|document| {
            document.pieces.iter().chain(&document.trivia).map(move |piece| (document, &piece.lexeme))
        });
        let Some((document, lexeme)) = breaks
            .filter(|(_, lexeme)| lexeme.token == line_break)
            .min_by_key(|(document, lexeme)| lexeme.span.end == document.text.len())
        else {
            // With no line in the examples, a line ending is what a gap takes.
            let takes_return = self
                .draft
                .kind_mut(self.draft.blank)
                .beginning()
                .parts()
                .iter()
                .any(|part| matches!(part, Pattern::Set(blanks) if blanks.has('\r')));
            self.draft.kind_mut(line_break).form = Form::Pattern(regex(if takes_return { "\r?\n" } else { "\n" }));
            return;
        };
        let endings = Site::at(document.text, lexeme.span.clone())
            .filter(self.probe, ["\n", "\r\n"], |ending| ending.to_string())
            .await;
        if let [only] = endings[..] {
            self.draft.kind_mut(line_break).form = Form::Pattern(only.into());
        }
        self.draft.specimens.insert(line_break, endings.first().unwrap_or(&"\n").to_string());
    }

    /// Checks that the comments may stand in any gap, and tries those that are common elsewhere.
    async fn find_comments(&mut self, documents: &[Document<'_>], blanks: &[Site]) {
        let probe = self.probe;
        let mut line_ends = self.gap_sites(documents, Gap::Break, if self.is_thorough() { 4 * VOTERS } else { VOTERS });
        if line_ends.is_empty() {
            line_ends = blanks.iter().map(|site| site.inside("", "\n")).collect();
        }
        let line_ends: Vec<_> = line_ends.iter().map(|site| site.inside(" ", "")).collect();
        let blanks: Vec<_> = blanks.iter().map(|site| site.inside(" ", " ")).collect();
        for index in 0..self.draft.regions.len() {
            let region = &self.draft.regions[index];
            if !self.draft.is_trivia(region.token) {
                continue;
            }
            let (token, sites) = (region.token, if region.ending == Ending::Open { &line_ends } else { &blanks });
            let is_seen_widely = self.draft.sightings.get(&token).is_none_or(|seen| {
                seen.values().all(|&valid| valid) || seen.values().filter(|&&valid| valid).count() > 1
            });
            if !is_seen_widely || vote(&sites[..sites.len().min(VOTERS)], &region.specimen(), probe).await.is_none() {
                self.draft.kind_mut(token).role = Role::Token;
                continue;
            }
            if let Some((site, context)) = self.after_word(documents, region)
                && probe.rejects(site.fill(&region.specimen())).await
                && site.inside(" ", "").takes(probe, &region.specimen()).await
            {
                let seen = self.draft.sightings.entry(token).or_default();
                seen.extend([(context, false), (Context { gap: Gap::Blank, ..context }, true)]);
            }
            let region = &self.draft.regions[index];
            // A mark after the opener may make a comment that is a token, such as one that documents what follows.
            let members = documents.iter().flat_map(|document| {
                document
                    .trivia
                    .iter()
                    .filter(|piece| piece.lexeme.token == token)
                    .map(|piece| &document.text[piece.lexeme.span.clone()])
            });
            let marks =
                Chars::from_iter(members.filter_map(|member| {
                    member.get(region.opener.len()..)?.chars().next().filter(|&mark| is_mark(mark))
                }))
                .with(if self.is_thorough() { DOCUMENTING } else { "" });
            let sites =
                filter(sites, async |site| marks.is_empty() || site.takes(probe, &region.specimen()).await).await;
            let marked = |mark: &char| region.member(&format!("{mark}{JUNK}"));
            let special = filter(marks.iter(), async |mark| {
                all(sites.iter().map(async |site| site.takes(probe, &marked(mark)).await)).await.contains(&false)
            })
            .await;
            for mark in special {
                let mut special = Region { not_first: Chars::default(), ..self.draft.regions[index].clone() };
                // The mark may need its like before the closer, as in `{-# … #-}`.
                let closed = special.member(&format!("{mark}{JUNK}{mark}"));
                let closer = closed.rsplit_once(JUNK).map_or("", |(_, closer)| closer).to_owned();
                let is_pragma =
                    closer.len() > 1 && filter(&sites, async |site| !site.takes(probe, &closed).await).await.is_empty();
                special.opener.push(mark);
                match &mut special.ending {
                    ending if is_pragma => *ending = Ending::Closer(closer),
                    Ending::Fence(fence) => fence.before = special.opener.as_str().into(),
                    _ => {}
                }
                // A longer run of the mark is a plain comment again, and the two cannot be told apart by their openers.
                self.draft.regions[index].not_first = self.draft.regions[index].not_first.with(mark);
                self.draft.refresh(index);
                self.draft.add_region(if is_pragma { COMMENT } else { "DOC_COMMENT" }, special);
            }
        }
        let likely = LIKELY_COMMENTS.into_iter().filter_map(|(opener, closer)| {
            let is_known =
                self.draft.regions.iter().any(|region| opener.starts_with(&region.opener) && !region.opener.is_empty())
                    || self.draft.directives.marks.contains(opener);
            Some((
                opener,
                closer.trim(),
                if closer == "\n" { &line_ends } else { &blanks }.first().filter(|_| !is_known)?,
            ))
        });
        let holds = async |&(opener, closer, site): &(&str, &str, &Site)| {
            site.takes(probe, &[opener, JUNK, closer].concat()).await && !site.takes(probe, JUNK).await
        };
        for (opener, closer, site) in filter(likely, holds).await {
            let ending = if closer.is_empty() { Ending::Open } else { Ending::Closer(closer.to_owned()) };
            let region = Region::learn(opener, ending, &site.inside(opener, closer), &self.draft, probe).await;
            self.draft.add_region(COMMENT, region);
        }
    }

    /// A place at which a comment would touch the word before it, with the context that it would have.
    fn after_word(&self, documents: &[Document<'_>], comment: &Region) -> Option<(Site, Context)> {
        let is_open = comment.ending == Ending::Open;
        let gaps = || {
            occurrences(documents).filter(|(document, index)| {
                let next = document.context(index + 1);
                document.token(*index) == self.draft.word && next.gap != Gap::None && self.draft.realm(next.mode).0 == 0
            })
        };
        let ends_line =
            |(document, index): &Occurrence| document.text[document.span(*index).end..].starts_with(['\r', '\n']);
        let (document, index) = gaps().find(ends_line).or_else(|| gaps().next())?;
        let end = document.span(index).end;
        let site = Site::at(document.text, end..end)
            .inside("", if is_open && !ends_line(&(document, index)) { "\n" } else { "" });
        Some((site, Context { mode: Default::default(), before: self.draft.word, gap: Gap::None }))
    }
}
