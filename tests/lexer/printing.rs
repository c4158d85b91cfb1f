use cfglearn::Grammar;
use cfglearn::lexer::{Definition, Kind, Lexer, Token};
use quickcheck::{Gen, QuickCheck};

use crate::lexers::{blocks, code, commands, outline, records, regex, stairs, tags, token, tokens};

/// Each lexer, with a grammar of sentences that all have a text.
fn languages() -> [(Lexer, &'static str); 7] {
    [
        (
            code(),
            "s ::= ('a' | 'if' | '.' | '..' | '...' | '-' | '--' | '=' | '==' | '(' 'REGEX' ')' | '[' | ']' | 'Select'
                | 'match' | 'NAME' '/' | 'NUMBER' | 'INTEGER' | 'STRING' | 'RAW')*",
        ),
        (
            blocks(),
            r#"s ::= (e 'NEWLINE' | 'if' e ':' 'NEWLINE' 'INDENT' s 'DEDENT')+
               e ::= 'NAME' | 'STRING' | e '(' e? ')' | "f'" 'TEXT'? ('{' ('NAME' | 'STRING') '}' 'TEXT'?)* "'""#,
        ),
        (
            outline(),
            "s ::= ('NAME' ':' ('NUMBER' | 'BLOCK') 'NEWLINE' | ('-' | 'NAME' ':') 'NEWLINE' ('INDENT' s 'DEDENT')+)+",
        ),
        (stairs(), "s ::= ('NAME'+ ('INDENT' s 'DEDENT')*)+"),
        (
            commands(),
            "s ::= (c ('|' c)* 'NEWLINE')*  c ::= ('NAME' '~' '=' '~' 'NUMBER')? 'NAME' ('=' 'NAME' | 'HERE')*",
        ),
        (
            tags(),
            "s ::= '<' 'START' 'NAME'* ('/>' | '>' ('TEXT'? s '<' 'START' '>' '</' 'END' '>')* 'TEXT'? '</' 'END' '>')",
        ),
        (records(), "s ::= (('NAME' | 'NUMBER')+ 'NEWLINE')*"),
    ]
}

fn assert_lawful(lexer: &Lexer, sentence: &[Token], text: &str) {
    let mut scanner = lexer.scanner();
    let lexemes = scanner.lex(text).unwrap_or_else(|error| panic!("{error} in {text:?}"));
    assert_eq!(lexemes.len(), sentence.len(), "{text:?}");
    assert!(lexemes.iter().zip(sentence).all(|(lexeme, token)| scanner.kinds(lexeme).contains(token)), "{text:?}");
}

#[test]
fn any_tokens_that_are_printed_are_read_back() {
    thread_local!(static LEXERS: [Lexer; 7] = languages().map(|(lexer, _)| lexer));
    fn property(choices: Vec<u8>, seed: u64) {
        for lexer in LEXERS.with(Clone::clone) {
            let mut all: Vec<_> = tokens(&lexer, "EDGE ~ NEWLINE NEWLINE INDENT DEDENT");
            all.extend(lexer.tokens().map(|(token, _)| token));
            let sentence = Vec::from_iter(choices.iter().map(|&choice| all[usize::from(choice) % all.len()]));
            let mut printer = lexer.printer();
            for text in [printer.plain(&sentence), printer.random(&sentence, seed)].into_iter().flatten() {
                assert_lawful(&lexer, &sentence, &text);
            }
        }
    }
    QuickCheck::new().rng(Gen::from_size_and_seed(5, 1)).tests(200).quickcheck(property as fn(Vec<u8>, u64));
}

#[test]
fn ordinary_sentences_are_printed_and_read_back() {
    for (lexer, rules) in languages() {
        let grammar = Grammar::from_bnf_tokens(rules).unwrap().map_terminals(|name| token(&lexer, name));
        let (mut sampler, mut printer, mut varied) = (grammar.sampler(0), lexer.printer(), 0);
        for seed in 0..100 {
            let sentence = sampler.sample_reaching(8 + seed as usize, None).unwrap();
            let names = Vec::from_iter(sentence.iter().map(|&token| lexer.name(token))).join(" ");
            let plain = printer.plain(&sentence).unwrap_or_else(|| panic!("no text for {names}"));
            let random = printer.random(&sentence, seed).unwrap();
            assert_lawful(&lexer, &sentence, &plain);
            assert_lawful(&lexer, &sentence, &random);
            assert_eq!(printer.random(&sentence, seed).unwrap(), random);
            varied += usize::from(plain != random);
        }
        assert!(varied >= 98, "only {varied} random texts for {rules}");
    }
}

#[test]
fn plain_text_has_short_members_and_single_spaces() {
    for (lexer, names, expected) in [
        (code(), "if ( RAW . . )", Some("if ( [[]] . . )")),
        (code(), "WHOLE", Some("a ?")),
        (code(), "NAME REGEX", None),
        (blocks(), "if NAME : NEWLINE INDENT NUMBER NEWLINE DEDENT", Some("if a :\n  0\n")),
        (blocks(), "f' TEXT TEXT ' NEWLINE", None),
        (blocks(), "NAME NEWLINE DEDENT", None),
        (commands(), "NAME ~ = HERE NAME NEWLINE", Some("a= <<A a\nA\n")),
        (records(), "NAME NAME NEWLINE", Some("a,a")),
    ] {
        assert_eq!(lexer.printer().plain(&tokens::<Vec<_>>(&lexer, names)).as_deref(), expected, "{names}");
    }
}

#[test]
fn members_of_deeply_repeated_patterns_stay_short() {
    let mut definition = Definition::default();
    let deep = definition.add(Kind::pattern("A", (0..60).fold(regex("a"), |pattern, _| pattern.plus().then("b"))));
    assert!(Lexer::new(definition).unwrap().printer().random(&[deep], 0).unwrap().len() < 1_000);
}

#[test]
fn tokens_that_another_lexer_might_join_are_parted() {
    let lexer = code();
    for names in ["= -", "INTEGER .", "NAME STRING", "STRING STRING"] {
        let (sentence, mut printer) = (tokens::<Vec<_>>(&lexer, names), lexer.printer());
        for seed in 0..50 {
            let text = printer.random(&sentence, seed).unwrap();
            let lexemes = lexer.scanner().lex(&text).unwrap();
            assert!(lexemes[0].span.end < lexemes[1].span.start, "{text:?}");
        }
    }
}

#[test]
fn the_members_of_a_class_differ_in_one_text() {
    let lexer = code();
    let text = lexer.printer().random(&[token(&lexer, "NAME"); 40], 0).unwrap();
    let names = lexer.scanner().lex(&text).unwrap().into_iter().map(|lexeme| &text[lexeme.span]);
    assert_eq!(std::collections::BTreeSet::from_iter(names).len(), 40, "{text}");
}
