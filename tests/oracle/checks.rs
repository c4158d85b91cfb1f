use std::sync::atomic::{AtomicBool, Ordering};

use cfglearn::oracle::{Counted, Parallel, Rechecked, Unfit, vet};
use cfglearn::{Answer, MembershipOracle};

use crate::{cause, chars};

#[test]
fn a_sound_oracle_is_vetted_in_two_queries() {
    let mut oracle = Counted::new(|word: &[char]| word.iter().all(char::is_ascii_digit));
    vet(&mut oracle, &["12", "3"].map(chars)).unwrap();
    assert_eq!(oracle.queries(), 2);
}

#[test]
fn lenient_oracles_pass() {
    let examples = ["a,b\nc,d\n", ""].map(chars);
    vet(&mut |word: &[char]| !word.is_empty(), &examples).unwrap();
    vet(&mut |word: &[char]| word.first() != Some(&','), &examples).unwrap();
}

#[test]
fn oracles_that_accept_everything_or_never_answer_are_named() {
    let examples = ["a", "bb", "ccc", "dddd"].map(chars);
    let mut oracle = Counted::new(|_: &[char]| true);
    assert_eq!(cause::<Unfit>(vet(&mut oracle, &examples).unwrap_err()), Unfit::AcceptsEverything);
    assert!(oracle.queries() <= 30);
    let error = vet(&mut |_: &[char]| Answer::Unknown, &examples).unwrap_err();
    assert_eq!(cause::<Unfit>(error), Unfit::Silent { cause: None });
}

/// Asks about 0 to `queries` of an oracle that also gets the number of its call. Returns the changes and the re-asks.
fn recheck(queries: u32, judge: impl Fn(u32, u32) -> Answer) -> (Vec<Vec<u32>>, u64) {
    let mut calls = 0;
    let mut oracle = Rechecked::new(|word: &[u32]| {
        calls += 1;
        judge(word[0], calls)
    });
    for number in 0..queries {
        oracle.ask(&[number]).unwrap();
    }
    oracle.recheck().unwrap();
    let (changed, overhead) = (oracle.changed(), oracle.overhead(queries.into()));
    assert!(u64::from(calls - queries) <= overhead);
    (changed, overhead)
}

#[test]
fn a_steady_oracle_is_asked_again_only_a_few_times() {
    for (queries, most) in [(0, 2), (8, 3), (1_000, 22), (100_000, 42)] {
        let (changed, overhead) = recheck(queries, |word, _| (word % 2 == 0).into());
        assert!(changed.is_empty() && overhead <= most, "{overhead} for {queries}");
    }
}

#[test]
fn an_oracle_that_breaks_at_any_time_is_noticed() {
    for from in [3, 50, 900, 1_015] {
        for stuck in [false, true] {
            let (changed, _) = recheck(1_000, |word, call| if call < from { word % 2 == 0 } else { stuck }.into());
            assert!(!changed.is_empty() && changed.iter().all(|word| (word[0] % 2 == 0) != stuck));
        }
    }
}

#[test]
fn a_lost_answer_is_no_change() {
    assert!(recheck(100, |_, call| if call < 5 { Answer::Yes } else { Answer::Unknown }).0.is_empty());
}

#[test]
fn checks_in_a_parallel_batch_leave_its_answers_alone() {
    let asked = AtomicBool::new(false);
    let judge = |word: &[u8]| word == b"first" && !asked.swap(true, Ordering::Relaxed) || word == b"b";
    let mut oracle = Rechecked::new(Parallel::cloned(judge, 2).unwrap());
    oracle.ask(b"first").unwrap();
    assert_eq!(oracle.ask_batch(&[&b"a"[..], b"b"].repeat(10)).unwrap(), [Answer::No, Answer::Yes].repeat(10));
    assert!(oracle.changed().contains(&b"first".to_vec()));
}
