//! Merges nonterminals whose rules are the same once they are merged.

use std::collections::BTreeSet;

use hashbrown::HashMap;

use super::flat::Atom;

/// Of those that are alike, all rules then use the one of least rank. The start symbol is like no other.
pub(super) fn merge_alike<R: Ord>(bodies: &mut [Vec<Vec<Atom>>], rank: impl Fn(usize) -> R) {
    let mut live = Vec::from_iter((0..bodies.len()).filter(|&id| !bodies[id].is_empty()));
    live.sort_by_key(|&id| rank(id));
    let mut blocks = vec![bodies.len().saturating_sub(1) as u32; bodies.len()];
    blocks[0] = 0;
    let renamed = |body: &[Atom], blocks: &[u32]| {
        let atom = |&atom: &Atom| atom.nonterminal().map_or(atom, |id| Atom::Nonterminal(blocks[id as usize]));
        Vec::from_iter(body.iter().map(atom))
    };
    let mut count = 0;
    loop {
        let (mut firsts, mut finer) = (HashMap::new(), Vec::from_iter(0..bodies.len() as u32));
        for &id in &live {
            let own = BTreeSet::from_iter(bodies[id].iter().map(|body| renamed(body, &blocks)));
            finer[id] = *firsts.entry((blocks[id], own)).or_insert(id as u32);
        }
        blocks = finer;
        if std::mem::replace(&mut count, firsts.len()) == count {
            break;
        }
    }
    bodies.iter_mut().flatten().for_each(|body| *body = renamed(body, &blocks));
}
