//! The inside of strings, comments and free text: nearly any character, and escapes for the rest.

use super::integer::{Integers, between};
use super::{Outline, Trial};
use crate::Result;
use crate::text::chars::{Block, Chars, DIGITS, HEX_DIGITS, LOWER, MARKS, UPPER, span};
use crate::text::pattern::{End, Pattern};
use crate::text::probe::Probe;
use crate::text::site::Site;

/// Text that no structure is likely to take, and that no string or comment is likely to refuse.
pub(in crate::text) const JUNK: &str = "q ?) !q";

/// More of the kind, for when the first gets no answer.
pub(in crate::text) const OTHER_JUNK: &str = "q !) ?q";

/// What may stand at a place that takes junk.
#[derive(Clone, Debug)]
pub(in crate::text) struct Body {
    pub(in crate::text) chars: Chars,
    /// Longer pieces that begin with a character outside of `chars`.
    pub(in crate::text) escapes: Pattern,
    /// The escapes that examples have shown.
    pub(in crate::text) taught: Vec<String>,
    site: Site,
    /// What stands between the characters that are tried, so that they do not combine.
    padding: &'static str,
    /// The pieces that have been tried as escapes in vain.
    refused: Vec<String>,
    /// The characters that pass within the body, but only as they begin what follows it.
    delimiters: Chars,
}

/// All characters, in groups that are expected to pass or fail together.
fn blocks() -> Vec<Vec<Block>> {
    let suspects = "\"'`\\\n\r\t\0<&,%\x7f";
    let controls = Chars::from('\x01'..='\x1f').without(suspects).without("\x0b\x0c");
    let marks = Chars::from(MARKS).without(suspects).iter().chain([' ']).map(Block::from).collect();
    let kinds = [LOWER, UPPER, DIGITS].map(|kind| Block::whole(kind.into())).to_vec();
    let others = [
        vec![Block::whole(controls)],
        vec!['\x0b'.into(), '\x0c'.into()],
        marks,
        kinds,
        Block::beyond_ascii().collect(),
    ];
    suspects.chars().map(|suspect| vec![suspect.into()]).chain(others).collect()
}

impl Body {
    const MOST_REFUSED: usize = 200;
    const LONGEST_ESCAPE: usize = 12;

    /// Learns the characters that the site takes.
    pub(in crate::text) fn learn(site: Site, probe: &mut Probe) -> Result<Self> {
        let spell = |blocks: &[Block]| {
            let pieces = blocks.iter().map(|block| block.witnesses.iter().collect::<String>());
            site.slot.fill(&pieces.fold(JUNK.to_owned(), |text, piece| text + &piece + JUNK))
        };
        let chars: Chars = probe.sift(blocks(), spell)?.into_iter().map(|block| block.chars).collect();
        Ok(Self::new(chars.with(JUNK), site, JUNK))
    }

    fn new(chars: Chars, site: Site, padding: &'static str) -> Self {
        Self {
            chars,
            escapes: Pattern::choice([]),
            taught: Vec::new(),
            site,
            padding,
            refused: Vec::new(),
            delimiters: Chars::default(),
        }
    }

    pub(in crate::text) fn end_at(&mut self, delimiters: Chars) {
        self.chars = self.chars.without(delimiters.clone());
        self.delimiters = self.delimiters.with(delimiters);
    }

    /// Tries the escapes of other regions.
    pub(in crate::text) fn try_escapes(&mut self, escapes: &[String], probe: &mut Probe) -> Result<()> {
        for escape in escapes {
            if !escape.starts_with(|lead| self.chars.contains(lead)) {
                self.escape_at(escape, probe)?;
            }
        }
        Ok(())
    }

    /// Junk with every mark that the body takes.
    pub(in crate::text) fn stress(&self) -> String {
        self.chars.within(MARKS).iter().fold(JUNK.to_owned(), |text, mark| format!("{text}{mark}q"))
    }

    /// The pieces that do not end the body. What follows each is unlikely to pass outside of it, even as other text.
    pub(in crate::text) fn harmless<'p>(&self, probe: &mut Probe, groups: Vec<Vec<&'p str>>) -> Result<Vec<&'p str>> {
        let stress = self.stress();
        probe.sift(groups, |pieces| self.site.slot.fill(&[JUNK, &pieces.join(&stress), &stress].concat()))
    }

    /// Whether another place takes the same printable characters, as far as a few queries can tell.
    pub(in crate::text) fn suits(&self, site: &Site, probe: &mut Probe) -> Result<bool> {
        let excluded = Chars::from(MARKS).with('\n').without(self.chars.clone());
        Ok(site.takes(probe, &self.stress())?
            && site.filter(probe, excluded.iter().take(6), |mark| format!("{JUNK}{mark}{JUNK}"))?.is_empty())
    }

    /// The pieces that pass, at one query each.
    pub(in crate::text) fn filter<T: AsRef<str>>(
        &self,
        probe: &mut Probe,
        pieces: impl IntoIterator<Item = T>,
    ) -> Result<Vec<T>> {
        self.site.filter(probe, pieces, |piece| [self.padding, piece.as_ref(), self.padding].concat())
    }

    pub(in crate::text) fn takes(&self, probe: &mut Probe, piece: &str) -> Result<bool> {
        Ok(!self.filter(probe, [piece])?.is_empty())
    }

    /// One character or escape.
    pub(in crate::text) fn unit(&self) -> Pattern {
        Pattern::Set(self.chars.clone()).or(self.escapes.clone().named("escape"))
    }

    /// Learns how a string that ends with `quote` can hold that character, and the other escapes of the same style.
    pub(in crate::text) fn learn_escapes(&mut self, quote: char, probe: &mut Probe) -> Result<()> {
        let doubled = format!("{quote}{quote}");
        if self.takes(probe, &doubled)? && !self.takes(probe, &format!("{quote} {quote}"))? {
            self.escapes = Pattern::Text(doubled);
        }
        if self.takes(probe, &format!("\\{quote}"))? || !self.chars.contains('\\') && self.takes(probe, "\\\\")? {
            self.learn_backslash(probe)?;
        }
        Ok(())
    }

    /// Learns the escapes that begin with a backslash, given that it does not stand for itself.
    pub(in crate::text) fn learn_backslash(&mut self, probe: &mut Probe) -> Result<()> {
        self.chars = self.chars.without('\\');
        self.escapes = Pattern::from("\\").then(self.after_backslash(probe)?).or(self.escapes.clone());
        Ok(())
    }

    fn after_backslash(&self, probe: &mut Probe) -> Result<Pattern> {
        let mut passed = |pieces: &[&'static str]| -> Result<Vec<&'static str>> {
            self.site.filter(probe, pieces.iter().copied(), |piece| format!("{0}\\{piece}{0}", self.padding))
        };
        let hex = |count| Pattern::set(HEX_DIGITS).named("hex").times(count, count);
        let digits = |high: &str| between(&vec![b'0'; high.len()], high.as_bytes());
        let mut forms = Vec::new();
        for piece in passed(&["x41", "u0041", "U00000041", "u{41}", "101", "\r\n"])? {
            forms.push(match piece {
                "x41" => Pattern::from("x").then(match passed(&["x4", "xff"])?[..] {
                    ["x4", "xff"] => hex(1).then(hex(1).optional()),
                    [.., "xff"] => hex(2),
                    _ => Pattern::set('0'..='7').then(hex(1)),
                }),
                "u0041" if passed(&["ud800"])?.is_empty() => {
                    let surrogate = |second| Pattern::set("dD").then(Pattern::set(second)).then(hex(2));
                    let pair = surrogate("89abAB").then("\\u").then(surrogate("cdefCDEF"));
                    let low = Pattern::set("dD").then(Pattern::set('0'..='7')).then(hex(2));
                    let plain = Pattern::set(Chars::from(HEX_DIGITS).without("dD")).then(hex(3)).or(low);
                    Pattern::from("u").then(plain.or(pair.only_if(!passed(&["ud83d\\ude00"])?.is_empty())))
                }
                "u0041" if passed(&["uu0041"])?.is_empty() => Pattern::from("u").then(hex(4)),
                "u0041" => Pattern::from("u").plus().then(hex(4)),
                "U00000041" if passed(&["Uffffffff"])?.is_empty() => Pattern::from("U000").then(
                    Pattern::set('1'..='9')
                        .then(hex(4))
                        .or(Pattern::from("0").then(Pattern::set("0123456789abcABC")).then(hex(3))),
                ),
                "U00000041" => Pattern::from("U").then(hex(8)),
                "u{41}" if passed(&["u{fffffffff}"])?.is_empty() => {
                    Pattern::from("u{").then(hex(1).times(1, 5)).then("}")
                }
                "u{41}" => Pattern::from("u{").then(hex(1).plus()).then("}"),
                "101" => match passed(&["19", "199", "999", "777"])?[..] {
                    [.., "999", _] => digits("999").or(digits("99")),
                    [.., "199"] | [.., "199", _] if !passed(&["9"])?.is_empty() => digits("255").or(digits("99")),
                    _ => Pattern::set('0'..='3').optional().then(Pattern::set('0'..='7').times(2, 2)),
                },
                _ => piece.into(),
            });
        }
        let singles = || Chars::from(' '..='~').with("\n\r\t").iter().collect::<Vec<_>>();
        let escape = |character: &char| format!("{0}\\{character}{0}", self.padding);
        if self.padding == JUNK && self.site.filter(probe, ['q', '!'], escape)?.len() == 2 {
            let spell = |group: &[char]| self.site.slot.fill(&group.iter().map(escape).collect::<String>());
            let lenient: Chars = probe.sift(vec![singles()], spell)?.into_iter().collect();
            // Where `\u` passes alone, the longer forms say nothing new.
            forms.retain(|form| !form.edge(End::First).meets(&lenient));
            return Ok(Pattern::Set(lenient).or(Pattern::choice(forms)));
        }
        let single: Chars = self.site.filter(probe, singles(), escape)?.into_iter().collect();
        Ok(Pattern::Set(single).or(Pattern::choice(forms)))
    }

    /// The length of the escape that `text` begins with. An example can teach a new one, such as `&amp;` or `%20`.
    pub(in crate::text) fn escape_at(&mut self, text: &str, probe: &mut Probe) -> Result<Option<usize>> {
        if let Some(length) = self.escapes.longest_prefix(text) {
            return Ok(Some(length));
        }
        let mut characters = text.chars();
        let (Some(lead), second) = (
            characters.next().filter(|&lead| !lead.is_whitespace() && !self.delimiters.contains(lead)),
            characters.next(),
        ) else {
            return Ok(None);
        };
        let name = span(&text[lead.len_utf8()..], |next| next.is_ascii_alphanumeric() || next == '#');
        let short = lead.len_utf8() + second.map_or(0, char::len_utf8);
        let named = lead.len_utf8() + name;
        let ends = [
            (name == 0).then_some(short),
            (name >= 2).then_some(short + 1),
            text[named..].starts_with(';').then_some(named + 1),
        ];
        for piece in ends.into_iter().flatten().filter(|&end| end <= Self::LONGEST_ESCAPE).map(|end| &text[..end]) {
            let hopeless = self.refused.iter().filter(|refused| refused.starts_with(lead)).count() >= 8
                && !self.escapes.edge(End::First).contains(lead);
            if hopeless && !piece.ends_with(';')
                || self.refused.len() >= Self::MOST_REFUSED
                || self.refused.iter().any(|refused| refused == piece)
            {
                continue;
            }
            if self.takes(probe, piece)? {
                self.escapes = self.escapes.clone().or(self.widen_escape(piece, probe)?);
                // In one order, the escapes of two regions can share a rule.
                if let Pattern::Choice(escapes) = &mut self.escapes {
                    escapes.sort();
                }
                self.taught.push(piece.to_owned());
                return Ok(Some(piece.len()));
            }
            self.refused.push(piece.to_owned());
        }
        Ok(None)
    }

    /// The escape with other digits in place of its own, or with another second character, if those pass.
    fn widen_escape(&self, piece: &str, probe: &mut Probe) -> Result<Pattern> {
        let (lead, rest) = piece.split_at(piece.chars().next().map_or(0, char::len_utf8));
        if rest.len() == 2
            && rest.bytes().all(|byte| byte.is_ascii_hexdigit())
            && self.takes(probe, &format!("{lead}aF"))?
        {
            return Ok(Pattern::from(lead).then(Pattern::set(HEX_DIGITS).named("hex").times(2, 2)));
        }
        if !piece.ends_with(';') && self.takes(probe, &format!("{lead}q"))? {
            let marks = self.filter(probe, MARKS.chars().map(|mark| format!("{lead}{mark}")))?;
            let marks: Chars = marks.iter().filter_map(|piece| piece.chars().next_back()).collect();
            let second = self.chars.without(MARKS).with(marks.within(self.chars.clone()));
            return Ok(Some(Pattern::from(lead).then(second))
                .filter(|wide| wide.longest_prefix(piece).is_some())
                .unwrap_or(piece.into()));
        }
        let digit = |character: char| character.is_ascii_digit();
        let Some(from) = piece.find(digit) else { return Ok(piece.into()) };
        let (before, after) = (&piece[..from], piece[from..].trim_start_matches(digit));
        let passed = self.site.inside(&[self.padding, before].concat(), &[after, self.padding].concat()).filter(
            probe,
            [0, 32, 9999],
            u64::to_string,
        )?;
        Ok(match passed[..] {
            [least, .., most] => {
                let wide =
                    Pattern::from(before).then(Integers::Bounded { least, most, width: 1 }.pattern()).then(after);
                if wide.matches(piece) { wide } else { wide.or(piece) }
            }
            _ => piece.into(),
        })
    }
}

impl Trial<'_, '_, '_> {
    /// The class of a quoted token that takes no junk: a quoted word, or a quoted character.
    pub(in crate::text) fn quoted(&mut self, seed: &str, joiners: &Chars) -> Result<Outline> {
        let (quote, content) = (&seed[..1], &seed[1..seed.len() - 1]);
        let site = self.site.inside(quote, quote);
        let [empty, any_character] = site.verdicts(self.probe, ["", ")"])?;
        let inner = if any_character {
            let blocks = blocks().into_iter().flatten();
            let blocks = site.filter(self.probe, blocks, |block| block.witnesses.iter().take(1).collect())?;
            let mut body = Body::new(blocks.into_iter().map(|block| block.chars).collect(), site.clone(), "");
            body.learn_escapes(char::from(seed.as_bytes()[0]), self.probe)?;
            let long = site.takes(self.probe, "q)q")?;
            let pattern = if long { body.unit().plus() } else { body.unit() };
            Outline { name: "character", pattern, specimen: if long { "q)" } else { ")" }.to_owned() }
        } else {
            let mut trial = Trial { probe: self.probe, site: &site, spaced: false };
            Outline { name: "string", ..trial.run(content, joiners)? }
        };
        let content = if empty { inner.pattern.optional() } else { inner.pattern };
        let specimen = [quote, &inner.specimen, quote].concat();
        Ok(Outline { name: inner.name, pattern: Pattern::from(quote).then(content).then(quote), specimen })
    }
}
