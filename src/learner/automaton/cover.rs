//! Cover: make the network derive the examples.
//!
//! Many examples are worked on side by side. Each round [examines](super::examine) them on the same network, and then
//! applies what they have shown.

use std::collections::VecDeque;

use hashbrown::{HashMap, HashSet};

use super::engine::{Engine, Example, Lesson, Oracle, Progress, edges_of};
use super::examine::Finding;
use super::fits::hold;
use super::network::{Edge, Label, ModuleId};
use crate::learner::Token;
use crate::learner::asker::{all, pause};

/// The most examples that are examined in one round.
const WIDEST_ROUND: usize = 64;

/// A lesson is given up after so many rounds in which it is read no further.
const LONGEST_STALL: usize = 64;

/// The work on one example.
struct Task {
    example: usize,
    /// Each waits for the next.
    lessons: Vec<Lesson>,
    /// How many more rounds it may take.
    patience: usize,
    /// For each lesson: how far it has been read, and for how many rounds no further.
    frontiers: HashMap<(ModuleId, usize), (usize, usize)>,
}

/// What a new state or module may have in common with another of the same round.
#[derive(PartialEq, Eq, Hash)]
enum Novelty {
    Reading(ModuleId, Label),
    Before(ModuleId, Option<Token>),
    Opener(Token),
}

impl Task {
    fn new(index: usize, example: &Example) -> Self {
        let length = example.text.tokens.len();
        Self {
            example: index,
            lessons: vec![Lesson { module: example.module, span: 0..length }],
            patience: 8 * (length + 8),
            frontiers: HashMap::new(),
        }
    }

    /// Notes how far the last lesson has been read, and says whether it is in vain.
    fn is_stalled(&mut self, frontier: usize) -> bool {
        let Some(Lesson { module, span }) = self.lessons.last() else { return false };
        let (furthest, rounds) = self.frontiers.entry((*module, span.start)).or_default();
        *rounds = if frontier > *furthest { 0 } else { *rounds + 1 };
        *furthest = frontier.max(*furthest);
        *rounds > LONGEST_STALL
    }
}

impl Engine {
    pub(super) async fn cover(&mut self, oracle: &Oracle<'_>) {
        oracle.begin("cover");
        self.network.refresh();
        let open = self.examples.iter().enumerate().filter(|(_, example)| matches!(example.progress, Progress::Open));
        let mut queue = VecDeque::from_iter(open.map(|(index, example)| Task::new(index, example)));
        while !queue.is_empty() {
            // While the network is small, most examples would show the same thing.
            let room = (1 + self.network.edge_count() / 16).min(WIDEST_ROUND);
            let (mut chosen, mut troubles, mut parked) = (Vec::new(), HashSet::new(), Vec::new());
            while chosen.len() < room
                && parked.len() <= room
                && let Some(mut task) = queue.pop_front()
            {
                pause().await;
                while let Some(Lesson { module, span }) = task.lessons.last().cloned() {
                    let word = &self.examples[task.example].text.tokens[span];
                    let (chart, exit) = (self.chart(module, word), self.network[module].exit);
                    if chart.is_abandoned {
                        log::debug!("too ambiguous: <{}> {}", module.0, self.show(word));
                        self.settle(task.example, None);
                        break;
                    }
                    if !chart.reaches(exit, word.len()) {
                        let states = Vec::from_iter(chart.items(chart.frontier()).iter().map(|item| item.state));
                        if troubles.insert((states, word.get(chart.frontier()).copied())) {
                            chosen.push((task, chart))
                        } else {
                            parked.push(task)
                        }
                        break;
                    }
                    task.lessons.pop();
                    if task.lessons.is_empty() {
                        self.settle(task.example, Some(edges_of(&chart.steps(exit))));
                    }
                }
            }
            let examine = |(task, chart): &(Task, _)| {
                self.examine(
                    &self.examples[task.example].text,
                    task.lessons[task.lessons.len() - 1].clone(),
                    Clone::clone(chart),
                    oracle,
                )
            };
            let findings = all(chosen.iter().map(examine)).await;
            let (mut novelties, mut going) = (HashSet::new(), Vec::new());
            for ((mut task, chart), (lessons, finding)) in chosen.into_iter().zip(findings) {
                let is_stalled = task.is_stalled(chart.frontier());
                task.lessons.extend(lessons);
                task.patience = task.patience.saturating_sub(1);
                match finding.filter(|_| task.patience > 0 && !is_stalled) {
                    Some(finding) => {
                        self.apply(finding, &mut task, &mut novelties);
                        going.push(task);
                    }
                    None => {
                        let Some(Lesson { module, span }) = task.lessons.pop() else { continue };
                        let member = self.examples[task.example].text.tokens[span].to_vec();
                        log::debug!("given up {}: <{}> {}", task.lessons.len(), module.0, self.show(&member));
                        if !task.lessons.is_empty() && task.patience > 0 && self.failures.insert((module, member)) {
                            going.push(task);
                        } else {
                            self.settle(task.example, None);
                        }
                    }
                }
            }
            going.into_iter().rev().for_each(|task| queue.push_front(task));
            queue.extend(parked);
            self.network.refresh();
            self.shorten(oracle).await;
            oracle
                .report_covered(self.covered_examples().map(|example| example.copies).sum(), self.network.edge_count());
        }
    }

    /// Two new things of one kind may be the same, so the second waits until the first is a candidate.
    fn apply(&mut self, finding: Finding, task: &mut Task, novelties: &mut HashSet<Novelty>) {
        match finding {
            Finding::Link(edge) if self.network.has(edge) => {}
            Finding::Link(edge) => {
                log::debug!("link {}", self.describe(edge));
                self.network.link(edge);
            }
            Finding::State { from, label, kernels, suffix } => {
                let module = self.network[from].module;
                let keys = [Novelty::Reading(module, label), Novelty::Before(module, suffix.first().copied())];
                if keys.iter().all(|key| !novelties.contains(key)) {
                    novelties.extend(keys);
                    let to = self.network.add_state(module, Vec::new(), suffix);
                    self.network[to].kernels = kernels;
                    log::debug!("state {}", self.describe(Edge { from, label, to }));
                    self.network.link(Edge { from, label, to });
                }
            }
            Finding::Module { context, span } => {
                let kernel = self.examples[task.example].text.tokens[span.clone()].to_vec();
                if novelties.insert(Novelty::Opener(kernel[0])) {
                    log::debug!(
                        "module <{}> {} [[{}]]",
                        self.network.modules().len(),
                        self.show(&context.left),
                        self.show(&kernel)
                    );
                    let module = self.network.add_module(Some(kernel[0]), vec![context], vec![kernel]);
                    self.raw_contexts.insert(module);
                    self.raw_kernels.insert(module);
                    task.lessons.push(Lesson { module, span });
                }
            }
        }
    }

    /// A new module begins with a context and a kernel from an example. Once it has paths, they give short ones.
    async fn shorten(&mut self, oracle: &Oracle<'_>) {
        let network = &self.network;
        let complete =
            Vec::from_iter(self.raw_kernels.iter().copied().filter(|&module| network[network[module].start].is_live));
        let kernels = all(complete.iter().map(async |&module| {
            // A call is the most telling part.
            let is_telling =
                |edge: &Edge| matches!(edge.label, Label::Call(callee) if !self.raw_kernels.contains(&callee));
            let edges = network.edges_of(module).filter(|edge| network[edge.to].is_live);
            let edge = edges.max_by_key(|edge| {
                (
                    is_telling(edge),
                    if is_telling(edge) { 0 } else { network.member(*edge).len() },
                    std::cmp::Reverse(edge.from),
                )
            })?;
            self.is_member(module, &network.member(edge), oracle).await.then(|| network.member(edge))
        }));
        for (kernel, module) in kernels.await.into_iter().zip(complete) {
            let exit = self.network[module].exit;
            kernel.into_iter().for_each(|kernel| self.network[exit].kernels[0] = kernel);
            self.raw_kernels.remove(&module);
        }
        let network = &self.network;
        let is_settled =
            |edge: &&Edge| network[edge.to].is_live && !self.raw_contexts.contains(&network[edge.from].module);
        let called = Vec::from_iter(
            self.raw_contexts
                .iter()
                .filter_map(|&module| Some((module, *network[module].callers.first().filter(is_settled)?))),
        );
        let contexts = all(called.iter().map(async |&(module, edge)| {
            let (place, raw) = (self.place(edge.from, &network[edge.to].suffix), &network[module].contexts[0]);
            let is_shorter = place.left.len() + place.right.len() < raw.left.len() + raw.right.len();
            (is_shorter && hold(network.kernels(module).iter().map(|kernel| place.wrap(kernel)), oracle).await)
                .then_some(place)
        }));
        for (context, (module, _)) in contexts.await.into_iter().zip(called) {
            context.into_iter().for_each(|context| self.network[module].contexts[0] = context);
            self.raw_contexts.remove(&module);
        }
    }
}
