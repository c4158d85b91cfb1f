//! Parsers that hang, crash or reject by mistake.

use cfglearn::text::learn_text;
use cfglearn::{Answer, Report};

use crate::{files, hash, is_json, language};

/// It takes no further space, so a like text is one with other names.
const LOGIC: &str = r##"formula ::= operand ((" & " | " | " | " -> ") operand)*
    operand ::= "!" operand | "(" formula ")" | "All(?" name ") " operand | "_" name arguments
    arguments ::= "(" term (", " term)* ")"
    term ::= ("#" | "?") name | "." name arguments
    name ::= [0-9A-Za-z]+"##;

const FORMULAS: [&str; 6] = [
    "_p(#a)",
    "!_Likes(?x, #bob7) & _q(?y)",
    "All(?x) (_man(?x) -> _mortal(?x))",
    "_r(.f(#1, ?z), #c, #Dd) | !!_s(#e)",
    "(_a(#k) | _b(#k)) -> All(?v) !_c(.g(.h(?v)))",
    "_t(#u) & _t(#w) & (_t(#9))",
];

fn second_opinions(report: &Report<char>) -> u64 {
    report.queries.by_step.iter().filter(|(step, _)| *step == "second opinions").map(|(_, count)| count).sum()
}

/// Learns with each of several hashes, and checks the mean F1 on what the sound parser gives. Examples are accepted.
fn assert_unharmed(examples: &[String], mut accepts: impl FnMut(&str) -> bool, fault: Answer, one_in: u64) {
    let sound = learn_text(examples, &mut accepts).unwrap();
    let tests = Vec::from_iter(sound.grammar.sampler(0).take(200));
    let scores = [0, 1, 2, 3, 4, 5].map(|salt| {
        let is_hit = |text: &str| hash((salt, text)).is_multiple_of(one_in) && examples.iter().all(|own| own != text);
        let report = learn_text(examples, |text| if is_hit(text) { fault } else { accepts(text).into() }).unwrap();
        let mut oracle = |word: &[char]| accepts(&String::from_iter(word));
        let score = cfglearn::evaluate::score_with_samples(&report.grammar, &mut oracle, &tests, 0, 200).unwrap();
        assert!(report.queries.total <= 4 * sound.queries.total, "salt {salt}: {:?}", report.queries);
        score.f1
    });
    assert!(scores.iter().sum::<f64>() >= 0.98 * scores.len() as f64, "{scores:?}");
}

#[test]
fn unanswered_queries_decide_nothing() {
    assert_unharmed(&files("json/examples"), is_json, Answer::Unknown, 50);
    assert_unharmed(&FORMULAS.map(String::from), language(LOGIC), Answer::Unknown, 50);
}

#[test]
fn false_noes_decide_nothing() {
    assert_unharmed(&files("json/examples"), is_json, Answer::No, 100);
    assert_unharmed(&FORMULAS.map(String::from), language(LOGIC), Answer::No, 100);
}

#[test]
fn a_sound_parser_is_seldom_asked_twice() {
    for report in [learn_text(files("json/examples"), is_json), learn_text(FORMULAS, language(LOGIC))] {
        let report = report.unwrap();
        assert!(20 * second_opinions(&report) <= report.queries.total, "{:?}", report.queries);
    }
}

#[test]
fn a_kind_of_input_that_hangs_is_soon_left_alone() {
    let mut accepts = language(
        r#"program ::= " "* ("print" " "+ field (" "* "," " "* field)* " "* ";" " "*)*
           field ::= "$"? [0-9]+"#,
    );
    let is_huge = |field: &str| field.bytes().take_while(u8::is_ascii_digit).count() > 6;
    let oracle = |text: &str| if text.split('$').skip(1).any(is_huge) { Answer::Unknown } else { accepts(text).into() };
    let report = learn_text(["print $1;", "print $2, $10; print 7;", "print 30, $3 ;"], oracle).unwrap();
    assert!(report.queries.unanswered <= 8, "{:?}", report.queries);
    crate::assert_derives(&report.grammar, &["print $4,$56 , 0; print $7;"]);
}
