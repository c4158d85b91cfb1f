//! Checking the guessed roles of a text: it must still be accepted when it is spelled as the structure learner will.

use hashbrown::HashMap;

use super::discover::is_open;
use super::{ClassId, Classifier, Means, Read, Role};
use crate::text::chars::sibling;
use crate::text::cut::{Cut, Lexeme, Shape};
use crate::text::probe::Probe;
use crate::text::site::Slot;
use crate::{Answer, Result};

/// The most failures that are looked into in one text.
const MOST_FAILURES: usize = 200;

impl Classifier {
    /// The roles, corrected until the oracle accepts them. Gaps that turn out to count become lexemes.
    ///
    /// There are none if too many gaps count.
    pub(in crate::text) fn verify(
        &mut self,
        cut: &mut Cut,
        mut roles: Vec<Role>,
        means: &mut Means,
    ) -> Result<Option<Vec<Role>>> {
        if means.probe.ask(self.respell(cut, &roles, |_| true))? != Answer::No {
            return Ok(Some(roles));
        }
        if means.cutter.spacing().is_free() {
            if !settle_gaps(cut, means.probe)? {
                return Ok(None);
            }
            roles = self.guess(cut, means)?;
        }
        let mut settled = vec![false; roles.len()];
        let mut failed: HashMap<usize, Vec<ClassId>> = HashMap::new();
        for _ in 0..MOST_FAILURES {
            let (pending, word_ends) = by_word(cut, &roles, &settled);
            let spell = |count: usize| {
                let mut applied = settled.clone();
                pending[..count].iter().for_each(|&index| applied[index] = true);
                self.respell(cut, &roles, |index| applied[index])
            };
            if pending.is_empty() || means.probe.ask(spell(pending.len()))? != Answer::No {
                return Ok(Some(roles));
            }
            let word = first_failure(word_ends.len() - 1, |words| spell(word_ends[words]), means.probe)?;
            let (from, to) = (word_ends[word], word_ends[word + 1]);
            let count = from + first_failure(to - from, |more| spell(from + more), means.probe)?;
            pending[..count].iter().for_each(|&index| settled[index] = true);
            let culprit = pending[count];
            match roles[culprit] {
                Role::Class(id) => {
                    if self.needs_distinct_members(
                        id,
                        cut,
                        &roles,
                        |index| settled[index] || index == culprit,
                        means.probe,
                    )? {
                        continue;
                    }
                    let failed = failed.entry(culprit).or_default();
                    failed.push(id);
                    // The last letter of a range has no sibling either.
                    let letter = cut.spelling(culprit).len() == 1
                        && self.matching(cut.spelling(culprit), Shape::Word).any(|id| !failed.contains(&id));
                    if letter || is_open(cut, culprit, means.probe)? {
                        self.find_other_class(cut, culprit, failed, means)?;
                    } else if self.find_compound(cut, culprit, means.probe)? {
                        let roles = self.guess(cut, means)?;
                        return self.verify(cut, roles, means);
                    } else {
                        let word = cut.spelling(culprit);
                        let is_new = !self.keywords.contains(&*self.fold(word));
                        if is_new && self.class(id).distinct && is_renamed_alike(cut, culprit, means.probe)? {
                            self.agreeing.insert(word.to_owned());
                        }
                        self.note_keyword(cut, culprit);
                    }
                }
                Role::Open(close) => (roles[culprit], roles[close]) = (Role::Literal, Role::Literal),
                _ => drop(self.cased.insert(self.fold(cut.spelling(culprit)).into_owned())),
            }
            for &index in pending[count..].iter() {
                if matches!(roles[index], Role::Class(_) | Role::Keyword) {
                    roles[index] = self.role(cut, index, failed.get(&index).map_or(&[], Vec::as_slice), means.probe)?;
                }
            }
        }
        let kept = |index: usize| settled[if let Role::Close(open) = roles[index] { open } else { index }];
        Ok(Some((0..roles.len()).map(|index| if kept(index) { roles[index] } else { Role::Literal }).collect()))
    }

    /// Whether the failure goes away when no two members of the class are spelled alike. If so, they no longer are.
    fn needs_distinct_members(
        &mut self,
        id: ClassId,
        cut: &Cut,
        roles: &[Role],
        applied: impl Fn(usize) -> bool,
        probe: &mut Probe,
    ) -> Result<bool> {
        let uses = (0..roles.len()).filter(|&index| applied(index) && roles[index] == Role::Class(id)).count();
        if self.class(id).distinct || uses < 2 {
            return Ok(false);
        }
        self.class_mut(id).distinct = true;
        let text = self.respell(cut, roles, applied);
        self.class_mut(id).distinct = false;
        self.class_mut(id).distinct = probe.accepts(text)?;
        Ok(self.class(id).distinct)
    }

    /// Spells names apart from now on, if most texts pass like that. Many parsers refuse a name that is declared twice,
    /// which is no matter of structure. Names that have to agree, as a label and its `goto` do, then become keywords.
    pub(super) fn part_names(&mut self, read: &[Read], probe: &mut Probe) -> Result<()> {
        let spell =
            |this: &Self| read.iter().map(|(cut, roles)| this.respell(cut, roles, |_| true)).collect::<Vec<_>>();
        let mut parted = self.clone();
        parted.classes.iter_mut().for_each(|class| class.distinct |= class.name == "name");
        let changed = spell(&parted).into_iter().zip(spell(self)).filter(|(new, old)| new != old);
        let answers = probe.ask_all(&changed.map(|(new, _)| new).collect::<Vec<_>>())?;
        if 4 * answers.iter().filter(|&&answer| answer == Answer::No).count() <= answers.len() {
            *self = parted;
        }
        Ok(())
    }

    /// Finds the narrower class of a place at which a class has failed, although others than its word may stand there.
    fn find_other_class(&mut self, cut: &Cut, index: usize, failed: &[ClassId], means: &mut Means) -> Result<()> {
        if matches!(cut.lexemes[index].shape, Shape::Region(_)) {
            return Ok(());
        }
        let neighbours = self.neighbours(cut, index);
        let barren = self.narrow_places.remove(&neighbours) == Some(None);
        let other = match self.role(cut, index, failed, means.probe)? {
            Role::Class(other) => Some(other),
            _ if barren => None,
            _ => self.discover(cut, index, means)?.filter(|other| !failed.contains(other)),
        };
        self.narrow_places.insert(neighbours, other);
        Ok(())
    }

    /// The text with plain gaps, and with the `applied` lexemes spelled as their roles are.
    fn respell(&self, cut: &Cut, roles: &[Role], applied: impl Fn(usize) -> bool) -> String {
        let mut counts = vec![0; self.classes.len()];
        let mut text = String::with_capacity(cut.text.len());
        let name = self.pairs.as_ref().map_or("", |pairs| pairs.specimen());
        for (index, &role) in roles.iter().enumerate() {
            text.push_str(plain_gap(cut, index));
            match role {
                Role::Class(id) if applied(index) => {
                    text.push_str(&self.class(id).spelled(counts[id.0]));
                    counts[id.0] += 1;
                }
                Role::Keyword if applied(index) => text.push_str(&self.fold(cut.spelling(index))),
                Role::Open(_) if applied(index) => text.push_str(name),
                Role::Close(open) if applied(open) => text.push_str(name),
                _ => text.push_str(cut.spelling(index)),
            }
        }
        text
    }
}

/// Whether the word comes several times, and another can stand in all those places.
fn is_renamed_alike(cut: &Cut, index: usize, probe: &mut Probe) -> Result<bool> {
    let word = cut.spelling(index);
    let uses: Vec<_> = cut.lexemes.iter().map(Lexeme::span).filter(|span| &cut.text[span.clone()] == word).collect();
    Ok(uses.len() > 1 && probe.accepts(Slot::new(cut.text, uses).fill(&sibling(word)))?)
}

fn plain_gap(cut: &Cut, index: usize) -> &'static str {
    if index > 0 && cut.lexemes.get(index).is_some_and(|lexeme| !lexeme.tight) { " " } else { "" }
}

/// The lexemes that are still to be respelled, with those of one word together, and where each word's group ends.
fn by_word(cut: &Cut, roles: &[Role], settled: &[bool]) -> (Vec<usize>, Vec<usize>) {
    let open = |&index: &usize| !settled[index] && !matches!(roles[index], Role::Literal | Role::Close(_));
    let mut pending: Vec<_> = (0..roles.len()).filter(open).collect();
    pending.sort_by_key(|&index| cut.spelling(index));
    let groups = pending.chunk_by(|&a, &b| cut.spelling(a) == cut.spelling(b));
    let ends = groups.scan(0, |end, group| {
        *end += group.len();
        Some(*end)
    });
    let ends = [0].into_iter().chain(ends).collect();
    (pending, ends)
}

/// How many of `count` changes can be made before the one that makes the text fail, given that all together do.
pub(in crate::text) fn first_failure(
    count: usize,
    spell: impl Fn(usize) -> String,
    probe: &mut Probe,
) -> Result<usize> {
    let (mut passes, mut fails) = (0, count);
    while fails - passes > 1 {
        let mut middle = passes.midpoint(fails);
        let mut answer = probe.ask(spell(middle))?;
        if answer == Answer::Unknown && middle + 1 < fails {
            middle += 1;
            answer = probe.ask(spell(middle))?;
        }
        *(if answer == Answer::No { &mut fails } else { &mut passes }) = middle;
    }
    Ok(passes)
}

/// Makes the text pass with plain gaps: a gap that must be empty is marked so, and another is kept as a lexeme.
fn settle_gaps(cut: &mut Cut, probe: &mut Probe) -> Result<bool> {
    for _ in 0..MOST_FAILURES {
        let odd: Vec<_> =
            (0..=cut.lexemes.len()).filter(|&index| &cut.text[cut.gap(index)] != plain_gap(cut, index)).collect();
        let spell = |count: usize| {
            let mut text = String::with_capacity(cut.text.len());
            let mut at = 0;
            for &index in &odd[..count] {
                text.extend([&cut.text[at..cut.gap(index).start], plain_gap(cut, index)]);
                at = cut.gap(index).end;
            }
            text + &cut.text[at..]
        };
        if odd.is_empty() || probe.ask(spell(odd.len()))? != Answer::No {
            return Ok(true);
        }
        let culprit = odd[first_failure(odd.len(), spell, probe)?];
        let around = |cut: &Cut, index: usize| {
            [cut.key(index.wrapping_sub(1)), &cut.text[cut.gap(index)], cut.key(index)].map(str::to_owned)
        };
        let faulty = around(cut, culprit);
        let alike: Vec<_> = odd
            .into_iter()
            .filter(|&index| index == culprit || !faulty[1].is_empty() && around(cut, index) == faulty)
            .collect();
        for index in alike.into_iter().rev() {
            let gap = cut.gap(index);
            if let Some(next) = cut.lexemes.get_mut(index) {
                next.tight = true;
            }
            if !gap.is_empty() {
                cut.lexemes.insert(index, Lexeme { start: gap.start, end: gap.end, shape: Shape::Mark, tight: true });
            }
        }
    }
    Ok(false)
}
