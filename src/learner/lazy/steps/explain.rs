//! Explain: read a short word as a sentence of the grammar with something new in one place.
//!
//! An explanation costs what it adds to the grammar, counted in tokens.

use std::ops::Range;

use hashbrown::{HashMap, HashSet};

use crate::learner::lazy::working::{Body, Chart, Ends, Fill, Model, Nt, Rule, RuleId, Sym, literal, positions};
use crate::learner::lazy::{Engine, Token};

// What a nonterminal costs in a body. Recursion is cheapest, which favours general rules.
const REFERENCE: f32 = 0.4;
const RECURSION: f32 = 0.15;
// What a new nonterminal costs: for a class of tokens, an optional part, any other piece, and a new start symbol.
const CLASS: f32 = 0.15;
const OPTION: f32 = 0.4;
const PIECE: f32 = 0.7;
const ABOVE: f32 = 0.6;
// What it costs if the filler is no phrase: it changes how a rule opens, has an operand but ends on an operator or
// the other way round than before, or cuts through brackets.
const NEW_OPENING: f32 = 1.2;
const ODD_ENDING: f32 = 1.5;
const UNBALANCED: f32 = 2.0;
/// What it costs to have an optional part twice, where it more likely repeats.
const DOUBLING: f32 = 0.8;
/// What is taken off for a place that many others use, times the logarithm of their number.
const WIDELY_USED: f32 = 0.6;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Place {
    /// The new filler becomes a further rule of the nonterminal.
    Whole(Nt),
    /// A piece of a rule's body, perhaps empty, becomes a nonterminal with the filler as its second rule.
    Piece(RuleId, Range<usize>),
    /// The filler is a sentence, and goes under a new start symbol. This is always sound.
    Above,
}

impl Place {
    /// What stands in the place so far.
    fn occupant(&self, model: &Model) -> Body {
        match self {
            Self::Whole(nt) => [Sym::Nt(*nt)][..].into(),
            Self::Piece(id, piece) => model.rule(*id).body[piece.clone()].into(),
            Self::Above => [Sym::Nt(model.start())][..].into(),
        }
    }

    fn host(&self, model: &Model) -> Nt {
        match self {
            Self::Whole(nt) => *nt,
            Self::Piece(id, _) => model.rule(*id).head,
            Self::Above => model.start(),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Explanation {
    pub place: Place,
    filler: Body,
    occupant: Body,
    /// The cost apart from the new rule's body.
    overhead: f32,
    /// The cost if every fold of the new rule should hold.
    pub hope: f32,
}

impl Explanation {
    /// The cost with the new rule as it was folded.
    pub fn cost(&self, model: &Model, rule: &Rule) -> f32 {
        let symbol = |&sym: &Sym| match sym {
            Sym::Token(_) => 1.0,
            Sym::Nt(nt) if nt == rule.head || self.occupant[..] == [sym] => RECURSION,
            Sym::Nt(_) => REFERENCE,
        };
        let doubles = match (&self.place, &rule.body[..]) {
            (Place::Piece(id, gap), [sym]) if gap.is_empty() => {
                let body = &model.rule(*id).body;
                body[gap.start.saturating_sub(2)..body.len().min(gap.end + 2)].contains(sym) && model.is_nullable(*sym)
            }
            _ => false,
        };
        self.overhead + if doubles { DOUBLING } else { 0.0 } + rule.body.iter().map(symbol).sum::<f32>()
    }

    /// If the filler is one token and so is the shortest word in its place, those two.
    pub fn peers(&self, model: &Model) -> Option<[Token; 2]> {
        let comparable = self.place != Place::Above && model.is_productive(&self.occupant);
        match (&comparable.then(|| model.word_of(&self.occupant, &mut Fill::Solid))?[..], &self.filler[..]) {
            (&[old], &[Sym::Token(new)]) => Some([old, new]),
            _ => None,
        }
    }

    /// The grammar with the filler in its place, and the new rule.
    pub fn apply(&self, model: &Model) -> (Model, Rule) {
        let mut rules = model.rules.clone();
        let head = match &self.place {
            Place::Whole(nt) => *nt,
            Place::Above => rules.wrap_start(&self.filler),
            Place::Piece(id, span) => {
                let new = rules.fresh((model.key(*id), span, &self.filler));
                rules.list[id.index()] = model.rule(*id).replaced(span.clone(), &[Sym::Nt(new)]);
                rules.add(new, &self.occupant);
                new
            }
        };
        rules.add(head, &self.filler);
        (Model::new(rules), Rule { head, body: self.filler.clone() })
    }
}

/// A place, and the span of the word that would fill it.
struct Reading {
    place: Place,
    span: Range<usize>,
    depth: usize,
}

impl Engine {
    /// The least that it may cost to learn a word that fits a chart.
    pub(in crate::learner::lazy) fn hope_for(&self, word: &[Token]) -> f32 {
        self.explain(word).first().map_or(0.0, |best| best.hope)
    }

    /// All explanations of a word that fits a chart, the most hopeful first.
    pub(super) fn explain(&self, word: &[Token]) -> Vec<Explanation> {
        let (model, form) = (&*self.model, literal(word));
        let chart = Chart::new(model, &form);
        let groups = self.brackets.groups(word.iter().copied().map(Some));
        let mut derived = vec![0; word.len() + 1];
        chart.spans().for_each(|(start, end, _)| derived[start] |= 1 << end);
        let (mut popularity, mut endings) = (HashMap::new(), HashMap::new());

        let explanation = |Reading { place, span, depth }| {
            let (occupant, host) = (place.occupant(model), place.host(model));
            let ending = *endings.entry(occupant.clone()).or_insert_with(|| match model.is_productive(&occupant) {
                true => model.word_of(&occupant, &mut Fill::Solid).last().copied(),
                false => word.last().copied(),
            });
            let odd_ending = place != Place::Above && self.ends_oddly(word, span.clone(), ending);
            let overhead = place_cost(model, &place, &occupant, span.len())
                + if odd_ending { ODD_ENDING } else { 0.0 }
                + if groups[span.start] == groups[span.end] { 0.0 } else { UNBALANCED }
                - WIDELY_USED * *popularity.entry(host).or_insert_with(|| (model.sites(host).len() as f32).ln_1p())
                // Ties go to what is short, then far to the right, then deep down.
                + 0.01 * span.len() as f32
                - 0.004 * span.start as f32
                - 0.001 * depth as f32;
            let hope = overhead + cheapest_cover(&chart, &derived, &occupant, span.clone());
            Explanation { place, filler: form[span].into(), occupant, overhead, hope }
        };
        let mut explanations: Vec<_> = readings(model, &chart, word.len()).into_iter().map(explanation).collect();
        explanations.sort_by(|a, b| a.hope.total_cmp(&b.hope));
        explanations
    }

    fn ends_oddly(&self, word: &[Token], span: Range<usize>, old_ending: Option<Token>) -> bool {
        let (before, filler) = (word[..span.start].last(), &word[span]);
        let closes = |token| self.habits.closes(token);
        let dangles = filler.iter().any(|token| closes(Some(token))) && !closes(filler.last());
        dangles || self.habits.closes(old_ending.as_ref().or(before)) != closes(filler.last().or(before))
    }
}

fn place_cost(model: &Model, place: &Place, occupant: &[Sym], filler_length: usize) -> f32 {
    match (place, occupant) {
        (Place::Whole(_), _) => 0.0,
        (Place::Above, _) => ABOVE,
        (_, [Sym::Token(_)]) if filler_length == 1 => CLASS,
        (Place::Piece(id, piece), _) => {
            let opens = piece.start == 0 && piece.end < model.rule(*id).body.len() && !matches!(occupant, [Sym::Nt(_)]);
            let size = 0.02 * (occupant.len() + filler_length) as f32;
            size + if occupant.is_empty() { OPTION } else { PIECE } + if opens { NEW_OPENING } else { 0.0 }
        }
    }
}

/// Every way in which the start symbol derives the word but for one place.
fn readings(model: &Model, chart: &Chart<'_>, length: usize) -> Vec<Reading> {
    let mut readings = Vec::new();
    if !model.rules.list.is_empty() {
        readings.push(Reading { place: Place::Above, span: 0..length, depth: 0 });
    }
    // The start symbol derives the word, with the nonterminal in the place of the span.
    let mut goals = vec![(model.start(), 0..length, 0)];
    let mut reached: HashSet<_> = [(model.start(), 0..length)].into();
    let mut offered = HashSet::new();
    let mut next = 0;
    while let Some((nt, span, depth)) = goals.get(next).cloned() {
        next += 1;
        readings.push(Reading { place: Place::Whole(nt), span: span.clone(), depth });
        let within: Ends = (Ends::MAX >> (Chart::LONGEST - span.end)) & (Ends::MAX << span.start);
        for &id in model.rules_of(nt) {
            let body = &model.rule(id).body;
            for (piece, filler) in holes(chart, body, &span, within) {
                if let [Sym::Nt(child)] = body[piece.clone()]
                    && reached.insert((child, filler.clone()))
                {
                    goals.push((child, filler.clone(), depth + 1));
                }
                // Replacing all that a rule derives is of use only if the filler can repeat it.
                let repeats = || !piece.is_empty() && chart.advance(within, &body[piece.clone()]) & within != 0;
                if (filler != span || filler.is_empty() || repeats())
                    && offered.insert((id, piece.clone(), filler.clone()))
                {
                    readings.push(Reading { place: Place::Piece(id, piece), span: filler, depth });
                }
            }
        }
    }
    readings
}

/// Each piece of the body, with each part of the span that is left over when the rest of the body derives the rest.
fn holes(chart: &Chart<'_>, body: &[Sym], span: &Range<usize>, within: Ends) -> Vec<(Range<usize>, Range<usize>)> {
    let mut suffix_starts = vec![1 << span.end; body.len() + 1];
    for index in (0..body.len()).rev() {
        suffix_starts[index] = chart.retreat(suffix_starts[index + 1], body[index], within);
    }
    let mut holes = Vec::new();
    let mut prefix_ends: Ends = 1 << span.start;
    for first in 0..=body.len() {
        for (last, &ends) in suffix_starts.iter().enumerate().skip(first) {
            for start in positions(prefix_ends) {
                holes.extend(positions(ends >> start << start).map(|end| (first..last, start..end)));
            }
        }
        prefix_ends = chart.advance(prefix_ends, body.get(first..=first).unwrap_or(&[])) & within;
    }
    holes
}

/// The cost of the span as a body, if any nonterminal may stand for what it derives and the head for the occupant.
fn cheapest_cover(chart: &Chart<'_>, derived: &[Ends], occupant: &[Sym], span: Range<usize>) -> f32 {
    let mut costs = vec![f32::MAX; span.len() + 1];
    costs[0] = 0.0;
    for start in span.clone() {
        let so_far = costs[start - span.start];
        let steps =
            [(1 << (start + 1), 1.0), (derived[start], REFERENCE), (chart.advance(1 << start, occupant), RECURSION)];
        for (ends, cost) in steps {
            for end in positions(ends).take_while(|&end| end <= span.end) {
                costs[end - span.start] = costs[end - span.start].min(so_far + cost);
            }
        }
    }
    costs[span.len()]
}
