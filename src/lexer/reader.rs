//! One step of the lexer: what the text at one place is, given what came before. Scanning and printing share it.

use hashbrown::HashMap;

use super::fence::{FenceReader, Source};
use super::matcher::Label;
use super::{Form, Joint, Lexer, Matcher, ModeId, Role, Token};
use crate::symbol::Interner;

/// Numbers the kinds that one lexeme is of.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct ReadingId(pub(crate) u32);

impl ReadingId {
    pub(super) const EDGE: Self = Self::of_marker(Token::EDGE);

    pub(super) const fn of_marker(marker: Token) -> Self {
        Self(marker.0)
    }
}

/// What follows from the kinds of a lexeme.
#[derive(Clone, Debug)]
pub(super) struct Reading {
    pub(super) kinds: Vec<Token>,
    pub(super) role: Role,
    /// The index of the nest that it opens.
    pub(super) opens: Option<usize>,
    pub(super) echoes: bool,
    pub(super) opens_block: bool,
    /// By mode and gap, the index of the context after it.
    contexts: Vec<Option<u32>>,
}

/// The trivia since the last token.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Gap {
    #[default]
    None,
    Blank,
    Break,
}

/// All that decides how the next piece of text is read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Place {
    pub(super) mode: ModeId,
    pub(super) before: ReadingId,
    pub(super) gap: Gap,
}

/// A lexeme that has been found.
#[derive(Clone, Copy, Debug)]
pub(super) struct Match {
    pub(super) end: usize,
    pub(super) reading: ReadingId,
    /// About how far a longer match was still possible.
    pub(super) reach: usize,
}

/// The kinds that can come at a place, with their automaton.
#[derive(Clone, Debug)]
struct Context {
    kinds: Vec<Token>,
    /// Whether keywords are reserved.
    reserves: bool,
    /// By index into `kinds`.
    is_fence: Vec<bool>,
    matcher: Matcher,
    /// By label. Openers of fences are left out, which may leave nothing.
    readings: Vec<Option<Option<ReadingId>>>,
}

#[derive(Clone, Debug)]
pub(super) struct Reader {
    pub(super) lexer: Lexer,
    readings: Vec<Reading>,
    reading_ids: Interner<Vec<Token>>,
    contexts: Vec<Context>,
    context_ids: Interner<(Vec<Token>, bool)>,
    fences: HashMap<Token, FenceReader>,
    markers: HashMap<(Place, ReadingId), Option<Token>>,
    /// The ends and labels of the matches at one place.
    ends: Vec<(usize, Label)>,
}

impl Reader {
    pub(super) fn new(lexer: Lexer) -> Self {
        let fences = lexer.tokens().filter_map(|(token, kind)| match &kind.form {
            Form::Fence(fence) => Some((token, FenceReader::new(fence))),
            _ => None,
        });
        let fences = fences.collect();
        let (readings, reading_ids, contexts, context_ids, markers, ends) = Default::default();
        let mut reader = Self { lexer, readings, reading_ids, contexts, context_ids, fences, markers, ends };
        for marker in (0..).map(Token).take_while(|token| token.is_marker()) {
            reader.intern(vec![marker]);
        }
        reader
    }

    #[inline]
    pub(super) fn reading(&self, id: ReadingId) -> &Reading {
        &self.readings[id.0 as usize]
    }

    pub(super) fn fence(&mut self, token: Token) -> Option<&mut FenceReader> {
        self.fences.get_mut(&token)
    }

    /// Must be called before another whole text is read.
    pub(super) fn begin(&mut self) {
        self.contexts.iter_mut().for_each(|context| context.matcher.forget());
        self.fences.values_mut().for_each(|fence| fence.begin(Source::Whole));
    }

    /// The first lexeme of a [fragment](Source::Fragment), which needs no call of [`begin`](Self::begin).
    pub(super) fn read_fragment(&mut self, place: Place, text: &str) -> Option<Match> {
        let index = self.context(place);
        self.contexts[index].matcher.forget();
        self.fences.values_mut().for_each(|fence| fence.begin(Source::Fragment));
        self.read(place, text, 0)
    }

    /// The lexeme at `at`.
    #[inline]
    pub(super) fn read(&mut self, place: Place, text: &str, at: usize) -> Option<Match> {
        let index = self.context(place);
        let (context, ends) = (&mut self.contexts[index], &mut self.ends);
        ends.clear();
        let reach = context.matcher.search(text.as_bytes(), at, |end, label| match ends.last_mut() {
            Some(last) if last.1 == label => last.0 = end,
            _ => ends.push((end, label)),
        });
        if !self.fences.is_empty()
            && let Some(found) = self.read_fence(index, text, at)
        {
            return Some(found);
        }
        (0..self.ends.len()).rev().find_map(|found| {
            let (end, label) = self.ends[found];
            Some(Match { end, reading: self.labelled(index, label)?, reach })
        })
    }

    fn read_fence(&mut self, index: usize, text: &str, at: usize) -> Option<Match> {
        let context = &self.contexts[index];
        let mut openers = self.ends.iter().rev().flat_map(|&(opened, label)| {
            let fences = context.matcher.patterns(label).iter().filter(|&&pattern| context.is_fence[pattern]);
            fences.map(move |&pattern| (context.kinds[pattern], opened))
        });
        let (token, end) =
            openers.find_map(|(token, opened)| Some((token, self.fences.get_mut(&token)?.end(text, at, opened)?)))?;
        Some(Match { end, reading: self.intern(vec![token]), reach: end })
    }

    /// The marker for the gap between the token before and one of this reading, apart from indentation.
    #[inline]
    pub(super) fn marker(&mut self, place: Place, next: ReadingId) -> Option<Token> {
        let (joints, marker) = match place.gap {
            Gap::None if !self.lexer.touch.is_empty() => (&self.lexer.touch, Token::TOUCH),
            Gap::Break if !self.lexer.breaks.is_empty() => (&self.lexer.breaks, Token::NEWLINE),
            _ => return None,
        };
        *self.markers.entry((place, next)).or_insert_with(|| {
            let [left, right] = [place.before, next].map(|id| &self.readings[id.0 as usize].kinds);
            let holds = |joint: &Joint| {
                self.lexer.holds_in(&joint.modes, place.mode) && joint.left.admit(left) && joint.right.admit(right)
            };
            joints.iter().any(holds).then_some(marker)
        })
    }

    #[inline]
    pub(super) fn context(&mut self, place: Place) -> usize {
        let slot = 3 * place.mode.0 + place.gap as usize;
        match self.reading(place.before).contexts[slot] {
            Some(index) => index as usize,
            None => self.find_context(place, slot),
        }
    }

    /// The kinds that can come in a context, in order.
    pub(super) fn active(&self, context: usize) -> &[Token] {
        &self.contexts[context].kinds
    }

    #[cold]
    fn find_context(&mut self, place: Place, slot: usize) -> usize {
        let mut facts = self.reading(place.before).kinds.clone();
        facts.extend((place.gap == Gap::Break || place.before == ReadingId::EDGE).then_some(Token::NEWLINE));
        facts.extend((place.gap == Gap::None && place.before != ReadingId::EDGE).then_some(Token::TOUCH));
        let active = self.lexer.tokens();
        let active =
            active.filter(|(_, kind)| self.lexer.holds_in(&kind.modes, place.mode) && kind.after.admit(&facts));
        let (kinds, definitions): (Vec<_>, Vec<_>) = active.unzip();
        let goes_on = place.gap != Gap::Break || self.lexer.breaks.is_empty();
        let reserves = !(goes_on && self.lexer.unreserving.iter().any(|token| facts.contains(token)));
        let index = self.context_ids.intern(&(kinds.clone(), reserves));
        if index as usize == self.contexts.len() {
            let matcher = Matcher::new(&Vec::from_iter(definitions.iter().map(|kind| kind.beginning())));
            let is_fence = kinds.iter().map(|token| self.fences.contains_key(token)).collect();
            self.contexts.push(Context { kinds, reserves, is_fence, matcher, readings: Vec::new() });
        }
        self.readings[place.before.0 as usize].contexts[slot] = Some(index);
        index as usize
    }

    #[inline]
    fn labelled(&mut self, index: usize, label: Label) -> Option<ReadingId> {
        match self.contexts[index].readings.get(label as usize) {
            Some(&Some(known)) => known,
            _ => self.resolve(index, label as usize),
        }
    }

    #[cold]
    fn resolve(&mut self, index: usize, label: usize) -> Option<ReadingId> {
        let context = &self.contexts[index];
        let patterns = context.matcher.patterns(label as Label).iter().filter(|&&pattern| !context.is_fence[pattern]);
        let reading = self.decide(index, patterns.map(|&pattern| context.kinds[pattern]).collect());
        let readings = &mut self.contexts[index].readings;
        readings.resize(readings.len().max(label + 1), None);
        readings[label] = Some(reading);
        reading
    }

    /// Decides between the kinds that match one text.
    pub(super) fn decide(&mut self, context: usize, tokens: Vec<Token>) -> Option<ReadingId> {
        let context = &self.contexts[context];
        let mut kinds: Vec<_> = tokens.into_iter().filter_map(|token| Some((token, self.lexer.kind(token)?))).collect();
        if let Some(&trivia) = kinds.iter().find(|(_, kind)| kind.is_trivia()) {
            kinds = vec![trivia];
        } else if context.reserves && kinds.iter().any(|(_, kind)| kind.role == Role::Token && kind.text().is_some()) {
            kinds.retain(|(_, kind)| kind.text().is_some());
        }
        let kinds: Vec<_> = kinds.into_iter().map(|(token, _)| token).collect();
        (!kinds.is_empty()).then(|| self.intern(kinds))
    }

    pub(super) fn intern(&mut self, kinds: Vec<Token>) -> ReadingId {
        let id = self.reading_ids.intern(&kinds);
        if id as usize == self.readings.len() {
            let lexer = &self.lexer;
            let mut definitions = kinds.iter().filter_map(|&token| lexer.kind(token)).peekable();
            self.readings.push(Reading {
                role: definitions.peek().map_or(Role::Token, |kind| kind.role),
                echoes: definitions.any(|kind| matches!(kind.form, Form::Echo(_))),
                opens: lexer.nests.iter().position(|nest| kinds.contains(&nest.open)),
                opens_block: lexer.indentation.openers.iter().any(|opener| kinds.contains(opener)),
                contexts: vec![None; 3 * lexer.modes.len()],
                kinds,
            });
        }
        ReadingId(id)
    }
}

/// The nests that are open, the innermost last.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Stack(Vec<Frame>);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Frame {
    nest: usize,
    opener: Box<str>,
    /// What the nests around this one forbid.
    forbidden: String,
}

impl Stack {
    pub(crate) fn depth(&self) -> usize {
        self.0.len()
    }

    #[inline]
    pub(crate) fn mode(&self, lexer: &Lexer) -> ModeId {
        self.0.last().map_or(ModeId::default(), |frame| lexer.nests[frame.nest].mode)
    }

    /// Up to so many of the innermost nests.
    pub(crate) fn top(&self, count: usize) -> Self {
        Self(self.0[self.0.len().saturating_sub(count)..].to_vec())
    }

    /// The stack with other nests in place of so many of the innermost.
    pub(crate) fn with_top(&self, count: usize, top: &Self) -> Self {
        Self([&self.0[..self.0.len() - count], &top.0].concat())
    }

    /// The characters that no lexeme may hold here.
    pub(super) fn forbidden(&self) -> &str {
        self.0.last().map_or("", |frame| &frame.forbidden)
    }

    /// The text of the token that opened the innermost nest.
    pub(super) fn opener(&self) -> Option<&str> {
        self.0.last().map(|frame| &*frame.opener)
    }

    /// Whether a lexeme may have this text here.
    #[inline]
    pub(super) fn allows(&self, reading: &Reading, text: &str) -> bool {
        let Some(frame) = self.0.last() else { return !reading.echoes };
        (!reading.echoes || *frame.opener == *text) && !frame.forbidden.chars().any(|banned| text.contains(banned))
    }

    /// The place after a lexeme.
    #[inline]
    pub(super) fn pass(&mut self, reader: &Reader, place: Place, id: ReadingId, text: &str) -> Place {
        let (reading, nests) = (reader.reading(id), &reader.lexer.nests);
        match reading.role {
            Role::Trivia if text.contains('\n') => return Place { gap: Gap::Break, ..place },
            Role::Trivia | Role::Continuation => return Place { gap: place.gap.max(Gap::Blank), ..place },
            Role::Token | Role::Soft => {}
        }
        let innermost = self.0.last();
        if innermost.is_some_and(|frame| nests[frame.nest].close.iter().any(|closer| reading.kinds.contains(closer))) {
            self.0.pop();
        } else if let Some(nest) = reading.opens {
            let mut forbidden = innermost.map(|frame| frame.forbidden.clone()).unwrap_or_default();
            let further = innermost.into_iter().flat_map(|frame| nests[frame.nest].forbids.chars());
            forbidden.extend(further.filter(|&banned| innermost.is_none_or(|frame| !frame.forbidden.contains(banned))));
            self.0.push(Frame { nest, opener: text.into(), forbidden });
        }
        Place { mode: self.mode(&reader.lexer), before: id, gap: Gap::None }
    }
}
