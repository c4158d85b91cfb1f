//! What the spelling of the tokens suggests about the structure.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;

use crate::learner::Token;
use crate::learner::automaton::{Bracket, Hints, Keywords, Nesting, Word};
use crate::lexer::{self, Form, Kind, Lexer, Matcher, Role, Tokens};
use crate::text::chars::BRACKETS;
use crate::text::habits::LINE_END;
use crate::text::names::is_keyword;

/// The marks that part the elements of a list in most formats that have them.
pub(super) const SEPARATORS: [&str; 2] = [",", ";"];

/// The share of their uses that must match, for marks that are usually brackets and for `<` and `>`.
const USUAL_SHARE: f64 = 0.5;
const ANGLE_SHARE: f64 = 0.7;

/// A token can end a line if it does so once in so many uses.
const ENDER_ODDS: usize = 50;

/// A class may be one for a single place if another is so many times as common.
const LOCAL_ODDS: usize = 10;

/// So many random members of one class are looked for in another, before the two are compared exactly.
const MEMBERS: usize = 32;

/// All that the automaton learner can be told.
pub(super) fn of(lexer: &Lexer, words: &[Word]) -> Hints {
    let kinds = wider_kinds(lexer);
    let names = (0..kinds.len().max(lexer::Token::DEDENT.index() + 1) as u32)
        .map(|token| lexer.name(lexer::Token(token)).to_owned())
        .collect();
    let touch = Some(Token(lexer::Token::TOUCH.0));
    let local = local_classes(lexer, words);
    Hints {
        nesting: nesting(lexer, words),
        separators: separators(lexer),
        keywords: keywords(lexer).collect(),
        kinds,
        terminators: literal(lexer, ";").into_iter().chain([Token(lexer::Token::NEWLINE.0)]).collect(),
        namesakes: BTreeMap::new(),
        local,
        are_characters: lexer.nests.is_empty(),
        is_corpus: true,
        touch,
        names,
    }
}

fn keywords(lexer: &Lexer) -> impl Iterator<Item = Token> {
    lexer.tokens().filter(|(_, kind)| kind.text().is_some_and(is_keyword)).map(|(token, _)| Token(token.0))
}

/// The literal with this text that may stand in any mode.
fn literal(lexer: &Lexer, text: &str) -> Option<Token> {
    let found = lexer.tokens().find(|(_, kind)| kind.text() == Some(text) && kind.modes.is_empty());
    found.map(|(token, _)| Token(token.0))
}

pub(super) fn separators(lexer: &Lexer) -> Vec<Token> {
    SEPARATORS.iter().filter_map(|text| literal(lexer, text)).collect()
}

/// The brackets: those that the lexer knows, and then those that the examples show.
pub(super) fn nesting(lexer: &Lexer, words: &[Word]) -> Nesting {
    let mut nesting = Nesting { escape: literal(lexer, "\\"), ..Nesting::default() };
    let own = |tokens: &[lexer::Token]| BTreeSet::from_iter(tokens.iter().map(|token| Token(token.0)));
    let pair = |(open, close)| Bracket::new(literal(lexer, open), literal(lexer, close));
    nesting.adopt(Bracket::new(own(&[lexer::Token::INDENT]), own(&[lexer::Token::DEDENT])), words, 0.0);
    let mut nests = BTreeMap::<_, Vec<_>>::new();
    // Directives may pair up, as `#if` and `#endif` do, which would not show if each were a group.
    let groups = lexer.nests.iter().filter(|nest| nest.close.iter().all(|&closer| lexer.name(closer) != LINE_END));
    groups.for_each(|nest| nests.entry(&nest.close).or_default().push(nest.open));
    let nests = nests.into_iter().rev().map(|(closers, openers)| Bracket::new(own(&openers), own(closers)));
    // In a template, a block begins in one island of code and ends in another.
    let is_island = |nest: &Bracket| {
        let mut openers = nest.openers.iter().filter_map(|opener| lexer.kind(lexer::Token(opener.0)));
        lexer.modes[0].exclusive && openers.all(|opener| opener.modes == [lexer::ModeId(0)])
    };
    let (islands, nests): (Vec<_>, Vec<_>) = nests.partition(is_island);
    nests.into_iter().for_each(|nest| nesting.adopt(nest, words, USUAL_SHARE));
    if lexer.nests.is_empty() {
        // Where each character is a token, square brackets tend to hold the others unmatched.
        let [round, square, curly] = BRACKETS;
        [square, round, curly].into_iter().for_each(|marks| nesting.adopt(pair(marks), words, USUAL_SHARE));
    }
    nesting.discover(words, &Keywords { tokens: keywords(lexer).collect(), enders: enders(words) });
    islands.into_iter().for_each(|island| nesting.adopt(island, words, 1.0));
    nesting.adopt(pair(("<", ">")), words, ANGLE_SHARE);
    nesting
}

/// The tokens that often stand before a line break that counts.
fn enders(words: &[Word]) -> BTreeSet<Token> {
    let mut counts = BTreeMap::<Token, [usize; 2]>::new();
    for pair in words.iter().flat_map(|word| word.windows(2)) {
        counts.entry(pair[0]).or_default()[usize::from(pair[1].0 == lexer::Token::NEWLINE.0)] += 1;
    }
    counts.into_iter().filter(|(_, [within, last])| ENDER_ODDS * last > *within).map(|(token, _)| token).collect()
}

/// By token, the wider ones that each of its members belongs to as well.
pub(super) fn wider_kinds(lexer: &Lexer) -> Vec<Vec<Token>> {
    let classes = lexer.tokens().filter_map(|(token, kind)| match &kind.form {
        Form::Pattern(pattern) if !kind.is_trivia() && pattern.shortest().is_some() => {
            Some((token, kind, Matcher::new(std::slice::from_ref(pattern))))
        }
        _ => None,
    });
    let mut classes: Vec<_> = classes.collect();
    let mut wider = vec![Vec::new(); lexer.tokens().last().map_or(0, |(last, _)| last.index() + 1)];
    for (token, kind) in lexer.tokens() {
        let members = members(kind);
        for (class, theirs, matcher) in classes.iter_mut().filter(|class| class.0 != token && !members.is_empty()) {
            let stands_there = theirs.modes == kind.modes && [&Tokens::ALL, &kind.after].contains(&&theirs.after);
            let is_mutual = wider[class.index()].contains(&Token(token.0));
            let is_likely = stands_there && !is_mutual && members.iter().all(|member| matcher.matches(member));
            if is_likely && (kind.text().is_some() || theirs.beginning().includes(&kind.beginning())) {
                wider[token.index()].push(Token(class.0));
            }
        }
    }
    wider
}

/// The classes that have some, but not all, of their members in common with a commoner one.
fn local_classes(lexer: &Lexer, words: &[Word]) -> Vec<Token> {
    let mut uses = BTreeMap::<Token, usize>::new();
    words.iter().flatten().for_each(|&token| *uses.entry(token).or_default() += 1);
    let classes = uses.into_iter().filter_map(|(token, uses)| {
        let kind = lexer.kind(lexer::Token(token.0)).filter(|kind| matches!(kind.form, Form::Pattern(_)))?;
        Some((token, uses, kind))
    });
    let classes = Vec::from_iter(classes);
    let overlaps = |own: &Kind, other: &Kind| {
        let (ours, theirs) = (own.beginning(), other.beginning());
        let mut matcher = Matcher::new(std::slice::from_ref(&theirs));
        members(own).iter().any(|member| matcher.matches(member)) && !theirs.includes(&ours) && !ours.includes(&theirs)
    };
    let is_local = |&&(_, uses, own): &&(Token, usize, &Kind)| {
        classes.iter().any(|&(_, theirs, other)| theirs > LOCAL_ODDS * uses && overlaps(own, other))
    };
    classes.iter().filter(is_local).map(|class| class.0).collect()
}

/// Some members of a kind that may be of other kinds too.
fn members(kind: &Kind) -> Vec<String> {
    let rng = &mut Rng::with_seed(0);
    match (&kind.form, kind.role) {
        (Form::Literal(text) | Form::Caseless(text), Role::Soft) => vec![text.clone()],
        (Form::Pattern(pattern), Role::Token | Role::Soft) => match pattern.shortest() {
            Some(shortest) => (0..MEMBERS).map(|_| pattern.sample(rng)).chain([shortest]).collect(),
            None => Vec::new(),
        },
        _ => Vec::new(),
    }
}
