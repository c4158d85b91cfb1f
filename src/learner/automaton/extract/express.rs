//! From an automaton to a short expression, by taking its language apart.
//!
//! A *gate* is a set of moves that some states have in common. If every word passes it, the language is
//! `before loop* after`, and those three are simpler. Otherwise it is a choice of first letters.

use std::collections::{BTreeMap, BTreeSet};

use hashbrown::{HashMap, HashSet};

use super::hubs;
use super::language::{Budget, Language, Letter, Move, Row};
use super::rules::RULE_COST;
use super::terms::{Kind, LEAST_TERMINATED, Term, Terms};

/// So many ways to take a language apart are followed to the end, while the budget lasts.
const WAYS: usize = 3;

/// A state gets a rule if doing without would add more leaves than this. Each of these is tried.
const GROWTHS: [usize; 4] = [2, 8, 20, 60];

/// Parts of parts go no deeper.
const DEEPEST: usize = 48;

/// What a reader pays for a token or a rule's name, for `?`, `*` or `+`, and for alternatives within a sequence.
const LEAF: usize = 4;
const OPERATOR: usize = 1;
const BRANCH: usize = 3;

pub(super) struct Expresser<'e> {
    terms: &'e mut Terms,
    /// The definitions of the rules, to which it adds one for each state of a language that it cannot take apart.
    definitions: &'e mut Vec<Term>,
    /// How many rules there were at first.
    modules: usize,
    known: HashMap<Language, Term>,
    /// The terms that earlier modules have. They cost no more than a name.
    written: HashSet<Term>,
    budget: Budget,
    /// Below this budget it follows only one way.
    reserve: usize,
}

/// `before loop* after`
struct Cut([Language; 3]);

impl<'e> Expresser<'e> {
    pub(super) fn new(terms: &'e mut Terms, definitions: &'e mut Vec<Term>) -> Self {
        let (modules, known, written) = (definitions.len(), HashMap::new(), HashSet::new());
        Self { terms, definitions, modules, known, written, budget: Budget::new(0), reserve: 0 }
    }

    /// Defines a rule in the best of several ways, with about so much work.
    pub(super) fn define(&mut self, rule: usize, language: &Language, work: usize) {
        self.budget = Budget::new(work);
        let (opener, ref language, closer) = self.without_brackets(language);
        let deterministic =
            language.deterministic(language.most_states(), &self.budget).filter(|other| other != language);
        let mut plans = Vec::new();
        for language in [language].into_iter().chain(&deterministic) {
            let order = hubs::by_growth(language, &self.budget);
            let hubs =
                |most| Vec::from_iter(order.iter().filter(|(_, growth)| *growth > most).map(|(state, _)| *state));
            plans.extend(GROWTHS.map(|most| (language, hubs(most))));
        }
        plans.dedup();
        let work = self.budget.left() / plans.len();
        let tries = Vec::from_iter(plans.iter().map(|(language, hubs)| self.with_hubs(language, hubs, work)));
        let term = tries.into_iter().min_by_key(|&term| self.cost(term)).unwrap_or(Terms::NOTHING);
        let term = self.terms.sequence([opener, term, closer]);
        self.written.extend(self.occurrences(term).into_keys());
        self.definitions[rule] = term;
    }

    /// The letters that begin and end every word, and what is between them. No hub's rule is to have half a pair.
    fn without_brackets(&mut self, language: &Language) -> (Term, Language, Term) {
        let rows = language.rows();
        let is_last = |step: &Move| step.target().is_some_and(|to| rows[to] == [Move::END]);
        let (opener, closers) = (rows[0][0].letter, BTreeSet::from_iter(language.moves().filter(is_last)));
        if let [closer] = Vec::from_iter(closers)[..]
            && language.moves().filter(|&step| step == Move::END).count() == 1
            && rows[0].iter().all(|&step| step.letter == opener && step != closer)
            && language.moves().all(|step| step.target() != Some(0))
        {
            let opened = |row: &Row| {
                let moves = row.iter().filter(|&&step| step != Move::END);
                Row::from_iter(moves.map(|&step| if step == closer { Move::END } else { step }))
            };
            let mut inside = Vec::from_iter(rows.iter().map(opened));
            inside[0] = rows[0].iter().flat_map(|step| opened(&rows[step.to as usize])).collect();
            let inside = Language::new(&inside, 0, &self.budget);
            return (self.terms.letter(opener), inside, self.terms.letter(closer.letter));
        }
        (Terms::EMPTY, language.clone(), Terms::EMPTY)
    }

    /// The language, with a rule for what follows each of some states.
    fn with_hubs(&mut self, language: &Language, hubs: &[usize], work: usize) -> Term {
        (self.budget, self.reserve) = (Budget::new(work), work / 2);
        let rules = BTreeMap::from_iter(hubs.iter().copied().zip(self.definitions.len()..));
        self.definitions.extend(hubs.iter().map(|_| Terms::NOTHING));
        for (&hub, &rule) in &rules {
            if self.budget.left() == 0 {
                return self.by_states(language);
            }
            let mut others = rules.clone();
            others.remove(&hub);
            // What leads back to the hub is either a repetition or a recursion.
            let ways = [&others, &rules].map(|rules| self.express(&hubs::up_to(language, hub, rules, &self.budget), 0));
            self.definitions[rule] = ways[usize::from(self.cost(ways[1]) + LEAF < self.cost(ways[0]))];
        }
        match rules.get(&0) {
            Some(&rule) => self.terms.rule(rule),
            None => self.express(&hubs::up_to(language, 0, &rules, &self.budget), 0),
        }
    }

    fn express(&mut self, language: &Language, depth: usize) -> Term {
        if let Some(&term) = self.known.get(language) {
            return term;
        }
        let term = match language.rows() {
            [] => Terms::NOTHING,
            [_] => self.by_states(language),
            _ if depth == DEEPEST || self.budget.left() == 0 => self.by_states(language),
            _ => self.best(language, depth + 1).unwrap_or_else(|| self.by_states(language)),
        };
        self.known.insert(language.clone(), term);
        term
    }

    fn best(&mut self, language: &Language, depth: usize) -> Option<Term> {
        if !language.is_deterministic()
            && let Some(other) = language.deterministic(language.most_states(), &self.budget)
            && other.size() <= language.size()
        {
            return Some(self.express(&other, depth));
        }
        let mut cuts = Vec::from_iter(self.cuts(language).into_iter().map(|cut| (cut.sizes(), cut)));
        cuts.sort_by_key(|(sizes, _)| *sizes);
        let is_exact = cuts.first().is_some_and(|((sum, _), cut)| *sum <= language.size() && cut.0[1].is_empty());
        let has_choice = !is_exact && language.moves().all(|step| step.target() != Some(0));
        let mut found = Vec::new();
        for (_, Cut(parts)) in cuts.iter().take(if is_exact { 1 } else { WAYS }) {
            if found.is_empty() || self.budget.left() > self.reserve {
                let [before, turn, after] = parts.each_ref().map(|part| self.express(part, depth));
                let turns = self.terms.apply(Kind::Star, turn);
                found.push(self.terms.sequence([before, turns, after]));
            }
        }
        if has_choice && (found.is_empty() || self.budget.left() > self.reserve) {
            found.push(self.by_first_letters(language, depth));
            found.extend(self.by_terminator(language, depth));
        }
        found.into_iter().min_by_key(|&term| self.cost(term))
    }

    /// How often each new part of a term is mentioned, also within the rules that it has added.
    fn occurrences(&self, term: Term) -> HashMap<Term, usize> {
        let (mut open, mut counts) = (vec![term], HashMap::new());
        while let Some(term) = open.pop() {
            let count = counts.entry(term).or_default();
            *count += 1;
            if *count == 1 && !self.written.contains(&term) {
                open.extend(self.terms.parts(term).iter().copied().chain(self.added_definition(term)));
            }
        }
        self.budget.spend(counts.len());
        counts
    }

    fn added_definition(&self, term: Term) -> Option<Term> {
        let Kind::Rule(rule) = self.terms.kind(term) else { return None };
        (rule >= self.modules).then(|| self.definitions[rule])
    }

    /// The score of a term. A part that comes again is written again or named, whichever costs less.
    fn cost(&self, term: Term) -> usize {
        let cost = |(term, count): (Term, usize)| {
            let (parts, leaves) = (self.terms.parts(term), self.terms.leaves(term));
            if self.written.contains(&term) {
                return count * LEAF * leaves.min(2);
            }
            let own = match self.terms.kind(term) {
                Kind::Rule(rule) if rule >= self.modules => LEAF * (1 + RULE_COST),
                Kind::Token(_) | Kind::Rule(_) => LEAF,
                Kind::Choice => BRANCH * parts.iter().filter(|&&part| self.terms.leaves(part) > 1).count(),
                Kind::Sequence => 0,
                Kind::Optional | Kind::Star | Kind::Plus => OPERATOR,
            };
            own + LEAF * ((count - 1) * leaves).min(count + RULE_COST * usize::from(leaves > 1))
        };
        self.occurrences(term).into_iter().map(cost).sum()
    }

    fn cuts(&self, language: &Language) -> Vec<Cut> {
        let rows = language.rows();
        // For each move, those that every state with it has too.
        let mut companions = BTreeMap::<Move, Row>::new();
        for row in rows.iter().take_while(|row| self.budget.spend(row.len() * row.len() / 16)) {
            for &step in row {
                companions.entry(step).or_insert_with(|| row.clone()).retain(|other| row.binary_search(other).is_ok());
            }
        }
        let gates = BTreeSet::from_iter(companions.values().chain(rows).filter(|gate| **gate != [Move::END]));
        let affordable = gates.into_iter().take_while(|_| self.budget.left() > 0);
        affordable.filter_map(|gate| self.cut(language, gate)).filter(|cut| !cut.0.contains(language)).collect()
    }

    fn cut(&self, language: &Language, gate: &Row) -> Option<Cut> {
        let rows = language.rows();
        let is_holder = Vec::from_iter(rows.iter().map(|row| gate.iter().all(|step| row.binary_search(step).is_ok())));
        let others = |state: usize| {
            let is_holder = is_holder[state];
            rows[state].iter().copied().filter(move |step| !is_holder || gate.binary_search(step).is_err())
        };
        let (mut open, mut is_seen) = (vec![0], vec![false; rows.len()]);
        self.budget.spend(rows.len());
        while let Some(state) = open.pop() {
            if !std::mem::replace(&mut is_seen[state], true) {
                for step in others(state) {
                    open.push(step.target()?);
                }
            }
        }
        let to_end = Vec::from_iter((0..rows.len()).map(|state| Row::from_iter(others(state))).chain([gate.clone()]));
        let to_gate = to_end.iter().enumerate().map(|(state, row)| {
            let end = (is_holder.get(state) == Some(&true)).then_some(Move::END);
            Row::from_iter(end.into_iter().chain(row.iter().copied().filter(|&step| step != Move::END)))
        });
        let to_gate = Vec::from_iter(to_gate);
        let parts = [(&to_gate, 0), (&to_gate, rows.len()), (&to_end, rows.len())];
        Some(Cut(parts.map(|(rows, start)| Language::new(rows, start, &self.budget))))
    }

    /// The language as a choice, where nothing leads back to its start.
    fn by_first_letters(&mut self, language: &Language, depth: usize) -> Term {
        let mut rows = language.rows().to_vec();
        if rows[0].first() == Some(&Move::END) {
            rows[0].remove(0);
            let rest = self.express(&Language::new(&rows, 0, &self.budget), depth);
            return self.terms.apply(Kind::Optional, rest);
        }
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for same in rows[0].chunk_by(|one, other| one.letter == other.letter) {
            groups.entry(Vec::from_iter(same.iter().map(|step| step.to as usize))).or_default().push(same[0].letter);
        }
        let mut ways = Vec::new();
        for (targets, letters) in groups {
            rows[0] = targets.iter().flat_map(|&target| &language.rows()[target]).copied().collect();
            let rest = self.express(&Language::new(&rows, 0, &self.budget), depth);
            let letters = Vec::from_iter(letters.into_iter().map(|letter| self.terms.letter(letter)));
            let letters = self.terms.choice(letters);
            ways.push(self.terms.sequence([letters, rest]));
        }
        self.terms.choice(ways)
    }

    /// The language as a choice of those words that begin as only words with some last token do, and the others.
    fn by_terminator(&mut self, language: &Language, depth: usize) -> Option<Term> {
        let mut rows = language.rows().to_vec();
        let (mut groups, firsts) = (BTreeMap::<_, Vec<_>>::new(), std::mem::take(&mut rows[0]));
        if firsts.len() < LEAST_TERMINATED || firsts.contains(&Move::END) {
            return None;
        }
        for same in firsts.chunk_by(|one, other| one.letter == other.letter) {
            rows[0] = same.to_vec();
            let own = Language::new(&rows, 0, &self.budget);
            let is_last = |step: &Move| step.target().is_some_and(|to| own.rows()[to].contains(&Move::END));
            if let [last @ Letter::Token(_)] =
                Vec::from_iter(BTreeSet::from_iter(own.moves().filter(is_last).map(|step| step.letter)))[..]
            {
                groups.entry(last).or_default().extend_from_slice(same);
            }
        }
        let terminated = groups
            .into_values()
            .max_by_key(Vec::len)
            .filter(|own| (LEAST_TERMINATED..firsts.len()).contains(&own.len()))?;
        let others = Row::from_iter(firsts.iter().copied().filter(|step| !terminated.contains(step)));
        let parts = [terminated, others].map(|row| {
            rows[0] = row;
            self.express(&Language::new(&rows, 0, &self.budget), depth)
        });
        Some(self.terms.choice(parts))
    }

    /// The letters of a row by their targets. The end has none.
    fn bundles(&mut self, row: &Row) -> BTreeMap<Option<usize>, Term> {
        let mut bundles = BTreeMap::<_, Vec<_>>::new();
        row.iter().for_each(|step| bundles.entry(step.target()).or_default().push(self.terms.letter(step.letter)));
        bundles.into_iter().map(|(to, letters)| (to, self.terms.choice(letters))).collect()
    }

    /// The way that takes no search: a rule for each state, which derives the rest from there.
    fn by_states(&mut self, language: &Language) -> Term {
        let (first, is_alone) = (self.definitions.len(), language.rows().len() == 1);
        for (state, row) in language.rows().iter().enumerate() {
            let mut bundles = self.bundles(row);
            let turns = self.terms.apply(Kind::Star, bundles.remove(&Some(state)).unwrap_or(Terms::NOTHING));
            let ways = Vec::from_iter(bundles.into_iter().map(|(to, letters)| {
                let rest = self.terms.letter(to.map_or(Letter::End, |to| Letter::Rule((first + to) as u32)));
                self.terms.sequence([letters, rest])
            }));
            let ways = self.terms.choice(ways);
            let term = self.terms.sequence([turns, ways]);
            if is_alone {
                return term;
            }
            self.definitions.push(term);
        }
        self.terms.rule(first)
    }
}

impl Cut {
    /// The size of the parts together, and that of the largest.
    fn sizes(&self) -> (usize, usize) {
        let [before, turn, after] = &self.0;
        let sizes = [Some(before), Some(turn).filter(|&turn| turn != before && turn != after), Some(after)];
        let sizes = sizes.map(|part| part.map_or(0, Language::size));
        (sizes.iter().sum(), sizes.into_iter().max().unwrap_or(0))
    }
}
