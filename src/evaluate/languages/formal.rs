//! The languages of the papers, and other small ones on characters.

use super::{Language, random};
use crate::Grammar;

const DYCK: &str = r#"S ::= "" | "a" S "b" S"#;

const SMALL: [(&str, &str); 16] = [
    ("eps_a", r#"S ::= "" | "a""#),
    ("finite", r#"S ::= "ab" | "ba" | "abc" | "c""#),
    ("aaa_aba", r#"S ::= "aaa" | "aba""#),
    ("a_aa_aaa", r#"S ::= "a" | "aa" | "aaa""#),
    ("eps_a_aa", r#"S ::= "" | "a" | "aa""#),
    ("ab_star", r#"S ::= "" | "ab" S"#),
    ("astar_bstar", r#"S ::= "" | "a" S | S "b""#),
    ("aplus_bplus", r#"S ::= "ab" | "a" S | S "b""#),
    ("anbn", r#"S ::= "" | "a" S "b""#),
    ("dyck", DYCK),
    ("two_brackets", r#"S ::= "" | "(" S ")" S | "[" S "]" S"#),
    ("lukasiewicz", r#"S ::= "a" S S | "b""#),
    ("equal_ab", r#"S ::= "" | "a" S "b" S | "b" S "a" S"#),
    ("palindromes", r#"S ::= "" | "a" | "b" | "a" S "a" | "b" S "b""#),
    (
        "prop2i",
        r#"
start ::= S1 | S2
S1 ::= "a" S1 "bb" | "c"
S2 ::= "a" S2 "b" | "aa" S2 "b" | "d"
"#,
    ),
    (
        "ambn_unequal",
        r#"
S ::= A | B | "a" S "b"
A ::= "a" | "a" A
B ::= "b" | "b" B
"#,
    ),
];

const LEMMA_8_RULES: &str = r##"
S1 ::= "$" | "a" S1 "a" | "b" S1 "b" | "#" S1
Q ::= "" | "a" Q "b" Q | "b" Q "a" Q
F ::= Q "#" | F "a" | F "b" | F "#"
H ::= "" | "c" H "d"
E ::= "" | E "e"
C ::= "" | "c" C
J ::= "" | "d" J "e"
S2 ::= H E | F S2 | Q S2 | "a" S2 | S2 "a" | S2 "b"
S3 ::= C J | F S3 | Q S3 | "b" S3 | S3 "a" | S3 "b"
"##;

const LEMMA_12_RULES: &str = r##"
T ::= "" | T "a" | T "b"
U ::= E "e" T | T "c" C | "e" U "c"
S45 ::= "$" T C "%" | H U "%" | "a" S45 | "b" S45 | "#" S45 | S45 "f"
"##;

fn known(name: &str, bnf: &str) -> Language<char> {
    Language::new(name, Grammar::from_bnf(bnf).expect("the known grammars are well formed"))
}

/// Sixteen languages on at most four letters.
///
/// | Name | Language |
/// |---|---|
/// | `eps_a` | {ε, a}, Example 1 of Leiß (2014) |
/// | `finite` | {ab, ba, abc, c} |
/// | `aaa_aba`, `a_aa_aaa`, `eps_a_aa` | the words in the name |
/// | `ab_star`, `astar_bstar`, `aplus_bplus` | (ab)\*, a\*b\*, a⁺b⁺ |
/// | `anbn` | aⁿbⁿ |
/// | `dyck` | see [`dyck`] |
/// | `two_brackets` | balanced `()` and `[]` |
/// | `lukasiewicz` | binary trees in prefix notation |
/// | `equal_ab` | as many a as b |
/// | `palindromes` | palindromes on a and b |
/// | `prop2i` | aᵐcb²ᵐ and aᵐdbⁿ with n ≤ m ≤ 2n, Proposition 2 (i) of Kanazawa and Yoshinaka (2017) |
/// | `ambn_unequal` | aᵐbⁿ with m ≠ n, their Proposition 2 (ii) |
pub fn small() -> Vec<Language<char>> {
    SMALL.iter().map(|(name, bnf)| known(name, bnf)).collect()
}

/// `dyck`: balanced brackets, where a opens and b closes. Appendix 2 of Leiß (2014).
pub fn dyck() -> Language<char> {
    known("dyck", DYCK)
}

/// `lemma8`: L of Kanazawa and Yoshinaka (2017). It has the weak finite context and kernel properties, and no
/// grammar for it has either strong one.
pub fn lemma_8() -> Language<char> {
    known("lemma8", &format!("start ::= S1 | S2 | S3{LEMMA_8_RULES}"))
}

/// `lemma12`: L′ of Kanazawa and Yoshinaka (2017). It has the very weak finite context property, and no grammar for
/// it has the weak one.
pub fn lemma_12() -> Language<char> {
    known("lemma12", &format!("start ::= S1 | S2 | S3 | S45{LEMMA_8_RULES}{LEMMA_12_RULES}"))
}

/// The [`small`] languages, [`lemma_8`] and [`lemma_12`].
pub fn formal() -> Vec<Language<char>> {
    small().into_iter().chain([lemma_8(), lemma_12()]).collect()
}

/// One of the [`formal`] languages, or a [`random`](random()) one such as `random7`.
pub fn by_name(name: &str) -> Option<Language<char>> {
    match name.strip_prefix("random") {
        Some(seed) => seed.parse().ok().map(random),
        None => formal().into_iter().find(|language| language.name() == name),
    }
}
