//! Explain: read a short word as a sentence of the grammar with something new in one place.

use std::ops::Range;

use hashbrown::HashSet;

use crate::learner::lazy::working::{Body, Chart, Ends, Fill, Model, Nt, Rule, RuleId, Rules, Sym, literal, positions};
use crate::learner::lazy::{Token, knob};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Place {
    /// The new filler becomes a further rule of the nonterminal.
    Whole(Nt),
    /// A piece of a rule's body, perhaps empty, becomes a nonterminal with the filler as its second rule.
    Piece(RuleId, Range<usize>),
    /// The filler is a sentence, and goes under a new start symbol. This is always sound.
    Above,
}

#[derive(Clone, Debug)]
pub struct Explanation {
    pub place: Place,
    pub filler: Body,
    /// What the place itself adds to the grammar.
    pub overhead: f32,
    /// The nonterminal that the filler becomes an alternative to.
    extends: Option<Nt>,
    /// The overhead and the cost of the new rule, if every fold of it should hold.
    pub hope: f32,
}

fn reference_cost(recursive: bool) -> f32 {
    if recursive { knob("SELF", 0.15) } else { knob("OTHER", 0.4) }
}

impl Explanation {
    /// The cost with the new rule as it was folded. Tokens cost most and recursion least, which favours general rules.
    pub fn cost(&self, rule: &Rule) -> f32 {
        let symbol = |sym: &Sym| sym.nt().map_or(1.0, |nt| reference_cost(nt == rule.head || Some(nt) == self.extends));
        self.overhead + rule.body.iter().map(symbol).sum::<f32>()
    }

    /// The token that a filler of one token would be a peer of.
    pub fn peers(&self, model: &Model) -> Option<[Token; 2]> {
        let old = match &self.place {
            Place::Whole(nt) if !model.is_useful(*nt) => return None,
            Place::Whole(nt) => model.word_of(&[Sym::Nt(*nt)], &mut Fill::Solid),
            Place::Piece(id, piece) => model.word_of(&model.rule(*id).body[piece.clone()], &mut Fill::Solid),
            Place::Above => return None,
        };
        match (&old[..], &self.filler[..]) {
            (&[old], &[Sym::Token(new)]) => Some([old, new]),
            _ => None,
        }
    }

    /// The grammar with the filler in its place, and the new rule.
    pub fn apply(&self, model: &Model) -> (Rules, Rule) {
        let mut rules = model.rules.clone();
        let head = match &self.place {
            Place::Whole(nt) => *nt,
            Place::Above => rules.wrap_start(&self.filler),
            Place::Piece(id, span) => {
                let (host, new) = (model.rule(*id), rules.fresh((model.key(*id), span, &self.filler)));
                rules.list[id.index()] = host.replaced(span.clone(), &[Sym::Nt(new)]);
                rules.add(new, &host.body[span.clone()]);
                new
            }
        };
        rules.add(head, &self.filler);
        (rules, Rule { head, body: self.filler.clone() })
    }
}

/// All explanations of a word that fits a chart, the most hopeful first.
pub fn explain(engine: &crate::learner::lazy::Engine, word: &[Token]) -> Vec<Explanation> {
    let (model, brackets, habits) = (&*engine.model, &engine.brackets, &engine.habits);
    let form = literal(word);
    let chart = Chart::new(model, &form);
    let groups = brackets.groups(word.iter().copied().map(Some));
    let mut derived = vec![0; word.len() + 1];
    chart.spans().for_each(|(start, end, _)| derived[start] |= 1 << end);

    let mut found = Vec::new();
    let mut offered = HashSet::new();
    let mut widths = hashbrown::HashMap::new();
    let mut ends = hashbrown::HashMap::new();
    let mut offer = |place: Place, span: Range<usize>, depth: usize| {
        if !offered.insert((place.clone(), span.clone())) {
            return;
        }
        let start = [Sym::Nt(model.start())];
        let (own, overhead): (&[Sym], f32) = match &place {
            Place::Whole(nt) => (&[Sym::Nt(*nt)], 0.0),
            Place::Above => (&start, knob("ABOVE", 0.6)),
            Place::Piece(id, piece) => {
                let own = &model.rule(*id).body[piece.clone()];
                let swap = span.len() == 1 && matches!(own, [Sym::Token(_)]);
                let opens = piece.start == 0 && piece.end < model.rule(*id).body.len() && !matches!(own, [Sym::Nt(_)]);
                let size = knob("PLEN", 0.02) * own.len() as f32 + knob("FLEN", 0.02) * span.len() as f32;
                (
                    own,
                    if swap {
                        knob("SWAP", 0.15)
                    } else {
                        size + if own.is_empty() { knob("GAP", 0.4) } else { knob("PIECE", 0.7) }
                            + if opens { knob("OPENS", 1.2) } else { 0.0 }
                    },
                )
            }
        };
        // A phrase that holds an operand should not end on an operator.
        let filler = &word[span.clone()];
        let dangles = filler.iter().any(|token| habits.closes(Some(token))) && !habits.closes(filler.last());
        let overhead = overhead + if dangles && place != Place::Above { knob("DANGLE", 1.5) } else { 0.0 };
        let old = if model.is_productive(own) {
            ends.entry(own.to_vec()).or_insert_with(|| model.word_of(own, &mut Fill::Solid).last().copied()).as_ref()
        } else {
            filler.last()
        };
        let before = word[..span.start].last();
        let recasts = place != Place::Above && habits.closes(old.or(before)) != habits.closes(filler.last().or(before));
        let overhead = overhead + if recasts && !dangles { knob("RECAST", 1.5) } else { 0.0 };
        let host = match &place {
            Place::Whole(nt) => *nt,
            Place::Piece(id, _) => model.rule(*id).head,
            Place::Above => model.start(),
        };
        let reach = *widths.entry(host).or_insert_with(|| (1.0 + model.sites(host).len() as f32).ln());
        let unbalanced = if groups[span.start] == groups[span.end] { 0.0 } else { knob("UNBAL", 2.0) };
        let overhead = overhead + unbalanced + knob("SPAN", 0.01) * span.len() as f32
            - knob("DEPTH", 0.001) * depth as f32
            - knob("SITESW", 0.6) * reach
            - knob("RIGHT", 0.004) * span.start as f32;
        let extends = if let [Sym::Nt(nt)] = *own { Some(nt) } else { None };
        let hope = overhead + cheapest_cover(&chart, &derived, own, span.clone());
        found.push(Explanation { place, filler: form[span].into(), overhead, extends, hope });
    };

    if !model.rules.list.is_empty() {
        offer(Place::Above, 0..word.len(), 0);
    }
    // The start symbol derives the word, with `nt` in the place of `span`.
    let mut goals = vec![(model.start(), 0..word.len(), 0)];
    let mut reached = HashSet::new();
    let mut next = 0;
    while let Some((nt, span, depth)) = goals.get(next).cloned() {
        next += 1;
        offer(Place::Whole(nt), span.clone(), depth);
        let within: Ends = (Ends::MAX >> (Chart::LONGEST - span.end)) & (Ends::MAX << span.start);
        for &id in model.rules_of(nt) {
            let body = &model.rule(id).body;
            let mut suffix_starts = vec![1 << span.end; body.len() + 1];
            for index in (0..body.len()).rev() {
                suffix_starts[index] = chart.retreat(suffix_starts[index + 1], body[index], within);
            }
            let mut prefix_ends: Ends = 1 << span.start;
            for first in 0..=body.len() {
                for (last, &starts) in suffix_starts.iter().enumerate().skip(first) {
                    let fillers = positions(prefix_ends)
                        .flat_map(|start| positions(starts >> start << start).map(move |end| start..end));
                    for filler in fillers {
                        if let [Sym::Nt(child)] = body[first..last]
                            && reached.insert((child, filler.clone()))
                        {
                            goals.push((child, filler.clone(), depth + 1));
                        }
                        // Replacing all that a rule derives is of use only if the filler can repeat it.
                        let repeats = || positions(chart.advance(within, &body[first..last]) & within).next().is_some();
                        if filler != span || (first < last && repeats()) || filler.is_empty() {
                            offer(Place::Piece(id, first..last), filler, depth);
                        }
                    }
                }
                prefix_ends = chart.advance(prefix_ends, body.get(first..=first).unwrap_or(&[])) & within;
                if prefix_ends == 0 {
                    break;
                }
            }
        }
    }
    found.sort_by(|a, b| a.hope.total_cmp(&b.hope));
    found
}

/// The cost of the span as a rule's body, if any nonterminal may stand for what it derives and the head for `own`.
fn cheapest_cover(chart: &Chart<'_>, derived: &[Ends], own: &[Sym], span: Range<usize>) -> f32 {
    let mut costs = vec![f32::MAX; span.len() + 1];
    costs[0] = 0.0;
    for start in span.clone() {
        let so_far = costs[start - span.start];
        let steps = [
            (1 << (start + 1), 1.0),
            (derived[start], reference_cost(false)),
            (chart.advance(1 << start, own), reference_cost(true)),
        ];
        for (ends, cost) in steps {
            for end in positions(ends).take_while(|&end| end <= span.end) {
                costs[end - span.start] = costs[end - span.start].min(so_far + cost);
            }
        }
    }
    costs[span.len()]
}

impl crate::learner::lazy::Engine {
    /// The least that it may cost to learn a word that fits a chart.
    pub(in crate::learner::lazy) fn hope_for(&self, word: &[Token]) -> f32 {
        explain(self, word).first().map_or(0.0, |best| best.hope)
    }
}
