//! The rules as tries, so that alternatives with a common beginning are followed once.

use fixedbitset::FixedBitSet;

use crate::grammar::alphabet::Codes;
use crate::grammar::components::components;
use crate::grammar::flat::{Atom, Flat};
use crate::grammar::groups::Groups;

/// A place in the rules of a nonterminal, after some atoms.
#[derive(Clone, Copy, Debug)]
pub(super) struct State {
    /// The state where these rules begin, which has the number of their nonterminal.
    pub(super) root: u32,
    /// The state before, and the atom that leads from there to here.
    pub(super) from: Option<(u32, Atom)>,
    /// The index of the first body that ends here.
    pub(super) body: Option<u32>,
    /// Whether the empty word leads here from the root.
    pub(super) is_initial: bool,
    /// Whether a phrase that ends here has another derivation anyway, by a repeated body or a rule `x -> x`.
    pub(super) is_repeated: bool,
}

/// What a root stands for.
#[derive(Clone, Copy, Debug)]
pub(super) struct Root {
    /// The nonterminal of the grammar.
    pub(super) nonterminal: u32,
    /// The index of a body that derives the empty word.
    pub(super) empty_body: Option<u32>,
    pub(super) has_several_empty_trees: bool,
    /// Roots of one group can begin each other's phrases.
    pub(super) group: u32,
    /// Whether its phrases can begin with one of its own.
    pub(super) is_left_recursive: bool,
    /// Roots with the same number can derive each other.
    pub(super) cycle: u32,
}

#[derive(Debug)]
pub(super) struct Automaton {
    pub(super) states: Vec<State>,
    pub(super) roots: Vec<Root>,
    /// The roots from this one on are [operands](with_operands).
    pub(super) first_operand: u32,
    pub(super) edges: Groups<(Atom, u32)>,
    pub(super) terminals: Vec<Codes>,
    /// For each state, those that a nonterminal leads to which derives the empty word.
    pub(super) skips: Groups<u32>,
    /// For each root, the states that it leads to from an initial one.
    pub(super) after_root: Groups<u32>,
    /// The same for each terminal.
    pub(super) after_terminal: Groups<u32>,
    /// For each root, those that can begin its rules.
    pub(super) left_corners: Groups<u32>,
    /// The roots of each [group](Root::group).
    pub(super) groups: Groups<u32>,
    /// The states from which a rule can end without a further symbol.
    pub(super) may_end: FixedBitSet,
    /// For each terminal, the states with an edge for it.
    pub(super) scanners: Groups<u32>,
    /// For each state, those that can begin with whatever it can begin with.
    pub(super) same_beginning: Groups<u32>,
    /// For each root, the roots that can end its rules.
    pub(super) endings: Groups<u32>,
}

impl Automaton {
    pub(super) fn new(flat: &Flat) -> Self {
        let (nonterminals, rules) = with_operands(flat);
        let count = nonterminals.len();
        let nullable = |atom: Atom| {
            atom.nonterminal().is_some_and(|root| flat.is_nullable(Atom::Nonterminal(nonterminals[root as usize])))
        };
        let states = tries(flat, &nonterminals, rules, nullable);
        let edges = || (0..states.len() as u32).filter_map(|to| Some((states[to as usize].from?, to)));

        let mut may_end = FixedBitSet::with_capacity(states.len());
        may_end.extend((0..states.len()).filter(|&state| states[state].body.is_some()));
        let [mut scanners, mut same_beginning, mut endings, mut units, mut skips] = [const { Vec::new() }; 5];
        let [mut after_root, mut after_terminal, mut left_corners] = [const { Vec::new() }; 3];
        // Backwards, a state's own edges come before the edge that leads to it.
        for ((from, atom), to) in edges().rev() {
            let State { root: own, is_initial, .. } = states[from as usize];
            match atom {
                Atom::Terminal(terminal) => {
                    scanners.push((terminal, from));
                    after_terminal.extend(is_initial.then_some((terminal, to)));
                }
                Atom::Nonterminal(root) => {
                    same_beginning.push((root, from));
                    after_root.extend(is_initial.then_some((root, to)));
                    left_corners.extend(is_initial.then_some((own, root)));
                    endings.extend(may_end[to as usize].then_some((own, root)));
                    units.extend((is_initial && may_end[to as usize]).then_some((own, root)));
                }
            }
            if nullable(atom) {
                same_beginning.push((to, from));
                skips.push((from, to));
                may_end.set(from as usize, may_end[from as usize] || may_end[to as usize]);
            }
        }
        let units = Groups::new(count, units);
        let cycles = components(count, |root| units[root as u32].iter().map(|&callee| callee as usize));
        let several = several_empty_trees(flat);
        let left_corners = Groups::new(count, left_corners);
        let corner_cycles = components(count, |root| left_corners[root as u32].iter().map(|&callee| callee as usize));
        let root = |(root, &nonterminal): (usize, &u32)| {
            let empty = flat.shortest[nonterminal as usize].filter(|shortest| shortest.length == 0);
            let empty_body = empty.map(|empty| flat.rules[empty.rule as usize].index);
            Root {
                nonterminal,
                empty_body,
                has_several_empty_trees: several[nonterminal as usize],
                group: corner_cycles[root] as u32,
                is_left_recursive: left_corners[root as u32]
                    .iter()
                    .any(|&callee| corner_cycles[callee as usize] == corner_cycles[root]),
                cycle: cycles[root] as u32,
            }
        };
        Self {
            roots: nonterminals.iter().enumerate().map(root).collect(),
            first_operand: flat.nonterminals().end,
            edges: Groups::new(states.len(), edges().map(|((from, atom), to)| (from, (atom, to)))),
            terminals: flat.terminals.clone(),
            skips: Groups::new(states.len(), skips),
            after_root: Groups::new(count, after_root),
            after_terminal: Groups::new(flat.terminals.len(), after_terminal),
            left_corners,
            groups: Groups::new(count, corner_cycles.iter().map(|&group| group as u32).zip(0..)),
            scanners: Groups::new(flat.terminals.len(), scanners),
            same_beginning: Groups::new(states.len(), same_beginning),
            endings: Groups::new(count, endings),
            states,
            may_end,
        }
    }

    #[inline]
    pub(super) fn state(&self, state: u32) -> &State {
        &self.states[state as usize]
    }

    /// The group of the root that a state belongs to.
    #[inline]
    pub(super) fn group_of(&self, state: u32) -> u32 {
        self.root(self.state(state).root).group
    }

    #[inline]
    pub(super) fn root(&self, root: u32) -> &Root {
        &self.roots[root as usize]
    }
}

/// The states, the roots first. Each comes after the one that leads to it.
fn tries(flat: &Flat, nonterminals: &[u32], rules: Vec<RootedRule>, nullable: impl Fn(Atom) -> bool) -> Vec<State> {
    let root = |(root, &id): (u32, &u32)| {
        let is_repeated = flat.productive[id].iter().any(|&rule| flat.body(rule) == [Atom::Nonterminal(id)]);
        State { root, from: None, body: None, is_initial: true, is_repeated }
    };
    let mut states: Vec<_> = (0..).zip(nonterminals).map(root).collect();
    let mut known = hashbrown::HashMap::with_capacity(rules.len());
    for (root, rule, ending) in rules {
        let body = flat.body(rule);
        let atoms = body[..body.len() - usize::from(ending.is_some())].iter().copied().chain(ending);
        let end = atoms.fold(root, |from, atom| {
            *known.entry((from, atom)).or_insert_with(|| {
                let is_initial = states[from as usize].is_initial && nullable(atom);
                states.push(State { root, from: Some((from, atom)), body: None, is_initial, is_repeated: false });
                states.len() as u32 - 1
            })
        });
        let derives_itself = states[root as usize].is_repeated;
        let end = &mut states[end as usize];
        end.is_repeated |= end.from.is_some() && (derives_itself || end.body.is_some());
        end.body.get_or_insert(flat.rules[rule as usize].index);
    }
    states
}

/// The nonterminals that derive the empty word in more than one way.
fn several_empty_trees(flat: &Flat) -> FixedBitSet {
    let empty_rules = |head| flat.productive[head].iter().copied().filter(|&rule| flat.length(flat.body(rule)) == 0);
    let rules = flat.nonterminals().flat_map(empty_rules);
    let users = rules.flat_map(|rule| flat.callees(rule).map(move |callee| (callee, flat.head(rule))));
    Groups::new(flat.shortest.len(), users).reach(flat.nonterminals().filter(|&head| empty_rules(head).count() > 1))
}

/// A root, the number of a rule, and a new last atom for that rule if it has one.
type RootedRule = (u32, u32, Option<Atom>);

/// The nonterminal of each root, and the rules to follow.
///
/// Rules such as `E -> E + E` and `S -> S S` give a word cubically many partial parses. Any tree `γ (E β)` can be
/// turned into `(γ E) β`, so the last `E` of a rule for `E` needs no left-recursive rule. It gets a root of its own,
/// without those.
fn with_operands(flat: &Flat) -> (Vec<u32>, Vec<RootedRule>) {
    let mut nonterminals: Vec<u32> = flat.nonterminals().collect();
    let mut rules = Vec::with_capacity(flat.rules.len());
    for head in flat.nonterminals() {
        let itself = Atom::Nonterminal(head);
        let own = flat.productive[head].iter().copied().filter(|&rule| flat.body(rule) != [itself]);
        let begins = |&rule: &u32| flat.body(rule).first() == Some(&itself);
        let ends = |&rule: &u32| flat.body(rule).last() == Some(&itself);
        if !own.clone().any(|rule| begins(&rule)) || !own.clone().any(|rule| ends(&rule)) {
            rules.extend(own.map(|rule| (head, rule, None)));
            continue;
        }
        let operand = nonterminals.len() as u32;
        nonterminals.push(head);
        for rule in own {
            let ending = ends(&rule).then_some(Atom::Nonterminal(operand));
            rules.push((head, rule, ending));
            if !begins(&rule) {
                rules.push((operand, rule, ending));
            }
        }
    }
    (nonterminals, rules)
}
