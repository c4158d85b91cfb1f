//! Growing a concept from one place, in a small table of its constituents by the places that have them too.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use fixedbitset::FixedBitSet;
use hashbrown::{HashMap, HashSet};

use super::level::Corpus;
use super::usage::{Constituent, Place, Usage};
use crate::grammar::Context;
use crate::learner::Token;
use crate::learner::asker::{all, filter};
use crate::learner::automaton::engine::Oracle;
use crate::learner::automaton::fits::hold;
use crate::learner::automaton::nesting::{Mark, Marked};
use crate::learner::automaton::network::Word;

/// The size of the table.
const ROWS: usize = 12;
const COLUMNS: usize = 10;

/// So many further places are searched, until so many refuse a list.
const FURTHER_COLUMNS: usize = 60;
const STRICT: usize = 3;

/// A concept needs members that begin in so many ways, and so many places.
pub(super) const LEAST: usize = 3;

/// How many contexts say what is in the phrase, and how many kernels say where it may stand.
const KERNELS: usize = 2;

#[derive(Clone, Debug)]
pub(super) struct Concept {
    pub(super) contexts: Vec<Context<Token>>,
    pub(super) kernels: Vec<Word>,
    /// Strings that the contexts must go on refusing, by context.
    pub(super) misfits: Vec<Vec<Word>>,
    /// Constituents that may be members, the commonest first.
    pub(super) members: Vec<usize>,
    /// Whether two in a row are one.
    pub(super) repeats: bool,
    /// The token that its members end with, if the last in a group can do without it.
    pub(super) terminator: Option<Token>,
}

struct Column<'t> {
    place: Place,
    usage: &'t Usage<'t>,
    context: Context<Token>,
    /// The rows that fit it.
    rows: FixedBitSet,
}

pub(super) struct Survey<'t> {
    pub(super) corpus: &'t Corpus<'t>,
    pub(super) constituents: &'t [Constituent<'t>],
    pub(super) usages: &'t [(Place, Usage<'t>)],
    pub(super) separators: &'t [Token],
    pub(super) nonsense: &'t [Token],
}

impl Survey<'_> {
    /// How many different items the constituents begin with. Strings that all begin alike, such as names with dots,
    /// are a short loop that is cheap to copy.
    pub(super) fn beginnings(&self, ids: impl Iterator<Item = usize>) -> usize {
        BTreeSet::from_iter(ids.map(|id| self.constituents[id].items[0])).len()
    }

    /// A context of a place. A long constituent is seldom there by chance.
    pub(super) fn context(&self, usage: &Usage, ids: &[usize]) -> Option<Context<Token>> {
        let (level, items) = ids
            .iter()
            .filter_map(|id| usage.get(id))
            .min_by_key(|(level, items)| (level.example + 8) * 64 / items.len().pow(2))?;
        Some(self.corpus.context(level, items.clone()))
    }

    /// The common constituents of a place, few of which begin alike.
    pub(super) fn rows(&self, usage: &Usage) -> Vec<usize> {
        let mut firsts = HashMap::<_, usize>::new();
        let mut ranked: Vec<_> = usage
            .keys()
            .map(|&id| (*firsts.entry(self.constituents[id].items[0]).and_modify(|count| *count += 1).or_default(), id))
            .collect();
        ranked.sort_by_key(|&(earlier, id)| (earlier / 2, id));
        let mut rows: Vec<_> = ranked.into_iter().map(|(_, id)| id).take(ROWS - 2).collect();
        let mut signs = HashSet::new();
        let loose = usage
            .keys()
            .filter(|&&id| self.is_loose(id, usage) && signs.insert(self.constituents[id].items[1]))
            .take(LEAST);
        rows.extend(Vec::from_iter(loose.filter(|id| !rows.contains(id))));
        rows
    }

    /// Whether it is two constituents with an operator between them. Such a string does not fit where only the
    /// beginning of a phrase can stand.
    fn is_loose(&self, id: usize, usage: &Usage) -> bool {
        let members = || usage.keys().map(|&id| self.constituents[id].items);
        let is_member = |item: Marked| item.mark() == Mark::Plain && members().any(|items| items == [item]);
        let &[left, sign, right] = self.constituents[id].items else { return false };
        is_member(left)
            && is_member(right)
            && members()
                .any(|items| matches!(*items, [_, other, last] if other == sign && last != right && is_member(last)))
    }

    /// Whether a context is open to a new phrase: it takes neither a known one nor just anything.
    pub(super) async fn is_free(&self, context: &Context<Token>, known: &[Concept], oracle: &Oracle<'_>) -> bool {
        for concept in known {
            if hold(concept.kernels.iter().map(|kernel| context.wrap(kernel)), oracle).await {
                return false;
            }
        }
        !oracle.accepts(context.wrap(self.nonsense)).await
    }

    pub(super) async fn grow(&self, seed: &Usage<'_>, known: &[Concept], oracle: &Oracle<'_>) -> Option<Concept> {
        let ids = self.rows(seed);
        let rows: Vec<_> = ids.iter().map(|&id| self.constituents[id].text).collect();
        let shared = |usage: &Usage| self.beginnings(ids.iter().copied().filter(|id| usage.contains_key(id)));
        let mut places: Vec<_> = self.usages.iter().filter(|(_, usage)| shared(usage) > 1).collect();
        places.sort_by_cached_key(|(_, usage)| Reverse((shared(usage), usage.len())));
        // Places that differ only in what follows, or in what comes before, are mostly the same.
        let mut sides = HashMap::<_, usize>::new();
        places.retain(|(place, _)| {
            [1, 2]
                .map(|side| *sides.entry((place[0], side, place[side])).and_modify(|count| *count += 1).or_default())
                .iter()
                .all(|&earlier| earlier < 2)
        });
        let columns = places.into_iter().take(2 * COLUMNS).filter_map(|(place, usage)| {
            Some(Column {
                place: *place,
                usage,
                context: self.context(usage, &ids)?,
                rows: FixedBitSet::with_capacity(rows.len()),
            })
        });
        let mut columns = filter(columns, async |column| self.is_free(&column.context, known, oracle).await).await;
        columns.truncate(COLUMNS);
        let table = all(columns
            .iter()
            .map(|column| filter(0..rows.len(), async |&row| oracle.accepts(column.context.wrap(rows[row])).await)))
        .await;
        columns.iter_mut().zip(table).for_each(|(column, fitting)| column.rows.extend(fitting));

        let takers =
            |extent: &FixedBitSet| Vec::from_iter(columns.iter().filter(|column| extent.is_subset(&column.rows)));
        let size = |extent: &FixedBitSet| self.beginnings(extent.ones().map(|row| ids[row]));
        let extents = columns.iter().flat_map(|a| columns.iter().map(|b| &a.rows & &b.rows));
        let extents = extents
            .filter(|extent| size(extent) >= LEAST && extent.count_ones(..) > LEAST && takers(extent).len() >= LEAST);
        let mut extent = extents.max_by_key(|extent| extent.count_ones(..) * takers(extent).len())?;
        let mut takers = takers(&extent);
        // In a list, a row that cannot follow some other is no element, but only a way in which elements go on.
        let shortest = *takers.iter().min_by_key(|column| column.context.left.len() + column.context.right.len())?;
        let after = |row: usize| Context {
            left: [&shortest.context.left[..], rows[row]].concat(),
            right: shortest.context.right.clone(),
        };
        let followers = all(extent.ones().map(async |row| {
            (
                row,
                FixedBitSet::from_iter(
                    filter(extent.ones(), async |&next| oracle.accepts(after(row).wrap(rows[next])).await).await,
                ),
            )
        }))
        .await;
        let elements: Vec<_> = followers
            .into_iter()
            .filter(|(_, followers)| 2 * followers.count_ones(..) > extent.count_ones(..))
            .collect();
        let repeats = 2 * elements.len() > extent.count_ones(..);
        let leaders = FixedBitSet::from_iter(elements.iter().map(|element| element.0));
        let strictest = elements
            .into_iter()
            .filter(|_| repeats)
            .min_by_key(|(row, followers)| (followers.count_ones(..), rows[*row].len()));
        let between = |row: usize| Context { right: [rows[row], &shortest.context.right[..]].concat(), ..after(row) };
        let strictest = strictest.map(|(row, followers)| Column {
            context: between(row),
            rows: &followers & &leaders,
            ..*shortest
        });
        if let Some(column) = &strictest {
            extent.intersect_with(&column.rows);
            takers.insert(0, column);
        }
        let kernels = self.kernels(extent.ones().map(|row| ids[row]).collect(), seed, oracle).await;

        let twice = |between: &[Token]| [&kernels[kernels.len() - 1], between, &kernels[0]].concat();
        // Places in lists take much else, so the phrase needs one that is in none.
        let (mut further, list) =
            (Vec::new(), self.separators.first().filter(|_| !repeats).map(|&separator| twice(&[separator])));
        if let Some(list) = list {
            let is_strict = async |context: &Context<Token>| oracle.rejects(context.wrap(&list)).await;
            let lacking =
                STRICT.saturating_sub(filter(&takers, async |column| is_strict(&column.context).await).await.len());
            let mut places = Vec::from_iter(
                self.usages
                    .iter()
                    .filter(|(place, usage)| shared(usage) > 0 && columns.iter().all(|column| column.place != *place)),
            );
            places.sort_by_cached_key(|(_, usage)| Reverse((shared(usage), usage.len())));
            for (place, usage) in places.into_iter().take(FURTHER_COLUMNS) {
                if further.len() < lacking
                    && let Some(context) = self.context(usage, &ids)
                    && hold(kernels.iter().map(|kernel| context.wrap(kernel)), oracle).await
                    && is_strict(&context).await
                {
                    let fitting =
                        filter(0..rows.len(), async |&row| oracle.accepts(context.wrap(rows[row])).await).await;
                    let mut column =
                        Column { place: *place, usage, context, rows: FixedBitSet::with_capacity(rows.len()) };
                    column.rows.extend(fitting);
                    further.extend((extent.difference_count(&column.rows) <= 1).then_some(column));
                }
            }
        }
        takers.extend(&further);
        let fitting = async |text: &[Token]| {
            filter(0..takers.len(), async |&column| oracle.accepts(takers[column].context.wrap(text)).await).await
        };
        let is_most = |columns: &[usize]| 4 * columns.len() > 3 * takers.len();
        // A place beside an operator takes only a part of the phrase.
        let sides = BTreeSet::from_iter(takers.iter().flat_map(|column| column.place[1..].iter().flatten().copied()));
        let sides = sides
            .into_iter()
            .filter(|side| !repeats && side.mark() == Mark::Plain && !self.separators.contains(&side.token()));
        let operators = filter(sides, async |side| is_most(&fitting(&twice(&[side.token()])).await)).await;
        // The contexts should refuse a list of phrases, and the rows that are no members.
        let lists = self.separators.iter().map(|&separator| twice(&[separator]));
        let mut misfits = all(lists.map(async |list| (FixedBitSet::from_iter(fitting(&list).await), list))).await;
        let others = (0..rows.len()).filter(|&row| !extent[row]);
        misfits.extend(
            others.map(|row| {
                ((0..takers.len()).filter(|&column| takers[column].rows[row]).collect(), rows[row].to_vec())
            }),
        );
        let members =
            BTreeSet::from_iter(takers.iter().flat_map(|column| column.usage.keys().copied())).into_iter().collect();
        let alone = self.usages.iter().filter(|(place, _)| repeats && matches!(place, [Some(_), None, None]));
        let alone = alone.max_by_key(|(_, usage)| shared(usage)).and_then(|(_, usage)| self.context(usage, &ids));
        let terminator = match &alone {
            Some(context) => terminator(&kernels, context, oracle).await,
            None => None,
        };
        let mut concept = Concept { contexts: Vec::new(), kernels, misfits: Vec::new(), members, repeats, terminator };
        let mut chosen = Vec::<usize>::new();
        while chosen.len() < takers.len().min(if repeats { 2 } else { 4 }) {
            let likeness = |column: usize| {
                chosen
                    .iter()
                    .map(|&other| {
                        (0..3).filter(|&part| takers[other].place[part] == takers[column].place[part]).count()
                    })
                    .sum::<usize>()
            };
            let rank = |&column: &usize| {
                let is_partial = takers[column].place[1..].iter().flatten().any(|side| operators.contains(side));
                let Context { left, right } = &takers[column].context;
                (
                    is_partial,
                    repeats && column > 0,
                    misfits.iter().filter(|(takers, _)| takers.contains(column)).count(),
                    likeness(column) + (left.len() + right.len()) / 64,
                )
            };
            let next = (0..takers.len()).filter(|column| !chosen.contains(column)).min_by_key(rank)?;
            if chosen.len() > 1 && rank(&next).0 {
                break;
            }
            concept.misfits.push(
                misfits
                    .extract_if(.., |(takers, _)| !takers.contains(next))
                    .map(|(_, text)| text)
                    .take(LEAST)
                    .collect(),
            );
            concept.contexts.push(takers[next].context.clone());
            chosen.push(next);
        }
        // What can only follow another element is no element itself.
        if let Some(alone) = alone.filter(|alone| !concept.contexts.contains(alone))
            && hold(concept.kernels.iter().map(|kernel| alone.wrap(kernel)), oracle).await
        {
            concept.misfits.push(Vec::new());
            concept.contexts.push(alone);
        }
        Some(concept)
    }

    /// The members that fit the fewest places that have only some of them. Among equals, one with an operator comes first.
    async fn kernels(&self, members: Vec<usize>, seed: &Usage<'_>, oracle: &Oracle<'_>) -> Vec<Word> {
        let seen = |usage: &Usage| members.iter().filter(|id| usage.contains_key(*id)).count();
        let mut places: Vec<_> =
            self.usages.iter().filter(|(_, usage)| (1..=members.len() / 2).contains(&seen(usage))).collect();
        places.sort_by_key(|(_, usage)| Reverse(usage.len()));
        let mut sides = HashSet::new();
        places.retain(|(place, _)| sides.insert((1, place[1])) | sides.insert((2, place[2])));
        let contexts: Vec<_> =
            places.into_iter().take(2 * COLUMNS).filter_map(|(_, usage)| self.context(usage, &members)).collect();
        let text = |id: usize| self.constituents[id].text;
        let takers = all(members.iter().map(async |&id| {
            (
                id,
                FixedBitSet::from_iter(
                    filter(0..contexts.len(), async |&index| oracle.accepts(contexts[index].wrap(text(id))).await)
                        .await,
                ),
            )
        }))
        .await;
        let (mut kernels, mut open) = (Vec::<usize>::new(), FixedBitSet::from_iter(0..contexts.len()));
        while kernels.len() < KERNELS {
            let is_like = |id: usize| {
                kernels.iter().any(|&kernel| text(kernel)[0] == text(id)[0] || text(kernel).last() == text(id).last())
            };
            let rank = |(id, takers): &&(usize, FixedBitSet)| {
                (
                    !(kernels.is_empty() && self.is_loose(*id, seed)),
                    takers.intersection_count(&open),
                    is_like(*id),
                    takers.count_ones(..),
                    text(*id).len(),
                )
            };
            let Some((best, takers)) = takers.iter().filter(|(id, _)| !kernels.contains(id)).min_by_key(rank) else {
                break;
            };
            kernels.push(*best);
            open.intersect_with(takers);
        }
        kernels.into_iter().map(|id| text(id).to_vec()).collect()
    }
}

impl Concept {
    /// Whether another concept is only a way in which members of this one go on.
    pub(super) async fn goes_on_with(&self, other: &Self, oracle: &Oracle<'_>) -> bool {
        let longer = |kernel: &Word| {
            other
                .kernels
                .iter()
                .map(|suffix| self.contexts[0].wrap(&[&kernel[..], suffix].concat()))
                .collect::<Vec<_>>()
        };
        !filter(&self.kernels, async |kernel| hold(longer(kernel), oracle).await).await.is_empty()
    }
}

/// The token that the kernels end with, if they fit the context without it.
async fn terminator(kernels: &[Word], context: &Context<Token>, oracle: &Oracle<'_>) -> Option<Token> {
    let last = *kernels.first()?.last()?;
    let bare =
        |kernel: &Word| kernel.strip_suffix(&[last]).filter(|rest| !rest.is_empty()).map(|rest| context.wrap(rest));
    hold(kernels.iter().map(bare).collect::<Option<Vec<_>>>()?, oracle).await.then_some(last)
}
