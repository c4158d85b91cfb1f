//! Finds openers and closers: letters that every sentence has equally often, and with the opener first.

use crate::grammar::components::components;
use crate::grammar::flat::{Atom, Flat};

/// Counts are taken modulo this prime, so that they stay small.
const PRIME: i64 = (1 << 31) - 1;
/// Of equations that share letters, so many are combined in every way.
const MOST_COMBINED: usize = 7;
/// No phrase closes more brackets than it has opened, plus this many.
const MOST_CLOSED: i64 = 8;

pub(super) struct Brackets {
    /// For each letter, 1 if it opens and -1 if it closes.
    pub(super) weights: Vec<i64>,
    /// For each nonterminal, whether its phrases close what they open and nothing else.
    pub(super) is_balanced: Vec<bool>,
}

/// The brackets that enclose the most recursion. Every nonterminal must be useful.
pub(super) fn find(flat: &Flat, letters: usize) -> Brackets {
    let shortest = |id: usize| flat.shortest[id].iter().flat_map(|own| flat.callees(own.rule)).map(|id| id as usize);
    let ranks = components(flat.shortest.len(), shortest);
    let mut order = Vec::from_iter(flat.nonterminals());
    order.sort_by_key(|&id| ranks[id as usize]);
    let callees =
        |id: usize| flat.productive[id as u32].iter().flat_map(|&rule| flat.callees(rule)).map(|id| id as usize);
    let finder = Finder { flat, order, cycles: components(flat.shortest.len(), callees) };

    let basis = null_space(finder.equations(letters), letters);
    let overlap = |left: usize, right: usize| basis[left].iter().zip(&basis[right]).any(|(&a, &b)| a != 0 && b != 0);
    let families = components(basis.len(), |one| (0..basis.len()).filter(move |&other| overlap(one, other)));
    let mut weights = vec![0; letters];
    for family in 0..basis.len() {
        let members = (0..basis.len()).filter(|&index| families[index] == family).take(MOST_COMBINED);
        let sums = members.fold(vec![vec![0; letters]], |sums, index| {
            let with = |sum: &Vec<i64>, factor| added(sum, factor, &basis[index]);
            sums.iter().flat_map(|sum| [0, 1, -1].map(|factor| with(sum, factor))).collect()
        });
        let candidates = sums.into_iter().skip(1).filter(|sum| sum.iter().all(|weight| weight.abs() <= 1));
        let scored = candidates.filter_map(|candidate| Some((finder.enclosed(&candidate)?, candidate)));
        weights = scored.max().map_or(weights.clone(), |(_, best)| added(&weights, 1, &best));
    }
    let profiles = finder.profiles(&weights).unwrap_or_default();
    let is_balanced = (0..flat.shortest.len()).map(|id| profiles.get(id) == Some(&(0, 0))).collect();
    Brackets { weights, is_balanced }
}

struct Finder<'f> {
    flat: &'f Flat,
    /// Each nonterminal after those in its shortest rule.
    order: Vec<u32>,
    /// Nonterminals with the same number are mutually recursive.
    cycles: Vec<usize>,
}

/// By how much a phrase changes the depth, and the least depth within it.
type Profile = (i64, i64);

impl Finder<'_> {
    fn shortest(&self, id: u32) -> &[Atom] {
        self.flat.shortest[id as usize].map_or(&[], |shortest| self.flat.body(shortest.rule))
    }

    /// Counts of letters whose weights must add up to nothing, if those of all sentences do.
    fn equations(&self, letters: usize) -> Vec<Vec<i64>> {
        let count = |body: &[Atom], counts: &[Vec<i64>]| {
            body.iter().fold(vec![0; letters], |mut sum, &atom| match atom {
                Atom::Nonterminal(id) => added(&sum, 1, &counts[id as usize]),
                Atom::Terminal(letter) => {
                    sum[letter as usize] += 1;
                    sum
                }
            })
        };
        let mut counts = vec![Vec::new(); self.order.len()];
        for &id in &self.order {
            counts[id as usize] = count(self.shortest(id), &counts);
        }
        let excess = |rule| added(&count(self.flat.body(rule), &counts), -1, &counts[self.flat.head(rule) as usize]);
        (0..self.flat.rules.len() as u32).map(excess).chain([counts[0].clone()]).collect()
    }

    /// The profile of each nonterminal, if in every sentence the weights nest.
    fn profiles(&self, weights: &[i64]) -> Option<Vec<Profile>> {
        let mut profiles = vec![(0, 0); self.order.len()];
        for &id in &self.order {
            profiles[id as usize] = profile(self.shortest(id), weights, &profiles);
        }
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for rule in (0..self.flat.rules.len() as u32).rev() {
                let (net, least) = profile(self.flat.body(rule), weights, &profiles);
                let known = &mut profiles[self.flat.head(rule) as usize];
                (net == known.0 && least >= -MOST_CLOSED).then_some(())?;
                has_changed |= least < known.1;
                known.1 = known.1.min(least);
            }
        }
        (profiles[0] == (0, 0)).then_some(profiles)
    }

    /// How many recursive uses of nonterminals stand after an opener or before a closer of their own rule, if any do.
    fn enclosed(&self, weights: &[i64]) -> Option<usize> {
        let profiles = self.profiles(weights)?;
        let count = |rule: u32| {
            let (body, cycle) = (self.flat.body(rule), self.cycles[self.flat.head(rule) as usize]);
            let net = |atoms: &[Atom]| profile(atoms, weights, &profiles).0;
            let (whole, mut depth) = (net(body), 0);
            let is_enclosed = |&&atom: &&Atom| {
                let before = depth;
                depth = net(&[atom]).saturating_add(before);
                atom.nonterminal().is_some_and(|id| self.cycles[id as usize] == cycle) && (before > 0 || whole < depth)
            };
            body.iter().filter(is_enclosed).count()
        };
        Some((0..self.flat.rules.len() as u32).map(count).sum()).filter(|&count| count > 0)
    }
}

fn profile(body: &[Atom], weights: &[i64], profiles: &[Profile]) -> Profile {
    body.iter().fold((0, 0), |(depth, least): Profile, &atom| {
        let (net, own) = match atom {
            Atom::Terminal(letter) => (weights[letter as usize], weights[letter as usize].min(0)),
            Atom::Nonterminal(id) => profiles[id as usize],
        };
        (depth.saturating_add(net), least.min(depth.saturating_add(own)))
    })
}

/// The representative that is nearest to zero.
fn reduced(number: i64) -> i64 {
    (number + PRIME / 2).rem_euclid(PRIME) - PRIME / 2
}

fn added(sum: &[i64], factor: i64, other: &[i64]) -> Vec<i64> {
    sum.iter().zip(other).map(|(&sum, &other)| reduced(sum + factor * other)).collect()
}

/// By Fermat's little theorem.
fn inverse(number: i64) -> i64 {
    let power = |so_far: i64, bit: i64| {
        reduced(reduced(so_far * so_far) * if (PRIME - 2) >> bit & 1 == 1 { number } else { 1 })
    };
    (0..31).rev().fold(1, power)
}

/// A basis of the solutions, by Gauss and Jordan.
fn null_space(equations: Vec<Vec<i64>>, width: usize) -> Vec<Vec<i64>> {
    let mut rows: Vec<Option<Vec<i64>>> = vec![None; width];
    for mut equation in equations {
        for (pivot, row) in rows.iter().enumerate() {
            if let Some(row) = row.as_ref().filter(|_| equation[pivot] != 0) {
                equation = added(&equation, -equation[pivot], row);
            }
        }
        if let Some(pivot) = equation.iter().position(|&count| count != 0) {
            let new = added(&vec![0; width], inverse(equation[pivot]), &equation);
            rows.iter_mut().flatten().for_each(|row| *row = added(row, -row[pivot], &new));
            rows[pivot] = Some(new);
        }
    }
    let solution = |free: usize| {
        (0..width).map(|letter| rows[letter].as_ref().map_or(i64::from(letter == free), |row| -row[free])).collect()
    };
    (0..width).filter(|&letter| rows[letter].is_none()).map(solution).collect()
}
