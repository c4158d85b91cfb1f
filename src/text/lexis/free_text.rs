//! Text with no opener, as between tags, and comments and sections of no known habit.

use hashbrown::HashSet;

use super::Study;
use super::corpus::{Context, Document, commonest};
use super::questions::LONGEST_AFFIX;
use super::region::{Ending, Region};
use crate::learner::asker::{all, filter, pause};
use crate::lexer::{Matcher, ModeId};
use crate::text::chars::{Chars, MARKS, is_mark, mirror};
use crate::text::habits::{COMMENT, JUNK, TEXT};
use crate::text::site::{Edit, Site, edited};

/// A context is looked for in so many examples, and is tried in the first few that have it.
const SEARCHED: usize = 64;
const VOTERS: usize = 4;

impl Study<'_, '_, '_> {
    /// Notes whether free text can begin with this token, and learns it if it is of a new kind.
    pub(super) async fn settle_text(&mut self, document: &Document<'_>, index: usize, passes: bool) -> bool {
        let (text, probe, context, start) =
            (document.text, self.probe, document.context(index), document.span(index).start);
        let texts = Vec::from_iter(
            (0..self.draft.regions.len()).filter(|&region| self.draft.regions[region].opener.is_empty()),
        );
        let current = self.draft.region_of(document.token(index));
        let site = Site::at(text, start..start);
        if passes && current.is_none() && self.enclose(text, start, &site).await {
            return true;
        }
        let others = match current {
            None if passes => self.places_of_text(document, context).await,
            _ => passes.then(Vec::new),
        };
        let Some(others) = others else {
            for &region in &texts {
                self.draft
                    .sightings
                    .entry(self.draft.regions[region].token)
                    .or_default()
                    .entry(context)
                    .or_insert(false);
            }
            return current.is_some();
        };
        if current.is_some() {
            self.draft.sightings.entry(document.token(index)).or_default().insert(context, true);
            return false;
        }
        let site = self.strictest([vec![site], others].concat()).await;
        let mut region = None;
        for &known in &texts {
            if region.is_none() && self.draft.regions[known].body.suits(&site, probe).await {
                region = Some(self.draft.regions[known].clone());
            }
        }
        let mut region = match region {
            Some(region) => region,
            None => self.learn_text(&site, context).await,
        };
        // The whole must give way to junk. If it does not, as `key=value` does not, some mark in it is no part of it.
        let extent =
            |region: &Region| Matcher::new(&[region.body.text(&region.not_first.complement())]).longest(&text[start..]);
        let Some(length) = extent(&region) else { return false };
        if !probe.accepts(document.with(start..start + length, JUNK)).await {
            let marks =
                text[start..start + length].char_indices().filter(|&(_, mark)| is_mark(mark) || mark == '\n').take(4);
            let ends = Site::default().filter(probe, marks, |(at, _)| document.with(start..start + at, JUNK)).await;
            let Some(&(_, delimiter)) = ends.first() else { return false };
            region.body.chars = region.body.chars.without(delimiter);
        }
        let same = |&known: &usize| self.draft.regions[known].body.chars == region.body.chars;
        let index = match texts.iter().copied().find(same) {
            Some(index) => index,
            None => {
                if self.draft.realm(context.mode) == ModeId::default() {
                    self.draft.soften(&region.body.chars.without(&region.not_first));
                }
                self.draft.add_region(TEXT, region)
            }
        };
        for other in texts.into_iter().chain([index]) {
            self.draft.sightings.entry(self.draft.regions[other].token).or_default().insert(context, other == index);
        }
        true
    }

    /// The places in other examples that have this context and take junk, unless most do not. One place may lie in a
    /// string that is not known.
    async fn places_of_text(&self, own: &Document<'_>, context: Context) -> Option<Vec<Site>> {
        // A large corpus has free text in many examples or in none.
        let is_first = self.texts.len() > SEARCHED && !self.draft.has_text();
        let place = |other: &Document| {
            let is_word = |token| [self.draft.word, self.draft.number].contains(&self.draft.parent(token));
            let piece = other.pieces.iter().find(|piece| piece.context == context && is_word(piece.lexeme.token))?;
            Some(piece.lexeme.span.start)
        };
        let sites = self.other_places(own, if is_first { SEARCHED / 4 } else { 0 }, place).await;
        let is_usual = self.mostly_take(&sites, JUNK).await.unwrap_or(!is_first);
        is_usual.then_some(filter(sites, async |site| site.takes(self.probe, JUNK).await).await)
    }

    /// A place in each of a few other examples, if more than `least` of those searched have one.
    pub(super) async fn other_places(
        &self,
        own: &Document<'_>,
        least: usize,
        place: impl Fn(&Document) -> Option<usize>,
    ) -> Vec<Site> {
        let (mut scanner, mut sites) = (self.draft.lexer().scanner(), Vec::new());
        let (others, most) =
            (self.texts.iter().filter(|text| !std::ptr::eq(**text, own.text)), VOTERS.min(self.effort / 3));
        for text in others.step_by(self.texts.len().div_ceil(SEARCHED)) {
            if sites.len() <= least.max(most - 1) {
                pause().await;
                sites.extend(place(&Document::read(text, &mut scanner)).map(|at| Site::at(text, at..at)));
            }
        }
        let step = sites.len().div_ceil(most).max(1);
        if sites.len() > least { sites.into_iter().step_by(step).collect() } else { Vec::new() }
    }

    /// The site that takes the fewest of the things that often end a text. What it takes, the others do too.
    async fn strictest(&self, mut sites: Vec<Site>) -> Site {
        let taken = all(sites.iter().filter(|_| sites.len() > 1).map(async |site| {
            site.filter(self.probe, ["\n", ": ", ", ", "=", "\""], |end| [JUNK, end, JUNK].concat()).await.len()
        }));
        let taken = taken.await;
        sites.swap_remove((0..taken.len()).min_by_key(|&index| taken[index]).unwrap_or(0))
    }

    /// Learns a comment or a delimited region of no known habit, if the marks before `start` open one.
    async fn enclose(&mut self, text: &str, start: usize, site: &Site) -> bool {
        let marks = opener_marks(text, start);
        let heads = (2..marks.len()).map(|end| &marks[..end]).filter(|head| text[start..].contains(&mirror(head)));
        for opener in heads.chain((0..marks.len()).rev().map(|at| &marks[at..])) {
            let (closer, is_known) = (mirror(opener), self.draft.regions.iter().any(|region| region.opener == opener));
            let (name, ending) = if is_known || self.draft.directives.marks.contains(opener) {
                continue;
            } else if opener.len() > 1
                && text[start..].contains(&closer)
                && !site.takes(self.probe, &[JUNK, &closer, JUNK].concat()).await
            {
                // What may come twice in a row, with no text between, is skipped.
                let twice = site.takes(self.probe, &[JUNK, &closer, opener].concat()).await;
                (if twice && !self.draft.has_text() { COMMENT } else { "SECTION" }, Ending::Closer(closer))
            } else if self.is_comment(opener, text, start).await {
                (COMMENT, Ending::Open)
            } else {
                continue;
            };
            let region = Region::learn(opener, ending, site, &self.draft, self.probe).await;
            self.draft.add_region(name, region);
            return true;
        }
        false
    }

    /// Whether junk after the opener, and only after it, may be a line of its own before the one that `at` is in.
    pub(super) async fn is_comment(&self, opener: &str, text: &str, at: usize) -> bool {
        let line = text[..at].rfind('\n').map_or(0, |line_feed| line_feed + 1);
        let own_line = Site::at(text, line..line).inside("", "\n");
        // What may stand only on the first line cannot come twice.
        if at == 0 && !self.draft.has_text() {
            return true;
        }
        // This place may lie in a string that is not known, so a large corpus gives a second one.
        let comment = [opener, JUNK].concat();
        let elsewhere = self.texts.iter().find(|other| self.is_thorough() && !std::ptr::eq(**other, text));
        let elsewhere = elsewhere.map(|other| [other.trim_end(), "\n", &comment, "\n"].concat());
        own_line.verdicts(self.probe, [&comment, JUNK]).await == [true, false]
            && filter(elsewhere, async |text| self.probe.rejects(text.clone()).await).await.is_empty()
    }

    async fn learn_text(&self, site: &Site, context: Context) -> Region {
        let (draft, probe) = (&self.draft, self.probe);
        let mut region = Region::learn("", Ending::Open, site, draft, probe).await;
        let body = &mut region.body;
        // In a list, a comma passes because it makes two texts of one.
        let is_listed = draft.text(context.before).is_some_and(|before| "[{,".contains(before))
            || context.mode != draft.realm(context.mode);
        body.chars = body.chars.without(if is_listed { "," } else { "" });
        body.learn_stops(probe).await;
        // So does the opener of a comment, but after it even a stop passes.
        if let Some(stop) = body.stops.first().map(String::from_iter) {
            for comment in
                draft.regions.iter().filter(|region| draft.is_trivia(region.token) && region.opener.len() == 1)
            {
                let is_comment = body.takes(probe, &format!(" {}{JUNK}{stop}", comment.opener)).await;
                body.stops.extend(comment.opener.chars().filter(|_| is_comment).map(|opener| [' ', opener]));
            }
        }
        let marks = body.chars.within(MARKS);
        let spell =
            |mark: &char| if body.stops.is_empty() { format!("{mark}{JUNK}") } else { format!("{mark} {JUNK}") };
        let leading = Chars::from_iter(site.filter(probe, marks.iter(), spell).await);
        let openers = draft.regions.iter().filter(|region| region.opener.len() == 1 && !body.stops.is_empty());
        let blanks = if draft.is_spaced() {
            Chars::from('\0'..=' ').with('\u{80}'..='\u{9f}').with('\u{feff}')
        } else {
            "\r\n".into()
        };
        region.not_first =
            marks.without(leading).with(blanks).with(Chars::from_iter(openers.map(|region| &*region.opener)));
        region
    }

    /// Whether most examples fail when other text takes the place of what has been read as free text.
    pub(super) async fn is_text_misread(&self) -> bool {
        let documents = if self.draft.has_text() && self.is_thorough() { self.documents().await } else { Vec::new() };
        let mut speller = self.speller();
        let trials = documents.iter().step_by(documents.len().div_ceil(4 * VOTERS).max(1)).map(|document| {
            let texts = (0..document.pieces.len()).filter(|&at| self.draft.definition.name(document.token(at)) == TEXT);
            let edits =
                texts.filter_map(|at| Some(Edit::new(document.span(at), speller.member(document.token(at), at)?)));
            edited(document.text, &Vec::from_iter(edits))
        });
        let verdicts = all(Vec::from_iter(trials).into_iter().map(|text| self.probe.rejects(text))).await;
        4 * verdicts.iter().filter(|&&is_rejected| is_rejected).count() > 3 * verdicts.len()
    }

    /// Lets free text follow the comments and sections that take it, although no example has any there.
    pub(super) async fn spread_text(&mut self) {
        self.probe.begin("strings");
        let texts = Vec::from_iter(
            self.draft
                .regions
                .iter()
                .filter(|region| region.opener.is_empty())
                .map(|region| (region.token, region.body.stress())),
        );
        let documents = if texts.is_empty() { Vec::new() } else { self.documents().await };
        let is_enclosed =
            |token| self.draft.region_of(token).is_some_and(|region| self.draft.regions[region].closer().len() > 1);
        let places =
            documents.iter().flat_map(|document| (1..=document.pieces.len()).map(move |index| (document, index)));
        let places: Vec<_> = places.filter(|(document, index)| is_enclosed(document.context(*index).before)).collect();
        for (token, stress) in texts {
            let mut matcher = Matcher::new(&[self.draft.kind_mut(token).beginning()]);
            // What would come to be read as text must give way to other text.
            let swallowed = commonest(places.iter().filter_map(|&(document, index)| {
                let start = document.gap(index).end;
                let span = start..start + matcher.longest(&document.text[start..])?;
                Some(((document.context(index), document.token(index)), (document, index, span)))
            }));
            let misread = filter(swallowed, async |(_, (document, _, span))| {
                !self.probe.accepts(document.with(span.clone(), &stress)).await
            });
            let place = |document: &Document, index| (document.context(index).mode, document.context(index).before);
            let taken: HashSet<_> =
                misread.await.into_iter().map(|(_, (document, index, _))| place(document, index)).collect();
            let free = places.iter().filter(|(document, index)| !taken.contains(&place(document, *index)));
            let kinds = commonest(
                free.map(|&(document, index)| ((document.context(index), document.token(index)), (document, index))),
            );
            let takes = async |(_, (document, index)): &(usize, (&Document, usize))| {
                let end = document.gap(*index).end;
                self.probe.accepts(document.with(end..end, &stress)).await
            };
            for (_, (document, index)) in filter(kinds.into_iter().take(2 * self.effort.min(8)), takes).await {
                self.draft.sightings.entry(token).or_default().insert(document.context(index), true);
            }
        }
    }
}

/// The marks before a place on its line, as far as they could be an opener.
pub(super) fn opener_marks(text: &str, at: usize) -> &str {
    let before = text[..at].trim_end_matches([' ', '\t']);
    let marks = &before[before.trim_end_matches(|mark| is_mark(mark) && !"()[],\"'".contains(mark)).len()..];
    &marks[marks.len().saturating_sub(LONGEST_AFFIX)..]
}
