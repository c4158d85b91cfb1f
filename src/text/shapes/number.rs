//! Numbers: sign, fraction, exponent, other bases, digit separators and suffixes.

use super::integer::Integers;
use super::{Outline, Trial};
use crate::learner::asker::{both, filter};
use crate::lexer::{Matcher, Pattern};
use crate::text::chars::{Chars, DIGITS, HEX_DIGITS};
use crate::text::habits::regex;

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

impl Trial<'_, '_> {
    pub(in crate::text) async fn number(&self, seed: &str) -> Outline {
        let plain = seed.bytes().all(|byte| byte.is_ascii_digit());
        if !plain && !self.takes("7").await {
            return Outline { name: "NUMBER", pattern: self.like(seed).await, specimen: seed.to_owned() };
        }
        match self.integer(if plain { seed } else { "7" }).await {
            Integers::Unbounded { digits, zero, padded } if digits == Chars::from(DIGITS) => {
                self.decimal(zero, padded).await
            }
            integers => {
                let name = if matches!(integers, Integers::Bounded { most: ..10, .. }) { "DIGIT" } else { "INTEGER" };
                Outline { name, pattern: integers.pattern(), specimen: integers.specimen() }
            }
        }
    }

    async fn decimal(&self, zero: bool, padded: bool) -> Outline {
        let [minus, plus, pointed, scaled, hexadecimal, separated] =
            self.take_whole([("-", "7"), ("+", "7"), ("7", ".25"), ("7", "e2"), ("0", "x1f"), ("1", "_0")]).await;
        // A member of a number may be named by digits, but then a space may follow the point too.
        let pointed = self.fractional && (pointed || self.takes_whole("7.", "25").await);
        // Where any unit may follow a number, `0x1f` is a zero with a unit.
        let has_units = hexadecimal && self.takes("0xqz").await;
        let [hexadecimal, separated] = [hexadecimal, separated].map(|holds| holds && !has_units);
        let [minus, plus] = [minus, plus].map(|sign| sign && self.signed);
        let separators = match separated {
            false => Separators::None,
            true if self.takes("1__0").await => Separators::Many,
            true => Separators::Single,
        };
        let digits = separators.run(DIGITS);
        let exponent = if scaled { self.exponent("7", 'e', separators).await } else { Pattern::NOTHING };
        let [open_ended, bare] = if pointed { self.take_whole([("7", "."), (".", "25")]).await } else { [false; 2] };
        let fraction = Pattern::from(".").then(if open_ended && self.open_ended {
            digits.clone().optional()
        } else {
            digits.clone()
        });
        let fraction = fraction.only_if(pointed);
        let real_suffix = async { if pointed { self.suffix("7.5").await } else { Pattern::NOTHING } };
        let (whole_suffix, real_suffix) = both(self.suffix("7"), real_suffix).await;

        let positive = Pattern::set('1'..='9').then(separators.after_digit(DIGITS));
        let whole = if padded { digits.clone() } else { Pattern::from("0").only_if(zero).or(positive.clone()) };
        let scale = exponent.clone().optional();
        let tail = fraction.clone().optional().then(scale.clone());
        let mut forms = Vec::new();
        if whole_suffix == Pattern::NOTHING && real_suffix == Pattern::NOTHING {
            forms.push(whole.clone().then(tail.clone()));
        } else {
            let before_point =
                if !padded && pointed && self.takes("09.5").await { digits.clone() } else { whole.clone() };
            forms.push(whole.then(whole_suffix.clone().optional()));
            let real = fraction.clone().then(scale.clone()).or(exponent);
            forms.push(before_point.then(real).then(real_suffix.clone().optional()));
        }
        forms.push(
            Pattern::from(".").then(digits).then(scale.clone()).then(real_suffix.clone().optional()).only_if(bare),
        );
        if !padded && zero && self.takes_whole("0", "7").await {
            let suffix = self.suffix("07").await.optional();
            forms.push(Pattern::from("0").then(separators.after_digit("01234567")).then(suffix));
        }
        if hexadecimal {
            forms.extend(self.other_bases(separators, &real_suffix).await);
        }

        let sign = Pattern::set(
            [('-', minus), ('+', plus)].into_iter().filter(|sign| sign.1).map(|sign| sign.0).collect::<Chars>(),
        );
        let signed_zero =
            if minus && zero && !padded { self.site.verdicts(self.probe, ["-0", "-0.5"]).await } else { [true; 2] };
        let pattern = if signed_zero[0] {
            let first = sign.optional().then(forms.remove(0));
            Pattern::choice([first].into_iter().chain(forms))
        } else {
            forms[0] = sign.clone().optional().then(positive).or("0").then(tail);
            forms.push(sign.then("0").then(fraction).then(scale).only_if(signed_zero[1]));
            Pattern::choice(forms)
        };
        // A name may hold a minus and a point, but seldom a plus.
        let scale = if plus && self.takes("7e+1").await { "e+1" } else { "e1" };
        let shown =
            [(minus, "-"), (true, if padded && !pointed { "07" } else { "17" }), (pointed, ".5"), (scaled, scale)];
        let specimen = shown.into_iter().filter(|part| part.0).map(|part| part.1).collect();
        Outline { name: if pointed { "NUMBER" } else { "INTEGER" }, pattern, specimen }
    }

    /// The numbers, and also those with the suffixes that the examples show, such as units or types.
    pub(in crate::text) async fn with_suffixes(&self, numbers: Pattern, shown: &[&str]) -> Pattern {
        if shown.is_empty() || !self.spaced {
            return numbers;
        }
        if self.takes("7qz").await && self.takes("0xqz").await {
            return numbers.then(regex("([A-Za-z][A-Za-z0-9]*)?"));
        }
        let whole = self.site.filter(self.probe, shown.iter().copied(), |suffix| format!("7{suffix}")).await;
        let any = self.site.filter(self.probe, whole.iter().copied(), |suffix| format!("7.5{suffix}")).await;
        let choice = |suffixes: Vec<&str>| Pattern::choice(suffixes.into_iter().map(Pattern::from));
        let whole = choice(whole.into_iter().filter(|suffix| !any.contains(suffix)).collect());
        let mut matcher = Matcher::new(std::slice::from_ref(&numbers));
        let forms = [
            ("7", "0|[1-9][0-9]*"),
            ("1_0", "[1-9][0-9]*(_[0-9]+)+"),
            ("0x1", "0x[0-9a-fA-F]+"),
            ("0b1", "0b[01]+"),
            ("0x1_1", "0x[0-9a-fA-F]+(_[0-9a-fA-F]+)+"),
        ];
        let integers =
            Pattern::choice(forms.into_iter().filter(|form| matcher.matches(form.0)).map(|form| regex(form.1)));
        numbers.then(choice(any).optional()).or(integers.then(whole))
    }

    /// The exponents that may follow `mantissa`, given that one with this letter does.
    async fn exponent(&self, mantissa: &str, letter: char, separators: Separators) -> Pattern {
        let site = self.site.inside(mantissa, "");
        let upper = letter.to_ascii_uppercase();
        let fillers = [format!("{upper}2"), format!("{letter}+2"), format!("{letter}-2"), format!("{letter}9999")];
        let [capital, plus, minus, unbounded] = site.verdicts(self.probe, fillers.each_ref().map(String::as_str)).await;
        let sign = Chars::from(if plus { "+" } else { "" }).with(if minus { "-" } else { "" });
        // A parser that refuses what overflows a float still takes two digits.
        let digits = if unbounded { separators.run(DIGITS) } else { Pattern::set(DIGITS).times(1, 2) };
        let letters = Chars::from(letter).with(if capital { upper } else { letter });
        let exponent = Pattern::set(letters).then(Pattern::set(sign).optional()).then(digits);
        exponent.named(if letter == 'e' { "exponent" } else { "binary_exponent" })
    }

    async fn other_bases(&self, separators: Separators, real_suffix: &Pattern) -> Vec<Pattern> {
        let mut forms = Vec::new();
        for (letter, digits) in [('x', HEX_DIGITS), ('b', "01"), ('o', "01234567")] {
            let upper = letter.to_ascii_uppercase();
            let [small, capital] = self.take_whole([("0", &format!("{letter}1")), ("0", &format!("{upper}1"))]).await;
            if !small {
                continue;
            }
            let prefix = Pattern::from("0").then(Chars::from(letter).with(if capital { upper } else { letter }));
            let run = separators.run(digits);
            let is_parted =
                !matches!(separators, Separators::None) && self.takes_whole(&format!("0{letter}"), "_1").await;
            let whole = Pattern::from("_").only_if(is_parted).optional().then(run.clone());
            let suffix = self.suffix(&format!("0{letter}1")).await;
            forms.push(prefix.clone().then(whole.clone()).then(suffix.optional()));
            if letter == 'x' && self.takes_whole("0x1", ".8p1").await {
                let exponent = self.exponent("0x1", 'p', separators).await;
                let exponent = if self.takes_whole("0x1", ".8").await { exponent.optional() } else { exponent };
                let fraction = Pattern::from(".").then(run.clone().optional()).optional();
                let mantissa = whole.then(fraction).or(Pattern::from(".").then(run));
                forms.push(prefix.then(mantissa).then(exponent).then(real_suffix.clone().optional()));
            }
        }
        forms
    }

    /// The letters that may follow the number to give its type. Only programs, which are spaced, have the habit.
    async fn suffix(&self, number: &str) -> Pattern {
        let candidates = if number.starts_with("0x") { "lun" } else { "lunfd" };
        let candidates = candidates.chars().filter(|_| self.spaced);
        let mut letters = filter(candidates, async |letter| self.takes_whole(number, &letter.to_string()).await).await;
        // Where any word passes, the examples show which are meant.
        if letters.len() > 2 && self.takes_whole(number, "qz").await {
            return Pattern::NOTHING;
        }
        let capitals = Vec::from_iter(letters.iter().map(char::to_ascii_uppercase));
        letters.extend(self.site.filter(self.probe, capitals, |capital| format!("{number}{capital}")).await);
        let mut longer = Vec::new();
        if letters.contains(&'u') && letters.contains(&'l') {
            let sizes = ["l", "L", "ll", "LL"];
            let mixed = ["u", "U"]
                .into_iter()
                .flat_map(|sign| sizes.map(|size| [[sign, size].concat(), [size, sign].concat()]));
            let candidates = mixed.flatten().chain(["ll", "LL"].map(String::from));
            longer = self.site.filter(self.probe, candidates, |suffix| [number, suffix].concat()).await;
        }
        let single = Pattern::set(letters.into_iter().collect::<Chars>());
        if longer.is_empty() {
            single
        } else {
            single.or(Pattern::choice(longer.into_iter().map(Pattern::Text))).named("suffix")
        }
    }
}
