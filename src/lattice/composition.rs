//! The operation `∘^KF`, kept up to date while `K` grows.

use fixedbitset::FixedBitSet;
use hashbrown::{HashMap, HashSet};

use super::family::Member;
use super::inquiry::Inquiry;
use super::product::Product;
use super::table::{Table, everything, set_of};
use crate::Result;
use crate::symbol::Interner;

/// Names a set of contexts of one [`Composer`].
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct SetId(u32);

/// A concept that is ready to be composed. Its intent names it, since a closed set stays closed while `K` grows.
#[derive(Clone, Copy)]
pub(crate) struct Operand<'a> {
    intent: SetId,
    strings: &'a [usize],
}

/// How much of a product's contexts is wanted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Precision {
    /// All of them.
    Exact,
    /// Enough of them to have the same closure.
    UpToClosure,
}

/// What was known of one product when `K` had `strings` strings.
#[derive(Clone, Copy)]
struct Finding {
    /// The contexts that take every word.
    confirmed: SetId,
    /// The contexts that are neither confirmed nor refuted.
    open: SetId,
    strings: usize,
}

/// Composes concepts. A context that is refuted stays so, and a confirmed one meets only the new words.
#[derive(Clone, Default)]
pub(crate) struct Composer {
    sets: Interner<FixedBitSet>,
    findings: HashMap<(SetId, SetId), Finding>,
    context_count: usize,
}

impl Composer {
    /// Readies the members. Sets named before a growth of `F` are void afterwards.
    pub(crate) fn operands<'a>(&mut self, members: &'a [Member], table: &Table) -> Vec<Operand<'a>> {
        if self.context_count != table.context_count() {
            *self = Self { context_count: table.context_count(), ..Self::default() };
        }
        members.iter().map(|member| Operand { intent: self.name(&member.intent), strings: &member.strings }).collect()
    }

    pub(crate) fn set(&self, id: SetId) -> &FixedBitSet {
        &self.sets.values()[id.0 as usize]
    }

    fn name(&mut self, set: &FixedBitSet) -> SetId {
        SetId(self.sets.intern(set))
    }

    /// `(D^K E^K)^F`.
    pub(crate) fn compose(
        &mut self,
        [left, right]: [Operand<'_>; 2],
        precision: Precision,
        table: &mut Table,
        inquiry: &mut Inquiry<'_>,
    ) -> Result<SetId> {
        inquiry.spend(5)?;
        let product = || Product::of_pair(left.strings, right.strings);
        let (mut confirmed, mut open);
        if let Some(known) = self.findings.get(&(left.intent, right.intent)) {
            let grew = [left, right].iter().any(|operand| operand.strings.last() >= Some(&known.strings));
            if self.set(known.open).is_clear() && (!grew || self.set(known.confirmed).is_clear()) {
                return Ok(known.confirmed);
            }
            (confirmed, open) = (self.set(known.confirmed).clone(), self.set(known.open).clone());
            product().since(known.strings).narrow(&mut confirmed, table, inquiry)?;
        } else {
            let bytes = self.findings.len() * 48 + self.sets.values().len() * (128 + self.context_count / 4);
            inquiry.check_memory("table of products of concepts (in blocks of 32 bytes)", bytes)?;
            (confirmed, open) = (FixedBitSet::with_capacity(self.context_count), everything(self.context_count));
        }
        match precision {
            Precision::Exact => {
                product().narrow(&mut open, table, inquiry)?;
                confirmed.union_with(&open);
                open.clear();
            }
            Precision::UpToClosure => confirm_enough(&product(), &mut confirmed, &mut open, table, inquiry)?,
        }
        let finding =
            Finding { confirmed: self.name(&confirmed), open: self.name(&open), strings: table.string_count() };
        self.findings.insert((left.intent, right.intent), finding);
        Ok(finding.confirmed)
    }

    /// The first pair of members with non-empty intents, row by row, whose product is neither empty nor closed.
    pub(crate) fn offence(
        &mut self,
        members: &[Member],
        table: &mut Table,
        inquiry: &mut Inquiry<'_>,
    ) -> Result<Option<([usize; 2], SetId)>> {
        let mut operands: Vec<_> = self.operands(members, table).into_iter().enumerate().collect();
        operands.retain(|&(index, _)| !members[index].intent.is_clear());
        let mut harmless: HashSet<SetId> = operands.iter().map(|(_, operand)| operand.intent).collect();
        for &(row, left) in &operands {
            for &(column, right) in &operands {
                let id = self.compose([left, right], Precision::Exact, table, inquiry)?;
                let product = self.set(id);
                if !product.is_clear() && harmless.insert(id) && table.closure(product) != *product {
                    return Ok(Some(([row, column], id)));
                }
            }
        }
        Ok(None)
    }
}

/// Confirms or refutes open contexts until those that are left could not change the closure of the confirmed ones.
fn confirm_enough(
    product: &Product<'_>,
    confirmed: &mut FixedBitSet,
    open: &mut FixedBitSet,
    table: &mut Table,
    inquiry: &mut Inquiry<'_>,
) -> Result<()> {
    let mut fillers = table.extent(confirmed.ones());
    let mut telling: Vec<usize> = open.ones().filter(|&context| !fillers.is_subset(table.column(context))).collect();
    inquiry.spend(10 + 2 * telling.len())?;
    // A context with few fillers makes many others needless.
    telling.sort_by_cached_key(|&context| table.column(context).count_ones(..));
    for context in telling {
        if !open.contains(context) || fillers.is_subset(table.column(context)) {
            continue;
        }
        open.remove(context);
        if product.counterexample(&set_of(open.len(), [context]), table, inquiry)?.is_none() {
            confirmed.insert(context);
            fillers.intersect_with(table.column(context));
        }
    }
    Ok(())
}
