//! From the network to a grammar that a person can read. Every step keeps the language, and none asks the oracle.

mod diagram;
mod rules;
mod terms;

use std::collections::BTreeMap;

use self::diagram::Diagram;
use self::rules::Rules;
use self::terms::{reference, terminal};
use super::engine::Engine;
use super::network::{Edge, Label, ModuleId, StateId};
use crate::Grammar;
use crate::grammar::Evidence;
use crate::grammar::ebnf::algebra::sequence;
use crate::learner::Token;
use crate::symbol::Interner;

impl Engine {
    /// The network as rules with lists, options and groups, in the order in which a reader meets them.
    pub(crate) fn grammar(&self) -> Grammar<Token> {
        let network = &self.network;
        let edges = self.useful_edges();
        if !edges.contains_key(&ModuleId::TOP) {
            return Grammar::default();
        }
        let twins = self.first_twins(&edges);
        let mut rules = Rules::new(network.modules().len());
        for (&module, edges) in edges.iter().filter(|(module, _)| twins[*module] == **module) {
            let term = |edge: &Edge| match edge.label {
                Label::Call(callee) => reference(twins[&callee].0 as usize),
                label => sequence(network.text(&label).iter().copied().map(terminal)),
            };
            let own = &network[module];
            let diagram = Diagram::new(own.start, own.exit, edges.iter().map(|edge| (edge.from, term(edge), edge.to)));
            let term = diagram.reduced().into_term(&mut rules);
            rules.set(module.0 as usize, term);
        }
        rules.shaped().into_grammar(|rule| {
            let module = network.modules().nth(rule)?;
            let strings = network.kernels(module)[..1].to_vec();
            Some(Evidence { contexts: network[module].contexts[..1].to_vec(), strings })
        })
    }

    /// For each module that derives something, the edges that are on a path to its exit, the most used first.
    fn useful_edges(&self) -> BTreeMap<ModuleId, Vec<Edge>> {
        let network = &self.network;
        let mut is_live = vec![false; network.states().len()];
        let mut open = Vec::from_iter(network.modules().map(|module| network[module].exit));
        let is_useful = |edge: &Edge, is_live: &[bool]| {
            let callee = if let Label::Call(callee) = edge.label { Some(network[callee].start) } else { None };
            callee.into_iter().chain([edge.to]).all(|state| is_live[state.0 as usize])
        };
        while let Some(state) = open.pop() {
            if !std::mem::replace(&mut is_live[state.0 as usize], true) {
                let module = &network[network[state].module];
                let edges = if state == module.start { &module.callers } else { &network[state].incoming };
                open.extend(edges.iter().filter(|edge| is_useful(edge, &is_live)).map(|edge| edge.from));
            }
        }
        let modules = network.modules().filter(|&module| is_live[network[module].start.0 as usize]);
        let edges = |module| {
            let mut edges = Vec::from_iter(network.edges_of(module).filter(|edge| is_useful(edge, &is_live)));
            edges.sort_by_key(|&edge| std::cmp::Reverse(self.weight(edge)));
            (module, edges)
        };
        modules.map(edges).collect()
    }

    /// For each module, the first one that is bisimilar to it.
    fn first_twins(&self, edges: &BTreeMap<ModuleId, Vec<Edge>>) -> BTreeMap<ModuleId, ModuleId> {
        let network = &self.network;
        let is_exit = |state: StateId| state == network[network[state].module].exit;
        let mut classes = Vec::from_iter(network.states().map(|state| u32::from(is_exit(state))));
        loop {
            let class = |state: StateId| classes[state.0 as usize];
            let mut moves = vec![std::collections::BTreeSet::new(); classes.len()];
            for &edge in edges.values().flatten() {
                let label = match edge.label {
                    Label::Call(callee) => Err(class(network[callee].start)),
                    label => Ok(label),
                };
                moves[edge.from.0 as usize].insert((label, class(edge.to)));
            }
            let mut signatures = Interner::default();
            let finer =
                Vec::from_iter(classes.iter().copied().zip(moves).map(|signature| signatures.intern(&signature)));
            if finer == classes {
                let mut firsts = BTreeMap::new();
                let first = |&module: &ModuleId| {
                    (module, *firsts.entry((module == ModuleId::TOP, class(network[module].start))).or_insert(module))
                };
                return edges.keys().map(first).collect();
            }
            classes = finer;
        }
    }
}
