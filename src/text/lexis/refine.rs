//! A member of a class fails at some place. It is a reserved word, the class is too wide, or the place needs its own.

use std::collections::BTreeSet;
use std::ops::Range;

use fastrand::Rng;
use hashbrown::HashSet;

use super::Study;
use super::narrow::{narrowed, restricted};
use crate::learner::asker::{all, filter, pause};
use crate::lexer::{Form, Kind, Matcher, Pattern, Scanner, Token};
use crate::text::chars::is_wordy;
use crate::text::habits::{PLAIN_STRING, STRING};
use crate::text::site::Site;

/// A member is tried in so many other kinds of place, and the majority says whether it fails everywhere.
const OTHER_PLACES: usize = 3;

/// A class suits a place that takes so many of its random members.
const WITNESSES: usize = 16;

/// A class is narrowed for all its places if that mends this one, and loses no more than this share of its members.
const SMALL_LOSS: f64 = 0.1;

/// A new class is checked on so many examples.
const CHECKED: usize = 32;

/// The tokens before and after one, apart from markers.
type Neighbours = [Token; 2];

pub(super) fn neighbours(tokens: &[Token], index: usize) -> Neighbours {
    let (before, mut after) = (tokens[..index].iter(), tokens.iter().skip(index + 1));
    [before.rev().find(|token| !token.is_marker()), after.find(|token| !token.is_marker())]
        .map(|token| token.copied().unwrap_or(Token::EDGE))
}

/// A lexeme of an example.
struct Use {
    example: usize,
    index: usize,
    span: Range<usize>,
    neighbours: Neighbours,
}

/// A class with a member that fails at a site.
struct Misfit<'m> {
    class: Token,
    pattern: Pattern,
    culprit: String,
    site: &'m Site,
}

impl<'t> Study<'_, '_, 't> {
    /// Keeps a member out of a site that refuses it. Says whether the lexer or the reading of an example has changed.
    pub(super) async fn refine(
        &mut self,
        class: Token,
        member: &str,
        site: &Site,
        place: Option<Neighbours>,
        scanner: &mut Scanner,
    ) -> bool {
        let Some(Form::Pattern(pattern)) = self.draft.definition.kind(class).map(|kind| kind.form.clone()) else {
            return false;
        };
        let misfit = Misfit { class, culprit: self.shrink(&pattern, member, site).await, pattern, site };
        let uses = self.uses(class, scanner).await;
        let kept = self.members(&uses);
        let specimen = self.draft.specimens.get(&class).cloned();
        let whole = narrowed(&misfit.pattern, &misfit.culprit, &[&kept[..], specimen.as_deref().as_slice()].concat());
        if let Some(place) =
            place.filter(|_| !self.draft.tags.contains(&class) && !self.draft.directives.tokens.contains(&class))
        {
            let shares = |other: &Use| [0, 1].map(|side| other.neighbours[side] == place[side]);
            let homes = self.sites(uses.iter().filter(|other| shares(other) == [false; 2]));
            let is_local = self.mostly_take(&homes, &misfit.culprit).await;
            if self.is_lone_word(&misfit).await {
                let is_reserved = is_local != Some(true) || !kept.contains(&&*misfit.culprit);
                return is_reserved && self.reserve(&misfit).await;
            }
            if let Some((..=SMALL_LOSS, narrow)) = &whole
                && self.takes_members(site, narrow).await
            {
                // So small a difference is not worth a class.
            } else if is_local == Some(true) {
                // One neighbour is to blame if its other places refuse the member too, and else the two together are.
                let mut sides = [true; 2];
                for only in [[true, false], [false, true]] {
                    let sites = self.sites(uses.iter().filter(|other| shares(other) == only));
                    if sides == [true; 2] && self.mostly_take(&sites, &misfit.culprit).await == Some(false) {
                        sides = only;
                    }
                }
                let is_here = |other: &Use| shares(other).iter().zip(sides).all(|(&shares, counts)| shares || !counts);
                if self.split(&misfit, &Vec::from_iter(uses.into_iter().filter(is_here)), &homes).await {
                    return true;
                }
            } else if is_local.is_none()
                && self.is_thorough()
                && let Some((pattern, specimen)) = self.narrower(&misfit, &kept).await
            {
                // The class has only this kind of place.
                self.draft.kind_mut(class).form = Form::Pattern(pattern);
                self.draft.specimens.insert(class, specimen);
                return true;
            }
        }
        whole.map(|(_, narrow)| self.draft.kind_mut(class).form = Form::Pattern(narrow)).is_some()
    }

    /// Whether the site takes some random members of a pattern.
    async fn takes_members(&self, site: &Site, pattern: &Pattern) -> bool {
        let rng = &mut Rng::with_seed(0);
        let drawn = (0..WITNESSES.min(self.effort)).map(|_| pattern.sample(rng));
        let drawn = drawn.filter(|member| self.keyword(member).is_none());
        !all(drawn.map(|member| self.probe.rejects(site.fill(&member)))).await.contains(&true)
    }

    /// Delta debugging leaves the characters that matter.
    async fn shrink(&self, pattern: &Pattern, member: &str, site: &Site) -> String {
        let (mut matcher, mut culprit) = (Matcher::new(std::slice::from_ref(pattern)), Vec::from_iter(member.chars()));
        for length in [4, 2, 1] {
            let mut at = 0;
            while at + length <= culprit.len() {
                let shorter = String::from_iter(culprit[..at].iter().chain(&culprit[at + length..]));
                let is_member = matcher.matches(&shorter) && self.keyword(&shorter).is_none();
                match is_member && self.probe.rejects(site.fill(&shorter)).await {
                    true => culprit = shorter.chars().collect(),
                    false => at += 1,
                }
            }
        }
        String::from_iter(culprit)
    }

    async fn uses(&self, class: Token, scanner: &mut Scanner) -> Vec<Use> {
        let (mut uses, is_trivia) = (Vec::new(), self.draft.is_trivia(class));
        for (example, (&text, sentence)) in self.texts.iter().zip(&self.sentences).enumerate() {
            let sentence = sentence.as_ref().filter(|_| !is_trivia);
            if sentence.is_some_and(|sentence| !sentence.contains(&class)) {
                continue;
            }
            pause().await;
            let mut index = 0;
            let _partly = scanner.scan(text, is_trivia, |lexeme| {
                let tokens = sentence.filter(|tokens| index < tokens.len());
                if tokens.map_or(lexeme.token, |tokens| tokens[index]) == class {
                    // No place has these neighbours, so a use in an example that is not read only counts as a member.
                    let neighbours = tokens.map_or([Token::TOUCH; 2], |tokens| neighbours(tokens, index));
                    uses.push(Use { example, index, span: lexeme.span, neighbours });
                }
                index += 1;
            });
        }
        uses
    }

    fn members(&self, uses: &[Use]) -> Vec<&'t str> {
        BTreeSet::from_iter(uses.iter().map(|own| &self.texts[own.example][own.span.clone()])).into_iter().collect()
    }

    /// The places of a few of the uses, which differ in their neighbours.
    fn sites<'u>(&self, uses: impl Iterator<Item = &'u Use>) -> Vec<Site> {
        let (mut speller, mut seen) = (self.speller(), HashSet::new());
        let kinds = uses.filter(|own| own.neighbours[0] != Token::TOUCH && seen.insert(own.neighbours));
        let site = |own: &Use| speller.site(self.sentences[own.example].as_ref()?, own.index);
        kinds.take(OTHER_PLACES.min(self.effort / 3)).filter_map(site).collect()
    }

    pub(super) async fn mostly_take(&self, sites: &[Site], member: &str) -> Option<bool> {
        let taken = filter(sites, async |site| site.takes(self.probe, member).await).await;
        (!sites.is_empty()).then_some(2 * taken.len() >= sites.len())
    }

    /// Whether it is the word as a whole that fails, and not one of its characters.
    async fn is_lone_word(&self, Misfit { class, culprit, site, .. }: &Misfit<'_>) -> bool {
        self.draft.family(*class) == self.draft.word
            && self.draft.is_spaced()
            && culprit.chars().all(is_wordy)
            && site.takes(self.probe, &culprit.repeat(2)).await
    }

    async fn reserve(&mut self, Misfit { culprit, site, .. }: &Misfit<'_>) -> bool {
        let is_new = self.keyword(culprit).is_none();
        if is_new {
            self.add_keyword(site, culprit, self.draft.word).await;
        }
        is_new
    }

    /// Gives these uses a narrower class. The `homes` are places that take the culprit.
    async fn split(&mut self, misfit: &Misfit<'_>, uses: &[Use], homes: &[Site]) -> bool {
        let Some((pattern, specimen)) = self.narrower(misfit, &self.members(uses)).await else { return false };
        let (form, before) = (Form::Pattern(pattern), (self.draft.clone(), self.choices.made.clone()));
        let wide = self.draft.kind_mut(misfit.class).clone();
        let known = self.draft.definition.tokens().find(|(_, kind)| kind.form == form && kind.modes == wide.modes);
        let class = known.map(|(known, _)| known).unwrap_or_else(|| {
            let name = if wide.name == STRING { PLAIN_STRING.to_owned() } else { wide.name.clone() };
            let class = self.draft.definition.add(Kind { name, form, ..wide });
            self.draft.specimens.insert(class, specimen);
            self.draft.child(self.draft.family(misfit.class), class)
        });
        let mut wider = self.kin(misfit.class);
        wider.extend(self.draft.specimens.keys().filter(|&&other| {
            let has_culprit = |kind: &Kind| Matcher::new(&[kind.beginning()]).matches(&misfit.culprit);
            other != misfit.class
                && self.draft.family(other) == self.draft.family(misfit.class)
                && self.draft.definition.kind(other).is_some_and(has_culprit)
        }));
        for wide in wider {
            self.sharpen(wide, misfit, homes).await;
        }
        let has_changed = uses.iter().filter(|own| self.choose(own.example, own.span.start, class)).count() > 0;
        let holds = has_changed && self.are_examples_read(misfit.class).await;
        if !holds {
            (self.draft, self.choices.made) = before;
        }
        holds
    }

    /// Whether most examples with the class still pass. They do not if more than the neighbours makes a member fail.
    async fn are_examples_read(&self, class: Token) -> bool {
        let has_class = |&example: &usize| self.sentences[example].as_ref().is_some_and(|own| own.contains(&class));
        let (examples, mut speller) = (Vec::from_iter((0..self.texts.len()).filter(has_class)), self.speller());
        let spread = examples.iter().step_by(examples.len().div_ceil(self.effort.min(CHECKED)).max(1));
        let texts = Vec::from_iter(spread.filter_map(|&example| {
            let (tokens, _) = self.read(example, speller.printer.scanner())?;
            Some(speller.spelling(&tokens)?.text())
        }));
        let count = texts.len();
        16 * filter(texts, async |text| self.probe.rejects(text.clone()).await).await.len() <= count
    }

    /// A pattern with these members whose other members pass at the site too, and a specimen of it.
    async fn narrower(&self, misfit: &Misfit<'_>, members: &[&str]) -> Option<(Pattern, String)> {
        let Misfit { class, pattern, culprit, site } = misfit;
        let (family, longest) = (self.draft.family(*class), members.iter().max_by_key(|member| member.len())?);
        let suits = async |pattern: &Pattern, specimen: &str| {
            let mut matcher = Matcher::new(std::slice::from_ref(pattern));
            !matcher.matches(culprit)
                && members.iter().chain([&specimen]).all(|member| matcher.matches(member))
                && site.takes(self.probe, specimen).await
                && self.takes_members(site, pattern).await
        };
        for (&known, specimen) in self.draft.specimens.iter().filter(|(known, _)| self.draft.family(**known) == family)
        {
            if let Some(Form::Pattern(pattern)) = self.draft.definition.kind(known).map(|kind| &kind.form)
                && suits(pattern, specimen).await
            {
                return Some((pattern.clone(), specimen.clone()));
            }
        }
        if [self.draft.word, self.draft.number].contains(&family) {
            let outline = self.outline(site, longest).await;
            if suits(&outline.pattern, &outline.specimen).await {
                return Some((outline.pattern, outline.specimen));
            }
        }
        let specimen = self.draft.specimens.get(class)?.as_str();
        let with_specimen = [members, &[specimen]].concat();
        let candidates = [
            (narrowed(pattern, culprit, &with_specimen).map(|(_, narrow)| narrow), specimen),
            (restricted(pattern, culprit, &with_specimen), specimen),
            (restricted(pattern, culprit, members), *longest),
        ];
        for (pattern, specimen) in candidates.into_iter().filter_map(|(found, own)| Some((found?, own))) {
            if suits(&pattern, specimen).await {
                return Some((pattern, specimen.to_owned()));
            }
        }
        None
    }

    /// Makes the specimen of a wide class fail at the site. Otherwise the rules would let the class stand there.
    async fn sharpen(&mut self, wide: Token, Misfit { class, culprit, site, .. }: &Misfit<'_>, homes: &[Site]) {
        let Some(old) = self.draft.specimens.get(&wide) else { return };
        let region = |token| self.draft.region_of(token).map(|region| &self.draft.regions[region]);
        let candidates = match region(wide).zip(region(*class)) {
            Some((own, other)) => {
                let inner = culprit.strip_prefix(&other.opener).and_then(|rest| rest.strip_suffix(other.closer()));
                let head = old.strip_suffix(own.closer());
                Vec::from_iter(head.zip(inner).map(|(head, inner)| [head, inner, own.closer()].concat()))
            }
            None => {
                let cuts = culprit.char_indices().map(|(at, _)| at).chain([culprit.len()]);
                let joined = cuts.flat_map(|at| [[old, &culprit[at..]].concat(), [&culprit[..at], old].concat()]);
                // A name has to stay long enough to have variants, but any number will do.
                let pattern = self.draft.definition.kind(wide).map_or(Pattern::NOTHING, Kind::beginning);
                let rng = &mut Rng::with_seed(0);
                let drawn = (0..2 * WITNESSES).map(|_| pattern.sample(rng)).chain([culprit.clone()]);
                let mut numbers = Vec::from_iter(drawn.filter(|_| self.draft.family(wide) == self.draft.number));
                numbers.sort_by_key(String::len);
                joined.chain(numbers).collect()
            }
        };
        let mut matchers: Vec<_> = (self.draft.specimens.keys())
            .filter_map(|&token| Some((token, Matcher::new(&[self.draft.definition.kind(token)?.beginning()]))))
            .collect();
        // The new specimen must be in no class that the old one was told from.
        matchers.retain_mut(|(token, matcher)| *token == wide || !matcher.matches(old));
        for new in candidates {
            if matchers.iter_mut().all(|(token, matcher)| matcher.matches(&new) == (*token == wide))
                && site.verdicts(self.probe, [old, &new]).await == [true, false]
                && self.mostly_take(homes, &new).await == Some(true)
            {
                self.draft.specimens.insert(wide, new);
                return;
            }
        }
    }
}
