//! Real parsers as oracles.

use cfglearn::Runner;
use cfglearn::text::TextLearner;

use crate::{assert_derives, chars, check, files, is_json, learn_like, precision};

#[test]
fn json_is_learned_whole_from_everyday_files() {
    let others = [
        r#"{"a":-0.5E+10,"\u00e9\ud83d\ude00":[[],{}]}"#,
        "\r\n[ 1 ,\t2 ] ",
        "[01]",
        "[1,]",
        r#""\x41""#,
        r#""\ud800""#,
        "\"\t\"",
        "- 1",
    ];
    let report = check(&files("json/examples"), is_json, &others);
    assert_derives(&report.grammar, &files("json/tests"));
    assert!(report.queries.total < 1_500, "{:?}", report.queries);
    let shown = report.grammar.to_string();
    assert!(
        shown.lines().count() < 30 && ["STRING ", "NUMBER ", "%skip"].iter().all(|name| shown.contains(name)),
        "{shown}"
    );
    // A list is one rule, and not a first element and a tail that begins with a comma.
    assert!(!shown.contains(r#"::= ",""#), "{shown}");
}

#[test]
fn tags_agree_and_attributes_differ() {
    let examples = [
        "<list><item id=\"1\" kind='a'>One &amp; all</item><item/></list>",
        "<note>It's <b>bold</b></note>\n",
        "<list>\n  <!-- none -->\n  <note a=\"\" b=\"x\" c=\"y\"/>\n  <b></b>\n</list>",
    ];
    let others = [
        "<b x='1'><list>&amp;<note  y = \"2\" >é</note></list></b >",
        "<list></note>",
        "<b x='1'y='2'/>",
        "< b/>",
        "<b>&</b>",
    ];
    let grammar = learn_like(&examples, |text| roxmltree::Document::parse(text).is_ok(), &others).grammar;
    // No grammar can say that the attributes of a long list differ. Nothing else may be wrong with any sample.
    for sample in grammar.sampler(1).take(300).map(String::from_iter) {
        let error = roxmltree::Document::parse(&sample).err();
        assert!(matches!(error, None | Some(roxmltree::Error::DuplicatedAttribute(..))), "{error:?} in {sample:?}");
    }
    let precision = precision(&grammar, |text| roxmltree::Document::parse(text).is_ok());
    assert!(precision >= 0.97, "{precision}");
}

#[test]
fn a_declaration_is_no_free_text_and_comes_only_first() {
    let declaration = r#"<?xml version="1.0"?>"#;
    let examples = ["\n<a>one</a>", "<b><!-- none -->two<a/></b>", "<a><?go on?><b/></a>", "<c/>"];
    let examples = examples.map(|body| format!("{declaration}{body}"));
    let others =
        [r#"<?xml version="1.0" encoding="UTF-8"?><b/>"#, &format!("<a>{declaration}</a>"), "<a><?stop now?></a>"];
    learn_like(&examples, |text| roxmltree::Document::parse(text).is_ok(), &others);
}

#[test]
fn only_a_declaration_refuses_a_gap_before_it() {
    let examples = ["<a/>", "<a><b>one</b> <b/></a>", "<?xml version=\"1.0\"?>\n<b id=\"1\">two</b>\n"];
    let others = [" <a/>", "\n<a>one</a>", " <?xml version=\"1.0\"?><a/>", "<?xml version=\"1.0\"?><a/>"];
    learn_like(&examples, |text| roxmltree::Document::parse(text).is_ok(), &others);
}

#[test]
fn urls_are_learned() {
    let report =
        check(&files("url/examples"), |text| url::Url::parse(text).is_ok(), &["no scheme", "1a://example.com"]);
    assert_derives(&report.grammar, &["git+ssh://git@example.org:22/a/b.git?x=%20#top", "https://example.org/a;b,c"]);
}

#[test]
fn a_scheme_starts_with_a_letter_whatever_the_seed() {
    // A group of hexadecimal digits, which only an address takes, can be spelled like a name.
    let mut oracle = |word: &[char]| url::Url::parse(&String::from_iter(word)).is_ok();
    for seed in 1..4 {
        let examples = files("url/examples").into_iter().map(|example| chars(&example));
        let grammar = Runner::new().run(&mut TextLearner::new().seed(seed), &mut oracle, examples).unwrap().grammar;
        assert!(["0:", "1a://example.com"].iter().all(|text| !grammar.accepts(&chars(text))), "{grammar}");
    }
}

#[test]
fn a_lenient_parser_with_many_exceptions_gets_a_precise_grammar() {
    let is_sql = |text: &str| sqlparser::parser::Parser::parse_sql(&sqlparser::dialect::GenericDialect, text).is_ok();
    let report = cfglearn::learn_text(files("sql/examples"), is_sql).unwrap();
    assert_derives(&report.grammar, &files("sql/examples"));
    let (tests, mut parser) = (files("sql/tests"), report.grammar.parser());
    assert!(4 * tests.iter().filter(|test| parser.accepts(&chars(test))).count() >= 3 * tests.len());
    assert!(precision(&report.grammar, is_sql) >= 0.95);
    assert!(report.queries.total <= 50_000, "{:?}", report.queries);
}
