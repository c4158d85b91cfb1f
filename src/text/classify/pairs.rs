//! Names that must agree, as those of an opening and a closing tag do.

use std::collections::{BTreeMap, BTreeSet};

use hashbrown::HashSet;

use super::Role;
use crate::text::cut::{Cut, Shape};
use crate::text::probe::Probe;
use crate::text::site::{Site, Slot};
use crate::{Answer, Result};

/// The spellings of the lexemes just before a name.
type Lead = Vec<String>;

#[derive(Clone, Debug)]
pub(in crate::text) struct Pairs {
    opening: Lead,
    closing: Lead,
    /// Two marks that, soon after an opening name, say that nothing will close it.
    alone: Option<String>,
    specimen: String,
    /// The names for which the grammar has rules.
    pub(in crate::text) names: BTreeSet<String>,
}

impl Pairs {
    const MOST_CANDIDATES: usize = 4;
    const MOST_GUESSED_NAMES: usize = 200;

    /// Looks for a place whose word always repeats an earlier one, and has the oracle confirm that it must.
    pub(super) fn find(sample: &[Cut], probe: &mut Probe) -> Result<Option<Self>> {
        for mut pairs in candidates(sample).take(Self::MOST_CANDIDATES) {
            pairs.alone = pairs.find_alone(sample);
            let matched = sample.iter().flat_map(|cut| {
                pairs.roles(cut).into_iter().enumerate().filter_map(move |(open, role)| match role {
                    Role::Open(close) => Some((cut, open, close)),
                    _ => None,
                })
            });
            let matched: Vec<_> = matched.collect();
            let Some(&(cut, open, close)) = matched.first() else { continue };
            let mut names = matched.iter().map(|&(cut, open, _)| cut.spelling(open));
            let Some(other) = names.find(|&name| name != cut.spelling(open)) else { continue };
            let both = Site::from(Slot::new(cut.text, [open, close].map(|index| cut.lexemes[index].span())));
            if probe.ask(cut.slot(close).fill(other))? == Answer::Yes || probe.ask(both.slot.fill(other))? == Answer::No
            {
                continue;
            }
            let closed: BTreeSet<_> = matched.iter().map(|&(cut, open, _)| cut.spelling(open)).collect();
            let opened: BTreeSet<_> =
                sample.iter().flat_map(|cut| pairs.openings(cut).map(|index| cut.spelling(index))).collect();
            let guessed =
                both.filter(probe, opened.difference(&closed).take(Self::MOST_GUESSED_NAMES), |name| name.to_string())?;
            pairs.names = guessed.into_iter().map(|name| name.to_string()).collect();
            pairs.specimen = other.to_owned();
            return Ok(Some(pairs));
        }
        Ok(None)
    }

    /// The name that stands for all in queries.
    pub(in crate::text) fn specimen(&self) -> &str {
        &self.specimen
    }

    /// [`Role::Open`] and [`Role::Close`] for the names that pair up, and [`Role::Literal`] for all else.
    pub(super) fn roles(&self, cut: &Cut) -> Vec<Role> {
        let mut roles = vec![Role::Literal; cut.lexemes.len()];
        let mut open = Vec::new();
        for index in 0..roles.len() {
            if follows(cut, index, &self.closing) {
                if let Some(depth) = open.iter().rposition(|&name| cut.spelling(name) == cut.spelling(index)) {
                    (roles[open[depth]], roles[index]) = (Role::Open(index), Role::Close(open[depth]));
                    open.truncate(depth);
                }
            } else if follows(cut, index, &self.opening)
                && self.alone.as_ref().is_none_or(|marks| !self.marks_after(cut, index).contains(marks))
            {
                open.push(index);
            }
        }
        roles
    }

    fn openings<'c>(&'c self, cut: &'c Cut) -> impl Iterator<Item = usize> + 'c {
        (0..cut.lexemes.len())
            .filter(|&index| follows(cut, index, &self.opening) && !follows(cut, index, &self.closing))
    }

    /// The marks from an opening name to the next name of either kind, with a space for all else.
    fn marks_after(&self, cut: &Cut, index: usize) -> String {
        let until = (index + 1..cut.lexemes.len())
            .take_while(|&next| !follows(cut, next, &self.opening) && !follows(cut, next, &self.closing));
        until.map(|next| if cut.lexemes[next].shape == Shape::Mark { cut.spelling(next) } else { " " }).collect()
    }

    fn find_alone(&self, sample: &[Cut]) -> Option<String> {
        let (mut unclosed, mut closed) = (Vec::new(), Vec::new());
        for cut in sample {
            let closings: HashSet<_> = (0..cut.lexemes.len())
                .filter(|&index| follows(cut, index, &self.closing))
                .map(|index| cut.spelling(index))
                .collect();
            let mut by_name = BTreeMap::<_, Vec<_>>::new();
            self.openings(cut).for_each(|index| by_name.entry(cut.spelling(index)).or_default().push(index));
            for (name, places) in by_name {
                match places[..] {
                    _ if !closings.contains(name) => unclosed.push(self.marks_after(cut, places[0])),
                    [only] => closed.push(self.marks_after(cut, only)),
                    _ => {}
                }
            }
        }
        let first: Vec<_> = unclosed.first()?.chars().collect();
        let mut candidates = first.windows(2).filter(|pair| !pair.contains(&' ')).map(String::from_iter);
        candidates.find(|pair| {
            unclosed.iter().all(|marks| marks.contains(pair)) && !closed.iter().any(|marks| marks.contains(pair))
        })
    }
}

fn follows(cut: &Cut, index: usize, lead: &Lead) -> bool {
    cut.key(index) == "w"
        && index >= lead.len()
        && (index - lead.len()..index).zip(lead).all(|(at, text)| cut.spelling(at) == text)
}

/// The leads of one and of two lexemes.
fn leads<'t>(cut: &Cut<'t>, index: usize) -> impl Iterator<Item = Vec<&'t str>> {
    (1..=index.min(2)).map(move |length| (index - length..index).map(|at| cut.spelling(at)).collect())
}

/// The pairs of leads such that each word after the second has come after the first, and there are several such words.
fn candidates(sample: &[Cut]) -> impl Iterator<Item = Pairs> {
    let mut closings = BTreeMap::<_, (BTreeSet<_>, BTreeSet<_>, usize)>::new();
    for cut in sample {
        let mut earlier = BTreeMap::<_, BTreeSet<_>>::new();
        for index in (0..cut.lexemes.len()).filter(|&index| cut.key(index) == "w") {
            let openings = earlier.entry(cut.spelling(index)).or_default();
            for lead in leads(cut, index) {
                let (common, names, count) =
                    closings.entry(lead).or_insert_with(|| (openings.clone(), BTreeSet::new(), 0));
                common.retain(|opening| openings.contains(opening));
                names.insert(cut.spelling(index));
                *count += 1;
            }
            openings.extend(leads(cut, index));
        }
    }
    let mut found: Vec<_> = (closings.into_iter())
        .filter(|(_, (_, names, count))| names.len() > 1 && *count > 2)
        .filter_map(|(closing, (common, _, count))| {
            let opening = common.into_iter().filter(|opening| !closing.ends_with(opening)).min_by_key(Vec::len)?;
            Some((std::cmp::Reverse(count), closing.len(), opening, closing))
        })
        .collect();
    found.sort();
    let owned = |lead: Vec<&str>| lead.into_iter().map(str::to_owned).collect();
    let pairs = found.into_iter().map(|(.., opening, closing)| Pairs {
        opening: owned(opening),
        closing: owned(closing),
        alone: None,
        specimen: String::new(),
        names: BTreeSet::new(),
    });
    pairs.collect::<Vec<_>>().into_iter()
}
