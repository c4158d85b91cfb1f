//! Most tokens of a language model are a space and a word. xgrammar decides in advance on those that stay within one
//! rule, and parses the others at each step. So a rule that begins with a word gets the space before it too.

use hashbrown::HashMap;

use super::rules::{Body, nonterminal};
use crate::grammar::groups::Groups;
use crate::grammar::lower::GAP;
use crate::grammar::{Grammar, Item, NonterminalId};

/// A class with so many letters begins a name. A keyword in either case has two, and begins few of a model's tokens.
const FEWEST_INITIALS: usize = 3;

impl Grammar<char> {
    /// Each `gap rest` that may go on with a word becomes `gap rest | lead (" " rest)`, where `lead " "` is a gap too.
    /// The first alternative stays whole, since llguidance never gives back a space that `lead` has read.
    pub(super) fn with_spaces_before_words(mut self) -> Self {
        let (nullable, heads) = (self.nullable(), Vec::from_iter(self.nonterminals()));
        let leading = |body: &[Item<char>]| {
            let solid = body.iter().position(|item| nonterminal(item).is_none_or(|id| !nullable[id.index()]));
            body[..solid.map_or(body.len(), |last| last + 1)].to_vec()
        };
        let is_wide = |item: &Item<char>| {
            let letters = ('A'..='Z').chain('a'..='z');
            matches!(item, Item::Class(class) if letters.filter(|&letter| class.has(letter)).count() >= FEWEST_INITIALS)
        };
        let firsts = Vec::from_iter(
            self.rules().flat_map(|(head, body)| leading(body).into_iter().map(move |first| (first, head))),
        );
        let users = firsts.iter().filter_map(|(first, head)| Some((nonterminal(first)?.0, head.0)));
        let wide = firsts.iter().filter(|(first, _)| is_wide(first)).map(|(_, head)| head.0);
        let begins_word = Groups::new(heads.len(), users).reach(wide);

        let mut spacer = Spacer { nullable: &nullable, leads: HashMap::new(), open: Vec::new(), made: HashMap::new() };
        for head in heads {
            let mut bodies = self.bodies(head).to_vec();
            for body in &mut bodies {
                let places = Vec::from_iter((1..body.len()).rev().filter_map(|place| {
                    let gap = nonterminal(&body[place - 1]).filter(|&id| self.name(id) == GAP)?;
                    let begins = |item| is_wide(item) || nonterminal(item).is_some_and(|id| begins_word[id.index()]);
                    leading(&body[place..]).iter().any(begins).then_some((place, gap))
                }));
                for (place, gap) in places {
                    let rest = body.split_off(place);
                    body[place - 1] = spacer.spaced(&mut self, head, gap, rest);
                }
            }
            self.nonterminals[head.index()].bodies = bodies;
        }
        spacer.define_leads(&mut self);
        self.tidy();
        self
    }
}

struct Spacer<'s> {
    nullable: &'s [bool],
    /// For a gap or a part of one, its words that end in a space, without that space.
    leads: HashMap<NonterminalId, NonterminalId>,
    /// The gaps whose leads have no rules yet.
    open: Vec<NonterminalId>,
    made: HashMap<Vec<Body>, NonterminalId>,
}

impl Spacer<'_> {
    fn spaced(
        &mut self,
        grammar: &mut Grammar<char>,
        owner: NonterminalId,
        gap: NonterminalId,
        rest: Body,
    ) -> Item<char> {
        let lead = self.lead(grammar, gap);
        let mut helper = |role, bodies: Vec<Body>| {
            let id = self.made.entry(bodies.clone()).or_insert_with(|| grammar.add_helper(owner, role, bodies));
            Item::Nonterminal(*id)
        };
        let rest = if let [only] = &rest[..] { only.clone() } else { helper("word", vec![rest]) };
        let after_space = helper("space", vec![vec![Item::Terminal(' '), rest.clone()]]);
        let bodies = vec![vec![Item::Nonterminal(gap), rest], vec![Item::Nonterminal(lead), after_space]];
        helper("next", bodies)
    }

    fn lead(&mut self, grammar: &mut Grammar<char>, gap: NonterminalId) -> NonterminalId {
        *self.leads.entry(gap).or_insert_with(|| {
            self.open.push(gap);
            grammar.add_nonterminal(format!("{GAP}_lead_{}", gap.0))
        })
    }

    fn define_leads(mut self, grammar: &mut Grammar<char>) {
        while let Some(gap) = self.open.pop() {
            for mut body in grammar.bodies(gap).to_vec() {
                while let Some(last) = body.pop() {
                    let inner = nonterminal(&last);
                    if inner.is_some() || last.class().is_some_and(|class| class.has(' ')) {
                        let lead = inner.map(|id| Item::Nonterminal(self.lead(grammar, id)));
                        grammar.add_rule(self.leads[&gap], body.iter().cloned().chain(lead));
                    }
                    if inner.is_none_or(|id| self.nullable.get(id.index()) != Some(&true)) {
                        break;
                    }
                }
            }
        }
    }
}
