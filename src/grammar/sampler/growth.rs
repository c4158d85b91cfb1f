//! The rules by which a draw reaches its length.

use crate::grammar::components::components;
use crate::grammar::flat::Flat;
use crate::grammar::groups::Groups;

/// The richest kind of cycle that a nonterminal leads to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Growth {
    Bounded,
    /// As in a name or in white space.
    List,
    /// As in lines of names.
    ListOfLists,
    /// With something on both sides, as in brackets.
    Nesting,
}

/// For each nonterminal, the rules that lead to a cycle. One that adds no symbol counts too, and wastes a few steps.
///
/// Over characters only the richest kind of cycle counts, or most long words would be short ones with much padding.
pub(super) fn going_on(flat: &Flat, usable: &Groups<u32>, is_text: bool) -> Groups<u32> {
    let count = flat.shortest.len();
    let callees = |head: usize| usable[head as u32].iter().flat_map(|&rule| flat.callees(rule)).map(|id| id as usize);
    let component = components(count, callees);
    let rules = || flat.nonterminals().flat_map(|head| usable[head].iter().map(move |&rule| (head, rule)));
    let own_rules = Groups::new(count, rules().map(|(head, rule)| (component[head as usize] as u32, rule)));

    let mut growth = vec![Growth::Bounded; count];
    for own in 0..count {
        let (mut below, mut is_cycle, mut has_left, mut has_right) = (Growth::Bounded, false, false, false);
        for &rule in &own_rules[own as u32] {
            let (mut has_inner, mut has_outer) = (false, false);
            for atom in flat.body(rule) {
                match atom.nonterminal().map(|id| component[id as usize]) {
                    Some(other) if other == own => (has_inner, has_left) = (true, has_left || has_outer),
                    other => {
                        below = below.max(other.map_or(Growth::Bounded, |other| growth[other]));
                        (has_outer, has_right) = (true, has_right || has_inner);
                    }
                }
            }
            is_cycle |= has_inner;
        }
        growth[own] = match below {
            _ if has_left && has_right => Growth::Nesting,
            Growth::Bounded if is_cycle => Growth::List,
            Growth::List if is_cycle => Growth::ListOfLists,
            _ => below,
        };
    }
    let least = if is_text { growth[component[0]].max(Growth::List) } else { Growth::List };
    Groups::new(
        count,
        rules().filter(|&(_, rule)| flat.callees(rule).any(|id| growth[component[id as usize]] >= least)),
    )
}
