//! Names for the rules that have no role, and for those that share one.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::Namer;
use super::facts::{Term, Tokens, Use, subterms, token};
use super::words::Words;
use crate::grammar::NonterminalId;
use crate::lexer::Token;
use crate::symbol::Interner;

/// A number is easier to read than a longer name.
const LONGEST: usize = 34;

/// So many rules above one are asked for their names.
const ANCESTORS: usize = 8;

impl Namer<'_> {
    /// Of the rules with one role, the first of the most used is the model and keeps it. The others say how they differ
    /// from that, or where they stand.
    pub(super) fn distinct_names(&self) -> BTreeMap<NonterminalId, String> {
        let mut ids = Vec::from_iter(self.facts.terms.keys().copied());
        ids.sort_by_key(|&id| (id != self.start, Reverse((1 + self.facts.uses(id).len()).ilog(4))));
        let mut models = BTreeMap::new();
        ids.iter().for_each(|&id| _ = models.entry(self.role_of(id)).or_insert(id));
        let differences = |id| &self.contents(id) ^ &self.contents(models[self.role_of(id)]);
        // The nearest to a model have the first choice of names.
        ids.sort_by_cached_key(|&id| {
            let is_in_model = self.facts.uses(id).iter().any(|place| place.parent == models[self.role_of(id)]);
            self.roles.contains_key(&id).then(|| (differences(id).len(), !is_in_model))
        });
        let mentioned = self.facts.terms.values().flat_map(subterms).filter_map(token);
        let mut met = Interner::default();
        mentioned.for_each(|token| _ = met.intern(&token));
        let mut taken = BTreeSet::from_iter(self.roles.values().cloned());
        let (mut numbers, mut explained) = (BTreeMap::new(), BTreeMap::<_, Tokens>::new());
        let name = |id| {
            let wishes = match self.role_of(id) {
                "" if id == self.start => vec!["start".to_owned()],
                "" => self.descriptions(id),
                role if models[role] == id => return (id, role.to_owned()),
                role => {
                    // A difference that a nearer variant has too does not tell this one from that.
                    let (own, known) = (differences(id), explained.entry(role).or_default());
                    let telling =
                        met.values().iter().copied().filter(|token| own.contains(token) && !known.contains(token));
                    let wishes = self.qualified(id, own.len(), &Vec::from_iter(telling));
                    known.extend(own);
                    wishes
                }
            };
            let stem = self.roles.get(&id).or(wishes.first()).cloned().unwrap_or_else(|| "part".to_owned());
            let next = numbers.entry(stem.clone()).or_insert(1);
            let numbered = std::iter::repeat_with(|| {
                *next += 1;
                format!("{stem}_{next}")
            });
            let mut wishes = wishes.into_iter().filter(|wish| wish.len() <= LONGEST).chain(numbered);
            (id, wishes.find(|wish| taken.insert(wish.clone())).unwrap_or_default())
        };
        ids.into_iter().map(name).collect()
    }

    /// The tokens that a rule has outside further brackets.
    fn contents(&self, id: NonterminalId) -> Tokens {
        if self.opener(id).is_some() { self.inside(id).1 } else { self.facts.of(id).surface.clone() }
    }

    /// The words for the constructs that a rule is first met in, the nearest first.
    fn owners(&self, id: NonterminalId) -> Vec<&str> {
        let parent =
            |&id: &NonterminalId| self.facts.uses(id).iter().map(|place| place.parent).find(|&parent| parent < id);
        let roles = std::iter::successors(parent(&id), parent).take(ANCESTORS).map(|id| self.role_of(id));
        let stems = roles.map(|role| {
            let stem =
                role.strip_suffix("_statement").or(role.strip_suffix("_clause")).or(role.strip_suffix("_expression"));
            stem.filter(|stem| !["simple", "name"].contains(stem)).unwrap_or(role)
        });
        let stems = stems.map(|stem| stem.strip_suffix("_or_call").unwrap_or(stem));
        stems.filter(|stem| !["", "start"].contains(stem)).collect()
    }

    /// The word for the token that every use of a rule has on one side.
    fn neighbour<'n>(&'n self, id: NonterminalId, side: fn(&Use<'n>) -> Option<&'n Term>) -> Option<String> {
        let neighbours: BTreeSet<_> =
            self.facts.uses(id).iter().map(|place| token(side(place)?)).collect::<Option<_>>()?;
        self.words.word(*neighbours.first().filter(|&&own| neighbours.len() == 1 && !self.words.is_opener(own))?)
    }

    /// Names for a rule that differs from the model of its role by so many tokens, of which these are telling.
    fn qualified(&self, id: NonterminalId, distance: usize, telling: &[Token]) -> Vec<String> {
        let (role, own) = (self.role_of(id), self.contents(id));
        // A reader looks for what the name says that it has.
        let written = subterms(&self.facts.terms[&id]).into_iter().filter_map(token);
        let shown = Tokens::from_iter(written.chain(self.facts.of(id).first.iter().copied()));
        let wishes = |is_keyword: bool, is_held: bool| {
            let is_wanted = |token: &&Token| {
                self.words.text(**token).is_some()
                    && self.words.keyword(**token).is_some() == is_keyword
                    && own.contains(token) == is_held
                    && shown.contains(token) == is_held
            };
            let words = telling.iter().filter(is_wanted).filter_map(|&token| self.words.word(token));
            Vec::from_iter(words.map(|word| format!("{role}_{}_{word}", if is_held { "with" } else { "without" })))
        };
        let differences = [wishes(true, false), wishes(true, true), wishes(false, false)].concat();
        let after = self.neighbour(id, |place| place.before).map(|word| format!("{role}_after_{word}"));
        let placed = self
            .owners(id)
            .into_iter()
            .filter(|owner| !role.contains(owner) && !owner.contains(role) && *owner != "statement")
            .map(|owner| format!("{role}_in_{owner}"));
        let is_at_top = role == "statement" && self.facts.uses(id).iter().all(|place| place.parent == self.start);
        let placed = Vec::from_iter(
            is_at_top.then(|| format!("top_level_{role}")).into_iter().chain(placed.take(2)).chain(after),
        );
        let (first, second) = if 3 * distance <= own.len() { (differences, placed) } else { (placed, differences) };
        [first, second, wishes(false, true)].concat()
    }

    /// Where a rule without a role stands, and what it holds.
    fn descriptions(&self, id: NonterminalId) -> Vec<String> {
        let (uses, own) = (self.facts.uses(id), self.facts.of(id));
        let is = |term: Option<&Term>, is_wanted: fn(Words, Token) -> bool| {
            term.and_then(token).is_some_and(|own| is_wanted(self.words, own))
        };
        let is_enclosed = |place: &Use| {
            is(place.before, |words, own| words.is_opener(own)) && is(place.after, |words, own| words.is_closer(own))
        };
        let place = match () {
            _ if uses.iter().all(|place| is_enclosed(place) && place.list.is_none()) => "contents",
            _ if uses.iter().all(|place| place.list.is_some() || place.before.is_none() && place.after.is_some())
                && uses.iter().any(|place| place.list.is_some()) =>
            {
                "item"
            }
            _ if uses.iter().all(|place| {
                place.before.is_some()
                    && place.after.is_none_or(|after| {
                        token(after).is_some_and(|own| self.words.is_closer(own)) || self.facts.is_terminator(after)
                    })
            }) =>
            {
                "tail"
            }
            _ if uses.iter().all(|place| place.before.is_none() && place.after.is_some()) => "head",
            _ => "part",
        };
        let owner = self.owners(id).first().map(|owner| format!("{owner}_{place}"));
        let tokens = subterms(&self.facts.terms[&id]).into_iter().filter_map(token);
        let telling = tokens.filter(|&token| self.words.class(token).is_none() && !self.words.is_closer(token));
        let telling = Vec::from_iter(telling.filter_map(|token| self.words.word(token)).take(4));
        let first = own.first.first().filter(|_| own.first.len() == 1).and_then(|&token| self.words.word(token));
        let after = self.neighbour(id, |place| place.before).map(|word| format!("after_{word}"));
        let stem = owner.clone().unwrap_or_else(|| place.to_owned());
        let holding = telling.iter().map(|word| format!("{stem}_with_{word}"));
        let alone = telling.iter().map(|word| format!("{place}_with_{word}"));
        owner
            .into_iter()
            .chain(first.map(|word| format!("{word}_{place}")))
            .chain(after)
            .chain(holding)
            .chain(alone)
            .chain([place.to_owned()])
            .collect()
    }
}
