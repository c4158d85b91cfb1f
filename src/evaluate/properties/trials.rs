//! Looks for strings and contexts that show a set to be no witness.

use std::sync::Arc;

use hashbrown::{HashMap, HashSet};

use super::distribution::{Distribution, HOLE, Piece};
use super::{LONGEST_PIECE, Sets, Strength};
use crate::grammar::{Item, NonterminalId};

const STRINGS: usize = 1_000;
const CONTEXTS: usize = 10_000;

/// However late a string or context comes, it is tried with this many of the other kind.
const FEWEST_PARTNERS: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Side {
    Contexts,
    Kernels,
}

pub(super) enum Fault {
    /// The set must stand for the string, and this context of its own does not take it.
    Lacks { string: Piece, context: Piece },
    /// The set stands for the string and must not. If the context is known, it rejects the string.
    Admits { string: Piece, context: Option<Piece> },
}

/// A rule, or the demand on a start symbol, that does not hold of what the sets stand for.
pub(super) struct Breach {
    /// `None` is the language, which must hold what each start symbol stands for.
    pub(super) head: Option<NonterminalId>,
    /// A context of the head that does not take the parts together.
    pub(super) context: Piece,
    /// A string for each item of the body, with the item if it has a set.
    pub(super) parts: Vec<(Option<NonterminalId>, Piece)>,
}

impl Breach {
    pub(super) fn string(&self) -> Piece {
        self.parts.iter().flat_map(|(_, part)| part).copied().collect()
    }
}

/// What is known of the closure of one nonterminal's strings.
struct Closure {
    strings: Vec<Piece>,
    /// The contexts that take one of the strings, and so all that might take every one.
    contexts: Vec<Piece>,
    /// For a context, how many of the first strings it is known to take.
    taken: HashMap<Piece, usize>,
    /// Contexts that take all the strings and have rejected something else. They are likely to do so again.
    telling: Vec<Piece>,
}

type Rule = (Option<NonterminalId>, Vec<Item<u32>>);

pub(super) struct Trials {
    pub(super) distribution: Distribution,
    pub(super) max_length: usize,
    /// The nonterminals that need a set.
    pub(super) useful: Vec<NonterminalId>,
    rules: Vec<Rule>,
    closures: HashMap<NonterminalId, Closure>,
    partners: HashMap<Vec<Piece>, Arc<[Piece]>>,
    /// Rules by index, with the sets of the head and the body for which they held.
    held: HashSet<(Side, usize, Vec<Vec<Piece>>)>,
}

impl Trials {
    /// The nonterminals past the first `named` stand for classes.
    pub(super) fn new(distribution: Distribution, named: usize, max_length: usize) -> Self {
        let grammar = &distribution.grammar;
        let start = grammar.start();
        let is_list = grammar.bodies(start).len() > 1
            && grammar
                .bodies(start)
                .iter()
                .all(|body| matches!(body[..], [Item::Nonterminal(id)] if id.index() < named))
            && grammar.rules().all(|(_, body)| !body.contains(&Item::Nonterminal(start)));
        let useful: Vec<_> = (grammar.nonterminals().take(named).skip(usize::from(is_list)))
            .filter(|&id| !distribution.strings_of(id).is_empty() && !distribution.contexts_of(id).is_empty())
            .collect();

        let starts = if is_list { grammar.bodies(start).to_vec() } else { vec![vec![Item::Nonterminal(start)]] };
        let own = grammar.rules().filter(|(head, _)| useful.contains(head));
        let mut rules: Vec<Rule> = starts.into_iter().map(|body| (None, body)).collect();
        rules.extend(own.map(|(head, body)| (Some(head), body.to_vec())));
        let is_useless =
            |item: &Item<u32>| matches!(item, Item::Nonterminal(id) if id.index() < named && !useful.contains(id));
        rules.retain(|(_, body)| !body.iter().any(is_useless));
        let (closures, partners, held) = Default::default();
        Self { distribution, max_length, useful, rules, closures, partners, held }
    }

    /// A set that is wrong can look right on all words of about its own length, so tests are longer than sets. For
    /// the same reason what judges a test is twice as long again, and so on.
    fn reach(&self, level: u32) -> usize {
        (3 * self.max_length + 8) << level
    }

    pub(super) fn first_fault(
        &mut self,
        side: Side,
        strength: Strength,
        sets: &Sets<Piece>,
    ) -> Option<(NonterminalId, Fault)> {
        if strength != Strength::VeryWeak {
            return self
                .useful
                .clone()
                .into_iter()
                .find_map(|id| Some((id, self.fault(side, strength, id, &sets[&id])?)));
        }
        let breach = self.breach(side, sets)?;
        let (string, context) = (breach.string(), breach.context);
        match breach.head {
            Some(head) => Some((head, Fault::Lacks { string, context })),
            None => Some((breach.parts[0].0?, Fault::Admits { string, context: Some(context) })),
        }
    }

    /// Why a set does not characterise its nonterminal strongly, or weakly.
    pub(super) fn fault(&mut self, side: Side, strength: Strength, id: NonterminalId, set: &[Piece]) -> Option<Fault> {
        let lacks = |trials: &mut Self, context: &Piece, strings| {
            trials.misfit(id, context, strings).map(|string| Fault::Lacks { string, context: context.clone() })
        };
        let admits = |trials: &mut Self, string: &Piece, contexts| {
            trials.excluder(id, string, contexts).map(|by| Fault::Admits { string: string.clone(), context: Some(by) })
        };
        let share = |rank: usize| (2 * STRINGS / (rank + 1)).max(FEWEST_PARTNERS);
        if side == Side::Kernels {
            return (set.iter().find_map(|string| admits(self, string, CONTEXTS)))
                .or_else(|| self.common_partners(set).iter().zip(0..).find_map(|(c, rank)| lacks(self, c, share(rank))))
                .or_else(|| (strength == Strength::Strong).then(|| self.underived_in_closure(id))?);
        }
        set.iter().find_map(|context| lacks(self, context, STRINGS)).or_else(|| {
            self.common_partners(set).iter().zip(0..).find_map(|(string, rank)| match strength {
                Strength::Strong if self.distribution.derives(id, string) => None,
                Strength::Strong => Some(Fault::Admits { string: string.clone(), context: None }),
                _ => admits(self, string, share(rank)),
            })
        })
    }

    /// Shows that a nonterminal's strings are not a closed set.
    fn underived_in_closure(&mut self, id: NonterminalId) -> Option<Fault> {
        let context = self.distribution.contexts_of(id).words().next()?;
        // Fewer than usual, since to find no context for a string counts against the set.
        let mut strings = self.distribution.partners(&context, self.reach(0)).take(STRINGS / 10);
        let string = strings
            .find(|string| !self.distribution.derives(id, string) && self.excluder(id, string, CONTEXTS).is_none())?;
        Some(Fault::Admits { string, context: None })
    }

    fn closure(&mut self, id: NonterminalId) -> (&mut Closure, &mut Distribution) {
        let (short, medium, long) = (self.reach(0), self.reach(1), self.reach(2));
        let distribution = &mut self.distribution;
        let closure = self.closures.entry(id).or_insert_with(|| {
            let strings: Vec<_> =
                distribution.strings_of(id).words_up_to(long.max(LONGEST_PIECE)).take(STRINGS).collect();
            // Any string would do, but the very shortest fit many contexts that the others do not.
            let telling = strings.iter().take(8).rfind(|string| string.len() <= short / 2).or(strings.first());
            let contexts = telling.into_iter().flat_map(|string| distribution.partners(string, medium));
            let contexts = contexts.take(CONTEXTS).collect();
            Closure { strings, contexts, taken: HashMap::new(), telling: Vec::new() }
        });
        (closure, distribution)
    }

    /// One of the first `strings` strings of the nonterminal that the context does not take.
    fn misfit(&mut self, id: NonterminalId, context: &Piece, strings: usize) -> Option<Piece> {
        let (closure, distribution) = self.closure(id);
        let taken = closure.taken.entry_ref(context).or_insert(0);
        for string in closure.strings.iter().take(strings).skip(*taken) {
            if !distribution.fits(context, string) {
                return Some(string.clone());
            }
            *taken += 1;
        }
        None
    }

    /// A context, among about the first `contexts`, that takes all the nonterminal's strings and not this one.
    fn excluder(&mut self, id: NonterminalId, string: &Piece, contexts: usize) -> Option<Piece> {
        let (closure, distribution) = self.closure(id);
        if distribution.derives(id, string) {
            return None;
        }
        if let Some(context) = closure.telling.iter().find(|context| !distribution.fits(context, string)) {
            return Some(context.clone());
        }
        for index in 0..contexts.min(closure.contexts.len()) {
            let context = self.closures[&id].contexts[index].clone();
            if !self.distribution.fits(&context, string) && self.misfit(id, &context, STRINGS).is_none() {
                self.closure(id).0.telling.push(context.clone());
                return Some(context);
            }
        }
        None
    }

    /// The first strings that fit all of a set of contexts, or the first contexts that take all of a set of strings.
    fn common_partners(&mut self, set: &[Piece]) -> Arc<[Piece]> {
        let (reach, distribution) = (self.reach(0), &mut self.distribution);
        let partners = self.partners.entry(set.to_vec()).or_insert_with(|| {
            // The longest member tends to have the fewest partners.
            let Some(longest) = set.iter().max_by_key(|member| member.len()) else { return Arc::default() };
            let tried = distribution.partners(longest, reach).take(CONTEXTS);
            let common = tried.filter(|partner| set.iter().all(|m| m == longest || distribution.fits(m, partner)));
            common.take(STRINGS).collect()
        });
        Arc::clone(partners)
    }

    /// The first rule that keeps the sets from being a sound pre-fixed point of the grammar.
    pub(super) fn breach(&mut self, side: Side, sets: &Sets<Piece>) -> Option<Breach> {
        for index in 0..self.rules.len() {
            let (head, body) = self.rules[index].clone();
            let with_set = |item: &Item<u32>| match item {
                Item::Nonterminal(id) if sets.contains_key(id) => Some(*id),
                _ => None,
            };
            let involved = head.into_iter().chain(body.iter().filter_map(with_set));
            let key = (side, index, involved.map(|id| sets[&id].clone()).collect());
            if self.held.contains(&key) {
                continue;
            }
            // One side has the sets themselves, and the other has what they stand for.
            let mut as_side = |id, wanted| match side == wanted {
                true => Arc::from(&sets[&id][..]),
                false => self.common_partners(&sets[&id]),
            };
            let mut choices = vec![head.map_or_else(|| Arc::from([vec![HOLE]]), |id| as_side(id, Side::Contexts))];
            let of_sets: Vec<_> = body.iter().map(|item| Some(as_side(with_set(item)?, Side::Kernels))).collect();
            choices.extend(body.iter().zip(of_sets).map(|(item, strings)| match item {
                Item::Nonterminal(id) => strings.unwrap_or_else(|| self.distribution.strings_of(*id).words().collect()),
                Item::Terminal(code) => Arc::from([vec![*code]]),
                Item::Class(_) | Item::Token(_) => Arc::from([]),
            }));
            for ranks in earliest_combinations(choices.iter().map(|choice| choice.len())) {
                let mut chosen = choices.iter().zip(ranks).map(|(choice, rank)| choice[rank].clone());
                let context = chosen.next()?;
                let breach = Breach { head, context, parts: body.iter().map(with_set).zip(chosen).collect() };
                if !self.distribution.fits(&breach.context, &breach.string()) {
                    return Some(breach);
                }
            }
            self.held.insert(key);
        }
        None
    }
}

/// Ways to take a rank below each length, by rising product of the ranks counted from one.
fn earliest_combinations(lengths: impl Iterator<Item = usize>) -> impl Iterator<Item = Vec<usize>> {
    const MOST: usize = 2 * STRINGS;
    let mut combinations = vec![(1, Vec::new())];
    for length in lengths {
        let extend = |(product, ranks): (usize, Vec<usize>)| {
            (0..length.min(MOST / product)).map(move |rank| (product * (rank + 1), [&ranks[..], &[rank]].concat()))
        };
        combinations = combinations.into_iter().flat_map(extend).collect();
        combinations.sort_by_key(|(product, _)| *product);
        combinations.truncate(MOST);
    }
    combinations.into_iter().map(|(_, ranks)| ranks)
}
