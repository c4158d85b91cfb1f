//! Rules with the indexes that parsing and generating need.

use std::sync::OnceLock;

use super::{Nt, Rule, Rules, Sym};
use crate::learner::lazy::Token;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RuleId(pub u32);

impl RuleId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A position in the body of a rule.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Slot {
    pub rule: RuleId,
    pub position: u32,
}

impl Slot {
    pub fn span(self) -> std::ops::Range<usize> {
        self.position as usize..self.position as usize + 1
    }
}

/// The length of what cannot be derived.
const NEVER: u32 = u32::MAX;

/// Lists of values by a small key, in one allocation.
#[derive(Debug)]
struct Groups<V> {
    starts: Vec<u32>,
    values: Vec<V>,
}

impl<V: Copy + Default> Groups<V> {
    fn new(pairs: &[(usize, V)]) -> Self {
        let mut starts = vec![0; pairs.iter().map(|(key, _)| key + 2).max().unwrap_or(0)];
        pairs.iter().for_each(|&(key, _)| starts[key] += 1);
        (1..starts.len()).for_each(|key| starts[key] += starts[key - 1]);
        let mut values = vec![V::default(); pairs.len()];
        for &(key, value) in pairs.iter().rev() {
            starts[key] -= 1;
            values[starts[key] as usize] = value;
        }
        Self { starts, values }
    }

    fn get(&self, key: usize) -> &[V] {
        match self.starts.get(key..key + 2) {
            Some(&[start, end]) => &self.values[start as usize..end as usize],
            _ => &[],
        }
    }
}

/// A place in a rule: before one of its symbols, or at its end.
#[derive(Clone, Copy, Debug)]
pub(super) struct Dot {
    pub head: Nt,
    pub next: Option<Sym>,
    /// Whether the next symbol can derive nothing.
    pub skippable: bool,
}

/// A slot whose symbol can be the first thing that its rule derives.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Corner {
    pub slot: Slot,
    pub head: Nt,
    /// The dot after the slot.
    pub dot: u32,
}

/// A rule, and the position of the child that must not be empty if all else in the rule can be.
type SolidStep = (RuleId, Option<u32>);

/// The shortest way to something.
#[derive(Clone, Copy, Debug)]
struct Best<V> {
    length: u32,
    via: V,
}

#[derive(Debug)]
pub struct Model {
    pub rules: Rules,
    by_head: Groups<RuleId>,
    pub(super) dots: Vec<Dot>,
    /// By symbol.
    corners: Groups<Corner>,
    /// For each nonterminal, those in its rules' corners.
    predictions: Groups<u32>,
    least: Vec<Best<RuleId>>,
    // Most grammars are only tried on a few words, and never need these.
    uses: OnceLock<Groups<Slot>>,
    solid: OnceLock<Vec<Best<SolidStep>>>,
    parents: OnceLock<Vec<Best<Option<Slot>>>>,
    pub(super) specimens: OnceLock<Vec<OnceLock<Vec<Vec<Token>>>>>,
}

impl Model {
    pub fn new(rules: Rules) -> Self {
        let mut least = vec![Best { length: NEVER, via: RuleId(0) }; rules.labels.len()];
        relax(&rules, |id, rule| {
            let length = total(&least, &rule.body);
            improve(&mut least[rule.head.index()], length, id)
        });
        let count = rules.list.len();
        let (mut heads, mut corners) = (Vec::with_capacity(count), Vec::with_capacity(2 * count));
        let (mut predictions, mut dots) = (Vec::with_capacity(2 * count), Vec::with_capacity(4 * count));
        for (id, &Rule { head, ref body }) in numbered(&rules) {
            heads.push((head.index(), id));
            let mut in_corner = true;
            for (position, &sym) in body.iter().enumerate() {
                let skippable = total(&least, &[sym]) == 0;
                dots.push(Dot { head, next: Some(sym), skippable });
                if in_corner {
                    let slot = Slot { rule: id, position: position as u32 };
                    corners.push((corner_key(sym), Corner { slot, head, dot: dots.len() as u32 }));
                    predictions.extend(sym.nt().filter(|&nt| nt != head).map(|nt| (head.index(), nt.0)));
                }
                in_corner &= skippable;
            }
            dots.push(Dot { head, next: None, skippable: false });
        }
        Self {
            by_head: Groups::new(&heads),
            corners: Groups::new(&corners),
            predictions: Groups::new(&predictions),
            least,
            dots,
            rules,
            uses: OnceLock::new(),
            solid: OnceLock::new(),
            parents: OnceLock::new(),
            specimens: OnceLock::new(),
        }
    }

    pub fn start(&self) -> Nt {
        self.rules.start
    }

    pub fn nonterminal_count(&self) -> usize {
        self.least.len()
    }

    pub fn rule(&self, id: RuleId) -> &Rule {
        &self.rules.list[id.index()]
    }

    pub fn key(&self, id: RuleId) -> u64 {
        self.rules.key(self.rule(id))
    }

    pub fn all(&self) -> impl DoubleEndedIterator<Item = (RuleId, &Rule)> {
        numbered(&self.rules)
    }

    pub fn rules_of(&self, head: Nt) -> &[RuleId] {
        self.by_head.get(head.index())
    }

    pub fn find(&self, rule: &Rule) -> Option<RuleId> {
        self.rules_of(rule.head).iter().copied().find(|&id| self.rule(id) == rule)
    }

    pub(super) fn corners(&self, sym: Sym) -> &[Corner] {
        self.corners.get(corner_key(sym))
    }

    pub(super) fn predictions(&self, nt: Nt) -> impl Iterator<Item = Nt> {
        self.predictions.get(nt.index()).iter().copied().map(Nt)
    }

    /// The slots where the nonterminal stands.
    pub fn uses(&self, nt: Nt) -> &[Slot] {
        let index = || {
            let slots = self.all().flat_map(|(id, rule)| {
                rule.children().map(move |(at, nt)| (nt.index(), Slot { rule: id, position: at as u32 }))
            });
            Groups::new(&slots.collect::<Vec<_>>())
        };
        self.uses.get_or_init(index).get(nt.index())
    }

    /// The length of the shortest word that the symbols derive.
    pub fn least_length(&self, form: &[Sym]) -> u32 {
        total(&self.least, form)
    }

    pub fn is_nullable(&self, sym: Sym) -> bool {
        sym.nt().is_some_and(|nt| self.least[nt.index()].length == 0)
    }

    pub fn is_productive(&self, form: &[Sym]) -> bool {
        self.least_length(form) != NEVER
    }

    /// Whether some sentence uses the nonterminal.
    pub fn is_useful(&self, nt: Nt) -> bool {
        self.is_productive(&[Sym::Nt(nt)]) && self.context_length(nt) != NEVER
    }

    /// The [size](Rules::size) of the rules that some sentence uses.
    pub fn useful_size(&self) -> usize {
        let useful = self.rules.list.iter().filter(|rule| self.is_useful(rule.head) && self.is_productive(&rule.body));
        useful.map(|rule| rule.body.len() + 1).sum()
    }

    /// The first rule on the way to the nonterminal's shortest word.
    pub(super) fn least_rule(&self, nt: Nt) -> RuleId {
        self.least[nt.index()].via
    }

    /// The first rule on the way to the shortest word that is not empty.
    pub(super) fn solid_rule(&self, nt: Nt) -> Option<SolidStep> {
        let best = self.solid.get_or_init(|| {
            let mut solid = vec![Best { length: NEVER, via: (RuleId(0), None) }; self.nonterminal_count()];
            relax(&self.rules, |id, rule| {
                let options = rule.children().map(|(at, child)| (solid[child.index()].length, Some(at as u32)));
                let (length, child) = match self.least_length(&rule.body) {
                    0 => options.min().unwrap_or((NEVER, None)),
                    length => (length, None),
                };
                improve(&mut solid[rule.head.index()], length, (id, child))
            });
            solid
        })[nt.index()];
        (best.length != NEVER).then_some(best.via)
    }

    /// The slot that holds the nonterminal in its shortest context. The start symbol has none.
    pub fn parent(&self, nt: Nt) -> Option<Slot> {
        self.parents()[nt.index()].via
    }

    pub fn context_length(&self, nt: Nt) -> u32 {
        self.parents()[nt.index()].length
    }

    fn parents(&self) -> &[Best<Option<Slot>>] {
        self.parents.get_or_init(|| {
            let mut parents = vec![Best { length: NEVER, via: None }; self.nonterminal_count()];
            parents[self.start().index()].length = 0;
            relax(&self.rules, |id, rule| {
                let whole = parents[rule.head.index()].length.saturating_add(self.least_length(&rule.body));
                rule.children().filter(|_| whole != NEVER).fold(false, |changed, (at, child)| {
                    let slot = Some(Slot { rule: id, position: at as u32 });
                    improve(&mut parents[child.index()], whole - self.least[child.index()].length, slot) | changed
                })
            });
            parents
        })
    }

    /// Each way down from `top` through unit rules to another kind of rule.
    pub fn alternatives(&self, top: Nt) -> Vec<Vec<RuleId>> {
        let mut found = Vec::new();
        let mut reached = vec![(top, Vec::new())];
        let mut next = 0;
        while let Some((nt, units)) = reached.get(next).cloned() {
            next += 1;
            for &id in self.rules_of(nt) {
                let path = [&units[..], &[id]].concat();
                match self.rule(id).unit() {
                    Some(child) if reached.iter().any(|(nt, _)| *nt == child) => {}
                    Some(child) => reached.push((child, path)),
                    None => found.push(path),
                }
            }
        }
        found
    }

    /// Each way up from `bottom` through unit rules to a slot in another kind of rule, or to the start symbol.
    pub fn sites(&self, bottom: Nt) -> Vec<Vec<Slot>> {
        let mut found = Vec::new();
        let mut reached = vec![(bottom, Vec::new())];
        let mut next = 0;
        while let Some((nt, units)) = reached.get(next).cloned() {
            next += 1;
            for &slot in self.uses(nt) {
                let (path, rule) = ([&units[..], &[slot]].concat(), self.rule(slot.rule));
                match rule.unit() {
                    _ if !self.is_useful(rule.head) => {}
                    Some(_) if reached.iter().any(|(nt, _)| *nt == rule.head) => {}
                    Some(_) => reached.push((rule.head, path)),
                    None => found.push(path),
                }
            }
            if nt == self.start() {
                found.push(units);
            }
        }
        found
    }
}

fn numbered(rules: &Rules) -> impl DoubleEndedIterator<Item = (RuleId, &Rule)> {
    rules.list.iter().enumerate().map(|(id, rule)| (RuleId(id as u32), rule))
}

fn corner_key(sym: Sym) -> usize {
    match sym {
        Sym::Token(token) => 2 * token.0 as usize,
        Sym::Nt(nt) => 2 * nt.index() + 1,
    }
}

fn total(least: &[Best<RuleId>], form: &[Sym]) -> u32 {
    let length = |sym: &Sym| match sym {
        Sym::Token(_) => 1,
        Sym::Nt(nt) => least[nt.index()].length,
    };
    form.iter().map(length).fold(0, u32::saturating_add)
}

fn improve<V>(best: &mut Best<V>, length: u32, via: V) -> bool {
    let better = length < best.length;
    if better {
        *best = Best { length, via };
    }
    better
}

/// Visits the rules until a whole pass changes nothing.
fn relax(rules: &Rules, mut visit: impl FnMut(RuleId, &Rule) -> bool) {
    while numbered(rules).fold(false, |changed, (id, rule)| visit(id, rule) | changed) {}
}
