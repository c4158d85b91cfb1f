//! Changing the lexer so that it tells an accepted spelling from a rejected one.

use super::Study;
use super::blame::Fault;
use super::corpus::{Context, Gap};
use super::refine::neighbours;
use super::speller::Speller;
use crate::lexer::{Joint, Role, Scanner, Spelling, Token, Tokens};
use crate::text::site::excerpt;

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
            let [before, _] = neighbours(tokens, index);
            let mode = lexemes.get(index).map(|lexeme| lexeme.mode).unwrap_or_default();
            let context = Context { mode, before, gap: Gap::of(&fault.accepted.0[fault.part]) };
            self.mend_gap(&fault, context, tokens.get(index).copied().unwrap_or(Token::EDGE), scanner).await
        } else if let Some(example) = example {
            self.choose_again(example, &fault, tokens[index], scanner).await
        } else {
            self.refine(tokens[index], &fault.rejected, &site, Some(neighbours(tokens, index)), scanner).await
        };
        log::debug!(
            "mended: {is_mended}: {:?} [{:?} -> {:?}] {:?}",
            excerpt(&site.before, site.before.len())[0],
            fault.accepted.0[fault.part],
            fault.rejected,
            excerpt(&site.after, 0)[1]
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
                    && !self.draft.directives.modes.contains(&context.mode)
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
            return self.refine(token, piece, &alone, None, scanner).await;
        }
        false
    }

    /// A lexeme of an example was taken for a class whose specimen fails in its place. It gets another of its classes,
    /// or else stands for itself.
    async fn choose_again(&mut self, example: usize, fault: &Fault, class: Token, scanner: &mut Scanner) -> bool {
        let (text, site) = (&fault.accepted.0[fault.part], fault.site());
        let Some(lexeme) = scanner.lex(self.texts[example]).unwrap_or_default().get(fault.part / 2).cloned() else {
            return false;
        };
        if self.draft.text(class).is_some() {
            return self.draft.mind_case(class, text);
        }
        if self.draft.tags.contains(&class) || self.draft.directives.tokens.contains(&class) {
            return false;
        }
        // The specimen may have passed, and only its variant have failed.
        let is_refused = self.draft.specimens.get(&class).is_some_and(|specimen| *specimen == fault.rejected)
            || !site.takes(self.probe, self.draft.specimens.get(&class).unwrap_or(&fault.rejected)).await;
        for &other in scanner.kinds(&lexeme).iter().filter(|&&other| other != class && is_refused) {
            if let Some(specimen) = self.draft.specimens.get(&other)
                && site.takes(self.probe, specimen).await
            {
                return self.choose(example, lexeme.span.start, other);
            }
        }
        let family = self.draft.family(class);
        if !self.draft.may_be_keyword(text, family) {
            return false;
        }
        let keyword = self.keyword(text).unwrap_or_else(|| self.draft.keyword(text, family, Role::Soft));
        self.choose(example, lexeme.span.start, keyword)
    }

    /// Sets the kind of the lexeme at an offset of an example. Says whether that is a change.
    pub(super) fn choose(&mut self, example: usize, start: usize, token: Token) -> bool {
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
