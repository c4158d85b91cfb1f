//! The product of the rules and the lexer's states: a copy of a nonterminal for each state before it and after it.

use std::collections::BTreeSet;
use std::rc::Rc;

use fixedbitset::FixedBitSet;
use hashbrown::HashMap;

use super::ahead::{Ahead, token};
use super::cursor::{Block, Cursor};
use super::draft::{Draft, Role};
use super::{Compaction, GAP, Omission, Style};
use crate::grammar::flat::{Atom, Flat};
use crate::lexer::regular::{Gaps, Site, Stepper, TooLarge, Trace};
use crate::lexer::{Lexer, Stack, Token};
use crate::symbol::Interner;

/// What a pass learns about the nonterminals. The last pass is one that learns nothing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Needs {
    /// How many of the nests around it each must see.
    nests: Vec<usize>,
    /// The cells that some phrase of it forbids after itself.
    forbidden: Vec<FixedBitSet>,
}

impl Needs {
    pub(super) fn new(flat: &Flat, stepper: &Stepper) -> Self {
        let count = flat.shortest.len();
        Self { nests: vec![1; count], forbidden: vec![stepper.regular.cells.set([]); count] }
    }
}

/// What stays the same through the passes.
pub(super) struct Source<'s> {
    pub(super) flat: &'s Flat,
    pub(super) lexer: &'s Lexer,
    pub(super) ahead: Ahead,
    /// For each nonterminal, the name of the rule that it is or is a helper of.
    pub(super) names: Vec<(Role, &'s str)>,
}

/// A nonterminal with the cursor before it.
#[derive(Debug)]
struct Call {
    /// How many nests it sees.
    nests: usize,
    /// The cursors after it, each with the nonterminal of the draft.
    outcomes: Vec<(Cursor, u32)>,
    callers: Vec<Node>,
}

/// A place in a rule of a call, with the nonterminal of the draft for all that comes before it.
#[derive(Clone, Copy, Debug)]
struct Node {
    call: usize,
    rule: u32,
    place: usize,
    cursor: Cursor,
    prefix: u32,
}

/// A way to write a token: its atoms, the cursor after it, and the cells that it may forbid without need.
type Way = (Vec<Atom>, Cursor, FixedBitSet);

pub(super) struct Product<'p> {
    source: &'p Source<'p>,
    stepper: &'p mut Stepper,
    needs: &'p mut Needs,
    style: Style,
    pub(super) draft: Draft,
    pub(super) omissions: BTreeSet<Omission>,
    traces: Interner<Trace>,
    stacks: Interner<Stack>,
    calls: Vec<Call>,
    call_ids: HashMap<(u32, Cursor), usize>,
    prefixes: HashMap<(usize, u32, usize, Cursor), u32>,
    open: Vec<Node>,
    ways: HashMap<(Cursor, Token), Rc<[Way]>>,
    languages: HashMap<(u32, bool), Vec<Atom>>,
    ahead: HashMap<u32, Rc<[FixedBitSet]>>,
    /// For a prefix that is a whole body, the index of that body.
    ranks: HashMap<u32, u32>,
    steps: usize,
}

impl<'p> Product<'p> {
    pub(super) fn new(source: &'p Source<'p>, stepper: &'p mut Stepper, needs: &'p mut Needs, style: Style) -> Self {
        let (draft, omissions, traces, stacks, calls, call_ids) = Default::default();
        let (prefixes, open, ways, languages, ahead, ranks) = Default::default();
        Self {
            source,
            stepper,
            needs,
            style,
            draft,
            omissions,
            traces,
            stacks,
            calls,
            call_ids,
            prefixes,
            open,
            ways,
            languages,
            ahead,
            ranks,
            steps: 0,
        }
    }

    /// Fills in the draft, in at most about so many steps.
    pub(super) fn run(&mut self, most: usize) -> Result<(), TooLarge> {
        let Source { lexer, names, .. } = self.source;
        let name = self.draft.name(names[0].1);
        self.draft.add(Role::Named, name, Vec::new());
        let (trace, stack) = (self.traces.intern(&self.stepper.first_trace()), self.stacks.intern(&Stack::default()));
        let first = Cursor { trace, stack, is_inside: false, marker: None, shift: None, block: None };
        let widths: &[u8] = if self.style.is_full() { &[4, 2] } else { &[4] };
        let blocks =
            widths.iter().map(|&width| (!lexer.indentation.modes.is_empty()).then_some(Block { depth: 0, width }));
        let calls = BTreeSet::from_iter(blocks.map(|block| self.call(0, Cursor { block, ..first })));
        while let Some(node) = self.open.pop() {
            self.go_on(node)?;
            if self.steps > most {
                return Err(TooLarge);
            }
        }
        let mut bodies = Vec::new();
        for (cursor, whole) in Vec::from_iter(calls.into_iter().flat_map(|call| self.calls[call].outcomes.clone())) {
            if cursor.block.is_none_or(|block| block.depth == 0) {
                let ways = self.ways(cursor, Token::EDGE)?;
                bodies.extend(ways.iter().map(|(gap, ..)| [&[Atom::Nonterminal(whole)], &gap[..]].concat()));
            }
        }
        if lexer.skips_byte_order_mark && self.style.is_full() {
            let (mark, name) = (self.draft.text("\u{feff}"), self.draft.name("byte_order_mark"));
            let mark = Atom::Nonterminal(self.draft.add(Role::Named, name, vec![Vec::new(), mark]));
            bodies.iter_mut().for_each(|body| body.insert(0, mark));
        }
        self.draft.bodies[0] = bodies;
        for &(_, id) in self.calls.iter().flat_map(|call| &call.outcomes) {
            self.draft.bodies[id as usize].sort_by_key(|body| body[0].nonterminal().map(|prefix| self.ranks[&prefix]));
        }
        Ok(())
    }

    fn call(&mut self, id: u32, cursor: Cursor) -> usize {
        let Source { flat, ahead, .. } = self.source;
        let cursor = self.narrowed(cursor, id, &ahead.at(flat, id));
        let call = *self.call_ids.entry((id, cursor)).or_insert(self.calls.len());
        if call == self.calls.len() {
            let nests = self.stacks.values()[cursor.stack as usize].depth();
            self.calls.push(Call { nests, outcomes: Vec::new(), callers: Vec::new() });
            flat.productive[id].iter().for_each(|&rule| self.reach(call, rule, 0, cursor, Vec::new()));
        }
        call
    }

    fn ahead(&mut self, rule: u32) -> Rc<[FixedBitSet]> {
        Rc::clone(self.ahead.entry(rule).or_insert_with(|| self.source.ahead.in_rule(self.source.flat, rule).into()))
    }

    /// The cursor without what can make no difference within a nonterminal, given what comes next.
    fn narrowed(&mut self, mut cursor: Cursor, head: u32, next: &FixedBitSet) -> Cursor {
        let mut trace = self.traces.values()[cursor.trace as usize].clone();
        let breaks = cursor.marker == Some(Token::NEWLINE);
        let matters = |&cell: &usize| self.stepper.trivia_cells[cell] || !breaks && next[cell];
        trace.forbidden = self.stepper.regular.cells.set(trace.forbidden.ones().filter(matters));
        if breaks
            && cursor.shift == Some(Token::DEDENT)
            && !self.source.ahead.has_marker(next)
            && self.is_indented(cursor)
        {
            cursor.shift = None;
        }
        if !self.source.ahead.has_lines[head as usize] && !cursor.is_waiting() && !trace.is_first() {
            cursor.block = None;
        }
        Cursor { trace: self.traces.intern(&trace), ..cursor }
    }

    fn is_indented(&self, cursor: Cursor) -> bool {
        let lexer = self.source.lexer;
        lexer.indentation.modes.contains(&self.stacks.values()[cursor.stack as usize].mode(lexer))
    }

    /// Notes that a body leads to a place in a rule.
    fn reach(&mut self, call: usize, rule: u32, place: usize, cursor: Cursor, body: Vec<Atom>) {
        self.steps += 1;
        let head = self.source.flat.head(rule);
        let ahead = self.ahead(rule);
        let cursor = self.narrowed(cursor, head, &ahead[place]);
        if self.stacks.values()[cursor.stack as usize].depth() > self.calls[call].nests + self.style.nests {
            self.omissions.insert(Omission::Nesting);
            return;
        }
        let prefix = *self.prefixes.entry((call, rule, place, cursor)).or_insert_with(|| {
            let name = self.draft.name(self.source.names[head as usize].1);
            let prefix = self.draft.add(Role::Part, name, Vec::new());
            self.open.push(Node { call, rule, place, cursor, prefix });
            prefix
        });
        self.draft.bodies[prefix as usize].push(body);
    }

    fn pass(&mut self, node: Node, cursor: Cursor, atoms: &[Atom]) {
        self.reach(node.call, node.rule, node.place + 1, cursor, [&[Atom::Nonterminal(node.prefix)], atoms].concat());
    }

    fn go_on(&mut self, node: Node) -> Result<(), TooLarge> {
        let (flat, cursor) = (self.source.flat, node.cursor);
        let head = flat.head(node.rule) as usize;
        match flat.body(node.rule).get(node.place) {
            None => self.complete(node),
            Some(&Atom::Nonterminal(id)) => {
                let (stack, wanted) = (&self.stacks.values()[cursor.stack as usize], self.needs.nests[id as usize]);
                let (depth, top) = (stack.depth(), stack.top(wanted));
                if cursor.is_inside && depth < wanted {
                    self.need_nests(head, self.calls[node.call].nests + wanted - depth);
                }
                let is_inside = cursor.is_inside || depth >= wanted;
                let stack = self.stacks.intern(&top);
                let call = self.call(id, Cursor { stack, is_inside, ..cursor });
                self.calls[call].callers.push(node);
                self.calls[call].outcomes.clone().into_iter().for_each(|outcome| self.resume(node, id, call, outcome));
            }
            Some(&Atom::Terminal(terminal)) if token(flat, terminal).is_marker() => {
                cursor.marked(token(flat, terminal)).into_iter().for_each(|after| self.pass(node, after, &[]));
            }
            Some(&Atom::Terminal(terminal)) => {
                let ahead = self.ahead(node.rule);
                for (atoms, after, doubtful) in &*self.ways(cursor, token(flat, terminal))? {
                    if doubtful.ones().any(|cell| ahead[node.place + 1][cell] || self.stepper.trivia_cells[cell]) {
                        self.omissions.insert(Omission::Touching);
                    }
                    if after.is_inside && self.stacks.values()[after.stack as usize].depth() == 0 {
                        self.need_nests(head, self.calls[node.call].nests + 1);
                        self.omissions.insert(Omission::Nesting);
                    } else {
                        self.pass(node, *after, atoms);
                    }
                }
            }
        }
        Ok(())
    }

    fn need_nests(&mut self, id: usize, count: usize) {
        self.needs.nests[id] = self.needs.nests[id].max(count.min(self.style.nests));
    }

    fn complete(&mut self, Node { call, rule, mut cursor, prefix, .. }: Node) {
        let head = self.source.flat.head(rule);
        // With one outcome, a parser that works from the top down need not guess how a long phrase will end.
        if self.style.compaction != Compaction::None
            && self.source.ahead.is_unbounded[head as usize]
            && !self.traces.values()[cursor.trace as usize].is_first()
            && self.stepper.skips_spaces()
            && !cursor.is_waiting()
        {
            let mut trace = self.traces.values()[cursor.trace as usize].clone();
            let (cells, shared) = (&self.stepper.regular.cells, &mut self.needs.forbidden[head as usize]);
            shared.extend(trace.forbidden.ones().filter(|&cell| self.style.compaction.covers(cells.character(cell))));
            if !trace.forbidden.is_superset(shared) {
                trace.forbidden.union_with(shared);
                self.omissions.insert(Omission::Touching);
            }
            let ahead = self.ahead(rule);
            self.stepper.generalize(&mut trace, &self.stacks.values()[cursor.stack as usize], &ahead[ahead.len() - 1]);
            cursor.trace = self.traces.intern(&trace);
        }
        self.ranks.insert(prefix, rule);
        let body = vec![Atom::Nonterminal(prefix)];
        if let Some(&(_, known)) = self.calls[call].outcomes.iter().find(|(own, _)| *own == cursor) {
            return self.draft.bodies[known as usize].push(body);
        }
        let (role, name) = self.source.names[head as usize];
        let name = self.draft.name(name);
        let outcome = (cursor, self.draft.add(role, name, vec![body]));
        self.calls[call].outcomes.push(outcome);
        self.calls[call].callers.clone().into_iter().for_each(|caller| self.resume(caller, head, call, outcome));
    }

    fn resume(&mut self, caller: Node, id: u32, call: usize, (inner, phrase): (Cursor, u32)) {
        let [outer_stack, inner_stack] =
            [caller.cursor, inner].map(|cursor| &self.stacks.values()[cursor.stack as usize]);
        let stack = outer_stack.with_top(self.calls[call].nests, inner_stack);
        let block = if self.source.ahead.has_lines[id as usize] { inner.block } else { caller.cursor.block };
        let cursor = Cursor { stack: self.stacks.intern(&stack), is_inside: caller.cursor.is_inside, block, ..inner };
        self.pass(caller, cursor, &[Atom::Nonterminal(phrase)]);
    }

    fn ways(&mut self, cursor: Cursor, token: Token) -> Result<Rc<[Way]>, TooLarge> {
        if let Some(known) = self.ways.get(&(cursor, token)) {
            return Ok(Rc::clone(known));
        }
        let (trace, stack) =
            (&self.traces.values()[cursor.trace as usize], &self.stacks.values()[cursor.stack as usize]);
        let site = Site { trace: trace.clone(), stack: stack.clone(), marker: cursor.marker, margin: cursor.margin() };
        let ways = self.stepper.steps(&site, token)?.into_iter().map(|step| {
            let mut atoms = self.language(step.gap, None);
            atoms.extend(match &step.member {
                Ok(members) => self.language(*members, Some(token)),
                Err(text) => self.draft.text(text),
            });
            let (trace, stack) = (self.traces.intern(&step.trace), self.stacks.intern(&step.stack));
            (atoms, Cursor { trace, stack, marker: None, shift: None, ..cursor }, step.doubtful)
        });
        let ways: Rc<[Way]> = ways.collect();
        self.ways.insert((cursor, token), Rc::clone(&ways));
        Ok(ways)
    }

    /// The members of a token, or without one a gap.
    fn language(&mut self, number: u32, token: Option<Token>) -> Vec<Atom> {
        let atoms = self.languages.entry((number, token.is_some())).or_insert_with(|| {
            let (language, cells) = (self.stepper.language(number), &self.stepper.regular.cells);
            let (role, name) = token.map_or((Role::Gap, GAP), |token| (Role::Named, self.source.lexer.name(token)));
            // llama.cpp tries the last alternative first. A word of its vocabulary can always begin a long name, so
            // it need not follow each of them past the keywords.
            let again = (token.is_some() && self.style.gaps == Gaps::Bounded).then(|| language.long_words(cells));
            self.draft.language(language, again.flatten(), cells, role, name)
        });
        atoms.clone()
    }
}
