//! The grammar that the steps edit: small ids, cheap to copy and to index, since every move tries a new one.

mod chart;
mod derivation;
mod disambiguate;
mod factor;
mod model;
mod recognise;
mod rules;
mod tidy;

pub(super) use chart::{Chart, Ends, positions};
pub(super) use derivation::{Derivation, Fill};
pub(super) use model::{Model, RuleId, Slot};
pub(super) use recognise::Reading;
pub(super) use rules::{Body, Nt, Rule, Rules, Sym, literal};
