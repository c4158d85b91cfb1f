//! Strings, comments and free text: stretches in which junk is accepted.

use super::{Cut, Shape};
use crate::text::chars::{Chars, LOWER, MARKS, QUOTES, UPPER, is_mark, mirror, runs, span};
use crate::text::pattern::Pattern;
use crate::text::probe::Probe;
use crate::text::shapes::Outline;
use crate::text::shapes::body::{Body, JUNK};
use crate::text::site::{Site, Slot};
use crate::{Answer, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::text) struct RegionId(pub(super) usize);

/// How a region ends.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(in crate::text) enum Form {
    /// At its closer. The body begins with `lead`, and cannot hold `stop`, which the closer begins with.
    Delimited { lead: Pattern, stop: String, closer: String },
    /// Before the end of the line.
    Line,
    /// Before the first character that its body does not take. It has no opener, and begins with one of `first`.
    Text { first: Chars },
}

#[derive(Clone, Debug)]
pub(in crate::text) struct Region {
    pub(in crate::text) opener: String,
    pub(in crate::text) form: Form,
    pub(in crate::text) body: Body,
}

impl Region {
    /// The runs of marks that are tried as the end of a region.
    const MOST_RUNS: usize = 10;

    /// Learns the region at `at`, a place after the cut's last lexeme that takes junk. Its opener may be known.
    pub(super) fn discover(cut: &Cut, at: usize, opener: Option<usize>, probe: &mut Probe) -> Result<Self> {
        let text = cut.text;
        let site = Site::from(Slot::at(text, at..at));
        let mut body = Body::learn(site.clone(), probe)?;
        let (starts, opened) = match opener {
            Some(start) => (vec![start], at),
            None => opener_starts(cut),
        };
        let last = starts.first().and_then(|_| text[..opened].chars().next_back());
        let closer = last.and_then(|last| mirror(last).or(QUOTES.contains(last).then_some(last)));
        if let Some(closer) = closer.filter(|&closer| !body.chars.contains(closer)) {
            let mut region = Self::delimited(&text[starts[0]..opened], &closer.to_string(), "", body.clone());
            region.body.learn_escapes(closer, probe)?;
            if let Some(end) = region.end(text, opened, probe)?
                && (Some(closer) == last || text[opened..end - 1].chars().all(|inner| body.chars.contains(inner)))
            {
                if let (Answer::No, Form::Delimited { lead, .. }) =
                    (probe.ask(cut.replaced(opened..end - 1, ""))?, &mut region.form)
                {
                    *lead = region.body.unit();
                }
                return Ok(region);
            }
        }
        if body.chars.contains('\n') {
            let reach = &text[at..at + span(&text[at..], |next| body.chars.contains(next))];
            let stops = forbidden_runs(&body, reach, probe)?;
            if let Some(stop) = stops.first()
                && let Some(region) = Self::enclosed(cut, &starts, opened, stop, &body, probe)?
            {
                return Ok(region);
            }
            body.chars = body.chars.without(stops.iter().filter_map(|stop| stop.chars().next()).collect::<Chars>());
        } else {
            let line = cut.lexemes.iter().rfind(|lexeme| lexeme.shape == Shape::Break).map_or(0, |found| found.end);
            for &start in starts.iter().take(3) {
                if probe.accepts(cut.replaced(line..line, &[&text[start..at], JUNK, "\n"].concat()))? {
                    return Ok(Self { opener: text[start..opened].to_owned(), form: Form::Line, body });
                }
            }
        }
        let marks = body.chars.within(MARKS);
        let leading: Chars = site.filter(probe, marks.iter(), |mark| format!("{mark}{JUNK}"))?.into_iter().collect();
        let first = body.chars.without(marks.without(leading)).without('\0'..=' ').without('\x7f'..='\u{a0}');
        Ok(Self { opener: String::new(), form: Form::Text { first }, body })
    }

    /// A comment of a style that the examples do not show, if `gap` takes it.
    pub(super) fn guess(opener: &str, closer: &str, gap: &Site, probe: &mut Probe) -> Result<Self> {
        let body = Body::learn(gap.inside(&format!(" {opener} "), closer), probe)?;
        Ok(match closer {
            "\n" => Self { opener: opener.to_owned(), form: Form::Line, body },
            _ => Self::delimited(opener, closer, "", body),
        })
    }

    fn delimited(opener: &str, stop: &str, after_stop: &str, body: Body) -> Self {
        let form =
            Form::Delimited { lead: Pattern::empty(), stop: stop.to_owned(), closer: [stop, after_stop].concat() };
        Self { opener: opener.to_owned(), form, body }
    }

    /// The region that ends at the next `stop`, if it can be repeated in place or its ends mirror each other.
    fn enclosed(
        cut: &Cut,
        starts: &[usize],
        opened: usize,
        stop: &str,
        body: &Body,
        probe: &mut Probe,
    ) -> Result<Option<Self>> {
        let text = cut.text;
        let Some(stopped) = text[opened..].find(stop).map(|offset| opened + offset + stop.len()) else {
            return Ok(None);
        };
        let reflection: String = stop
            .chars()
            .rev()
            .map(|mark| "([{<".chars().find(|&open| mirror(open) == Some(mark)).unwrap_or(mark))
            .collect();
        let mirrored = starts.iter().find(|&&start| text[start..opened] == reflection).map(|&start| (start, stopped));
        // Brackets and quotes need no proof. With more marks around them, a copy could pass as a second argument.
        let mut found = mirrored.filter(|_| reflection != stop || stop.starts_with(|first| QUOTES.contains(first)));
        let ends = (stopped..=stopped + span(&text[stopped..], |next| next.is_ascii_punctuation()).min(2))
            .filter(|_| found.is_none());
        for (start, end) in ends.flat_map(|end| starts.iter().map(move |&start| (start, end))).collect::<Vec<_>>() {
            let copy = [&text[start..opened], &body.stress(), stop, &text[stopped..end]].concat();
            if probe.accepts(cut.replaced(end..end, &copy))? {
                found = Some((start, end));
                break;
            }
        }
        // A known opener needs no further proof.
        let Some((start, end)) =
            found.or(mirrored).or((starts.len() == 1 && opened - starts[0] > 1).then(|| (starts[0], stopped)))
        else {
            return Ok(None);
        };
        let mut region = Self::delimited(&text[start..opened], stop, &text[stopped..end], body.clone());
        if let Some(quote) = stop.chars().next().filter(|&quote| QUOTES.contains(quote))
            && !probe.accepts(cut.replaced(opened..stopped - stop.len(), "q\\"))?
        {
            region.body.learn_backslash(probe)?;
            region.body.chars = region.body.chars.with(quote);
        }
        let whole = Site::from(Slot::at(text, opened..stopped - stop.len()));
        if let ([false, named], Form::Delimited { lead, .. }) =
            (whole.verdicts(probe, [" ) ", "q)"])?, &mut region.form)
        {
            let letter = Pattern::set(Chars::from(LOWER).with(UPPER));
            *lead = if named { letter } else { letter.plus().then(" ") };
        }
        Ok(Some(region))
    }

    /// Finds the mark that junk must hold to stand for `found`, as `=` in `key = value`. The text ends at such marks.
    pub(super) fn find_delimiters(&mut self, found: &str, site: &Site, probe: &mut Probe) -> Result<bool> {
        let marks = self.body.chars.within(Chars::from(MARKS).with('\n')).without(JUNK);
        let mut own: Vec<_> =
            found.chars().next_back().into_iter().chain(found.chars()).filter(|&mark| marks.contains(mark)).collect();
        own.dedup();
        for tail in [JUNK, ""] {
            let spell = |mark: &char| format!("{JUNK}{mark}{tail}");
            let Some(&mark) = site.filter(probe, own.iter().copied().take(6), spell)?.first() else { continue };
            let alike = site.filter(probe, marks.iter(), spell)?;
            let delimiters = if alike.len() <= 4 { alike.into_iter().collect() } else { Chars::from(mark) };
            if let Form::Text { first } = &mut self.form {
                *first = first.without(delimiters.clone());
            }
            self.body.end_at(delimiters);
            return Ok(true);
        }
        Ok(false)
    }

    /// Where the region ends if its body begins at `at`.
    pub(super) fn end(&mut self, text: &str, mut at: usize, probe: &mut Probe) -> Result<Option<usize>> {
        while let Some(next) = text[at..].chars().next() {
            let rest = &text[at..];
            let plain = self.body.chars.contains(next);
            if let Some(length) = self.body.escapes.longest_prefix(if plain { "" } else { rest }) {
                at += length;
                continue;
            }
            match &self.form {
                Form::Delimited { closer, .. } if rest.starts_with(closer) => return Ok(Some(at + closer.len())),
                _ if plain => at += next.len_utf8(),
                Form::Line if matches!(next, '\n' | '\r') => break,
                form => match self.body.escape_at(rest, probe)? {
                    Some(length) => at += length,
                    None if matches!(form, Form::Text { .. }) => break,
                    None if next == '\n' => return Ok(None),
                    None if next == '\\' => at += rest.chars().take(2).map(char::len_utf8).sum::<usize>(),
                    None => at += next.len_utf8(),
                },
            }
        }
        Ok((!matches!(self.form, Form::Delimited { .. })).then_some(at))
    }

    pub(in crate::text) fn outline(&self) -> Outline {
        const SHOWN: &str = "q ) q";
        let opener = Pattern::from(&*self.opener);
        let (name, pattern, closer) = match &self.form {
            Form::Line => ("comment", opener.then(self.body.unit().star()), ""),
            Form::Text { first } => {
                let first = Pattern::Set(first.clone()).or(self.body.escapes.clone().named("escape"));
                ("text", first.then(self.body.unit().star()), "")
            }
            Form::Delimited { lead, stop, closer } => {
                let name = if self.opener.starts_with(|first| QUOTES.contains(first)) { "string" } else { "section" };
                let inside = lead.clone().then(self.without(stop));
                (name, opener.then(inside).then(&**closer), &**closer)
            }
        };
        Outline { name, pattern, specimen: [&self.opener, SHOWN, closer].concat() }
    }

    /// Bodies that do not hold `stop`, and do not complete one together with the closer.
    fn without(&self, stop: &str) -> Pattern {
        let Some(lead) = stop.chars().next().filter(|&lead| self.body.chars.contains(lead)) else {
            return self.body.unit().star();
        };
        let count = stop.chars().take_while(|&mark| mark == lead).count();
        let others = self.body.chars.without(lead);
        let leads = |least, most| Pattern::set(lead).times(least, most);
        let plain = Pattern::Set(others.clone()).or(self.body.escapes.clone().named("escape"));
        let too_few = leads(1, count.max(2) - 1).then(plain.clone()).only_if(count > 1);
        let Some(next) = stop.chars().nth(count) else { return plain.or(too_few).star() };
        let enough = leads(count - 1, count - 1).then(Pattern::set(lead).plus()).then(others.without(next));
        plain.or(too_few).or(enough).star().then(Pattern::set(lead).star())
    }
}

/// Where an opener that ends with the cut's last lexeme might start, nearest first, and where it ends.
fn opener_starts(cut: &Cut) -> (Vec<usize>, usize) {
    let Some(last) = cut.lexemes.last().filter(|last| matches!(last.shape, Shape::Mark | Shape::Byte)) else {
        return (Vec::new(), 0);
    };
    let run = cut
        .lexemes
        .iter()
        .rev()
        .take(6)
        .take_while(|lexeme| matches!(lexeme.shape, Shape::Mark | Shape::Word | Shape::Byte));
    (run.filter(|lexeme| lexeme.shape != Shape::Word).map(|lexeme| lexeme.start).collect(), last.end)
}

/// The shortest pieces that the body refuses, out of the first runs of marks in `text`.
fn forbidden_runs(body: &Body, text: &str, probe: &mut Probe) -> Result<Vec<String>> {
    let mut candidates = Vec::new();
    for run in runs(text, is_mark)
        .into_iter()
        .filter(|run| run.len() > 1 && run.bytes().all(|byte| byte.is_ascii_punctuation()))
    {
        // A closer is at the end of a long run, as in a row of stars.
        let run = &run[run.len().saturating_sub(8)..];
        if candidates.len() < 3 * Region::MOST_RUNS && !candidates.contains(&run) {
            candidates.push(run);
        }
    }
    let passed = body.harmless(probe, candidates.chunks(Region::MOST_RUNS).map(<[_]>::to_vec).collect())?;
    let mut stops: Vec<String> = Vec::new();
    for mut run in candidates.into_iter().filter(|run| !passed.contains(run)) {
        if stops.len() >= 3 || stops.iter().any(|stop| run.contains(stop)) {
            continue;
        }
        while run.len() > 2 && body.harmless(probe, vec![vec![&run[..run.len() - 1]]])?.is_empty() {
            run = &run[..run.len() - 1];
        }
        while run.len() > 2 && body.harmless(probe, vec![vec![&run[1..]]])?.is_empty() {
            run = &run[1..];
        }
        stops.push(run.to_owned());
    }
    Ok(stops)
}
