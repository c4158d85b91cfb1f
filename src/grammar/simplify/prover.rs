//! Proves that a nonterminal has all the words of a sentential form. A failure proves nothing.

use hashbrown::{HashMap, HashSet};

use super::{Body, Rules, size};
use crate::grammar::alphabet::Codes;
use crate::grammar::flat::Atom;

/// A prover proves nothing more after this many steps.
const STEPS: u64 = 15_000_000;
/// One derivation may take this many steps, so that a hard one does not use up those of all the others.
const STEPS_PER_DERIVATION: u64 = 200_000;

/// A rule with a dot in it, begun at `origin`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Dotted {
    head: u32,
    body: u32,
    dot: u32,
    origin: u32,
}

/// Unlike the parser it needs no tables, since the rules change between any two questions.
pub(super) struct Prover<'a> {
    terminals: &'a [Codes],
    steps: u64,
    /// For a nonterminal and an origin: its last waiter, and the last position where it was complete.
    calls: HashMap<(u32, u32), (Option<usize>, Option<u32>)>,
    /// Each with the waiter before it.
    waiters: Vec<(Dotted, Option<usize>)>,
    seen: HashSet<(Dotted, u32)>,
}

impl<'a> Prover<'a> {
    pub(super) fn new(terminals: &'a [Codes]) -> Self {
        Self { terminals, steps: STEPS, calls: HashMap::new(), waiters: Vec::new(), seen: HashSet::new() }
    }

    /// Takes steps from the budget, and says whether any are left.
    pub(super) fn spend(&mut self, steps: u64) -> bool {
        self.steps = self.steps.saturating_sub(steps);
        self.steps > 0
    }

    /// Proves the claim by a derivation, or by induction on one of the form's nonterminals.
    pub(super) fn implies(&mut self, rules: &mut Rules, head: u32, form: &[Atom]) -> bool {
        self.derives(rules, head, form) || (0..form.len()).any(|place| self.by_induction(rules, head, form, place))
    }

    /// Tries each case of the nonterminal at this place. Where that recurs, the claim may be taken to hold already.
    pub(super) fn by_induction(&mut self, rules: &mut Rules, head: u32, form: &[Atom], place: usize) -> bool {
        let Some(id) = form[place].nonterminal().filter(|&id| self.spend((form.len() + size(rules.of(id))) as u64))
        else {
            return false;
        };
        // A nonterminal without rules stands for the words with smaller derivations.
        let smaller = Atom::Nonterminal(rules.heads().end);
        let schemes = schemes(rules.of(id), form[place], smaller);
        let with = |middle: &[Atom]| [&form[..place], middle, &form[place + 1..]].concat();
        rules.bodies.push(Vec::new());
        rules.bodies[id as usize].push(vec![smaller]);
        rules.bodies[head as usize].push(with(&[smaller]));
        let holds = schemes.iter().any(|cases| cases.iter().all(|case| self.derives(rules, head, &with(case))));
        rules.bodies[head as usize].pop();
        rules.bodies[id as usize].pop();
        rules.bodies.pop();
        holds
    }

    /// Whether `goal` derives the form, by Earley's algorithm.
    pub(super) fn derives(&mut self, rules: &Rules, goal: u32, form: &[Atom]) -> bool {
        if form == [Atom::Nonterminal(goal)] {
            return true;
        }
        let floor = self.steps.saturating_sub(STEPS_PER_DERIVATION);
        // Clearing costs the capacity, which one hard question must not make all later ones pay.
        self.calls.shrink_to(2 * self.calls.len());
        self.seen.shrink_to(2 * self.seen.len());
        self.calls.clear();
        self.waiters.clear();
        self.seen.clear();
        let predict =
            |head: u32, origin| (0..rules.of(head).len() as u32).map(move |body| Dotted { head, body, dot: 0, origin });
        self.calls.insert((goal, 0), (None, None));
        let (mut open, mut scanned) = (Vec::new(), Vec::from_iter(predict(goal, 0)));
        for position in 0..=form.len() as u32 {
            if scanned.is_empty() {
                return false;
            }
            std::mem::swap(&mut open, &mut scanned);
            let next = form.get(position as usize);
            while let Some(item) = open.pop() {
                if self.steps == floor {
                    return false;
                }
                self.steps -= 1;
                let Some(&atom) = rules.of(item.head)[item.body as usize].get(item.dot as usize) else {
                    if next.is_none() && (item.head, item.origin) == (goal, 0) {
                        return true;
                    }
                    self.complete(item, position, &mut open);
                    continue;
                };
                let advanced = Dotted { dot: item.dot + 1, ..item };
                if next.is_some_and(|&next| self.covers(atom, next)) && self.seen.insert((advanced, position + 1)) {
                    scanned.push(advanced);
                }
                let Atom::Nonterminal(id) = atom else { continue };
                let (last, complete_at) = self.calls.entry((id, position)).or_insert_with(|| {
                    open.extend(predict(id, position));
                    (None, None)
                });
                let before = last.replace(self.waiters.len());
                self.waiters.push((advanced, before));
                if complete_at.is_some() && self.seen.insert((advanced, position)) {
                    open.push(advanced);
                }
            }
        }
        false
    }

    fn complete(&mut self, item: Dotted, position: u32, open: &mut Vec<Dotted>) {
        let Some((last, complete_at)) = self.calls.get_mut(&(item.head, item.origin)) else { return };
        if complete_at.replace(position) != Some(position) {
            let waiters = std::iter::successors(*last, |&index| self.waiters[index].1);
            open.extend(
                waiters.map(|index| self.waiters[index].0).filter(|&waiter| self.seen.insert((waiter, position))),
            );
        }
    }

    fn covers(&self, wide: Atom, narrow: Atom) -> bool {
        let (Atom::Terminal(wide), Atom::Terminal(narrow)) = (wide, narrow) else { return wide == narrow };
        let is_inside = |&(first, last): &(u32, u32)| {
            self.terminals[wide as usize].iter().any(|range| range.0 <= first && last <= range.1)
        };
        wide == narrow || self.terminals[narrow as usize].iter().all(is_inside)
    }
}

/// Ways to split the words of `whole` into cases. A list, however it is written, can be taken apart from either end.
fn schemes(bodies: &[Body], whole: Atom, smaller: Atom) -> Vec<Vec<Body>> {
    let (mut bases, mut after, mut before) = (Vec::new(), Vec::new(), Vec::new());
    for body in bodies {
        match &body[..] {
            [first, rest @ ..] if *first == whole => after.push(rest),
            [rest @ .., last] if *last == whole => before.push(rest),
            base => bases.push(base),
        }
    }
    let steps = match (&after[..], &before[..]) {
        ([[only]], []) if *only == whole => Some(&bases[..]),
        (steps, []) | ([], steps) if bases == steps || matches!(bases[..], [[]]) => Some(steps),
        _ => None,
    };
    let Some(steps) = steps else {
        let case = |body: &Body| body.iter().map(|&atom| if atom == whole { smaller } else { atom }).collect();
        return vec![bodies.iter().map(case).collect()];
    };
    let cases = |longer: &dyn Fn(&[Atom]) -> Body| {
        bases.iter().map(|base| base.to_vec()).chain(steps.iter().map(|step| longer(step))).collect()
    };
    vec![cases(&|step| [step, &[smaller]].concat()), cases(&|step| [&[smaller], step].concat())]
}
