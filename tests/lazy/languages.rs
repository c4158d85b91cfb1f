use cfglearn::evaluate::{difference, languages, score_with_samples};
use cfglearn::learner::lazy::Lazy;
use cfglearn::oracle::Parallel;
use cfglearn::{Grammar, Report, Runner, StopReason, Symbol, learn};

use crate::{grammar, tokens};

fn learn_from<T: Symbol>(target: &Grammar<T>, examples: impl IntoIterator<Item = Vec<T>>) -> Report<T> {
    let report = learn(examples, target.parser()).unwrap();
    assert_eq!(report.stop, StopReason::Finished);
    report
}

fn assert_same_up_to<T: Symbol>(learned: &Grammar<T>, target: &Grammar<T>, length: usize) {
    let found = difference(learned, target, length);
    assert!(!found.is_found(), "{found}\n{learned}");
}

#[test]
fn small_languages_come_out_exact_and_small() {
    for language in languages::small() {
        let target = language.grammar();
        let report = learn_from(target, target.words().take(30).chain(target.sampler(1).take(30)));
        assert_same_up_to(&report.grammar, target, 10);
        assert!(report.queries.total <= 500, "{}: {:?}", language.name(), report.queries);
        assert!(report.grammar.rule_count() <= 2 * target.rule_count(), "{}", report.grammar);
    }
}

#[test]
fn token_languages_are_learned_from_thirty_sentences() {
    for language in [languages::json(), languages::arithmetic(), languages::statements()] {
        let target = language.grammar();
        let report = learn_from(target, target.sampler(2).take(30));
        let tests: Vec<_> = target.sampler(3).take(200).collect();
        let score = score_with_samples(&report.grammar, &mut target.parser(), &tests, 0, 200).unwrap();
        assert!(score.f1 >= 0.99, "{}: {score}", language.name());
        assert!(report.queries.total <= 3_000, "{}: {:?}", language.name(), report.queries);
    }
}

#[test]
fn one_long_example_costs_few_queries() {
    let target = grammar(r#"value ::= "n" | "[" (value ("," value)*)? "]""#);
    let example = format!("[ {} [ ] ]", "[ n , [ n ] , [ ] ] , ".repeat(1_000));
    let report = learn_from(&target, [tokens(&example)]);
    assert!(report.caveats.literal_examples.is_empty() && report.queries.total < 500, "{:?}", report.queries);
    assert!(report.grammar.accepts(&tokens("[ [ [ n ] , n ] , n , n ]")), "{}", report.grammar);
}

#[test]
fn a_list_is_parted_from_its_element_when_a_place_takes_only_one() {
    let target = grammar(
        r#"query ::= "get" sum ("," sum)* ("if" sum)?
           sum ::= ("x" | "1") ("+" ("x" | "1"))*"#,
    );
    let examples = ["get x", "get x + 1", "get x , x , 1", "get 1 + x , x if x + x + 1"];
    assert_same_up_to(&learn_from(&target, examples.map(tokens)).grammar, &target, 10);
}

#[test]
fn guesses_find_lists_and_options_that_no_example_shows() {
    let target = grammar(r#"call ::= "f" "(" ("x" ("," "x")*)? ")""#);
    assert_same_up_to(&learn_from(&target, ["f ( x , x )", "f ( x )"].map(tokens)).grammar, &target, 12);
}

#[test]
fn later_examples_extend_the_grammar() {
    let target = grammar(r#"s ::= "" | "(" s ")" s | "[" s "]" s"#);
    let (mut learner, mut oracle) = (Lazy::new(), target.parser());
    let mut run =
        |examples: [&str; 2]| Runner::new().run(&mut learner, &mut oracle, examples.map(tokens).into_iter()).unwrap();
    assert!(!run(["", "( ( ) ) ( )"]).grammar.accepts(&tokens("[ ]")));
    assert_same_up_to(&run(["[ ]", "[ ( ) [ ] ] ( [ ] )"]).grammar, &target, 10);
}

#[test]
fn a_parallel_oracle_gives_the_same_grammar() {
    let target = languages::statements();
    let examples = || target.grammar().sampler(4).take(30);
    let alone = learn_from(target.grammar(), examples());
    let together = learn(examples(), Parallel::cloned(target.grammar().parser(), 8).unwrap()).unwrap();
    assert_eq!(alone.grammar, together.grammar);
    assert!(2 * together.queries.total <= 3 * alone.queries.total);
}

#[test]
fn a_language_that_is_not_context_free_ends_and_says_so() {
    let is_square = |word: &[char]| word[..word.len() / 2] == word[word.len() / 2..];
    let examples = ["", "aa", "abab", "baabaa", "abbaabba", "bb"];
    let report = learn(examples.map(str::chars), is_square).unwrap();
    assert_eq!(report.stop, StopReason::Finished);
    assert!(examples.iter().all(|example| report.grammar.accepts(&example.chars().collect::<Vec<_>>())));
    assert!(report.caveats.derived_rejections.iter().all(|word| !is_square(word) && report.grammar.accepts(word)));
}

/// Learns a language with `break` only in loops, and this many operators.
fn learn_loops(operators: usize) -> Report<String> {
    let operators: Vec<_> = (0..operators).map(|number| format!("op{number}")).collect();
    let target = grammar(&format!(
        r#"outside ::= (plain | "{{" outside "}}" | "loop" "x" "{{" inside "}}")*
           inside ::= (plain | "break" | "{{" inside "}}" | "loop" "x" "{{" inside "}}")*
           plain ::= "let" "x" (("{}") "x")* ";" | "skip""#,
        operators.join(r#"" | ""#)
    ));
    let sums = operators.iter().map(|operator| format!("let x {operator} x ; {{ skip }}"));
    let examples = ["loop x { }", "loop x { skip let x ; }", "loop x { { skip break } let x ; }"];
    learn_from(&target, sums.chain(examples.map(str::to_owned)).map(|example| tokens(&example)))
}

const NESTED_BREAKS: &str = "loop x { skip { { break } } loop x { break } }";

#[test]
fn a_small_language_keeps_a_scoped_token_in_its_construct() {
    let learned = learn_loops(1).grammar;
    assert!(learned.accepts(&tokens(NESTED_BREAKS)) && !learned.accepts(&tokens("skip break")), "{learned}");
}

#[test]
fn a_larger_language_shares_its_statements_with_a_scoped_token_and_lists_the_cost() {
    let Report { grammar, caveats, .. } = learn_loops(20);
    assert!(grammar.accepts(&tokens(NESTED_BREAKS)), "{grammar}");
    assert!(caveats.derived_rejections.iter().all(|word| word.contains(&"break".to_owned())));
    assert_eq!(grammar.accepts(&tokens("break")), caveats.derived_rejections.contains(&tokens("break")));
}

#[test]
fn two_examples_are_enough_to_find_recursion() {
    let target = languages::json();
    let examples = ["{ string : number , string : [ string ] }", "[ number , true ]"];
    let learned = learn_from(target.grammar(), examples.map(tokens)).grammar;
    assert!(learned.accepts(&tokens("[ { string : [ [ true ] , { string : string } ] } ]")), "{learned}");
}
