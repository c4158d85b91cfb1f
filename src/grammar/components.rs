//! Strongly connected components, by Tarjan's algorithm with its own stack.

/// For each node below `count`, the number of its component. An edge never leads to a higher number.
pub(crate) fn components<I: Iterator<Item = usize>>(count: usize, successors: impl Fn(usize) -> I) -> Vec<usize> {
    const UNKNOWN: usize = usize::MAX;
    let mut component = vec![UNKNOWN; count];
    // The lowest place on `unassigned` that a node is known to reach.
    let mut lowest = vec![UNKNOWN; count];
    let (mut unassigned, mut path, mut found) = (Vec::new(), Vec::new(), 0);
    for root in 0..count {
        let mut next = Some(root).filter(|&root| lowest[root] == UNKNOWN);
        loop {
            if let Some(node) = next.take() {
                lowest[node] = unassigned.len();
                path.push((node, unassigned.len(), successors(node).peekable()));
                unassigned.push(node);
            }
            let Some((node, place, edges)) = path.last_mut() else { break };
            match edges.peek().copied() {
                Some(target) if lowest[target] == UNKNOWN => next = Some(target),
                Some(target) => {
                    if component[target] == UNKNOWN {
                        lowest[*node] = lowest[*node].min(lowest[target]);
                    }
                    edges.next();
                }
                None => {
                    if lowest[*node] == *place {
                        unassigned.drain(*place..).for_each(|member| component[member] = found);
                        found += 1;
                    }
                    path.pop();
                }
            }
        }
    }
    component
}
