//! The gaps and members by which a text goes on with one more token.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use fixedbitset::FixedBitSet;
use hashbrown::HashMap;

use super::fences::few_matches;
use super::scans::Scan;
use super::{Dfa, Regular, TooLarge};
use crate::lexer::reader::{Gap, Place, Reader, ReadingId, Stack};
use crate::lexer::{Form, Joint, ModeId, Pattern, Token};
use crate::symbol::Interner;

/// A token that another must echo has so many members.
const ECHOED: usize = 4;
/// A [bounded](Gaps::Bounded) gap has at most so many line feeds, and then so many blanks.
const MOST_LINE_FEEDS: u8 = 2;
const MOST_BLANKS: u8 = 20;

/// Which gaps are wanted. Where the lexer takes none of them, all are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Gaps {
    All,
    /// Nothing, a space, or a few line feeds and blanks.
    Bounded,
    /// Nothing or a space, and all at a line break that counts and at the ends of the text.
    Sparse,
}

/// What the last token leaves for the next.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Trace {
    /// One reading stands for all after which the lexer does the same.
    before: ReadingId,
    /// The cells that would run together with the token.
    pub(crate) forbidden: FixedBitSet,
}

impl Trace {
    pub(crate) fn is_first(&self) -> bool {
        self.before == ReadingId::EDGE
    }
}

/// What indentation asks of a gap.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Margin {
    /// The column is not known, so the token must not begin a line.
    Unknown,
    /// A token that begins a line stands in this column.
    Kept(u8),
    /// The token begins a line in this column.
    Shifted(u8),
}

/// All that decides how the next token can be written.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Site {
    pub(crate) trace: Trace,
    pub(crate) stack: Stack,
    /// The marker that the gap must give, apart from indentation.
    pub(crate) marker: Option<Token>,
    pub(crate) margin: Margin,
}

/// A way to write a token.
#[derive(Clone, Debug)]
pub(crate) struct Step {
    /// The number of a [language](Stepper::language).
    pub(crate) gap: u32,
    /// The number of a language, or one text.
    pub(crate) member: Result<u32, String>,
    pub(crate) trace: Trace,
    pub(crate) stack: Stack,
    /// Those of the forbidden cells that the lexer might take after all.
    pub(crate) doubtful: FixedBitSet,
}

/// How a gap has ended: what it is, and the cells that would run together with it.
type Exit = (Gap, FixedBitSet);

/// The automaton of all gaps after one trace.
#[derive(Debug)]
struct Trivia {
    graph: Dfa,
    exits: Vec<Exit>,
    /// By state, the index of its exit if a gap can end there.
    exit_of: Vec<Option<u32>>,
}

/// A context, and states of its scan with one reading.
type Ends = (usize, Vec<u32>);

/// All gaps after a trace, the exits to end in, the column to reach, and which gaps are wanted.
type GapKey = (*const Trivia, BTreeSet<u32>, Option<u8>, Gaps);

#[derive(Debug)]
pub(crate) struct Stepper {
    pub(crate) regular: Regular,
    /// The cells with which trivia can begin.
    pub(crate) trivia_cells: FixedBitSet,
    /// The cells that trivia forbids after it, though the lexer might take them.
    pub(crate) doubtful: FixedBitSet,
    wanted: Gaps,
    reader: Reader,
    languages: Interner<Dfa>,
    scans: HashMap<usize, Rc<Scan>>,
    representatives: HashMap<Vec<Option<bool>>, ReadingId>,
    trivia: HashMap<(Trace, ModeId, String), Rc<Trivia>>,
    members: HashMap<Ends, Rc<Dfa>>,
    gaps: HashMap<GapKey, u32>,
}

impl Stepper {
    pub(crate) fn new(regular: Regular, wanted: Gaps) -> Self {
        let trivia = regular.lexer.tokens().filter(|(_, kind)| kind.is_trivia());
        let trivia_cells = regular.cells.set(trivia.flat_map(|(token, _)| regular.first_cells(token)));
        let (reader, doubtful) = (Reader::new(regular.lexer.clone()), regular.cells.set([]));
        let (languages, scans, representatives, trivia, members, gaps) = Default::default();
        Self {
            regular,
            trivia_cells,
            doubtful,
            wanted,
            reader,
            languages,
            scans,
            representatives,
            trivia,
            members,
            gaps,
        }
    }

    pub(crate) fn language(&self, number: u32) -> &Dfa {
        &self.languages.values()[number as usize]
    }

    pub(crate) fn skips_spaces(&self) -> bool {
        self.trivia_cells[self.regular.cells.cell(' ')]
    }

    /// The trace at the start of a text, or after its byte order mark.
    pub(crate) fn first_trace(&self) -> Trace {
        let mark = self.regular.lexer.skips_byte_order_mark.then(|| self.regular.cells.cell('\u{feff}'));
        Trace { before: ReadingId::EDGE, forbidden: self.regular.cells.set(mark) }
    }

    /// The ways to write a token, or with [`Token::EDGE`] to end the text.
    pub(crate) fn steps(&mut self, site: &Site, token: Token) -> Result<Vec<Step>, TooLarge> {
        let is_free = site.marker == Some(Token::NEWLINE) || site.trace.is_first() || token == Token::EDGE;
        let wanted = if self.wanted == Gaps::Sparse && is_free { Gaps::All } else { self.wanted };
        let steps = self.steps_with(site, token, wanted)?;
        if steps.is_empty() && wanted != Gaps::All { self.steps_with(site, token, Gaps::All) } else { Ok(steps) }
    }

    fn steps_with(&mut self, site: &Site, token: Token, wanted: Gaps) -> Result<Vec<Step>, TooLarge> {
        let (lexer, before) = (self.regular.lexer.clone(), site.trace.before);
        let mode = site.stack.mode(&lexer);
        let trivia = self.trivia(site, mode)?;
        let is_indented = lexer.indentation.modes.contains(&mode) && token != Token::EDGE;
        // The exits after which each reading has the same members.
        let mut ways = BTreeMap::<(u32, u32, Ends), BTreeSet<u32>>::new();
        for (exit, (gap, forbidden)) in (0..).zip(&trivia.exits) {
            let place = Place { mode, before, gap: *gap };
            let is_measured = is_indented && (*gap == Gap::Break || site.trace.is_first());
            let fits = match site.margin {
                _ if token == Token::EDGE => true,
                _ if is_indented && *gap == Gap::Blank && self.reader.reading(before).opens_block => false,
                Margin::Unknown => !is_measured,
                Margin::Kept(_) => true,
                Margin::Shifted(_) => is_measured,
            };
            if token == Token::EDGE {
                let gap = if lexer.ends_last_line { Gap::Break } else { *gap };
                if self.reader.marker(Place { gap, ..place }, ReadingId::EDGE) == site.marker {
                    let nothing = self.languages.intern(&Dfa::of(&Pattern::EMPTY, &self.regular.cells)?);
                    ways.entry((ReadingId::EDGE.0, nothing, Ends::default())).or_default().insert(exit);
                }
            } else if fits {
                let context = self.reader.context(place);
                let scan = self.scan(context)?;
                for reading in BTreeSet::from_iter(scan.readings.iter().flatten().map(|reading| reading.0))
                    .into_iter()
                    .map(ReadingId)
                {
                    if self.reader.reading(reading).kinds.contains(&token)
                        && self.reader.marker(place, reading) == site.marker
                    {
                        for ends in scan.ends(reading, &self.trivia_cells).into_iter().map(|states| (context, states)) {
                            let members = self.members(&ends, forbidden, site.stack.forbidden())?;
                            ways.entry((reading.0, members, ends)).or_default().insert(exit);
                        }
                    }
                }
            }
        }

        let column = match site.margin {
            Margin::Kept(column) | Margin::Shifted(column) if is_indented => Some(column),
            _ => None,
        };
        let mut steps = Vec::new();
        for ((reading, members, ends), exits) in ways {
            let gap = self.gap(&trivia, exits, column, site.trace.is_first(), wanted)?;
            if !self.language(gap).is_empty() && !self.language(members).is_empty() {
                steps.extend(self.finish(site, token, (ReadingId(reading), ends), gap, members)?);
            }
        }
        Ok(steps)
    }

    /// The steps with this gap and these members, each with what it leaves.
    fn finish(
        &mut self,
        site: &Site,
        token: Token,
        (id, (context, ends)): (ReadingId, Ends),
        gap: u32,
        members: u32,
    ) -> Result<Vec<Step>, TooLarge> {
        let lexer = self.regular.lexer.clone();
        let Some(kind) = lexer.kind(token) else {
            let (trace, stack, doubtful) = (site.trace.clone(), site.stack.clone(), self.regular.cells.set([]));
            return Ok(vec![Step { gap, member: Ok(members), trace, stack, doubtful }]);
        };
        let scan = self.scan(context)?;
        let [forbidden, doubtful] = scan.sequels(&self.regular, ends.into_iter());
        let trace = Trace { before: id, forbidden };

        let (reading, language) = (self.reader.reading(id), self.language(members));
        let echoes = |&closer: &Token| matches!(lexer.kind(closer).map(|kind| &kind.form), Some(Form::Echo(_)));
        let texts = match reading.opens {
            _ if reading.echoes => Vec::from_iter(site.stack.opener().map(str::to_owned)),
            Some(nest) if lexer.nests[nest].close.iter().any(echoes) => few_matches(&kind.beginning(), ECHOED),
            _ => Vec::new(),
        };
        let is_member =
            |text: &String| language.run(text, &self.regular.cells).is_some_and(|end| language.accepts(end));
        let members = texts.into_iter().filter(is_member).map(Err).chain((!reading.echoes).then_some(Ok(members)));
        let step = |member: Result<u32, String>| {
            let mut stack = site.stack.clone();
            stack.pass(&self.reader, Place::default(), id, member.as_ref().err().map_or("", |text| text));
            Step { gap, member, trace: trace.clone(), stack, doubtful: doubtful.clone() }
        };
        let (mut steps, all) =
            (Vec::from_iter(members.map(step)), self.regular.cells.set(0..self.regular.cells.count()));
        steps.iter_mut().for_each(|step| self.generalize(&mut step.trace, &step.stack, &all));
        Ok(steps)
    }

    /// Gives a trace the one reading that stands for all after which the lexer does the same, within these nests and
    /// before a token that begins with one of the `next` cells.
    pub(crate) fn generalize(&mut self, trace: &mut Trace, stack: &Stack, next: &FixedBitSet) {
        let (lexer, reading) = (&self.regular.lexer, self.reader.reading(trace.before));
        let may_touch = |token| self.regular.first_cells(token).any(|cell| next[cell] && !trace.forbidden[cell]);
        let can_apply = |joint: &Joint| {
            joint.right.admit(&[Token::EDGE])
                || lexer.tokens().any(|(token, _)| joint.right.admit(&[token]) && may_touch(token))
        };
        let joints = lexer.touch.iter().map(|joint| (joint, can_apply(joint)));
        let joints = joints.chain(lexer.breaks.iter().map(|joint| (joint, true))).map(|(joint, can_apply)| {
            (can_apply && lexer.holds_in(&joint.modes, stack.mode(lexer))).then(|| joint.left.admit(&reading.kinds))
        });
        let admitted = lexer.kinds.iter().map(|kind| kind.after.admit(&reading.kinds));
        let unreserves = lexer.unreserving.iter().any(|token| reading.kinds.contains(token));
        let effects = admitted.chain([unreserves, reading.opens_block]).map(Some).chain(joints).collect();
        trace.before = *self.representatives.entry(effects).or_insert(trace.before);
    }

    fn scan(&mut self, context: usize) -> Result<Rc<Scan>, TooLarge> {
        if !self.scans.contains_key(&context) {
            self.scans.insert(context, Rc::new(Scan::new(&self.regular, &mut self.reader, context)?));
        }
        Ok(Rc::clone(&self.scans[&context]))
    }

    /// The texts with these ends that begin with no forbidden cell, and hold no banned character.
    fn members(&mut self, ends: &Ends, forbidden: &FixedBitSet, banned: &str) -> Result<u32, TooLarge> {
        let scan = self.scan(ends.0)?;
        let all = self.members.entry(ends.clone());
        let all = all.or_insert_with(|| Rc::new(scan.graph.accepting(|state| ends.1.binary_search(&state).is_ok())));
        if banned.is_empty() && !all.steps(0).any(|(cell, _)| forbidden[cell]) {
            return Ok(self.languages.intern(all));
        }
        let cells = &self.regular.cells;
        let step = |state: &Option<u32>, cell| {
            let is_barred = state.is_none() && forbidden[cell] || banned.contains(cells.character(cell));
            all.step(state.unwrap_or(0), cell).filter(|_| !is_barred).map(Some)
        };
        Ok(self
            .languages
            .intern(&Dfa::build(cells.count(), None, step, |state| state.is_some_and(|state| all.accepts(state)))?))
    }

    fn trivia(&mut self, site: &Site, mode: ModeId) -> Result<Rc<Trivia>, TooLarge> {
        let (trace, banned) = (&site.trace, site.stack.forbidden());
        let key = (trace.clone(), mode, banned.to_owned());
        if let Some(known) = self.trivia.get(&key) {
            return Ok(Rc::clone(known));
        }
        let mut scans = Vec::new();
        for gap in [Gap::None, Gap::Blank, Gap::Break] {
            let context = self.reader.context(Place { mode, before: trace.before, gap });
            scans.push(self.scan(context)?);
        }
        let cells = &self.regular.cells;
        // A state is the gap before the piece of trivia at hand, and the scan's state in that piece.
        let ended = |gap: Gap, state: u32| Some(gap.max(scans[gap as usize].gaps[state as usize]?));
        let go = |gap: Gap, state, cell| {
            let scan = &scans[gap as usize];
            scan.graph.step(state, cell).filter(|&to| scan.may_be_trivia[to as usize]).map(|to| Some((gap, to)))
        };
        let step = |from: &Option<(Gap, u32)>, cell| match *from {
            _ if banned.contains(cells.character(cell)) => None,
            None => go(Gap::None, 0, cell).filter(|_| !trace.forbidden[cell]),
            Some((gap, state)) if scans[gap as usize].graph.step(state, cell).is_some() => go(gap, state, cell),
            Some((gap, state)) => go(ended(gap, state)?, 0, cell),
        };
        let (graph, states) = Dfa::explore(cells.count(), None, step)?;
        let mut exits = Interner::default();
        let exit_of = Vec::from_iter(states.into_iter().map(|state| {
            let Some((gap, state)) = state else { return Some(exits.intern(&(Gap::None, trace.forbidden.clone()))) };
            let ended = ended(gap, state)?;
            let [forbidden, doubtful] = scans[gap as usize].sequels(&self.regular, [state].into_iter());
            self.doubtful.union_with(&doubtful);
            Some(exits.intern(&(ended, forbidden)))
        }));
        let trivia = Rc::new(Trivia { graph, exits: exits.values().to_vec(), exit_of });
        Ok(Rc::clone(self.trivia.entry(key).or_insert(trivia)))
    }

    /// The wanted gaps that end in one of the exits, and that give the column if they begin a line.
    fn gap(
        &mut self,
        trivia: &Rc<Trivia>,
        exits: BTreeSet<u32>,
        column: Option<u8>,
        is_first: bool,
        wanted: Gaps,
    ) -> Result<u32, TooLarge> {
        let key = (Rc::as_ptr(trivia), exits, column, wanted);
        if let Some(&known) = self.gaps.get(&key) {
            return Ok(known);
        }
        let cells = &self.regular.cells;
        // The spaces since the line began, if there was nothing else, and the line feeds and blanks so far.
        let step = |&(state, spaces, (line_feeds, blanks)): &(u32, Option<u8>, (u8, u8)), cell| {
            let character = cells.character(cell);
            let counts = match (wanted, character, line_feeds) {
                (Gaps::All, ..) => (0, 0),
                (_, ' ', 0) if blanks == 0 => (0, 1),
                (Gaps::Bounded, '\n', ..MOST_LINE_FEEDS) if blanks == 0 => (line_feeds + 1, 0),
                (Gaps::Bounded, ' ' | '\t', 1..) if blanks < column.unwrap_or(MOST_BLANKS) => (line_feeds, blanks + 1),
                _ => return None,
            };
            let spaces = match character {
                '\n' => Some(0),
                ' ' => spaces.map(|spaces| spaces + 1),
                _ => None,
            };
            Some((trivia.graph.step(state, cell)?, spaces.filter(|&spaces| Some(spaces) <= column), counts))
        };
        let accepts = |&(state, spaces, _): &(u32, Option<u8>, (u8, u8))| {
            let exit = trivia.exit_of[state as usize].filter(|exit| key.1.contains(exit));
            exit.is_some_and(|exit| spaces == column || !is_first && trivia.exits[exit as usize].0 != Gap::Break)
        };
        let number =
            self.languages.intern(&Dfa::build(cells.count(), (0, column.and(Some(0)), (0, 0)), step, accepts)?);
        self.gaps.insert(key, number);
        Ok(number)
    }
}
