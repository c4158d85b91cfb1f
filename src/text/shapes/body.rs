//! The inside of strings, comments and free text: nearly any character, and escapes for the rest.

use crate::learner::asker::{all, both, filter};
use crate::lexer::{Matcher, Pattern};
use crate::text::chars::{BEYOND_ASCII, Chars, DIGITS, LOWER, MARKS, UPPER, is_wordy, mirror, span, witnesses};
use crate::text::habits::{ESCAPED, ESCAPES, JUNK, regex};
use crate::text::site::{Probe, Site};

/// The characters that bodies often refuse. Each is tried alone.
const SUSPECTS: &str = "\\\n\r\0";

/// What may stand at a place inside a string, a comment or free text.
#[derive(Clone, Debug)]
pub(in crate::text) struct Body {
    pub(in crate::text) chars: Chars,
    /// The characters that may follow a backslash that does not stand for itself.
    escaped: Chars,
    /// Other pieces that begin with a character outside of `chars`, each with a member.
    pieces: Vec<(Pattern, String)>,
    /// Pairs of characters of which each passes alone, but not the two in a row.
    pub(in crate::text) stops: Vec<[char; 2]>,
    /// Where pieces are tried, with padding on both sides so that they do not combine.
    site: Site,
    padding: &'static str,
}

/// All characters, in blocks that are tested as one, and those in groups that are expected to pass together.
fn blocks(suspects: &Chars) -> Vec<Vec<Chars>> {
    let singles = |chars: Chars| Vec::from_iter(chars.without(suspects).iter().map(Chars::from));
    let controls = Chars::from('\x01'..='\x1f').without("\t\x0b\x0c").without(suspects);
    let common = [singles(Chars::from(MARKS).with(' ')), [LOWER, UPPER, DIGITS].map(Chars::from).to_vec()].concat();
    let groups = [common, vec![controls], singles("\t\x0b\x0c".into()), singles('\x7f'.into())];
    let foreign = BEYOND_ASCII.map(Chars::from).to_vec();
    suspects.iter().map(|suspect| vec![suspect.into()]).chain(groups).chain([foreign]).collect()
}

impl Body {
    /// Learns a body that takes junk and ends with `closer`. What holds for a `like` one is expected to hold here.
    pub(in crate::text) async fn learn(
        site: &Site,
        junk: &'static str,
        closer: &str,
        like: Option<&Self>,
        probe: &Probe<'_>,
    ) -> Self {
        let mut body = Self::plain(Chars::default(), site, junk);
        let mut groups = blocks(&Chars::from(SUSPECTS).with(Chars::from_iter(closer.chars().take(1))));
        if let Some(like) = like {
            let is_expected = |block: &Chars| block.without(&like.chars).without(like.leads()).is_empty();
            let is_closer = |block: &Chars| closer.starts_with(|first| block.has(first));
            let (expected, others): (Vec<_>, Vec<_>) = groups
                .into_iter()
                .flatten()
                .partition(|block| is_expected(block) && !is_closer(block) && !block.has('\\'));
            let (ascii, foreign): (Vec<_>, Vec<_>) =
                expected.into_iter().partition(|block| witnesses(block).is_ascii());
            groups = others.into_iter().map(|block| vec![block]).chain([ascii, foreign]).collect();
        }
        let spell = |blocks: &[Chars]| Vec::from_iter(blocks.iter().map(witnesses)).join(junk);
        body.chars = Chars::from_iter(body.site.sift(probe, groups, spell).await).with(junk);
        body.learn_escapes(closer, probe).await;
        body
    }

    /// Learns a body that takes no junk, from the kinds of character that words have and those of a member.
    pub(in crate::text) async fn learn_narrow(site: &Site, member: &str, probe: &Probe<'_>) -> Self {
        let mut body = Self::plain(Chars::default(), &site.inside(member, ""), "");
        let kinds = body.site.sift(probe, vec![vec![LOWER, UPPER, DIGITS], vec!["_"]], |kinds| kinds.concat()).await;
        body.chars = Chars::from_iter(kinds).with(member).without('\\');
        body
    }

    /// Learns what a site takes that holds one character, which ends with `closer`.
    pub(in crate::text) async fn learn_character(site: &Site, closer: &str, probe: &Probe<'_>) -> Self {
        let mut body = Self::plain(Chars::default(), site, "");
        let blocks = blocks(&SUSPECTS.into()).into_iter().flatten();
        let blocks = site.filter(probe, blocks, |block| block.iter().take(1).collect()).await;
        body.chars = Chars::from_iter(blocks).without(closer);
        body.learn_escapes(closer, probe).await;
        body
    }

    fn plain(chars: Chars, site: &Site, padding: &'static str) -> Self {
        let site = site.inside(padding, padding);
        Self { chars, escaped: Chars::default(), pieces: Vec::new(), stops: Vec::new(), site, padding }
    }

    pub(in crate::text) fn takes_junk(&self) -> bool {
        !self.padding.is_empty()
    }

    pub(in crate::text) async fn takes(&self, probe: &Probe<'_>, piece: &str) -> bool {
        self.site.takes(probe, piece).await
    }

    /// The characters that escapes begin with.
    fn leads(&self) -> Chars {
        let leads = self.pieces.iter().filter_map(|(_, member)| member.chars().next());
        leads.chain((!self.escaped.is_empty()).then_some('\\')).collect()
    }

    async fn learn_escapes(&mut self, closer: &str, probe: &Probe<'_>) {
        let hides_closer = !closer.is_empty() && self.takes(probe, &format!("\\{closer}")).await;
        // Where free text follows the region, anything passes after its closer.
        let hides_closer = hides_closer && !(closer.len() > 1 && self.takes(probe, closer).await);
        let has_backslash = hides_closer || !self.chars.has('\\') && self.takes(probe, "\\\\").await;
        if has_backslash {
            self.chars = self.chars.without('\\');
            self.escaped = self.after_backslash(closer, probe).await;
        }
        let refused = Chars::from(MARKS).without(&self.chars).without(if has_backslash { "" } else { "\\" });
        let is_needed = |member: &str| {
            let mut characters = member.chars();
            characters.next().is_some_and(|lead| {
                refused.has(lead) && (lead != '\\' || !characters.next().is_some_and(|second| self.escaped.has(second)))
            })
        };
        let families = ESCAPES.iter().filter(|family| is_needed(family[0].1)).map(async |family| {
            for &(pattern, member) in *family {
                if self.takes(probe, member).await {
                    return Some((regex(pattern), member.to_owned()));
                }
            }
            None
        });
        // Two quotes with a space between them are two strings, and then so are two in a row.
        let doubled =
            filter(refused.without('\\').iter().filter(|_| self.takes_junk()).collect::<Vec<_>>(), async |mark| {
                self.takes(probe, &format!("{mark}{mark}")).await && !self.takes(probe, &format!("{mark} {mark}")).await
            });
        let (families, doubled) = both(all(families), doubled).await;
        let doubled =
            doubled.into_iter().map(|mark| format!("{mark}{mark}")).map(|piece| (piece.as_str().into(), piece));
        self.pieces = families.into_iter().flatten().chain(doubled).collect();
    }

    async fn after_backslash(&self, closer: &str, probe: &Probe<'_>) -> Chars {
        let likely = Chars::from(ESCAPED).with(closer);
        if self.padding.is_empty() || !self.takes(probe, "\\q").await {
            return self.site.filter(probe, likely.iter(), |second| format!("\\{second}")).await.into_iter().collect();
        }
        let suspects = Chars::from("\nuUxN").with(Chars::from(MARKS).without(&self.chars));
        let singles = |chars: Chars| Vec::from_iter(chars.without(&suspects).iter());
        let groups =
            [singles(Chars::from(' '..='~').without(DIGITS)), singles("01234567".into()), singles("89".into())];
        let groups = groups.into_iter().chain(suspects.iter().map(|suspect| vec![suspect])).collect();
        let spell =
            |seconds: &[char]| Vec::from_iter(seconds.iter().map(|second| format!("\\{second}"))).join(self.padding);
        Chars::from_iter(self.site.sift(probe, groups, spell).await).with(self.chars.without('\0'..='\x7f'))
    }

    /// Adds the pieces that match a regular expression, if this one passes.
    pub(in crate::text) async fn learn_piece(&mut self, member: &str, pieces: &str, probe: &Probe<'_>) -> bool {
        let passes = self.takes(probe, member).await;
        self.pieces.extend(passes.then(|| (regex(pieces), member.to_owned())));
        passes
    }

    /// Lets the brackets that enclose the body stand in it too, where they pair up.
    pub(in crate::text) async fn learn_brackets(&mut self, (open, close): (&str, &str), probe: &Probe<'_>) {
        let member = [open, self.padding, close].concat();
        if self.chars.within(open).is_empty() && self.takes(probe, &member).await {
            self.pieces.push((Pattern::from(open).then(self.unit("").star()).then(close), member));
        }
    }

    /// Finds the marks that pass between letters but not beside a space, as the colon of `key: value` does.
    pub(in crate::text) async fn learn_stops(&mut self, probe: &Probe<'_>) {
        let marks = self.chars.within(MARKS);
        let pairs: Vec<_> = marks.iter().flat_map(|mark| [[mark, ' '], [' ', mark]]).collect();
        let spell = |pairs: &[[char; 2]]| Vec::from_iter(pairs.iter().map(String::from_iter)).join(JUNK);
        let passed = self.site.sift(probe, vec![pairs.clone()], spell).await;
        self.stops = pairs.into_iter().filter(|pair| !passed.contains(pair)).collect();
    }

    /// Learns the piece that an example has at `at`, where the body stopped. Says whether there was one.
    pub(in crate::text) async fn teach(&mut self, text: &str, at: usize, probe: &Probe<'_>) -> bool {
        // An escape may take the line break after it.
        if let Some(escape) =
            text.get(at.saturating_sub(2)..=at).filter(|piece| piece.starts_with('\\') && piece.ends_with('\n'))
            && self.takes(probe, escape).await
        {
            self.pieces.push((escape.into(), escape.to_owned()));
            return true;
        }
        let text = &text[at..];
        let Some(lead) = text.chars().next().filter(|&lead| lead != '\n') else { return false };
        let ends = |count| text.char_indices().map(|(at, _)| at).chain([text.len()]).nth(count);
        let named = lead.len_utf8() + span(&text[lead.len_utf8()..], |next| is_wordy(next) || next == '#');
        let enclosed = text[named..].chars().next().filter(|next| "{([;".contains(*next));
        let closed = enclosed.and_then(|open| text[named..].find(&mirror(&open.to_string()))).map(|at| named + at + 1);
        for end in [ends(1), ends(2), ends(3), Some(named), closed].into_iter().flatten() {
            let piece = &text[..end];
            if piece.contains('\n') || !self.takes(probe, piece).await {
                continue;
            }
            match Vec::from_iter(piece.chars())[..] {
                [alone] if alone == '\\' && !self.escaped.is_empty() => continue,
                [alone] if !self.chars.has(alone) => self.chars = self.chars.with(alone),
                ['\\', digit @ '0'..='9'] if self.takes(probe, "\\9").await => {
                    self.escaped = self.escaped.with(digit);
                    self.pieces.push((regex(r"\\[0-9]"), piece.to_owned()));
                }
                ['\\', second] if !self.escaped.has(second) => self.escaped = self.escaped.with(second),
                [_, _, ..] if self.pieces.iter().all(|(_, member)| member != piece) => {
                    self.pieces.push((piece.into(), piece.to_owned()));
                }
                _ => return false,
            }
            return true;
        }
        false
    }

    /// Junk with every mark that the body takes.
    pub(in crate::text) fn stress(&self) -> String {
        self.chars.within(MARKS).iter().fold(JUNK.to_owned(), |text, mark| format!("{text}{mark}q"))
    }

    /// Whether another place takes the same marks, as far as a few queries can tell.
    pub(in crate::text) async fn suits(&self, site: &Site, probe: &Probe<'_>) -> bool {
        let refused = Chars::from(MARKS).with('\n').without(&self.chars);
        site.takes(probe, &self.stress()).await
            && site.filter(probe, refused.iter().take(6), |mark| format!("{JUNK}{mark}{JUNK}")).await.is_empty()
    }

    /// Contents that show as much of the body as a few characters can.
    pub(in crate::text) fn specimen(&self) -> String {
        if self.takes_junk() {
            return self.padding.to_owned();
        }
        let kinds = ["qz", "QZ", "70", "_"].into_iter().filter_map(|kind| self.chars.within(kind).iter().next());
        Some(String::from_iter(kinds)).filter(|kinds| !kinds.is_empty()).unwrap_or(self.chars.iter().take(1).collect())
    }

    pub(in crate::text) fn escapes(&self) -> Pattern {
        let pieces = self.pieces.iter().map(|(pattern, _)| pattern.clone());
        Pattern::choice([Pattern::from("\\").then(self.escaped.clone())].into_iter().chain(pieces)).named("escape")
    }

    /// One escape, or one character other than `except`.
    pub(in crate::text) fn unit(&self, except: impl Into<Chars>) -> Pattern {
        Pattern::set(self.chars.without(except)).or(self.escapes())
    }

    /// Any contents that hold no stop, and then the closer, whose first characters are all the same.
    pub(in crate::text) fn until(&self, closer: &str) -> Pattern {
        let Some(lead) = closer.chars().next().filter(|&lead| self.chars.has(lead)) else {
            return self.unit("").star().then(closer);
        };
        let count = span(closer, |mark| mark == lead) / lead.len_utf8();
        let too_few = Pattern::set(lead).times(1, count.max(2) - 1).then(self.unit(lead)).only_if(count > 1);
        let units = self.unit(lead).or(too_few);
        match closer.chars().nth(count).filter(|_| !self.stops.contains(&[lead, lead])) {
            Some(next) => {
                let enough = Pattern::set(lead).times(count - 1, count - 1).then(Pattern::set(lead).plus());
                let tail = &closer[count * lead.len_utf8()..];
                units.or(enough.clone().then(self.unit(Chars::from(lead).with(next)))).star().then(enough).then(tail)
            }
            None => units.star().then(closer),
        }
    }

    /// Text that begins with one of `first`, holds no stop, and ends with no character that begins one.
    pub(in crate::text) fn text(&self, first: &Chars) -> Pattern {
        let leads = Chars::from_iter(self.stops.iter().map(|stop| stop[0]));
        let before = |next: &dyn Fn(&Chars) -> Pattern| {
            Pattern::choice(leads.iter().map(|lead| {
                let banned = Chars::from_iter(self.stops.iter().filter(|stop| stop[0] == lead).map(|stop| stop[1]));
                Pattern::set(lead).plus().then(next(&banned))
            }))
        };
        let guarded = before(&|banned| {
            self.unit(leads.with(banned))
                .or(before(&|inner| self.unit(leads.with(inner))).only_if(leads.within(banned).is_empty()))
        });
        self.unit(first.complement().with(&leads)).then(self.unit(&leads).or(guarded).star())
    }

    /// How much of the text the body's units cover.
    pub(in crate::text) fn reach(&self, text: &str) -> usize {
        Matcher::new(&[self.unit("").star()]).longest(text).unwrap_or(0)
    }
}
