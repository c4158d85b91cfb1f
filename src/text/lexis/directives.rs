//! Directives: lines such as `#if x`, which end at their line break in a format whose other lines need not.
//!
//! Each kind opens a nest, in whose mode a line break is a token.

use super::Study;
use super::corpus::commonest;
use super::draft::Draft;
use crate::learner::asker::{all, filter};
use crate::lexer::{Definition, Kind, Matcher, ModeId, Nest, Pattern, Token, Tokens};
use crate::text::chars::{is_wordy, span};
use crate::text::habits::{DIRECTIVE_MARKS, JUNK, LINE_END, regex, rest_of_line};
use crate::text::site::{Probe, Site};

/// A format has at most so many directives.
const MOST_KINDS: usize = 16;

/// So many lines are asked about, and the majority decides.
const VOTERS: usize = 3;

/// Junk with which no directive begins.
const WORDLESS_JUNK: &str = " ?) !q";

/// A line of an example that begins with a mark and a word.
#[derive(Clone, Copy)]
struct Line<'t> {
    text: &'t str,
    start: usize,
    word: &'t str,
    /// What follows the word.
    rest: &'t str,
    end: usize,
}

impl<'t> Line<'t> {
    fn all(text: &'t str, mark: char) -> impl Iterator<Item = Self> {
        let lines =
            text.split_inclusive('\n').scan(0, |at, line| Some((std::mem::replace(at, *at + line.len()), line)));
        lines.filter_map(move |(start, line)| {
            let line = line.trim_end();
            let named = line.trim_start().strip_prefix(mark)?.trim_start();
            let (word, rest) = named.split_at(span(named, is_wordy));
            let is_whole = !word.is_empty() && !line.ends_with('\\');
            is_whole.then_some(Self { text, start, word, rest, end: start + line.len() })
        })
    }

    /// The place of what follows the word and so many bytes more.
    fn tail(&self, kept: usize) -> Site {
        Site::at(self.text, self.end - self.rest.len() + kept..self.end)
    }

    /// The length of the name that follows the word, with the blanks before it.
    fn name(&self) -> usize {
        Matcher::new(&[regex("[ \t]+[A-Za-z_][A-Za-z0-9_]*")]).longest(self.rest).unwrap_or(0)
    }

    /// Whether the line break is what ends it.
    async fn is_bounded(&self, probe: &Probe<'_>) -> bool {
        let gap = self.end..self.end + span(&self.text[self.end..], char::is_whitespace);
        probe.rejects(Site::at(self.text, gap).fill(" ")).await
            || self.tail(self.name()).takes(probe, &format!(" {JUNK}")).await
    }
}

/// What may follow a directive's word, apart from tokens.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Argument {
    Tokens,
    Text,
    NameAndText,
    /// Anything between angle brackets.
    Path,
}

impl Argument {
    fn is_text(self) -> bool {
        matches!(self, Self::Text | Self::NameAndText)
    }
}

async fn mostly<T>(voters: &[T], holds: impl AsyncFn(&&T) -> bool) -> bool {
    2 * filter(voters, holds).await.len() > voters.len()
}

/// A few of the lines, from different parts of the corpus.
fn voters<'t>(lines: impl Iterator<Item = Line<'t>>) -> Vec<Line<'t>> {
    let lines = Vec::from_iter(lines);
    lines.iter().copied().step_by(lines.len().div_ceil(2 * VOTERS).max(1)).take(VOTERS).collect()
}

async fn argument(lines: &[Line<'_>], probe: &Probe<'_>) -> Argument {
    let junk = &format!(" {JUNK}");
    let named = voters(lines.iter().copied().filter(|line| line.name() > 0));
    let paths = voters(lines.iter().copied().filter(|line| line.rest.trim_start().starts_with('<')));
    if mostly(&voters(lines.iter().copied()), async |line| line.tail(0).takes(probe, WORDLESS_JUNK).await).await {
        Argument::Text
    } else if mostly(&named, async |line| line.tail(line.name()).takes(probe, junk).await).await {
        Argument::NameAndText
    } else if mostly(&paths, async |line| line.tail(0).takes(probe, &format!(" <{JUNK}>")).await).await {
        Argument::Path
    } else {
        Argument::Tokens
    }
}

impl Study<'_, '_, '_> {
    pub(super) async fn find_directives(&mut self) {
        self.probe.begin("lines");
        let probe = self.probe;
        for mark in DIRECTIVE_MARKS.chars().filter(|_| self.draft.is_spaced()).collect::<Vec<_>>() {
            let lines = Vec::from_iter(self.texts.iter().flat_map(|text| Line::all(text, mark)));
            let mut words = commonest(lines.iter().map(|line| (line.word, line.word)));
            words.truncate(MOST_KINDS);
            // Comments begin with all kinds of word.
            let is_closed = 10 * words.iter().map(|(count, _)| count).sum::<usize>() > 9 * lines.len();
            if !is_closed || words.first().is_none_or(|(count, _)| *count < VOTERS) {
                continue;
            }
            let of = |word| Vec::from_iter(lines.iter().copied().filter(|line| line.word == word));
            let usual = voters(of(words[0].1).into_iter());
            let is_comment = async |line: &&Line| {
                Site::at(line.text, line.start..line.start).takes(probe, &format!("{mark}{WORDLESS_JUNK}\n")).await
            };
            if mostly(&usual, is_comment).await || !mostly(&usual, async |line| line.is_bounded(probe).await).await {
                continue;
            }
            self.draft.directives.marks.push(mark);
            let arguments = all(words.iter().map(async |&(_, word)| argument(&of(word), probe).await)).await;
            for ((_, word), argument) in words.into_iter().zip(arguments) {
                let continues =
                    async |line: &&Line| line.tail(line.name()).takes(probe, &format!(" q \\\n{JUNK}")).await;
                let is_continued = argument.is_text() && mostly(&voters(of(word).into_iter()), continues).await;
                log::debug!("{mark}{word} is a directive that takes {argument:?}");
                self.draft.add_directive(mark, word, argument, is_continued);
            }
        }
    }
}

/// The kinds and modes that directives have added.
#[derive(Clone, Debug, Default)]
pub(super) struct Directives {
    pub(super) marks: String,
    pub(super) tokens: Vec<Token>,
    pub(super) modes: Vec<ModeId>,
}

impl Directives {
    /// Leaves the line breaks in a directive to the token that ends it.
    pub(super) fn reserve_breaks(&self, line_break: Token, definition: &mut Definition) {
        let modes = (0..definition.modes.len()).map(ModeId);
        let others = modes.filter(|mode| !definition.modes[mode.0].exclusive && !self.modes.contains(mode));
        let others = Vec::from_iter(others.filter(|_| !self.modes.is_empty()));
        definition.kind_mut(line_break).into_iter().for_each(|kind| kind.modes.clone_from(&others));
    }
}

impl Draft {
    fn add_directive(&mut self, mark: char, word: &str, argument: Argument, is_continued: bool) {
        let mode = self.directive_mode(argument);
        let end = self.directive_kind(LINE_END, regex("\r?\n"), "\n", Some(mode));
        let pattern = Pattern::set(mark).then(regex("[ \t]*")).then(word);
        let name = format!("{}_DIRECTIVE", word.to_uppercase());
        let open = self.directive_kind(&name, pattern, &format!("{mark}{word}"), None);
        self.kind_mut(open).after = Tokens::Only([Token::NEWLINE, end].into());
        self.definition.nests.push(Nest { open, close: vec![end], mode, forbids: String::new() });
        let (name, pattern, specimen) = match argument {
            Argument::Tokens => return,
            Argument::Path => ("PATH", regex(r"<[^<>\\\n]+>"), format!("<{JUNK}>")),
            Argument::Text | Argument::NameAndText => {
                ("DIRECTIVE_TEXT", rest_of_line(is_continued), format!(" {JUNK}"))
            }
        };
        let token = self.directive_kind(name, pattern, &specimen, Some(mode));
        if let Tokens::Except(openers) = &mut self.kind_mut(token).after {
            openers.extend((argument == Argument::NameAndText).then_some(open));
        }
        if argument == Argument::Path {
            let after = &mut self.kind_mut(token).after;
            *after = Tokens::Only(after.listed().iter().copied().chain([open]).collect());
        }
    }

    fn directive_mode(&mut self, argument: Argument) -> ModeId {
        let name = if argument.is_text() { "free_line" } else { "line" };
        self.definition.modes.iter().position(|mode| mode.name == name).map(ModeId).unwrap_or_else(|| {
            let mode = self.mode(name, false);
            self.directives.modes.push(mode);
            mode
        })
    }

    /// The kind with this name, which is added if it is new.
    fn directive_kind(&mut self, name: &str, pattern: Pattern, specimen: &str, mode: Option<ModeId>) -> Token {
        let known = self.directives.tokens.iter().copied().find(|&token| self.definition.name(token) == name);
        let token = known.unwrap_or_else(|| self.definition.add(Kind::pattern(name, pattern)));
        self.directives.tokens.extend(known.is_none().then_some(token));
        self.specimens.insert(token, specimen.to_owned());
        let modes = &mut self.kind_mut(token).modes;
        modes.extend(mode.filter(|mode| !modes.contains(mode)));
        token
    }
}
