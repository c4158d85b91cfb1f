//! Finding one edge, state or module that brings the network nearer to deriving a word.
//!
//! The innermost module that the trouble is a member of has to learn it. In that module, the last state is sought from
//! which the rest of the word is still accepted. From there a phrase is called if one fits, and an old state is
//! entered if one fits.

use std::cmp::Reverse;
use std::ops::Range;

use hashbrown::HashSet;

use super::chart::Chart;
use super::engine::{Engine, Lesson, Oracle};
use super::fits::hold;
use super::nesting::Nested;
use super::network::{Edge, Label, ModuleId, StateId, Word};
use crate::grammar::Context;
use crate::learner::Token;
use crate::learner::asker::{filter, gallop};

/// A state that reads so many more tokens of a word is as likely a target as any.
const FAR: usize = 40;

/// The most targets that are tried for an edge, and the most ends for a phrase.
const MOST_TARGETS: usize = 8;
const MOST_ENDS: usize = 6;

/// For an edge with a longer prefix, all targets are tried. So no state comes twice without end, and learning converges.
const LONGEST_UNCHECKED: usize = 60;

/// What a lesson has shown.
pub(super) enum Finding {
    Link(Edge),
    /// An edge leads to a new state, from which the suffix ends the module.
    State {
        from: StateId,
        label: Label,
        kernels: Vec<Word>,
        suffix: Word,
    },
    /// No module has this bracket group and suits its place.
    Module {
        context: Context<Token>,
        span: Range<usize>,
    },
}

enum Outcome {
    Found(Finding),
    /// Another module has to learn this first.
    Defer(Lesson),
}

/// The work on one lesson. Places count from its start.
struct Examination<'e, 'o> {
    engine: &'e Engine,
    oracle: &'e Oracle<'o>,
    text: &'e Nested,
    module: ModuleId,
    offset: usize,
    word: &'e [Token],
    chart: Chart,
}

impl Engine {
    /// The lessons that have to come before this one, the innermost last, and what that one needs.
    pub(super) async fn examine(
        &self,
        text: &Nested,
        mut lesson: Lesson,
        mut chart: Chart,
        oracle: &Oracle<'_>,
    ) -> (Vec<Lesson>, Option<Finding>) {
        let mut lessons = Vec::<Lesson>::new();
        loop {
            let examination = Examination {
                engine: self,
                oracle,
                text,
                module: lesson.module,
                offset: lesson.span.start,
                word: &text.tokens[lesson.span.clone()],
                chart,
            };
            lesson = match examination.run().await {
                Some(Outcome::Found(finding)) => return (lessons, Some(finding)),
                Some(Outcome::Defer(inner))
                    if lessons.iter().all(|outer| (outer.module, &outer.span) != (inner.module, &inner.span)) =>
                {
                    inner
                }
                _ => return (lessons, None),
            };
            chart = self.chart(lesson.module, &text.tokens[lesson.span.clone()]);
            lessons.push(lesson.clone());
        }
    }
}

impl Examination<'_, '_> {
    async fn run(&self) -> Option<Outcome> {
        let places: Vec<_> =
            (0..=self.chart.frontier()).rev().filter(|&place| self.chart.states(place).next().is_some()).collect();
        self.oracle.expect([self.engine.fits(self.module, &[], self.word, self.oracle)]);
        self.oracle.expect(places.iter().take(4).map(|&place| self.viable(place)));
        for (module, origin, returns) in self.open_calls() {
            if self.begins_another(module, origin) {
                continue;
            }
            let ends = self.ends(module, origin, &returns);
            self.oracle.expect(ends.iter().map(|&end| self.can_learn(module, &self.word[origin..end])));
            for end in ends {
                if self.can_learn(module, &self.word[origin..end]).await {
                    match self.last_element(module, origin..end).await {
                        start if start > origin && self.engine.derives(module, &self.word[start..end]) => break,
                        start => return Some(self.defer(module, start..end)),
                    }
                }
            }
        }
        // The oracle may have no answer for an example in this form. Then each state would be new.
        if !self.engine.fits(self.module, &[], self.word, self.oracle).await {
            return None;
        }
        let start = self.engine.network[self.module].start;
        // The loss is usually recent.
        let place = places[gallop(places.len() - 1, async |index| self.viable(places[index]).await.is_some()).await];
        self.go_on(self.viable(place).await.unwrap_or(start), place).await
    }

    async fn can_learn(&self, module: ModuleId, text: &[Token]) -> bool {
        !self.engine.failures.contains(&(module, text.to_vec()))
            && self.engine.is_member(module, text, self.oracle).await
    }

    /// Where a member of a module begins, or the last of the members that it is a list of.
    async fn last_element(&self, module: ModuleId, Range { start, end }: Range<usize>) -> usize {
        let (engine, exit) = (self.engine, self.engine.network[module].exit);
        if engine.lists.contains(&engine.base(module)) {
            let chart = engine.chart(module, &self.word[start..end]);
            let joints = std::iter::successors(self.item_end(start), |&place| self.item_end(place));
            let joints = joints.take_while(|&joint| joint < end && joint - start <= chart.frontier());
            for joint in Vec::from_iter(joints.filter(|joint| chart.reaches(exit, joint - start))).into_iter().rev() {
                if self.can_learn(module, &self.word[joint..end]).await {
                    return joint;
                }
            }
        }
        start
    }

    fn defer(&self, module: ModuleId, span: Range<usize>) -> Outcome {
        Outcome::Defer(Lesson { module, span: self.offset + span.start..self.offset + span.end })
    }

    /// Where the token or the bracket group at a place ends, unless it is the closer of one that began before.
    fn item_end(&self, place: usize) -> Option<usize> {
        Some(self.text.item_end(self.offset + place)? - self.offset).filter(|&end| end <= self.word.len())
    }

    /// The calls that are under way where the parse is stuck, the innermost first, with the states that they return to.
    fn open_calls(&self) -> Vec<(ModuleId, usize, Vec<StateId>)> {
        let network = &self.engine.network;
        let (mut open, mut seen, mut calls) =
            (self.chart.items(self.chart.frontier()).to_vec(), HashSet::new(), Vec::new());
        while let Some(item) = open.pop() {
            let (module, origin) = (network[item.state].module, item.origin as usize);
            if item.origin != Chart::ROOT && seen.insert((module, origin)) {
                open.extend(self.chart.callers(module, origin).map(|(caller, _)| caller));
                calls.push((
                    module,
                    origin,
                    Vec::from_iter(self.chart.callers(module, origin).map(|(_, edge)| edge.to)),
                ));
            }
        }
        // Of the calls that begin at one place, a callee has begun after its caller.
        let order = |module: ModuleId, origin| {
            self.chart.items(origin).iter().position(|item| item.state == network[module].start)
        };
        let weight = |module: ModuleId| network[module].opener.map(|_| self.engine.visits(network[module].exit));
        calls.sort_by_cached_key(|&(module, origin, _)| Reverse((origin, weight(module), order(module, origin))));
        calls
    }

    /// Whether a phrase is whole where the parse is stuck, and another follows, or the separator of a list of them.
    fn begins_another(&self, module: ModuleId, origin: usize) -> bool {
        let (engine, network, place) = (self.engine, &self.engine.network, self.chart.frontier());
        let is_whole = network.is_phrase(module)
            && self
                .chart
                .items(place)
                .iter()
                .any(|item| item.state == network[module].exit && item.origin as usize == origin);
        self.word.get(place).filter(|_| is_whole).is_some_and(|&next| {
            engine.lists.contains(&module) && network[module].first.contains(next.0 as usize)
                || engine.partings.contains(&(engine.base(module), next))
        })
    }

    /// Where a call may end, if it is to read the token at which the parse is stuck.
    fn ends(&self, module: ModuleId, origin: usize, returns: &[StateId]) -> Vec<usize> {
        let (engine, network) = (self.engine, &self.engine.network);
        let joints = std::iter::successors(self.item_end(origin), |&place| self.item_end(place));
        if !network.is_phrase(module) {
            return joints.take(1).filter(|&end| end > self.chart.frontier().max(origin + 1)).collect();
        }
        let is_parting =
            |end: usize| self.word.get(end).is_some_and(|&next| engine.partings.contains(&(engine.base(module), next)));
        let joints: Vec<_> = joints
            .filter(|&end| {
                end + usize::from(is_parting(end)) > self.chart.frontier() && (module != self.module || origin > 0)
            })
            .take(FAR)
            .collect();
        let can_end = |&end: &usize| {
            network[module]
                .contexts
                .iter()
                .any(|context| engine.neighbours.contains(&[Some(self.word[end - 1]), context.right.first().copied()]))
        };
        let can_return =
            |&end: &usize| self.item_end(end).is_none() || returns.iter().any(|&state| self.reach(state, end, 1) > 0);
        let is_parted = |&end: &usize| self.word.get(end).is_some_and(|next| engine.hints.separators.contains(next));
        let near = joints
            .iter()
            .copied()
            .filter(|end| can_end(end) || is_parted(end))
            .enumerate()
            .filter(|(index, end)| *index < 2 || is_parted(end) || can_return(end));
        near.map(|(_, end)| end).take(MOST_ENDS).collect()
    }

    /// How many tokens from a place on a state reads, up to a limit. To end its module there counts as one.
    fn reach(&self, state: StateId, place: usize, limit: usize) -> usize {
        let (network, word) = (&self.engine.network, &self.word[place..self.word.len().min(place + limit)]);
        let (chart, module) = (Chart::of(network, state, word, &self.engine.hints.kinds), network[state].module);
        let has_ended = chart.reaches(network[module].exit, chart.frontier());
        match chart.frontier() {
            read if has_ended && place + read == self.word.len() => limit,
            0 => usize::from(has_ended && module != self.module),
            read => read,
        }
    }

    /// A state at a place from which the oracle accepts the rest of the word.
    async fn viable(&self, place: usize) -> Option<StateId> {
        let (engine, network, own) = (self.engine, &self.engine.network, &self.engine.network[self.module]);
        let mut states: Vec<_> =
            self.chart.states(place).filter(|&state| state != own.start && state != own.exit).collect();
        states.sort_by_key(|&state| Reverse(engine.visits(state)));
        let closing = (place + usize::from(own.opener.is_some()) == self.word.len())
            .then(|| self.word.get(place).map_or(Label::Empty, |&closer| Label::Token(closer)));
        states.retain(|&from| closing.is_none_or(|label| !engine.is_barred(Edge { from, label, to: own.exit })));
        'states: for state in states {
            // The state's own prefix may go on in ways that the other edges to it cannot.
            let others = network[state].incoming.iter().filter(|edge| network.through(**edge) != network.prefix(state));
            let other = others.max_by_key(|edge| engine.weight(**edge)).map(|edge| network.through(*edge));
            for kernel in network[state].kernels.iter().chain(&other) {
                if !engine.fits(self.module, kernel, &self.word[place..], self.oracle).await {
                    continue 'states;
                }
            }
            return Some(state);
        }
        None
    }

    /// Finds the next edge from a state that is viable at a place.
    async fn go_on(&self, from: StateId, place: usize) -> Option<Outcome> {
        let (engine, network, own) = (self.engine, &self.engine.network, &self.engine.network[self.module]);
        let link = |label, to| {
            Some(Outcome::Found(Finding::Link(Edge { from, label, to })))
                .filter(|_| !network.has(Edge { from, label, to }))
        };
        match (own.opener, self.word.len() - place) {
            (None, _) if from == own.start => return self.enter(from, Label::Empty, 0).await,
            (None, 0) => return link(Label::Empty, own.exit),
            (Some(opener), _) if from == own.start => return self.enter(from, Label::Token(opener), 1).await,
            (Some(_), 0) => return None,
            (Some(_), 1) => return link(Label::Token(self.word[place]), own.exit),
            _ => {}
        }
        // An element of a list does not go on with another.
        if engine.is_whole_element(from) && self.can_learn(self.module, &self.word[place..]).await {
            return None;
        }
        let phrases = self.phrases(from, place);
        self.oracle.expect(phrases.iter().map(|&(phrase, end)| self.suits(from, phrase, end)));
        for (phrase, end) in phrases {
            if self.suits(from, phrase, end).await
                && let Some(outcome) = self.enter(from, Label::Call(phrase), end).await
            {
                return Some(outcome);
            }
        }
        let Some(end) = self
            .item_end(place)
            .filter(|&end| end > place + 1 && end + usize::from(own.opener.is_some()) <= self.word.len())
        else {
            let token = self.word[place];
            if engine.partings.contains(&(engine.base(self.module), token))
                && engine.is_member(self.module, network.prefix(from), self.oracle).await
            {
                return None;
            }
            for &wider in engine.hints.kinds.get(token.0 as usize).into_iter().flatten() {
                if engine
                    .fits(self.module, &[network.prefix(from), &[wider]].concat(), &self.word[place + 1..], self.oracle)
                    .await
                {
                    return self.enter(from, Label::Token(wider), place + 1).await;
                }
            }
            return self.enter(from, Label::Token(token), place + 1).await;
        };
        let group = &self.word[place..end];
        let modules = network.modules().filter(|&module| network[module].opener == Some(group[0]));
        let mut modules: Vec<_> = modules
            .map(|module| {
                (
                    network.reading(from, Label::Call(module)).next().is_some(),
                    engine.derives(module, group),
                    engine.visits(network[module].exit),
                    Reverse(module),
                )
            })
            .collect();
        modules.sort_unstable_by_key(|&rank| Reverse(rank));
        let mut has_suited = false;
        for (_, is_derived, _, Reverse(module)) in modules {
            if (is_derived || self.can_learn(module, group).await) && self.suits(from, module, end).await {
                let outcome = if is_derived {
                    self.enter(from, Label::Call(module), end).await
                } else {
                    Some(self.defer(module, place..end))
                };
                if outcome.is_some() {
                    return outcome;
                }
                has_suited |= network.kernels(module)[0] == group;
            }
        }
        let context = engine.place(from, &self.word[end..]);
        let is_right = !has_suited
            && network
                .modules()
                .all(|module| network[module].opener != Some(group[0]) || network[module].contexts[0] != context)
            && hold([context.wrap(group)], self.oracle).await;
        is_right.then(|| Outcome::Found(Finding::Module { context, span: self.offset + place..self.offset + end }))
    }

    /// The phrases that begin at a place, with their ends, the longest first.
    fn phrases(&self, from: StateId, place: usize) -> Vec<(ModuleId, usize)> {
        let network = &self.engine.network;
        let last = self.word.len() - usize::from(network[self.module].opener.is_some());
        let (mut found, is_initial) = (Vec::new(), network.is_initial(from));
        for phrase in network.modules().filter(|&module| {
            network.is_phrase(module)
                && !self.engine.would_repeat(from, Label::Call(module))
                && (!is_initial
                    || !network.begins_with(module, self.module)
                        && self.engine.base(module) != self.engine.base(self.module))
        }) {
            let chart = self.engine.chart(phrase, &self.word[place..last]);
            let joints = std::iter::successors(self.item_end(place), |&end| self.item_end(end))
                .take_while(|end| end - place <= chart.frontier());
            let ends: Vec<_> = joints.filter(|end| chart.reaches(network[phrase].exit, end - place)).collect();
            found.extend(ends.into_iter().rev().take(2).map(|end| (phrase, end)));
        }
        found.sort_by_key(|&(phrase, end)| (Reverse(end), phrase));
        found
    }

    /// Whether a module can be called from a state, with the word going on at `end`.
    async fn suits(&self, from: StateId, callee: ModuleId, end: usize) -> bool {
        let engine = self.engine;
        let place = engine.place(from, &self.word[end..]);
        let objections = engine.objections(from, callee).flat_map(|member| {
            engine.network[from].kernels.iter().map(move |kernel| [&kernel[..], member, &self.word[end..]].concat())
        });
        let objections = objections.map(|text| engine.network[self.module].contexts[0].wrap(&text));
        hold([place.wrap(&engine.network.kernels(callee)[0])].into_iter().chain(objections), self.oracle).await
            && engine.can_call(callee, &place, self.oracle).await
    }

    /// Finds the target of an edge, after which the word goes on at `place`.
    async fn enter(&self, from: StateId, label: Label, place: usize) -> Option<Outcome> {
        let (engine, network, own) = (self.engine, &self.engine.network, &self.engine.network[self.module]);
        let (prefix, rest) = ([network.prefix(from), network.text(&label)].concat(), &self.word[place..]);
        let is_exhaustive = prefix.len() > LONGEST_UNCHECKED;
        let is_open = |&to: &StateId| {
            to != own.start
                && to != own.exit
                && (!network[to].incoming.is_empty() || engine.enriched.contains(&to))
                && !network.has(Edge { from, label, to })
                && !engine.is_barred(Edge { from, label, to })
        };
        let ranked = own.states.iter().copied().filter(is_open).filter_map(|to| {
            let reach = if network[to].outgoing.is_empty() { 0 } else { self.reach(to, place, FAR) };
            let is_alike = network[to].incoming.iter().any(|edge| edge.label == label);
            (is_exhaustive || reach > 0 || is_alike).then_some((
                reach,
                reach < FAR && is_alike,
                network[to].outgoing.len(),
                Reverse(to),
            ))
        });
        let mut ranked: Vec<_> = ranked.collect();
        ranked.sort_unstable_by_key(|&rank| Reverse(rank));
        let others = engine.other_prefixes(from, label);
        let targets = ranked.iter().take(MOST_TARGETS).map(|rank| rank.3.0);
        self.oracle.expect(targets.map(|to| engine.can_enter(&prefix, to, self.oracle)));
        self.oracle.expect([engine.fits(self.module, &prefix, rest, self.oracle)]);
        'targets: for (reach, .., Reverse(to)) in
            ranked.into_iter().take(if is_exhaustive { usize::MAX } else { MOST_TARGETS })
        {
            let kernels = network[to].kernels.iter().filter(|_| reach < FAR);
            self.oracle.expect(kernels.clone().map(|kernel| engine.fits(self.module, kernel, rest, self.oracle)));
            if !engine.can_enter(&prefix, to, self.oracle).await {
                continue;
            }
            let tests = others.iter().flat_map(|other| {
                network[to].witnesses.iter().map(move |witness| network.sentence(self.module, other, witness))
            });
            if !filter(tests, async |sentence| self.oracle.rejects(sentence.clone()).await).await.is_empty() {
                continue;
            }
            for kernel in kernels {
                if !engine.fits(self.module, kernel, rest, self.oracle).await {
                    continue 'targets;
                }
            }
            return Some(Outcome::Found(Finding::Link(Edge { from, label, to })));
        }
        if !engine.fits(self.module, &prefix, rest, self.oracle).await {
            return None;
        }
        // The first kernel of a phrase may go on in ways that others cannot.
        let second = if let Label::Call(callee) = label
            && network.is_phrase(callee)
        {
            network.kernels(callee).get(1)
        } else {
            None
        };
        let second = filter(second.map(|kernel| [network.prefix(from), kernel].concat()), async |prefix| {
            engine.fits(self.module, prefix, rest, self.oracle).await
        })
        .await;
        let kernels = [vec![prefix], second].concat();
        let twins = network
            .reading(from, label)
            .map(|edge| edge.to)
            .filter(|&to| network[to].kernels == kernels && network[to].incoming.len() == 1);
        let twins = Vec::from_iter(twins);
        // The search for the last viable place may have passed over a state that is just this one.
        match twins.iter().find(|&&twin| engine.banned.iter().all(|banned| banned.from != twin)) {
            Some(&twin) => Box::pin(self.go_on(twin, place)).await,
            None => (twins.len() < 2)
                .then(|| Outcome::Found(Finding::State { from, label, kernels, suffix: rest.to_vec() })),
        }
    }
}
