//! The HTML report. It is also well-formed XML, which lets a strict parser check the escaping.

use cfglearn::grammar::{Context, Evidence, Item};
use cfglearn::lattice::RelativizedLattice;
use cfglearn::learner::lazy::Lazy;
use cfglearn::report::Page;
use cfglearn::{Grammar, Limits, Report, Runner, evaluate};
use roxmltree::{Document, Node, ParsingOptions};

const MARKUP: &str = "</code></svg></title><script>alert(\"&amp;\")</script><img src='x' onerror=alert(1)>]]><!--";

fn chars(text: &str) -> Vec<char> {
    text.chars().collect()
}

fn lists() -> Grammar<char> {
    Grammar::from_bnf(r#"value ::= "x" | "[" value ("," value)* "]""#).unwrap()
}

fn run(limits: Limits, examples: &[&str]) -> Report<char> {
    let examples = examples.iter().map(|example| chars(example));
    Runner::new().limits(limits).leave_out_rejected().run(&mut Lazy::new(), &mut lists().parser(), examples).unwrap()
}

fn report_of(grammar: Grammar<char>) -> Report<char> {
    let mut report = run(Limits::default(), &["x"]);
    report.grammar = grammar;
    report
}

fn parse(html: &str) -> Document<'_> {
    Document::parse_with_options(html, ParsingOptions { allow_dtd: true, ..Default::default() }).unwrap()
}

fn text(node: Node<'_, '_>) -> String {
    node.descendants().filter(Node::is_text).filter_map(|node| node.text()).collect()
}

fn section<'a>(page: &'a Document<'a>, id: &str) -> Node<'a, 'a> {
    page.descendants().find(|node| node.attribute("id") == Some(id)).unwrap_or_else(|| panic!("no {id}"))
}

fn elements<'a>(node: Node<'a, 'a>, name: &'a str) -> impl Iterator<Item = Node<'a, 'a>> {
    node.descendants().filter(move |node| node.tag_name().name() == name)
}

#[test]
fn the_page_tells_the_whole_run() {
    let report = run(Limits::default(), &["[x,x,[x]]", "[[x,x,x],x]", "[x,", "x"]);
    let score = evaluate::score(&report.grammar, &mut lists().parser(), &[], 0).unwrap();
    let page = Page::new(&report).score(&score).example_names(["a", "b", "torn.txt", "d"]);
    let html = page.crash("[[[", "killed by signal 11").changed_answer("[]]").to_string();
    let page = parse(&html);

    let header = text(elements(page.root(), "header").next().unwrap());
    assert!(header.contains("precision100.0%rule precision100.0%examples3"), "{header}");
    let findings = text(section(&page, "findings"));
    for expected in ["[x,torn.txt", "[[[killed by signal 11", "[]]"] {
        assert!(findings.contains(expected), "{findings}");
    }
    let samples: Vec<_> = elements(section(&page, "samples"), "code").map(text).collect();
    assert!(samples.len() > 5 && samples.iter().all(|sample| report.grammar.accepts(&chars(sample))));
    assert!(elements(section(&page, "grammar"), "svg").count() > 0);
    assert!(elements(section(&page, "grammar"), "mark").count() > 0, "no evidence");
    assert_eq!(elements(section(&page, "queries"), "svg").count(), 1);
    assert_eq!(elements(section(&page, "queries"), "tr").count(), report.queries.by_step.len() + 1);
}

#[test]
fn links_stay_inside_the_page() {
    let report =
        report_of(Grammar::from_bnf(r#"a ::= b "+" b | c*  b ::= "(" a ")" | c  c ::= "1" | "-" c "!""#).unwrap());
    let html = Page::new(&report).to_string();
    let page = parse(&html);
    let attributes = page.descendants().flat_map(|node| node.attributes());
    let targets: Vec<_> = attributes.filter(|it| matches!(it.name(), "href" | "src")).map(|it| it.value()).collect();
    assert!(targets.len() > 5);
    for target in targets {
        section(&page, target.strip_prefix('#').unwrap());
    }
}

#[test]
fn users_text_stays_text() {
    let hostile = format!("{MARKUP}\0\u{202E}\u{FFFF}");
    let mut grammar = Grammar::new(&hostile);
    grammar.add_rule(grammar.start(), hostile.chars().map(Item::Terminal));
    let context = Context { left: chars("<b>"), right: chars(&hostile) };
    grammar.set_evidence(grammar.start(), Evidence { contexts: vec![context], strings: vec![chars(&hostile)] });
    let mut report = run(Limits::default(), &["x", &hostile]);
    (report.grammar, report.learner) = (grammar, hostile.clone());
    report.left_out[0].message = Some(hostile.clone());
    let mut lattice = RelativizedLattice::new(|word: &[char]| word.len() == 4);
    lattice.add_example(&chars("<b>\0")).unwrap();

    let page = Page::new(&report).title(&hostile).example_names([&hostile; 2]).crash(&hostile, &hostile);
    let html = page.changed_answer(&hostile).lattice(&lattice, &lattice.concepts().unwrap()).to_string();
    let page = parse(&html);
    assert!(!html.contains(['\0', '\u{202E}']));
    assert_eq!(["script", "img", "b"].map(|name| elements(page.root(), name).count()), [0; 3]);
    for name in ["title", "h1", "h3", "code"] {
        assert_eq!(text(elements(page.root(), name).next().unwrap()), format!(r"{MARKUP}\0\u{{202e}}\u{{ffff}}"));
    }
}

#[test]
fn a_lattice_is_drawn_up_to_the_cap() {
    let report = run(Limits::default(), &["x"]);
    let boxes = |example: &str| {
        let mut lattice = RelativizedLattice::new(|word: &[char]| word.iter().eq(word.iter().rev()));
        lattice.add_example(&chars(example)).unwrap();
        let concepts = lattice.concepts().unwrap();
        let html = Page::new(&report).lattice(&lattice, &concepts).to_string();
        let page = parse(&html);
        assert!(text(section(&page, "lattice")).contains(&format!("{} concepts", concepts.len())));
        (concepts.len(), elements(section(&page, "lattice"), "rect").count())
    };
    for small in ["", "ab", "aba"] {
        let (concepts, drawn) = boxes(small);
        assert_eq!(drawn, concepts);
    }
    assert!(matches!(boxes("abaaba"), (65.., 0)));
}

#[test]
fn a_run_that_was_cut_short_says_so() {
    let report = run(Limits { queries: 0, ..Limits::default() }, &["[x,x]"]);
    let html = Page::new(&report).to_string();
    assert!(text(parse(&html).root()).contains("the limit of 0 queries was reached"));
}

#[test]
fn an_empty_language_has_a_page() {
    let report = report_of(Grammar::new("nothing"));
    let html = Page::new(&report).to_string();
    assert!(text(section(&parse(&html), "samples")).contains("no sentence"));
}

#[test]
fn huge_grammars_and_inputs_are_cut() {
    let chain: String = (0..3_000).map(|at| format!("n{at}x ::= \"(\" n{}x \")\" | \"{at}\"\n", at + 1)).collect();
    let wide = format!("top ::= {}\n", "n0x \",\" ".repeat(2_000));
    let report = report_of(Grammar::from_bnf(&(wide + &chain + "n3000x ::= \"\"")).unwrap());
    let page = (0..1_000).fold(Page::new(&report), |page, _| page.crash(&"x".repeat(10_000), "hung"));
    let html = page.to_string();
    let all = text(parse(&html).root());
    for expected in ["Not drawn", "first 500 nonterminals", "10,000 characters in all", "and 900 more"] {
        assert!(all.contains(expected), "{expected}");
    }
    assert!(html.len() < 3_000_000, "{}", html.len());
}

#[test]
fn a_limit_is_blamed_only_if_there_was_one() {
    for (limits, is_blamed) in [(Limits { queries: 0, ..Limits::default() }, true), (Limits::default(), false)] {
        let mut report = run(limits, &["[x,x]"]);
        report.caveats.literal_examples = vec![chars("[x,x]")];
        let findings = text(section(&parse(&Page::new(&report).to_string()), "findings"));
        assert!(findings.contains("only spelled out") && findings.contains("a limit") == is_blamed, "{findings}");
    }
}

#[test]
fn a_rule_shows_its_uses_its_example_and_its_count() {
    let mut grammar = Grammar::from_bnf(include_str!("../grammar/languages/lua.bnf")).unwrap();
    grammar.record_usage([chars("f {a = '<'} {} g {}")]);
    let report = report_of(grammar);
    let html = Page::new(&report).to_string();
    let page = parse(&html);
    let card = |name| elements(page.root(), "h3").find(|&heading| text(heading) == name).unwrap().parent().unwrap();
    let of_class = |card: Node, class| card.descendants().find(|it| it.attribute("class") == Some(class)).map(text);
    assert_eq!(of_class(card("table"), "note count").unwrap(), "3 times in the corpus");
    assert_eq!(of_class(card("table"), "example").unwrap(), "{a = '<'}");
    assert_eq!(of_class(card("table"), "links uses").unwrap(), "expressionarguments");
    assert_eq!(of_class(card("body"), "note count").unwrap(), "not in the corpus");
    assert_eq!(elements(elements(section(&page, "grammar"), "ul").next().unwrap(), "a").count(), 14);
    assert!(text(section(&page, "tokens")).contains("%skip LONG_COMMENT"));
}

#[test]
fn a_rule_shows_what_parts_it_from_its_nearest_neighbour() {
    let bnf = r#"program ::= "p" block "w" body "."
                 block ::= "{" ("x" | block)* "}"
                 body ::= "{" ("x" | "b" | body)* "}""#;
    let html = Page::new(&report_of(Grammar::from_bnf(bnf).unwrap())).to_string();
    let page = parse(&html);
    let notes = page.descendants().filter(|node| node.attribute("class") == Some("note neighbour"));
    assert_eq!(Vec::from_iter(notes.map(text)), ["Like body, which alone has {b}", "Like block, which lacks {b}"]);
}
