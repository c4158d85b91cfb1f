//! Keywords: whether their case matters, and whether they may also be names.

use std::collections::{BTreeMap, BTreeSet};

use hashbrown::HashSet;

use super::Study;
use super::corpus::{Document, Gap, Occurrence, commonest, occurrences};
use crate::learner::asker::{all, filter};
use crate::lexer::{Form, Role, Token};
use crate::text::chars::{is_wordy, sibling};
use crate::text::site::{Edit, Site, edited};

/// A word is tried as a name in so many kinds of place, and is reserved if two of them refuse it.
const NAME_PLACES: usize = 12;

/// A keyword is reserved all the same if it is a name less than once in so many uses.
const NAME_ODDS: usize = 100;

/// A name is tried in the other case in so many kinds of place.
const CASE_PLACES: usize = 64;

/// The most words that are tried as names although they have passed for names so far.
const MOST_SUSPECTS: usize = 300;

impl Study<'_, '_, '_> {
    /// Makes a keyword of the text, which the site takes and nothing like it.
    pub(super) async fn add_keyword(&mut self, site: &Site, text: &str, family: Token) -> Token {
        log::debug!("{text:?} is a keyword");
        if family != self.draft.word {
            return self.draft.keyword(text, family, Role::Soft);
        }
        let flip = |(at, letter): (usize, char)| {
            if (at % 2 == 0) == letter.is_ascii_lowercase() {
                letter.to_ascii_uppercase()
            } else {
                letter.to_ascii_lowercase()
            }
        };
        let mixed: String = text.chars().enumerate().map(flip).collect();
        let mixed = if mixed == text { text.to_ascii_lowercase() } else { mixed };
        let is_caseless = if mixed == text || self.choices.are_caseless == Some(false) {
            false
        } else if site.takes(self.probe, &sibling(text)).await {
            // A place that takes any word says nothing about case.
            self.choices.are_caseless == Some(true)
        } else {
            let passes = site.takes(self.probe, &mixed).await;
            // One keyword of three letters or more speaks for all.
            if passes || text.len() > 2 {
                self.choices.are_caseless.get_or_insert(passes);
            }
            passes
        };
        let text = if is_caseless { text.to_ascii_uppercase() } else { text.to_owned() };
        let token = self.draft.keyword(&text, family, Role::Token);
        if is_caseless {
            self.draft.kind_mut(token).form = Form::Caseless(text);
        }
        token
    }

    /// Tries the new keywords, and the commonest names, in the places of names.
    pub(super) async fn judge_keywords(&mut self, documents: &[Document<'_>]) {
        self.probe.begin("keywords");
        let (probe, word) = (self.probe, self.draft.word);
        let mut names = Vec::new();
        for document in documents {
            let guesses = self.guesses(document).into_iter().filter(|guess| document.token(guess.index) == word);
            names.extend(guesses.filter_map(|guess| {
                Some((guess.choice.filter(|&choice| self.draft.text(choice).is_none())?, (document, guess.index)))
            }));
        }
        let Some(&(_, class)) = commonest(names.iter().map(|&(class, _)| (class, class))).first() else { return };
        let mut names: Vec<_> = names.into_iter().filter(|name| name.0 == class).map(|name| name.1).collect();
        names.retain(|(document, index)| !self.draft.definition.unreserving.contains(&document.context(*index).before));
        let Some((document, places)) = self.carrier(&names, class).await else { return };
        let with = |places: &[usize], word: &str| {
            edited(document.text, &Vec::from_iter(places.iter().map(|&index| Edit::new(document.span(index), word))))
        };
        let is_reserved = async |word: &str| {
            let mut refusals = 0;
            if places.len() > 2 && !probe.rejects(with(&places, word)).await {
                return false;
            }
            for pair in places.chunks(2) {
                if refusals < places.len().min(2) {
                    refusals += filter(pair, async |&&index| probe.rejects(with(&[index], word)).await).await.len();
                }
            }
            refusals >= places.len().min(2)
        };

        let is_first = self.choices.judged.insert(word);
        let keywords = self
            .draft
            .definition
            .tokens()
            .filter(|&(token, _)| self.draft.parent(token) == word && !self.choices.judged.contains(&token));
        let keywords: Vec<_> = keywords.filter_map(|(token, kind)| Some((token, kind.text()?.to_owned()))).collect();
        self.choices.judged.extend(keywords.iter().map(|keyword| keyword.0));
        let mut keywords: Vec<_> =
            keywords.into_iter().filter(|(_, text)| self.choices.holding(word, text).contains(&class)).collect();
        // In a small corpus a few speak for all, unless one of them is soft.
        let further =
            keywords.split_off(keywords.len().min(if self.is_thorough() { usize::MAX } else { usize::from(is_first) }));
        let mut verdicts = all(keywords.iter().map(|(_, text)| is_reserved(text))).await;
        if verdicts.contains(&false)
            || self
                .draft
                .definition
                .tokens()
                .any(|(token, kind)| kind.role == Role::Soft && self.draft.parent(token) == word)
        {
            verdicts.extend(all(further.iter().map(|(_, text)| is_reserved(text))).await);
        }
        for ((token, _), is_reserved) in keywords.iter().chain(&further).zip(verdicts) {
            let is_namesake = !is_reserved && self.is_thorough() && !self.is_also_name(*token, class, documents).await;
            self.choices.namesakes.extend(is_namesake.then_some([*token, class]));
            let is_reserved = is_reserved || is_namesake;
            self.draft.kind_mut(*token).role = if is_reserved { Role::Token } else { Role::Soft };
            if !is_reserved {
                self.choices.forget(*token);
            }
        }
        if !is_first {
            return;
        }
        let suspects = commonest(names.iter().map(|&(document, index)| (document.spelling(index), (document, index))));
        let suspects = suspects.into_iter().filter(|(count, (document, index))| {
            *count > 2 && document.spelling(*index).len() > 1 && self.keyword(document.spelling(*index)).is_none()
        });
        let suspects: Vec<_> = suspects.take(self.effort.min(MOST_SUSPECTS)).map(|suspect| suspect.1).collect();
        for (document, index) in
            filter(suspects, async |(document, index)| is_reserved(document.spelling(*index)).await).await
        {
            if self.keyword(document.spelling(index)).is_none() {
                let token = self.add_keyword(&document.site(index), document.spelling(index), word).await;
                self.choices.judged.insert(token);
            }
        }
        self.find_unreserving(documents, &names, class).await;
        // A keyword may have passed as a name only because it stood after such a mark.
        if !self.draft.definition.unreserving.is_empty() {
            let definition = &self.draft.definition;
            self.choices.judged.retain(|&token| definition.kind(token).is_none_or(|kind| kind.role != Role::Soft));
        }
    }

    /// Whether the examples use a keyword as a name too.
    ///
    /// A name may pass in its stead by chance, as `q x;` does for `else x;`. So a use counts only after a token that
    /// the keyword never follows as a keyword.
    async fn is_also_name(&self, keyword: Token, class: Token, documents: &[Document<'_>]) -> bool {
        let is_use = |&(document, index): &Occurrence| {
            document.token(index) == self.draft.word
                && self.keyword(document.spelling(index)) == Some(keyword)
                && !self.draft.definition.unreserving.contains(&document.context(index).before)
        };
        let places = commonest(occurrences(documents).filter(is_use).map(|own| (self.kind_of_place(own), own)));
        let total: usize = places.iter().map(|(count, _)| count).sum();
        let mut by_left = BTreeMap::<_, Vec<_>>::new();
        places.into_iter().for_each(|place| by_left.entry(self.kind_of_place(place.1)[0]).or_default().push(place));
        let is_name = async |places: &Vec<(usize, Occurrence)>| {
            for (_, (document, index)) in places.iter().take(NAME_PLACES) {
                if !document.site(*index).takes(self.probe, &self.draft.specimens[&class]).await {
                    return false;
                }
            }
            true
        };
        let names = filter(by_left.into_values(), is_name).await;
        NAME_ODDS * names.iter().flatten().map(|(count, _)| count).sum::<usize>() >= total
    }

    /// Parts the names by the case of their first letter, if some kind of place takes only one case.
    pub(super) async fn find_cases(&mut self, documents: &[Document<'_>]) {
        let word = self.draft.word;
        let is_name = |&(document, index): &Occurrence| {
            document.token(index) == word && self.keyword(document.spelling(index)).is_none()
        };
        let names = occurrences(documents).filter(|_| self.is_thorough()).filter(is_name);
        let places = commonest(names.map(|name| (self.kind_of_place(name), name)));
        let minds = async |(_, (document, index)): &(usize, Occurrence)| {
            let name = document.spelling(*index);
            let [own, other] = if name.starts_with(char::is_uppercase) { ["Qz", "qz"] } else { ["qz", "Qz"] };
            let site = document.site(*index);
            self.probe.rejects(site.fill(other)).await && site.takes(self.probe, own).await
        };
        if filter(places.into_iter().take(CASE_PLACES), minds).await.len() > 1 {
            self.part_cases();
        }
    }

    /// The tokens beside a word, with keywords told from names.
    fn kind_of_place(&self, (document, index): Occurrence) -> [Option<Token>; 2] {
        [index.wrapping_sub(1), index + 1].map(|at| {
            document.pieces.get(at).map(|_| self.keyword(document.spelling(at)).unwrap_or(document.token(at)))
        })
    }

    /// An example with names in many kinds of place, and those of its places that take one name all at once.
    async fn carrier<'d, 't>(
        &self,
        names: &[Occurrence<'d, 't>],
        class: Token,
    ) -> Option<(&'d Document<'t>, Vec<usize>)> {
        let kind = |name: &Occurrence| self.kind_of_place(*name);
        let common: Vec<_> = commonest(names.iter().map(|name| (kind(name), kind(name))))
            .into_iter()
            .take(2 * NAME_PLACES)
            .map(|found| found.1)
            .collect();
        let carriers = names.chunk_by(|left, right| std::ptr::eq(left.0, right.0)).map(|names| {
            let places =
                common.iter().filter_map(|common| names.iter().find(|name| kind(name) == *common)).map(|name| name.1);
            (names[0].0, places.take(NAME_PLACES.min(self.effort / 3)).collect::<Vec<_>>())
        });
        let (document, mut places) = carriers.rev().max_by_key(|(_, places)| places.len())?;
        let specimen = &self.draft.specimens[&class];
        let with = |places: &[usize]| {
            edited(
                document.text,
                &Vec::from_iter(places.iter().map(|&index| Edit::new(document.span(index), specimen))),
            )
        };
        if !self.probe.accepts(with(&places)).await {
            let mut kept = Vec::new();
            for index in places {
                kept.push(index);
                if !self.probe.accepts(with(&kept)).await {
                    kept.pop();
                }
            }
            places = kept;
        }
        (!places.is_empty()).then_some((document, places))
    }

    /// Finds the marks after which any keyword is a name.
    async fn find_unreserving(&mut self, documents: &[Document<'_>], names: &[Occurrence<'_, '_>], class: Token) {
        let reserved = |&(document, index): &Occurrence| {
            let keyword =
                self.keyword(document.spelling(index)).filter(|_| document.token(index) == self.draft.word)?;
            self.draft.definition.kind(keyword).filter(|kind| kind.role == Role::Token).map(|_| keyword)
        };
        let keywords =
            commonest(occurrences(documents).filter_map(|place| Some((reserved(&place)?, place.0.spelling(place.1)))));
        let marks: BTreeSet<_> = occurrences(documents)
            .filter(|place| reserved(place).is_some())
            .map(|(document, index)| document.context(index).before)
            .collect();
        let marks = marks
            .into_iter()
            .filter(|&mark| self.is_thorough() && self.draft.text(mark).is_some_and(|text| !text.contains(is_wordy)));
        let frees = async |&mark: &Token| {
            let sites = names.iter().filter(|(document, index)| {
                document.context(*index).before == mark && document.context(*index).gap != Gap::Break
            });
            let sites = commonest(sites.map(|&(document, index)| (document.token(index + 1), (document, index))));
            for (&(_, (document, index)), (_, keyword)) in sites.iter().take(3).cycle().zip(keywords.iter().take(5)) {
                if !document.site(index).takes(self.probe, keyword).await {
                    return false;
                }
            }
            // A parser may take a keyword for a name wherever it expects none, and still have keywords after the mark.
            let uses = occurrences(documents).filter(|(document, index)| document.context(*index).before == mark);
            let uses = commonest(uses.filter_map(|own| Some(((reserved(&own)?, self.kind_of_place(own)), own))));
            for (_, (document, index)) in uses.into_iter().take(NAME_PLACES / 2) {
                if !document.site(index).takes(self.probe, &self.draft.specimens[&class]).await {
                    return false;
                }
            }
            !sites.is_empty()
        };
        self.draft.definition.unreserving = filter(marks, frees).await;
    }

    /// Whether the keywords are no vocabulary, but are themselves built by rules, as `aabb` is.
    pub(super) async fn are_words_structure(&mut self, documents: &[Document<'_>]) -> bool {
        let is_keyword = |&(document, index): &Occurrence| {
            let text = document.spelling(index);
            text.len() > 1
                && [self.draft.word, self.draft.number].contains(&document.token(index))
                && self.keyword(text).is_some()
        };
        let words: BTreeSet<_> =
            occurrences(documents).filter(is_keyword).map(|(document, index)| document.spelling(index)).collect();
        let pairs: Vec<_> = words.iter().flat_map(|word| word.chars().zip(word.chars().skip(1))).collect();
        let kinds = pairs.iter().collect::<HashSet<_>>().len();
        let is_unbroken = |document: &&Document| {
            document.text.trim_end().chars().all(is_wordy)
                && (0..document.pieces.len()).any(|index| words.contains(document.spelling(index)))
        };
        let alone = documents.iter().filter(is_unbroken).count();
        let codes = self.draft.definition.kinds.iter().filter(|kind| kind.name == "CODE").count();
        let is_name = |place: &Occurrence| place.0.token(place.1) == self.draft.word && !is_keyword(place);
        let names = occurrences(documents).filter(is_name).map(|(document, index)| document.spelling(index));
        let names = HashSet::<_>::from_iter(names.filter(|name| name.len() > 1));
        let is_repetitive = pairs.len() >= 2 * kinds.max(1) && kinds < 100 && words.len() > names.len();
        if !(is_repetitive
            || 2 * alone > documents.iter().filter(|document| !document.text.is_empty()).count()
            || codes > 2)
        {
            return false;
        }
        // Where spaces are free, they are free between the letters of such a word too.
        match occurrences(documents).filter(is_keyword).last() {
            Some((document, index)) if self.draft.is_spaced() && !self.draft.has_text() => {
                let parted: String = document.spelling(index).chars().flat_map(|letter| [letter, ' ']).collect();
                document.site(index).takes(self.probe, &parted).await
            }
            _ => !self.draft.is_spaced(),
        }
    }
}
