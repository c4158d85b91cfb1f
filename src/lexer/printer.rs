//! From tokens to text.

use std::borrow::Cow;

use fastrand::Rng;
use hashbrown::HashSet;
use smallvec::SmallVec;

use super::pattern::choose;
use super::reader::{Gap, Place, Reader, ReadingId, Stack};
use super::{Extent, Form, Kind, Lexer, Role, Scanner, Token};

/// How many members of a kind are tried at one place, and how many spellings of a whole sentence.
const ATTEMPTS: usize = 12;

/// Gives the text of the token at an index, for an attempt that is counted from zero. `None` leaves it to the printer.
pub(crate) type Members<'m> = &'m mut dyn FnMut(usize, Token, usize) -> Option<String>;

/// A gap, in pieces of trivia.
type Pieces = SmallVec<[Cow<'static, str>; 2]>;

/// A text in parts: for each token the gap before it and its own text, and then the last gap. Markers have neither.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Spelling(pub(crate) Vec<String>);

impl Spelling {
    pub(crate) fn text(&self) -> String {
        self.0.concat()
    }
}

/// Prints tokens as text that is read back as the same tokens.
///
/// Where a gap is free, it parts tokens that another lexer might join: two marks, a word and a quote, a digit and a point.
///
/// Some sequences of tokens have no such text, such as two names in a row where nothing may part them.
#[derive(Clone, Debug)]
pub struct Printer {
    scanner: Scanner,
}

impl Printer {
    pub(super) fn new(lexer: Lexer) -> Self {
        Self { scanner: lexer.scanner() }
    }

    /// The tokens with their shortest members, and a space between them where one may stand.
    pub fn plain(&mut self, tokens: &[Token]) -> Option<String> {
        self.spell(tokens, &mut |_, _, _| None, None).map(|spelling| spelling.text())
    }

    /// The tokens with random members, which differ if they can, and random trivia. The same seed gives the same text.
    pub fn random(&mut self, tokens: &[Token], seed: u64) -> Option<String> {
        let mut rng = Rng::with_seed(seed);
        let stuck = match self.try_spell(tokens, &mut |_, _, _| None, Some(&mut rng)) {
            Ok(spelling) => return Some(spelling.text()),
            Err(stuck) => stuck,
        };
        let plain = self.try_spell(tokens, &mut |_, _, _| None, None);
        // Where two such different spellings fail at the same token, the tokens are at fault.
        let attempts = if plain == Err(stuck) { 0 } else { ATTEMPTS - 1 };
        let varied = (0..attempts).find_map(|_| self.spell(tokens, &mut |_, _, _| None, Some(&mut rng)));
        varied.or(plain.ok()).map(|spelling| spelling.text())
    }

    pub(crate) fn scanner(&mut self) -> &mut Scanner {
        &mut self.scanner
    }

    /// Prints with the members given. The others, and the gaps, are random if there is an `rng`, and else plain.
    pub(crate) fn spell(&mut self, tokens: &[Token], members: Members, rng: Option<&mut Rng>) -> Option<Spelling> {
        self.try_spell(tokens, members, rng).ok()
    }

    /// Fails with the index of the token that could not be written, or else the number of tokens.
    fn try_spell(&mut self, tokens: &[Token], members: Members, rng: Option<&mut Rng>) -> Result<Spelling, usize> {
        let lexer = self.scanner.reader.lexer.clone();
        if let &[token] = tokens
            && let Some(Form::Whole(text)) = lexer.kind(token).map(|kind| &kind.form)
        {
            return Ok(Spelling(vec![String::new(), text.clone(), String::new()]));
        }
        let mut line = Line::new(&lexer, &mut self.scanner.reader, rng);
        let mut returns = returns(tokens);
        let (mut parts, mut marker) = (Vec::with_capacity(2 * tokens.len() + 1), None);
        for (index, &token) in tokens.iter().enumerate() {
            match token {
                Token::INDENT => line.indent(returns.pop().ok_or(index)?),
                Token::DEDENT => line.dedent().ok_or(index)?,
                _ if token.is_marker() => marker = Some(token),
                _ => {
                    parts.extend(
                        line.write(marker.take(), token, |attempt| members(index, token, attempt)).ok_or(index)?,
                    );
                    continue;
                }
            }
            parts.extend([String::new(), String::new()]);
        }
        let [gap, _] = line.write(marker, Token::EDGE, |_| Some(String::new())).ok_or(tokens.len())?;
        parts.push(gap);
        let spelling = Spelling(parts);
        self.scanner.reads(&spelling.text(), tokens).then_some(spelling).ok_or(tokens.len())
    }
}

/// For each `INDENT`, the last first, how often its block is followed by one that is less deep but still indented.
fn returns(tokens: &[Token]) -> Vec<usize> {
    let (mut returns, mut open) = (Vec::new(), Vec::new());
    for (index, &token) in tokens.iter().enumerate().rev() {
        if token == Token::INDENT {
            returns.push(open.pop().unwrap_or(0));
        } else if token == Token::DEDENT {
            open.push(returns.last().filter(|_| tokens.get(index + 1) == Some(&Token::INDENT)).map_or(0, |n| n + 1));
        }
    }
    returns
}

/// The state of one printing. It follows the scanner's, so that each piece is checked where it stands.
struct Line<'p> {
    lexer: &'p Lexer,
    reader: &'p mut Reader,
    rng: Option<&'p mut Rng>,
    stack: Stack,
    place: Place,
    /// The last token, and the place before it.
    last: (Place, String),
    depths: Vec<usize>,
    /// Whether a block has begun or ended since the last token.
    shifts: bool,
    /// The depth of the block that has just ended.
    ended: Option<usize>,
    /// The bodies of here-documents, which wait for a line break.
    deferred: String,
    /// The random members so far.
    drawn: HashSet<String>,
    /// A buffer for two lexemes in a row.
    joined: String,
}

/// How well a gap and a member do at a place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    /// They are read as they should be, but a lexer that commits to a longer token might fail on them.
    Tight,
    /// They meet as the parts of one token often do, so a lexer with more kinds than this one might join them.
    Close,
    Clear,
}

impl Fit {
    /// Judges by the two characters that meet.
    fn between(last: char, first: char) -> Self {
        let is_wordy = |character: char| character.is_alphanumeric() || character == '_';
        let is_mark = |character: char| character.is_ascii_punctuation() && !"()[]{},;_".contains(character);
        let joins =
            |own: char, other: char| is_wordy(own) && "\"'`".contains(other) || own.is_ascii_digit() && other == '.';
        if is_wordy(last) && is_wordy(first) {
            Self::Tight
        } else if is_mark(last) && is_mark(first) || joins(last, first) || joins(first, last) {
            Self::Close
        } else {
            Self::Clear
        }
    }
}

impl<'p> Line<'p> {
    fn new(lexer: &'p Lexer, reader: &'p mut Reader, rng: Option<&'p mut Rng>) -> Self {
        let (stack, place, last, depths, shifts, ended, deferred, drawn, joined) = Default::default();
        Self { lexer, reader, rng, stack, place, last, depths, shifts, ended, deferred, drawn, joined }
    }

    fn depth(&self) -> usize {
        self.depths.last().copied().unwrap_or(0)
    }

    fn indent(&mut self, returns: usize) {
        let step = self.rng.as_mut().map_or(2, |rng| usize::from(rng.u8(1..5)));
        self.depths.push(self.ended.take().map_or(self.depth() + step + returns, |ended| ended.saturating_sub(1)));
        self.shifts = true;
    }

    fn dedent(&mut self) -> Option<()> {
        (self.ended, self.shifts) = (Some(self.depths.pop()?), true);
        Some(())
    }

    /// Chooses the gap before a token and its member.
    fn write(
        &mut self,
        marker: Option<Token>,
        token: Token,
        mut given: impl FnMut(usize) -> Option<String>,
    ) -> Option<[String; 2]> {
        let mut best: Option<(Fit, Pieces, String, Place, ReadingId)> = None;
        let (last, mut failed) = (std::mem::take(&mut self.last), None);
        for attempt in 0..ATTEMPTS {
            let given = given(attempt);
            let is_fixed = given.is_some() || self.lexer.kind(token).is_some_and(|kind| kind.text().is_some());
            let member = given.or_else(|| self.member(token, attempt))?;
            if failed.as_ref() == Some(&member) {
                continue;
            }
            let (own, _) = self.arrange(token, &member);
            for is_unusual in [false, true] {
                if is_unusual && (best.is_some() || marker == Some(Token::TOUCH)) {
                    break;
                }
                let mut gaps = self.gaps(marker, token, is_unusual);
                // A token of white space needs no more of it.
                if marker.is_none() && own.starts_with(char::is_whitespace) {
                    gaps.sort_by_key(Pieces::len);
                }
                for gap in gaps {
                    if let Some((fit, place, reading)) = self.fit(&last, &gap, marker, token, &own)
                        && best.as_ref().is_none_or(|best| fit > best.0)
                    {
                        best = Some((fit, gap, member.clone(), place, reading));
                        if fit == Fit::Clear {
                            break;
                        }
                    }
                }
            }
            if best.as_ref().is_some_and(|best| best.0 > Fit::Tight || is_fixed || self.rng.is_none()) {
                break;
            }
            failed = best.is_none().then_some(member);
        }
        let (_, pieces, member, place, reading) = best?;
        let mut gap = String::new();
        for piece in pieces {
            gap.push_str(&piece);
            if piece.ends_with('\n') {
                gap.push_str(&std::mem::take(&mut self.deferred));
            }
        }
        let (own, deferred) = self.arrange(token, &member);
        self.deferred.push_str(&deferred);
        self.place = self.stack.pass(self.reader, place, reading, &own);
        (self.last, self.shifts, self.ended) = ((place, own.to_string()), false, None);
        Some([gap, own.into_owned()])
    }

    fn member(&mut self, token: Token, attempt: usize) -> Option<String> {
        let kind = self.lexer.kind(token)?;
        match (&kind.form, &mut self.rng) {
            (Form::Echo(_), _) => self.stack.opener().map(str::to_owned),
            (Form::Pattern(pattern), Some(rng)) => Some(pattern.sample_new(rng, &mut self.drawn)),
            (_, Some(rng)) => sample(kind, rng),
            // The shortest member may be a keyword.
            (_, None) if attempt > 0 => sample(kind, &mut Rng::with_seed(attempt as u64)),
            (_, None) => shortest(kind),
        }
    }

    /// The text of a member at this place, and what it leaves for after the next line break.
    fn arrange<'m>(&self, token: Token, member: &'m str) -> (Cow<'m, str>, String) {
        let fence = self
            .lexer
            .kind(token)
            .and_then(|kind| if let Form::Fence(fence) = &kind.form { Some(fence) } else { None });
        match fence.map(|fence| &fence.extent).zip(member.split_once('\n')) {
            Some((Extent::HereDocument, (opener, lines))) => (opener.into(), format!("{lines}\n")),
            Some((Extent::Indented, (opener, lines))) => {
                let lines = lines.split('\n').map(|line| format!("\n{:1$}{2}", "", self.depth() + 2, line.trim()));
                ((opener.to_owned() + &String::from_iter(lines)).trim_end().to_owned().into(), String::new())
            }
            _ => (member.into(), String::new()),
        }
    }

    /// Gaps that may give the marker, each in pieces of trivia, the preferred first.
    ///
    /// The unusual ones serve a lexer that takes no plain space or line feed here.
    fn gaps(&mut self, marker: Option<Token>, token: Token, is_unusual: bool) -> Vec<Pieces> {
        let (is_first, is_last) = (self.place.before == ReadingId::EDGE, token == Token::EDGE);
        let plain: &[&'static str] = match marker {
            _ if is_unusual => &["\t", "\r\n", "\n"],
            Some(Token::TOUCH) => &[""],
            Some(_) => &["\n", ""],
            None if is_last && !self.deferred.is_empty() => &["\n"],
            None if is_first || is_last => &["", " ", "\n"],
            None => &[" ", "", "\n"],
        };
        let pieces = |gap: Cow<'static, str>| Pieces::from_iter((!gap.is_empty()).then_some(gap));
        let mut gaps: Vec<_> = plain.iter().map(|&gap| pieces(gap.into())).collect();
        let (lexer, mode) = (self.lexer, self.place.mode);
        let trivia = lexer.kinds.iter().filter(|kind| kind.is_trivia() && lexer.holds_in(&kind.modes, mode));
        if is_unusual {
            gaps.extend(trivia.filter_map(shortest).map(|member| pieces(member.into())));
        } else if let Some(rng) = self.rng.as_mut().filter(|_| marker != Some(Token::TOUCH) && self.deferred.is_empty())
        {
            match rng.u8(..8) {
                0..3 => gaps.insert(0, Pieces::new()),
                3 => {
                    // A line that is continued has a token on both sides.
                    let is_inside = !is_first && !is_last && marker.is_none();
                    let trivia: Vec<_> = trivia.filter(|kind| is_inside || kind.role != Role::Continuation).collect();
                    let drawn = (0..rng.u8(1..3)).filter_map(|_| sample(choose(rng, &trivia)?, rng));
                    let drawn: Pieces = drawn.map(Cow::from).collect();
                    gaps.splice(0..0, [drawn.clone(), drawn.into_iter().chain(["\n".into()]).collect()]);
                }
                _ => {}
            }
        }
        if lexer.indentation.modes.contains(&mode) && !is_last {
            let indentation = pieces(" ".repeat(self.depth()).into());
            let opens_block = self.reader.reading(self.place.before).opens_block;
            gaps.retain_mut(|gap| {
                let begins_line = gap.last().map_or(is_first, |piece| piece.ends_with('\n'));
                let is_measured =
                    is_first || opens_block && !gap.is_empty() || gap.iter().any(|piece| piece.contains('\n'));
                gap.extend(indentation.iter().filter(|_| begins_line).cloned());
                begins_line || !is_measured && !self.shifts
            });
        }
        gaps
    }

    /// Whether the gap and the member are read as the marker and the token, and the place and reading of the member.
    fn fit(
        &mut self,
        last: &(Place, String),
        gap: &[Cow<str>],
        marker: Option<Token>,
        token: Token,
        member: &str,
    ) -> Option<(Fit, Place, ReadingId)> {
        let (mut place, mut fit) = (self.place, Fit::Clear);
        let mut last = (last.0, &*last.1);
        for piece in gap {
            let id = self.whole(place, piece)?;
            self.lexer.kind(self.reader.reading(id).kinds[0])?.is_trivia().then_some(())?;
            // Blanks may run together, but nothing may run into a token or a comment.
            if place.gap == Gap::None || !last.1.trim().is_empty() {
                fit = fit.min(self.parting(last.0, last.1, piece)?);
            }
            last = (place, piece);
            place = self.stack.pass(self.reader, place, id, piece);
        }
        let mut id = ReadingId::EDGE;
        if token != Token::EDGE {
            id = self.whole(place, member).filter(|&id| self.reader.reading(id).kinds.contains(&token))?;
            fit = fit.min(self.parting(last.0, last.1, member)?);
        }
        let seen =
            if token == Token::EDGE && self.lexer.ends_last_line { Place { gap: Gap::Break, ..place } } else { place };
        (self.reader.marker(seen, id) == marker).then_some((fit, place, id))
    }

    /// The reading of a text that is one lexeme.
    fn whole(&mut self, place: Place, text: &str) -> Option<ReadingId> {
        let found = self.reader.read_fragment(place, text).filter(|found| found.end == text.len())?.reading;
        self.stack.allows(self.reader.reading(found), text).then_some(found)
    }

    /// How well a lexeme ends before the next.
    fn parting(&mut self, place: Place, first: &str, next: &str) -> Option<Fit> {
        if first.is_empty() {
            return Some(Fit::Clear);
        }
        self.joined.clear();
        self.joined.extend([first, next, "q"]);
        let both = &self.joined[..first.len() + next.len()];
        self.reader.read_fragment(place, both).filter(|found| found.end == first.len())?;
        let runs_on = self.reader.read_fragment(place, &self.joined).is_none_or(|found| found.reach > first.len() + 1);
        Some(if runs_on { Fit::Tight } else { Fit::between(first.chars().next_back()?, next.chars().next()?) })
    }
}

fn shortest(kind: &Kind) -> Option<String> {
    match &kind.form {
        Form::Literal(text) | Form::Caseless(text) => Some(text.clone()),
        Form::Pattern(pattern) | Form::Echo(pattern) => pattern.shortest(),
        Form::Fence(fence) => Some(fence.shortest()),
        Form::Whole(_) => None,
    }
}

fn sample(kind: &Kind, rng: &mut Rng) -> Option<String> {
    match &kind.form {
        Form::Literal(text) => Some(text.clone()),
        Form::Caseless(text) => {
            Some([str::to_owned, str::to_ascii_lowercase, str::to_ascii_uppercase][usize::from(rng.u8(..3))](text))
        }
        Form::Pattern(pattern) | Form::Echo(pattern) => Some(pattern.sample(rng)),
        Form::Fence(fence) => Some(fence.sample(rng)),
        Form::Whole(_) => None,
    }
}
