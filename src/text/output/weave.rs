//! Weaving gaps into the rules.
//!
//! What may stand at a place in a rule depends on the tokens that meet there. Where they all agree, the place gets
//! that gap. Where they do not, it gets one alternative for each gap, with the nonterminals on either side restricted
//! to the texts that end or begin with the tokens concerned.

use std::collections::BTreeMap;

use fixedbitset::FixedBitSet;
use hashbrown::HashMap;

use super::builder::{Body, Builder};
use super::names::names;
use super::tokens::Spellings;
use crate::Grammar;
use crate::grammar::{Item, NonterminalId};
use crate::learner::lazy::Token;
use crate::text::joints::{Gap, Joints};
use crate::text::lexicon::Lexicon;
use crate::text::pattern::End;

/// Tokens by number. The number after the last stands for an end of the text.
type Tokens = FixedBitSet;

/// The tokens that a text may begin with, and those that it may end with.
type Ends = [Tokens; 2];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Symbol {
    Token(usize),
    Rule(NonterminalId),
}

/// One way to fill a place between two parts of a rule.
#[derive(Clone, Debug)]
struct Seam {
    left: Tokens,
    gap: Gap,
    /// Whether the gap must not begin with a comment.
    guarded: bool,
    right: Tokens,
}

struct Weaver<'l> {
    lexicon: &'l Lexicon,
    joints: Joints,
    spellings: Spellings<'l>,
    builder: Builder,
    names: Vec<String>,
    nullable: Vec<bool>,
    /// For each nonterminal, the ends of its texts that are not empty.
    ends: Vec<Ends>,
    all: Tokens,
    /// The nonterminals for the texts that are not empty and have certain ends.
    variants: HashMap<(NonterminalId, Ends), NonterminalId>,
    unfilled: Vec<(NonterminalId, Ends)>,
    seams: HashMap<Ends, Vec<Seam>>,
}

pub(super) fn weave(lexicon: &Lexicon, structure: &Grammar<Token>) -> Builder {
    let edge = lexicon.kinds().len();
    let symbol = |item: &Item<Token>| match item {
        Item::Nonterminal(id) => Some(Symbol::Rule(*id)),
        Item::Terminal(token) => Some(Symbol::Token(token.0 as usize)),
        Item::Class(_) => None,
    };
    let rules: Vec<Vec<Vec<Symbol>>> = structure
        .nonterminals()
        .map(|id| structure.bodies(id).iter().map(|body| body.iter().filter_map(symbol).collect()).collect())
        .collect();
    let none = Tokens::with_capacity(edge + 1);
    let mut weaver = Weaver {
        lexicon,
        joints: Joints::of(lexicon),
        spellings: Spellings::new(lexicon),
        builder: Builder::default(),
        names: names(lexicon, structure),
        nullable: structure.nullable(),
        ends: vec![[none.clone(), none]; rules.len()],
        all: (0..=edge).collect(),
        variants: HashMap::new(),
        unfilled: Vec::new(),
        seams: HashMap::new(),
    };
    weaver.find_ends(&rules);

    let start = structure.start();
    let root = weaver.builder.add(Some("start"), Vec::new());
    if lexicon.is_spaced() || weaver.nullable[start.index()] {
        let whole = [Symbol::Token(edge), Symbol::Rule(start), Symbol::Token(edge)];
        let bodies = weaver.bodies(&whole, &[weaver.all.clone(), weaver.all.clone()]);
        let first = weaver.spellings.heading(&mut weaver.builder);
        let last = weaver.spellings.last_comment(&mut weaver.builder);
        weaver.builder.rules[root.index()].bodies =
            bodies.into_iter().map(|body| [first.clone(), body, last.clone()].concat()).collect();
    } else {
        let key = (start, weaver.ends[start.index()].clone());
        weaver.builder.rules[root.index()].name = Some(weaver.names[start.index()].clone());
        weaver.variants.insert(key.clone(), root);
        weaver.unfilled.push(key);
    }
    while let Some((id, ends)) = weaver.unfilled.pop() {
        let bodies = rules[id.index()].iter().flat_map(|body| weaver.rule(id, body, &ends)).collect();
        let whole = ends == weaver.ends[id.index()];
        let rule = &mut weaver.builder.rules[weaver.variants[&(id, ends)].index()];
        rule.bodies = bodies;
        rule.evidence =
            structure.evidence(id).filter(|_| whole).and_then(|evidence| weaver.spellings.evidence(evidence));
    }
    weaver.builder
}

impl Weaver<'_> {
    fn find_ends(&mut self, rules: &[Vec<Vec<Symbol>>]) {
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for (index, bodies) in rules.iter().enumerate().rev() {
                for body in bodies {
                    for (side, end) in [End::First, End::Last].into_iter().enumerate() {
                        let found = self.end(body, end);
                        changed |= !found.is_subset(&self.ends[index][side]);
                        self.ends[index][side].union_with(&found);
                    }
                }
            }
        }
    }

    fn is_nullable(&self, symbols: &[Symbol]) -> bool {
        symbols.iter().all(|symbol| matches!(symbol, Symbol::Rule(id) if self.nullable[id.index()]))
    }

    /// The tokens at one end of the texts of the symbols.
    fn end(&self, symbols: &[Symbol], end: End) -> Tokens {
        let mut found = Tokens::with_capacity(self.all.len());
        for step in 0..symbols.len() {
            let symbol = symbols[if end == End::First { step } else { symbols.len() - 1 - step }];
            match symbol {
                Symbol::Token(token) => found.insert(token),
                Symbol::Rule(id) => found.union_with(&self.ends[id.index()][usize::from(end == End::Last)]),
            }
            if !self.is_nullable(&[symbol]) {
                break;
            }
        }
        found
    }

    /// A list that may be empty is written as its first element, or itself and one more.
    fn rule(&mut self, head: NonterminalId, body: &[Symbol], ends: &Ends) -> Vec<Body> {
        match body {
            [Symbol::Rule(first), rest @ ..]
                if *first == head && self.nullable[head.index()] && !self.is_nullable(rest) =>
            {
                [self.bodies(rest, ends), self.both(&body[..1], rest, ends)].concat()
            }
            _ => self.bodies(body, ends),
        }
    }

    /// Bodies for the texts of the symbols that are not empty and have these ends.
    fn bodies(&mut self, symbols: &[Symbol], ends: &Ends) -> Vec<Body> {
        let own = [&self.end(symbols, End::First) & &ends[0], &self.end(symbols, End::Last) & &ends[1]];
        if own.iter().any(Tokens::is_clear) {
            return Vec::new();
        }
        let (left, right) = match *symbols {
            [Symbol::Token(token)] => return vec![self.spellings.token(token, &mut self.builder)],
            [Symbol::Rule(id)] => return vec![vec![Item::Nonterminal(self.variant(id, own))]],
            _ => symbols.split_at(self.best_cut(symbols)),
        };
        let (inner, all) = ([self.end(left, End::Last), self.end(right, End::First)], self.all.clone());
        let (left_ends, right_ends) = ([ends[0].clone(), all.clone()], [all, ends[1].clone()]);
        let left_alone = self.is_nullable(right) && inner[0].is_subset(&ends[1]);
        let right_alone = self.is_nullable(left) && inner[1].is_subset(&ends[0]) && !left_alone;
        let mut bodies = match self.seams(inner)[..] {
            [ref seam] if left_alone || right_alone => {
                let gap = self.spellings.gap(seam.gap, seam.guarded, &mut self.builder);
                let (first, second) = (self.bodies(left, &left_ends), self.bodies(right, &right_ends));
                let (first, second) = (self.builder.group(first), self.builder.group(second));
                vec![match left_alone {
                    true => [first, self.builder.optional(vec![[gap, second].concat()])].concat(),
                    false => [self.builder.optional(vec![[first, gap].concat()]), second].concat(),
                }]
            }
            _ => {
                let mut bodies = self.both(left, right, ends);
                bodies.extend(if left_alone { self.bodies(left, ends) } else { Vec::new() });
                bodies.extend(if right_alone { self.bodies(right, ends) } else { Vec::new() });
                bodies
            }
        };
        if self.is_nullable(right) && !left_alone {
            bodies.extend(self.bodies(left, ends));
        }
        if self.is_nullable(left) && !right_alone {
            bodies.extend(self.bodies(right, ends));
        }
        bodies
    }

    /// Bodies for the texts in which neither part is empty.
    fn both(&mut self, left: &[Symbol], right: &[Symbol], ends: &Ends) -> Vec<Body> {
        let mut bodies = Vec::new();
        for seam in self.seams([self.end(left, End::Last), self.end(right, End::First)]) {
            let first = self.bodies(left, &[ends[0].clone(), seam.left]);
            let second = self.bodies(right, &[seam.right, ends[1].clone()]);
            if !first.is_empty() && !second.is_empty() {
                let gap = self.spellings.gap(seam.gap, seam.guarded, &mut self.builder);
                bodies.push([self.builder.group(first), gap, self.builder.group(second)].concat());
            }
        }
        bodies
    }

    /// Where to halve the symbols so that the least is written twice. Near the middle, the recursion stays shallow.
    fn best_cut(&mut self, symbols: &[Symbol]) -> usize {
        let middle = symbols.len() / 2;
        let near = middle.saturating_sub(8).max(1)..symbols.len().min(middle + 9);
        let cost = |&cut: &usize| {
            let (left, right) = symbols.split_at(cut);
            let seams = self.seams([self.end(left, End::Last), self.end(right, End::First)]).len();
            (seams, usize::from(self.is_nullable(left)) + usize::from(self.is_nullable(right)), cut.abs_diff(middle))
        };
        near.min_by_key(cost).unwrap_or(middle)
    }

    fn variant(&mut self, id: NonterminalId, ends: Ends) -> NonterminalId {
        let whole = &self.ends[id.index()];
        let name = &self.names[id.index()];
        let name = match [ends[0] == whole[0], ends[1] == whole[1]] {
            [true, true] => name.clone(),
            [false, true] => format!("{name}_by_start"),
            [true, false] => format!("{name}_by_end"),
            [false, false] => format!("{name}_by_ends"),
        };
        *self.variants.entry((id, ends)).or_insert_with_key(|key| {
            self.unfilled.push(key.clone());
            self.builder.add(Some(&name), Vec::new())
        })
    }

    /// The ways to fill a place at which these tokens meet.
    fn seams(&mut self, meeting: Ends) -> Vec<Seam> {
        if !self.seams.contains_key(&meeting) {
            let seams = self.find_seams(&meeting);
            self.seams.insert(meeting.clone(), seams);
        }
        self.seams[&meeting].clone()
    }

    fn find_seams(&self, meeting: &Ends) -> Vec<Seam> {
        let token = |index: usize| (index < self.lexicon.kinds().len()).then_some(Token(index as u32));
        // The side with fewer tokens is that of the keywords and operators, by which a reader tells the cases apart.
        let side = usize::from(meeting[1].count_ones(..) < meeting[0].count_ones(..));
        let joint =
            |own: usize, other: usize| if side == 0 { (token(own), token(other)) } else { (token(other), token(own)) };
        let seen = |own, other| self.lexicon.seen.get(&joint(own, other)).copied().unwrap_or_default();
        let others: Vec<_> = meeting[1 - side].ones().collect();
        let mut rows = BTreeMap::<Vec<Gap>, Tokens>::new();
        for own in meeting[side].ones() {
            let mut row: Vec<_> =
                others.iter().map(|&other| self.joints.gap(self.lexicon, joint(own, other))).collect();
            // People put a space beside a keyword even before a bracket. Unless an example does not, so does the rule.
            let wordy =
                token(own).is_some_and(|own| self.joints.is_wordy(own, if side == 0 { End::Last } else { End::First }));
            if wordy && row.contains(&Gap::Required) && !others.iter().any(|&other| seen(own, other).empty) {
                row.iter_mut().filter(|gap| **gap == Gap::Optional).for_each(|gap| *gap = Gap::Required);
            }
            rows.entry(row).or_insert_with(|| Tokens::with_capacity(self.all.len())).insert(own);
        }
        let mut seams = Vec::new();
        for (row, own) in rows {
            let mut cases = BTreeMap::<Gap, Tokens>::new();
            for (&gap, &other) in row.iter().zip(&others) {
                cases.entry(gap).or_insert_with(|| Tokens::with_capacity(self.all.len())).insert(other);
            }
            // A gap does no harm where it is optional, so only its absence needs a restricted nonterminal.
            if let (Some(optional), true) = (cases.get(&Gap::Optional).cloned(), cases.contains_key(&Gap::Required)) {
                cases.remove(&Gap::Optional);
                for gap in [Gap::Required, Gap::Empty] {
                    cases.entry(gap).and_modify(|tokens| tokens.union_with(&optional)).or_insert(optional.clone());
                }
            }
            for (gap, other) in cases {
                let commented = own.ones().any(|own| other.ones().any(|other| seen(own, other).comment_first));
                let (left, right) = if side == 0 { (own.clone(), other) } else { (other, own.clone()) };
                let guarded = !commented
                    && left.ones().filter_map(token).any(|left| self.joints.absorbs_comments(self.lexicon, left));
                seams.push(Seam { left, gap, guarded, right });
            }
        }
        seams
    }
}
