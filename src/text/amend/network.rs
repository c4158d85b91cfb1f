//! Rules as automata, in which each part of a rule lies between two states. A parse can thus jump over a part.

use std::ops::Range;

use hashbrown::{HashMap, HashSet};

use crate::grammar::{Expression, Item};
use crate::lexer::Token;

pub(in crate::text) type Term = Expression<Token>;

/// A part of a rule, or a gap between two parts.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Slot {
    pub(super) rule: usize,
    /// The way down to a sequence: at each level a factor, and one of its parts.
    pub(super) path: Vec<(usize, usize)>,
    /// The factors of that sequence.
    pub(super) range: Range<usize>,
}

pub(super) fn factors(term: &Term) -> &[Term] {
    if let Term::Sequence(parts) = term { parts } else { std::slice::from_ref(term) }
}

impl Slot {
    /// The whole sequence that it lies in.
    pub(super) fn sequence<'t>(&self, terms: &'t [Term]) -> &'t [Term] {
        self.path.iter().fold(factors(&terms[self.rule]), |own, &(factor, part)| factors(&own[factor].parts()[part]))
    }

    pub(super) fn term(&self, terms: &[Term]) -> Term {
        Term::sequence(self.sequence(terms)[self.range.clone()].iter().cloned())
    }

    /// Lets the slot take `new` as well.
    pub(super) fn widen(&self, terms: &mut [Term], new: Term) {
        let both = match (self.term(terms), new) {
            (old, new) if factors(&new).is_empty() => optional(old),
            (old, new) if factors(&old).is_empty() => optional(new),
            (old, new) => Term::choice([old, new]),
        };
        terms[self.rule] = self.replaced(&terms[self.rule], &self.path, both);
    }

    fn replaced(&self, term: &Term, path: &[(usize, usize)], new: Term) -> Term {
        let mut own = factors(term).to_vec();
        match *path {
            [] => drop(own.splice(self.range.clone(), [new])),
            [(factor, part), ref rest @ ..] => {
                let mut parts = own[factor].parts().to_vec();
                parts[part] = self.replaced(&parts[part], rest, new);
                own[factor] = own[factor].with_parts(parts.into_iter());
            }
        }
        Term::sequence(own)
    }
}

fn optional(term: Term) -> Term {
    if let Term::Plus(part) = term { part.star() } else { term.optional() }
}

type State = u32;

#[derive(Clone, Copy, Debug)]
enum Step {
    Empty(State),
    Read(Token, State),
    Call(usize, State),
    Return(usize),
}

#[derive(Clone, Debug, Default)]
pub(super) struct Network {
    steps: Vec<Vec<Step>>,
    /// By rule.
    starts: Vec<State>,
    /// By state: the slots that begin there, each with the state at its end.
    jumps: Vec<Vec<(usize, State)>>,
    pub(super) slots: Vec<Slot>,
    /// Where each token and each rule is named.
    pub(super) mentions: Vec<(Slot, Item<Token>)>,
}

/// One of Earley's sets. An item is a state, and the index of the set in which its rule began.
#[derive(Clone, Debug, Default)]
pub(super) struct Set {
    items: Vec<(State, usize)>,
    reads: Vec<(Token, (State, usize))>,
    callers: HashMap<usize, Vec<(State, usize)>>,
    /// The rules that end here and began in the first set, the innermost first.
    pub(super) whole: Vec<usize>,
}

impl Set {
    pub(super) fn size(&self) -> usize {
        self.items.len()
    }

    pub(super) fn expects(&self, kinds: &[Token]) -> bool {
        self.reads.iter().any(|(token, _)| kinds.contains(token))
    }
}

/// A parse that goes on from the sets of another, which it leaves as they are.
pub(super) struct Parse<'p> {
    network: &'p Network,
    earlier: &'p [Set],
    pub(super) sets: Vec<Set>,
}

impl Network {
    pub(super) fn new(terms: &[Term]) -> Self {
        let mut network = Self::default();
        for (rule, term) in terms.iter().enumerate() {
            let (start, end) = network.add(term, &Slot { rule, path: Vec::new(), range: 0..0 }, false);
            network.starts.push(start);
            network.steps[end as usize].push(Step::Return(rule));
        }
        network
    }

    /// The first and last states of a sequence. An alternative is no slot, since its choice is one.
    fn add(&mut self, term: &Term, home: &Slot, is_alternative: bool) -> (State, State) {
        let (own, first) = (factors(term), self.steps.len());
        self.steps.resize(first + own.len() + 1, Vec::new());
        self.jumps.resize(self.steps.len(), Vec::new());
        let state = |index: usize| (first + index) as State;
        let is_optional = |index: usize| matches!(own[index], Term::Optional(_) | Term::Star(_));
        let singles = (0..own.len()).filter(|&index| own.len() > 1 && !is_optional(index)).map(|at| at..at + 1);
        let whole = (!is_alternative && !own.is_empty()).then_some(0..own.len());
        for range in whole.into_iter().chain(singles).chain((0..=own.len()).map(|gap| gap..gap)) {
            self.jumps[first + range.start].push((self.slots.len(), state(range.end)));
            self.slots.push(Slot { range, ..home.clone() });
        }
        for (index, factor) in own.iter().enumerate() {
            let next = state(index + 1);
            if let Term::Item(item) = factor {
                self.mentions.push((Slot { range: index..index + 1, ..home.clone() }, item.clone()));
                self.steps[first + index].extend(match *item {
                    Item::Terminal(token) => Some(Step::Read(token, next)),
                    Item::Nonterminal(id) => Some(Step::Call(id.index(), next)),
                    Item::Class(_) | Item::Token(_) => None,
                });
            }
            for (number, part) in factor.parts().iter().enumerate() {
                let inner = Slot { path: [&home.path[..], &[(index, number)]].concat(), ..home.clone() };
                let (start, end) = self.add(part, &inner, matches!(factor, Term::Choice(_)));
                self.steps[first + index].push(Step::Empty(start));
                self.steps[end as usize].push(Step::Empty(next));
                self.steps[end as usize]
                    .extend(matches!(factor, Term::Star(_) | Term::Plus(_)).then_some(Step::Empty(start)));
            }
            self.steps[first + index].extend(is_optional(index).then_some(Step::Empty(next)));
        }
        (state(0), state(own.len()))
    }

    /// A parse of any of these rules.
    pub(super) fn parse(&self, rules: Range<usize>) -> Parse<'_> {
        let mut parse = Parse { network: self, earlier: &[], sets: Vec::new() };
        parse.close(rules.map(|rule| (self.starts[rule], 0)).collect());
        parse
    }

    /// For each slot that can begin after these sets, a parse that has jumped over it. The outermost come first.
    pub(super) fn jumps<'p>(&'p self, earlier: &'p [Set]) -> impl Iterator<Item = (usize, Parse<'p>)> {
        let (mut order, mut landings) = (Vec::new(), HashMap::<_, Vec<_>>::new());
        for &(state, origin) in earlier.last().into_iter().flat_map(|set| &set.items) {
            for &(slot, end) in &self.jumps[state as usize] {
                order.extend((!landings.contains_key(&slot)).then_some(slot));
                landings.entry(slot).or_default().push((end, origin));
            }
        }
        order.into_iter().map(move |slot| {
            let mut parse = Parse { network: self, earlier, sets: Vec::new() };
            parse.close(landings.remove(&slot).unwrap_or_default());
            (slot, parse)
        })
    }
}

impl Parse<'_> {
    pub(super) fn last(&self) -> &Set {
        &self.sets[self.sets.len() - 1]
    }

    pub(super) fn is_complete(&self) -> bool {
        self.last().whole.contains(&0)
    }

    /// Reads a lexeme of these kinds, if it fits.
    pub(super) fn read(&mut self, kinds: &[Token]) -> bool {
        let reads = self.last().reads.iter().filter(|(token, _)| kinds.contains(token));
        let items = Vec::from_iter(reads.map(|&(_, item)| item));
        let fits = !items.is_empty();
        if fits {
            self.close(items);
        }
        fits
    }

    fn close(&mut self, mut open: Vec<(State, usize)>) {
        let here = self.earlier.len() + self.sets.len();
        let (mut set, mut seen, mut empty) = (Set::default(), HashSet::new(), HashSet::new());
        while let Some(item @ (state, origin)) = open.pop() {
            if !seen.insert(item) {
                continue;
            }
            set.items.push(item);
            for &step in &self.network.steps[state as usize] {
                match step {
                    Step::Empty(next) => open.push((next, origin)),
                    Step::Read(token, next) => set.reads.push((token, (next, origin))),
                    Step::Call(rule, next) => {
                        set.callers.entry(rule).or_default().push((next, origin));
                        open.push((self.network.starts[rule], here));
                        open.extend(empty.contains(&rule).then_some((next, origin)));
                    }
                    Step::Return(rule) => {
                        set.whole.extend((origin == 0).then_some(rule));
                        empty.extend((origin == here).then_some(rule));
                        let home = self.earlier.get(origin).or_else(|| self.sets.get(origin - self.earlier.len()));
                        open.extend(home.unwrap_or(&set).callers.get(&rule).into_iter().flatten());
                    }
                }
            }
        }
        self.sets.push(set);
    }
}
