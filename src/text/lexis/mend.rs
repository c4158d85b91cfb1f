//! Changing the lexer so that it tells an accepted spelling from a rejected one.

use std::collections::BTreeSet;

use super::Study;
use super::blame::Fault;
use super::corpus::{Context, Gap};
use super::narrow::{narrowed, restricted};
use super::speller::Speller;
use crate::learner::asker::pause;
use crate::lexer::{Form, Joint, Kind, Matcher, Role, Scanner, Spelling, Token, Tokens};
use crate::text::habits::{PLAIN_STRING, STRING};
use crate::text::site::Site;

/// A class is narrowed for all its places if that loses no more than this share of its members.
const SMALL_LOSS: f64 = 0.1;

impl Study<'_, '_, '_> {
    /// Changes the lexer so that it tells the two spellings apart. The accepted one may be that of an example.
    pub(super) async fn mend(
        &mut self,
        tokens: &[Token],
        accepted: Spelling,
        rejected: &Spelling,
        example: Option<usize>,
        speller: &mut Speller,
    ) -> bool {
        let Some(fault) = self.blame(tokens, accepted, rejected).await else { return false };
        let (index, site) = (fault.part / 2, fault.site());
        let scanner = speller.printer.scanner();
        let Some(lexemes) = scanner.lex(&fault.accepted.text()).ok().filter(|lexemes| lexemes.len() == tokens.len())
        else {
            return false;
        };
        let is_mended = if fault.part.is_multiple_of(2) {
            let before = tokens[..index].iter().rev().find(|token| !token.is_marker()).copied().unwrap_or(Token::EDGE);
            let mode = lexemes.get(index).map(|lexeme| lexeme.mode).unwrap_or_default();
            let context = Context { mode, before, gap: Gap::of(&fault.accepted.0[fault.part]) };
            self.mend_gap(&fault, context, tokens.get(index).copied().unwrap_or(Token::EDGE), scanner).await
        } else if let Some(example) = example {
            self.take_literally(example, index, &fault.accepted.0[fault.part], tokens[index], scanner).await
        } else {
            self.narrow(
                tokens[index],
                &fault.rejected,
                &site,
                index.checked_sub(1).and_then(|_| tokens[..index].iter().rfind(|token| !token.is_marker()).copied()),
                scanner,
            )
            .await
        };
        let tail = |text: &str| text.chars().rev().take(30).collect::<Vec<_>>().into_iter().rev().collect::<String>();
        log::debug!(
            "mended: {is_mended}: {:?} [{:?} -> {:?}] {:?}",
            tail(&site.before),
            fault.accepted.0[fault.part],
            fault.rejected,
            site.after.chars().take(30).collect::<String>()
        );
        is_mended
    }

    async fn mend_gap(&mut self, fault: &Fault, context: Context, next: Token, scanner: &mut Scanner) -> bool {
        let (site, old, new) = (fault.site(), &fault.accepted.0[fault.part], &fault.rejected);
        let mut pieces = Vec::new();
        let _partly = scanner.scan(&site.fill(new), true, |lexeme| {
            let span =
                lexeme.span.start.wrapping_sub(site.before.len())..lexeme.span.end.wrapping_sub(site.before.len());
            pieces.extend(new.get(span).filter(|piece| !piece.is_empty()).map(|piece| (lexeme.token, piece)));
        });
        let has_break = pieces.iter().any(|&(token, _)| token == self.draft.line_break);
        let had_break = old.contains('\n') && !old.trim_end().ends_with('\\');
        if new.is_empty() && (!had_break || site.takes(self.probe, " ").await)
            || old.is_empty() && !site.takes(self.probe, " ").await
        {
            let pair = [context.before, next].map(|token| self.draft.family(token));
            return self.draft.touching.insert((self.draft.realm(context.mode), pair[0], pair[1]), true) != Some(true);
        }
        if had_break != has_break && !site.takes(self.probe, if has_break { "\n" } else { " " }).await {
            let side = |token, other| {
                if other == Token::EDGE && token != Token::EDGE { Tokens::ALL } else { Tokens::Only([token].into()) }
            };
            let breaks = &self.draft.definition.breaks;
            let modes = breaks
                .iter()
                .map(|joint| &joint.modes)
                .find(|modes| modes.contains(&context.mode))
                .cloned()
                .unwrap_or(vec![context.mode]);
            let left = side(context.before, next);
            // A token that minds a break before several others minds it before all.
            let is_full =
                has_break && breaks.iter().filter(|joint| joint.left == left && joint.modes == modes).count() > 1;
            let joint = Joint { modes, left, right: if is_full { Tokens::ALL } else { side(next, context.before) } };
            let is_new = !self.draft.definition.breaks.contains(&joint);
            self.draft.definition.breaks.extend(is_new.then_some(joint));
            return is_new;
        }
        let margin = new.rfind('\n').filter(|_| has_break).map_or("", |line_feed| &new[line_feed..]);
        for (at, &(token, piece)) in pieces.iter().enumerate().filter(|(_, piece)| piece.0 != self.draft.line_break) {
            let gap = Gap::of(&String::from_iter(pieces[..at].iter().map(|piece| piece.1)));
            let alone = site.inside(["", " ", "\n"][gap as usize], margin);
            if !self.probe.rejects(alone.fill(piece)).await {
                continue;
            }
            let plain = self
                .draft
                .specimens
                .get(&token)
                .cloned()
                .or_else(|| self.draft.definition.kind(token)?.beginning().shortest())
                .unwrap_or_default();
            if !alone.takes(self.probe, &plain).await {
                let seen = self.draft.sightings.entry(token).or_default();
                return token != self.draft.blank
                    && !*seen.entry(Context { gap, mode: Default::default(), ..context }).or_insert(false)
                    && self.draft.lexer() != *scanner.lexer();
            }
            if piece.contains('\n')
                && alone.takes(self.probe, &piece.replace('\n', " ")).await != has_break
                && self.draft.kind_mut(token).role == Role::Trivia
                && had_break
            {
                self.draft.kind_mut(token).role = Role::Continuation;
                return true;
            }
            return self.narrow(token, piece, &alone, None, scanner).await;
        }
        false
    }

    /// A lexeme of an example was taken for a class whose specimen fails in its place.
    async fn take_literally(
        &mut self,
        example: usize,
        index: usize,
        text: &str,
        class: Token,
        scanner: &mut Scanner,
    ) -> bool {
        let Some(lexeme) = scanner.lex(self.texts[example]).unwrap_or_default().get(index).cloned() else {
            return false;
        };
        if self.draft.text(class).is_some() || self.draft.tags.contains(&class) || text.contains('\n') {
            return false;
        }
        let family = self.draft.family(class);
        let keyword = self.keyword(text).unwrap_or_else(|| self.draft.keyword(text, family, Role::Soft));
        self.choose(example, lexeme.span.start, keyword)
    }

    /// Takes a member that fails at the site out of its class. If that would cost much, the places after the token
    /// `before` get a narrower class of their own.
    async fn narrow(
        &mut self,
        token: Token,
        member: &str,
        site: &Site,
        before: Option<Token>,
        scanner: &mut Scanner,
    ) -> bool {
        let Some(Form::Pattern(pattern)) = self.draft.definition.kind(token).map(|kind| kind.form.clone()) else {
            return false;
        };
        // Delta debugging leaves the characters that matter.
        let (mut matcher, mut culprit) = (Matcher::new(std::slice::from_ref(&pattern)), Vec::from_iter(member.chars()));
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
        let culprit = String::from_iter(culprit);

        let (mut members, mut here, is_trivia) = (BTreeSet::new(), Vec::new(), self.draft.is_trivia(token));
        for (example, &text) in self.texts.iter().enumerate() {
            pause().await;
            let (mut at, mut last) = (0, Token::EDGE);
            let _partly = scanner.scan(text, is_trivia, |lexeme| {
                let chosen =
                    self.sentences[example].as_ref().and_then(|sentence| sentence.get(at)).filter(|_| !is_trivia);
                let chosen = chosen.copied().unwrap_or(lexeme.token);
                if chosen == token {
                    members.insert(&text[lexeme.span.clone()]);
                    here.extend((Some(last) == before).then_some((example, lexeme.span)));
                }
                (at, last) = (at + 1, if chosen.is_marker() { last } else { chosen });
            });
        }
        let specimen = self.draft.specimens.get(&token).cloned();
        let whole = narrowed(&pattern, &culprit, &Vec::from_iter(specimen.as_deref().into_iter().chain(members)));
        let local = specimen
            .as_deref()
            .into_iter()
            .chain(here.iter().map(|(example, span)| &self.texts[*example][span.clone()]));
        let local = Vec::from_iter(local);
        let local = restricted(&pattern, &culprit, &local)
            .or_else(|| Some(narrowed(&pattern, &culprit, &local)?.1))
            .filter(|_| !here.is_empty() && !self.draft.tags.contains(&token));
        let is_local = async || {
            let home = self.sentences.iter().flatten().find_map(|sentence| {
                let index = sentence
                    .windows(2)
                    .position(|pair| pair[1] == token && Some(pair[0]) != before && !pair[0].is_marker())?;
                let mut spelling = self.speller().spelling(sentence)?;
                spelling.0[2 * index + 3].clone_from(&culprit);
                Some(spelling.text())
            });
            match home {
                Some(text) => self.probe.accepts(text).await,
                None => false,
            }
        };
        match (whole, local.zip(specimen)) {
            (whole, Some((pattern, specimen)))
                if whole.as_ref().is_none_or(|(loss, _)| *loss > SMALL_LOSS) && is_local().await =>
            {
                let known = self
                    .draft
                    .definition
                    .tokens()
                    .find(|(_, kind)| kind.form == Form::Pattern(pattern.clone()))
                    .map(|(known, _)| known);
                let mut kind = Kind { form: Form::Pattern(pattern), ..self.draft.kind_mut(token).clone() };
                // The specimen of the wider string must fail where the narrower one stands.
                if let Some(region) = self.draft.region_of(token).map(|region| &self.draft.regions[region])
                    && let Some((head, tail)) =
                        specimen.strip_suffix(region.closer()).zip(culprit.strip_prefix(&region.opener))
                    && kind.name == STRING
                    && matcher.matches(&[head, tail].concat())
                {
                    self.draft.specimens.insert(token, [head, tail].concat());
                    kind.name = PLAIN_STRING.to_owned();
                }
                let class = known.unwrap_or_else(|| self.draft.definition.add(kind));
                self.draft.specimens.insert(class, specimen);
                self.draft.child(self.draft.family(token), class);
                for (example, span) in here {
                    self.choose(example, span.start, class);
                }
                known.is_none() || *scanner.lexer() == self.draft.lexer()
            }
            (Some((_, pattern)), _) => {
                self.draft.kind_mut(token).form = Form::Pattern(pattern);
                true
            }
            _ => false,
        }
    }

    /// Sets the kind of the lexeme at an offset of an example. Says whether that is a change.
    fn choose(&mut self, example: usize, start: usize, token: Token) -> bool {
        let Some(made) = self.choices.made.get_mut(example) else { return false };
        match made.binary_search_by_key(&start, |made| made.0) {
            Ok(found) => std::mem::replace(&mut made[found].1, token) != token,
            Err(place) => {
                made.insert(place, (start, token));
                true
            }
        }
    }
}
