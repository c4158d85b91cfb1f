//! Taking a member out of a pattern, and as little else as can be.

use std::collections::BTreeSet;

use fastrand::Rng;

use crate::lexer::{Matcher, Pattern};
use crate::text::chars::{BEYOND_ASCII, Chars, DIGITS, LOWER, UPPER};

/// How many random members measure what a narrower pattern loses.
const DRAWS: usize = 200;

/// The widest pattern within this one that lacks `culprit` and has all of `kept`, with the share of the members that it loses.
pub(super) fn narrowed(pattern: &Pattern, culprit: &str, kept: &[&str]) -> Option<(f64, Pattern)> {
    let rng = &mut Rng::with_seed(0);
    // A character that is not ASCII speaks for its block, and is not the only one that fails.
    let block = |character| BEYOND_ASCII.into_iter().find(|block| block.contains(&character)).map(Chars::from);
    let seen =
        Chars::from_iter(kept.iter().flat_map(|member| member.chars()).filter(|character| !character.is_ascii()));
    let singles = Chars::from(culprit);
    let sets = singles.iter().map(|character| block(character).map_or(character.into(), |block| block.without(&seen)));
    let mut candidates = with_one_change(pattern, without_an_alternative);
    for set in sets.chain(culprit.contains(|digit: char| digit.is_ascii_digit()).then(|| DIGITS.into())) {
        candidates.extend(with_one_change(pattern, |part| without_in_one_set(part, &set)));
        candidates.push(without_everywhere(pattern, &set));
    }
    let drawn: Vec<_> = (0..DRAWS).map(|_| pattern.sample(rng)).collect();
    let scored = candidates.into_iter().filter(|candidate| candidate != pattern).filter_map(|candidate| {
        let mut matcher = Matcher::new(std::slice::from_ref(&candidate));
        let is_fit = !matcher.matches(culprit) && kept.iter().all(|member| matcher.matches(member));
        is_fit.then(|| (drawn.iter().filter(|member| matcher.matches(member)).count(), candidate))
    });
    scored.max_by_key(|(count, _)| *count).map(|(count, candidate)| (1.0 - count as f64 / DRAWS as f64, candidate))
}

/// The pattern with only the characters of `kept`, and the other letters and digits of their kinds, if that lacks `culprit`.
pub(super) fn restricted(pattern: &Pattern, culprit: &str, kept: &[&str]) -> Option<Pattern> {
    let seen = Chars::from_iter(kept.iter().copied());
    let kinds = [LOWER, UPPER, DIGITS].into_iter().filter(|&kind| !seen.within(kind).is_empty());
    let narrow = without_everywhere(pattern, &seen.with(Chars::from_iter(kinds)).complement());
    (!Matcher::new(std::slice::from_ref(&narrow)).matches(culprit)).then_some(narrow)
}

/// The pattern changed in each way that `change` gives, for it or for all the copies of one of its named parts.
fn with_one_change(pattern: &Pattern, change: impl Fn(&Pattern) -> Vec<Pattern>) -> Vec<Pattern> {
    let (mut named, mut open) = (BTreeSet::new(), vec![pattern]);
    while let Some(part) = open.pop() {
        if !matches!(part, Pattern::Named(..)) || named.insert(part) {
            open.extend(part.parts());
        }
    }
    let inner = named.into_iter().flat_map(|old| {
        change(&old.parts()[0]).into_iter().map(move |part| replaced(pattern, old, &old.with_parts(vec![part])))
    });
    change(pattern).into_iter().chain(inner).collect()
}

fn replaced(pattern: &Pattern, old: &Pattern, new: &Pattern) -> Pattern {
    if pattern == old {
        return new.clone();
    }
    pattern.with_parts(pattern.parts().iter().map(|part| replaced(part, old, new)).collect())
}

/// The pattern with one part changed, in each way that `change` gives. A named pattern stays as it is.
fn with_one_part(pattern: &Pattern, change: impl Fn(&Pattern) -> Vec<Pattern>) -> Vec<Pattern> {
    let changed = pattern
        .parts()
        .iter()
        .enumerate()
        .filter(|_| !matches!(pattern, Pattern::Named(..)))
        .flat_map(|(index, part)| change(part).into_iter().map(move |part| (index, part)));
    let whole = |(index, part)| {
        let mut parts = pattern.parts().to_vec();
        parts[index] = part;
        pattern.with_parts(parts)
    };
    changed.map(whole).collect()
}

fn without_an_alternative(pattern: &Pattern) -> Vec<Pattern> {
    let is_optional = matches!(pattern, Pattern::Choice(_) | Pattern::Optional(_));
    let narrower = with_one_part(pattern, |part| {
        without_an_alternative(part).into_iter().chain(is_optional.then_some(Pattern::NOTHING)).collect()
    });
    let once = if let Pattern::Repeat(part) = pattern { Some((**part).clone()) } else { None };
    narrower.into_iter().chain(once).collect()
}

fn without_in_one_set(pattern: &Pattern, unwanted: &Chars) -> Vec<Pattern> {
    match pattern {
        Pattern::Set(chars) if !chars.within(unwanted).is_empty() => vec![chars.without(unwanted).into()],
        _ => with_one_part(pattern, |part| without_in_one_set(part, unwanted)),
    }
}

fn without_everywhere(pattern: &Pattern, unwanted: &Chars) -> Pattern {
    match pattern {
        Pattern::Set(chars) => chars.without(unwanted).into(),
        Pattern::Text(text) if text.contains(|character| unwanted.has(character)) => Pattern::NOTHING,
        _ => pattern.with_parts(pattern.parts().iter().map(|part| without_everywhere(part, unwanted)).collect()),
    }
}
