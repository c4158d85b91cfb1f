//! Finds the regions. The examples are read from their starts, and junk is tried wherever something new could open one.

use hashbrown::HashSet;

use super::Study;
use super::corpus::{Context, Document, Gap, commonest, occurrences, windows};
use super::questions::{Lead, Question, Search, gate, gate_site};
use super::region::{Ending, Region};
use crate::learner::asker::{all, pause};
use crate::lexer::{Form, Kind, Matcher, Pattern, Role, Token};
use crate::text::chars::{Chars, LOWER, QUOTES, is_wordy, sibling, span};
use crate::text::habits::{
    BROKEN_REGEX, CHARACTER, CODE_JUNK, COMMENT, ENCLOSURES, Enclosure, End, HOLES, JUNK, REGEX, REGEX_PIECES,
    SOLID_JUNK, STRING, unchecked_regex,
};
use crate::text::shapes::Body;
use crate::text::site::{Site, excerpt};

impl Study<'_, '_, '_> {
    /// Reads the examples until no place is left that raises a new question.
    pub(super) async fn find_regions(&mut self, search: &mut Search) {
        self.probe.begin("strings");
        if search.openers.is_empty() {
            search.openers = ENCLOSURES.iter().map(|habit| Matcher::new(&[habit.beginning()])).collect();
            search.may_brace_comments = self.takes_braced_junk().await;
            let documents = self.documents().await;
            let words = occurrences(&documents).filter(|(document, index)| document.token(*index) == self.draft.word);
            let words = commonest(words.map(|(document, index)| (document.spelling(index), document.spelling(index))));
            search.common = words.into_iter().take(self.effort.min(50)).map(|(_, word)| word.to_owned()).collect();
        }
        if search.takes_words {
            let is_retried =
                |habit: usize| ENCLOSURES[habit].name == STRING && matches!(ENCLOSURES[habit].end, End::At(_));
            search.failures.retain(|(habit, _), _| !is_retried(*habit));
            search.settled.retain(|question| !matches!(question, Question::Opens { habit, opener, .. } if is_retried(*habit) && !search.found.contains_key(&(*habit, opener.clone()))));
        }
        let mut scanner = self.draft.lexer().scanner();
        let texts = self.texts.clone();
        for window in windows(&texts) {
            'changed: loop {
                let documents = Document::read_all(window, &mut scanner).await;
                loop {
                    pause().await;
                    let mut offered = HashSet::new();
                    let leads = documents
                        .iter()
                        .enumerate()
                        .flat_map(|(at, document)| self.leads(at, document, search, &mut offered));
                    let leads: Vec<_> = leads.collect();
                    if leads.is_empty() {
                        break 'changed;
                    }
                    all(leads
                        .iter()
                        .filter_map(|lead| gate(lead, window[lead.document]))
                        .map(|text| self.probe.ask(text)))
                    .await;
                    for lead in leads {
                        search.settled.insert(lead.question.clone());
                        if self.settle(&lead, &documents[lead.document], search).await {
                            scanner = self.draft.lexer().scanner();
                            continue 'changed;
                        }
                    }
                }
            }
        }
        self.texts.retain(|text| !search.lost.contains(&(text.as_ptr() as usize)));
    }

    /// Whether junk in braces may stand on both sides of an example, where junk alone may not.
    async fn takes_braced_junk(&self) -> bool {
        let Some(text) = self.texts.iter().find(|text| text.contains('{')) else { return false };
        self.probe.accepts(format!("{{{JUNK}}}{text}{{{JUNK}}}")).await
            && self.probe.rejects([JUNK, text].concat()).await
    }

    /// Answers a question. Says whether the lexer has changed.
    async fn settle(&mut self, lead: &Lead, document: &Document<'_>, search: &mut Search) -> bool {
        let (probe, text) = (self.probe, document.text);
        let passes = match gate(lead, text) {
            Some(gate) => probe.accepts(gate).await,
            None => true,
        };
        let passes = passes && !self.needs_no_opener(lead, text, search).await;
        let changed = match &lead.question {
            Question::Opens { habit, opener, context, word } => {
                let key = (*habit, opener.clone());
                let known = search.found.get(&key).copied();
                let token = match known {
                    None => self.open(*habit, opener, lead, text, passes, search.takes_words).await,
                    known => known,
                };
                let mut context = *context;
                let Some(token) = token else {
                    search.failures.entry(key).or_default().push(context);
                    return false;
                };
                // A place may take only some strings. A quote is no opener only as an apostrophe, or as a part of
                // the token before it.
                let passes = passes
                    || opener.ends_with(|quote| QUOTES.contains(quote))
                        && !(context.gap == Gap::None
                            && self.is_thorough()
                            && (context.before == self.draft.word
                                || self.draft.is_spaced()
                                    && opener.len() == 1
                                    && !Site::at(text, lead.start..lead.start).takes(probe, " ").await));
                // A comment may seem to fail because this place lies in a string that is not known.
                let passes = passes
                    || ENCLOSURES[*habit].name == COMMENT
                        && self.is_thorough()
                        && self.is_comment_elsewhere(document, context, opener).await;
                if passes && !word.is_empty() && matches!(ENCLOSURES[*habit].end, End::Whole { .. }) {
                    context.before = self.draft.keyword(word, self.draft.word, Role::Soft);
                }
                // What failed before the habit was known may have failed for another reason, and is asked again.
                search.settled.retain(|question| known.is_some() || *question == lead.question || !matches!(question, Question::Opens { habit, opener, .. } if (*habit, opener) == (key.0, &key.1)));
                if known.is_none() && ENCLOSURES[*habit].end == End::Line {
                    self.draft.keep_out_of_text(token);
                }
                search.found.insert(key, token);
                self.draft.sightings.entry(token).or_default().entry(context).or_insert(passes);
                let is_read = document
                    .pieces
                    .iter()
                    .chain(&document.trivia)
                    .any(|piece| piece.lexeme.span.start == lead.start && piece.lexeme.token == token);
                is_read != passes
            }
            Question::Text { .. } => {
                let index = document.pieces.partition_point(|piece| piece.lexeme.span.start < lead.start);
                self.settle_text(document, index, passes).await
            }
            &Question::Piece { region, .. } => {
                let taught = self.draft.regions[region].body.teach(text, lead.start, probe).await;
                self.draft.refresh(region);
                taught
            }
            &Question::Continued { region } => {
                let continues = self.draft.regions[region].body.learn_piece("\\\n", r"\\\r?\n", probe).await;
                self.draft.refresh(region);
                continues
            }
            Question::Member { class, text, .. } => {
                let kind = self.draft.kind_mut(*class);
                kind.form = Form::Pattern(kind.beginning().or(Pattern::from(&**text).only_if(passes)));
                passes
            }
            &Question::Hole { region, hole } => {
                let (body, (open, close)) = (&self.draft.regions[region].body, HOLES[hole]);
                let holds = !body.takes(probe, &[open, CODE_JUNK, close].concat()).await
                    && body.takes(probe, &[open, "q", close].concat()).await;
                if holds {
                    self.draft.add_hole(region, HOLES[hole], probe).await;
                }
                holds
            }
            Question::Suffix { region, word } => {
                self.draft.regions[*region].suffixes.extend((!passes).then(|| word.clone()));
                self.draft.refresh(*region);
                !passes
            }
        };
        if changed {
            let [before, after] = excerpt(text, lead.start);
            log::debug!("{passes} at {before:?} {after:?}: {:?}", lead.question);
        }
        changed
    }

    /// Whether junk passes after the opener where other examples have it in this context, whatever the mode.
    async fn is_comment_elsewhere(&self, own: &Document<'_>, context: Context, opener: &str) -> bool {
        let place = |other: &Document| {
            let pieces = other.pieces.iter().chain(&other.trivia);
            let alike = pieces.filter(|piece| Context { mode: context.mode, ..piece.context } == context);
            let start = alike.map(|piece| piece.lexeme.span.start).find(|&at| other.text[at..].starts_with(opener));
            Some(start? + opener.len())
        };
        self.mostly_take(&self.other_places(own, 0, place).await, JUNK).await == Some(true)
    }

    /// Whether a whole token passes without its first character too, as it does in free text or an unknown string, or
    /// anything passes after that character, as in a comment.
    async fn needs_no_opener(&self, lead: &Lead, text: &str, search: &Search) -> bool {
        let (Question::Opens { habit, .. } | Question::Member { habit, .. }) = lead.question else { return false };
        let End::Whole { member } = ENCLOSURES[habit].end else { return false };
        let site = Site::at(text, lead.start..lead.end);
        // Once the habit holds, that character opens no comment, and junk passes only if a later one closes it.
        let is_known = search.found.keys().any(|key| key.0 == habit);
        site.takes(self.probe, &member[1..]).await
            || !is_known && site.takes(self.probe, &[&member[..1], JUNK].concat()).await
    }

    /// Learns the kind of a habit that has no token yet, if it holds here.
    async fn open(
        &mut self,
        habit: usize,
        opener: &str,
        lead: &Lead,
        text: &str,
        passes: bool,
        takes_words: bool,
    ) -> Option<Token> {
        let (enclosure, probe) = (&ENCLOSURES[habit], self.probe);
        let prefix = span(opener, |letter| letter.is_ascii_alphanumeric());
        let parted = || Site::at(text, lead.start + prefix..lead.start + prefix).fill(" ");
        let is_quote = matches!(enclosure.end, End::At(_))
            && opener.len() == prefix + 1
            && opener.ends_with(|quote| QUOTES.contains(quote));
        if !passes && !is_quote || prefix > 0 && probe.accepts(parted()).await {
            return None;
        }
        // The less usual openers tend to be seen inside other strings, where junk passes before them too.
        let is_unusual = prefix > 0 || matches!(enclosure.end, End::Tagged { .. });
        if is_unusual && !self.draft.has_text() && Site::at(text, lead.start..lead.start).takes(probe, JUNK).await {
            return None;
        }
        let site = gate_site(lead, text, enclosure.end)?;
        // A comment that runs to the end of the line may have a closer in it by chance.
        let is_line = |habit: &Enclosure| habit.end == End::Line && opener.starts_with(habit.opener);
        if matches!(enclosure.end, End::At(_))
            && ENCLOSURES.iter().any(is_line)
            && !site.takes(probe, &[SOLID_JUNK, "\n", SOLID_JUNK].concat()).await
        {
            return None;
        }
        let mut region = match enclosure.end {
            End::Whole { .. } if matches!(enclosure.name, REGEX | CHARACTER) && !self.draft.is_spaced() => return None,
            End::Whole { member } => {
                let pattern = if enclosure.name == REGEX && site.takes(probe, BROKEN_REGEX).await {
                    let flags = site.filter(probe, LOWER.chars(), |flag| format!("/q/{flag}")).await;
                    let pieces = site.filter(probe, REGEX_PIECES, |(_, member)| member.to_string()).await;
                    unchecked_regex(pieces.into_iter().map(|(piece, _)| piece))
                        .then(Pattern::set(Chars::from_iter(flags)).star())
                } else {
                    enclosure.safe_part()
                };
                let token = self.draft.definition.add(Kind::pattern(enclosure.name, pattern));
                self.draft.specimens.insert(token, member.to_owned());
                return Some(token);
            }
            End::At(closer) if !passes => self.quoted(opener, closer, lead.end, text, takes_words).await?,
            End::At(closer) => {
                Region::learn(opener, Ending::Closer(closer.to_owned()), &site, &self.draft, probe).await
            }
            End::Solid(closer) => {
                let body = Body::learn(&site, SOLID_JUNK, closer, None, probe).await;
                let contents = Site::at(text, lead.end..lead.end + text[lead.end..].find(closer)?);
                let is_padded = contents.takes(probe, &format!(" {SOLID_JUNK} ")).await;
                Region { is_padded, ..Region::new(opener, Ending::Closer(closer.to_owned()), body) }
            }
            End::Line if !self.is_comment(opener, text, lead.start).await => return None,
            End::Line => Region::learn(opener, Ending::Open, &site, &self.draft, probe).await,
            _ => {
                let fence = crate::lexer::Fence { before: opener.into(), ..enclosure.fence()? };
                Region::learn(opener, Ending::Fence(fence), &site, &self.draft, probe).await
            }
        };
        // A quote that free text may hold is no opener.
        if is_quote && region.body.chars.within(region.closer()) != Chars::default() {
            return None;
        }
        if let Ending::Closer(closer) = &region.ending
            && let Some(length) = Matcher::new(&[region.body.until(closer)]).longest(&text[lead.end..])
        {
            region.may_be_empty = Site::at(text, lead.end..lead.end + length).takes(probe, closer).await;
        }
        let name = if matches!(region.ending, Ending::Character(_)) { CHARACTER } else { enclosure.name };
        let index = self.draft.add_region(name, region);
        Some(self.draft.regions[index].token)
    }

    /// A quoted character or a quoted word, whose body begins at `start`.
    async fn quoted(&self, opener: &str, closer: &str, start: usize, text: &str, takes_words: bool) -> Option<Region> {
        let rest = &text[start..];
        let first = rest.chars().take(if rest.starts_with('\\') { 2 } else { 1 }).map(char::len_utf8).sum::<usize>();
        let contents = &rest[..first + rest[first..].find(closer)?];
        let site = Site::at(text, start..start + contents.len());
        let is_character = contents.len() == first || rest.starts_with('\\') && !contents.contains(' ');
        if is_character && site.takes(self.probe, ")").await {
            let body = Body::learn_character(&site, closer, self.probe).await;
            return Some(Region::new(opener, Ending::Character(closer.to_owned()), body));
        }
        let is_word = takes_words && contents.chars().all(|letter| is_wordy(letter) || "./-".contains(letter));
        if !is_word || !site.takes(self.probe, &[contents, &sibling(contents)].concat()).await {
            return None;
        }
        Some(Region::new(
            opener,
            Ending::Closer(closer.to_owned()),
            Body::learn_narrow(&site, contents, self.probe).await,
        ))
    }
}
