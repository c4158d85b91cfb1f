//! The laws of the lattice on random tables, and its growth and output.

use std::cell::RefCell;
use std::collections::HashSet;

use cfglearn::grammar::Context;
use cfglearn::lattice::{Concept, ContextSet, RelativizedLattice, StringSet};
use cfglearn::{Answer, Error, Limit, Limits, Teacher};
use fastrand::Rng;
use quickcheck::{Gen, QuickCheck};

use crate::random::{Oracle, random_language, random_word};
use crate::{target, word, words};

type Lattice = RelativizedLattice<char, Oracle>;

fn random_lattice(seed: u64) -> Lattice {
    let mut rng = Rng::with_seed(seed);
    let mut lattice = RelativizedLattice::new(random_language(&mut rng));
    for _ in 0..rng.u8(..8) {
        lattice.add_strings([random_word(&mut rng, 4)]).unwrap();
        lattice.add_contexts([Context { left: random_word(&mut rng, 2), right: random_word(&mut rng, 2) }]).unwrap();
    }
    lattice
}

fn subset<S: FromIterator<usize>>(mask: u8, len: usize) -> S {
    (0..len).filter(|index| mask >> index & 1 == 1).collect()
}

/// Checks a law on random seeds, each with three random subsets.
fn check(law: fn(u64, (u8, u8, u8))) {
    QuickCheck::new().rng(Gen::from_size_and_seed(100, 1)).tests(200).quickcheck(law);
}

#[test]
fn galois_laws() {
    check(|seed, (a, c, more)| {
        let lattice = random_lattice(seed);
        let (k, f) = (lattice.strings().len(), lattice.contexts().len());
        let (strings, contexts): (StringSet, ContextSet) = (subset(a, k), subset(c, f));
        let (shared, fillers) = (lattice.shared_contexts(&strings), lattice.fillers(&contexts));
        assert_eq!(strings.is_subset(&fillers), contexts.is_subset(&shared));
        assert!(lattice.shared_contexts(&subset(a | more, k)).is_subset(&shared));
        assert!(lattice.fillers(&subset(c | more, f)).is_subset(&fillers));
        let (closed_strings, closed_contexts) = (lattice.close_strings(&strings), lattice.close_contexts(&contexts));
        assert!(strings.is_subset(&closed_strings) && contexts.is_subset(&closed_contexts));
        assert_eq!((lattice.shared_contexts(&closed_strings), lattice.fillers(&closed_contexts)), (shared, fillers));
    });
}

fn concepts(lattice: &Lattice, masks: (u8, u8, u8)) -> [Concept; 3] {
    <[u8; 3]>::from(masks).map(|mask| lattice.concept_of_contexts(&subset(mask & mask >> 1, lattice.contexts().len())))
}

#[test]
fn lattice_laws() {
    check(|seed, masks| {
        let lattice = random_lattice(seed);
        let [a, b, c] = &concepts(&lattice, masks);
        let (join, meet) = (lattice.join(a, b), lattice.meet(a, b));
        assert!(lattice.bottom() <= *a && *a <= lattice.top());
        assert_eq!((a <= c && b <= c, c <= a && c <= b), (join <= *c, *c <= meet));
        assert_eq!((&lattice.join(b, a), &lattice.meet(b, a)), (&join, &meet));
        assert_eq!(lattice.join(&join, c), lattice.join(a, &lattice.join(b, c)));
        assert_eq!(lattice.meet(&meet, c), lattice.meet(a, &lattice.meet(b, c)));
        assert_eq!((&lattice.join(a, &meet), &lattice.meet(a, &join)), (a, a));
    });
}

#[test]
fn residuation_laws() {
    check(|seed, masks| {
        let mut lattice = random_lattice(seed);
        let [a, b, c] = &concepts(&lattice, masks);
        let is_rule = c.contexts().is_subset(&lattice.compose(a, b).unwrap());
        assert_eq!(a.strings().is_subset(&lattice.right_residual(c, b).unwrap()), is_rule);
        assert_eq!(b.strings().is_subset(&lattice.left_residual(a, c).unwrap()), is_rule);
    });
}

#[test]
fn the_concepts_are_the_closures_of_all_subsets() {
    check(|seed, _| {
        let lattice = random_lattice(seed);
        for f in [1, 2, 8] {
            let masks = (0..128_u8).filter(|mask| mask.count_ones() as usize <= f);
            let expected: HashSet<_> =
                masks.map(|mask| lattice.concept_of_contexts(&subset(mask, lattice.contexts().len()))).collect();
            let found = if f == 8 { lattice.concepts() } else { lattice.bounded_concepts(f) }.unwrap();
            assert_eq!((found.len(), HashSet::from_iter(found)), (expected.len(), expected));
        }
    });
}

#[test]
fn it_asks_nothing_twice_not_even_after_a_failure() {
    let (asked, mut dyck) = (RefCell::new(Vec::new()), target("dyck").parser());
    let mut lattice = RelativizedLattice::new(|word: &[char]| {
        asked.borrow_mut().push(word.to_vec());
        if word.contains(&'?') { Answer::Unknown } else { dyck.accepts(word).into() }
    });
    lattice.add_example(&word("ab")).unwrap();
    let table = lattice.to_string();
    assert!(matches!(lattice.add_strings(words(&["ba", "?"])), Err(Error::Unanswered { .. })));
    assert_eq!(lattice.to_string(), table);
    for example in ["abab", "aabb", "ab"] {
        lattice.add_example(&word(example)).unwrap();
        lattice.offending_pair(&lattice.concepts().unwrap()).unwrap();
    }
    assert_eq!(lattice.strings().len(), 13);
    assert_eq!(asked.borrow().iter().collect::<HashSet<_>>().len(), asked.borrow().len());
}

#[test]
fn it_works_under_a_teacher() {
    let mut dyck = target("dyck").parser();
    let mut teacher = Teacher::new(&mut dyck, Limits { queries: 30, ..Limits::default() });
    let mut lattice = RelativizedLattice::new(&mut teacher);
    lattice.add_example(&word("ab")).unwrap();
    assert!(matches!(lattice.add_example(&word("aabb")), Err(Error::Limit(Limit::Queries(30)))));
    assert_eq!(lattice.concepts().unwrap().len(), 5);
    assert_eq!(teacher.queries(), 30);
}

#[test]
fn it_refuses_what_is_too_large_and_ignores_foreign_indices() {
    // The context (aⁱ, ε) takes every bʲ but bⁱ, so each set of contexts is closed.
    let unequal = |word: &[char]| 2 * word.iter().filter(|&&letter| letter == 'a').count() != word.len();
    let mut lattice = RelativizedLattice::new(unequal).limits(Limits { size: 10_000, ..Limits::default() });
    assert!(matches!(lattice.add_example(&['a'; 2000]), Err(Error::Limit(Limit::Size { .. }))));
    lattice.add_strings((0..40).map(|count| vec!['b'; count])).unwrap();
    lattice.add_contexts((0..40).map(|count| Context { left: vec!['a'; count], right: vec![] })).unwrap();
    assert!(lattice.concepts().unwrap_err().to_string().contains("concepts"));
    assert_eq!(lattice.bounded_concepts(1).unwrap().len(), 41);
    assert!(matches!(lattice.bounded_concepts(0), Err(Error::ZeroParameter { name: "f" })));
    assert_eq!(lattice.concept_of_contexts(&[usize::MAX].into_iter().collect()), lattice.top());
    assert_eq!(lattice.concept_of_strings(&[usize::MAX].into_iter().collect()), lattice.bottom());
}

#[test]
fn it_prints_its_table_and_its_diagram() {
    let mut lattice = RelativizedLattice::new(|word: &[char]| word == ['"']);
    lattice.add_example(&['"']).unwrap();
    let table = [
        r#"      ("", "")  ("", "\"")  ("\"", "")"#,
        r#"""    .         x           x"#,
        r#""\""  x         .           ."#,
    ];
    assert_eq!(lattice.to_string().lines().collect::<Vec<_>>(), table);
    let dot = lattice.to_dot(&lattice.concepts().unwrap()).unwrap();
    assert!(dot.contains(r#"c1 [label="{\"\\\"\"}\n{(\"\", \"\")}"];"#), "{dot}");
    let edges: Vec<_> = dot.lines().filter(|line| line.contains("--")).map(str::trim).collect();
    assert_eq!(edges, ["c0 -- c1;", "c0 -- c2;", "c2 -- c3;", "c1 -- c3;"]);
}
