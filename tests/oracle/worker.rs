use std::path::Path;
use std::thread;

use cfglearn::Answer::{No, Unknown, Yes};
use cfglearn::oracle::{Parallel, Program, ProgramError, Worker, readers};
use cfglearn::{Error, Limit, MembershipOracle};
use tempfile::tempdir;

use crate::processes::{assert_all_end, eventually, lines};
use crate::{BRIEF, PATIENT, cause, chars, script};

/// A worker that runs `start`, and then `step` with each request in `$input`.
fn looping(start: &str, step: &str, folder: &Path) -> Program {
    let read = r#"input=; [ "$length" = 0 ] || input=$(dd bs=1 count="$length" 2>/dev/null)"#;
    script(&format!("echo $$ >> \"$1/ids\"; {start}\nwhile read -r length; do {read}; {step}; done"), folder)
}

const OBEY: &str = r#"case $input in
    die) echo oops >&2; exit 3;;
    hang) touch "$1/hanging"; sleep 600;;
    '') echo no;;
    *) echo "$input";;
esac"#;

#[test]
fn one_process_answers_all_queries_and_sees_the_end_of_its_input() {
    let folder = tempdir().unwrap();
    let mut oracle = Worker::new(looping("", OBEY, folder.path()));
    assert_eq!(oracle.ask_batch(&[&b"yes"[..], b"no bad thing", b"unknown", b""]).unwrap(), [Yes, No, Unknown, No]);
    assert_eq!(oracle.explain(b"no bad thing").unwrap(), "bad thing");
    assert_eq!(lines(&folder.path().join("ids")).len(), 1);
    drop(oracle);
    assert_all_end(&folder.path().join("ids"));
}

#[test]
fn the_python_example_judges_json() {
    let example = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/worker.py");
    let program = Program::new(["python3", example]).unwrap().timeout(PATIENT);
    let mut oracle = Parallel::cloned(Worker::new(program), 2).unwrap();
    let words = ["[\"é\",\n1]", "[1,", "", &format!("\"{}\"", "a".repeat(300_000))].map(chars);
    assert_eq!(oracle.ask_batch(&words.each_ref().map(Vec::as_slice)).unwrap(), [Yes, No, No, Yes]);
    assert!(oracle.explain(&words[1]).unwrap().starts_with("Expecting value"));
}

#[test]
fn a_worker_that_dies_or_hangs_on_an_input_is_replaced() {
    let folder = tempdir().unwrap();
    let mut oracle = Worker::new(looping("", OBEY, folder.path()).timeout(BRIEF * 2));
    let words = [&b"die"[..], b"yes", b"hang", b"yes", b"die", b"no"];
    assert_eq!(oracle.ask_batch(&words).unwrap(), [Unknown, Yes, Unknown, Yes, Unknown, No]);
    assert_eq!(oracle.explain(b"die").unwrap(), "ended with exit status: 3: oops");
    drop(oracle);
    assert_all_end(&folder.path().join("ids"));
}

#[test]
fn a_worker_that_dies_of_age_costs_no_answer() {
    let folder = tempdir().unwrap();
    let mut oracle = Worker::new(looping("age=0", "[ $((age += 1)) = 4 ] && exit; echo yes", folder.path()));
    assert_eq!(oracle.ask_batch(&[&b"a"[..]; 6]).unwrap(), [Yes; 6]);
    assert_eq!(lines(&folder.path().join("ids")).len(), 3);
}

#[test]
fn start_up_is_no_time_out() {
    let folder = tempdir().unwrap();
    let mut oracle = Worker::new(looping("sleep 1", "echo yes", folder.path()).timeout(BRIEF));
    assert_eq!(oracle.ask(b"").unwrap(), Yes);
}

#[test]
fn a_worker_may_die_on_the_empty_input() {
    let folder = tempdir().unwrap();
    let step = r#"case $input in ''|die) exit 1;; *) echo yes;; esac"#;
    let mut oracle = Worker::new(looping("", step, folder.path()));
    assert_eq!(
        oracle.ask_batch(&[&b"a"[..], b"die", b"die", b"", b"b"]).unwrap(),
        [Yes, Unknown, Unknown, Unknown, Yes]
    );
}

#[test]
fn a_worker_that_never_replies_is_an_error() {
    let folder = tempdir().unwrap();
    let error = Worker::new(script("echo no such module >&2; exit 1", folder.path())).ask(b"a").unwrap_err();
    assert!(matches!(cause(error), ProgramError::NoFirstReply { cause } if cause.contains("no such module")));

    let mut mute = Worker::new(script("sleep 600", folder.path()).timeout(BRIEF / 8)).startup_timeout(BRIEF / 8);
    assert!(matches!(cause(mute.ask(b"a").unwrap_err()), ProgramError::NoFirstReply { .. }));
}

#[test]
fn stray_output_is_an_error_and_floods_of_messages_are_not() {
    let folder = tempdir().unwrap();
    let error = Worker::new(looping("echo Starting", "echo yes", folder.path())).ask(b"a").unwrap_err();
    assert!(matches!(cause(error), ProgramError::Protocol { output } if output.starts_with("Starting")));

    let flood = "head -c 900000 /dev/zero";
    let mut oracle = Worker::new(looping("", &format!("{flood} >&2; printf 'no '; {flood}; echo"), folder.path()));
    assert_eq!(oracle.ask_batch(&[b"a", b"b"]).unwrap(), [No, No]);
    assert!(oracle.explain(b"b").unwrap().len() < 1000);
}

#[test]
fn replies_are_single_lines() {
    assert_eq!(readers::reply(b"yes\r\n").unwrap(), (Yes, String::new()));
    assert_eq!(readers::reply(b"no a \xff\n").unwrap(), (No, "a \u{fffd}".to_owned()));
    for bad in ["", "\n", "yes", "YES\n", "nope\n", "yes\nyes\n", "no a\nb"] {
        assert!(readers::reply(bad.as_bytes()).is_err(), "{bad:?}");
    }
}

#[test]
fn a_worker_that_ignores_the_end_of_its_input_is_killed() {
    let folder = tempdir().unwrap();
    let mut oracle = Worker::new(looping("trap 'sleep 600' EXIT", "echo yes", folder.path()));
    assert_eq!(oracle.ask(b"a").unwrap(), Yes);
    drop(oracle);
    assert_all_end(&folder.path().join("ids"));
}

#[test]
fn a_stop_ends_a_hanging_worker() {
    let folder = tempdir().unwrap();
    let program = looping("", OBEY, folder.path());
    let mut oracle = Worker::new(program.clone());
    thread::scope(|scope| {
        scope.spawn(|| {
            eventually(|| folder.path().join("hanging").exists());
            program.stopper().stop(Limit::Interrupted);
        });
        assert!(matches!(oracle.ask(b"hang"), Err(Error::Limit(Limit::Interrupted))));
    });
    assert_all_end(&folder.path().join("ids"));
}
