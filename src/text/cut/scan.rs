//! The first cut, from left to right. After each new kind of mark it tries junk, to see whether a region opens there.

use hashbrown::HashMap;

use super::{Cut, Form, Lexeme, Region, RegionId, Shape};
use crate::oracle::Fingerprint;
use crate::text::chars::{QUOTES, is_blank, is_wordy, span};
use crate::text::habits::{Habits, Patience};
use crate::text::probe::Probe;
use crate::text::shapes::body::{JUNK, OTHER_JUNK};
use crate::text::site::{Site, Slot};
use crate::{Answer, Result};

#[derive(Clone, Debug)]
pub(super) struct Scanner {
    pub(super) regions: Vec<Region>,
    /// Whether free text leaves the white space at its end to the gap.
    pub(super) trims: bool,
    binary: bool,
    /// How often free text has turned out to end sooner than was thought.
    changes: usize,
    habits: Habits,
    /// The free text after each anchor that takes junk and is no opener, if there is any.
    anchored: HashMap<Fingerprint, Option<RegionId>>,
}

/// What comes after a lexeme.
enum Next {
    Structure,
    Text(RegionId),
    /// A new kind of region, which began earlier.
    Discovery,
}

/// The end of the lexemes so far, as far as it may open a region, and whether a word follows.
type Anchor<'t> = (&'t str, bool);

impl Scanner {
    const MOST_REGIONS: usize = 24;

    pub(super) fn new(sample: &[&str]) -> Self {
        let control = |character: char| character.is_control() && !character.is_whitespace() && character != '\x1b';
        let bytes = sample.iter().all(|text| text.chars().all(|character| character <= '\u{ff}'));
        let binary = bytes && 2 * sample.iter().filter(|text| text.contains(control)).count() > sample.len();
        Self {
            regions: Vec::new(),
            trims: true,
            binary,
            changes: 0,
            habits: Habits::default(),
            anchored: HashMap::new(),
        }
    }

    /// Scans the texts until no further region turns up, and tries the escapes of each region in the others.
    pub(super) fn survey<'t>(&mut self, texts: &[&'t str], probe: &mut Probe) -> Result<Vec<Cut<'t>>> {
        loop {
            let (known, changes) = (self.regions.len(), self.changes);
            let cuts = probe.each(self, texts, |scanner, text, probe| scanner.scan(text, probe))?;
            if (self.regions.len(), self.changes) == (known, changes) {
                let escapes: Vec<_> = self.regions.iter().flat_map(|region| region.body.taught.clone()).collect();
                probe.once(&mut self.regions, |regions, probe| {
                    regions.iter_mut().try_for_each(|region| region.body.try_escapes(&escapes, probe))
                })?;
                return Ok(cuts);
            }
        }
    }

    pub(super) fn scan<'t>(&mut self, text: &'t str, probe: &mut Probe) -> Result<Cut<'t>> {
        probe.checkpoint()?;
        let mut cut = Cut { text, lexemes: Vec::new(), comments: Vec::new() };
        let mut at = 0;
        while at < text.len() {
            let mut found = None;
            match self.next(&cut, at, probe)? {
                Next::Discovery => {
                    cut.lexemes.clear();
                    at = 0;
                    continue;
                }
                Next::Text(id) => {
                    let body = &self.regions[id.0].body.chars;
                    let start = at
                        + span(&text[at..], |next| {
                            is_blank(next) || matches!(next, '\r' | '\n') && body.contains('\n')
                        });
                    while at < start {
                        at = self.push_plain(&mut cut, at);
                    }
                    found = self.free_text(id, &cut, at, probe)?;
                }
                Next::Structure => {}
            }
            if found.is_none() && at < text.len() {
                found = self.opened(&cut, at, probe)?;
            }
            match found {
                Some((id, end)) => {
                    cut.lexemes.push(Lexeme { start: at, end, shape: Shape::Region(id), tight: false });
                    at = end;
                }
                None if at < text.len() => at = self.push_quoted_or_plain(&mut cut, at, probe)?,
                None => {}
            }
        }
        Ok(cut)
    }

    /// Adds a guessed region, unless one with that opener is known.
    pub(super) fn add(&mut self, region: Region) -> Option<RegionId> {
        let known = !region.opener.is_empty() && self.regions.iter().any(|other| other.opener == region.opener);
        (!known && self.regions.len() < Self::MOST_REGIONS).then(|| {
            self.regions.push(region);
            RegionId(self.regions.len() - 1)
        })
    }

    fn next(&mut self, cut: &Cut, end: usize, probe: &mut Probe) -> Result<Next> {
        let Some(anchor) = anchor(cut, end, &self.regions) else { return Ok(Next::Structure) };
        let at = end + span(&cut.text[end..], is_blank);
        let after_quote = anchor.0.ends_with(|last| QUOTES.contains(last));
        let patience = Patience { yes: 3, no: if after_quote { 4 } else { 1 } };
        let count = cut.lexemes.len();
        let case = || cut.surroundings(count as isize - 3, count);
        if !self.habits.decide(anchor, case, patience, || takes_junk(cut, at, probe))? {
            return Ok(Next::Structure);
        }
        if self.regions.iter().any(|region| !region.opener.is_empty() && cut.text[..end].ends_with(&region.opener)) {
            return Ok(Next::Structure);
        }
        let key = Fingerprint::of(anchor.0);
        if let Some(known) = self.anchored.get(&key) {
            return Ok(known.map_or(Next::Structure, Next::Text));
        }
        let site = Site::from(Slot::at(cut.text, at..at));
        let mut alike = None;
        for (index, region) in self.regions.iter().enumerate() {
            if alike.is_none() && !after_quote && region.opener.is_empty() && region.body.suits(&site, probe)? {
                alike = Some(RegionId(index));
            }
        }
        let mut next = alike.map_or(Next::Structure, Next::Text);
        if alike.is_none() && self.regions.len() < Self::MOST_REGIONS {
            next = match self.add(Region::discover(cut, at, None, probe)?) {
                Some(id) if self.regions[id.0].opener.is_empty() => Next::Text(id),
                Some(_) => return Ok(Next::Discovery),
                None => Next::Structure,
            };
        }
        self.anchored.insert(key, if let Next::Text(id) = next { Some(id) } else { None });
        Ok(next)
    }

    /// The free text that begins here, and its end, if junk could stand in its place.
    fn free_text(
        &mut self,
        id: RegionId,
        cut: &Cut,
        at: usize,
        probe: &mut Probe,
    ) -> Result<Option<(RegionId, usize)>> {
        let region = &mut self.regions[id.0];
        let (Form::Text { first }, Some(next)) = (&region.form, cut.text[at..].chars().next()) else { return Ok(None) };
        if region.body.chars.contains(next) && !first.contains(next) {
            return Ok(None);
        }
        let found = &cut.text[at..region.end(cut.text, at, probe)?.unwrap_or(at)];
        let found = if self.trims { found.trim_end_matches([' ', '\t', '\r', '\n']) } else { found };
        if found.is_empty() {
            return Ok(None);
        }
        let site = || Site::from(Slot::at(cut.text, at..at + found.len()));
        let rule = (id, self.changes, self.trims, Some(next).filter(|&next| !is_wordy(next)));
        let mut refused = false;
        let replaceable = || {
            refused = probe.ask(site().slot.fill(JUNK))? == Answer::No;
            Ok(!refused)
        };
        if self.habits.decide(rule, || found, Patience { yes: 3, no: 3 }, replaceable)? {
            return Ok(Some((id, at + found.len())));
        }
        if refused && region.find_delimiters(found, &site(), probe)? {
            self.changes += 1;
            return self.free_text(id, cut, at, probe);
        }
        Ok(None)
    }

    /// The region that a known opener begins here, and its end.
    fn opened(&mut self, cut: &Cut, at: usize, probe: &mut Probe) -> Result<Option<(RegionId, usize)>> {
        let rest = &cut.text[at..];
        let opens = |region: &Region| !region.opener.is_empty() && rest.starts_with(&region.opener);
        let longest = (0..self.regions.len()).filter(|&index| opens(&self.regions[index]));
        let Some(mut index) = longest.max_by_key(|&index| self.regions[index].opener.len()) else { return Ok(None) };
        if let Some(longer) = self.longer_opener(cut, at, index, probe)? {
            index = longer.0;
        }
        let region = &mut self.regions[index];
        let inside = at + region.opener.len();
        let count = cut.lexemes.len();
        let case = || cut.surroundings(count as isize - 2, count);
        let place = inside + span(&cut.text[inside..], is_blank);
        if !self.habits.decide(index, case, Patience { yes: 4, no: 8 }, || takes_junk(cut, place, probe))? {
            return Ok(None);
        }
        Ok(region.end(cut.text, inside, probe)?.map(|end| (RegionId(index), end)))
    }

    /// A region of many lines whose opener begins with that of a region of one, such as a tripled quote.
    fn longer_opener(&mut self, cut: &Cut, at: usize, index: usize, probe: &mut Probe) -> Result<Option<RegionId>> {
        let Region { opener, form, body } = &self.regions[index];
        let inside = at + opener.len();
        let rest = &cut.text[inside..];
        let (shortest, longest) = match form {
            _ if body.chars.contains('\n') => return Ok(None),
            Form::Line => (1, span(rest, |next| "[({<*|=".contains(next)).min(6)),
            _ => (2, if rest.starts_with(&opener.repeat(2)) { 2 * opener.len() } else { 0 }),
        };
        let spans_lines = |length: usize, probe: &mut Probe| {
            probe.accepts(cut.replaced(inside + length..inside + length, &[JUNK, JUNK].join("\n")))
        };
        let rule = &cut.text[at..inside + longest];
        // A yes is not recorded: the longer opener wins from then on.
        if longest < shortest || self.habits.has_failed(rule) {
            return Ok(None);
        }
        let mut added = None;
        if spans_lines(longest, probe)? {
            let mut length = longest;
            while length > shortest && spans_lines(length - 1, probe)? {
                length -= 1;
            }
            let region = Region::discover(cut, inside + length, Some(at), probe)?;
            added = if region.opener.is_empty() { None } else { self.add(region) };
        }
        if added.is_none() {
            self.habits.record(rule, (), false);
        }
        Ok(added)
    }

    /// A quote is first given the chance to open a region, and only then to enclose a word or a character.
    fn push_quoted_or_plain(&mut self, cut: &mut Cut, at: usize, probe: &mut Probe) -> Result<usize> {
        let end = self.push_plain(cut, at);
        let Some(length) = quoted(&cut.text[at..]).filter(|_| !self.binary) else { return Ok(end) };
        match self.next(cut, end, probe)? {
            Next::Discovery => {
                cut.lexemes.clear();
                Ok(0)
            }
            Next::Text(_) => Ok(end),
            Next::Structure => {
                cut.lexemes.pop();
                cut.lexemes.push(Lexeme { start: at, end: at + length, shape: Shape::Quoted, tight: false });
                Ok(at + length)
            }
        }
    }

    fn push_plain(&self, cut: &mut Cut, at: usize) -> usize {
        let rest = &cut.text[at..];
        let first = rest.chars().next().unwrap_or_default();
        let (shape, length) = match first {
            _ if self.binary => (Shape::Byte, first.len_utf8()),
            '\r' if rest.starts_with("\r\n") => (Shape::Break, 2),
            '\n' | '\r' => (Shape::Break, 1),
            _ if is_blank(first) => (Shape::Blank, span(rest, is_blank)),
            _ if first.is_whitespace() => (Shape::Blank, first.len_utf8()),
            _ if is_wordy(first) => (Shape::Word, span(rest, is_wordy)),
            _ => (Shape::Mark, first.len_utf8()),
        };
        cut.lexemes.push(Lexeme { start: at, end: at + length, shape, tight: false });
        at + length
    }
}

fn takes_junk(cut: &Cut, at: usize, probe: &mut Probe) -> Result<bool> {
    probe.accepts_first([JUNK, OTHER_JUNK].into_iter().map(|junk| cut.replaced(at..at, junk)))
}

/// The anchor that the lexemes end with, unless no region is likely to begin there.
fn anchor<'t>(cut: &Cut<'t>, end: usize, regions: &[Region]) -> Option<Anchor<'t>> {
    let joins = |mark: &Lexeme| mark.shape == Shape::Mark && !")]},;".contains(&cut.text[mark.span()]);
    let marks = match cut.lexemes[..] {
        [] => "",
        [.., before, last] if joins(&before) && joins(&last) && !QUOTES.contains(&cut.text[last.span()]) => {
            &cut.text[before.start..end]
        }
        [.., last] => match last.shape {
            Shape::Mark | Shape::Byte => &cut.text[last.span()],
            Shape::Break => "\n",
            Shape::Region(id) => match &regions[id.0].form {
                Form::Delimited { closer, .. } if closer.len() > 1 => &cut.text[end - closer.len()..end],
                _ => return None,
            },
            _ => return None,
        },
    };
    Some((marks, is_wordy(cut.text[end..].trim_start().chars().next()?)))
}

/// The length of the word, character or escape in quotes that the text begins with.
fn quoted(text: &str) -> Option<usize> {
    let quote = text.chars().next().filter(|&quote| QUOTES.contains(quote))?;
    let rest = &text[1..];
    let mut characters = rest.chars();
    let length = match characters.next().filter(|&first| first != quote && first != '\n')? {
        '\\' if !rest[1..].starts_with(quote) || rest[2..].starts_with(quote) => {
            let escaped = 1 + characters.next()?.len_utf8();
            escaped + span(&rest[escaped..], |next| is_wordy(next) || "{}".contains(next))
        }
        first if is_wordy(first) => span(rest, is_wordy),
        first => first.len_utf8(),
    };
    rest[length..].starts_with(quote).then_some(length + 2)
}
