//! Runs of digits: which digits, how many, with leading zeros or not, and up to what value.

use super::Trial;
use crate::lexer::Pattern;
use crate::text::chars::{Chars, DIGITS};

/// The runs of digits that a place takes.
#[derive(Clone, Debug)]
pub(super) enum Integers {
    /// Any number of these digits.
    Unbounded { digits: Chars, zero: bool, padded: bool },
    /// The numbers in a range, written with at least `width` digits.
    Bounded { least: u64, most: u64, width: usize },
}

impl Integers {
    pub(super) fn pattern(&self) -> Pattern {
        match self {
            Self::Unbounded { digits, padded: true, .. } => Pattern::set(digits.clone()).plus(),
            Self::Unbounded { digits, zero, .. } => {
                let positive = Pattern::set(digits.without('0')).then(Pattern::set(digits.clone()).star());
                Pattern::from("0").only_if(*zero).or(positive)
            }
            &Self::Bounded { least, most, width } => {
                let [shortest, longest] = [least, most].map(|value| value.to_string().len().max(width));
                Pattern::choice((shortest..=longest).map(|length| {
                    let low = if length == shortest { least } else { 10u64.pow(length as u32 - 1) };
                    let high = most.min(10u64.pow(length as u32) - 1);
                    between(format!("{low:0length$}").as_bytes(), format!("{high:0length$}").as_bytes())
                }))
            }
        }
    }

    pub(super) fn specimen(&self) -> String {
        match self {
            Self::Unbounded { digits, padded, .. } => {
                let high = digits.iter().filter(|&digit| digit <= '7').last().unwrap_or('9');
                format!("{}{high}", if *padded { '0' } else { high })
            }
            Self::Bounded { most, width, .. } => format!("{most:0width$}"),
        }
    }
}

/// The strings of digits from `low` to `high`, which have the same length.
fn between(low: &[u8], high: &[u8]) -> Pattern {
    let (Some((&from, low_rest)), Some((&to, high_rest))) = (low.split_first(), high.split_first()) else {
        return Pattern::EMPTY;
    };
    let digits = |from: u8, to: u8| Pattern::set(char::from(from)..=char::from(to));
    if from == to {
        return digits(from, to).then(between(low_rest, high_rest));
    }
    let (zeros, nines) = (vec![b'0'; low_rest.len()], vec![b'9'; low_rest.len()]);
    let (ragged_low, ragged_high) = (low_rest != zeros, high_rest != nines);
    let full = digits(from + u8::from(ragged_low), to - u8::from(ragged_high));
    Pattern::choice(
        [
            ragged_low.then(|| digits(from, from).then(between(low_rest, &nines))),
            Some(full.then(Pattern::set(DIGITS).times(zeros.len(), zeros.len()))),
            ragged_high.then(|| digits(to, to).then(between(&zeros, high_rest))),
        ]
        .into_iter()
        .flatten(),
    )
}

impl Trial<'_, '_> {
    /// The longest run whose value is searched for a bound.
    const LONGEST_BOUNDED: usize = 12;

    /// The integers of the site, which takes `seed`.
    pub(super) async fn integer(&self, seed: &str) -> Integers {
        let [is_long, zero] = self.site.verdicts(self.probe, ["1234567890", "0"]).await;
        let digits = if is_long {
            Chars::from(DIGITS)
        } else if seed.len() > Self::LONGEST_BOUNDED || self.takes(&"1".repeat(Self::LONGEST_BOUNDED + 1)).await {
            let passed = self.site.filter(self.probe, DIGITS.chars(), |digit| format!("{seed}{digit}")).await;
            Chars::from(seed).with(passed.into_iter().collect::<Chars>())
        } else {
            return self.bounded_integer(seed).await;
        };
        let highest = digits.iter().last().unwrap_or('1');
        let padded = zero && self.takes_whole("0", &highest.to_string()).await;
        Integers::Unbounded { digits, zero, padded }
    }

    async fn bounded_integer(&self, seed: &str) -> Integers {
        let value: u64 = seed.parse().unwrap_or(0);
        let padded = seed.len() > 1 && (seed.starts_with('0') || !self.takes("1").await);
        let width = if padded { seed.len() } else { 1 };
        let spell = |value: u64| format!("{value:0width$}");
        let mut most = value;
        let mut ceiling = 10u64.pow(seed.len() as u32);
        while ceiling <= 10u64.pow(Self::LONGEST_BOUNDED as u32) && self.takes(&spell(ceiling - 1)).await {
            most = ceiling - 1;
            if !self.takes(&spell(ceiling)).await {
                break;
            }
            ceiling *= 10;
        }
        if most + 1 < ceiling {
            most = self.last_taken(most, ceiling - 1, spell).await;
        }
        let least = match value {
            _ if value == 0 || self.takes(&spell(0)).await => 0,
            _ if value == 1 || self.takes(&spell(1)).await => 1,
            _ => self.last_taken(value, 1, spell).await,
        };
        Integers::Bounded { least, most, width }
    }

    /// Bisects between a value that is taken and one that is not.
    async fn last_taken(&self, mut taken: u64, mut refused: u64, spell: impl Fn(u64) -> String) -> u64 {
        while taken.abs_diff(refused) > 1 {
            let middle = taken.midpoint(refused);
            *(if self.takes(&spell(middle)).await { &mut taken } else { &mut refused }) = middle;
        }
        taken
    }
}
