//! What a place in an example asks about the regions, and the text whose verdict answers that.

use hashbrown::{HashMap, HashSet};

use super::Study;
use super::corpus::{Context, Document, Gap, Piece};
use super::free_text::opener_marks;
use super::region::Ending;
use crate::lexer::{Matcher, ModeId, Token};
use crate::text::chars::{QUOTES, is_mark, is_wordy, span};
use crate::text::habits::{COMMENT, ENCLOSURES, End, HOLES, INTERPRETER, JUNK, SOLID_JUNK, STRING, junk_before};
use crate::text::site::Site;

/// The longest word that can be a string's prefix or suffix, and the longest run of marks that can be an opener.
pub(super) const LONGEST_AFFIX: usize = 3;

/// Something about regions that one place can settle for all places like it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Question {
    /// Whether this habit holds, with this opener, after a word that may be a keyword.
    Opens {
        habit: usize,
        opener: String,
        context: Context,
        word: String,
    },
    /// Whether free text begins here, after these marks.
    Text {
        context: Context,
        marks: String,
    },
    /// Whether the region takes the piece that begins so.
    Piece {
        region: usize,
        beginning: String,
    },
    /// Whether a class has this member, which is beyond the safe part of its habit.
    Member {
        habit: usize,
        class: Token,
        text: String,
    },
    Hole {
        region: usize,
        hole: usize,
    },
    /// Whether a backslash at the end of its line continues the region.
    Continued {
        region: usize,
    },
    Suffix {
        region: usize,
        word: String,
    },
}

/// A question with its place: where the opener or piece begins and ends.
pub(super) struct Lead {
    pub(super) question: Question,
    pub(super) document: usize,
    pub(super) start: usize,
    pub(super) end: usize,
}

#[derive(Default)]
pub(super) struct Search {
    pub(super) settled: HashSet<Question>,
    /// By habit and opener, the contexts in which it has failed.
    pub(super) failures: HashMap<(usize, String), Vec<Context>>,
    /// By habit and opener, the token that it has become.
    pub(super) found: HashMap<(usize, String), Token>,
    /// The addresses of the examples that cannot be read.
    pub(super) lost: HashSet<usize>,
    /// Whether quoted words are looked for. That waits until no place has shown that the quotes take junk.
    pub(super) takes_words: bool,
    /// Whether braces may hold a comment. They are a group in most formats, and may take junk there too.
    pub(super) may_brace_comments: bool,
    pub(super) openers: Vec<Matcher>,
    /// The words that are so common that they may be keywords.
    pub(super) common: HashSet<String>,
}

impl Study<'_, '_, '_> {
    /// The new questions of a document, up to one whose answer is likely to change how the rest is read.
    pub(super) fn leads(
        &self,
        at: usize,
        document: &Document,
        search: &mut Search,
        offered: &mut HashSet<Question>,
    ) -> Vec<Lead> {
        let mut pieces: Vec<_> = document.pieces.iter().chain(&document.trivia).collect();
        pieces.sort_by_key(|piece| piece.lexeme.span.start);
        let mut leads = Vec::new();
        search.lost.remove(&(document.text.as_ptr() as usize));
        for piece in &pieces {
            let mut is_likely = false;
            let questions = self.questions(document.text, piece, search);
            // After a string that cannot be read, code and text have changed places.
            let is_lost = questions.last().is_some_and(|last| matches!(last.0, Question::Piece { .. }))
                && questions.iter().all(|(question, ..)| search.settled.contains(question));
            if is_lost {
                log::debug!("cannot read on: {:?}", questions.last());
                search.lost.insert(document.text.as_ptr() as usize);
                return leads;
            }
            for (question, start, end) in questions {
                if !search.settled.contains(&question) && offered.insert(question.clone()) {
                    is_likely |= match &question {
                        Question::Opens { habit, opener, .. } => !search.knows(*habit, opener),
                        Question::Text { .. } => false,
                        _ => true,
                    };
                    leads.push(Lead { question, document: at, start, end });
                }
            }
            if is_likely {
                return leads;
            }
        }
        // Reading fails inside a string with code in it where its text has a piece that is not known yet.
        let read = pieces.last().map_or(0, |piece| piece.lexeme.span.end);
        let last = pieces
            .last()
            .and_then(|piece| self.draft.region_of(piece.lexeme.token).or(self.draft.region_in(piece.context.mode)));
        if let Some(region) = last.filter(|_| read < document.text.len()) {
            let question = Question::Piece { region, beginning: beginning(&document.text[read..]) };
            if !search.settled.contains(&question) && offered.insert(question.clone()) {
                leads.push(Lead { question, document: at, start: read, end: read });
            }
        }
        leads
    }

    fn questions(&self, text: &str, piece: &Piece, search: &mut Search) -> Vec<(Question, usize, usize)> {
        let (draft, token, span) = (&self.draft, piece.lexeme.token, piece.lexeme.span.clone());
        let mut questions = Vec::new();
        if token == draft.blank || token == draft.line_break || draft.directives.tokens.contains(&token) {
            return questions;
        }
        let region = draft.region_of(token);
        let is_text = region.is_some_and(|region| draft.regions[region].opener.is_empty());
        let is_word = [draft.word, draft.number].contains(&draft.parent(token));
        if draft.definition.modes[piece.context.mode.0].exclusive {
            questions.extend(
                draft
                    .region_in(piece.context.mode)
                    .and_then(|region| self.hole(region, text, span.start, span.end + 1, search)),
            );
            return questions;
        }
        self.enclosures(text, piece, search, &mut questions);
        if is_text {
            // Free text takes any opener, so only a comment that is a line of its own can be told from it.
            let is_line = text[..span.start].ends_with('\n') || span.start == 0;
            questions.retain(|(question, ..)| {
                is_line && matches!(question, Question::Opens { habit, .. } if ENCLOSURES[*habit].end == End::Line)
            });
        }
        let begins_line = piece.context.gap == Gap::Break || piece.context.before == Token::EDGE;
        if (is_word || is_text)
            && self.seeks_text
            && !draft.directives.modes.contains(&piece.context.mode)
            && (begins_line || ![draft.word, draft.number].contains(&draft.parent(piece.context.before)))
        {
            let has_text = draft.has_text();
            let mut context = piece.context;
            if !has_text {
                // One query for each kind of place is enough until some free text has been found.
                let before = if context.gap == Gap::Break && draft.text(context.before).is_none() {
                    Token::NEWLINE
                } else {
                    context.before
                };
                context = Context {
                    mode: draft.realm(context.mode),
                    before,
                    gap: context.gap.min(Gap::Blank).max(if self.is_thorough() { Gap::None } else { Gap::Blank }),
                };
            }
            let marks = if self.is_thorough() && !begins_line { opener_marks(text, span.start) } else { "" };
            questions.push((Question::Text { context, marks: marks.to_owned() }, span.start, span.start));
        }
        if let Some(region) = region.filter(|&region| draft.regions[region].inside.is_none()) {
            let own = &draft.regions[region];
            let word = &text[span.end..][..self::span(&text[span.end..], is_wordy)];
            if own.ending == Ending::Open
                && text[..span.end].ends_with('\\')
                && text[span.end..].starts_with(['\r', '\n'])
            {
                questions.push((Question::Continued { region }, span.end, span.end));
            }
            if !own.closer().is_empty() && !draft.is_trivia(token) {
                questions.extend(self.hole(region, text, span.start + own.opener.len(), span.end, search));
                if (1..=LONGEST_AFFIX).contains(&word.len()) && draft.is_spaced() {
                    questions.push((
                        Question::Suffix { region, word: word.to_owned() },
                        span.end,
                        span.end + word.len(),
                    ));
                }
            }
        }
        questions
    }

    /// The first way to put code into a string that this part of its text shows, and that has not been tried.
    fn hole(
        &self,
        region: usize,
        text: &str,
        start: usize,
        end: usize,
        search: &Search,
    ) -> Option<(Question, usize, usize)> {
        let part = text.get(start..end).or(text.get(start..end - 1))?;
        let holes = HOLES.iter().enumerate().filter(|(_, (open, _))| part.contains(open));
        let question =
            holes.map(|(hole, _)| Question::Hole { region, hole }).find(|question| !search.settled.contains(question));
        question.filter(|_| self.draft.regions[region].body.takes_junk()).map(|question| (question, start, start))
    }

    /// The habits whose openers stand here, the longest first.
    fn enclosures(
        &self,
        text: &str,
        piece: &Piece,
        search: &mut Search,
        questions: &mut Vec<(Question, usize, usize)>,
    ) {
        let (start, token) = (piece.lexeme.span.start, piece.lexeme.token);
        let prefix = span(&text[start..], |letter| letter.is_ascii_alphanumeric());
        let rest = &text[start + prefix..];
        if prefix > LONGEST_AFFIX
            || !rest.starts_with(|mark| is_mark(mark) && !self.draft.directives.marks.contains(mark))
            || prefix > 0 && (!self.draft.is_spaced() || !rest.starts_with(['"', '\'', '`', '#', '(']))
        {
            return;
        }
        let habits = ENCLOSURES.iter().enumerate().filter(|(_, habit)| match habit.end {
            // Code is no path: it has no slash right after a point, and no colon before one.
            End::Solid(_) => prefix > 0 && rest[..span(rest, |next| !") \n\"'".contains(next))].contains('/'),
            // A block of text is free text on several lines.
            End::Indented => prefix == 0 && self.draft.has_text(),
            End::At("}") if habit.name == COMMENT => prefix == 0 && search.may_brace_comments,
            End::Line => prefix == 0 && !(self.draft.is_trivia(token) && habit.opener == INTERPRETER),
            _ => prefix == 0 || habit.name == STRING,
        });
        let mut habits: Vec<_> =
            habits.filter_map(|(index, _)| Some((search.openers[index].longest(rest)?, index))).collect();
        habits.sort_by_key(|&(length, _)| std::cmp::Reverse(length));
        for (length, habit) in habits {
            let (enclosure, end) = (&ENCLOSURES[habit], start + prefix + length);
            let own = match enclosure.fence() {
                Some(fence) => Matcher::new(&[fence.before]).longest(rest).unwrap_or(0),
                None if matches!(enclosure.end, End::Whole { .. }) => 0,
                None => length,
            };
            let key = (habit, text[start..start + prefix + own].to_owned());
            let found = search.found.get(&key).copied();
            // A word that is no prefix is none in any context.
            let patience = if prefix > 0 {
                1
            } else if matches!(enclosure.end, End::Whole { .. }) {
                4 * self.effort
            } else {
                self.effort.div_ceil(2)
            };
            if found.is_none() && search.failures.get(&key).is_some_and(|failures| failures.len() >= patience) {
                continue;
            }
            let before = text[..start].trim_end();
            let word = &before[before.trim_end_matches(is_wordy).len()..];
            let word = match enclosure.end {
                End::Whole { .. } if search.common.contains(word) => word,
                // One string may be special, so others in the same context are tried.
                End::At(_) if found.is_none() && enclosure.name == STRING => text[end..].get(..3).unwrap_or_default(),
                _ => "",
            };
            let context = Context { mode: ModeId::default(), ..piece.context };
            let is_read =
                found == Some(token) && (!matches!(enclosure.end, End::Whole { .. }) || piece.lexeme.span.end == end);
            // Strings are the same everywhere, unless the corpus is large enough to be worth a look.
            if !is_read || self.is_thorough() && !self.draft.directives.modes.contains(&piece.context.mode) {
                questions.push((Question::Opens { habit, opener: key.1, context, word: word.to_owned() }, start, end));
            }
            if is_read {
                return;
            }
            let is_valid_here =
                |token| self.draft.sightings.get(&token).is_none_or(|seen| seen.get(&context) != Some(&false));
            let is_seen_here =
                |token| self.draft.sightings.get(&token).is_some_and(|seen| seen.get(&context) == Some(&true));
            if let Some(class) = found
                .filter(|&class| (class == token || is_seen_here(class)) && matches!(enclosure.end, End::Whole { .. }))
            {
                questions.push((Question::Member { habit, class, text: text[start..end].to_owned() }, start, end));
                return;
            }
            // A special comment, such as `/*! … */`, is a region of its own with a longer opener.
            let opener = self.draft.region_of(token).map_or("", |region| &self.draft.regions[region].opener);
            if found.is_some() && opener.len() > end - start {
                return;
            }
            if let Some(region) =
                found.filter(|&token| is_valid_here(token)).and_then(|token| self.draft.region_of(token))
                && matches!(enclosure.end, End::At(_))
                && matches!(self.draft.regions[region].ending, Ending::Closer(_))
            {
                let stop = end + self.draft.regions[region].body.reach(&text[end..]);
                questions.extend(self.hole(region, text, end, (stop + 2).min(text.len()), search));
                questions.push((Question::Piece { region, beginning: beginning(&text[stop..]) }, stop, stop));
                return;
            }
        }
    }
}

impl Search {
    fn knows(&self, habit: usize, opener: &str) -> bool {
        let key = (habit, opener.to_owned());
        self.found.contains_key(&key) || self.failures.contains_key(&key)
    }
}

/// Enough of a text to tell one escape from another.
fn beginning(text: &str) -> String {
    text.chars().take(8).collect()
}

/// Where the inside of a habit's region can be tried.
pub(super) fn gate_site(lead: &Lead, text: &str, end: End) -> Option<Site> {
    let next_line = || text[lead.end..].find('\n').map(|at| lead.end + at + 1);
    Some(match end {
        End::Whole { .. } => Site::at(text, lead.start..lead.end),
        End::HereDocument { .. } => next_line().map(|at| Site::at(text, at..at).inside("", "\n"))?,
        End::Indented => {
            let at = next_line().filter(|&at| text[lead.end..at].trim().is_empty())?;
            let at = at + span(&text[at..], char::is_whitespace);
            Site::at(text, at..at)
        }
        End::Line | End::At(_) | End::Solid(_) | End::Tagged { .. } => Site::at(text, lead.end..lead.end),
    })
}

/// The text whose acceptance answers the question, if one text does.
pub(super) fn gate(lead: &Lead, text: &str) -> Option<String> {
    let here = || Site::at(text, lead.start..lead.start);
    match &lead.question {
        Question::Opens { habit, .. } | Question::Member { habit, .. } => {
            let end = ENCLOSURES[*habit].end;
            // The junk shows that the region is this one, and not one with a shorter opener.
            let junk = match end {
                End::Whole { member, .. } => member.to_owned(),
                End::Solid(_) => SOLID_JUNK.to_owned(),
                End::At(closer) if closer.len() > 1 && closer.starts_with(|quote| QUOTES.contains(quote)) => {
                    [JUNK, &closer[..1], JUNK].concat()
                }
                End::Tagged { .. } => [JUNK, "\"\n", JUNK].concat(),
                End::HereDocument { .. } | End::Indented => [JUNK, ": < ' \" #", JUNK].concat(),
                End::At(closer) => junk_before(closer).to_owned(),
                End::Line => JUNK.to_owned(),
            };
            // With no place for it, junk goes where no parser takes it.
            Some(gate_site(lead, text, end).unwrap_or_default().fill(&junk))
        }
        Question::Text { .. } => Some(here().fill(JUNK)),
        Question::Suffix { .. } => Some(here().fill(" ")),
        Question::Piece { .. } | Question::Hole { .. } | Question::Continued { .. } => None,
    }
}
