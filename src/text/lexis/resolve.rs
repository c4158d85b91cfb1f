//! The kind of one lexeme, for which a new class or a keyword is made if no known class fits.

use super::Study;
use super::corpus::Document;
use super::draft::Grain;
use super::region::{Ending, Region};
use crate::learner::asker::filter;
use crate::lexer::{Form, Kind, Matcher, Token};
use crate::text::chars::{Chars, DIGITS, UPPER, runs, sibling};
use crate::text::habits::PLAIN_STRING;
use crate::text::shapes::{Body, Outline, Trial};
use crate::text::site::Site;

/// A lexeme that fits none of so many classes is taken literally.
const MOST_CLASSES: usize = 40;

/// The capitals, or all other characters.
fn case_of(initial: char) -> Chars {
    let capitals = Chars::from(UPPER).with('À'..='Þ').with('Α'..='Ϋ').with('Ѐ'..='Я');
    let unsure = 'Ā'..='ɏ';
    if capitals.has(initial) { capitals } else { capitals.with(unsure).complement() }
}

impl Study<'_, '_, '_> {
    /// Finds the kind of one lexeme: the widest class that its place takes, a new class, or a keyword.
    pub(super) async fn resolve(&mut self, document: &Document<'_>, index: usize) -> Result<Token, Grain> {
        let (site, text, family) =
            (document.site(index), document.spelling(index), self.draft.family(document.token(index)));
        for class in self.holding(document, index) {
            if site.takes(self.probe, &self.draft.specimens[&class]).await {
                return Ok(class);
            }
        }
        if let Some(keyword) = self.keyword(text) {
            return Ok(keyword);
        }
        if self.choices.classes.values().map(Vec::len).sum::<usize>() < MOST_CLASSES {
            let class = match self.draft.region_of(family) {
                Some(region) => self.narrow_region(region, document, index).await,
                None if self.adopt_number(family, &site, text).await => {
                    self.choices.holding(family, text).first().copied()
                }
                None if self.has_siblings(&site, text).await => {
                    let outline = self.outline(&site, text).await;
                    let is_new = self.draft.definition.tokens().all(|(token, kind)| {
                        !self.draft.specimens.contains_key(&token)
                            || self.draft.tags.contains(&token)
                            || kind.form != Form::Pattern(outline.pattern.clone())
                    });
                    let is_sound = Matcher::new(std::slice::from_ref(&outline.pattern)).matches(text)
                        && site.takes(self.probe, &outline.specimen).await;
                    (is_new && is_sound && outline.pattern != text.into()).then(|| self.add_class(family, outline))
                }
                None => None,
            };
            if let Some(class) = class {
                log::debug!("{text:?} is a member of the new class {}", self.draft.specimens[&class]);
                return Ok(class);
            }
        }
        if self.draft.grain == Grain::Words
            && let [letters, digits, ..] = runs(text, |digit| digit.is_ascii_digit())[..]
            && digits.starts_with(|digit: char| digit.is_ascii_digit())
            && site
                .takes(self.probe, &[letters, &sibling(digits), &text[letters.len() + digits.len()..]].concat())
                .await
        {
            return Err(Grain::Runs);
        }
        if !self.draft.may_be_keyword(text, family) {
            return Ok(family);
        }
        Ok(self.add_keyword(&site, text, family).await)
    }

    /// Whether a site takes other words like its own. One with digits may have to keep its first letter, as `b01` does.
    async fn has_siblings(&self, site: &Site, text: &str) -> bool {
        let digit = text.chars().skip(1).find(char::is_ascii_digit).filter(|_| self.is_thorough());
        sibling(text) != text && site.takes_another(self.probe, text).await
            || match digit.filter(|_| text.starts_with(char::is_alphabetic)) {
                Some(digit) => site.takes(self.probe, &format!("{text}{digit}")).await,
                None => false,
            }
    }

    /// The class of the words or numbers that a site takes, of which `member` is one.
    pub(super) async fn outline(&self, site: &Site, member: &str) -> Outline {
        let (fractional, spaced) = (!self.choices.are_versions, self.draft.is_spaced());
        let trial = Trial { probe: self.probe, site, fractional, spaced, open_ended: false, signed: false };
        let mut outline = trial.run(member, &self.draft.joiners.with(&self.choices.idle_marks)).await;
        if !self.draft.comment_marks().within(&self.draft.joiners).is_empty() {
            outline.pattern = outline.pattern.starting_with(&self.draft.comment_marks().complement());
        }
        let Some(initial) = member.chars().next().filter(|&initial| initial.is_alphabetic() || initial == '_') else {
            return outline;
        };
        // Where a number may have any suffix, that is why a digit passes as the start of a name.
        if let Some((_, home)) = &self.choices.numbers
            && outline.specimen.starts_with(|first: char| first.is_ascii_digit())
            && spaced
            && home.takes(self.probe, "7qz").await
        {
            outline = outline.starting_with(&Chars::from(DIGITS).complement(), initial);
        }
        if self.choices.are_cased { outline.starting_with(&case_of(initial), initial) } else { outline }
    }

    /// Leaves each class of words the case of its specimen. Words of the other case will get classes of their own.
    pub(super) fn part_cases(&mut self) {
        self.choices.are_cased = true;
        let word = self.draft.word;
        for class in Vec::from_iter(self.choices.classes.get(&word).into_iter().flatten().map(|(class, _)| *class)) {
            let initials = case_of(self.draft.specimens[&class].chars().next().unwrap_or_default());
            let kind = self.draft.kind_mut(class);
            kind.form = Form::Pattern(kind.beginning().starting_with(&initials));
            self.register(word, class);
        }
    }

    /// Adds a number of an unusual form to the widest class, if the two can change places.
    async fn adopt_number(&mut self, family: Token, site: &Site, text: &str) -> bool {
        let Some((class, home)) = self.choices.numbers.clone().filter(|_| family == self.draft.number) else {
            return false;
        };
        let is_member =
            site.takes(self.probe, &self.draft.specimens[&class]).await && home.takes(self.probe, text).await;
        if is_member {
            let kind = self.draft.kind_mut(class);
            kind.form = Form::Pattern(kind.beginning().or(text));
            self.register(family, class);
        }
        is_member
    }

    /// The class of the strings that a place takes which takes no junk, as one for a path does not.
    async fn narrow_region(&mut self, wide: usize, document: &Document<'_>, index: usize) -> Option<Token> {
        let (family, site, wide) =
            (self.draft.regions[wide].token, document.site(index), self.draft.regions[wide].clone());
        let contents = document.spelling(index).strip_prefix(&wide.opener)?.strip_suffix(wide.closer())?;
        if !matches!(wide.ending, Ending::Closer(_))
            || wide.inside.is_some()
            || contents.is_empty()
            || contents.contains('\\')
        {
            return None;
        }
        let narrow = (0..self.draft.regions.len()).filter(|&region| {
            self.draft.parent(self.draft.regions[region].token) == family && self.draft.regions[region].token != family
        });
        let known = filter(narrow.collect::<Vec<_>>(), async |&region| {
            site.takes(self.probe, &self.draft.regions[region].specimen()).await
        })
        .await;
        let region = match known.first() {
            Some(&region) => region,
            None => {
                let inside = site.inside(&wide.opener, wide.closer());
                let body = Body::learn_narrow(&inside, contents, self.probe).await;
                let narrow = Region { may_be_empty: false, ..Region::new(&wide.opener, wide.ending.clone(), body) };
                site.takes(self.probe, &narrow.specimen()).await.then_some(())?;
                self.draft.add_region(PLAIN_STRING, narrow)
            }
        };
        let body = &mut self.draft.regions[region].body;
        body.chars = body.chars.with(contents);
        self.draft.refresh(region);
        let token = self.draft.child(family, self.draft.regions[region].token);
        self.register(family, token);
        Some(token)
    }

    pub(super) fn add_class(&mut self, family: Token, outline: Outline) -> Token {
        let token = self.draft.definition.add(Kind::pattern(outline.name, outline.pattern));
        self.draft.specimens.insert(token, outline.specimen);
        self.register(family, token);
        self.draft.child(family, token)
    }

    fn register(&mut self, family: Token, token: Token) {
        let mut matcher = Matcher::new(&[self.draft.kind_mut(token).beginning()]);
        self.draft.words_are_numbers |= ["7", "07", "-7"].iter().any(|number| matcher.matches(number))
            && ["a", "ab", "-a"].iter().any(|word| matcher.matches(word));
        let (classes, specimens) = (self.choices.classes.entry(family).or_default(), &self.draft.specimens);
        classes.retain(|(own, _)| *own != token);
        let narrower = classes
            .iter_mut()
            .position(|(other, theirs)| matcher.matches(&specimens[other]) && !theirs.matches(&specimens[&token]));
        classes.insert(narrower.unwrap_or(classes.len()), (token, matcher));
    }
}
