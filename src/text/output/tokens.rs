//! The rules for single tokens and gaps.

use std::collections::BTreeSet;

use hashbrown::HashMap;

use super::builder::{Body, Builder};
use crate::grammar::{Context, Evidence, Item};
use crate::learner::lazy::Token;
use crate::text::chars::Chars;
use crate::text::classify::{Class, ClassId};
use crate::text::joints::Gap;
use crate::text::lexicon::{Lexicon, Piece};
use crate::text::pattern::Pattern;

pub(super) struct Spellings<'l> {
    lexicon: &'l Lexicon,
    tokens: HashMap<usize, Body>,
    gaps: HashMap<(Gap, bool), Body>,
}

impl<'l> Spellings<'l> {
    pub(super) fn new(lexicon: &'l Lexicon) -> Self {
        Self { lexicon, tokens: HashMap::new(), gaps: HashMap::new() }
    }

    /// The token with this number. A number past the last stands for an end of the text, which is empty.
    pub(super) fn token(&mut self, number: usize, builder: &mut Builder) -> Body {
        let Some(kind) = self.lexicon.kinds().get(number) else { return Vec::new() };
        let spell = || match &kind.piece {
            Piece::Literal(text) => text.chars().map(Item::Terminal).collect(),
            Piece::Keyword(word) => vec![builder.token(word, &self.lexicon.pattern(&kind.piece))],
            &Piece::Class(id) => {
                let class = self.lexicon.classifier.class(id);
                vec![builder.token(class.name, &without_keywords(class, self.lexicon.is_spaced()))]
            }
            Piece::Open | Piece::Close => {
                let names = vec![builder.lower(&self.lexicon.pattern(&kind.piece))];
                let side = usize::from(kind.piece == Piece::Close);
                let id = builder.agreeing[side].unwrap_or_else(|| builder.add_lexical("tag", names));
                builder.agreeing[side] = Some(id);
                vec![Item::Nonterminal(id)]
            }
        };
        self.tokens.entry(number).or_insert_with(spell).clone()
    }

    pub(super) fn gap(&mut self, gap: Gap, guarded: bool, builder: &mut Builder) -> Body {
        if !self.gaps.contains_key(&(gap, guarded)) {
            let blanks = Pattern::Set(self.lexicon.cutter.spacing().blanks.clone());
            let comments = Pattern::choice(self.lexicon.comments().map(|(id, ending)| self.comment(id).then(ending)));
            let one = if comments.is_void() { blanks.clone() } else { blanks.clone().or(comments).named("blank") };
            let blank_first = blanks.then(one.clone().star().named("ws"));
            let pattern = match (gap, guarded) {
                (Gap::Empty, _) => Pattern::empty(),
                (Gap::OneSpace, _) => " ".into(),
                (Gap::Optional, false) => one.star().named("ws"),
                (Gap::Required, false) => one.plus().named("space"),
                (Gap::Optional, true) => blank_first.named("plain_space").optional().named("plain_ws"),
                (Gap::Required, true) => blank_first.named("plain_space"),
            };
            self.gaps.insert((gap, guarded), builder.lower(&pattern));
        }
        self.gaps[&(gap, guarded)].clone()
    }

    /// A comment that may only be the first line, or nothing.
    pub(super) fn heading(&self, builder: &mut Builder) -> Body {
        builder.lower(&self.lexicon.cutter.spacing().first_line().named("first_line").optional())
    }

    /// A comment that ends the text with no line break after it, or nothing.
    pub(super) fn last_comment(&self, builder: &mut Builder) -> Body {
        let regions = self.lexicon.cutter.spacing().last_comments.iter();
        let classes = regions.filter_map(|&region| self.lexicon.classifier.class_of(region));
        let lines = classes.filter(|&id| self.lexicon.classifier.class(id).name == "comment");
        builder.lower(&Pattern::choice(lines.map(|id| self.comment(id))).optional())
    }

    fn comment(&self, id: ClassId) -> Pattern {
        let class = self.lexicon.classifier.class(id);
        class.pattern.clone().named(if class.name == "comment" { "comment" } else { "block_comment" })
    }

    /// The evidence as text, without the strings that would change how their context is spelled.
    pub(super) fn evidence(&self, evidence: &Evidence<Token>) -> Option<Evidence<char>> {
        let context = evidence.contexts.first()?;
        let mut spelled = evidence.strings.iter().filter(|string| !string.is_empty()).map(|string| {
            let parts = self.lexicon.spell_apart(&context.wrap(string));
            let (from, to) = (2 * context.left.len() + 1, 2 * (context.left.len() + string.len()));
            let text = |parts: &[String]| parts.concat().chars().collect::<Vec<_>>();
            (Context { left: text(&parts[..from]), right: text(&parts[to..]) }, text(&parts[from..to]))
        });
        let (context, first) = spelled.next()?;
        let others = spelled.filter(|(own, _)| *own == context).map(|(_, string)| string);
        Some(Evidence { strings: [first].into_iter().chain(others).collect(), contexts: vec![context] })
    }
}

/// The class's pattern without its keywords. If that would take many rules, it is only without those of one or two
/// letters, which are the ones that a random name can be.
fn without_keywords(class: &Class, spaced: bool) -> Pattern {
    const MOST_LETTERS: usize = 12;
    let pattern = class.whole_pattern();
    let Some((first, rest)) = pattern.as_word() else { return pattern };
    let reserved = || class.reserved.iter().filter(|word| pattern.matches(word) && !class.members.contains(*word));
    // Without spaces, a parser may also refuse the names that begin with a keyword.
    let few = spaced && reserved().map(String::len).sum::<usize>() <= MOST_LETTERS;
    let words: BTreeSet<&str> = reserved().map(String::as_str).filter(|word| few || word.len() <= 2).collect();
    if words.is_empty() { pattern } else { other_than(&words, &first, &rest) }
}

/// One of `first` and any number of `rest`, but none of the words.
fn other_than(words: &BTreeSet<&str>, first: &Chars, rest: &Chars) -> Pattern {
    let initials: Chars = words.iter().filter_map(|word| word.chars().next()).collect();
    let branch = |initial: char| {
        let tails: BTreeSet<_> = words.iter().filter_map(|word| word.strip_prefix(initial)).collect();
        let longer = other_than(&tails, rest, rest);
        Pattern::set(initial).then(if tails.contains("") { longer } else { longer.optional() })
    };
    let any = Pattern::Set(rest.clone()).named("name_character");
    if initials.is_empty() && first == rest {
        return any.plus();
    }
    Pattern::Set(first.without(initials.clone())).then(any.star()).or(Pattern::choice(initials.iter().map(branch)))
}
