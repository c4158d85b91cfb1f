//! Rules in which two names must agree are written once for each name.

use std::collections::BTreeSet;

use hashbrown::HashMap;

use super::builder::{Body, Builder};
use crate::grammar::{Item, NonterminalId};

/// Whether the texts of a nonterminal leave a name open, close one that was opened before, or neither.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Effect {
    Opens,
    Closes,
    Balanced,
}

struct Instances<'b> {
    builder: &'b mut Builder,
    names: &'b BTreeSet<String>,
    effects: Vec<Option<Effect>>,
    copies: HashMap<(NonterminalId, &'b str), NonterminalId>,
    unfilled: Vec<(NonterminalId, &'b str)>,
}

/// Makes the names agree. Where one nonterminal would have to remember two names, they are left free.
pub(super) fn instantiate(builder: &mut Builder, names: &BTreeSet<String>) {
    let [Some(open), Some(close)] = builder.agreeing else { return };
    let mut effects = vec![None; builder.rules.len()];
    (effects[open.index()], effects[close.index()]) = (Some(Effect::Opens), Some(Effect::Closes));
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for (index, rule) in builder.rules.iter().enumerate() {
            if effects[index].is_none() {
                effects[index] = rule.bodies.iter().find_map(|body| effect(body, &effects));
                changed |= effects[index].is_some();
            }
        }
    }
    let heads = builder.rules.len();
    let mut instances = Instances { builder, names, effects, copies: HashMap::new(), unfilled: Vec::new() };
    for index in (0..heads).filter(|&index| index != open.index() && index != close.index()) {
        let bodies = instances.builder.rules[index].bodies.clone();
        instances.builder.rules[index].bodies = bodies.iter().map(|body| instances.pair_up(body)).collect();
    }
    while let Some((id, name)) = instances.unfilled.pop() {
        let bodies = instances.builder.rules[id.index()].bodies.clone();
        let bodies =
            bodies.iter().map(|body| body.iter().flat_map(|item| instances.with_name(item, name)).collect()).collect();
        instances.builder.rules[instances.copies[&(id, name)].index()].bodies = bodies;
    }
}

fn effect(body: &Body, effects: &[Option<Effect>]) -> Option<Effect> {
    let (mut opened, mut closed) = (0, 0);
    for item in body {
        match if let Item::Nonterminal(id) = item { effects[id.index()]? } else { Effect::Balanced } {
            Effect::Opens => opened += 1,
            Effect::Closes if opened > 0 => opened -= 1,
            Effect::Closes => closed += 1,
            Effect::Balanced => {}
        }
    }
    match (opened, closed) {
        (0, 0) => Some(Effect::Balanced),
        (1, 0) => Some(Effect::Opens),
        (0, 1) => Some(Effect::Closes),
        _ => None,
    }
}

impl<'b> Instances<'b> {
    fn effect(&self, item: &Item<char>) -> Effect {
        let Item::Nonterminal(id) = item else { return Effect::Balanced };
        self.effects.get(id.index()).copied().flatten().unwrap_or(Effect::Balanced)
    }

    /// The body with each stretch from an opening name to its closing one replaced by a choice among the names.
    fn pair_up(&mut self, body: &Body) -> Body {
        let mut paired = Vec::new();
        let mut open = Vec::new();
        for item in body {
            match self.effect(item) {
                Effect::Closes if !open.is_empty() => {
                    let mut inner = paired.split_off(open.pop().unwrap_or_default());
                    let opening = inner.remove(0);
                    let inner = vec![Item::Nonterminal(self.builder.add(Some("between_tags"), vec![inner]))];
                    let names = self.names;
                    let bodies = names
                        .iter()
                        .map(|name| {
                            [self.with_name(&opening, name), inner.clone(), self.with_name(item, name)].concat()
                        })
                        .collect();
                    paired.push(Item::Nonterminal(self.builder.add_lexical("tagged", bodies)));
                }
                effect => {
                    open.extend((effect == Effect::Opens).then_some(paired.len()));
                    paired.push(item.clone());
                }
            }
        }
        paired
    }

    /// The item with this name for the one that it leaves open or closes.
    fn with_name(&mut self, item: &Item<char>, name: &'b str) -> Body {
        match *item {
            Item::Nonterminal(id) if self.builder.agreeing.contains(&Some(id)) => {
                name.chars().map(Item::Terminal).collect()
            }
            Item::Nonterminal(id) if self.effect(item) != Effect::Balanced => {
                let copy = *self.copies.entry((id, name)).or_insert_with(|| {
                    self.unfilled.push((id, name));
                    self.builder.add(None, Vec::new())
                });
                vec![Item::Nonterminal(copy)]
            }
            _ => vec![item.clone()],
        }
    }
}
