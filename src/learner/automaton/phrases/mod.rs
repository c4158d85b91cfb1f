//! Phrases: modules without brackets, such as expressions, statements or types.
//!
//! Without them the network needs a copy of a phrase's states for each place that takes one, and has to learn each
//! copy. A phrase is a concept in the sense of the papers: the strings that fit a few *contexts*. It is called where a
//! few of those strings, its *kernels*, fit too.

mod absorb;
mod concept;
mod copies;
mod level;
mod retire;
mod shorten;
mod usage;
mod widen;

use std::cmp::Reverse;

use hashbrown::HashSet;

use self::concept::{Concept, LEAST, Survey};
use self::level::Corpus;
use self::usage::Source;
use super::audit::EARLY;
use super::chart::Chart;
use super::engine::{Engine, Example, Oracle};
use super::nesting::Nested;
use super::network::{ModuleId, Word};
use crate::learner::Token;
use crate::learner::asker::{filter, windows};

/// So many places are looked at, and from so many of them a concept is grown.
const PLACES: usize = 120;
const TABLES: usize = 12;

/// A phrase learns up to so many constituents before the examples.
const SEEDS: usize = 60;

/// A phrase that is not trusted must promise to save so many edges.
const LEAST_GAIN: usize = 12;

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
        let mut proposals = self.survey(&corpus, Source::Levels, oracle).await;
        // Where a block begins with a header, no statement ever stands alone between brackets.
        let terminators = &self.hints.terminators;
        let is_statement = |Proposal { concept, .. }: &Proposal| {
            let ends = |kernel: &Word| kernel.last().is_some_and(|last| terminators.contains(last));
            concept.repeats && concept.kernels.iter().all(ends)
        };
        let has_lines = |Proposal { concept, .. }: &Proposal| {
            concept.repeats && concept.kernels.iter().flatten().any(|token| terminators.contains(token))
        };
        if corpus.has_lines(terminators) && !proposals.iter().any(has_lines) {
            let others = self.survey(&corpus, Source::Lines, oracle).await;
            if others.iter().any(|own| own.is_trusted && is_statement(own)) {
                proposals = others;
            }
        }
        self.proposals.extend(proposals);
        self.adopt_phrases(oracle).await;
    }

    /// The concepts that grow from the places with the most varied constituents.
    async fn survey(&self, corpus: &Corpus<'_>, source: Source, oracle: &Oracle<'_>) -> Vec<Proposal> {
        let constituents = usage::constituents(corpus, &self.hints, source);
        let usages = usage::usages(corpus, &constituents).await;
        let survey = Survey {
            corpus,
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
        let mut proposals = Vec::<Proposal>::new();
        for concept in known {
            log::debug!("a concept has the kernel {}", self.show(&concept.kernels[0]));
            let members = concept.members.iter().take(SEEDS).map(|&id| constituents[id].text.to_vec()).collect();
            // The best list and the best other phrase are seldom wrong, and much would be learned in vain without them.
            let is_trusted = proposals.iter().all(|other| other.concept.repeats != concept.repeats);
            proposals.push(Proposal { concept, members, is_trusted });
        }
        proposals
    }

    /// Adds the proposed phrases that are trusted, or that the network has copies of and that then make it smaller.
    pub(super) async fn adopt_phrases(&mut self, oracle: &Oracle<'_>) {
        if self.hints.are_characters {
            return;
        }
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
            let former = self.clone();
            let seeds = self.add_phrase(proposal, oracle).await;
            self.learn_seeds(seeds, oracle).await;
            self.widen(oracle).await;
            // A network also shrinks by losing examples, and by taking too much.
            let is_better = |new: &Self| {
                new.network.edge_count() < former.network.edge_count()
                    && new.covered_examples().count() >= former.covered_examples().count()
            };
            if is_better(self) {
                self.audit_until(EARLY, oracle).await;
                self.prune().await;
            }
            log::debug!(
                "the phrase takes the network from {} to {} edges",
                former.network.edge_count(),
                self.network.edge_count()
            );
            if !is_better(self) {
                *self = former;
            }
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
        let mut contexts = self.short_contexts(&concept, oracle).await;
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
            // A line break that ends statements ends them in the stead of a semicolon too.
            if self.hints.terminators.contains(&terminator) {
                self.hints.separators.extend(&self.hints.terminators);
            }
            concept.repeats = false;
        }
        log::debug!("phrase <{}> with the kernel {}", self.network.modules().len(), self.show(&concept.kernels[0]));
        let members = Vec::from_iter(
            concept.kernels.iter().cloned().chain(members).map(|member| self.hints.nesting.nest(member)),
        );
        let module = self.network.add_module(None, contexts, concept.kernels);
        self.lists.extend(concept.repeats.then_some(module));
        let kernel = &self.network.kernels(module)[0];
        let parts = async |&separator: &Token| {
            !concept.repeats && self.is_member(module, &[kernel, &[separator][..], kernel].concat(), oracle).await
        };
        let partings = filter(self.hints.separators.clone(), parts).await;
        self.partings.extend(partings.into_iter().map(|separator| (module, separator)));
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

    /// Whether the text is one member of a module, and no list of them.
    pub(super) async fn is_one(&self, phrase: ModuleId, text: &Nested, oracle: &Oracle<'_>) -> bool {
        let is_list = self.lists.contains(&self.base(phrase));
        let mut starts =
            std::iter::successors(Some(0), |&place| text.item_end(place)).filter_map(|place| text.tokens.get(place));
        let is_parted =
            self.network.is_phrase(phrase) && !is_list && starts.any(|token| self.hints.separators.contains(token));
        !is_parted
            && (phrase == ModuleId::TOP || !text.tokens.is_empty())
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
}
