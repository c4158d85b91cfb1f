//! Bodies that the same nonterminals have, such as those for the first token of a statement, get a nonterminal of their
//! own. An LR parser then needs states for them once, and not for each of those nonterminals.

use std::collections::BTreeMap;

use super::Rules;
use crate::grammar::flat::{Atom, Flat};

/// A bundle must save so many bodies.
const LEAST_GAIN: usize = 8;

impl Rules {
    pub(super) fn bundle(&mut self) {
        let mut heads = BTreeMap::<Vec<Atom>, Vec<usize>>::new();
        for head in Flat::of_bodies(&self.bodies).reachable() {
            for body in self.bodies[head as usize].iter().filter(|body| body.len() == 2) {
                heads.entry(body.clone()).or_default().push(head as usize);
            }
        }
        let mut bundles = BTreeMap::<Vec<usize>, Vec<Vec<Atom>>>::new();
        heads.into_iter().for_each(|(body, heads)| bundles.entry(heads).or_default().push(body));
        for (heads, bodies) in bundles {
            if (heads.len() - 1) * (bodies.len() - 1) >= LEAST_GAIN {
                let bundle = Atom::Nonterminal(self.bodies.len() as u32);
                for &head in &heads {
                    self.bodies[head].retain(|body| bodies.binary_search(body).is_err());
                    self.bodies[head].push(vec![bundle]);
                }
                self.bodies.push(bodies);
                self.owners.push(self.owners[heads[0]].clone());
            }
        }
    }
}
