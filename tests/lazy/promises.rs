//! Each run is cut off after a random number of queries, so the promises are checked in the middle of every step.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use cfglearn::evaluate::languages;
use cfglearn::learner::lazy::Lazy;
use cfglearn::{Answer, Learner, Limits, Runner};
use quickcheck::{Arbitrary, Gen, QuickCheck};

#[derive(Clone, Copy, Debug)]
enum Flaw {
    None,
    /// One word in twenty gets no answer.
    Silent,
    /// One word in ten is rejected whatever it is, which no grammar explains.
    Capricious,
}

#[derive(Clone, Debug)]
struct Case {
    language: u64,
    examples: usize,
    budget: u64,
    flaw: Flaw,
}

impl Arbitrary for Case {
    fn arbitrary(g: &mut Gen) -> Self {
        Self {
            language: u64::arbitrary(g) % 1_000,
            examples: 1 + usize::arbitrary(g) % 12,
            budget: u64::arbitrary(g) % (4 << (u64::arbitrary(g) % 9)),
            flaw: *g.choose(&[Flaw::None, Flaw::Silent, Flaw::Capricious]).unwrap(),
        }
    }
}

fn keeps_its_promises(case: Case) {
    let target = languages::random(case.language);
    let examples: Vec<_> = target.grammar().sampler(case.language).take(case.examples).collect();
    let mut parser = target.grammar().parser();
    let mut answer = |word: &[char]| match (case.flaw, BuildHasherDefault::<DefaultHasher>::default().hash_one(word)) {
        _ if examples.iter().any(|example| example == word) => Answer::Yes,
        (Flaw::Silent, hash) if hash % 20 == 0 => Answer::Unknown,
        (Flaw::Capricious, hash) if hash % 10 == 0 => Answer::No,
        _ => parser.accepts(word).into(),
    };
    let mut learner = Lazy::new().seed(case.budget);
    let mut rejected = Vec::new();
    // The second run goes on where the first was cut off.
    for given in [&examples[..], &[]] {
        let mut oracle = |word: &[char]| {
            let answer = answer(word);
            rejected.extend((answer == Answer::No).then(|| word.to_vec()));
            answer
        };
        let limits = Limits { queries: case.budget, ..Limits::default() };
        let report = Runner::new().limits(limits).run(&mut learner, &mut oracle, given.iter().cloned()).unwrap();
        assert!(report.queries.total <= case.budget);
        assert_eq!(report.queries.by_step.iter().map(|(_, queries)| queries).sum::<u64>(), report.queries.total);

        let (grammar, mut learned) = (learner.hypothesis(), learner.hypothesis().parser());
        assert!(examples.iter().all(|example| learned.accepts(example)), "an example is not derived");
        for word in rejected.iter().filter(|word| learned.accepts(word)) {
            assert!(report.caveats.derived_rejections.contains(word), "{word:?} is derived and not listed");
        }
        for nonterminal in grammar.nonterminals() {
            let evidence = grammar.evidence(nonterminal).expect("each nonterminal has evidence");
            assert!(!evidence.contexts.is_empty() && !evidence.strings.is_empty());
            for string in &evidence.strings {
                assert!(learned.accepts_from(nonterminal, string));
                assert!(evidence.contexts.iter().all(|context| answer(&context.wrap(string)) == Answer::Yes));
            }
        }
    }
}

#[test]
fn the_three_promises_hold_wherever_a_run_stops() {
    QuickCheck::new().rng(Gen::from_size_and_seed(100, 1)).tests(150).quickcheck(keeps_its_promises as fn(Case));
}
