//! What no example shows: operators and strings in the places of others, and comments at the ends of a text.

use hashbrown::{HashMap, HashSet};

use super::Study;
use super::corpus::commonest;
use crate::learner::asker::{all, filter};
use crate::lexer::Token;
use crate::text::chars::{BRACKETS, MARKS, is_bracket, is_mark};
use crate::text::habits::{COMMENT, OPERATOR_FAMILIES, STRING, TEXT};

/// Strings are tried in so many examples, of at most so many tokens.
const MODELS: usize = 4;
const LONGEST_MODEL: usize = 600;

impl Study<'_, '_, '_> {
    /// Where a comment is a token, tries it before and after the shortest example.
    pub(super) async fn find_outer_comments(&mut self) {
        self.probe.begin("spacing");
        let Some(shortest) = self.sentences.iter().flatten().find(|sentence| !sentence.is_empty()) else { return };
        let comments = self.draft.definition.tokens().filter(|(_, kind)| kind.name == COMMENT && !kind.is_trivia());
        let sentences = comments
            .flat_map(|(comment, _)| [[&[comment], &shortest[..]].concat(), [&shortest[..], &[comment]].concat()]);
        let mut speller = self.speller();
        let trials: Vec<_> =
            sentences.filter_map(|sentence| Some((speller.exact_text(&sentence)?, sentence))).collect();
        self.keep_accepted(trials).await;
    }

    /// Tries each kind of string in the places of the commonest kind.
    pub(super) async fn find_unseen_strings(&mut self) {
        self.probe.begin("strings");
        let is_string = |token: &Token| self.draft.definition.kind(*token).is_some_and(|kind| kind.name == STRING);
        let sentences = || self.sentences.iter().flatten();
        let kinds = commonest(sentences().flatten().copied().filter(is_string).map(|string| (string, string)));
        let Some((&(_, usual), others)) = kinds.split_first().filter(|_| self.is_thorough()) else { return };
        let places = |sentence: &[Token]| {
            HashSet::<_>::from_iter(sentence.windows(3).filter(|run| run[1] == usual).map(|run| [run[0], run[2]]))
        };
        let mut open = Vec::from_iter(
            sentences().filter(|sentence| sentence.len() <= LONGEST_MODEL).map(|sentence| (sentence, places(sentence))),
        );
        let (mut speller, mut trials) = (self.speller(), Vec::new());
        for _ in 0..MODELS {
            let Some((model, shown)) = open
                .iter()
                .rev()
                .max_by_key(|(_, places)| places.len())
                .filter(|(_, places)| !places.is_empty())
                .cloned()
            else {
                break;
            };
            open.iter_mut().for_each(|(_, places)| places.retain(|place| !shown.contains(place)));
            for &(_, other) in others {
                let sentence = Vec::from_iter(model.iter().map(|&token| if token == usual { other } else { token }));
                trials.extend(speller.exact_text(&sentence).map(|text| (text, sentence)));
            }
        }
        drop(open);
        self.keep_accepted(trials).await;
    }

    /// Where each space counts, a lenient format takes most marks in the place of its commonest one, and needs no text
    /// where it takes any.
    pub(super) async fn find_unseen_marks(&mut self) {
        self.probe.begin("operators");
        let sentences = || self.sentences.iter().flatten().filter(|_| !self.draft.is_spaced());
        let is_plain = |mark: char| is_mark(mark) && !is_bracket(mark);
        let is_sign = |token: &Token| self.draft.text(*token).is_some_and(|text| text.parse().is_ok_and(is_plain));
        let used = HashSet::<_>::from_iter(sentences().flatten().copied());
        let literal = |text: &str| self.draft.known_literal(text).filter(|token| !used.contains(token));
        let mut unseen = Vec::from_iter(
            MARKS.chars().filter(|&mark| is_plain(mark)).filter_map(|mark| Some(vec![literal(&mark.to_string())?])),
        );
        unseen.extend(BRACKETS.iter().filter_map(|(open, close)| Some(vec![literal(open)?, literal(close)?])));
        let signs = commonest(sentences().flatten().copied().filter(is_sign).map(|sign| (sign, sign)));
        let Some(&(_, usual)) = signs.first() else { return };
        // The further from the start, the freer a text tends to be.
        let count = |sentence: &&Vec<Token>| sentence.iter().filter(|&&token| token == usual).count();
        let Some(model) = sentences().filter(|sentence| sentence.len() <= LONGEST_MODEL).max_by_key(count) else {
            return;
        };
        let index = model.iter().rposition(|&token| token == usual).unwrap_or_default();
        let with = |marks: &Vec<Token>| [&model[..index], marks, &model[index + 1..]].concat();
        let ends_freely =
            |sentence: &&Vec<Token>| sentence.last().is_some_and(|&last| self.draft.definition.name(last) == TEXT);
        let cut = sentences().filter(ends_freely).take(1).map(|sentence| sentence[..sentence.len() - 1].to_vec());
        let mut speller = self.speller();
        let trials =
            unseen.iter().map(with).chain(cut).filter_map(|sentence| Some((speller.exact_text(&sentence)?, sentence)));
        let trials = Vec::from_iter(trials);
        if let Some((first, _)) = trials.first()
            && self.probe.accepts(first.clone()).await
        {
            self.keep_accepted(trials).await;
        }
    }

    async fn keep_accepted(&mut self, trials: Vec<(String, Vec<Token>)>) {
        let passed = filter(trials, async |(text, _)| self.probe.accepts(text.clone()).await).await;
        self.further.extend(passed.into_iter().map(|(_, sentence)| sentence));
    }

    /// Adds the operators that pass, each with a sentence that shows its use.
    pub(super) async fn find_unseen_operators(&mut self) {
        self.probe.begin("operators");
        if !self.draft.is_spaced() || !self.is_thorough() {
            return;
        }
        // By token, how often it is used and the shortest sentence that has it.
        let (mut uses, mut pairs) = (HashMap::<Token, (usize, &[Token])>::new(), HashSet::new());
        for sentence in self.sentences.iter().flatten() {
            sentence.iter().for_each(|&token| uses.entry(token).or_insert((0, sentence)).0 += 1);
            let solid = || sentence.iter().copied().filter(|&token| token != Token::TOUCH);
            pairs.extend(solid().zip(solid().skip(1)).map(<[_; 2]>::from));
        }
        // An operator must not swallow two tokens that are neighbours somewhere.
        let joined: Vec<_> =
            pairs.iter().filter_map(|pair| Some((self.draft.text(pair[0])?, self.draft.text(pair[1])?))).collect();
        let joins = |operator: &str| {
            joined.iter().any(|(left, right)| {
                operator
                    .strip_prefix(left)
                    .is_some_and(|rest| !rest.is_empty() && (rest.starts_with(right) || right.starts_with(rest)))
            })
        };
        let usage =
            |operator: &str| self.draft.known_literal(operator).and_then(|token| Some((token, *uses.get(&token)?)));
        let mut speller = self.speller();
        let mut trials = Vec::new();
        for family in OPERATOR_FAMILIES {
            let Some((model, (_, sentence))) = family.split(' ').take(3).find_map(usage) else { continue };
            let index = sentence.iter().position(|&token| token == model).unwrap_or_default();
            let Some(site) = speller.site(sentence, index) else { continue };
            let unseen = family.split(' ').filter(|operator| usage(operator).is_none() && !joins(operator));
            let opens_region = |operator: &&str| {
                self.draft
                    .regions
                    .iter()
                    .any(|region| !region.opener.is_empty() && operator.starts_with(&region.opener))
            };
            trials.extend(
                unseen
                    .filter(|operator| !opens_region(operator))
                    .map(|operator| (operator, site.clone(), sentence.to_vec(), index)),
            );
        }
        drop((uses, pairs));
        let verdicts = all(trials.iter().map(async |(operator, site, ..)| {
            let (head, last) = operator.split_at(operator.len() - 1);
            site.takes(self.probe, operator).await
                && (head.is_empty() || !site.takes(self.probe, &[head, " ", last].concat()).await)
        }))
        .await;
        for ((operator, _, mut sentence, index), _) in trials.into_iter().zip(verdicts).filter(|(_, passes)| *passes) {
            log::debug!("{operator:?} is an operator too");
            sentence[index] = self.operator(operator);
            self.further.push(sentence);
        }
    }
}
