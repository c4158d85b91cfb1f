//! Real parsers as oracles.

use crate::{assert_derives, check, files, is_json};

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
        shown.lines().count() < 30 && ["string", "number", "ws"].iter().all(|name| shown.contains(name)),
        "{shown}"
    );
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
    check(&examples, |text| roxmltree::Document::parse(text).is_ok(), &others);
}

#[test]
fn urls_are_learned() {
    let report =
        check(&files("url/examples"), |text| url::Url::parse(text).is_ok(), &["no scheme", "1a://example.com"]);
    assert_derives(&report.grammar, &["git+ssh://git@example.org:22/a/b.git?x=%20#top"]);
}
