//! Phrases: modules without brackets, such as expressions, statements or types.
//!
//! Without them the network needs a copy of a phrase's states for each place that takes one, and has to learn each
//! copy. A phrase is a concept in the sense of the papers: the strings that fit a few *contexts*. It is called where a
//! few of those strings, its *kernels*, fit too.

mod absorb;
mod concept;
mod copies;
mod level;
mod usage;

use std::cmp::Reverse;
use std::ops::Range;

use hashbrown::HashSet;

use self::concept::{Concept, LEAST, Survey};
use self::level::Corpus;
use super::chart::Chart;
use super::engine::{Engine, Example, Oracle};
use super::fits::hold;
use super::nesting::Nested;
use super::network::{Edge, Label, ModuleId, Word};
use crate::grammar::Context;
use crate::learner::Token;
use crate::learner::asker::{all, filter, pause, windows};

/// So many places are looked at, and from so many of them a concept is grown.
const PLACES: usize = 120;
const TABLES: usize = 12;

/// A phrase learns up to so many constituents before the examples.
const SEEDS: usize = 60;

/// A phrase that is not trusted must save so many edges.
const LEAST_GAIN: usize = 12;

/// How many cuts of a context are tried in vain.
const PATIENCE: usize = 16;

/// The tokens on both sides of both ends of a cut.
type Seam = [Option<Token>; 4];

/// A phrase that the network does not have yet.
#[derive(Clone, Debug)]
pub(super) struct Proposal {
    concept: Concept,
    members: Vec<Word>,
    is_trusted: bool,
}

impl Engine {
    /// Adds the phrases of the examples, and lets each learn its commonest members.
    pub(super) async fn find_phrases(&mut self, texts: &[Nested], oracle: &Oracle<'_>) {
        oracle.begin("phrases");
        let corpus = Corpus::of(texts).await;
        self.nonsense = usage::nonsense(&corpus, self.hints.touch);
        let constituents = usage::constituents(&corpus, &self.hints.separators);
        let usages = usage::usages(&corpus, &constituents).await;
        let survey = Survey {
            corpus: &corpus,
            constituents: &constituents,
            usages: &usages,
            separators: &self.hints.separators,
            nonsense: &self.nonsense,
        };
        let mut seeds: Vec<_> = usages
            .iter()
            .map(|(_, usage)| (survey.beginnings(usage.keys().copied()), usage))
            .filter(|seed| seed.0 >= LEAST)
            .collect();
        seeds.sort_by_key(|(beginnings, usage)| Reverse(beginnings * usage.len()));
        let (mut known, mut tried) = (Vec::<Concept>::new(), Vec::<Vec<usize>>::new());
        for (_, seed) in seeds.into_iter().take(PLACES) {
            let rows = survey.rows(seed);
            let is_new =
                tried.iter().all(|other| 4 * rows.iter().filter(|row| other.contains(row)).count() < 3 * rows.len());
            if tried.len() < TABLES
                && is_new
                && let Some(context) = survey.context(seed, &rows)
                && survey.is_free(&context, &known, oracle).await
            {
                let concept = survey.grow(seed, &known, oracle).await;
                let is_new = async |concept: &Concept| {
                    filter(&known, async |known| known.goes_on_with(concept, oracle).await).await.is_empty()
                };
                known.extend(filter(concept, is_new).await);
                tried.push(rows);
            }
        }
        for concept in known {
            let members = concept.members.iter().take(SEEDS).map(|&id| constituents[id].text.to_vec()).collect();
            // The best list and the best other phrase are seldom wrong, and much would be learned in vain without them.
            let is_trusted = self.proposals.iter().all(|other| other.concept.repeats != concept.repeats);
            self.proposals.push(Proposal { concept, members, is_trusted });
        }
        self.adopt_phrases(oracle).await;
    }

    /// Adds the proposed phrases that are trusted, or that the network has come to have copies of.
    pub(super) async fn adopt_phrases(&mut self, oracle: &Oracle<'_>) {
        let mut seeds = Vec::new();
        for proposal in Vec::from_iter(self.proposals.extract_if(.., |proposal| proposal.is_trusted)) {
            seeds.extend(self.add_phrase(proposal, oracle).await);
        }
        self.learn_seeds(seeds, oracle).await;
        self.propose_copies(oracle).await;
        loop {
            let gains = self.proposals.iter().map(|proposal| self.copied_edges(&proposal.members)).enumerate();
            let Some((best, _)) =
                gains.filter(|&(_, gain)| gain >= LEAST_GAIN).max_by_key(|&(index, gain)| (gain, Reverse(index)))
            else {
                return;
            };
            let proposal = self.proposals.remove(best);
            let seeds = self.add_phrase(proposal, oracle).await;
            self.learn_seeds(seeds, oracle).await;
            self.widen(oracle).await;
        }
    }

    /// How many edges read members of a phrase, in the places that begin them in several ways, but for the richest place.
    fn copied_edges(&self, members: &[Word]) -> usize {
        let network = &self.network;
        let mut places = Vec::new();
        for state in network.states().filter(|&state| network[state].outgoing.len() >= LEAST) {
            let paths = members.iter().filter_map(|member| {
                let chart = Chart::of(network, state, member, &self.hints.kinds);
                let end = chart.states(chart.frontier()).next().filter(|_| chart.frontier() == member.len())?;
                Some(Vec::from_iter(
                    chart.steps(end).into_iter().filter(|step| step.caller.is_none()).map(|step| step.edge),
                ))
            });
            let paths: Vec<_> = paths.collect();
            if HashSet::<_>::from_iter(paths.iter().map(|path| path[0].label)).len() >= LEAST {
                places.push(HashSet::<_>::from_iter(paths.into_iter().flatten()));
            }
        }
        HashSet::<_>::from_iter(places.iter().flatten()).len() - places.iter().map(HashSet::len).max().unwrap_or(0)
    }

    /// Adds the module, and gives what it is to learn first.
    async fn add_phrase(
        &mut self,
        Proposal { mut concept, mut members, .. }: Proposal,
        oracle: &Oracle<'_>,
    ) -> Vec<Example> {
        oracle.begin("phrases");
        let contexts = all((0..concept.contexts.len()).map(|index| self.cut_down(&concept, index, oracle))).await;
        let mut seen = HashSet::new();
        let mut contexts = Vec::from_iter(contexts.into_iter().filter(|context| seen.insert(context.clone())));
        // With its terminator, the phrase would have to be learned again for the place that needs none.
        if let Some(terminator) = concept.terminator {
            contexts.iter_mut().for_each(|context| context.right.insert(0, terminator));
            concept
                .kernels
                .iter_mut()
                .chain(&mut members)
                .for_each(|member| _ = member.pop_if(|last| *last == terminator));
            members.retain(|member| !member.is_empty());
            self.hints.separators.push(terminator);
            concept.repeats = false;
        }
        log::debug!("phrase <{}> with the kernel {}", self.network.modules().len(), self.show(&concept.kernels[0]));
        let members = Vec::from_iter(
            concept.kernels.iter().cloned().chain(members).map(|member| self.hints.nesting.nest(member)),
        );
        let module = self.network.add_module(None, contexts, concept.kernels);
        self.lists.extend(concept.repeats.then_some(module));
        let members = filter(members, async |text| self.is_one(module, text, oracle).await).await;
        members.into_iter().map(|text| Example::new(module, text)).collect()
    }

    async fn learn_seeds(&mut self, mut seeds: Vec<Example>, oracle: &Oracle<'_>) {
        seeds.sort_by_key(|seed| seed.text.tokens.len());
        for seeds in windows(&seeds, 16) {
            self.examples.extend_from_slice(seeds);
            self.cover(oracle).await;
        }
    }

    /// Cuts each edge that begins a phrase in a place that would take the whole phrase. Covering then calls that.
    pub(super) async fn widen(&mut self, oracle: &Oracle<'_>) {
        oracle.begin("widen");
        let network = &self.network;
        let is_inside =
            |edge: &Edge| network[network[edge.from].module].start != edge.from && edge.label != Label::Empty;
        let mut trials = Vec::new();
        for edge in network.edges().filter(is_inside) {
            pause().await;
            let (module, rest) =
                (network[edge.from].module, [network.text(&edge.label), &network[edge.to].suffix].concat());
            let is_other = |&phrase: &ModuleId| {
                network.is_phrase(phrase)
                    && phrase != module
                    && self.base(phrase) == phrase
                    && !matches!(edge.label, Label::Call(callee) if network.is_phrase(callee) && network.begins_with(callee, phrase))
            };
            for phrase in network
                .modules()
                .filter(is_other)
                .filter(|&phrase| !(network.is_initial(edge.from) && network.begins_with(phrase, module)))
            {
                let chart = self.chart(phrase, &rest);
                let end = (network.text(&edge.label).len()..=chart.frontier())
                    .rfind(|&end| chart.reaches(network[phrase].exit, end));
                let is_narrower = || {
                    !matches!(edge.label, Label::Call(callee) if network.is_phrase(callee))
                        || end > Some(network.text(&edge.label).len())
                        || network
                            .kernels(phrase)
                            .iter()
                            .any(|kernel| !matches!(edge.label, Label::Call(callee) if self.derives(callee, kernel)))
                };
                trials.extend(
                    end.filter(|_| is_narrower() && !self.widened.contains(&(edge, phrase)))
                        .map(|end| (edge, phrase, self.place(edge.from, &rest[end..]))),
                );
            }
        }
        let wider = filter(trials, async |(_, phrase, place)| self.can_call(*phrase, place, oracle).await).await;
        for (edge, phrase, _) in wider {
            log::debug!("widen {} to <{}>", self.describe(edge), phrase.0);
            self.widened.insert((edge, phrase));
            self.cut(edge);
        }
        self.cover(oracle).await;
        self.prune().await;
    }

    /// Whether the text is one member of a module, and no list of them.
    pub(super) async fn is_one(&self, phrase: ModuleId, text: &Nested, oracle: &Oracle<'_>) -> bool {
        let is_list = self.lists.contains(&self.base(phrase));
        let mut starts =
            std::iter::successors(Some(0), |&place| text.item_end(place)).filter_map(|place| text.tokens.get(place));
        let is_parted =
            self.network.is_phrase(phrase) && !is_list && starts.any(|token| self.hints.separators.contains(token));
        !is_parted
            && self.is_member(phrase, &text.tokens, oracle).await
            && !(is_list && self.is_several(phrase, text, oracle).await)
    }

    /// Whether the text is two members in a row.
    async fn is_several(&self, module: ModuleId, text: &Nested, oracle: &Oracle<'_>) -> bool {
        for joint in std::iter::successors(text.item_end(0), |&place| text.item_end(place))
            .filter(|&joint| joint < text.tokens.len())
        {
            let (left, right) = text.tokens.split_at(joint);
            if self
                .neighbours
                .contains(&[left.last().copied(), self.network[module].contexts[0].right.first().copied()])
                && self.is_member(module, left, oracle).await
                && self.is_member(module, right, oracle).await
            {
                return true;
            }
        }
        false
    }

    /// A context without the parts that its verdicts do not need. It stands in most queries about the phrase.
    async fn cut_down(&self, concept: &Concept, index: usize, oracle: &Oracle<'_>) -> Context<Token> {
        let (mut context, mut failed) = (concept.contexts[index].clone(), HashSet::new());
        while failed.len() < PATIENCE
            && let Some((shorter, seam)) = self.cut_once(&context, concept, &failed)
        {
            let is_as_strict = async || {
                filter(&concept.misfits[index], async |misfit| oracle.accepts(shorter.wrap(misfit)).await)
                    .await
                    .is_empty()
            };
            if hold(concept.kernels.iter().map(|kernel| shorter.wrap(kernel)), oracle).await && is_as_strict().await {
                context = shorter;
            } else {
                failed.insert(seam);
            }
        }
        context
    }

    /// The context without a run of items that leaves neighbours as the examples have them.
    fn cut_once(
        &self,
        context: &Context<Token>,
        concept: &Concept,
        failed: &HashSet<Seam>,
    ) -> Option<(Context<Token>, Seam)> {
        let filler = &concept.kernels[0];
        let text = self.hints.nesting.nest(context.wrap(filler));
        let (word, hole) = (&text.tokens, context.left.len()..context.left.len() + filler.len());
        let runs = (0..word.len()).flat_map(|start| {
            std::iter::successors(text.item_end(start), |&end| text.item_end(end)).map(move |end| start..end)
        });
        // The neighbours of the hole make the context what it is.
        let is_apart = |run: &Range<usize>| run.end < hole.start || run.start > hole.end;
        let is_seamless = |run: &Range<usize>| {
            self.neighbours.contains(&[word.get(run.start.wrapping_sub(1)).copied(), word.get(run.end).copied()])
        };
        // A run that ends as the part before it does is likely to be a whole element of a list.
        let is_element = |run: &Range<usize>| {
            text.item_end(run.end).is_none()
                || run.start == 0
                || word[run.start] == word[run.end]
                || word[run.start - 1] == word[run.end - 1]
        };
        let seam = |run: &Range<usize>| {
            [run.start.wrapping_sub(1), run.start, run.end - 1, run.end].map(|at| word.get(at).copied())
        };
        let groups = (1..hole.start).rev().filter_map(|start| Some(start..text.item_end(start - 1)? - 1));
        if let Some(inside) = groups
            .filter(|inside| inside.start < hole.start && inside.end >= hole.end)
            .find(|inside| !failed.contains(&seam(inside)))
        {
            return Some((
                Context { left: word[inside.start..hole.start].to_vec(), right: word[hole.end..inside.end].to_vec() },
                seam(&inside),
            ));
        }
        let run = runs
            .filter(|run| is_apart(run) && is_seamless(run) && !failed.contains(&seam(run)))
            .max_by_key(|run| run.len() * if is_element(run) { 4 } else { 1 })?;
        let without = |run: Range<usize>| match run.start < hole.start {
            true => Context {
                left: [&word[..run.start], &word[run.end..hole.start]].concat(),
                right: context.right.clone(),
            },
            false => {
                Context { left: context.left.clone(), right: [&word[hole.end..run.start], &word[run.end..]].concat() }
            }
        };
        Some((without(run.clone()), seam(&run)))
    }
}
