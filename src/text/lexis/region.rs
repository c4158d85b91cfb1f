//! Strings, comments and free text: stretches in which junk is accepted.

use std::collections::BTreeSet;

use super::corpus::Context;
use super::draft::Draft;
use crate::learner::asker::both;
use crate::lexer::{Extent, Fence, Form, Kind, ModeId, Nest, Pattern, Token};
use crate::text::chars::{BRACKETS, Chars, MARKS};
use crate::text::habits::{COMMENT, JUNK, junk_before, regex};
use crate::text::shapes::Body;
use crate::text::site::{Probe, Site};

/// Where a region ends.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Ending {
    /// Before the first character that the body does not take.
    Open,
    Closer(String),
    /// At this closer, after one character or escape.
    Character(String),
    Fence(Fence),
}

#[derive(Clone, Debug)]
pub(super) struct Region {
    pub(super) token: Token,
    /// Free text has none.
    pub(super) opener: String,
    pub(super) ending: Ending,
    pub(super) body: Body,
    /// What the body may not begin with.
    pub(super) not_first: Chars,
    pub(super) may_be_empty: bool,
    /// Whether spaces may stand around a body that has none.
    pub(super) is_padded: bool,
    /// The words that may follow the closer.
    pub(super) suffixes: BTreeSet<String>,
    pub(super) inside: Option<Inside>,
}

/// A string with code in it is several tokens, which are read in a mode of their own.
#[derive(Clone, Debug)]
pub(super) struct Inside {
    mode: ModeId,
    pub(super) text: Token,
}

impl Region {
    pub(super) fn new(opener: &str, ending: Ending, body: Body) -> Self {
        let (not_first, suffixes, inside) = Default::default();
        Self {
            token: Token::EDGE,
            opener: opener.to_owned(),
            ending,
            body,
            not_first,
            may_be_empty: true,
            is_padded: false,
            suffixes,
            inside,
        }
    }

    pub(super) fn closer(&self) -> &str {
        match &self.ending {
            Ending::Closer(closer) | Ending::Character(closer) => closer,
            Ending::Open | Ending::Fence(_) => "",
        }
    }

    /// Whether its members depend on the lines around them.
    pub(super) fn is_laid_out(&self) -> bool {
        matches!(&self.ending, Ending::Fence(Fence { extent: Extent::HereDocument | Extent::Indented, .. }))
    }

    fn form(&self) -> Form {
        let (body, opener) = (&self.body, Pattern::from(&*self.opener));
        let first = || body.unit(&self.not_first);
        let rest = match &self.ending {
            _ if self.inside.is_some() => return Form::Literal(self.opener.clone()),
            Ending::Fence(fence) => {
                let any = body.unit("").star();
                // With no body, the closer comes first, and may make a longer opener.
                let is_longer = matches!(&fence.extent, Extent::Nested(closer) if closer.starts_with(|lead| self.not_first.has(lead)));
                let body = if self.not_first.is_empty() {
                    any
                } else {
                    first().then(any).or(Pattern::EMPTY.only_if(!is_longer))
                };
                return Form::Fence(Fence { body, ..fence.clone() });
            }
            Ending::Open if self.opener.is_empty() => body.text(&self.not_first.complement()),
            Ending::Open if self.not_first.is_empty() => body.unit("").star(),
            Ending::Open => first().then(body.unit("").star()).optional(),
            Ending::Character(closer) => body.unit("").then(&**closer),
            Ending::Closer(closer) if self.is_padded => {
                regex(" *").then(body.unit("").plus()).then(regex(" *")).then(&**closer)
            }
            Ending::Closer(closer) if self.may_be_empty && self.not_first.is_empty() => body.until(closer),
            Ending::Closer(closer) if !closer.starts_with(|lead| body.chars.has(lead)) && self.not_first.is_empty() => {
                body.unit("").plus().then(&**closer)
            }
            Ending::Closer(closer) => {
                let lead = closer.chars().take(1).collect::<Chars>();
                let solid = body.unit(self.not_first.with(lead)).then(body.until(closer));
                solid.or(Pattern::from(&**closer).only_if(self.may_be_empty))
            }
        };
        let suffix = Pattern::choice(self.suffixes.iter().map(|suffix| suffix.as_str().into())).optional();
        Form::Pattern(opener.then(rest).then(suffix))
    }

    pub(super) fn member(&self, contents: &str) -> String {
        match &self.ending {
            Ending::Fence(fence) => {
                let [before, tag, after] =
                    [&fence.before, &fence.tag, &fence.after].map(|part| part.shortest().unwrap_or_default());
                fence.assemble([&before, &tag, &after, contents])
            }
            _ => [&self.opener, contents, self.closer()].concat(),
        }
    }

    pub(super) fn specimen(&self) -> String {
        match self.ending {
            Ending::Character(_) => self.member(")"),
            _ => self.member(&self.body.specimen()),
        }
    }

    /// Learns the region that `site` lies in, which takes junk.
    pub(super) async fn learn(opener: &str, mut ending: Ending, site: &Site, draft: &Draft, probe: &Probe<'_>) -> Self {
        let closer = if let Ending::Closer(closer) = &ending { closer.clone() } else { String::new() };
        let mut known = draft.regions.iter().filter(|region| region.body.takes_junk());
        let like = known.clone().rfind(|region| region.closer() == closer).or(known.next_back());
        let body = Body::learn(site, junk_before(&closer), &closer, like.map(|region| &region.body), probe);
        // A closer with more than one character may end only the innermost of several comments.
        let nests = async {
            closer.len() > 1
                && !opener.ends_with(&closer)
                && site.takes(probe, &[JUNK, opener, JUNK, &closer, JUNK].concat()).await
        };
        let (mut body, nests) = both(body, nests).await;
        if nests
            && site.takes(probe, &[JUNK, opener, opener, JUNK, &closer, JUNK, &closer, JUNK].concat()).await
            && !site.takes(probe, &[JUNK, opener, JUNK].concat()).await
        {
            let [tag, after, inner] = [Pattern::EMPTY; 3];
            ending = Ending::Fence(Fence {
                before: opener.into(),
                tag,
                after,
                body: inner,
                extent: Extent::Nested(closer.clone()),
            });
        } else if let [lead, second, _, ..] = Vec::from_iter(closer.chars())[..]
            && lead == second
            && !body.takes(probe, &closer[..2 * lead.len_utf8()]).await
        {
            body.stops.push([lead, lead]);
        }
        if let Some(&pair) = BRACKETS.iter().find(|&&(open, close)| opener.ends_with(open) && closer == close) {
            body.learn_brackets(pair, probe).await;
        }
        // The site refuses a line at the margin, but the lines of a block are indented when it is printed.
        if matches!(ending, Ending::Fence(Fence { extent: Extent::Indented, .. })) {
            body.chars = body.chars.with('\n');
        }
        if ending == Ending::Open {
            // A carriage return at the end of a line of text belongs to the line break.
            let ending = if !opener.is_empty() {
                "\n"
            } else if body.chars.has('\n') {
                ""
            } else {
                "\r"
            };
            body.chars = body.chars.without(ending);
        }
        Self::new(opener, ending, body)
    }
}

impl Draft {
    pub(super) fn add_region(&mut self, name: &str, mut region: Region) -> usize {
        let kind = Kind::new(name, region.form());
        region.token = self.definition.add(if name == COMMENT && self.is_spaced() { kind.trivia() } else { kind });
        self.specimens.insert(region.token, region.specimen());
        self.regions.push(region);
        self.regions.len() - 1
    }

    pub(super) fn has_text(&self) -> bool {
        self.regions.iter().any(|region| region.opener.is_empty())
    }

    /// Where a comment is a token, it may begin a line, and free text within a line may begin with its opener.
    pub(super) fn keep_out_of_text(&mut self, comment: Token) {
        if self.is_spaced() {
            return;
        }
        let texts = self
            .regions
            .iter()
            .filter(|region| region.opener.is_empty())
            .filter_map(|region| self.sightings.get(&region.token));
        let is_line_start = |context: &Context| [Token::EDGE, self.line_break].contains(&context.before);
        let contexts =
            texts.flatten().filter(|(_, valid)| **valid).map(|(context, _)| (*context, is_line_start(context)));
        let contexts: Vec<_> = contexts.collect();
        self.sightings.entry(comment).or_default().extend(contexts);
    }

    /// The index of the region that a token is, or is the text of.
    pub(super) fn region_of(&self, token: Token) -> Option<usize> {
        self.regions.iter().position(|region| {
            region.token == token || region.inside.as_ref().is_some_and(|inside| inside.text == token)
        })
    }

    /// The index of the region whose inside is read in this mode.
    pub(super) fn region_in(&self, mode: ModeId) -> Option<usize> {
        self.regions.iter().position(|region| region.inside.as_ref().is_some_and(|inside| inside.mode == mode))
    }

    /// Brings the kinds of a region up to date.
    pub(super) fn refresh(&mut self, index: usize) {
        let region = &self.regions[index];
        let (token, form) = (region.token, region.form());
        if let Some(inside) = &region.inside {
            let lead = Chars::from_iter(region.closer().chars().take(1));
            let (text, pattern) = (inside.text, region.body.unit(lead).plus());
            self.kind_mut(text).form = Form::Pattern(pattern);
        }
        self.kind_mut(token).form = form;
    }

    /// Lets a string hold code between `open` and `close`.
    pub(super) async fn add_hole(&mut self, index: usize, (open, close): (&str, &str), probe: &Probe<'_>) {
        let mode = match &self.regions[index].inside {
            Some(inside) => inside.mode,
            None => self.open_up(index, (open, close), probe).await,
        };
        let lead = &open[..1];
        if self.regions[index].body.chars.within(lead) != Chars::default() {
            self.regions[index].body.chars = self.regions[index].body.chars.without(lead);
            self.literal_in(mode, lead);
        }
        let opener = self.literal_in(mode, open);
        if self.definition.nests.iter().all(|nest| nest.open != opener) {
            // In a string, a command is as free as outside of one.
            let known = self.definition.modes.iter().position(|mode| mode.name == "hole").map(ModeId);
            let (close, mode) = (vec![self.literal(close)], known.unwrap_or_else(|| self.mode("hole", false)));
            self.definition.nests.push(Nest { open: opener, close, mode, forbids: String::new() });
        }
        self.refresh(index);
    }

    /// Makes a string into an opener, text and a closer.
    async fn open_up(&mut self, index: usize, (open, close): (&str, &str), probe: &Probe<'_>) -> ModeId {
        let mode = self.mode("string", true);
        let region = self.regions[index].clone();
        let closer = region.closer();
        // The code may hold strings, and those show which characters it may not have.
        let quotes = self.regions.iter().filter(|other| other.opener.len() == 1 && other.opener == other.closer());
        let quote = quotes.map(|other| other.closer()).min_by_key(|quote| closer.contains(quote));
        let mut forbids = String::new();
        if let Some(quote) = quote {
            let own = Some(closer).filter(|closer| closer.len() == 1).unwrap_or_default();
            let holes = [own, "\\\\"].map(|piece| [open, quote, piece, quote, close].concat());
            for (piece, hole) in [own, "\\"].into_iter().zip(holes) {
                forbids.extend((!region.body.takes(probe, &hole).await).then_some(piece));
            }
        }
        if !region.body.takes(probe, &format!("{open}(q\n){close}")).await {
            forbids.push('\n');
        }
        for comment in self.regions.iter().filter(|other| self.is_trivia(other.token) && other.opener.len() == 1) {
            if !region.body.takes(probe, &format!("{open}(q {} q\n){close}", comment.opener)).await {
                forbids.push_str(&comment.opener);
            }
        }
        let text = self.definition.add(Kind { modes: vec![mode], ..Kind::pattern("STRING_TEXT", regex("q")) });
        self.specimens.remove(&region.token);
        self.specimens.insert(text, region.body.specimen());
        let close = vec![self.definition.add(Kind { modes: vec![mode], ..Kind::literal(closer) })];
        if closer.len() > 1 && Chars::from(MARKS).with(&region.body.chars).within(&closer[..1]) != Chars::default() {
            self.literal_in(mode, &closer[..1]);
        }
        self.kind_mut(region.token).name.clear();
        // The opener is now a literal itself, and takes the place of the mark with its text.
        if let Some(mark) = self.known_literal(&region.opener) {
            self.kind_mut(mark).form = Form::Pattern(Pattern::NOTHING);
        }
        self.definition.nests.push(Nest { open: region.token, close, mode, forbids });
        self.regions[index].inside = Some(Inside { mode, text });
        mode
    }

    /// A literal for the insides of strings. Strings share it, so that what follows it is learned once.
    fn literal_in(&mut self, mode: ModeId, text: &str) -> Token {
        let is_closer = |token| self.definition.nests.iter().any(|nest| nest.close.contains(&token));
        let known = self
            .definition
            .tokens()
            .find(|(token, kind)| !kind.modes.is_empty() && kind.text() == Some(text) && !is_closer(*token));
        let token = known.map(|(token, _)| token).unwrap_or_else(|| self.definition.add(Kind::literal(text)));
        let modes = &mut self.kind_mut(token).modes;
        modes.extend((!modes.contains(&mode)).then_some(mode));
        token
    }
}
