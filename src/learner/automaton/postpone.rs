//! Postpone: note a place that takes most of a module, but not all, and keep audits away from it.
//!
//! The place needs a [variant](super::restrict), but while the module is still growing a copy would fall behind.

use std::collections::BTreeSet;

use super::blame::Call;
use super::engine::{Engine, Oracle};
use super::network::Edge;

/// What audits leave out while the network grows.
#[derive(Clone, Debug, Default)]
pub(super) struct Postponed {
    /// Calls that read only their kernel.
    calls: BTreeSet<Edge>,
    /// Edges that are never taken, since some places refuse them.
    privileges: BTreeSet<Edge>,
}

impl Postponed {
    pub(super) fn len(&self) -> usize {
        self.calls.len() + self.privileges.len()
    }

    pub(super) fn rename(&mut self, renamed: impl Fn(Edge) -> Edge) {
        for edges in [&mut self.calls, &mut self.privileges] {
            *edges = edges.iter().copied().map(&renamed).collect();
        }
    }

    pub(super) fn spells(&self, edge: Edge) -> bool {
        self.calls.contains(&edge)
    }

    pub(super) fn hides(&self, edge: Edge) -> bool {
        self.privileges.contains(&edge)
    }
}

impl Engine {
    /// Leaves out either the calls or the edge that they refuse, whichever hides less.
    pub(super) async fn postpone(&mut self, call: Call, refused: Edge, oracle: &Oracle<'_>) {
        log::debug!("postponed {} in {}", self.describe(refused), self.describe(call.edge));
        if self.weight(refused) < self.weight(call.edge) {
            self.postponed.privileges.insert(refused);
        } else {
            let calls = self.refusing(call, oracle).await;
            self.postponed.calls.extend(calls.into_iter().map(|call| call.edge));
        }
    }
}
