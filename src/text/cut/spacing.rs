//! What may stand between lexemes without changing anything, and where it may not.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use hashbrown::{HashMap, HashSet};

use super::{Cut, Form, Lexeme, Region, RegionId, Scanner, Shape, join};
use crate::text::chars::{Chars, QUOTES, is_bracket};
use crate::text::habits::{Habits, Patience};
use crate::text::pattern::Pattern;
use crate::text::probe::Probe;
use crate::text::shapes::body::JUNK;
use crate::text::site::{Site, Slot};
use crate::{Answer, Result};

/// Ways to write a comment that are tried even if no example has one.
const COMMENT_STYLES: [(&str, &str); 6] =
    [("//", "\n"), ("#", "\n"), ("--", "\n"), (";", "\n"), ("/*", "*/"), ("(*", "*)")];

#[derive(Clone, Debug, Default)]
pub(in crate::text) struct Spacing {
    /// The white space that is free between lexemes. If there is none, each space is a part of the structure.
    pub(in crate::text) blanks: Chars,
    /// The regions that are as free as white space.
    pub(in crate::text) comments: Vec<RegionId>,
    /// The comments to the end of a line that may also end the text.
    pub(in crate::text) last_comments: Vec<RegionId>,
    /// Whether a comment needs a blank before it.
    pub(in crate::text) comments_stand_apart: bool,
    /// Whether a gap may begin the text, and whether one may end it.
    pub(in crate::text) margins: [bool; 2],
    /// What opens a comment that may only be the first line.
    pub(in crate::text) heading: Option<&'static str>,
    /// Whether the blanks that begin a line count.
    indented: bool,
    /// Whether the format has free text, into which a parted token could turn.
    has_text: bool,
    /// Whether lexemes that touch may be parted.
    joints: Habits,
}

impl Spacing {
    /// The kinds of place at which a space is tried to see whether spaces are free.
    const POLLED: usize = 8;

    pub(in crate::text) fn is_free(&self) -> bool {
        !self.blanks.is_empty()
    }

    /// The comments that may only be the first line.
    pub(in crate::text) fn first_line(&self) -> Pattern {
        let rest = Pattern::set(Chars::from(' '..='~').with("\t\r")).star().then("\n");
        Pattern::choice(self.heading.map(Pattern::from)).then(rest)
    }

    pub(super) fn survey(cuts: &[Cut], scanner: &mut Scanner, probe: &mut Probe) -> Result<Self> {
        let mut spacing = Self::default();
        let mut cuts = cuts.to_vec();
        cuts.iter_mut().for_each(join::decimals);
        if !takes_spaces(&cuts, &scanner.regions, probe)? {
            return Ok(spacing);
        }
        spacing.blanks = ' '.into();
        spacing.has_text = scanner.regions.iter().any(|region| region.opener.is_empty());
        let variety = |cut: &Cut| places(cut, &scanner.regions).map(|(keys, _)| keys).collect::<HashSet<_>>().len();
        let Some(rich) = cuts.iter().min_by_key(|cut| (cut.text.len() / 4096, Reverse(variety(cut)))) else {
            return Ok(spacing);
        };
        let mut kinds = HashSet::new();
        let varied = places(rich, &scanner.regions).filter(|(keys, _)| kinds.insert(*keys)).map(|(_, at)| at).take(64);
        let holes = |places: &[usize]| {
            let mut places = places.to_vec();
            places.sort_unstable();
            Slot::new(rich.text, places.into_iter().map(|at| at..at))
        };
        let free = probe.sift(vec![varied.collect()], |places| holes(places).fill(" "))?;
        let Some(&middle) = free.get(free.len() / 2) else { return Ok(Self::default()) };
        let mut everywhere = Site { slot: holes(&free), spare: Some(holes(&free[1..])) };
        let blanks = everywhere.filter(probe, "\t\n\r\x0c,".chars(), |blank| blank.to_string().repeat(2))?;
        spacing.blanks = blanks.into_iter().chain([' ']).collect();
        if !spacing.blanks.contains('\n')
            && let Some(places) = takes_most_line_breaks(&cuts, &free, &holes, probe)?
        {
            everywhere = Site { slot: holes(&places), spare: Some(holes(&places[1..])) };
            spacing.blanks = spacing.blanks.with('\n').with(if everywhere.takes(probe, "\r\n")? { "\r" } else { "" });
        }
        if spacing.blanks.contains(',') && everywhere.takes(probe, "~~")? {
            spacing.blanks = spacing.blanks.without(',');
        }
        for (margin, at) in spacing.margins.iter_mut().zip([0, rich.text.len()]) {
            *margin = probe.accepts_first([" ", "  "].map(|blank| rich.replaced(at..at, blank)))?;
        }
        spacing.find_comments(&everywhere, &holes(&[middle]).into(), scanner, probe)?;
        if let Some(region) = spacing.comments.first().map(|id| &scanner.regions[id.0]) {
            let after_words: Vec<_> =
                free.iter().copied().filter(|&at| rich.text[..at].ends_with(char::is_alphabetic)).collect();
            let comment = region.outline().specimen + if region.form == Form::Line { "\n" } else { " " };
            let fails = |filler: &str, probe: &mut Probe| {
                Ok::<_, crate::Error>(probe.ask(holes(&after_words).fill(filler))? == Answer::No)
            };
            spacing.comments_stand_apart = fails(&comment, probe)? && !fails(&format!(" {comment}"), probe)?;
        }
        for &id in spacing.comments.iter().filter(|id| scanner.regions[id.0].form == Form::Line) {
            if probe.accepts([rich.text, " ", &scanner.regions[id.0].opener, JUNK].concat())? {
                spacing.last_comments.push(id);
            }
        }
        if !spacing.comments.iter().any(|id| scanner.regions[id.0].opener == "#") {
            let first_line = Site::from(Slot::at(rich.text, 0..0));
            spacing.heading =
                first_line.filter(probe, ["#", "#!"], |opener| [opener, JUNK, "\n"].concat())?.first().copied();
            if spacing.heading.is_some()
                && (!spacing.blanks.contains('\n') || first_line.takes(probe, &[JUNK, "\n"].concat())?)
            {
                spacing.heading = None;
            }
        }
        spacing.indented = !spacing.blanks.contains('\n') && minds_indentation(&cuts, probe)?;
        Ok(spacing)
    }

    fn find_comments(
        &mut self,
        everywhere: &Site,
        once: &Site,
        scanner: &mut Scanner,
        probe: &mut Probe,
    ) -> Result<()> {
        let lines_are_free = self.blanks.contains('\n');
        for (index, region) in scanner.regions.iter().enumerate() {
            let ending = match region.form {
                Form::Line if lines_are_free => "\n",
                // In a lenient list a string passes everywhere too.
                Form::Delimited { .. } if !region.opener.starts_with(|first| QUOTES.contains(first)) => "",
                _ => continue,
            };
            if everywhere.takes(probe, &[" ", &region.outline().specimen, ending].concat())? {
                self.comments.push(RegionId(index));
            }
        }
        let unseen = COMMENT_STYLES.into_iter().filter(|&(opener, closer)| {
            (lines_are_free || closer != "\n")
                && !scanner.regions.iter().any(|region| !region.opener.is_empty() && opener.starts_with(&region.opener))
        });
        for (opener, closer) in
            everywhere.filter(probe, unseen, |(opener, closer)| [" ", opener, JUNK, closer].concat())?
        {
            self.comments.extend(scanner.add(Region::guess(opener, closer, once, probe)?));
        }
        Ok(())
    }

    /// Moves what is free into the gaps, and marks the lexemes that must touch the one before.
    pub(super) fn apply(&mut self, cut: &mut Cut, probe: &mut Probe) -> Result<()> {
        join::decimals(cut);
        if !self.is_free() {
            cut.lexemes.iter_mut().for_each(|lexeme| lexeme.tight = true);
            return Ok(());
        }
        if let Some(length) = self.first_line().longest_prefix(cut.text)
            && let Some(last) = cut.lexemes.iter().position(|lexeme| lexeme.end == length)
        {
            cut.lexemes.drain(..=last);
        }
        let mut kept: Vec<Lexeme> = Vec::with_capacity(cut.lexemes.len());
        for mut lexeme in std::mem::take(&mut cut.lexemes) {
            let line =
                kept.last_mut().filter(|last| self.indented && last.shape == Shape::Break && last.end == lexeme.start);
            match (lexeme.shape, line) {
                (Shape::Blank, Some(line)) => line.end = lexeme.end,
                (Shape::Region(id), _)
                    if self.comments.contains(&id) && !self.keeps_line_break(&cut.text[lexeme.end..]) =>
                {
                    if lexeme.end == cut.text.len() && !self.last_comments.contains(&id) {
                        self.last_comments.push(id);
                    }
                    cut.comments.push(lexeme);
                }
                (Shape::Blank | Shape::Break | Shape::Mark, _)
                    if cut.text[lexeme.span()].chars().all(|blank| self.blanks.contains(blank)) => {}
                (_, line) => {
                    lexeme.tight = line.is_some();
                    kept.push(lexeme);
                }
            }
        }
        cut.lexemes = kept;
        self.find_tight_joints(cut, probe)
    }

    /// Whether the text begins with a line break that is not free. A comment before it must stay with it.
    fn keeps_line_break(&self, text: &str) -> bool {
        text.starts_with('\r') && !self.blanks.contains('\r')
    }

    fn find_tight_joints(&mut self, cut: &mut Cut, probe: &mut Probe) -> Result<()> {
        let touching: Vec<_> =
            (1..cut.lexemes.len()).filter(|&index| cut.gap(index).is_empty() && !cut.lexemes[index].tight).collect();
        let mut asked = HashMap::new();
        let mut doubtful = Vec::new();
        for &index in &touching {
            if self.may_part(cut, index).is_none() {
                let cases: &mut Vec<_> = asked.entry(joint(cut, index)).or_default();
                if cases.len() < 4 && !cases.contains(&joint_case(cut, index)) {
                    cases.push(joint_case(cut, index));
                    doubtful.push(index);
                }
            }
        }
        let parted = |indices: &[usize]| Slot::new(cut.text, indices.iter().map(|&index| cut.gap(index))).fill(" ");
        // Marks that touch are the likeliest to be one token, and would make the whole group fail.
        let (marks, others): (Vec<_>, Vec<_>) = doubtful.iter().partition(|&&index| may_be_operator(cut, index));
        let free = probe.sift(vec![marks, others], parted)?;
        for index in doubtful {
            let parts = free.contains(&index) && !(self.has_text && dissolves(cut, index, probe)?);
            self.joints.record(joint(cut, index), joint_case(cut, index), parts);
        }
        for index in touching {
            cut.lexemes[index].tight = !self.may_part(cut, index).unwrap_or(!self.joints.has_failed(joint(cut, index)));
        }
        Ok(())
    }

    fn may_part(&self, cut: &Cut, index: usize) -> Option<bool> {
        let (rule, case) = (joint(cut, index), || joint_case(cut, index));
        if !may_be_operator(cut, index) {
            return self.joints.expect(rule, case, Patience { yes: 2, no: 4 });
        }
        // An operator of two marks may pass as two operators in some places. One failure makes it one token.
        if self.joints.has_failed(rule) {
            Some(false)
        } else {
            self.joints.expect(rule, case, Patience { yes: 16, no: 1 })
        }
    }
}

/// Whether parting two marks passes only because it turns what they enclose into free text, as with `{{`.
fn dissolves(cut: &Cut, index: usize, probe: &mut Probe) -> Result<bool> {
    let is_mark = |index: usize| cut.lexemes.get(index).is_some_and(|lexeme| lexeme.shape == Shape::Mark);
    if !is_mark(index - 1) || !is_mark(index) {
        return Ok(false);
    }
    let (before, after) = (cut.spelling(index - 1), cut.spelling(index));
    let both = cut.lexemes[index - 1].start..cut.lexemes[index].end;
    for [left, right] in [["", JUNK], [JUNK, ""]] {
        let spell = |gap| cut.replaced(both.clone(), &[left, before, gap, after, right].concat());
        if probe.accepts(spell(" "))? && !probe.accepts(spell(""))? {
            return Ok(true);
        }
    }
    Ok(false)
}

fn joint<'t>(cut: &Cut<'t>, index: usize) -> [&'t str; 2] {
    [cut.key(index - 1), cut.key(index)]
}

fn joint_case<'t>(cut: &Cut<'t>, index: usize) -> Vec<&'t str> {
    let reach = if may_be_operator(cut, index) { 2 } else { 1 };
    cut.surroundings(index as isize - reach as isize, index + reach)
}

fn may_be_operator(cut: &Cut, index: usize) -> bool {
    let sign = |index: usize| {
        cut.lexemes[index].shape == Shape::Mark
            && !cut.spelling(index).contains(|mark| is_bracket(mark) || ",;".contains(mark))
    };
    sign(index - 1) && sign(index)
}

/// The places between lexemes on one line that would take a space if spaces were free, each with the keys around it.
fn places<'c, 't>(cut: &'c Cut<'t>, regions: &'c [Region]) -> impl Iterator<Item = ([&'t str; 2], usize)> + 'c {
    let solid = |index: usize| match cut.lexemes.get(index).map(|lexeme| lexeme.shape) {
        Some(Shape::Region(id)) => matches!(regions[id.0].form, Form::Delimited { .. }),
        Some(Shape::Word | Shape::Mark | Shape::Quoted) => true,
        _ => false,
    };
    (0..cut.lexemes.len()).filter(move |&index| solid(index)).filter_map(move |index| {
        let spaced = cut.key(index + 1) == " ";
        let next = index + 1 + usize::from(spaced);
        (solid(next) && (spaced || !may_be_operator(cut, next)))
            .then(|| ([cut.key(index), cut.key(next)], cut.lexemes[index].end))
    })
}

/// Whether one more space is accepted at most of the commonest kinds of place.
fn takes_spaces(cuts: &[Cut], regions: &[Region], probe: &mut Probe) -> Result<bool> {
    let mut kinds = BTreeMap::new();
    for cut in cuts {
        for (keys, at) in places(cut, regions) {
            kinds.entry(keys).or_insert((0, cut, at)).0 += 1;
        }
    }
    let mut kinds: Vec<_> = kinds.into_values().collect();
    kinds.sort_by_key(|&(count, ..)| Reverse(count));
    let with = |added: &str| -> Vec<_> {
        kinds.iter().take(Spacing::POLLED).map(|&(_, cut, at)| cut.replaced(at..at, added)).collect()
    };
    let texts = with(" ");
    let mut answers = Vec::new();
    for half in texts.chunks(Spacing::POLLED / 2 + 1) {
        answers.extend(probe.ask_all(half)?);
        if !answers.contains(&Answer::Yes) {
            return Ok(false);
        }
    }
    let count = |answers: &[Answer], wanted| answers.iter().filter(|&&answer| answer == wanted).count();
    let spaced = cuts.iter().filter(|cut| cut.lexemes.iter().any(|lexeme| lexeme.shape == Shape::Blank)).count();
    if answers.is_empty() || count(&answers, Answer::No) > if spaced > 0 { count(&answers, Answer::Yes) } else { 1 } {
        return Ok(false);
    }
    // Where junk passes too, the spaces are inside free text. Where few examples have one, and an odd character passes
    // too, a space is one more character.
    let mut others = with(if 2 * spaced > cuts.len() { JUNK } else { "\u{1}" });
    others.truncate(3);
    Ok(2 * count(&probe.ask_all(&others)?, Answer::Yes) < others.len())
}

/// The places that take a line break, if nearly all do and most texts pass on one line. Then the few line breaks
/// that count are exceptions, as after `return` in JavaScript, and not a part of every rule.
fn takes_most_line_breaks(
    cuts: &[Cut],
    places: &[usize],
    holes: &dyn Fn(&[usize]) -> Slot,
    probe: &mut Probe,
) -> Result<Option<Vec<usize>>> {
    let on_one_line = |cut: &Cut| {
        let breaks: Vec<_> =
            cut.lexemes.iter().filter(|lexeme| lexeme.shape == Shape::Break).map(Lexeme::span).collect();
        (breaks.len() > 1).then(|| Slot::new(cut.text, breaks).fill(" "))
    };
    let answers = probe.ask_all(&cuts.iter().filter_map(on_one_line).take(4).collect::<Vec<_>>())?;
    if 2 * answers.iter().filter(|&&answer| answer == Answer::Yes).count() <= answers.len() {
        return Ok(None);
    }
    let passed = probe.sift(places.chunks(8).map(<[_]>::to_vec).collect(), |places| holes(places).fill("\n"))?;
    Ok((4 * passed.len() >= 3 * places.len()).then_some(passed))
}

/// Whether a text is refused when every other line begins with one more space, or with none.
fn minds_indentation(cuts: &[Cut], probe: &mut Probe) -> Result<bool> {
    let changed = |cut: &Cut, filler: &str| {
        let starts = (1..cut.lexemes.len()).filter(|&index| cut.lexemes[index - 1].shape == Shape::Break);
        let holes = starts.filter_map(|index| match (cut.lexemes[index], filler) {
            (blank @ Lexeme { shape: Shape::Blank, .. }, "") => Some(blank.span()),
            (_, "") => None,
            (first, _) => Some(first.start..first.start),
        });
        let holes: Vec<_> = holes.step_by(2).collect();
        (!holes.is_empty()).then(|| Slot::new(cut.text, holes).fill(filler))
    };
    let texts =
        [" ", ""].into_iter().flat_map(|filler| cuts.iter().filter_map(move |cut| changed(cut, filler)).take(4));
    Ok(probe.ask_all(&texts.collect::<Vec<_>>())?.contains(&Answer::No))
}
