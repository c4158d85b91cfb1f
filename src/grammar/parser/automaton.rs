//! The rules as tries, so that alternatives with a common beginning are followed once.

use fixedbitset::FixedBitSet;

use crate::grammar::alphabet::Codes;
use crate::grammar::flat::{Atom, Flat};
use crate::grammar::groups::Groups;

/// A place in the rules of a nonterminal, after some atoms.
#[derive(Clone, Copy, Debug)]
pub(super) struct State {
    /// The state where these rules begin, which has the number of their nonterminal.
    pub(super) root: u32,
    /// The atom that leads here.
    pub(super) last: Option<Atom>,
    /// The index of the body that ends here.
    pub(super) body: Option<u32>,
}

#[derive(Debug)]
pub(super) struct Automaton {
    pub(super) states: Vec<State>,
    pub(super) edges: Groups<(Atom, u32)>,
    pub(super) terminals: Vec<Codes>,
    /// For each root, the nonterminal of the grammar that it stands for.
    pub(super) nonterminals: Vec<u32>,
    /// For each root, the index of a body that derives the empty word.
    pub(super) empty_bodies: Vec<Option<u32>>,
    /// The states from which a rule can end without a further symbol.
    pub(super) may_end: FixedBitSet,
    /// For each terminal, the states with an edge for it.
    pub(super) scanners: Groups<u32>,
    /// For each state, those that can begin with whatever it can begin with.
    pub(super) same_beginning: Groups<u32>,
    /// For each state, the root that it comes after, if any.
    pub(super) preceding: Vec<Option<u32>>,
    /// For each root, the roots that can end its rules.
    pub(super) endings: Groups<u32>,
}

impl Automaton {
    pub(super) fn new(flat: &Flat) -> Self {
        let (nonterminals, rules) = with_operands(flat);
        let roots = nonterminals.len();
        let empty_body = |id: &u32| flat.shortest[*id as usize].filter(|shortest| shortest.length == 0);
        let empty_bodies: Vec<_> =
            nonterminals.iter().map(|id| empty_body(id).map(|found| flat.rules[found.rule as usize].index)).collect();
        let nullable = |atom: Atom| atom.nonterminal().is_some_and(|root| empty_bodies[root as usize].is_some());

        let mut states: Vec<_> = (0..roots as u32).map(|root| State { root, last: None, body: None }).collect();
        let mut edges: Vec<(u32, (Atom, u32))> = Vec::new();
        let mut known = hashbrown::HashMap::with_capacity(rules.len());
        for (root, rule, ending) in rules {
            let body = flat.body(rule);
            let atoms = body[..body.len() - usize::from(ending.is_some())].iter().copied().chain(ending);
            let end = atoms.fold(root, |from, atom| {
                *known.entry((from, atom)).or_insert_with(|| {
                    let to = states.len() as u32;
                    states.push(State { root, last: Some(atom), body: None });
                    edges.push((from, (atom, to)));
                    to
                })
            });
            states[end as usize].body.get_or_insert(flat.rules[rule as usize].index);
        }

        let mut may_end = FixedBitSet::with_capacity(states.len());
        may_end.extend((0..states.len()).filter(|&state| states[state].body.is_some()));
        let (mut scanners, mut same_beginning, mut endings) = (Vec::new(), Vec::new(), Vec::new());
        // Backwards, a state's own edges come before the edge that leads to it.
        for &(from, (atom, to)) in edges.iter().rev() {
            match atom {
                Atom::Terminal(terminal) => scanners.push((terminal, from)),
                Atom::Nonterminal(root) => {
                    same_beginning.push((root, from));
                    if may_end[to as usize] {
                        endings.push((states[from as usize].root, root));
                    }
                }
            }
            if nullable(atom) {
                same_beginning.push((to, from));
                may_end.set(from as usize, may_end[from as usize] || may_end[to as usize]);
            }
        }
        Self {
            edges: Groups::new(states.len(), edges),
            scanners: Groups::new(flat.terminals.len(), scanners),
            same_beginning: Groups::new(states.len(), same_beginning),
            preceding: states.iter().map(|state| state.last?.nonterminal()).collect(),
            endings: Groups::new(roots, endings),
            terminals: flat.terminals.clone(),
            states,
            nonterminals,
            empty_bodies,
            may_end,
        }
    }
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
