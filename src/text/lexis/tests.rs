//! The lexers that are learned, apart from any rules.

use super::Reading;
use super::narrow::narrowed;
use crate::learner::asker::{Respondent, Status};
use crate::lexer::Matcher;
use crate::text::habits::regex;
use crate::{Answer, Result};

/// Accepts the texts that a regular expression matches.
struct Regular(Matcher);

impl Respondent<String> for Regular {
    fn answer(&mut self, _: Status, queries: &[String], answers: &mut Vec<Answer>) -> Result<()> {
        answers.extend(queries.iter().map(|text| Answer::from(self.0.matches(text))));
        Ok(())
    }
}

/// Learns a lexer, and checks that each example is read and is accepted in its plain spelling.
fn read<'t>(language: &str, examples: &[&'t str]) -> Reading<'t> {
    let mut oracle = Regular(Matcher::new(&[regex(language)]));
    let mut examples = examples.to_vec();
    examples.sort_by_key(|text| text.len());
    assert!(examples.iter().all(|text| oracle.0.matches(text)));
    let mut reading = Reading::of(&examples, 0, &mut oracle).unwrap();
    assert_eq!(reading.examples.len(), examples.len());
    for sentence in reading.examples.iter().map(|(_, sentence)| sentence).chain(&reading.further) {
        assert!(oracle.0.matches(&reading.speller.text(sentence).unwrap()));
    }
    reading
}

/// The names of the tokens of a text. A soft keyword counts as the keyword.
fn names(reading: &Reading, text: &str) -> String {
    let (lexer, mut scanner) = (&reading.speller.lexer, reading.speller.lexer.scanner());
    let lexemes = scanner.lex(text).unwrap();
    Vec::from_iter(lexemes.iter().map(|lexeme| lexer.name(*scanner.kinds(lexeme).last().unwrap()))).join(" ")
}

#[test]
fn keywords_classes_and_comments_are_told_apart() {
    let gap = r"([ \n]|#[^\n]*\n)*";
    let language = format!(r#"({gap}(let|var)[ \n]{gap}[a-z]+{gap}:={gap}([0-9]+|"[^"\n]*"){gap};)*{gap}"#);
    let reading = read(&language, &["let ab := 1;", "var cd := \"x\"; # it's\nlet e := 20;\n"]);
    assert_eq!(names(&reading, "var # ;\n  zz:=\"# 1\";let y:=007;"), "var NAME := STRING ; let NAME := INTEGER ;");
}

#[test]
fn a_separator_may_follow_the_prefix_of_a_number() {
    let number = "([0-9](_?[0-9])*|0x(_?[0-9a-fA-F])+)";
    let reading = read(&format!(" *{number} *(, *{number} *)*"), &["1, 2", "10 , 0x1f, 3"]);
    assert_eq!(names(&reading, "0x_ca_fe, 1_000"), "INTEGER , INTEGER");
}

#[test]
fn a_number_of_an_odd_form_is_no_keyword() {
    let number = "([1-9][0-9]*|0|00#?)";
    let reading = read(&format!(" *{number} *(, *{number} *)*"), &["1, 2", "10 , 00, 3"]);
    assert!(reading.speller.lexer.kinds.iter().all(|kind| kind.text() != Some("00")));
    assert_eq!(names(&reading, "00, 5"), "INTEGER , INTEGER");
}

#[test]
fn a_large_corpus_gets_the_operators_that_it_lacks() {
    let lines = Vec::from_iter((1..200).map(|count| format!("total += {count}; size -= 1;\n").repeat(1 + count % 5)));
    let reading = read(r"([ \n]*[a-z]+ *[+\-%]= *[0-9]+ *;)*[ \n]*", &Vec::from_iter(lines.iter().map(String::as_str)));
    assert_eq!(names(&reading, "a %= 2;"), "NAME %= INTEGER ;");
    assert_eq!(reading.further.len(), 1);
}

#[test]
fn a_pattern_loses_a_member_and_little_else() {
    let (loss, narrow) = narrowed(&regex("[a-z][a-z$]*"), "a$", &["ab"]).unwrap();
    let mut matcher = Matcher::new(&[narrow]);
    assert!(loss < 0.5 && !matcher.matches("a$") && matcher.matches("quiz"));
    assert_eq!(narrowed(&regex("[a-z]+"), "ab", &["ab"]), None);
}
