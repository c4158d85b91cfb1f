//! Grammars with a lexer work on exact text.

use cfglearn::Grammar;
use cfglearn::grammar::{Evidence, Expression, Item, NonterminalId};
use cfglearn::lexer::{Definition, Kind, Lexer, Mode, ModeId, Nest, Pattern, Role, Token};

use crate::{INI, LANGUAGES, LUA, PYTHON, TOML, XML, bnf, chars};

fn id(grammar: &Grammar<char>, name: &str) -> NonterminalId {
    grammar.nonterminals().find(|&id| grammar.name(id) == name).unwrap()
}

#[test]
fn texts_are_told_from_near_misses() {
    for (grammar, valid, invalid) in [
        (LUA, "local s=[==[]]]==]--[[ ]]return-s", "localx s = 1 local"),
        (LUA, "\u{feff}if x then endif() end\r\n", "if x thenf() end"),
        (PYTHON, "match match:\n\tcase case:\n\t  f(1,\n2)\nx", "if x:\n    y\n  z\n"),
        (TOML, "[[a.b]]\r\nc = [[1],\n[2]] # d\n1 = { e = true }", "[ [a]]\n"),
        (XML, "<a b='&lt;'>c <d/><![CDATA[<]]></a >\n", "<a><b></a></b>"),
        (INI, "a =\nb = [c] = d\n[e]", "[a] b = c"),
    ] {
        let mut parser = bnf(grammar).parser();
        assert!(parser.parse(&chars(valid)).map_err(|error| error.to_string()).is_ok(), "{valid}");
        assert!(!parser.accepts(&chars(invalid)), "{invalid}");
    }
}

#[test]
fn samples_are_derived_and_reach_their_lengths() {
    for grammar in LANGUAGES.map(bnf) {
        let (mut parser, mut sampler) = (grammar.parser(), grammar.sampler(0));
        for length in 0..60 {
            let tree = parser.parse(&sampler.sample_reaching(length, None).unwrap()).unwrap();
            assert!(tree.root().tokens().len() >= length, "{tree}");
        }
        for head in grammar.nonterminals() {
            let through = |body| sampler.sample_through(head, body).is_some_and(|word| parser.accepts(&word));
            assert!((0..grammar.bodies(head).len()).all(through), "{}", grammar.name(head));
        }
        assert!(grammar.sampler(3).take(5).eq(grammar.sampler(3).take(5)));
    }
}

#[test]
fn a_sentence_without_a_text_is_drawn_again() {
    let grammar = bnf("s ::= NAME NAME | NAME '!' %tokens NAME ::= [a-z]+");
    assert_eq!(grammar.sampler(0).take(50).filter(|word| word.ends_with(&['!'])).count(), 50);
    assert_eq!(grammar.shortest_word(grammar.start()), Some(chars("a!")));
    assert_eq!(bnf("s ::= NAME+ NAME %tokens NAME ::= [a-z]+").sampler(0).sample(), None);
}

#[test]
fn nodes_span_characters_and_have_no_trivia_at_their_edges() {
    let text = chars("# é\n\nif x :  # é\n    match = 'é'  \n\n\ny\n");
    let grammar = bnf(PYTHON);
    let tree = grammar.parser().parse(&text).unwrap();
    let phrases = |name| {
        Vec::from_iter(tree.nodes().filter(|node| node.name() == name).map(|node| String::from_iter(node.symbols())))
    };
    assert_eq!(phrases("statement"), ["if x :  # é\n    match = 'é'", "match = 'é'", "y"]);
    let line = tree.nodes().find(|node| node.name() == "line").unwrap();
    let tokens = Vec::from_iter(line.tokens().map(|(token, span)| (grammar.lexer().unwrap().name(token), span)));
    assert_eq!(tokens, [("NAME", 21..26), ("=", 27..28), ("STRING", 29..32), ("NEWLINE", 32..32)]);
    let outline = bnf(INI).parser().parse(&chars(" [a]\nb = c d")).unwrap().to_string();
    assert_eq!(
        outline,
        "file\n  section\n    \"[\"\n    NAME \"a\"\n    \"]\"\n    entry\n      NAME \"b\"\n      \"=\"\n      VALUE \"c d\""
    );
}

#[test]
fn errors_name_tokens() {
    let grammar = bnf(TOML);
    let mut parser = grammar.parser();
    for (text, position, message) in [
        ("# é\n[a 'é']", 7, r#"line 2, column 4: expected "." or "]", found STRING "'é'""#),
        ("a  \n\n= 1", 1, r#"line 1, column 2: expected "." or "=", found NEWLINE"#),
        ("# é\na ?", 6, r#"line 2, column 3: expected "." or "=", found "?", which begins no token here"#),
        ("a = [1 ", 7, r#"line 1, column 8: expected END or ",", found the end of the input"#),
    ] {
        let error = parser.parse(&chars(text)).unwrap_err();
        assert_eq!((error.position, &*error.to_string()), (position, message));
        assert!(error.expected.iter().all(|item| matches!(item, Item::Token(_))));
    }
}

#[test]
fn phrases_stand_without_their_surroundings() {
    let (python, xml) = (bnf(PYTHON), bnf(XML));
    assert!(python.parser().accepts_from(id(&python, "expression"), &chars("a + 1")));
    assert!(!python.parser().accepts_from(id(&python, "expression"), &chars("a +")));
    assert_eq!(python.shortest_word(id(&python, "otherwise")), Some(chars("else : pass")));
    assert_eq!(xml.shortest_word(id(&xml, "attribute")), Some(chars("a = \"\"")));
}

#[test]
fn copies_keep_the_lexer_and_the_language() {
    for grammar in LANGUAGES.map(bnf) {
        let again = grammar.over_tokens().unwrap().with_lexer(grammar.lexer().unwrap());
        assert_eq!((&again, &grammar.trimmed()), (&grammar, &grammar));
        let simplified = grammar.simplified();
        for (from, to) in [(&grammar, &simplified), (&simplified, &grammar)] {
            let mut parser = to.parser();
            assert!(from.sampler(0).take(30).all(|word| parser.accepts(&word)));
        }
    }
}

#[test]
fn unused_kinds_are_dropped_only_where_that_keeps_the_language() {
    let mut definition = Definition::default();
    let regex = |regex| Pattern::from_regex(regex).unwrap();
    let name = definition.add(Kind::pattern("name", regex("[a-z]+")));
    let [minus, open, close, ..] = ["-", "(", ")", "--", "goto", "$"].map(|text| definition.add(Kind::literal(text)));
    definition.add(Kind { role: Role::Soft, ..Kind::literal("match") });
    definition.add(Kind::pattern("NUMBER", regex("[0-9]+")));
    definition.add(Kind::pattern("NOTHING", Pattern::NOTHING).trivia());
    definition.modes.push(Mode { name: "round".to_owned(), exclusive: false });
    definition.nests.push(Nest { open, close: vec![close], mode: ModeId(1), forbids: String::new() });
    let mut rules = Grammar::<Token>::new("s");
    let group = Expression::sequence([Expression::terminal(open), rules.start().into(), Expression::terminal(close)]);
    let operand = Expression::choice([Expression::terminal(name), group]);
    rules.define(rules.start(), Expression::sequence([Expression::terminal(minus).star(), operand]));

    let mut grammar = rules.with_lexer(&Lexer::new(definition).unwrap());
    let printed = "s ::= \"-\"* (NAME | \"(\" s \")\")\n\n%tokens\nNAME ::= [a-z]+\n%reserved \"--\" \"goto\"";
    assert_eq!(grammar.to_string(), printed);
    assert_eq!(["-(match)", "--a", "goto"].map(|text| grammar.accepts(&chars(text))), [true, false, false]);

    grammar.set_evidence(rules.start(), Evidence { contexts: Vec::new(), strings: vec![chars("a")] });
    assert_eq!(Grammar::from_json(&grammar.to_json().unwrap()).unwrap(), grammar);
    grammar.add_rule(rules.start(), "nil!".chars().map(Item::Terminal));
    assert!(grammar.accepts(&chars("-(nil!)")));
}
