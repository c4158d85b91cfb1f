//! Moves characters into rules of their own, for consumers that cannot take them where they stand.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use hashbrown::HashMap;

use super::ExportError;
use super::rules::Body;
use crate::grammar::{Class, Grammar, Item, NonterminalId};
use crate::lexer::regular::Cells;

const FIRST_NON_ASCII: char = '\u{80}';
const BEFORE_SURROGATES: char = '\u{D7FF}';
const AFTER_SURROGATES: char = '\u{E000}';

impl Class<char> {
    /// The ranges, with none across the surrogates: other tools take those for characters.
    pub(super) fn scalar_ranges(&self) -> impl Iterator<Item = RangeInclusive<char>> {
        let halves =
            |&(first, last): &(char, char)| [first..=last.min(BEFORE_SURROGATES), first.max(AFTER_SURROGATES)..=last];
        self.ranges().iter().flat_map(halves).filter(|range| !range.is_empty())
    }

    /// The class cut into ASCII and the rest, or else into the largest aligned blocks of which it has several.
    fn parts(&self) -> Vec<Self> {
        let block_ends: [fn(u32) -> u32; 4] = [
            |code| if code < u32::from(FIRST_NON_ASCII) { 0x7F } else { u32::MAX },
            |code| code | 0xFFFF,
            |code| code | 0xFFF,
            |code| code | 0xFF,
        ];
        let cut = |block_end: fn(u32) -> u32| {
            let mut blocks = BTreeMap::<u32, Vec<_>>::new();
            for range in self.scalar_ranges() {
                let (mut code, last) = (u32::from(*range.start()), u32::from(*range.end()));
                while code <= last {
                    let end = block_end(code).min(last);
                    blocks.entry(block_end(code)).or_default().extend(characters(code, end));
                    code = end + 1;
                }
            }
            blocks.into_values().map(Self::new).collect::<Vec<_>>()
        };
        block_ends.into_iter().map(cut).find(|parts| parts.len() > 1).unwrap_or_else(|| vec![self.clone()])
    }
}

/// The range with these ends, unless one is a surrogate.
fn characters(first: u32, last: u32) -> Option<RangeInclusive<char>> {
    Some(char::from_u32(first)?..=char::from_u32(last)?)
}

fn single(character: char) -> Class<char> {
    Class::new([character..=character])
}

impl Grammar<char> {
    /// The grammar with its classes cut to U+00FF.
    pub(super) fn of_bytes(mut self) -> Result<Self, ExportError> {
        self.cut_to_bytes().map_err(ExportError::NotAByte)?;
        if self.is_empty() { Err(ExportError::EmptyLanguage) } else { Ok(self) }
    }

    /// Leaves each class of more than 256 characters its part of ASCII and a few others. Says whether there was one.
    pub(super) fn narrow_classes(&mut self) -> bool {
        const TRICKY: &str = "\u{85}\u{A0}\u{E9}\u{301}\u{2028}\u{3042}\u{FEFF}\u{FFFF}\u{1F600}";
        const MOST_ENDS: usize = 8;
        let mut has_narrowed = false;
        for item in self.nonterminals.iter_mut().flat_map(|nonterminal| &mut nonterminal.bodies).flatten() {
            if let Item::Class(class) = item
                && class.len() > 256
            {
                let ends = class.scalar_ranges().flat_map(|range| [*range.start(), *range.end()]);
                let ends = Class::from_iter(ends.filter(|end| !end.is_ascii()).take(MOST_ENDS));
                (*class, has_narrowed) = (class.within(ends.with('\0'..='\x7F').with(TRICKY)), true);
            }
        }
        has_narrowed
    }

    /// In the result each class is a whole body, and so is each `lone` character, as a class.
    ///
    /// A class of more than `largest` characters, which must be 256 or more, becomes a tree of aligned blocks. Classes
    /// share the blocks that they have in common. A generator's choices stay small, and favour ASCII.
    pub(super) fn with_classes_apart(self, largest: usize, lone: Option<char>) -> Self {
        let class_of = |item: &Item<char>| match item {
            Item::Class(class) => Some(class.clone()),
            Item::Terminal(character) if Some(*character) == lone => Some(single(*character)),
            _ => None,
        };
        self.replace_by_unions(
            class_of,
            |class| if class.len() > largest { class.parts() } else { vec![class.clone()] },
        )
    }

    /// In the result any two classes are equal or disjoint, and none holds a terminal, so a lexer can tell them apart.
    pub(super) fn with_disjoint_classes(self) -> Self {
        // With ASCII apart, a generator does not lose it among a million other characters.
        let cells = Cells::of(&[self.classes(), vec![Class::new([FIRST_NON_ASCII..=char::MAX])]].concat());
        let class_of = |item: &Item<char>| if let Item::Class(class) = item { Some(class.clone()) } else { None };
        self.replace_by_unions(class_of, |class| {
            cells.within(class).into_iter().map(|cell| cells.class(cell).clone()).collect()
        })
    }

    /// Replaces the items that `class_of` picks by nonterminals with a rule for each of the class's `parts`.
    fn replace_by_unions(
        mut self,
        class_of: impl Fn(&Item<char>) -> Option<Class<char>>,
        parts: impl Fn(&Class<char>) -> Vec<Class<char>>,
    ) -> Self {
        let mut unions = Unions { parts: &parts, made: HashMap::new() };
        for head in self.nonterminals() {
            for mut body in self.take_bodies(head) {
                let alone = body.len() == 1;
                for item in &mut body {
                    match class_of(item) {
                        Some(class) if alone => *item = unions.item(&mut self, class),
                        Some(class) => *item = Item::Nonterminal(unions.nonterminal(&mut self, class)),
                        None => {}
                    }
                }
                self.add_rule(head, body);
            }
        }
        self.tidy();
        self
    }
}

/// The nonterminals that stand for classes.
struct Unions<'a> {
    parts: &'a dyn Fn(&Class<char>) -> Vec<Class<char>>,
    made: HashMap<Class<char>, NonterminalId>,
}

impl Unions<'_> {
    /// The class itself, if it is in one part and small. A large part gets a nonterminal, so that it is shared.
    fn item(&mut self, grammar: &mut Grammar<char>, class: Class<char>) -> Item<char> {
        const ASCII: usize = FIRST_NON_ASCII as usize;
        if class.len() <= ASCII && (self.parts)(&class).len() == 1 {
            Item::Class(class)
        } else {
            Item::Nonterminal(self.nonterminal(grammar, class))
        }
    }

    fn nonterminal(&mut self, grammar: &mut Grammar<char>, class: Class<char>) -> NonterminalId {
        if let Some(&made) = self.made.get(&class) {
            return made;
        }
        let bodies: Vec<Body> = match &(self.parts)(&class)[..] {
            [_] => vec![vec![Item::Class(class.clone())]],
            parts => parts.iter().map(|part| vec![self.item(grammar, part.clone())]).collect(),
        };
        let first = class.ranges().first().map(|&(first, _)| first).filter(|first| !first.is_ascii());
        let id = grammar.add_nonterminal(first.map_or("chars".to_owned(), |first| format!("u{:x}", u32::from(first))));
        grammar.nonterminals[id.index()].bodies = bodies;
        self.made.insert(class, id);
        id
    }
}
