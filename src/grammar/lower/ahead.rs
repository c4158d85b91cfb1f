//! What can come next at each place in the rules. The rest of a lexer's state makes no difference there.

use fixedbitset::FixedBitSet;

use crate::grammar::components::components;
use crate::grammar::flat::{Atom, Flat};
use crate::grammar::groups::Groups;
use crate::lexer::Token;
use crate::lexer::regular::Regular;

/// The cells with which the next text can begin, and after those a bit for whether INDENT or NEWLINE can come first.
#[derive(Clone, Debug)]
pub(super) struct Ahead {
    width: usize,
    /// For each terminal.
    own: Vec<FixedBitSet>,
    first: Vec<FixedBitSet>,
    follow: Vec<FixedBitSet>,
    /// The nonterminals that can derive nothing but markers.
    transparent: FixedBitSet,
    /// The nonterminals that can derive a line break or indentation.
    pub(super) has_lines: FixedBitSet,
    /// The nonterminals that lead to a cycle.
    pub(super) is_unbounded: FixedBitSet,
}

pub(super) fn token(flat: &Flat, terminal: u32) -> Token {
    Token(flat.terminals[terminal as usize][0].0)
}

impl Ahead {
    pub(super) fn new(flat: &Flat, regular: &Regular) -> Self {
        let (count, width) = (flat.shortest.len(), regular.cells.count());
        let own = Vec::from_iter((0..flat.terminals.len() as u32).map(|terminal| {
            let mut set = FixedBitSet::with_capacity(width + 1);
            match token(flat, terminal) {
                Token::DEDENT => {}
                marker if marker.is_marker() => set.insert(width),
                token => set.extend(regular.first_cells(token)),
            }
            set
        }));
        let rules = Vec::from_iter(flat.nonterminals().flat_map(|head| flat.productive[head].iter().copied()));
        let users = rules.iter().flat_map(|&rule| flat.callees(rule).map(move |callee| (callee, flat.head(rule))));
        let users = Groups::new(count, users);
        let heads = |wanted: &dyn Fn(Atom, u32) -> bool| {
            let own = rules.iter().filter(|&&rule| flat.body(rule).iter().any(|&atom| wanted(atom, flat.head(rule))));
            users.reach(own.map(|&rule| flat.head(rule)))
        };
        let is_line = |token: Token| token.is_marker() && token != Token::TOUCH;
        let has_lines = heads(&|atom, _| matches!(atom, Atom::Terminal(terminal) if is_line(token(flat, terminal))));
        let component = components(count, |id| users[id as u32].iter().map(|&user| user as usize));
        let is_unbounded = heads(&|atom, head| {
            atom.nonterminal().is_some_and(|id| component[id as usize] == component[head as usize])
        });

        let empty = vec![FixedBitSet::with_capacity(width + 1); count];
        let transparent = FixedBitSet::with_capacity(count);
        let mut ahead = Self { width, own, first: empty.clone(), follow: empty, transparent, has_lines, is_unbounded };
        let size = |ahead: &Self| {
            ahead.first.iter().chain(&ahead.follow).chain([&ahead.transparent]).map(|set| set.count_ones(..)).sum()
        };
        let mut known = usize::MAX;
        while std::mem::replace(&mut known, size(&ahead)) != known {
            rules.iter().rev().chain(&rules).for_each(|&rule| ahead.spread(flat, rule));
        }
        ahead
    }

    fn spread(&mut self, flat: &Flat, rule: u32) {
        let head = flat.head(rule) as usize;
        let (mut first, mut is_transparent) = (FixedBitSet::with_capacity(self.width + 1), true);
        for &atom in flat.body(rule).iter().rev() {
            if let Atom::Nonterminal(id) = atom {
                let outer = if is_transparent { &first | &self.follow[head] } else { first.clone() };
                self.follow[id as usize].union_with(&outer);
            }
            is_transparent &= self.prepend(flat, atom, &mut first);
        }
        self.first[head].union_with(&first);
        self.transparent.extend(is_transparent.then_some(head));
    }

    /// Says whether what followed can still come next.
    fn prepend(&self, flat: &Flat, atom: Atom, set: &mut FixedBitSet) -> bool {
        let (own, is_transparent) = match atom {
            Atom::Terminal(terminal) => (&self.own[terminal as usize], token(flat, terminal).is_marker()),
            Atom::Nonterminal(id) => (&self.first[id as usize], self.transparent[id as usize]),
        };
        if !is_transparent {
            set.clear();
        }
        set.union_with(own);
        is_transparent
    }

    /// For each place in a rule, its end included.
    pub(super) fn in_rule(&self, flat: &Flat, rule: u32) -> Vec<FixedBitSet> {
        let mut set = self.follow[flat.head(rule) as usize].clone();
        let mut sets = vec![set.clone()];
        for &atom in flat.body(rule).iter().rev() {
            self.prepend(flat, atom, &mut set);
            sets.push(set.clone());
        }
        sets.reverse();
        sets
    }

    /// Where a nonterminal begins.
    pub(super) fn at(&self, flat: &Flat, id: u32) -> FixedBitSet {
        let mut set = self.follow[id as usize].clone();
        self.prepend(flat, Atom::Nonterminal(id), &mut set);
        set
    }

    /// Whether a marker other than DEDENT can come before the next token.
    pub(super) fn has_marker(&self, set: &FixedBitSet) -> bool {
        set[self.width]
    }
}
