//! Removes cycles and left recursion, and keeps the language. Rules that have no part in either stay as they are.

use std::collections::BTreeMap;

use hashbrown::{HashMap, HashSet};

use super::rules::{Body, nonterminal};
use super::{ExportError, MOST_RULES};
use crate::grammar::components::components;
use crate::grammar::groups::Groups;
use crate::grammar::{Grammar, Item, NonterminalId};

/// A way in which a nonterminal `A` can derive itself.
#[derive(Clone, Copy, Debug)]
pub(super) enum Recursion {
    /// `A` derives `A` alone.
    Cycle,
    /// `A` derives `A` and then anything.
    Left,
}

/// Which nonterminals derive the empty word. Those added later do not.
struct Nullable(Vec<bool>);

impl Nullable {
    fn item(&self, item: &Item<char>) -> bool {
        nonterminal(item).is_some_and(|id| self.0.get(id.index()) == Some(&true))
    }

    /// The items that a word of the body can begin in.
    fn leading<'a>(&self, body: &'a [Item<char>]) -> &'a [Item<char>] {
        body.iter().position(|item| !self.item(item)).map_or(body, |last| &body[..=last])
    }

    /// The items that a word of the body can lie in wholly.
    fn spanning<'a>(&self, body: &'a [Item<char>]) -> &'a [Item<char>] {
        let mut solid = body.iter().filter(|item| !self.item(item));
        match (solid.next(), solid.next()) {
            (None, _) => body,
            (Some(only), None) => std::slice::from_ref(only),
            _ => &[],
        }
    }
}

impl Grammar<char> {
    /// No nonterminal of the result derives itself alone, so each word has finitely many trees.
    ///
    /// # Complexity
    /// The grammar grows by a constant factor at most.
    pub(super) fn without_cycles(mut self) -> Self {
        self.expose(Recursion::Cycle);
        self
    }

    /// The left-corner transformation, on one group of mutually left-recursive nonterminals at a time, with the
    /// rules shared among its members (Moore 2000). It removes cycles too.
    ///
    /// # Complexity
    /// Linear growth, plus O(n p) short rules for a group with p pairs "`A` begins with `B`" and n members that are
    /// used in other places than those.
    pub(super) fn without_left_recursion(mut self) -> Result<Self, ExportError> {
        self.turn_repetitions();
        self.expose(Recursion::Left);
        let group_of = self.recursive_groups(Recursion::Left);
        let mut entries: HashSet<_> = HashSet::from([self.start()]);
        for (head, body) in self.rules() {
            let recursive = leader_in_group(&group_of, head, body).is_some();
            entries.extend(body.iter().skip(usize::from(recursive)).filter_map(nonterminal));
        }
        let mut groups = BTreeMap::<NonterminalId, Vec<NonterminalId>>::new();
        for (id, group) in self.nonterminals().filter_map(|id| Some((id, group_of[id.index()]?))) {
            groups.entry(group).or_default().push(id);
        }
        let mut added = 0;
        for members in groups.values() {
            let corners = Corners::take(&mut self, members, &group_of);
            let goals: Vec<_> = members.iter().copied().filter(|id| entries.contains(id)).collect();
            added += goals.len() * (corners.seeds.len() + corners.steps.len());
            if added > MOST_RULES {
                return Err(ExportError::TooLarge { limit: MOST_RULES });
            }
            for goal in goals {
                corners.define(&mut self, goal, members);
            }
        }
        self.tidy();
        Ok(self)
    }

    /// For each nonterminal that is recursive in this way, the first of those that it is mutually recursive with.
    pub(super) fn recursive_groups(&self, recursion: Recursion) -> Vec<Option<NonterminalId>> {
        let nullable = Nullable(self.nullable());
        let edges = self.rules().flat_map(|(head, body)| {
            let items = match recursion {
                Recursion::Cycle => nullable.spanning(body),
                Recursion::Left => nullable.leading(body),
            };
            items.iter().filter_map(nonterminal).map(move |next| (head.0, next.0))
        });
        let graph = Groups::new(self.nonterminals.len(), edges);
        let component = components(self.nonterminals.len(), |id| graph[id as u32].iter().map(|&next| next as usize));
        let mut firsts = HashMap::new();
        let group = |id: NonterminalId| {
            let own = component[id.index()];
            let recursive = graph[id.0].iter().any(|&next| component[next as usize] == own);
            recursive.then(|| *firsts.entry(own).or_insert(id))
        };
        self.nonterminals().map(group).collect()
    }

    /// `A ::= "" | A x` becomes `A ::= "" | x A`. This commonest left recursion needs no further nonterminals.
    fn turn_repetitions(&mut self) {
        for head in self.nonterminals() {
            let bodies = &mut self.nonterminals[head.index()].bodies;
            if bodies.iter().filter_map(|body| body.first()).all(|first| *first == Item::Nonterminal(head)) {
                bodies.iter_mut().filter(|body| !body.is_empty()).for_each(|body| body.rotate_left(1));
            }
        }
    }

    /// Leaves this kind of recursion no empty word to hide behind. Afterwards there is no cycle, no recursive
    /// nonterminal derives the empty word, and nor does the first item of its bodies.
    fn expose(&mut self, recursion: Recursion) {
        self.shorten_nullable_runs();
        let (nullable, group_of) = (Nullable(self.nullable()), self.recursive_groups(recursion));
        Splitter { grammar: self, nullable, group_of, non_empty: HashMap::new(), pending: Vec::new() }.run();
        self.tidy();
        self.merge_unit_cycles();
        self.tidy();
    }

    /// [`Splitter`] copies a body once for each nullable item in a row, so long rows become chains of rules.
    fn shorten_nullable_runs(&mut self) {
        const LONGEST: usize = 6;
        let nullable = Nullable(self.nullable());
        for head in self.nonterminals() {
            for body in self.take_bodies(head) {
                let mut short = Vec::new();
                for run in body.chunk_by(|left, right| nullable.item(left) && nullable.item(right)) {
                    let mut chunks = run.chunks(LONGEST).rev();
                    let last = chunks.next().unwrap_or_default().to_vec();
                    short.extend(chunks.fold(last, |rest, chunk| {
                        [chunk, &[Item::Nonterminal(self.add_helper(head, "rest", vec![rest]))]].concat()
                    }));
                }
                self.add_rule(head, short);
            }
        }
    }

    /// Nonterminals on a cycle have the same language. Every cycle must consist of unit rules.
    fn merge_unit_cycles(&mut self) {
        let group_of = self.recursive_groups(Recursion::Cycle);
        let merged = |id: NonterminalId| group_of[id.index()].unwrap_or(id);
        for head in self.nonterminals() {
            for mut body in self.take_bodies(head) {
                for item in &mut body {
                    if let Item::Nonterminal(id) = item {
                        *id = merged(*id);
                    }
                }
                if body != [Item::Nonterminal(merged(head))] {
                    self.add_rule(merged(head), body);
                }
            }
        }
    }
}

/// The body's first item, if it is mutually recursive with the head.
fn leader_in_group(
    group_of: &[Option<NonterminalId>],
    head: NonterminalId,
    body: &[Item<char>],
) -> Option<NonterminalId> {
    let group = group_of[head.index()]?;
    nonterminal(body.first()?).filter(|leader| group_of[leader.index()] == Some(group))
}

/// Splits nullable nonterminals into `A ::= "" | A_nonempty`, where recursion passes through or behind them.
struct Splitter<'a> {
    grammar: &'a mut Grammar<char>,
    nullable: Nullable,
    group_of: Vec<Option<NonterminalId>>,
    non_empty: HashMap<NonterminalId, NonterminalId>,
    /// Bodies whose non-empty words the nonterminal is still to be given.
    pending: Vec<(NonterminalId, Vec<Body>)>,
}

impl Splitter<'_> {
    fn run(mut self) {
        for id in self.grammar.nonterminals() {
            if self.group_of[id.index()].is_some() {
                self.non_empty(id);
            }
        }
        while let Some((head, bodies)) = self.pending.pop() {
            for body in bodies.iter().flat_map(|body| self.non_empty_bodies(body)).collect::<Vec<_>>() {
                let (leader, rest) = body.split_at(1);
                let recursive = leader_in_group(&self.group_of, head, leader).is_some();
                if recursive && rest.iter().all(|item| self.nullable.item(item)) {
                    // The unit rule within `A ::= B nullable` may close a cycle, so it must stand alone.
                    for rest in self.non_empty_bodies(rest).iter().chain([&Vec::new()]) {
                        self.grammar.add_rule(head, [leader, rest].concat());
                    }
                } else {
                    self.grammar.add_rule(head, body);
                }
            }
        }
    }

    /// A nonterminal for the non-empty words of this one, whose bodies will begin with no nullable item.
    fn non_empty(&mut self, id: NonterminalId) -> NonterminalId {
        if let Some(&known) = self.non_empty.get(&id) {
            return known;
        }
        let bodies = self.grammar.take_bodies(id);
        let mut non_empty = id;
        if self.nullable.0[id.index()] {
            non_empty = self.grammar.add_helper(id, "nonempty", Vec::new());
            self.group_of.push(self.group_of[id.index()]);
            self.grammar.add_rule(id, []);
            self.grammar.add_rule(id, [Item::Nonterminal(non_empty)]);
        }
        self.non_empty.insert(id, non_empty);
        self.pending.push((non_empty, bodies));
        non_empty
    }

    /// The body's non-empty words, as one body for each item that they can begin in.
    fn non_empty_bodies(&mut self, body: &[Item<char>]) -> Vec<Body> {
        let starts = 0..self.nullable.leading(body).len();
        let from = |start: usize| {
            let mut body = body[start..].to_vec();
            if let Some(id) = nonterminal(&body[0]).filter(|_| self.nullable.item(&body[0])) {
                body[0] = Item::Nonterminal(self.non_empty(id));
            }
            body
        };
        starts.map(from).collect()
    }
}

/// The rules of a left-recursive group, as a word's leftmost branch uses them from the bottom up.
struct Corners {
    /// For a member, its words that begin outside the group.
    seeds: Vec<(NonterminalId, Body)>,
    /// For `(leader, head)`, what follows `leader` in the rules of `head`.
    steps: Vec<((NonterminalId, NonterminalId), Body)>,
}

impl Corners {
    fn take(grammar: &mut Grammar<char>, members: &[NonterminalId], group_of: &[Option<NonterminalId>]) -> Self {
        let mut corners = Self { seeds: Vec::new(), steps: Vec::new() };
        for &head in members {
            let mut by_leader = BTreeMap::<Option<NonterminalId>, Vec<Body>>::new();
            for body in grammar.take_bodies(head) {
                let leader = leader_in_group(group_of, head, &body);
                by_leader.entry(leader).or_default().push(body[usize::from(leader.is_some())..].to_vec());
            }
            for (leader, bodies) in by_leader {
                match leader {
                    None => corners.seeds.push((head, grammar.short_body(head, "first", bodies))),
                    Some(leader) => corners.steps.push(((leader, head), grammar.short_body(head, "more", bodies))),
                }
            }
        }
        corners
    }

    /// Gives `goal` rules that start with a seed, and climb by steps until they have built a `goal`.
    fn define(&self, grammar: &mut Grammar<char>, goal: NonterminalId, members: &[NonterminalId]) {
        let mut rest_after = HashMap::new();
        for &member in members {
            let (role, bodies) = if member == goal {
                ("rest".to_owned(), vec![Vec::new()])
            } else {
                (format!("after_{}", grammar.name(member)), Vec::new())
            };
            rest_after.insert(member, grammar.add_helper(goal, &role, bodies));
        }
        let climbing = |body: &Body, built| [body, &[Item::Nonterminal(rest_after[built])][..]].concat();
        for (built, seed) in &self.seeds {
            grammar.add_rule(goal, climbing(seed, built));
        }
        for ((leader, built), step) in &self.steps {
            grammar.add_rule(rest_after[leader], climbing(step, built));
        }
    }
}
