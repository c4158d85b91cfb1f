//! What holds whatever the format, the oracle and the limits.

use cfglearn::text::{TextLearner, learn_text};
use cfglearn::{Answer, Error, Grammar, Learner, Limits, MembershipOracle, Runner, StopReason, Teacher};

use crate::{assert_derives, chars, files, hash, is_json, precision};

fn json_oracle(word: &[char]) -> bool {
    is_json(&String::from_iter(word))
}

fn json_examples() -> Vec<Vec<char>> {
    files("json/examples").iter().map(|text| chars(text)).collect()
}

fn learn_json(queries: u64) -> cfglearn::Report<char> {
    let mut runner = Runner::new().limits(Limits { queries, ..Limits::default() });
    runner.run(&mut TextLearner::new(), &mut json_oracle, json_examples().into_iter()).unwrap()
}

#[test]
fn every_example_is_derived_at_any_limit() {
    let whole = learn_json(u64::MAX).queries.total;
    for queries in (0..whole).step_by(23) {
        let report = learn_json(queries);
        assert!(matches!(report.stop, StopReason::Limit(_)) && report.queries.total <= queries);
        assert_derives(&report.grammar, &files("json/examples"));
    }
}

#[test]
fn a_run_cut_short_still_knows_its_tokens() {
    let report = learn_json(learn_json(u64::MAX).queries.total / 2);
    assert_derives(&report.grammar, &[r#"{ "another key" : true }"#]);
}

#[test]
fn small_budgets_add_up() {
    let mut learner = TextLearner::new();
    let mut examples = json_examples();
    let finished = (0..40).any(|_| {
        let mut oracle = json_oracle;
        let mut teacher = Teacher::new(&mut oracle, Limits { queries: 150, ..Limits::default() });
        learner.learn(&std::mem::take(&mut examples), &mut teacher).is_ok()
    });
    assert!(finished);
    assert_derives(learner.hypothesis(), &files("json/tests"));
}

#[test]
fn further_examples_extend_the_grammar() {
    let mut oracle = json_oracle;
    let mut teacher = Teacher::new(&mut oracle, Limits::default());
    let mut learner = TextLearner::new();
    let examples = [
        "[1]",
        "[2, 3]",
        r#"["a b"]"#,
        r#"{"k": null}"#,
        "[true, -1.5]",
        r#"{"a": {}, "b": [], "c": true}"#,
        r#"[{"n": 1}, [null]]"#,
    ];
    for (count, example) in examples.iter().enumerate() {
        learner.learn(&[chars(example)], &mut teacher).unwrap();
        assert_derives(learner.hypothesis(), &examples[..=count]);
    }
    assert!(!learner.learn(&[chars("[4]")], &mut teacher).unwrap());
    assert_derives(learner.hypothesis(), &[r#"{"x": [null, {"y": true}], "z": 2e3}"#]);
    assert!(precision(learner.hypothesis(), is_json) >= 0.99);
}

#[test]
fn rejected_examples_are_left_out() {
    let report = learn_text(["[1]", "[1,]", "[2, 3]"], is_json).unwrap();
    assert_eq!(report.left_out.iter().map(|left| left.index).collect::<Vec<_>>(), [1]);
    assert!(!report.grammar.accepts(&chars("[1,]")));
    assert!(matches!(learn_text(["[1,]"], is_json), Err(Error::AllExamplesRejected { .. })));
}

/// Counts the rounds that an oracle of some width would take.
struct Wide {
    width: usize,
    rounds: usize,
}

impl MembershipOracle<char> for Wide {
    fn ask(&mut self, word: &[char]) -> cfglearn::Result<Answer> {
        Ok(self.ask_batch(&[word])?[0])
    }

    fn ask_batch(&mut self, words: &[&[char]]) -> cfglearn::Result<Vec<Answer>> {
        self.rounds += words.len().div_ceil(self.width);
        Ok(words.iter().map(|word| json_oracle(word).into()).collect())
    }

    fn width(&self) -> usize {
        self.width
    }
}

#[test]
fn a_wide_oracle_gives_the_same_grammar_in_fewer_rounds() {
    let run = |width| {
        let mut oracle = Wide { width, rounds: 0 };
        let report = Runner::new().run(&mut TextLearner::new(), &mut oracle, json_examples().into_iter()).unwrap();
        (report.grammar, report.queries.total as usize, oracle.rounds)
    };
    let (narrow, three, eight) = (run(1), run(3), run(8));
    assert!(narrow.0 == three.0 && narrow.0 == eight.0);
    assert!(
        eight.2 <= 120 && 3 * eight.2 <= narrow.2 && 2 * eight.1 <= 3 * narrow.1,
        "{} queries in {} rounds, against {}",
        eight.1,
        eight.2,
        narrow.1
    );
}

#[test]
fn queries_follow_the_grammar_and_not_the_corpus() {
    let json = Grammar::from_bnf(
        r#"value ::= "[" (value (", " value)*)? "]" | "{" (pair (",\n" pair)*)? "}" | string | "-"? [1-9] [0-9]* | "null"
           pair ::= string ": " value
           string ::= "\"" [ a-z]* "\"""#,
    );
    let texts: Vec<_> = json.unwrap().sampler(3).take(1_000).map(String::from_iter).collect();
    let long: Vec<_> = texts.chunks(50).map(|values| format!("[{}]", values.join(", "))).collect();
    let cost = |examples: &[String]| {
        let report = learn_text(examples, is_json).unwrap();
        assert_derives(&report.grammar, examples);
        report.queries.by_step.iter().filter(|(step, _)| *step != "examples").map(|(_, count)| count).sum::<u64>()
    };
    let (few, many, longer) = (cost(&texts[..40]), cost(&texts), cost(&long));
    assert!(many <= 2 * few && longer <= 2 * few, "{few}, {many}, {longer}");
}

#[test]
fn the_text_that_is_asked_about_grows_linearly_with_one_long_list() {
    let cost = |records: usize| {
        let record = |id| format!(r#"{{"id": {id}, "name": "user{id}", "tags": ["a", "b"], "ok": true}}"#);
        let list = format!("[{}]", Vec::from_iter((0..records).map(record)).join(", "));
        let mut bytes = 0;
        let counting = |text: &str| {
            bytes += text.len();
            is_json(text)
        };
        assert!(learn_text([list], counting).unwrap().caveats.literal_examples.is_empty());
        bytes
    };
    let (short, long) = (cost(60), cost(480));
    assert!(long <= 8 * short, "{short} bytes, and {long} at eight times the length");
}

#[test]
fn any_oracle_leaves_the_examples_derived_and_the_rejections_listed() {
    let pieces = [
        "a", "if", "B7", "1", "0.5", "1e+", " ", "  ", "\n", "\r\n", "\t", "\"", "'", "\\", "(", ")", "-", "/*", "*/",
        "#", "<", "</", ">", "&", ";", ",", ".", "é", "→", "\0",
    ];
    let mut rng = fastrand::Rng::with_seed(0);
    for case in 0..60u64 {
        let mut text = || (0..rng.usize(..14)).map(|_| pieces[rng.usize(..pieces.len())]).collect::<String>();
        let examples: Vec<_> = (0..4).map(|_| text()).collect();
        let mut rejected = Vec::new();
        let mut oracle = |word: &[char]| {
            let text = String::from_iter(word);
            // Some oracles ignore spaces, some ignore letters, and they range from strict to lenient.
            let heeded: String = text
                .chars()
                .filter(|&character| !(case % 2 == 0 && character == ' ' || case % 3 == 0 && character.is_alphabetic()))
                .collect();
            let accepted = examples.contains(&text) || hash((case, heeded)) % 10 < case % 11;
            rejected.extend((!accepted).then(|| word.to_vec()));
            accepted
        };
        let mut runner = Runner::new().limits(Limits { queries: 1_200, ..Limits::default() });
        let report = runner.run(&mut TextLearner::new(), &mut oracle, examples.iter().map(|text| chars(text))).unwrap();
        assert_derives(&report.grammar, &examples);
        let mut parser = report.grammar.parser();
        let unlisted =
            rejected.iter().find(|word| parser.accepts(word) && !report.caveats.derived_rejections.contains(word));
        assert_eq!(unlisted, None, "case {case}");
    }
}
