//! The one form in which a grammar keeps its lexer, so that what is printed or saved reads back as it was.
//!
//! Named kinds come first, in their order, and then the literals by their text. Each kind is known by its name or else
//! by its text. Tokens are named in capitals and parts in small letters. No two modes are alike.

use std::collections::{BTreeMap, BTreeSet};

use hashbrown::{HashMap, HashSet};

use super::{CLAUSES, MAIN_MODE, markers};
use crate::lexer::{Definition, Form, Joint, Kind, Mode, ModeId, Nest, Pattern, Role, Token, Tokens};
use crate::symbol::Interner;

/// A deeper pattern gets a named part, since the readers bound how deeply things are nested.
const DEEPEST_PART: usize = 32;

/// The tidy definition of the kept kinds, and what becomes of each of them and of each marker.
pub(super) fn tidy(old: &Definition, kept: &BTreeSet<Token>) -> (Definition, BTreeMap<Token, Token>) {
    let mut kinds: Vec<_> =
        old.tokens().filter(|(token, _)| kept.contains(token)).map(|(t, k)| (t, k.clone())).collect();
    name_kinds(old, &mut kinds);
    kinds.sort_by_cached_key(|(_, kind)| kind.text().filter(|_| kind.name.is_empty()).map(str::to_owned));
    let mut new = Definition { kinds: Vec::new(), ..old.clone() };
    let mut tokens: BTreeMap<_, _> = markers().map(|t| (t, t)).collect();
    tokens.extend(kinds.into_iter().map(|(token, kind)| (token, new.add(kind))));
    renumber_tokens(&mut new, &tokens);
    merge_modes(&mut new);
    name_parts(&mut new);
    (new, tokens)
}

/// Gives out distinct names.
struct Namer(HashSet<String>, HashMap<String, usize>);

impl Namer {
    fn new(reserved: &[&str]) -> Self {
        Self(reserved.iter().map(|&name| name.to_owned()).collect(), HashMap::new())
    }

    /// The wish in ASCII letters, digits and underscores, in the case of `fallback`.
    fn name(&mut self, wish: &str, fallback: &str) -> String {
        let mut base = wish.replace(|character: char| !character.is_ascii_alphanumeric(), "_");
        if !base.starts_with(|first: char| first.is_ascii_alphabetic()) {
            base.insert_str(0, fallback);
        }
        let is_capital = fallback.starts_with(char::is_uppercase);
        let base = if is_capital { base.to_ascii_uppercase() } else { base.to_ascii_lowercase() };
        let (mut name, number) = (base.clone(), self.1.entry_ref(&base).or_insert(1));
        while !self.0.insert(name.clone()) {
            *number += 1;
            name = format!("{base}_{number}");
        }
        name
    }
}

fn name_kinds(old: &Definition, kinds: &mut [(Token, Kind)]) {
    // Of the literals with one text, the one that stands anywhere goes without a name.
    let mut bare = HashMap::new();
    for (token, kind) in kinds.iter().filter(|(_, kind)| kind.name.is_empty() && !kind.is_trivia()) {
        if let Some(text) = kind.text() {
            let rank = (!kind.modes.is_empty(), *token);
            bare.entry(text.to_owned()).and_modify(|best| *best = rank.min(*best)).or_insert(rank);
        }
    }
    let mut namer = Namer::new(&Vec::from_iter(markers().map(|marker| old.name(marker))));
    for (token, kind) in kinds {
        match &mut kind.form {
            Form::Caseless(text) if !text.contains(|letter: char| letter.is_ascii_alphabetic()) => {
                kind.form = Form::Literal(std::mem::take(text));
            }
            Form::Literal(_) | Form::Caseless(_) => {}
            _ if kind.role == Role::Soft => kind.role = Role::Token,
            _ => {}
        }
        if kind.text().and_then(|text| bare.get(text)).is_some_and(|best| best.1 == *token) {
            continue;
        }
        let wish = match kind.modes.first() {
            _ if !kind.name.is_empty() => kind.name.clone(),
            _ if kind.is_trivia() => "SPACE".to_owned(),
            Some(mode) if old.nests.iter().any(|nest| nest.close.contains(token)) => {
                format!("{}_END", old.modes[mode.0].name)
            }
            Some(mode) => format!("{}_MARK", old.modes[mode.0].name),
            None => String::new(),
        };
        kind.name = namer.name(&wish, "TOKEN");
    }
}

fn renumber_tokens(definition: &mut Definition, tokens: &BTreeMap<Token, Token>) {
    let Definition { kinds, nests, touch, breaks, indentation, unreserving, .. } = definition;
    let renumbered = |listed: &mut dyn Iterator<Item = &Token>| -> BTreeSet<Token> {
        listed.filter_map(|token| tokens.get(token).copied()).collect()
    };
    let sides = touch.iter_mut().chain(&mut *breaks).flat_map(|joint| [&mut joint.left, &mut joint.right]);
    for Tokens::Only(listed) | Tokens::Except(listed) in kinds.iter_mut().map(|kind| &mut kind.after).chain(sides) {
        *listed = renumbered(&mut listed.iter());
    }
    let can_hold = |joint: &Joint| ![&joint.left, &joint.right].contains(&&Tokens::Only(BTreeSet::new()));
    touch.retain(can_hold);
    // Whether there are any breaks at all decides how far `unreserving` reaches.
    if unreserving.is_empty() || breaks.iter().any(can_hold) {
        breaks.retain(can_hold);
    }
    nests.retain_mut(|nest| tokens.get(&nest.open).map(|&open| nest.open = open).is_some());
    if indentation.modes.is_empty() {
        indentation.openers.clear();
    }
    for list in nests.iter_mut().map(|nest| &mut nest.close).chain([&mut indentation.openers, unreserving]) {
        *list = renumbered(&mut list.iter()).into_iter().collect();
    }
}

/// Merges the modes that nothing tells apart, and orders them as the nests enter them.
fn merge_modes(definition: &mut Definition) {
    let Definition { kinds, modes, nests, touch, breaks, indentation, .. } = definition;
    let has_echo = kinds.iter().any(|kind| matches!(kind.form, Form::Echo(_)));
    let entered = BTreeSet::from_iter(nests.iter().map(|nest| nest.mode).chain([ModeId(0)]));
    let joints = touch.iter_mut().chain(breaks).map(|joint| &mut joint.modes);
    let mut lists: Vec<_> =
        kinds.iter_mut().map(|kind| &mut kind.modes).chain(joints).chain([&mut indentation.modes]).collect();
    for list in lists.iter_mut().filter(|list| list.iter().any(|mode| entered.contains(mode))) {
        list.retain(|mode| entered.contains(mode));
    }
    let listed = lists.iter().flat_map(|list| list.iter().copied());
    let order = [ModeId(0)].into_iter().chain(nests.iter().map(|nest| nest.mode)).chain(listed);
    let (mut signatures, mut merged, mut ids) = (Interner::default(), Vec::new(), BTreeMap::new());
    let mut namer = Namer::new(&CLAUSES);
    for mode in order {
        ids.entry(mode).or_insert_with(|| {
            let Mode { name, exclusive } = &modes[mode.0];
            let places = Vec::from_iter(lists.iter().map(|list| list.contains(&mode)));
            let id = signatures.intern(&(*exclusive, entered.contains(&mode), places)) as usize;
            if id == merged.len() {
                let name = namer.name(if id == 0 { MAIN_MODE } else { name }, "mode");
                merged.push(Mode { name, exclusive: *exclusive });
            }
            ModeId(id)
        });
    }
    for list in &mut lists {
        **list = BTreeSet::from_iter(list.iter().map(|mode| ids[mode])).into_iter().collect();
    }
    nests.iter_mut().for_each(|nest| nest.mode = ids[&nest.mode]);
    if !has_echo && nests.iter().all(|Nest { mode, forbids, .. }| mode.0 == 0 && forbids.is_empty()) {
        nests.clear();
    }
    *modes = merged;
}

/// Flattens the patterns, and makes the name of a part stand for one pattern.
fn name_parts(definition: &mut Definition) {
    fn depth(pattern: &Pattern) -> usize {
        if let Pattern::Named(..) = pattern { 0 } else { 1 + pattern.parts().iter().map(depth).max().unwrap_or(0) }
    }
    fn tidy_name(wish: &str, part: Pattern, (namer, known): &mut (Namer, HashMap<Pattern, String>)) -> Pattern {
        let name = known.entry(part.clone().named(&wish.to_lowercase())).or_insert_with(|| namer.name(wish, "part"));
        part.named(name)
    }
    fn tidy(pattern: &Pattern, names: &mut (Namer, HashMap<Pattern, String>)) -> Pattern {
        let parts = pattern.parts().iter().map(|part| match tidy(part, names) {
            deep if depth(&deep) > DEEPEST_PART && depth(pattern) > 0 => tidy_name("part", deep, names),
            part => part,
        });
        match pattern.with_parts(parts.collect()) {
            Pattern::Text(text) => text.as_str().into(),
            Pattern::Set(class) => class.into(),
            Pattern::Named(wish, part) => tidy_name(&wish, *part, names),
            flat => flat,
        }
    }
    let mut names = (Namer::new(&[]), HashMap::new());
    for pattern in definition.kinds.iter_mut().flat_map(|kind| kind.form.patterns_mut()) {
        *pattern = tidy(pattern, &mut names);
    }
}
