//! Templates: free text with islands of code in it.
//!
//! The lexer is learned from the islands alone, with one private character for each delimiter. It then gets a first mode
//! that skips the text around them.

use hashbrown::HashMap;

use super::chars::Chars;
use super::habits::{COMMENT, ISLANDS, JUNK, TRIMS};
use super::lexis::{Reading, Speller};
use super::site::Probe;
use crate::learner::asker::{Answers, Respondent, Status, filter};
use crate::lexer::{Definition, Form, Kind, Lexer, Mode, ModeId, Nest, Pattern};
use crate::{Answer, Result};

/// What only free text takes.
const SEA: &str = "q ?) !q \" ] ' }\n: q = ";

/// The first of the characters that stand for delimiters. No example is likely to have them.
const FIRST_PROXY: u32 = 0xf8e0;

/// A kind of island that the oracle has confirmed.
#[derive(Clone, Debug)]
struct Island {
    /// The name of its delimiters, or none if it is a comment.
    name: Option<&'static str>,
    /// The opener and the closer.
    ends: [&'static str; 2],
    /// The marks that may stand inside each of those.
    trims: [Chars; 2],
    proxies: [char; 2],
}

/// Learns a lexer for the texts, which are sorted by length.
pub(super) fn reading<'t>(texts: &[&'t str], seed: u64, oracle: &mut dyn Respondent<String>) -> Result<Reading<'t>> {
    let mut answers = Answers::default();
    let probe = Probe::new(&mut answers);
    if let Some((islands, codes)) = probe.run(oracle, survey(texts, &probe))? {
        let mut distinct = Vec::from_iter(codes.iter().map(|(_, code)| &**code));
        distinct.sort_by_key(|&code| (code.len(), code));
        distinct.dedup();
        let inner = Reading::of(&distinct, seed, &mut Interpreter { islands: &islands, oracle })?;
        if let Ok(lexer) = Lexer::new(surrounded(&inner.speller.lexer, &islands)) {
            let (sentences, mut scanner) = (HashMap::<_, _>::from_iter(inner.examples), lexer.scanner());
            let examples = codes.iter().filter_map(|(text, code)| Some((*text, sentences.get(&**code)?.clone())));
            let examples = Vec::from_iter(examples.filter(|(text, sentence)| scanner.reads(text, sentence)));
            if 2 * examples.len() > texts.len() {
                let speller = Speller::new(lexer, &inner.speller.specimens());
                return Ok(Reading { speller, examples, further: inner.further, notes: None });
            }
        }
    }
    Reading::of(texts, seed, oracle)
}

/// The kinds of island, and each example that stays valid without its text, with its code.
async fn survey<'t>(texts: &[&'t str], probe: &Probe<'_>) -> Option<(Vec<Island>, Vec<(&'t str, String)>)> {
    probe.begin("strings");
    let has =
        |text: &str, [open, close]: [&str; 2]| text.split_once(open).is_some_and(|(_, rest)| rest.contains(close));
    let templates = Vec::from_iter(texts.iter().filter(|text| ISLANDS.iter().any(|&(_, ends)| has(text, ends))));
    if 2 * templates.len() <= texts.len() || !probe.accepts([SEA, templates[0], SEA].concat()).await {
        return None;
    }
    let (mut islands, mut proxies) = (Vec::new(), (FIRST_PROXY..).filter_map(char::from_u32));
    for (name, ends @ [open, close]) in ISLANDS {
        let is_comment = name == COMMENT;
        let text = **templates.iter().find(|text| has(text, ends)).unwrap_or(&templates[0]);
        let with_junk = |close: &str| [open, " ", JUNK, " ", close].concat();
        if !probe.rejects(with_junk("")).await || probe.accepts(with_junk(close)).await != is_comment {
            continue;
        }
        let mut trims = [Chars::default(), Chars::default()];
        let inside = text.find(open).map(|start| start + open.len()).filter(|_| !is_comment);
        if let Some((start, end)) = inside.and_then(|start| Some((start, start + text[start..].find(close)?))) {
            let code = text[start..end].trim_matches(|mark| TRIMS.contains(mark));
            for (side, trims) in trims.iter_mut().enumerate() {
                let trimmed = |mark: &char| {
                    let own = if side == 0 { format!("{mark} {code}") } else { format!("{code} {mark}") };
                    [&text[..start], &own, &text[end..]].concat()
                };
                *trims = Chars::from_iter(filter(TRIMS.chars(), async |mark| probe.accepts(trimmed(mark)).await).await);
            }
        }
        let proxies = [proxies.next()?, proxies.next()?];
        islands.push(Island { name: Some(name).filter(|_| !is_comment), ends, trims, proxies });
    }
    islands.iter().find(|island| island.name.is_some())?;
    let codes = texts.iter().filter_map(|&text| Some((text, code(text, &islands)?)));
    let is_valid = async |(_, code): &(&str, String)| match real(code, &islands) {
        Some(text) => probe.accepts(text).await,
        None => false,
    };
    let codes = filter(codes, is_valid).await;
    (2 * codes.len() > texts.len()).then_some((islands, codes))
}

/// The islands of code in a text, between their proxies.
fn code(mut text: &str, islands: &[Island]) -> Option<String> {
    let mut code = String::new();
    while let Some(next) = text.chars().next() {
        let opened = islands.iter().filter(|island| text.starts_with(island.ends[0]));
        let Some(Island { name, ends: [open, close], trims, proxies }) = opened.max_by_key(|own| own.ends[0].len())
        else {
            text = &text[next.len_utf8()..];
            continue;
        };
        let rest = &text[open.len()..];
        let end = if name.is_some() { end_of_code(rest, close) } else { None }.or_else(|| rest.find(close))?;
        let own = rest[..end].strip_prefix(|mark| trims[0].has(mark)).unwrap_or(&rest[..end]);
        let own = own.strip_suffix(|mark| trims[1].has(mark)).unwrap_or(own);
        code.extend(name.map(|_| format!("{} {} {} ", proxies[0], own.trim(), proxies[1])));
        text = &rest[end + close.len()..];
    }
    Some(code)
}

/// The first closer that is in no string and no braces.
fn end_of_code(text: &str, close: &str) -> Option<usize> {
    let (mut quote, mut depth, mut is_escaped) = (None, 0_usize, false);
    for (at, character) in text.char_indices() {
        match (quote, character) {
            _ if std::mem::take(&mut is_escaped) => {}
            (Some(_), '\\') => is_escaped = true,
            (Some(own), _) => quote = quote.filter(|_| own != character),
            _ if depth == 0 && text[at..].starts_with(close) => return Some(at),
            (None, '"' | '\'') => quote = Some(character),
            (None, '{') => depth += 1,
            (None, '}') => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    None
}

/// The text with delimiters for the proxies, unless it has more than white space outside of the islands.
///
/// That white space is moved into an island, so that only what code takes is learned.
fn real(code: &str, islands: &[Island]) -> Option<String> {
    let (mut text, mut outside, mut is_inside, mut last_closer) = (String::new(), String::new(), false, 0);
    for character in code.chars() {
        let side = |own: &Island| own.proxies.iter().position(|&proxy| proxy == character);
        match islands.iter().find_map(|island| Some((island, side(island)?))) {
            Some((island, side)) if side == usize::from(is_inside) => {
                (last_closer, is_inside) = (text.len(), !is_inside);
                text.extend([island.ends[side], &std::mem::take(&mut outside)]);
            }
            None if is_inside => text.push(character),
            None if character.is_whitespace() => outside.push(character),
            _ => return None,
        }
    }
    text.insert_str(last_closer, &outside);
    Some(text)
}

/// Answers for code with proxies.
struct Interpreter<'i> {
    islands: &'i [Island],
    oracle: &'i mut dyn Respondent<String>,
}

impl Respondent<String> for Interpreter<'_> {
    fn answer(&mut self, status: Status, queries: &[String], answers: &mut Vec<Answer>) -> Result<()> {
        let (texts, mut own) = (Vec::from_iter(queries.iter().map(|code| real(code, self.islands))), Vec::new());
        let outcome = self.oracle.answer(status, &Vec::from_iter(texts.iter().flatten().cloned()), &mut own);
        let mut own = own.into_iter();
        answers.extend(texts.iter().map_while(|text| if text.is_some() { own.next() } else { Some(Answer::No) }));
        outcome
    }
}

/// The lexer of whole templates, with the same tokens as that of their code.
fn surrounded(inner: &Definition, islands: &[Island]) -> Definition {
    let (mut outer, sea, code) = (inner.clone(), vec![ModeId(0)], ModeId(1));
    let Definition { kinds, modes, nests, touch, breaks, indentation, .. } = &mut outer;
    let lists =
        kinds.iter_mut().map(|kind| &mut kind.modes).chain(touch.iter_mut().chain(breaks).map(|own| &mut own.modes));
    let all = lists.flatten().chain(nests.iter_mut().map(|nest| &mut nest.mode)).chain(&mut indentation.modes);
    all.for_each(|mode| mode.0 += 1);
    let name = std::mem::replace(&mut modes[0].name, "code".to_owned());
    modes.insert(0, Mode { name, exclusive: true });

    for Island { name, ends: [open, close], trims, proxies } in islands {
        let Some(name) = name else {
            let [first, last] = [&close[..1], &close[1..]];
            let others = |marks: &str| Pattern::set(Chars::from(marks).complement());
            let body = others(first).or(Pattern::from(first).plus().then(others(close))).star();
            let comment = Pattern::from(*open).then(body).then(Pattern::from(first).plus()).then(last);
            outer.add(Kind { modes: sea.clone(), ..Kind::pattern(COMMENT, comment).trivia() });
            // Without its closer it is no text.
            outer.add(Kind { modes: sea.clone(), ..Kind::literal(*open) });
            continue;
        };
        let [opener, closer] = [0, 1].map(|side| {
            let (own, trim) = (Pattern::from([*open, *close][side]), Pattern::set(&trims[side]).optional());
            let kind = match side {
                _ if trims[side].is_empty() => Kind::literal([*open, *close][side]),
                0 => Kind::pattern(format!("OPEN_{name}"), own.then(trim)),
                _ => Kind::pattern(format!("CLOSE_{name}"), trim.then(own)),
            };
            let kind = Kind { modes: vec![[sea[0], code][side]], ..kind };
            let proxy = inner.tokens().find(|(_, own)| own.form == Form::Literal(proxies[side].into()));
            match proxy.and_then(|(token, _)| Some((token, outer.kind_mut(token)?))) {
                Some((token, own)) => {
                    *own = kind;
                    token
                }
                None => outer.add(kind),
            }
        });
        outer.nests.push(Nest { open: opener, close: vec![closer], mode: code, forbids: String::new() });
    }
    let leads = Chars::from_iter(islands.iter().filter_map(|island| island.ends[0].chars().next()));
    let text = Pattern::set(leads.complement()).plus().or(Pattern::set(leads));
    outer.add(Kind { modes: sea, ..Kind::pattern("FREE_TEXT", text).trivia() });
    outer
}
