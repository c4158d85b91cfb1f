//! The steps of the engine, each on a small language of characters.

use super::balance::Keywords;
use super::engine::{Engine, Example, Hints, Oracle};
use super::nesting::{Bracket, Nesting};
use super::network::{Edge, Label, ModuleId, Word};
use crate::grammar::Context;
use crate::learner::Token;
use crate::learner::asker::{Answers, Asker, Respondent, Status};
use crate::{Answer, Grammar, Result};

fn word(text: &str) -> Word {
    text.chars().map(|letter| Token(letter.into())).collect()
}

fn bracket(openers: &str, closers: &str) -> Bracket {
    Bracket::new(word(openers), word(closers))
}

fn target(bnf: &str) -> Grammar<Token> {
    Grammar::from_bnf(bnf).unwrap().map_terminals(|&letter| Token(letter.into()))
}

impl Respondent<Word> for &Grammar<Token> {
    fn answer(&mut self, _: Status, queries: &[Word], answers: &mut Vec<Answer>) -> Result<()> {
        let mut parser = self.parser();
        answers.extend(queries.iter().map(|query| Answer::from(parser.accepts(query))));
        Ok(())
    }
}

fn run<R>(mut target: &Grammar<Token>, work: impl AsyncFnOnce(&Oracle<'_>) -> R) -> R {
    let mut answers = Answers::default();
    let oracle = Asker::new(&mut answers);
    oracle.run(&mut target, work(&oracle)).unwrap()
}

fn names() -> Vec<String> {
    (0..128u8).map(|code| char::from(code).to_string()).collect()
}

fn learned(target: &Grammar<Token>, examples: impl IntoIterator<Item = Word>) -> Engine {
    let nesting =
        Nesting { brackets: vec![bracket("(", ")"), bracket("[", "]"), bracket("{", "}")], ..Nesting::default() };
    let mut engine = Engine::new(Hints { nesting, separators: word(",;"), names: names(), ..Hints::default() }, 0);
    run(target, async |oracle| engine.learn(examples.into_iter().collect(), oracle).await);
    engine
}

#[track_caller]
fn assert_same(engine: &Engine, target: &Grammar<Token>) {
    let learned = engine.network.grammar(&Default::default());
    for (one, other) in [(&learned, target), (target, &learned)] {
        let mut parser = other.parser();
        let wrong = one.sampler(1).take(300).find(|word| !parser.accepts(word));
        assert_eq!(wrong.map(|word| engine.show(&word)), None, "{engine}");
    }
}

const STATEMENTS: &str = r#"
    block ::= (("v" "=" sum | "p" sum | "r" sum) ";" | "w" sum "{" block "}")*
    sum   ::= atom ([+*] atom)*
    atom  ::= "-"? ("v" | "1" | "s" | "(" sum ")" | "[" (sum ("," sum)*)? "]")
"#;

#[test]
fn brackets_are_found_by_their_counts() {
    let mut nesting = Nesting::default();
    nesting.discover(&["fxixee", "ixfexe", "xfifeee", "ixxe", "fxxxe"].map(word), &Keywords::default());
    assert_eq!(nesting.brackets, [bracket("fi", "e")]);
}

#[test]
fn an_element_of_a_list_does_not_run_on_into_the_next() {
    let target = target(r#"s ::= ("v" "=" [v1] | "p" [v1] | "w" "{" s "}" | "r")*"#);
    let mut engine = learned(&target, [word("")]);
    let context = Context { left: word("w{"), right: word("}") };
    let element = engine.network.add_module(None, vec![context], vec![word("v=1"), word("pv")]);
    engine.lists.insert(element);
    let seeds = ["v=1", "pv", "r"].map(|seed| Example::new(element, engine.hints.nesting.nest(word(seed))));
    engine.examples.extend(seeds);
    let examples = ["v=1pv", "pvv=vr", "p1w{rv=1}rpv", "v=1w{}w{pv}"].map(word).into();
    run(&target, async |oracle| {
        engine.cover(oracle).await;
        engine.grow(examples, oracle).await;
    });
    let elements = ["v=1", "pv", "r", "w{}"];
    assert_eq!(elements.map(|own| engine.derives(element, &word(own))), [true; 4]);
    for pair in elements.iter().flat_map(|first| elements.map(|second| [first, second].concat())) {
        assert!(!engine.derives(element, &word(&pair)), "{pair} in\n{engine}");
    }
    run(&target, async |oracle| engine.finish(true, oracle).await);
    assert_same(&engine, &target);
}

#[test]
fn a_bracket_without_a_partner_in_its_group_is_plain() {
    let nesting = Nesting { brackets: vec![bracket("(", ")"), bracket("<", ">")], ..Nesting::default() };
    let text = nesting.nest(word("(a<b)<c>"));
    assert_eq!([0, 2, 4, 5].map(|place| text.item_end(place)), [Some(5), Some(3), None, Some(8)]);
}

#[test]
fn blame_finds_the_edge_that_forgets() {
    let mut engine = learned(&target(r#"s ::= [ab] "x"* [cd]"#), ["ac", "bxxd", "axd", "bc"].map(word));
    let strict = target(r#"s ::= "a" "x"* [cd] | "b" "x"* "d""#);
    let fault = run(&strict, async |oracle| engine.blame(&word("bxxxxxxc"), oracle).await).unwrap();
    assert_eq!((fault.first.label, fault.sentence), (Label::Token(word("b")[0]), word("bc")));

    engine.examples.retain(|example| strict.accepts(&example.text.tokens));
    run(&strict, async |oracle| engine.refute(vec![word("bxxxxxxc")], oracle).await);
    let derives = |text| engine.derives(ModuleId::TOP, &word(text));
    assert_eq!(["bxc", "bxxd", "axxc"].map(derives), [false, true, true]);
}

#[test]
fn a_split_keeps_what_no_example_shows() {
    let mut engine = learned(&target(r#"s ::= [ab] [xy]* [cde]"#), ["ac", "bxyd", "ayxe", "bc"].map(word));
    let strict = target(r#"s ::= "a" [xy]* [cde] | "b" [xy]* [de]"#);
    engine.examples.retain(|example| strict.accepts(&example.text.tokens));
    engine.begin_narrowing();
    run(&strict, async |oracle| engine.refute(vec![word("bxxc")], oracle).await);
    assert_same(&engine, &strict);
}

#[test]
fn what_a_prefix_allows_at_any_depth_is_kept_apart() {
    let target = target(
        r#"s ::= (("v" | "p" | "r") rich ";")*
           plain ::= ("v" | "1" | "s" | "(" plain ")" | "[" plain "]" | function) ("+" plain)?
           rich ::= ("v" | "1" | "s" | "." | "(" rich ")" | "[" rich "]" | function) ("+" rich)?
           function ::= "{" "v"* ("=" plain ("," plain)* | ".=" rich ("," rich)*) "}""#,
    );
    assert_same(&learned(&target, target.sampler(2).take(300)), &target);
}

#[test]
fn a_transplant_brings_what_another_bracket_holds() {
    let target = target(
        r#"s ::= ("(" list ")" | "[" list "]")*
                           list ::= (item ("," item)*)?
                           item ::= "x" | "k=x" | "*x""#,
    );
    let examples = ["(x)", "(k=x,x)", "(x,*x,k=x)", "(*x)()", "[x]", "[x,x][]"];
    let engine = learned(&target, examples.map(word));
    assert!(engine.derives(ModuleId::TOP, &word("[k=x,*x]")), "{engine}");
}

#[test]
fn no_phrase_is_empty_where_its_contexts_allow_that() {
    let target = target(
        r#"s ::= (("p" | "r") "(" sum? ")" | "v" "[" sum? "]" | "{" sum? "}" | "w" sum ";")*
           sum ::= ("v" | "1" | "s" | "-" sum | "(" sum ")") ([+*] sum)?"#,
    );
    assert_same(&learned(&target, target.sampler(4).take(200)), &target);
}

#[test]
fn what_many_places_take_becomes_one_phrase() {
    let target = target(STATEMENTS);
    let engine = learned(&target, target.sampler(3).take(200));
    let network = &engine.network;
    let is_sum = |&module: &ModuleId| network.is_phrase(module) && engine.derives(module, &word("-v+(1)*[s]"));
    let sum = network.modules().find(is_sum).unwrap_or_else(|| panic!("{engine}"));
    assert!(network[sum].callers.len() >= 3 && !engine.derives(sum, &word("v,v")), "{engine}");
}

#[test]
fn extraction_keeps_the_language() {
    let flagged = r#"s ::= ("x" | "{" s "}" | "w" "{" loop "}")*
                     loop ::= ("x" | "b" | "{" loop "}" | "w" "{" loop "}")*"#;
    let tangled = r#"a ::= "" | "x" b | "y" c | "z" d
                     b ::= "x" c | "y" d | "z" a
                     c ::= "x" d | "y" a | "z" b
                     d ::= "x" a | "y" b | "z" c"#;
    for bnf in [STATEMENTS, flagged, tangled] {
        let target = target(bnf);
        let engine = learned(&target, target.sampler(5).take(60));
        let (plain, shaped) = (engine.network.grammar(&Default::default()), engine.grammar());
        for (one, other) in [(&plain, &shaped), (&shaped, &plain), (&shaped, &target)] {
            let mut parser = other.parser();
            assert_eq!(one.sampler(1).take(300).find(|word| !parser.accepts(word)), None, "{engine}");
        }
    }
}

#[test]
fn a_keyword_may_open_a_group_only_where_no_line_could_have_ended() {
    let [tokens, enders] = ["ife", "x"].map(|tokens| word(tokens).into_iter().collect());
    let mut nesting = Nesting::default();
    nesting.discover(
        &["ixiy;e", "xiy;fixee", "fxiy;xiy;e", "ifiyeee", "xiy", "fye"].map(word),
        &Keywords { tokens, enders },
    );
    let text = nesting.nest(word("ixiy;e"));
    assert_eq!([0, 2].map(|place| text.item_end(place)), [Some(6), Some(3)]);
}

#[test]
fn a_flat_group_holds_no_other() {
    let brackets = vec![Bracket { is_flat: true, ..bracket("[", "]") }, bracket("(", ")")];
    let text = Nesting { brackets, ..Nesting::default() }.nest(word("([[()])"));
    assert_eq!([0, 1, 2, 3].map(|place| text.item_end(place)), [Some(7), Some(6), Some(3), Some(4)]);
}

#[test]
fn a_rare_example_is_conceded_for_precision() {
    let common = target(r#"s ::= [abc]+"#).sampler(1).take(2000).collect::<Vec<_>>();
    let mut engine = learned(&target(r#"s ::= [abcx]+"#), common.into_iter().chain([word("abxa")]));
    let strict = target(r#"s ::= [abc]+ | "abxa""#);
    engine.begin_narrowing();
    run(&strict, async |oracle| engine.concede(oracle).await);
    assert_same(&engine, &target(r#"s ::= [abc]+"#));
    assert!(!engine.covered().contains(&word("abxa")[..]));
}

#[test]
fn a_keyword_is_not_guessed_where_any_would_pass_as_a_name() {
    let target = target(r#"s ::= ("i" [vn] "!" | "w" [vn] "?" | "r" [vn] ";" | "." [vniwr] "%")*"#);
    let examples = ["iv!", "in!.v%", "wv?wn?", "rv;rn;", ".v%rv;", "wv?iv!.v%"].map(word);
    let mut engine = Engine::new(Hints { keywords: word("iwrn"), names: names(), ..Hints::default() }, 0);
    run(&target, async |oracle| engine.learn(examples.to_vec(), oracle).await);
    assert_eq!([".v%", ".n%"].map(|text| engine.derives(ModuleId::TOP, &word(text))), [true, false], "{engine}");
}

#[test]
fn a_keyword_that_can_be_a_name_is_not_guessed_in_the_place_of_one() {
    let target = target(r#"s ::= ("i" [vn] "!" | "." [vn] "%")*"#);
    let examples = ["iv!", "in!.v%", ".v%iv!", ".v%.v%in!"].map(word);
    let guesses = |namesakes| {
        let mut engine = Engine::new(Hints { keywords: word("in"), namesakes, names: names(), ..Hints::default() }, 0);
        run(&target, async |oracle| engine.learn(examples.to_vec(), oracle).await);
        engine.derives(ModuleId::TOP, &word(".n%"))
    };
    assert!(guesses([].into()));
    assert!(!guesses([(word("n")[0], word("v")[0])].into()));
}

#[test]
fn a_place_that_takes_anything_is_blind() {
    let target = target(r##"s ::= ([abc] "=" [abc] | "#" [a-c=#]*) ";""##);
    let mut engine = learned(&target, ["a=b;", "#a;"].map(word));
    engine.nonsense = word("=abc==cba=abc==cba=abc==cba=");
    let is_blind = |prefix| {
        let state = engine.chart(ModuleId::TOP, &word(prefix)).states(1).next().unwrap();
        run(&target, async |oracle| engine.is_blind(state, oracle).await)
    };
    assert_eq!(["#", "a"].map(is_blind), [true, false]);
}

#[test]
fn a_state_that_no_example_comes_to_is_trimmed_only_from_a_large_corpus() {
    let target = target(r#"s ::= "a" "b" | "c" "d" [xy] "e""#);
    let keeps = |copies| {
        let mut engine = Engine::new(Hints { names: names(), is_corpus: true, ..Hints::default() }, 0);
        run(&target, async |oracle| {
            engine.grow(vec![word("ab"); copies], oracle).await;
            engine.examples.push(Example::new(ModuleId::TOP, engine.hints.nesting.nest(word("cdxe"))));
            engine.cover(oracle).await;
            engine.trim().await;
        });
        ["ab", "cdxe"].map(|text| engine.derives(ModuleId::TOP, &word(text)))
    };
    assert_eq!([2, 1000].map(keeps), [[true, true], [true, false]]);
}

#[test]
fn statements_are_a_phrase_where_each_block_has_a_header() {
    let target = target(
        r#"s ::= statement statement+
           statement ::= ("v" "=" [v1] | "p" [v1] | "r" | "k" | "g" "v" | "{" "v" ";" s "}" | "[" "1" ";" s "]") ";""#,
    );
    let nesting = Nesting { brackets: vec![bracket("[", "]"), bracket("{", "}")], ..Nesting::default() };
    let texts = Vec::from_iter(target.sampler(6).take(200).map(|example| nesting.nest(example)));
    let finds = |terminators| {
        let hints = Hints { nesting: nesting.clone(), separators: word(";"), terminators, ..Hints::default() };
        let mut engine = Engine::new(Hints { names: names(), ..hints }, 0);
        engine.network.add_module(None, vec![Context { left: word(""), right: word("") }], vec![word("r;k;")]);
        run(&target, async |oracle| engine.find_phrases(&texts, oracle).await);
        engine.lists.iter().any(|&list| ["v=1;", "pv;", "r;"].iter().all(|own| engine.derives(list, &word(own))))
    };
    assert_eq!([word(""), word(";")].map(finds), [false, true]);
}

#[test]
fn states_are_merged_only_if_they_go_on_alike() {
    let merged = |bnf| {
        let mut engine = Engine::new(Hints { names: names(), ..Hints::default() }, 0);
        let network = &mut engine.network;
        let top = network.add_module(None, vec![Context { left: word(""), right: word("") }], vec![word("ax")]);
        let (start, exit) = (network[top].start, network[top].exit);
        for (first, seconds) in [("a", "xy"), ("b", "xz")] {
            let state = network.add_state(top, word(first), word("x"));
            network.link(Edge { from: start, label: Label::Token(word(first)[0]), to: state });
            for second in word(seconds) {
                network.link(Edge { from: state, label: Label::Token(second), to: exit });
            }
        }
        network.refresh();
        let target = target(bnf);
        let has_merged = run(&target, async |oracle| engine.merge(oracle).await);
        assert_same(&engine, &target);
        has_merged
    };
    assert!(merged(r#"s ::= [ab] [xyz]"#));
    assert!(!merged(r#"s ::= "a" [xy] | "b" [xz]"#));
}

#[test]
fn a_keyword_opens_no_group_beside_the_token_that_gives_it_another_meaning() {
    let keywords = Keywords { tokens: word("be").into_iter().collect(), ..Keywords::default() };
    let mut nesting = Nesting::default();
    nesting.discover(&["bbxee", "b;x", "bb;bxeeb;", "bbbxeee", "xb;bxe", "bxbxeb;e"].map(word), &keywords);
    let text = nesting.nest(word("bb;xe"));
    assert_eq!([0, 1].map(|place| text.item_end(place)), [Some(5), Some(2)]);
}
