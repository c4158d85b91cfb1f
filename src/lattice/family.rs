//! Families of concepts, and their order.

use fixedbitset::FixedBitSet;
use hashbrown::HashMap;
use smallvec::SmallVec;

use super::inquiry::Inquiry;
use super::table::{Table, everything};
use crate::Result;

const CONCEPTS: &str = "set of concepts (in blocks of 32 bytes)";

/// A few contexts, or a few strings, in ascending order.
pub(crate) type Generator = SmallVec<[usize; 2]>;

/// Whether sets of contexts or sets of strings generate a family.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Side {
    Contexts,
    Strings,
}

impl Side {
    /// How many contexts or strings there are to choose from, and how many of the other kind.
    fn counts(self, table: &Table) -> (usize, usize) {
        match self {
            Self::Contexts => (table.context_count(), table.string_count()),
            Self::Strings => (table.string_count(), table.context_count()),
        }
    }

    fn line(self, table: &Table, index: usize) -> &FixedBitSet {
        match self {
            Self::Contexts => table.column(index),
            Self::Strings => table.row(index),
        }
    }
}

/// A concept of a filled table.
#[derive(Clone)]
pub(crate) struct Member {
    pub(crate) extent: FixedBitSet,
    /// The extent as a list.
    pub(crate) strings: Vec<usize>,
    pub(crate) intent: FixedBitSet,
    pub(crate) generator: Generator,
}

impl Member {
    pub(crate) fn generated_by(generator: Generator, side: Side, table: &Table) -> Self {
        let extent = match side {
            Side::Contexts => table.extent(generator.iter().copied()),
            Side::Strings => table.extent(table.intent(generator.iter().copied()).ones()),
        };
        Self { strings: extent.ones().collect(), intent: table.intent(extent.ones()), extent, generator }
    }
}

/// Every intersection of 1 to `bound` of the given columns or rows, each with its first generator in shortlex order.
pub(crate) fn intersections(
    table: &Table,
    side: Side,
    lines: impl Iterator<Item = usize>,
    bound: usize,
    inquiry: &mut Inquiry<'_>,
) -> Result<HashMap<FixedBitSet, Generator>> {
    let (_, length) = side.counts(table);
    let mut lines: Vec<usize> = lines.collect();
    let mut found = HashMap::new();
    let mut frontier = vec![(everything(length), Generator::new())];
    let mut meet = FixedBitSet::new();
    for size in 1..=bound {
        let mut next = Vec::new();
        for (set, generator) in &frontier {
            // A first generator without its last element is a first generator too, so only later lines can be new.
            let later = &lines[lines.partition_point(|line| Some(line) <= generator.last())..];
            inquiry.spend(later.len() * (3 + length / 256))?;
            for &line in later {
                meet.clone_from(set);
                meet.intersect_with(side.line(table, line));
                if !found.contains_key(&meet) {
                    inquiry.check_memory(CONCEPTS, (found.len() + 1) * (256 + length / 4))?;
                    let generator: Generator = generator.iter().copied().chain([line]).collect();
                    found.insert(meet.clone(), generator.clone());
                    next.push((meet.clone(), generator));
                }
            }
        }
        if next.is_empty() {
            break;
        }
        if size == 1 {
            lines = next.iter().map(|(_, generator)| generator[0]).collect();
        }
        frontier = next;
    }
    Ok(found)
}

/// The concepts that 1 to `bound` contexts or strings generate, [sorted](sort).
pub(crate) fn generated(table: &Table, side: Side, bound: usize, inquiry: &mut Inquiry<'_>) -> Result<Vec<Member>> {
    let (lines, length) = side.counts(table);
    let mut generators: Vec<_> = intersections(table, side, 0..lines, bound, inquiry)?.into_values().collect();
    generators.sort_unstable();
    let (mut members, mut bytes) = (Vec::new(), 0);
    for generator in generators {
        let member = Member::generated_by(generator, side, table);
        bytes += 256 + (lines + length) / 8 + size_of_val(&member.strings[..]);
        inquiry.check_memory(CONCEPTS, bytes)?;
        inquiry.spend(50 + member.strings.len() * (1 + table.context_count() / 512))?;
        members.push(member);
    }
    sort(&mut members);
    Ok(members)
}

/// Sorts by the size of the intents and then lexicographically, so that the more general members come first.
pub(super) fn sort(members: &mut [Member]) {
    let size = |member: &Member| member.intent.count_ones(..);
    members.sort_unstable_by(|a, b| size(a).cmp(&size(b)).then_with(|| a.intent.ones().cmp(b.intent.ones())));
}

/// The closures of at most `bound` contexts, that of no context included, [sorted](sort).
pub(crate) fn closures(table: &Table, bound: usize, inquiry: &mut Inquiry<'_>) -> Result<Vec<Member>> {
    let mut members = generated(table, Side::Contexts, bound, inquiry)?;
    let top = Member::generated_by(Generator::new(), Side::Contexts, table);
    if members.first().is_none_or(|first| first.extent != top.extent) {
        members.insert(0, top);
    }
    Ok(members)
}

/// The order among distinct members, of which the more general come first.
pub(crate) struct Order {
    /// The members at least as general as each.
    above: Vec<FixedBitSet>,
    /// The members directly above each.
    covers: Vec<PerMember>,
}

/// A few members of a family, by their places in it.
pub(crate) type PerMember = SmallVec<[usize; 2]>;

impl Order {
    pub(crate) fn new(members: &[Member], table: &Table, inquiry: &mut Inquiry<'_>) -> Result<Self> {
        let count = members.len();
        let bits = count.saturating_mul(count + table.string_count());
        inquiry.check_memory("order of the concepts (in blocks of 32 bytes)", bits / 8)?;
        let mut holders = vec![FixedBitSet::with_capacity(count); table.string_count()];
        for (index, member) in members.iter().enumerate() {
            member.strings.iter().for_each(|&string| holders[string].insert(index));
        }
        let mut order = Self { above: Vec::new(), covers: Vec::new() };
        for (index, member) in members.iter().enumerate() {
            inquiry.spend((1 + member.strings.len()) * (1 + count / 512))?;
            let mut above = everything(count);
            member.strings.iter().for_each(|&string| above.intersect_with(&holders[string]));
            above.remove(index);
            let covers = order.most_specific(&above);
            inquiry.spend(covers.len() * (1 + count / 512))?;
            order.covers.push(covers);
            above.insert(index);
            order.above.push(above);
        }
        Ok(order)
    }

    pub(crate) fn len(&self) -> usize {
        self.above.len()
    }

    pub(crate) fn above(&self, member: usize) -> &FixedBitSet {
        &self.above[member]
    }

    pub(crate) fn covers(&self, member: usize) -> &[usize] {
        &self.covers[member]
    }

    /// The edges of the Hasse diagram, each as the upper member and the lower.
    pub(crate) fn edges(&self) -> impl Iterator<Item = (usize, usize)> {
        (0..self.len()).flat_map(|lower| self.covers(lower).iter().map(move |&upper| (upper, lower)))
    }

    /// Those of the members that have none of the others below them.
    pub(crate) fn most_specific(&self, members: &FixedBitSet) -> PerMember {
        let (mut rest, mut found) = (members.clone(), PerMember::new());
        while let Some(member) = rest.maximum() {
            rest.difference_with(self.above(member));
            found.push(member);
        }
        found
    }
}
