//! Each transformation keeps the language and keeps its promise, on random grammars.

use std::collections::BTreeSet;

use fastrand::Rng;

use super::deterministic::Direction;
use super::recursion::Recursion;
use super::rules::nonterminal;
use crate::grammar::lower::Style;
use crate::grammar::{Class, Grammar, Item, NonterminalId};

/// Few terminals and short bodies make most of these nullable, cyclic and left-recursive at once.
fn random_grammars() -> impl Iterator<Item = Grammar<char>> {
    let grammar = |seed| {
        let mut rng = Rng::with_seed(seed);
        let mut grammar = Grammar::new("n");
        let count = rng.u32(1..=6);
        for _ in 1..count {
            grammar.add_nonterminal("n");
        }
        for _ in 0..rng.u32(count..=3 * count + 1) {
            let length = if rng.u8(..12) == 0 { rng.usize(7..16) } else { rng.usize(0..4) };
            let item = |_| match rng.u8(..if length > 6 { 60 } else { 12 }) {
                0 | 1 => Item::Terminal('a'),
                2 | 3 => Item::Terminal('b'),
                4 => Item::Class(Class::new([rng.char('a'..='b')..='c'])),
                _ => Item::Nonterminal(NonterminalId(rng.u32(..count))),
            };
            let body: Vec<_> = (0..length).map(item).collect();
            grammar.add_rule(NonterminalId(rng.u32(..count)), body);
        }
        grammar.trimmed()
    };
    (0..1500).map(grammar).filter(|grammar| !grammar.is_empty())
}

fn check(transform: impl Fn(Grammar<char>) -> Grammar<char>, promise: impl Fn(&Grammar<char>) -> bool) {
    let words = |grammar: &Grammar<char>| grammar.words().take_while(|word| word.len() <= 5).collect::<Vec<_>>();
    let mut changed = 0;
    for grammar in random_grammars() {
        let result = transform(grammar.clone());
        assert_eq!(words(&result), words(&grammar), "{grammar:?}\nbecame\n{result:?}");
        assert!(promise(&result), "{grammar:?}\nbecame\n{result:?}");
        changed += usize::from(!promise(&grammar));
    }
    assert!(changed > 100, "only {changed} grammars needed the transformation");
}

fn is_free_of(recursion: Recursion, grammar: &Grammar<char>) -> bool {
    grammar.recursive_groups(recursion).iter().all(Option::is_none)
}

fn classes(grammar: &Grammar<char>) -> impl Iterator<Item = &Class<char>> {
    let items = grammar.rules().flat_map(|(_, body)| body);
    items.filter_map(|item| if let Item::Class(class) = item { Some(class) } else { None })
}

#[test]
fn cycles_go() {
    check(Grammar::without_cycles, |grammar| is_free_of(Recursion::Cycle, grammar));
}

#[test]
fn left_recursion_goes_and_factoring_brings_none_back() {
    check(|grammar| grammar.for_top_down().unwrap(), |grammar| is_free_of(Recursion::Left, grammar));
}

#[test]
fn no_two_bodies_begin_with_the_same_nonterminal() {
    let factored = |grammar: &Grammar<char>| {
        let leaders = grammar.rules().filter_map(|(head, body)| Some((head, nonterminal(body.first()?)?)));
        let mut seen = hashbrown::HashSet::new();
        leaders.into_iter().all(|leader| seen.insert(leader))
    };
    check(|grammar| grammar.without_cycles().with_prefixes_factored(), factored);
}

#[test]
fn nothing_mentions_the_start_symbol() {
    let fresh =
        |grammar: &Grammar<char>| grammar.rules().all(|(_, body)| !body.contains(&Item::Nonterminal(grammar.start())));
    check(Grammar::arranged, fresh);
}

#[test]
fn classes_and_the_lone_character_stand_alone() {
    let plain = |item: &Item<char>| !matches!(item, Item::Class(_) | Item::Terminal('a'));
    let apart = |grammar: &Grammar<char>| grammar.rules().all(|(_, body)| body.len() == 1 || body.iter().all(plain));
    check(|grammar| grammar.with_classes_apart(256, Some('a')), apart);
}

#[test]
fn classes_become_disjoint() {
    let disjoint = |grammar: &Grammar<char>| {
        ('a'..='c').all(|character| {
            let mut tokens: Vec<_> = classes(grammar).filter(|class| class.contains(&character)).cloned().collect();
            if grammar.rules().any(|(_, body)| body.contains(&Item::Terminal(character))) {
                tokens.push(Class::new([character..=character]));
            }
            tokens.windows(2).all(|pair| pair[0] == pair[1])
        })
    };
    check(Grammar::with_disjoint_classes, disjoint);
}

#[test]
fn a_large_class_is_cut_without_loss_or_overlap() {
    let edges = ['\0', '~', '\u{7F}', '\u{80}', '\u{FF}', '\u{100}', '\u{D7FF}', '\u{E000}', '\u{FFFF}', '\u{10000}'];
    let mut rng = Rng::with_seed(1);
    for _ in 0..40 {
        let mut end = || rng.choice(edges).filter(|_| rng.bool()).unwrap_or_else(|| rng.char(..));
        let class = Class::new([end()..=end(), end()..=end(), char::MAX..=char::MAX]);
        let mut grammar = Grammar::new("n");
        grammar.add_rule(grammar.start(), [Item::Class(class.clone())]);
        for (cut, largest) in
            [(grammar.clone().with_classes_apart(256, None), 256), (grammar.with_disjoint_classes(), class.len())]
        {
            assert_eq!(Class::new(classes(&cut).flat_map(Class::scalar_ranges)), class);
            assert_eq!(classes(&cut).map(Class::len).sum::<usize>(), class.len());
            assert!(classes(&cut).all(|part| part.len() <= largest));
        }
    }
}

/// Rules in which `(` and `)` mostly nest, some of them across rules.
fn bracketed_grammars() -> impl Iterator<Item = Grammar<char>> {
    let parts = [
        "'a'",
        "'b'",
        "[ab]",
        "s",
        "x",
        "y",
        "x?",
        "y*",
        "'(' s ')'",
        "'(' x ')'",
        "'(' y ')'",
        "open ')'",
        "'(' close",
    ];
    (0..120).map(move |seed| {
        let mut rng = Rng::with_seed(seed);
        let mut rules = String::from("s ::= x y  open ::= '(' | open 'a'  close ::= y ')' | 'b' close\n");
        for head in ["s", "x", "y", "x", "y", "x", "y"] {
            let body = Vec::from_iter((0..rng.usize(..4)).map(|_| parts[rng.usize(..parts.len())]));
            rules += &format!("{head} ::= '' {}\n", body.join(" "));
        }
        Grammar::from_bnf(&rules).unwrap()
    })
}

#[test]
fn deterministic_rules_have_one_tree_for_each_word_and_say_if_they_have_more_words() {
    let mut counts = [0; 2];
    for grammar in bracketed_grammars().chain(random_grammars().take(60)).filter(|grammar| !grammar.is_empty()) {
        let Ok(result) = grammar.deterministic(Direction::BottomUp, true) else { continue };
        let [own, new] = [&grammar, &result.grammar].map(|grammar| Vec::from_iter(grammar.words_up_to(5)));
        assert!(own == new || !result.is_exact, "{grammar}\nbecame\n{}", result.grammar);
        let mut parser = result.grammar.parser();
        let mut words = own.into_iter().step_by(5).chain(grammar.sampler(0).take(3));
        assert!(words.all(|word| parser.parse(&word).is_ok_and(|tree| !tree.is_ambiguous())), "{grammar}");
        counts[usize::from(result.is_exact)] += 1;
    }
    assert!(counts[0] > 5 && counts[1] > 60, "{counts:?}");
}

#[test]
fn rules_for_top_down_keep_the_language_or_say_that_they_have_more_words() {
    let mut exact = 0;
    for grammar in bracketed_grammars().chain(random_grammars().take(60)).filter(|grammar| !grammar.is_empty()) {
        let Ok(result) = grammar.deterministic(Direction::TopDown, true) else { continue };
        let [own, new] = [&grammar, &result.grammar].map(|grammar| BTreeSet::from_iter(grammar.words_up_to(5)));
        assert!(
            if result.is_exact { own == new } else { own.is_subset(&new) },
            "{grammar}\nbecame\n{}",
            result.grammar
        );
        exact += usize::from(result.is_exact);
    }
    assert!(exact > 60, "{exact}");
}

#[test]
fn recursion_that_nothing_need_follow_is_a_loop() {
    let grammar = Grammar::from_bnf("a ::= ('-' a | 'x') ('!' | '+' a)*").unwrap();
    let result = grammar.deterministic(Direction::BottomUp, false).unwrap();
    assert!(result.is_exact && result.grammar.words_up_to(7).eq(grammar.words_up_to(7)));
}

/// As a learner leaves them: near copies of groups, two ways to read a call, and a rule on what may touch a number.
const NEAR_COPIES: &str = r#"
    block     ::= statement*
    statement ::= NAME "=" sum | "print" sum ("," sum)* | "if" sum "then" block "end" | "while" sum "do" loop "end"
    loop      ::= (statement | "break" | "if" sum "then" loop "end")*
    sum       ::= operand (("+" | "or") sum)*
    operand   ::= NUMBER | (NAME | "(" sum ")") ("." NAME | ":" NAME call | call | "(" sum ")")*
    call      ::= "(" (sum ("," sum)*)? ")"
    %tokens
    NAME ::= [a-z]+  NUMBER ::= [0-9]+ ("." [0-9]+)?  SPACE ::= [ \n]
    %skip SPACE
    %touch after NUMBER before NAME "or" "end"
"#;

/// Each grammar derives the other's samples.
fn assert_alike(one: &Grammar<char>, other: &Grammar<char>) {
    for (from, to) in [(one, other), (other, one)] {
        let (mut sampler, mut parser) = (from.sampler(1), to.parser());
        let words = Vec::from_iter((0..300).filter_map(|draw| sampler.sample_of_length(draw % 60)));
        assert!(words.len() > 100);
        words.iter().for_each(|word| assert!(parser.accepts(word), "{}", String::from_iter(word)));
    }
}

#[test]
fn a_phrase_that_stands_in_many_places_has_its_states_once() {
    let places = Vec::from_iter(('0'..='9').map(|digit| format!("'{digit}' sum '{digit}'")));
    let rules =
        format!("s ::= {} | '#' ('x' '=')? sum  sum ::= ('-'* 'x' ('.' 'y' 'z')* '+')* 'x'", places.join(" | "));
    let grammar = Grammar::from_bnf(&rules).unwrap();
    let result = grammar.deterministic(Direction::TopDown, false).unwrap().grammar;
    assert!(result.nonterminals().len() < 40, "{result}");
    assert!(result.words_up_to(10).eq(grammar.words_up_to(10)));
}

/// The stacks that llama.cpp keeps after a text.
fn stacks(grammar: &Grammar<char>, text: &str) -> usize {
    let expanded = |mut open: Vec<Vec<Item<char>>>| {
        let (mut seen, mut stacks) = (hashbrown::HashSet::new(), Vec::new());
        while let Some(stack) = open.pop() {
            match stack.split_first() {
                _ if !seen.insert(stack.clone()) => {}
                Some((&Item::Nonterminal(id), rest)) => {
                    open.extend(grammar.bodies(id).iter().map(|body| [body, rest].concat()))
                }
                _ => stacks.push(stack),
            }
        }
        stacks
    };
    let step = |stacks: Vec<Vec<Item<char>>>, character| {
        let fits = |stack: &&Vec<Item<char>>| stack.first().and_then(Item::class).is_some_and(|own| own.has(character));
        expanded(stacks.iter().filter(fits).map(|stack| stack[1..].to_vec()).collect())
    };
    text.chars().fold(expanded(vec![vec![Item::Nonterminal(grammar.start())]]), step).len()
}

#[test]
fn a_decoder_keeps_no_more_stacks_deep_in_a_text() {
    let grammar = Grammar::from_bnf(NEAR_COPIES).unwrap();
    let rewritten = grammar.with_deterministic_rules(false).unwrap().grammar;
    assert_alike(&grammar, &rewritten);
    let lowered = rewritten.lowered_as(Style::BOUNDED.compact()).grammar;
    let lowered = lowered.for_top_down().unwrap().with_spaces_before_words();
    let text = |depth| format!("while a do {}x = {}", "if b then ".repeat(depth), "1 + f(a, (".repeat(depth));
    let [shallow, deep] = [1, 5].map(|depth| stacks(&lowered, &text(depth)));
    assert!(shallow > 0 && deep == shallow, "{shallow} stacks become {deep}");
    let mut parser = grammar.parser();
    assert!(lowered.sampler(1).take(300).all(|word| parser.accepts(&word)));
}

#[test]
fn a_rule_that_begins_with_a_word_gets_the_space_before_it() {
    let lowered = Grammar::from_bnf(NEAR_COPIES).unwrap().lowered_as(Style::BOUNDED).grammar;
    let spaced = lowered.clone().with_spaces_before_words().with_characters_joined();
    assert_alike(&lowered, &spaced);
    let first = |id: NonterminalId| spaced.bodies(id)[0].first().and_then(nonterminal);
    let is_word = |id| first(id).is_some_and(|first| spaced.name(first) == "NAME");
    let mut bodies = spaced.rules().map(|(_, body)| body);
    assert!(
        bodies.any(|body| matches!(*body, [Item::Terminal(' '), Item::Nonterminal(id)] if is_word(id))),
        "{spaced}"
    );
    // Only a word needs a gap after a phrase that might have ended otherwise.
    assert!(lowered.accepts(&Vec::from_iter("x=(a).b+f(1):c().d".chars())));
}

#[test]
fn names_that_are_longer_than_any_keyword_have_a_plain_last_alternative() {
    let grammar = Grammar::from_bnf("s ::= ('if' | 'while') NAME %tokens NAME ::= [a-z]+ SPACE ::= ' ' %skip SPACE");
    let gbnf = grammar.unwrap().export(super::Format::Gbnf).unwrap();
    let long = format!(" ::= {}[a-z]*", "[a-z] ".repeat("while".len() + 1));
    let name = gbnf.lines().find_map(|line| line.strip_suffix(&long)).expect(&gbnf);
    assert!(gbnf.contains(&format!(" | {name}\n")), "{gbnf}");
}
