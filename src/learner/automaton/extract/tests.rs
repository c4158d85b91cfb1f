//! Extraction on random networks, and on small ones whose best form is known.

use fastrand::Rng;

use super::language::{Budget, Language, Letter, Move, Row};
use super::plain;
use super::rules::{Rules, WORK};
use super::terms::Style;
use crate::Grammar;
use crate::grammar::Item;
use crate::learner::Token;

fn style() -> Style {
    let tokens = |text: &str| text.chars().map(|letter| Token(letter.into())).collect();
    let [separators, keywords, openers, closers] = [",;", "DIRW", "([{", ")]}"].map(tokens);
    Style { separators, keywords, openers, closers, ..Style::default() }
}

fn extracted(modules: &[Vec<Row>], work: usize) -> Grammar<Token> {
    let languages = modules.iter().map(|rows| Language::new(rows, 0, &Budget::new(work))).collect();
    Rules::of(languages, modules.len(), style(), work).into_grammar(|_| None)
}

/// A nonterminal for each state.
fn by_states(modules: &[Vec<Row>]) -> Grammar<Token> {
    let mut grammar = Grammar::default();
    let ids = Vec::from_iter(
        modules.iter().map(|rows| Vec::from_iter(rows.iter().map(|_| grammar.add_nonterminal("state")))),
    );
    grammar.add_rule(grammar.start(), [Item::Nonterminal(ids[0][0])]);
    for (rows, states) in modules.iter().zip(&ids) {
        for (step, &state) in rows.iter().zip(states).flat_map(|(row, state)| row.iter().map(move |step| (step, state)))
        {
            let rest = Item::Nonterminal(states[step.to as usize]);
            match step.letter {
                Letter::End => grammar.add_rule(state, []),
                Letter::Token(token) => grammar.add_rule(state, [Item::Terminal(token), rest]),
                Letter::Rule(rule) => grammar.add_rule(state, [Item::Nonterminal(ids[rule as usize][0]), rest]),
            };
        }
    }
    grammar
}

/// Modules of which some are in brackets, some are lists, and some are near copies of others.
fn random_network(rng: &mut Rng, count: usize, most_states: u32) -> Vec<Vec<Row>> {
    let mut modules: Vec<Vec<Row>> = Vec::new();
    let alphabet = ["ab", "a,W", "ab,DIRW", "a,()"][rng.usize(..4)].as_bytes();
    let token = |byte: u8| Letter::Token(Token(byte.into()));
    let step = |rng: &mut Rng, states: u32| {
        let is_call = rng.usize(..3) == 0;
        let letter =
            if is_call { Letter::Rule(rng.u32(..count as u32)) } else { token(alphabet[rng.usize(..alphabet.len())]) };
        Move { letter, to: rng.u32(..states) }
    };
    while modules.len() < count {
        let (states, most_moves) = (rng.u32(2..=most_states), rng.usize(2..5));
        let mut rows = Vec::from_iter((0..states).map(|state| {
            let end = (state + 1 == states || rng.usize(..5) == 0).then_some(Move::END);
            Row::from_iter(
                (0..rng.usize(usize::from(end.is_none())..=most_moves)).map(|_| step(rng, states)).chain(end),
            )
        }));
        match rng.usize(..5) {
            0 if !modules.is_empty() => {
                rows = modules[rng.usize(..modules.len())].clone();
                let (state, extra) = (rng.usize(..rows.len()), step(rng, rows.len() as u32));
                rows[state].extend(rng.bool().then_some(extra));
            }
            1 => {
                let closed = |step: &Move| {
                    step.target().map_or(Move { letter: token(b')'), to: states + 1 }, |_| step.retargeted(|to| to + 1))
                };
                let inside = rows.iter().map(|row| row.iter().map(closed).collect());
                rows = [vec![Move { letter: token(b'('), to: 1 }]]
                    .into_iter()
                    .chain(inside)
                    .chain([vec![Move::END]])
                    .collect();
            }
            2 => rows = vec![vec![Move { to: 0, ..step(rng, 1) }, Move::END]],
            _ => {}
        }
        modules.push(rows);
    }
    modules
}

fn assert_same_language(one: &Grammar<Token>, other: &Grammar<Token>, seed: u64) {
    for (one, other) in [(one, other), (other, one)] {
        let mut parser = other.parser();
        let samples = one.sampler(seed).take(20).filter(|word| word.len() < 30);
        let missed = one.words_up_to(7).take(150).chain(samples).find(|word| !parser.accepts(word));
        assert_eq!(missed, None, "seed {seed}:\n{one}\n\n{other}");
    }
}

#[test]
fn random_networks_keep_their_language_with_any_budget() {
    for seed in 0..150 {
        let rng = &mut Rng::with_seed(seed);
        let count = rng.usize(1..=4);
        let modules = random_network(rng, count, 6);
        let work = [WORK, WORK, rng.usize(..20_000), rng.usize(..500)][rng.usize(..4)];
        assert_same_language(&by_states(&modules), &extracted(&modules, work), seed);
    }
}

#[test]
fn random_plain_rules_keep_their_language() {
    for seed in 0..100 {
        let (rng, mut grammar) = (&mut Rng::with_seed(seed), Grammar::default());
        (0..rng.usize(..4)).for_each(|_| _ = grammar.add_nonterminal("rule"));
        let ids = Vec::from_iter(grammar.nonterminals());
        let item = |rng: &mut Rng| match rng.usize(..8) {
            place @ ..5 => Item::Terminal(Token(b"a,W()"[place].into())),
            _ => Item::Nonterminal(ids[rng.usize(..ids.len())]),
        };
        for _ in 0..4 * ids.len() {
            grammar.add_rule(ids[rng.usize(..ids.len())], Vec::from_iter((0..rng.usize(..5)).map(|_| item(rng))));
        }
        assert_same_language(&grammar, &reshaped(&grammar), seed);
    }
}

#[test]
fn large_tangles_and_long_chains_stay_in_proportion() {
    let link = |to: u32| vec![Move { letter: Letter::Token(Token(to.trailing_zeros())), to }];
    let chain = vec![(1..20_000).map(link).chain([vec![Move::END]]).collect()];
    for modules in [chain, random_network(&mut Rng::with_seed(1), 30, 100)] {
        let moves = modules.iter().flatten().flatten().count();
        let grammar = extracted(&modules, WORK / 20);
        assert!(grammar.rules().map(|(_, body)| body.len()).sum::<usize>() < 4 * moves);
        assert!(grammar.words().next().is_some());
    }
}

fn reshaped(grammar: &Grammar<Token>) -> Grammar<Token> {
    let mut style = style();
    let modules = plain::modules(grammar, &mut style, &Budget::new(WORK));
    Rules::of(modules, grammar.nonterminals().len(), style, WORK).into_grammar(|_| None)
}

/// The rules for a grammar of characters, one a line and with single spaces.
fn printed(bnf: &str) -> Vec<String> {
    let grammar = reshaped(&Grammar::from_bnf(bnf).unwrap().map_terminals(|&letter| Token(letter.into())));
    let text = grammar.map_terminals(|token| char::from(token.0 as u8)).to_string().replace("\n ", " ");
    text.lines().map(|line| Vec::from_iter(line.split_whitespace()).join(" ")).collect()
}

#[test]
fn states_become_lists_and_options() {
    let rules = printed(r#"s ::= "x" t   t ::= "" | "," u | "=" v   u ::= "x" t   v ::= "y" w   w ::= "" | "," u"#);
    assert_eq!(rules, [r#"start ::= rule1 ("," rule1)*"#, r#"rule1 ::= "x" "=y"?"#]);
}

#[test]
fn each_construct_gets_a_rule_and_keeps_its_recursion() {
    let rules = printed(r#"s ::= "Ixt" s | "Ixt" s "e" s | "Wxd" s | "D" s "Wx;" | "Rx;" | "R;" | "x;""#);
    assert_eq!(
        rules,
        [
            r#"start ::= rule1 | rule2 | rule3 | "x;" | "R" "x"? ";""#,
            r#"rule1 ::= "Ixt" start ("e" start)?"#,
            r#"rule2 ::= "Wxd" start"#,
            r#"rule3 ::= "D" start "Wx;""#
        ]
    );
}

#[test]
fn near_copies_share_their_common_part() {
    let rules = printed(
        r#"s ::= "<" one | ">" other | "=" third
           one ::= [0-7] | "[" s "]"   other ::= [0-7] | "[" s "]" | "!" other   third ::= [0-7] | "[" s "]" | third "?""#,
    );
    assert_eq!(
        rules,
        [
            r#"start ::= "<" rule1 | ">" "!"* rule1 | "=" rule1 "?"*"#,
            r#"rule1 ::= "0" | "1" | "2" | "3" | "4" | "5" | "6" | "7" | "[" start "]""#
        ]
    );
}

#[test]
fn an_element_does_not_go_on_with_the_list_that_holds_it() {
    let step = |letter: u8, to| Move { letter: Letter::Token(Token(letter.into())), to };
    let call = |to| Move { letter: Letter::Rule(1), to };
    let element = vec![vec![step(b'x', 1), step(b'y', 2)], vec![Move::END, step(b';', 0)], vec![Move::END]];
    let list = vec![vec![call(1)], vec![Move::END, step(b';', 0)]];
    let modules = [list, element.clone()];
    assert_eq!(
        extracted(&modules, WORK).map_terminals(|token| char::from(token.0 as u8)).to_string(),
        r#"start ::= ("x" | "y") (";" ("x" | "y"))*"#
    );
    // Here one place takes a single element.
    let modules =
        [vec![vec![call(1), step(b'!', 2)], vec![Move::END, step(b';', 0)], vec![call(3)], vec![Move::END]], element];
    assert_same_language(&by_states(&modules), &extracted(&modules, WORK), 0);
}
