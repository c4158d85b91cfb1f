use std::time::Duration;

use cfglearn::{Answer, Error, Limit, Limits, MembershipOracle, Result, Teacher};

use crate::{Spy, words};

/// Yes on a word that begins with a, and no answer on one that begins with ?.
fn by_first_letter(word: &[char]) -> Answer {
    if word.first() == Some(&'?') { Answer::Unknown } else { (word.first() == Some(&'a')).into() }
}

#[test]
fn each_word_is_asked_once_and_counted_under_its_step() {
    let mut oracle = Spy::new(by_first_letter);
    let mut teacher = Teacher::new(&mut oracle, Limits::default());
    assert_eq!(teacher.known(&['a']), None);
    teacher.begin("first");
    let answers = teacher.ask_all(&words(["a", "b", "a", "?"])).unwrap();
    assert_eq!(answers, [Answer::Yes, Answer::No, Answer::Yes, Answer::Unknown]);
    teacher.begin("idle");
    assert_eq!((teacher.ask(&['?']).unwrap(), teacher.known(&['b'])), (Answer::Unknown, Some(Answer::No)));
    teacher.begin("second");
    teacher.ask_all(&words(["b", ""])).unwrap();
    let counts = teacher.counts();
    assert_eq!((counts.total, counts.unanswered, counts.by_step), (4, 1, vec![("first", 3), ("second", 1)]));
    assert_eq!(oracle.asked(), words(["a", "b", "?", ""]));
}

#[test]
fn the_budget_is_spent_to_the_last_query_and_known_words_stay_free() {
    let mut oracle = Spy { width: 4, ..Spy::new(by_first_letter) };
    let mut teacher = Teacher::new(&mut oracle, Limits { queries: 3, ..Limits::default() });
    let result = teacher.ask_all(&words(["a", "a", "b", "c", "d"]));
    assert!(matches!(result, Err(Error::Limit(Limit::Queries(3)))));
    assert_eq!(teacher.ask_all(&words(["c", "a"])).unwrap(), [Answer::No, Answer::Yes]);
    assert!(teacher.ask(&['d']).is_err());
    assert_eq!(oracle.asked(), words(["a", "b", "c"]));
}

#[test]
fn a_wide_oracle_gets_full_batches() {
    let mut oracle = Spy { width: 8, ..Spy::new(by_first_letter) };
    let many: Vec<_> = (0..64).map(|length| vec!['a'; length]).collect();
    Teacher::new(&mut oracle, Limits::default()).ask_all(&many).unwrap();
    assert!(oracle.batches.iter().all(|batch| batch.len() >= 8));
    assert_eq!(oracle.asked(), many);
}

#[test]
fn no_answer_fails_a_decision_and_passes_as_an_example() {
    let mut oracle = Spy::new(by_first_letter);
    let mut teacher = Teacher::new(&mut oracle, Limits::default());
    assert!(teacher.decide(&['a']).unwrap() && !teacher.decide(&['b']).unwrap());
    assert!(matches!(teacher.decide(&['?']), Err(Error::Unanswered { word }) if word == "\"?\""));
    assert!(teacher.confirm(&['?']).is_ok());
    assert_eq!(
        teacher.confirm(&['b', 'b']).unwrap_err().to_string(),
        "the oracle rejects the example \"bb\": 2 letters"
    );
    assert!(teacher.confirm(&['b'; 10_000]).unwrap_err().to_string().len() < 300);
}

#[test]
fn a_failure_is_not_cached_or_counted() {
    let mut oracle = Spy { breaks_after: 1, ..Spy::new(by_first_letter) };
    let mut teacher = Teacher::new(&mut oracle, Limits::default());
    teacher.ask(&['a']).unwrap();
    assert_eq!(teacher.ask(&['b']).unwrap_err().to_string(), "the oracle failed: it broke");
    assert_eq!((teacher.known(&['b']), teacher.queries()), (None, 1));
}

#[test]
fn an_oracle_that_drops_answers_is_broken() {
    struct Forgetful;
    impl MembershipOracle<char> for Forgetful {
        fn ask(&mut self, _: &[char]) -> Result<Answer> {
            Ok(Answer::Yes)
        }

        fn ask_batch(&mut self, _: &[&[char]]) -> Result<Vec<Answer>> {
            Ok(Vec::new())
        }
    }
    let result = Teacher::new(&mut Forgetful, Limits::default()).ask_all(&words(["a", "b"]));
    assert!(matches!(result, Err(Error::Oracle(_))));
}

#[test]
fn time_and_size_have_limits() {
    let mut oracle = Spy::new(by_first_letter);
    let mut teacher = Teacher::new(&mut oracle, Limits { time: Duration::ZERO, size: 10, ..Limits::default() });
    std::thread::sleep(Duration::from_millis(1));
    assert!(matches!(teacher.checkpoint(), Err(Error::Limit(Limit::Time(_)))));
    assert!(matches!(teacher.ask(&['a']), Err(Error::Limit(Limit::Time(_)))));
    assert!(teacher.check_size("table", 10).is_ok());
    let message = teacher.check_size("table", 11).unwrap_err().to_string();
    assert_eq!(message, "the table would grow to 11, past the size limit of 10");
    assert!(oracle.asked().is_empty());
}

#[test]
fn a_slow_oracle_gets_one_round_between_two_looks_at_the_limits() {
    let slow = |_: &[char]| {
        std::thread::sleep(Duration::from_millis(30));
        true
    };
    let mut oracle = Spy { width: 2, ..Spy::new(slow) };
    Teacher::new(&mut oracle, Limits::default()).ask_all(&words(["a", "b", "c", "d", "e", "f"])).unwrap();
    assert_eq!(Vec::from_iter(oracle.batches.iter().map(Vec::len)), [2, 2, 2]);
}
