//! Of two spellings that get different answers, the one gap or member that makes the difference.

use std::collections::BTreeMap;

use super::Study;
use crate::learner::asker::bisect;
use crate::lexer::{Spelling, Token};
use crate::text::site::Site;

/// Two spellings that differ in one part, of which the oracle accepts the first and rejects the second.
pub(super) struct Fault {
    pub(super) accepted: Spelling,
    pub(super) part: usize,
    pub(super) rejected: String,
    /// A later part that repeats it.
    echo: Option<usize>,
}

impl Fault {
    pub(super) fn site(&self) -> Site {
        let parts = &self.accepted.0;
        let between = self.echo.map(|echo| parts[self.part + 1..echo].concat());
        Site {
            before: parts[..self.part].concat(),
            between,
            after: parts[self.echo.unwrap_or(self.part) + 1..].concat(),
        }
    }
}

impl Study<'_, '_, '_> {
    /// Turns one spelling into the other part by part, and bisects to a part that changes the answer.
    pub(super) async fn blame(&self, tokens: &[Token], accepted: Spelling, rejected: &Spelling) -> Option<Fault> {
        let (old, new) = (&accepted.0, &rejected.0);
        // Gaps open before the members change and close afterwards, so that no two tokens run together on the way.
        // Indentation and the bodies of here-documents cannot change one line at a time, so they come last, as one.
        let is_laid_out = !self.draft.definition.indentation.modes.is_empty()
            || self.draft.definition.kinds.iter().any(|kind| kind.name == "HERE_DOCUMENT");
        let stage = |&part: &usize| match part % 2 {
            _ if is_laid_out
                && (part % 2 == 0 && (part == 0 || [old, new].iter().all(|parts| parts[part].contains('\n')))
                    || self.is_laid_out(&old[part], part)) =>
            {
                3
            }
            0 if old[part].is_empty() => 0,
            0 => 2,
            _ => 1,
        };
        let echoes = self.echoes(tokens);
        let is_echo = |part: usize| part % 2 == 1 && self.draft.tags.get(1) == Some(&tokens[part / 2]);
        let mut changes: Vec<_> = (0..old.len()).filter(|&part| old[part] != new[part] && !is_echo(part)).collect();
        changes.sort_by_key(stage);
        let singles = changes.partition_point(|part| stage(part) < 3);
        let mixed = |count: usize| {
            let mut parts = old.clone();
            changes[..count]
                .iter()
                .flat_map(|part| echoes.get(part).into_iter().chain([part]))
                .for_each(|&part| parts[part].clone_from(&new[part]));
            Spelling(parts)
        };
        if singles < changes.len() && !self.probe.rejects(mixed(singles).text()).await {
            // With the indentation as it was, what else the line breaks hold can still be to blame.
            let keep_margin = |part: usize| match (new[part].rfind('\n'), old[part].rfind('\n')) {
                (Some(theirs), Some(ours)) if part.is_multiple_of(2) => {
                    [&new[part][..theirs], &old[part][ours..]].concat()
                }
                _ => old[part].clone(),
            };
            let with = |count: usize| {
                let mut parts = mixed(singles).0;
                changes[singles..singles + count].iter().for_each(|&part| parts[part] = keep_margin(part));
                Spelling(parts)
            };
            let rest = changes.len() - singles;
            if !self.probe.rejects(with(rest).text()).await {
                log::debug!("the layout is to blame for {:?}", rejected.text());
                return None;
            }
            let count = bisect(rest, async |count| self.probe.rejects(with(count).text()).await).await;
            let part = changes[singles + count - 1];
            return Some(Fault { accepted: with(count - 1), part, rejected: keep_margin(part), echo: None });
        }
        let count = bisect(singles, async |count| self.probe.rejects(mixed(count).text()).await).await;
        let part = *changes.get(count.checked_sub(1)?)?;
        Some(Fault { accepted: mixed(count - 1), part, rejected: new[part].clone(), echo: echoes.get(&part).copied() })
    }

    /// By the part of a spelling that is the name in a start tag, the part that is the name in its end tag.
    fn echoes(&self, tokens: &[Token]) -> BTreeMap<usize, usize> {
        let (mut open, mut echoes) = (Vec::new(), BTreeMap::new());
        let (&[start, end], Some(nest)) = (&self.draft.tags[..], self.draft.definition.nests.first()) else {
            return echoes;
        };
        for (index, &token) in tokens.iter().enumerate() {
            if token == start {
                open.push(2 * index + 1);
            } else if nest.close.contains(&token) {
                echoes.extend(open.pop().filter(|_| token == end).map(|name| (name, 2 * index + 1)));
            }
        }
        echoes
    }

    fn is_laid_out(&self, member: &str, part: usize) -> bool {
        part % 2 == 1
            && self.draft.regions.iter().any(|region| {
                region.is_laid_out() && member.starts_with(&region.opener) && member.len() > region.opener.len()
            })
    }
}
