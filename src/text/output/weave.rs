//! Weaving gaps into the rules.
//!
//! What may stand at a place in a rule depends on the tokens that meet there. Where they all agree, the place gets
//! that gap. Where they do not, the gap moves into a copy of the nonterminal beside it, down to the rules in which
//! the token is known. If it depends on both sides, one side is first split into cases.

use std::collections::{BTreeMap, BTreeSet};

use hashbrown::HashMap;

use super::builder::{Body, Builder};
use super::names::names;
use super::seams::{Care, Edge, Edges, Filling, NO_GAP, Seams, Tokens};
use super::tokens::Spellings;
use crate::Grammar;
use crate::grammar::{Item, NonterminalId};
use crate::learner::lazy::Token;
use crate::text::lexicon::Lexicon;
use crate::text::pattern::End;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Symbol {
    Token(usize),
    Rule(NonterminalId),
}

struct Weaver<'l> {
    seams: Seams<'l>,
    spellings: Spellings<'l>,
    builder: Builder,
    names: Vec<String>,
    nullable: Vec<bool>,
    /// For each nonterminal, the ends of its texts that are not empty.
    ends: Vec<[Tokens; 2]>,
    /// Any token, with no gap.
    open: Edge,
    /// The nonterminals for the texts that are not empty and have certain ends.
    variants: HashMap<(NonterminalId, Edges), NonterminalId>,
    unfilled: Vec<(NonterminalId, Edges)>,
}

/// A grammar of up to this many rules is to be read at a glance, and is spared the copies that exact gaps take.
const GLANCE: usize = 60;

/// Weaves with the most care that does not multiply the rules.
pub(super) fn weave(lexicon: &Lexicon, structure: &Grammar<Token>) -> Builder {
    let exact = structure.rule_count() > GLANCE && lexicon.has_touching_keyword();
    let mut cares =
        [Care::Exact, Care::Customary, Care::WordsOnly, Care::Uniform].into_iter().skip(usize::from(!exact));
    cares.find_map(|care| weave_with(care, lexicon, structure)).unwrap_or_default()
}

fn weave_with(care: Care, lexicon: &Lexicon, structure: &Grammar<Token>) -> Option<Builder> {
    let edge = lexicon.kinds().len();
    let symbol = |item: &Item<Token>| match item {
        Item::Nonterminal(id) => Some(Symbol::Rule(*id)),
        Item::Terminal(token) => Some(Symbol::Token(token.0 as usize)),
        Item::Class(_) | Item::Token(_) => None,
    };
    let rules: Vec<Vec<Vec<Symbol>>> = structure
        .nonterminals()
        .map(|id| structure.bodies(id).iter().map(|body| body.iter().filter_map(symbol).collect()).collect())
        .collect();
    let none = Tokens::with_capacity(edge + 1);
    let mut weaver = Weaver {
        seams: Seams::new(lexicon, care),
        spellings: Spellings::new(lexicon),
        builder: Builder::default(),
        names: names(lexicon, structure),
        nullable: structure.nullable(),
        ends: vec![[none.clone(), none]; rules.len()],
        open: (0..=edge).map(|token| (token, NO_GAP)).collect(),
        variants: HashMap::new(),
        unfilled: Vec::new(),
    };
    weaver.find_ends(&rules);

    let start = structure.start();
    let root = weaver.builder.add(Some("start"), Vec::new());
    if lexicon.is_spaced() || weaver.nullable[start.index()] {
        let whole = [Symbol::Token(edge), Symbol::Rule(start), Symbol::Token(edge)];
        let bodies = weaver.bodies(&whole, &[weaver.open.clone(), weaver.open.clone()]);
        let first = weaver.spellings.heading(&mut weaver.builder);
        let last = weaver.spellings.last_comment(&mut weaver.builder);
        weaver.builder.rules[root.index()].bodies =
            bodies.into_iter().map(|body| [first.clone(), body, last.clone()].concat()).collect();
    } else {
        let key = (start, weaver.plain_edges(start));
        weaver.builder.rules[root.index()].name = Some(weaver.names[start.index()].clone());
        weaver.variants.insert(key.clone(), root);
        weaver.unfilled.push(key);
    }
    // Words that run together spoil most sentences, so keeping them apart may take more.
    let mut room = if care == Care::WordsOnly { 16 } else { 4 } * structure.rule_count() + 16;
    while let Some((id, ends)) = weaver.unfilled.pop() {
        room = room.checked_sub(rules[id.index()].len())?;
        let bodies = weaver.rules(id, &rules[id.index()], &ends);
        let whole = ends == weaver.plain_edges(id);
        let rule = &mut weaver.builder.rules[weaver.variants[&(id, ends)].index()];
        rule.bodies = bodies;
        rule.evidence =
            structure.evidence(id).filter(|_| whole).and_then(|evidence| weaver.spellings.evidence(evidence));
    }
    Some(weaver.builder)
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
        let mut found = Tokens::with_capacity(self.open.len());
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

    fn plain_edges(&self, id: NonterminalId) -> Edges {
        self.ends[id.index()].each_ref().map(|tokens| part(&self.open, tokens))
    }

    /// The bodies of a nonterminal with these edges. Single tokens that come with the same gaps share them.
    fn rules(&mut self, head: NonterminalId, bodies: &[Vec<Symbol>], edges: &Edges) -> Vec<Body> {
        let mut woven = Vec::new();
        let mut spaced = BTreeMap::<_, Vec<_>>::new();
        for body in bodies {
            match body[..] {
                [Symbol::Token(token)]
                    if edges.iter().all(|edge| edge.contains_key(&token))
                        && edges.iter().any(|edge| edge[&token] != NO_GAP) =>
                {
                    let spelled = self.spellings.token(token, &mut self.builder);
                    spaced.entry(edges.each_ref().map(|edge| edge[&token])).or_default().push(spelled);
                }
                _ => woven.extend(self.rule(head, body, edges)),
            }
        }
        for (fillings, tokens) in spaced {
            let [before, after] = fillings.map(|(gap, guarded)| self.spellings.gap(gap, guarded, &mut self.builder));
            woven.push([before, self.builder.group(tokens), after].concat());
        }
        woven
    }

    /// A list that may be empty is written as its first element, or itself and one more.
    fn rule(&mut self, head: NonterminalId, body: &[Symbol], edges: &Edges) -> Vec<Body> {
        match body {
            [Symbol::Rule(first), rest @ ..]
                if *first == head && self.nullable[head.index()] && !self.is_nullable(rest) =>
            {
                [self.bodies(rest, edges), self.both(&body[..1], rest, edges)].concat()
            }
            _ => self.bodies(body, edges),
        }
    }

    /// Bodies for the texts of the symbols that are not empty and have these edges.
    fn bodies(&mut self, symbols: &[Symbol], edges: &Edges) -> Vec<Body> {
        let mut edges =
            [part(&edges[0], &self.end(symbols, End::First)), part(&edges[1], &self.end(symbols, End::Last))];
        if edges.iter().any(Edge::is_empty) {
            return Vec::new();
        }
        let [before, after] = edges.each_mut().map(|edge| {
            let (gap, guarded) = take_common_gap(edge);
            self.spellings.gap(gap, guarded, &mut self.builder)
        });
        let bodies = match *symbols {
            [Symbol::Token(token)] => vec![self.spellings.token(token, &mut self.builder)],
            [Symbol::Rule(id)] => vec![vec![Item::Nonterminal(self.variant(id, edges))]],
            _ => {
                let (left, right) = symbols.split_at(self.best_cut(symbols));
                self.sequence(left, right, &edges)
            }
        };
        if before.is_empty() && after.is_empty() || bodies.is_empty() {
            return bodies;
        }
        vec![[before, self.builder.group(bodies), after].concat()]
    }

    /// Bodies for the two parts in a row, either of which may be empty if it can be.
    fn sequence(&mut self, left: &[Symbol], right: &[Symbol], edges: &Edges) -> Vec<Body> {
        let inner = [self.end(left, End::Last), self.end(right, End::First)];
        let plain = |edge: &Edge, tokens: &Tokens| tokens.ones().all(|token| edge.get(&token) == Some(&NO_GAP));
        let (mut left_alone, mut right_alone) = (self.is_nullable(right), self.is_nullable(left));
        let optional_right = left_alone && plain(&edges[1], &inner[0]);
        let optional_left = right_alone && plain(&edges[0], &inner[1]);
        let mut bodies = match &mut self.seams.at(inner.clone())[..] {
            [[before, after]] if optional_right && plain(before, &inner[0]) => {
                left_alone = false;
                let first = self.bodies(left, &[edges[0].clone(), before.clone()]);
                let second = self.bodies(right, &[after.clone(), edges[1].clone()]);
                vec![[self.builder.group(first), self.builder.optional(second)].concat()]
            }
            [[before, after]]
                if optional_left && after.values().all(|filling| Some(filling) == after.values().next()) =>
            {
                right_alone = false;
                let filling = take_common_gap(after);
                before.values_mut().filter(|_| filling != NO_GAP).for_each(|own| *own = filling);
                let first = self.bodies(left, &[edges[0].clone(), before.clone()]);
                let second = self.bodies(right, &[after.clone(), edges[1].clone()]);
                vec![[self.builder.optional(first), self.builder.group(second)].concat()]
            }
            _ => self.both(left, right, edges),
        };
        for (alone, symbols) in [(left_alone, left), (right_alone, right)] {
            if alone {
                bodies.extend(self.bodies(symbols, edges));
            }
        }
        bodies
    }

    /// Bodies for the texts in which neither part is empty.
    fn both(&mut self, left: &[Symbol], right: &[Symbol], edges: &Edges) -> Vec<Body> {
        let mut bodies = Vec::new();
        for [before, after] in self.seams.at([self.end(left, End::Last), self.end(right, End::First)]) {
            let first = self.bodies(left, &[edges[0].clone(), before]);
            let second = self.bodies(right, &[after, edges[1].clone()]);
            if !first.is_empty() && !second.is_empty() {
                bodies.push([self.builder.group(first), self.builder.group(second)].concat());
            }
        }
        bodies
    }

    /// Where to halve the symbols so that the least is written twice. Near the middle, the recursion stays shallow.
    fn best_cut(&mut self, symbols: &[Symbol]) -> usize {
        let middle = symbols.len() / 2;
        if symbols.iter().all(|symbol| matches!(symbol, Symbol::Token(_))) {
            return middle;
        }
        let near = middle.saturating_sub(8).max(1)..symbols.len().min(middle + 9);
        let cost = |&cut: &usize| {
            let (left, right) = symbols.split_at(cut);
            let seams = self.seams.at([self.end(left, End::Last), self.end(right, End::First)]);
            let fillings: BTreeSet<_> =
                seams.iter().flatten().flat_map(Edge::values).filter(|&&filling| filling != NO_GAP).collect();
            let empty = usize::from(self.is_nullable(left)) + usize::from(self.is_nullable(right));
            (seams.len(), fillings.len().max(1), empty, cut.abs_diff(middle))
        };
        near.min_by_key(cost).unwrap_or(middle)
    }

    fn variant(&mut self, id: NonterminalId, edges: Edges) -> NonterminalId {
        let spaced = edges.iter().flat_map(Edge::values).any(|&filling| filling != NO_GAP);
        let prefix = match edges == self.plain_edges(id) {
            true => "",
            false if spaced => "spaced_",
            false => "some_",
        };
        *self.variants.entry((id, edges)).or_insert_with_key(|key| {
            self.unfilled.push(key.clone());
            self.builder.add(Some(&[prefix, &self.names[id.index()]].concat()), Vec::new())
        })
    }
}

fn part(edge: &Edge, tokens: &Tokens) -> Edge {
    tokens.ones().filter_map(|token| Some((token, *edge.get(&token)?))).collect()
}

/// If all the tokens of the edge come with the same gap, takes it off them.
fn take_common_gap(edge: &mut Edge) -> Filling {
    let common = edge.values().next().copied().filter(|first| edge.values().all(|filling| filling == first));
    if common.is_some() {
        edge.values_mut().for_each(|filling| *filling = NO_GAP);
    }
    common.unwrap_or(NO_GAP)
}
