//! The lexers that are learned, apart from any rules.

use super::narrow::narrowed;
use super::{Leeway, Reading};
use crate::grammar::Item;
use crate::learner::asker::{Respondent, Status};
use crate::lexer::{Matcher, Pattern, Role};
use crate::text::habits::regex;
use crate::{Answer, Grammar, Result};

struct Oracle<F>(F);

impl<F: FnMut(&str) -> bool> Respondent<String> for Oracle<F> {
    fn answer(&mut self, _: Status, queries: &[String], answers: &mut Vec<Answer>) -> Result<()> {
        answers.extend(queries.iter().map(|text| Answer::from(self.0(text))));
        Ok(())
    }
}

/// Accepts the texts that a regular expression matches.
fn regular(language: &str) -> impl FnMut(&str) -> bool + use<> {
    let mut matcher = Matcher::new(&[Pattern::from_regex(language).unwrap()]);
    move |text| matcher.matches(text)
}

fn read<'t>(language: &str, examples: &'t [impl AsRef<str>]) -> Reading<'t> {
    read_with(regular(language), examples)
}

/// Learns a lexer, and checks that each example is read and is accepted in its plain spelling.
fn read_with<'t>(accepts: impl FnMut(&str) -> bool, examples: &'t [impl AsRef<str>]) -> Reading<'t> {
    let mut oracle = Oracle(accepts);
    let mut examples = Vec::from_iter(examples.iter().map(AsRef::as_ref));
    examples.sort_by_key(|text| text.len());
    assert!(examples.iter().all(|text| oracle.0(text)));
    let mut reading = Reading::of(&examples, 0, &mut oracle).unwrap();
    assert_eq!(reading.examples.len(), examples.len());
    for sentence in reading.examples.iter().map(|(_, sentence)| sentence).chain(&reading.further) {
        assert!(oracle.0(&reading.speller.text(sentence).unwrap()));
    }
    reading
}

/// A corpus that is large enough for all the steps. Each `N` becomes a number, and each `W` a word.
fn corpus(lines: &[&str]) -> Vec<String> {
    let line = |seed: usize| {
        let word = String::from_iter([seed % 26, seed / 26 % 26, seed % 7].map(|step| char::from(b'a' + step as u8)));
        lines[seed % lines.len()].replace('N', &seed.to_string()).replace('W', &word)
    };
    Vec::from_iter((0..150).map(|file| String::from_iter((0..8).map(|own| line(7 * file + own)))))
}

/// Checks that the examples are accepted in random spellings.
fn assert_spelled(language: &str, reading: &mut Reading) {
    let mut accepts = regular(language);
    for (seed, (_, sentence)) in (0..100).zip(reading.examples.iter().cycle()) {
        let text = reading.speller.printer.random(sentence, seed).unwrap();
        assert!(accepts(&text), "{text:?}");
    }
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
    let reading = read(r"([ \n]*[a-z]+ *[+\-%]= *[0-9]+ *;)*[ \n]*", &lines);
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

#[test]
fn a_long_opener_commits() {
    let accepts = |mut text: &str| {
        loop {
            text = text.trim_start();
            let quote = if text.starts_with("\"\"\"") { "\"\"\"" } else { "\"" };
            match text.strip_prefix(quote).and_then(|rest| rest.split_once(quote)) {
                Some((_, rest)) => text = rest,
                None => return text.is_empty(),
            }
        }
    };
    let reading = read_with(accepts, &[r#""a" "b" "c""#, r#""d" """e " f""" "g""#]);
    assert_eq!(names(&reading, r#""" "a""#), "STRING STRING");
    assert!(reading.speller.lexer.scanner().lex(r#""""a""#).is_err());
}

#[test]
fn a_place_that_refuses_some_members_gets_a_class_that_the_rules_can_tell_apart() {
    let number = "([0-9]+|0x[0-9a-fA-F]+)";
    let language = format!(r"(\s*[a-z]+\s*=\s*({number}|\$[0-9]+|\(\s*{number}\s*\))\s*;)*\s*").replace(r"\s", "[ \n]");
    let examples = corpus(&["W = N ;\n", "W = $N ;\n", "W = (N) ;\n"]);
    let mut reading = read(&language, &examples);
    assert_spelled(&language, &mut reading);
    assert_eq!(names(&reading, "0x1f"), "INTEGER");
    let wide = reading.speller.lexer.scanner().lex("0x1f").unwrap()[0].token;
    assert!(reading.speller.member(wide, 0).unwrap().contains('x'));
}

#[test]
fn names_are_parted_by_case_where_places_mind_it() {
    let language = r"( *(type +[A-Z][a-zA-Z]*|let +[a-z][a-zA-Z]* *= *[a-zA-Z]+) *;\n*)*";
    let examples = corpus(&["type TW ;\n", "let vW = xW ;\n", "let vW = TW ;\n"]);
    let reading = read(language, &examples);
    let mut scanner = reading.speller.lexer.scanner();
    let [small, capital] =
        ["ab", "Ab"].map(|name| scanner.lex(name).unwrap().into_iter().find(|own| !own.span.is_empty()).unwrap());
    assert!(scanner.kinds(&small).iter().all(|kind| !scanner.kinds(&capital).contains(kind)));
}

#[test]
fn a_rare_string_of_no_known_habit_is_no_free_text() {
    let language = r"( *[a-z]+ *= *([a-z]+( *\+ *[a-z]+)*|say ~[^~]*~) *;\n*)*";
    let mut examples = corpus(&["vW = xW + yW ;\n", "vW = zW ;\n"]);
    examples.push("a = say ~b + c~ ;\n".to_owned());
    let reading = read(language, &examples);
    assert_eq!(names(&reading, "d = e + f + g ;"), "NAME = NAME + NAME + NAME ;");
}

#[test]
fn a_comment_may_be_continued_and_a_string_may_have_brackets_for_quotes() {
    let language = r"(#([^\n\\]|\\(?s:.))*\n|[ \n]|[a-z]+ *= *([0-9]+|%w\[([^\[\]]|\[[^\[\]]*\])*\]) *;)*";
    let reading = read(language, &["a = 1 ; b = 2 ;\n# c\n", "# d \\\n e !\nf = %w[g's h] ;\n"]);
    assert!(
        names(&reading, "# i \\\n j\nk = %w[\"[l]] ;").replace("COMMENT NEWLINE ", "").starts_with("NAME = STRING ;")
    );
}

#[test]
fn a_name_does_not_begin_as_a_negative_number_does() {
    let language = r"( *-*[a-z][a-z0-9\-]* *: *-?[0-9]+ *;)* *";
    let mut reading = read(language, &["a-b : 1 ;", "-c-d : 2 ; e-f1 : -3 ;"]);
    assert_eq!(names(&reading, "-g : -4 ;"), "NAME : INTEGER ;");
    assert!(reading.speller.printer.scanner().lex("-4a").unwrap().len() > 1);
}

#[test]
fn indentation_is_found_although_the_shortest_examples_do_not_mind_it() {
    let accepts = |text: &str| {
        let lines = Vec::from_iter(text.lines().filter(|line| !line.trim().is_empty()));
        let depth = |line: &str| line.len() - line.trim_start().len();
        let mut is_line = regular(" *[a-z]+ *(:|= *[0-9]+) *");
        let is_aligned = |pair: &[&str]| pair[0].contains(':') || depth(pair[1]) <= depth(pair[0]);
        lines.iter().all(|line| is_line(line)) && lines.windows(2).all(is_aligned)
    };
    let mut examples = corpus(&["vW :\n  xW = N\n  yW = 1\n"]);
    examples.extend((0..50).map(|number| format!("a :\n  b = {number}\n")));
    let reading = read_with(accepts, &examples);
    assert!(names(&reading, "a :\n  b = 1\n").contains("INDENT"));
}

#[test]
fn a_line_break_that_counts_beside_a_name_is_tried_beside_a_string() {
    let string = r#""[^"\n]*""#;
    let list = format!(r"\[[ \n]*{string}[ \n]*(,[ \n]*{string}[ \n]*)*\]");
    let language = format!(r"( *(\[ *([a-z]+|{string}) *\]|[a-z]+ *= *{list})? *(\n|;))*");
    let examples = corpus(&["[ vW ]\n", "vW = [ \"W\" , \"N\" ]\n"]);
    assert!(names(&read(&language, &examples), "[\n\"a\" ]\n").starts_with("[ NEWLINE STRING"));
}

#[test]
fn a_directive_ends_with_its_line_where_other_lines_do_not() {
    let directive = r"#([ \t]*use +[a-z]+ *|[ \t]*let +[a-z]+([ \t][^\n]*)?[ \t]*)\n";
    let language = format!(r"([ \n]*[a-z]+[ \n]*=[ \n]*[0-9]+[ \n]*;|[ \n]*{directive})*[ \n]*");
    let examples = corpus(&["#let vW it's N\n", "vW =\n N;\n", "#use vW\n", "#let vW (\n"]);
    let mut reading = read(&language, &examples);
    let expected = "LET_DIRECTIVE NAME DIRECTIVE_TEXT LINE_END USE_DIRECTIVE NAME LINE_END NAME = INTEGER ;";
    assert_eq!(names(&reading, "#let a \"b\n#use c\nd\n= 1;"), expected);
    assert_spelled(&language, &mut reading);
}

#[test]
fn words_in_a_list_are_of_one_class_whatever_marks_they_hold() {
    let examples = corpus(&["(vW-W vW)\n", "(vW? (vW!) vW)\n", "(*vW* vW-W?)\n"]);
    assert_eq!(
        names(&read(r"(\(([a-z\-?!* \n]|\([a-z\-?!* \n]*\))*\)|[ \n])*", &examples), "(a?-b!* *c?)"),
        "( NAME NAME )"
    );
}

#[test]
fn a_mark_may_quote_one_character() {
    let examples = corpus(&["vW = $a ;\n", "vW = $; ;\n", "vW = N ;\n"]);
    let reading = read(r"([ \n]*[a-z]+ *= *([0-9]+|\$([^\\]|\\[^0-7]|\\[0-7]+)) *;)*[ \n]*", &examples);
    assert_eq!(names(&reading, "a = $= ;"), "NAME = CHARACTER ;");
}

#[test]
fn an_unseen_operator_does_not_swallow_marks_that_touch() {
    let language = r"([ \n]*[a-z]+ *(([+\-*/]|>>) *[a-z]+|< *[a-z]+ *< *[a-z]+ *> *>) *;)*[ \n]*";
    let examples = corpus(&["vW + vW;\n", "vW >> vW;\n", "vW<vW<vW>> ;\n", "vW * vW;\n"]);
    assert!(names(&read(language, &examples), "a<b<c>>;").contains("NAME > "));
}

#[test]
fn a_line_break_may_stand_for_any_semicolon() {
    let language = r"[ \n]*([a-z]+[ \n]*=[ \n]*([a-z]+|[0-9]+) *[;\n][ \n]*)*";
    let examples = corpus(&["vW = vW\n", "vW = N;\n", "vW =\n vW;\n", "vW = vW;\n"]);
    assert!(names(&read(language, &examples), "a = 1\nb = 2;").starts_with("NAME = INTEGER NEWLINE NAME"));
}

#[test]
fn a_few_examples_with_names_that_agree_are_left_out() {
    let mut parses = regular(r"([ \n]*([a-z]+ *= *[0-9]+|[@:] *[a-z]+) *;)*[ \n]*");
    let after = |text: &str, mark| {
        Vec::from_iter(text.split(mark).skip(1).map(|rest| rest.split(';').next().unwrap().trim().to_owned()))
    };
    let accepts = |text: &str| parses(text) && after(text, '@').iter().all(|name| after(text, ':').contains(name));
    let mut examples = corpus(&["vW = N;\n"]);
    examples.push(format!("@out;\n{}:out;\n", examples[0]));
    examples.sort_by_key(String::len);
    let reading = Reading::of(&Vec::from_iter(examples.iter().map(String::as_str)), 0, &mut Oracle(accepts)).unwrap();
    assert_eq!(reading.examples.len(), examples.len() - 1);
    assert_eq!(names(&reading, "out = 1;"), "NAME = INTEGER ;");
}

#[test]
fn decimal_numbers_are_tried_where_the_examples_have_only_others() {
    let reading = read(r"( *[a-z]+ *= *([0-9]+|0x[0-9a-fA-F]+) *;)* *", &["a = 0x1f ;", "bc = 0xA0 ; d = 0x7 ;"]);
    assert_eq!(names(&reading, "e = 120 ;"), names(&reading, "e = 0xff ;"));
}

fn role(reading: &Reading, keyword: &str) -> Role {
    reading.speller.lexer.kinds.iter().find(|kind| kind.text() == Some(keyword)).unwrap().role
}

#[test]
fn a_keyword_is_soft_only_if_the_examples_use_it_as_a_name() {
    let language = r"([ \n]*([a-z]+ +[a-z]+|put +[0-9]+) *;)*[ \n]*";
    let lines = ["put N ;\n", "put W ;\n", "W qW ;\n"];
    assert_eq!(role(&read(language, &corpus(&lines)), "put"), Role::Token);
    assert_eq!(role(&read(language, &corpus(&[&lines[..], &["W put ;\n"]].concat())), "put"), Role::Soft);
}

#[test]
fn one_keyword_may_mind_its_case_where_the_others_do_not() {
    let language = r"([ \n]*[lL][eE][tT] +[a-z]+ *= *[0-9]+( +mod +[0-9]+)? *;)*[ \n]*";
    let examples = corpus(&["let W = N ;\n", "LET W = N ;\n", "let W = N mod N ;\n"]);
    assert_spelled(language, &mut read(language, &examples));
}

#[test]
fn the_text_in_a_string_with_code_is_never_a_keyword() {
    let hole = r"#\{ *[a-z]+ *\}";
    let language = format!(r##"([ \n]*[a-z]+ *("([^"#]|{hole})*"|%\(([^()#]|{hole})*\)) *;)*[ \n]*"##);
    let examples = corpus(&["W \"a #{W}\" ;\n", "W %(#{W} \"#{W}\") ;\n"]);
    let reading = read(&language, &examples);
    assert!(reading.speller.lexer.kinds.iter().all(|kind| kind.role != Role::Soft));
}

#[test]
fn a_comment_that_begins_with_a_mark_may_have_to_end_with_it() {
    let gap = r"([ \n]|\{-([^#\-][^\-]*)?-\}|\{-#[^#]*#-\})*";
    let language = format!(r"({gap}[a-z]+{gap}={gap}[0-9]+{gap};)*{gap}");
    let examples = corpus(&["{- W -} W = N ;\n", "W = N ;\n", "{-# W #-}\nW = N ;\n"]);
    assert_eq!(names(&read(&language, &examples), "a {-# b #-} = 1 {- c -} ;"), "NAME = INTEGER ;");
}

#[test]
fn a_parser_that_does_not_check_regular_expressions_gets_them_all() {
    let language = r"([ \n]*[a-z]+ *= *([0-9]+|/([^/\\\n]|\\.)+/[imx]*) *;)*[ \n]*";
    let examples = corpus(&["W = N ;\n", "W = /W+/i ;\n"]);
    assert_eq!(names(&read(language, &examples), r"a = /(?<n>\h+)(?#/mx;"), "NAME = REGEX ;");
}

#[test]
fn a_few_codes_among_many_names_do_not_make_each_character_a_token() {
    let language = r"([ \n]*\( *([a-z]+ *|#x[0-9a-f]+ *)*\))*[ \n]*";
    let examples = corpus(&["(W W)\n", "(W #x0N)\n", "(W qW)\n"]);
    assert_eq!(names(&read(language, &examples), "(ab  cd)"), "( NAME NAME )");
}

#[test]
fn the_sentences_of_the_rules_show_gaps_that_no_example_has() {
    let language = &r"( *[a-z]+ *= *([a-z]+|[0-9]+|\? *[0-9]+|\? +[a-z]+) *;)* *".replace(' ', r"[ \n]");
    let examples = corpus(&["W = W ;\n", "W = N ;\n", "W = ? N ;\n"]);
    let mut reading = read(language, &examples);
    let lexemes = reading.speller.lexer.scanner().lex("a = ? b ;").unwrap();
    let mut rules = Grammar::default();
    rules.add_rule(rules.start(), lexemes.iter().map(|lexeme| Item::Terminal(lexeme.token)));
    assert_eq!(names(&reading, "?b"), "? NAME");
    reading.review(&rules, Leeway::None, 0, &mut Oracle(regular(language))).unwrap();
    assert_eq!(names(&reading, "?b ?1"), "? ~ NAME ? INTEGER");
}

#[test]
fn a_line_break_does_not_count_before_a_mark_that_goes_on_with_the_line() {
    let statement = r"[a-z]+ *= *[a-z]+([ \n]*\. *[a-z]+)*";
    let language = format!(r"[ \n]*({statement} *[;\n][ \n]*)*({statement} *)?");
    let examples = corpus(&["W = W\n", "W = W . W ; W = W\n", "W = W\n  . W\n"]);
    assert_eq!(
        names(&read(&language, &examples), "a = b\n. c\nd = e\n"),
        "NAME = NAME . NAME NEWLINE NAME = NAME NEWLINE"
    );
}

#[test]
fn a_regular_expression_may_span_lines_where_the_parser_lets_it() {
    let language = r"([ \n]*[a-z]+ *[=~] *([0-9]+|/([^/\\]|\\.)+/[imx]*) *;)*[ \n]*";
    let examples = corpus(&["W = N ;\n", "W = /W+/i ;\n", "W ~ /W/ ;\nW ~ /W/ ;\n"]);
    assert_eq!(names(&read(language, &examples), "a ~ /b\n  (c)/x;"), "NAME ~ REGEX ;");
}
