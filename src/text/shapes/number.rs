//! Numbers: sign, fraction, exponent, other bases, digit separators and suffixes.

use super::integer::Integers;
use super::{Outline, Trial};
use crate::Result;
use crate::text::chars::{Chars, DIGITS, HEX_DIGITS};
use crate::text::pattern::Pattern;

/// What may stand between the digits of a number.
#[derive(Clone, Copy, Debug)]
enum Separators {
    None,
    Single,
    Many,
}

impl Separators {
    /// What may follow a first digit.
    fn after_digit(self, digits: &str) -> Pattern {
        let digit = Pattern::set(digits);
        match self {
            Self::None => digit.star(),
            Self::Single => Pattern::from("_").optional().then(digit).star(),
            Self::Many => Pattern::from("_").star().then(digit).star(),
        }
    }

    fn run(self, digits: &str) -> Pattern {
        let run = Pattern::set(digits).then(self.after_digit(digits));
        match (self, digits) {
            (Self::None, _) => Pattern::set(digits).plus(),
            (_, DIGITS) => run.named("digits"),
            (_, HEX_DIGITS) => run.named("hex_digits"),
            _ => run,
        }
    }
}

impl Trial<'_, '_, '_> {
    pub(super) fn number(&mut self, seed: &str) -> Result<Outline> {
        let plain = seed.bytes().all(|byte| byte.is_ascii_digit());
        if !plain && !self.takes("7")? {
            return Ok(Outline { name: "number", pattern: self.like(seed)?, specimen: seed.to_owned() });
        }
        match self.integer(if plain { seed } else { "7" })? {
            Integers::Unbounded { digits, zero, padded } if digits == Chars::from(DIGITS) => self.decimal(zero, padded),
            integers => {
                let name = if matches!(integers, Integers::Bounded { most: ..10, .. }) { "digit" } else { "integer" };
                Ok(Outline { name, pattern: integers.pattern(), specimen: integers.specimen() })
            }
        }
    }

    fn decimal(&mut self, zero: bool, padded: bool) -> Result<Outline> {
        let [minus, plus, pointed, scaled, hexadecimal, separated] =
            self.take_whole([("-", "7"), ("+", "7"), ("7", ".25"), ("7", "e2"), ("0", "x1f"), ("1", "_0")])?;
        let separators = match separated {
            false => Separators::None,
            true if self.takes("1__0")? => Separators::Many,
            true => Separators::Single,
        };
        let digits = separators.run(DIGITS);
        let exponent = if scaled { self.exponent("7", 'e', separators)? } else { Pattern::choice([]) };
        let [open_ended, bare] = if pointed { self.take_whole([("7", "."), (".", "25")])? } else { [false; 2] };
        let fraction = Pattern::from(".").then(if open_ended { digits.clone().optional() } else { digits.clone() });
        let fraction = fraction.only_if(pointed);
        let (whole_suffix, real_suffix) =
            (self.suffix("7")?, if pointed { self.suffix("7.5")? } else { Pattern::choice([]) });

        let positive = Pattern::set('1'..='9').then(separators.after_digit(DIGITS));
        let whole = if padded { digits.clone() } else { Pattern::from("0").only_if(zero).or(positive.clone()) };
        let scale = exponent.clone().optional();
        let tail = fraction.clone().optional().then(scale.clone());
        let mut forms = Vec::new();
        if whole_suffix.is_void() && real_suffix.is_void() {
            forms.push(whole.clone().then(tail.clone()));
        } else {
            let before_point = if !padded && pointed && self.takes("09.5")? { digits.clone() } else { whole.clone() };
            forms.push(whole.then(whole_suffix.clone().optional()));
            let real = fraction.clone().then(scale.clone()).or(exponent);
            forms.push(before_point.then(real).then(real_suffix.clone().optional()));
        }
        forms.push(
            Pattern::from(".").then(digits).then(scale.clone()).then(real_suffix.clone().optional()).only_if(bare),
        );
        if !padded && zero && self.takes_whole("0", "7")? {
            let suffix = self.suffix("07")?.optional();
            forms.push(Pattern::from("0").then(separators.after_digit("01234567")).then(suffix));
        }
        if hexadecimal {
            forms.extend(self.other_bases(separators, &real_suffix)?);
        }

        let sign = Pattern::set(
            [('-', minus), ('+', plus)].into_iter().filter(|sign| sign.1).map(|sign| sign.0).collect::<Chars>(),
        );
        let signed_zero =
            if minus && zero && !padded { self.site.verdicts(self.probe, ["-0", "-0.5"])? } else { [true; 2] };
        let pattern = if signed_zero[0] {
            let first = sign.optional().then(forms.remove(0));
            Pattern::choice([first].into_iter().chain(forms))
        } else {
            forms[0] = sign.clone().optional().then(positive).or("0").then(tail);
            forms.push(sign.then("0").then(fraction).then(scale).only_if(signed_zero[1]));
            Pattern::choice(forms)
        };
        let shown =
            [(minus, "-"), (true, if padded && !pointed { "07" } else { "17" }), (pointed, ".5"), (scaled, "e1")];
        let specimen = shown.into_iter().filter(|part| part.0).map(|part| part.1).collect();
        Ok(Outline { name: if pointed { "number" } else { "integer" }, pattern, specimen })
    }

    /// The exponents that may follow `mantissa`, given that one with this letter does.
    fn exponent(&mut self, mantissa: &str, letter: char, separators: Separators) -> Result<Pattern> {
        let site = self.site.inside(mantissa, "");
        let upper = letter.to_ascii_uppercase();
        let fillers = [format!("{upper}2"), format!("{letter}+2"), format!("{letter}-2"), format!("{letter}9999")];
        let [capital, plus, minus, unbounded] = site.verdicts(self.probe, fillers.each_ref().map(String::as_str))?;
        let sign = Chars::from(if plus { "+" } else { "" }).with(if minus { "-" } else { "" });
        // A parser that refuses what overflows a float still takes two digits.
        let digits = if unbounded { separators.run(DIGITS) } else { Pattern::set(DIGITS).times(1, 2) };
        let letters = Chars::from(letter).with(if capital { upper } else { letter });
        let exponent = Pattern::set(letters).then(Pattern::set(sign).optional()).then(digits);
        Ok(exponent.named(if letter == 'e' { "exponent" } else { "binary_exponent" }))
    }

    fn other_bases(&mut self, separators: Separators, real_suffix: &Pattern) -> Result<Vec<Pattern>> {
        let mut forms = Vec::new();
        for (letter, digits) in [('x', HEX_DIGITS), ('b', "01"), ('o', "01234567")] {
            let upper = letter.to_ascii_uppercase();
            let [small, capital] = self.take_whole([("0", &format!("{letter}1")), ("0", &format!("{upper}1"))])?;
            if !small {
                continue;
            }
            let prefix = Pattern::from("0").then(Chars::from(letter).with(if capital { upper } else { letter }));
            let run = separators.run(digits);
            let suffix = self.suffix(&format!("0{letter}1"))?;
            forms.push(prefix.clone().then(run.clone()).then(suffix.optional()));
            if letter == 'x' && self.takes_whole("0x1", ".8p1")? {
                let exponent = self.exponent("0x1", 'p', separators)?;
                let exponent = if self.takes_whole("0x1", ".8")? { exponent.optional() } else { exponent };
                let fraction = Pattern::from(".").then(run.clone().optional()).optional();
                let mantissa = run.clone().then(fraction).or(Pattern::from(".").then(run));
                forms.push(prefix.then(mantissa).then(exponent).then(real_suffix.clone().optional()));
            }
        }
        Ok(forms)
    }

    /// The letters that may follow the number to give its type. Only programs, which are spaced, have the habit.
    fn suffix(&mut self, number: &str) -> Result<Pattern> {
        let mut letters = Vec::new();
        let candidates = if number.starts_with("0x") { "lun" } else { "lunfd" };
        for letter in if self.spaced { candidates } else { "" }.chars() {
            let upper = letter.to_ascii_uppercase();
            if self.takes_whole(number, &letter.to_string())? {
                letters.push(letter);
                letters.extend(self.takes(&format!("{number}{upper}"))?.then_some(upper));
            }
        }
        let mut longer = Vec::new();
        if letters.contains(&'u') && letters.contains(&'l') {
            let sizes = ["l", "L", "ll", "LL"];
            let mixed = ["u", "U"]
                .into_iter()
                .flat_map(|sign| sizes.map(|size| [[sign, size].concat(), [size, sign].concat()]));
            let candidates = mixed.flatten().chain(["ll", "LL"].map(String::from));
            longer = self.site.filter(self.probe, candidates, |suffix| [number, suffix].concat())?;
        }
        let single = Pattern::set(letters.into_iter().collect::<Chars>());
        Ok(if longer.is_empty() {
            single
        } else {
            single.or(Pattern::choice(longer.into_iter().map(Pattern::Text))).named("suffix")
        })
    }
}
